"""Where a pointer comes from, and whether two pointers of different origin can point into one object."""

from collections.abc import Hashable
from functools import cached_property
from itertools import product, starmap
from typing import NamedTuple

from maplint.datatypes import Sort, Space, Type
from maplint.ir.instructions import (
    Aggregate,
    Allocation,
    Assign,
    AssumeAligned,
    Binary,
    Call,
    Cast,
    Constant,
    ExitPhi,
    HeaderPhi,
    Load,
    MemoryAccess,
    ObjectAddress,
    Parameter,
    Phi,
    PointerAdd,
    PureCall,
    Restrict,
    Select,
    Store,
    Undefined,
)
from maplint.ir.nodes import Function, Loop, Reference, Value, Variable
from maplint.traversal import reachable

_SCALARS = (Sort.INTEGER, Sort.FLOAT, Sort.POINTER, Sort.BOOL)
_NONE = frozenset[Variable]()
_ARITHMETIC = Assign, AssumeAligned, Cast, PointerAdd, ExitPhi
_Step = tuple[Value, frozenset[Variable]]  # with the `restrict` pointers passed on the way to it


class Origin(NamedTuple):
    """What a pointer may be derived from."""

    roots: frozenset[Hashable]  # objects, allocations, parameters, the results of calls, and `Loaded` pointers
    restricted: frozenset[Variable]  # the `restrict` pointers that it is derived from on every path
    touched: frozenset[Variable]  # and on some path


class Loaded(NamedTuple):
    """Any pointer that is read from this member of these objects."""

    roots: frozenset[Hashable]
    field: object
    restrict: bool


def is_object(root: Hashable) -> bool:
    """Whether it is a whole object of its own: a variable, or a fresh allocation."""
    return isinstance(root, (Variable, Allocation))


def is_private(root: Hashable) -> bool:
    """Whether this call of the function made the object."""
    return is_object(root) and not (isinstance(root, Variable) and root.static)


class Aliases:
    def __init__(self, function: Function) -> None:
        self._function = function
        self._origins: dict[Value, Origin] = {}
        self._tracing: set[Value] = set()

    def origin(self, pointer: Value) -> Origin:
        if origin := self._origins.get(pointer):
            return origin
        anchor = _anchor(pointer)
        if anchor in self._tracing:  # as in `p = p->next`
            return Origin(frozenset((anchor,)), _NONE, _NONE)
        if not (origin := self._origins.get(anchor)):
            self._tracing.add(anchor)
            origin = self._origins[anchor] = self._trace(anchor)
            self._tracing.remove(anchor)
        self._origins[pointer] = origin
        return origin

    def _trace(self, anchor: Value) -> Origin:
        if isinstance(anchor, (Parameter, ObjectAddress, Load)):  # most, and they have no sources
            return Origin(frozenset((self._root(anchor),)), _NONE, _NONE)

        def sources(step: _Step) -> list[_Step]:
            value, tags = step
            tags |= {value.variable} if isinstance(value, Restrict) else set()
            return [(_anchor(source), tags) for source in self._sources(value)]

        roots: set[Hashable] = set()
        ways: list[frozenset[Variable]] = []
        for value, tags in reachable([(anchor, _NONE)], sources):
            if not isinstance(value, (Restrict, Select, Phi, HeaderPhi, Binary)) and (root := self._root(value)):
                roots.add(root)
                ways.append(tags)
        ways = ways or [_NONE]
        return Origin(frozenset(roots or (anchor,)), frozenset.intersection(*ways), frozenset.union(*ways))

    def _root(self, value: Value) -> Hashable | None:
        if isinstance(value, ObjectAddress):
            return value.variable
        if isinstance(value, Load):
            return Loaded(self.origin(value.address).roots, value.reference.field, value.type.restrict)
        return None if isinstance(value, (Constant, Undefined)) else value

    @staticmethod
    def _sources(value: Value) -> tuple[Value, ...]:
        if isinstance(value, (Restrict, Phi, HeaderPhi, Binary)):
            return value.operands
        if isinstance(value, Select):
            return value.inputs
        if isinstance(value, (Call, PureCall, Aggregate)):
            return tuple(arg for arg in value.data_operands if arg.type.sort is Sort.POINTER)
        return ()

    @cached_property
    def _escaped(self) -> tuple[set[Hashable], set[Hashable]]:
        """The roots of the pointers that are stored, and of those that are stored or passed to a call."""
        stored: set[Hashable] = set()
        passed: set[Hashable] = set()
        for value in self._function.effects:
            if isinstance(value, (Store, Call)):
                kept, operands = (stored, (value.value,)) if isinstance(value, Store) else (passed, value.arguments)
                for operand in operands:
                    if operand.type.sort not in (Sort.FLOAT, Sort.VECTOR) and (operand.type.size or 8) >= 8:
                        origin = self.origin(operand)
                        kept.update(origin.roots, origin.touched)
        return stored, stored | passed

    def escapes(self, root: Hashable) -> bool:
        """Whether code that is not seen here can reach what this root points to."""
        if isinstance(root, Variable) and root.type.const:
            return False
        return not is_private(root) or root in self._escaped[1]

    def may_share(self, one: MemoryAccess, other: MemoryAccess, across: Loop | None) -> bool:
        """Whether two loads or stores can touch the same byte, on any two iterations of a loop, by origin and type."""
        first, second = self.origin(one.address), self.origin(other.address)
        if (first.restricted or second.restricted) and self._restricted(first, second, one, other, across):
            return False
        return not first.roots.isdisjoint(second.roots) or (
            not self._types_differ(one.reference, other.reference)
            and any(starmap(self._may_coincide, product(first.roots, second.roots)))
        )

    def _restricted(self, first: Origin, second: Origin, one: Value, other: Value, across: Loop | None) -> bool:
        for mine, theirs in ((first, second), (second, first)):
            for promise in mine.restricted - theirs.touched:
                spans = all(promise.first <= each.index < promise.last for each in (one, other))
                renewed = across is not None and across.first <= promise.first
                copied = any(isinstance(root, Loaded) for root in theirs.roots) and promise in self._escaped[0]
                if spans and not renewed and not copied:
                    return True
        return False

    def _may_coincide(self, one: Hashable, other: Hashable) -> bool:
        if is_object(one) and is_object(other):
            return False
        for mine, theirs in ((one, other), (other, one)):
            if is_private(mine):
                return not isinstance(theirs, Parameter) and self.escapes(mine)
            if isinstance(mine, Variable) and (mine.type.const or mine.type.space is Space.LOCAL):
                return False  # the one is never written, and the host cannot point into the other
        if isinstance(one, Loaded) and isinstance(other, Loaded) and one.restrict and other.restrict:
            # `x->data` and `y->data` are one pointer where `x` is `y`.
            return one.field is other.field and any(self._may_coincide(a, b) for a in one.roots for b in other.roots)
        return True

    def _types_differ(self, one: Reference, other: Reference) -> bool:
        spaces = {one.type.space, other.type.space}
        if len(spaces) == 2 and Space.GENERIC not in spaces:
            return True
        if not (self._function.strict_aliasing and one.typed and other.typed):
            return False
        if (
            one.field
            and other.field
            and one.field is not other.field
            and one.field.record.name == other.field.record.name
        ):
            return not (one.field.bit_field and other.field.bit_field)
        for mine, theirs in ((one, other), (other, one)):
            if not (mine.listed or mine.field) and theirs.field and mine.type.sort in _SCALARS:
                return True  # a scalar variable is no member of a struct
        first, second = _alias_class(one.type), _alias_class(other.type)
        return first is not None and second is not None and first != second


def _anchor(value: Value) -> Value:
    """The pointer before any arithmetic."""
    while isinstance(value, _ARITHMETIC):
        value = value.pointer if isinstance(value, PointerAdd) else value.source
    return value


def _alias_class(kind: Type) -> tuple[Sort, int] | None:
    """The class of types that may alias this one under strict aliasing, or None for any."""
    if kind.sort is Sort.VECTOR and kind.element and not kind.may_alias and kind.space is not Space.GENERIC:
        return _alias_class(kind.element)
    character = kind.size == 1 and kind.sort is Sort.INTEGER
    return None if kind.sort not in _SCALARS or kind.may_alias or character or not kind.size else (kind.sort, kind.size)
