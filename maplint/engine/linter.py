"""Lints a list of files, and merges the outcomes into one result."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from maplint.engine.findings import merge, unread
from maplint.engine.findings.suppress import Ignores
from maplint.engine.rules.catalog import UNUSED_IGNORE
from maplint.engine.workers.runner import Runner
from maplint.engine.workers.schedule import Schedule
from maplint.project import discovery, paths
from maplint.project.platforms import ANOTHER_PLATFORM, is_for_another_platform
from maplint.project.workspace import Workspace
from maplint.results import Coverage, Diagnostic, FileResult, Outcome, SiteKind, Totals
from maplint.source import encode

if TYPE_CHECKING:
    from maplint.engine.feedback.feedback import Feedback

_Outcomes = Sequence[tuple[str, Outcome]]


class LintResult(NamedTuple):
    files: list[FileResult]
    diagnostics: list[Diagnostic]  # the worst first
    errors: list[str]
    notices: Sequence[str] = ()
    foreign: Sequence[str] = ()  # the files that turned out to be in another language
    counted: Sequence[FileResult] = ()  # `files`, but each in one shard only
    shares: Mapping[str, float] = {}  # of the profile, by the keys of loops
    cold: Sequence[Diagnostic] = ()  # held back by the profile
    silenced: Sequence[Diagnostic] = ()  # by comments

    @property
    def totals(self) -> Totals:
        held_back = len(self.cold) + sum(function.held_back for file in self.counted for function in file.functions)
        return Totals(len(self.counted), self._analysed("loop"), self._analysed("kernel"), held_back=held_back)

    @property
    def coverage(self) -> Coverage:
        kinds = Counter(each.kind for file in self.counted for each in file.unread)
        kernels, loops = kinds["kernel"], kinds["loop"]
        return Coverage(self._analysed("kernel") + kernels, kernels, self._analysed("loop") + loops, loops)

    def _analysed(self, kind: SiteKind) -> int:
        return sum(each.number for file in self.counted for each in file.seen if each.kind == kind)


class Linter:
    def __init__(
        self,
        files: Collection[str],
        workspace: Workspace,
        runner: Runner,
        *,
        check: bool = True,
        report: bool = False,
        shard: tuple[int, int] | None = None,
        feedback: "Feedback | None" = None,
    ) -> None:
        self.runner = runner
        self._files = files
        self._workspace = workspace
        self._feedback = feedback
        self._schedule = Schedule(
            files, workspace, runner, feedback.job if feedback else None, check=check, report=report
        )
        self._check = check
        self._concerns = cache(self._is_wanted)
        index, count = shard or (1, 1)
        # Round robin, so that each shard gets its part of every folder.
        self._own = sorted(files, key=lambda path: (discovery.is_header(path), path))[index - 1 :: count]

    def run(self) -> LintResult:
        """May be called again after `runner.edit`: only what the edit touches is computed again."""
        outcomes = self._schedule.outcomes(self._own)
        files = [file for file in merge.merge_files(each for _, each in outcomes) if self._concerns(file.path)]
        errors = sorted({error for _, outcome in outcomes for error in outcome.errors})
        known = {path for path, outcome in outcomes if outcome.files or outcome.errors}
        foreign = [path for path, _ in outcomes if path not in known]
        notices = sorted({notice for _, outcome in outcomes for notice in outcome.notices})
        ignores = Ignores(self.runner.contents.read)
        diagnostics = self._diagnostics(outcomes, files, ignores) if self._check and files else []
        counted = self._counted(outcomes, files)
        result = LintResult(files, diagnostics, errors, notices, foreign, counted, silenced=ignores.silenced)
        return _measured(result, self._feedback.loop_shares(files)) if self._feedback else result

    def _counted(self, outcomes: _Outcomes, files: list[FileResult]) -> list[FileResult]:
        """A file counts in its own shard. A header that the run was not given counts with the first to include it."""
        if len(self._own) == len(self._files):
            return files
        own = set(self._own)
        shared = [file.path for file in files if file.path not in self._files or (file.unread and file.path in own)]
        outcomes = self._outcomes_with(other for path in shared for other in self._schedule.includers(path))
        owner = self._owners(outcomes)
        merged = merge.merge_files(outcome for _, outcome in outcomes)
        return [file for file in merged if owner[file.path] in own and self._concerns(file.path)]

    def _owners(self, outcomes: _Outcomes) -> dict[str, str]:
        pairs = ((file.path, origin) for origin, outcome in reversed(outcomes) for file in outcome.files)
        return {path: path if path in self._files else origin for path, origin in pairs}

    def _diagnostics(self, outcomes: _Outcomes, files: list[FileResult], ignores: Ignores) -> list[Diagnostic]:
        watched = [path for path in self._watched(files) if ignores.comments(path)]
        if len(self._own) < len(self._files):
            outcomes = self._with_other_shards(outcomes, watched)
        found = [(origin, each) for origin, each in self._found(outcomes) if not ignores.silence(each)]
        for path in watched:
            if not discovery.is_header(path) or all(each in self._files for each in self._schedule.includers(path)):
                unused = list(ignores.unused(path, self._workspace.settings(path).rules, self._workspace.rules))
                found += [(path, each) for each in unused if not ignores.silence(each)]
        consensus = self._consensus(
            outcomes, {each.fix.edits[0][0].path for _, each in found if each.fix and not each.fix.in_string}
        )
        merged = merge.merge_diagnostics(consensus.applied_to(each) for _, each in found)
        merged = merge.with_fingerprints(merged, lambda path: paths.relative(path, self._workspace.root(path)))
        # A finding that several files lead to belongs to the shard of the first.
        owner, own = {merge.cause(each): origin for origin, each in reversed(found)}, set(self._own)
        kept = [self._with_severity(each) for each in merge.merge_culprits(merged) if owner[merge.cause(each)] in own]
        return sorted(kept, key=lambda each: each.rank)

    def _consensus(self, outcomes: _Outcomes, edited: Iterable[str]) -> merge.FixConsensus:
        headers = sorted(filter(discovery.is_header, edited))
        others = [(header, outcome) for header in headers for outcome in self._schedule.other_builds(header)]
        return merge.FixConsensus((each, self._workspace.settings(path).rules) for path, each in (*outcomes, *others))

    def _found(self, outcomes: _Outcomes) -> Iterator[tuple[str, Diagnostic]]:
        """Each finding with the file that led to it. Those that a file led to in itself come first."""
        files = {file.path: file for file in merge.merge_files(outcome for _, outcome in outcomes)}
        pairs = [
            (origin, each)
            for origin, outcome in outcomes
            for each in outcome.diagnostics
            if not merge.is_superseded(each, outcome, files)
        ]
        owner = self._owners(outcomes)
        pairs += ((owner[path], each) for path, file in files.items() for each in unread.findings(file))
        for origin, each in sorted(pairs, key=lambda pair: pair[0] != pair[1].place.path):
            if self._concerns(each.place.path) and each.rule in self._workspace.settings(each.place.path).rules:
                # Another shard can find the files that share a macro only by its name in their text.
                macros = _macros_in(each.culprit)
                is_hidden = macros and not (each.place.path in self._files and self._mentions(each.place.path, macros))
                yield origin, each._replace(culprit="") if is_hidden else each

    def _watched(self, files: list[FileResult]) -> Iterator[str]:
        """The files whose ignore comments can be judged."""
        own = set(self._own)
        for file in files:
            whole = file.path in own and not file.skipped and not file.failure
            if whole and UNUSED_IGNORE.name in self._workspace.settings(file.path).rules:
                yield file.path

    def _with_other_shards(self, outcomes: _Outcomes, watched: list[str]) -> _Outcomes:
        """Findings merge and are numbered file by file, so this adds every file that leads to one with findings."""
        own = list(_unfiltered(outcomes))
        shared = {*(each.place.path for each in own), *watched}
        if culprits := {each.culprit: each.place.path for each in own if each.culprit}:
            affected = (self._sharing_culprit(culprit, path) for culprit, path in culprits.items())
            found = _unfiltered(self._outcomes_with(chain(*affected)))
            shared |= {each.place.path for each in found if each.culprit in culprits}
        return self._outcomes_with(other for path in shared for other in (path, *self._schedule.includers(path)))

    def _sharing_culprit(self, culprit: str, affected: str) -> list[str]:
        """The files that may skip code for the same cause as one affected file."""
        if macros := _macros_in(culprit):
            texts = (path for path in self._files if self._mentions(path, macros))
            return [other for path in texts for other in (path, *self._schedule.includers(path))]
        if culprit != ANOTHER_PLATFORM:
            return self._schedule.includers(culprit, near=affected)
        named = [path for path in self._files if is_for_another_platform(path, self._workspace.root(path))]
        return [*named, *(other for path in named for other in self._schedule.includers(path))]

    def _mentions(self, path: str, macros: Sequence[bytes]) -> bool:
        return any(name in self.runner.contents.read(path) for name in macros)

    def _outcomes_with(self, others: Iterable[str]) -> _Outcomes:
        return self._schedule.outcomes(sorted({*self._own, *(path for path in others if path in self._files)}))

    def _with_severity(self, diagnostic: Diagnostic) -> Diagnostic:
        chosen = self._workspace.settings(diagnostic.place.path).severity
        return diagnostic._replace(severity=chosen.get(diagnostic.rule, diagnostic.severity))

    def _is_wanted(self, path: str) -> bool:
        """A header is linted with the files that include it, unless it is excluded."""
        return path in self._files or not (self._workspace.excluded(path) or self._workspace.gitignore.ignores(path))


def _measured(result: LintResult, shares: Mapping[str, float]) -> LintResult:
    """With the findings ranked and filtered by the shares of their loops."""
    found = [
        each._replace(share=max((shares[key] for key in each.loops if key in shares), default=None))
        for each in result.diagnostics
    ]
    shown = sorted((each for each in found if not each.is_cold), key=lambda each: each.rank)
    return result._replace(diagnostics=shown, shares=shares, cold=[each for each in found if each.is_cold])


def _macros_in(culprit: str) -> list[bytes]:
    """The macros of a culprit that is flags, such as `-DA=1 -UB`."""
    return [encode(flag[2:].partition("=")[0]) for flag in culprit.split() if culprit.startswith(("-D", "-U"))]


def _unfiltered(outcomes: _Outcomes) -> Iterator[Diagnostic]:
    """The findings of each parse, before another supersedes any."""
    for _, outcome in outcomes:
        yield from chain(outcome.diagnostics, *map(unread.findings, outcome.files))
