"""Subscripts that a constant, a mask or a type keeps in range, as in `table[x & 255]`.

Their polynomials would follow `x` through all the rounds of a cipher, only to find the same.
"""

from collections.abc import Iterable
from math import inf

from maplint.ir import operators
from maplint.ir.instructions import Binary, Cast, Join, Load, PointerAdd, Store, strip_copies
from maplint.ir.nodes import Reference, Value


def stays_in_dimensions(reference: Reference) -> bool:
    return all(_largest(index) < (length.constant or 0) for index, length in reference.bounds)


def end(access: Load | Store, steps: Iterable[Value]) -> float:
    """How many bytes it may reach from the pointer that these steps start at. Infinite if it may go before that."""
    furthest = _largest(access.size)
    for step in steps:
        if isinstance(step, Join):
            return inf
        if isinstance(step, PointerAdd):
            furthest += _largest(step.count) * step.size.constant if step.size.constant else inf
    return furthest


def _largest(value: Value) -> float:
    """Infinite if it may be negative."""
    if value.constant is not None:
        return value.constant if value.constant >= 0 else inf
    if not operators.is_integer((value := strip_copies(value)).type):
        return inf
    (least, most), known = operators.limits(value.type), inf
    if isinstance(value, Cast):
        known = _largest(value.source)
    elif isinstance(value, Binary) and value.operator == "&":
        known = min((_largest(mask) for mask in value.operands if mask.constant is not None), default=inf)
    elif isinstance(value, Binary) and value.operator == ">>" and 0 < (shift := value.right.constant or 0) < 64:
        known = inf if (whole := _largest(value.left)) == inf else int(whole) >> shift
    return known if known <= most else inf if least else most
