"""Which object an expression names."""

from maplint.datatypes import Sort
from maplint.frontend.ast.locations import Node
from maplint.frontend.syntax import Kind

_PARTS = (Kind.MEMBER, Kind.SWIZZLE, Kind.INDEX)
_OBJECTS = (Kind.INDEX, Kind.DEREFERENCE, Kind.VARIABLE, Kind.LITERAL)


def _whole_object(node: Node) -> Node:
    """The object that a member, a lane or an array's element is a part of."""
    while node.kind in _PARTS and node.children[0].type.sort is not Sort.POINTER:
        node = node.children[0]
    return node


def is_lvalue(node: Node) -> bool:
    return _whole_object(node).kind in _OBJECTS


def take_address(node: Node) -> None:
    whole = _whole_object(node)
    if whole.kind is Kind.VARIABLE:
        whole.value.address_taken = True
