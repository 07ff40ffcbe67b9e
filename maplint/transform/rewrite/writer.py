"""Writes a nest of loops in its new order, in the style of the old one and with all its comments."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from maplint.findings import Edit
from maplint.source import Place, Source, decode, editing
from maplint.source.lexer import Token, top_level
from maplint.transform.rewrite import layout, unused_variables
from maplint.transform.rewrite.layout import margin_at, width
from maplint.transform.rewrite.plan import Piece, Plan
from maplint.transform.rewrite.printer import Printer, is_rewritable

_SAME_LINE = re.compile(rb"(?<=;)[ \t]*(?=\S)(?!(?:else|while)\b)")


def edits(plan: Plan, source: Source) -> tuple[Edit, ...]:
    """None at all where the text cannot be rewritten with certainty."""
    extent = plan.levels[0].extent
    if not is_rewritable(source, extent, plan.pragmas):
        return ()
    outside = [Edit(place, text) for place, text in plan.replaced if place.line < extent.line]
    try:
        if all(len(level.statements) == 1 for level in plan.levels[:-1]) and not plan.guard:
            return (*(Edit(*each) for each in plan.replaced), *_swap(plan, source))
        removals, unused = unused_variables.remove(plan.retired, extent, source)
        return (*outside, *removals, *_Writer(plan, source, unused).edits())
    except layout.UnsupportedLayout:
        return ()


def _swap(plan: Plan, source: Source) -> Iterator[Edit]:
    """In a perfect nest only the headers change places, and the comments that label them."""
    for outer, inner in pairwise(plan.levels):
        if source.tokens.code[source.span(outer.header)[1] : source.span(inner.header)[0]].strip() not in (b"", b"{"):
            raise layout.UnsupportedLayout
    for level, header in zip(plan.levels, plan.headers, strict=True):
        if header != source.text(level.header):
            yield Edit(level.header, header)
    try:
        bodies = [layout.read_body(source, level) for level in plan.levels]
    except layout.UnsupportedLayout:
        return  # the comments may as well stay
    closings = [body.closing for body in bodies if body.braces]
    for spans in ([body.comment for body in bodies], closings):
        if len(spans) == len(bodies) and all(editing.ends_line(source, end) for _, end in spans):
            places = [source.place(*span) for span in spans]
            moved = zip(places, (source.text(places[at]) for at in plan.order), strict=True)
            yield from (Edit(place, text) for place, text in moved if text != source.text(place))


class _Writer(Printer):
    def __init__(self, plan: Plan, source: Source, unused: Sequence[str]) -> None:
        self._plan, self._unused = plan, unused
        self._bodies = [layout.read_body(source, level) for level in plan.levels]
        super().__init__(source, layout.read_style(source, plan.levels, self._bodies))
        self._replaced = sorted((*source.span(place), text) for place, text in plan.replaced)
        self._spans = {place: span for body in self._bodies for place, span in body.statements.items()}
        pieces = (*plan.before, plan.main, *plan.after)
        self._kept = {*plan.declarations, *(place for piece in pieces for level in piece for place in level)}
        # Without braces, a statement that is indented further would seem to belong to the last loop.
        start, following = source.span(plan.levels[0].extent)[0], source.tokens.next_token(self._end())
        self._always_braced = width(margin_at(source, following)) > width(margin_at(source, start))
        self._written: set[Place] = set()  # a statement that is repeated has its comments the first time only

    def edits(self) -> list[Edit]:
        plan, source, extent = self._plan, self.source, self._plan.levels[0].extent
        start, end = source.span(extent)[0], self._end()
        previous, following = source.tokens.previous_token(start), source.tokens.next_token(end)
        in_block = editing.stands_in_block(source, extent)
        alone = source.data[previous - 1 : previous] + source.data[following : following + 1] == b"{}"
        several = bool(plan.before or plan.after or plan.declarations or plan.start or self._unused)
        several |= source.data.startswith(b"else", following)
        dangling = bool(plan.idle) and not plan.pragmas  # compilers warn of an `else` under an `if` with no braces
        if (several or dangling) and not in_block:
            return [self.as_body(previous, start, end, self._all)]
        margin = width(margin_at(source, start))
        if plan.guard and plan.pragmas:
            return self._around_pragma(previous, start, end, margin)
        if plan.declarations and not alone:
            indent = self.style.margin(margin)
            lines = [indent + "{", *self._all(margin + self.style.bare), indent + "}"]
        else:
            lines = self._all(margin)
        return [self.in_place(start, end, lines, margin)]

    def _end(self) -> int:
        """Of the nest, with its last semicolon and the comment beside that."""
        return next((body.closing[1] for body in self._bodies if body.braces), self._bodies[-1].closing[1])

    def _around_pragma(self, previous: int, start: int, end: int, margin: int) -> list[Edit]:
        """The guard goes above the nest's pragma, and above any `#if` around that."""
        source, style = self.source, self.style
        above = source.place(source.tokens.next_token(previous), start)
        opened = [each.word[:2] for each in source.tokens.directives_in(previous, start)]
        opened = [word for word in opened if word in (b"if", b"el", b"en")]
        if not editing.starts_line(source, above) or opened not in ([], [b"if", b"en"]):
            raise layout.UnsupportedLayout
        inner = margin + style.braced
        first, *lines = self._guarded(self._main(inner), margin, braced=True)
        lines += self._casts_to_void(margin)
        opening = [first, lines.pop(0)] if style.opening is None else [first]
        edits = [editing.line_before(above, "\n".join(opening))]
        for line in range(above.line, above.end_line):
            if old := editing.indentation(source, line):
                edits.append(
                    Edit(Place(source.path, line, 1, line, len(old) + 1), style.margin(width(old) + style.braced))
                )
        return [*edits, Edit(source.place(source.offset(above.end_line, 1), end), "\n".join(lines))]

    def _all(self, margin: int) -> list[str]:
        plan = self._plan
        return [
            *(line for place in plan.declarations for line in self._statement(place, margin)),
            *(line for piece in plan.before for line in self._side(piece, margin)),
            *self._dropped_comments(margin, before=True),
            *([f"{self.style.margin(margin)}{plan.start};"] if plan.start else []),
            *self._guarded_main(margin),
            *self._dropped_comments(margin, before=False),
            *(line for piece in plan.after for line in self._side(piece, margin)),
            *self._casts_to_void(margin),
        ]

    def _casts_to_void(self, margin: int) -> list[str]:
        return [f"{self.style.margin(margin)}(void){name};" for name in self._unused]

    def _guarded_main(self, margin: int) -> list[str]:
        plan, style = self._plan, self.style
        if not plan.guard:
            return self._main(margin)
        has_else = any(each.text == "else" for each in self._tokens(plan.levels[0].extent))
        braced = bool(plan.idle or has_else or self._always_braced or self._bodies[0].braces)
        return self._guarded(self._main(margin + (style.braced if braced else style.bare)), margin, braced)

    def _guarded(self, main: list[str], margin: int, braced: bool) -> list[str]:
        plan, style = self._plan, self.style
        lines = self.loop(f"if ({plan.guard})", "", main, margin, braced)
        if not plan.idle:
            return lines
        idle = [
            style.margin(margin + style.braced + depth * style.bare) + self.source.text(level.header)
            for depth, level in enumerate(plan.levels[: plan.idle])
        ]
        idle[-1] += " { /* the counter is read below */ }"
        first, *others = self.loop("else", "", idle, margin, braced=True)
        return (
            [*lines, first, *others]
            if style.opening is None
            else [*lines[:-1], f"{lines[-1]} {first.lstrip()}", *others]
        )

    def _dropped_comments(self, margin: int, before: bool) -> Iterator[str]:
        """Those of the statements that are no more, and those above the inner loops."""
        inner = {level.extent for level in self._plan.levels}
        middle = self.source.span(self._plan.levels[-1].header)[0]
        for place, span in sorted(self._spans.items()):
            if place not in self._kept and (span.start <= middle) == before:
                yield from self.comments((span.first, span.start if place in inner else span.last), margin)

    def _side(self, piece: Piece, margin: int, depth: int = 0) -> list[str]:
        """A nest under the old headers."""
        innermost = depth + 1 == len(piece)
        braced = self._needs_braces(depth, piece[depth], innermost)
        inner = margin + (self.style.braced if braced else self.style.bare)
        lines = self._statements(piece[depth], inner) + ([] if innermost else self._side(piece, inner, depth + 1))
        return self.loop(self.source.text(self._plan.levels[depth].header), "", lines, margin, braced)

    def _main(self, margin: int, depth: int = 0) -> list[str]:
        """The nest under the new headers, which bring the comments beside them and their closing braces along."""
        plan, innermost = self._plan, depth + 1 == len(self._plan.levels)
        body = self._bodies[plan.order[depth]]
        comment, closing = (decode(self.source.data[slice(*span)]) for span in (body.comment, body.closing))
        below = self._bodies[depth].below
        commented = bool(closing or self.source.tokens.comments_in(*below))
        braced = commented or self._needs_braces(depth, plan.main[depth], innermost)
        inner = margin + (self.style.braced if braced else self.style.bare)
        lines = self._statements(plan.main[depth], inner) + ([] if innermost else self._main(inner, depth + 1))
        lines = self.loop(plan.headers[depth], comment, [*lines, *self.comments(below, inner)], margin, braced)
        return [*lines[:-1], lines[-1] + closing]

    def _needs_braces(self, depth: int, places: Sequence[Place], innermost: bool) -> bool:
        """Where a body has one statement, it gets braces if the author gives them to such a body."""
        bodies = self._bodies
        habit = all(body.braces for body in bodies) or (bodies[depth].braces and len(bodies[depth].statements) == 1)
        if habit or self._always_braced or len(places) != innermost:
            return True
        if not innermost or (places[0] in bodies[-1].statements and not bodies[-1].braces):
            return False
        span = self._spans[places[0]]
        return span.first < span.start or self._tokens(places[0])[0].text in ("if", "switch")

    def _tokens(self, place: Place) -> list[Token]:
        return self.source.tokens.tokenize(*self.source.span(place))

    def _statements(self, places: Sequence[Place], margin: int) -> list[str]:
        lines: list[str] = []
        for place in places:
            lines += [""] * (self._spans[place].spaced and bool(lines)) + self._statement(place, margin)
        return lines

    def _statement(self, place: Place, margin: int) -> list[str]:
        span = self._spans[place]
        extent = (span.start, span.end) if place in self._written else (span.first, span.last)
        self._written.add(place)
        edits = [each for each in self._replaced if span.start <= each[0] < span.end]
        if self.source.data[span.end - 1] == ord(","):  # one declarator of several
            edits.append((span.end - 1, span.end, ";"))
        return self.moved(extent, span.start, margin, sorted([*edits, *self._line_breaks(place)]))

    def _line_breaks(self, place: Place) -> Iterator[tuple[int, int, str]]:
        """`if (c) x; y;` is misleading once it starts a line, so such statements get a line each."""
        source, (start, end) = self.source, self.source.span(place)
        if not editing.starts_line(source, place) and self._tokens(place)[0].text in ("if", "for", "while"):
            for gap in _SAME_LINE.finditer(top_level(source.tokens.code[start:end])):
                if not source.tokens.comments_in(start + gap.start(), start + gap.end()):
                    yield start + gap.start(), start + gap.end(), "\n" + margin_at(source, start)
