"""The values that matter to a launch, and what is known of a value that two paths give."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice, product

from maplint.host.scopes import either
from maplint.host.values import Call, Items, Member, String, Unknown, Value
from maplint.source import decode

_MAX_SPELLINGS = 16


@dataclass(eq=False)
class OneOf(Unknown):
    """Any of some values."""

    values: tuple[Value, ...]


@dataclass(eq=False)
class Global(Unknown):
    """What a variable holds that other functions may assign."""


@dataclass(eq=False)
class Product(Unknown):
    factors: tuple[Value, ...]


@dataclass(eq=False)
class Program(Unknown):
    sources: Sequence[Value]  # what it was created from


@dataclass(eq=False)
class Kernel(Unknown):
    """`name` is a glob if it is not all in view."""

    program: Value

    @property
    def is_named(self) -> bool:
        return "*" not in self.name


@dataclass(eq=False)
class Buffer(Unknown):
    """In global or in local memory."""

    size: int | None  # in bytes


@dataclass(eq=False)
class Array(Unknown):
    """Of NumPy."""

    shape: tuple[int, ...]
    item_size: int | None


@dataclass(eq=False)
class Arguments(Unknown):
    """Those that are set at one point of the host, by the `identity` of the kernel and their position."""

    values: Mapping[tuple[frozenset[object], int], Value] = field(default_factory=dict)


def options(value: Value) -> tuple[Value, ...]:
    return value.values if isinstance(value, OneOf) else (value,)


def one_of(name: str, values: Iterable[Value]) -> Value:
    distinct = {identity(option): option for value in values for option in options(value)}
    found = tuple(distinct.values())
    return found[0] if len(found) == 1 else OneOf(name, found)


def identity(value: Value) -> object:
    """It is the same for two readings of one member or global."""
    if isinstance(value, Member):
        return identity(value.owner), value.name
    if isinstance(value, Global):
        return None, value.name
    return value


def joined(name: str, first: Value, second: Value, choice: int) -> Value:
    """Unlike `either`, it drops none of the things that a value may be."""
    if first is second:
        return first
    if isinstance(first, Arguments) and isinstance(second, Arguments):
        return Arguments(name, {key: each for key, each in first.values.items() if second.values.get(key) == each})
    if isinstance(first, Items) and isinstance(second, Items) and len(first.values) == len(second.values):
        return Items(tuple(joined(name, *pair, choice) for pair in zip(first.values, second.values, strict=True)))
    is_list = isinstance(first, Items) and isinstance(second, Items)
    is_extended = isinstance(first, String) and isinstance(second, String) and first.pieces[:1] == second.pieces[:1]
    if (is_list or is_extended) and isinstance(text := either(name, first, second, choice), String | Items):
        return text
    return one_of(name, (first, second))


def spellings(name: Value) -> list[str]:
    """Globs for all that a string may be."""
    if isinstance(name, Call) and isinstance(name.callee, Member) and name.name == "c_str":
        return spellings(name.callee.owner)
    if isinstance(name, OneOf):
        found = [each for option in name.values for each in spellings(option)]
    elif isinstance(name, String):
        parts = (
            ["*"] if each.choice else spellings(each.hole) if each.hole else [decode(each.data)] for each in name.pieces
        )
        found = list(map("".join, islice(product(*parts), _MAX_SPELLINGS + 1)))
    else:
        found = ["*"]
    return found if len(found) <= _MAX_SPELLINGS else ["*"]


def factors(value: Value) -> tuple[Value, ...]:
    """With the value itself."""
    return (value, *value.factors) if isinstance(value, Product) else (value,)


def count(value: Value | None) -> int | None:
    """A number that every integer type of 32 bits holds, whatever conversions lie on its way."""
    return value if isinstance(value, int) and 0 <= value < 1 << 31 else None
