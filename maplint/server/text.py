"""The text of a file as the editor counts it: lines from 0, and columns in the units that it agreed on.

pygls's documents are unsuitable: they end a line at a form feed, which C sources contain and editors ignore.
"""

from collections.abc import Callable
from difflib import SequenceMatcher
from functools import cached_property

from lsprotocol import types

from maplint.source import Place, Source, decode

Point = tuple[int, int]  # a line and a column, as in a `Place`

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
_BOM = "\ufeff"  # takes no column in a `Place`


def to_bytes(text: str) -> bytes:
    return text.encode("utf-8", "replace")


class Text:
    def __init__(self, data: bytes, encoding: str) -> None:
        self.data = data
        self.source = Source("", data)
        self._encoding = encoding
        self._codec, self._unit = _CODECS[encoding]

    @cached_property
    def _lines(self) -> list[bytes]:
        return self.data.splitlines(keepends=True)

    def line(self, number: int) -> str:
        """The line that a `Place` gives this number, without its line end."""
        return self._line(number - 1)[self._margin(number - 1) :]

    def position(self, line: int, column: int) -> types.Position:
        before = self._line(line - 1)[: self._margin(line - 1) + column - 1]
        return types.Position(line - 1, len(before.encode(self._codec, "replace")) // self._unit)

    def range(self, place: Place) -> types.Range:
        return types.Range(self.position(place.line, place.column), self.position(place.end_line, place.end_column))

    def point(self, position: types.Position) -> Point:
        return position.line + 1, len(self._before(position)) - self._margin(position.line) + 1

    def changed(self, change: types.TextDocumentContentChangeEvent) -> "Text":
        data = to_bytes(change.text)
        if isinstance(change, types.TextDocumentContentChangePartial):
            data = self.data[: self._offset(change.range.start)] + data + self.data[self._offset(change.range.end) :]
        return Text(data, self._encoding)

    def edits_to(self, data: bytes) -> list[types.TextEdit]:
        """They replace only the lines that differ, so that the cursor and marks keep their places."""
        new = data.splitlines(keepends=True)
        return [
            types.TextEdit(
                types.Range(self._line_start(start), self._line_start(end)), decode(b"".join(new[first:last]))
            )
            for kind, start, end, first, last in SequenceMatcher(None, self._lines, new).get_opcodes()
            if kind != "equal"
        ]

    def _line_start(self, index: int) -> types.Position:
        """After a last line with no line end, it is the end of that line."""
        if index and not self._lines[index - 1].endswith((b"\r", b"\n")):
            return self.position(index, len(self._line(index - 1)) + 1)
        return types.Position(index, 0)

    def _line(self, index: int) -> str:
        return decode(self._lines[index]).rstrip("\r\n") if index < len(self._lines) else ""

    def _margin(self, index: int) -> int:
        return index == 0 and self._line(0).startswith(_BOM)

    def _before(self, position: types.Position) -> str:
        units = self._line(position.line).encode(self._codec, "replace")
        return units[: position.character * self._unit].decode(self._codec, "ignore")

    def _offset(self, position: types.Position) -> int:
        return sum(map(len, self._lines[: position.line])) + len(to_bytes(self._before(position)))


Locate = Callable[[Place], types.Location]
