"""Accesses that leave an object of known size."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from maplint.analysis.bounds import extents
from maplint.analysis.bounds.extents import Extent
from maplint.analysis.model import Model, mention
from maplint.datatypes import Sort
from maplint.facts import Evidence, Overrun
from maplint.frontend.syntax import Kind
from maplint.ir.instructions import Allocation, Binary, Load, MemoryAccess, Parameter, Store
from maplint.ir.nodes import Loop, Value, Variable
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


class InLoops:
    """The overruns in the loops of a C function."""

    def __init__(self, model: Model) -> None:
        self._model = model

    def of(self, loop: Loop) -> list[Overrun]:
        """Without those of the loops that are written inside it."""
        inner = [each for each in loop.nest()[1:] if not each.is_goto and not each.context.via]
        values = judged(self._model, self._model.effects_in(loop))
        own = (each for each in values if not any(child.holds(each) for child in inner) and self._may_be_sized(each))
        return first_of_each(filter(None, map(self._overrun, map(self._model.access, own))))

    def _may_be_sized(self, value: Load | Store) -> bool:
        """A test that needs no polynomial."""
        if value.reference.bounds:
            return True
        roots = self._model.evolution.aliases.origin(value.address).roots
        return any(isinstance(root, (Variable, Allocation)) or root in self._passed for root in roots)

    def _overrun(self, access: Access) -> Overrun | None:
        model, in_view = self._model, list(extents.in_view(self._model, access))
        for extent in in_view:
            if found := leaving(model, access, extent, self._anywhere):
                return found
        open_ones = [each for each in in_view if self._rests_on_arguments(access, each)]
        is_passed = access.base_value in self._passed and self._is_of_arguments(access, access.offset)
        for call, scene, objects in self._calls if open_ones or is_passed else ():
            passed = [objects[access.base_value]] if is_passed and access.base_value in objects else []
            whole = (Extent(access.offset + start, access.size, size, Evidence.CALLER, call) for start, size in passed)
            for extent in (*(each._replace(evidence=Evidence.CALLER, source=call) for each in open_ones), *whole):
                if found := leaving(model, access, extent, lambda: [scene]):  # noqa: B023
                    return found
        return None

    def _anywhere(self) -> "list[Scene]":
        from maplint.analysis.bounds.witnesses import anywhere

        return [anywhere(self._model)]

    def _rests_on_arguments(self, access: Access, extent: Extent) -> bool:
        rooms = [room for room, _ in extent.rooms() if room.bounds()[0] < 0]
        return bool(rooms) and self._is_of_arguments(access, *rooms) and bool(self._inputs(access, rooms))

    def _is_of_arguments(self, access: Access, *polys: Poly) -> bool:
        """Whether nothing but arguments decides how far these go."""
        return all(isinstance(each, Parameter) for each in self._inputs(access, polys))

    def _inputs(self, access: Access, polys: Iterable[Poly]) -> list[Value | None]:
        def limits(poly: Poly) -> list[Poly]:
            loops = (atom.loop for atom in leaves([poly]) if atom.form is Form.AXIS)
            return [limit for loop in loops for limit in self._model.evolution.counting(loop).limits[:1]]

        return [atom.value for atom in leaves(reachable(polys, limits)) if atom.form is not Form.AXIS]

    @cached_property
    def _passed(self) -> set[object]:
        """The pointer parameters to which, by the syntax, some caller may pass an object of known size."""
        from maplint.analysis.bounds.callers import sized_positions

        own = [each for each in self._model.function.values if isinstance(each, Parameter)]
        if not any(each.type.sort is Sort.POINTER for each in own):
            return set()
        positions = sized_positions(self._model.parts[0])
        return {each for position, each in enumerate(own) if position in positions}

    @cached_property
    def _calls(self) -> "list[KnownCall]":
        from maplint.analysis.bounds.callers import known

        return known(self._model)
