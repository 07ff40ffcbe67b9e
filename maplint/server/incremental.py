"""The engine's runner and pipeline, for one file that is analysed again after each edit."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from functools import partial
from typing import NamedTuple

from maplint.analysis.summaries.program import Imports
from maplint.engine.findings import comments
from maplint.engine.workers.jobs import Job, Request
from maplint.engine.workers.pipeline import Examined, Examiner, Pipeline
from maplint.engine.workers.runner import Runner
from maplint.facts import Skipped
from maplint.frontend import syntax
from maplint.frontend.reuse.last_version import BodyLeftOut
from maplint.frontend.unit import Unit
from maplint.project import paths
from maplint.project.settings import Settings
from maplint.results import Outcome
from maplint.server.function_cache import FunctionCache, RecordingImports
from maplint.server.memory import MemoryCache, RecentHosts, StampedContents

_NOT_SENT_AS_SAVED = b"\r" + bytes(range(128, 256))  # an editor sends UTF-8, and line ends of its own choice


class _Build(NamedTuple):
    root: str
    path: str
    flags: tuple[str, ...]  # with those of a variant


class LocalRunner(Runner):
    """Does each job in this process, once for each state of the buffers."""

    def __init__(self, settings: Settings, pipeline: Pipeline) -> None:
        super().__init__(settings, MemoryCache())
        self.contents = StampedContents()
        self.hosts = RecentHosts()
        self.outcomes: dict[Job, Outcome] = {}
        self._pipeline = pipeline
        self._failure: tuple[str, str] | None = None

    def begin(self, buffers: Mapping[str, bytes], failure: tuple[str, str] | None = None) -> None:
        self.contents.unsaved = dict(buffers)
        self.contents.digest.cache_clear()
        self.outcomes, self._failure = {}, failure

    def edit(self, path: str, data: bytes) -> None:
        self.begin({**self.contents.unsaved, path: data})

    def run(self, jobs: Collection[Job]) -> dict[Job, Outcome]:
        for job in jobs:
            if job not in self.outcomes:
                # The functions of a header are analysed when that is opened.
                own = job._replace(only=job.only or job.path)
                request = Request(own, self.contents.unsaved, self._settings.timeout, self._failure)
                self.outcomes[job] = self._pipeline.answer(request)
        return {job: self.outcomes[job] for job in jobs}


class IncrementalPipeline(Pipeline):
    """Keeps a parse and the results of functions for each build that the last version needed."""

    def __init__(self) -> None:
        super().__init__(scratch=None)
        # A job may run twice, the second time with summaries. Each run reuses the results of its like.
        self._examiners: dict[_Build, dict[bool, _EditingExaminer]] = defaultdict(lambda: defaultdict(_EditingExaminer))
        self._opened: dict[_Build, FunctionCache] = {}  # for this version
        self._is_reading = False  # a file, and not the programs in its strings, which have no text to edit
        self._missed: set[str] = set()  # the functions whose bodies were read though that was not foreseen
        self._needs_all = False

    def end_version(self) -> list[tuple[str, FunctionCache]]:
        """Each file that was parsed for it with its functions, once for each build."""
        opened, self._opened = self._opened, {}
        for build in self._examiners.keys() - opened.keys() if opened else ():
            self.parser(build.root).release(build.path, build.flags)
            del self._examiners[build]
        return [(build.path, cache) for build, cache in opened.items()]

    def _read(self, request: Request) -> Outcome:
        self._is_reading = True
        try:
            return super()._read(request)
        except BodyLeftOut as missed:
            self._missed.add(missed.function)
            self._needs_all = True
            return super()._read(request)
        finally:
            self._is_reading = self._needs_all = False

    @contextmanager
    def _open(self, request: Request, job: Job) -> Iterator[tuple[Unit, Examiner]]:
        if not self._is_reading:
            with super()._open(request, job) as opened:
                yield opened
            return
        build = _Build(job.root, job.path, job.flags)
        needed = None if self._needs_all else partial(self._read_after, build)
        parser = self.parser(job.root)
        with parser.open(job.path, job.flags, request.unsaved, keep=True, only=job.only, needed=needed) as unit:
            examiner = self._examiners[build][bool(job.imported)]
            before = copy(examiner.cache)
            try:
                if not job.asked:
                    examiner.next_version(unit, request.unsaved, job)
                    self._opened[build] = examiner.cache
                yield unit, examiner
            except BodyLeftOut:
                examiner.cache = before
                raise

    def _read_after(self, build: _Build, edited: str) -> set[str]:
        return self._missed.union(*(each.cache.read_after(edited) for each in self._examiners[build].values()))


class _EditingExaminer(Examiner):
    """Reuses the results of unchanged functions, and does not report functions that are being typed as skipped."""

    def __init__(self) -> None:
        self.cache = FunctionCache()
        self._skipped_when_saved: set[str] | None = None
        self._launches: object = None

    def next_version(self, unit: Unit, buffers: Mapping[str, bytes], job: Job) -> None:
        launches = job.launches, [each for each in comments.read(unit.source(job.path)) if each.verb == "launch"]
        if launches != self._launches:  # they are not part of a function's digest
            self.cache, self._launches = FunctionCache(), launches
        if self._skipped_when_saved is None or _are_saved(unit.inputs, buffers):
            self._skipped_when_saved = {skipped.name for skipped in unit.skipped}
        self._skipped_when_saved -= {function.name for function in unit.functions}
        self._imports = RecordingImports(job.path, dict(job.imported))
        self.cache.next_version(unit, self._imports, {each.name for each in unit.skipped if self.reports(each)})

    def imports(self, job: Job) -> Imports:
        return self._imports

    def function(self, unit: Unit, function: syntax.Function, examine: Callable[[], Examined]) -> Examined:
        return self.cache.examined(unit, function, examine)

    def lost(self, path: str) -> list[Examined]:
        return self.cache.lost(path)

    def reports(self, skipped: Skipped) -> bool:
        was_skipped = skipped.name in (self._skipped_when_saved or ())
        return was_skipped and not skipped.is_plain_error  # the compiler reports those


def _are_saved(files: Iterable[str], buffers: Mapping[str, bytes]) -> bool:
    def plain(data: bytes) -> bytes:
        return data.translate(None, _NOT_SENT_AS_SAVED).rstrip()

    try:
        return all(plain(paths.read(path)) == plain(buffers[path]) for path in files if path in buffers)
    except OSError:
        return False
