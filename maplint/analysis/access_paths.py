"""What a message calls the array of an access: `m->c->pos` for `m->c->pos[i].x`, and not its root, `m`."""

from maplint.frontend.syntax import Kind, Node
from maplint.lower.lvalues import pointer_operand
from maplint.symbolic.access import Access

_LONGEST = 60  # characters
_TO_POINTER = (Kind.INDEX, Kind.DEREFERENCE, Kind.CAST, Kind.BINARY, Kind.PREFIX, Kind.POSTFIX, Kind.ADDRESS)


def name_of(access: Access) -> str | None:
    """The root stands in where a macro or a library call hides the path."""
    return (access.value.origin and _path(access.value.origin)) or access.reference.variable


def _path(whole: Node) -> str | None:
    node = _array(whole)
    return text if node.kind is Kind.MEMBER and node.literal and len(text := node.text) <= _LONGEST else None


def _array(whole: Node) -> Node:
    """A member that is no part of an element, as `s->count`, is named as it stands."""
    node = whole
    while node.kind in (Kind.MEMBER, Kind.SWIZZLE):
        node = node.children[0]
    if node is not whole and node.kind is not Kind.INDEX:
        return whole
    while node.kind in _TO_POINTER:
        node = pointer_operand(node)
    return node
