"""How an address moves along an axis: from one iteration to the next, or from one work-item to its neighbour."""

from functools import cached_property
from typing import NamedTuple

from maplint.analysis.model import Model
from maplint.analysis.naming import Names
from maplint.facts import Pattern
from maplint.symbolic.access import Access, is_type_size
from maplint.symbolic.algebra import Algebra
from maplint.symbolic.polynomial import ZERO, Atom, Form, Poly

_LIKELY_PERIOD = 1 << 16  # the most that a symbolic modulus is assumed to be


def rate(algebra: Algebra, poly: Poly, axis: Atom | None, usual: bool = False) -> Poly | None:
    """A slope that also sees through selects. The `usual` gain ignores edges."""
    if axis is None:
        return ZERO

    def of_atom(atom: Atom) -> Poly | None:
        if (key := (atom, axis, usual)) not in algebra.rates:
            algebra.rates[key] = _atom_rate(algebra, *key)
        return algebra.rates[key]

    return poly.slope(axis, of_atom)


def _atom_rate(algebra: Algebra, atom: Atom, axis: Atom, usual: bool) -> Poly | None:
    if atom.form < Form.FLOOR or atom.gathers & axis.varies:
        return None
    rates = [rate(algebra, arg, axis, usual) for arg in atom.args]
    if len(rates) != 2 or rates[0] is None or rates[1] is None:
        return None
    first, second = rates[0], rates[1]
    if atom.form is Form.SELECT:
        if not atom.test.varies & axis.varies:
            return algebra.select(atom.test, first, second, value=atom.value)
        if usual and (first == second or not first + second):  # a wrap or a mirror at an edge
            return first if first.constant >= 0 else second
        return first + second if usual and not (first and second) else None
    if not usual or (first and second):
        return None
    if atom.form is Form.APPLY:
        masks = atom.data == "&" and all(arg.terms for arg in atom.args)
        return first + second if masks else None
    period = atom.args[1].number
    step, is_quotient = abs(first.constant), atom.form in (Form.FLOOR, Form.DIVIDE)
    if second or first.terms or step * 2 > (period or _LIKELY_PERIOD) - (not is_quotient):
        return None  # it wraps as often as not
    return ZERO if is_quotient else first


class _Texts(NamedTuple):
    elements: str | None = None
    bytes: str | None = None
    usual: str | None = None
    magnitude: str | None = None


class StrideView:
    """A `facts.Stride`. Few are ever printed, so its texts wait until one is read."""

    def __init__(self, model: Model, access: Access, axis: Atom | None) -> None:
        self._model, self._access, self._axis = model, access, axis
        self.pattern, self._rate = _pattern(model.algebra, access, axis)
        self.step = None if self._rate is None else self._rate.number

    def __eq__(self, other: object) -> bool:
        return isinstance(other, StrideView) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    @property
    def _key(self) -> object:
        return self.pattern, self.step, self.chosen, self._texts

    @property
    def chosen(self) -> bool:
        atoms = self._rate.atoms() if self._rate and self.pattern is not Pattern.IRREGULAR else ()
        return any(map(_may_be_number, atoms))

    @property
    def elements(self) -> str | None:
        return self._texts.elements

    @property
    def bytes(self) -> str | None:
        return self._texts.bytes

    @property
    def usual(self) -> str | None:
        return self._texts.usual if self.pattern is Pattern.IRREGULAR else None

    @property
    def magnitude(self) -> str | None:
        return self._texts.magnitude

    @cached_property
    def _texts(self) -> _Texts:
        step, axis = self._rate, self._axis
        if self.pattern is Pattern.UNIFORM:
            return _Texts("0", "0")
        if step is None or axis is None:
            return _Texts()
        names, elements = Names(self._model.evolution, [self._access.value]), _in_elements(step, self._access.size)

        def spell(poly: Poly | None) -> str | None:
            text = None if poly is None else names.text(names.shortened(poly, axis))
            return text if names.complete else None

        def unsigned(poly: Poly, text: str | None) -> str | None:
            return spell(-poly) if max(poly.terms.values(), default=poly.constant) < 0 and poly.constant <= 0 else text

        text = spell(elements)
        if self.pattern is Pattern.IRREGULAR:
            in_bytes = str(abs(step.constant)) if step.number else None
            return _Texts(usual=text, magnitude=unsigned(elements, text) if elements and text else in_bytes)
        in_bytes = spell(step)
        return _Texts(text, in_bytes, None, unsigned(elements, text) if elements and text else unsigned(step, in_bytes))


def _pattern(algebra: Algebra, access: Access, axis: Atom | None) -> tuple[Pattern, Poly | None]:
    """With the stride in bytes, or else the usual one."""
    address, size = access.address, access.size
    if not axis:
        return Pattern.UNIFORM, ZERO
    if (step := rate(algebra, address, axis)) is not None:
        if not step:
            return Pattern.UNIFORM, step
        return Pattern.UNIT if step == size or not step + size else Pattern.CONSTANT, step
    atoms = list(address.atoms())
    if any(atom.gathers & axis.varies for atom in atoms):
        return Pattern.GATHER, None
    if any(atom.obscure & axis.varies for atom in atoms):
        return Pattern.UNKNOWN, None
    return Pattern.IRREGULAR, rate(algebra, address, axis, usual=True)


def _may_be_number(atom: Atom) -> bool:
    """Whether a test selects it, and one of the choices is a constant."""
    return atom.form is Form.SELECT and any(all(map(_may_be_number, arm.atoms())) for arm in atom.args)


def _in_elements(step: Poly, size: Poly) -> Poly | None:
    elements = step.exactly(size)
    return None if elements is None or any(map(is_type_size, elements.atoms())) else elements
