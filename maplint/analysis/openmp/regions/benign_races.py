"""The conflicts that do no harm in practice, or that the source shows to be meant."""

from maplint.analysis.dependence.scalars import tests_on
from maplint.analysis.model import mention
from maplint.analysis.openmp.regions import hidden_state
from maplint.analysis.openmp.regions.conflicts import Conflict
from maplint.analysis.openmp.regions.constructs import WORKSHARING, around
from maplint.analysis.openmp.regions.interleavings import loops_in
from maplint.analysis.openmp.regions.ordering import Ordering
from maplint.analysis.openmp.regions.team_model import TeamModel
from maplint.facts import Condition
from maplint.ir import paths
from maplint.symbolic.access import Access
from maplint.symbolic.polynomial import WORK_ITEMS, bit

_SAME_VALUE = Condition("although they store the same value", is_usual=False)
_UNMEANT = _SAME_VALUE._replace(is_usual=True)
_VOLATILE = Condition("unless `volatile` makes the accesses atomic on the target", is_usual=False)
_FLUSHED = Condition("since `flush` makes no access atomic", is_usual=True)
_TESTED_AGAIN = Condition("unless a stale value will do, since the update tests it again", is_usual=False)
_LOCKED = Condition("unless the library guards it with a lock", is_usual=True)
_ORPHANED = Condition("if the threads of a team pass it one pointer", is_usual=True)


def judged(model: TeamModel, ordering: Ordering, conflict: Conflict, family: list[Access]) -> Conflict:
    """With the conditions that lower it."""
    first, second, interleaving = conflict[:3]
    store, other = (first, second) if first.writes else (second, first)
    found = []
    if known := hidden_state.function_of(store):
        found += [_LOCKED] * known.locked
    elif _stores_one_value(model, conflict, family) and (other.writes or _follows_own_store(model, other, family)):
        is_repeated = any(store.address.varies & bit(each) for each in loops_in(interleaving.fork, store.value))
        is_half_guarded = ordering.is_guarded(store.value, interleaving.fork)  # so its author takes the race for one
        found.append(_UNMEANT if (is_repeated and store is other) or is_half_guarded else _SAME_VALUE)
    elif not other.writes and _is_tested_again(model, ordering, conflict, other, store):
        found.append(_TESTED_AGAIN)
    elif first.value.context.statement is not second.value.context.statement:
        if first.reference.type.volatile and second.reference.type.volatile:
            found.append(_VOLATILE)
        elif other.value.loop and other.value.loop.within(ordering.flushes):
            found.append(_FLUSHED)
    if interleaving.fork.orphaned and not interleaving.task and store.base and not _is_variable(store):
        found.append(_ORPHANED)
    return conflict._replace(conditions=(*conflict.conditions, *found))


def _is_tested_again(model: TeamModel, ordering: Ordering, conflict: Conflict, load: Access, store: Access) -> bool:
    """As in `if (x > best) { critical: if (x > best) best = x; }`."""
    fork, statement = conflict.interleaving.fork, load.value.context.statement
    tests = (each for each in tests_on(store.value.path, fork.start.path) if ordering.is_guarded(each, fork))
    own = (each.test for each in model.function.branches if each.origin is statement and each.test)
    return not {mention(each).text for each in tests}.isdisjoint(mention(each).text for each in own)


def _is_variable(access: Access) -> bool:
    return bool(access.base_value and access.base_value.index < 0)


def _stores_one_value(model: TeamModel, conflict: Conflict, family: list[Access]) -> bool:
    """Whether what is left at an address is the same whichever thread stores it."""
    addresses = conflict.first.address, conflict.second.address
    stores = [each for each in family if each.writes and each.address in addresses]
    stores = [each for each in stores if each in conflict[:2] or not all(end.writes for end in conflict[:2])]
    values = {model.evolution.poly(each.stored) for each in stores}
    if len(values) > 1:
        return False
    value = values.pop()
    by_place = addresses[0].varies & ~WORK_ITEMS if addresses[0] == addresses[1] and len(addresses[0].terms) <= 3 else 0
    return not value.varies & (conflict.interleaving.moving | WORK_ITEMS) & ~by_place


def _follows_own_store(model: TeamModel, load: Access, family: list[Access]) -> bool:
    """Whether a thread has made the store itself, if any does."""
    own = around(load.value, "task", *WORKSHARING)
    return any(
        each.writes
        and each.address == load.address
        and each.value.index < load.value.index
        and not model.uniformity.between(each.value.path, paths.common((each.value.path, load.value.path)))
        and all(construct in own for construct in around(each.value, "task", *WORKSHARING))
        for each in family
    )
