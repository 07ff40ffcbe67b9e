"""What a worker is asked to do with one file."""

from collections.abc import Mapping
from itertools import chain
from typing import NamedTuple

from maplint.kernel_launch import HostFacts, KernelLaunch
from maplint.project.workspace import Workspace
from maplint.results import Remark, SummaryKey


class ListedLoop(NamedTuple):
    """A loop that has a row in the report."""

    path: str
    function: tuple[int, str]  # its line and name
    start: tuple[int, int]


class Job(NamedTuple):
    """Everything that affects the outcome, except the files' contents. It is the cache key."""

    path: str
    root: str
    flags: tuple[str, ...]
    rules: tuple[str, ...]
    report: bool  # build the rows of the report
    cpu: str | None
    device: str | None
    local_size: tuple[int, int, int] | None
    only: str | None = None  # the header to analyse through this file; the rest is skipped
    complete: bool = True  # False if some of the build's flags could not be read
    asked: tuple[SummaryKey, ...] = ()  # if there are any, it only answers these questions
    imported: tuple[tuple[SummaryKey, tuple[str, ...]], ...] = ()  # the answers of other files
    kernels: tuple[KernelLaunch, ...] = ()  # what the settings state
    launches: tuple[KernelLaunch, ...] = ()  # what the host's code shows
    variants: tuple[tuple[str, ...], ...] = ()  # the further flags of each that the settings list
    strings: bool = False  # it analyses the kernels in the file's strings
    remarks: tuple[Remark, ...] = ()
    unmeasured: tuple[str, ...] | None = None  # the files that the profile does not fit; None if there is no profile
    listed: tuple[ListedLoop, ...] = ()  # those of the sources that it includes, which need no second row

    def with_host(self, facts: HostFacts) -> "Job":
        """A macro that the user's flags or variants name is left to them."""
        flags = chain(self.flags, *self.variants) if facts.defines else ()
        taken = {flag.removeprefix("-D").removeprefix("-U").partition("=")[0] for flag in flags}
        defines = (f"-D{each}" for each in facts.defines if each.partition("=")[0] not in taken)
        return self._replace(flags=(*self.flags, *defines), launches=facts.launches)

    def in_variant(self, flags: tuple[str, ...]) -> "Job":
        """With some more flags, and only the questions and the answers of that variant."""
        asked = (key._replace(variant=()) for key in self.asked if key.variant == flags)
        imported = ((key._replace(variant=()), texts) for key, texts in self.imported if key.variant == flags)
        return self._replace(flags=(*self.flags, *flags), asked=tuple(asked), imported=tuple(imported))


class Request(NamedTuple):
    job: Job
    unsaved: Mapping[str, bytes]  # overrides the files on disk
    timeout: int
    failure: tuple[str, str] | None = None  # why a first try died, and the help; only that is to be reported


def jobs_for(
    path: str,
    workspace: Workspace,
    *,
    check: bool,
    report: bool,
    only: str | None = None,
    like: str | None = None,
    strings: bool = False,
) -> list[Job]:
    """One for each way in which the file is compiled, or in which `like` is."""
    settings = workspace.settings(only or path)
    rules = tuple(sorted(settings.rules)) if check else ()
    target = settings.cpu, settings.device, settings.local_size
    configurations = [workspace.embedded_configuration(path)] if strings else workspace.configurations(like or path)
    return [
        Job(
            path,
            workspace.root(path),
            flags,
            rules,
            report,
            *target,
            only,
            complete,
            kernels=settings.kernels,
            variants=settings.variants,
            strings=strings,
        )
        for flags, complete in configurations
    ]
