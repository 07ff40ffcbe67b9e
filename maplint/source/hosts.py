"""Tells at a glance which host files may hold a kernel in a string. Every run asks this of every host."""

import re
from collections.abc import Iterator

from maplint.source import suffixes

_GAP = rb"""(?:[\s"'+<,]|\\[nrt]?|/\*.{0,80}?\*/)"""  # white space, or the end of one literal and the start of the next
_SPECIFIER = rb"""__attribute__[^;]{0,300}?\)|[\w$%{}.:\[\]]++(?:\([^;()]{0,80}\)\w?)?"""  # or a hole for one
# It opens with the letters, and not with `\b`, which lets `re` skip ahead. Most runs never compile it.
_KEYWORD = rb"kernel(?:(?<!\wkernel)|(?<=__kernel)|(?<=\\[nt]kernel))(?!,)"
_AFTER_VOID = rb"(?:(?<=void kernel)|(?<=void __kernel))\s+[\w$%{]"
_HEAD = _KEYWORD + rb"(?:%b|%b++(?:(?:%b)%b*+){0,4}?void\b)" % (_AFTER_VOID, _GAP, _SPECIFIER, _GAP)


def possible_heads(data: bytes) -> Iterator[int]:
    return (found.start() for found in re.finditer(_HEAD, data)) if b"kernel" in data else iter(())


def may_hold_kernel(path: str, data: bytes) -> bool:
    return path.endswith(suffixes.HOSTS) and next(possible_heads(data), None) is not None
