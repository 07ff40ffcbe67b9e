"""What was found in each function of a file's last version, so that only those that an edit touches are analysed."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from maplint.engine.pipeline import Examined
from maplint.frontend import syntax
from maplint.frontend.unit import Unit
from maplint.results import Diagnostic, Json
from maplint.source import Place

_CITES_A_LINE = re.compile(r"\blines? \d")

Extents = Mapping[str, range]  # the lines of each function of the main file


class _Unmovable(Exception):
    """It is not known where a line has gone, or its number stands in a sentence."""


class Recall:
    def __init__(self) -> None:
        self.extents: Extents = {}
        self._last: dict[bytes, Examined] = {}
        self._current: dict[bytes, Examined] = {}
        self._shifts: dict[int, int | None] | None = None  # from the last version, if any function has moved

    def next_version(self, unit: Unit) -> None:
        earlier, self.extents = self.extents, unit.extents()
        self._shifts = None if earlier == self.extents else _shifts(earlier, self.extents)
        self._last, self._current = self._current, {}

    def examined(self, unit: Unit, function: syntax.Function, examine: Callable[[], Examined]) -> Examined:
        digest = unit.digest(function)
        known = self._last.get(digest)
        if known and self._shifts is not None:
            try:
                known = _Move(unit.inputs[0], self._shifts).examined(known, function.place.path)
            except _Unmovable:
                known = None
        self._current[digest] = known or examine()
        return self._current[digest]


def _shifts(old: Extents, new: Extents) -> dict[int, int | None]:
    """How far each line of a function has moved. Two functions that share a line may disagree."""
    shifts: dict[int, int | None] = {}
    for name, lines in old.items():
        shift = new[name].start - lines.start if name in new else None
        for line in lines:
            shifts[line] = shift if shifts.get(line, shift) == shift else None
    return shifts


class _Move:
    """Takes places along with the functions of the main file that they lie in."""

    def __init__(self, main: str, shifts: Mapping[int, int | None]) -> None:
        self._main, self._shifts = main, shifts
        self._has_moved = False

    def examined(self, examined: Examined, path: str) -> Examined:
        result = examined.result
        if result and result.row:
            row = self._row(result.row, path)
            result = result._replace(line=row["line"], row=row)
        diagnostics = tuple(map(self._diagnostic, examined.diagnostics))
        assumed = [loop["assumes"] for loop in result.row["loops"]] if result and result.row else []
        if self._has_moved and _CITES_A_LINE.search(repr((diagnostics, assumed))):
            raise _Unmovable
        return examined._replace(result=result, diagnostics=diagnostics)

    def _shift(self, line: int) -> int:
        if (shift := self._shifts.get(line)) is None:
            raise _Unmovable
        self._has_moved |= shift != 0
        return shift

    def _place(self, place: Place) -> Place:
        shift = self._shift(place.line) if place.path == self._main else 0
        return place._replace(line=place.line + shift, end_line=place.end_line + shift)

    def _placed(self, pairs: tuple[tuple[Place, str], ...]) -> tuple[tuple[Place, str], ...]:
        return tuple((self._place(place), text) for place, text in pairs)

    def _diagnostic(self, old: Diagnostic) -> Diagnostic:
        fix = old.fix and old.fix._replace(edits=self._placed(old.fix.edits))
        return old._replace(place=self._place(old.place), related=self._placed(old.related), fix=fix)

    def _row(self, old: Json, path: str) -> Json:
        """`path` is the file of the places that name none."""
        row = {key: self._part(value, path) if type(value) in (dict, list) else value for key, value in old.items()}
        if "line" in row and row.get("path", path) == self._main:
            shift = self._shift(row["line"])
            row["line"] += shift
            row["end_line"] += shift
        return row

    def _part(self, value: Json | list[Any], path: str) -> Any:
        if isinstance(value, dict):
            return self._row(value, path)
        return [self._row(item, path) if type(item) is dict else item for item in value]
