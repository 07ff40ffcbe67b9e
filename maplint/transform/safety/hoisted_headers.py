"""What changes when the header of a loop moves: when it is computed, and what its counter is left with.

A header that moves out is computed even where the loop that was around it is empty. One that moves in is computed
again and again, and not at all where the loop that is now around it is empty.
"""

from collections.abc import Iterable, Iterator, Sequence
from math import prod

from maplint.analysis.dependence.scalars import is_floating
from maplint.analysis.model import Model, mention, per_loop
from maplint.analysis.naming import counter_of
from maplint.datatypes import Sort, Type
from maplint.ir import operators, paths
from maplint.ir.instructions import (
    Assign,
    Binary,
    Call,
    Cast,
    Load,
    MemoryAccess,
    MemoryDef,
    ObjectAddress,
    Phi,
    PureCall,
    Select,
    Symbol,
)
from maplint.ir.nodes import Effect, Loop, Value, in_range
from maplint.ir.operators import is_narrow
from maplint.symbolic import solver
from maplint.symbolic.algebra import leaves
from maplint.symbolic.formula import FALSE, TRUE, Formula, all_of, any_of, at_least_zero, decide, negate
from maplint.symbolic.polynomial import Atom, Poly
from maplint.transform.band import Band
from maplint.traversal import reachable

_MAX_IDLE_TRIPS = (1 << 31) + 8  # of a loop around an empty one: any `int` bound, which takes seconds at worst
_ARITHMETIC = (Assign, Cast, Binary, Select, Phi, PureCall)


@per_loop
def values_of(model: Model, loop: Loop) -> Sequence[Value]:
    values, parts = model.function.values, loop.origin.children[:3]
    first = loop.first
    while first and values[first - 1].context.statement is parts[0]:
        first -= 1
    return [value for value in values[first : loop.end] if value.context.statement in parts]


def is_invariant(band: Band, loop: Loop) -> bool:
    """Whether a header has no effect on memory, and reads nothing there that the nest may change."""
    model, top = band.model, band.top.loop
    stores = [access.value for access in model.accesses(top) if access.writes]
    for value in values_of(model, loop):
        if isinstance(value, MemoryDef) or (isinstance(value, Load) and value.type.volatile):
            return False
        if not isinstance(value, Load):
            continue
        if top.holds(value):
            if not band.is_constant(model.access(value)):
                return False
        elif any(model.evolution.aliases.may_share(store, value, top) for store in stores):
            return False
    return True


def passed(band: Band, loop: Loop, order: Sequence[Loop]) -> list[Loop]:
    """The loops that are around this one now, and will be inside it."""
    return [each for each in band.loops[: band.loops.index(loop)] if order.index(each) > order.index(loop)]


def never_empty(band: Band, loop: Loop) -> bool:
    return _is_implied(band, _runs(band, loop), ()) and not any(_wrapping(band, loop, ()))


def hazards(band: Band, loop: Loop, empty: Loop, running: Sequence[Loop] = ()) -> Iterator[str]:
    """The parts of a header that could trap, overflow or make a loop run for ever, where one outer loop is `empty`.

    The `running` loops are known not to be.
    """
    model, entry = band.model, band.loops[0].start
    if _range(model, loop) == _range(model, empty):
        return
    for value in values_of(model, loop):
        if isinstance(value, Load) and not _is_readable(band, value):
            yield mention(value).text
        elif isinstance(value, Binary) and value.operator in ("/", "%") and not is_floating(value):
            yield from [mention(value).text] * ((value.right.constant or 0) <= 0)
        elif isinstance(value, Binary) and value.operator == "!=":  # it may never be met
            yield mention(value).text
        for each in value.operands:
            if isinstance(each, Assign) and not band.top.loop.holds(each) and not paths.extends(entry, each.path):
                yield each.variable.name  # it has no value on some ways to the nest
    yield from _wrapping(band, loop, running)
    yield from _unbounded(band, loop, empty, running)


def may_idle_long(band: Band, lifted: Sequence[Loop], empty: Loop) -> bool:
    """Whether some loops may together run very often around one that is empty."""
    model = band.model
    if any(_range(model, each) == _range(model, empty) for each in lifted):
        return False
    return prod(min(model.evolution.most_trips(each), _MAX_IDLE_TRIPS) for each in lifted) > _MAX_IDLE_TRIPS


def _range(model: Model, loop: Loop) -> object:
    """It is the same for two loops if their headers are, but for the names of their counters."""
    evolution, counter = model.evolution, counter_of(model.evolution, loop)
    test = loop.exits[0].test
    if not counter or not isinstance(test, Binary):
        return loop
    course = evolution.poly(counter.initial), evolution.induction_step(counter), evolution.trip_count(loop)
    return course, counter.type.name, test.operator, test.left.type.name, evolution.poly(test.right)


def _wrapping(band: Band, loop: Loop, running: Iterable[Loop]) -> Iterator[str]:
    """The unsigned values behind a header that may have wrapped below zero, as `n - 1` does."""
    evolution = band.model.evolution
    header = values_of(band.model, loop)
    for value in reachable(header, lambda each: each.operands if isinstance(each, _ARITHMETIC) else ()):
        if isinstance(value, (Binary, Cast)) and _is_wide_unsigned(value):
            poly = evolution.poly(value)
            # `_unbounded` and `loop_bounds` check the rest.
            is_computed = not poly.atom and not poly.varies & band.axes
            if is_computed and not _is_implied(band, at_least_zero(poly), running):
                yield mention(value).text


def _unbounded(band: Band, loop: Loop, empty: Loop, running: Sequence[Loop]) -> Iterator[str]:
    """The arithmetic that may overflow, and the test that may hold for too long, where the `empty` loop is empty."""
    model, evolution = band.model, band.model.evolution
    test, counter, trips = loop.exits[0].test, counter_of(evolution, loop), evolution.trip_count(loop)
    step = counter and evolution.induction_step(counter)
    if not test or not counter or not step or trips is None or trips.varies & band.axes:
        return  # `loop_bounds` checks a loop whose bounds depend on another
    safe = {evolution.poly(each) for each in values_of(model, band.loops[0])}
    demands: dict[Value, Formula] = {
        value: _in_range(poly, value.type)
        for value in values_of(model, loop)
        if isinstance(value, Binary) and value.type.signed and value.operator in ("+", "-", "*", "<<")
        if not (poly := evolution.poly(value)).varies & band.axes and poly not in safe
    }
    last = evolution.poly(counter.initial) + step * trips
    ends = _in_range(last, counter.type) if counter.type.signed else TRUE
    compared = (evolution.poly(each) for each in test.operands if _is_wide_unsigned(each))
    limits = (at_least_zero(each) for each in compared if not each.varies & band.axes)
    short = all_of((at_least_zero(-trips + _MAX_IDLE_TRIPS), ends))
    demands[test] = all_of((*limits, any_of((at_least_zero(-trips), short)))) if step.number else FALSE
    is_empty = TRUE if (runs := _runs(band, empty)).varies & band.axes else negate(runs)
    reached = model.domains.of(band.loops[0].start, None)
    for value, demand in demands.items():
        polys = [each.poly for each in all_of((demand, reached)).literals()]
        inputs = dict.fromkeys([*leaves(polys), *(atom for poly in polys for atom in poly.atoms())])
        given = all_of((is_empty, *map(_range_of, inputs)))
        if not _is_implied(band, any_of((negate(given), demand)), running):
            yield mention(value).text


def _in_range(poly: Poly, kind: Type) -> Formula:
    least, most = operators.limits(kind)
    return all_of((at_least_zero(poly - least), at_least_zero(-poly + most)))


def _range_of(atom: Atom) -> Formula:
    """That of its type. A size that a build chooses may be `INT_MAX`, but is nowhere near `INT_MIN`."""
    if not atom.value or not operators.is_integer(atom.value.type):
        return TRUE
    floor = at_least_zero(Poly.of(atom) + _MAX_IDLE_TRIPS // 8) if isinstance(atom.value, Symbol) else TRUE
    return all_of((_in_range(Poly.of(atom), atom.value.type), floor))


def _is_wide_unsigned(value: Value) -> bool:
    return value.type.sort is Sort.INTEGER and not value.type.signed and not is_narrow(value.type)


def _runs(band: Band, loop: Loop) -> Formula:
    return band.model.evolution.unrolled(loop, 0).formula(band.model.domains.of(loop.body, loop.start))


def _is_implied(band: Band, fact: Formula, running: Iterable[Loop]) -> bool:
    """Whether something holds wherever the nest is reached and some of its loops are not empty."""
    entry = band.loops[0].start.parent
    assert entry
    if decide(fact) is TRUE:
        return True
    otherwise = all_of((negate(fact), band.model.domains.of(entry, None), *(_runs(band, each) for each in running)))
    return not solver.may_hold(band.top.carried.instances.may(otherwise))


def _is_readable(band: Band, load: Load) -> bool:
    """Whether it is of a variable, or of a place or a struct that is touched whenever the nest is reached."""
    model, top, access = band.model, band.loops[0], band.model.access(load)
    if isinstance(access.base_value, ObjectAddress) and not access.offset.terms:
        return True
    for value in reversed(in_range(model.effects, 0, band.loops[1].first)):
        if isinstance(value, Call) and (value.callee.effect is Effect.ANYTHING or value.callee.operation == "free"):
            return False
        if isinstance(value, MemoryAccess) and paths.extends(top.start, value.path):
            other = model.access(value)
            fields = access.reference.field, other.reference.field
            if fields[0] and fields[1] and fields[0].record is fields[1].record:
                if access.address - (fields[0].offset or 0) == other.address - (fields[1].offset or 0):
                    return True
            elif (access.address, access.size) == (other.address, other.size):
                return True
    return False
