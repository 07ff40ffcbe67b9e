"""What a worker is asked to do with one file."""

from collections.abc import Mapping
from typing import NamedTuple

from maplint.project.workspace import Workspace


class Job(NamedTuple):
    """All that shapes the outcome, but for the files' contents. It is the key of the cache."""

    path: str
    root: str
    flags: tuple[str, ...]
    rules: tuple[str, ...]
    report: bool  # build the rows of the report
    cpu: str | None
    device: str | None
    local_size: tuple[int, int, int] | None
    only: str | None = None  # the header for whose sake the file is parsed; the rest is passed over


class Request(NamedTuple):
    job: Job
    unsaved: Mapping[str, bytes]  # stands in for what is on disk
    timeout: int
    failure: tuple[str, str] | None = None  # why a first try died, and the remedy: now only its finding is wanted


def job_for(path: str, workspace: Workspace, *, check: bool, report: bool, only: str | None = None) -> Job:
    settings = workspace.settings(only or path)
    rules = tuple(sorted(settings.rules)) if check else ()
    target = settings.cpu, settings.device, settings.local_size
    return Job(path, workspace.root(path), workspace.flags(path), rules, report, *target, only)
