"""Runs the engine over each version of one open file, in a worker that ends when the file is closed."""

import os
from collections import ChainMap, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

from maplint.engine import bugs
from maplint.engine.cache.store import Cache, digest
from maplint.engine.findings import comments
from maplint.engine.findings.baseline import Baseline
from maplint.engine.linter import Linter
from maplint.engine.workers.jobs import Job, Request
from maplint.engine.workers.pipeline import Examined, Examiner, Pipeline, describe_death, examine
from maplint.engine.workers.pool import Died
from maplint.engine.workers.runner import Runner
from maplint.facts import Skipped
from maplint.frontend import syntax
from maplint.frontend.unit import Unit
from maplint.project import paths
from maplint.project.compilation import database
from maplint.project.compilation.database import Database
from maplint.project.discovery import ENDINGS
from maplint.project.errors import UsageError
from maplint.project.options import Context
from maplint.project.settings import Settings, SettingsFile, read_layer
from maplint.project.workspace import Workspace
from maplint.results import Diagnostic, Outcome, RuleInfo
from maplint.server.function_cache import CachedFunction, FunctionCache
from maplint.views import (
    kernel,  # noqa: F401 (imported once here, and not in each worker)
    loop,  # noqa: F401 (imported once here, and not in each worker)
)

_FACTS_NICENESS = 3  # in niceness
_NOT_SENT_AS_SAVED = b"\r" + bytes(range(128, 256))  # an editor sends UTF-8, and line ends of its own choice


class Setup(NamedTuple):
    """What the editor adds to the project's own settings."""

    options: Any = None  # a table of settings, not yet checked
    folders: tuple[str, ...] = ()


class AnalysisRequest(NamedTuple):
    buffers: Mapping[str, bytes]  # every open file
    died: Died | None = None  # how a first try died; only that is to be reported


class Analysis(NamedTuple):
    diagnostics: Collection[Diagnostic] = ()  # in the file, and in the headers whose functions it calls
    functions: Mapping[bytes, CachedFunction] = {}  # those with a loop and the kernels, by their digests
    extents: Mapping[str, range] = {}  # the lines of each function, with loops or not
    inputs: frozenset[str] = frozenset()  # the files that it depends on, including absent ones
    probes: frozenset[str] = frozenset()  # the names of those that were searched for
    complaints: tuple[str, ...] = ()  # about the settings
    bugs: tuple[str, ...] = ()

    def searched_for(self, path: str) -> bool:
        kinds = (kind for kind, endings in ENDINGS.items() if path.endswith(endings))
        return not self.probes.isdisjoint({os.path.basename(path), *kinds})

    def depends_on(self, path: str) -> bool:
        return path in self.inputs or self.searched_for(path)


class FileAnalyzer:
    """It reads the settings once, so it must be replaced when they change."""

    def __init__(self, path: str, rules: Mapping[str, RuleInfo], setup: Setup, *, facts: bool) -> None:
        """It computes the findings, or with `facts` the rows of the report, which cost much more."""
        if facts:
            os.nice(_FACTS_NICENESS)
        self._path = path
        self._workspace = workspace = _LenientWorkspace(rules, setup)
        settings = workspace.run_settings([path])
        self._runner = _IncrementalRunner(settings)
        self._linter = Linter([path], workspace, self._runner, check=not facts, report=facts)
        self._baseline = None
        with workspace.tolerating("every finding is shown"):
            self._baseline = Baseline(settings.baseline) if settings.baseline else None
        build = workspace.settings(path).build_dir
        databases = [build, *(os.path.join(build, name) for name in database.FILE_NAMES)] if build else []
        self._configuration = {each for each in (settings.baseline, *databases) if each and not os.path.isdir(each)}

    def answer(self, question: AnalysisRequest) -> Analysis:
        self._runner.begin(question)
        try:
            answer = self._linter.run()
        except Exception as error:
            return Analysis(bugs=(bugs.describe(error, paths.relative(self._path)),))
        diagnostics = self._baseline.new(answer.diagnostics) if self._baseline else answer.diagnostics
        outcomes, problems = self._runner.outcomes.values(), self._workspace.problems
        examiners = self._runner.pipeline.examiners
        caches = [
            (job.path, examiners[job.path, job.flags].cache)
            for job, each in self._runner.outcomes.items()
            if each.inputs and not job.strings
        ]
        probes = frozenset(name for outcome in outcomes for name in outcome.probes)
        nearby = (os.path.join(os.path.dirname(self._path), name) for name in probes)
        read = (paths.real(path) for each in outcomes for path in (*each.inputs, *each.lookups.paths))
        return Analysis(
            diagnostics=[] if self._workspace.excluded(self._path) else diagnostics,
            functions=_each_once(cache for _, cache in caches) | _in_strings(outcomes, question.buffers),
            extents=dict(ChainMap(*({**cache.extents} for path, cache in caches if path == self._path))),
            inputs=frozenset(self._configuration).union(nearby, read, self._workspace.build_inputs()),
            probes=probes,
            complaints=(*self._workspace.complaints, *sorted({*problems.errors, *problems.notices, *answer.notices})),
            bugs=tuple(answer.errors),
        )


def _each_once(caches: Iterable[FunctionCache]) -> dict[bytes, CachedFunction]:
    """A function that several builds compile is shown as the first of them sees it."""
    functions: dict[bytes, CachedFunction] = {}
    seen: set[object] = set()
    for cache in caches:
        names = {digest: found.examined.result and found.examined.result.name for digest, found in cache.found.items()}
        places = {digest: (name, cache.extents.get(name or "")) for digest, name in names.items()}
        functions |= {digest: cache.found[digest] for digest, place in places.items() if place not in seen}
        seen.update(places.values())
    return functions


def _in_strings(outcomes: Iterable[Outcome], buffers: Mapping[str, bytes]) -> dict[bytes, CachedFunction]:
    """The kernels in a host's strings. Their keys hold for one version of the host, so none is reused."""
    functions = {}
    for file in (file for outcome in outcomes if outcome.in_strings for file in outcome.files[:1]):
        version = digest(buffers.get(file.path, b""))
        for each in file.functions:
            key = ascii((version, each.name, each.line)).encode()
            functions[key] = CachedFunction.of(Examined(each, (), ()), file.path, own=True)
    return functions


class _LenientWorkspace(Workspace):
    """Where the command would stop, this records a complaint and continues without what it could not read."""

    def __init__(self, rules: Mapping[str, RuleInfo], setup: Setup) -> None:
        self.complaints: dict[str, None] = {}
        options: Mapping[str, Any] = {}
        with self.tolerating("they are ignored", "the editor's settings: "):
            if not isinstance(table := setup.options or {}, dict):
                raise UsageError("expected a table")
            options = read_layer(table, Context(setup.folders[0] if setup.folders else os.getcwd(), rules))
        super().__init__(rules, options, setup.folders)
        self._found: dict[str, Database | None] = {}

    @contextmanager
    def tolerating(self, consequence: str, prefix: str = "") -> Iterator[None]:
        try:
            yield
        except UsageError as error:
            self.complaints[f"{prefix}{error} ({consequence})"] = None

    def _database_of(self, path: str) -> Database | None:
        if path not in self._found:
            self._found[path] = None
            with self.tolerating("the build's flags are not used"):
                self._found[path] = super()._database_of(path)
        return self._found[path]

    def _find_settings_file(self, folder: str) -> SettingsFile | None:
        with self.tolerating("the defaults are used"):
            return super()._find_settings_file(folder)
        return None


class _IncrementalRunner(Runner):
    """Does each job in this process, once for each request."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings, Cache(None))
        self.pipeline = _IncrementalPipeline()
        self.outcomes: dict[Job, Outcome] = {}
        self._failure: tuple[str, str] | None = None

    def begin(self, question: AnalysisRequest) -> None:
        self.contents.unsaved = dict(question.buffers)
        self.contents.digest.cache_clear()
        self.outcomes = {}
        self._failure = question.died and describe_death(question.died, self._settings.timeout)

    def run(self, jobs: Collection[Job]) -> dict[Job, Outcome]:
        for job in jobs:
            if job not in self.outcomes:
                # The functions of a header are analysed when that is opened.
                own = job._replace(only=job.only or job.path)
                request = Request(own, self.contents.unsaved, self._settings.timeout, self._failure)
                self.outcomes[job] = self.pipeline.answer(request)
        return {job: self.outcomes[job] for job in jobs}


class _IncrementalPipeline(Pipeline):
    def __init__(self) -> None:
        super().__init__(scratch=None)
        self.examiners: dict[tuple[str, tuple[str, ...]], _EditingExaminer] = defaultdict(_EditingExaminer)

    def _read(self, request: Request) -> Outcome:
        job, examiner = request.job, self.examiners[request.job.path, request.job.flags]
        with self.parser(job.root).open(job.path, job.flags, request.unsaved, keep=True) as unit:
            examiner.next_version(unit, request.unsaved, job)
            return examine(unit, job, request.timeout, examiner)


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
        self.cache.next_version(unit)
        if self._skipped_when_saved is None or _are_saved(unit.inputs, buffers):
            self._skipped_when_saved = {skipped.name for skipped in unit.skipped}
        self._skipped_when_saved -= {function.name for function in unit.functions}

    def function(self, unit: Unit, function: syntax.Function, examine: Callable[[], Examined]) -> Examined:
        return self.cache.examined(unit, function, examine)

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
