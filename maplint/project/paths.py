"""Helpers for paths and files. A path that leaves this layer is absolute, with its links resolved."""

import errno
import os
import stat
from collections.abc import Callable, Iterator
from functools import lru_cache

Stamp = tuple[int, int, int, int] | None

INSTALLED_HEADERS = ("/usr/local/include", "/usr/include")
_SECOND = 10**9


def ancestors(folder: str) -> Iterator[str]:
    """The folder, then each one above it."""
    yield folder
    while (parent := os.path.dirname(folder)) != folder:
        yield (folder := parent)


def within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def relative(path: str, folder: str | None = None) -> str:
    """The path as seen from a folder, the working directory by default."""
    return _relative(path, folder or os.getcwd())


@lru_cache(maxsize=4096)
def _relative(path: str, folder: str) -> str:
    return os.path.relpath(path, folder)


@lru_cache(maxsize=1 << 16)
def real(path: str) -> str:
    """A header may be included through a link, and must still be one file."""
    return os.path.realpath(path)


def repository(folder: str) -> str | None:
    return next((each for each in ancestors(folder) if os.path.exists(os.path.join(each, ".git"))), None)


def stamp(path: str) -> Stamp:
    """Changes when a file does, and costs less than to read it. None if there is no such file."""
    try:
        return stamp_of(os.stat(path))
    except OSError:
        return None


def stamp_of(status: os.stat_result) -> tuple[int, int, int, int]:
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def may_be_after(changed: int, moment: int) -> bool:
    """Whether a file may have changed since a moment. Both times are in nanoseconds."""
    is_rounded = changed % _SECOND == 0  # some file systems keep whole seconds, or even ones
    return changed + 2 * _SECOND * is_rounded >= moment


def read(path: str, limit: int = 1 << 30) -> bytes:
    """The bytes of a regular file, up to a limit. A pipe or a device, which might never end, is an OSError."""
    with open(path, "rb", buffering=0, opener=lambda name, flags: os.open(name, flags | os.O_NONBLOCK)) as file:
        status = os.fstat(file.fileno())
        if not stat.S_ISREG(status.st_mode):
            raise OSError(errno.EINVAL, "Not a regular file", path)
        return file.readall() if status.st_size <= limit else file.read(limit)


def replace(path: str, data: bytes, *, durable: bool = True, prepare: Callable[[int], None] | None = None) -> None:
    """Puts a new file at the path, whole or not at all. `prepare` gets its descriptor before anything is written."""
    scratch = os.path.join(os.path.dirname(path), f".maplint-{os.urandom(6).hex()}")
    try:
        with open(scratch, "xb") as file:
            if prepare:
                prepare(file.fileno())
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        os.replace(scratch, path)
    finally:
        if os.path.lexists(scratch):
            os.unlink(scratch)
