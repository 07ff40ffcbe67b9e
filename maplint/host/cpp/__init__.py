"""Translates a host in C or C++ to the tree of `host.syntax`, by its tokens. It needs no header, and knows no types."""
