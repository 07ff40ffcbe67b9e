"""Stores by which the threads of an OpenMP team keep taking one cache line from each other."""

from collections.abc import Iterator

from maplint.analysis import contracts
from maplint.analysis.model import Model
from maplint.analysis.strides import rate
from maplint.analysis.views import AccessView
from maplint.facts import Sharing
from maplint.ir.nodes import Loop, Op, Region
from maplint.symbolic.access import Access
from maplint.symbolic.poly import THREAD, Form, bit


def sharings(model: Model, loop: Loop) -> Iterator[Sharing]:
    """Among the stores whose innermost loop is this one."""
    team = contracts.team_of(loop.context)
    if not team or (model.is_short(loop) and not loop.parent):
        return
    seen = set()
    for access in model.accesses(loop):
        wanted = access.writes and access.value.loop is loop and access.base not in seen and _is_shared(access, team)
        if wanted and (found := _by_thread(model, access, loop) or _by_schedule(model, access, loop)):
            seen.add(access.base)
            yield Sharing(AccessView(model, access, model.evolution.axis(loop)), *found)


def _is_shared(store: Access, team: Region) -> bool:
    whole = store.base.value if store.base else None
    if whole and whole.op in (Op.OBJECT, Op.ALLOCATE) and whole.index >= team.first:
        return False
    directives = (region.directive for region in store.value.context.regions if region.directive)
    return not any(contracts.privatises(directive, store.reference.variable or "") for directive in directives)


def _by_thread(model: Model, store: Access, loop: Loop) -> tuple[int, None] | None:
    """Each thread has a slot, or every so-manieth element, of its own."""
    step = (
        rate(model.algebra, store.address, model.evolution.query("thread", 0).atom)
        if store.address.varies & THREAD
        else None
    )
    apart = abs(step.number or 0) if step else 0
    return (apart, None) if 0 < apart < model.cpu.line_bytes else None


def _by_schedule(model: Model, store: Access, loop: Loop) -> tuple[int, str | None] | None:
    """The iterations go to the threads a few at a time, and the store is a large part of what each does."""
    for outer in loop.chain():
        for contract in contracts.contracts(outer, [], False):
            dealt = contract.loops[-1]
            if not contract.threads or dealt not in loop.chain():
                continue
            step = rate(model.algebra, store.address, model.evolution.axis(dealt))
            repeated = loop is not dealt and not store.address.varies & bit(loop) and not model.is_short(loop)
            light = loop is dealt and not loop.children and all(each.op < Op.CALL for each in model.effects_in(loop))
            chunk, clause = _chunk(model, contract, dealt)
            apart = abs(step.number or 0) * chunk if step else 0
            if 0 < apart < model.cpu.line_bytes and (repeated or (light and clause)):
                return apart, clause
    return None


def _chunk(model: Model, contract: contracts.Contract, loop: Loop) -> tuple[int, str | None]:
    """How many neighbouring iterations go to one thread, or 0 for many; and the clause that says so."""
    for clause in contract.directive.named("schedule"):
        kind, *sizes = clause.items or ("",)
        if kind in ("static", "dynamic") and (sizes[0].isdigit() if sizes else kind == "dynamic"):
            return int(sizes[0]) if sizes else 1, f"schedule({', '.join(clause.items)})"
    trips = model.evolution.trip_count(loop)
    atom = trips.atom if trips else None
    one_each = atom and atom.form is Form.SYMBOL and str(atom.data).startswith("omp_get_")
    threads = contract.directive.named("num_threads")
    named = (
        atom and atom.form is Form.SYMBOL and any(each.items == (getattr(atom.data, "name", None),) for each in threads)
    )
    return int(bool(one_each or named or model.evolution.most_trips(loop) <= 16)), None
