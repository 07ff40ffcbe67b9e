"""What an address says of the launch that it was written for: no id runs past an end of its row.

A *pitch* is any longer step in the address, or the gap to the other access. In `t[y * 16 + x]` it keeps `x` below 16,
in `m[y * w + x]` below `w`, and in `t[x] + t[x + 32]` below 32. A witness that broke such a limit would show only
that the launch was too wide.
"""

from collections.abc import Iterator
from math import gcd
from typing import NamedTuple

from maplint.analysis.model import Model
from maplint.analysis.workitems.subscripts import is_query, subscripts, term
from maplint.symbolic.access import Access
from maplint.symbolic.algebra import leaves
from maplint.symbolic.formula import Formula, at_least_zero
from maplint.symbolic.poly import WORK_ITEMS, ZERO, Atom, Form, Monomial, Poly

_LEAST_GROUP = 8  # a loop that steps by less, or a gap of less, is not taken to stand for the size of a group


class _Step(NamedTuple):
    """How far an address moves for each 1 that an id, a counter or a function of them gains."""

    mover: Atom | None  # None for the gap to the other access
    scale: Monomial  # the arguments that multiply it
    size: Poly  # in bytes, without its sign: a number, or made of the launch's sizes


class Rows:
    def __init__(self, model: Model, access: Access, gap: Poly, size_stated: bool, picked: bool) -> None:
        """`picked` says that a test of the local ids, rather than the group's size, limits who makes the accesses."""
        self._element, self._size_stated, self._picked = access.size.constant or 1, size_stated, picked
        self._offset, self._steps = access.offset, _steps(model, access.offset)
        gaps = {} if gap.varies else subscripts(gap)
        self._pitches = [*self._steps, *(_Step(None, scale, _unsigned(size)) for scale, size in gaps.items() if size)]

    def limits(self) -> Iterator[Formula]:
        yield from self._above_start()
        for scale in dict.fromkeys(step.scale for step in self._steps):
            row = [step for step in self._steps if step.scale == scale]
            for pitch in self._pitches:
                if pitch.scale == scale:
                    yield from (limit for step in row for limit in self._below_number(step, pitch, row))
                elif (length := term(pitch.scale, 1).exactly(term(scale, 1))) is not None:
                    yield from self._below_argument(
                        row, length * gcd(pitch.size.content, pitch.size.constant, self._element)
                    )

    def _above_start(self) -> Iterator[Formula]:
        """An id that counts down, as `x` does in `m[y * w + 1 - x]`, stops at the start of its row."""
        column = subscripts(self._offset)[()].part(WORK_ITEMS)
        rows = self._offset.part(WORK_ITEMS) - column
        if rows and any(
            len(each) == 1 and is_query(each[0], "local_id") and step < 0 for each, step in column.terms.items()
        ):
            yield at_least_zero(self._offset - rows)

    def _below_number(self, step: _Step, pitch: _Step, row: list[_Step]) -> Iterator[Formula]:
        """The pitch is the author's own, so only an id gives way to it. A loop that passes it is a fault."""
        dimension = self._free_dimension(step)
        if dimension is None or step.size.terms or pitch is step:
            return
        groups = [each for each in row if _is_group(each, dimension) and each is not step]
        starts = [each for each in groups if each.mover and is_query(each.mover, "group_start")]
        if pitch not in starts and self._is_longer(pitch, step, dimension, groups):
            yield at_least_zero(pitch.size - _reach([step, *starts]) - 1)

    def _free_dimension(self, step: _Step) -> int | None:
        """That of an id whose range only the launch sets, or of a part of one such as `me / 4`."""
        atom = step.mover
        if atom and atom.form in (Form.FLOOR, Form.DIVIDE) and atom.args[1].number:
            atom = atom.args[0].atom
        free = atom and is_query(atom, "group_id" if self._size_stated else "local_id")
        return atom.data.dimension if atom and free else None

    def _is_longer(self, pitch: _Step, step: _Step, dimension: int, groups: list[_Step]) -> bool:
        """Whether a pitch is long enough to hold a row of work-items."""
        if pitch.size.terms:  # a size of the launch in another dimension, which the host matches this one to
            return all(atom.data.dimension != dimension for atom in leaves([pitch.size]))
        times, rest = divmod(pitch.size.constant, step.size.constant)
        if pitch.mover is None:
            is_global = any(each.mover and is_query(each.mover, "group_start") for each in groups)
            return not (self._size_stated or self._picked or is_global or rest or times % _LEAST_GROUP)
        tiled = any(each.mover and is_query(each.mover, "group_id") for each in groups)
        may_be_flat = tiled or (dimension > 0 and not groups)  # as a group of 32 by 4 is
        return times >= (2 if pitch.mover.varies & WORK_ITEMS or self._size_stated or may_be_flat else _LEAST_GROUP)

    def _below_argument(self, row: list[_Step], length: Poly) -> Iterator[Formula]:
        """The pitch is the host's, which leaves room for whole pixels, and for the loops that move on by them."""
        ids = [step for step in row if step.mover and is_query(step.mover, "local_id", "group_id", "group_start")]
        if ids:
            pixel = min((step.size.constant for step in ids if not step.size.terms), default=self._element)
            loops = (step for step in row if step.mover and step.mover.form is Form.AXIS)
            onward = [step for step in loops if step.size.terms or step.size.constant >= pixel]
            yield at_least_zero(length - _reach([*ids, *onward]) - pixel)


def _steps(model: Model, offset: Poly) -> list[_Step]:
    """One for each mover. That of `y` in `y * (w + 2)` is its longest."""
    found: dict[Atom, _Step] = {}
    for scale, subscript in sorted(subscripts(offset).items(), key=lambda each: len(each[0])):
        for atom in (atom for atom in subscript.atoms() if atom.varies):
            mover, size = atom, subscript.divide(Poly.of(atom))[0]
            if is_query(atom, "group_start") and not subscript.varies & 1 << atom.data.dimension:  # no global id
                group, length = (
                    model.evolution.query(name, atom.data.dimension) for name in ("group_id", "local_size")
                )
                mover, size = group.atom or atom, size * length
            if not size.varies:
                found[atom] = _Step(mover, scale, _unsigned(size))
    return list(found.values())


def _unsigned(size: Poly) -> Poly:
    return -size if next(iter(size.terms.values()), size.constant) < 0 else size


def _is_group(step: _Step, dimension: int) -> bool:
    atom = step.mover
    return atom is not None and is_query(atom, "group_id", "group_start") and atom.data.dimension == dimension


def _reach(steps: list[_Step]) -> Poly:
    return sum((Poly.of(step.mover) * step.size for step in steps if step.mover), ZERO)
