"""Accesses that move together, judged as one: `p[3 * i]`, `p[3 * i + 1]` and `p[3 * i + 2]` waste nothing."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from math import inf, prod

from maplint.analysis.model import Model, mention
from maplint.analysis.views import AccessView
from maplint.facts import Group, Indirection, Mention, Pattern, Record
from maplint.ir.nodes import Loop, Op
from maplint.symbolic.access import Access
from maplint.symbolic.algebra import leaves
from maplint.symbolic.poly import Atom, Form, Poly

_MOST_OFFSETS = 64


def unroll(model: Model, address: Poly, unrolled: Callable[[Loop], bool]) -> tuple[Poly, list[int]]:
    """An address without its constant and its short loops, and the offsets that those add."""
    shape, offsets = address.shape, [address.constant]
    for monomial, factor in address.terms.items():
        loop = monomial[0].data if monomial[0].form is Form.AXIS and len(monomial) == 1 else None
        if loop and unrolled(loop) and model.is_short(loop) and len(offsets) <= _MOST_OFFSETS:
            trips = range(max(1, int(model.evolution.most_trips(loop))))
            shape, offsets = (
                shape.plus(Poly({monomial: 1}), -factor),
                [each + factor * k for each in offsets for k in trips],
            )
    return shape, offsets


def gather(
    model: Model, views: Sequence[AccessView], unrolled: Callable[[Loop], bool]
) -> list[tuple[list[AccessView], list[tuple[int, int]]]]:
    """The accesses of each group, and the ranges of bytes that they touch in one step."""
    found = defaultdict[Hashable, tuple[list[AccessView], list[tuple[int, int]]]](lambda: ([], []))
    for view in views:
        shape, offsets = unroll(model, view.access.address, unrolled)
        moving = shape.part(view.axis.varies) if view.axis else shape
        small = Poly({monomial: each for monomial, each in shape.terms.items() if _is_small(monomial, each, moving)})
        members, ranges = found[shape - small, view.size is None]
        members.append(view)
        ranges += [(offset, offset + (view.size or 0)) for offset in offsets]
    return list(found.values())


def _is_small(monomial: tuple[Atom, ...], factor: int, moving: Poly) -> bool:
    """Whether a term only chooses within a step, as `c & 3` does in `p[4 * i + (c & 3)]`."""
    low, high = Poly({monomial: factor}).bounds()
    return monomial not in moving.terms and high - low < moving.content


def covered(ranges: Sequence[tuple[int, int]], period: int | None, line: int) -> tuple[int, int]:
    """The bytes that some ranges cover in each period, and the lines that those lie in."""
    touched = {
        byte % period if period else byte for start, end in set(ranges) for byte in range(start, min(end, start + 4096))
    }
    return len(touched), len({byte // line for byte in touched})


def group(model: Model, members: list[AccessView], ranges: list[tuple[int, int]], line: int, axes: int) -> Group:
    """`axes` are those over which the footprint is taken."""
    first, stride = members[0].access, members[0].stride
    used, lines = covered(ranges, abs(stride.step or 0), line)
    index = _index(first, members[0].axis) if stride.pattern is Pattern.GATHER else None
    record, footprint = _record(members, stride.step), _footprint(model, first, axes, line)
    return Group(members, stride, used or None, lines or 1, record, footprint, index, _indirection(members[0]))


def _indirection(view: AccessView) -> Indirection | None:
    axis, access = view.axis, view.access
    if not axis or view.stride.pattern not in (Pattern.GATHER, Pattern.IRREGULAR):
        return None
    bent = [atom for atom in access.address.atoms() if atom.varies & axis.varies and atom is not axis]
    if view.stride.pattern is Pattern.IRREGULAR:
        return Indirection.FORMULA if _is_formula(view.model, map(Poly.of, bent), axis) else Indirection.CURSOR
    if any(atom.obscure & axis.varies for atom in bent):
        return Indirection.RELOAD
    if access.base in bent and access.base.form is Form.LOAD and access.reference.subscripted:
        return Indirection.ROWS
    if axis.form is Form.QUERY and axis in access.address.atoms():
        return Indirection.NUDGE
    scrambled = leaves(map(Poly.of, bent), lambda atom: atom.form is Form.APPLY and atom.data in ("wrapped *", "^"))
    return Indirection.HASH if any(atom.form is Form.APPLY for atom in scrambled) else Indirection.INDEX


def _is_formula(model: Model, polys: Iterable[Poly], axis: Atom, depth: int = 2) -> bool:
    """Whether they follow from the counters alone, if through a recurrence such as `k += i`."""
    for atom in (atom for atom in leaves(polys) if atom.varies & axis.varies and atom.form > Form.SYMBOL):
        if atom.form is not Form.RECURRENCE or atom.pointer:
            return False
        following = model.evolution.poly(atom.data.args[1])
        chosen = any(each.form is Form.SELECT for each in following.atoms())
        if chosen or (depth and not _is_formula(model, [following], axis, depth - 1)):
            return False
    return True


def _record(members: list[AccessView], step: int | None) -> Record | None:
    kind = members[0].access.reference.record
    if kind is None or not kind.size or kind.size != abs(step or 0):
        return None
    fields = (view.access.reference.field for view in members)
    return Record(kind.name, kind.size, tuple(dict.fromkeys(field.name for field in fields if field)))


def _index(access: Access, axis: Atom | None) -> Mention | None:
    loads = (atom.value for atom in leaves([access.address]) if axis and atom.gathers & axis.varies and atom.value)
    return next((mention(load) for load in loads if load.origin), None)


def _footprint(model: Model, access: Access, axes: int, line: int) -> int | None:
    moving, size, bounds = access.address.part(axes), access.size.number or line, access.reference.bounds
    low, high = moving.bounds()
    limits = [high - low + size]
    loops = [atom.data for atom in leaves([moving]) if atom.form is Form.AXIS]
    if loops and all(atom.form is Form.AXIS or not atom.varies & axes for atom in leaves([moving])):
        limits.append(prod(map(model.evolution.most_trips, loops)) * max(line, size))
    whole = access.base.value if access.base else None
    if whole and whole.op is Op.OBJECT:
        limits.append(whole.data.type.size or inf)
    subscripts = sum(bool(model.evolution.poly(index).varies & axes) for index, _ in bounds)
    if subscripts and all(length.constant for _, length in bounds) and access.base and not access.base.varies & axes:
        indexed = {monomial for index, _ in bounds for monomial in model.evolution.poly(index).terms}
        if indexed.issuperset(moving.terms):
            record = access.reference.record if access.reference.field else None
            limits.append(prod(length.constant or 0 for _, length in bounds) * ((record and record.size) or size))
    return None if min(limits) == inf else int(min(limits))
