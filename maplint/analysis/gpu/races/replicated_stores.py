"""Stores that several groups make alike, because they fill their local memory alike.

Uniformity takes local memory to differ between any two groups. This follows a load back to the stores that fill it.
"""

from collections.abc import Iterator
from functools import reduce
from operator import or_

from maplint.analysis.dependence.scalars import tests_on
from maplint.analysis.gpu.uniformity.propagation import Uniformity, exit_tests, is_source
from maplint.analysis.model import Model
from maplint.datatypes import Sort, Space
from maplint.ir.instructions import CallSite, GroupCall, Load, Parameter, Store
from maplint.ir.nodes import Value, Variable
from maplint.symbolic.access import Access
from maplint.symbolic.polynomial import GROUP_IDS, LOCAL_IDS, Poly
from maplint.traversal import reachable

_COLLECTIVES = tuple(f"work_group_{each}" for each in ("all", "any", "broadcast", "reduce_", "scan_"))
_MAYBE_LOCAL = (Space.LOCAL, Space.GENERIC)


def deciding_counters(model: Model, uniformity: Uniformity, store: Access) -> list[Poly] | None:
    """The ids and iteration numbers that decide what a store leaves. None if uniformity shows as much."""
    ids = _ids_behind(model, uniformity, store.stored)
    if ids == uniformity.of(store.stored):
        return None
    queries = (model.evolution.query(name, d) for name in ("local_id", "group_id") for d in range(3))
    loops = store.value.loop.chain() if store.value.loop else ()
    return [*(each for each in queries if each.varies & ids), *(Poly.of(model.evolution.axis(each)) for each in loops)]


def _ids_behind(model: Model, uniformity: Uniformity, value: Value) -> int:
    """The ids along which a value may differ."""
    if any(map(_may_fill_local_memory, model.effects)):
        return uniformity.of(value)
    stores = [each for each in model.effects if isinstance(each, Store) and each.reference.type.space in _MAYBE_LOCAL]

    def may_fill(store: Store, load: Load) -> bool:
        mine, theirs = (model.evolution.aliases.origin(each.address).roots for each in (store, load))
        return bool(mine & theirs) or not all(isinstance(root, (Variable, Parameter)) for root in mine | theirs)

    def causes(each: Value) -> Iterator[Value]:
        if _has_own_source(each) or not uniformity.of(each) & GROUP_IDS:
            return
        yield from uniformity.sources(each)
        if isinstance(each, Load) and each.type.space in _MAYBE_LOCAL:
            yield from (cause for store in stores if may_fill(store, each) for cause in _deciding(store))

    sources = filter(_has_own_source, reachable([value], causes))
    return uniformity.of(value) & (LOCAL_IDS | reduce(or_, map(uniformity.of, sources), 0))


def _has_own_source(value: Value) -> bool:
    """A scan or a reduction of a work-group goes by its arguments alone."""
    return is_source(value) and not (isinstance(value, GroupCall) and value.callee.name.startswith(_COLLECTIVES))


def _deciding(store: Store) -> Iterator[Value]:
    """What it stores, where, and how often."""
    yield from (*store.data_operands, *tests_on(store.path, None))
    for loop in store.loop.chain() if store.loop else ():
        yield from exit_tests(loop)


def _may_fill_local_memory(effect: Value) -> bool:
    pointers = effect.arguments if isinstance(effect, CallSite) else ()
    elements = (each.type.element for each in pointers if each.type.sort is Sort.POINTER)
    return any(not each or each.space in _MAYBE_LOCAL for each in elements)
