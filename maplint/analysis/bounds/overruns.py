"""Accesses that leave an object of known size."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING

from maplint.analysis.bounds import extents
from maplint.analysis.bounds.call_sites import CallSites
from maplint.analysis.bounds.extents import Extent
from maplint.analysis.model import Model, mention
from maplint.facts import Evidence, Overrun
from maplint.frontend.syntax import Kind
from maplint.ir.instructions import (
    Allocation,
    Binary,
    Join,
    Load,
    MemoryAccess,
    ObjectAddress,
    Parameter,
    PointerAdd,
    Store,
    derivation,
    strip_casts,
)
from maplint.ir.nodes import Loop, Value
from maplint.symbolic.access import Access
from maplint.symbolic.algebra import leaves
from maplint.symbolic.polynomial import Form, Poly
from maplint.traversal import reachable

if TYPE_CHECKING:
    from maplint.analysis.bounds.callers import KnownCall
    from maplint.analysis.bounds.witnesses import Scene, Witness


def judged(model: Model, values: Iterable[Value]) -> Iterator[Load | Store]:
    """The accesses to elements that can run, and that touch all their bytes."""
    accesses = (each for each in values if isinstance(each, (Load, Store)) and each.index < model.function.reachable)
    return (each for each in accesses if each.reference.listed and not each.reference.masked)


def first_of_each(found: Iterable[Overrun]) -> list[Overrun]:
    """One for each expression in a line: `a[i] *= a[i]` is three accesses."""
    kept: dict[object, Overrun] = {}
    for each in sorted(found, key=lambda each: each.access.place):
        kept.setdefault((each.access.place[:2], each.access.text), each)
    return list(kept.values())


def leaving(
    model: Model, access: Access, extent: Extent, scenes: Callable[[], Sequence["Scene"]], before: bool = True
) -> Overrun | None:
    """An overrun that shows in all the scenes. Unless `before`, only one past the end."""
    for room, is_before in extent.rooms():
        if room.bounds()[0] >= 0 or (is_before and not before):
            continue
        from maplint.analysis.bounds import witnesses

        found = witnesses.in_all(scenes(), lambda scene: witnesses.overrun(model, access, room, scene))  # noqa: B023
        if found and not (is_before and _clamps_unsigned(model, access)):
            return _described(model, access, extent, found, is_before)
    return None


def _clamps_unsigned(model: Model, access: Access) -> bool:
    """As in `min(i - 1u, last)`, where a polynomial is negative and the number is large."""
    behind = reachable([access.value.address], lambda each: () if isinstance(each, MemoryAccess) else each.operands)
    clamps = (each for each in behind if isinstance(each, Binary) and each.operator in ("min", "max", ">>", "/"))
    sides = (side for each in clamps if not each.type.signed for side in each.operands)
    return any(model.evolution.poly(side).bounds()[0] < 0 for side in sides)


def _described(model: Model, access: Access, extent: Extent, found: "Witness", before: bool) -> Overrun:
    from maplint.analysis.bounds.descriptions import describe, object_name

    lengths = [] if extent.length is None else [extent.length]
    length, width = found.number(lengths[0]) if lengths else None, found.number(extent.width)
    whole, node = extent.array.text if extent.array else object_name(model, access), access.value.origin
    is_element = node and node.kind is Kind.INDEX and node.children[0].kind is not Kind.CAST
    is_element = extent.array or (is_element and whole == access.reference.variable and not access.reference.record)
    size = ""
    if length is not None and width:
        count, unit = (length // width, "element") if is_element and not length % width else (length, "byte")
        size = f"{count} {unit}{'s' * (count != 1)}"
    witness = describe(model, access, found, *lengths)
    return Overrun(mention(access.value), witness, before, whole, size, extent.evidence, extent.shown_by)


def _moves(step: Value) -> bool:
    return isinstance(step, Join) or (isinstance(step, PointerAdd) and step.count.constant is None)


def _is_variable(pointer: Value) -> bool:
    """Whether it is loaded from a variable that lives in memory, whose value the function may have set."""
    return isinstance(pointer, Load) and not pointer.reference.listed


class InLoops:
    """The overruns in the loops of a C function."""

    def __init__(self, model: Model) -> None:
        self._model, self._sites = model, CallSites(model.parts[0])

    def of(self, loop: Loop) -> list[Overrun]:
        """Without those of the loops that are written inside it."""
        inner = [each for each in loop.nest()[1:] if not each.is_goto and not each.context.via]
        values = judged(self._model, self._model.effects_in(loop))
        own = (each for each in values if not any(child.holds(each) for child in inner) and self._may_be_sized(each))
        return first_of_each(filter(None, map(self._overrun, map(self._model.access, own))))

    def _may_be_sized(self, value: Load | Store) -> bool:
        """A test that needs no polynomial. It fails for a pointer that is loaded, and for a subscript that is."""
        *steps, root = derivation(value.address)
        if value.reference.field and not value.reference.subscripted and not any(map(_moves, steps)):
            return False  # `p->count`
        counts = (strip_casts(each.count) for each in steps if isinstance(each, PointerAdd))
        if any(isinstance(each, Load) and each.reference.listed and each.loop for each in counts):
            return False
        if value.reference.bounds:
            return True
        if isinstance(root, Parameter):
            return self._sites.least_size(self._positions[root]) is not None
        return isinstance(root, (ObjectAddress, Allocation, Join)) or _is_variable(root)

    def _overrun(self, access: Access) -> Overrun | None:
        model, in_view = self._model, list(extents.in_view(self._model, access))
        for extent in in_view:
            if found := leaving(model, access, extent, self._anywhere):
                return found
        open_ones = list(filter(self._rests_on_constants, in_view))
        is_passed = self._may_leave_argument(access)
        for known in self._calls if open_ones or is_passed else ():
            ((_, call), *_), scene, objects = known
            passed = [objects[access.base_value]] if is_passed and access.base_value in objects else []
            whole = (Extent(access.offset + start, access.size, size, Evidence.CALLER, call) for start, size in passed)
            for extent in (*(each._replace(evidence=Evidence.CALLER, source=call) for each in open_ones), *whole):
                if (found := leaving(model, access, extent, partial(list, [scene]))) and not known.is_guessed:
                    return found
        return None

    def _anywhere(self) -> "list[Scene]":
        from maplint.analysis.bounds.witnesses import anywhere

        return [anywhere(self._model)]

    def _rests_on_constants(self, extent: Extent) -> bool:
        """Whether arguments decide it, for which callers may pass numbers."""
        positions = self._arguments(room for room, _ in extent.rooms() if room.bounds()[0] < 0)
        return bool(positions) and all(map(self._sites.may_be_constant, positions or ()))

    def _may_leave_argument(self, access: Access) -> bool:
        position = self._positions.get(access.base_value)
        size = None if position is None else self._sites.least_size(position)
        if size is None or (positions := self._arguments([access.offset, access.size])) is None:
            return False
        if access.offset.bounds()[0] >= 0 and (access.offset + access.size).bounds()[1] <= size:
            return False
        return not size or access.offset.constant < 0 or all(map(self._sites.may_be_constant, positions))

    def _arguments(self, polys: Iterable[Poly]) -> list[int] | None:
        """The positions of those that decide how far some polynomials go. None if anything else does."""

        def limits(poly: Poly) -> list[Poly]:
            loops = (atom.loop for atom in leaves([poly]) if atom.form is Form.AXIS)
            return [limit for loop in loops for limit in self._model.evolution.counting(loop).limits[:1]]

        inputs = [atom.value for atom in leaves(reachable(polys, limits)) if atom.form is not Form.AXIS]
        return [self._positions[each] for each in inputs] if self._positions.keys() >= set(inputs) else None

    @cached_property
    def _positions(self) -> dict[Value | None, int]:
        own = (each for each in self._model.function.values if isinstance(each, Parameter))
        return {each: position for position, each in enumerate(own)}

    @cached_property
    def _calls(self) -> "list[KnownCall]":
        from maplint.analysis.bounds.callers import known

        return known(self._model)
