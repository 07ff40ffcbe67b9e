"""One tree that covers all the builds of a function, so that the usual analysis can say what holds in each.

    #ifdef VERBOSE                       if (a symbol)
    printf("%g", sum);       becomes         an effect that reads `sum`;
    #endif

A number that a build chooses becomes a symbol, and so does a test that is constant in this build. The arguments of a
macro that has several arithmetic definitions go through an unknown function. Nodes that do not change are shared.
"""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from operator import is_
from typing import Any

from maplint.datatypes import INT, VOID, Sort, Type
from maplint.frontend.ast.locations import Node, Places
from maplint.frontend.builds.conditionals import Region, Uses
from maplint.frontend.libclang.translation_unit import Span
from maplint.frontend.syntax import Kind, Storage, Variable

_MARKS = (Kind.LABEL, Kind.CASE)
_TAKING_LVALUE = (Kind.ASSIGN, Kind.PREFIX, Kind.POSTFIX, Kind.ADDRESS, Kind.EFFECT)
_IN_ADDRESSES = (Sort.INTEGER, Sort.POINTER, Sort.ARRAY)
_FOLDED = (Kind.INTEGER, Kind.UNARY, Kind.BINARY, Kind.CAST)
_FIRST_SUBSTATEMENT = {Kind.IF: 1, Kind.LOOP: 3, Kind.SWITCH: 1}


class Merge:
    def __init__(
        self,
        places: Places,
        regions: Sequence[Region],
        uses: Callable[[bytes], Uses],
        open_constant: Callable[[Node], Node],
        parameters: Iterable[Variable],
    ) -> None:
        """`open_constant` gives what stands for an INTEGER in all builds."""
        self._places, self._uses, self._open_constant = places, uses, open_constant
        self._pending = deque(region for region in regions if not region.is_arithmetic)
        self._arithmetic = [region for region in regions if region.is_arithmetic]
        self._scope = {variable.name: variable for variable in parameters}
        self.counterparts: dict[Node, Node] = {}

    def statement(self, node: Node) -> Node:
        """Merges a statement that is in no region."""
        outer, children = self._scope, node.children
        self._scope = outer if node.kind is Kind.DECLARE else dict(outer)
        if node.kind is Kind.BLOCK:
            merged = self._sequence(children, self._span(node).end if self._pending else 0, node)
        elif node.kind is Kind.PRAGMA:
            merged = list(map(self.statement, children))
        elif node.kind in _FIRST_SUBSTATEMENT:
            first = _FIRST_SUBSTATEMENT[node.kind]
            merged = [*map(self._part, children[:first]), *map(self._substatement, children[first:])]
            if node.kind is Kind.IF:
                merged[0] = self._open_test(merged[0])
        elif node.kind is Kind.DECLARE:
            self._scope[node.value.name] = node.value
            merged = list(map(self._expression, children))
        else:
            self._scope = outer
            return self._expression(node)
        self._scope = outer
        return self._with(node, merged)

    def _part(self, node: Node) -> Node:
        """Merges a part of a statement's header, whose declarations are in scope for the whole statement."""
        if node.kind is Kind.BLOCK:
            return self._with(node, list(map(self._part, node.children)))
        return self.statement(node) if node.kind is Kind.DECLARE else self._expression(node)

    def _substatement(self, node: Node) -> Node:
        if node.kind is Kind.EMPTY and not (self._pending and self._starts_before(self._span(node).end)):
            return node
        merged = self._sequence([node], 0, node)
        return merged[0] if len(merged) == 1 else self._make(Kind.BLOCK, node, merged)

    def _sequence(self, nodes: Sequence[Node], end: int, around: Node) -> list[Node]:
        """The statements of a block, with the regions that start before the `end`."""
        merged, rest = list[Node](), deque(nodes)
        while rest:
            if rest[0].kind in (*_MARKS, Kind.BOUND) or (rest[0].kind is Kind.PRAGMA and not rest[0].children):
                merged.append(rest.popleft())  # these have the place of another statement
            elif self._pending and self._starts_before(self._own_end(rest[0])):
                merged += self._choice(self._pending.popleft(), rest, around)
            else:
                merged.append(self.statement(rest.popleft()))
        while self._starts_before(end):
            merged += self._choice(self._pending.popleft(), rest, around)
        return merged

    def _choice(self, region: Region, rest: deque[Node], around: Node) -> list[Node]:
        """Turns the statements that overlap a region into an `if` whose other arm is the code of other builds."""
        (text, start, end), hidden, taken = region.span, region.hidden, list[Node]()
        governs_next = region.is_group and hidden.rstrip().endswith((b")", b"else"))
        while rest and (self._span(rest[0]).start < end or (governs_next and not taken)):
            taken.append(rest.popleft())
        if taken and (self._span(taken[0]).start < start or not region.is_group):
            hidden = text.statements[self._span(taken[0]).start : self._own_end(taken[-1])]
        live = self._sequence(taken, end, around)
        declarations = [node for node in live if node.kind in (Kind.DECLARE, Kind.BOUND)]
        merged = [self._with(node, ()) if _is_scalar(node) else node for node in declarations]
        steps = [self._assignment(node) if _is_scalar(node) else node for node in live if node not in merged]
        test = self._make(Kind.SYMBOL, around, (), f"{region.title}:{start}", INT)
        other = self._unseen(region, hidden, declarations, around)
        for are_marks, run in groupby(steps or [self._make(Kind.EMPTY, around)], lambda node: node.kind in _MARKS):
            own = list(run)  # a jump must not land inside an arm
            arms = self._make(Kind.BLOCK, around, own), other
            merged += own if are_marks else [self._make(Kind.IF, around, (test, *arms))]
        return merged

    def _assignment(self, declaration: Node) -> Node:
        target = self._variable(declaration.value, declaration)
        return self._make(Kind.ASSIGN, declaration, (target, *declaration.children), "", target.type)

    def _unseen(self, region: Region, code: bytes, declarations: Sequence[Node], at: Node) -> Node:
        """A statement with every effect that uncompiled text may have, including redeclaring the same variables."""
        if not code.strip():
            return self._make(Kind.EMPTY, at)
        uses = self._uses(code)
        declared = {node.value.name for node in declarations if _is_scalar(node)} & uses.reads
        reads, writes = (
            [self._variable(self._scope[name], at) for name in sorted(names & self._scope.keys())]
            for names in (uses.reads, uses.writes | declared)
        )
        steps = [self._make(Kind.EFFECT, at, [self._make(Kind.UNKNOWN, at, reads, None, INT)], region.title)]
        for target in (each for each in writes if each.type.sort is not Sort.ARRAY):
            value = self._make(Kind.UNKNOWN, at, reads, None, target.type)
            steps.append(self._make(Kind.ASSIGN, at, (target, value), "", target.type))
        return self._make(Kind.BLOCK, at, steps)

    def _expression(self, node: Node, subscripted_from: int = 0) -> Node:
        """A macro that starts before `subscripted_from` has an element for its argument, and not the subscript."""
        if node.kind is Kind.INTEGER:
            return self._open_constant(node)
        if node.kind is Kind.VARIABLE and node.type.sort in _IN_ADDRESSES and self._arithmetic:
            at = self._places.span(node.cursor).start
            around = (each for each in self._arithmetic if subscripted_from <= each.span.start <= at < each.span.end)
            region = next(around, None)
            return self._make(Kind.UNKNOWN, node, [node], region.title, node.type) if region else node
        if node.kind is Kind.INDEX and self._arithmetic:
            subscripted_from = self._places.span(node.cursor).start
        if not node.children:
            return node
        merged = [self._expression(child, subscripted_from) for child in node.children]
        if node.kind in _TAKING_LVALUE and node.children[0].kind is Kind.VARIABLE:
            merged[0] = node.children[0]
        elif node.kind is Kind.CONDITIONAL or (node.kind is Kind.BINARY and node.value in ("&&", "||")):
            merged[0] = self._open_test(merged[0])
        return self._with(node, merged)

    def _open_test(self, test: Node) -> Node:
        """`if (DEBUG)` switches code off as `#if DEBUG` does."""
        return self._make(Kind.UNKNOWN, test, (), None, INT) if _is_constant(test) else test

    def _starts_before(self, offset: int) -> bool:
        return bool(self._pending) and self._pending[0].span.start < offset

    def _own_end(self, node: Node) -> int:
        """Where a statement's own text ends, and that of the statements inside it begins."""
        if node.kind is Kind.PRAGMA and node.children:
            return self._own_end(node.children[0])
        span = self._span(node)
        if node.kind is Kind.BLOCK:
            return span.start + 1
        if node.kind in _FIRST_SUBSTATEMENT:
            return max(span.start + 1, self._span(node.children[_FIRST_SUBSTATEMENT[node.kind]]).start)
        return span.end

    def _span(self, node: Node) -> Span:
        return self._places.outer_span(node.cursor)

    def _with(self, node: Node, children: Sequence[Node]) -> Node:
        if len(children) == len(node.children) and all(map(is_, children, node.children)):
            return node
        self.counterparts[node] = self._make(node.kind, node, children, node.value, node.type)
        return self.counterparts[node]

    def _variable(self, variable: Variable, at: Node) -> Node:
        return self._make(Kind.VARIABLE, at, (), variable, variable.type)

    def _make(self, kind: Kind, at: Node, children: Sequence[Node] = (), value: Any = None, type_: Type = VOID) -> Node:
        return Node(kind, type_, value, children, at.cursor, self._places)


def _is_scalar(node: Node) -> bool:
    """Whether it declares a variable with an initial value that an assignment could give as well."""
    if node.kind is not Kind.DECLARE or not node.children:
        return False
    variable: Variable = node.value
    return variable.storage is Storage.AUTOMATIC and variable.type.sort not in (Sort.ARRAY, Sort.RECORD)


def _is_constant(node: Node) -> bool:
    return node.kind in _FOLDED and all(map(_is_constant, node.children))
