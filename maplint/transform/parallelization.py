"""The `omp parallel for` that a loop may have, if its iterations are proven independent and worth a team of threads."""

from collections import defaultdict
from collections.abc import Iterator
from math import inf, log10, prod
from typing import NamedTuple

from maplint import facts
from maplint.analysis import canonical_loop, variable_uses
from maplint.analysis.dependence.loop_carried import LoopCarried, flow_of
from maplint.analysis.dependence.scalars import Role
from maplint.analysis.liveness import is_read_after
from maplint.analysis.model import Model
from maplint.analysis.openmp import clause_fixes
from maplint.analysis.vectorize import alias_assumptions
from maplint.findings import Edit
from maplint.frontend.syntax import Kind
from maplint.ir.instructions import Allocation, LaunchQuery
from maplint.ir.nodes import Loop
from maplint.source import Source, editing
from maplint.symbolic.polynomial import bit
from maplint.transform import throughput
from maplint.transform.band import is_counted
from maplint.transform.rewrite.loop_text import LoopText, operand
from maplint.transform.rewrite.statements import NoPlan
from maplint.transform.safety import arithmetic, other_builds, single_loops

_THREADS = 4  # on which the gain is estimated
_BANDWIDTH = 2  # that they get from memory together, as a multiple of that of one
_FORK = 10_000  # cycles to start a team and wait for it
_LEAST_WORK = 10 * _FORK
_OPERATORS = frozenset(("+", "*", "&", "|", "^", "&&", "||", "min", "max"))


class _Sharing(NamedTuple):
    clauses: tuple[str, ...]
    assumes: tuple[str, ...]


def advise(flow: LoopCarried, source: Source) -> facts.Parallelization | None:
    model, loop = flow.model, flow.loop
    if loop.context.regions or not canonical_loop.has_openmp_form(loop.origin, source) or model.is_short(loop):
        return None
    inner = [flow_of(model, each) for each in loop.nest() if not each.children]
    work = sum(_cycles(each) * model.frequency.per_iteration(each.loop.body, loop) for each in inner)
    trips = model.frequency.trips(loop)
    is_open = any(model.evolution.most_trips(each) == inf for each in loop.nest())
    if (work * trips < _LEAST_WORK and not is_open) or not (sharing := _sharing(flow)):
        return None
    traffic = throughput.traffic(model, throughput.streams(model, loop))
    before, after = max(work, traffic), max(work / _THREADS, traffic / _BANDWIDTH)
    try:
        text: LoopText | None = LoopText(model, loop.origin, source)
    except NoPlan:
        text = None
    clauses = [*sharing.clauses, *_schedule(model, loop), *(_threshold(model, loop, text, work) if text else ())]
    pragma = " ".join(["#pragma omp parallel for", *clauses])

    def holds(twin: Model, loops: list[Loop]) -> bool:
        return _sharing(flow_of(twin, loops[0])) == sharing

    assumes = (
        *single_loops.in_other_builds(model, [loop], holds, "the iterations are independent"),
        *other_builds.restrict_assumptions(model, [loop]),
        *arithmetic.errno_order(model.values(loop), source),
    )
    edits: tuple[Edit, ...] = ()
    if text and editing.starts_line(source, loop.origin.place):
        edits = (editing.line_before(loop.origin.place, editing.indentation(source, loop.origin.place.line) + pragma),)
    saved = (before - after) * model.frequency.per_run(loop.body)
    gain = before / (after + before * _FORK / max(_LEAST_WORK, work * trips))
    return facts.Parallelization(
        facts.Restructuring((), gain, saved, sharing.assumes, edits, assumes), pragma, _THREADS
    )


def _cycles(flow: LoopCarried) -> float:
    values = flow.model.values(flow.loop)
    work = throughput.work(flow, values, throughput.waits_for_variable(flow))
    return work.time(throughput.has_vector_form(flow.model, values))


def _sharing(flow: LoopCarried) -> _Sharing | None:
    """None unless nothing but reductions passes from one iteration to another."""
    model, loop = flow.model, flow.loop
    header = canonical_loop.read(loop.origin)
    if not header or not is_counted(model, loop) or not single_loops.may_be_reordered(model, loop):
        return None
    nodes, values = list(variable_uses.walk([loop.origin])), model.values(loop)
    if any(isinstance(each, (LaunchQuery, Allocation)) for each in values) or model.function.irregular:
        return None
    if any(each.variable.per_thread for each in model.function.statics) or any(
        each.kind is Kind.RETURN for each in nodes
    ):
        return None
    if not variable_uses.is_plain(header.counter) or not single_loops.has_fixed_range(model, loop, header):
        return None
    listed, assumes = defaultdict[str, list[str]](list), list[str]()
    for phi, role, operator in flow.scalars.all:
        name, is_counter = phi.variable.name, phi.variable.origin is header.counter.origin
        if role is Role.REDUCTION and operator in _OPERATORS and 0 < (phi.type.size or 0) <= 8:
            listed[f"reduction({operator} : "].append(name)
            assumes += clause_fixes.reduction(flow.scalars, phi, name, operator).assumes
        elif (role is not Role.PRIVATE and not is_counter) or is_read_after(model, loop, phi.variable):
            return None
        elif not is_counter and phi.variable.first < loop.first:
            listed["private("].append(name)
    if flow.conflicts.direct or not all(each.aliased for each in flow.conflicts.indirect):
        return None
    if not listed.keys() - {"private("} and not any(each.writes for each in model.accesses(loop)):
        return None
    assumes += alias_assumptions.summary([each for each in flow.conflicts.indirect if each.source.writes])
    kind, limit = header.counter.type, canonical_loop.strip_casts(header.limit)
    if limit.kind is not Kind.INTEGER and limit.type.signed and (limit.type.size or 0) > (kind.size or 0):
        assumes.append(f"`{limit.text}` fits in `{kind.name}`, to which a compiler may convert it")
    clauses = (f"{opening}{', '.join(sorted(names))})" for opening, names in sorted(listed.items()))
    return _Sharing(tuple(clauses), tuple(assumes))


def _schedule(model: Model, loop: Loop) -> Iterator[str]:
    """The rows of a triangle differ in length, so equal blocks of them would not be equal work."""
    counts = (model.evolution.trip_count(each) for each in loop.nest()[1:])
    if any(each is None or each.varies & bit(loop) for each in counts):
        yield "schedule(dynamic, 16)"


def _threshold(model: Model, loop: Loop, text: LoopText, work: float) -> Iterator[str]:
    """Keeps a short run of a loop on one thread, where its own length alone decides how much work there is."""
    header, most_trips = canonical_loop.read(loop.origin), model.evolution.most_trips
    if header and most_trips(loop) == inf > prod(map(most_trips, loop.nest()[1:])):
        digits = max(1, round(log10(_LEAST_WORK / work)))
        high, low = (text.limit_text(), text.start_text())[:: 1 if header.operator[0] == "<" else -1]
        least = 10**digits if low.isdigit() else f"{operand(low)} + 1e{digits}"  # an integer sum could overflow
        yield f"if ({operand(high)} > {least})"
