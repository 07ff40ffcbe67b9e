"""Subscripts that come from data, as in `h[a[i]]++`.

Such an access is put at the address that it has when all the data picks one element. The dependence query then says
whether the rest of the address keeps two executions apart, as in `h[thread * 256 + a[i]]`. How likely the data is to
repeat decides the severity.
"""

from itertools import combinations
from math import inf, prod
from typing import NamedTuple

from maplint.analysis.data_dependent.inputs import Inputs, unknowns
from maplint.analysis.dependence.scalars import tests_on
from maplint.analysis.model import Model, mention
from maplint.datatypes import Sort
from maplint.facts import Condition
from maplint.frontend.syntax import Kind
from maplint.ir import operators
from maplint.ir.instructions import Binary, Cast, Load, ObjectAddress, PureCall, Store, Symbol, strip_casts
from maplint.ir.nodes import Value
from maplint.symbolic.access import Access
from maplint.symbolic.algebra import Substitution, leaves
from maplint.symbolic.polynomial import Atom, Form, Poly, number
from maplint.traversal import reachable

_ORDERS = ("<", "<=", ">", ">=")


class IndirectAccess(Access):
    __slots__ = ("data", "original")

    def __init__(self, model: Model, original: Access, data: dict[Atom, Poly]) -> None:
        """`data` holds the parts of the address that come from data, each with the value that is put for it."""
        super().__init__(model.evolution, original.value)
        self.original, self.data = original, data
        self.address = Substitution(model.algebra, data.get).poly(original.address)


class Repeats(NamedTuple):
    """What it takes for two executions to pick one element."""

    conditions: tuple[Condition, ...]
    proof: str = ""  # that some two must, though it is not known which


def indirect(model: Model, inputs: Inputs, access: Access, axes: int) -> IndirectAccess | None:
    """None unless data, and nothing else that is unknown, moves the address along some axes."""
    found = [atom for atom in unknowns([access.address]) if atom.varies & axes]
    if not found or not all(inputs.is_pure_data(atom, axes) and not atom.pointer for atom in found):
        return None
    if _walks_own_range(model, access, axes):
        return None

    def is_data(atom: Atom) -> bool:
        moving = [each for each in leaves([Poly.of(atom)]) if each.varies & axes]
        return bool(moving) and set(moving) <= set(found)

    def pick(atom: Atom) -> Poly:
        if atom.form is Form.SELECT:
            return Substitution(model.algebra, lambda each: pick(each) if is_data(each) else None).poly(atom.args[0])
        return number(int(min(max(0, atom.low), atom.high)))

    parts = (atom for atom in leaves([access.address], is_data) if is_data(atom))
    return IndirectAccess(model, access, {atom: pick(atom) for atom in parts})


def _walks_own_range(model: Model, access: Access, axes: int) -> bool:
    """As in `for (j = start[i]; j < start[i + 1]; j++) v[j] *= 2`, where the data shares the array out.

    A range that starts at a rounded position is a footprint, which overlaps others.
    """
    if any(_is_rounded(each) for atom in access.address.atoms() for each in _parts(atom)):
        return False
    loops = (atom.loop for atom in leaves([access.address]) if atom.form is Form.AXIS)
    limits = (each.poly for loop in loops for each in model.evolution.continues(loop).literals())
    return any(atom.varies & axes for atom in unknowns(limits))


def is_one_element(first: Access, second: Access) -> bool:
    """Whether both are indirect, with the same subscript."""
    if not (isinstance(first, IndirectAccess) and isinstance(second, IndirectAccess)):
        return False
    return first.original.address == second.original.address


def repeats(model: Model, store: IndirectAccess, axes: int, updates: float) -> Repeats | None:
    """For a store that surely runs `updates` times. None if it does no harm, or nothing suggests that it does."""
    update = strip_casts(store.stored) if is_update(model, store.original) else None
    keeps_best = not update and _replaces_if_better(model, store.original)
    if not update and ((_is_filtered(model, store, axes) and not keeps_best) or not _value_differs(model, store, axes)):
        return None
    if isinstance(update, Binary) and update.operator in ("|", "&") and _is_uniform(model, update.right, axes):
        return None  # it sets the same bits whoever comes first
    if updates > (elements := _elements(store, axes)):
        return Repeats((), f"there are {updates} of them, and at most {elements} elements to pick")
    index = _index_text(store)
    reason = _narrowing(model, store) or ("a count expects" if update and _counts(update) else "")
    if reason:
        return Repeats((Condition(f"if {index} repeats, as {reason}", is_usual=True),))
    return Repeats((Condition(f"unless {index} never repeats", is_usual=False),)) if update or keeps_best else None


def _index_text(store: IndirectAccess) -> str:
    atom, *others = store.data
    is_plain = not others and atom.form is Form.LOAD and atom.value and atom.value.origin
    return f"`{mention(atom.value).text}`" if is_plain and atom.value else "the subscript"


def is_update(model: Model, store: Access) -> bool:
    """Whether the stored value is computed from what the element held."""

    def operands(value: Value) -> tuple[Value, ...]:
        return () if isinstance(value, (Load, Store)) or value.loop is not store.value.loop else value.data_operands

    loads = (each for each in reachable([store.stored], operands) if isinstance(each, Load))
    return any(model.access(each).address == store.address for each in loads)


def _replaces_if_better(model: Model, store: Access) -> bool:
    """Whether a test compares the stored value with what the element held, as in `if (w < d[v]) d[v] = w`."""
    stored = strip_casts(store.stored)
    for test in tests_on(store.value.path, None):
        sides = list(map(strip_casts, test.operands)) if test.origin and test.origin.value in _ORDERS else []
        for held, new in zip(sides, sides[::-1], strict=True):
            is_held = isinstance(held, Load) and model.access(held).address == store.address
            if is_held and model.evolution.poly(new) == model.evolution.poly(stored):
                return True
    return False


def _is_uniform(model: Model, value: Value, axes: int) -> bool:
    return not model.evolution.poly(value).varies & axes


def _is_filtered(model: Model, store: Access, axes: int) -> bool:
    """Whether a test of data may let only one store through to each element, as in a compaction."""
    tests = model.domains.of(store.value.path, None).literals()
    return any(atom.varies & axes for atom in unknowns(each.poly for each in tests))


def _value_differs(model: Model, store: IndirectAccess, axes: int) -> bool:
    """Between two that pick one element, unlike in `out[k] = f(k)`."""
    same = dict.fromkeys((atom for atom in unknowns([store.original.address]) if atom.varies & axes), number(0))
    return bool(Substitution(model.algebra, same.get).poly(model.evolution.poly(store.stored)).varies & axes)


def _counts(update: Value) -> bool:
    if not isinstance(update, Binary) or update.operator not in ("+", "-") or not operators.is_integer(update.type):
        return False
    return any(strip_casts(each).constant == 1 for each in update.operands)


def _elements(store: IndirectAccess, axes: int) -> float:
    """How many the store can reach at most."""
    whole, size = store.base_value, store.size.number
    declared = whole.variable.type.size if isinstance(whole, ObjectAddress) else None
    in_array = declared // size if declared and size else inf
    by_range = inf if store.address.varies & axes else prod(atom.high - atom.low + 1 for atom in store.data)
    return min(in_array, by_range)


def _narrowing(model: Model, store: IndirectAccess) -> str:
    """What maps many values of the data to one subscript. Narrow parts may together keep all that the data says."""
    atom, *others = store.data
    if all(map(_coarsening, store.data)):
        return _coarsening(atom)
    if others or _is_field(model, atom):
        return ""
    if Form.FLOOR <= atom.form <= Form.REMAINDER or atom.data in ("&", ">>"):
        return "its division or mask suggests"
    return "its narrow type suggests" if atom.high - atom.low < 1 << 16 else ""


def _is_field(model: Model, part: Atom) -> bool:
    """Whether it is some bits of a word whose other bits are read too. Such a mask unpacks, and loses nothing.

    Two named masks whose values the build gives are taken to pick different bits.
    """
    words, poly = set(unknowns([Poly.of(part)])), model.evolution.poly
    ands = (each for each in model.function.values if isinstance(each, Binary) and each.operator == "&")
    masks = [strip_casts(each.right) for each in ands if poly(each.left).atom in words]
    numbers = {each.constant for each in masks if each.constant}
    names = {each.name for each in masks if isinstance(each, Symbol)}
    return len(names) > 1 or any(not one & other for one, other in combinations(numbers, 2))


def _coarsening(part: Atom) -> str:
    atoms = _parts(part)
    if any(atom.form is Form.SELECT and not all(arm.varies for arm in atom.args) for atom in atoms):
        return "its clamp suggests"
    return "its rounding suggests" if any(map(_is_rounded, atoms)) else ""


def _parts(part: Atom) -> list[Atom]:
    return list(reachable([part], lambda each: () if each.form is Form.LOAD else each.inputs))


def _is_rounded(atom: Atom) -> bool:
    value = atom.value
    if atom.form is not Form.APPLY or not isinstance(value, (Cast, PureCall)) or not operators.is_integer(value.type):
        return False
    keeps_bits = value.origin is not None and value.origin.kind is Kind.UNKNOWN  # as `as_int` does
    return not keeps_bits and any(each.type.sort is Sort.FLOAT for each in value.operands)
