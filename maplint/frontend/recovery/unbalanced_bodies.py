"""Blanks function bodies whose brackets do not balance, so that the functions after them still parse."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from maplint.frontend.lex.files import FUNCTION_HEAD, Text
from maplint.frontend.libclang.diagnostics import SYNTAX_ERROR
from maplint.frontend.libclang.translation_unit import Diagnostic, Position, TranslationUnit
from maplint.source.lexer import blanked

_PAIRS = (b"()", b"[]", b"{}")


class Broken(NamedTuple):
    start: int  # just after the opening brace
    end: int
    error: Diagnostic


def is_balanced(code: bytes) -> bool:
    return all(code.count(left) == code.count(right) for left, right in _PAIRS)


def broken_bodies(text: Text, translation: TranslationUnit) -> list[Broken]:
    """A function is taken to start on a line without indentation, and to end with such a brace."""
    own = [error for error in translation.errors if error.at.text is text and SYNTAX_ERROR.match(error.message)]
    if not own:
        return []
    last = max(error.at.offset for error in own)
    live = bytearray(text.statements)
    for start, end in translation.skipped_ranges(text):  # each branch of an `#if` may open the same block
        live[start:end] = blanked(text.statements[start:end])
    code = bytes(live)
    lines = [(code.rfind(b"\n", 0, head.start()) + 1, head.end()) for head in FUNCTION_HEAD.finditer(code)]
    heads = [(line, body) for line, body in lines if code[line : line + 1].strip()]
    found = []
    for (_, start), (following, _) in pairwise(heads):
        if start < min(last, following) and not is_balanced(code[start - 1 : following]):
            brace = code.rfind(b"\n}", start, following)
            end = brace + 2 if brace >= 0 else following
            at = Position(text, start - 1)
            inside = (error for error in own if start <= error.at.offset < end)
            found.append(Broken(start, end, next(inside, Diagnostic("its brackets do not balance", True, at, at))))
    return found


def emptied(text: Text, bodies: Sequence[tuple[int, int, object]]) -> bytes:
    """The text with nothing but directives left in some bodies. Offsets do not change."""
    data = bytearray(text.data)
    for start, end, _ in bodies:
        data[start:end] = blanked(text.data[start:end])
        for line in text.directives_in(start, end):
            if line.word not in (b"pragma", b"include"):
                data[line.start : line.end] = text.data[line.start : line.end]
        data[end - 1] = ord("}")
    return bytes(data)
