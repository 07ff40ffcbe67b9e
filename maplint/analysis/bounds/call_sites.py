"""What the syntax of its calls says of a function's arguments. It decides whether to lower the callers at all."""

from collections.abc import Iterator, Sequence
from functools import cache

from maplint import library
from maplint.analysis import variable_uses
from maplint.analysis.summaries.call_graph import CallSite, callers
from maplint.datatypes import Sort
from maplint.frontend.syntax import Function, Kind, Node, Variable

MAX_CALLS = 16
MAX_DEPTH = 3  # callers of callers
_DERIVING = Kind.CAST, Kind.ADDRESS, Kind.INDEX, Kind.BINARY


class CallSites:
    def __init__(self, function: Function) -> None:
        self._function = function
        self._sites: dict[Function, Sequence[CallSite]] = {}
        self._assigned: dict[Function, dict[Variable, list[Node]]] = {}
        self.least_size, self.may_be_constant = cache(self._least_size), cache(self._may_be_constant)

    def _arguments(self, function: Function, position: int, depth: int) -> Iterator[tuple[Node, Function, int]]:
        if depth and function not in self._sites:
            self._sites[function] = callers(function).sites[:MAX_CALLS]
        for site in self._sites[function] if depth else ():
            yield from ((each, site.caller, depth - 1) for each in site.call.children[position : position + 1])

    def _sources(self, function: Function) -> dict[Variable, list[Node]]:
        if function not in self._assigned:
            self._assigned[function] = _sources(function)
        return self._assigned[function]

    def _least_size(self, position: int) -> int | None:
        """Of the objects passed, in bytes: 0 if it takes more than syntax, and None if no size is to be had."""
        return min(self._sizes(self._function, position, MAX_DEPTH), default=None)

    def _sizes(self, function: Function, position: int, depth: int) -> Iterator[int]:
        for argument, caller, left in self._arguments(function, position, depth):
            node, is_whole = argument, True
            while node.type.sort is not Sort.ARRAY and node.kind in _DERIVING:
                node, is_whole = node.children[0], is_whole and node.kind is Kind.CAST
            if node.type.sort is Sort.ARRAY:
                yield (node.type.size or 0) * is_whole
            elif node.kind is Kind.VARIABLE and caller.body and node.value in caller.body.parameters:
                sizes = self._sizes(caller, caller.body.parameters.index(node.value), left)
                yield from (each * is_whole for each in sizes)
            elif node.kind is Kind.VARIABLE and any(map(_allocates, self._sources(caller).get(node.value, ()))):
                yield 0

    def _may_be_constant(self, position: int) -> bool:
        return any(self._is_constant(*each) for each in self._arguments(self._function, position, MAX_DEPTH))

    def _is_constant(self, node: Node, caller: Function, depth: int) -> bool:
        if node.kind in (Kind.CAST, Kind.BINARY, Kind.UNARY):
            return all(self._is_constant(each, caller, depth) for each in node.children)
        if node.kind is not Kind.VARIABLE or not caller.body:
            return node.kind is Kind.INTEGER
        if node.value in caller.body.parameters:
            passed = self._arguments(caller, caller.body.parameters.index(node.value), depth)
            return any(self._is_constant(*each) for each in passed)
        sources = self._sources(caller).get(node.value, ())
        return len(sources) == 1 and depth > 0 and self._is_constant(sources[0], caller, depth - 1)


def _sources(function: Function) -> dict[Variable, list[Node]]:
    """The expressions that are assigned to each variable, or that step it."""
    found: dict[Variable, list[Node]] = {}
    for node in variable_uses.walk([function.body.block] if function.body else []):
        if node.kind is Kind.DECLARE and node.children:
            found.setdefault(node.value, []).append(node.children[-1])
        elif node.kind in (Kind.ASSIGN, Kind.PREFIX, Kind.POSTFIX) and node.children[0].kind is Kind.VARIABLE:
            found.setdefault(node.children[0].value, []).append(node.children[-1])
    return found


def _allocates(node: Node) -> bool:
    while node.kind is Kind.CAST:
        node = node.children[0]
    known = library.lookup(node.value.name) if node.kind is Kind.CALL and node.value else None
    return known is not None and known.operation == "allocate"
