"""Standard output and standard error, either of which may be closed or full."""

import errno
import os
from contextlib import suppress

from maplint.output.escape import inert, visible
from maplint.project.errors import UsageError


def hold_closed_descriptors() -> None:
    """The next file to be opened would take the number of a closed stream, and be written to in its place.

    What holds the number is open the other way round, so that to use the stream still fails.
    """
    for descriptor, mode in ((0, os.O_WRONLY), (1, os.O_RDONLY), (2, os.O_RDONLY)):
        try:
            os.fstat(descriptor)
        except OSError:
            os.open(os.devnull, mode)


def show(data: bytes, descriptor: int = 1) -> None:
    try:
        with open(descriptor, "wb", closefd=False) as stream:
            stream.write(data)
    except BrokenPipeError:
        raise
    except OSError as error:
        name = "standard output" if descriptor == 1 else "standard error"
        cause = "it is closed" if error.errno == errno.EBADF else error.strerror
        raise UsageError(f"cannot write to {name}: {cause}") from error


def tell(message: str) -> None:
    """One line on standard error. If that fails, only the exit status reports it."""
    with suppress(BrokenPipeError, UsageError):
        show(inert(f"maplint: {visible(message)}\n").encode(), 2)
