"""The model of an outlined function: which values differ between threads, and what a load of shared memory reads."""

from collections import defaultdict
from collections.abc import Hashable
from enum import Enum, auto
from functools import cache, cached_property
from typing import NamedTuple

from maplint.analysis.gpu.races.barrier_intervals import Intervals
from maplint.analysis.gpu.uniformity.propagation import Bytes, Uniformity
from maplint.analysis.model import Model
from maplint.analysis.openmp.regions.constructs import BY_ONE_THREAD, FORKS, TASKS, Construct, around, innermost
from maplint.analysis.openmp.regions.outlining import outline
from maplint.analysis.summaries.program import Program
from maplint.datatypes import Space
from maplint.frontend import syntax
from maplint.ir.instructions import Allocation, Call, CallSite, GroupCall, Load, Store
from maplint.ir.nodes import Effect, Function, Loop, Value, Variable
from maplint.symbolic.alias import Aliases
from maplint.symbolic.dependence_query import Instances
from maplint.symbolic.memory import Memory
from maplint.symbolic.polynomial import WORK_ITEMS, Poly
from maplint.symbolic.scalar_evolution import ScalarEvolution
from maplint.targets import Cpu


def ids_at(value: Value) -> int:
    return sum({each.ids for each in around(value, *FORKS)})


def is_private_in(root: Hashable, fork: Construct) -> bool:
    """Whether each of a fork's threads has its own of an object."""
    if isinstance(root, Variable):
        return root.per_thread or (not root.static and (root.first >= fork.first or fork.orphaned))
    return isinstance(root, Allocation) and root.index > fork.first


class Content(Enum):
    OWN = auto()  # no other thread writes it
    STEADY = auto()  # the fork does not write it
    PUBLISHED = auto()  # it is written only on the other side of a barrier
    CONTESTED = auto()  # another thread may write it at any time


class _Loaded(NamedTuple):
    content: Content
    ids: int  # along which it differs even at one address
    fork: Construct | None = None


class SharedLoads:
    def __init__(self, function: Function, model: Model) -> None:
        self._aliases = Aliases(function)
        self.of = cache(self._classify)
        self._intervals = cache(lambda fork: Intervals(model, Space.GLOBAL, fork.barriers))
        self._writers = defaultdict[Hashable, list[Store | Call]](list)
        for each in function.effects:
            if isinstance(each, Store) or (isinstance(each, Call) and each.callee.effect >= Effect.ARGUMENTS):
                for pointer in [each.address] if isinstance(each, Store) else each.arguments:
                    roots = self._aliases.origin(pointer).roots if pointer.type.element else ()
                    for root in (root for root in roots if isinstance(each, Store) or isinstance(root, Variable)):
                        self._writers[root].append(each)

    def _classify(self, load: Load) -> _Loaded:
        roots, forks = self._aliases.origin(load.address).roots, around(load, *FORKS)
        own = [each for each in forks if any(is_private_in(root, each) for root in roots)]
        ids, shared = sum({each.ids for each in own}), [each for each in forks if each not in own]
        writers = [each for root in roots for each in self._writers[root] if _may_write(each, load)]
        if steady := next((fork for fork in shared if not any(map(fork.holds, writers))), None):
            return _Loaded(Content.STEADY, ids, steady)
        shared = [each for each in shared if not each.orphaned or each.barriers]
        if not shared:
            return _Loaded(Content.OWN, ids)
        intervals = self._intervals(shared[0]).intervals
        mine = {key for key in intervals(load) if not isinstance(key, Loop) or key.first > shared[0].first}
        inside = list(filter(shared[0].holds, writers))
        nearest_first = sorted(inside, key=lambda each: abs(each.index - load.index))
        if all(mine.isdisjoint(intervals(each)) for each in nearest_first):
            return _Loaded(Content.PUBLISHED, ids)
        user = _runner(load)
        if len(shared) == 1 and user and user.kind in BY_ONE_THREAD and all(_runner(each) is user for each in inside):
            return _Loaded(Content.OWN, ids)
        return _Loaded(Content.CONTESTED, ids_at(load))


def _runner(value: Value) -> Construct | None:
    return innermost(value, *FORKS, *TASKS, *BY_ONE_THREAD)


def _may_write(writer: Store | Call, load: Load) -> bool:
    mine, theirs = load.reference.field, writer.reference.field if isinstance(writer, Store) else None
    return not (mine and theirs and mine is not theirs and mine.record is theirs.record and not mine.record.union)


class _TeamUniformity(Uniformity):
    def __init__(self, function: Function, constructs: list[Construct], loads: SharedLoads) -> None:
        self._loads = loads
        self._shared_out = {loop: each for each in constructs if each.kind != "simd" for loop in each.loops}
        super().__init__(function, WORK_ITEMS)

    def _transfer(self, value: Value) -> int:
        return super()._transfer(value) & ids_at(value) if value.context.regions else 0

    def _leaving(self, loop: Loop) -> int:
        return self.wide if loop in self._shared_out else super()._leaving(loop)

    def _loaded(self, load: Load, wanted: Bytes) -> int:
        return self.wide if load.reference.atomic else self.of(load.address) | self._loads.of(load).ids


class _TeamMemory(Memory):
    def __init__(self, evolution: ScalarEvolution, loads: SharedLoads) -> None:
        super().__init__(evolution, evolution.aliases, evolution.axis)
        self._loads = loads

    def content(self, load: Load) -> Poly:
        is_contested = self._loads.of(load).content is Content.CONTESTED
        return self._values.opaque(load) if is_contested else super().content(load)

    def _latest(self, load: Load) -> Value:
        fork = self._loads.of(load).fork
        return fork.memory if fork else super()._latest(load)

    def _is_private(self, load: Load) -> bool:
        return self._loads.of(load).content is not Content.PUBLISHED

    def _stored(self, store: Store, load: Load, address: Poly) -> Poly | None:
        """Past the end of a fork, it is not known which thread stored last."""
        is_inside = all(each in load.context.regions for each in around(store, *FORKS))
        return super()._stored(store, load, address) if is_inside else None


class _UndisturbedMemory(Memory):
    """As a thread sees it while no other runs, which can be so up to the next barrier."""

    def _call_hits(self, call: CallSite, load: Load) -> bool:
        return isinstance(call, GroupCall) or super()._call_hits(call, load)


class TeamModel(Model):
    def __init__(self, written: syntax.Function, cpu: Cpu, program: Program) -> None:
        function, self.constructs = outline(written, program)
        super().__init__(function, cpu, program=program)
        self.loads = SharedLoads(function, self)
        self.instances = cache(lambda moving: Instances(self.algebra, moving))
        self.uniformity = _TeamUniformity(function, self.constructs, self.loads)
        self.evolution.spread = self.uniformity.spread
        self.evolution.memory = _TeamMemory(self.evolution, self.loads)
        self.undisturbed = _UndisturbedMemory(self.evolution, self.evolution.aliases, self.evolution.axis)

    @cached_property
    def forks(self) -> list[Construct]:
        return [each for each in self.constructs if each.kind in FORKS]

    def id_in(self, fork: Construct) -> Poly:
        return self.evolution.query("group_id" if fork.kind == "teams" else "local_id", fork.dimension)

    def size_of(self, fork: Construct) -> Poly:
        return self.evolution.query("num_groups" if fork.kind == "teams" else "local_size", fork.dimension)
