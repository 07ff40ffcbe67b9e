"""The rows of a stencil that are at no edge.

Compilers unswitch a test of the row alone. They leave one that changes in a short loop, such as `y + dy < height`, and
it keeps the row scalar. So the interior that is peeled runs only for the rows in which those tests are decided too.
"""

from typing import NamedTuple

from maplint.analysis import canonical_loop, variable_uses
from maplint.analysis.canonical_loop import Header
from maplint.analysis.model import Model
from maplint.frontend.syntax import Kind
from maplint.ir.nodes import Loop
from maplint.source import Source
from maplint.transform.interior import Interior
from maplint.transform.rewrite import scope
from maplint.transform.rewrite.loop_text import LoopText, operand
from maplint.transform.rewrite.statements import NoPlan
from maplint.transform.safety import single_loops

_ARITHMETIC = (Kind.INTEGER, Kind.VARIABLE, Kind.BINARY, Kind.CAST)


class Rows(NamedTuple):
    interior: Interior
    header: Header
    start: int
    limit: str

    def test(self) -> str:
        """That the row is in the interior, as far as that has been narrowed. No difference in it can overflow."""
        (head, tail), name = (each.constant for each in self.interior.margins), self.header.counter.name
        below = (
            f"{name} {self.header.operator} {self.limit} - {tail}"
            if self.header.limit.type.signed
            else f"{tail} {self.header.operator} {self.limit} - {name}"
        )
        return " && ".join([f"{name} >= {self.start + head}"] * bool(head) + [below] * bool(tail))


def around(model: Model, loop: Loop, source: Source) -> Rows | None:
    """None unless the loop holds short ones, and the header around it means the same where the loop stands."""
    outer = loop.parent
    if not loop.children or not outer or not (header := single_loops.plain_header(model, outer)) or header.step != 1:
        return None
    start, read = canonical_loop.strip_casts(header.start), variable_uses.mentioned([header.limit])
    if start.kind is not Kind.INTEGER or not start.literal or start.value < 0:
        return None
    if not all(each.kind in _ARITHMETIC for each in variable_uses.walk([header.limit])):
        return None
    hidden = {each.name for each in variable_uses.declared(outer.origin.children[3:])}
    names = {header.counter.name, *scope.names_used(model, source, source.span(header.limit.place))}
    if hidden & names or not all(map(variable_uses.is_plain, read)):
        return None
    try:
        limit = operand(LoopText(model, outer.origin, source).limit_text())
    except NoPlan:
        return None
    rows = Rows(Interior(model, outer, header, lambda margin: False), header, start.value, limit)
    return rows if single_loops.has_fixed_range(model, outer, header) else None
