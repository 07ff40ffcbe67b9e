"""The quickest legal order of the nest around an innermost loop.

An order is judged by the cache lines that each innermost iteration brings in, and by whether that iteration must wait
for the one before it: strides alone would turn a parallel update into a serial sum, which is no gain.
"""

from collections.abc import Iterator, Sequence
from itertools import islice, permutations
from typing import cast

from maplint.analysis import plan
from maplint.analysis.flow import Flow
from maplint.analysis.model import Model, mention
from maplint.analysis.naming import counter_of
from maplint.analysis.nest import Nest, position
from maplint.analysis.scalars import is_floating
from maplint.analysis.strides import rate
from maplint.analysis.views import AccessView
from maplint.facts import Group, Interchange
from maplint.ir.nodes import Loop, Op
from maplint.source import Source
from maplint.symbolic.algebra import Substitution
from maplint.symbolic.poly import Form, Poly, bit

_DEEPEST = 5
_MOST_TRIED = 10
_WAIT = 0.75  # what waiting for the last iteration's result costs, in cache lines
_GAIN = 1.5
_TILE = 256  # iterations: a loop of no more that starts where an outer loop has got to is one side of a tile
_ROW_BITS = 12  # a symbolic length counts as 4,096


def advise(flow: Flow, groups: Sequence[Group], source: Source) -> Interchange | None:
    model, inner = flow.model, flow.loop
    chain = _movable(model, inner)
    if len(chain) < 2 or all(_is_cheap(model, group) for group in groups):
        return None
    costs = _Costs(flow, groups, chain)
    cured = [
        group
        for group, lines in zip(groups, costs.lines(inner), strict=True)
        if lines == 1 and not _is_cheap(model, group)
    ]
    if not cured or any(_is_tile(model, loop) for loop in chain[-2:]):
        return None
    nests: dict[int, Nest] = {}
    for order in islice(sorted(_orders(model, chain, costs, cured), key=costs.rank), _MOST_TRIED):
        nest = nests.setdefault(len(order), Nest(model, chain[-len(order) :]))
        if nest.allows(order):
            names = tuple(
                phi.data.name if (phi := counter_of(model.evolution, each)) else each.keyword for each in order
            )
            total = nest.accumulator
            kept = (total.variable.name, mention(total.store.value).text) if total else None
            lines = sum(costs.lines(inner)), sum(costs.lines(order[-1]))
            steps = plan.make(nest, order, source)
            return Interchange(
                names, order[-1].origin.head, tuple(cured), *lines, nest.splits, kept, nest.assumes, steps
            )
    return None


def _is_cheap(model: Model, group: Group) -> bool:
    small = group.stride.step is not None and abs(group.stride.step) < model.cpu.line_bytes
    return small or (group.footprint is not None and group.footprint <= model.cpu.l1_bytes // 4)


def _movable(model: Model, inner: Loop) -> list[Loop]:
    """The counted loops around it, as far out as each runs the next unconditionally."""
    chain: list[Loop] = []
    for loop in inner.chain()[::-1][:_DEEPEST]:
        counted = loop.origin and len(loop.exits) == 1 and model.evolution.trip_count(loop) is not None
        if not counted or loop.context.via or (chain and chain[0].start.parent is not loop.body):
            break
        chain.insert(0, loop)
    return chain


def _is_tile(model: Model, loop: Loop) -> bool:
    counter = counter_of(model.evolution, loop)
    start = model.evolution.poly(counter.args[0]) if counter else None
    if not start or not start.varies:
        return False
    strides = [
        abs(factor) if len(each) == 1 else _TILE
        for each, factor in start.terms.items()
        if each[-1].form is Form.AXIS or each[0].form is Form.AXIS
    ]
    return not any(atom.pointer for atom in start.atoms()) and max(strides, default=0) > 2


def _orders(model: Model, chain: list[Loop], costs: "_Costs", cured: list[Group]) -> Iterator[tuple[Loop, ...]]:
    now = costs.total(chain[-1])
    for index, last in enumerate(chain[:-1]):
        lines = dict(zip(map(id, costs.groups), costs.lines(last), strict=True))
        helps = all(
            each < 1 or (_is_cheap(model, group) and group.footprint)
            for group, each in zip(costs.groups, lines.values(), strict=True)
        )
        if (
            helps
            and any(lines[id(group)] for group in cured)
            and not model.is_short(last)
            and now >= _GAIN * costs.total(last)
        ):
            top = index
            while top and _is_perfect(model, chain[top - 1], chain[top]):
                top -= 1
            for others in permutations(loop for loop in chain[top:] if loop is not last):
                order = (*others, last)
                same = next(level for level, loop in enumerate(order) if loop is not chain[top + level])
                yield order[same:]


def _is_perfect(model: Model, outer: Loop, inner: Loop) -> bool:
    return outer.children == [inner] and all(
        inner.holds(each) or each.op is Op.LOAD for each in model.effects_in(outer)
    )


class _Costs:
    def __init__(self, flow: Flow, groups: Sequence[Group], chain: list[Loop]) -> None:
        self._flow, self._model, self.groups, self._chain = flow, flow.model, groups, chain
        self._members = [cast(Sequence[AccessView], group.accesses) for group in groups]
        addresses = [members[0].access.address for members in self._members]
        evolution = self._model.evolution
        for loop in chain[:0:-1]:  # so that a step of an outer loop leaves the inner counters where they are
            axis, moved = evolution.axis(loop), position(self._model, loop, chain)
            if moved is not None and moved != Poly.of(axis):
                back = Substitution(self._model.algebra, {axis: Poly.of(axis) * 2 - moved}.get, bit(loop))
                addresses = [back.poly(address) for address in addresses]
        self._rates = {
            loop: [rate(self._model.algebra, each, evolution.axis(loop), True) for each in addresses] for loop in chain
        }

    def lines(self, loop: Loop) -> list[float]:
        line = self._model.cpu.line_bytes
        return [1 if step is None or step.terms else min(1, abs(step.constant) / line) for step in self._rates[loop]]

    def total(self, loop: Loop) -> float:
        return sum(self.lines(loop)) + _WAIT * self._waits(loop)

    def _waits(self, loop: Loop) -> bool:
        if self._model.function.fast_math:
            return False
        if loop is self._flow.loop and (
            any(total.floating for total in self._flow.totals) or self._flow.through_variables
        ):
            return True
        for members, step in zip(self._members, self._rates[loop], strict=True):
            writes = {
                each.access.address.constant
                for each in members
                if each.access.writes and is_floating(each.access.value.args[3])
            }
            reads = {each.access.address.constant for each in members if not each.access.writes}
            if step is not None and not step.terms and any(write - step.constant in reads for write in writes):
                return True
        return False

    def rank(self, order: tuple[Loop, ...]) -> tuple[object, ...]:
        """The innermost loop's cost, how far the others jump from the inside out, and how many loops move."""
        whole = [*self._chain[: -len(order)], *order]
        return self.total(order[-1]), [sum(map(_bits, self._rates[loop])) for loop in whole[-2::-1]], len(order)


def _bits(step: Poly | None) -> int:
    if step is None or not step.terms:
        return _ROW_BITS if step is None else abs(step.constant).bit_length()
    return max(_ROW_BITS * len(monomial) + abs(factor).bit_length() for monomial, factor in step.terms.items())
