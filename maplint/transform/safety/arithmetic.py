"""What a reordered nest may change in the arithmetic, though every dependence allows the order."""

import re
from collections.abc import Iterable, Iterator
from itertools import filterfalse

from maplint.analysis.dependence.scalars import is_floating
from maplint.analysis.model import mention
from maplint.ir.instructions import Binary, Constant, Phi, PureCall, Select, strip_copies
from maplint.ir.nodes import Value
from maplint.source import Source
from maplint.symbolic.polynomial import bit
from maplint.transform.legality import Nest
from maplint.transform.schedule import Jam, Schedule
from maplint.traversal import reachable

_READS_ERRNO = re.compile(rb"(?:errno(?<!\werrno)|perror(?<!\wperror))\b(?!\.h)")


def assumptions(nest: Nest, schedule: Schedule, source: Source) -> Iterator[str]:
    values = nest.band.model.values(nest.band.top.loop)
    for product in _products_beside_sums(nest, schedule, values):
        text = mention(product).text
        yield f"the last bits may change, since a compiler may fuse `{text}` with an addition in only one order"
    yield from of_any_order(nest, schedule, source)


def of_any_order(nest: Nest, schedule: Schedule | Jam, source: Source) -> Iterator[str]:
    """Those that remain where the innermost loop stays the same."""
    values = nest.band.model.values(nest.band.top.loop)
    for name in nest.signed_offsets(schedule):
        yield f"`{name}` has not wrapped to stand for a negative offset"
    yield from errno_order(values, source)


def errno_order(values: Iterable[Value], source: Source) -> Iterator[str]:
    failing = (each.name for each in values if isinstance(each, PureCall) and each.library.errno)
    if (function := next(failing, None)) and reads_errno(source):
        yield f"nothing depends on the order in which `{function}` sets `errno`"


def reads_errno(source: Source) -> bool:
    return _READS_ERRNO.search(source.tokens.code) is not None


def _products_beside_sums(nest: Nest, schedule: Schedule, values: list[Value]) -> Iterator[Value]:
    """Those that are in the same loop as their sum in only one order, be it as written or as a compiler hoists them."""
    band, innermost = nest.band, (nest.band.loops[-1], schedule.loops[-1])
    for addition in _sums(values):
        for term in map(magnitude, addition.operands):
            if not isinstance(term, Binary) or term.operator != "*":
                continue
            if band.piece(term) != band.piece(addition):
                yield from [term] * (term in nest.scalars.repeated)
            elif not band.piece(term):
                axes = band.model.evolution.poly(term).varies
                yield from [term] * (len({not axes & bit(loop) for loop in innermost}) > 1)


def is_product(value: Value) -> bool:
    return isinstance(value, Binary) and value.operator == "*" and is_floating(value)


def summed_products(values: Iterable[Value]) -> Iterator[tuple[Value, Value]]:
    """Each product that may be a term of one of these values, with that sum."""

    def choices(value: Value) -> Iterable[Value]:
        return map(magnitude, value.inputs) if isinstance(value, (Phi, Select)) else ()

    for total in _sums(values):
        yield from ((term, total) for term in reachable(map(magnitude, total.operands), choices) if is_product(term))


def may_be_fused(product: Value) -> str:
    return f"the last bits may change, since a compiler may fuse `{mention(product).text}` with an addition"


def _sums(values: Iterable[Value]) -> Iterator[Value]:
    sums = (each for each in values if isinstance(each, Binary) and each.operator in ("+", "-") and is_floating(each))
    return filterfalse(_is_negation, sums)


def _is_negation(value: Value) -> bool:
    return (
        isinstance(value, Binary)
        and value.operator == "-"
        and isinstance(value.left, Constant)
        and not value.left.number
    )


def magnitude(value: Value) -> Value:
    """Without its names and its sign, neither of which keeps a compiler from fusing it."""
    value = strip_copies(value)
    return magnitude(value.right) if isinstance(value, Binary) and _is_negation(value) else value
