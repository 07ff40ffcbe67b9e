"""Places in source files, and the text at them."""

from bisect import bisect_right
from codecs import BOM_UTF8
from collections.abc import Callable
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple, Protocol

from maplint.source import suffixes

if TYPE_CHECKING:
    from maplint.source.lexer import TokenStream


class Place(NamedTuple):
    """A range in a file. Lines and columns start at 1, columns count characters, and the end is one past the last."""

    path: str  # absolute
    line: int
    column: int
    end_line: int
    end_column: int

    @property
    def start(self) -> tuple[int, int]:
        return self.line, self.column

    @property
    def end(self) -> tuple[int, int]:
        return self.end_line, self.end_column


class Located(Protocol):
    """Something written in the source. Asking where costs time, so it is asked only for what is shown."""

    @property
    def place(self) -> Place: ...

    @property
    def text(self) -> str:
        """How a message quotes it: one line, with macros expanded only where the text cannot be found as written."""


def decode(data: bytes) -> str:
    """Each byte that is not UTF-8 becomes one character, and `encode` gives it back."""
    return data.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


class EmbeddedLine(int):
    """A line of a program that a host holds in a string. In a message it reads as the host's line."""

    in_host = 0

    def __str__(self) -> str:
        return str(self.in_host)


class Source:
    """The bytes of one file, addressed by byte offset as clang does, or by line and character as editors do."""

    def __init__(self, path: str, data: bytes, host_line: Callable[[int], int] | None = None) -> None:
        """If the bytes are those of a string, `host_line` gives the line of the host that holds an offset."""
        self.path = path
        self._host_line = host_line
        self.data = data

    @cached_property
    def _starts(self) -> list[int]:
        first = len(BOM_UTF8) if self.data.startswith(BOM_UTF8) else 0
        ends = list(accumulate(map(len, (self.data + b" ").splitlines(keepends=True))))
        return [first, *ends[:-1]]

    @cached_property
    def _ascii(self) -> bool:
        return self.data.isascii()

    @cached_property
    def tokens(self) -> "TokenStream":
        """What any build may compile. An edit must suit all of it."""
        from maplint.source.lexer import TokenStream, unwrapped  # a run from the cache seldom needs it

        return TokenStream(unwrapped(self.data) if self.path.endswith(suffixes.OPENCL) else self.data).reachable

    @property
    def live_tokens(self) -> "TokenStream":
        """What this build compiles: `tokens` without the `#if` branches that the parse skipped."""
        return self.tokens

    @property
    def line_count(self) -> int:
        return len(self._starts)

    def line(self, number: int) -> str:
        """The text of a line, without its line end."""
        starts = self._starts
        if number > len(starts):
            return ""
        end = starts[number] if number < len(starts) else None
        return decode(self.data[starts[number - 1] : end]).rstrip("\r\n")

    def code_line(self, number: int) -> bytes:
        """A line of `tokens.code`, with its line end."""
        return self.tokens.code[self.offset(number, 1) : self.offset(number + 1, 1)]

    def position(self, offset: int) -> tuple[int, int]:
        """The line and column of a byte offset."""
        line = max(1, bisect_right(self._starts, offset))
        start = self._starts[line - 1]
        if self._host_line:
            line = EmbeddedLine(line)
            line.in_host = self._host_line(offset)
        return line, 1 + (offset - start if self._ascii else len(decode(self.data[start:offset])))

    def offset(self, line: int, column: int) -> int:
        """The byte offset of a line and column."""
        if line > len(self._starts):
            return len(self.data)
        return self._starts[line - 1] + (column - 1 if self._ascii else len(encode(self.line(line)[: column - 1])))

    def place(self, start: int, end: int) -> Place:
        return Place(self.path, *self.position(start), *self.position(end))

    def span(self, place: Place) -> tuple[int, int]:
        return self.offset(place.line, place.column), self.offset(place.end_line, place.end_column)

    def text(self, place: Place) -> str:
        start, end = self.span(place)
        return decode(self.data[start:end])
