"""The scalar and vector cost of an iteration, from the CPU's table of cycles.

The model adds up throughputs, with the data in the first-level cache. Its one latency is that of a floating-point
reduction, which each scalar iteration waits for.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from maplint.analysis.dependence.loop_carried import LoopCarried
from maplint.analysis.dependence.scalars import Role, tests_on_any
from maplint.analysis.model import Model, per_loop
from maplint.analysis.vectorize.legality import library_function
from maplint.datatypes import Sort
from maplint.facts import Cost, CostItem, Group, LoopAccess, Pattern
from maplint.ir.instructions import Binary, Call, Cast, HeaderPhi, Load, ObjectAddress, Phi, PureCall, Select, Store
from maplint.ir.nodes import Loop, Value
from maplint.symbolic.access import Access
from maplint.symbolic.polynomial import bit
from maplint.targets import Cpu
from maplint.traversal import reachable

_OPERATIONS = {Load: "load", Store: "store"} | dict.fromkeys((PureCall, Cast, Select, Phi), "arithmetic")
_ROOTS = ("sqrt", "sqrtf", "sqrtl")


class _Entry(NamedTuple):
    what: str
    scalar: float  # cycles
    vector: float  # cycles for a whole vector


def vector_length(flow: LoopCarried, limit: int | None) -> int:
    """The vectorization factor, from the widest element that the loop accesses."""
    moving = [access for access in flow.model.accesses(flow.loop) if access.address.varies & bit(flow.loop)]
    if flow.reductions:  # a struct that is loaded whole is taken apart, and its members fill the lanes
        moving = [access for access in moving if access.reference.type.sort is not Sort.RECORD]
    sizes = [access.size.constant for access in moving] + [each.first.type.size or 0 for each in flow.reductions]
    asked = [each.number(name) for each in flow.loop.directives for name in ("simdlen", "safelen", "vectorize_width")]
    cpu = flow.model.cpu
    sets_width = any(each.number(name) for each in flow.loop.directives for name in ("simdlen", "vectorize_width"))
    width = cpu.register_bytes if sets_width else cpu.vector_bytes
    lanes = min(width // (max(sizes, default=0) or 4), *filter(None, (limit, *asked)), 1 << 10)
    return 1 << max(1, lanes).bit_length() - 1


def estimate(flow: LoopCarried, limit: int | None, groups: Sequence[Group], accesses: Sequence[LoopAccess]) -> Cost:
    """For vectors of at most `limit` lanes."""
    cycles, lanes = flow.model.cpu.cycles, vector_length(flow, limit)
    in_registers = {flow.model.mention(each.value).place for each in flow.model.accesses(flow.loop) if _is_scalar(each)}
    in_memory = [each for each in accesses if not in_registers or each.place not in in_registers]
    entries = [*_memory(flow.model.cpu, lanes, groups, in_memory), *_arithmetic(flow)]
    entries.append(_Entry("loop control", cycles["control"], cycles["control"] * cycles["wide"]))
    if any(each.floating for each in flow.reductions):
        scalar_wait = cycles["sum_latency"] - sum(entry.scalar for entry in entries)
        vector_wait = cycles["sum_latency"] / cycles["accumulators"] - sum(entry.vector for entry in entries)
        if scalar_wait > 0 or vector_wait > 0:
            entries.append(_Entry("waiting for the reduction", max(0, scalar_wait), max(0, vector_wait)))
    items = tuple(_item(what, entries, lanes) for what in dict.fromkeys(entry.what for entry in entries))
    folds = len(flow.reductions) * (lanes.bit_length() - 1)
    overhead = cycles["set_up"] + folds * cycles["fold"]
    trips = flow.model.evolution.trip_count(flow.loop)
    known = trips is not None and not trips.terms
    count = max(1, int(flow.model.frequency.trips(flow.loop)))
    scalar, vector = round(sum(item.scalar for item in items), 3), round(sum(item.vector for item in items), 3)
    return Cost(lanes, count, not known, scalar, vector, round(overhead, 3), items)


def with_checks(cost: Cost, checks: int, cpu: Cpu) -> Cost:
    """After so many run-time checks."""
    return cost._replace(overhead=round(cost.overhead + checks * cpu.cycles["check"], 3))


def _is_scalar(access: Access) -> bool:
    """Whether it is to a fixed element of a local array, which the compiler replaces by a scalar."""
    base = access.base_value
    return isinstance(base, ObjectAddress) and not base.variable.static and not access.offset.terms


def _item(what: str, entries: list[_Entry], lanes: int) -> CostItem:
    alike = [entry for entry in entries if entry.what == what]
    scalar, vector = sum(entry.scalar for entry in alike), sum(entry.vector for entry in alike) / lanes
    return CostItem(what, len(alike), round(scalar, 3), round(vector, 3))


def _memory(cpu: Cpu, lanes: int, groups: Sequence[Group], accesses: Sequence[LoopAccess]) -> Iterator[_Entry]:
    cycles = cpu.cycles
    group_of = {id(access): group for group in groups for access in group.accesses}
    for access in accesses:
        verb, stride, size = "store" if access.mode == "write" else "load", access.stride, access.size or 1
        plain, whole = cycles[verb], cycles[verb] * cycles["wide"]
        by_lane, elements = lanes * (plain + cycles["lane"]), abs(stride.step or 0) // size
        if stride.pattern is Pattern.UNIFORM:
            yield _Entry(f"uniform {verb}", 0, 0)  # it is hoisted out of the loop
        elif stride.pattern is Pattern.UNIT:
            cost = whole + (access.alignment == "unaligned") * cycles["unaligned"]
            cost += ((stride.step or 0) < 0) * cycles["shuffle"]
            if access.masked:
                cost = cost + cycles["mask"] if 0 < cpu.masked_from <= size else by_lane + lanes * cycles["branch"]
            known = "" if access.alignment == "unknown" else f", {access.alignment}"
            yield _Entry(f"unit {verb}{known}{', masked' * access.masked}", plain, cost)
        else:
            kind = (
                f"strided {verb}" if stride.pattern is Pattern.CONSTANT else "gather" if verb == "load" else "scatter"
            )
            members = max(1, (group_of[id(access)].used or size) // size)
            shuffled = 1 < elements <= cpu.interleaves_to and not access.masked and stride.pattern is Pattern.CONSTANT
            if shuffled and (verb == "load" or members >= elements):
                by_lane = whole * elements / members + cycles["shuffle"] * (elements - 1)
            yield _Entry(kind + ", masked" * access.masked, plain, by_lane + access.masked * lanes * cycles["branch"])


def _arithmetic(flow: LoopCarried) -> Iterator[_Entry]:
    """The operations that feed the loop's stores, reductions, tests and calls. Address arithmetic is free."""
    loop, cycles, moving = flow.loop, flow.model.cpu.cycles, moving_values(flow.model, flow.loop)
    stores = [value for value in flow.model.effects_in(loop) if isinstance(value, Store)]
    tests = tests_on_any((store.path for store in stores), loop.body)
    calls = [value for value in flow.model.effects_in(loop) if isinstance(value, Call)]
    kept = [scalar.phi.next for scalar in flow.scalars.all if scalar.role in (Role.REDUCTION, Role.CARRIED)]

    def is_computed(value: Value) -> bool:
        return loop.holds(value) and not isinstance(value, (Load, HeaderPhi))

    results = [*(store.value for store in stores), *kept, *tests, *calls]
    for value in reachable(results, lambda each: each.data_operands if is_computed(each) else ()):
        if is_computed(value) and value in moving and (what := operation(value)):
            yield _Entry(what, cycles[what], cycles[what] * cycles["wide" if what == "arithmetic" else "wide_division"])
    for _ in tests:
        yield _Entry("branch", cycles["branch"], 0)


@per_loop
def moving_values(model: Model, loop: Loop) -> set[Value]:
    """The values that cannot be hoisted out of the loop."""
    moving, written = set[Value](), {access.address for access in model.accesses(loop) if access.writes}
    for value in model.values(loop):
        address = model.access(value).address if isinstance(value, Load) else None
        loaded = address is not None and (address in written or address.varies & bit(loop))
        if loaded or isinstance(value, (HeaderPhi, Call)) or not moving.isdisjoint(value.data_operands):
            moving.add(value)
    return moving


@per_loop
def operations(model: Model, loop: Loop) -> Mapping[Value, str]:
    """The values of a loop that cost anything, each with its `operation`."""
    return {value: kind for value in model.values(loop) if (kind := operation(value))}


def operation(value: Value) -> str | None:
    """The entry of the CPU's table of cycles that computing a value costs, if it costs anything."""
    if isinstance(value, Binary):
        return "division" if value.operator in ("/", "%") and value.right.constant is None else "arithmetic"
    if isinstance(value, Call):
        return "system_call" if value.callee.heavy else "call"
    if (kind := _OPERATIONS.get(type(value))) != "arithmetic":
        return kind
    if value.type.sort is Sort.VOID:
        return None
    name = library_function(value)
    return "division" if name in _ROOTS else "maths" if name else kind
