"""The open files, and when each is analysed."""

import asyncio
from collections.abc import Callable, Iterator, Mapping
from functools import partial

from maplint.engine.findings import merge
from maplint.engine.workers.pool import Died
from maplint.results import Diagnostic, RuleInfo
from maplint.server.analyzer import Analysis, AnalysisRequest, FileAnalyzer, Setup
from maplint.server.document import Document, Track
from maplint.server.text import Text
from maplint.server.watch import Watch
from maplint.server.workers import Workers

_DEBOUNCE = 0.05  # seconds without an edit that end a burst


class Documents:
    """`analysed` is called with a document, a track of it that has become fresh, and its analysis before that."""

    def __init__(self, rules: Mapping[str, RuleInfo], analysed: Callable[[Document, Track, Analysis], None]) -> None:
        self._rules = rules
        self._analysed = analysed
        self._open: dict[str, Document] = {}
        self._workers = Workers(), Workers()  # for the findings, and for the facts
        self.setup = Setup()
        self.configured = asyncio.Event()  # no analysis starts before the editor's settings are known

    def __iter__(self) -> Iterator[Document]:
        return iter(self._open.values())

    def get(self, uri: str) -> Document | None:
        return self._open.get(uri)

    def at(self, path: str) -> Document | None:
        return next((each for each in self if each.path == path), None)

    def findings(self, path: str) -> list[Diagnostic]:
        """The findings in a file, from any open file: a kernel's may lie in a header that it calls into."""
        fresh = sorted((each for each in self if each.findings.fresh.is_set()), key=lambda each: each.path != path)
        found = (each for document in fresh for each in document.findings.last.diagnostics if each.place.path == path)
        return merge.merge_diagnostics(found)

    def open(self, uri: str, path: str, version: int, text: Text) -> None:
        self.close(uri)
        self._open[uri] = Document(uri, path, version, text, *map(Track, self._workers))
        self.changed(path)

    def close(self, uri: str) -> None:
        if document := self._open.pop(uri, None):
            for track in (document.findings, document.facts):
                track.stop()
                track.fresh.set()  # for the requests that wait
            self.changed(document.path)

    def close_all(self) -> None:
        for workers in self._workers:
            workers.close()

    def changed(self, path: str) -> None:
        """The buffer of this file was opened, changed or closed."""
        for document in self:
            if document.path == path or document.findings.last.depends_on(path):
                self._outdate(document)

    def appeared(self, path: str) -> None:
        """There is a new file on disk."""
        for document in self:
            last = document.findings.last
            if last.searched_for(path) and path not in last.inputs and not self.at(path):
                self._start_over(document)

    def poll_disk(self) -> None:
        buffered = {each.path for each in self}
        for document in self:
            if document.watch.has_changed(buffered):
                self._start_over(document)

    def configure(self, setup: Setup) -> None:
        if setup != self.setup:
            self.setup = setup
            for document in self:
                self._start_over(document)

    async def fixed(self, document: Document) -> Analysis:
        """With the text that has all safe fixes. A worker of its own makes it, since it goes through other texts."""
        key, text, workers = object(), document.text, document.findings.workers
        start = partial(FileAnalyzer, document.path, self._rules, self.setup, facts=False)
        question = AnalysisRequest(self._buffers(document), fix=True)
        reply = await workers.ask(key, start, question, lambda: document.text is not text, keep=False)
        if isinstance(reply, Died):
            return Analysis(complaints=(f"{document.path} was not fixed: a worker died ({reply.how})",))
        return reply if reply and document.text is text else Analysis()

    def _start_over(self, document: Document) -> None:
        document.findings.stop()
        document.facts.stop()
        document.watch = Watch(document.path)
        self._outdate(document)

    def _outdate(self, document: Document) -> None:
        document.outdate()
        for track in (document.findings, document.facts):
            track.task = track.task or asyncio.create_task(self._catch_up(document, track))

    async def _catch_up(self, document: Document, track: Track) -> None:
        """Starts at once. If an edit arrives first, the result is dropped and the next try is debounced."""
        while (analysis := await self._analyse(document, track)) is None:
            revision = None
            while revision != document.revision:
                revision = document.revision
                await asyncio.sleep(_DEBOUNCE)
        earlier = track.last
        document.take(track, analysis)
        self._analysed(document, track, earlier)

    async def _analyse(self, document: Document, track: Track) -> Analysis | None:
        """None if the document has changed meanwhile."""
        await self.configured.wait()
        if facts := track is document.facts:
            while not document.findings.fresh.is_set():
                await document.findings.fresh.wait()
            if not document.findings.last.functions:
                return Analysis()
        revision = document.revision
        buffers = self._buffers(document)
        start = partial(FileAnalyzer, document.path, self._rules, self.setup, facts=facts)
        ask = partial(track.workers.ask, track, start, outdated=lambda: document.revision != revision)
        try:
            reply = await ask(AnalysisRequest(buffers))
            if isinstance(reply, Died) and document.revision == revision:
                reply = await ask(AnalysisRequest(buffers, reply))
                if isinstance(reply, Analysis):  # the fix may lie in any file that was read before
                    reply = reply._replace(inputs=reply.inputs | track.last.inputs)
        except OSError as error:
            reply = Analysis(complaints=(f"cannot start a process: {error.strerror}",))
        if isinstance(reply, Died):
            reply = Analysis(bugs=(f"{document.path}: a worker died ({reply.how}); this is a bug in maplint",))
        if reply is None or document.revision != revision:
            return None
        now = self._buffers(document)  # only now is it known which of the others were read
        if any(reply.depends_on(path) for path in {*buffers, *now} if buffers.get(path) != now.get(path)):
            self._outdate(document)
            return None
        return reply

    def _buffers(self, document: Document) -> dict[str, bytes]:
        """Where one file is open under two names, the document's own text counts."""
        return {each.path: each.text.data for each in (*self, document)}
