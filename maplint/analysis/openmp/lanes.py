"""Which loop of an offloaded nest runs across the lanes of a GPU, and the accesses that scatter those lanes."""

from collections.abc import Iterator

from maplint.analysis.descriptions import AccessView
from maplint.analysis.memory import groups
from maplint.analysis.memory.strides import rate
from maplint.analysis.model import Model
from maplint.analysis.naming import counter_of
from maplint.analysis.openmp import openacc
from maplint.analysis.openmp.contracts import Contract, chunk_size, contracts, is_offloaded
from maplint.analysis.openmp.data_sharing import DataSharing
from maplint.facts import LaneStride, Pattern
from maplint.ir.nodes import Loop
from maplint.symbolic.access import Access

_LINE = 128  # bytes that the lanes of a GPU are served together


def find(model: Model, loop: Loop) -> Iterator[LaneStride]:
    """The groups of accesses whose address moves by a fixed stride from one lane to the next."""
    contract = _across_lanes(model, loop)
    if contract is None:
        return
    sharing, axis = DataSharing(model, contract), model.evolution.axis(loop)
    shared = (each for each in model.accesses(loop) if each.reference.listed and sharing.shares_memory(each))
    views = [AccessView(model, each, axis) for each in shared]
    for members, ranges in groups.gather(model, views, lambda inner: inner.number > loop.number):
        group, access = groups.GroupView(members, ranges, _LINE, -1), members[0].access
        if group.stride.pattern is Pattern.CONSTANT:
            along = _along_rows(model, access, loop)
            counter = counter_of(model.evolution, along) if along else None
            is_inner = along is not None and along.number > loop.number
            runs = max(model.frequency.per_iteration(each.access.value.path, loop) for each in members)
            yield LaneStride(group, counter.variable.name if counter else None, is_inner, runs)
        elif group.stride.pattern is Pattern.UNIT:
            yield LaneStride(group, None, False, model.frequency.per_iteration(access.value.path, loop))


def _across_lanes(model: Model, loop: Loop) -> Contract | None:
    """The contract by which neighbouring iterations of a loop go to neighbouring lanes, under any compiler."""
    if not loop.reachable or model.is_short(loop):
        return None
    covering = (each for outer in loop.chain() for each in contracts(model, outer) if each.loops[-1] is loop)
    contract = next((each for each in covering if each.threads), None)
    if contract is None or not is_offloaded(loop.context) or contract.directive.named("tile"):
        return None
    directive, inner = contract.directive, loop.nest()[1:]
    if openacc.is_acc(directive) and (levels := openacc.levels(directive)):
        is_chosen = "vector" in levels
    elif directive.words[-1] == "loop":  # the compiler chooses, and may take any loop inside
        is_chosen = not directive.named("bind") and all(_stays_in_lane(model, each) for each in inner)
    else:
        is_dealt = not directive.named("schedule") or chunk_size(model, contract.chunk) == 1
        is_chosen = "for" in directive.words and is_dealt and not any(each.directives for each in inner)
    return contract if is_chosen else None


def _stays_in_lane(model: Model, loop: Loop) -> bool:
    return any(each.named("seq") for each in loop.directives) or (model.is_short(loop) and not loop.directives)


def _along_rows(model: Model, access: Access, lanes: Loop) -> Loop | None:
    """The offloaded loop that moves an access by one element."""
    for loop in reversed((access.value.loop or lanes).chain()):
        step = rate(model.algebra, access.address, model.evolution.axis(loop))
        if step in (access.size, -access.size) and is_offloaded(loop.context) and not model.is_short(loop):
            return loop
    return None
