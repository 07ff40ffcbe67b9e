"""Finds the pragmas of a function, and the statement that each one stands before.

With `-fopenmp` libclang hides a directive's loop, and without it the directive. So pragmas are read from the text.
"""

import os
import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from maplint.directives import Directive
from maplint.frontend.ast.locations import place_of, use_end
from maplint.frontend.lex import clauses
from maplint.frontend.lex.macro_expansion import Expander, TooLong
from maplint.frontend.lex.macros import Macros, mentions
from maplint.frontend.libclang import bindings as clang
from maplint.frontend.libclang.bindings import Cursor
from maplint.frontend.libclang.translation_unit import Position, Span, TranslationUnit
from maplint.source import decode, encode
from maplint.source.lexer import NAME, DirectiveLine, Token, tokenize

_OPERATOR = "_Pragma"
_ATTRIBUTE = re.compile(rb"\[\[\s*omp\s*::")
_DECLARED = re.compile(rb"(\w+)\s*\((?!\()")
_ESCAPE = re.compile(r'\\(["\\])')


class Pragma(NamedTuple):
    directive: Directive | None  # None for one that could not be read, as from a macro that could not be expanded
    span: Span  # its line, or the use of the macro that holds it
    before: Token | None = None  # the next token, if the same use of a macro gives it


def holders(macros: Macros, matters: Callable[[Sequence[Token]], bool]) -> set[bytes]:
    """`_Pragma`, and the macros that may expand to one whose words matter. Empty if no file has the operator."""
    operator = _OPERATOR.encode()
    texts = [text for text in macros.project if operator in text.data]
    direct = (
        macro.name
        for text in texts
        for macro in text.macros
        for use in re.finditer(operator, text.code[macro.start : macro.end] if operator in macro.body else b"")
        if may_matter(Span(text, macro.start + use.start(), macro.end), matters)
    )
    return {operator, *macros.with_users(direct)} if texts else set()


def may_matter(use: Span, matters: Callable[[Sequence[Token]], bool]) -> bool:
    """Of the `_Pragma` with which some text starts. One whose words come from a macro may be anything."""
    match [token.text for token in use.text.tokenize(use.start, use.end)[2:4]]:
        case [literal, ")"] if literal.startswith('"'):
            return matters(tokenize(literal[1:-1]))
    return True


class PragmaQueue:
    """The pragmas of one function, consumed as its statements are read in order."""

    def __init__(self, pragmas: list[Pragma], translation: TranslationUnit) -> None:
        self._queue = deque(pragmas)
        self._translation = translation
        self._lost: list[Span] = []

    def __bool__(self) -> bool:
        return bool(self._queue)

    @property
    def directives(self) -> list[Directive]:
        """Those that are still to come."""
        return [each.directive for each in self._queue if each.directive]

    @property
    def lost(self) -> list[Span]:
        """Those that were left without a statement, once all have been read."""
        return [*self._lost, *(pragma.span for pragma in self._queue)]

    def before(self, statement: Cursor) -> list[tuple[Directive, bool]]:
        """The pragmas before a statement, each with whether it stands alone."""
        first = clang.extent(statement).ends()[0]
        text, offset = self._translation.position(first)
        found = []
        while self._queue and self._queue[0].span.text is text:
            directive, span, token = self._queue[0]
            if offset < span.end:
                if offset < span.start or not token or (token.stream, token.start) != self._translation.spelling(first):
                    break
            elif token:
                directive = None
            self._queue.popleft()
            if directive:
                found.append((directive, clauses.stands_alone(directive)))
            else:
                self._lost.append(span)
        return found

    def closing(self, block: Cursor) -> list[Directive]:
        """The pragmas between a block's last statement and its brace."""
        text, end = self._translation.position(clang.extent(block).ends()[1])
        found = []
        while self._queue and self._queue[0].span.text is text and self._queue[0].span.end < end:
            directive, span, token = self._queue.popleft()
            if directive and not token and clauses.stands_alone(directive):
                found.append(directive)
            else:
                self._lost.append(span)
        return found


class Pragmas:
    def __init__(self, translation: TranslationUnit, macros: Macros) -> None:
        self._translation = translation
        self.macros = macros

    def of(self, function: Span) -> PragmaQueue:
        text, start, end = function
        attributes = (found.start() for found in _ATTRIBUTE.finditer(text.code, start, end))
        includes = (each.start for each in text.includes if start < each.start < end and self._holds_any(each.name))
        unread = [
            Span(text, at, at + 1) for at in (*attributes, *includes) if self._translation.is_live_in(function, at)
        ]
        pragmas = [*self._within(function), *(Pragma(None, span) for span in unread)]
        governing = (each for each in pragmas if not each.directive or not clauses.is_declarative(each.directive))
        return PragmaQueue(sorted(governing, key=lambda pragma: pragma.span.start), self._translation)

    def _holds_any(self, included: str) -> bool:
        """Whether a file that is included inside a function may hold a pragma. A macro may give any name."""
        name = os.path.basename(included)
        fragments = (each for each in self.macros.project if name in ("", os.path.basename(each.path)))
        return any(self._within(Span(each, 0, len(each.data))) for each in fragments)

    @cached_property
    def per_thread(self) -> set[str]:
        """The names in `omp threadprivate`."""
        if not any(b"threadprivate" in text.data for text in self.macros.project):
            return set()
        return {
            name
            for text in self.macros.project
            for directive, _, _ in self._within(Span(text, 0, len(text.data)))
            if directive
            for clause in directive.named("threadprivate")
            for name in clause.items
        }

    @cached_property
    def varied(self) -> set[str]:
        """The functions that `omp declare variant` stands before."""
        texts = (text for text in self.macros.project if b"declare variant" in text.data)
        return {
            decode(name[1])
            for text in texts
            for directive, span, _ in self._within(Span(text, 0, len(text.data)))
            if directive and directive.words[1:] == ("declare",) and directive.named("variant")
            if (name := _DECLARED.search(text.statements, span.end))
        }

    @cached_property
    def _holders(self) -> set[bytes]:
        """Those that only steer warnings are left out, since some projects wrap every call in one."""
        return holders(self.macros, lambda tokens: bool(clauses.name_length(tokens)))

    def _within(self, span: Span) -> list[Pragma]:
        text, start, end = span
        found = [
            pragma
            for line in text.directives_in(start, end)
            if line.word == b"pragma" and (pragma := self._line(span, line))
        ]
        if mentions(text.statements[start:end], self._holders):
            for name in NAME.finditer(text.statements, start, end):
                if (
                    name[0] in self._holders
                    and name.start() >= start
                    and self._translation.is_live_in(span, name.start())
                ):
                    use = Span(text, name.start(), use_end(Position(text, name.start())))
                    found += self._expanded(use)
                    start = use.end
        return sorted(found, key=lambda pragma: pragma.span.start)

    def _expander(self, span: Span) -> Expander:
        at, is_live = Position(span.text, span.start), self._translation.is_live
        return Expander(lambda name: self.macros.in_force(encode(name), at, is_live))

    def _read(self, tokens: list[Token], span: Span, literal: bool) -> Directive | None:
        fixed = clauses.name_length(tokens)
        if not fixed:
            return None
        return clauses.read(tokens[:fixed] + self._expander(span).expand(tokens[fixed:]), place_of(span), literal)

    def _line(self, within: Span, line: DirectiveLine) -> Pragma | None:
        text = within.text
        tokens = text.tokenize(line.rest, line.end)
        if not clauses.name_length(tokens) or not self._translation.is_live_in(within, line.start):
            return None
        span = Span(text, line.start, tokens[-1].end)
        try:
            directive = self._read(tokens, span, literal=True)
        except TooLong:
            return Pragma(None, span)
        return Pragma(directive, span) if directive else None

    def _expanded(self, use: Span) -> list[Pragma]:
        try:
            tokens = self._expander(use).expand(use.tokens)
            found = list(self._operators(tokens, use))
        except TooLong:
            return [Pragma(None, use)]
        if any(
            encode(token.text) in self._holders and not token.hidden and token.text != _OPERATOR for token in tokens
        ):
            found.append(Pragma(None, use))  # no definition of it is known to be in force
        return found

    def _operators(self, tokens: list[Token], use: Span) -> Iterator[Pragma]:
        waiting: list[Directive] = []
        index = 0
        while index < len(tokens):
            match [token.text for token in tokens[index : index + 4]]:
                case ["_Pragma", "(", string, ")"]:
                    inside = _ESCAPE.sub(r"\1", string[1:-1])
                    if directive := self._read(tokenize(inside), use, literal=False):
                        waiting.append(directive)
                    index += 4
                case _:
                    yield from (Pragma(directive, use, tokens[index]) for directive in waiting)
                    waiting.clear()
                    index += 1
        yield from (Pragma(directive, use) for directive in waiting)
