"""Recovers the rows of a flattened array from an address, so that no id runs past the end of its row.

A *stride* is any longer step in the address, or the gap to the other access. In `t[y * 16 + x]` it keeps `x` below 16,
in `m[y * w + x]` below `w`, and in `t[x] + t[x + 32]` below 32. A witness that broke such a limit would show only
that the launch was too wide.
"""

from collections.abc import Iterator
from functools import cache, partial
from math import gcd
from typing import NamedTuple

from maplint.analysis.gpu.memory.subscripts import is_query, subscripts, term
from maplint.analysis.model import Model
from maplint.symbolic.access import Access
from maplint.symbolic.algebra import leaves
from maplint.symbolic.formula import Formula, at_least_zero
from maplint.symbolic.polynomial import LOCAL_IDS, WORK_ITEMS, ZERO, Atom, Form, Monomial, Poly

_MIN_GROUP = 8  # a loop that steps by less, or a gap of less, does not show the size of a group

Gaps = tuple[tuple[Monomial, Poly], ...]  # each in bytes, after the arguments that scale it


class _Step(NamedTuple):
    """A term of an address, which is `counter * size * scale`."""

    kind: str  # the name of an id; "part" of a local id, as `me / 4` is; "loop"; "other"; or the fixed "gap"
    counter: Poly
    size: Poly  # in bytes, without its sign: a number, or made of the launch's sizes
    scale: Monomial  # arguments
    dimension: int | None = None


class Rows:
    """The limits of a kernel's accesses. Unrolled code has many that differ only in what does not vary."""

    def __init__(self, model: Model, size_stated: bool) -> None:
        self._size_stated, self._steps, self._limits = size_stated, cache(partial(_steps, model)), cache(self._of_steps)

    def limits(self, access: Access, gaps: Gaps = (), for_launch: bool = False) -> list[Formula]:
        """`gaps` lead to another access. Limits `for_launch` restrict all the other accesses too."""
        moving, element = access.offset.part(access.address.varies), access.size.constant or 1
        return [*self._limits(moving, element, access.writes, gaps), *_above_start(access, for_launch)]

    def _of_steps(self, moving: Poly, element: int, writes: bool, gaps: Gaps) -> list[Formula]:
        return list(_Delinearization(self._steps(moving), element, writes, gaps, self._size_stated).limits())


class _Delinearization:
    def __init__(self, steps: list[_Step], element: int, writes: bool, gaps: Gaps, size_stated: bool) -> None:
        self._steps, self._element, self._writes = steps, element, writes
        self._gaps, self._size_stated = gaps, size_stated

    def limits(self) -> Iterator[Formula]:
        strides = [*self._steps, *(_Step("gap", ZERO, size, scale) for scale, size in self._gaps)]
        free = ("group_id",) if self._size_stated else ("local_id", "part")
        for scale in dict.fromkeys(step.scale for step in self._steps):
            row = [step for step in self._steps if step.scale == scale]
            for stride in strides:
                if stride.scale == scale:
                    ids = (step for step in row if step.kind in free and not step.size.terms and step is not stride)
                    yield from (limit for step in ids for limit in self._below_number(step, stride, row))
                    yield from self._within_block(stride, row)
                elif arguments := term(stride.scale, 1).exactly(term(scale, 1)):
                    yield from self._below_argument(row, stride, arguments)

    def _below_number(self, step: _Step, stride: _Step, row: list[_Step]) -> Iterator[Formula]:
        """A constant stride limits the launch. A loop that passes it is a fault, whatever the launch."""
        kinds = {each.kind: each for each in row if each.dimension == step.dimension}
        whole = [step, kinds["group_start"]] if "group_start" in kinds else [step]
        if step.dimension is not None:  # as in `me + k * get_local_size(0)`, where the group covers a row in turns
            turns = (each for each in row if each.kind == "loop" and each.size.terms and each is not stride)
            whole += (each for each in turns if all(is_query(atom, "local_size") for atom in each.size.atoms()))
        if stride not in whole and self._is_row_length(stride, step, set(kinds)):
            yield at_least_zero(stride.size - _reach(whole) - 1)

    def _within_block(self, stride: _Step, row: list[_Step]) -> Iterator[Formula]:
        """In `out[group * 512 + f(local ids)]` each group has a block of 512. Only a load's loop may leave it."""
        block = stride.size.number or 0
        if stride.kind == "group_id" and block >= _MIN_GROUP * self._element and not self._size_stated:
            local = [step for step in row if step.counter.varies and not step.counter.varies & ~LOCAL_IDS]
            local += (step for step in row if step.kind == "loop" and self._writes and local)
            yield at_least_zero(stride.size - _reach([step for step in local if (step.size.number or 0) < block]) - 1)

    def _is_row_length(self, stride: _Step, step: _Step, kinds: set[str]) -> bool:
        """Whether a stride is long enough for a row of work-items. `kinds` are the ids of their dimension."""
        if stride.size.terms:  # the host matches the group's size in one dimension to that in another
            return all(atom.query.dimension != step.dimension for atom in leaves([stride.size]))
        times, rest = divmod(stride.size.constant, step.size.constant)
        if stride.kind == "gap":
            return not (self._size_stated or "group_start" in kinds or rest or times % _MIN_GROUP)
        # As a group of 32 by 4 is.
        may_be_narrow = "group_id" in kinds or (step.dimension and "group_start" not in kinds)
        return times >= (2 if stride.counter.varies & WORK_ITEMS or may_be_narrow else _MIN_GROUP)

    def _below_argument(self, row: list[_Step], stride: _Step, arguments: Poly) -> Iterator[Formula]:
        """The host chooses a stride that leaves room for whole pixels, and for the loops that step by them."""
        element = self._element
        if ids := [step for step in row if step.counter.varies & WORK_ITEMS]:
            length = arguments * gcd(stride.size.content, stride.size.constant, element)  # `2 * y * w` has rows of `w`
            pixel = min((step.size.constant for step in ids if not step.size.terms), default=element)
            loops = [step for step in row if step.kind == "loop" and (step.size.terms or step.size.constant >= pixel)]
            yield at_least_zero(length - _reach([*ids, *loops]) - pixel)


def _above_start(access: Access, for_launch: bool) -> Iterator[Formula]:
    """An id that counts down, as `x` does in `m[y * w + 1 - x]`, stops at the start of its row.

    The `y` of `m[y * (w - 1) + x]` may only seem to, so it says nothing of the launch.
    """
    terms = access.address.terms
    falling = (each for each, factor in terms.items() if factor < 0 and len(each) == 1)
    scaled = {atom for each, factor in terms.items() if for_launch and factor > 0 and len(each) > 1 for atom in each}
    if any(is_query(atom, "local_id") and atom not in scaled for (atom,) in falling):
        offset = access.offset
        if rows := offset.part(WORK_ITEMS) - subscripts(offset)[()].part(WORK_ITEMS):
            yield at_least_zero(offset - rows)


def gaps_in(distance: Poly) -> Gaps:
    """The fixed parts of the distance between two accesses. After `if (ok) at += w`, one is the row of `w`."""
    if not distance.varies:
        return tuple((scale, _unsigned(size)) for scale, size in subscripts(distance).items() if size)
    choices = (atom for atom in distance.atoms() if atom.form is Form.SELECT)
    jumps = ((atom.args[0] - atom.args[1]) * distance.divide(Poly.of(atom))[0] for atom in choices)
    return tuple(dict.fromkeys(gap for jump in jumps if not jump.varies for gap in gaps_in(jump) if gap[0]))


def _steps(model: Model, offset: Poly) -> list[_Step]:
    """One for each id and counter. That of `y` in `y * (w + 2)` is its longest."""
    found, query = dict[Atom, _Step](), model.evolution.query
    for scale, subscript in sorted(subscripts(offset).items(), key=lambda each: len(each[0])):
        for atom in (atom for atom in subscript.atoms() if atom.varies):
            (kind, dimension), counter = _kind(atom), Poly.of(atom)
            size = _unsigned(subscript.divide(counter)[0])
            if kind == "group_start" and dimension is not None and not subscript.varies & 1 << dimension:
                kind, counter, size = "group_id", query("group_id", dimension), size * query("local_size", dimension)
            if atom.form is Form.RECURRENCE and (advance := _advance(model, atom)):
                kind, counter, size = "loop", Poly.of(model.evolution.axis(atom.phi.loop)), size * advance
            if not size.varies:
                found[atom] = _Step(kind, counter, size, scale, dimension)
    return list(found.values())


def _advance(model: Model, counter: Atom) -> int | None:
    """The 8 of `if (i < n) i += 8`."""
    gain = model.evolution.unrolled(counter.phi.loop, 1).poly(Poly.of(counter)).atom
    if gain is None or gain.form is not Form.SELECT or all(gain.args):
        return None
    return _unsigned(gain.args[0] + gain.args[1]).number


def _kind(atom: Atom) -> tuple[str, int | None]:
    if atom.form is Form.QUERY:
        return atom.query.name, atom.query.dimension
    whole = atom.args[0].atom if atom.form in (Form.FLOOR, Form.DIVIDE) and atom.args[1].number else None
    if whole and is_query(whole, "local_id"):
        return "part", whole.query.dimension
    return "loop" if atom.form is Form.AXIS else "other", None


def _unsigned(size: Poly) -> Poly:
    return -size if next(iter(size.terms.values()), size.constant) < 0 else size


def _reach(steps: list[_Step]) -> Poly:
    return sum((step.counter * step.size for step in steps), ZERO)
