"""Makes atoms, simplifying as it goes, and substitutes for them."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from math import inf
from typing import Unpack

from maplint import arithmetic
from maplint.symbolic import formula
from maplint.symbolic.formula import FALSE, TRUE, Formula, at_least_zero
from maplint.symbolic.polynomial import ZERO, Atom, Form, Poly, Traits, combination, number

_MAX_COMPARISONS = 24  # in the test of a SELECT
_REMAINDERS = frozenset((Form.MOD, Form.REMAINDER))


def leaves(polys: Iterable[Poly], is_leaf: Callable[[Atom], bool] | None = None) -> list[Atom]:
    """The atoms in some polynomials that are not functions of other atoms, in breadth-first order."""
    seen = {atom: None for poly in polys for monomial in poly.terms for atom in monomial}
    found = []
    for atom in (queue := list(seen)):
        if atom.form < Form.FLOOR or (is_leaf and is_leaf(atom)):
            found.append(atom)
            continue
        for inner in atom.inputs:
            if inner not in seen:
                seen[inner] = None
                queue.append(inner)
    return found


class Algebra:
    def __init__(self) -> None:
        self._atoms: dict[object, Atom] = {}
        self._formulas: dict[Hashable, Formula] = {}
        self.rates: dict[tuple[Atom, Atom, bool], Poly | None] = {}  # a memo, since atoms share parts
        self.nearest: dict[object, dict[Atom, int] | None] = {}  # another, since witnesses share conditions

    def atom(
        self, form: Form, data: object, args: tuple[Poly, ...] = (), varies: int = 0, **known: Unpack[Traits]
    ) -> Atom:
        """The one atom of this form, data and arguments. What else is given counts only when it is first made."""
        return self._atoms.get(key := (form, data, args, varies)) or self._new(key, known)

    def make(
        self, form: Form, data: object, args: tuple[Poly, ...] = (), varies: int = 0, **known: Unpack[Traits]
    ) -> Poly:
        return (self._atoms.get(key := (form, data, args, varies)) or self._new(key, known)).poly

    def _new(self, key: tuple[Form, object, tuple[Poly, ...], int], known: Traits) -> Atom:
        form, data, args, varies = key
        test = data if isinstance(data, Formula) else None
        polys = (*args, *(each.poly for each in test.literals())) if test else args
        inputs = [inner for poly in polys for monomial in poly.terms for inner in monomial] if polys else ()
        atom = self._atoms[key] = Atom(
            form, data, args, len(self._atoms), self._formulas, varies, inputs, test, **known
        )
        return atom

    def primed(self, atom: Atom) -> Atom:
        """The same atom, as a second instance of the code sees it."""
        if atom not in self._atoms:
            self._atoms[atom] = replace(atom, primed=True, serial=len(self._atoms))
        return self._atoms[atom]

    def floor(self, dividend: Poly, divisor: int) -> Poly:
        if not dividend.content % divisor:
            return dividend if divisor == 1 else dividend.floored(divisor)
        whole, rest = self._split(dividend, divisor)
        low, high = (end if abs(end) == inf else end // divisor for end in rest.bounds())
        if low == high:
            return whole + int(low)
        return whole + self.make(Form.FLOOR, None, (rest, number(divisor)), low=low, high=high)

    def mod(self, dividend: Poly, divisor: int) -> Poly:
        if not dividend.terms:
            return number(dividend.constant % divisor)
        _, rest = self._split(dividend, divisor)
        low, high = rest.bounds()
        if high - low < divisor and low // divisor == high // divisor:
            return rest - int(low // divisor) * divisor
        return self.make(Form.MOD, None, (rest, number(divisor)), low=0, high=divisor - 1)

    @staticmethod
    def _split(dividend: Poly, divisor: int) -> tuple[Poly, Poly]:
        whole = {monomial: each // divisor for monomial, each in dividend.terms.items() if each % divisor == 0}
        rest = {monomial: each for monomial, each in dividend.terms.items() if each % divisor}
        return Poly(whole, dividend.constant // divisor), Poly(rest, dividend.constant % divisor)

    def divide(self, dividend: Poly, divisor: Poly, remainder: bool = False, unsigned: bool = False) -> Poly:
        """C's `/`, or its `%`."""
        if (quotient := dividend.exactly(divisor)) is not None:
            return ZERO if remainder else quotient
        (low, high), by = dividend.bounds(), divisor.number
        positive = unsigned or low >= 0
        if by and by < 0:
            return self.divide(dividend, -divisor, remainder) * (1 if remainder else -1)
        if by and positive:
            return self.mod(dividend, by) if remainder else self.floor(dividend, by)
        if by and high <= 0:
            return -self.divide(-dividend, divisor, remainder)
        if not remainder:
            least = 0 if unsigned or (positive and divisor.bounds()[0] >= 0) else -inf
            return self.make(Form.DIVIDE, None, (dividend, divisor), low=least)
        most = max(map(abs, divisor.bounds())) - 1
        return self.make(Form.REMAINDER, None, (dividend, divisor), low=0 if positive else -most, high=most)

    def select(self, test: Formula, then: Poly, otherwise: Poly, **known: Unpack[Traits]) -> Poly:
        if then == otherwise:
            return then
        test = formula.decide(test)
        if test is TRUE or test is FALSE:
            return then if test is TRUE else otherwise
        shared = ZERO
        if not then.terms.keys().isdisjoint(otherwise.terms):
            shared = Poly({term: each for term, each in then.terms.items() if otherwise.terms.get(term) == each})
        arms = then - shared, otherwise - shared
        (low, high), (other_low, other_high) = arms[0].bounds(), arms[1].bounds()
        pointer = any(atom.pointer for arm in arms for monomial in arm.terms for atom in monomial)
        known = Traits(low=min(low, other_low), high=max(high, other_high), pointer=pointer) | known
        if len(literals := test.literals()) > _MAX_COMPARISONS:
            return shared + self.make(Form.APPLY, ("select", test), (*arms, *(each.poly for each in literals)), **known)
        return shared + self.make(Form.SELECT, test, arms, **known)

    def extreme(self, name: str, one: Poly, other: Poly) -> Poly:
        """`min` or `max`."""
        chosen = self.select(at_least_zero(one - other if name == "max" else other - one), one, other)
        if (atom := chosen.atom) and atom.args == (one, other):
            pick = max if name == "max" else min
            atom.low, atom.high = (pick(ends) for ends in zip(one.bounds(), other.bounds(), strict=True))
            if name == "max" and not one + other:
                atom.low = 0  # `abs`
        return chosen

    def apply(self, name: object, args: tuple[Poly, ...], **known: Unpack[Traits]) -> Poly:
        """An uninterpreted function. C's operators are evaluated on constants."""
        if isinstance(name, str) and len(args) == 2 and not args[0].terms and not args[1].terms:
            result = arithmetic.apply(name, args[0].constant, args[1].constant)
            if result is not None:
                return number(result)
        if name == "<<" and args[1].number is not None and 0 <= args[1].constant < 64:
            return args[0] * (1 << args[1].constant)
        if name == ">>" and args[1].number is not None and 0 <= args[1].constant < 64:
            return self.floor(args[0], 1 << args[1].constant)
        if name in ("&", "|") and (simple := self._bits(name, *args)) is not None:
            return simple
        if name in ("&", "|", "^", ">>"):
            ranges = [arg.bounds() for arg in args]
            tops = [high for low, high in ranges if low >= 0]
            if name == "&" and tops:
                known |= {"low": 0, "high": min(tops)}
            elif name == ">>" and ranges[0][0] >= 0:
                known |= {"low": 0, "high": ranges[0][1]}
            elif len(tops) == 2:
                known |= {"low": 0, "high": inf if inf in tops else (1 << int(max(tops)).bit_length()) - 1}
        return self.make(Form.APPLY, name, args, **known)

    def _bits(self, name: object, left: Poly, right: Poly) -> Poly | None:
        for value, other in ((left, right), (right, left)):
            mask = other.number
            if name == "&" and mask is not None:
                if mask >= 0 and not mask & mask + 1:
                    return self.mod(value, mask + 1)
                if mask < 0 and not -mask & ~mask:
                    return self.floor(value, -mask) * -mask
            if name == "|":
                bits = value.content | value.constant
                low, high = other.bounds()
                if low >= 0 and high < bits & -bits:  # they have no bit in common
                    return value + other
        return None

    def recombine(self, poly: Poly) -> Poly:
        """Replaces `x / w * w + x % w` by `x`."""
        for monomial, coefficient in poly.terms.items():
            rest = monomial[0]
            if rest.form in _REMAINDERS and len(monomial) == 1:
                twin = self._atoms.get((Form(rest.form - 1), None, rest.args, 0))
                if twin and any(twin in each for each in poly.terms):
                    whole = Poly.of(twin) * rest.args[1] + Poly.of(rest)
                    joined = poly.plus(rest.args[0] - whole, coefficient)
                    poly = poly if twin in joined.atoms() else joined
        return poly


class Substitution:
    """Replaces atoms by polynomials, also inside other atoms. With `axes`, only atoms that vary along them."""

    def __init__(self, algebra: Algebra, choose: Callable[[Atom], Poly | None], axes: int | None = None) -> None:
        self._algebra, self._choose, self._axes = algebra, choose, axes
        self._done: dict[Atom, Poly] = {}
        self._formulas: dict[Formula, Formula] = {}

    def poly(self, poly: Poly) -> Poly:
        if self._axes is not None and not poly.varies & self._axes:
            return poly
        kept, changed, done, constant = {}, [], self._done, poly.constant
        for monomial, coefficient in poly.terms.items():
            product, is_kept = None, True
            for atom in monomial:
                if (done[atom] if atom in done else self._atom(atom)) is not atom.poly:
                    is_kept = False
            if is_kept:
                kept[monomial] = coefficient
                continue
            for atom in monomial:
                if (image := done[atom]).terms:
                    product = image if product is None else product * image
                else:
                    coefficient *= image.constant
            if product is None:
                constant += coefficient
            elif coefficient:
                changed.append((product, coefficient))
        return poly if len(kept) == len(poly.terms) else combination(kept, constant, changed)

    def formula(self, condition: Formula) -> Formula:
        if self._axes is not None and not condition.varies & self._axes:
            return condition
        return condition.rewrite(self._literal, self._formulas)

    def _literal(self, literal: Formula) -> Formula:
        return literal.about(self.poly(literal.poly))

    def _atom(self, atom: Atom) -> Poly:
        image = None
        if self._axes is None or atom.varies & self._axes:
            image = self._choose(atom)
            if image is None and atom.args:
                image = self._rebuild(atom)
        image = self._done[atom] = atom.poly if image is None else image
        return image

    def _rebuild(self, atom: Atom) -> Poly | None:
        algebra, test = self._algebra, atom.condition
        args = tuple(map(self.poly, atom.args))
        test = test and self.formula(test)
        if args == atom.args and test is atom.condition:
            return None
        match atom.form:
            case Form.FLOOR:
                return algebra.floor(args[0], args[1].constant)
            case Form.MOD:
                return algebra.mod(args[0], args[1].constant)
            case Form.DIVIDE | Form.REMAINDER:
                return algebra.divide(args[0], args[1], remainder=atom.form is Form.REMAINDER)
        if test:
            return algebra.select(test, *args)
        known: Traits = {"low": atom.low, "high": atom.high, "pointer": atom.pointer, "value": atom.value}
        if atom.form is Form.APPLY:
            return algebra.apply(atom.data, args, **known)
        own = atom.varies & ~atom.args[0].varies  # the variation that is due to stores, and not to the address
        return algebra.make(atom.form, atom.data, args, own, **known)
