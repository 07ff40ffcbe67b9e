"""An open file, with its latest analyses."""

import asyncio
from collections.abc import Iterable

from maplint.results import Json
from maplint.server.analyzer import Analysis
from maplint.server.cached_function import CachedFunction, shifts_between
from maplint.server.text import Text
from maplint.server.watch import Watch
from maplint.server.workers import Workers


class Track:
    """One kind of analysis of a document. `last` matches the current text only while `fresh` is set."""

    def __init__(self, workers: Workers) -> None:
        self.workers = workers
        self.last = Analysis()
        self.fresh = asyncio.Event()
        self.task: asyncio.Task[None] | None = None

    def stop(self) -> None:
        if self.task:
            self.task.cancel()
        self.task = None
        self.workers.dismiss(self)


class Document:
    """Its facts can cost ten times what its findings do, so they come later, from a worker of their own."""

    def __init__(self, uri: str, path: str, version: int, text: Text, findings: Track, facts: Track) -> None:
        self.uri, self.path, self.version, self.text = uri, path, version, text
        self.findings, self.facts = findings, facts
        self.revision = 0  # counts the changes that invalidate an analysis
        self.published_version: int | None = None  # the last version whose findings were published
        self.watch = Watch(path)
        self._rows: list[Json] | None = None

    @property
    def rows(self) -> list[Json]:
        """The report rows that are valid now: until new facts arrive, those of the unchanged functions."""
        if self._rows is None:
            self._rows = [row for found in self._known_facts() if found and (row := found.row())]
        return self._rows

    def _known_facts(self) -> Iterable[CachedFunction | None]:
        old, new = self.facts.last, self.findings.last
        if self.facts.fresh.is_set():
            return old.functions.values()
        shifts = shifts_between(old.extents, new.extents)
        untouched = new.functions.keys() & old.functions.keys() if self.findings.fresh.is_set() else ()
        return [found.shifted(shifts) for digest, found in old.functions.items() if digest in untouched]

    def outdate(self) -> None:
        self.revision += 1
        self.findings.fresh.clear()
        self.facts.fresh.clear()
        self._rows = None

    def take(self, track: Track, analysis: Analysis) -> None:
        track.last, track.task, self._rows = analysis, None, None
        track.fresh.set()
        self.watch.follow(self.findings.last.inputs)
