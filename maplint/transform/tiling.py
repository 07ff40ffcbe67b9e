"""Tiles for a nest that crosses rows in either order, as a transpose does.

In a tile, the lines that one sweep of the inner loop brings in are still there for the next.
"""

from collections.abc import Sequence

from maplint.analysis import variable_uses
from maplint.analysis.dependence.loop_carried import LoopCarried
from maplint.analysis.memory.groups import GroupView
from maplint.analysis.naming import counter_of, is_tile
from maplint.analysis.openmp.contracts import is_under_collapse
from maplint.facts import Tiling
from maplint.frontend.syntax import Kind
from maplint.source import Source
from maplint.transform.band import Band, is_unrolled, movable
from maplint.transform.cost import strides
from maplint.transform.legality import Nest
from maplint.transform.rewrite import tiled
from maplint.transform.schedule import permuted
from maplint.transform.timing import Timing

_EDGE = 32  # elements: a few lines of each row, and few enough rows for the first-level cache and its TLB
_GAIN = 1.3


def advise(flow: LoopCarried, groups: Sequence[GroupView], source: Source) -> Tiling | None:
    model, inner = flow.model, flow.loop
    strided = tuple(group for group in groups if strides(model, group) and not group.on_stack)
    if flow.calls or not strided or is_unrolled(model, inner):
        return None
    loops = movable(model, inner, 2)
    if len(loops) < 2 or is_under_collapse(loops[0]) or any(is_tile(model.evolution, each) for each in loops):
        return None
    band = Band(model, loops)
    timing = Timing(band)
    if not _crosses(band, timing) or (cycles := timing.of_tiles()).gain < _GAIN:
        return None
    nest, swapped = Nest(band), permuted(band, loops[::-1])
    if not swapped or nest.splits or not _carries_no_variable(nest):
        return None
    if (rows := nest.conditions(swapped)) is None:
        return None
    # Stores that stride cost more than loads that do, so the stores decide the order in a tile.
    stores = (at for at, each in enumerate(timing.streams) if any(access.writes for access in each.accesses))
    swap = all(timing.is_near(at, loops[0]) for at in stores)
    edits, edits_assume = tiled.edits(nest, swapped, _EDGE, swap, source)
    counters = tuple(counter.variable.name for loop in loops if (counter := counter_of(model.evolution, loop)))
    place, assumes = loops[0].origin.head, (*nest.overlaps, *rows)
    return Tiling(place, counters, _EDGE, strided, cycles, assumes, edits, edits_assume)


def _crosses(band: Band, timing: Timing) -> bool:
    """Whether each access runs along the rows in one of the loops, and each loop has one that crosses them."""
    outer, inner = band.loops
    if min(map(timing.trips, band.loops)) < 4 * _EDGE or timing.waits(inner):
        return False
    near = {(timing.is_near(at, outer), timing.is_near(at, inner)) for at in range(len(timing.streams))}
    columns = [at for at in range(len(timing.streams)) if not timing.is_near(at, inner)]
    return near - {(True, True)} == {(True, False), (False, True)} and all(timing.moves(at, outer) for at in columns)


def _carries_no_variable(nest: Nest) -> bool:
    scalars, top = nest.scalars, nest.band.top
    if not scalars.is_possible or scalars.accumulators or scalars.stepped or scalars.reductions or top.reductions:
        return False
    return (
        sum(node.kind is Kind.LOOP for node in variable_uses.walk([top.loop.origin])) == len(top.loop.nest())
        and len(top.loop.children) == 1
    )
