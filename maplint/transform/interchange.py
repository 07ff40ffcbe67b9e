"""The fastest legal order of the nest around an innermost loop."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import permutations

from maplint.analysis.dependence.loop_carried import LoopCarried
from maplint.analysis.dependence.scalars import is_floating
from maplint.analysis.memory.groups import GroupView
from maplint.analysis.model import Model, mention
from maplint.analysis.naming import Names, counter_of, is_tile
from maplint.analysis.openmp.contracts import is_under_collapse
from maplint.facts import Interchange
from maplint.ir.instructions import Binary, Load
from maplint.ir.nodes import Loop
from maplint.source import Source
from maplint.symbolic.access import Access
from maplint.symbolic.algebra import leaves
from maplint.symbolic.polynomial import Form, Poly
from maplint.transform.band import Band, is_unrolled, movable
from maplint.transform.cost import Locality, Stream, is_cached, strides
from maplint.transform.legality import Nest
from maplint.transform.rewrite import planner, writer
from maplint.transform.schedule import permuted
from maplint.transform.timing import Timing

_DEEPEST = 7  # loops that are looked at; the orders of more would take too long to rank
_MAX_TRIED = 12
_MAX_TERMS = 6
_LEAST_TRIPS = 16  # of a loop that moves in only to vectorize

Order = tuple[Loop, ...]  # the loops that change places, from the outside in


def advise(flow: LoopCarried, groups: Sequence[GroupView], source: Source) -> Interchange | None:
    model, inner = flow.model, flow.loop
    if flow.calls or not (any(strides(model, group) for group in groups) or _is_plain_sum(flow)):
        return None
    chain = movable(model, inner, _DEEPEST)
    if len(chain) < 2 or any(is_tile(model.evolution, loop) for loop in chain[-2:]):
        return None
    if is_unrolled(model, inner):
        return None
    return _Search(Band(model, chain), groups, source).best()


def _is_plain_sum(flow: LoopCarried) -> bool:
    """Whether it only adds up floating-point numbers in order, as the inner loop of a convolution does."""
    model, loop = flow.model, flow.loop
    values = model.values(loop)
    if loop.children or loop.directives or model.function.fast_math or len(model.effects_in(loop)) > _MAX_TERMS:
        return False
    if not any(isinstance(each, Binary) and each.operator == "+" and is_floating(each) for each in values):
        return False
    straight = all(each.path is loop.body for each in model.effects_in(loop))
    return straight and any(each.floating for each in flow.reductions)


class _Search:
    def __init__(self, whole: Band, groups: Sequence[GroupView], source: Source) -> None:
        self._whole, self._groups, self._source, self._model = whole, groups, source, whole.model
        self._streams = [stream for group in groups for stream in _streams(whole, group)]
        self._locality = Locality(whole, self._streams)
        self._nests: dict[int, tuple[Nest, Locality]] = {}

    def best(self) -> Interchange | None:
        """The best order that can also be written safely is preferred to a better one that cannot."""
        best = None
        for order in sorted(self._candidates(), key=lambda order: self._nest(order)[1].rank(order)):
            if not (advice := self._advice(order, only_safe=bool(best and best.edits))):
                continue
            if advice.is_safe:
                return advice
            best = best if best and (best.edits or not advice.edits) else advice
        return best

    def _is_worth_it(self, nest: Nest) -> bool:
        """Do not ask for a new array where the loop walks a table of rows: it is often a filter over only a few."""
        unstored = any(not each.storage for each in nest.scalars.accumulators)
        return not (unstored and any(group.indirection for group in self._groups))

    def _nest(self, order: Order) -> tuple[Nest, Locality]:
        """The loops that an order moves, and their costs with what the body must then take over from around it."""
        if len(order) not in self._nests:
            nest = Nest(Band(self._model, self._whole.loops[-len(order) :]))
            streams = [*self._streams, *(Stream([access]) for access in nest.scalars.moved_in)]
            self._nests[len(order)] = nest, Locality(self._whole, streams)
        return self._nests[len(order)]

    def _candidates(self) -> list[Order]:
        """The best by their cost, and those that move one loop only and so are the most likely to be legal."""
        loops, orders, plainest = self._whole.loops, list[Order](), list[Order]()
        for at, last in enumerate(loops[:-1]):
            if not self._model.is_short(last) and self._locality.may_pay(last) and self._helps(last):
                plainest.append((*loops[at + 1 :], last))
                top = at
                while top and self._locality.moves(loops[top - 1]) and _is_perfect(self._model, loops[top - 1]):
                    top -= 1
                for others in permutations(loop for loop in loops[top:] if loop is not last):
                    order = (*others, last)
                    unmoved = next(level for level, loop in enumerate(order) if loop is not loops[top + level])
                    orders.append(order[unmoved:])
        return list(dict.fromkeys([*sorted(orders, key=self._locality.rank)[:_MAX_TRIED], *plainest]))

    def _helps(self, innermost: Loop) -> bool:
        """Whether some access strides no longer. Where none does now, the loop must come to vectorize."""
        if self._wasteful:
            return bool(self._improved(innermost))
        return self._timing.lanes(innermost) > 1 and self._timing.trips(innermost) >= _LEAST_TRIPS

    @cached_property
    def _wasteful(self) -> dict[GroupView, Locality]:
        strided = (each for each in self._groups if strides(self._model, each))
        return {each: Locality(self._whole, _streams(self._whole, each)) for each in strided}

    @cached_property
    def _timing(self) -> Timing:
        return Timing(self._whole)

    def _improved(self, innermost: Loop) -> list[GroupView]:
        """The groups that stride now. First come those that this loop moves, and there must be one."""
        moved = [each for each, locality in self._wasteful.items() if locality.moves(innermost)]
        return [*moved, *(each for each in self._wasteful if each not in moved)] if moved else []

    def _conditions(self, locality: Locality, innermost: Loop) -> Iterator[str]:
        serial = not locality.pays(innermost)  # which loses on arrays that the cache holds
        if serial or {group.on_stack for group in self._improved(innermost)} == {True}:
            yield "the arrays are too big for the cache"
        trips, evolution = self._model.evolution.trip_count(innermost), self._model.evolution
        if trips and self._is_chosen_by_length(innermost, trips):
            count = Names(evolution, [way.test for way in innermost.exits if way.test]).text(trips)
            yield f"`{count}` is large, though a test before the nest compares it with the present inner loop's length"

    def _is_chosen_by_length(self, outer: Loop, trips: Poly) -> bool:
        """Some code has a nest in both orders, and takes the one whose inner loop is the longer."""
        mine, entry = set(leaves([trips])), outer.start.parent
        other = set(leaves([self._model.evolution.trip_count(self._whole.loops[-1]) or trips])) - mine
        tests = self._model.domains.of(entry, None).literals() if entry else ()
        compared = (set(leaves([test.poly])) for test in tests)
        return any(each & mine and each & other and not any(a.form is Form.AXIS for a in each) for each in compared)

    def _uncollapsed(self, loops: Sequence[Loop], order: Order) -> str | None:
        workshared = [loop for loop in loops if is_under_collapse(loop)] if is_under_collapse(loops[0]) else []
        counter = counter_of(self._model.evolution, loops[0]) if {*workshared} != {*order[: len(workshared)]} else None
        return counter.variable.name if counter else None

    def _advice(self, order: Order, only_safe: bool) -> Interchange | None:
        nest, locality = self._nest(order)
        if not locality.may_pay(order[-1]) or (only_safe and nest.assumes) or not self._is_worth_it(nest):
            return None
        # Where nothing strides, unroll-and-jam hides the wait too, and asks for less.
        only_if, is_optional = tuple(self._conditions(locality, order[-1])), not self._wasteful
        if (only_if and (only_safe or is_optional)) or not (schedule := permuted(nest.band, order)):
            return None
        if (rows := nest.conditions(schedule)) is None or (only_safe and rows):
            return None
        plan = planner.make(nest, schedule, self._source)
        edits = writer.edits(plan, self._source) if plan else ()
        if is_optional and (not edits or (plan and plan.assumes)):
            return None
        counters = (counter_of(self._model.evolution, loop) for loop in order)
        return Interchange(
            counters=tuple(counter.variable.name for counter in counters if counter),
            improved=tuple(self._improved(order[-1])),
            cycles=self._timing.of_order([*self._whole.loops[: -len(order)], *order], nest.scalars.moved_in),
            only_if=only_if,
            splits=nest.splits,
            accumulators=tuple(
                (each.variable.name, mention(each.storage.store.value).text if each.storage else None)
                for each in nest.scalars.accumulators
            ),
            stepped=tuple(each.name for each in nest.scalars.stepped),
            uncollapsed=self._uncollapsed(nest.band.loops, order),
            assumes=(*nest.assumes, *rows),
            edits=edits,
            edits_assume=plan.assumes if plan else (),
        )


def _streams(band: Band, group: GroupView) -> list[Stream]:
    """A group moves together in the innermost loop, but may separate in the others, as `a[i][j]` and `a[i][k]` do."""
    found: dict[Poly, list[Access]] = {}
    for view in group.accesses:
        found.setdefault(view.access.address.part(band.axes), []).append(view.access)
    return [Stream(accesses, is_cached(band.model, group)) for accesses in found.values()]


def _is_perfect(model: Model, loop: Loop) -> bool:
    """Whether it has one loop inside, and no store beside that."""
    inner, *others = loop.children
    return not others and all(inner.holds(each) or isinstance(each, Load) for each in model.effects_in(loop))
