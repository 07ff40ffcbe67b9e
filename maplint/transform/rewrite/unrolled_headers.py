"""The headers of an unrolled loop and of its remainder. None computes a value that could overflow."""

from typing import NamedTuple

from maplint.analysis import canonical_loop, variable_uses
from maplint.analysis.canonical_loop import Header
from maplint.analysis.naming import counter_of
from maplint.datatypes import Sort
from maplint.frontend.syntax import Kind, Node
from maplint.ir.nodes import Loop
from maplint.source import Source, decode
from maplint.source.lexer import joined
from maplint.transform.band import Band
from maplint.transform.rewrite.copies import is_live_after
from maplint.transform.rewrite.statements import NoPlan, require


class Unrolled(NamedTuple):
    declaration: str  # of a counter that both loops share, or empty
    main: str
    remainder: str


class Range(NamedTuple):
    """Of a loop that counts up by 1."""

    header: Header
    declarator: str
    start: str
    limit: str  # as the operand of any arithmetic operator
    step: str
    opening: str  # `for (`, spaced as it is

    def text(self, first: str, test: str, step: str) -> str:
        return f"{self.opening}{first}; {test}; {step})"

    @property
    def from_zero(self) -> bool:
        return self.start == "0"


def read(band: Band, loop: Loop, source: Source) -> Range:
    header, written = canonical_loop.read(loop.origin), canonical_loop.read_tokens(loop.origin, source)
    if not header or not written or header.step != 1 or header.operator not in ("<", "<="):
        raise NoPlan
    kind, limit = header.counter.type, canonical_loop.strip_casts(header.limit)
    require([each.text for each in written.test[:2]] == [header.counter.name, header.operator])
    require(kind.sort is limit.type.sort is Sort.INTEGER and (kind.size or 0) >= 4)
    require(limit.kind is Kind.INTEGER or limit.type.signed <= header.limit.type.signed)  # or its sign would change
    switches = band.model.all_builds.type_switches(variable_uses.walk(loop.origin.children[:2]))
    require(not any(each.floating for each in switches))
    opening = decode(source.data[source.span(loop.origin.head)[0] : written.declarator[0].start])
    step = joined(canonical_loop.clauses(loop.origin, source)[2])
    operand = _operand(limit, joined(written.test[2:]))
    return Range(header, joined(written.declarator), joined(written.start), operand, step, opening)


def _operand(node: Node, text: str) -> str:
    """A macro's body may lack its parentheses in another build."""
    is_primary = node.literal and node.kind in (Kind.VARIABLE, Kind.INTEGER, Kind.MEMBER, Kind.INDEX, Kind.CALL)
    return text if is_primary else f"({text})"


def unroll(band: Band, loop: Loop, copies: int, source: Source) -> Unrolled:
    """Both loops get whole headers where the count is at hand. Otherwise the second goes on where the first stops."""
    whole = read(band, loop, source)
    header, limit, name = whole.header, whole.limit, whole.header.counter.name
    first, step = f"{whole.declarator} = {whole.start}", f"{name} += {copies}"
    test = joined(canonical_loop.clauses(loop.origin, source)[1])
    is_shared_out = loop in band.loops[: band.parallel]
    require(not is_shared_out or not any(canonical_loop.depends_on(loop.origin, each.origin) for each in band.loops))
    if header.operator == "<" and not is_live_after(band, loop, header.counter):
        start = _operand(canonical_loop.strip_casts(header.start), whole.start)
        # OpenMP computes the same difference to count the iterations.
        count = limit if whole.from_zero else f"({limit} - {start})"
        if whole.from_zero or (is_shared_out and header.limit.type.signed and header.start.type.signed):
            split = f"{limit} - {count} % {copies}"
            return Unrolled(
                "",
                whole.text(first, f"{name} < {split}", step),
                whole.text(f"{whole.declarator} = {split}", test, whole.step),
            )
    require(not is_shared_out)
    room = f"{test} && {limit} - {name} >= {copies - (header.operator == '<=')}"
    if header.limit.type.signed and header.limit.type.size == 4 and may_start_below_zero(band, loop):
        room = f"{name} + {copies - 1}LL {header.operator} {limit}"
    declares = loop.origin.children[0].kind is Kind.DECLARE
    return Unrolled(
        f"{first};" * declares, whole.text("" if declares else first, room, step), whole.text("", test, whole.step)
    )


def may_start_below_zero(band: Band, loop: Loop) -> bool:
    counter = counter_of(band.model.evolution, loop)
    return not counter or band.model.evolution.poly(counter.initial).bounds()[0] < 0
