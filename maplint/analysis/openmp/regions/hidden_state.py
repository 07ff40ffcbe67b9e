"""A library's hidden state, such as that of `strtok`, as a static variable that each call writes."""

from collections.abc import Iterable, Iterator

from maplint import library
from maplint.analysis.model import Model
from maplint.analysis.openmp.regions.conflicts import Conflict
from maplint.analysis.summaries.call_effects import CallEffects
from maplint.analysis.summaries.memory_effects import Location
from maplint.datatypes import INT, VOID
from maplint.facts import Cure, Remedy
from maplint.ir.instructions import Call, Store, constant_at
from maplint.ir.nodes import Reference
from maplint.library import LibraryFunction
from maplint.symbolic.access import Access


def accesses(model: Model, effects: CallEffects, calls: Iterable[Call]) -> Iterator[Access]:
    for call in calls:
        known = call.callee.library
        if (
            known
            and not known.thread_safe
            and (state := effects.pointer(call, Location(None, known.state, "library", 0)))
        ):
            store = Store(call.memory, state, constant_at(call, 1), Reference(INT, call.callee.name, False), call)
            yield Access(model.evolution, store.insert_at(call, VOID, call.origin))


def function_of(access: Access) -> LibraryFunction | None:
    """The function whose state an access is to."""
    call = access.stored if access.writes else None
    is_state = isinstance(call, Call) and call.origin is access.value.origin
    return library.lookup(access.reference.variable or "") if is_state else None


def cure(conflict: Conflict) -> Cure | None:
    known = function_of(conflict.second)
    return Cure(Remedy.REENTRANT, function=known.reentrant) if known else None
