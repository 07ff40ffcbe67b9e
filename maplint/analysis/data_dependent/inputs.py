"""Which unknowns are data, and so may be anything, as opposed to tickets, hidden ids and results of unseen code."""

from collections.abc import Iterable
from functools import cache, cached_property

from maplint.analysis.dependence.scalars import is_memory, tests_on
from maplint.analysis.model import Model
from maplint.datatypes import Space
from maplint.ir import paths
from maplint.ir.instructions import (
    Call,
    ExitPhi,
    GroupCall,
    ImageRead,
    LaunchQuery,
    Load,
    Phi,
    Store,
    Unknown,
    VariablePhi,
)
from maplint.ir.nodes import Value
from maplint.symbolic.algebra import leaves
from maplint.symbolic.polynomial import Atom, Form, Poly
from maplint.traversal import reachable


def unknowns(polys: Iterable[Poly]) -> list[Atom]:
    """The loads, and the values that have no formula, that some polynomials are made of."""
    return [atom for atom in leaves(polys) if atom.form in (Form.LOAD, Form.OPAQUE)]


class Inputs:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._sources = cache(self._find_sources)

    def is_data(self, atom: Atom) -> bool:
        """Whether it is read from an array, or computed from what is, with no help from an atomic or a call."""
        sources = self._sources(atom.value) if atom.value and atom.form is not Form.AXIS else []
        return any(map(_reads, sources)) and not any(map(_is_arranged, sources))

    def is_pure_data(self, atom: Atom, axes: int) -> bool:
        """Whether it also owes nothing to an id or a counter along some axes, but for where it is read from."""
        if not atom.value or not self.is_data(atom) or self.may_be_ticket(atom):
            return False
        return not any(self._may_count(each, atom.value, axes) for each in self._sources(atom.value))

    def may_be_ticket(self, atom: Atom) -> bool:
        """Whether it is read from memory through which the result of an atomic is handed on."""
        origin = self._model.evolution.aliases.origin
        loads = (each for each in self._sources(atom.value) if isinstance(each, Load)) if atom.value else ()
        return any(origin(each.address).roots in self._ticket_holders for each in loads)

    @cached_property
    def _ticket_holders(self) -> set[object]:
        stores = (each for each in self._model.effects if isinstance(each, Store) and not each.reference.atomic)
        return {
            self._model.evolution.aliases.origin(store.address).roots
            for store in stores
            if store.reference.type.space is Space.LOCAL
            if any(map(_is_arranged, reachable([store.value, *tests_on(store.path, None)], _causes)))
        }

    def _may_count(self, source: Value, user: Value, axes: int) -> bool:
        evolution = self._model.evolution
        if isinstance(source, LaunchQuery) or (isinstance(source, VariablePhi) and source.loop.holds(user)):
            return bool(evolution.poly(source).varies & axes)
        if not isinstance(source, Load):
            return False
        if self._model.function.opencl:
            return source.type.space in (Space.PRIVATE, Space.GENERIC)
        cell = evolution.poly(source).atom  # scratch memory, which the loop fills, may hold its counter
        return not cell or cell.form is not Form.LOAD or bool(cell.varies & ~cell.args[0].varies & axes)

    @staticmethod
    def _find_sources(value: Value) -> list[Value]:
        return list(reachable([value], _causes))


def _reads(value: Value) -> bool:
    return isinstance(value, (Load, ImageRead)) or (isinstance(value, GroupCall) and value.callee.uniform)


def _is_arranged(value: Value) -> bool:
    """Whether it may be made to differ between all threads, as a ticket from an atomic counter is."""
    if isinstance(value, Load):
        return value.reference.atomic or (value.type.volatile and value.type.space is not Space.LOCAL)
    return isinstance(value, (Call, Unknown, GroupCall)) and not _reads(value)


def _causes(value: Value) -> list[Value]:
    if _reads(value) or _is_arranged(value) or is_memory(value):
        return []
    found = list(value.data_operands)
    if isinstance(value, Phi):
        since = paths.common(value.paths)
        found += (test for way in value.paths for test in tests_on(way, since))
    elif isinstance(value, ExitPhi):
        found += (test for way in value.exited.exits for test in tests_on(way, value.exited.start))
    return found
