"""Groups of accesses to global memory that are not consecutive across a warp: their cost, and what would fix them."""

from collections.abc import Iterator, Sequence

from maplint.analysis.gpu import cycles
from maplint.analysis.gpu.keys import keys_of
from maplint.analysis.gpu.memory.accesses import KernelAccessView
from maplint.analysis.gpu.memory.subscripts import subscripts
from maplint.analysis.gpu.memory.warps import Request, Warps
from maplint.analysis.gpu.witnesses import is_build_option
from maplint.analysis.memory import groups
from maplint.analysis.memory.strides import rate
from maplint.analysis.model import Model
from maplint.facts import Coalescing, Mention, Pattern, WarpRequest
from maplint.ir.instructions import strip_copies
from maplint.symbolic.access import Access, is_type_size
from maplint.symbolic.algebra import leaves
from maplint.symbolic.polynomial import LOCAL_IDS, WORK_ITEMS, Atom, Form, Poly

_CONSECUTIVE = (Pattern.UNIT, Pattern.UNIFORM)
_NEAR = 16  # bytes
_BEYOND_MEMORY = 1 << 32  # bytes
_SHORT_PERIOD = 4


def scattered_groups(model: Model, warps: Warps, views: Sequence[KernelAccessView]) -> Iterator[Coalescing]:
    scattered = [view for view in views if view.stride.pattern not in _CONSECUTIVE]
    if not scattered:
        return
    rows = [] if warps.along else [d for d in (1, 2) if any(_runs_along(model, each.nominal, d) for each in scattered)]
    units = [view.nominal for view in views if view.stride.pattern is Pattern.UNIT]
    needed_as_is = {
        d for d in rows for access in units if _step(model, access, d) and not _runs_along(model, access, d)
    }
    for found, ranges in groups.gather(model, views, lambda loop: True):
        members = [each for each in found if isinstance(each, KernelAccessView)]
        if members[0].stride.pattern in _CONSECUTIVE or all(each.guard and each.guard.one_of for each in members):
            continue
        widest = max(members, key=_most_lanes)
        access, cost = widest.nominal, widest.transactions_for(ranges)
        if not cost or _has_no_usual_stride(model, access, warps.along):
            continue
        level = (d for d in rows if d not in needed_as_is and not access.address.varies & 1 << d)
        swap = next((d for d in rows if _runs_along(model, access, d)), None) or next(level, None)
        run = next(filter(None, (_run(model, each.nominal) for each in members)), None)
        if _is_element_of_grid(model, access, warps.along):
            run = None
        rearranges = not swap and run is not None and any(_copies(access, each) for each in units)
        weight = sum(view.weight for view in members) / len(set(ranges))  # one request covers all the ranges
        yield Coalescing(
            group=groups.GroupView(found, ranges, warps.device.transaction_bytes, -1),
            transactions=cost[0],
            swap_with=swap,
            run=run,
            transposes=swap in needed_as_is or rearranges,
            may_be_short=_may_be_short(model, access, warps.along, swap),
            cycles_lost=weight * cost[0].excess * cycles.TRANSACTION,
            by_key=_follows_list(access),
            block=(access.base, access.address.part(LOCAL_IDS)),
            request=_as_counted(cost[1], ranges),
        )


def _as_counted(request: Request, ranges: Sequence[tuple[int, int]]) -> WarpRequest:
    lowest = min(start for start, _ in ranges)
    from_lowest = sorted({(start - lowest, end - lowest) for start, end in ranges})
    return WarpRequest(request.lanes, request.addresses(), from_lowest, bool(request.classes))


def _follows_list(access: Access) -> bool:
    """Whether one index for each work-item decides the address. A sort serves only one, unlike in a sparse product."""
    keys = keys_of([access.address])
    return len(keys) == 1 and not keys[0].varies & ~WORK_ITEMS and not access.reference.atomic


def _most_lanes(view: KernelAccessView) -> int:
    return max((len(request.lanes) for trace in view.traces for request in trace.requests), default=0)


def _step(model: Model, access: Access, dimension: int) -> Poly | None:
    return rate(model.algebra, access.address, model.evolution.query("local_id", dimension).atom, usual=True)


def _runs_along(model: Model, access: Access, dimension: int) -> bool:
    """Whether neighbours in a dimension touch neighbouring elements."""
    step, record = _step(model, access, dimension), access.reference.record
    near = max(_NEAR, (record and record.size) or 0, access.size.constant)
    return step is not None and 0 < abs(step.number or 0) <= near


def _may_be_short(model: Model, access: Access, dimension: int, swap: int | None) -> bool:
    """Whether the stride between neighbours is a symbol that may be small, as a number of channels or an increment is.

    It is long if it is the length of a row that the kernel walks along, unless such rows lie within longer ones.
    """
    step, down = _step(model, access, dimension), _step(model, access, 1)
    if step is None or not step.terms or step.bounds()[0] > _NEAR * max(1, access.size.constant):
        return False
    if swap:  # in `(y * w + x) * c + z`, rows of `c` lie within those of `y`
        return swap == 2 and down is not None and down.exactly(step) is not None
    found, ids = subscripts(access.offset), (1 | 8) << dimension
    outer = [subscript for scale, subscript in found.items() if not set(scale) <= set(step.atoms())]
    if access.address.varies & WORK_ITEMS & ~ids or any(subscript.varies & LOCAL_IDS for subscript in outer):
        return True
    rows = [set(scale) for scale, subscript in found.items() if subscript.varies & 1 << dimension]
    columns = [set(scale) for scale, subscript in found.items() if any(_walks_row(a, ids) for a in subscript.atoms())]
    is_walked = any(column < row or not row for column in columns for row in rows)
    return not is_walked or all(map(is_build_option, leaves([step])))


def _is_element_of_grid(model: Model, access: Access, dimension: int) -> bool:
    """Whether the build sets the size of what each work-item has in a grid of rows, as it does for a pixel."""
    step = _step(model, access, dimension)
    if not step or not step.terms or not access.address.varies & LOCAL_IDS & ~(1 << dimension):
        return False
    return all(is_build_option(each) or is_type_size(each) for each in leaves([step]))


def _walks_row(atom: Atom, ids: int) -> bool:
    """Whether it changes other than from one neighbour to the next: in a loop, or as `id / h` does."""
    return bool(atom.varies & ~ids or (atom.varies and atom.form in (Form.FLOOR, Form.DIVIDE)))


def _has_no_usual_stride(model: Model, access: Access, dimension: int) -> bool:
    """As in a hash, with `x % 2`, or where a test may replace the stride by a number."""
    step = _step(model, access, dimension)
    if step is None or not step.terms:
        return step is not None and abs(step.constant) > _BEYOND_MEMORY

    def alternates(atom: Atom) -> bool:
        return (
            atom.form in (Form.MOD, Form.REMAINDER) and bool(atom.varies & 1 << dimension) and atom.high < _SHORT_PERIOD
        )

    chosen = any(atom.form is Form.SELECT and not all(arm.terms for arm in atom.args) for atom in step.atoms())
    return chosen or any(map(alternates, leaves([access.address], alternates)))


def _copies(one: Access, other: Access) -> bool:
    """Whether either stores just what the other loads."""
    return any(a.writes and strip_copies(a.stored) is b.value for a, b in ((one, other), (other, one)))


def _run(model: Model, access: Access) -> Mention | None:
    """The loop in which each work-item walks through consecutive elements of its own."""
    loop = access.value.loop
    for each in loop.chain()[::-1] if loop else ():
        step = rate(model.algebra, access.address, model.evolution.axis(each))
        if not each.is_goto and step is not None and step in (access.size, -access.size) and not model.is_short(each):
            return Mention(each.origin.head, each.keyword)
    return None
