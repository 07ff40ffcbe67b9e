"""Processes that each serve one open file: a crash or a hang loses one analysis, and closing the file frees all."""

import asyncio
import gc
import time
from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import cache

from maplint.engine.workers.pool import Died, Worker
from maplint.server.analyzer import Analysis, AnalysisRequest, FileAnalyzer

_MAX_BUSY = 4
_MAX_IDLE = 4  # beyond that, the one that was used longest ago ends, and its file's next edit starts another
_GRACE_PERIOD = 2.0  # seconds, at least, before work on an outdated version is treated as a hang

_Worker = Worker[AnalysisRequest | None, Analysis | None]


class Workers:
    def __init__(self) -> None:
        self._idle: dict[Hashable, _Worker] = {}
        self._busy: set[_Worker] = set()
        self._turns = asyncio.Semaphore(_MAX_BUSY)
        self._grace_periods: dict[Hashable, float] = {}

    async def ask(
        self,
        key: Hashable,
        start: Callable[[], FileAnalyzer],
        question: AnalysisRequest,
        outdated: Callable[[], bool],
        keep: bool = True,
    ) -> Analysis | Died | None:
        """None if the question is `outdated` and its answer is overdue. `start` is called in a new worker."""
        async with self._turns:
            began, grace_period = time.monotonic(), self._grace_periods.get(key, _GRACE_PERIOD)
            worker = await self._wake(key) or Worker(_Service(start).answer)
            self._busy.add(worker)
            try:
                worker.send(question)
                while not await _has_replied(worker, grace_period):
                    if outdated():
                        return None
                reply = worker.receive()
                if worker.alive and keep:
                    self._grace_periods[key] = max(grace_period, 2 * (time.monotonic() - began))
                    self._park(key, worker)
                return reply
            finally:
                self._busy.remove(worker)
                if self._idle.get(key) is not worker:
                    worker.close()

    def dismiss(self, key: Hashable) -> None:
        """Ends an idle worker. A busy one ends when its `ask` is cancelled."""
        self._grace_periods.pop(key, None)
        if worker := self._idle.pop(key, None):
            worker.close()

    def close(self) -> None:
        for worker in [*self._idle.values(), *self._busy]:
            worker.close()

    def _park(self, key: Hashable, worker: _Worker) -> None:
        worker.send(None)
        self._idle[key] = worker
        if len(self._idle) > _MAX_IDLE:
            self.dismiss(next(iter(self._idle)))

    async def _wake(self, key: Hashable) -> _Worker | None:
        """The key's idle worker, once it has collected its garbage."""
        if not (worker := self._idle.pop(key, None)):
            return None
        try:
            if await _has_replied(worker, _GRACE_PERIOD) and not isinstance(worker.receive(), Died):
                return worker
        except asyncio.CancelledError:
            worker.close()
            raise
        worker.close()
        return None


class _Service:
    """The worker's side. None asks it to collect its garbage, so that it need not do so during an analysis."""

    def __init__(self, start: Callable[[], FileAnalyzer]) -> None:
        self._analyzer = cache(start)
        self._has_frozen = False

    def answer(self, question: AnalysisRequest | None) -> Analysis | None:
        if question is not None:
            return self._analyzer().answer(question)
        gc.collect()
        if not self._has_frozen:  # most of what the first answer left, such as modules and headers, stays for good
            gc.freeze()
            self._has_frozen = True
        return None


async def _has_replied(worker: _Worker, seconds: float) -> bool:
    loop, readable, descriptor = asyncio.get_running_loop(), asyncio.Event(), worker.fileno()
    loop.add_reader(descriptor, readable.set)
    try:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await readable.wait()
    finally:
        loop.remove_reader(descriptor)
    return readable.is_set()
