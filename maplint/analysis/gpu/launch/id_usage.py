"""Launch constraints that follow from the ids that a kernel uses."""

from collections.abc import Iterable, Iterator
from functools import cached_property, reduce
from operator import or_

from maplint.analysis.gpu.launch.constraints import Constraint, Source, on_sizes
from maplint.analysis.gpu.memory.subscripts import is_query
from maplint.analysis.model import Model
from maplint.datatypes import Space
from maplint.ir.instructions import (
    Assign,
    Binary,
    Cast,
    GroupCall,
    ImageRead,
    LaunchQuery,
    MemoryAccess,
    MemoryOperation,
    Store,
)
from maplint.ir.nodes import Function, Query, Value
from maplint.symbolic.algebra import leaves
from maplint.symbolic.polynomial import LOCAL_IDS, WORK_ITEMS, Form, Poly
from maplint.traversal import reachable

_PORTABLE_GROUP = 256  # work-items, which every GPU allows


class IdUsage:
    def __init__(self, model: Model) -> None:
        self._model, self._queries = model, _live_queries(model.function)
        self.group_calls = {each.callee.name for each in model.effects if isinstance(each, GroupCall)}

    def used(self, *names: str) -> list[int]:
        """The dimensions in which the kernel uses one of these ids or sizes."""
        named = {query.dimension for query in self._queries} - {None}
        found = {query.dimension for query in self._queries if query.name in names}
        # A loop over the dimensions covers those that the kernel names elsewhere.
        return [d for d in range(3) if d in found or (None in found and (d in named or not named))]

    @cached_property
    def has_ids(self) -> bool:
        return bool(self.used("local_id", "global_id", "group_id"))

    @cached_property
    def _addresses(self) -> list[Poly]:
        return [self._model.access(each).address for each in self._model.effects if isinstance(each, MemoryAccess)]

    @cached_property
    def _tests(self) -> list[Poly]:
        return [self._model.evolution.poly(each.test) for each in self._model.function.branches if each.test]

    @cached_property
    def indices(self) -> list[Poly]:
        """The addresses, and what else picks the work: the coordinates in images, and the arguments of calls."""
        others = (each for each in self._model.function.values if isinstance(each, (MemoryOperation, ImageRead)))
        operands = (part for each in others if not isinstance(each, MemoryAccess) for part in each.data_operands)
        return [*self._addresses, *map(self._model.evolution.poly, operands)]

    @cached_property
    def grouped_dimensions(self) -> set[int]:
        """Those whose group id it uses other than times the group's size, which only spells out a global id."""
        stored = (self._model.evolution.poly(each.value) for each in self._model.effects if isinstance(each, Store))
        polys = [*self._addresses, *stored, *self._tests]
        ids = {atom.query.dimension for atom in leaves(polys) if is_query(atom, "group_id")}
        return ids.intersection(self.used("group_id"))

    @cached_property
    def only_bounded(self) -> int:
        """The parts of global ids that are in no address, in a kernel that divides its work along another dimension.

        All the groups, or all the work-items, along such an id would do the same work. So would the groups of a kernel
        that works by local ids, and uses the global one only to single out a work-item.
        """
        working = reduce(or_, (each.varies for each in self._addresses), 0) & WORK_ITEMS
        named = sum(1 << d for d in self.used("local_id")) | sum(8 << d for d in self.used("group_id", "num_groups"))
        dimensions = (1 << d | 8 << d for d in self.used("global_id"))
        idle = sum(ids for ids in dimensions if working & ~ids) & ~working & ~named
        repeated = sum(8 << d for d in self.used("global_id") if working & 1 << d and self._only_singles_out(d))
        return idle & ~((working | named) >> 3 & LOCAL_IDS) | repeated & ~named

    def _only_singles_out(self, dimension: int) -> bool:
        """Whether all uses of a global id are such as `id == 0`."""
        values = self._model.function.values
        queries = (each for each in values if isinstance(each, LaunchQuery) and each.query.name == "global_id")
        ids: set[Value] = {each for each in queries if each.query.dimension in (dimension, None)}
        for value in values:
            if isinstance(value, (Assign, Cast)) and not ids.isdisjoint(value.operands):
                ids.add(value)
        users = (each for each in values if each not in ids and not ids.isdisjoint(each.operands))
        return ids.isdisjoint(each.test for each in self._model.function.branches) and all(
            isinstance(each, Binary) and each.operator in ("==", "!=") and each.right.constant is not None
            for each in users
        )

    def works_by_groups(self, dimension: int) -> bool:
        """Whether the local id and the group's id pick the work, and never the global id that they make up."""
        local, group = (self._model.evolution.query(name, dimension).atom for name in ("local_id", "group_id"))
        ids = 1 << dimension | 8 << dimension

        def is_global_id(poly: Poly) -> bool:
            if any(atom.varies & ids and is_query(atom, "group_start") for atom in poly.atoms()):
                return True
            mine, ours = ({frozenset(term) - {each} for term in poly.terms if each in term} for each in (local, group))
            return not mine.isdisjoint(ours)  # as in `group * 64 + me`

        polys = _with_parts(self.indices, ids)
        return any(each.varies & ids for each in self.indices) and not any(map(is_global_id, polys))

    def _only_flattens(self, dimension: int) -> bool:
        """Whether a local id only goes into `y * get_local_size(0) + x`, which is written to suit any shape."""
        if not dimension or dimension in self.used("global_id"):
            return False
        me = self._model.evolution.query("local_id", dimension).atom
        polys = _with_parts([*self.indices, *self._tests], 1 << dimension)
        terms = [term for poly in polys for term in poly.terms if me in term]
        return bool(terms) and all(any(is_query(atom, "local_size") for atom in term) for term in terms)

    def constraints(self, runs_tasks: bool) -> Iterator[Constraint]:
        """A launch extends only along the ids that tell its work-items apart.

        A kernel with no ids is a single work-item if loops or arguments pick its elements instead, or if the device
        `runs_tasks`.
        """

        def flat(name: str, extended: list[int], source: Source) -> Iterator[Constraint]:
            return on_sizes(self._model.algebra, name, "==", [int(d not in extended) for d in range(3)], source)

        accesses = (each for each in self._model.effects if isinstance(each, MemoryAccess))
        values = [each for each in accesses if each.reference.type.space is not Space.PRIVATE]
        is_serial = (
            not self.has_ids and not self.group_calls and any(self._model.access(a).offset.terms for a in values)
        )
        is_task = runs_tasks or is_serial
        wide = self.used("local_id", "global_id") if self.has_ids or is_task else [0]
        grouped = self.used("global_id", "group_id")
        yield from flat("local_size", wide, Source.UNUSED_IDS)
        yield from flat("num_groups", grouped, Source.UNUSED_IDS)
        addresses = [self._model.access(each).address for each in values if each.reference.type.space is Space.LOCAL]
        if len(wide) > 1:
            indexing = {atom.query.dimension for atom in leaves(addresses) if is_query(atom, "local_id")}
            yield from flat("local_size", self._cooperating(indexing) or wide, Source.COOPERATION)
        # Each group has its own local memory, so a global id can index it only in the first.
        atoms = (atom for address in addresses for atom in address.atoms())
        moving = {atom.query.dimension for atom in atoms if is_query(atom, "group_id", "group_start")}
        several = [d for d in grouped if d not in moving or d in self.used("group_id", "num_groups")]
        yield from flat("num_groups", several, Source.COOPERATION)

    def _cooperating(self, indexing: set[int]) -> list[int]:
        """The dimensions whose local id indexes local memory or decides a branch, or else is used at all."""
        found = [d for d in self.used("local_id") if not indexing or d in indexing or self._is_tested(d)] or [*indexing]
        found = [d for d in found if 0 not in found or not self._only_flattens(d)]
        return [0, *found] if found and self._has_lanes_in_rows else found

    @property
    def _has_lanes_in_rows(self) -> bool:
        """Sub-groups lie along the first dimension, unless a store to local memory shows it to be one wide."""
        model = self._model
        stores = (
            each for each in model.effects if isinstance(each, Store) and each.reference.type.space is Space.LOCAL
        )
        return "get_sub_group_local_id" in self.group_calls and all(
            (model.access(each).address.varies | model.domains.of(each.path, None).varies) & 1 for each in stores
        )

    def _is_tested(self, dimension: int) -> bool:
        ids = ({atom.varies for atom in leaves([test]) if atom.form is Form.QUERY} for test in self._tests)
        return any(1 << dimension in each and 8 << dimension not in each for each in ids)

    def divided_ids(self) -> Iterator[Constraint]:
        """`get_local_id(0) % 32` is written for groups that are at least 32 wide."""
        algebra, poly = self._model.algebra, self._model.evolution.poly
        for value in self._model.function.values:
            if not isinstance(value, Binary) or value.operator not in ("%", "/") or not (size := value.right.constant):
                continue
            if 0 < size <= _PORTABLE_GROUP and (me := poly(value.left).atom) and is_query(me, "local_id"):
                least = [size * (d == me.query.dimension) for d in range(3)]
                yield from on_sizes(algebra, "local_size", ">=", least, Source.ID_TESTS)

    def tested_ids(self) -> Iterator[Constraint]:
        """`if (me < 32)` is written for a group that has a work-item 32."""
        evolution = self._model.evolution
        for branch in self._model.function.branches:
            if branch.keyword != "if" or not branch.test or not evolution.spread[branch.test.index] & LOCAL_IDS:
                continue
            for literal in evolution.test(branch.test).literals():
                test = literal.poly
                if branch.loop and not any(atom.form is Form.AXIS for atom in test.atoms()):
                    test = evolution.unrolled(branch.loop, 0).poly(test)  # as in `for (s = 128; s; s /= 2) if (me < s)`
                me = (-test.shape).atom or test.shape.atom
                if me and is_query(me, "local_id"):
                    size = min(abs(test.constant) + (2 if (-test.shape).atom else 1), _PORTABLE_GROUP)
                    least = [size * (d == me.query.dimension) for d in range(3)]
                    yield from on_sizes(self._model.algebra, "local_size", ">=", least, Source.ID_TESTS)


def _with_parts(polys: list[Poly], ids: int) -> Iterable[Poly]:
    """With those inside them that vary along some ids. A division by a size may leave only the group's id."""

    def parts(poly: Poly) -> Iterator[Poly]:
        for atom in (each for each in poly.atoms() if each.varies & ids):
            yield from () if atom.form is Form.DIVIDE and atom.args[1].terms else atom.args

    return reachable(polys, parts)


def _live_queries(function: Function) -> set[Query]:
    """Without those that only feed variables which nothing reads."""
    live = {value.path.test for value in function.values} | {branch.test for branch in function.branches}
    live.update(each for loop in function.loops for phi in loop.phis for each in phi.operands)
    for value in reversed(function.values):
        if value in live or not isinstance(value, (Assign, Cast, Binary)):
            live.update(value.operands)
    return {value.query for value in live if isinstance(value, LaunchQuery)}
