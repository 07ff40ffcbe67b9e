"""A load or a store as an address, and the iterations in which it runs."""

from collections.abc import Mapping
from copy import copy

from maplint.datatypes import Sort
from maplint.ir import paths
from maplint.ir.instructions import Load, ObjectAddress, Store, Symbol
from maplint.ir.nodes import Loop, Path, Value
from maplint.symbolic.algebra import Algebra, Substitution
from maplint.symbolic.formula import TRUE, UNKNOWN, Formula, Shape, all_of, any_of, at_least_zero, is_zero
from maplint.symbolic.polynomial import Atom, Poly, bit, number
from maplint.symbolic.scalar_evolution import ScalarEvolution

_USUAL_SIZE = 4  # bytes


class Access:
    __slots__ = ("address", "base", "reference", "size", "value", "writes")

    def __init__(self, evolution: ScalarEvolution, value: Load | Store) -> None:
        self.value = value
        self.reference = value.reference
        self.writes = isinstance(value, Store)
        self.address = evolution.algebra.recombine(evolution.poly(value.address))  # in bytes, the base included
        self.size = evolution.poly(value.size)
        self.base = base_of(self.address)

    def nominal(self, algebra: Algebra) -> "Access":
        """With a usual size for each type of unknown size. It serves to estimate costs, and never for a proof."""
        if not any(map(is_type_size, (*self.address.atoms(), *self.size.atoms()))):
            return self
        usual, nominal = number(self.size.number or _USUAL_SIZE), copy(self)
        sized = Substitution(algebra, lambda atom: usual if is_type_size(atom) else None)
        nominal.address, nominal.size = sized.poly(self.address), sized.poly(self.size)
        return nominal

    @property
    def certain_size(self) -> Poly:
        """The bytes that it surely touches. A type that is guessed may be as small as a `char` for each lane."""
        kind = self.reference.type
        if kind.guessed and isinstance(kind.count, int) and self.offset.exactly(self.size) is None:
            return number(kind.count)
        if set(filter(is_type_size, self.size.atoms())) - set(self.address.atoms()):
            return number(self.size.content)
        return self.size

    @property
    def stored(self) -> Value:
        assert isinstance(self.value, Store)
        return self.value.value

    @property
    def base_value(self) -> Value | None:
        """The object, the parameter or the loaded pointer that the address is an offset from."""
        return self.base.value if self.base else None

    @property
    def offset(self) -> Poly:
        return self.address - Poly.of(self.base) if self.base else self.address

    @property
    def is_variable(self) -> bool:
        """Whether it is a variable other than an array, or a part of one, even if it is reached through a pointer."""
        whole = self.base_value
        named = isinstance(whole, ObjectAddress) and whole.variable.type.sort is not Sort.ARRAY
        return not self.reference.listed or (named and not self.reference.subscripted)

    @property
    def is_cell(self) -> bool:
        """Whether it is a variable or a member, and not an array element or the target of a pointer."""
        return self.is_variable or (self.reference.field is not None and not self.reference.subscripted)


def is_type_size(atom: Atom) -> bool:
    return isinstance(atom.value, Symbol) and atom.value.type_size


def base_of(address: Poly) -> Atom | None:
    """The pointer that an address is an offset from."""
    for monomial, factor in address.terms.items():
        if monomial[0].pointer and factor == 1 == len(monomial):
            return monomial[0]
    return None


class Domains:
    """The conditions under which code runs, in terms of the axes of the loops around it."""

    def __init__(self, evolution: ScalarEvolution) -> None:
        self._evolution = evolution
        self._known: dict[tuple[Path, Path | None], Formula] = {}
        self._bounds: dict[Access, Formula] = {}
        self._earlier: dict[tuple[Loop, bool], Formula] = {}

    def of(self, path: Path, since: Path | None) -> Formula:
        if (known := self._known.get((path, since))) is None:
            known = self._known[path, since] = self._walk(path, since, {})
        return known

    def in_iterations(self, path: Path, since: Path | None, chosen: Mapping[Loop, int]) -> Formula:
        """The same, with the earlier iterations of the `chosen` loops unrolled, which is exact for any exit test."""
        return self._walk(path, since, chosen) if chosen else self.of(path, since)

    def _walk(self, path: Path, since: Path | None, chosen: Mapping[Loop, int]) -> Formula:
        evolution, parts, passed = self._evolution, [], set()
        for step in paths.steps(path, since):
            passed.add(step)
            if not (loop := step.enters):
                parts.append(evolution.step(step))
            elif loop in chosen and loop.back and not loop.irreducible:
                stays = evolution.continues(loop)
                parts += [evolution.unrolled(loop, before).formula(stays) for before in range(chosen[loop])]
            else:
                parts.append(self.earlier(loop, loop.body in passed))
        return all_of(parts[::-1])

    def within_bounds(self, access: Access) -> Formula:
        """That each subscript is within its dimension, unless it provably leaves it at one end of its loop."""
        if not access.reference.bounds:
            return TRUE
        if access not in self._bounds:
            self._bounds[access] = self._within_bounds(access)
        return self._bounds[access]

    def _within_bounds(self, access: Access) -> Formula:
        poly, loop = self._evolution.poly, access.value.loop
        sides = (
            side for index, length in access.reference.bounds for side in (poly(index), poly(length) - poly(index) - 1)
        )
        return all_of(at_least_zero(side) for side in sides if not (loop and self._turns_negative(side, loop)))

    def _turns_negative(self, side: Poly, loop: Loop) -> bool:
        axis, trips = self._evolution.axis(loop), self._evolution.trip_count(loop)
        rate = side.slope(axis)
        if not rate or trips is None:
            return False
        first = side - rate * Poly.of(axis)
        return any((end.number or 0) < 0 for end in (first, first + rate * (trips - 1)))

    def earlier(self, loop: Loop, in_body: bool) -> Formula:
        """That every earlier iteration took the back edge."""
        if (loop, in_body) not in self._earlier:
            self._earlier[loop, in_body] = self._took_back_edge(loop, in_body)
        return self._earlier[loop, in_body]

    def _took_back_edge(self, loop: Loop, in_body: bool) -> Formula:
        evolution = self._evolution
        axis = evolution.axis(loop)
        now, parts = Poly.of(axis), []
        if loop.irreducible or loop.back is None:
            return UNKNOWN if loop.irreducible else is_zero(now)
        for step, stay in evolution.counting(loop).stays.items():
            tested = in_body and paths.extends(loop.body, step)
            for part in stay.conjuncts():
                linear = part.shape in (Shape.AT_LEAST_ZERO, Shape.ZERO)
                rate = part.poly.slope(axis) if linear else None
                if rate is not None:  # what is linear holds all the way if it holds at both ends
                    low, high = rate.bounds()
                    equal = part.shape is Shape.ZERO
                    parts += [part.about(part.poly - rate * now)] if high > 0 or (equal and rate) else []
                    parts += [part.about(part.poly - rate)] if not tested and (low <= 0 or equal) else []
                elif not part.varies & bit(loop) and UNKNOWN not in part.literals():
                    parts += [] if tested else [part]
                else:
                    first = evolution.unrolled(loop, 0).formula(part)
                    parts.append(any_of((all_of((is_zero(now - 1), first)), all_of((at_least_zero(now - 2), UNKNOWN)))))
        return any_of((is_zero(now), all_of(parts)))
