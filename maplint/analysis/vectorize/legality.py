"""Whether an innermost loop may be vectorized, what prevents that, and what the answer assumes."""

from functools import cached_property

from maplint.analysis.dependence.loop_carried import LoopCarried, flow_of
from maplint.analysis.dependence.memory import Conflict
from maplint.analysis.dependence.reductions import ReductionChain
from maplint.analysis.dependence.scalars import Role
from maplint.analysis.model import Model, mention, per_loop
from maplint.analysis.openmp.contracts import directives_of, listed
from maplint.analysis.vectorize import alias_assumptions, blockers, statement_order
from maplint.analysis.vectorize.dependence_graph import Edge, Graph
from maplint.datatypes import Sort
from maplint.directives import Directive
from maplint.facts import Obstacle, ObstacleKind, Reordering, Verdict
from maplint.ir.instructions import Cast, Constant, Load, PureCall, VariablePhi
from maplint.ir.nodes import Loop, Value
from maplint.source import Place
from maplint.symbolic.polynomial import bit

_MAX_CYCLES = 3
_SERIAL = (ObstacleKind.RECURRENCE, ObstacleKind.CHASE, ObstacleKind.VOLATILE)


def library_function(value: Value) -> str | None:
    """The name of a pure function that is no single instruction."""
    if not isinstance(value, PureCall) or value.library.cost == "instruction":
        return None
    return None if value.library.operation == "pow" and _number(value.arguments[-1]) == 2 else value.name


def _number(value: Value) -> object:
    return _number(value.source) if isinstance(value, Cast) else value.number if isinstance(value, Constant) else None


class Legality:
    def __init__(self, flow: LoopCarried) -> None:
        self._flow, self._model, self._loop = flow, flow.model, flow.loop
        self._graph = Graph(flow)

    @cached_property
    def verdict(self) -> Verdict:
        if any(sure for _, sure in self.cycles) or any(each.kind in _SERIAL for each in self.obstacles):
            return Verdict.NO
        if self.obstacles or any(each.size.number is None for each in self._model.accesses(self._loop)):
            return Verdict.UNKNOWN
        if self._floating_reductions or self._ordered_steps:
            return Verdict.WITH_REASSOCIATION
        return Verdict.WITH_CHECKS if self.checks else Verdict.YES

    @cached_property
    def obstacles(self) -> list[Obstacle]:
        bounds = {each.name for each in self.in_control if each.kind is ObstacleKind.BOUND}
        cycles = (self._obstacle(cycle) for cycle, _ in self.cycles)
        return [*self.in_control, *(each for each in cycles if each.name not in bounds or each.kind not in _SERIAL)]

    @cached_property
    def in_control(self) -> list[Obstacle]:
        return blockers.obstacles(self._model, self._loop)

    @cached_property
    def _carried(self) -> list[Edge]:
        """Dependences that all point forward constrain no vector, so they need not be found."""
        flow = self._flow
        return self._graph.carried if flow.through_variables or flow.conflicts.may_point_backward else []

    @cached_property
    def tested(self) -> list[Edge]:
        """The dependences that a test of parameters before the loop must rule out."""
        return [
            edge
            for edge in self._carried
            if edge.conflict
            and edge.conflict.dependence.affine
            and not edge.sure
            and edge.after.index <= edge.before.index
        ]

    @cached_property
    def _binding(self) -> list[Edge]:
        tested = set(self.tested)
        return [edge for edge in self._carried if edge not in tested]

    @cached_property
    def cycles(self) -> list[tuple[list[Edge], bool]]:
        """Cycles at distance 1 with no store or variable in common, and whether each is proven."""
        edges, found = [edge for edge in self._binding if edge.distance == 1], list[tuple[list[Edge], bool]]()
        for sure in (True, False):
            while len(found) < _MAX_CYCLES and (cycle := self._graph.cycle(edges, sure)):
                found.append((cycle, sure))
                names = {_subject(edge) for edge in cycle if edge.distance}
                edges = [edge for edge in edges if _subject(edge) not in names]
        return found

    def _obstacle(self, cycle: list[Edge]) -> Obstacle:
        flow = self._flow
        edge = min((each for each in cycle if each.distance), key=_rank)
        if edge.conflict:
            dependence = flow.of_conflict(edge.conflict)
        else:
            assert isinstance(edge.after, VariablePhi)
            dependence = flow.of_variable(edge.after)
        kind = ObstacleKind.DEPENDENCE
        if not edge.conflict or edge.conflict.sink.is_cell:
            chases = any(isinstance(each.after, Load) and not each.conflict and not each.distance for each in cycle)
            kind = ObstacleKind.CHASE if chases and not edge.conflict else ObstacleKind.RECURRENCE
        if not edge.conflict:
            integer = edge.after.type.sort is Sort.INTEGER
            return Obstacle(kind, dependence.sink, dependence.variable, dependence, integer=integer)
        steady = not edge.conflict.sink.address.varies & bit(self._loop) and not flow.conflicts.is_scalar(edge.conflict)
        return Obstacle(kind, dependence.sink, dependence.variable, dependence, self._free(cycle), steady)

    def _free(self, cycle: list[Edge]) -> tuple[Place, ...]:
        """The statements that could go into a loop of their own, with no temporary array."""
        accesses = self._model.accesses(self._loop)
        cells = {each.address for each in accesses if each.writes and not each.address.varies & bit(self._loop)}
        passing = [each.value for each in accesses if each.address in cells]
        tied = self._graph.tied_to([*(each.before for each in cycle), *passing])
        stores = (each.value.context.statement for each in accesses if each.writes)
        return tuple(dict.fromkeys(each.place for each in stores if each and each not in tied))

    @cached_property
    def max_safe_length(self) -> int | None:
        if self.in_control or self.cycles:
            return 1
        distances = sorted({edge.distance for edge in self._binding})
        if not self._graph.cycle(self._binding):
            return None
        return next(each for each in distances if self._graph.cycle(e for e in self._binding if e.distance <= each))

    @cached_property
    def ordered_reductions(self) -> list[ReductionChain]:
        """The reductions that a `reduction` clause would let the compiler reorder.

        A clause would lose the index of a maximum that is kept too, and no vector holds a `long double`.
        """
        scalars, reductions = self._flow.scalars, self._floating_reductions
        if not reductions:
            return []
        extremes = (each.first for each in reductions if each.operator in ("min", "max"))
        steered = scalars.following(extremes, ends=self._loop.phis)
        placed = any(each.role is Role.PRIVATE and each.phi.next in steered for each in scalars.all)
        extended = (
            each.type.sort is Sort.FLOAT and (each.type.size or 0) > 8 for each in self._model.values(self._loop)
        )
        return [] if placed or any(extended) else [each for each in reductions if each.first.type.size]

    @cached_property
    def _floating_reductions(self) -> list[ReductionChain]:
        """The floating-point reductions that the compiler may not reorder."""
        loop = self._loop
        directives = [*loop.directives, *directives_of(loop.context)]
        reduced = {name for each in directives for name in listed(each, "reduction")}
        forced = any(each.words in (("clang", "loop"), ("simd",)) and is_forcing(each) for each in loop.directives)
        if self._model.function.fast_math or forced:
            return []
        return [each for each in self._flow.reductions if each.floating and each.name not in reduced]

    @cached_property
    def _ordered_steps(self) -> list[str]:
        stepped = filter(self._flow.scalars.steps_evenly, self._flow.through_variables)
        return [] if self._model.function.fast_math else [phi.variable.name for phi in stepped]

    @cached_property
    def overlaps(self) -> list[Conflict]:
        """For each pair of pointers that may overlap, one conflict whose source is a store."""
        found: dict[object, Conflict] = {}
        for conflict in self._flow.conflicts.indirect:
            if conflict.source.writes:
                found.setdefault(frozenset(conflict.pointers), conflict)
        return list(found.values())

    @cached_property
    def checks(self) -> list[str]:
        """What must be tested at run time."""
        far = [f"`{mention(e.before).text}` and `{mention(e.after).text}` are a vector apart" for e in self.tested]
        return list(dict.fromkeys([*alias_assumptions.assumptions(self.overlaps), *far]))

    def backward(self, length: int) -> list[Edge]:
        """The dependences that the source's order would violate in vectors of this length."""
        return [edge for edge in self._binding if edge.conflict and edge.conflict.backward and edge.distance < length]

    def reordering(self, length: int) -> Reordering | None:
        backward = [] if self.in_control or self.cycles else self.backward(length)
        if not backward:
            return None
        edge = min(backward, key=_rank)
        assert edge.conflict
        edges = [*self._graph.within, *(each for each in self._binding if each.distance < length)]
        return Reordering(
            self._flow.of_conflict(edge.conflict), statement_order.of_statements(self._model, self._loop, edges)
        )

    def assumes(self) -> list[str]:
        if self.obstacles:
            return []
        found = list(self.checks)
        found += [f"the updates of `{each.name}` may be reordered" for each in self._floating_reductions]
        found += [f"`{name}` may be computed as a multiple of its step" for name in self._ordered_steps]
        if change := self.reordering(self.max_safe_length or 1 << 30):
            lines = ", ".join(str(statement.place.line) for statement in change.statements)
            early = f"`{change.dependence.source.text}` is done before `{change.dependence.sink.text}`"
            found.append(f"the statements run in the order of lines {lines}" if lines else early)
        names = dict.fromkeys(filter(None, map(library_function, self._model.values(self._loop))))
        found += [f"a vector maths library has `{name}`, and `errno` need not be set" for name in names]
        return list(dict.fromkeys(found))


@per_loop
def legality_of(model: Model, loop: Loop) -> Legality:
    return Legality(flow_of(model, loop))


def is_forcing(directive: Directive) -> bool:
    """Whether a pragma makes the compiler vectorize, whatever its own cost model says."""
    words = directive.words
    if words == ("clang", "loop"):
        enabled = any(clause.items in (("enable",), ("assume_safety",)) for clause in directive.named("vectorize"))
        return enabled or (directive.number("vectorize_width") or 0) > 1
    simd = "simd" in words and "declare" not in words and directive.number("if") != 0
    return simd or (words == ("vector",) and bool(directive.named("always")))


def _subject(edge: Edge) -> object:
    """The store or the variable that a carried edge is about."""
    return edge.before if edge.conflict and edge.conflict.source.writes else edge.after


def _rank(edge: Edge) -> tuple[object, ...]:
    """Sorts the edges of a cycle for a message: proven ones first, then true dependences, then backward ones."""
    conflict = edge.conflict
    return (
        not edge.sure,
        bool(conflict and conflict.kind != "RAW"),
        edge.after.index > edge.before.index,
        edge.after.index,
    )
