"""Splits the body of an innermost loop, so that what lies on no cycle of dependences can vectorize."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import combinations

from maplint import facts
from maplint.analysis import variable_uses
from maplint.analysis.dependence import pairs
from maplint.analysis.dependence.loop_carried import LoopCarried, flow_of
from maplint.analysis.model import Model
from maplint.analysis.vectorize import alias_assumptions
from maplint.analysis.vectorize.cost import operation
from maplint.analysis.vectorize.dependence_graph import Graph
from maplint.facts import Mention
from maplint.findings import Edit
from maplint.frontend.syntax import Kind, Node
from maplint.ir.instructions import HeaderPhi, Store
from maplint.ir.nodes import Loop, Value
from maplint.source import Source
from maplint.transform import throughput
from maplint.transform.rewrite import loop_text, scope
from maplint.transform.rewrite.loop_text import LoopText
from maplint.transform.rewrite.statements import NoPlan
from maplint.transform.safety import other_builds, single_loops
from maplint.traversal import reachable

_MAX_PAIRS = 200
_LEAST_GAIN = 1.6  # the model overrates scalar code's cost here, since compilers pack alike operations
_BEFORE, _SERIAL, _AFTER = range(3)  # the new loops


def advise(flow: LoopCarried, source: Source) -> facts.Restructuring | None:
    model, loop = flow.model, flow.loop
    whole = throughput.work(flow, model.values(loop), waits=1)
    if whole.scalar < throughput.LEAST_GAIN * whole.latency or not (body := _Body(flow)).may_be_split:
        return None  # the wait for the cycle hides the rest
    places = body.places()
    parts = [[at for at, each in enumerate(places) if each == place] for place in sorted({*places})]
    values = [[value for at in part for value in body.values[at]] for part in parts]
    if len(parts) < 2 or _SERIAL not in places:
        return None
    works = [
        throughput.work(flow, each, body.chain * (places[part[0]] == _SERIAL))
        for part, each in zip(parts, values, strict=True)
    ]
    whole = throughput.work(flow, model.values(loop), body.chain)
    streams = list(throughput.streams(model, loop))

    def times(near: bool) -> tuple[float, float]:
        own = ([each for each in streams if each[1].access.value in part] for part in map(set, values))
        apart = (max(w.time(True), throughput.traffic(model, each, near)) for w, each in zip(works, own, strict=True))
        return max(whole.time(False), throughput.traffic(model, streams, near)), sum(apart)

    (before, after), (far_before, far_after) = times(True), times(False)
    if before < _LEAST_GAIN * after or far_before < far_after:
        return None

    def holds(twin: Model, loops: list[Loop]) -> bool:
        other = _Body(flow_of(twin, loops[0]))
        is_alike = [each.place for each in other.statements] == [each.place for each in body.statements]
        return is_alike and other.may_be_split and other.allows(places) and other.assumes() == assumes

    assumes = body.assumes()
    edits_assume = (
        *single_loops.across_loops(model, values, source),
        *single_loops.in_other_builds(model, [loop], holds, "the loop may be split"),
        *other_builds.restrict_assumptions(model, [loop]),
    )
    free = (each for each, place in zip(body.statements, places, strict=True) if place != _SERIAL)
    return facts.Restructuring(
        tuple(Mention(each.place, each.text) for each in free),
        before / after,
        (before - after) * model.frequency.per_run(loop.body),
        assumes,
        _edits(model, loop.origin, parts, source),
        tuple(dict.fromkeys(edits_assume)),
    )


class _Body:
    """Its statements go by their numbers."""

    def __init__(self, flow: LoopCarried) -> None:
        self._flow, self._model, self._loop, self._graph = flow, flow.model, flow.loop, Graph(flow)
        self.statements = loop_text.statements_of(flow.loop.origin.children[3])
        self._numbers = {node: at for at, each in enumerate(self.statements) for node in variable_uses.walk([each])}
        self.values = defaultdict[int | None, list[Value]](list)
        for value in flow.model.values(flow.loop):
            self.values[self._number(value)].append(value)

    def _number(self, value: Value) -> int | None:
        statement = value.context.statement
        return self._numbers.get(statement) if statement and not isinstance(value, HeaderPhi) else None

    @property
    def may_be_split(self) -> bool:
        model, loop, conflicts = self._model, self._loop, self._flow.conflicts
        header = single_loops.plain_header(model, loop)
        if not header or len(self.statements) < 2 or any(each.kind is Kind.CONTINUE for each in self._numbers):
            return False
        if sum(map(pairs.count_conflicts, conflicts.families)) > _MAX_PAIRS:
            return False
        is_plain = single_loops.may_be_reordered(model, loop) and single_loops.has_fixed_range(model, loop, header)
        return is_plain and all(each.aliased for each in conflicts.indirect)

    def _order(self) -> set[tuple[int, int]]:
        """The statements whose loops must not come after those of others."""
        ends: list[tuple[Value, Value]] = [(each.source.value, each.sink.value) for each in self._flow.conflicts.direct]
        ends += ((each.before, each.after) for each in self._graph.within)
        numbers = (tuple(map(self._number, each)) for each in ends)
        found = {(one, other) for one, other in numbers if one is not None and other is not None}
        local = {*variable_uses.changed(self.statements), *variable_uses.declared(self.statements)}
        named = [variable_uses.mentioned([each]) & local for each in self.statements]
        for one, other in combinations(range(len(named)), 2):
            shares_text = self.statements[other].place.start < self.statements[one].place.end
            found |= {(one, other), (other, one)} if named[one] & named[other] or shares_text else set()
        return found

    @cached_property
    def _cycles(self) -> list[list[Value]]:
        found, edges = [], list(self._graph.carried)
        while cycle := self._graph.cycle(edges):
            found.append([each.before for each in cycle])
            edges = [each for each in edges if each not in cycle]
        return found

    @property
    def chain(self) -> int:
        """The operations that one iteration waits for. A division counts as several."""
        waits = {"arithmetic": 1, "division": 3, "maths": 10}
        return max([1, *(sum(waits.get(operation(each) or "", 0) for each in cycle) for cycle in self._cycles)])

    def _serial(self) -> set[int]:
        ordered = () if self._model.function.fast_math else (e.update for e in self._flow.reductions if e.floating)
        found = set(map(self._number, (*ordered, *(value for cycle in self._cycles for value in cycle))))
        for at in range(len(self.statements)) if found else ():
            accesses = (each for each in self._model.accesses(self._loop) if self._number(each.value) == at)
            is_regular = all(throughput.is_regular(self._model, self._loop, each.address) for each in accesses)
            found.add(None if is_regular and throughput.has_vector_form(self._model, self.values[at]) else at)
        return {each for each in found if each is not None}

    def places(self) -> list[int]:
        """The new loop of each statement. One that may go anywhere joins another that vectorizes."""
        order, serial = self._order(), self._serial()
        later = reachable(serial, lambda at: (other for one, other in order if one == at))
        earlier = reachable(serial, lambda at: (one for one, other in order if other == at))
        every = range(len(self.statements))
        needs_first = any(at in earlier and at not in later for at in every)
        rest = _BEFORE if needs_first or all(at in earlier for at in later) else _AFTER
        sides = {(True, True): _SERIAL, (True, False): _BEFORE, (False, True): _AFTER, (False, False): rest}
        places = [sides[at in earlier, at in later] for at in every]
        stores = any(isinstance(each, Store) for at in every if places[at] != _SERIAL for each in self.values[at])
        return places if stores else [_SERIAL] * len(places)

    def allows(self, places: Sequence[int]) -> bool:
        return all(places[one] <= places[other] for one, other in self._order())

    def assumes(self) -> tuple[str, ...]:
        return tuple(alias_assumptions.summary([each for each in self._flow.conflicts.indirect if each.source.writes]))


def _parts_a_name(model: Model, text: LoopText, parts: Sequence[Sequence[int]]) -> bool:
    """Whether one loop would declare what another names, as a constant or under `sizeof`."""
    statements, source = [[text.statements[at] for at in part] for part in parts], text.source
    declared = [{each.value.name for each in part if each.kind is Kind.DECLARE} for part in statements]
    return any(
        scope.names_used(model, source, source.span(each.place)) & (set[str]().union(*declared) - own)
        for part, own in zip(statements, declared, strict=True)
        for each in part
    )


def _edits(model: Model, loop: Node, parts: Sequence[Sequence[int]], source: Source) -> tuple[Edit, ...]:
    try:
        text = LoopText(model, loop, source)
    except NoPlan:
        return ()
    if _parts_a_name(model, text, parts):
        return ()
    own, lines = text.by_statement(), list[str]()
    for part in parts:
        body = [line for at in part for line in own[at]]
        lines += text.around(source.text(loop.head), body, True, remarks=part is parts[0])
    return text.edits(lines, several=True)
