"""Finds where kernels are defined, in text that may not be OpenCL C at all."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from maplint.source import decode
from maplint.source.lexer import closing

_SPECIFIERS = (
    rb"(?:\s*+__attribute__\s*+\((?:[^()]|\((?:[^()]|\([^()]*\))*+\))*+\)|\s++(?!void\b)\w++(?:\([^()]*\))?){0,4}?"
)
_HEAD = re.compile(
    rb"(?<![\w.>])(?P<void>void\s+)?(?:__)?(?P<word>kernel)(?(void)|%b\s*\bvoid\b)%b\s+(?P<name>\w+)\s*\("
    % (_SPECIFIERS, _SPECIFIERS)
)
_OPENING = re.compile(rb"__(?P<word>kernel)%b\s*\bvoid\b\s*\w*\s*(?:\Z|\((?![^{]*;))" % _SPECIFIERS)
_SPLICE = re.compile(rb"\\\r?\n")
_BODY = re.compile(rb"(?:\s*__attribute__\s*\([^{;]*)?\s*\{")
_METAL = re.compile(rb"\[\[|\b(?:device|threadgroup)\s+\w|::")
_ONLY_METAL = re.compile(rb"metal_stdlib|namespace metal\b|\[\[ *(?:buffer|texture|thread|simdgroup)(?:group)?[(_]")
_ONLY_OPENCL = re.compile(rb"__(?:kernel|global)\b|get_(?:global|local|group)_id\b|[(,]\s*global\s+\w")


class Head(NamedTuple):
    name: str
    start: int  # of the word `kernel`
    name_start: int
    body: int | None  # where its brace is; None if the text breaks off before that


def is_metal(text: bytes) -> bool:
    """For a head that does not show it, since its parameters are filled in or follow in another string."""
    return (b"metal" in text or b"[[" in text) and bool(_ONLY_METAL.search(text)) and not _ONLY_OPENCL.search(text)


def heads(statements: bytes) -> Iterator[Head]:
    """Prototypes are left out, and so is Metal, which has the same keyword."""
    if b"kernel" not in statements:
        return
    statements = _SPLICE.sub(lambda found: b" " * len(found[0]), statements)
    for found in _HEAD.finditer(statements):
        end = closing(statements, found.end() - 1)
        if not _METAL.search(statements, found.end(), end) and not statements[end : end + 80].lstrip().startswith(b";"):
            body = _BODY.match(statements, end)
            yield Head(decode(found["name"]), found.start("word"), found.start("name"), body and body.end() - 1)


def openings(statements: bytes) -> Iterator[Head]:
    """The heads that break off before their names or their parameters, as those of a generator do."""
    return (Head("", each.start("word"), each.start(), None) for each in _OPENING.finditer(statements))
