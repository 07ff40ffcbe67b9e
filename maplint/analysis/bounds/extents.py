"""The objects of known size that an access must stay in."""

from collections.abc import Iterator
from math import prod
from typing import NamedTuple

from maplint.analysis.model import Model, mention
from maplint.datatypes import Sort, Space
from maplint.facts import Evidence, Mention
from maplint.frontend.syntax import Kind, Node
from maplint.ir.instructions import Allocation, ObjectAddress, PointerAdd, derivation
from maplint.ir.nodes import Value
from maplint.symbolic.access import Access
from maplint.symbolic.polynomial import ONE, Poly, number


class Extent(NamedTuple):
    """`width` units from `start` on must lie within `length`. A unit is a byte, or an element of a dimension."""

    start: Poly
    width: Poly
    length: Poly | None  # None where only the object's start is known
    evidence: Evidence
    source: Value | Node | Mention | None  # what shows the length. Its place is asked for only in a finding.
    array: Node | None = None  # the expression that is subscripted, for a dimension
    row: Poly | None = None  # the subscript that picks that array, if it is a row of another

    def open_rooms(self) -> list[tuple[Poly, bool]]:
        """What is left on each side where the ranges allow it to be negative, and whether that is before the start."""
        past = [] if self.length is None else [(self.length - self.start - self.width, False)]
        return [side for side in (*past, (self.start, True)) if side[0].bounds()[0] < 0]

    @property
    def shown_by(self) -> Mention | None:
        source = self.source
        if isinstance(source, ObjectAddress):
            source = source.variable.origin
        if isinstance(source, Value):
            return mention(source)
        return Mention(source.place, source.text) if source else None


def in_view(model: Model, access: Access) -> Iterator[Extent]:
    """Those that the function itself shows: each dimension, and then the whole object."""
    poly, bounds, whole = model.evolution.poly, access.reference.bounds, access.base_value
    if _is_placeholder(whole):
        return
    if bounds and len(arrays := _arrays(access.value.origin)) == len(bounds):
        declared = whole if isinstance(whole, ObjectAddress) else None
        for at, (array, (index, length)) in enumerate(zip(arrays, bounds, strict=True)):
            if not _is_first_row(array) and not _is_open_ended(array):
                picks = bounds[at - 1][0] if at and array.kind is Kind.INDEX else _row_behind_pointer(access, array)
                row = poly(picks) if picks else None
                yield Extent(poly(index), ONE, poly(length), Evidence.DECLARATION, declared, array, row)
    if (size := size_of(model, whole)) is not None:
        evidence = Evidence.ALLOCATION if isinstance(whole, Allocation) else Evidence.DECLARATION
        yield Extent(access.offset, access.size, size, evidence, whole)


def size_of(model: Model, whole: Value | None) -> Poly | None:
    """In bytes."""
    if isinstance(whole, Allocation) and whole.factors:
        return prod(map(model.evolution.poly, whole.factors), start=ONE)
    if not isinstance(whole, ObjectAddress) or _is_placeholder(whole) or not (size := whole.variable.type.size):
        return None
    # The initializer of a static record may give it a flexible array.
    return None if whole.variable.static and whole.variable.type.sort is Sort.RECORD else number(size)


def _is_placeholder(whole: Value | None) -> bool:
    """Whether it is a static array of one element: a linker's symbol, or `{ LIST }` with a list that a build gives."""
    variable = whole.variable if isinstance(whole, ObjectAddress) else None
    return bool(variable and variable.static and variable.type.count == 1 and variable.type.space is not Space.LOCAL)


def _arrays(node: Node | None) -> list[Node]:
    """The subscripted arrays of an lvalue, as in `Reference.bounds`."""
    found: list[Node] = []
    while node and node.kind in (Kind.INDEX, Kind.MEMBER, Kind.SWIZZLE):
        is_index, node = node.kind is Kind.INDEX, node.children[0]
        if is_index and node.type.sort is Sort.POINTER:
            break
        is_flexible = node.kind is Kind.MEMBER and node.value.last and node.type.count == 1
        if is_index and node.type.sort is Sort.ARRAY and node.type.count and not is_flexible:
            found.insert(0, node)
    return found


def _row_behind_pointer(access: Access, array: Node) -> Value | None:
    """The `r` of `m[r][i]`, where `m` points to rows."""
    steps = derivation(access.value.address) if array.kind is Kind.INDEX else ()
    rows = (each for each in steps if isinstance(each, PointerAdd) and each.size.constant == array.type.size)
    return next((each.count for each in rows), None)


def _is_first_row(array: Node) -> bool:
    """Whether it is a fixed row, from which a flattened walk may start: `m[0][i]`, for all of `m`."""
    return array.kind is Kind.DEREFERENCE or (array.kind is Kind.INDEX and array.children[1].kind is Kind.INTEGER)


def _is_open_ended(array: Node) -> bool:
    """Whether it is a member of a union, or ends a record behind a pointer, which may be allocated longer."""
    if array.kind is not Kind.MEMBER:
        return False
    while array.kind is Kind.MEMBER and array.value.last and not array.value.record.union:
        array = array.children[0]
    return array.value.record.union if array.kind is Kind.MEMBER else array.kind is Kind.DEREFERENCE
