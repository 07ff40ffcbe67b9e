"""Reads of local memory that no work-item can have written."""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache, partial

from maplint.analysis.bounds import defaults, extents, witnesses
from maplint.analysis.bounds.descriptions import describe, object_name
from maplint.analysis.bounds.kernels import KernelBounds
from maplint.analysis.bounds.witnesses import Scene, Witness
from maplint.analysis.model import Model, mention
from maplint.datatypes import Sort, Space
from maplint.facts import UnwrittenRead
from maplint.ir import paths
from maplint.ir.instructions import CallSite, Load, MemoryOperation, ObjectAddress, Parameter, Phi, Select, Store
from maplint.ir.nodes import Value
from maplint.symbolic import solver
from maplint.symbolic.access import Access
from maplint.symbolic.algebra import leaves
from maplint.symbolic.dependence_query import Instances
from maplint.symbolic.formula import TRUE, all_of, at_least_zero, decide
from maplint.symbolic.polynomial import WORK_ITEMS, Form, Poly, bit, number
from maplint.traversal import reachable

_MAX_STORES = 16
_MAX_READS = 24  # that differ, in one array


def find(kernel: KernelBounds) -> Iterator[UnwrittenRead]:
    """The first of each array."""
    model = kernel.model
    loads = (each for each in model.effects if isinstance(each, Load) and each.index < model.function.reachable)
    reads = [model.access(each) for each in loads if each.type.space is Space.LOCAL and not each.reference.masked]
    used = _used(model) if reads else ()
    reads = [each for each in reads if each.value in used]
    may_hit = cache(
        partial(_may_hit, model, Instances(model.algebra, WORK_ITEMS | sum(map(bit, model.function.loops))))
    )
    for base in dict.fromkeys(each.base for each in reads):
        if base and isinstance(base.value, (ObjectAddress, Parameter)):
            own = [each for each in reads if each.base is base]
            writers = _writers(model, own[0])
            unwritten = (_unwritten(kernel, each, writers, may_hit) for each in own[:_MAX_READS])
            if (found := next(filter(None, unwritten), None)) and not _is_named_by_other_builds(model, own[0]):
                yield found


def _is_named_by_other_builds(model: Model, read: Access) -> bool:
    """Whether code that was not compiled may write the array, as where each arm of an `#if` has its own stores."""
    names = {object_name(model, read), read.reference.variable}
    return any(not names.isdisjoint(each.names) for part in model.parts for each in part.variability.conditionals)


def _used(model: Model) -> Collection[Value]:
    """The values that decide a store, a call or a branch.

    One that a later choice may drop is left out: kernels read first and select afterwards, to save a branch.
    """

    def inputs(value: Value) -> Iterable[Value]:
        if isinstance(value, (Select, Phi)):
            in_arms = [each for each in value.inputs if each.index >= 0 and not paths.extends(value.path, each.path)]
            return [value.test, *in_arms] if isinstance(value, Select) else in_arms
        return value.data_operands if isinstance(value, MemoryOperation) else value.operands

    function = model.function
    tests = *(each.test for each in function.branches), *(each.path.test for each in function.values)
    return reachable((*(each for each in model.effects if not isinstance(each, Load)), *filter(None, tests)), inputs)


def _writers(model: Model, read: Access) -> list[Value]:
    """The stores and calls that may write to its array, or let its address escape."""
    origin = model.evolution.aliases.origin
    roots = origin(read.value.address).roots

    def leads_there(pointer: Value) -> bool:
        return pointer.type.sort in (Sort.POINTER, Sort.ARRAY) and not roots.isdisjoint(origin(pointer).roots)

    def may_write(value: Value) -> bool:
        if isinstance(value, Store):
            is_named = isinstance(model.access(value).base_value, (ObjectAddress, Parameter))
            is_astray = not is_named and value.reference.type.space in (Space.LOCAL, Space.GENERIC)
            return is_astray or leads_there(value.address) or leads_there(value.value)
        return isinstance(value, CallSite) and any(map(leads_there, value.arguments))

    return list(filter(may_write, model.effects))


def _unwritten(
    kernel: KernelBounds, read: Access, writers: list[Value], may_hit: Callable[[Access, int, int], bool]
) -> UnwrittenRead | None:
    model, loops = kernel.model, read.value.loop.chain() if read.value.loop else []
    earlier = [each for each in writers if each.index < read.value.index]
    stores = [model.access(each) for each in earlier if isinstance(each, Store)]
    if len(stores) < len(earlier) or len(stores) > _MAX_STORES or any(each.base is not read.base for each in stores):
        return None
    if any(each.offset == read.offset and not each.value.path.depth for each in stores) or model.function.irregular:
        return None
    # In the first iteration of a loop, what comes later in it has not run.
    repeated = [loop for loop in loops if any(loop.holds(each) and each.index > read.value.index for each in writers)]
    if not stores:
        found = witnesses.find(model, read, TRUE, kernel.typical, first=repeated)
        return UnwrittenRead(mention(read.value), describe(model, read, found), ()) if found else None
    if not _has_fixed_address(read):
        return None
    size = extents.size_of(model, read.base_value)
    inside = at_least_zero(read.offset), *([at_least_zero(size - read.offset - read.size)] if size else [])

    def is_missed(start: int | None, length: int | None) -> bool:
        return start is not None and length is not None and not any(may_hit(each, start, length) for each in stores)

    def shows_it(found: Witness) -> bool:
        return is_missed(found.number(read.offset), found.number(read.size))

    def missed(end: Poly, scene: Scene) -> Witness | None:
        start, length = (scene.given.poly(each).number for each in (read.offset, read.size))
        if None not in (start, length) and not is_missed(
            start, length
        ):  # in the least launch, most reads have one address
            return None
        return witnesses.find(model, read, all_of(inside), scene, [end], repeated, accepts=shows_it)

    for end in (-read.offset, read.offset):  # what a store leaves out is mostly at one end
        if found := witnesses.in_all(kernel.scenes(), partial(missed, end)):
            mentions = tuple(dict.fromkeys(mention(each.value) for each in stores))
            condition = defaults.condition(model, read, by_size=False)
            return UnwrittenRead(mention(read.value), describe(model, read, found), mentions, condition)
    return None


def _has_fixed_address(read: Access) -> bool:
    return all(atom.form <= Form.QUERY for atom in leaves([read.offset, read.size]))


def _may_hit(model: Model, instances: Instances, store: Access, start: int, size: int) -> bool:
    """Whether any work-item's store, in any launch that is allowed, touches one of some bytes."""
    touches = instances.overlap(store.offset, store.size, number(start), number(size))
    problem = all_of((touches, model.domains.of(store.value.path, None)))
    return solver.may_hold(decide(instances.may(problem)))
