"""Whether a value depends on something that certainly differs within a group, where the solver gives no witness."""

from functools import cache, cached_property

from maplint.analysis.gpu.launch.launches import Launches
from maplint.analysis.gpu.uniformity.divergence_sources import search
from maplint.analysis.gpu.uniformity.propagation import Uniformity, is_source
from maplint.analysis.model import Model
from maplint.datatypes import Sort, Space
from maplint.ir import operators, paths
from maplint.ir.instructions import (
    Assign,
    Binary,
    Cast,
    GroupCall,
    ImageRead,
    Load,
    Parameter,
    PureCall,
    Select,
    Store,
    strip_copies,
)
from maplint.ir.nodes import Value
from maplint.symbolic.algebra import leaves
from maplint.symbolic.polynomial import LOCAL_IDS, Atom, Form, Poly
from maplint.traversal import reachable

MIN_LANES = 8  # of a sub-group on any GPU
_FIRST_ID = 0b001
_SMALL_DIVISOR = 16  # of an id: neighbours in any usual group get different quotients


def _surely_differs(poly: Poly, ids: int) -> bool:
    """Between two work-items that differ in `ids`. `id / get_local_size(0)` is not proven uniform, yet does not."""
    atoms = reachable(
        poly.atoms(), lambda atom: (a for arg in _deciding(atom) if atom.varies & ids for a in arg.atoms())
    )
    return any(atom.form is Form.QUERY and atom.varies & ids for atom in atoms)


def _deciding(atom: Atom) -> tuple[Poly, ...]:
    """The arguments such that the atom differs if one of them does."""
    if atom.form is Form.LOAD and atom.value and atom.value.type.space is Space.LOCAL:
        return ()  # unlike the input, local memory often holds copies of one value
    if atom.form in (Form.FLOOR, Form.DIVIDE):
        return atom.args[:1] if 0 < (atom.args[1].number or 0) <= _SMALL_DIVISOR else ()
    return () if atom.form is Form.APPLY and atom.data != "^" else atom.args


def _is_lane(atom: Atom) -> bool:
    return isinstance(atom.value, GroupCall) and atom.value.callee.name == "get_sub_group_local_id"


class ProvenDivergence:
    def __init__(self, model: Model, uniformity: Uniformity, launches: Launches, whole_group: bool = True) -> None:
        """Unless it is for the `whole_group`, it is for a sub-group, whose lanes differ in the first id."""
        self._model, self._uniformity, self._whole_group = model, uniformity, whole_group
        self._ids = launches.local_ids if whole_group else _FIRST_ID
        self._may_take = cache(launches.may_take)
        self._known: dict[Value, Value | None] = {}
        self.is_free = cache(self._is_free)

    def input_behind(self, test: Value) -> Value | None:
        """A load of the kernel's input, at an address that surely differs, that a value depends on."""
        known, seen, poly = self._known, list[Value](), self._model.evolution.poly

        def causes(value: Value) -> list[Value]:
            seen.append(value)
            return [] if value in known else self._causes(value)

        def is_end(value: Value) -> bool:
            return bool(known[value]) if value in known else self._is_input(value)

        # Polynomials show where a difference cancels. They are costly in a hash, so only the chain found is checked.
        while way := search(test, is_end, causes):
            level = next((each for each in way[:0:-1] if not poly(each).varies & self._ids), None)
            if level is None:
                break
            known[level] = None
        found = known.get(way[0], way[0]) if way else None
        known |= dict.fromkeys(way or seen, found)
        return found

    def _is_input(self, value: Value) -> bool:
        if isinstance(value, ImageRead):
            return True
        if (
            not isinstance(value, Load)
            or value.reference.atomic
            or value.type.space not in (Space.GLOBAL, Space.CONSTANT)
        ):
            return False
        return self._has_own_address(value) and not self._is_overwritten(value)

    def _has_own_address(self, load: Load) -> bool:
        address = self._model.access(load).address
        if self._whole_group:
            return _surely_differs(address, self._ids)
        return any(_is_lane(atom) or (atom.form is Form.QUERY and atom.varies & self._ids) for atom in address.atoms())

    def _causes(self, value: Value) -> list[Value]:
        if is_source(value) or (isinstance(value, Load) and self._is_overwritten(value)):
            return []
        if isinstance(value, Load) and value.type.space is Space.LOCAL:  # input that was staged there
            staged = self._last_store(value) if self._has_own_address(value) else None
            return [staged.value] if staged else []
        if isinstance(value, Load) and (store := self._forwarded(value)):
            return [store.value]
        causes = self._uniformity.causes(value)
        return [each for each in causes if self._may_take(each.path)] if isinstance(value, Select) else causes

    def _forwarded(self, load: Load) -> Store | None:
        """The store that a load of private memory reads, which hides all earlier ones."""
        store = self._last_store(load) if load.type.space is Space.PRIVATE else None
        if not store or store.loop is not load.loop or not paths.extends(load.path, store.path):
            return None
        stored, loaded = self._model.access(store), self._model.access(load)
        return store if (stored.address, stored.size) == (loaded.address, loaded.size) else None

    def _is_overwritten(self, load: Load) -> bool:
        """Whether all the work-items may just have stored one value over what a load reads."""
        store, uniformity = self._last_store(load), self._uniformity
        if store is None or (uniformity.of(store.value) | uniformity.between(store.path, None)) & LOCAL_IDS:
            return False
        gap = self._model.access(store).address - self._model.access(load).address
        return bool(gap.terms) or not gap.constant

    def _last_store(self, load: Load) -> Store | None:
        stores = self._stores.get(self._model.evolution.aliases.origin(load.address).roots, [])
        return next((store for store in reversed(stores) if store.index < load.index), None)

    @cached_property
    def _stores(self) -> dict[object, list[Store]]:
        found: dict[object, list[Store]] = {}
        for value in self._model.effects:
            if isinstance(value, Store):
                found.setdefault(self._model.evolution.aliases.origin(value.address).roots, []).append(value)
        return found

    def _is_free(self, atom: Atom) -> bool:
        """Whether the host can give it any value. What is computed with a constant may be rounded to whole groups."""
        value = atom.value
        if atom.form is Form.LOAD and isinstance(value, Load) and (store := self._last_store(value)):
            return self._holds_free(self._model.evolution.poly(store.value))
        if atom.form < Form.FLOOR:
            return atom.form is Form.LOAD or isinstance(value, Parameter)
        return (any if atom.form is Form.SELECT else all)(map(self._holds_free, atom.args))

    def _holds_free(self, poly: Poly) -> bool:
        return any(abs(poly.terms.get((atom,), 0)) == 1 and self.is_free(atom) for atom in poly.atoms())

    def id_behind(self, test: Value, lanes: int = MIN_LANES) -> Value | None:
        """An id in a test that the solver cannot model: a sub-group's, or one that is compared in floating point."""
        test, poly = strip_copies(test), self._model.evolution.poly
        if not isinstance(test, Binary) or test.operator not in operators.COMPARISONS:
            return None
        for mine, other in ((test.left, test.right), (test.right, test.left)):
            atom, bound = poly(mine).atom, poly(other).number
            is_equation = test.operator in ("==", "!=")
            if atom and _is_lane(atom) and bound is not None and (not is_equation) <= bound < lanes - 1:
                return atom.value
        arguments = (atom for atom in leaves([poly(test)]) if isinstance(atom.value, Parameter))
        if not self._whole_group or not any(atom.value and atom.value.type.sort is Sort.FLOAT for atom in arguments):
            return None  # with no argument to move the threshold, all of a group may lie on one side

        def is_id(value: Value) -> bool:
            return operators.is_integer(value.type) and value is not test and _surely_differs(poly(value), self._ids)

        def operands(value: Value) -> list[Value]:
            smooth = isinstance(value, (Assign, Cast, Binary)) or (isinstance(value, PureCall) and value.library.smooth)
            real = value is test or value.type.sort is Sort.FLOAT
            return self._uniformity.causes(value) if smooth and real else []

        way = search(test, is_id, operands)
        return way[0] if way else None
