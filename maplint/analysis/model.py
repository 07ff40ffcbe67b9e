"""One function with all that its analyses share."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from math import inf, prod
from operator import attrgetter

from maplint.facts import Mention
from maplint.ir.nodes import Function, Loop, Op, Read, Value
from maplint.symbolic.access import Access, Domains
from maplint.symbolic.evolution import Evolution
from maplint.targets import Cpu

SHORT = 8  # iterations: a loop of no more is as good as unrolled
_GUESSED_TRIPS = 100


class Model:
    def __init__(
        self, function: Function, cpu: Cpu, spread: Sequence[int] = (), local_size: Sequence[int] | None = None
    ) -> None:
        self.function, self.effects, self.cpu = function, function.effects, cpu
        self.evolution = Evolution(function, spread, local_size)
        self.algebra = self.evolution.algebra
        self.domains = Domains(self.evolution)
        self._mentions: dict[object, Mention] = {}
        self._accesses: dict[Value, Access] = {}

    def access(self, value: Value) -> Access:
        if value not in self._accesses:
            self._accesses[value] = Access(self.evolution, value)
        return self._accesses[value]

    def mention(self, value: Value) -> Mention:
        origin = value.origin or value.context.statement  # which all the inlined copies of a callee share
        if origin not in self._mentions:
            self._mentions[origin] = mention(value)
        return self._mentions[origin]

    def values(self, loop: Loop) -> list[Value]:
        return self.function.values[loop.first : loop.end]

    @cached_property
    def _ops(self) -> list[Op]:
        return list(map(attrgetter("op"), self.function.values))

    @cached_property
    def first_query(self) -> float:
        """Where it first asks for the id or the number of its threads."""
        return self._ops.index(Op.QUERY) if Op.QUERY in self._ops else inf

    @cached_property
    def asserts_alignment(self) -> bool:
        return Op.ALIGNED in self._ops or any(value.data.alignment for value in self.effects if value.op <= Op.STORE)

    def effects_in(self, loop: Loop) -> list[Value]:
        return loop.within(self.effects)

    def accesses(self, loop: Loop) -> list[Access]:
        """Those in the loops inside it too."""
        return [self.access(value) for value in self.effects_in(loop) if value.op <= Op.STORE]

    def reads(self, loop: Loop) -> list[Read]:
        reads, before = self.function.reads, attrgetter("before")
        return reads[bisect_left(reads, loop.first + 1, key=before) : bisect_left(reads, loop.end + 1, key=before)]

    def likely_trips(self, loop: Loop) -> float:
        """No more than its bound allows, nor than the arrays that every iteration indexes are long."""
        evolution, most = self.evolution, self.evolution.most_trips(loop)
        axis = (evolution.axis(loop),)
        for value in self.effects_in(loop):
            for index, length in value.data.bounds if value.op <= Op.STORE and value.path is loop.body else ():
                if length.constant and (step := evolution.poly(index).terms.get(axis)):
                    most = min(most, -(-length.constant // abs(step)))
        return most

    def weight(self, loop: Loop) -> float:
        """A guess at how often its body runs."""
        return prod(min(self.likely_trips(each), _GUESSED_TRIPS) for each in loop.chain())

    def is_short(self, loop: Loop) -> bool:
        return self.evolution.most_trips(loop) <= SHORT


def mention(value: Value) -> Mention:
    """Where the source spells a value, or failing that, its statement."""
    origin = value.origin or value.context.statement
    assert origin
    return Mention(origin.place, origin.text)
