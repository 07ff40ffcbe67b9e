"""The clauses with which `#pragma omp simd` would be true of a loop whose dependences allow it."""

from maplint.analysis.flow import Flow
from maplint.analysis.liveness import is_read_after
from maplint.analysis.nests import bounds
from maplint.analysis.scalars import Role


def clauses(flow: Flow) -> list[str] | None:
    """None where OpenMP does not take the loop's form, or no plain clause fits one of its variables."""
    model, loop = flow.model, flow.loop
    header = bounds.read(loop.origin)
    if not header or header.operator == "!=" or any(total.accesses for total in flow.totals):
        return None
    if any(len(each.context.regions) > len(loop.context.regions) for each in model.values(loop)):
        return None  # most constructs may not stand inside
    others = [each for each in flow.scalars.all if each.role is not Role.REDUCTION]
    temporaries = [each for each in others if each.phi.data.origin is not header.counter.origin]
    if any(each.role is not Role.PRIVATE for each in temporaries):
        return None
    if any(is_read_after(model, loop, each.phi.data) for each in others):
        return None  # an empty loop would not even set its counter
    listed: dict[str, list[str]] = {}
    for total in flow.totals:
        listed.setdefault(f"reduction({total.operator} : ", []).append(total.name)
    if temporaries:
        listed["private("] = sorted(each.phi.data.name for each in temporaries)
    return [f"{opening}{', '.join(names)})" for opening, names in listed.items()]
