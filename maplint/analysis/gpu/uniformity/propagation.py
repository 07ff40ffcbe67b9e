"""Along which ids each value of a kernel may vary, after LLVM's uniformity analysis (Rosemann, Moll and Hack, 2021).

Everything starts uniform, and variation spreads from the ids and the atomics to a fixed point, in three ways:
- data: an operand varies;
- sync: a test that varies chooses among the inputs of a select or a phi;
- temporal: work-items leave a loop at different times, so its exit values vary though it was uniform inside.

A value that does not vary is proven uniform among the work-items that compute it together. Shared memory read at a
uniform address is uniform, as in any kernel without races. Private memory is followed member by member.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property, reduce
from operator import or_

from maplint.analysis.dependence.scalars import is_memory, tests_on
from maplint.datatypes import Sort, Space
from maplint.ir import paths
from maplint.ir.instructions import (
    Aggregate,
    Assign,
    AssumeAligned,
    Binary,
    Call,
    Cast,
    ExitPhi,
    Extract,
    GroupCall,
    ImageRead,
    Insert,
    Join,
    LaunchQuery,
    Load,
    MemoryDef,
    ObjectAddress,
    Phi,
    PointerAdd,
    PureCall,
    Restrict,
    Select,
    Store,
    Unknown,
    strip_copies,
)
from maplint.ir.nodes import Function, Loop, Path, Query, Value
from maplint.symbolic.alias import Aliases, is_private
from maplint.symbolic.polynomial import GROUP_IDS, LOCAL_IDS, WORK_ITEMS

_PLAIN = {Assign, Restrict, AssumeAligned, Cast, Binary, PointerAdd, PureCall, ImageRead, Aggregate}
_WHOLE = (0, 1 << 60)
_IDS = {"local_id": LOCAL_IDS, "global_id": WORK_ITEMS, "group_id": GROUP_IDS}
_FIRST_DIMENSION = 0b001_001  # of the group's id, and of the local one

Bytes = tuple[int, int]


class Uniformity:
    def __init__(self, function: Function, wide: int) -> None:
        """`wide` holds the ids that can differ at all."""
        self._function, self.wide = function, wide
        self._aliases = Aliases(function)
        self.spread = [0] * len(function.values)
        self._loops = [0] * len(function.loops)
        self._steps: dict[Path, int] = {}
        self._cells: dict[tuple[Hashable, Bytes], int] = {}
        self._causes: dict[Hashable, list[Value]] = {}
        self._nearest: dict[int, Value] = {}  # by the id of a list of causes
        self._solve()

    def of(self, value: Value) -> int:
        return self.spread[value.index] if value.index >= 0 else 0

    @cached_property
    def everything(self) -> int:
        """The ids along which anything varies."""
        return reduce(or_, (self.of(value) for value in self._function.values if isinstance(value, LaunchQuery)), 0)

    def _solve(self) -> None:
        spread, changed = self.spread, True
        looks_back = bool(self._function.loops or self._private_writers)
        while changed:
            changed = False
            self._steps.clear()
            self._cells.clear()
            for value in self._function.values:
                if type(value) in _PLAIN:
                    axes = 0
                    for operand in value.operands:
                        if operand.index >= 0:
                            axes |= spread[operand.index]
                else:
                    axes = self._transfer(value)
                if axes & ~spread[value.index]:
                    spread[value.index] |= axes
                    changed = looks_back
            self._steps.clear()
            for loop in self._function.loops:
                axes = self.wide if loop.irreducible else self._leaving(loop)
                changed |= axes != self._loops[loop.number]
                self._loops[loop.number] = axes

    def _leaving(self, loop: Loop) -> int:
        axes = self._loops[loop.number]
        for way in loop.exits:
            axes |= self.between(way, loop.start)
        return axes

    def _transfer(self, value: Value) -> int:
        match value:
            case LaunchQuery(query=Query(name, int(dimension))):
                return _IDS.get(name, 0) & self.wide & _FIRST_DIMENSION << dimension
            case LaunchQuery(query=Query(name), dimension=Value() as chosen):
                return _IDS.get(name, 0) & self.wide | self.of(chosen)
            case Load():
                return self._loaded(value, _WHOLE)
            case Extract():
                return self._part(value.whole, (value.offset, value.offset + (value.type.size or 1)))
            case GroupCall():
                return self.wide & GROUP_IDS if value.callee.uniform else self.wide
            case Call() | Unknown():
                return self.wide
        if isinstance(value, Store) or is_memory(value):
            return 0
        axes = self._choice(value)
        for operand in value.inputs if isinstance(value, Join) else value.operands:
            axes |= self.of(operand)
        return axes

    def _choice(self, value: Value) -> int:
        """The variation that comes from the path by which a join is reached: sync and temporal divergence."""
        if isinstance(value, ExitPhi):
            return self.leaving(value.exited)
        if isinstance(value, Select):
            return 0 if _identity(value.then) == _identity(value.otherwise) else self.of(value.test)
        axes = 0
        if isinstance(value, Phi) and len({_identity(each) for each in value.inputs}) > 1:
            since = paths.common(value.paths)
            for way in value.paths:
                axes |= self.between(way, since)
        return axes

    def leaving(self, loop: Loop) -> int:
        """The ids along which work-items may leave a loop at different times, or by different exits."""
        return self._loops[loop.number]

    def between(self, path: Path, since: Path | None) -> int:
        """The ids along which it may differ whether work-items that took one path go on to take another."""
        if since is None:
            if path not in self._steps:
                self._steps[path] = self._step(path) | self.between(path.parent, None) if path.parent else 0
            return self._steps[path]
        axes = 0
        for step in paths.steps(path, since):
            axes |= self._step(step)
        return axes

    def _step(self, step: Path) -> int:
        if step.test:
            return self.of(step.test)
        if loop := step.enters or step.leaves:
            return self.leaving(loop)
        axes = 0 if step.alternatives else self.wide
        for way in step.alternatives:
            axes |= self.between(way, step.parent)
        return axes

    @cached_property
    def _private_writers(self) -> dict[Hashable, list[MemoryDef]]:
        found = defaultdict(list)
        for value in self._function.values:
            if isinstance(value, MemoryDef):
                pointers = (
                    [value.address]
                    if isinstance(value, Store)
                    else [a for a in value.arguments if a.type.sort is Sort.POINTER]
                )
                if not isinstance(value, Store) or value.reference.type.space in (Space.PRIVATE, Space.GENERIC):
                    for root in (root for pointer in pointers for root in self._aliases.origin(pointer).roots):
                        found[root if is_private(root) else None].append(value)
        return found

    def writers(self, load: Load) -> Iterator[Value]:
        """What may have written the private memory that a load reads."""
        roots = self._aliases.origin(load.address).roots
        if load.type.space is Space.PRIVATE and not all(map(is_private, roots)):
            roots = frozenset(self._private_writers)
        elif any(map(self._aliases.escapes, filter(is_private, roots))):
            yield from (each for each in self._private_writers.get(None, ()) if isinstance(each, Store))
        for root in roots:
            yield from self._private_writers.get(root, ()) if root is None or is_private(root) else ()

    def _loaded(self, load: Load, wanted: Bytes) -> int:
        if is_source(load):
            return self.wide
        axes = self.of(load.address)
        if load.type.space not in (Space.PRIVATE, Space.GENERIC):
            return axes | self.wide & GROUP_IDS * (load.type.space is Space.LOCAL)
        start = _offset(load.address)
        cell = _WHOLE if start is None else (start + wanted[0], start + min(wanted[1], load.size.constant or wanted[1]))
        key = self._aliases.origin(load.address).roots, cell
        if key not in self._cells:
            self._cells[key] = 0
            for writer in self.writers(load):
                self._cells[key] |= self._written(writer, cell)
        return axes | self._cells[key]

    def _written(self, writer: Value, cell: Bytes) -> int:
        if not isinstance(writer, Store):
            return self.wide
        start, size = _offset(writer.address), writer.size.constant
        if start is not None and size and (start >= cell[1] or start + size <= cell[0]):
            return 0
        wanted = _WHOLE if start is None or cell is _WHOLE else (max(0, cell[0] - start), cell[1] - start)
        whole = strip_copies(_object(writer.address))
        control = self.between(
            writer.path, whole.path if isinstance(whole, ObjectAddress) and whole.path.parent else None
        )
        return control | self.of(writer.address) | self._part(writer.value, wanted)

    def _part(self, value: Value, wanted: Bytes, joins: set[Value] | None = None) -> int:
        """How some bytes of a struct or a vector vary. `joins` are those that have been counted."""
        value = strip_copies(value)
        if wanted is _WHOLE or not self.of(value):
            return self.of(value)
        if isinstance(value, Load):
            return self._loaded(value, wanted)
        if isinstance(value, Insert):
            inside: bool = value.offset < wanted[1] and wanted[0] < value.offset + (value.part.type.size or 1)
            covers = value.offset <= wanted[0] and wanted[1] <= value.offset + (value.part.type.size or 0)
            return (0 if covers else self._part(value.whole, wanted, joins)) | self.of(value.part) * inside
        if isinstance(value, Join):
            joins = set() if joins is None else joins
            if value in joins:
                return 0
            joins.add(value)
            return reduce(or_, (self._part(each, wanted, joins) for each in value.inputs), self._choice(value))
        if not isinstance(value, Aggregate):
            return self.of(value)
        axes = 0
        for start, part in zip(value.offsets, value.parts, strict=True):
            if start < wanted[1] and wanted[0] < start + (part.type.size or wanted[1]):
                axes |= self._part(part, (max(0, wanted[0] - start), wanted[1] - start))
        return axes

    def causes(self, value: Value) -> list[Value]:
        """The values that make one differ within a group. Loads that only differ by what was stored share one list."""
        key: Hashable = value
        if isinstance(value, Load) and not any(self.of(each) & LOCAL_IDS for each in value.data_operands):
            key = value.type.space, self._aliases.origin(value.address).roots
        if key not in self._causes:
            self._causes[key] = [each for each in dict.fromkeys(self.sources(value)) if self.of(each) & LOCAL_IDS]
        return self._causes[key]

    def nearest_cause(self, value: Value) -> Value | None:
        """The one that comes before it in the shortest chain from a source."""
        if is_source(value) or value not in self._distances:
            return None
        causes, distances = self.causes(value), self._distances
        if id(causes) not in self._nearest:
            self._nearest[id(causes)] = next(each for each in causes if distances.get(each) == distances[value] - 1)
        return self._nearest[id(causes)]

    @cached_property
    def _distances(self) -> dict[Value, int]:
        """From the nearest source. One search serves all values, since a report has a chain for each."""
        varying = [value for value in self._function.values if self.of(value) & LOCAL_IDS]
        alike, effects = defaultdict[int, list[Value]](list), defaultdict[Value, list[int]](list)
        for value in varying:
            for cause in () if id(causes := self.causes(value)) in alike else causes:
                effects[cause].append(id(causes))
            alike[id(causes)].append(value)
        distances = dict.fromkeys(filter(is_source, varying), 0)
        for cause in (queue := list(distances)):
            reached = [each for group in effects[cause] for each in alike.pop(group, ()) if each not in distances]
            distances |= dict.fromkeys(reached, distances[cause] + 1)
            queue += reached
        return distances

    def sources(self, value: Value) -> list[Value]:
        """All that decides a value: its operands, the tests on the path to it, and the stores to private memory."""
        found = list(value.data_operands)
        if isinstance(value, Phi):
            since = paths.common(value.paths)
            found += [test for way in value.paths for test in tests_on(way, since)]
        elif isinstance(value, ExitPhi):
            found += exit_tests(value.exited)
        elif isinstance(value, Load) and value.type.space in (Space.PRIVATE, Space.GENERIC):
            found += [
                cause for each in self.writers(value) for cause in (*each.data_operands, *tests_on(each.path, None))
            ]
        return found


def is_source(value: Value) -> bool:
    """Whether it may differ between work-items whatever its operands are."""
    if isinstance(value, Load):
        return value.reference.atomic or (value.type.volatile and value.type.space is Space.GLOBAL)
    return isinstance(value, (LaunchQuery, Call, GroupCall, Unknown))


def exit_tests(loop: Loop) -> list[Value]:
    """The tests that decide when a loop is left."""
    return [test for way in loop.exits for test in tests_on(way, loop.start)]


def _identity(value: Value) -> object:
    return strip_copies(value) if value.constant is None else value.constant


def _object(pointer: Value) -> Value:
    pointer = strip_copies(pointer)
    return _object(pointer.pointer) if isinstance(pointer, PointerAdd) else pointer


def _offset(pointer: Value) -> int | None:
    """How far into a variable an address is, if that is a constant."""
    pointer = strip_copies(pointer)
    if not isinstance(pointer, PointerAdd):
        return 0 if isinstance(pointer, ObjectAddress) else None
    start, index, size = _offset(pointer.pointer), pointer.count.constant, pointer.size.constant
    return None if start is None or index is None or size is None else start + index * size


def wide_ids(local_size: Sequence[int | None] | None) -> int:
    """The ids that can differ between work-items: none in a dimension that the group is one wide in."""
    flat = sum(1 << dimension for dimension, size in enumerate(local_size or ()) if size == 1)
    return WORK_ITEMS & ~flat
