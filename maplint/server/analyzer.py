"""Runs the engine over each version of one open file, in a worker that ends when the file is closed."""

import os
from collections import ChainMap
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

from maplint.engine import bugs
from maplint.engine.cache.store import digest
from maplint.engine.findings.baseline import Baseline
from maplint.engine.findings.fixes import Fixer
from maplint.engine.linter import Linter, LintResult
from maplint.engine.workers.pipeline import Examined, Pipeline, describe_death
from maplint.engine.workers.pool import Died
from maplint.engine.workers.runner import Runner
from maplint.project import paths
from maplint.project.compilation import database
from maplint.project.compilation.database import Database
from maplint.project.discovery import ENDINGS
from maplint.project.errors import UsageError
from maplint.project.options import Context
from maplint.project.settings import SettingsFile, read_layer
from maplint.project.workspace import Workspace
from maplint.results import Diagnostic, Outcome, RuleInfo
from maplint.server.cached_function import CachedFunction
from maplint.server.function_cache import FunctionCache
from maplint.server.incremental import IncrementalPipeline, LocalRunner
from maplint.views import (
    kernel,  # noqa: F401 (imported once here, and not in each worker)
    loop,  # noqa: F401 (imported once here, and not in each worker)
)

_FACTS_NICENESS = 3  # in niceness


class Setup(NamedTuple):
    """What the editor adds to the project's own settings."""

    options: Any = None  # a table of settings, not yet checked
    folders: tuple[str, ...] = ()


class AnalysisRequest(NamedTuple):
    buffers: Mapping[str, bytes]  # every open file
    died: Died | None = None  # how a first try died; only that is to be reported
    fix: bool = False  # it asks only for `Analysis.fixed`


class Analysis(NamedTuple):
    diagnostics: Collection[Diagnostic] = ()  # in the file, and in the headers whose functions it calls
    functions: Mapping[bytes, CachedFunction] = {}  # those with a loop and the kernels, by their digests
    extents: Mapping[str, range] = {}  # the lines of each function, with loops or not
    inputs: frozenset[str] = frozenset()  # the files that it depends on, including absent ones
    probes: frozenset[str] = frozenset()  # the names of those that were searched for
    complaints: tuple[str, ...] = ()  # about the settings
    bugs: tuple[str, ...] = ()
    fixed: bytes | None = None  # the text with all safe fixes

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
        os.environ["LIBCLANG_NOTHREADS"] = "1"  # a thread for each parse costs a tenth of an edit; our stack is deeper
        self._path = path
        self._workspace = workspace = _LenientWorkspace(rules, setup)
        self._settings = settings = workspace.run_settings([path])
        self._pipeline = IncrementalPipeline()
        self._runner = LocalRunner(settings, self._pipeline)
        self._baseline = None
        with workspace.tolerating("every finding is shown"):
            self._baseline = Baseline(settings.baseline) if settings.baseline else None
        self._linter = _NewFindings(self._baseline, path, workspace, self._runner, facts=facts)
        build = workspace.settings(path).build_dir
        databases = [build, *(os.path.join(build, name) for name in database.FILE_NAMES)] if build else []
        self._configuration = {each for each in (settings.baseline, *databases) if each and not os.path.isdir(each)}

    def answer(self, question: AnalysisRequest) -> Analysis:
        try:
            return self._fix(question.buffers) if question.fix else self._analyse(question)
        except Exception as error:
            return Analysis(bugs=(bugs.describe(error, paths.relative(self._path)),))

    def _fix(self, buffers: Mapping[str, bytes]) -> Analysis:
        """As `--fix` does it. No result of an earlier version is used."""
        runner = LocalRunner(self._settings, Pipeline(scratch=None))
        runner.begin(buffers)
        linter = _NewFindings(self._baseline, self._path, self._workspace, runner)
        fixer = Fixer(linter, self._path.__eq__, lambda _: None, unsafe=False)
        fixer.fix(linter.run())
        return Analysis(complaints=tuple(fixer.complaints), fixed=runner.contents.read(self._path))

    def _analyse(self, question: AnalysisRequest) -> Analysis:
        self._runner.begin(question.buffers, question.died and describe_death(question.died, self._settings.timeout))
        answer = self._linter.run()
        outcomes, problems = self._runner.outcomes.values(), self._workspace.problems
        caches = self._pipeline.end_version()
        probes = frozenset(name for outcome in outcomes for name in outcome.probes)
        nearby = (os.path.join(os.path.dirname(self._path), name) for name in probes)
        read = (paths.real(path) for each in outcomes for path in (*each.inputs, *each.lookups.paths))
        return Analysis(
            diagnostics=[] if self._workspace.excluded(self._path) else answer.diagnostics,
            functions=_each_once(cache for _, cache in caches) | _in_strings(outcomes, question.buffers),
            extents=dict(ChainMap(*({**cache.extents} for path, cache in caches if path == self._path))),
            inputs=frozenset(self._configuration).union(nearby, read, self._workspace.build_inputs()),
            probes=probes,
            complaints=(*self._workspace.complaints, *sorted({*problems.errors, *problems.notices, *answer.notices})),
            bugs=tuple(answer.errors),
        )


class _NewFindings(Linter):
    """Lints one file, and leaves out the findings that the baseline holds."""

    def __init__(
        self, baseline: Baseline | None, path: str, workspace: Workspace, runner: Runner, facts: bool = False
    ) -> None:
        super().__init__([path], workspace, runner, check=not facts, report=facts)
        self._baseline = baseline

    def run(self) -> LintResult:
        result = super().run()
        return result._replace(diagnostics=self._baseline.new(result.diagnostics)) if self._baseline else result


def _each_once(caches: Iterable[FunctionCache]) -> dict[bytes, CachedFunction]:
    """A function that several builds compile is shown as the first of them sees it."""
    functions: dict[bytes, CachedFunction] = {}
    seen: set[object] = set()
    for cache in caches:
        known = cache.found
        names = {digest: found.examined.result and found.examined.result.name for digest, found in known.items()}
        places = {digest: (name, cache.extents.get(name or "")) for digest, name in names.items()}
        functions |= {digest: known[digest] for digest, place in places.items() if place not in seen}
        seen.update(places.values())
    return functions


def _in_strings(outcomes: Iterable[Outcome], buffers: Mapping[str, bytes]) -> dict[bytes, CachedFunction]:
    """The kernels in a host's strings. Their keys hold for one version of the host, so none is reused."""
    functions = {}
    for file in (file for outcome in outcomes if outcome.in_strings for file in outcome.files[:1]):
        version = digest(buffers.get(file.path, b""))
        for each in file.functions:
            key = ascii((version, each.name, each.line)).encode()
            functions[key] = CachedFunction.of(Examined(each, (), ()), file.path, own=True, opencl=True)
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
