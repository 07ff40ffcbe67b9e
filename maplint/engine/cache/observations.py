"""Notes which files, folders and environment variables this process looks at, and in what state it finds them.

It wraps the few functions of `os` on which all the others rest, so no caller can forget to say what it has read.
"""

import os
import stat
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from maplint.project import paths

# What is asked about a name.
_FILE, _LINK, _LISTING, _VARIABLE = "file", "link", "listing", "variable"

_stat, _lstat, _scandir, _variable = os.stat, os.lstat, os.scandir, type(os.environ).__getitem__


def state(question: str, name: str) -> tuple[object, ...]:
    """Changes whenever the answer may. Of a file and a listing, the last item is the time of the last change."""
    try:
        if question == _VARIABLE:
            return (_variable(os.environ, name),)
        status = (_lstat if question == _LINK else _stat)(name)
    except (KeyError, ValueError):
        return ()
    except OSError as error:
        return (error.strerror,)
    if stat.S_ISDIR(status.st_mode) and question != _LISTING:  # a new file in /tmp changes no path through it
        return status.st_uid, status.st_gid, stat.filemode(status.st_mode)
    return paths.stamp_of(status)


class Observer:
    """Watches from its creation until `stop`. A forked worker is not watched: its outcome lists what it has read."""

    def __init__(self, ignored_folder: str) -> None:
        self.states: dict[tuple[str, str], tuple[object, ...]] = {}
        self._ignored_folder = ignored_folder
        self._started = time.time_ns()
        self._restorers: list[Callable[[], None]] = []
        for function in ("stat", "access", "open"):
            self._wrap(os, function, partial(self._note, _FILE))
        self._wrap(os, "lstat", partial(self._note, _LINK))
        self._wrap(os, "listdir", partial(self._note, _LISTING))
        self._wrap(os, "scandir", self._note_entries)
        self._wrap(type(os.environ), "__getitem__", lambda _, name: self._note(_VARIABLE, name))
        os.register_at_fork(after_in_child=self.stop)

    def stop(self) -> None:
        while self._restorers:
            self._restorers.pop()()

    def saw_change(self) -> bool:
        """Whether something has changed since the start, so that the run may have read it in another state."""
        times = (found[-1] for found in self.states.values() if found)
        return any(isinstance(each, int) and paths.may_be_after(each, self._started) for each in times)

    def _wrap(self, owner: object, name: str, note: Callable[..., None]) -> None:
        original = getattr(owner, name)

        def wrapper(*arguments: object, **options: object) -> object:
            note(*arguments)
            return original(*arguments, **options)

        setattr(owner, name, wrapper)
        self._restorers.append(partial(setattr, owner, name, original))

    def _note(self, question: str, name: str | bytes | int = ".", *_: object) -> None:
        if not isinstance(name, int):  # a descriptor's file was noted when it was opened
            key = question, os.fsdecode(name)
            if key not in self.states and not paths.within(key[1], self._ignored_folder):
                self.states[key] = state(*key)

    def _note_entries(self, folder: str = ".") -> None:
        """An entry follows a link without a call of `os.stat`."""
        self._note(_LISTING, folder)
        with suppress(OSError), _scandir(folder) as entries:
            for link in filter(os.DirEntry.is_symlink, entries):
                self._note(_FILE, link.path)
