"""Caches each function's results from a file's last version, so that only edited functions are analysed again."""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from typing import NamedTuple

from maplint.analysis.summaries.program import Imports
from maplint.engine.workers.pipeline import Examined
from maplint.frontend import syntax
from maplint.frontend.reuse.fingerprints import Reads
from maplint.frontend.unit import Unit
from maplint.results import SummaryKey
from maplint.server.cached_function import CachedFunction, Extents, Shifts, shifts_between
from maplint.source import Source, encode

_Asked = Mapping[tuple[SummaryKey, bool], Sequence[str]]  # the arguments of `Imports.ask`, with its answers


class RecordingImports(Imports):
    def __init__(self, unit: str, answers: Mapping[SummaryKey, Sequence[str]]) -> None:
        super().__init__(unit, answers)
        self.asked: dict[tuple[SummaryKey, bool], Sequence[str]] = {}

    def ask(self, key: SummaryKey, record: bool) -> Sequence[str]:
        self.asked[key, record] = super().ask(key, record)
        return self.asked[key, record]


class _Entry(NamedTuple):
    name: str
    line: int  # of the name
    found: CachedFunction
    reads: Reads
    inlined: frozenset[str]  # the bodies among them that lay in the main file, and compiled
    asked: _Asked


class FunctionCache:
    """A function is analysed again if it has changed, or a body or a summary that it asked for.

    While an error in code that is being typed takes away an untouched function or one that this has inlined, its last
    results are held.
    """

    def __init__(self) -> None:
        self.extents: dict[str, range] = {}
        self._entries: dict[bytes, _Entry] = {}  # by the digest of each function of this version
        self._last: dict[bytes, _Entry] = {}
        self._reads: dict[str, Reads] = {}
        self._held: dict[str, _Entry] = {}
        self._shifts: Shifts = {}
        self._source = Source("", b"")

    @property
    def found(self) -> dict[bytes, CachedFunction]:
        return {digest: entry.found for digest, entry in self._entries.items()}

    def read_after(self, edited: str) -> set[str]:
        """The bodies that are likely to be read after an edit to one."""
        bodies = (({each.name, *each.reads.bodies}, each.found.pinned) for each in self._entries.values())
        return set[str]().union(*(names for names, is_pinned in bodies if edited in names or is_pinned))

    def next_version(self, unit: Unit, imports: RecordingImports, reported: Container[str]) -> None:
        """`reported` are the functions that the user is told were skipped."""
        old, self._source = self._source, unit.source(unit.inputs[0])
        earlier, self.extents = self.extents, unit.extents()
        self._last, self._imports = self._entries, imports
        self._reads = {each.name: each.reads for each in self._last.values()}
        stranded = list(self._stranded(unit, old, earlier)) if unit.has_errors else []
        stranded = [(entry, shift) for entry, shift in stranded if entry.name not in reported]
        for name in {name for entry, _ in stranded for name in entry.inlined & earlier.keys()} - self.extents.keys():
            if (shift := self._shift_of(unit, old, earlier[name])) is not None:
                self.extents[name] = _moved(earlier[name], shift)
        self.extents |= {entry.name: _moved(earlier[entry.name], shift) for entry, shift in stranded}
        self._shifts = shifts_between(earlier, self.extents)
        self._held = {
            entry.name: entry._replace(line=entry.line + shift, found=found)
            for entry, shift in stranded
            if (found := entry.found.held(self._shifts, entry.line + shift))
        }
        self._entries = {b"held " + encode(name): entry for name, entry in self._held.items()}

    def examined(self, unit: Unit, function: syntax.Function, examine: Callable[[], Examined]) -> Examined:
        """Its row stays in `found`."""
        if not (entry := self._held.pop(function.name, None)):
            digest = unit.digest(function, self._reads.get(function.name, Reads()))
            if not (entry := self._recalled(digest, function)):
                entry = self._analysed(unit, function, examine)
                digest = unit.digest(function, entry.reads)
            self._entries[digest] = entry
        return _results(entry)

    def lost(self, path: str) -> list[Examined]:
        """The results of the held functions that `examined` has not been asked for."""
        return [_results(entry) for entry in self._held.values() if entry.found.main == path]

    def _recalled(self, digest: bytes, function: syntax.Function) -> _Entry | None:
        if not (entry := self._last.get(digest)) or not (found := entry.found.shifted(self._shifts)):
            return None
        if any(self._imports.ask(*question) != answer for question, answer in entry.asked.items()):
            return None
        return entry._replace(line=function.place.line, found=found)

    def _analysed(self, unit: Unit, function: syntax.Function, examine: Callable[[], Examined]) -> _Entry:
        unit.take_reads()
        self._imports.asked = {}
        examined, main = examine(), self._source.path
        reads = unit.take_reads()
        elsewhere = unit.lines_elsewhere({function.name, *reads.bodies})
        found = CachedFunction.of(examined, main, function.place.path == main, unit.dialect.opencl, elsewhere)
        inlined = frozenset(name for name in reads.bodies & self.extents.keys() if unit.compiles(name))
        return _Entry(function.name, function.place.line, found, reads, inlined, dict(self._imports.asked))

    def _stranded(self, unit: Unit, old: Source, extents: Extents) -> Iterator[tuple[_Entry, int]]:
        """The untouched functions that an error has cut off, each with the number of lines by which it has moved."""
        usable = {each.name for each in unit.functions}
        for entry in (each for each in self._last.values() if each.found.own and each.name in extents):
            if entry.name in usable and all(map(unit.compiles, entry.inlined - usable)):
                continue
            # From the name on, since what is typed above may have been taken for a part of the function's type.
            if (shift := self._shift_of(unit, old, range(entry.line, extents[entry.name].stop))) is not None:
                yield entry, shift

    def _shift_of(self, unit: Unit, old: Source, lines: range) -> int | None:
        """How far some lines of the last version have moved. None if they were edited or switched off."""
        new, text = self._source, old.data[old.offset(lines.start, 1) : old.offset(lines.stop, 1)].rstrip()
        start = (b"\n" + new.data).find(b"\n" + text)
        if start < 0 or _is_switched_off(unit, new, start, start + len(text)):
            return None
        return new.position(start)[0] - lines.start


def _is_switched_off(unit: Unit, source: Source, start: int, end: int) -> bool:
    """By a comment or an `#if`. One that is not closed yet is still being typed."""
    if not source.tokens.code[start:end].strip() and b"*/" in source.data[start:]:
        return True
    line = source.position(start)[0]
    closing = (source.line(last) for first, last in unit.inactive_lines(source.path) if first < line < last)
    return any(each.lstrip().startswith("#") for each in closing)


def _moved(lines: range, shift: int) -> range:
    return range(lines.start + shift, lines.stop + shift)


def _results(entry: _Entry) -> Examined:
    result, _, bugs = entry.found.examined
    return Examined(result and result._replace(line=entry.line), entry.found.diagnostics(), bugs)
