"""Outcomes in the cache. One stays valid while every file that it depends on is unchanged."""

import os
import time
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from maplint.engine.cache.absent_files import AbsentFiles
from maplint.engine.cache.store import Cache, digest
from maplint.engine.contents import Contents
from maplint.engine.workers.jobs import Job
from maplint.project import paths
from maplint.results import (
    Diagnostic,
    FileResult,
    FunctionResult,
    Includes,
    Lookups,
    Outcome,
    Patch,
    Seen,
    SummaryKey,
    Unread,
)
from maplint.source import Place

_INCLUDE_VARIABLES = ("CPATH", "C_INCLUDE_PATH", "SDKROOT")


class OutcomeCache:
    def __init__(self, cache: Cache, contents: Contents) -> None:
        self._cache = cache
        self._contents = contents
        self._absent_files = AbsentFiles(contents)
        self._started = time.time_ns()
        self._stamp = lru_cache(None)(lambda path: str(paths.stamp(path)))
        self._environment = [os.environ.get(name) for name in _INCLUDE_VARIABLES]
        self._environment += [os.getcwd()] if any(self._environment) else []  # they may name relative folders

    def get(self, job: Job) -> Outcome | None:
        if (entry := self._cache.get((job, self._environment))) is None:
            return None
        (around, stamps, contents), outcome = entry[0], _outcome(entry[1])
        if around != self._around(job, outcome, self._absent_files.present(outcome)):
            return None
        # A checkout or a restored cache changes the stamps, and not the contents.
        is_touched = self._contents.unsaved or stamps != self._stamps(outcome.inputs)
        return None if is_touched and contents != self._digests(outcome.inputs) else outcome

    def put(self, job: Job, outcome: Outcome) -> bool:
        """Says whether the outcome is known to hold for the files as they are now."""
        failed = outcome.errors or not outcome.inputs  # a crash or a hang lists no inputs
        if not self._cache.folder or failed or self._contents.unsaved or outcome.includes.embeds:
            return False
        present = self._absent_files.present(outcome)
        state = self._around(job, outcome, present), self._stamps(outcome.inputs), self._digests(outcome.inputs)
        if any(self._changed_meanwhile(path, job) for path in {*outcome.inputs, *present}):
            return False
        self._cache.put((job, self._environment), (state, outcome))
        return True

    def _around(self, job: Job, outcome: Outcome, present: Sequence[str]) -> str:
        return digest(ascii((present, self._absent_files.state(job, outcome))).encode())

    def _stamps(self, inputs: Sequence[str]) -> str:
        return digest(",".join(map(self._stamp, inputs)).encode())

    def _digests(self, inputs: Sequence[str]) -> str:
        return digest(",".join(map(self._contents.digest, inputs)).encode())

    def _changed_meanwhile(self, path: str, job: Job) -> bool:
        """If so, the worker may have read other bytes than those of the digest."""
        try:
            return paths.may_be_after(os.stat(path).st_ctime_ns, self._started)
        except OSError:  # outside the project, it is a virtual file
            return path.startswith(job.root)


def _outcome(row: Any) -> Outcome:
    files, diagnostics, inputs, probes, parsed, degraded, _, notices, lookups, *rest = row
    needs, answers, in_strings, includes = rest
    found = tuple(map(_file, files)), tuple(map(_diagnostic, diagnostics))
    linked = tuple(map(_summary_key, needs)), tuple((_summary_key(key), text) for key, text in answers)
    read = tuple(inputs), tuple(probes)
    lookups = Lookups(tuple(lookups[0]), tuple(lookups[1]), lookups[2])
    includes = Includes(tuple(includes[0]), tuple(includes[1]), includes[2])
    return Outcome(*found, *read, parsed, degraded, (), tuple(notices), lookups, *linked, in_strings, includes)


def _file(row: Any) -> FileResult:
    path, functions, skipped, failure, inactive, seen, unread = row
    analysed = tuple(map(FunctionResult._make, functions))
    sites = tuple(map(Seen._make, seen)), unread_sites(unread)
    return FileResult(path, analysed, tuple(skipped), failure, tuple(map(tuple, inactive)), *sites)


def unread_sites(rows: Any) -> tuple[Unread, ...]:
    return tuple(Unread._make([*fields, head and tuple(head)]) for *fields, head in rows)


def _summary_key(row: Any) -> SummaryKey:
    kind, function, variant = row
    return SummaryKey(kind, function, tuple(variant))


def _diagnostic(row: Any) -> Diagnostic:
    rule, severity, place, message, advice, related, impact, fix, *identity = row
    patch = fix and Patch(fix[0], _placed(fix[1]), tuple(fix[2]), *fix[3:])
    return Diagnostic(rule, severity, Place(*place), message, advice, _placed(related), impact, patch, *identity)


def _placed(rows: Any) -> tuple[tuple[Place, str], ...]:
    return tuple((Place(*place), text) for place, text in rows)
