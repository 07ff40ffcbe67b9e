"""C's comparisons, and the ranges of its integer types."""

from maplint.datatypes import Sort, Type

COMPARISONS = frozenset(("<", "<=", ">", ">=", "==", "!="))
NEGATED = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}
SWAPPED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}
_INTEGERS = frozenset((Sort.INTEGER, Sort.BOOL))


def is_integer(kind: Type) -> bool:
    return kind.sort in _INTEGERS


def is_narrow(kind: Type) -> bool:
    return is_integer(kind) and ((kind.size or 4) < 4 or bool(kind.bits))


def limits(kind: Type) -> tuple[int, int]:
    """The least and the greatest value of an integer or a pointer."""
    if kind.sort is Sort.BOOL:
        return 0, 1
    span = 1 << (kind.bits or 8 * (kind.size or 8))
    return (-span // 2, span // 2 - 1) if kind.signed else (0, span - 1)


def convert(number: int, kind: Type) -> int:
    if kind.sort is Sort.BOOL:
        return int(bool(number))
    low, high = limits(kind)
    return (number - low) % (high - low + 1) + low
