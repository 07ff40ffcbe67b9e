"""What a call does: a summary of its callee, from the library table, from its body, or from another file."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from maplint.analysis import variable_uses
from maplint.analysis.model import Model
from maplint.analysis.summaries.certain_accesses import CertainAccesses
from maplint.analysis.summaries.memory_effects import Location, MemoryEffect
from maplint.analysis.summaries.program import Program
from maplint.frontend import syntax
from maplint.frontend.syntax import Kind, Storage
from maplint.ir import paths
from maplint.ir.instructions import Call, Load, MemoryAccess, Parameter, Store
from maplint.ir.nodes import Effect, Loop, Path, Value, Variable
from maplint.library import LibraryFunction
from maplint.results import SummaryKey
from maplint.symbolic.access import base_of
from maplint.symbolic.alias import is_private
from maplint.symbolic.polynomial import Form

_Lock = TypeVar("_Lock")
_COPYING = (Kind.BLOCK, Kind.DECLARE, Kind.ASSIGN, Kind.VARIABLE, Kind.CAST, Kind.RETURN)
_WAITING = ("barrier", "taskwait", "for", "sections", "single", "scope")


class Summary(NamedTuple):
    accesses: tuple[MemoryEffect, ...] = ()
    acquires: tuple[Location, ...] = ()  # the locks that it may still hold when it returns
    releases: tuple[Location, ...] = ()  # those that it may release and did not take
    barrier: bool = False
    state: tuple[str, ...] = ()  # the library functions with hidden state that it may call with no synchronization
    unseen: tuple[str, ...] = ()  # the functions that it reaches, itself included, of which nothing is known
    guesses: tuple[str, ...] = ()  # of the parser, in the other files that it comes from
    waits: bool = False  # it may hold an OpenMP barrier of the team that calls it, or a `taskwait`
    wraps: str = ""  # the function whose result it returns, if that is all that it does

    def dumps(self) -> str:
        return json.dumps(self)

    @staticmethod
    def loads(text: str) -> "Summary":
        accesses, acquires, releases, barrier, state, unseen, guesses, *flags = json.loads(text)
        effects = tuple(map(MemoryEffect.from_json, accesses))
        locks = (tuple(Location(*each) for each in listed) for listed in (acquires, releases))
        return Summary(effects, next(locks), next(locks), barrier, tuple(state), tuple(unseen), tuple(guesses), *flags)


class Summaries:
    """Unless `record` is set, other files are asked only for the certain accesses of their functions."""

    def __init__(self, program: Program, record: bool = False) -> None:
        self._program, self._record = program, record
        self._known: dict[syntax.Function, Summary] = {}

    def of_call(self, call: Call) -> Summary:
        callee = call.callee
        if callee.library:
            unsafe = () if callee.library.thread_safe else (callee.name,)
            return _of_library(callee.library, call.arguments)._replace(state=unsafe)
        if callee.effect is Effect.ANYTHING:
            return self.of_function(callee.function) if callee.function else Summary(unseen=(callee.name,))
        changes = (MemoryEffect(Location(each), True) for each in range(len(call.arguments)))
        return Summary((MemoryEffect(Location(), False), *(changes if callee.effect is Effect.ARGUMENTS else ())))

    def of_function(self, function: syntax.Function) -> Summary:
        if function not in self._known:
            self._known[function] = Summary()  # a recursive call adds no effect of its own
            self._known[function] = self._compute(function) or Summary(unseen=(function.name,))
        return self._known[function]

    def _compute(self, function: syntax.Function) -> Summary | None:
        if function.defined:
            model = self._program.model(function)
            return _Body(model, self).summary() if model else None
        if function.system:
            return None
        answers = self._program.imports.ask(SummaryKey("effects", function.name), self._record)
        answers = answers or self._program.imports.ask(SummaryKey("accesses", function.name), not self._record)
        return Summary.loads(answers[0]) if answers else None


def _of_library(function: LibraryFunction, arguments: Sequence[Value]) -> Summary:
    is_empty = any(each.constant == 0 for position, each in enumerate(arguments) if position == function.size)
    variadic = range(max((0, *function.reads)) + 1, len(arguments)) if function.variadic else ()
    accesses = [MemoryEffect(Location(each), False) for each in (*function.reads, *variadic)]
    accesses += (MemoryEffect(Location(each, offset=0), True, certain=int(not is_empty)) for each in function.writes)
    scanned = variadic if function.variadic == "scan" else ()
    accesses += (MemoryEffect(Location(each), True) for each in (*function.may_write, *scanned))
    lock = (Location(0, offset=0),)
    return Summary(
        tuple(accesses),
        acquires=lock if function.sync in ("lock", "try lock") else (),
        releases=lock if function.sync == "unlock" else (),
        barrier=function.sync == "barrier",
    )


def static_location(program: Program, variable: Variable) -> Location:
    declared, place = variable.origin.value, variable.origin.place
    is_external = isinstance(declared, syntax.Variable) and declared.external
    return Location(None, variable.name, "" if is_external else f"{program.imports.unit}:{place.line}:{place.column}")


def is_shared_between_threads(access: MemoryAccess) -> bool:
    """Whether its type or its operation shows that other threads may use the same place at the same time."""
    reference = access.reference
    return reference.atomic or reference.type.atomic or reference.type.volatile


def is_spin_wait(model: Model, loop: Loop, summaries: Summaries) -> bool:
    """Whether a loop repeats until another thread has done something."""

    def polls(value: Value) -> bool:
        if isinstance(value, Load) and is_shared_between_threads(value):
            return True
        if isinstance(value, Call) and value.path is loop.start and summaries.of_call(value).acquires:
            return True
        directives = (each.directive for each in value.context.regions if each.first >= loop.first)
        return any(not {"flush", "atomic", "critical"}.isdisjoint(each.words) for each in directives)

    return not model.evolution.counting(loop).limits and any(map(polls, model.values(loop)))


def held_locks(
    calls: Iterable[tuple[Call, Sequence[_Lock], Sequence[_Lock]]], at: Path | None = None
) -> tuple[list[_Lock], list[_Lock]]:
    """From the locks that each call takes and releases: those that may be held at the end, and those only released.

    A lock is dropped if it is released on every path from where it was taken, or on every path to `at`.
    """
    held: list[tuple[_Lock, Path, list[Path]]] = []  # each with where it is taken, and where released
    unmatched = []
    for call, acquires, releases in calls:
        for lock in releases:
            if taken := [each for each in held if each[0] == lock] or held:  # two loads of its address may differ
                taken[-1][2].append(call.path)
            else:
                unmatched.append(lock)
        held = [each for each in held if not any(way and paths.always_reaches(way, each[2]) for way in (each[1], at))]
        held += ((lock, call.path, []) for lock in acquires)
    return [lock for lock, _, _ in held], unmatched


def _wrapped(function: syntax.Function) -> str:
    """The `g` of `int f(void) { return g(); }`, where the result may pass through local variables."""
    nodes = list(variable_uses.walk([function.body.block])) if function.body and function.brief else []
    work = [each for each in nodes if each.kind not in _COPYING or (each.kind is Kind.ASSIGN and each.value)]
    is_local = all(each.storage is Storage.AUTOMATIC for each in variable_uses.mentioned(nodes[:1]))
    return work[0].value.name if is_local and len(work) == 1 and work[0].kind is Kind.CALL and work[0].value else ""


def _waits_for_others(value: Value) -> bool:
    """Whether the outermost construct around a value ends in a wait."""
    for directive in (each.directive for each in value.context.regions[:1] if each.directive.words[0] == "omp"):
        return directive.words[1] in _WAITING and not directive.named("nowait")
    return False


class _Body:
    """Computes the summary of a function from its IR."""

    def __init__(self, model: Model, summaries: Summaries) -> None:
        self._model, self._summaries, self._program = model, summaries, model.program
        self._parameters = [each for each in model.function.values if isinstance(each, Parameter)]
        self._calls = {each: summaries.of_call(each) for each in model.effects if isinstance(each, Call)}
        self._waits = [each for each in model.function.loops if is_spin_wait(model, each, summaries)]

    def summary(self) -> Summary:
        called = self._calls.values()
        return Summary(
            tuple(dict.fromkeys(self._accesses())),
            *self._locks(),
            barrier=any(each.barrier for each in called),
            state=tuple(dict.fromkeys(self._state())),
            unseen=tuple(dict.fromkeys(name for each in called for name in each.unseen)),
            guesses=tuple(dict.fromkeys(guess for each in called for guess in each.guesses)),
            wraps=_wrapped(self._model.parts[0]),
            waits=any(each.waits for each in called) or any(map(_waits_for_others, self._model.function.values)),
        )

    def _state(self) -> Iterator[str]:
        for call, summary in self._calls.items():
            if summary.acquires or any(wait.first <= call.index for wait in self._waits):
                return
            if not call.context.regions:
                yield from summary.state

    def _locate(self, pointer: Value, offset: int | None = 0) -> list[Location]:
        """Where a pointer may lead, apart from memory that the call itself creates or that each thread has."""
        evolution, found = self._model.evolution, []
        address = evolution.poly(pointer)
        base, roots = base_of(address), evolution.aliases.origin(pointer).roots
        is_exact = base and base.form is Form.SYMBOL and len(address.terms) == len(roots) == 1
        offset = offset + address.constant if is_exact and offset is not None else None
        for root in roots:
            if isinstance(root, Parameter):
                found.append(Location(self._parameters.index(root), offset=offset))
            elif not isinstance(root, Variable):
                found += [] if is_private(root) else [Location()]
            elif root.static and root.name and not root.per_thread and not root.type.const:
                found.append(static_location(self._program, root)._replace(offset=offset))
        return sorted(found, key=repr)

    def _translate(self, call: Call, location: Location) -> list[Location]:
        """A location of the callee, in the terms of this function."""
        if location.argument is None:
            return [location]
        pointers = (each for each in call.arguments[location.argument :][:1] if each.type.element)
        return [each for pointer in pointers for each in self._locate(pointer, location.offset)]

    def _accesses(self) -> Iterator[MemoryEffect]:
        certain = CertainAccesses(self._model, self._parameters)
        is_ordered = False  # from here on, an access may be protected
        for value in self._model.function.effects:
            is_bare = not (value.context.regions or is_ordered)
            is_bare &= all(value.index < each.first for each in self._waits)
            if isinstance(value, Call):
                summary = self._calls[value]
                for inner in summary.accesses:
                    for to in self._translate(value, inner.location):
                        exact = certain.of_call(value, inner, to) if is_bare else None
                        yield exact or MemoryEffect(to._replace(offset=None), inner.writes)
                is_ordered |= bool(summary.acquires or summary.barrier or summary.unseen)
            elif isinstance(value, MemoryAccess):
                is_ordered |= is_shared_between_threads(value)
                for to in self._locate(value.address):
                    exact = certain.of_access(value, to) if is_bare and not is_ordered else None
                    yield exact or MemoryEffect(to._replace(offset=None), isinstance(value, Store))

    def _locks(self) -> tuple[tuple[Location, ...], tuple[Location, ...]]:
        def translate(call: Call, locks: Sequence[Location]) -> list[Location]:
            return [each for lock in locks for each in self._translate(call, lock)]

        calls = self._calls.items()
        acquired, released = held_locks(
            (call, translate(call, each.acquires), translate(call, each.releases)) for call, each in calls
        )
        # A lock that the program builds itself: waiting takes it, and a store that other threads can see releases it.
        stores = [each for each in self._model.effects if isinstance(each, Store) and is_shared_between_threads(each)]
        if any(all(store.index < wait.end for store in stores) for wait in self._waits):
            acquired.append(Location())
        elif stores and not self._waits:
            released.append(Location())
        return tuple(dict.fromkeys(acquired)), tuple(dict.fromkeys(released))
