"""What the syntax of its calls says of a function's arguments. It decides whether to lower the callers at all."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from maplint import library
from maplint.analysis import variable_uses
from maplint.analysis.summaries.call_graph import CallSite, some_calls
from maplint.datatypes import Sort
from maplint.frontend.syntax import Function, Kind, Node, Variable

MAX_CALLS = 16
MAX_DEPTH = 3  # callers of callers
_DERIVING = Kind.CAST, Kind.ADDRESS, Kind.INDEX, Kind.BINARY
_SETTING = frozenset((Kind.DECLARE, Kind.ASSIGN, Kind.PREFIX, Kind.POSTFIX))

_Product = tuple[int, list[str]]  # a number, and the text of each other factor


class Size(NamedTuple):
    """Of an object that is passed."""

    bytes: int  # 0 if it takes more than syntax
    positions: tuple[int, ...] = ()  # of the arguments that multiply them


class CallSites:
    def __init__(self, function: Function) -> None:
        self._function = function
        self._sites: dict[Function, Sequence[CallSite]] = {}
        self.sizes, self.may_be_constant = cache(self._own_sizes), cache(self._may_be_constant)

    def _calls(self, function: Function) -> Sequence[CallSite]:
        if function not in self._sites:
            self._sites[function] = some_calls(function)[:MAX_CALLS] if function.called_by_name else ()
        return self._sites[function]

    def _arguments(self, function: Function, position: int, depth: int) -> Iterator[tuple[Node, Function, int]]:
        for site in self._calls(function) if depth else ():
            yield from ((each, site.caller, depth - 1) for each in site.call.children[position : position + 1])

    def _own_sizes(self, position: int) -> set[Size]:
        """Of the objects passed, as far as they are to be had."""
        return set(self._sizes(self._function, position, MAX_DEPTH))

    def _sizes(self, function: Function, position: int, depth: int) -> Iterator[Size]:
        for site in self._calls(function) if depth else ():
            caller, arguments = site.caller, site.call.children
            if position >= len(arguments) or not caller.body:
                continue
            node, is_whole, own = arguments[position], True, caller.body.parameters
            while node.type.sort is not Sort.ARRAY and node.kind in _DERIVING:
                node, is_whole = node.children[0], is_whole and node.kind is Kind.CAST
            found: list[_Product] = []
            if node.type.sort is Sort.ARRAY:
                found = [(node.type.size or 0, [])]
            elif node.kind is Kind.VARIABLE and node.value in own:
                sizes = self._sizes(caller, own.index(node.value), depth - 1)
                found = [(size.bytes, [own[at].name for at in size.positions]) for size in sizes]
            elif node.kind is Kind.VARIABLE:
                found = list(filter(None, map(_allocated, caller.answer(_sources).get(node.value, ()))))
            yield from (self._in_arguments(each, site) if is_whole else Size(0) for each in found)

    def _in_arguments(self, size: _Product, site: CallSite) -> Size:
        """As a product of what a call passes."""
        (count, factors), positions = size, list[int]()
        if not factors:
            return Size(count)
        left, sources = Counter(factors), site.caller.answer(_sources)
        parameters = site.caller.body.parameters if site.caller.body else ()
        for at, argument in enumerate(site.call.children):
            scale, own = _product([argument])
            named = variable_uses.mentioned([argument])
            is_steady = all(len(sources.get(each, ())) <= (each not in parameters) for each in named)
            while scale == 1 and own and is_steady and Counter(own) <= left:
                left.subtract(own)
                positions.append(at)
        return Size(0) if left.total() else Size(count, tuple(positions))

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
        sources = caller.answer(_sources).get(node.value, ())
        return len(sources) == 1 and depth > 0 and self._is_constant(sources[0], caller, depth - 1)


def _sources(function: Function) -> dict[Variable, list[Node]]:
    """The expressions that are assigned to each variable, or that step it."""
    found: dict[Variable, list[Node]] = {}
    for node in (nodes := [function.body.block] if function.body else []):
        nodes += node.children
        if node.kind in _SETTING and node.children:
            target = node if node.kind is Kind.DECLARE else node.children[0]
            if target is node or target.kind is Kind.VARIABLE:
                found.setdefault(target.value, []).append(node.children[-1])
    return found


def _allocated(node: Node) -> _Product | None:
    """The bytes that an expression allocates."""
    while node.kind is Kind.CAST:
        node = node.children[0]
    known = library.lookup(node.value.name) if node.kind is Kind.CALL and node.value else None
    if known is None or known.operation != "allocate":
        return None
    return _product([each for at, each in enumerate(node.children) if at != known.alignment])


def _product(nodes: Sequence[Node]) -> _Product:
    count, factors = 1, list[str]()
    for node in nodes:
        if node.kind is Kind.INTEGER:
            count *= node.value
        elif node.kind is Kind.CAST or (node.kind is Kind.BINARY and node.value == "*"):
            scale, inner = _product(node.children)
            count, factors = count * scale, factors + inner
        else:
            factors.append(node.text)
    return count, factors
