"""One function's results, which can move with it to other lines."""

import pickle
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from maplint.engine.rules import registry
from maplint.engine.workers.pipeline import Examined
from maplint.results import Diagnostic, Json
from maplint.source import Place

Extents = Mapping[str, range]  # the lines of each function of the main file
Shifts = Mapping[int, int]  # by how many lines a line of the main file has moved

_CITED_LINES = re.compile(r"`[^`]*`|\b(lines? \d+(?:(?:, | and | to )\d+)*)")  # not in quoted source
_NUMBER = re.compile(r"\d+")


class CachedFunction(NamedTuple):
    """A function's results, at the lines that it had when analysed. They are shifted only when read."""

    main: str
    own: bool  # the function lies in the main file
    opencl: bool
    examined: Examined  # without the row
    packed_row: bytes
    shifts: Shifts  # for each line on which one of the places starts, or that a text cites
    pinned: bool  # its texts may hold line numbers that cannot be followed, so it cannot be moved

    @classmethod
    def of(
        cls, examined: Examined, main: str, own: bool, opencl: bool, elsewhere: Sequence[range] | None = None
    ) -> "CachedFunction":
        """`elsewhere` are the lines of the analysed code that lies in other files, if that is known."""
        result, diagnostics, _ = examined
        row = (result and result.row) or {}
        lines = {place["line"] for place in _places(row, main, own)}
        texts = [text for loop in row.get("loops", ()) for text in loop["assumes"]]
        for each in diagnostics:
            placed = [(each.place, each.message), *each.related, *(each.fix.edits if each.fix else ())]
            lines.update(place.line for place, _ in placed if place.path == main)
            texts += (
                each.help,
                *(text for _, text in placed),
                *((each.fix.title, *each.fix.assumes) if each.fix else ()),
            )
        cited = {int(each) for text in texts for found in _CITED_LINES.findall(text) for each in _NUMBER.findall(found)}
        lines |= cited
        pinned = any(elsewhere is None or any(line in each for each in elsewhere) for line in cited)
        pinned |= any(registry.rules()[each.rule].rule.cites_lines for each in diagnostics)
        rowless = examined._replace(result=result and result._replace(row=None))
        return cls(main, own, opencl, rowless, pickle.dumps(row), dict.fromkeys(lines, 0), pinned)

    def shifted(self, further: Shifts) -> "CachedFunction | None":
        """None if the results cannot be moved."""
        try:
            shifts = {line: shift + further[line + shift] for line, shift in self.shifts.items()}
        except KeyError:
            return None
        return None if self.pinned and any(shifts.values()) else self._replace(shifts=shifts)

    def held(self, further: Shifts, line: int) -> "CachedFunction | None":
        """What to show at `line` while it cannot be analysed. A fix needs a proof for today's text, so none is kept."""
        if not (moved := self._replace(pinned=False).shifted(further)):
            return None
        result, diagnostics = self.examined.result, tuple(each._replace(fix=None) for each in moved.diagnostics())
        examined = Examined(result and result._replace(line=line, row=moved.row()), diagnostics, ())
        return self.of(examined, self.main, self.own, self.opencl)

    def diagnostics(self) -> tuple[Diagnostic, ...]:
        return tuple(_moved(each, self.main, self.shifts) for each in self.examined.diagnostics)

    def row(self) -> Json:
        """It is empty if none was made. Unlike the report's, it says whether the function is OpenCL C."""
        row: Json = pickle.loads(self.packed_row)
        for place in _places(row, self.main, self.own) if any(self.shifts.values()) else ():
            shift = self.shifts[place["line"]]
            place["line"] += shift
            place["end_line"] += shift
        for loop in row.get("loops", ()):
            loop["assumes"] = [_renumbered(each, self.shifts) for each in loop["assumes"]]
        return row and row | {"opencl": self.opencl}


def _places(row: Json, main: str, own: bool) -> Iterator[Json]:
    """The places in the main file. Those with no path count if `own` says that the row's function lies there."""
    pending = [row]
    while pending:
        part = pending.pop()
        if "line" in part and (part["path"] == main if "path" in part else own):
            yield part
        for value in part.values():
            if type(value) is dict:
                pending.append(value)
            elif type(value) is list and value and type(value[0]) is dict:
                pending += value


def shifts_between(old: Extents, new: Extents) -> Shifts:
    """A line moves with its function. One in no function, or in two that moved differently, is omitted."""
    shifts: dict[int, int] = {}
    conflicting = set()
    for name in old.keys() & new.keys():
        lines, shift = old[name], new[name].start - old[name].start
        conflicting |= {line for line in (lines[0], lines[-1]) if shifts.get(line, shift) != shift}
        shifts |= dict.fromkeys(lines, shift)
    for line in conflicting:
        del shifts[line]
    return shifts


def _moved(old: Diagnostic, main: str, shifts: Shifts) -> Diagnostic:
    def move(place: Place) -> Place:
        shift = shifts[place.line] if place.path == main else 0
        return place._replace(line=place.line + shift, end_line=place.end_line + shift)

    def text(words: str) -> str:
        return _renumbered(words, shifts)

    fix = old.fix and old.fix._replace(
        title=text(old.fix.title),
        edits=tuple((move(place), code) for place, code in old.fix.edits),
        assumes=tuple(map(text, old.fix.assumes)),
    )
    related = tuple((move(place), text(words)) for place, words in old.related)
    return old._replace(place=move(old.place), message=text(old.message), help=text(old.help), related=related, fix=fix)


def _renumbered(text: str, shifts: Shifts) -> str:
    def move(line: re.Match[str]) -> str:
        return str(int(line[0]) + shifts[int(line[0])])

    return _CITED_LINES.sub(lambda cited: _NUMBER.sub(move, cited[1]) if cited[1] else cited[0], text)
