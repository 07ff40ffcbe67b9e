"""Chooses the sets of macros with which a file is parsed, so that code behind an `#if` is analysed too.

`presence` holds the conditions under which the preprocessor reaches each line, `switches` the flags that a variant may
add, and `solver` finds flags that meet some conditions. `goals` lists what is worth reaching, and `plan` is the entry.
"""
