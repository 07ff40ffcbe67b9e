"""Parses a Python host, and finds the bytes of its literals, which `ast` does not keep."""

import ast
import re
import warnings
from codecs import BOM_UTF8

from maplint.host import escapes
from maplint.host.syntax import Literal, Tree
from maplint.host.values import Span, String
from maplint.source import Source

_LEXEME = re.compile(
    rb"""\#[^\r\n]*|(?:\b(?P<prefix>[rRbBuUfF]{1,2}))?(?P<quote>"{3}|'{3}|"|')(?P<text>(?:\\[\s\S]|[^\\])*?)(?P=quote)"""
)
_TO_ASCII = bytes(byte if byte < 128 else ord("_") for byte in range(256))


def parse(source: Source) -> Tree:
    """Of a file that this Python cannot parse, each run of literals is a statement."""
    data = source.data

    def span(node: ast.stmt | ast.expr) -> Span:
        start, end = source.offset(node.lineno, 1), source.offset(node.end_lineno or node.lineno, 1)
        return start + node.col_offset, end + (node.end_col_offset or 0)

    def segments(node: ast.expr) -> list[tuple[String, bool]]:
        found = (each for each in _LEXEME.finditer(data, *span(node)) if each["quote"])
        return [(_contents(each), b"f" in (each["prefix"] or b"").lower()) for each in found]

    lexemes = list(_LEXEME.finditer(data))
    comments = [each.span() for each in lexemes if not each["quote"]]
    try:
        # In ASCII, columns are bytes of the file whatever its encoding.
        with warnings.catch_warnings(action="ignore"):
            body = ast.parse(data.removeprefix(BOM_UTF8).translate(_TO_ASCII).decode()).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        runs = _runs(data, lexemes)
        return Tree(
            list(runs), lambda node: runs.get(node, (0, 0)) if isinstance(node, ast.stmt) else (0, 0), comments=comments
        )
    return Tree(body, span, segments, comments)


def is_in_literal(data: bytes, offset: int) -> bool:
    return any(each["quote"] and each.start() < offset < each.end() for each in _LEXEME.finditer(data))


def _contents(literal: re.Match[bytes]) -> String:
    is_raw = b"r" in (literal["prefix"] or b"").lower()
    return escapes.contents(literal.string, literal.span("text"), None if is_raw else escapes.PYTHON)


def _runs(data: bytes, lexemes: list[re.Match[bytes]]) -> dict[ast.stmt, Span]:
    runs: list[list[re.Match[bytes]]] = []
    done = 0
    for lexeme in lexemes:
        if not runs or data[done : lexeme.start()].strip(b" \t\r\n\\"):
            runs.append([])
        runs[-1] += [lexeme] * bool(lexeme["quote"])
        done = lexeme.end()
    return {
        ast.Assign([], Literal(String.joined(map(_contents, run)))): (run[0].start(), run[-1].end())
        for run in runs
        if run and not data[: run[0].start()].rstrip().endswith(b":")  # a docstring
    }
