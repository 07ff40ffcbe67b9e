"""Why an address has no stride. Only some of the reasons scatter it over memory."""

from collections.abc import Iterable
from math import inf

from maplint.analysis.descriptions import AccessView
from maplint.analysis.model import Model, mention
from maplint.datatypes import Sort
from maplint.facts import Indirection, Mention, Pattern
from maplint.ir.instructions import Call, PureCall
from maplint.ir.nodes import Loop, Value
from maplint.symbolic.access import Access
from maplint.symbolic.algebra import leaves
from maplint.symbolic.polynomial import Atom, Form, Poly, bit

_DEEPEST = 6  # levels of nested atoms that are inspected
_TABLE_BYTES = 1 << 20  # a table of no more stays in the second-level cache


def cause(view: AccessView) -> Indirection | None:
    axis, access, model = view.axis, view.access, view.model
    if not axis or view.stride.pattern not in (Pattern.GATHER, Pattern.IRREGULAR):
        return None
    moving = access.address.part(axis.varies)
    nonlinear = [atom for atom in moving.atoms() if atom.varies & axis.varies and atom is not axis]
    if view.stride.pattern is Pattern.IRREGULAR:
        if _is_scaled(moving, axis) or not _is_formula(model, map(Poly.of, nonlinear), axis):
            return Indirection.CURSOR
        if _reach(moving) <= _TABLE_BYTES:
            return Indirection.TABLE
        return Indirection.HASH if _is_hashed(nonlinear) else Indirection.FORMULA
    if any(atom.obscure & axis.varies for atom in nonlinear):
        return Indirection.RELOAD
    if access.base in nonlinear and access.base.form is Form.LOAD and access.base.value:
        if access.reference.type.sort is Sort.POINTER and access.reference.field:
            return Indirection.OBJECTS
        if _is_in_one_struct(access, access.base.value):
            return Indirection.INDEX if access.reference.type.sort is Sort.FLOAT else Indirection.OBJECTS
        if access.reference.subscripted:
            return Indirection.ROWS
    if axis.form is Form.QUERY and axis in access.address.atoms():
        return Indirection.DISPLACED
    if not _holds_data(moving, axis):
        return Indirection.CURSOR
    loaded = Poly({each: factor for each, factor in moving.terms.items() if any(a.gathers & axis.varies for a in each)})
    if _reach(loaded) <= _TABLE_BYTES:
        return Indirection.TABLE
    return Indirection.HASH if _is_hashed(nonlinear) else Indirection.INDEX


def index(view: AccessView) -> Mention | None:
    """The load that the address of a gather comes from."""
    if not view.axis or view.stride.pattern is not Pattern.GATHER:
        return None
    loads = (atom.value for atom in leaves([view.access.address]) if atom.gathers & view.axis.varies)
    return next((mention(load) for load in loads if load and load.origin), None)


def repeating_loop(view: AccessView) -> Mention | None:
    """An outer loop, each iteration of which loads the same values again, so that they could be gathered before it."""
    model = view.model
    if view.access.writes or not view.axis or view.axis.form is not Form.AXIS:
        return None
    for outer in view.axis.loop.chain()[:-1][::-1]:
        if view.access.address.varies & bit(outer):
            break
        if not model.is_short(outer) and not _may_change(model, outer, view.access):
            return Mention(outer.origin.head, outer.keyword)
    return None


def _may_change(model: Model, loop: Loop, access: Access) -> bool:
    """Different pointers are taken to be different arrays, since this decides only what advice is given."""
    if any(isinstance(each, Call) for each in model.effects_in(loop)):
        return True
    return any(each.writes and each.base is access.base for each in model.accesses(loop))


def _is_in_one_struct(access: Access, pointer: Value) -> bool:
    """Whether the pointer is to one struct, as in `items[i]->count`, and not to a row, as in `rows[y][x].red`."""
    pointee = pointer.type.element
    if not pointee or pointee.sort is not Sort.RECORD:
        return False
    return not pointee.size or all(factor % pointee.size for factor in access.offset.terms.values())


def _is_hashed(atoms: list[Atom]) -> bool:
    found = leaves(map(Poly.of, atoms), lambda atom: atom.form is Form.APPLY and atom.data in ("wrapped *", "^"))
    return any(atom.form is Form.APPLY for atom in found)


def _is_formula(model: Model, polys: Iterable[Poly], axis: Atom, depth: int = 2) -> bool:
    """Whether they depend on the counters alone, perhaps through a recurrence such as `k += i`."""
    for atom in (atom for atom in leaves(polys) if atom.varies & axis.varies and atom.form > Form.SYMBOL):
        if atom.form is not Form.RECURRENCE or atom.pointer:
            return False
        following = model.evolution.poly(atom.phi.next)
        chosen = any(each.form is Form.SELECT for each in following.atoms())
        if chosen or (depth and not _is_formula(model, [following], axis, depth - 1)):
            return False
    return True


def _is_scaled(poly: Poly, axis: Atom, depth: int = _DEEPEST) -> bool:
    """Whether it is linear apart from rounding and clamping, as the `(int)(x * ratio)` of a resampler is."""
    for monomial in poly.part(axis.varies).terms:
        atom, *others = (each for each in monomial if each.varies & axis.varies)
        if others or not (atom is axis or (depth and _keeps_linear(atom, axis))):
            return False
        if not all(_is_scaled(arg, axis, depth - 1) for arg in atom.args):
            return False
    return True


def _keeps_linear(atom: Atom, axis: Atom) -> bool:
    moves = [bool(arg.varies & axis.varies) for arg in atom.args]
    if atom.form in (Form.FLOOR, Form.DIVIDE):
        return not moves[1]
    match atom.data if atom.form is Form.APPLY else None:
        case ("real", "*") | "|":
            return not all(moves)
        case ("real", "/") | ">>":
            return not moves[1]
        case ("real", "+" | "-" | "min" | "max") | ("cast", _):
            return True
    return atom.form is Form.SELECT or (isinstance(atom.value, PureCall) and atom.value.library.operation == "round")


def _holds_data(poly: Poly, axis: Atom, depth: int = _DEEPEST) -> bool:
    """Whether a loaded value is a part of it, and does not just select between its values, as in `p += c[i] > 0`."""
    return any(
        atom.form < Form.FLOOR or not depth or any(_holds_data(arg, axis, depth - 1) for arg in atom.args)
        for atom in poly.atoms()
        if atom.gathers & axis.varies
    )


def _reach(poly: Poly) -> float:
    """A guess at the span of an offset. An index is assumed not to be negative, and a mask to be small."""
    return sum(abs(factor) * _highest(each[0]) if len(each) == 1 else inf for each, factor in poly.terms.items())


def _highest(atom: Atom) -> float:
    if atom.high < inf:
        return abs(atom.high)
    if atom.form is Form.FLOOR and (whole := atom.args[0].atom) and whole.value and whole.value.type.size:
        return (1 << 8 * whole.value.type.size) // atom.args[1].constant
    return 1 if atom.form is Form.APPLY and atom.data == "&" else inf
