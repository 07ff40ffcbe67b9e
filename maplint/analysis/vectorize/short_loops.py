"""The inner loops that a compiler unrolls completely before it vectorizes the loop around them."""

from collections import defaultdict

from maplint.analysis import variable_uses
from maplint.analysis.model import SHORT, Model
from maplint.frontend.syntax import Node
from maplint.ir.nodes import Loop

_MAX_VALUES = 2_000  # in the body, once it is unrolled


def can_be_flattened(model: Model, loop: Loop) -> bool:
    """Whether it has inner loops, all of a few constant trips, and has more trips itself."""
    inner = loop.nest()[1:]
    if not inner or any(_trips(model, each) is None for each in inner) or model.is_short(loop):
        return False
    return not model.function.irregular and _size(model, loop) <= _MAX_VALUES


def to_unroll(model: Model) -> dict[Node, int]:
    """Their trip counts, by their statements. A callee's loop must have the same count at every call."""
    wanted = {each for loop in model.function.loops if can_be_flattened(model, loop) for each in loop.nest()[1:]}
    counts = defaultdict[Node, set[int | None]](set)
    for loop in model.function.loops:
        counts[loop.origin].add(_trips(model, loop) if loop in wanted else None)
    return {node: count for node, (count, *others) in counts.items() if count and not others}


def _trips(model: Model, loop: Loop) -> int | None:
    if loop.is_goto or len(loop.exits) != 1 or loop.origin.value.keyword != "for":
        return None
    if variable_uses.changed(loop.origin.children[1:2]):
        return None
    count = model.evolution.trip_count(loop)
    return count.constant if count is not None and not count.terms and 0 < count.constant <= SHORT else None


def _size(model: Model, loop: Loop) -> int:
    inner = sum((_trips(model, each) or 1) * _size(model, each) - (each.end - each.first) for each in loop.children)
    return loop.end - loop.first + inner
