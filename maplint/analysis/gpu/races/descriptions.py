"""Describes a conflict in the names of the source."""

from collections.abc import Iterator

from maplint.analysis import descriptions
from maplint.analysis.access_paths import name_of
from maplint.analysis.gpu.launch.launches import Launches
from maplint.analysis.gpu.races import candidates
from maplint.analysis.gpu.races.barrier_placement import BarrierPlacement
from maplint.analysis.gpu.races.conflicts import Conflict, Participant, QueryCache
from maplint.analysis.model import Model, mention
from maplint.analysis.naming import Names
from maplint.analysis.witness_values import witness_values
from maplint.datatypes import Space
from maplint.facts import Condition, Hazard, Race
from maplint.facts.kernels import BarrierPlace, WeakBarrier
from maplint.ir import paths
from maplint.ir.instructions import CallSite, GroupCall
from maplint.ir.nodes import Loop, Value
from maplint.symbolic.algebra import Substitution
from maplint.symbolic.formula import TRUE, Formula, all_of
from maplint.symbolic.polynomial import Atom, Form, Poly


def describe_race(shared: QueryCache, conflict: Conflict, space: Space, across: Conflict | None = None) -> Race:
    """`across` is the conflict of two groups on the same accesses."""
    model, launches = shared.model, shared.launches
    earlier, later = conflict.first.access, conflict.second.access
    loop = _loop_between(model, conflict)
    weak, apart = _weak_barrier(model, conflict, space, loop), _groups_apart(model, conflict)
    hazard, barrier = _hazard(model, conflict, across is not None, weak is not None, loop is not None), BarrierPlace()
    placement = BarrierPlacement(model, shared.uniformity, launches.local_ids)
    if hazard is Hazard.NO_BARRIER:
        barrier = placement.between(earlier.value, later.value)
        if not (barrier.before or earlier.writes) and placement.in_one_statement(earlier.value, later.value):
            hazard = Hazard.ONE_STATEMENT
    elif hazard is Hazard.WEAK_BARRIER and weak:
        barrier = placement.on(weak.path)
    elif hazard is Hazard.NEXT_ITERATION and loop:
        barrier = placement.on(loop.start)
    groups = () if apart is None else (side.poly(model.evolution.query("group_id", apart)) for side in conflict[:2])
    return Race(
        later=mention(later.value),
        earlier=mention(earlier.value),
        variable=name_of(later),
        space=space,
        witness=_witness(model, launches, conflict, loop is not None),
        groups_apart=apart,
        hazard=hazard,
        loop=loop.origin.head if loop and not loop.is_goto else None,
        weak_barrier=_describe_barrier(weak) if weak else None,
        conditions=_conditions(model, conflict),
        sized_by=None if launches.size_stated else launches.sized_by,
        barrier=barrier,
        last_group=max((each.constant for each in groups), default=0),
        across_groups=describe_race(shared, across, space) if across else None,
    )


def _conditions(model: Model, conflict: Conflict) -> tuple[Condition, ...]:
    """An error may choose any arguments. A message that states a condition must state all that the race needs."""
    if not conflict.conditions or not conflict.selecting:
        return conflict.conditions
    names = Names(model.evolution, [conflict.first.access.value, conflict.second.access.value])
    given = witness_values(model, names, conflict.point, conflict.selecting, (), lambda: TRUE).given
    clause = f"for arguments such as {' and '.join(given)}" if given else "for some arguments"
    return (*conflict.conditions, Condition(clause, is_usual=True))


def _hazard(model: Model, conflict: Conflict, spans_groups: bool, weak: bool, iterates: bool) -> Hazard:
    first, second = conflict.first.access, conflict.second.access
    one_line = mention(first.value).place[:2] == mention(second.value).place[:2]
    one_call = first.value.context.statement is second.value.context.statement
    together = one_call and (one_line or not first.value.context.via)
    updates = first.value.origin is second.value.origin or (together and first.address == second.address)
    one_place = conflict.first.poly(first.address) == conflict.second.poly(second.address)
    if weak and iterates and not spans_groups:  # they would take turns, if the barrier ordered them
        return Hazard.WEAK_BARRIER
    if updates and one_place and first.writes != second.writes:
        return Hazard.UPDATE
    if first.value is second.value and not (conflict.timing and conflict.timing.next_iteration):
        return Hazard.ONE_ELEMENT
    if conflict.timing is None:
        sets_up = first.writes and not first.reference.atomic and second.reference.atomic
        return Hazard.SET_UP if sets_up else Hazard.GROUPS
    if candidates.is_copy(model, first):
        return Hazard.COPY_IN_FLIGHT
    if weak:
        return Hazard.WEAK_BARRIER
    return Hazard.NEXT_ITERATION if iterates else Hazard.NO_BARRIER


def _groups_apart(model: Model, conflict: Conflict) -> int | None:
    """The first dimension in which the two work-items' groups differ."""
    ids = enumerate(model.evolution.query("group_id", dimension) for dimension in range(3))
    return next((d for d, each in ids if conflict.first.poly(each) != conflict.second.poly(each)), None)


def _loop_between(model: Model, conflict: Conflict) -> Loop | None:
    """The loop in different iterations of which two work-items of a group make the accesses."""
    first, second = conflict.first, conflict.second
    if conflict.timing is None or not first.access.value.loop:
        return None
    for loop in first.access.value.loop.chain():
        axis = model.evolution.axis(loop)
        if loop.holds(second.access.value) and first.iteration(axis) != second.iteration(axis):
            return loop
    return None


def _weak_barrier(model: Model, conflict: Conflict, space: Space, loop: Loop | None) -> CallSite | None:
    """A barrier or a fence that runs between the two accesses, and does not order them.

    One for the whole group is preferred, since it lacks only a flag, and then one that is never skipped.
    """
    if conflict.timing is None:
        return None
    calls = (each for each in _between(model, conflict, loop) if isinstance(each, CallSite))
    known = (each for each in calls if each.callee.library and each.callee.library.operation in ("barrier", "fence"))
    weak = (each for each in known if not _is_for_group(each, space))
    way = conflict.second.access.value.path
    return max(weak, key=lambda each: (_is_for_group(each), paths.extends(way, each.path)), default=None)


def _is_for_group(call: CallSite, space: Space | None = None) -> bool:
    return isinstance(call, GroupCall) and call.callee.whole_group and (not space or space in call.callee.fences)


def _between(model: Model, conflict: Conflict, loop: Loop | None) -> Iterator[Value]:
    """What may run after one access and before the other, which are in different iterations of the `loop`."""
    sides = [conflict.first, conflict.second]
    if loop:
        sides.sort(key=lambda side: side.iteration(model.evolution.axis(loop)))
    first, second = (side.access.value for side in sides)
    spans = [(first.index, second.index, [first, second])]
    if loop:
        spans = [(first.index, loop.end, [first]), (loop.first, second.index, [second])]
    for start, end, accesses in spans:
        for value in model.function.values[start:end]:
            if not any(paths.exclusive(value.path, each.path) for each in accesses):
                yield value


def _describe_barrier(call: CallSite) -> WeakBarrier:
    return WeakBarrier(mention(call), call.callee.name, call.callee.library.scope if call.callee.library else "")


def _witness(model: Model, launches: Launches, conflict: Conflict, iterates: bool) -> str:
    sides = conflict.first, conflict.second
    if conflict.proof:
        return f"two of them write the same `{mention(conflict.second.access.value).text}`, since {conflict.proof}"
    plain = next(side for side in sides if not candidates.is_copy(model, side.access))

    def counter(atom: Atom) -> Poly | None:
        is_counter = atom.form in (Form.AXIS, Form.QUERY, Form.RECURRENCE)
        return plain.iterations.poly(Poly.of(atom)) if is_counter else None

    def numbered(atom: Atom) -> Poly | None:
        return plain.poly(Poly.of(atom)) if atom.form is Form.AXIS or atom.form is Form.QUERY else None

    chosen, ids = Substitution(model.algebra, counter), Substitution(model.algebra, numbered)

    def conditions() -> Formula:
        runs = plain.iterations.reaches(plain.access.value.path)
        return ids.formula(all_of((runs, chosen.formula(model.domains.within_bounds(plain.access)))))

    def action(side: Participant) -> str:
        name = launches.name(conflict.launch, side.values)
        who = "the async copy" if candidates.is_copy(model, side.access) else f"work-item {name}"
        if side.access.reference.atomic:
            return f"{who} atomically {'updates' if side.access.writes else 'accesses'}"
        return f"{who} {'writes' if side.access.writes else 'reads'}"

    element = descriptions.element_of(model, plain.access).at(chosen).at(ids)
    names = Names(model.evolution, [side.access.value for side in sides])
    values = witness_values(model, names, conflict.point, conflict.given, element.subscripts, conditions)
    given = [*values.given, *launches.describe(conflict.launch)]
    when = " in the next iteration" if conflict.timing and conflict.timing.next_iteration else " in another iteration"
    sentence = f"{action(sides[0])} `{element.printed(values)}`, and {action(sides[1])} it{when if iterates else ''}"
    return f"{sentence} (with {', '.join(given)})" if given else sentence
