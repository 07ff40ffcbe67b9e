"""Tunes CPython for a worker: deep recursion, and many short-lived trees."""

import _thread
import enum
import gc
import sys
from collections.abc import Callable
from functools import cached_property
from typing import Any

STACK_SIZE = 512 << 20  # only the part that is used takes memory
_RECURSION_LIMIT = 200_000
# Freeing objects costs a sixth of the time it took to use them, so a package of 50,000 lines is done without it.
_GARBAGE_BETWEEN_JOBS = 2_200_000  # objects, of about 150 bytes each
_GARBAGE_IN_A_JOB = 3_200_000


def run_in_thread(work: Callable[[], object]) -> None:
    """Only a new thread can be given a stack deep enough for the trees of generated code. No other may then run."""
    gc.freeze()  # do not collect the parent's objects
    gc.set_threshold(_GARBAGE_IN_A_JOB, 10, 10)
    gc.enable()
    if sys.version_info < (3, 12):
        _backport_speedups()
    sys.setrecursionlimit(_RECURSION_LIMIT)
    _thread.stack_size(STACK_SIZE)

    def bottom() -> None:
        work()

    # CPython keeps frames in blocks of 16 KiB, and asks the kernel anew each time a call crosses the edge of one.
    # That can take a third of a run. For one huge frame it takes a block twice as big, which then holds the rest.
    bottom.__code__ = bottom.__code__.replace(co_stacksize=1 << 20)
    _thread.start_new_thread(bottom, ())


def collect_garbage() -> None:
    """A job's trees are garbage once it ends, so collecting between jobs is cheapest."""
    if gc.get_count()[0] > _GARBAGE_BETWEEN_JOBS:
        gc.collect()


def _backport_speedups() -> None:
    """Drops two costs that Python 3.12 dropped: a hook on each `Kind.CALL`, and a lock on each `cached_property`.

    They are about 5% of a check.
    """

    def unlocked(self: "cached_property[Any]", instance: Any, owner: object = None) -> Any:
        if instance is None:
            return self
        value = instance.__dict__[self.attrname] = self.func(instance)
        return value

    cached_property.__get__ = unlocked  # type: ignore[method-assign]
    if "__getattr__" in vars(enum.EnumType):
        del enum.EnumType.__getattr__  # type: ignore[attr-defined]
