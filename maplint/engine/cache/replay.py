"""Repeats the output of an earlier run of the same command, while nothing that it looked at has changed.

To import the code that checks and merges the stored outcomes takes several times as long as this does.
"""

import os
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress

from maplint.engine.cache.observations import Observer, state
from maplint.engine.cache.store import Cache, default_folder, digest


class Replay:
    def __init__(self, argv: Sequence[str]) -> None:
        self._folder, self._key = "", None
        self._observer: Observer | None = None
        with suppress(OSError):  # the run itself reports that its working directory is gone
            user = os.geteuid(), os.getgroups()
            interpreter = sys.version, sys.path, sys.getfilesystemencoding(), __file__
            self._folder, self._key = default_folder(), (argv, os.getcwd(), os.isatty(1), user, interpreter)

    def find(self) -> tuple[int, bytes] | None:
        """The exit status and the standard output."""
        if (entry := Cache(self._folder).get(self._key)) is None:
            return None
        questions, answers, status, output = entry
        return (status, output.encode("latin-1")) if _digest(state(*each) for each in questions) == answers else None

    def watch(self) -> None:
        """To be called before the run reads anything."""
        self._observer = Observer(self._folder)

    def record(self, status: int, output: bytes) -> None:
        """For a run that has written nothing else."""
        if observer := self._observer:
            observer.stop()
            if not observer.saw_change():
                entry = list(observer.states), _digest(observer.states.values()), status, output.decode("latin-1")
                Cache(self._folder).put(self._key, entry)


def _digest(states: Iterable[object]) -> str:
    return digest(ascii(list(states)).encode())
