"""The cache lines that a loop fetches and does not use."""

from math import inf

from maplint.analysis.memory.groups import GroupView
from maplint.analysis.memory.strides import rate
from maplint.analysis.model import Model
from maplint.analysis.naming import counter_of, is_tile
from maplint.facts import Indirection
from maplint.ir.nodes import Loop
from maplint.symbolic.algebra import leaves
from maplint.symbolic.polynomial import Form, bit

_INDEX_MISSES = 1 / 2  # of the steps of a gather, since an index array may have any locality or none
_TILE_WIDTHS = range(16, 129)  # iterations


def unused_lines(model: Model, loop: Loop, group: GroupView) -> float:
    """In an average iteration."""
    line, stride = model.cpu.line_bytes, group.stride
    if group.sparse:
        misses = float(stride.step is not None or _is_row_length(model, loop, group))
    else:
        misses = group.scattered * (_INDEX_MISSES if group.indirection is Indirection.INDEX else 1)
    if not misses or not group.used:
        return 0
    crosses_rows = not group.record and group.indirection in (None, Indirection.ROWS)
    if crosses_rows and any(
        is_tile(model.evolution, each) or _is_given_tile(model, each) for each in loop.chain()[-2:]
    ):
        return 0  # a tile is assumed to fit the cache, so its next column finds the lines there
    runs = max(model.frequency.per_iteration(each.access.value.path, loop) for each in group.accesses)
    fetched = min(abs(stride.step or inf), group.lines * line)
    return misses * min(1, runs) * (fetched - group.used) / line


def _is_given_tile(model: Model, loop: Loop) -> bool:
    """Whether an outer loop covers a tile's width from a corner that the function is given."""
    counter, count = counter_of(model.evolution, loop), model.evolution.trip_count(loop)
    if not loop.children or not counter or count is None or count.number not in _TILE_WIDTHS:
        return False
    start = model.evolution.poly(counter.initial)
    return bool(start.terms) and not start.varies


def _is_row_length(model: Model, loop: Loop, group: GroupView) -> bool:
    """Whether a symbolic stride is a dimension, a product or a loop's bound, or has a column index added to it.

    Any other is assumed to be 1, as in LLVM's versioning of loops by stride.
    """
    access, evolution = group.accesses[0].nominal, model.evolution
    if group.stride.chosen:
        return False
    step = rate(model.algebra, access.address, evolution.axis(loop), usual=True)
    column = access.offset - access.offset.part(bit(loop))
    columns = (factor for monomial, factor in column.terms.items() if len(monomial) == 1)
    if step is None or access.reference.bounds or not step.linear or access.size.constant in columns:
        return True
    limits = (limit for each in model.function.loops for limit in evolution.counting(each).limits)
    lengths = leaves(limits, lambda atom: atom.form is Form.DIVIDE)  # a loop's own step divides its limit
    return not set(leaves([step])).isdisjoint(lengths)
