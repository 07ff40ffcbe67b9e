"""The accesses of a function whose address and conditions follow from its arguments alone.

Only those can be part of a witness in a caller. Of a loop, the first iteration is taken.
"""

from collections.abc import Hashable, Iterable, Sequence

from maplint.analysis.model import Model
from maplint.analysis.summaries.expressions import Exporter, evaluate
from maplint.analysis.summaries.memory_effects import Location, MemoryEffect, Stored
from maplint.ir.instructions import Call, Load, MemoryAccess, Parameter, Store
from maplint.ir.nodes import Loop, Value
from maplint.symbolic.access import base_of
from maplint.symbolic.algebra import leaves
from maplint.symbolic.formula import FALSE, TRUE, Formula, all_of
from maplint.symbolic.polynomial import Form, Poly, number
from maplint.traversal import reachable

_MAX_CONDITIONAL = 16  # of those with a shift or a guard, for each of reads and writes; a caller pairs them all


class CertainAccesses:
    """Each method is given the location that an access lies in, and gives None if the access is not certain."""

    def __init__(self, model: Model, parameters: Sequence[Parameter]) -> None:
        self._model, self._poly = model, model.evolution.poly
        self._exporter = Exporter(list(map(self._poly, parameters)))
        self._functions: dict[Hashable, int] = {}
        self._conditional: dict[bool, set[MemoryEffect]] = {False: set(), True: set()}

    def of_access(self, access: MemoryAccess, location: Location) -> MemoryEffect | None:
        size = 0 if access.reference.masked else access.size.constant
        if not size or (offset := self._offset(access.address, access)) is None:
            return None
        moves = self._poly(access.address) != self._first(self._poly(access.address), access)
        found = MemoryEffect(location, isinstance(access, Store), size, starts_range=moves)
        effect = self._at(access, found, offset, TRUE)
        if effect and isinstance(access, Store):
            effect = effect._replace(stored=self._stored(access))
        return self._counted(effect)

    def of_call(self, call: Call, inner: MemoryEffect, location: Location) -> MemoryEffect | None:
        """For an access of a callee."""
        if not inner.is_certain_at(call):
            return None
        arguments, pointer = [self._first(self._poly(each), call) for each in call.arguments], inner.location.argument
        if (start := number(0) if pointer is None else self._offset(call.arguments[pointer], call)) is None:
            return None
        offset = start + evaluate(inner.shift, arguments) + (inner.location.offset or 0)
        moves = inner.starts_range or arguments != list(map(self._poly, call.arguments))
        found = inner._replace(location=location, starts_range=moves)
        effect = self._at(call, found, offset, inner.guard.formula(arguments))
        if effect and call.callee.library and (effect.shift or effect.guard != inner.guard):
            return None  # its length is not known, and may be 0
        if effect and (stored := inner.stored):
            used = [arguments[at] for at in sorted(stored.numbers.union(stored.inputs))]
            effect = effect._replace(stored=self._function((call.callee.name, stored, *used), used))
        return self._counted(effect)

    def _counted(self, effect: MemoryEffect | None) -> MemoryEffect | None:
        if effect and (effect.shift or effect.guard.positions) and effect not in self._conditional[effect.writes]:
            if len(self._conditional[effect.writes]) == _MAX_CONDITIONAL:
                return None
            self._conditional[effect.writes].add(effect)
        return effect

    def _first(self, poly: Poly, at: Value) -> Poly:
        """In the first iteration of the loops around a value."""
        for loop in _inside_out(at):
            poly = self._model.evolution.unrolled(loop, 0).poly(poly)
        return poly

    def _offset(self, pointer: Value, at: Value) -> Poly | None:
        """From the one parameter or variable that it points into."""
        address = self._first(self._poly(pointer), at)
        base, roots = base_of(address), self._model.evolution.aliases.origin(pointer).roots
        return address - Poly.of(base) if base and base.form is Form.SYMBOL and len(roots) == 1 else None

    def _at(self, value: Value, effect: MemoryEffect, offset: Poly, given: Formula) -> MemoryEffect | None:
        """With its offset, and under what is `given` and the tests on the way to a value."""
        loops = _inside_out(value)
        if (shift := self._exporter.expression(offset.shape)) is None or any(each.irreducible for each in loops):
            return None
        runs = self._model.domains.in_iterations(value.path, None, dict.fromkeys(loops, 0))
        for loop in loops:
            runs = self._model.evolution.unrolled(loop, 0).formula(runs)
        if (runs := all_of((runs, given))) is FALSE or (guard := self._exporter.test(runs)) is None:
            return None
        return effect._replace(location=effect.location._replace(offset=offset.constant), shift=shift, guard=guard)

    def _stored(self, store: Store) -> Stored | None:
        address, value = (self._first(self._poly(each), store) for each in (store.address, store.value))
        loads = [atom for atom in leaves([value]) if atom.form is Form.LOAD and isinstance(atom.value, Load)]
        if any(atom.args[0] == address and atom is not value.atom for atom in loads):
            return None
        base, copied, rest = base_of(address), None, value
        if base and len(loads) == 1 and base_of(loads[0].args[0]) is base and value.terms.get((loads[0],)) == 1:
            copied = self._exporter.expression(loads[0].args[0] - Poly.of(base))
            rest = value if copied is None else value - Poly.of(loads[0])
        addend = self._exporter.expression(rest)
        return self._function(value, [value]) if addend is None else Stored(addend, copied)

    def _function(self, key: Hashable, polys: Iterable[Poly]) -> Stored:
        """What is not modelled may depend on any argument."""
        atoms = list(reachable((atom for poly in polys for atom in poly.atoms()), lambda atom: atom.inputs))
        is_open = any(atom.form in (Form.OPAQUE, Form.RECURRENCE) for atom in atoms)
        inputs = sorted(at for atom, at in self._exporter.positions.items() if is_open or atom in atoms)
        return Stored(function=self._functions.setdefault(key, len(self._functions)), inputs=tuple(inputs))


def _inside_out(value: Value) -> list[Loop]:
    return value.loop.chain()[::-1] if value.loop else []
