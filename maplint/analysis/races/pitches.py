"""What an address says of the launch that it was written for: in `y * 16 + x`, that `x` stays below 16."""

from collections import defaultdict
from collections.abc import Iterator

from maplint.analysis.workitems.launch import is_query
from maplint.symbolic.formula import Formula, at_least_zero
from maplint.symbolic.poly import LOCAL_IDS, WORK_ITEMS, Atom, Form, Monomial, Poly

_WARP = 32
_LEAST_GROUP = 8  # a loop that steps by less, or an offset of less, is not taken to stand for the size of a group


def _single(address: Poly) -> dict[Atom, int]:
    """The ids, counters and functions of them that are multiplied by a number alone."""
    scaled = {atom for monomial in address.terms if len(monomial) > 1 for atom in monomial}
    terms = ((each[0], abs(factor)) for each, factor in address.terms.items() if len(each) == 1)
    return {atom: factor for atom, factor in terms if atom.varies and atom not in scaled}


def within_numbers(address: Poly, size_stated: bool) -> Iterator[Formula]:
    """That no id passes a pitch which is a number, in any subscript. A group of a stated size is what it is."""
    rows = defaultdict[Monomial, dict[Atom, int]](dict)
    for monomial, factor in address.terms.items():
        moving = [atom for atom in monomial if atom.varies]
        if len(moving) == 1 < len(monomial):
            rows[tuple(atom for atom in monomial if not atom.varies)][moving[0]] = abs(factor)
    for terms in (_single(address), *rows.values()):
        yield from _within_subscript(terms, size_stated)


def _within_subscript(terms: dict[Atom, int], size_stated: bool) -> Iterator[Formula]:
    for atom, step in terms.items():
        if not size_stated:
            yield from _within_split_id(atom, step, terms)
        if not is_query(atom, "group_id" if size_stated else "local_id"):
            continue
        start = [each for each in terms if is_query(each, "group_start") and each.data.dimension == atom.data.dimension]
        whole = Poly({(each,): terms[each] for each in (atom, *start)})
        tiled = any(is_query(each, "group_id") and each.data.dimension == atom.data.dimension for each in terms)
        may_be_flat = tiled or (atom.data.dimension > 0 and not start)  # as a group of 32 by 4 is
        for other, pitch in terms.items():
            least = 2 if other.varies & WORK_ITEMS or size_stated or may_be_flat else _LEAST_GROUP
            if other not in start and pitch >= least * step:
                yield at_least_zero(-whole + (pitch - 1))


def _within_split_id(atom: Atom, step: int, terms: dict[Atom, int]) -> Iterator[Formula]:
    """`group * 4 + me / 4` is written for 16 work-items, and `t[global_id % 32]` for 32."""
    parts = list(atom.args[0].atoms()) if Form.FLOOR <= atom.form <= Form.REMAINDER else []
    local, period = [each for each in parts if is_query(each, "local_id")], parts and atom.args[1].number
    if len(local) != 1 or not period:
        return
    if atom.form in (Form.FLOOR, Form.DIVIDE):
        pitches = (pitch for each, pitch in terms.items() if is_query(each, "group_id") and pitch >= 2 * step)
        yield from (at_least_zero(Poly({(atom,): -step}, pitch - 1)) for pitch in pitches if parts == local)
    elif period >= _WARP and len(terms) == 1 and any(is_query(each, "group_start") for each in parts):
        yield at_least_zero(Poly({(local[0],): -1}, period - 1))


def within_arguments(address: Poly, element: int) -> Iterator[Formula]:
    """That the ids along a row do not pass a pitch which is an argument. The launch's sizes must be numbers by now."""
    column = Poly({(atom,): step for atom, step in _single(address).items() if is_query(atom, "local_id", "group_id")})
    steps = ((each, step) for each, step in address.terms.items() if len(each) == 1 and each[0].form is Form.AXIS)
    pixel = min(column.terms.values(), default=0)  # a row holds whole ones
    onward = Poly({each: step for each, step in steps if step >= pixel})
    for monomial, factor in address.terms.items() if column else ():
        pitch = tuple(atom for atom in monomial if not atom.varies)
        if 0 < len(pitch) < len(monomial):
            yield at_least_zero(Poly({pitch: min(abs(factor), element)}) - column - onward - pixel)


def within_offset(one: Poly, other: Poly) -> Iterator[Formula]:
    """`t[me]` beside `t[me + 32]`, in a group of no stated size, is written for no more than 32 work-items."""
    terms, offset = _single(one), (one - other).number
    for atom, step in terms.items() if offset and not any(is_query(each, "group_start") for each in terms) else ():
        if offset and atom.varies & LOCAL_IDS and offset % (step * _LEAST_GROUP) == 0:
            yield at_least_zero(Poly({(atom,): -step}, abs(offset) - 1))
