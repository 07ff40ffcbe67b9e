"""The `maplint` command: what each verb does, and the exit status."""

import gc
import os
import signal
import sys
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from functools import cache
from importlib import import_module
from typing import NoReturn

from maplint.engine import bugs, installation
from maplint.engine.cache import Cache, default_folder
from maplint.engine.catalog import catalog
from maplint.engine.linter import Answer, Linter
from maplint.engine.runner import Runner
from maplint.output import report
from maplint.output.escape import dump, inert, visible
from maplint.output.progress import Progress
from maplint.output.run import Run
from maplint.project import arguments, discovery, paths
from maplint.project.arguments import Arguments
from maplint.project.errors import UsageError, blame, unknown
from maplint.project.options import FORMATS, Context
from maplint.project.settings import read_layer
from maplint.project.workspace import Workspace
from maplint.results import SEVERITIES, Totals
from maplint.source import Source, encode

CLEAN, FINDINGS, TROUBLE = 0, 1, 2


def run() -> NoReturn:
    """The installed command. To free a run's objects one by one would take as long as a small run's analysis."""
    status = main()
    with suppress(OSError, ValueError):  # the server has closed it
        sys.stdout.flush()
    os._exit(status)


def main(argv: Sequence[str] | None = None) -> int:
    try:
        return _dispatch(arguments.parse(sys.argv[1:] if argv is None else argv))
    except UsageError as error:
        _tell(str(error))
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:
        return 128 + signal.SIGPIPE
    except Exception as error:
        _tell(bugs.describe(error, "stopped"))
    return TROUBLE


def _dispatch(given: Arguments) -> int:
    if given.verb == "server":
        return int(import_module("maplint.server").main() or CLEAN)
    if given.verb in FORMATS:
        gc.disable()  # what a run makes is needed to its end
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # by way of the clean-ups
        return _Command(given).run()
    rules = catalog(Cache(None))
    if given.verb == "rules":
        width = max(map(len, rules))
        for rule in rules.values():
            summary = rule.summary + " (Off by default.)" * (not rule.default)
            _print(encode(f"{rule.name:<{width}}  {rule.severity:<7}  {summary}\n"))
    elif rule_info := rules.get(given.targets[0]):
        standing = rule_info.severity + ", off by default" * (not rule_info.default)
        _print(encode(f"{rule_info.name} ({standing})\n\n{rule_info.page}\n"))
    else:
        raise unknown("rule", given.targets[0], rules)
    return CLEAN


class _Command:
    """One run of `check` or `report`."""

    def __init__(self, given: Arguments) -> None:
        self._given = given
        folder = None if "no-cache" in given.options else default_folder()
        store = Cache(folder, installation.stamp(Cache(folder)) if folder else "")
        rules = catalog(store)
        options = read_layer(given.options, Context(os.getcwd(), rules), prefix="--")
        targets = [os.path.realpath(target) for target in given.targets]
        self._workspace = Workspace(rules, options, filter(os.path.isdir, targets))
        self._settings = settings = self._workspace.run_settings(targets)
        self._format = settings.format if settings.format in FORMATS[given.verb] else FORMATS[given.verb][0]
        self._progress = Progress()
        self._runner = Runner(settings, Cache(None) if settings.no_cache else store, self._progress)
        self._names = self._read_stdin(targets[0]) if given.stdin else self._discover()
        self._source = cache(lambda path: Source(path, self._runner.contents.read(path)))
        self._errors: list[str] = []
        if settings.output and os.path.realpath(settings.output) in self._names:
            raise UsageError(f"--output: {paths.relative(settings.output)} is one of the sources")

    def run(self) -> int:
        checking = self._given.verb == "check"
        linter = Linter(
            self._names,
            self._workspace,
            self._runner,
            check=checking or self._format == "html",
            report=not checking,
            shard=self._settings.shard,
        )
        try:
            with closing(self._runner):
                status = self._check(linter) if checking else self._report(linter.run())
        finally:
            self._progress.clear()
        for error in self._errors:
            _tell(error)
        return TROUBLE if self._errors else status

    def _discover(self) -> dict[str, str]:
        for target in self._given.targets:
            if os.path.isfile(target) and not os.path.realpath(target).endswith(discovery.SUFFIXES):
                _tell(f"{target}: passed over, since it is not a .c, .h or .cl file")
        return discovery.discover(self._given.targets, self._workspace)

    def _read_stdin(self, path: str) -> dict[str, str]:
        if not path.endswith(discovery.SUFFIXES):
            raise UsageError(f"--stdin-filename: {self._given.targets[0]} is not a .c, .h or .cl file")
        with blame("standard input"), open(0, "rb", closefd=False) as stream:
            self._runner.edit(path, stream.read())
        return {} if discovery.is_forced_out(path, self._workspace) else {path: os.path.abspath(self._given.targets[0])}

    def _check(self, linter: Linter) -> int:
        from maplint.engine import baseline

        settings = self._settings
        known = baseline.Baseline(settings.baseline) if settings.baseline and not settings.write_baseline else None
        answer, fixed = linter.run(), 0
        if settings.fix or settings.diff:
            from maplint.engine.fixes import Fixer

            fixer = Fixer(linter, self._names.__contains__, unsafe=settings.unsafe_fixes)
            answer = fixer.fix(answer)
            if not settings.diff and not self._given.stdin:
                answer = fixer.write()
            self._errors += fixer.complaints
            fixed = fixer.counts.total()
            if settings.diff:
                self._errors += answer.errors
                return self._diff(fixer.changes())
        self._errors += answer.errors
        if settings.write_baseline and self._errors:
            self._errors.append(
                f"{paths.relative(settings.write_baseline)} was not written, since it would lack findings"
            )
        elif settings.write_baseline:
            baseline.write(settings.write_baseline, answer.diagnostics)
            known = baseline.Baseline(settings.write_baseline)
        new = known.new(answer.diagnostics) if known else answer.diagnostics
        totals = answer.totals._replace(baselined=len(answer.diagnostics) - len(new), fixed=fixed)
        text = import_module(f"maplint.output.{self._format}").render(
            self._run(answer._replace(diagnostics=new), totals)
        )
        self._emit(encode(text))
        if self._pipes_source:
            _print(self._runner.contents.read(os.path.realpath(self._given.targets[0])))
        failing = SEVERITIES[: SEVERITIES.index(settings.fail_on) + 1] if settings.fail_on in SEVERITIES else ()
        return FINDINGS if any(each.severity in failing for each in new) else CLEAN

    def _diff(self, changes: list[tuple[str, bytes, bytes]]) -> int:
        from maplint.output import diff

        patch = b"".join(diff.render(paths.relative(path), before, after) for path, before, after in changes)
        if not self._settings.output and os.isatty(1):  # to be read, and not applied
            lines = patch.decode(errors="surrogateescape").replace("\r\n", "\n").expandtabs().split("\n")
            patch = encode("\n".join(map(visible, lines)))
        self._emit(patch)
        return FINDINGS if changes else CLEAN

    def _report(self, answer: Answer) -> int:
        self._errors += answer.errors
        run = self._run(answer, answer.totals)
        data = report.build(answer.files, run.name)
        if self._format == "json":
            text = dump(data)
        elif self._format == "text":
            text = import_module("maplint.output.text").render(data, run.color)
        else:
            data["findings"] = import_module("maplint.output.json").findings(run)
            text = import_module("maplint.output.html").render(data, lambda name: self._source(os.path.realpath(name)))
        self._emit(encode(text))
        return CLEAN

    def _run(self, answer: Answer, totals: Totals) -> Run:
        return Run(answer.diagnostics, totals, self._workspace.rules, self._namer(), self._source, self._color())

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
        output = self._settings.output
        if output:
            with blame(paths.relative(output)):
                os.makedirs(os.path.dirname(output), exist_ok=True)
                with open(output, "wb") as file:
                    file.write(data)
        else:
            _print(data, 2 if self._pipes_source else 1)


def _print(data: bytes, descriptor: int = 1) -> None:
    try:
        with open(descriptor, "wb", closefd=False) as stream:
            stream.write(data)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise UsageError(f"cannot write the output: {error.strerror}") from error


def _tell(message: str) -> None:
    print(inert(f"maplint: {visible(message)}"), file=sys.stderr)
