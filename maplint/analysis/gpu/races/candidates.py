"""The accesses of a kernel that could be proven to race, array by array."""

from collections import defaultdict
from collections.abc import Iterator

from maplint.analysis.data_dependent.inputs import Inputs
from maplint.analysis.data_dependent.subscripts import indirect
from maplint.analysis.dependence.scalars import tests_on
from maplint.analysis.gpu.uniformity.propagation import exit_tests
from maplint.analysis.model import Model
from maplint.datatypes import LONG, VOID, Space
from maplint.ir.instructions import (
    Binary,
    GroupCall,
    Load,
    MemoryAccess,
    ObjectAddress,
    Parameter,
    Phi,
    Store,
    constant_at,
)
from maplint.ir.nodes import Loop, Reference, Value
from maplint.symbolic.access import Access
from maplint.symbolic.algebra import leaves
from maplint.symbolic.polynomial import LOCAL_IDS, WORK_ITEMS, Atom, Form
from maplint.traversal import reachable

SHARED = (Space.GLOBAL, Space.LOCAL)


def arrays(model: Model) -> list[list[Access]]:
    """For each shared array that is written, its accesses at addresses that are known or that data picks."""
    inputs = Inputs(model)
    end = min([model.function.reachable, *(loop.first for loop in model.function.loops if _is_spin_wait(model, loop))])
    effects = [value for value in model.effects if value.index < end]
    touching = [
        each for value in effects for each in ([value] if isinstance(value, MemoryAccess) else _copied(model, value))
    ]
    origin = model.evolution.aliases.origin
    stores = (value for value in touching if isinstance(value, Store) and value.reference.type.space in SHARED)
    written = {origin(store.address).roots for store in stores}
    found = defaultdict[Atom, list[Access]](list)
    for value in touching:
        if origin(value.address).roots in written and not value.reference.masked:
            access = model.access(value)
            known = indirect(model, inputs, access, WORK_ITEMS) if _comes_from_data(access) else access
            if known and access.base and not access.base.varies:
                found[access.base].append(known)
    return [
        _without_retries(model, accesses, end) for accesses in found.values() if any(each.writes for each in accesses)
    ]


def is_copy(model: Model, access: Access) -> bool:
    """Whether it represents an async copy."""
    return isinstance(model.function.values[access.value.index], GroupCall)


def _comes_from_data(access: Access) -> bool:
    return any(atom.form in (Form.LOAD, Form.OPAQUE) and atom.varies & LOCAL_IDS for atom in leaves([access.address]))


def _is_spin_wait(model: Model, loop: Loop) -> bool:
    """Whether a loop waits for another work-item, as a lock or a barrier built from atomics does.

    It may order anything that comes after it, so no later race can be proven.
    """
    effects = model.effects_in(loop)
    watched = {each for each in effects if isinstance(each, Load) and (each.reference.atomic or each.type.volatile)}
    if not watched or any(isinstance(each, GroupCall) and each.callee.fences for each in effects):
        return False
    kept = [each.value for each in effects if isinstance(each, Store) and each.reference.type.space is Space.PRIVATE]

    def causes(value: Value) -> list[Value]:
        joined = value.paths if isinstance(value, Phi) else ()
        found = [*value.data_operands, *(test for path in joined for test in tests_on(path, loop.start))]
        is_private = isinstance(value, Load) and value.type.space is Space.PRIVATE  # as in an atomic sum of floats
        return list(filter(loop.holds, [*found, *(kept if is_private else ())]))

    return not watched.isdisjoint(reachable(exit_tests(loop), causes))


def _without_retries(model: Model, accesses: list[Access], end: int) -> list[Access]:
    """Drops a plain read that only starts a compare-and-exchange loop, since that loop checks the value."""
    atomics = (
        each for each in model.effects if each.index >= end and isinstance(each, Store) and each.reference.atomic
    )
    checked = {model.access(each).address for each in atomics if each.loop}
    return [each for each in accesses if each.writes or each.address not in checked]


def _copied(model: Model, call: Value) -> Iterator[Load | Store]:
    """An async copy's side in local memory, as one access that any work-item may make."""
    if not isinstance(call, GroupCall) or call.callee.library.operation != "async copy":
        return
    target, source, count, *_ = call.arguments
    for writes, pointer, written in zip((True, False), (target, source), call.origin.children, strict=False):
        element = written.type.element
        if element and element.size and element.space is Space.LOCAL:
            size = Binary("*", count, constant_at(call, element.size)).insert_at(call, LONG)
            base = next((atom.value for atom in model.evolution.poly(pointer).atoms() if atom.pointer), None)
            name = base.variable.name if isinstance(base, (Parameter, ObjectAddress)) else None
            operands = call.memory, pointer, size, Reference(element, name, listed=True, subscripted=True)
            access = Store(*operands, call) if writes else Load(*operands)
            access.insert_at(call, VOID, call.origin)
            yield access
