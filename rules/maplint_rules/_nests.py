"""Writes a nest of loops in its new order, in the style of the old one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from maplint.api import Edit, Piece, Place, Plan, Source, decode
from maplint_rules import _text

_REST_OF_LINE = re.compile(rb"(?:[ \t]*(?:/\*[^\r\n]*?\*/|//[^\r\n]*))*")


def edits(plan: Plan, source: Source) -> tuple[Edit, ...] | None:
    start, end = source.span(plan.extents[0])
    if re.search(rb"[\r\n][ \t]*#|\\[\r\n]", source.data[start:end]):
        return None  # what the preprocessor leaves out has not been analysed
    if plan.perfect:
        changed = zip(plan.headers, plan.new_headers, strict=True)
        return tuple(Edit(place, text) for place, text in changed if text != source.text(place))
    return _Writer(plan, source).edits()


@dataclass(frozen=True, slots=True)
class _Style:
    step: str  # one level of indentation
    opening: str | None  # what goes between a header and its brace: " ", or None for a new line
    brace_indent: str  # of a brace on its own line, beyond the header's
    body_indent: str  # of the statements inside braces, beyond the header's
    always_braces: bool


class _Writer:
    def __init__(self, plan: Plan, source: Source) -> None:
        self._plan, self._source = plan, source
        self._replaced = sorted((*source.span(place), text) for place, text in plan.replaced)
        self._style = self._read_style()

    def _read_style(self) -> _Style:
        source, plan = self._source, self._plan
        steps, braces = [], []
        for header in plan.headers:
            own, after = _text.indentation(source, header.line), _text.next_token(source, source.span(header)[1])
            braced = source.data[after : after + 1] == b"{"
            line = source.position(_text.next_token(source, after + braced))[0]
            deeper = _text.indentation(source, line).expandtabs()[len(own.expandtabs()) :]
            if braced:
                brace_line = source.position(after)[0]
                brace = _text.indentation(source, brace_line).expandtabs()[len(own.expandtabs()) :]
                braces.append(
                    (
                        " " * (source.data[after - 1 : after] == b" ") if brace_line == header.end_line else None,
                        brace,
                        deeper,
                    )
                )
            steps += [deeper[len(braces[-1][1]) :] if braced and braces[-1][1] != deeper else deeper] if deeper else []
        step = min(steps, key=len, default="    ")
        opening, brace, body = braces[0] if braces else (" ", "", step)
        return _Style(step, opening, brace, body or step, len(braces) == len(plan.headers))

    def edits(self) -> tuple[Edit, ...] | None:
        plan, source = self._plan, self._source
        start, end = source.span(plan.extents[0])
        end = self._closed(end)
        end = (
            self._through_comments(end)
            if plan.extents[0][3:] == (plan.after[-1] if plan.after else plan.body).statements[-1][3:]
            else end
        )
        old = [self._header(place, source.text(place)) for place in plan.headers]
        moved = [self._header(self._origin(text), text) for text in plan.new_headers]
        nests = [
            *(self._nest(old[: piece.levels], piece) for piece in plan.before),
            self._nest(moved, plan.body),
            *(self._nest(old[: piece.levels], piece) for piece in plan.after),
        ]
        lines = [line for nest in nests for line in nest]
        if len(nests) > 1 and not _text.stands_in_block(source, plan.extents[0]):
            return self._wrapped(lines, start, end)
        return self._checked(start, end, self._joined(lines, _text.indentation(source, plan.extents[0].line)).lstrip())

    def _wrapped(self, lines: list[str], start: int, end: int) -> tuple[Edit, ...] | None:
        """The nests in braces, for they were one statement and the body of another."""
        source, style = self._source, self._style
        head = len(source.data[:start].rstrip())
        if source.data[head - 1 : head] != b")" and not source.data[:head].endswith((b"else", b"do")):
            return None
        if _text.comments(source.data[source.offset(source.position(head)[0], 1) : head]):
            return None
        margin = _text.indentation(source, source.position(head)[0])
        block = self._joined(self._braced(("", ""), lines), margin).lstrip("\t ")
        return self._checked(head, end, block if style.opening is None else style.opening + block)

    def _checked(self, start: int, end: int, text: str) -> tuple[Edit, ...] | None:
        """The edit, unless it would lose a comment."""
        kept = "".join(text.split())
        lost = any("".join(decode(each).split()) not in kept for each in _text.comments(self._source.data[start:end]))
        return None if lost else (Edit(self._source.place(start, end), text),)

    def _joined(self, lines: list[str], margin: str) -> str:
        """Indents with tabs where the old nest did."""
        place = self._plan.extents[0]
        margins = [_text.indentation(self._source, line) for line in range(place.line, place.end_line + 1)]
        tabs = any("\t" in each for each in margins)

        def indented(line: str) -> str:
            width = len(margin.expandtabs()) + len(line) - len(line.lstrip(" "))
            return ("\t" * (width // 8) + " " * (width % 8) if tabs else " " * width) + line.lstrip(" ") if line else ""

        return "\n".join(map(indented, lines))

    def _origin(self, header: str) -> Place:
        """The old header that a new one is made from: the one with the same step."""
        step = header.rpartition(";")[2]
        return next(place for place in self._plan.headers if self._source.text(place).rpartition(";")[2] == step)

    def _header(self, place: Place, text: str) -> tuple[str, str]:
        """With the comment at the end of its line."""
        data, end = self._source.data, self._source.span(place)[1]
        brace = re.compile(rb"[ \t]*\{").match(data, end)
        end = brace.end() if brace else end
        return text, decode(data[end : self._through_comments(end)])

    def _through_comments(self, offset: int) -> int:
        match = _REST_OF_LINE.match(self._source.data, offset)
        return match.end() if match else offset

    def _closed(self, end: int) -> int:
        """Past a statement's semicolon."""
        after = _text.next_token(self._source, end)
        return (
            after + 1
            if self._source.data[after : after + 1] == b";" and self._source.data[end - 1 : end] not in b";}"
            else end
        )

    def _nest(self, headers: Sequence[tuple[str, str]], piece: Piece) -> list[str]:
        statements = [*piece.repeated, *piece.statements]
        lines = [line for place in statements for line in self._statement(place)]
        while lines and not lines[0]:
            del lines[0]
        single = len(statements) == 1 and not lines[0].startswith(("/", "if"))
        for header in headers[::-1]:
            bare = single and not self._style.always_braces
            lines = (
                ["".join(header), *(self._style.step + line for line in lines)] if bare else self._braced(header, lines)
            )
            single = True
        return lines

    def _braced(self, header: tuple[str, str], lines: list[str]) -> list[str]:
        style, (text, comment) = self._style, header
        first = (
            [text + comment, style.brace_indent + "{"]
            if style.opening is None
            else [text + style.opening * bool(text) + "{" + comment]
        )
        return [*first, *(line and style.body_indent + line for line in lines), style.brace_indent + "}"]

    def _statement(self, place: Place) -> list[str]:
        """Its lines without their common margin, with the comments above it and after it."""
        source = self._source
        start, end = source.span(place)
        first = place.line
        if _text.starts_line(source, place):
            while first > self._plan.extents[0].line + 1 and (above := self._comment_above(first, start)):
                first = above
            start = source.offset(first, 1)
        end, text = self._through_comments(self._closed(end)), ""
        for begin, finish, new in self._replaced:
            if start <= begin and finish <= end:
                text, start = text + decode(source.data[start:begin]) + new, finish
        margin = len(_text.indentation(source, place.line).expandtabs())
        lines = re.split(r"\r\n?|\n", text + decode(source.data[start:end]))
        widths = [len(line[: len(line) - len(line.lstrip())].expandtabs()) for line in lines]
        return [
            " " * max(0, width - margin) + line.lstrip() if line.strip() else ""
            for line, width in zip(lines, widths, strict=True)
        ]

    def _comment_above(self, line: int, statement: int) -> int | None:
        """The first line of the comment, or the blank line, that ends just above a line."""
        source, top = self._source, line - 1
        if source.line(top).rstrip().endswith("*/"):
            while top > 1 and "/*" not in source.line(top):
                top -= 1
        return top if _text.next_token(source, source.offset(top, 1)) == statement else None
