"""Which variables some statements name, change and read, going by their syntax alone.

Text is moved whole, so what counts is every name in it, even one that the intermediate form has folded away.
"""

from collections.abc import Iterable, Sequence

from maplint.datatypes import Sort
from maplint.frontend.syntax import Body, Kind, Node, Storage, Variable

_CHANGING = (Kind.ASSIGN, Kind.PREFIX, Kind.POSTFIX)
_LANES = (Kind.INDEX, Kind.SWIZZLE)


def walk(nodes: Iterable[Node]) -> list[Node]:
    """In the order of the text."""
    return _collect(nodes, [])


def _collect(nodes: Iterable[Node], found: list[Node]) -> list[Node]:
    for node in nodes:
        found.append(node)
        if node.children:
            _collect(node.children, found)
    return found


def blocks(body: Body | None) -> list[Sequence[Node]]:
    """The statements of each block."""
    return [each.children for each in walk([body.block] if body else ()) if each.kind is Kind.BLOCK]


def is_plain(variable: Variable) -> bool:
    """Whether it can be reached by its name alone. Any other lives in memory, and has dependences like an array."""
    kind = variable.type
    aggregate = kind.sort in (Sort.ARRAY, Sort.RECORD)
    return not (variable.storage is Storage.STATIC or variable.address_taken or aggregate or kind.volatile)


def mentioned(nodes: Iterable[Node]) -> set[Variable]:
    return {node.value for node in walk(nodes) if node.kind in (Kind.VARIABLE, Kind.DECLARE)}


def declared(nodes: Iterable[Node]) -> set[Variable]:
    return {node.value for node in walk(nodes) if node.kind is Kind.DECLARE}


def assigned(node: Node) -> Variable | None:
    """The variable to which `v = ...` or `T v = ...` gives a new value."""
    variable: Variable | None = None
    if node.kind is Kind.DECLARE and node.children:
        variable = node.value
    elif node.kind is Kind.ASSIGN and not node.value and node.children[0].kind is Kind.VARIABLE:
        variable = node.children[0].value
    return variable


def changed(nodes: Iterable[Node]) -> list[Variable]:
    """Once for each place that changes it."""
    found = []
    for node in walk(nodes):
        if node.kind in _CHANGING:
            target = node.children[0]
            while target.kind in _LANES and target.children[0].type.sort is Sort.VECTOR:
                target = target.children[0]
            found += [target.value] if target.kind is Kind.VARIABLE else []
        elif variable := assigned(node):
            found.append(variable)
    return found


def read_first(nodes: Iterable[Node]) -> set[Variable]:
    """The variables that these statements may read before they have assigned them."""
    found: set[Variable] = set()
    _scan(nodes, frozenset(), found)
    return found


def _scan(nodes: Iterable[Node], known: frozenset[Variable], found: set[Variable]) -> frozenset[Variable]:
    """Adds to `found` what is read and not `known` to be assigned, and returns what is known afterwards."""
    for node in nodes:
        parts = node.children
        if variable := assigned(node):
            known = _scan(parts[-1:], known, found) | {variable}
        elif node.kind is Kind.VARIABLE:
            found |= {node.value} - known
        elif node.kind is Kind.BLOCK:
            known = _scan(parts, known, found)
        elif node.kind is Kind.IF:
            known = _scan(parts[:1], known, found)
            known = _scan(parts[1:2], known, found) & _scan(parts[2:], known, found)
        else:  # the first part of a loop always runs; of any other part, that is not relied on
            known = _scan(parts[:1], known, found) if node.kind is Kind.LOOP else known
            for part in (parts[0], *parts[1].children) if node.kind is Kind.SWITCH else parts:
                _scan([part], known, found)
    return known
