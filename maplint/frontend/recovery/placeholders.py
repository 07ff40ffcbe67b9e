"""Macros of an OpenCL host that stand for no value and no type: further parameters, statements, an operator.

clang reports these as errors of syntax, or takes them for types, so they are found by their place in the text.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from maplint.frontend.lex.files import Text
from maplint.frontend.libclang import diagnostics
from maplint.frontend.libclang.translation_unit import Diagnostic
from maplint.frontend.recovery import host_macros, undeclared_names
from maplint.frontend.recovery.steps import Attempt
from maplint.source import decode, encode
from maplint.source.lexer import NAME, TokenStream, statement_start, top_level

_POINTER_AND_TWO_NAMES = re.compile(
    rb"\w\s*\*\s*(?!(?:__)?(?:const|restrict|volatile|private)\b)([A-Za-z_]\w*+)\s+(?!__attribute)([A-Za-z_]\w*)"
)
_MACRO_IN_HEAD = re.compile(rb"\b(?!__|_Pragma|typeof|kernel_exec)([A-Za-z_]\w*)\s*\(\s*\)\s*(?=(\(|\w+[\s*]+\w))")
_BEFORE_NAME = re.compile(rb"\w+\s+[A-Za-z_]")
_RUN_TO_END_OF_ITEM = re.compile(rb"\w+(?:\s+\w+)*\s*[,)]")
_BEFORE_OPERAND = re.compile(rb"\w+\s+[\w(]")
_ALONE_ON_LINE = re.compile(rb"\w+[ \t\r]*\n\s*[A-Za-z_{}]")
_AFTER_OPERAND = re.compile(rb"[\w)\]]\s++\Z")
_AFTER_STATEMENT = re.compile(rb"\A(?:\s*+\w++[ \t\r]*\n)*+\s*+\Z")


class Placeholder(NamedTuple):
    definition: str  # as it follows `#define`
    error: Diagnostic  # the first that it causes


def find(attempt: Attempt) -> dict[str, Placeholder]:
    """By name."""
    found: dict[bytes, Placeholder] = {}
    live = cache(lambda text: text.without(attempt.translation.skipped_ranges(text)))
    for error in {error.at: error for error in reversed(attempt.errors)}.values():
        for name, rest in (
            *_in_head(live(error.at.text), error.at.offset),
            *_after_operand(error),
            *_as_statement(error),
        ):
            found[name] = Placeholder(decode(name + rest), error)
    macros = (macro for text in attempt.project for macro in text.macros if macro.name in found)
    known = {macro.name for macro in macros if attempt.translation.is_live(macro.text, macro.start)}
    known.update(map(encode, attempt.guesses.macro_names))
    return {decode(name): each for name, each in sorted(found.items()) if name not in known}


def _in_head(text: TokenStream, offset: int) -> Iterator[tuple[bytes, bytes]]:
    """One with arguments before the name of a function, or in its place. An `#if` may choose among several heads."""
    code, brackets = text.statements, list(text.open_brackets(offset))
    if all(code[at] == ord("(") for at in brackets):
        start = statement_start(code, min(brackets, default=offset))
        for name, after in _MACRO_IN_HEAD.findall(top_level(code[start : code.find(b"{", start)]).split(b";")[0]):
            yield name, b"(name, ...) name" if after == b"(" else b"(...)"


def _after_operand(error: Diagnostic) -> Iterator[tuple[bytes, bytes]]:
    """In `float *RESTRICT p`, `f(float *p MORE_PARAMETERS)`, `f(p MORE_ARGUMENTS)` or `a OPERATOR b`."""
    if not diagnostics.SYNTAX_ERROR.match(error.message):
        return
    text, offset = error.at
    code, opening = text.statements, next(text.open_brackets(offset), -1)
    start = max(statement_start(code, offset), opening + 1)
    rest = code[start : offset + 200].replace(b",", b";")
    pairs = _POINTER_AND_TWO_NAMES.findall(rest, 0, rest.find(b";", offset - start))
    if qualifiers := [first for first, second in pairs if _is_qualifier(first, second, text)]:
        yield from ((name, b"") for name in qualifiers)
    elif (name := NAME.match(code, offset)) and _follows(_AFTER_OPERAND, text, offset):
        is_in_list = opening >= 0 and code[opening] == ord("(")
        if not _is_only_a_macro(name[0], text) or not (is_in_list or b"\n" not in code[start:offset].lstrip()):
            return  # a comma or a semicolon is missing
        run = _RUN_TO_END_OF_ITEM.match(code, offset) if is_in_list else None
        last = NAME.findall(run[0]) if run else []
        if last and all(_is_only_a_macro(each, text) for each in last):
            yield from ((each, b"") for each in last)
        elif _BEFORE_OPERAND.match(code, offset):
            yield name[0], b" +"


def _is_qualifier(name: bytes, following: bytes, text: Text) -> bool:
    """Unlike a variable, it stands before another name wherever it is."""
    if not name.isupper() and _is_only_a_macro(following, text):
        return False
    return all(_BEFORE_NAME.match(text.statements, at) for at in _in_code(name, text))


@lru_cache  # one name can cause thousands of errors
def _is_only_a_macro(name: bytes, text: Text) -> bool:
    """Whether it follows an operand wherever it stands, as no variable, type or keyword does."""
    follows = all(_follows(_AFTER_OPERAND, text, at) for at in _in_code(name, text))
    return follows and bool(undeclared_names.CONSTANT.fullmatch(decode(name)))


def _as_statement(error: Diagnostic) -> Iterator[tuple[bytes, bytes]]:
    """A name that has a line to itself wherever it stands, between statements or the members of a struct."""
    text, offset = error.at
    name = NAME.match(text.statements, offset)
    if name and diagnostics.UNKNOWN_NAME.match(error.message) and next(text.open_brackets(offset), None) is not None:
        places = _in_code(name[0], text)
        if all(_ALONE_ON_LINE.match(text.statements, at) and _follows(_AFTER_STATEMENT, text, at) for at in places):
            yield name[0], b""


def _follows(pattern: re.Pattern[bytes], text: Text, offset: int) -> bool:
    return bool(pattern.search(text.statements[statement_start(text.statements, offset) : offset]))


def _in_code(name: bytes, text: Text) -> Iterator[int]:
    """Where a name stands outside the directives."""
    return (at for _, at in host_macros.occurrences(decode(name), [text]) if text.statements.startswith(name, at))
