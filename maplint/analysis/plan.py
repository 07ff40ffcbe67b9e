"""An interchange in terms of the text: which statements go where, and under which headers.

There is a plan only where moving that text keeps every result, the values of variables after the nest included.
"""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from maplint.analysis import bounds
from maplint.analysis.liveness import is_read_after
from maplint.analysis.naming import counter_of
from maplint.analysis.nest import Nest
from maplint.analysis.scalars import Role
from maplint.datatypes import Sort
from maplint.facts import Piece, Plan
from maplint.frontend.syntax import Kind, Node, Storage, Variable
from maplint.ir.nodes import Loop, Op
from maplint.source import Place, Source

_IMMOVABLE = frozenset((Kind.LABEL, Kind.GOTO, Kind.PRAGMA, Kind.BOUND, Kind.STATEMENTS, Kind.EFFECT))
_CHANGING = (Kind.ASSIGN, Kind.PREFIX, Kind.POSTFIX)
_MAY_FAULT = (Kind.DEREFERENCE, Kind.INDEX, Kind.CALL)


class _NoPlan(Exception):
    pass


def _require(condition: object) -> None:
    if not condition:
        raise _NoPlan


def make(nest: Nest, order: Sequence[Loop], source: Source) -> Plan | None:
    try:
        return _Planner(nest, source).plan(order)
    except _NoPlan:
        return None


def walk(node: Node) -> Iterator[Node]:
    yield node
    for child in node.children:
        yield from walk(child)


def _mentioned(nodes: Sequence[Node]) -> set[Variable]:
    return {each.value for node in nodes for each in walk(node) if each.kind in (Kind.VARIABLE, Kind.DECLARE)}


def _target(node: Node) -> Variable | None:
    """The variable that a statement declares or assigns."""
    if node.kind is Kind.DECLARE:
        return node.value  # type: ignore[no-any-return]
    return node.children[0].value if node.kind in _CHANGING and node.children[0].kind is Kind.VARIABLE else None


@dataclass(slots=True)
class _Level:
    header: bounds.Header
    before: list[Node]
    after: list[Node]


class _Planner:
    def __init__(self, nest: Nest, source: Source) -> None:
        self._nest, self._source = nest, source
        self._root: Node = nest.band[0].origin
        self._nodes = list(walk(self._root))
        self._changes = [
            target
            for node in self._nodes
            if (target := _target(node)) and (node.children or node.kind is not Kind.DECLARE)
        ]
        self._temporaries: list[Node] = []

    def plan(self, order: Sequence[Loop]) -> Plan:
        band = self._nest.band
        self._check_variables()
        _require(not any(each.directives for each in band) and not any(each.kind in _IMMOVABLE for each in self._nodes))
        levels = [self._level(loop, inner) for loop, inner in zip(band, [*band[1:], None], strict=True)]
        self._check_headers(levels)
        replaced = list(self._replace_accumulator(levels))
        self._temporaries = self._find_temporaries(levels)
        headers = bounds.reorder([level.header for level in levels], [band.index(loop) for loop in order], self._source)
        _require(headers)
        assert headers
        outer = list(enumerate(levels[:-1], 1))
        before = (self._piece(depth, level.before) for depth, level in outer)
        after = (self._piece(depth, level.after) for depth, level in outer[::-1])
        return Plan(
            headers=tuple(loop.origin.head for loop in band),
            extents=tuple(loop.origin.place for loop in band),
            new_headers=tuple(headers),
            before=tuple(piece for piece in before if piece.statements),
            body=self._piece(len(band), levels[-1].before),
            after=tuple(piece for piece in after if piece.statements),
            perfect=not any(level.before or level.after for level in levels[:-1]) and not replaced,
            replaced=tuple(replaced),
            assumes=tuple(self._hoisted(levels)),
        )

    def _check_variables(self) -> None:
        model, top = self._nest.model, self._nest.flows[0]
        for flow in self._nest.flows:
            counter = counter_of(model.evolution, flow.loop)
            _require(
                all(
                    each.role is not Role.INDUCTION or each.phi is counter or not flow.scalars.uses(each.phi)
                    for each in flow.scalars.all
                )
            )
            _require(counter and len(flow.scalars.assignments(counter)) == 1)
        for scalar in top.scalars.all:
            _require(scalar.role is Role.REDUCTION or not is_read_after(model, top.loop, scalar.phi.data))

    def _level(self, loop: Loop, inner: Loop | None) -> _Level:
        node: Node = loop.origin
        header, body = bounds.read(node), node.children[3]
        _require(header and self._source.text(node.head).startswith("for") and node.literal)
        assert header
        statements = [
            each for each in (body.children if body.kind is Kind.BLOCK else (body,)) if each.kind is not Kind.EMPTY
        ]
        if inner is None:
            return _Level(header, statements, [])
        _require(inner.origin in statements)
        at = statements.index(inner.origin)
        places = [each.place for each in statements]
        _require(all(one[3:] <= other[1:3] for one, other in itertools.pairwise(places)))
        return _Level(header, statements[:at], statements[at + 1 :])

    def _check_headers(self, levels: list[_Level]) -> None:
        """A header may speak only of the counters, and of what the nest neither changes nor hides."""
        counters = {level.header.counter for level in levels}
        declared = {node.value for node in self._nodes if node.kind is Kind.DECLARE}
        _require(len({counter.name for counter in counters}) == len(levels))
        for level in levels:
            _require(level.header.counter not in declared or level.header.declares)
            for variable in _mentioned(level.header.node.children[:3]) - counters:
                _require(variable not in self._changes and variable not in declared)
        names = [variable.name for variable in _mentioned([self._root])]
        hiding = {level.header.counter.name for level in levels if level.header.declares}
        hiding |= {each.value.name for level in levels[:-1] for each in level.before if each.kind is Kind.DECLARE}
        outside = _mentioned([self._root]) - declared
        _require(not any(variable.name in hiding and names.count(variable.name) > 1 for variable in outside))

    def _hoisted(self, levels: list[_Level]) -> Iterator[str]:
        """The inner bounds will be worked out even where the outer loop does not run at all."""
        outermost = {_first_variable(each) for each in walk(levels[0].header.limit) if each.kind in _MAY_FAULT}
        for level in levels[1:]:
            for node in (each for part in level.header.node.children[:2] for each in walk(part)):
                divides = (
                    node.kind is Kind.BINARY and node.value in ("/", "%") and node.children[1].kind is not Kind.INTEGER
                )
                if divides or (node.kind in _MAY_FAULT and _first_variable(node) not in outermost):
                    yield (
                        f"`{self._source.text(level.header.limit.place)}` can be worked out even if the outer "
                        "loop is empty"
                    )
                    break

    def _replace_accumulator(self, levels: list[_Level]) -> Iterator[tuple[Place, str]]:
        found = self._nest.accumulator
        if not found:
            return iter(())
        level = levels[self._nest.band.index(found.first.loop)]
        element: Node = found.store.value.origin
        stored, first = found.store.value.context.statement, found.first.context.statement
        _require(stored in level.after and first in level.before and element.literal)
        variable, text = _target(first), self._source.text(element.place)  # type: ignore[arg-type]
        _require(variable and not any(each.kind in _CHANGING for each in walk(element)))
        assert variable
        counters = {each.header.counter for each in levels}
        _require(not any(each in self._changes for each in _mentioned([element]) - counters))
        mentions = [node for node in self._nodes if node.kind is Kind.VARIABLE and node.value is variable]
        _require(all(node.literal and self._source.text(node.place) == node.value.name for node in mentions))
        replaced = [(node.place, text) for node in mentions]
        for statements in (level.before, level.after):
            for node in list(statements):
                copies = node.children and self._source.text(node.children[-1].place) in (text, found.variable.name)
                if node.kind is Kind.DECLARE and node.value is variable:
                    name = node.value.origin.place
                    _require(self._source.text(name) == node.value.name)
                    replaced.append((node.place._replace(end_line=name.end_line, end_column=name.end_column), text))
                idle = node.kind is Kind.DECLARE and node.value is variable and not node.children
                if idle or (node in (first, stored) and copies and not (node.kind is Kind.ASSIGN and node.value)):
                    statements.remove(node)
        self._changes = [each for each in self._changes if each is not variable]
        self._accumulator = variable
        return iter(replaced)

    _accumulator: Variable | None = None

    def _find_temporaries(self, levels: list[_Level]) -> list[Node]:
        """The statements of the outer levels that set a variable which another piece uses."""
        pieces = [each for level in levels for each in (level.before, level.after)]
        totals = {each.phi.data.origin for each in self._nest.flows[0].scalars.all if each.role is Role.REDUCTION}
        private = {each.header.counter for each in levels} | {self._accumulator}
        found: list[Node] = []
        for level in levels[-2::-1]:
            elsewhere = _mentioned([node for piece in pieces if piece is not level.before for node in piece])
            for node in level.before[::-1]:
                changed = {target for each in walk(node) if (target := _target(each))} - private
                shared = {each for each in changed & (elsewhere | _mentioned(found)) if each.origin not in totals}
                if shared and not self._is_counter_of(node, shared):
                    variable = _target(node)
                    simple = node.kind is Kind.DECLARE or (node.kind is Kind.ASSIGN and not node.value)
                    _require(simple and changed == {variable} and variable and variable.storage is Storage.AUTOMATIC)
                    assert variable
                    _require(variable.type.sort not in (Sort.ARRAY, Sort.RECORD) and not variable.address_taken)
                    _require(not node.children or self._changes.count(variable) == 1)
                    _require(
                        not any(
                            each.op is Op.STORE and each.context.statement is node for each in self._nest.model.effects
                        )
                    )
                    found.insert(0, node)
        return found

    def _is_counter_of(self, node: Node, variables: set[Variable]) -> bool:
        """Whether a statement is a loop that only borrows, as its counter, a variable that other loops use too."""
        headers = (bounds.read(each) for each in walk(node) if each.kind is Kind.LOOP)
        return variables <= {header.counter for header in headers if header}

    def _piece(self, levels: int, statements: list[Node]) -> Piece:
        own = [node for node in statements if node not in self._temporaries]
        needed: list[Node] = []
        for node in self._temporaries[::-1]:
            if _target(node) in _mentioned([*own, *needed]):
                needed.insert(0, node)
        return Piece(levels, tuple(node.place for node in own), tuple(node.place for node in needed))


def _first_variable(node: Node) -> Variable | None:
    return next((each.value for each in walk(node) if each.kind is Kind.VARIABLE), None)
