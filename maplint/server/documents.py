"""The open files, and when each is analysed."""

import asyncio
import os
from collections.abc import Callable, Iterator, Mapping
from functools import partial

from maplint.engine import merge
from maplint.engine.workers import Died
from maplint.results import Diagnostic, RuleInfo
from maplint.server.analyst import Analysis, Analyst, Question, Setup
from maplint.server.text import Text
from maplint.server.watch import Watch
from maplint.server.workers import Workers

_QUIET = 0.05  # seconds without an edit that end a burst


class Document:
    def __init__(self, uri: str, path: str, version: int, text: Text) -> None:
        self.uri, self.path, self.version, self.text = uri, path, version, text
        self.analysis = Analysis()  # of this text and these surroundings only while `fresh` is set
        self.analysed_version: int | None = None
        self.fresh = asyncio.Event()
        self.revision = 0  # counts all that puts the analysis out of date
        self.watch = Watch(path)
        self.task: asyncio.Task[None] | None = None

    def may_read(self, path: str) -> bool:
        """While it is being analysed, that may be any file."""
        return not self.fresh.is_set() or path in self.analysis.inputs or self.searched_for(path)

    def searched_for(self, path: str) -> bool:
        return not self.analysis.probes.isdisjoint({os.path.basename(path), "*" + os.path.splitext(path)[1]})


class Documents:
    """`analysed` is called with a document whose analysis has become fresh, and with the one that it had before."""

    def __init__(self, rules: Mapping[str, RuleInfo], analysed: Callable[[Document, Analysis], None]) -> None:
        self._rules = rules
        self._analysed = analysed
        self._open: dict[str, Document] = {}
        self._workers = Workers()
        self.setup = Setup()

    def __iter__(self) -> Iterator[Document]:
        return iter(self._open.values())

    def get(self, uri: str) -> Document | None:
        return self._open.get(uri)

    def at(self, path: str) -> Document | None:
        return next((each for each in self if each.path == path), None)

    def findings(self, path: str) -> list[Diagnostic]:
        """Those in a file, whichever open file led to them: a kernel's may lie in a header that it calls into."""
        fresh = sorted((each for each in self if each.fresh.is_set()), key=lambda each: each.path != path)
        found = (each for document in fresh for each in document.analysis.diagnostics if each.place.path == path)
        return merge.merge_diagnostics(found)

    def open(self, document: Document) -> None:
        self.close(document.uri)
        self._open[document.uri] = document
        self.changed(document.path)

    def close(self, uri: str) -> None:
        if document := self._open.pop(uri, None):
            self._stop(document)
            document.fresh.set()  # for the requests that wait
            self.changed(document.path)

    def close_all(self) -> None:
        self._workers.close()

    def changed(self, path: str) -> None:
        """The buffer of this file has come, changed or gone."""
        for document in self:
            if document.path == path or document.may_read(path):
                self._outdate(document)

    def appeared(self, path: str) -> None:
        """There is a new file on disk."""
        for document in self:
            if document.searched_for(path) and path not in document.analysis.inputs and not self.at(path):
                self._start_over(document)

    def look_at_disk(self) -> None:
        buffered = {each.path for each in self}
        for document in self:
            if document.watch.has_changed(buffered):
                self._start_over(document)

    def configure(self, setup: Setup) -> None:
        if setup != self.setup:
            self.setup = setup
            for document in self:
                self._start_over(document)

    def _stop(self, document: Document) -> None:
        if document.task:
            document.task.cancel()
        document.task = None
        self._workers.dismiss(document)

    def _start_over(self, document: Document) -> None:
        self._stop(document)
        document.watch = Watch(document.path)
        self._outdate(document)

    def _outdate(self, document: Document) -> None:
        document.revision += 1
        document.fresh.clear()
        document.task = document.task or asyncio.create_task(self._catch_up(document))

    async def _catch_up(self, document: Document) -> None:
        """Starts at once. If more edits come before the answer does, it is dropped, and the next try awaits a lull."""
        while (analysis := await self._analyse(document)) is None:
            revision = None
            while revision != document.revision:
                revision = document.revision
                await asyncio.sleep(_QUIET)
        earlier, document.analysis, document.task = document.analysis, analysis, None
        document.watch.follow(analysis.inputs)
        document.fresh.set()
        self._analysed(document, earlier)

    async def _analyse(self, document: Document) -> Analysis | None:
        """None if the document has moved on meanwhile."""
        revision = document.revision
        buffers = {each.path: each.text.data for each in (*self, document)}
        start = partial(Analyst, document.path, self._rules, self.setup)
        ask = partial(self._workers.ask, document, start, outdated=lambda: document.revision != revision)
        try:
            reply = await ask(Question(buffers))
            if isinstance(reply, Died) and document.revision == revision:
                reply = await ask(Question(buffers, reply))
                if isinstance(reply, Analysis):  # the cure may lie in any file that was read before
                    reply = reply._replace(inputs=reply.inputs | document.analysis.inputs)
        except OSError as error:
            reply = Analysis(complaints=(f"cannot start a process: {error.strerror}",))
        if isinstance(reply, Died):
            reply = Analysis(bugs=(f"{document.path}: a worker died ({reply.how}); this is a bug in maplint",))
        return reply if document.revision == revision else None
