"""The escape sequences of literals. C and Python agree on nearly all."""

import re

from maplint.host.values import Span, String, literal

_LINE_END = re.compile(rb"\r\n?")
_COMMON = rb"""\r\n?|\\(?:\r\n?|[\n\\'"abfnrtv]|[0-7]{1,3}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|%b)"""
C = re.compile(_COMMON % rb"x[0-9a-fA-F]+|\?|[ \t]+\r?\n")
PYTHON = re.compile(_COMMON % rb"x[0-9a-fA-F]{2}")
_LETTERS = dict(zip(b"abfnrtv", b"\a\b\f\n\r\t\v", strict=True))


def contents(data: bytes, span: Span, escapes: re.Pattern[bytes] | None) -> String:
    """The text between a literal's quotes. A raw one has no `escapes`."""
    return literal(data, span, escapes or _LINE_END, _meaning)


def _meaning(written: bytes) -> bytes:
    if not written.startswith(b"\\"):
        return b"\n"
    kind, digits = written[1:2], written[2:]
    if kind.isspace():
        return b""
    if kind.isdigit() or kind == b"x":
        return bytes([(int(written[1:], 8) if kind.isdigit() else int(digits, 16)) & 0xFF])
    if digits:
        return chr(min(int(digits, 16), 0x10FFFF)).encode(errors="replace")
    return bytes([_LETTERS.get(kind[0], kind[0])])
