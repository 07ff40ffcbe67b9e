"""What keeps two statements of different iterations from running at once: `atomic`, `critical`, `ordered` and locks."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from math import gcd

from maplint.analysis.dependence.loop_carried import LoopCarried
from maplint.analysis.memory.strides import rate
from maplint.analysis.naming import counter_of
from maplint.analysis.openmp.contracts import Contract, directives_of, listed
from maplint.analysis.openmp.thread_counts import has_one_iteration_per_thread
from maplint.analysis.summaries.call_effects import CallEffects
from maplint.analysis.summaries.effects import Summary, held_locks, is_spin_wait
from maplint.analysis.summaries.memory_effects import Location
from maplint.directives import Directive
from maplint.ir import paths
from maplint.ir.instructions import Assign, Binary, Call, Cast, HeaderPhi, Join, Load, MemoryAccess, ObjectAddress
from maplint.ir.nodes import Loop, Region, Value
from maplint.ir.operators import COMPARISONS
from maplint.symbolic.access import base_of
from maplint.symbolic.formula import FALSE, TRUE, Formula, at_least_zero
from maplint.symbolic.polynomial import Poly
from maplint.traversal import reachable

_STATUS_TESTS = COMPARISONS | {"|", "||", "&&"}
_SINK = re.compile(r"\w+\s*(?:([-+])\s*(\d+))?")


class Synchronization:
    """With `unseen_synchronize`, a function whose body is not seen is assumed to be any lock or barrier."""

    def __init__(self, flow: LoopCarried, contract: Contract, calls: CallEffects, unseen_synchronize: bool) -> None:
        self._flow, self._model, self._contract, self._outer = flow, flow.model, contract, contract.loops[0]
        self.calls, self._unseen_synchronize = calls, unseen_synchronize
        self._held: dict[Value, list[Poly | None]] = {}

    def unordered(self, first: Value, second: Value) -> Formula:
        """The condition under which nothing orders `first` and the `second` of a later iteration."""
        if self._exclude_each_other(first, second) or self._is_after_spin_wait(first, second):
            return FALSE
        if any((first.index < barrier) != (second.index < barrier) for barrier in self._barriers):
            return FALSE
        acquired, released = self._ordered_part
        return self._not_waited_for if first.index <= released and acquired <= second.index else TRUE

    def is_guarded(self, value: Value) -> bool:
        return self.unordered(value, value) is not TRUE

    def _exclude_each_other(self, first: Value, second: Value) -> bool:
        if self._is_atomic(first) and self._is_atomic(second):
            return True
        if self._spans_teams:  # and `critical` and locks hold among the threads of one team only
            return False
        if self._criticals(first) & self._criticals(second):
            return True
        locks = [self._locks(each) for each in (first, second)]
        return any(self._may_be_one_lock(one, other) for one in locks[0] for other in locks[1])

    def _regions(self, value: Value) -> list[Region]:
        return [region for region in value.context.regions if region.first >= self._outer.first]

    def _directives(self, value: Value, word: str) -> list[Directive]:
        return [each.directive for each in self._regions(value) if word in each.directive.words]

    @cached_property
    def _spans_teams(self) -> bool:
        around = directives_of(self._outer.context)
        return "distribute" in self._contract.directive.words and all(each.number("num_teams") != 1 for each in around)

    def _is_atomic(self, value: Value) -> bool:
        if isinstance(value, MemoryAccess) and (value.reference.atomic or value.reference.type.atomic):
            return True
        return bool(self._directives(value, "atomic")) and not self.is_copy_out(value)

    def is_copy_out(self, value: Value) -> bool:
        """Whether it is the `v` of `v = x` or `v = x++`, which `atomic` writes as any statement would."""
        copying = (
            each.named("read", "capture") and not each.named("compare") for each in self._directives(value, "atomic")
        )
        if not isinstance(value, Assign) or not any(copying):
            return False
        source = value.source
        while isinstance(source, Cast):
            source = source.source
        return isinstance(source, (Load, HeaderPhi)) or (
            isinstance(source, Assign) and source.context.regions == value.context.regions
        )

    def _criticals(self, value: Value) -> set[tuple[str, ...]]:
        return {listed(directive, "critical") for directive in self._directives(value, "critical")}

    @cached_property
    def _summaries(self) -> dict[Call, Summary]:
        calls = self.calls.calls(self._outer) if self._contract.threads else ()
        return {call: self.calls.summaries.of_call(call) for call in calls}

    def _is_unseen(self, call: Call) -> bool:
        return self._unseen_synchronize and bool(self._summaries[call].unseen)

    def _locks(self, value: Value) -> list[Poly | None]:
        """The addresses of the locks that may be held, with None for an unknown one."""
        if value not in self._held:
            before = [each for each in self._summaries if each.index < value.index]
            before = [each for each in before if not paths.exclusive(each.path, value.path)]
            held = self._held[value] = held_locks(((call, *self._addresses(call)) for call in before), value.path)[0]
            later = (call for call in self._summaries if call.index >= value.index)
            is_released = any(map(self._may_release, later))
            held += [None] * (is_released and any(map(self._is_unseen, before)))
        return self._held[value]

    def _may_release(self, call: Call) -> bool:
        """An unlock returns a status at most, so a call whose result is used as data is none."""
        if not self._is_unseen(call):
            return bool(self._summaries[call].releases)
        return returns_status(call, self._flow.scalars.users)

    def _addresses(self, call: Call) -> tuple[list[Poly | None], list[Poly | None]]:
        """Of the locks that a call takes, and of those that it releases."""

        def address(lock: Location) -> Poly | None:
            pointer = self.calls.pointer(call, lock)
            return self._model.evolution.poly(pointer) if pointer else None

        return list(map(address, self._summaries[call].acquires)), list(map(address, self._summaries[call].releases))

    def _may_be_one_lock(self, one: Poly | None, other: Poly | None) -> bool:
        if one is None or other is None:
            return True
        bases = [base.value if (base := base_of(each)) else None for each in (one, other)]
        objects = {each.variable for each in bases if isinstance(each, ObjectAddress)}
        step = rate(self._model.algebra, one, self._flow.carried.axis)
        inner = one.varies & self._flow.carried.instances.moving & ~self._flow.carried.axis.varies
        each_its_own = one == other and step is not None and bool(step.number) and not inner
        return len(objects) < 2 and not each_its_own

    @cached_property
    def _barriers(self) -> list[int]:
        """The calls at which the threads wait for each other. That works only with one iteration for each thread."""
        unseen = any(map(self._is_unseen, self._summaries)) and has_one_iteration_per_thread(
            self._model, self._contract
        )
        return [call.index for call, each in self._summaries.items() if each.barrier or (unseen and each.unseen)]

    def _is_after_spin_wait(self, first: Value, second: Value) -> bool:
        """Whether the program orders the two itself, by a spin lock, a flag or a compare-and-swap."""
        if all(self._criticals(each) and any(wait.holds(each) for wait in self._waits) for each in (first, second)):
            return False  # they are the polling itself, under different names
        if any(wait.holds(first) or wait.first <= second.index for wait in self._waits):
            return True
        return any(loop.end <= second.index for loop in self._unseen_waits)

    @cached_property
    def _waits(self) -> list[Loop]:
        return [each for each in self._outer.nest()[1:] if is_spin_wait(self._model, each, self.calls.summaries)]

    @cached_property
    def _unseen_waits(self) -> list[Loop]:
        """The inner loops whose test calls an unseen function, which may be trying a lock."""
        tests = (
            call.loop
            for call in self._summaries
            if call.loop and call.path is call.loop.start and self._is_unseen(call)
        )
        return [loop for loop in tests if loop not in self._contract.loops]

    @cached_property
    def _ordering(self) -> list[tuple[int, Directive]]:
        """Each value under an `ordered` directive, by its index."""
        if not (self._contract.directive.named("ordered") or "simd" in self._contract.directive.words):
            return []
        values = self._model.values(self._outer)
        return [(value.index, directive) for value in values for directive in self._directives(value, "ordered")]

    @cached_property
    def _ordered_part(self) -> tuple[int, int]:
        """From the first index on, an iteration runs after all that earlier ones do up to the second."""
        waiting = [index for index, directive in self._ordering if not _posts(directive)]
        posting = [index for index, directive in self._ordering if not _sinks(directive)]
        return min(waiting, default=self._outer.end), max(posting, default=self._outer.end)

    @cached_property
    def _not_waited_for(self) -> Formula:
        """The distances that no chain of `depend(sink: ...)` adds up to."""
        sinks = {sink for _, directive in self._ordering for sink in _sinks(directive)}
        offsets = [[_offset(item) for item in sink] for sink in sinks]
        evolution, level = self._model.evolution, self._contract.loops.index(self._flow.loop)
        counter = counter_of(evolution, self._flow.loop)
        step = evolution.induction_step(counter) if counter else None
        if not offsets or not step or not step.number or any(None in each or len(each) <= level for each in offsets):
            return FALSE
        period = gcd(*((each[level] or 0) // step.constant for each in offsets if not any(each[:level])))
        return at_least_zero(self._model.algebra.mod(self._flow.carried.distance, period) - 1) if period else TRUE


def returns_status(call: Call, users: Mapping[Value, Sequence[Value]]) -> bool:
    """Whether its result is tested at most."""
    copies = reachable(
        list[Value]((call,)), lambda each: (one for one in users.get(each, ()) if isinstance(one, (Assign, Cast)))
    )
    uses = (user for each in copies for user in users.get(each, ()) if user not in copies)
    return all(isinstance(use, Join) or (isinstance(use, Binary) and use.operator in _STATUS_TESTS) for use in uses)


def _sinks(directive: Directive) -> list[tuple[str, ...]]:
    return [clause.items for clause in directive.named("depend", "doacross") if clause.modifier == "sink"]


def _posts(directive: Directive) -> bool:
    return bool(directive.named("depend", "doacross")) and not _sinks(directive)


def _offset(sink: str) -> int | None:
    """1 for `i - 1`."""
    match = _SINK.fullmatch(sink)
    return None if not match else int(match[2] or 0) * (1 if match[1] == "-" else -1)
