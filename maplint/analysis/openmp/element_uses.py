"""What some statements do with the numbers in an array, or behind a pointer, going by their syntax alone."""

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from maplint.datatypes import Sort
from maplint.frontend.syntax import Kind, Node

_SELECTING = (Kind.INDEX, Kind.MEMBER, Kind.DEREFERENCE)
_COMPOUND = (Sort.POINTER, Sort.ARRAY, Sort.RECORD)  # a type that is not known counts as a number


class Deed(Enum):
    READ = auto()
    WRITE = auto()
    UPDATE = auto()  # both
    OTHER = auto()  # the variable is declared, or used in a way that may lead to anything


class Use(NamedTuple):
    deed: Deed
    node: Node


def uses(node: Node, name: str, deed: Deed = Deed.READ) -> Iterator[Use]:
    """In the order of the text, but with the right side of an assignment first."""
    root, subscripts = node, list[Node]()
    while root.kind in _SELECTING or (root is not node and root.kind is Kind.CAST):
        root, *rest = root.children
        subscripts += rest
    if root.kind is Kind.VARIABLE and root.value.name == name:
        yield from (use for each in subscripts for use in uses(each, name))
        yield Use(Deed.OTHER if node.type.sort in _COMPOUND else deed, node)
    elif node.kind is Kind.ASSIGN:
        yield from uses(node.children[1], name)
        yield from uses(node.children[0], name, Deed.UPDATE if node.value else Deed.WRITE)
    else:
        if node.kind is Kind.DECLARE and node.value.name == name:
            yield Use(Deed.OTHER, node)
        inner = Deed.OTHER if node.kind in (Kind.ADDRESS, Kind.EFFECT) else Deed.READ
        for each in node.children:
            yield from uses(each, name, Deed.UPDATE if node.kind in (Kind.PREFIX, Kind.POSTFIX) else inner)
