"""Evaluates polynomials for all the lanes of one warp of the first group, in chosen iterations of its loops."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import lru_cache
from itertools import count
from typing import NamedTuple

from maplint import arithmetic
from maplint.datatypes import Space
from maplint.ir.instructions import ExitPhi, Load
from maplint.ir.nodes import Loop
from maplint.symbolic.formula import Formula, Shape
from maplint.symbolic.polynomial import LOCAL_IDS, Atom, Form, Poly, bit
from maplint.symbolic.scalar_evolution import ScalarEvolution

MAX_ITERATIONS = 64
_HUGE = 1 << 64  # a recurrence that gets this far has overflowed
_BITWISE = ("&", "|", "^", "<<", ">>")

Ids = tuple[int, ...]  # the local ids of one work-item
Mask = int  # a bit for each lane


class LaneValues(NamedTuple):
    """Each lane holds its number, plus an unknown amount if there are `classes`. Lanes of a class add the same."""

    numbers: Sequence[int]
    classes: Sequence[int] | None = None


def is_operator(atom: Atom) -> bool:
    """Whether an atom is a number wherever its arguments are."""
    return atom.form >= Form.FLOOR and (atom.form is not Form.APPLY or atom.data == "sum" or atom.data in _BITWISE)


def exit_of(atom: Atom) -> ExitPhi | None:
    """The value out of a loop with one exit that an atom stands for."""
    exit = atom.data if atom.form is Form.OPAQUE else None
    return exit if isinstance(exit, ExitPhi) and len(exit.exited.exits) == 1 else None


class Iteration:
    """One iteration of a loop, within one of each loop around it. Loops that are not chosen are in their first."""

    def __init__(
        self,
        evolution: ScalarEvolution,
        ids: Sequence[Ids],
        sizes: dict[int, int],
        may_be_known: Callable[[Atom], bool],
    ) -> None:
        """Outside all loops. `sizes` holds the group's size in the dimensions where that is assumed."""
        self._evolution, self._ids, self._sizes, self._may_be_known = evolution, ids, sizes, may_be_known
        self._outer: Iteration | None = None
        self._loop: Loop | None = None
        self._number = self._axis = 0
        self._inner: dict[tuple[Loop, int], Iteration] = {}
        self._atoms: dict[Atom, LaneValues] = {}
        self._splits: dict[tuple[Poly, int], tuple[Poly, LaneValues]] = {}
        self._tests: dict[Formula, Mask | None] = {}
        self.all_lanes = (1 << len(ids)) - 1

    def inner(self, loop: Loop, number: int) -> "Iteration":
        if (loop, number) not in self._inner:
            made = self._inner[loop, number] = Iteration(self._evolution, self._ids, self._sizes, self._may_be_known)
            made._outer, made._loop, made._number, made._axis = self, loop, number, bit(loop)
        return self._inner[loop, number]

    @property
    def numbers(self) -> tuple[tuple[Loop, int], ...]:
        return (*self._outer.numbers, (self._loop, self._number)) if self._outer and self._loop else ()

    def poly(self, poly: Poly) -> LaneValues:
        if not self._outer:
            return self._added(self._same(poly.constant), poly)
        changing, rest = self._outer._split(poly, self._axis)
        return self._added(rest, changing)

    def _split(self, poly: Poly, axis: int) -> tuple[Poly, LaneValues]:
        """The terms that change in an inner loop, and the values of the others, which all its iterations share."""
        if (poly, axis) not in self._splits:
            changing = poly.part(axis)
            self._splits[poly, axis] = changing, self.poly(poly - changing)
        return self._splits[poly, axis]

    def _added(self, start: LaneValues, poly: Poly) -> LaneValues:
        """Adds all but the constant."""
        total, unknown = start.numbers, list[Sequence[Hashable]]()
        for monomial, coefficient in poly.terms.items():
            factors = [self._atom(atom) for atom in monomial]
            known = [each.numbers for each in factors if each.classes is None]
            product = known[0] if known else [1] * len(total)
            for other in known[1:]:
                product = [a * b for a, b in zip(product, other, strict=True)]
            if len(known) == len(factors):
                total = [a + coefficient * b for a, b in zip(total, product, strict=True)]
            elif not known and len(factors) == 1:
                total = [a + coefficient * b for a, b in zip(total, factors[0].numbers, strict=True)]
                unknown.append(factors[0].classes or ())
            elif any(product):
                unknown += [product, *(part for each in factors if each.classes for part in each if part)]
        return LaneValues(total, _classes([*unknown, *filter(None, [start.classes])]) if unknown else start.classes)

    def may_hold(self, formula: Formula) -> Mask:
        """The lanes for which a condition is not known to be false."""
        if formula.shape < Shape.ALL:
            mask = self._test(formula)
            return self.all_lanes if mask is None else mask
        if formula not in self._tests:
            mask = self.all_lanes if formula.shape is Shape.ALL else 0
            for part in map(self.may_hold, formula.parts):
                mask = mask & part if formula.shape is Shape.ALL else mask | part
            self._tests[formula] = mask
        return self._tests[formula] or 0

    def _decides(self, formula: Formula) -> bool:
        literals = formula.literals()
        may = all(self._may_be_known(atom) for each in literals for atom in each.poly.atoms())
        return may and all(self._test(each) is not None for each in literals)

    def _test(self, literal: Formula) -> Mask | None:
        if self._outer and not literal.varies & self._axis:
            return self._outer._test(literal)
        if literal not in self._tests:
            numbers, classes = self.poly(literal.poly)
            equal = literal.shape is Shape.ZERO
            mask = sum([1 << lane for lane, each in enumerate(numbers) if each == 0 or (each > 0 and not equal)])
            self._tests[literal] = None if classes or literal.shape is Shape.UNKNOWN else mask
        return self._tests[literal]

    def _atom(self, atom: Atom) -> LaneValues:
        if self._outer and not atom.varies & self._axis:
            return self._outer._atom(atom)
        if atom not in self._atoms:
            self._atoms[atom] = self._evaluate(atom) or self._unknown(atom)
        return self._atoms[atom]

    def _evaluate(self, atom: Atom) -> LaneValues | None:
        if atom.form is Form.AXIS:
            return self._same(self._number if atom.data is self._loop else 0)
        if atom.form is Form.QUERY:
            name, dimension = atom.query
            if name == "local_id":
                return LaneValues([ids[dimension] for ids in self._ids])
            if name == "local_size" and dimension in self._sizes:
                return self._same(self._sizes[dimension])
            return self._same(0) if name in ("group_id", "group_start") else None
        if atom.form is Form.RECURRENCE:
            return None if atom.phi.loop.irreducible else self._recurrence(atom)
        if value := exit_of(atom):
            return self._after_loop(value)
        if atom.form is Form.SELECT:
            return self._select(atom)
        return self._operate(atom) if is_operator(atom) else None

    def _same(self, number: int) -> LaneValues:
        return LaneValues([number] * len(self._ids))

    def _recurrence(self, atom: Atom) -> LaneValues | None:
        phi, poly = atom.phi, self._evolution.poly
        start = poly(phi.initial)
        apart = start * self._evolution.adds(phi)  # the atom is then only what the loop has added
        if not self._outer or phi.loop is not self._loop or not self._number:
            return self.poly(start - apart)
        before = self._outer.inner(atom.phi.loop, self._number - 1)
        found = before.poly(poly(phi.next) - apart)
        return found if max(map(abs, found.numbers)) < _HUGE else None

    def _after_loop(self, exit: ExitPhi) -> LaneValues | None:
        """Runs the loop to its end."""
        loop, inside = exit.exited, self._evolution.poly(exit.source)
        goes_on, running, left = self._evolution.continues(loop), self.all_lanes, [0] * len(self._ids)
        if loop.irreducible or not all(map(self._may_be_known, inside.atoms())):
            return None
        for number in range(MAX_ITERATIONS):
            iteration = self.inner(loop, number)
            if not iteration._decides(goes_on):
                break
            if leaving := running & ~iteration.may_hold(goes_on):
                numbers, classes = iteration.poly(inside)
                if classes:
                    break
                for lane in lanes_in(leaving):
                    left[lane] = numbers[lane]
                if not (running := running & ~leaving):
                    return LaneValues(left)
        return None

    def _select(self, atom: Atom) -> LaneValues | None:
        if not self._decides(atom.test):
            return None
        mask, arms = self.may_hold(atom.test), [self.poly(arm) for arm in atom.args]
        if mask in (0, self.all_lanes):
            return arms[not mask]
        taken = [not mask >> lane & 1 for lane in range(len(self._ids))]
        keys = [(arm, classes[lane]) if (classes := arms[arm].classes) else None for lane, arm in enumerate(taken)]
        numbers = [arms[arm].numbers[lane] for lane, arm in enumerate(taken)]
        return LaneValues(numbers, _classes([keys]) if any(keys) else None)

    def _operate(self, atom: Atom) -> LaneValues | None:
        if atom.data == "sum":
            return self.poly(atom.args[0])
        left, right = map(self.poly, atom.args)
        if left.classes or right.classes:
            return None
        if atom.form is Form.FLOOR:
            return LaneValues([each // right.numbers[0] for each in left.numbers])
        if atom.form is Form.MOD:
            return LaneValues([each % right.numbers[0] for each in left.numbers])
        name = str(atom.data or "") or ("/" if atom.form is Form.DIVIDE else "%")
        results = (arithmetic.apply(name, *pair) for pair in zip(left.numbers, right.numbers, strict=True))
        numbers = [each for each in results if each is not None]
        return LaneValues(numbers) if len(numbers) == len(self._ids) else None

    def _unknown(self, atom: Atom) -> LaneValues:
        """Lanes that give an unknown function the same arguments, or load from the same address, get the same."""
        zeros, keys = [0] * len(self._ids), list[Sequence[Hashable]]()
        if not atom.varies & LOCAL_IDS:
            return LaneValues(zeros, zeros)
        is_shared_load = atom.form is Form.LOAD and not _is_private(atom)
        if atom.form < Form.FLOOR and not is_shared_load:
            keys += ([ids[d] for ids in self._ids] for d in range(3) if atom.varies & 1 << d)
            return LaneValues(zeros, _classes(keys))
        tested = (literal.poly for literal in atom.test.literals()) if atom.form is Form.SELECT else ()
        for argument in (each for each in (*atom.args, *tested) if each.varies & LOCAL_IDS):
            keys = [_classes([*keys, *filter(None, self.poly(argument.part(LOCAL_IDS)))])]
            if keys[0][-1] == len(zeros) - 1:  # no two are alike
                break
        return LaneValues(zeros, _classes(keys) if keys else zeros)


@lru_cache(maxsize=1024)
def lanes_in(mask: Mask) -> tuple[int, ...]:
    return tuple(lane for lane in range(mask.bit_length()) if mask >> lane & 1)


def _classes(keys: Iterable[Sequence[Hashable]]) -> list[int]:
    """Numbers the lanes from 0 up, alike where they agree in all of some keys."""
    rows = list(zip(*keys, strict=True))
    numbering = dict(zip(dict.fromkeys(rows), count(), strict=False))
    return [numbering[row] for row in rows]


def _is_private(load: Atom) -> bool:
    value = load.value
    return not value or (isinstance(value, Load) and value.type.space in (Space.PRIVATE, Space.GENERIC))
