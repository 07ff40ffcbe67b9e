"""Puts statements before a loop: above its pragmas and comments, and in new braces where it is a bare body."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from maplint.analysis.model import Model
from maplint.findings import Edit
from maplint.frontend.syntax import Kind, Node
from maplint.source import Source, editing
from maplint.transform.rewrite import scope
from maplint.transform.rewrite.layout import margin_at
from maplint.transform.rewrite.scope import mixes

# Pragmas that neither order memory, nor move the loop to a device, nor forbid new names.
_HARMLESS = re.compile(
    r"(omp( parallel)?( for)?( simd)?(?! (target|teams|task|single|master|masked|section|critical|ordered|distribute))"
    r"|GCC (ivdep|unroll)|clang loop|(no)?unroll|ivdep|vector|simd)\b(?!.*\b(default|copyin) \( (?!shared))"
)
_BEFORE_BRACE = re.compile(rb"\b(?:if|for|while)\b[^{}\n]*\)(\s*)\{")


class Local(NamedTuple):
    type: str
    name: str  # with the length, if it is an array
    value: str | None = None
    constant: bool = True

    @property
    def declaration(self) -> str:
        return f"{self.type}{' ' * (not self.type.endswith('*'))}{self.name};"

    @property
    def definition(self) -> str:
        if self.value is None:
            return self.declaration
        kind = f"{self.type}const" if self.type.endswith("*") else f"const {self.type}" if self.constant else self.type
        return f"{kind} {self.name} = {self.value};"


class Preheader(NamedTuple):
    source: Source
    start: int  # where the statements go
    margin: str | None  # None if the loop does not start its line
    braces: tuple[Edit, ...]
    c89: bool  # declarations must start their block
    late: bool  # a statement of the block stands before the loop

    def edits(self, items: Sequence[Local | str]) -> list[Edit]:
        source, block = self.source, editing.opening(self.source, self.start)
        new = [each for each in items if isinstance(each, Local)]
        apart = self.c89 and (self.late or mixes([isinstance(each, Local) for each in items]))
        above = [each.declaration for each in new if apart]
        statements = above * (not self.late)
        for each in items:
            if isinstance(each, str) or not apart:
                statements.append(each if isinstance(each, str) else each.definition)
            elif each.value:
                statements.append(f"{each.name} = {each.value};")
        top = editing.claim(source, block)  # the new names must be unique
        if above and self.late:
            at = block + 1 if self.margin is None else editing.rest_of_line(source, block + 1)
            gap = " " if self.margin is None else f"\n{self.margin}"
            top = Edit(source.place(at, at), "".join(gap + each for each in above))
        inserted = Edit(source.place(self.start, self.start), "".join(map(self._line, statements)))
        return [top, *self.braces[:1], inserted, *self.braces[1:]]

    def _line(self, statement: str) -> str:
        if self.margin is not None:
            return f"{self.margin}{statement}\n"
        return statement + ("\n" if "//" in statement else " ")


def find(model: Model, source: Source, loop: Node) -> Preheader | None:
    place, tokens = loop.place, source.tokens
    if place.path != source.path or not source.text(loop.head).startswith(("for", "while", "do")):
        return None
    if editing.follows_macro(source, place) or editing.in_parentheses(source, place):
        return None
    first, last = source.span(place)
    previous = tokens.previous_token(first)
    if editing.is_collapsed(source, place) or previous != source.live_tokens.previous_token(first):
        return None
    pragmas = [" ".join(token.text for token in each) for each in tokens.pragmas(previous, last)]
    if not all(map(_HARMLESS.match, pragmas)) or b"_Pragma" in tokens.code[previous:last]:
        return None
    start = _above_pragmas(source, previous, first)
    if start is None:
        return None
    margin = editing.indentation(source, place.line) if editing.starts_line(source, place) else None
    c89 = scope.may_be_c89(model)
    if editing.stands_in_block(source, place):
        late = c89 and _follows_statement(model, source, first)
        if not late or _are_compiled_together(source, editing.opening(source, first), first):
            return Preheader(source, start, margin, (), c89, late)
        end = editing.rest_of_line(source, statement_end(source, loop))
        block = (
            Edit(source.place(start, start), f"{margin or ''}{{\n"),
            Edit(source.place(end, end), f"\n{margin or ''}}}"),
        )
        return Preheader(source, start, margin, block, c89, late=False) if scope.is_whole(model, source, loop) else None
    if tokens.directives_in(previous, start) or not editing.follows(source, place, b")", b"else", b"do"):
        return None
    if not scope.is_whole(model, source, loop):
        return None
    braces = braces_around(source, previous, statement_end(source, loop), margin is not None)
    return Preheader(source, start, margin, braces, c89, late=False)


def _are_compiled_together(source: Source, one: int, other: int) -> bool:
    groups = (range(each[0].start, each[-1].start) for each in source.tokens.conditionals)
    return all((one in each) == (other in each) for each in groups)


def _follows_statement(model: Model, source: Source, offset: int) -> bool:
    opening = editing.opening(source, offset)
    places = (each.place for block in scope.blocks(model) for each in block if each.kind is not Kind.DECLARE)
    return any(opening < start and end <= offset for start, end in map(source.span, places))


def _above_pragmas(source: Source, previous: int, first: int) -> int | None:
    """The start of the lines that belong to the loop: pragmas, the `#if` around them, and comments."""
    if not editing.starts_line(source, source.place(first, first)):
        return first
    between = source.tokens.directives_in(previous, first)
    if any(each.word == b"pragma" for each in between):
        opened = sum(each.word.startswith(b"if") - (each.word == b"endif") for each in between)
        words = [each.word for each in between]
        if opened or words[0].startswith(b"e") or not all(each.startswith((b"if", b"e", b"pragma")) for each in words):
            return None
        first = between[0].start
    for start, end in reversed(source.tokens.comments_in(previous, first)):
        gap = source.data[end:first]
        if gap.strip() or gap.count(b"\n") > 1 or not editing.starts_line(source, source.place(start, start)):
            break
        first = start
    return source.offset(source.position(first)[0], 1)


def braces_around(source: Source, header_end: int, end: int, on_own_lines: bool) -> tuple[Edit, Edit]:
    opening, closing = " {", " }"
    if on_own_lines:
        is_header = source.data[header_end - 1 : header_end] == b")"
        margin = margin_at(source, editing.opening(source, header_end - 1) if is_header else header_end - 1)
        gaps = _BEFORE_BRACE.findall(source.tokens.code)
        if 2 * sum(b"\n" in each for each in gaps) > len(gaps):
            header_end, opening = editing.rest_of_line(source, header_end), f"\n{margin}{{"
        end, closing = editing.rest_of_line(source, end), f"\n{margin}}}"
    return Edit(source.place(header_end, header_end), opening), Edit(source.place(end, end), closing)


def statement_end(source: Source, statement: Node) -> int:
    """With its semicolon."""
    code, end = source.tokens.code, source.span(statement.place)[1]
    following = source.tokens.next_token(end)
    return following + 1 if code[following : following + 1] == b";" and code[end - 1] not in b";}" else end
