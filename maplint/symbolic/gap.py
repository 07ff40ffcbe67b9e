"""The subscript tests that need no solver: zero and strong single index variable, GCD, and ranges.

A loop has many pairs of accesses, but few once their constant offsets are set aside: members of one struct, points of
one stencil. All that does not depend on those offsets is worked out once, and a pair then costs a few sums.
"""

from functools import cached_property

from maplint.symbolic import preconditions
from maplint.symbolic.access import Access, base_of
from maplint.symbolic.dependence_query import Instances
from maplint.symbolic.formula import FALSE, TRUE, Formula, Shape, all_of, decide, is_zero
from maplint.symbolic.polynomial import ZERO, Atom, Cell, Poly


def table_of(base: Atom | None, axis: Atom) -> Atom | None:
    """For a row pointer that is read from a table which an axis's loop leaves alone, the table's base."""
    if base is None or not isinstance(base.data, Cell):
        return None
    changed = base.data.state
    return None if changed and axis.loop.holds(changed) else base_of(base.args[0])


class Gap:
    """The bytes from `second`, in a later iteration, up to `first`. A `shift` is the difference of their constants."""

    def __init__(self, instances: Instances, axis: Atom, first: Access, second: Access) -> None:
        self._instances, self._axis, self._first, self._second = instances, axis, first, second
        self._sizes = first.size.number or 0, second.size.number or 0
        self._overlaps: dict[int, Formula] = {}
        self.step = None  # of two that differ by a constant, and move by a constant
        if all(self._sizes) and first.address.terms == second.address.terms:
            moving = first.address.part(instances.moving).terms
            self.step = moving.get((axis,), 0) if moving.keys() <= {(axis,)} else None

    def distance(self, shift: int) -> int:
        """Given a `step`: the least number of iterations at which they overlap, or 0 if there is none."""
        step, (size, other) = self.step, self._sizes
        if not step:
            return int(-size < shift < other)
        distance = max(1, (shift - other if step > 0 else shift + size) // step + 1)
        return distance if -size < shift - step * distance < other else 0

    def may_overlap(self, shift: int) -> bool:
        if (values := self._values) is None:
            return self.overlap(shift) is not FALSE
        (low, high, unit), (size, other) = values, self._sizes
        last = min(high, other - 1 - shift)
        return last - last % unit >= max(low, 1 - size - shift)

    def overlap(self, shift: int) -> Formula:
        """That they touch the same byte."""
        if shift not in self._overlaps:
            self._overlaps[shift] = decide(self.as_written(shift))
        return self._overlaps[shift]

    def as_written(self, shift: int) -> Formula:
        """The same, without regard to the ranges of its atoms."""
        instances, (rows, gap) = self._instances, self._parts
        sizes = self._first.size, instances.second.poly(self._second.size)
        return all_of((rows, instances.overlap(gap + shift, sizes[0], ZERO, sizes[1])))

    @cached_property
    def is_unknown(self) -> bool:
        """Whether data alone decide if they overlap, so that no other test could prove or refute it."""
        instances, rows, gap = self._instances, self._rows, self._parts[1]
        if self._values is None or not gap.linear or instances.may(rows) is not TRUE:
            return False
        low, high, _ = self._values
        may_miss = high - low >= sum(self._sizes)
        return (may_miss and not instances.is_exact(gap)) if gap.terms else rows is not TRUE

    @cached_property
    def defined(self) -> Formula:
        return preconditions.is_defined((self._first.address, self._instances.second.poly(self._second.address)))

    @cached_property
    def _parts(self) -> tuple[Formula, Poly]:
        """That they are in one row, and the gap there. Row pointers are equal if they are read from one place."""
        first, second, later, equal = self._first, self._second, self._instances.second.poly, []
        rows = first.base, second.base
        while rows[0] and rows[1] and (mine := self._table(rows[0])) and (theirs := self._table(rows[1])):
            here, there = rows[0].args[0] - Poly.of(mine), rows[1].args[0] - Poly.of(theirs)
            equal.append(is_zero(here - later(there)))
            rows = mine, theirs
        if not equal:
            return TRUE, first.address.shape - later(second.address.shape)
        if rows[0]:
            equal.append(is_zero(Poly.of(rows[0]) - later(Poly.of(rows[0]))))
        return all_of(equal), first.offset.shape - later(second.offset.shape)

    def _table(self, base: Atom) -> Atom | None:
        return table_of(base, self._axis)

    @cached_property
    def _rows(self) -> Formula:
        """FALSE also where only the same or an earlier iteration has that row, as with `rows[i]`."""
        rows, later = decide(self._parts[0]), self._instances.algebra.primed(self._axis)
        onward = {(self._axis,): 1, (later,): -1}
        pinned = (each.poly for each in rows.conjuncts() if each.shape is Shape.ZERO)
        return FALSE if any(each.terms == onward and each.constant <= 0 for each in pinned) else rows

    @cached_property
    def _values(self) -> tuple[float, float, int] | None:
        """The least and the greatest gap, and what every gap is a multiple of. None if a size is not constant."""
        gap = self._parts[1]
        if self._rows is FALSE:
            return 1, 0, 1
        return (*gap.bounds(), gap.content or 1) if all(self._sizes) and not gap.constant else None
