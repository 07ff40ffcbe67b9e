"""The launches that a kernel was plainly written for: the only ones that a witness may use."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from math import prod

from maplint.analysis.model import Model
from maplint.datatypes import Space
from maplint.ir.nodes import Op, Query, Value
from maplint.symbolic.algebra import Substitution, leaves
from maplint.symbolic.formula import Formula, all_of, at_least_zero
from maplint.symbolic.poly import LOCAL_IDS, Atom, Form, Poly, number

Size = tuple[int, int, int]

_USUAL_SHAPES: dict[int, Sequence[tuple[int, ...]]] = {  # by the number of dimensions, the likeliest first
    0: [()],
    1: [(64,), (256,), (32,), (16,), (8,), (4,), (2,)],
    2: [(8, 8), (16, 16), (4, 4), (2, 2)],
    3: [(4, 4, 4), (8, 8, 4), (2, 2, 2)],
}
_LARGE_SHAPES: dict[int, Sequence[tuple[int, ...]]] = {  # the first is past any device
    0: [()],
    1: [(2048,), (1024,), (512,), (256,), (128,)],
    2: [(64, 64), (32, 32), (16, 16)],
    3: [(16, 16, 16), (8, 8, 8), (8, 8, 4)],
}
_NAMING = (Op.ASSIGN, Op.CAST)
GROUPS = 4  # in each dimension


@dataclass(frozen=True, slots=True)
class Launch:
    local: Size
    groups: Size


def _size(length: Callable[[int], int]) -> Size:
    return length(0), length(1), length(2)


def is_query(atom: Atom, *names: str) -> bool:
    return atom.form is Form.QUERY and atom.data.name in names


class Launches:
    def __init__(self, model: Model, stated: Size | None, runs_tasks: bool) -> None:
        """`runs_tasks` says that on this device, a kernel which asks for no id is one work-item."""
        self._model, self.stated, self._runs_tasks = model, stated, runs_tasks
        self._sized: dict[Launch, Substitution] = {}

    @cached_property
    def _queries(self) -> set[Query]:
        """The ids and sizes that the kernel uses. One that it only gives a name does not count."""
        function = self._model.function
        used = {branch.test for branch in function.branches}
        used.update(each for value in function.values if value.op not in _NAMING for each in value.args)
        for value in reversed(function.values):
            if value.op in _NAMING and value in used:
                used.update(value.args)
        return {value.data for value in used if value and value.op is Op.QUERY}

    def _asked(self, *names: str) -> list[int]:
        return [d for d in range(3) if any((name, each) in self._queries for name in names for each in (d, None))]

    @cached_property
    def _wide(self) -> list[int]:
        """The dimensions in which a group has several work-items."""
        if self._asked("local_id") and not self.stated:  # it tells them apart wherever there are several
            return self._asked("local_id")
        if self._asked("local_id", "global_id", "group_id"):
            return self._asked("local_id", "global_id")
        return [0] if prod(self.stated or ()) > 1 or self._only_counts() else []

    def _only_counts(self) -> bool:
        """Whether a kernel with no ids just changes one fixed cell. Any that does more is a task for one work-item."""
        cells = [self._model.access(each) for each in self._model.effects if each.op <= Op.STORE and each.data.listed]
        is_fixed = len({each.address for each in cells}) == 1 and not cells[0].offset.terms
        return is_fixed and not self._runs_tasks and not self._model.function.loops

    @cached_property
    def _grouped(self) -> list[int]:
        """The dimensions in which there are several groups. One whose id picks no data is not among them."""
        asked = self._asked("global_id", "group_id")
        if len(asked) < 2:
            return asked
        shared = [each for each in self._model.effects if each.op <= Op.STORE and each.data.type.space is Space.GLOBAL]
        used, written = self._picking(shared), self._picking([each for each in shared if each.op is Op.STORE])
        # One group spans a dimension along which its work-items share out a row, and reduce it to one result.
        spanned = [d for d in self._asked("local_id") if written and d not in written]
        return [d for d in asked if (d in used or d in self._asked("global_id")) and d not in spanned] or asked

    def _picking(self, accesses: list[Value]) -> set[int]:
        atoms = leaves(self._model.access(each).address for each in accesses)
        return {atom.data.dimension for atom in atoms if is_query(atom, "group_id", "group_start")}

    @cached_property
    def is_open_ended(self) -> bool:
        """Whether the kernel is blind to how many groups there are, so that a witness may use as many as it needs."""
        return not self._asked("global_size", "num_groups")

    @cached_property
    def plausible(self) -> list[Launch]:
        """A small one and a large one, with which every array that all work-items index is long enough."""
        groups, stated = _size(lambda d: GROUPS if d in self._grouped else 1), self.stated
        if stated:
            return [Launch(_size(lambda d: stated[d] if d in self._wide else 1), groups)]
        sizes = list(filter(self._fits, map(self._shaped, _USUAL_SHAPES[len(self._wide)])))
        huge, *large = map(self._shaped, _LARGE_SHAPES[len(self._wide)])
        if sizes and not self._fits(huge):  # the one that fills the arrays is the likeliest to be meant
            sizes[1:] = [size for size in large if self._fits(size) and size != sizes[0]]
        return [Launch(size, groups) for size in sizes[:2] if prod(size) >= prod(sizes[0])]

    def _shaped(self, shape: tuple[int, ...]) -> Size:
        return _size(lambda d: shape[self._wide.index(d)] if d in self._wide else 1)

    def _fits(self, size: Size) -> bool:
        def corner(atom: Atom) -> Poly | None:
            if is_query(atom, "local_id", "local_size"):
                return number(size[atom.data.dimension] - (atom.data.name == "local_id"))
            return number(0) if atom.form is Form.AXIS else None

        last = Substitution(self._model.algebra, corner)
        return all((last.poly(room).number or 0) >= 0 for room in self._room)

    @cached_property
    def _room(self) -> set[Poly]:
        """The elements that are left beyond each subscript that all of a group use."""
        poly, spread = self._model.evolution.poly, self._model.evolution.spread
        return {
            poly(length) - poly(index) - 1
            for value in self._model.effects
            if value.op <= Op.STORE and value.data.bounds and spread[value.args[1].index] & LOCAL_IDS
            if not self._model.domains.of(value.path, None).varies & LOCAL_IDS
            for index, length in value.data.bounds
        }

    def sized(self, launch: Launch) -> Substitution:
        """Puts a launch's numbers for the sizes, and the group's id for its start."""

        def choose(atom: Atom) -> Poly | None:
            if atom.form is not Form.QUERY:
                return None
            name, d = atom.data
            local, groups = launch.local[d], launch.groups[d]
            sizes = {"local_size": local, "num_groups": groups, "global_size": local * groups, "global_offset": 0}
            if name in sizes or (local if name == "local_id" else groups) == 1:
                return number(sizes.get(name, 0))
            return self._model.evolution.query("group_id", d) * local if name == "group_start" else None

        if launch not in self._sized:
            self._sized[launch] = Substitution(self._model.algebra, choose)
        return self._sized[launch]

    def ids(self, launch: Launch) -> Iterator[tuple[Poly, int]]:
        """Each id that can differ, the local ones first, with how many values it takes."""
        for (name, sizes), d in product((("local_id", launch.local), ("group_id", launch.groups)), range(3)):
            if sizes[d] > 1:
                yield self._model.evolution.query(name, d), sizes[d]

    def inside(self, launch: Launch, open_ended: int) -> Formula:
        """That a work-item is one of the launch's. There may be any number of groups along the `open_ended` ids."""
        bounded = ((each, count) for each, count in self.ids(launch) if not each.varies & open_ended)
        return all_of(at_least_zero(-each + (count - 1)) for each, count in bounded)

    def name(self, launch: Launch, values: Substitution) -> str:
        """The work-item that a witness gives, by its global id."""
        sized, dimensions = self.sized(launch), max([0, *self._wide, *self._grouped]) + 1
        ids = [values.poly(sized.poly(self._model.evolution.query("global_id", d))).constant for d in range(dimensions)]
        return str(ids[0]) if dimensions == 1 else f"({', '.join(map(str, ids))})"
