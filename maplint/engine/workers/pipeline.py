"""Analyses one file. This runs in a worker: facts live only while their unit is open."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from functools import cache, partial
from typing import NamedTuple, overload

from maplint import facts, targets
from maplint.analysis.summaries.program import Imports
from maplint.analysis.variable_uses import walk
from maplint.engine import bugs, report_rows, stated_launches
from maplint.engine.findings import comments, variants
from maplint.engine.findings.variants import Variant
from maplint.engine.languages import is_foreign
from maplint.engine.rules import registry
from maplint.engine.rules.check import Checker
from maplint.engine.workers import pool
from maplint.engine.workers.jobs import Job, ListedLoop, Request
from maplint.frontend import coverage, syntax
from maplint.frontend.lex.files import Text
from maplint.frontend.libclang.limits import MAX_BYTES, Unreadable
from maplint.frontend.parser import Parser
from maplint.frontend.unit import Unit
from maplint.lower.prepass import is_loop
from maplint.project import paths
from maplint.project.errors import UsageError, blame
from maplint.project.platforms import ANOTHER_PLATFORM, is_for_another_platform
from maplint.results import Diagnostic, FileResult, FunctionResult, LoopOutline, Outcome
from maplint.source import Place, Source
from maplint.targets import Target
from maplint.views.function import analyse


@contextmanager
def start_pool(size: int) -> Iterator[pool.Pool[Request, Outcome]]:
    registry.rules()  # imported once here, and not once in each worker
    with _scratch_folder() as scratch, closing(pool.Pool(Pipeline(scratch).answer, size)) as workers:
        yield workers


@contextmanager
def _scratch_folder() -> Iterator[str]:
    """Owned by the parent, since a worker may be killed. `tempfile` and `shutil` are slow to import."""
    folder = os.path.join(os.environ.get("TMPDIR") or "/tmp", f"maplint-{os.urandom(8).hex()}")
    with blame(f"cannot make a folder in {os.path.dirname(folder)} (TMPDIR)"):
        os.mkdir(folder, 0o700)
    try:
        yield folder
    finally:
        if os.listdir(folder):
            import shutil

            shutil.rmtree(folder, ignore_errors=True)
        else:
            os.rmdir(folder)


def describe_death(died: pool.Died, timeout: int) -> tuple[str, str]:
    if died.timed_out:
        return f"work on the file did not end in {timeout} s", "raise --timeout, or exclude the file"
    return f"work on the file crashed or ran out of memory ({died.how})", "exclude the file"


class Pipeline:
    """What one worker keeps from job to job."""

    def __init__(self, scratch: str | None) -> None:
        self.parser = cache(lambda root: Parser([root], scratch))
        self._includer: tuple[object, Unit] | None = None
        self._closing = ExitStack()

    def answer(self, request: Request) -> Outcome:
        job = request.job
        pool.set_timeout(request.timeout)
        try:
            data = request.unsaved[job.path] if job.path in request.unsaved else paths.read(job.path, MAX_BYTES + 1)
        except OSError as error:
            return Outcome(errors=(f"{paths.relative(job.path)}: {error.strerror}",))
        source = Source(job.path, data)
        try:
            if job.strings:
                from maplint.engine.workers import embedded  # most runs have no kernel in a string

                return embedded.examine(request, source, self._examine_program)
            if request.failure:
                return _failed(job, source, facts.Failure(*request.failure))
            if is_foreign(job.path, data):
                return Outcome(inputs=(job.path,))
            return self._read(request)
        except Unreadable as error:
            return _failed(job, source, error.failure)
        except MemoryError:
            os._exit(1)  # the process is no longer reliable; the parent reports it
        except Exception as error:
            return Outcome(errors=(bugs.describe(error, paths.relative(job.path)),))

    def _examine_program(self, request: Request, source: Source) -> Outcome:
        pool.set_timeout(request.timeout)
        try:
            with self.parser(request.job.root).holding(source):
                return self._examine(request)
        except Unreadable as error:
            return _failed(request.job, source, error.failure)

    def _read(self, request: Request) -> Outcome:
        return self._summarize(request) if request.job.asked else self._examine(request)

    @contextmanager
    def _open(self, request: Request, job: Job) -> Iterator[tuple[Unit, "Examiner"]]:
        is_for_header = job.only not in (None, job.path)
        always = is_for_header or bool(job.asked)  # a header's includer may have no loop of its own
        opening = self.parser(job.root).open(job.path, job.flags, request.unsaved, always=always)
        if is_for_header and job.flags == request.job.flags:
            yield self._shared((job.root, job.path, job.flags, dict(request.unsaved)), opening), Examiner()
        else:
            with opening as unit:
                yield unit, Examiner()

    def _shared(self, key: object, opening: AbstractContextManager[Unit]) -> Unit:
        """A library of headers is read through one includer, which stays open from job to job."""
        if not self._includer or self._includer[0] != key:
            self._includer = None
            self._closing.close()
            self._includer = key, self._closing.enter_context(opening)
        return self._includer[1]

    def _summarize(self, request: Request) -> Outcome:
        """Each question is answered in the variant in which it was asked."""
        parses = []
        for flags in dict.fromkeys(key.variant for key in request.job.asked):
            job = request.job.in_variant(flags)
            with self._open(request, job) as (unit, _):
                parses.append((Variant(flags), _summarize(unit, job)))
        return variants.with_dependencies(parses)

    def _examine(self, request: Request) -> Outcome:
        """In the variants that the settings list, or else with the file's own flags and in those that it needs."""
        job, timeout = request.job, request.timeout
        first, *listed = job.variants or [()]
        with self._open(request, own := job.in_variant(first)) as (unit, examiner):
            plan = None if job.variants else unit.plan(job.only)
            reusing = partial(_Reusing, {}) if plan else lambda examiner: examiner
            parses = [(Variant(first), examine(unit, own, timeout, reusing(examiner)))]
            for flags in plan or listed:
                pool.set_timeout(timeout)
                with suppress(*[Unreadable] * bool(plan)), self._open(request, own := job.in_variant(flags)) as opened:
                    parses.append((Variant(flags, bool(plan)), examine(opened[0], own, timeout, reusing(opened[1]))))
                    if plan:
                        plan.record(opened[0].has_read)
            outcome = variants.combine(parses, job.rules, bool(job.flags))
            return outcome._replace(files=tuple(_with_advice(file, unit, job) for file in outcome.files))


def _with_advice(file: FileResult, unit: Unit, job: Job) -> FileResult:
    """Names the flags that select what no variant has read. A header in C has a job of its own for that."""
    if not unit.dialect.opencl and file.path != paths.real(job.only or job.path):
        return file
    flags = partial(unit.flags_for, file.path)
    return file._replace(unread=tuple(variants.with_advice(each, flags, bool(job.variants)) for each in file.unread))


def _summarize(unit: Unit, job: Job) -> Outcome:
    from maplint.analysis.summaries.export import answer

    imports, cpu = Imports(job.path, dict(job.imported)), targets.cpu(Target().cpu)
    texts = [
        (key, answer(key, unit.definition(key.function), unit.users(key.function), imports, unit.dialect, cpu))
        for key in job.asked
    ]
    answers = tuple((key, text) for key, text in texts if text is not None)
    return _outcome(unit, imports)._replace(answers=answers)


def _outcome(unit: Unit, imports: Imports) -> Outcome:
    """With what it depends on, and no results yet."""
    needs = tuple(sorted(imports.needs))
    outcome = Outcome(inputs=tuple(unit.inputs), probes=tuple(unit.probes), needs=needs)
    return outcome._replace(lookups=unit.lookups, includes=unit.includes)


def _failed(job: Job, source: Source, failure: facts.Failure) -> Outcome:
    if job.asked or job.only not in (None, job.path):  # the header will be tried through another file
        return Outcome()
    checker = Checker(job.rules, lambda _: source)
    checker.check_file(facts.File(source, (), failure=failure), paths.relative(job.path))
    unread = coverage.unparsed(Text(job.path, source.data), *failure, skipped=True)
    file = FileResult(job.path, failure=failure.reason, unread=unread)
    return Outcome((file,), tuple(checker.diagnostics), parsed=True, errors=tuple(checker.bugs))


class Examined(NamedTuple):
    """The results of one function."""

    result: FunctionResult | None
    diagnostics: tuple[Diagnostic, ...]
    bugs: tuple[str, ...]


class Examiner:
    """Hooks with which the server reuses the results of functions, and holds back reports of skipped code."""

    def imports(self, job: Job) -> Imports:
        return Imports(job.path, dict(job.imported))

    def function(self, unit: Unit, function: syntax.Function, examine: Callable[[], Examined]) -> Examined:
        return examine()

    def lost(self, path: str) -> list[Examined]:
        """Results to show for functions of a file that this parse lacks."""
        return []

    def reports(self, skipped: facts.Skipped) -> bool:
        return True


class _Reusing(Examiner):
    """Analyses only the functions that differ from all those of the earlier variants, which are `known`."""

    def __init__(self, known: dict[tuple[Place, bytes], Examined], inner: Examiner) -> None:
        self._inner, self._known = inner, known

    def imports(self, job: Job) -> Imports:
        return self._inner.imports(job)

    def lost(self, path: str) -> list[Examined]:
        return self._inner.lost(path)

    def function(self, unit: Unit, function: syntax.Function, examine: Callable[[], Examined]) -> Examined:
        key = function.place, unit.variant_digest(function)
        if key not in self._known:
            self._known[key] = self._inner.function(unit, function, examine)
        return self._known[key]

    def reports(self, skipped: facts.Skipped) -> bool:
        return self._inner.reports(skipped) and all(place != skipped.place for place, _ in self._known)


def examine(unit: Unit, job: Job, timeout: int, examiner: Examiner) -> Outcome:
    """Runs the job's rules over an open unit, and builds its rows."""
    functions: dict[str, list[syntax.Function]] = defaultdict(list)
    skipped: dict[str, list[facts.Skipped]] = defaultdict(list)
    for function in unit.functions:
        functions[function.place.path].append(function)
    for left_out in unit.skipped:
        skipped[left_out.place.path].append(left_out)
    checker, files, imports = Checker(job.rules, unit.source), [], examiner.imports(job)
    for path in [job.path, *sorted({*functions, *skipped} - {job.path})]:
        if job.only in (None, paths.real(path)):
            source, name = unit.source(path), paths.relative(path)
            views = _Functions(functions[path], source, unit, job, imports)
            examined = [
                examiner.function(unit, written, partial(_examine_function, views, number, job, name, timeout))
                for number, written in enumerate(views.written)
            ]
            shown = [*examined, *examiner.lost(path)]
            checker.diagnostics += (diagnostic for each in shown for diagnostic in each.diagnostics)
            checker.bugs += (bug for each in examined for bug in each.bugs)
            reported, culprit = _with_culprit(list(filter(examiner.reports, skipped[path])), unit, job)
            checker.check_file(facts.File(source, views, reported), name, culprit)
            results = tuple(each.result for each in shown if each.result)
            left_outs = tuple(map(report_rows.skipped_row, skipped[path]))
            pairs = zip(views.written, examined, strict=True)
            sites = unit.sites(path, [(written, each.result.loops) for written, each in pairs if each.result])
            files.append(FileResult(paths.real(path), results, left_outs, None, unit.inactive_lines(path), *sites))
    return _outcome(unit, imports)._replace(
        files=tuple(files),
        diagnostics=tuple(checker.diagnostics if job.complete else map(_with_unsafe_fix, checker.diagnostics)),
        parsed=unit.parsed,
        degraded=unit.degraded,
        errors=tuple(checker.bugs),
        notices=unit.machine.notices if unit.parsed else (),
    )


def _with_unsafe_fix(diagnostic: Diagnostic) -> Diagnostic:
    if not (fix := diagnostic.fix):
        return diagnostic
    return diagnostic._replace(
        fix=fix._replace(assumes=(*fix.assumes, "the flags that could not be read do not matter"))
    )


def _with_culprit(skipped: list[facts.Skipped], unit: Unit, job: Job) -> tuple[list[facts.Skipped], str]:
    """The skipped functions of one file, and the cause of the first."""
    if skipped and is_for_another_platform(skipped[0].place.path, job.root):
        advice = "by its name it is for another platform: exclude it, or pass that platform's --target and --sysroot"
        return [each._replace(help=advice) for each in skipped], ANOTHER_PLATFORM
    return skipped, unit.culprits[skipped[0].place] if skipped else ""


def _examine_function(views: "_Functions", number: int, job: Job, name: str, timeout: int) -> Examined:
    pool.set_timeout(timeout)
    written, checker, result = views.written[number], Checker(job.rules, views.unit.source, job.report), None
    where = f"{name}:{written.place.line}: in `{written.name}`"
    try:
        needs_row = views.needs_row(written)
        function, *others = views.under_each_launch(written, needs_row)
        outlines = _with_feedback(written, function, job)
        checker.check_function(function, views.unit.dialect.opencl, where)
        opencl = views.unit.dialect.opencl
        row = report_rows.function_row(function, _extent(written), checker.held_back, opencl) if needs_row else None
        for other in others:
            checker.check_alternative(other, where)
        loops = written.body.loops if written.body else 0  # the facts would count them only after lowering
        if loops or written.kernel:  # or else it only holds a parallel region, of which a report has nothing to say
            held_back = len(checker.held_back)
            result = FunctionResult(
                written.name, written.place.line, loops, written.kernel, row, held_back, (), outlines
            )
    except MemoryError:
        raise
    except UsageError as error:
        checker.bugs.append(str(error))
    except Exception as error:
        checker.bugs.append(bugs.describe(error, where))
    return Examined(result, tuple(checker.diagnostics), tuple(checker.bugs))


def _with_feedback(written: syntax.Function, function: facts.Function, job: Job) -> dict[str, LoopOutline]:
    """Tells the loops of the profile and the remarks, and gives the outlines of those that are measured."""
    if job.unmeasured is None and not job.remarks:
        return {}
    from maplint.engine.feedback import loops

    loops.attach(function.loops, job.remarks, job.unmeasured)
    return {} if job.unmeasured is None else loops.outlines(written, function.loops)


def _extent(written: syntax.Function) -> Place:
    """From its name to its closing brace."""
    end = written.body.block.place if written.body else written.place
    return written.place._replace(end_line=end.end_line, end_column=end.end_column)


class _Functions(Sequence[facts.Function]):
    """The facts of a file's functions. They are made on demand and not kept, to save memory."""

    def __init__(self, written: list[syntax.Function], source: Source, unit: Unit, job: Job, imports: Imports) -> None:
        self.written, self._imports = written, imports
        self.unit = unit
        self._source, self._job, self._listed = source, job, set(job.listed)
        cpu = job.cpu or unit.machine.cpu or Target().cpu
        self._target = Target(cpu, job.device, job.local_size, unit.machine.vector_bytes)
        self._sites = [comment for comment in comments.read(source) if comment.verb == "site"] if written else []

    def __len__(self) -> int:
        return len(self.written)

    @overload
    def __getitem__(self, index: int) -> facts.Function: ...
    @overload
    def __getitem__(self, index: slice) -> list[facts.Function]: ...
    def __getitem__(self, index: int | slice) -> facts.Function | list[facts.Function]:
        if isinstance(index, slice):
            return [self[number] for number in range(len(self))[index]]
        return self.under_each_launch(self.written[index], self._job.report)[0]

    def needs_row(self, written: syntax.Function) -> bool:
        if not self._listed or not written.body or written.kernel:
            return self._job.report
        path, function = paths.real(written.place.path), (written.place.line, written.name)
        starts = (node.head.start for node in walk([written.body.block]) if is_loop(node))
        return not self._listed.issuperset(ListedLoop(path, function, start) for start in starts)

    def under_each_launch(self, written: syntax.Function, thorough: bool) -> list[facts.Function]:
        target = self._target
        launches = stated_launches.alternatives(written, self._source, self._job) if written.kernel else [target.launch]
        return [self._analyse(written, target._replace(launch=each), thorough) for each in launches]

    def _analyse(self, written: syntax.Function, target: Target, thorough: bool) -> facts.Function:
        function = analyse(written, self.unit.dialect, target, self.unit.source, self._imports, thorough)
        for site in self._sites:
            if loop := next((loop for loop in function.loops if loop.place.line in site.lines), None):
                loop.site = site.names[0]
        return function
