"""Whether a transformation holds in the builds that were not linted."""

from collections.abc import Iterator, Mapping, Sequence

from maplint.analysis import variable_uses
from maplint.analysis.model import Model
from maplint.frontend.syntax import Kind, Node
from maplint.ir.nodes import Loop
from maplint.transform.band import Band, is_counted
from maplint.transform.legality import Nest
from maplint.transform.safety import hoisted_headers
from maplint.transform.schedule import Jam, Schedule, permuted

_MAX_NAMED = 3


def nest_in_all_builds(nest: Nest, schedule: Schedule | Jam) -> Nest | None:
    """The same nest with all that a build chooses left unknown, if the schedule is legal there too."""
    builds = nest.band.model.all_builds
    if builds.model is nest.band.model:
        return nest
    needed = {*nest.band.loops, *(schedule.fused if isinstance(schedule, Jam) else ())}
    merged = {own: loop for own in needed if (loop := builds.loop(own)) and is_counted(builds.model, loop)}
    if len(merged) < len(needed):
        return None
    if any(own.parent in merged and loop.start.parent is not merged[own.parent].body for own, loop in merged.items()):
        return None
    twin = Nest(Band(builds.model, [merged[each] for each in nest.band.loops]))
    moved = _moved(schedule, twin.band, merged)
    conditions = twin.conditions(moved) if moved else None
    holds = (
        conditions is not None
        and {*conditions, *twin.assumes} <= {*(nest.conditions(schedule) or ()), *nest.assumes}
        and (isinstance(schedule, Jam) or all(each.storage for each in twin.scalars.accumulators))
        and all(hoisted_headers.is_invariant(twin.band, loop) for loop in merged.values())
    )
    return twin if holds else None


def _moved(schedule: Schedule | Jam, band: Band, merged: Mapping[Loop, Loop]) -> Schedule | Jam | None:
    if isinstance(schedule, Schedule):
        return permuted(band, [merged[each] for each in schedule.loops])
    growing = schedule.growing and merged[schedule.growing]
    if growing and not band.grows(growing):
        return None
    if any(node.kind is Kind.EFFECT for node in variable_uses.walk([band.loops[0].origin])):
        return None  # it may name variables that get copies
    copies = {merged[loop]: count for loop, count in schedule.copies.items()}
    return Jam(band, copies, [merged[each] for each in schedule.fused], growing)


def assumptions(nest: Nest, twin: Nest | None, elements: Mapping[Node, Node], rebounded: bool) -> Iterator[str]:
    """`elements` replace the mentions of accumulators. With `rebounded`, some loops get new bounds."""
    builds, loops = nest.band.model.all_builds, nest.band.loops
    if not twin:
        causes = builds.causes(loops[0])[:_MAX_NAMED]
        yield "the new order is legal in other builds too" + f", which may change {' or '.join(causes)}" * bool(causes)
    if len(nest.band.top.conflicts.families) > 1:
        yield from restrict_assumptions(nest.band.model, loops[:1])
    for mention, element in elements.items():
        if builds.type_switches([mention]) != builds.type_switches([element]):
            yield f"`{mention.value.name}` has the type of `{element.text}` in every build"
    parts = variable_uses.walk(part for loop in loops for part in loop.origin.children[:2]) if rebounded else ()
    is_signed = all(loop.origin.children[1].children[0].type.signed for loop in loops) if rebounded else False
    for name in sorted(each.name for each in builds.type_switches(parts) if each.unsigned and is_signed):
        yield f"`{name}` is a signed type in every build"


def restrict_assumptions(model: Model, loops: Sequence[Loop]) -> Iterator[str]:
    origins = (model.evolution.aliases.origin(each.value.address) for loop in loops for each in model.accesses(loop))
    members = (node for node in variable_uses.walk(loop.origin for loop in loops) if node.kind is Kind.MEMBER)
    pointers = {*(each.origin for origin in origins for each in origin.restricted), *members}
    switches = (model.all_builds.variability.restrict_switches(each) for each in pointers if each.type.restrict)
    for macro in sorted({macro for each in switches for macro in each}):
        yield f"the pointers do not overlap in a build where `{macro}` is not `restrict`"
