"""What each verb of the `maplint` command does."""

import gc
import os
import signal
import sys
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import cache
from importlib import import_module

from maplint.engine.cache import installation
from maplint.engine.cache.replay import Replay
from maplint.engine.cache.store import Cache, default_folder
from maplint.engine.linter import Linter, LintResult
from maplint.engine.rules.catalog import catalog
from maplint.engine.workers.runner import Runner
from maplint.output import report
from maplint.output.escape import dump, visible
from maplint.output.progress import Progress
from maplint.output.run import Run
from maplint.project import arguments, discovery, paths
from maplint.project.arguments import Arguments
from maplint.project.discovery import Sources
from maplint.project.errors import CLEAN, FINDINGS, TROUBLE, UsageError, blame, unknown
from maplint.project.options import FORMATS, Context
from maplint.project.permissions import Permissions
from maplint.project.settings import read_layer
from maplint.project.workspace import Workspace
from maplint.results import SEVERITIES, Totals
from maplint.source import Source, encode, suffixes
from maplint.streams import show, tell

_FOR_PEOPLE = ("full", "concise", "github", "text")


def dispatch(argv: Sequence[str], replay: Replay) -> int:
    """Runs a command line, and gives its exit status."""
    given = arguments.parse(argv, lambda text: show(encode(text)))
    with blame("the working directory"):
        os.getcwd()
    if given.verb == "server":
        if not sys.stdin or not sys.stdout:
            raise UsageError("the server needs standard input and output, and one of them is closed")
        gc.enable()
        return int(import_module("maplint.server").main() or CLEAN)
    if given.verb in FORMATS:
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # by way of the clean-ups
        return _Command(given, replay).run()
    rules = catalog(Cache(None))
    if given.verb == "rules":
        width = max(map(len, rules))
        for rule in rules.values():
            summary = rule.summary + " (Off by default.)" * (not rule.default)
            show(encode(f"{rule.name:<{width}}  {rule.severity:<7}  {summary}\n"))
    elif rule_info := rules.get(given.targets[0]):
        standing = rule_info.severity + ", off by default" * (not rule_info.default)
        show(encode(f"{rule_info.name} ({standing})\n\n{rule_info.page}\n"))
    else:
        raise unknown("rule", given.targets[0], rules)
    return CLEAN


class _Command:
    """One run of `check` or `report`."""

    def __init__(self, given: Arguments, replay: Replay) -> None:
        self._given, self._replay = given, replay
        folder = None if "no-cache" in given.options else default_folder()
        if folder and given.verb == "check":
            replay.watch()
        store = Cache(folder, installation.stamp(Cache(folder)) if folder else "")
        rules = catalog(store)
        options = read_layer(given.options, Context(os.getcwd(), rules), prefix="--")
        targets = [os.path.realpath(target) for target in given.targets]
        self._workspace = Workspace(rules, options, filter(os.path.isdir, targets), store)
        self._problems = self._workspace.problems
        self._settings = settings = self._workspace.run_settings(targets)
        self._format = settings.format if settings.format in FORMATS[given.verb] else FORMATS[given.verb][0]
        self._progress = Progress()
        self._runner = Runner(settings, Cache(None) if settings.no_cache else store, self._progress)
        sources = self._read_stdin(targets[0]) if given.stdin else discovery.discover(given.targets, self._workspace)
        self._names, self._targets = sources.names, targets
        self._source = cache(lambda path: Source(path, self._runner.contents.read(path)))
        self._permissions = Permissions(self._workspace, targets, sources)
        if settings.output:
            self._permissions.check_destination("output", settings.output, self._is_own_output)
        if settings.write_baseline and given.verb == "check" and not settings.diff:
            self._permissions.check_destination("write-baseline", settings.write_baseline, self._is_own_output)

    def run(self) -> int:
        checking = self._given.verb == "check"
        settings, feedback = self._settings, None
        if settings.profile or settings.remarks:
            from maplint.engine.feedback.feedback import Feedback

            feedback = Feedback(settings, self._names, self._workspace, self._runner.contents)
        linter = Linter(
            self._names, self._workspace, self._runner, report=not checking, shard=settings.shard, feedback=feedback
        )
        try:
            with closing(self._runner):
                status = self._check(linter) if checking else self._report(linter.run())
        finally:
            self._progress.clear()
            for line in (*sorted(self._problems.notices), *sorted(self._problems.errors)):
                tell(line)
        return TROUBLE if self._problems.errors else status

    def _is_own_output(self, data: bytes) -> bool:
        from maplint.output.recognize import is_own_output

        return is_own_output(data, self._workspace.rules)

    def _take_problems(self, answer: LintResult) -> bool:
        """Notes what went wrong, and says whether there is a result to show."""
        problems = self._problems
        problems.errors.update(answer.errors)
        problems.notices.update(answer.notices)
        for path in set(answer.foreign).intersection(self._targets):
            language = {".cl": "Lisp", ".ocl": "UML's OCL", ".py": "Python"}.get(os.path.splitext(path)[1], "C++")
            why = language + " with no kernel in a string" * path.endswith(suffixes.HOSTS)
            line = f"{paths.relative(self._names[path])}: not linted, since it is {why}"
            # A hook names each changed file by its ending, and says so with --force-exclude.
            if not self._workspace.settings(path).force_exclude:
                problems.errors.add(line)
            elif not path.endswith(suffixes.HOSTS_ONLY):
                problems.notices.add(line)
        # "No findings" would be untrue of a run that could read nothing.
        return bool(answer.files or not problems.errors or self._format not in _FOR_PEOPLE)

    def _read_stdin(self, path: str) -> Sources:
        if not path.endswith(discovery.LINTED):
            raise UsageError(f"--stdin-filename: {self._given.targets[0]} is not {discovery.KINDS}")
        with blame("standard input"), open(0, "rb", closefd=False) as stream:
            self._runner.edit(path, stream.read())
        is_wanted = not discovery.is_forced_out(path, self._workspace)
        return Sources({path: os.path.abspath(self._given.targets[0])} if is_wanted else {})

    def _check(self, linter: Linter) -> int:
        from maplint.engine.findings import baseline

        settings, errors = self._settings, self._problems.errors
        known = baseline.Baseline(settings.baseline) if settings.baseline and not settings.write_baseline else None
        answer, fixed = linter.run(), 0
        if settings.fix or settings.diff:
            from maplint.engine.findings.fixes import Fixer

            writes = not settings.diff and not self._given.stdin
            objection = self._permissions.objection_to_fix if writes else lambda path: None
            fixer = Fixer(linter, self._names.__contains__, objection, unsafe=settings.unsafe_fixes)
            answer = fixer.fix(answer)
            if writes:
                answer = fixer.write()
            errors.update(fixer.complaints)
            self._problems.notices.update(fixer.reminders())
            fixed = fixer.count
            if settings.diff:
                self._take_problems(answer)
                return self._diff(fixer.changes())
        has_result = self._take_problems(answer)
        if settings.write_baseline and errors:
            errors.add(f"{paths.relative(settings.write_baseline)} was not written, since it would lack findings")
        elif settings.write_baseline:
            baseline.write(settings.write_baseline, answer.diagnostics)
            known = baseline.Baseline(settings.write_baseline)
        new = known.new(answer.diagnostics) if known else answer.diagnostics
        totals = answer.totals._replace(baselined=len(answer.diagnostics) - len(new), fixed=fixed)
        text = import_module(f"maplint.output.{self._format}").render(
            self._run(answer._replace(diagnostics=new), totals)
        )
        self._emit(output := encode(text) if has_result else b"")
        if self._pipes_source:
            show(self._runner.contents.read(os.path.realpath(self._given.targets[0])))
        failing = SEVERITIES[: SEVERITIES.index(settings.fail_on) + 1] if settings.fail_on in SEVERITIES else ()
        status = FINDINGS if any(each.severity in failing for each in new) else CLEAN
        if self._is_repeatable:
            self._replay.record(status, output)
        return status

    @property
    def _is_repeatable(self) -> bool:
        """Whether all that the check has read is in files, and all that it has written is its standard output."""
        settings, problems = self._settings, self._problems
        writes = settings.fix or settings.output or settings.write_baseline or problems.errors or problems.notices
        return not (writes or self._given.stdin or settings.no_cache) and self._runner.has_stored_all

    def _diff(self, changes: list[tuple[str, bytes, bytes]]) -> int:
        from maplint.output import diff

        patch = b"".join(diff.render(paths.relative(path), before, after) for path, before, after in changes)
        if not self._settings.output and os.isatty(1):  # to be read, and not applied
            lines = patch.decode(errors="surrogateescape").replace("\r\n", "\n").expandtabs().split("\n")
            patch = encode("\n".join(map(visible, lines)))
        self._emit(patch)
        return FINDINGS if changes else CLEAN

    def _report(self, answer: LintResult) -> int:
        from maplint.engine import report_totals, selection

        has_result, given = self._take_problems(answer), self._given
        report_totals.complete(answer)
        if is_narrowed := has_result and bool(given.lines or given.functions):
            lines = [(os.path.realpath(path), line) for path, line in given.lines]
            answer = selection.narrowed(answer, lines, given.functions, self._source)
        run = self._run(answer, answer.totals)
        data = report.build(answer.files, run.coverage, run.name)
        if is_narrowed:
            data["findings"] = import_module("maplint.output.json").findings(run)
        if self._format == "json":
            text = dump(data)
        elif self._format == "text":
            text = import_module("maplint.output.text").render(data, run.color)
        else:
            text = import_module("maplint.output.html").render(data, run, answer.files, arguments.repeated(given))
        self._emit(encode(text) if has_result else b"")
        return CLEAN

    def _run(self, answer: LintResult, totals: Totals) -> Run:
        from maplint.engine.findings import wholes

        rules, notify = self._workspace.rules, self._problems.notices.add
        found = wholes.join(answer.diagnostics)
        run = Run(found, totals, rules, self._namer(), self._source, self._color(), notify, answer.coverage)
        return run._replace(all_notes=self._settings.all_notes)

    def _namer(self) -> Callable[[str], str]:
        top = paths.repository(os.getcwd())

        def name(path: str) -> str:
            if self._format not in ("sarif", "github", "gitlab"):
                return paths.relative(self._names.get(path, path))
            return paths.relative(path, top if top and paths.within(path, top) else paths.repository(path))

        return cache(name)

    @property
    def _pipes_source(self) -> bool:
        """With `--fix`, a source that came on standard input goes back on standard output."""
        return self._given.stdin and self._given.verb == "check" and self._settings.fix and not self._settings.diff

    def _color(self) -> bool:
        if self._settings.color != "auto":
            return self._settings.color == "always"
        refused = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb" or self._settings.output
        return not refused and os.isatty(2 if self._pipes_source else 1)

    def _emit(self, data: bytes) -> None:
        self._progress.clear()
        if self._settings.output:
            self._permissions.write_output(self._settings.output, data)
        else:
            show(data, 2 if self._pipes_source else 1)
