"""What library and built-in functions do, by their exact names. The table is `functions.toml`."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product
from typing import Literal, NamedTuple


class LibraryFunction(NamedTuple):
    """Arguments are given by position. A function that states no effect depends on its arguments alone."""

    operation: str = ""  # what it computes, where `lower` or an analysis models that
    # "division" is one slow instruction. "heavy" is input, output, allocation or a lock.
    cost: Literal["instruction", "division", "call", "transcendental", "heavy"] = "instruction"
    reads: Sequence[int] = ()  # it may read through these
    writes: Sequence[int] = ()  # every call writes through these, unless `size` is 0
    may_write: Sequence[int] = ()
    size: int | None = None  # the argument that limits the bytes of these accesses
    variadic: Literal["", "format", "scan"] = ""  # it treats further pointers as `printf` or as `scanf` does
    opaque: bool = False  # any memory that has escaped may differ after it
    state: str = ""  # names hidden state that it changes
    thread_safe: bool = True  # or else two calls race on that state
    reentrant: str = ""  # the function that takes the state from its caller
    locked: bool = False  # common libraries make it thread-safe, though the standards do not ask for that
    errno: bool = False  # it may set `errno`
    sync: Literal["", "lock", "try lock", "unlock", "barrier", "fence"] = ""  # a lock is the first argument
    scope: Literal["", "work-group", "sub-group"] = ""  # the work-items that must all call it
    converged: bool = False  # a sub-group function that is undefined unless all the lanes call it
    uniform: bool = False  # they all get the same result
    alignment: int | None = None  # the argument that gives the alignment of an allocation
    exchanges: bool = False  # an atomic operation whose new value does not depend on the old one
    clears: bool = False  # the same, where its operand is zero
    smooth: bool = False  # different arguments almost always give different results
    simd: bool = False  # compilers vectorize it under `omp simd` with no further flag

    @property
    def pure(self) -> bool:
        return not (self.reads or self.writes or self.may_write or self.variadic or self.opaque or self.state)


def lookup(name: str, opencl: bool = False) -> LibraryFunction | None:
    table = _table("opencl" if opencl else "c")
    return table.get(name) or (None if opencl else table.get(name.removeprefix("__builtin_")))


def names(opencl: bool = False) -> Iterator[str]:
    return iter(_table("opencl" if opencl else "c"))


@cache
def _table(language: str) -> dict[str, LibraryFunction]:
    import tomli

    with open(os.path.join(os.path.dirname(__file__), "functions.toml"), "rb") as file:
        rows = tomli.load(file)[language]
    table: dict[str, LibraryFunction] = {}
    for row in rows:
        names = [name for pattern in row.pop("names").split() for name in expand(pattern)]
        fields = {key: tuple(value) if isinstance(value, list) else value for key, value in row.items()}
        table |= dict.fromkeys(names, LibraryFunction._make((LibraryFunction._field_defaults | fields).values()))
    return table


def expand(pattern: str) -> Iterator[str]:
    """`sin` and `sinf` for `sin{,f}`."""
    return map("".join, product(*(part.split(",") for part in re.split("[{}]", pattern))))
