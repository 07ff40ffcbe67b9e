"""Stores by which the threads of an OpenMP team repeatedly write different bytes of one cache line."""

from collections import defaultdict
from collections.abc import Iterator
from math import inf

from maplint.analysis.dependence.scalars import tests_on
from maplint.analysis.descriptions import AccessView
from maplint.analysis.memory.strides import rate
from maplint.analysis.model import Model, mention
from maplint.analysis.openmp.contracts import (
    Contract,
    contracts,
    directives_of,
    has_one_thread,
    is_offloaded,
    listed,
    team_of,
)
from maplint.analysis.openmp.data_sharing import is_made_by_one_thread, privatises
from maplint.analysis.openmp.thread_counts import has_one_iteration_per_thread
from maplint.datatypes import Sort
from maplint.facts import FalseSharing
from maplint.ir import paths
from maplint.ir.instructions import (
    Allocation,
    Assign,
    Binary,
    Call,
    Load,
    ObjectAddress,
    Store,
    VariablePhi,
    strip_copies,
)
from maplint.ir.nodes import Loop, Region, Value
from maplint.symbolic.access import Access
from maplint.symbolic.formula import Formula, Shape
from maplint.symbolic.polynomial import THREAD, Atom, Form, Poly, bit

_MANY_CALLEES = 3
_SELDOM = 64  # iterations


def find(model: Model, loop: Loop) -> Iterator[FalseSharing]:
    """One for each cause in a nest, where this loop holds the first of its stores."""
    team = team_of(loop.context)
    own = (each for each in loop.nest() if _written_in(each) is loop)
    if not _has_threads(model, loop, team) or not any(any(_in_loop(model, each, team)) for each in own):
        return
    by_cause = defaultdict[object, list[tuple[Access, FalseSharing]]](list)
    for member in (each for each in loop.chain()[0].nest() if team_of(each.context) is team):
        for cause, store, found in _in_loop(model, member, team):
            by_cause[cause].append((store, found))
    for (store, first), *others in by_cause.values():
        if store.value.loop and _written_in(store.value.loop) is loop:
            yield first._replace(others=(*first.others, *(mention(each.value) for each, _ in others)))


def _written_in(loop: Loop) -> Loop:
    """The loop of the function's own text that speaks for one of an inlined callee."""
    return next((each for each in loop.chain()[::-1] if not each.context.via), loop)


def _in_loop(model: Model, loop: Loop, team: Region | None) -> Iterator[tuple[object, Access, FalseSharing]]:
    """Each with its cause: the array's layout, or the loop's schedule."""
    for store in _stores(model, loop, team) if _is_busy(model, loop, team) else ():
        view = AccessView(model, store, model.evolution.axis(loop))
        if apart := _by_thread(model, store):
            yield store.base, store, FalseSharing(view, apart, None)
        elif most := _by_slice(model, store, loop):
            yield store.base, store, FalseSharing(view, most, None, at_most=True)
        elif found := _by_schedule(model, store, loop):
            shared, apart, clause = found
            yield shared, store, FalseSharing(view, apart, clause)
        elif team and (other := _in_other_section(model, store, team)):
            gap = abs(store.address.constant - other.address.constant)
            yield store.base, store, FalseSharing(view, gap, None, (mention(other.value),))


def _has_threads(model: Model, loop: Loop, team: Region | None) -> bool:
    """Host threads only: on a GPU, neighbouring threads should write neighbouring bytes."""
    if is_offloaded(loop.context):
        return False
    if team:
        return not has_one_thread(model, team)
    return bool(loop.context.regions) or model.has_query(0, loop.end)


def _is_busy(model: Model, loop: Loop, team: Region | None) -> bool:
    """Whether each thread runs the body often, and does little else between two runs."""
    long = [each for each in loop.chain() if not model.is_short(each) and (not team or each.first >= team.first)]
    if not long:
        return False
    inner = (each for each in model.function.loops if long[-1].first < each.first < long[-1].end)
    calls = (each for each in model.effects_in(long[-1]) if isinstance(each, Call) and each.path is long[-1].body)
    if len(long[-1].calls) >= _MANY_CALLEES:
        return False
    return all(map(model.is_short, inner)) and not any(call.callee.heavy for call in calls)


def _stores(model: Model, loop: Loop, team: Region | None) -> Iterator[Access]:
    for access in model.accesses(loop):
        own = access.writes and access.value.loop is loop and team_of(access.value.context) is team
        if own and _is_shared(access, team) and not _is_rare(model, access.value, loop):
            yield access


def _is_shared(store: Access, team: Region | None) -> bool:
    whole, around = store.base_value, directives_of(store.value.context)
    if any(store.reference.variable in listed(each, "reduction") for each in around):
        return False
    if not isinstance(whole, (ObjectAddress, Allocation)):
        return True
    predates = team is not None and whole.index < team.first
    if isinstance(whole, Allocation):
        return predates or is_made_by_one_thread(whole)
    copied = whole.variable.per_thread or any(privatises(each, whole.variable.name) for each in around)
    return (predates or whole.variable.static) and not copied


def _is_rare(model: Model, store: Load | Store, loop: Loop) -> bool:
    """Whether it is on an exit path, is run by one thread, or updates a maximum, as in `if (x > best) best = x`."""
    if any(paths.extends(store.path, way) for way in loop.exits):
        return True
    conditions = model.domains.of(store.path, None).conjuncts()
    if any(
        _singles_out_a_thread(each) or _singles_out_an_iteration(each, model.evolution.axis(loop))
        for each in conditions
    ):
        return True
    if store.path is loop.body or model.access(store).address.varies & bit(loop):
        return False
    beside = [each for each in model.values(loop) if each.path is store.path]
    cells = {model.access(each).address for each in beside if isinstance(each, Store)}
    variables = {each.variable for each in beside if isinstance(each, Assign)}
    return any(
        model.access(each).address in cells
        if isinstance(each, Load)
        else isinstance(each, VariablePhi) and each.variable in variables
        for test in tests_on(store.path, loop.body)
        for each in map(strip_copies, test.operands)
        if isinstance(test, Binary) and test.operator in ("<", "<=", ">", ">=")
    )


def _singles_out_an_iteration(condition: Formula, axis: Atom) -> bool:
    """As `i == 0` does, or `i % 1000 == 0`."""
    if condition.shape is not Shape.ZERO and condition.poly.bounds()[1] != 0:
        return False
    remainders = [each for each in condition.poly.atoms() if each.form in (Form.MOD, Form.REMAINDER)]
    seldom = (each for each in remainders if (each.args[1].number or 0) >= _SELDOM)
    return any(axis in poly.atoms() for poly in (condition.poly, *(each.args[0] for each in seldom)))


def _singles_out_a_thread(condition: Formula) -> bool:
    poly = condition.poly
    if poly.varies != THREAD:
        return False
    if condition.shape is Shape.ZERO:
        return all(atom.form < Form.FLOOR for atom in poly.atoms())
    return (-poly).atom is not None  # as `thread == 0` reads, since it is never less


def _within_line(model: Model, address: Poly, axis: Atom | None, times: int = 1) -> int | None:
    """The bytes that an address moves by in `times` steps, if that is less than a cache line."""
    step = rate(model.algebra, address, axis)
    apart = abs(step.number or 0) * times if step else 0
    return apart if 0 < apart < model.cpu.line_bytes else None


def _by_thread(model: Model, store: Access) -> int | None:
    """Each thread has a slot, or every n-th element."""
    if not store.address.varies & THREAD:
        return None
    return _within_line(model, store.address, model.evolution.query("thread", 0).atom)


def _by_slice(model: Model, store: Access, loop: Loop) -> int | None:
    """The loop fills a slice for each thread, again and again, and another array shows that slices are short."""
    evolution = model.evolution
    if not store.address.varies & THREAD or not loop.parent or store.address.varies & bit(loop.parent):
        return None
    trips, step = evolution.trip_count(loop), rate(model.algebra, store.address, evolution.axis(loop))
    length = rate(model.algebra, store.address, evolution.query("thread", 0).atom)
    if not trips or not step or not step.number or length != trips * step:
        return None
    most = min(model.frequency.trips(loop), *(_steps_in_struct(model, each, loop) for each in model.accesses(loop)))
    return int(most * step.number) if 0 < most * step.number < model.cpu.line_bytes else None


def _steps_in_struct(model: Model, access: Access, loop: Loop) -> float:
    """How many iterations an array in a struct allows, also if a callee gets it as a pointer."""
    record = access.base_value.type.element if access.base_value else None
    if not record or record.sort is not Sort.RECORD or access.value.path is not loop.body:
        return inf
    step = access.offset.terms.get((model.evolution.axis(loop),), 0)
    room = (record.size or 0) - access.offset.constant
    return room // step if 0 < step < room and len(access.offset.terms) == 1 else inf  # else it may be flexible


def _by_schedule(model: Model, store: Access, loop: Loop) -> tuple[Loop, int, str | None] | None:
    """The iterations go to the threads a few at a time, and neighbouring ones write neighbouring places."""
    for contract in (each for outer in loop.chain() for each in contracts(model, outer)):
        shared = contract.loops[-1]
        if not contract.threads or shared not in loop.chain():
            continue
        chunk, clause = _chunk(contract)
        repeated = any(not model.is_short(each) for each in loop.chain() if each.first > shared.first)
        light = not any(isinstance(each, Call) for each in model.effects_in(shared))
        apart = _within_line(model, store.address, model.evolution.axis(shared), chunk or 1)
        sweeps = (each for each in loop.chain() if each.first > shared.first and not model.is_short(each))
        if any(_within_line(model, store.address, model.evolution.axis(each)) for each in sweeps):
            continue  # each thread moves along the line, so no schedule separates them
        if apart and (repeated or light if clause else repeated and has_one_iteration_per_thread(model, contract)):
            return shared, apart, clause
    return None


def _chunk(contract: Contract) -> tuple[int, str | None]:
    """How many neighbouring iterations a `schedule` gives to one thread, or 0 for many; and that clause."""
    for clause in contract.directive.named("schedule"):
        size = clause.number if clause is contract.chunk else int(clause.items == ("dynamic",))
        if size:
            return size, f"schedule({', '.join(clause.items)})"
    return 0, None


def _in_other_section(model: Model, store: Access, team: Region) -> Access | None:
    """A store by which a loop of another `section` keeps writing the same line."""
    mine, line = _section(store.value), model.cpu.line_bytes
    if not mine or store.address.varies:
        return None
    for loop in model.function.loops:
        if team in loop.context.regions and _is_busy(model, loop, team):
            for other in _stores(model, loop, team):
                ends = store.address.constant, other.address.constant
                near = other.address.terms == store.address.terms and ends[0] // line == ends[1] // line
                theirs = _section(other.value)
                if near and ends[0] != ends[1] and theirs and theirs[0] is mine[0] and theirs[1] is not mine[1]:
                    return other
    return None


def _section(value: Value) -> tuple[Region, Region | None] | None:
    """The `sections` around a value and its `section`, which is optional for the first."""
    regions = {each.directive.words[-1]: each for each in value.context.regions}
    return (regions["sections"], regions.get("section")) if "sections" in regions else None
