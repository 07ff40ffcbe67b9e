"""Gets the outcome of each job from memory, from the cache, or from a worker."""

import os
import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack
from typing import TYPE_CHECKING

from maplint.engine.cache.host_index import HostMemory
from maplint.engine.cache.outcomes import OutcomeCache
from maplint.engine.cache.store import Cache
from maplint.engine.contents import Contents
from maplint.engine.workers.jobs import Job, Request
from maplint.project import paths
from maplint.project.settings import Settings
from maplint.results import Includes, Lookups, Outcome

if TYPE_CHECKING:
    from maplint.engine.workers.pool import Pool


class Runner:
    """Close it when done. No worker starts, and the analysis is not imported, until a job misses the cache."""

    def __init__(
        self, settings: Settings, cache: Cache, progress: Callable[[int, int], None] = lambda done, total: None
    ) -> None:
        self.cache = cache
        self.contents = Contents()
        self.hosts = HostMemory()
        self.has_stored_all = True
        self._settings = settings
        self._progress = progress
        self._stored = OutcomeCache(cache, self.contents)
        self._done: dict[Job, Outcome] = {}
        self._pool: Pool[Request, Outcome] | None = None
        self._exits = ExitStack()

    def close(self) -> None:
        self._exits.close()

    def edit(self, path: str, data: bytes) -> None:
        """From now on the file holds these bytes."""
        known = {name for outcome in self._done.values() for name in outcome.inputs}
        # A header may be included through a link, and the parser goes by the name.
        names = {path, *(name for name in {*known, *self.contents.unsaved} if paths.real(name) == path)}
        for name in names:
            self.contents.put(name, data)
        self._done = {job: outcome for job, outcome in self._done.items() if names.isdisjoint(outcome.inputs)}

    def run(self, jobs: Collection[Job]) -> dict[Job, Outcome]:
        missing = []
        for job in [job for job in jobs if job not in self._done]:
            if (outcome := self._stored.get(job)) is None:
                missing.append(job)
            else:
                self._remember(job, outcome)
        if missing:
            for count, (job, outcome) in enumerate(self._compute(sorted(missing, key=_order)), 1):
                self.has_stored_all &= self._stored.put(job, outcome)
                self._remember(job, outcome)
                self._progress(count, len(missing))
        return {job: self._done[job] for job in jobs}

    def _remember(self, job: Job, outcome: Outcome) -> None:
        # Only the project's files can be edited, and the others run to hundreds for each source.
        own = [sys.intern(path) for path in outcome.inputs if path.startswith(job.root)]
        own += (file.path for file in outcome.files)
        self._done[job] = outcome._replace(inputs=(job.path, *own), probes=(), lookups=Lookups(), includes=Includes())

    def _compute(self, jobs: Iterable[Job]) -> Iterator[tuple[Job, Outcome]]:
        from maplint.engine.workers.pipeline import describe_death, start_pool
        from maplint.engine.workers.pool import Died

        self._pool = self._pool or self._exits.enter_context(start_pool(self._settings.jobs or _cores()))
        requests = [Request(job, self.contents.unsaved, self._settings.timeout) for job in jobs]
        while requests:
            replies, requests = self._pool.map(requests), []
            for request, reply in replies:
                if not isinstance(reply, Died):
                    yield request.job, reply
                elif request.failure is None:
                    requests.append(request._replace(failure=describe_death(reply, request.timeout)))
                else:
                    name = paths.relative(request.job.path)
                    yield (
                        request.job,
                        Outcome(errors=(f"{name}: a worker died ({reply.how}); this is a bug in maplint",)),
                    )


def _order(job: Job) -> tuple[int, str]:
    """The big files go first, so that no worker is left with one at the end. The jobs of one file stay together."""
    return -os.path.getsize(job.path) if os.path.exists(job.path) else 0, job.path


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
