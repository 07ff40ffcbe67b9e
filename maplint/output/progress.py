"""A progress bar on standard error, for long runs on a terminal."""

import os
import sys
import time

_PATIENCE = 0.5  # seconds before it first shows
_PAUSE = 0.1
_WIDTH = 30


class Progress:
    def __init__(self) -> None:
        self._wanted = os.isatty(2) and os.environ.get("TERM") != "dumb"
        self._due = time.monotonic() + _PATIENCE
        self._showing = False

    def __call__(self, done: int, total: int) -> None:
        if self._wanted and time.monotonic() >= self._due:
            self._due, self._showing = time.monotonic() + _PAUSE, True
            _draw(f"[{'#' * (_WIDTH * done // total):<{_WIDTH}}] {done}/{total} files")

    def clear(self) -> None:
        if self._showing:
            self._showing = False
            _draw("")


def _draw(line: str) -> None:
    print(f"\r{line}\x1b[K", end="", file=sys.stderr, flush=True)
