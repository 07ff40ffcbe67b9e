"""What the groups of accesses to global memory that do not lie side by side cost a warp, and what would cure them."""

from collections.abc import Iterator, Sequence
from typing import cast

from maplint.analysis import groups
from maplint.analysis.model import Model
from maplint.analysis.strides import rate
from maplint.analysis.workitems.lanes import KernelAccessView
from maplint.analysis.workitems.warps import Warp
from maplint.facts import Mention, Pattern, Spread
from maplint.symbolic.access import Access
from maplint.symbolic.poly import Poly

_SIDE_BY_SIDE = (Pattern.UNIT, Pattern.UNIFORM)
_NEAR = 16  # bytes


def spreads(model: Model, warp: Warp, views: Sequence[KernelAccessView]) -> Iterator[Spread]:
    scattered = [view for view in views if view.stride.pattern not in _SIDE_BY_SIDE]
    if not scattered:
        return
    rows = [] if warp.along else [d for d in (1, 2) if any(_runs_along(model, each.access, d) for each in scattered)]
    units = [view.access for view in views if view.stride.pattern is Pattern.UNIT]
    spoils = {d for d in rows for access in units if _step(model, access, d) and not _runs_along(model, access, d)}
    for found, ranges in groups.gather(model, views, lambda loop: True):
        members = cast(list[KernelAccessView], found)
        if members[0].stride.pattern in _SIDE_BY_SIDE or all(each.guard and each.guard.one_of for each in members):
            continue
        widest = max(members, key=lambda view: len(view.starts.offsets) if view.starts else 0)
        access, starts = widest.access, widest.starts
        if not starts or not starts.offsets:
            continue
        level = (d for d in rows if d not in spoils and not access.address.varies & 1 << d)
        swap = next((d for d in rows if _runs_along(model, access, d)), None) or next(level, None)
        yield Spread(
            group=groups.GroupView(found, ranges, warp.device.transaction_bytes, -1),
            transactions=warp.transactions(starts.offsets, ranges, starts.estimated),
            swap_with=swap,
            run=_run(model, access),
            transposes=swap in spoils,
            weight=sum(view.weight for view in members),
        )


def _step(model: Model, access: Access, dimension: int) -> Poly | None:
    return rate(model.algebra, access.address, model.evolution.query("local_id", dimension).atom, usual=True)


def _runs_along(model: Model, access: Access, dimension: int) -> bool:
    """Whether neighbours in a dimension touch neighbouring elements."""
    step, record = _step(model, access, dimension), access.reference.record
    near = max(_NEAR, (record and record.size) or 0, access.size.constant)
    return step is not None and 0 < abs(step.number or 0) <= near


def _run(model: Model, access: Access) -> Mention | None:
    """The loop in which each work-item walks on through its own elements."""
    loop = access.value.loop
    for each in loop.chain()[::-1] if loop else ():
        step = rate(model.algebra, access.address, model.evolution.axis(each))
        if each.origin and step is not None and step in (access.size, -access.size) and not model.is_short(each):
            return Mention(each.origin.head, each.keyword)
    return None
