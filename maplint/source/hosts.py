"""Tells at a glance which host files may hold a kernel in a string. Every run asks this of every host."""

import re
from collections.abc import Iterator

from maplint.source import suffixes

# Between the two words stand specifiers, holes, and whatever ends one literal and opens the next.
_HEAD = re.compile(rb"""kernel(?=[\s\\"'])(?:[^;*/]|\*(?!/)){0,400}?void(?:\b|(?=\\))""")


def possible_heads(data: bytes) -> Iterator[int]:
    return (found.start() for found in _HEAD.finditer(data))


def may_hold_kernel(path: str, data: bytes) -> bool:
    return path.endswith(suffixes.HOSTS) and bool(_HEAD.search(data))
