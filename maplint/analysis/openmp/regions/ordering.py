"""What orders two accesses apart from barriers and task waits: `atomic`, `critical`, locks, and flags."""

from functools import cache, cached_property

from maplint.analysis.dependence.scalars import tests_on
from maplint.analysis.openmp.contracts import listed
from maplint.analysis.openmp.regions.constructs import Construct, around
from maplint.analysis.openmp.regions.team_model import Content, TeamModel, is_private_in
from maplint.analysis.openmp.synchronization import returns_status
from maplint.analysis.summaries.call_effects import CallEffects
from maplint.analysis.summaries.effects import Summaries, held_locks
from maplint.analysis.summaries.memory_effects import Location
from maplint.datatypes import Sort
from maplint.facts import Condition
from maplint.ir import paths
from maplint.ir.instructions import Call, Join, Load, MemoryAccess, ObjectAddress, Phi, Store
from maplint.ir.nodes import Path, Value
from maplint.symbolic.access import base_of
from maplint.symbolic.polynomial import Poly
from maplint.traversal import reachable

_LOCK_ARGUMENTS = 2  # at most: a pool and a number
_Lock = Poly | None  # its address, if that is known


def is_atomic(value: Value) -> bool:
    is_marked = isinstance(value, MemoryAccess) and (value.reference.atomic or value.reference.type.atomic)
    return is_marked or bool(around(value, "atomic"))


class Ordering:
    def __init__(self, model: TeamModel) -> None:
        self._model, self.effects = model, CallEffects(model)
        self.calls = [each for each in model.effects if isinstance(each, Call) and each.context.regions]
        self._summaries = {each: self.effects.summaries.of_call(each) for each in self.calls}
        self._locking = [call for call, each in self._summaries.items() if each.acquires or each.releases]
        self.flushes = [each for each in self.calls if each.callee.name == "omp flush"]
        self._unseen = list(filter(self.is_unseen, self.calls))
        self._held, self._polled, self._signals = cache(self._locks), cache(self._polled_on), cache(self._signals_in)
        self.doubted: dict[Condition, Call] = {}

    def waits(self, call: Call) -> bool:
        return self._summaries[call].barrier or self._summaries[call].waits

    def is_unseen(self, call: Call) -> bool:
        """Whether it could synchronize for all that is known. A lock or a barrier returns a status at most."""
        if not self._summaries[call].unseen or call.type.sort not in (Sort.VOID, Sort.INTEGER, Sort.BOOL):
            return False
        return call.type.sort is Sort.VOID or returns_status(call, self._users)

    @cached_property
    def _users(self) -> dict[Value, list[Value]]:
        found: dict[Value, list[Value]] = {}
        for value in self._model.function.values:
            for operand in () if isinstance(value, Join) else value.data_operands:
                found.setdefault(operand, []).append(value)
        return found

    def unless(self, call: Call, does: str, is_usual: bool) -> Condition:
        condition = Condition(f"unless `{call.callee.name}`, whose body was not seen, {does}", is_usual)
        self.doubted[condition] = call
        return condition

    def ask_other_files(self, condition: Condition) -> None:
        if call := self.doubted.get(condition):
            Summaries(self._model.program, record=True).of_call(call)

    def doubts(self, first: Value, second: Value, scope: Construct) -> tuple[Condition, ...]:
        """That both stand between two unseen calls, which could take and release a lock."""
        calls = [each for each in self._unseen if scope.holds(each) and len(each.arguments) <= _LOCK_ARGUMENTS]

        def taken(end: Value) -> Call | None:
            released = {each.path for each in calls if each.index > end.index}
            before = (each for each in reversed(calls) if each.index < end.index and each.path in released)
            return next((each for each in before if paths.extends(end.path, each.path)), None)

        lock = taken(first)
        return (self.unless(lock, "takes a lock", is_usual=True),) if lock and taken(second) else ()

    def orders(self, first: Value, second: Value, fork: Construct, scopes: tuple[Construct, Construct]) -> bool:
        """Only what each does within its scope protects it."""
        if self._exclude_each_other(first, second, fork, scopes):
            return True
        return self._is_signalled(first, second, fork) or self._is_signalled(second, first, fork)

    def _exclude_each_other(
        self, first: Value, second: Value, fork: Construct, scopes: tuple[Construct, Construct]
    ) -> bool:
        if is_atomic(first) and is_atomic(second):
            return True
        if fork.kind == "teams":  # `critical` and locks hold among the threads of one team only
            return False
        if self.criticals(first, scopes[0]) & self.criticals(second, scopes[1]):
            return True
        mine, theirs = self._held(first, scopes[0]), self._held(second, scopes[1])
        mine = [each for each in mine if not (scopes == (fork, fork) and _is_private(each, fork))]
        return any(_may_be_one_lock(one, other) for one in mine for other in theirs)

    @staticmethod
    def criticals(value: Value, scope: Construct) -> set[tuple[str, ...]]:
        return {listed(each.directive, "critical") for each in around(value, "critical") if each.first > scope.first}

    def is_guarded(self, value: Value, scope: Construct) -> bool:
        return is_atomic(value) or bool(self.criticals(value, scope) or self._held(value, scope))

    def _locks(self, value: Value, scope: Construct) -> list[_Lock]:
        before = (each for each in self._locking if scope.first < each.index < value.index)
        calls = (self._operations(each) for each in before if not paths.exclusive(each.path, value.path))
        return held_locks(calls, value.path)[0]

    def _operations(self, call: Call) -> tuple[Call, list[_Lock], list[_Lock]]:
        def address(lock: Location) -> _Lock:
            pointer = self.effects.pointer(call, lock)
            return self._model.evolution.poly(pointer) if pointer else None

        summary = self._summaries[call]
        return call, list(map(address, summary.acquires)), list(map(address, summary.releases))

    def _is_signalled(self, before: Value, after: Value, fork: Construct) -> bool:
        """Whether one thread may announce that it is past `before`, and another wait for that on its way to `after`."""
        signals = [each for each in self._signals(fork) if each is before or _may_follow(each, before)]
        if not signals:
            return False
        loops = (each for each in self._model.function.loops if fork.first < each.first and each.end <= after.index)
        ways = [
            after.path,
            *(way for each in loops if not paths.exclusive(each.start, after.path) for way in each.exits),
        ]
        polled = [each for way in ways for each in self._polled(way, fork)]
        if any(self._receives(each, signal, fork) for each in polled for signal in signals):
            return True
        taken = (each for each in self._locking if fork.holds(each) and self._summaries[each].acquires)
        return any(isinstance(each, Call) for each in signals) and any(_may_follow(after, each) for each in taken)

    def _receives(self, poll: Load | Call, signal: Store | Call, fork: Construct) -> bool:
        """A flag that is set and read under different guards is itself raced on, and orders nothing."""
        if isinstance(poll, Call) or isinstance(signal, Call):
            return isinstance(poll, Call)
        origin = self._model.evolution.aliases.origin
        if origin(poll.address).roots.isdisjoint(origin(signal.address).roots):
            return False
        is_plain = not (self.is_guarded(poll, fork) and self.is_guarded(signal, fork))
        return is_plain or self._exclude_each_other(poll, signal, fork, (fork, fork))

    def _signals_in(self, fork: Construct) -> list[Store | Call]:
        """The stores that another thread may rely on, and the releases of locks that were held across a barrier."""
        stores = (each for each in fork.within(self._model.effects) if isinstance(each, Store))
        found: list[Store | Call] = [each for each in stores if self.is_synchronized(each, fork)]
        for call in (each for each in self._locking if fork.holds(each) and self._summaries[each].releases):
            since = max((each.index for each in fork.barriers if each.index < call.index), default=fork.first)
            earlier = [each for each in self._locking if since < each.index and _may_follow(call, each)]
            taken = [lock for each in earlier for lock in self._operations(each)[1]]
            if not all(any(_may_be_one_lock(a, b) for b in taken) for a in self._operations(call)[2]):
                found.append(call)
        return found

    def is_synchronized(self, access: MemoryAccess, fork: Construct) -> bool:
        """Whether the source shows that other threads are meant to use the place at the same time."""
        return any(map(fork.holds, self.flushes)) or access.reference.type.volatile or self.is_guarded(access, fork)

    def _polled_on(self, way: Path, fork: Construct) -> list[Load | Call]:
        """What other threads change, and decides whether a path is taken."""

        def causes(value: Value) -> list[Value]:
            joined = (
                (test for each in value.paths for test in tests_on(each, fork.start.path))
                if isinstance(value, Phi)
                else ()
            )
            is_own = isinstance(value, Load) and self._model.loads.of(value).content is Content.OWN
            kept = self._kept.get(value.data_operands[0], ()) if is_own else ()
            return list(filter(fork.holds, (*value.data_operands, *joined, *kept)))

        found: list[Load | Call] = []
        for each in reachable(tests_on(way, fork.start.path), causes):
            if isinstance(each, Load) and self._model.loads.of(each).content is Content.CONTESTED:
                found += [each] * self.is_synchronized(each, fork)
            elif isinstance(each, Call) and each in self._locking:
                found.append(each)
        return found

    @cached_property
    def _kept(self) -> dict[Value, list[Value]]:
        """What is stored in each variable that lives in memory."""
        found: dict[Value, list[Value]] = {}
        for each in self._model.effects:
            if isinstance(each, Store) and isinstance(each.address, ObjectAddress):
                found.setdefault(each.address, []).append(each.value)
        return found


def _may_follow(later: Value, earlier: Value) -> bool:
    """In one thread, and in one iteration of the loops around both."""
    sections = [around(each, "section", "task")[-1:] for each in (later, earlier)]
    is_elsewhere = all(sections) and sections[0] != sections[1]
    return later.index > earlier.index and not is_elsewhere and not paths.exclusive(later.path, earlier.path)


def _is_private(lock: _Lock, fork: Construct) -> bool:
    base = base_of(lock) if lock else None
    return base is not None and isinstance(base.value, ObjectAddress) and is_private_in(base.value.variable, fork)


def _may_be_one_lock(one: _Lock, other: _Lock) -> bool:
    if one is None or other is None:
        return True
    bases = [base.value if (base := base_of(each)) else None for each in (one, other)]
    objects = {each.variable for each in bases if isinstance(each, ObjectAddress)}
    return len(objects) < 2 and not (one - other).number
