"""Ranks what the host, the settings and the comments say of one kernel's launch."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from maplint.datatypes import Sort
from maplint.engine.findings import comments
from maplint.engine.workers.jobs import Job
from maplint.frontend import syntax
from maplint.kernel_launch import KernelLaunch
from maplint.project import launches, paths
from maplint.project.errors import UsageError, blame, unknown
from maplint.source import Source
from maplint.source.lexer import statement_start


def alternatives(kernel: syntax.Function, source: Source, job: Job) -> list[KernelLaunch]:
    """The launches to analyse, at least one, with their arguments by name. What a user states wrongly is an error."""
    parameters = kernel.body.parameters if kernel.body else ()
    integers = {index: each.name for index, each in enumerate(parameters) if each.type.sort is Sort.INTEGER}
    names = list(integers.values())
    hosted = [
        each._replace(arguments=tuple((name, n) for at, n in each.arguments if (name := integers.get(int(at)))))
        for each in job.launches
        if each.kernel == kernel.name
    ]
    found = hosted or [KernelLaunch(kernel.name)]
    if job.local_size:  # the host's counts of groups are those for its own size
        other = KernelLaunch(kernel.name)
        found = [
            each if each.local_size == job.local_size else other._replace(arguments=each.arguments) for each in found
        ]
    for entry in (each for each in job.kernels if fnmatchcase(kernel.name, each.kernel)):
        if entry.kernel != kernel.name:  # a glob also covers kernels that lack an argument
            entry = entry._replace(arguments=tuple(each for each in entry.arguments if each[0] in names))
        with blame(f"[[kernels]] for `{kernel.name}`"):
            found = [_overruled(each, _checked(entry, names)) for each in found]
    if written := list(_commented(kernel, source, names)):
        found = [_overruled(each, comment) for comment in written for each in found]
    return list(dict.fromkeys(found))


def _overruled(launch: KernelLaunch, stated: KernelLaunch) -> KernelLaunch:
    if launch.place and any(stated.local_size) and stated.local_size != launch.local_size:
        launch = KernelLaunch(launch.kernel, arguments=launch.arguments)  # it is not the host's launch
    return launch.under(stated)


def _commented(kernel: syntax.Function, source: Source, names: Sequence[str]) -> Iterator[KernelLaunch]:
    for comment in (each for each in comments.read(source) if each.verb == "launch"):
        start = statement_start(source.tokens.statements, source.offset(*kernel.place.start))
        if source.position(start) <= comment.place.start and comment.place.line <= kernel.place.line:
            with blame(f"{paths.relative(comment.place.path)}:{comment.place.line}: maplint: launch"):
                yield _checked(launches.from_comment(kernel.name, comment.names[0]), names)._replace(
                    place=comment.place
                )


def _checked(launch: KernelLaunch, names: Sequence[str]) -> KernelLaunch:
    for name, _ in launch.arguments:
        if name not in names:
            raise (
                unknown("integer argument", name, names) if names else UsageError("the kernel has no integer argument")
            )
    return launch
