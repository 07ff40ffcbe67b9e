"""Analyses the programs in a host's strings, each as a file of OpenCL C, and gives the results as the host's."""

from collections.abc import Callable, Iterator, Sequence

from maplint.engine.findings import merge, variants
from maplint.engine.findings.host_places import InHost
from maplint.engine.findings.variants import Variant
from maplint.engine.workers.jobs import Request
from maplint.frontend.libclang.limits import MAX_BYTES
from maplint.host import programs
from maplint.host.programs import Fragment
from maplint.host.source_map import Program
from maplint.project import paths
from maplint.results import Diagnostic, FileResult, Outcome, Unread
from maplint.source import Source

_ADVICE = "keep the kernel in one string, in which only names and numbers are filled in, or move it to a `.cl` file"


def examine(request: Request, host: Source, analyse: Callable[[Request, Source], Outcome]) -> Outcome:
    job = request.job
    if request.failure:
        reason, advice = request.failure
        unread = tuple(_unread(each, reason, advice) for each in programs.written_kernels(host))
        return Outcome((FileResult(host.path, unread=unread),) * bool(unread))
    headers: list[str] = []

    def read(path: str) -> bytes:
        try:
            data = request.unsaved[path] if path in request.unsaved else paths.read(path, MAX_BYTES)
        except OSError:
            return b""
        headers.append(path)
        return data

    reading = programs.read(host, read) if programs.written_kernels(host) else programs.Reading()
    outcomes = []
    for number, program in enumerate(reading.programs, 1):
        source = program.source(number)
        own = job._replace(path=source.path, strings=False, only=job.only and source.path)
        outcome = analyse(Request(own, {**request.unsaved, source.path: source.data}, request.timeout), source)
        outcomes.append(InHost(program, source).outcome(outcome))
    reason = "the host puts its text together in a way that cannot be followed"
    unread = tuple(_unread(each, reason, _ADVICE) for each in reading.fragments)
    own_file = FileResult(host.path, unread=unread)
    parts = [Outcome((own_file,) * bool(unread or outcomes), inputs=(host.path, *headers), in_strings=True), *outcomes]
    views = [file for each in parts for file in each.files]
    files = {
        path: merge.merge_file([], [each for each in views if each.path == path])
        for path in dict.fromkeys(each.path for each in views)
    }
    found = (
        each
        for outcome in outcomes
        for each in _with_agreed_fixes(outcome, list(zip(reading.programs, outcomes, strict=True)))
        if not merge.is_superseded(each, outcome, files)
    )
    return variants.with_dependencies([(Variant(), each) for each in parts])._replace(
        files=tuple(files.values()),
        diagnostics=tuple(found),
        notices=tuple(sorted({notice for each in outcomes for notice in each.notices})),
        needs=(),
    )


def _unread(kernel: Fragment, reason: str, advice: str) -> Unread:
    return Unread("kernel", *kernel.place.start, kernel.name, reason, advice)


def _with_agreed_fixes(outcome: Outcome, everyone: Sequence[tuple[Program, Outcome]]) -> Iterator[Diagnostic]:
    """Text that is part of several programs changes in all of them, so each must ask for the edit."""
    for each in outcome.diagnostics:
        agreed = (fix := each.fix) and all(
            any(other.fix and other.fix.edits == fix.edits for other in theirs.diagnostics)
            for program, theirs in everyone
            if any(program.copies(program.host.span(place)[0]) for place, _ in fix.edits)
        )
        yield each if agreed else each._replace(fix=None)
