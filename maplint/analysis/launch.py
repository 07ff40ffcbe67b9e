"""The launches that a kernel was plainly written for: the only ones that a witness may use."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from math import prod

from maplint.analysis.model import Model
from maplint.ir.nodes import Op
from maplint.symbolic.algebra import Substitution
from maplint.symbolic.formula import Formula, all_of, at_least_zero
from maplint.symbolic.poly import LOCAL_IDS, Atom, Form, Poly, number

Size = tuple[int, int, int]

_USUAL: dict[int, Sequence[tuple[int, ...]]] = {
    0: [()],
    1: [(64,), (256,), (32,), (16,), (8,), (4,), (2,)],
    2: [(8, 8), (16, 16), (4, 4), (2, 2)],
    3: [(4, 4, 4), (8, 8, 4), (2, 2, 2)],
}
GROUPS = 4


@dataclass(frozen=True, slots=True)
class Launch:
    local: Size
    groups: Size


class Launches:
    def __init__(self, model: Model, stated: Size | None, single: bool) -> None:
        """`single` says that the attributes make it a task for one work-item, unless it asks for an id."""
        self._model, self.stated = model, stated
        queries = [value.data for value in model.function.values if value.op is Op.QUERY]

        def asked(*names: str) -> list[int]:
            return [d for d in range(3) if any(each.name in names and each.dimension in (d, None) for each in queries)]

        self._local, self._grouped = asked("local_id", "global_id"), asked("global_id", "group_id")
        if not stated and asked("local_id"):  # the groups are one wide wherever it does not tell work-items apart
            self._local = asked("local_id")
        if not self._local and not self._grouped and not (single or model.function.loops):
            self._local = [0]  # with no loop either, it is no task that does all the work alone

    @cached_property
    def plausible(self) -> list[Launch]:
        """A small one and a large one, with which every array that all work-items index is long enough."""
        groups: Size = tuple(GROUPS if d in self._grouped else 1 for d in range(3))  # type: ignore[assignment]
        if self.stated:
            sizes = [tuple(size if d in self._local else 1 for d, size in enumerate(self.stated))]
        else:
            shapes = (
                (*(dict(zip(self._local, shape, strict=True)).get(d, 1) for d in range(3)),)
                for shape in _USUAL[len(self._local)]
            )
            sizes = list(filter(self._fits, shapes))
            sizes = sizes[:2] if len(sizes) > 1 and prod(sizes[1]) > prod(sizes[0]) else sizes[:1]
        return [Launch(size, groups) for size in sizes]  # type: ignore[arg-type]

    def _fits(self, size: tuple[int, ...]) -> bool:
        values = Substitution(self._model.algebra, lambda atom: self._corner(atom, size))
        for index, length in self._subscripts:
            room = values.poly(length - index - 1).number
            if room is not None and room < 0:
                return False
        return True

    @cached_property
    def _subscripts(self) -> list[tuple[Poly, Poly]]:
        poly, spread = self._model.evolution.poly, self._model.evolution.spread
        return [
            (poly(index), poly(length))
            for value in self._model.effects
            if value.op <= Op.STORE and value.data.bounds and spread[value.args[1].index] & LOCAL_IDS
            if not self._model.domains.of(value.path, None).varies & LOCAL_IDS
            for index, length in value.data.bounds
        ]

    @staticmethod
    def _corner(atom: Atom, size: tuple[int, ...]) -> Poly | None:
        if atom.form is Form.QUERY and atom.data.name in ("local_id", "local_size"):
            return number(size[atom.data.dimension] - (atom.data.name == "local_id"))
        return number(0) if atom.form is Form.AXIS else None

    def sized(self, launch: Launch) -> Substitution:
        """Puts a launch's numbers for the sizes, and the group's id for its start."""
        evolution = self._model.evolution

        def choose(atom: Atom) -> Poly | None:
            if atom.form is not Form.QUERY:
                return None
            name, d = atom.data
            local, groups = launch.local[d], launch.groups[d]
            sizes = {"local_size": local, "num_groups": groups, "global_size": local * groups, "global_offset": 0}
            if name in sizes or (local if name == "local_id" else groups) == 1:
                return number(sizes.get(name, 0))
            return evolution.query("group_id", d) * local if name == "group_start" else None

        return Substitution(self._model.algebra, choose)

    def ids(self, launch: Launch) -> Iterator[tuple[Poly, int]]:
        """Each id that can differ, the local ones first, with how many values it takes."""
        for (name, sizes), d in product((("local_id", launch.local), ("group_id", launch.groups)), range(3)):
            if sizes[d] > 1:
                yield self._model.evolution.query(name, d), sizes[d]

    def inside(self, launch: Launch) -> Formula:
        return all_of(at_least_zero(-each + (count - 1)) for each, count in self.ids(launch))

    def name(self, launch: Launch, values: Substitution) -> str:
        """The work-item that a witness gives, by its global id, or its local one where there is one group."""
        sized, dimensions = self.sized(launch), max([0, *self._local, *self._grouped]) + 1
        ids = [values.poly(sized.poly(self._model.evolution.query("global_id", d))).constant for d in range(dimensions)]
        return str(ids[0]) if dimensions == 1 else f"({', '.join(map(str, ids))})"
