"""The overruns in the loops of a C function, whatever its arguments are and in the calls that its unit shows."""

from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from math import inf, prod
from typing import TYPE_CHECKING

from maplint.analysis.bounds import extents, plain_ranges
from maplint.analysis.bounds.call_sites import MAX_CALLS, CallSites, Size
from maplint.analysis.bounds.extents import Extent
from maplint.analysis.bounds.overruns import Verdict, Verdicts, judged, leaving, worst
from maplint.analysis.model import Model
from maplint.analysis.summaries.call_graph import callers
from maplint.facts import Evidence, Overrun
from maplint.ir.instructions import (
    Allocation,
    Join,
    Load,
    ObjectAddress,
    Parameter,
    PointerAdd,
    Store,
    derivation,
    strip_casts,
)
from maplint.ir.nodes import Loop, Value
from maplint.symbolic.access import Access
from maplint.symbolic.formula import FALSE, decide
from maplint.symbolic.polynomial import Atom, Form, Poly, number
from maplint.traversal import reachable

if TYPE_CHECKING:
    from maplint.analysis.bounds.callers import KnownCall
    from maplint.analysis.bounds.witnesses import Scene


def _moves(step: Value) -> bool:
    return isinstance(step, Join) or (isinstance(step, PointerAdd) and step.count.constant is None)


class InLoops:
    """The overruns in the loops of a C function."""

    def __init__(self, model: Model) -> None:
        self._model, self._sites = model, CallSites(model.parts[0])
        self._cleared: set[object] = set()  # the members of one element, and its read and write, ask the same
        self._unsized: set[Value | None] = set()  # the parameters for which no caller shows an object
        self._joined: dict[Value, bool] = {}
        self._deciding: dict[Atom, set[int] | None] = {}

    def of(self, loop: Loop) -> Verdicts:
        """Without those of the loops that are written inside it."""
        own = reachable([loop], lambda outer: (each for each in outer.children if each.is_goto or each.context.via))
        values = judged(self._model, [each for each in self._model.effects_in(loop) if each.loop in own])
        accesses = map(self._model.access, filter(self._may_leave_known_size, values))
        return Verdicts.of([found for each in accesses if (found := worst(self._verdicts(each)))])

    def _may_leave_known_size(self, value: Load | Store) -> bool:
        """A test that needs no polynomial. It fails for most pointers that are loaded, and for such a subscript."""
        reference, (*steps, root) = value.reference, derivation(value.address)
        if reference.field and not reference.subscripted and not any(map(_moves, steps)):
            return False  # `p->count`
        if isinstance(root, ObjectAddress):
            is_open = plain_ranges.end(value, steps) > (root.variable.type.size or 0)
        else:
            is_open = self._may_be_sized(root) or (bool(reference.bounds) and not isinstance(root, Parameter))
        if not is_open and plain_ranges.stays_in_dimensions(reference):
            return False
        counts = (strip_casts(each.count) for each in steps if isinstance(each, PointerAdd))
        return not any(isinstance(each, Load) and each.reference.listed and each.loop for each in counts)

    def _may_be_sized(self, root: Value) -> bool:
        """Whether the size of the object that a pointer starts at may be known."""
        if isinstance(root, Parameter):
            return self._is_called and root not in self._unsized
        if isinstance(root, Load):  # from a variable that lives in memory, or from where a new block is stored
            return not root.reference.listed or (root.reference.variable, root.reference.field) in self._holders
        if isinstance(root, Join):
            if root not in self._joined:
                self._joined[root] = any(self._may_be_sized([*derivation(each)][-1]) for each in root.inputs)
            return self._joined[root]
        return isinstance(root, (ObjectAddress, Allocation))

    @cached_property
    def _holders(self) -> set[object]:
        stores = (each for each in self._model.effects if isinstance(each, Store))
        blocks = (each.reference for each in stores if isinstance(strip_casts(each.value), Allocation))
        return {(each.variable, each.field) for each in blocks}

    def _verdicts(self, access: Access) -> Iterator[Verdict]:
        model = self._model
        in_view = [each for each in extents.in_view(model, access) if each.open_rooms()]
        for extent in in_view:
            question = extent.start, extent.width, extent.length, access.size, access.value.path
            if question not in self._cleared:
                if verdict := worst(leaving(model, access, extent, self._anywhere)) or self._at_limit(access, extent):
                    yield from [verdict] if self._some_caller_allows(access) else ()
                else:
                    self._cleared.add(question)
        open_ones = list(filter(self._rests_on_constants, in_view))
        is_passed = self._may_leave_argument(access)
        for known in self._calls if open_ones or is_passed else ():
            ((_, call), *_), scene, objects = known
            passed = [objects[access.base_value]] if is_passed and access.base_value in objects else []
            whole = (Extent(access.offset + start, access.size, size, Evidence.CALLER, call) for start, size in passed)
            for extent in (*(each._replace(evidence=Evidence.CALLER, source=call) for each in open_ones), *whole):
                found = leaving(model, access, extent, partial(list, [scene]))
                yield from (each for each in found if not known.is_guessed)

    def _at_limit(self, access: Access, extent: Extent) -> Overrun | None:
        """One that the function's own test against a constant lets through."""
        room = extent.length - extent.start - 1 if extent.array and extent.length else None
        if room is None or room.bounds()[0] >= 0:
            return None
        from maplint.analysis.bounds.witnesses import at_limit

        scene = at_limit(self._model, access, room)
        found = scene and worst(leaving(self._model, access, extent, partial(list, [scene]), before=False))
        condition = "the arguments go as far as the test before it allows"
        return found._replace(condition=condition) if isinstance(found, Overrun) else None

    def _some_caller_allows(self, access: Access) -> bool:
        """False if all the calls are known, and each one's arguments lead past the access."""
        from maplint.analysis.bounds.callers import known

        found = callers(self._model.parts[0])
        calls = known(self._model, depth=1) if found.complete and len(found.sites) <= MAX_CALLS else []
        if len(calls) < len(found.sites) or not calls:
            return True
        runs = self._model.domains.of(access.value.path, None)
        return any(decide(each.scene.given.formula(runs)) is not FALSE for each in calls)

    def _anywhere(self) -> "list[Scene]":
        from maplint.analysis.bounds.witnesses import anywhere

        return [anywhere(self._model)]

    def _rests_on_constants(self, extent: Extent) -> bool:
        """Whether arguments decide it, for which callers may pass numbers."""
        positions = self._is_called and self._arguments(room for room, _ in extent.open_rooms())
        return bool(positions) and all(map(self._sites.may_be_constant, positions or ()))

    def _may_leave_argument(self, access: Access) -> bool:
        """Reading the callers costs most, so it comes last."""
        pointer = access.base_value
        if not isinstance(pointer, Parameter) or not self._is_called or pointer in self._unsized:
            return False
        if (positions := self._arguments([offset := access.offset, access.size])) is None:
            return False
        if not (passed := self._sites.sizes(self._positions[pointer])):
            self._unsized.add(pointer)
            return False
        end = (offset + access.size).bounds()[1] if offset.bounds()[0] >= 0 else inf
        return any(self._may_leave(access, size, positions) for size in passed if end > size.bytes)

    def _may_leave(self, access: Access, size: Size, positions: set[int]) -> bool:
        """Whether it is worth lowering the callers. `positions` are the arguments that say how far it goes."""
        from maplint.analysis.bounds.witnesses import anywhere, may_be_negative, stays_natural

        if not size.bytes:
            return True
        model, own = self._model, [each for each in self._positions if each]
        length = prod((model.evolution.poly(own[at]) for at in size.positions), start=number(size.bytes))
        rooms = length - access.offset - access.size, access.offset
        open_ones = [room for room in rooms if not stays_natural(model, access, room)]
        if not open_ones or any(may_be_negative(model, access, room, anywhere(model)) for room in open_ones):
            return bool(open_ones)
        # Some values avoid the fault, so it takes a caller that passes numbers, or that ties one argument to another.
        others = positions.difference(size.positions)
        deciding = {*positions, *size.positions}
        return bool(size.positions and others) or (bool(deciding) and all(map(self._sites.may_be_constant, deciding)))

    def _arguments(self, polys: Iterable[Poly]) -> set[int] | None:
        """The positions of those that decide how far some polynomials go. None if anything else does."""
        found = set[int]()
        for atom in (atom for poly in polys for atom in poly.atoms()):
            if atom not in self._deciding:
                self._deciding[atom] = self._arguments_behind(atom)
            if (positions := self._deciding[atom]) is None:
                return None
            found |= positions
        return found

    def _arguments_behind(self, atom: Atom) -> set[int] | None:
        if atom.form is Form.AXIS:
            return self._arguments(self._model.evolution.counting(atom.loop).limits[:1])
        if atom.form >= Form.FLOOR:
            return self._arguments(map(Poly.of, atom.inputs))
        return {self._positions[atom.value]} if atom.value in self._positions else None

    @cached_property
    def _is_called(self) -> bool:
        return self._model.parts[0].called_by_name

    @cached_property
    def _positions(self) -> dict[Value | None, int]:
        own = (each for each in self._model.function.values if isinstance(each, Parameter))
        return {each: position for position, each in enumerate(own)}

    @cached_property
    def _calls(self) -> "list[KnownCall]":
        from maplint.analysis.bounds.callers import known

        return known(self._model)
