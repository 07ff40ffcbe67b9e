"""Turns a list of files into jobs.

A source gives one job for each set of flags, and that job also analyses the project's headers that it includes. A
header whose loops no such job analysed is read through a file that includes it, or alone if there is none. So is a
fragment: a source that does not compile alone, and that another file includes. The kernels in a file's strings have a
job of their own.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from enum import IntEnum, auto
from functools import cache
from itertools import islice

from maplint.engine.cache.host_index import HostIndex
from maplint.engine.cache.outcomes import unread_sites
from maplint.engine.workers.jobs import Job, ListedLoop, jobs_for
from maplint.engine.workers.linker import Linker
from maplint.engine.workers.runner import Runner
from maplint.project import discovery, paths, templates
from maplint.project.discovery import is_header
from maplint.project.includers import Includers
from maplint.project.workspace import Workspace
from maplint.results import INCOMPLETE, FileResult, Outcome, Unread
from maplint.source import suffixes

_MAX_INCLUDERS = 10  # a header's loops may be compiled nowhere, and hundreds of files may include it
_MAX_BUILDS = 64  # that a fix in a header is checked against


class _Contents(IntEnum):
    """Of a header."""

    NO_LOOPS = auto()
    LOOPS = auto()
    FOREIGN = auto()  # another language


class Schedule:
    def __init__(
        self,
        files: Collection[str],
        workspace: Workspace,
        runner: Runner,
        inform: Callable[[Job], Job] | None,
        *,
        check: bool,
        report: bool,
    ) -> None:
        """`inform` adds to a job what profiles and remarks say."""
        self._inform = inform
        self._files = files
        self._workspace = workspace
        self._runner = runner
        self._linker = Linker(files, workspace, runner)
        self._wanted = {"check": check, "report": report}
        self._includers, self._hosts = cache(self._scan), cache(self._index_hosts)
        self._done: dict[Job, Outcome] = {}
        self._fragments: set[str] = set()

    def outcomes(self, chosen: Sequence[str]) -> list[tuple[str, Outcome]]:
        """The outcomes for some of the files, each with the file that it was scheduled for, sorted."""
        self._done, self._fragments = {}, set()
        self._hosts.cache_clear()
        embedded = list(self._run_strings(chosen))
        chosen = [path for path in chosen if not path.endswith(suffixes.HOSTS_ONLY)]
        self._run_sources(chosen)
        found = [(job.path, outcome) for job, outcome in self._done.items()]
        kinds = {header: self._classify(header) for header in chosen if is_header(header)}
        kinds |= dict.fromkeys(sorted(self._fragments), _Contents.LOOPS)
        header_outcomes = self._run_headers([header for header, kind in kinds.items() if kind is _Contents.LOOPS])
        shown = _shown(outcome for _, outcome in found)
        for header, kind in kinds.items():
            is_unread = kind is _Contents.LOOPS and header not in shown and header not in header_outcomes
            file = FileResult(header, unread=self._compiled_out(header) if is_unread else ())
            outcomes = header_outcomes.get(header, [Outcome(() if kind is _Contents.FOREIGN else (file,))])
            found += ((header, outcome) for outcome in outcomes)
        return sorted([*found, *self._run_header_variants(), *embedded], key=lambda pair: pair[0])

    def includers(self, path: str, near: str | None = None) -> list[str]:
        """The files that may include it, whether the run was given them or not, in its project or that of `near`."""
        return self._includers(self._workspace.root(near or path)).of(path)

    def other_builds(self, header: str) -> list[Outcome]:
        """The header as each distinct set of flags among its includers reads it, whether or not the run has them."""
        sources: dict[tuple[str, ...], list[Job]] = defaultdict(list)
        for job in (job for source in self._source_includers(header) for job in self._jobs(source, only=header)):
            sources[job.flags].append(job)
        if len(sources) > _MAX_BUILDS:  # as if one of them asked for no fix
            return [Outcome((FileResult(header),), parsed=True)]
        found: list[Outcome] = []
        for jobs in sources.values() if len(sources) > 1 else ():
            outcomes = (self._linker.run([job])[job] for job in jobs[:_MAX_INCLUDERS])
            found += islice((each for each in outcomes if header in map(paths.real, each.inputs)), 1)
        return found

    def _run_strings(self, files: Sequence[str]) -> Iterator[tuple[str, Outcome]]:
        jobs, contents = [], self._runner.contents
        for path in (each for each in files if each.endswith(suffixes.HOSTS)):
            is_host_only = path.endswith(suffixes.HOSTS_ONLY)
            # The job reports a file that cannot be read.
            if contents.may_hold_kernel(path) or (is_host_only and not contents.digest(path)):
                jobs += self._jobs(path, strings=True)
            elif is_host_only:
                yield path, Outcome()
        yield from ((job.path, outcome) for job, outcome in self._runner.run(jobs).items())

    def _run_sources(self, files: Iterable[str]) -> None:
        """In a report an amalgamation goes last, so that it can leave out the rows that its parts have."""
        known = {job.path for job in self._done} | self._fragments
        sources = [path for path in files if not is_header(path) and path not in known]
        parts = self._parts(sources) if self._wanted["report"] else {}
        self._run_jobs([job for path in sources if path not in parts for job in self._jobs(path)])
        listed = {path: self._listed(each) for path, each in parts.items()}
        self._run_jobs([job._replace(listed=listed[path]) for path in parts for job in self._jobs(path)])

    def _parts(self, sources: Sequence[str]) -> dict[str, set[str]]:
        """For each source in C that may include others, those."""
        in_c, found = [path for path in sources if path.endswith(".c")], defaultdict[str, set[str]](set)
        includers = Includers(dict.fromkeys(in_c), self._runner.contents.read)
        for part in in_c:
            for whole in includers.of(part):
                found[whole].add(part)
        return found

    def _listed(self, sources: Collection[str]) -> tuple[ListedLoop, ...]:
        own = (file for job, outcome in self._done.items() if job.path in sources for file in outcome.files[:1])
        loops = {
            ListedLoop(file.path, (function.line, function.name), (loop["line"], loop["column"]))
            for file in own
            for function in file.functions
            for row in function.rows
            for loop in row["loops"]
        }
        return tuple(sorted(loops))

    def _run_jobs(self, jobs: Collection[Job]) -> None:
        done = self._linker.run(jobs)
        degraded = {job.path for job, outcome in done.items() if outcome.degraded}
        self._fragments |= {
            path for path in degraded if not self._workspace.has_entry(path) and self._is_included(path)
        }
        self._done |= {job: outcome for job, outcome in done.items() if job.path not in self._fragments}

    def _is_included(self, path: str) -> bool:
        return bool(self._workspace.unity_files(path)) or self._has_source_includer(path)

    def _has_source_includer(self, path: str) -> bool:
        return bool(self._source_includers(path)) and self._includers(self._workspace.root(path)).is_included(path)

    def _source_includers(self, path: str) -> list[str]:
        return [other for other in self.includers(path) if not is_header(other)]

    def _run_headers(self, headers: list[str]) -> dict[str, list[Outcome]]:
        if headers := self._unseen(headers):
            # In a shard, the sources of other shards may analyse it.
            self._run_sources({path for header in headers for path in self.includers(header) if path in self._files})
        tries = {header: self._tries(header) for header in self._unseen(headers)}
        header_outcomes = {}
        while batches := {header: jobs for header, left in tries.items() if (jobs := next(left, None))}:
            done = self._linker.run([job for jobs in batches.values() for job in jobs])
            for header, jobs in batches.items():
                outcomes = [done[job] for job in jobs]
                if jobs[0].path == header:
                    quiet = list(map(_without_incomplete, outcomes))
                    header_outcomes[header] = (
                        quiet if quiet != outcomes and self._has_source_includer(header) else outcomes
                    )
                elif header in _shown(outcomes):
                    header_outcomes[header] = [each for each in outcomes if each.files]
                else:
                    continue
                del tries[header]
        return header_outcomes

    def _run_header_variants(self) -> Iterator[tuple[str, Outcome]]:
        """The pragmas that a header has under an `#if` are sought through one includer, and not through all."""
        origins: dict[str, str] = {}
        for job, outcome in sorted(self._done.items(), key=lambda pair: pair[0].path):
            for file in outcome.files[1:]:
                if is_header(file.path) and any(each.kind == "pragma" and not each.skipped for each in file.unread):
                    origins.setdefault(file.path, job.path)
        for header, origin in origins.items():
            for source in [*self._source_includers(header)[:_MAX_INCLUDERS], origin]:
                if header in _shown(outcomes := self._linker.run(self._jobs(source, only=header)).values()):
                    yield from ((header if header in self._files else origin, each) for each in outcomes if each.files)
                    break

    def _unseen(self, headers: list[str]) -> list[str]:
        shown = _shown(self._done.values())
        return [header for header in headers if header not in shown]

    def _tries(self, header: str) -> Iterator[list[Job]]:
        """The jobs of one includer after another."""
        sources = [path for path in self._source_includers(header) if path not in self._fragments]
        if not is_header(header):  # an includer that is itself included may be a fragment too
            sources.sort(key=lambda source: bool(self._source_includers(source)))
        parsed = {job: outcome for job, outcome in self._done.items() if outcome.parsed}
        untried = sorted({*sources} - {job.path for job in parsed}, key=sources.index)[:_MAX_INCLUDERS]
        batches = [self._jobs(source, only=header) for source in untried]
        if not is_header(header) and (unity := self._workspace.unity_files(header)):  # the build compiles them all
            batches.insert(0, [job for source in unity for job in self._jobs(source, only=header)])
        yield from batches
        # If a file does include it, its loops are compiled out, and reading it alone would only cause errors.
        tried = self._linker.run([job for jobs in batches for job in jobs])
        if not any(header in outcome.inputs for outcome in [*parsed.values(), *tried.values()]):
            yield self._jobs(header, only=header if is_header(header) else None, like=sources[0] if sources else None)

    def _jobs(self, path: str, only: str | None = None, like: str | None = None, strings: bool = False) -> list[Job]:
        jobs = jobs_for(path, self._workspace, only=only, like=like, strings=strings, **self._wanted)
        if not strings and not path.endswith(suffixes.OPENCL):
            return list(map(self._inform, jobs)) if self._inform else jobs
        facts = self._hosts(self._workspace.root(path)).facts(path)
        return [job.with_host(facts) for job in jobs]

    def _index_hosts(self, root: str) -> HostIndex:
        """Over the whole project, so that a kernel's findings do not depend on which files the run was given."""

        def files() -> Iterator[str]:
            yield from discovery.walk(root, self._workspace, endings=(*suffixes.OPENCL, *suffixes.HOSTS))
            yield from (each for each in self._files if paths.within(each, root))

        memory = self._runner.hosts
        return HostIndex(memory.survey(root, files), self._runner.contents, self._runner.cache, memory)

    def _classify(self, header: str) -> _Contents:
        contents, stored = self._runner.contents, self._runner.cache
        if not (state := contents.digest(header)):
            return _Contents.LOOPS  # so that a job reports that it cannot be read
        if (kind := stored.get(("header", state))) is None:
            from maplint.engine.languages import is_foreign
            from maplint.frontend.lex.files import Text, holds_loop

            data = contents.read(header)
            loops = b"\0" in data or holds_loop(Text(header, data).reachable.statements)  # UTF-16 would hide them
            kind = _Contents.FOREIGN if is_foreign(header, data) else _Contents.LOOPS if loops else _Contents.NO_LOOPS
            stored.put(("header", state), kind)
        return _Contents(kind)

    def _compiled_out(self, header: str) -> tuple[Unread, ...]:
        """The sites of a header whose includers compile none of its functions."""
        contents, stored = self._runner.contents, self._runner.cache
        key = "sites", contents.digest(header)
        if (rows := stored.get(key)) is None:
            from maplint.frontend.coverage import compiled_out
            from maplint.frontend.lex.files import Text

            stored.put(key, rows := compiled_out(Text(header, contents.read(header))))
        return unread_sites(rows)

    def _scan(self, root: str) -> Includers:
        endings = (*discovery.SUFFIXES, *templates.ENDINGS)
        given = (path for path in self._files if not path.endswith(suffixes.HOSTS_ONLY))
        files = {*discovery.walk(root, self._workspace, endings=endings), *given}
        return Includers(files, self._runner.contents.read)


def _shown(outcomes: Iterable[Outcome]) -> set[str]:
    return {file.path for outcome in outcomes for file in outcome.files if file.functions or file.skipped}


def _without_incomplete(outcome: Outcome) -> Outcome:
    """Code that only a dead `#if` branch includes is no part of this build, so its errors are not the cause."""
    reason = "only an inactive `#if` branch includes this file, and it does not compile alone"
    advice = "pass the macros under which it is included with -D, or exclude it"
    files = (
        file._replace(unread=tuple(each._replace(reason=reason, help=advice, skipped=False) for each in file.unread))
        for file in outcome.files
    )
    diagnostics = (each for each in outcome.diagnostics if each.rule != INCOMPLETE)
    return outcome._replace(files=tuple(files), diagnostics=tuple(diagnostics))
