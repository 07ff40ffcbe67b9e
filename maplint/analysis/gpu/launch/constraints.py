"""What is known of a kernel's launch: one formula over its local sizes, group counts, offsets and arguments.

Each fact is a `Constraint` with a `Source`. To add a source, give it a rank there and pass its constraints to
`Launches`.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import IntEnum, auto
from functools import cache
from itertools import groupby, product
from math import prod
from typing import NamedTuple

from maplint.ir.nodes import Query, Value
from maplint.symbolic import preconditions
from maplint.symbolic.algebra import Algebra
from maplint.symbolic.dependence_query import formula_leaves
from maplint.symbolic.formula import FALSE, TRUE, Formula, Shape, all_of, compare
from maplint.symbolic.polynomial import Atom, Form, Poly

Size = tuple[int, int, int]

_LARGEST_GROUP = 1024
_CANDIDATES = {  # for each variable, beside the numbers that an equation gives it
    "local_size": [1 << power for power in range(12)],  # the last is beyond any device, so nothing limits the size
    "num_groups": [1, 2, 4, 32, 1 << 24],
    "global_offset": [0, 1, 2, 4, 8, 16],
}


class Source(IntEnum):
    """Where a constraint comes from, the most trusted first."""

    ATTRIBUTE = auto()  # of the kernel
    LAUNCH = auto()  # of this kernel: by a comment, `[[kernels]]` or the host's code
    UNUSED_IDS = auto()
    SETTING = auto()  # `--local-size`, which is given for all kernels, whatever dimensions each one uses
    COOPERATION = auto()  # how the work-items of a group share local memory
    ARRAY_BOUNDS = auto()  # an access stays inside a declared array
    ROW_BOUNDS = auto()  # an access stays inside its row, and does not precede its buffer
    ID_TESTS = auto()


class Constraint(NamedTuple):
    formula: Formula
    source: Source
    access: Value | None = None  # that it was inferred from


class Launch(NamedTuple):
    local: Size
    groups: Size
    offset: Size


def variable(algebra: Algebra, name: str, dimension: int) -> Atom:
    """The `local_size`, `num_groups` or `global_offset` of a dimension."""
    return algebra.atom(Form.QUERY, Query(name, dimension), low=name != "global_offset")


def on_sizes(
    algebra: Algebra, name: str, operator: str, sizes: Sequence[int | None], source: Source
) -> Iterator[Constraint]:
    """Compares a variable with a number in each dimension that has one."""
    for dimension, size in enumerate(sizes):
        if size:
            yield Constraint(compare(operator, Poly.of(variable(algebra, name, dimension)) - size), source)


class LaunchConstraints:
    """A constraint that contradicts more trusted ones is dropped, so the least launch always satisfies `formula`."""

    def __init__(self, algebra: Algebra, constraints: Iterable[Constraint]) -> None:
        self._algebra, self.formula = algebra, TRUE
        self._variables = {name: [variable(algebra, name, d) for d in range(3)] for name in _CANDIDATES}
        self._values = {atom: values for name, values in _CANDIDATES.items() for atom in self._variables[name]}
        self.arrays: dict[Atom, Constraint] = {}  # for a local size, the declared array that limits it most
        self._at = cache(lambda *values: preconditions.at(algebra, dict(zip(self._values, values, strict=True))))
        self.sample = cache(self._sample)
        unique: dict[Formula, Constraint] = {}
        for each in sorted(constraints, key=lambda each: each.source):
            unique.setdefault(each.formula, each)
        for each in unique.values():
            self._add(each)

    def values(self, name: str) -> list[Sequence[int]]:
        """The candidates that are left for a variable in each dimension, in rising order."""
        return [self._values[atom] for atom in self._variables[name]]

    def _holds(self, formula: Formula, point: Mapping[Atom, int]) -> bool:
        """For some arguments, if the variables that are not given have their least values."""
        return (
            self._at(*[point.get(atom, values[0]) for atom, values in self._values.items()]).formula(formula)
            is not FALSE
        )

    def _allowed(self, formula: Formula, atom: Atom, values: list[int]) -> list[int]:
        """The first run of those that satisfy a formula. A work-item that breaks a bound is in all larger launches."""
        sizes = [each for each in formula_leaves(formula) if each in self._variables["local_size"]]

        def fits(value: int) -> bool:
            """A size that another one limits, as in `t[x * get_local_size(0) + y]`, may grow with it."""
            if self._holds(formula, {atom: value}):
                return True
            square = {each: value for each in sizes if value in self._values[each]}
            return atom in square and len(square) > 1 and self._holds(formula, square)

        runs = groupby(values, fits)
        return next((list(run) for holds, run in runs if holds), [])

    def _add(self, constraint: Constraint) -> None:
        formula, old = constraint.formula, self._values
        if formula is TRUE:
            return
        atoms = [atom for atom in formula_leaves(formula) if atom in old]
        given = [abs(formula.poly.constant)] if formula.shape is Shape.ZERO and len(atoms) == 1 else []
        new = {atom: self._allowed(formula, atom, given or old[atom]) for atom in atoms}
        if formula is FALSE or not all(new.values()):
            return
        sizes = self._variables["local_size"]
        limited = [atom for atom in sizes if atom in new and new[atom][-1] < old[atom][-1]]
        if constraint.access and limited and all(new.get(atom, old[atom]) == [1] for atom in sizes):
            return  # an access that only a single work-item can make is a fault, and says nothing of the launch
        joined = all_of((self.formula, formula))
        raised = {atom: values[0] for atom, values in new.items() if values[0] != old[atom][0]}
        if raised and not self._holds(joined, raised):
            return
        self.formula = joined
        self._values |= new
        self.arrays |= dict.fromkeys(limited if constraint.source is Source.ARRAY_BOUNDS else (), constraint)

    def _sample(self, local: tuple[int, ...], groups: int) -> Launch:
        """The largest launch up to these sizes, or else the least. A group fills the declared arrays that limit it."""
        atoms = self._variables["local_size"]
        limits = (_LARGEST_GROUP if atom in self.arrays else most for atom, most in zip(atoms, local, strict=True))
        sizes = sorted(
            product(*map(self._up_to, atoms, limits)),
            key=lambda size: (max(prod(size), _LARGEST_GROUP), -prod(size), max(size)),
        )
        points = (dict(zip(atoms, size, strict=True)) for size in sizes)
        point = next(each for each in points if self._holds(self.formula, each))
        for atom in self._variables["num_groups"]:
            counts = reversed(self._up_to(atom, groups))
            point[atom] = next(count for count in counts if self._holds(self.formula, point | {atom: count}))
        point |= {atom: self._values[atom][0] for atom in self._variables["global_offset"]}
        return Launch(*((point[x], point[y], point[z]) for x, y, z in self._variables.values()))

    def _up_to(self, atom: Atom, most: int) -> list[int]:
        return [value for value in self._values[atom] if value <= most] or self._values[atom][:1]
