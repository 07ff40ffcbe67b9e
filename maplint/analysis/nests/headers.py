"""What changes when the header of a loop moves: when it is worked out, and what its counter is left with.

A header that moves out is worked out even where the loop that was around it is empty. One that moves in is worked out
again and again, and not at all where the loop that is now around it is empty.
"""

from collections.abc import Iterator, Sequence

from maplint.analysis.model import Model, mention
from maplint.analysis.nests.band import Band
from maplint.analysis.scalars import is_floating
from maplint.ir import paths
from maplint.ir.nodes import Effect, Loop, Op, Value
from maplint.symbolic import solver
from maplint.symbolic.formula import all_of, negate

_FREEING = ("free", "realloc")


def values_of(model: Model, loop: Loop) -> list[Value]:
    values, parts = model.function.values, loop.origin.children[:3]
    first = loop.first
    while first and values[first - 1].context.statement is parts[0]:
        first -= 1
    return [value for value in values[first : loop.end] if value.context.statement in parts]


def is_steady(band: Band, loop: Loop) -> bool:
    """Whether a header has no effect on memory, and reads nothing there that the nest may change."""
    model, top = band.model, band.top.loop
    stores = [access.value for access in model.accesses(top) if access.writes]
    for value in values_of(model, loop):
        if value.op > Op.LOAD or (value.op is Op.LOAD and value.type.volatile):
            return False
        if value.op is not Op.LOAD:
            continue
        if top.holds(value):
            if not band.is_constant(model.access(value)):
                return False
        elif any(model.evolution.aliases.may_share(store, value, top) for store in stores):
            return False
    return True


def never_empty(band: Band, loop: Loop) -> bool:
    model, entry = band.model, band.loops[0].start.parent
    assert entry
    runs = model.evolution.unrolled(loop, 0).formula(model.domains.of(loop.body, loop.start))
    empty = all_of((negate(runs), model.domains.of(entry, None)))
    try:
        return solver.solve(band.top.carried.instances.may(empty)) is None
    except solver.TooHard:
        return False


def passed(band: Band, loop: Loop, order: Sequence[Loop]) -> list[Loop]:
    """The loops that are around this one now, and will be inside it."""
    return [each for each in band.loops[: band.loops.index(loop)] if order.index(each) > order.index(loop)]


def hazards(band: Band, loop: Loop) -> Iterator[str]:
    """The parts of a header that could go wrong where they have not been worked out so far."""
    for value in values_of(band.model, loop):
        if value.op is Op.LOAD and not _is_readable(band, value):
            yield mention(value).text
        elif value.op is Op.BINARY and value.data in ("/", "%") and not is_floating(value):
            yield from [mention(value).text] * ((value.args[1].constant or 0) <= 0)
        elif value.op is Op.BINARY and value.data == "!=" and value.args[0].type.signed:  # it may never be met
            yield mention(value).text


def _is_readable(band: Band, load: Value) -> bool:
    """Whether it is of a variable, or of a place or a struct that is touched whenever the nest is reached."""
    model, top, access = band.model, band.loops[0], band.model.access(load)
    if access.base and access.base.value and access.base.value.op is Op.OBJECT and not access.offset.terms:
        return True
    for value in reversed([each for each in model.effects if each.index < band.loops[1].first]):
        if value.op is Op.CALL and (value.data.effect is Effect.ANYTHING or value.data.name in _FREEING):
            return False
        if value.op <= Op.STORE and paths.extends(top.start, value.path):
            other = model.access(value)
            fields = access.reference.field, other.reference.field
            if fields[0] and fields[1] and fields[0].record is fields[1].record:
                if access.address - (fields[0].offset or 0) == other.address - (fields[1].offset or 0):
                    return True
            elif (access.address, access.size) == (other.address, other.size):
                return True
    return False
