"""One lowered function, with the results that all its analyses share."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import cached_property, wraps
from operator import attrgetter
from typing import TYPE_CHECKING, Any, TypeVar

from maplint.analysis import access_paths, variable_uses
from maplint.analysis.frequency.blocks import BlockFrequency
from maplint.facts import Mention
from maplint.frontend import syntax
from maplint.frontend.syntax import Kind
from maplint.ir.instructions import AssumeAligned, Effectful, LaunchQuery, Load, MemoryAccess, Store
from maplint.ir.nodes import Function, Loop, Read, Value, in_range
from maplint.source import Place
from maplint.symbolic.access import Access, Domains
from maplint.symbolic.scalar_evolution import ScalarEvolution
from maplint.targets import Cpu

if TYPE_CHECKING:
    from maplint.analysis.bounds.loops import InLoops
    from maplint.analysis.builds import AllBuilds
    from maplint.analysis.summaries.program import Program

SHORT = 9  # iterations: a loop of no more, as over a 3 by 3 window or a D2Q9 cell, is treated as unrolled

_Answer = TypeVar("_Answer")


def per_model(question: "Callable[[Model], _Answer]") -> "Callable[[Model], _Answer]":
    """Computes the answer once for the whole function. No caller may change it."""

    @wraps(question)
    def ask(model: "Model") -> _Answer:
        if question not in model.answers:
            model.answers[question] = question(model)
        answer: _Answer = model.answers[question]
        return answer

    return ask


def per_loop(question: "Callable[[Model, Loop], _Answer]") -> "Callable[[Model, Loop], _Answer]":
    """Computes the answer once for each loop. It lives as long as the model, and no caller may change it."""

    @wraps(question, updated=())
    def ask(model: "Model", loop: Loop) -> _Answer:
        if (key := (question, loop)) not in model.answers:
            model.answers[key] = question(model, loop)
        answer: _Answer = model.answers[key]
        return answer

    return ask


class Model:
    def __init__(
        self,
        function: Function,
        cpu: Cpu,
        spread: Sequence[int] = (),
        local_size: Sequence[int] | None = None,
        lower_all_builds: Callable[[], Function] | None = None,
        entry_count: Callable[[], float] = lambda: 1,
        *,
        program: "Program",
    ) -> None:
        """`lower_all_builds` is None for a function that already covers all builds."""
        self._lower_all_builds, self.program = lower_all_builds, program
        self.function, self.effects, self.cpu = function, function.effects, cpu
        self.evolution = ScalarEvolution(function, spread, local_size)
        self.algebra = self.evolution.algebra
        self.frequency = BlockFrequency(self.evolution, entry_count)
        self.domains = Domains(self.evolution)
        self._mentions: dict[object, Mention] = {}
        self._names: dict[object, str | None] = {}
        self._accesses: dict[Value, Access] = {}
        self.answers: dict[object, Any] = {}  # of `per_model` and `per_loop`

    @cached_property
    def all_builds(self) -> "AllBuilds":
        from maplint.analysis.builds import AllBuilds

        return AllBuilds(self, self._lower_all_builds)

    @cached_property
    def overruns(self) -> "InLoops":
        from maplint.analysis.bounds.loops import InLoops

        return InLoops(self)

    @property
    def covers_all_builds(self) -> bool:
        return self._lower_all_builds is None

    @property
    def parts(self) -> list[syntax.Function]:
        """The function as it is written, and then those that were inlined."""
        return list(self.function.parts)

    @cached_property
    def pragma_statements(self) -> dict[int, syntax.Node]:
        """The statement of each directive in the function's own text, by the directive's identity."""
        body = self.parts[0].body
        nodes = variable_uses.walk([body.block] if body else [])
        return {id(node.value): node for node in nodes if node.kind is Kind.PRAGMA}

    def siblings(self, loop: Loop) -> Sequence[Loop]:
        """With the loop itself."""
        return loop.parent.children if loop.parent else self._outermost

    @cached_property
    def _outermost(self) -> list[Loop]:
        return [each for each in self.function.loops if not each.parent]

    def callees(self, loop: Loop) -> list[syntax.Function]:
        """The functions inlined in a loop. An empty one leaves no value, so the syntax is searched too."""
        called = {name for value in self.values(loop) for name in value.context.via}
        called |= {
            node.value.name for node in variable_uses.walk([loop.origin]) if node.kind is Kind.CALL and node.value
        }
        return [part for part in self.parts[1:] if part.name in called]

    def access(self, value: Load | Store) -> Access:
        if value not in self._accesses:
            self._accesses[value] = Access(self.evolution, value)
        return self._accesses[value]

    def mention(self, value: Value) -> Mention:
        origin = value.origin or value.context.statement  # which all the inlined copies of a callee share
        if origin not in self._mentions:
            self._mentions[origin] = mention(value)
        return self._mentions[origin]

    def name_of(self, access: Access) -> str | None:
        if (key := (access.value.origin, access.reference.variable)) not in self._names:
            self._names[key] = access_paths.name_of(access)
        return self._names[key]

    def values(self, loop: Loop) -> list[Value]:
        return self.function.values[loop.first : loop.end]

    @cached_property
    def _classes(self) -> list[type[Value]]:
        return list(map(type, self.function.values))

    def has_query(self, first: int, end: int) -> bool:
        """Whether a range of values asks for a thread's id or the number of threads."""
        return bool(in_range(self._queries, first, end))

    @cached_property
    def _queries(self) -> list[LaunchQuery]:
        values = self.function.values if LaunchQuery in self._classes else ()
        return [each for each in values if isinstance(each, LaunchQuery)]

    @cached_property
    def asserts_alignment(self) -> bool:
        return AssumeAligned in self._classes or any(
            value.reference.alignment for value in self.effects if isinstance(value, MemoryAccess)
        )

    @per_loop
    def effects_in(self, loop: Loop) -> Sequence[Effectful]:
        return loop.within(self.effects)

    @per_loop
    def accesses(self, loop: Loop) -> Sequence[Access]:
        """Including those of inner loops."""
        return [self.access(value) for value in self.effects_in(loop) if isinstance(value, MemoryAccess)]

    def reads(self, loop: Loop) -> list[Read]:
        reads, before = self.function.reads, attrgetter("before")
        return reads[bisect_left(reads, loop.first + 1, key=before) : bisect_left(reads, loop.end + 1, key=before)]

    def is_short(self, loop: Loop) -> bool:
        return self.evolution.most_trips(loop) <= SHORT


def callee_name(value: Value) -> str | None:
    """The built-in function that a load or a store was lowered from."""
    call = value.origin
    return str(call.value.name) if call and call.kind is Kind.CALL and call.value else None


class _NodeMention(Mention):
    """Most are never shown, and finding the place or the text of a node takes time."""

    def __init__(self, node: syntax.Node) -> None:
        self._node = node

    @cached_property
    def place(self) -> Place:  # type: ignore[override]
        return self._node.place

    @cached_property
    def text(self) -> str:  # type: ignore[override]
        return self._node.text


def mention(value: Value) -> Mention:
    """The expression of a value, or its statement if it has none."""
    origin = value.origin or value.context.statement
    assert origin
    return _NodeMention(origin)
