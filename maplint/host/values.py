"""The values of host code. A string knows where in the host each of its bytes was written."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, chain
from typing import NamedTuple

from maplint.source import decode

Span = tuple[int, int]  # in bytes


@dataclass(eq=False)
class Unknown:
    """A value that is not in view. Two are the same value only if they are one object."""

    name: str


@dataclass(eq=False)
class Member(Unknown):
    """`owner.name`, or `owner::name`."""

    owner: "Value"


@dataclass(eq=False)
class Call(Unknown):
    """A call, and its result. `name` is the last part of the callee's, or the type that is constructed."""

    callee: "Value"
    arguments: tuple["Value", ...]
    keywords: Mapping[str, "Value"]
    span: Span


NULL = Unknown("null")  # `None`, `NULL` and `nullptr`


class Piece(NamedTuple):
    """A run of a string. It is verbatim if the host has the same bytes; otherwise it is an escape or was computed."""

    data: bytes
    start: int = -1  # in the host; -1 if it is written nowhere
    end: int = -1
    verbatim: bool = False
    hole: Unknown | None = None  # `data` then only keeps its place
    choice: int = 0  # the number of the host's branch or loop that decides whether it is there

    def cut(self, start: int, end: int) -> "Piece":
        part = self._replace(data=self.data[start:end])
        return (
            part._replace(start=self.start + start, end=self.start + start + len(part.data)) if self.verbatim else part
        )


class String:
    def __init__(self, pieces: Iterable[Piece] = (), marks: frozenset[int] | None = None) -> None:
        self.pieces = tuple(pieces)
        self.marks = frozenset(self._marks()) if marks is None else marks  # where the host has the word `kernel` of it

    @classmethod
    def joined(cls, parts: Iterable["String"]) -> "String":
        parts = list(parts)
        return cls(chain(*(each.pieces for each in parts)), frozenset().union(*(each.marks for each in parts)))

    @classmethod
    def of(cls, value: "Value") -> "String":
        """What stands for a value in a text."""
        if isinstance(value, String):
            return value
        if isinstance(value, int | float):
            return cls([Piece(repr(value).encode())])
        return cls([Piece(b"_", hole=value if isinstance(value, Unknown) else Unknown("value"))])

    def _marks(self) -> Iterator[int]:
        for piece in self.pieces:
            if piece.verbatim and b"kernel" in piece.data:
                yield from (piece.start + found.start() for found in re.finditer(b"kernel", piece.data))

    @cached_property
    def data(self) -> bytes:
        return b"".join(piece.data for piece in self.pieces)

    @cached_property
    def offsets(self) -> list[int]:
        """Where each piece starts in `data`, and where the last one ends."""
        return [0, *accumulate(len(piece.data) for piece in self.pieces)]

    @property
    def constant(self) -> str | None:
        """The text, if all of it is certain."""
        return None if any(piece.hole or piece.choice for piece in self.pieces) else decode(self.data)

    def index(self, offset: int) -> int:
        """Of the piece that holds an offset of `data`."""
        return min(bisect_right(self.offsets, offset), len(self.pieces)) - 1

    def cut(self, start: int, end: int) -> "String":
        if start >= end:
            return String()
        offsets, indices = self.offsets, range(self.index(start), self.index(end - 1) + 1)
        return String(self.pieces[at].cut(max(0, start - offsets[at]), end - offsets[at]) for at in indices)

    def replaced(self, changes: Iterable[tuple[Span, "String"]]) -> "String":
        """The changes are in order, and do not overlap."""
        parts: list[String] = []
        done = 0
        for (start, end), new in changes:
            parts += self.cut(done, start), new
            done = end
        return String.joined([*parts, self.cut(done, len(self.data))]) if parts else self

    def substituted(self, pattern: re.Pattern[bytes], new: Callable[[re.Match[bytes]], "String"]) -> "String":
        return self.replaced((found.span(), new(found)) for found in pattern.finditer(self.data))

    def chosen(self, choice: int, start: int = 0) -> "String":
        """With its pieces from `start` on left to a choice of the host. An empty one shows where the choice ends."""
        rest = (piece if piece.choice else piece._replace(choice=choice) for piece in self.pieces[start:])
        return String([*self.pieces[:start], *rest, Piece(b"", choice=choice)], self.marks)


@dataclass(eq=False)
class Items:
    """A list, a tuple, an array or an initialiser."""

    values: tuple["Value", ...]


@dataclass(eq=False)
class Table:
    """A dictionary, as far as its keys are constant strings."""

    values: Mapping[str, "Value"]


Value = int | float | String | Items | Table | Unknown


def literal(data: bytes, span: Span, escape: re.Pattern[bytes], meaning: Callable[[bytes], bytes]) -> String:
    """The contents of a literal that stands in a span of the host."""
    pieces: list[Piece] = []
    done, end = span
    for found in escape.finditer(data, done, end):
        pieces += Piece(data[done : found.start()], done, found.start(), True), Piece(meaning(found[0]), *found.span())
        done = found.end()
    pieces.append(Piece(data[done:end], done, end, True))
    return String(piece for piece in pieces if piece.data)
