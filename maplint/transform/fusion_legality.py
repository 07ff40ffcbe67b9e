"""Whether a loop may be joined to the ones before it.

Joined, iteration `k` of the later loop runs before the iterations after `k` of the earlier one. So the query for
carried dependences is asked of the earlier loop, with the later one's accesses put on its axis.
"""

from collections.abc import Iterator, Sequence
from copy import copy
from functools import cached_property

from maplint.analysis import variable_uses
from maplint.analysis.dependence import pairs
from maplint.analysis.dependence.memory import Conflict
from maplint.analysis.liveness import may_be_read_after
from maplint.analysis.model import Model, per_model
from maplint.analysis.naming import counter_of
from maplint.analysis.vectorize.alias_assumptions import array_name
from maplint.frontend.syntax import Kind, Node
from maplint.ir.instructions import Load
from maplint.ir.nodes import Loop, in_range
from maplint.symbolic.access import Access, base_of
from maplint.symbolic.algebra import Substitution
from maplint.symbolic.formula import all_of, is_zero
from maplint.symbolic.loop_carried import CarriedDependence, LoopCarriedQuery, Want
from maplint.symbolic.polynomial import Atom, Poly, bit
from maplint.transform.safety import single_loops

_MAX_PAIRS = 600
_MOVABLE = (Kind.DECLARE, Kind.ASSIGN, Kind.EMPTY)


def may_follow(model: Model, earlier: Sequence[Loop], loop: Loop) -> bool:
    """Whether the headers, the variables and the statements between the loops allow it. Memory is left to `Pair`."""
    first, last = earlier[0], earlier[-1]
    if not has_same_range(model, first, loop) or (statements := between(model, last, loop)) is None:
        return False
    if not all(single_loops.may_be_reordered(model, each) for each in (last, loop)):
        return False
    nodes = [each.origin for each in earlier]
    written, named = set(variable_uses.changed(nodes)), variable_uses.mentioned(nodes)
    own = set(variable_uses.changed([loop.origin]))
    if written & variable_uses.mentioned(statements) or named & set(variable_uses.changed(statements)):
        return False
    if written & variable_uses.read_first([loop.origin]) or own & variable_uses.read_first(nodes):
        return False
    counters = {variable_uses.assigned(each.origin.children[0]) for each in (*earlier, loop)}
    inside = variable_uses.changed(each.origin.children[3] for each in (*earlier, loop))
    kept = {each.origin for each in (own & written) - counters}  # a temporary of both has another last value
    phis = (phi.variable for phi in loop.carried if phi.variable.origin in kept)
    if not counters.isdisjoint(inside) or any(may_be_read_after(model, loop, each) for each in phis):
        return False
    stores = [each.value for one in earlier for each in model.accesses(one) if each.writes]
    moved = in_range(model.effects, last.end, loop.first)
    may_share = model.evolution.aliases.may_share
    return all(
        isinstance(each, Load) and not each.type.volatile and not any(may_share(s, each, None) for s in stores)
        for each in moved
    )


def has_same_range(model: Model, one: Loop, other: Loop) -> bool:
    evolution, ranges = model.evolution, []
    for loop in (one, other):
        header = single_loops.plain_header(model, loop)
        counter = header and counter_of(evolution, loop)
        if not header or not counter or model.is_short(loop):
            return False
        course = evolution.poly(counter.initial), header.step, evolution.trip_count(loop)
        ranges.append((header, (course, header.counter.type.name, header.limit.type.name)))
    (first, mine), (second, theirs) = ranges
    fixed = single_loops.has_fixed_range
    return mine == theirs and fixed(model, one, first) and fixed(model, other, second)


def between(model: Model, one: Loop, other: Loop) -> Sequence[Node] | None:
    """The statements between two loops of one block, if they only set variables."""
    block = _blocks_around(model).get(one.origin, ())
    if other.origin not in block:
        return None
    found = block[block.index(one.origin) + 1 : block.index(other.origin)]
    return found if all(each.kind in _MOVABLE for each in found) else None


@per_model
def _blocks_around(model: Model) -> dict[Node, Sequence[Node]]:
    """For each statement of a block, all of them."""
    function = model.parts[0]
    body = function.variability.body if model.covers_all_builds else function.body
    return {statement: block for block in variable_uses.blocks(body) for statement in block}


def inner_levels(model: Model, loops: Sequence[Loop]) -> int:
    """How many levels further in the nests are all perfect, and have one range."""
    inner = [each.children[0] for each in loops if len(each.children) == 1]
    bodies = (each.origin.children[3] for each in loops)
    sole = [body.children[0] if body.kind is Kind.BLOCK and len(body.children) == 1 else body for body in bodies]
    if [each.origin for each in inner] != sole or not all(has_same_range(model, inner[0], each) for each in inner[1:]):
        return 0
    counters = {variable_uses.assigned(each.origin.children[0]) for each in inner}
    if not counters.isdisjoint(variable_uses.changed(each.origin.children[3] for each in inner)):
        return 0
    return 1 + inner_levels(model, inner)


class Pair:
    """Two nests that are joined down to a level, from 0 for their outermost loops."""

    def __init__(self, model: Model, first: Loop, second: Loop, level: int) -> None:
        self._model, self._top, axis = model, first, model.evolution.axis
        levels = list(zip(first.nest(), second.nest(), strict=False))[: level + 1]
        self._first, self._second = levels[-1]
        shared = {axis(theirs): Poly.of(axis(mine)) for mine, theirs in levels}
        self._onto_first = Substitution(model.algebra, shared.get)
        self._in_step = all_of(is_zero(Poly.of(theirs) - mine) for theirs, mine in shared.items())
        also = sum(map(bit, self._second.nest()))
        self._query = LoopCarriedQuery(model.evolution, model.domains, self._first, also)
        self.overlaps: list[Conflict] = []  # these two are complete once it `is_legal`
        self.rows: list[str] = []

    @cached_property
    def is_legal(self) -> bool:
        found = list(self._conflicting())
        return len(found) <= _MAX_PAIRS and all(self._keeps_order(*each) for each in found)

    @cached_property
    def is_carried(self) -> bool:
        """Whether the later body would read what the earlier one wrote in another iteration."""
        return any(
            early.writes and self._array(early) is self._array(late) and not self._query.plainly_apart(early, late)
            for early, late in self._conflicting()
        )

    def _conflicting(self) -> Iterator[tuple[Access, Access]]:
        early, late = (pairs.distinct(self._model.accesses(each)) for each in (self._first, self._second))
        may_share = self._model.evolution.aliases.may_share
        for one, other in pairs.conflicting(early, list(map(self._moved, late))):
            if may_share(one.value, other.value, self._top):
                yield one, other

    def _moved(self, access: Access) -> Access:
        moved = copy(access)
        moved.address = self._onto_first.poly(access.address)
        moved.base = base_of(moved.address)
        return moved

    def _array(self, access: Access) -> Atom | None:
        """The pointer that it is an offset from, or the table that holds its row."""
        base = access.base
        while base and base.varies & self._query.instances.moving and (table := self._query.table(base)):
            base = table
        return base

    def _keeps_order(self, early: Access, late: Access) -> bool:
        arrays, moving = (self._array(early), self._array(late)), self._query.instances.moving
        if any(not each or each.varies & moving for each in arrays):
            return False
        is_table = early.base is not arrays[0]
        if arrays[0] is not arrays[1] or is_table:
            if arrays[0] is not arrays[1] and array_name(early) == array_name(late):
                return False  # a pointer that has changed on the way
            store, other = (early, late) if early.writes else (late, early)
            self.overlaps.append(Conflict(store, other, CarriedDependence(1, affine=False), aliased=True))
            if arrays[0] is not arrays[1]:
                return True
        if is_table != (late.base is not arrays[1]):
            return False
        if not self._query.between(late, early, self._in_step, Want.CHANCE):
            return True
        if is_pitched := self._is_pitched(early, late):
            self.rows.append(f"the rows of `{array_name(early)}` do not overlap")
        return is_pitched

    def _is_pitched(self, early: Access, late: Access) -> bool:
        """Whether both are `p[y * pitch + x]`, which conflict only where a row is longer than the pitch."""
        axis, steps = self._model.evolution.axis, set[object]()
        for access in (early, late):
            loop = access.value.loop
            if not loop or loop.parent not in (self._first, self._second):
                return False
            row, column = access.address.slope(axis(self._first)), access.address.slope(axis(loop))
            if not row or not column or column.terms or not row.terms or (row.varies & self._query.instances.moving):
                return False
            steps.add((access.address - column * Poly.of(axis(loop)), column, access.size))
        return len(steps) == 1
