"""Writes a nest in tiles. The loops over the tiles count them, so that no counter steps past the end of its type."""

from collections.abc import Sequence

from maplint.analysis import canonical_loop, variable_uses
from maplint.findings import Edit
from maplint.frontend.syntax import Kind
from maplint.ir.instructions import Load
from maplint.ir.nodes import Loop
from maplint.source import Source, decode, editing
from maplint.transform.legality import Nest
from maplint.transform.rewrite import declarations, layout, loop_text, pragmas, scope, unrolled_headers
from maplint.transform.rewrite.copies import is_constant, is_live_after
from maplint.transform.rewrite.layout import UnsupportedLayout
from maplint.transform.rewrite.loop_text import LoopText
from maplint.transform.rewrite.plan import Level
from maplint.transform.rewrite.printer import Printer, is_rewritable
from maplint.transform.rewrite.statements import NoPlan, Statements, require
from maplint.transform.safety import arithmetic, hoisted_headers, other_builds
from maplint.transform.schedule import Schedule

_IMMOVABLE = (Kind.LABEL, Kind.GOTO, Kind.PRAGMA, Kind.EFFECT)
_SIZE = "TILE_EDGE"


def edits(
    nest: Nest, swapped: Schedule, size: int, swap: bool, source: Source
) -> tuple[tuple[Edit, ...], tuple[str, ...]]:
    """With what they assume. With `swap`, the loops change places inside a tile, where the text allows it."""
    try:
        writer = _Writer(nest, size, swap, source)
        found = writer.edits()
    except (NoPlan, UnsupportedLayout):
        return (), ()
    builds = other_builds.assumptions(nest, other_builds.nest_in_all_builds(nest, swapped), {}, False)
    rounding = (arithmetic.assumptions if writer.swaps else arithmetic.of_any_order)(nest, swapped, source)
    return found, tuple(dict.fromkeys((*writer.early_header(), *rounding, *builds)))


class _Writer(Printer):
    def __init__(self, nest: Nest, size: int, swap: bool, source: Source) -> None:
        band, self._size = nest.band, size
        self._band, self._root = band, band.loops[0].origin
        require(is_rewritable(source, self._root.place, len(band.loops[0].directives)))
        require(scope.is_whole(band.model, source, self._root))
        require(not any(node.kind in _IMMOVABLE for node in variable_uses.walk([self._root])))
        self._ranges = {loop: unrolled_headers.read(band, loop, source) for loop in band.loops}
        text = Statements(band, source)
        levels = tuple(
            Level(each.origin.head, each.origin.place, text.places_in(at)) for at, each in enumerate(band.loops)
        )
        bodies = [layout.read_body(source, level) for level in levels]
        super().__init__(source, layout.read_style(source, levels, bodies))
        self._end = bodies[0].closing[1]
        self._check()
        outer, inner = (each.origin for each in band.loops)
        self._sinks = len(text.bodies[0]) > 1
        self.swaps = swap and not canonical_loop.depends_on(inner, outer) and (not self._sinks or self._may_sink())
        self._taken = declarations.names_in_use(band.model, self._root, source)

    def _may_sink(self) -> bool:
        """Whether all that stands beside the inner loop are temporaries, which each of its iterations could set."""
        band, (outer, inner) = self._band, self._band.loops
        *before, last = loop_text.statements_of(outer.origin.children[3])
        temporaries, own = variable_uses.changed(before), variable_uses.declared([last])
        spans = (self.source.span(each.place) for each in before)
        names = {name for span in spans for name in scope.names_used(band.model, self.source, span)}
        effects = (each for each in band.model.effects_in(outer) if not inner.holds(each))
        return (
            last is inner.origin
            and temporaries == list(map(variable_uses.assigned, before))
            and {*temporaries}.isdisjoint([*variable_uses.read_first(before), *variable_uses.changed([last])])
            and names.isdisjoint(each.name for each in (*own, self._ranges[inner].header.counter))
            and all(isinstance(each, Load) and is_constant(band, each) for each in effects)
        )

    def _sunk(self, headers: Sequence[str], margin: int) -> list[str]:
        """The loops in the other order, with the temporaries inside both."""
        outer, inner = (LoopText(self._band.model, each.origin, self.source) for each in self._band.loops)
        source, previous = self.source, loop_text.statement_span(self.source, outer.statements[-2].place)[1]
        above = loop_text.lines_between(source, editing.rest_of_line(source, previous), inner.start)
        below = loop_text.lines_between(source, inner.end, source.span(outer.loop.place)[1] - 1)
        body = [*(line for each in outer.by_statement()[:-1] for line in each), *above, *inner.body({}), *below]
        lines = inner.around(headers[1], outer.around(headers[0], body, True), inner.braced)
        return [each and self.style.margin(margin + len(each) - len(each.lstrip())) + each.lstrip() for each in lines]

    def _check(self) -> None:
        """The limits are fixed, and no variable brings a value out of the nest."""
        band, changed = self._band, set(variable_uses.changed([self._root]))
        counters = [each.header.counter for each in self._ranges.values()]
        for at, (loop, each) in enumerate(self._ranges.items()):
            header = each.header
            require(header.operator == "<" and not unrolled_headers.may_start_below_zero(band, loop))
            require(changed.isdisjoint(variable_uses.mentioned([header.limit])))
            is_number = canonical_loop.strip_casts(header.limit).kind is Kind.INTEGER
            require(header.counter.type.signed or not header.limit.type.signed or is_number)  # it may be negative
            require(variable_uses.mentioned([header.start]) & changed <= set(counters[:at]))
            require(set(variable_uses.changed(loop.origin.children[:3])) == {header.counter})
            require(header.counter not in variable_uses.changed(loop.origin.children[3:]))
            require(variable_uses.is_plain(header.counter) and hoisted_headers.is_invariant(band, loop))
        written = (
            self.source.tokens.tokenize(*self.source.span(each.header.limit.place)) for each in self._ranges.values()
        )
        inside = {each.name for each in variable_uses.declared([self._root])}
        require(inside.isdisjoint(token.text for tokens in written for token in tokens))
        require(len({each.name for each in counters}) == len(counters))
        require(not any(is_live_after(band, band.loops[0], each) for each in changed))

    def early_header(self) -> list[str]:
        outer, inner = self._band.loops
        hazard = (
            None
            if hoisted_headers.never_empty(self._band, outer)
            else next(hoisted_headers.hazards(self._band, inner, outer), None)
        )
        return [f"`{hazard}` does no harm where the `{self._ranges[outer].header.counter.name}` loop is empty"] * bool(
            hazard
        )

    def edits(self) -> tuple[Edit, ...]:
        source, band = self.source, self._band
        start, above = source.span(self._root.place)[0], pragmas.worksharing_lines(band, source)
        body = min(source.live_tokens.open_brackets(start), default=start)
        earlier = {
            each.text
            for each in source.tokens.tokenize(body, source.tokens.code.find(b"\n}", start) % (len(source.data) + 1))
        }
        size = scope.free_name([_SIZE], (self._taken | earlier).__contains__)
        is_old = band.model.function.c89 or all(each.origin.children[0].kind is not Kind.DECLARE for each in band.loops)
        first = source.tokens.next_token(above[0]) if above else start
        require(not above or not source.tokens.comments_in(first, start))

        def statements(margin: int) -> list[str]:
            indent = self.style.margin(margin)
            counters = [declarations.declaration(self._type(loop), [self._name(loop, "tile")]) for loop in band.loops]
            return [
                f"{indent}enum {{ {size} = {self._size} }};",
                *(indent + each for each in counters if is_old and not above),
                *(self._pragma(above) if above else []),
                *self._tiles(band.loops, size, is_old and not above, margin),
            ]

        require(not (above and band.model.function.c89))
        # Two fixes in one function must see each other's constant.
        return editing.claim(source, body), self.replace(first, self._end, statements, is_old, start)

    def _pragma(self, above: layout.Span) -> list[str]:
        """The counters of the loops that were shared out are no longer private of themselves."""
        directive, source = self._band.loops[0].directives[0], self.source
        listed = {name for clause in directive.named("private", "firstprivate") for name in clause.items}
        shared = [
            each for each in self._band.loops[: self._band.parallel] if each.origin.children[0].kind is not Kind.DECLARE
        ]
        names = [name for each in shared if (name := self._ranges[each].header.counter.name) not in listed]
        require(self._band.parallel <= len(self._band.loops))
        require({name for clause in directive.named("shared") for name in clause.items}.isdisjoint(names))
        end = source.span(directive.place)[1]
        clause = f" private({', '.join(names)})" * bool(names)
        return (decode(source.data[above[0] : end]) + clause + decode(source.data[end : above[1]])).splitlines()

    def _name(self, loop: Loop, role: str) -> str:
        return scope.free_name([f"{self._ranges[loop].header.counter.name}_{role}"], self._taken.__contains__)

    def _type(self, loop: Loop) -> str:
        return declarations.type_of(self._ranges[loop].header.counter, self.source)

    def _tiles(self, loops: Sequence[Loop], size: str, declared: bool, margin: int) -> list[str]:
        if not loops:
            return self._tile(size, margin)
        whole, tile = self._ranges[loops[0]], self._name(loops[0], "tile")
        first = f"{tile} = 0" if declared else f"{self._type(loops[0])} {tile} = 0"
        header = whole.text(first, f"{tile} <= {whole.limit} / {size}", f"{tile}++")
        inside = self._tiles(loops[1:], size, declared, margin + self.style.braced)
        return self.loop(header, "", inside, margin, braced=True)

    def _tile(self, size: str, margin: int) -> list[str]:
        source, lines, headers = self.source, [], []
        for loop, whole in self._ranges.items():
            name, (tile, first, end) = (
                whole.header.counter.name,
                (self._name(loop, each) for each in ("tile", "first", "end")),
            )
            opening = f"{self.style.margin(margin)}const {self._type(loop)}"
            lines.append(f"{opening} {first} = {tile} * {size};")
            lines.append(f"{opening} {end} = {whole.limit} - {first} < {size} ? {whole.limit} : {first} + {size};")
            start = whole.start if whole.start.isalnum() and whole.header.start.literal else f"({whole.start})"
            start = first if whole.from_zero else f"{first} > {start} ? {first} : {start}"
            headers.append(whole.text(f"{whole.declarator} = {start}", f"{name} < {end}", whole.step))
        if self.swaps and self._sinks:
            return [*lines, *self._sunk(headers, margin)]
        places = (source.span(each.origin.head) for each in self._ranges)
        changes = [(*span, text) for span, text in zip(places, headers[:: -1 if self.swaps else 1], strict=True)]
        start_at = source.span(self._root.place)[0]
        return [*lines, *self.moved((start_at, self._end), start_at, margin, changes)]
