"""Where a node lies in the source, and how a message quotes it, inside macros too."""

import re
from collections.abc import Sequence
from typing import Any

from maplint.datatypes import Type
from maplint.directives import Directive
from maplint.frontend.ast.quoting import printed
from maplint.frontend.libclang import bindings as clang
from maplint.frontend.libclang.bindings import Cursor, Location
from maplint.frontend.libclang.translation_unit import Position, Span, TranslationUnit
from maplint.frontend.syntax import Kind
from maplint.source import Place, decode
from maplint.source.lexer import NAME, closing, is_one_argument, joined

_USE = re.compile(rb"[\w$]*(\s*\()?")


class Node:
    """Implements `syntax.Node`."""

    __slots__ = ("_cursor", "children", "kind", "places", "type", "value")

    def __init__(
        self, kind: Kind, type_: Type, value: Any, children: Sequence["Node"], cursor: Cursor, places: "Places"
    ) -> None:
        self.kind = kind
        self.type = type_
        self.value = value
        self.children = children
        self.places = places
        self._cursor = bytes(cursor)  # which is small, and holds on to no tree

    @property
    def cursor(self) -> Cursor:
        return Cursor.from_buffer_copy(self._cursor)

    @property
    def place(self) -> Place:
        if self.kind is Kind.PRAGMA and not self.children:
            directive: Directive = self.value
            return directive.place
        return place_of(self.places.span(self.cursor))

    @property
    def text(self) -> str:
        return self.written or printed(self)

    @property
    def written(self) -> str | None:
        """Its source text, unless it is only a part of what a macro expands to."""
        cursor = self.cursor
        span = self.places.own_span(cursor) if cursor.kind in clang.EXPRESSIONS else self.places.span(cursor)
        return span and one_line(span)

    @property
    def head(self) -> Place:
        text, start, _ = self.places.span(self.cursor)
        if not self.places.starts_as_written(self.cursor):
            end = use_end(Position(text, start))
        elif self.cursor.kind == clang.DO_STMT:
            end = start + len("do")
        else:
            end = closing(text.statements, start)
        return text.source.place(start, end)

    @property
    def literal(self) -> bool:
        return self.places.is_literal(self.cursor)

    def __repr__(self) -> str:
        return f"<{self.kind.name} {self.type.name}>"


class Name(Node):
    """The name in a declaration."""

    __slots__ = ()

    @property
    def place(self) -> Place:
        return self.places.name(self.cursor)

    @property
    def text(self) -> str:
        return str(self.value.name)


def place_of(span: Span) -> Place:
    return span.text.source.place(span.start, span.end)


def one_line(span: Span) -> str:
    data = span.text.data[span.start : span.end]
    if b"\n" in data or b"/" in data or b"  " in data or b"\t" in data:
        return joined(span.tokens)
    return decode(data)


def use_end(start: Position) -> int:
    """Where the use of a macro ends, with its arguments."""
    use = _USE.match(start.text.code, start.offset)
    assert use
    return closing(start.text.code, use.end() - 1) if use[1] else use.end()


class Places:
    """`roots` are the declarations that hold the cursors whose `parent` may be asked for."""

    def __init__(self, translation: TranslationUnit, *roots: Cursor) -> None:
        self._translation, self.roots = translation, list(roots)
        self._parents: dict[int, Cursor] = {}
        self._in_macros: dict[bytes, tuple[Span, bool]] = {}

    def parent(self, cursor: Cursor) -> Cursor:
        """With its children. Few functions ever need one, so their cursors are walked again."""
        while cursor.identity not in self._parents:
            for each in clang.walk(Cursor.from_buffer_copy(self.roots.pop())):
                self._parents |= {own.identity: each for own in each.children if own.kind not in clang.REFERENCES}
        return self._parents[cursor.identity]

    def span(self, cursor: Cursor) -> Span:
        return self._locate(cursor)[0]

    def outer_span(self, cursor: Cursor) -> Span:
        """With the whole of each outermost macro that the cursor starts or ends in."""
        self._translation.check_open()
        first, last = clang.extent(cursor).ends()
        text, start = self._translation.expansion(first)
        end = self._translation.expansion(last)
        if end.text is not text:
            return Span(text, start, len(text.data))
        return Span(text, start, max(start, use_end(end) if last.in_macro else end.offset))

    def name(self, declaration: Cursor) -> Place:
        self._translation.check_open()
        text, start = self._translation.position(clang.location(declaration))
        name = NAME.match(text.data, start)
        return text.source.place(start, name.end() if name else start)

    def starts_as_written(self, cursor: Cursor) -> bool:
        return self._is_written(clang.extent(cursor).ends()[0])

    def is_literal(self, cursor: Cursor) -> bool:
        (text, _, end), as_written = self._locate(cursor)
        if not as_written:
            return False
        # libclang moves an end that lies in a macro's body to the end of the use, and leaves no sign of that.
        last = self._translation.cursor_at(Position(text, end - 1))
        return bool(last.kind != clang.MACRO_EXPANSION or self.span(last).end != end)

    def own_span(self, cursor: Cursor) -> Span | None:
        """An expression's span, if the text there expands to that expression and no more."""
        span, as_written = self._locate(cursor)
        return span if as_written or self._is_whole(cursor, span) else None

    def _is_whole(self, cursor: Cursor, span: Span) -> bool:
        as_written = False
        while not as_written:
            parent = self.parent(cursor)
            around, as_written = self._locate(parent)
            if around == span:
                if len(parent.children) > 1 or not _adds_nothing(parent):
                    return False
            else:
                siblings = parent.children
                index = [each.identity for each in siblings].index(cursor.identity)
                beside = map(self.span, (*siblings[max(index - 1, 0) : index], *siblings[index + 1 : index + 2]))
                if any(each.start < span.end and span.start < each.end for each in beside):
                    return False
                if parent.kind not in clang.EXPRESSIONS:
                    return around.start < span.start
                if around.start < span.start and span.end < around.end:
                    return True
            cursor, span = parent, around
        return True

    def _is_written(self, location: Location) -> bool:
        """Whether a token is written in the file itself, if only as a macro's argument."""
        translation = self._translation
        return not location.in_macro or translation.spelling(location) == translation.position(location)

    def _locate(self, cursor: Cursor) -> tuple[Span, bool]:
        """The span, and whether the cursor starts there as written and is of one piece."""
        self._translation.check_open()
        first, last = clang.extent(cursor).ends()
        if first.in_macro or last.in_macro:
            key = bytes(cursor)
            if key not in self._in_macros:
                self._in_macros[key] = self._locate_in_macro(cursor, first, last)
            return self._in_macros[key]
        text, start = self._translation.position(first)
        end = self._translation.position(last)
        return Span(text, start, end.offset if end.text is text else len(text.data)), True

    def _locate_in_macro(self, cursor: Cursor, first: Location, last: Location) -> tuple[Span, bool]:
        text, start = begin = self._translation.position(first)
        finish = self._translation.position(last)
        if finish.text is not text:
            return self.outer_span(cursor), False
        ends_as_written = self._is_written(last)
        end = finish.offset if ends_as_written else use_end(finish)
        as_written = self._is_written(first)
        # The tokens of one argument are numbered as they are laid out.
        if as_written and ends_as_written and last.code - first.code == end - start:
            return Span(text, start, end), True
        if start < end and is_one_argument(text.code[start:end]):
            span = Span(text, start, end)
            if not (as_written and self._repeats_argument(cursor, span)):
                return span, as_written and ends_as_written
        elif not as_written and start < end <= use_end(begin):
            return Span(text, start, use_end(begin)), False
        return self.outer_span(cursor), False

    def _repeats_argument(self, cursor: Cursor, span: Span) -> bool:
        """Whether only one operand stands at a span, as for `x * x` in a macro's body."""
        operands = clang.children(cursor)
        return len(operands) > 1 and span in (self.span(operands[0]), self.span(operands[-1]))


def _adds_nothing(cursor: Cursor) -> bool:
    if cursor.kind == clang.UNEXPOSED_EXPR:
        operand = cursor.children[0]
        is_swizzle = clang.canonical_type(clang.type_of(operand)).kind == clang.EXT_VECTOR and (
            clang.canonical_type(clang.type_of(cursor)).kind != clang.EXT_VECTOR
        )
        return not is_swizzle and clang.extent(cursor).start == clang.extent(operand).start
    return bool(cursor.kind == clang.PAREN_EXPR)
