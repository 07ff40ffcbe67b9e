"""A file and its functions."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from maplint.facts.kernels import Kernel
from maplint.facts.loops import Loop
from maplint.facts.threads import Threads
from maplint.source import Place, Source


class Function(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def place(self) -> Place: ...

    @property
    def loops(self) -> Sequence[Loop]:
        """Every `for`, `while` and `do`, in the order of the text."""

    @property
    def kernel(self) -> Kernel | None: ...

    @property
    def threads(self) -> Threads | None:
        """None unless OpenMP lets more of it run concurrently than the iterations of single loops."""

    def guesses_at(self, places: Sequence[Place]) -> Sequence[str]:
        """The parser's guesses that a finding with these places rests on."""


class Skipped(NamedTuple):
    """A function with a loop, or a kernel, that was left out."""

    name: str
    place: Place
    reason: str
    cause: Place  # the error that keeps it out
    help: str  # the flag or the header that would let it in
    is_plain_error: bool = False  # a compile error that no missing flag or header explains


class Failure(NamedTuple):
    """Why nothing of a file could be read."""

    reason: str
    help: str


class File(NamedTuple):
    source: Source
    functions: Sequence[Function]  # those defined here that hold a loop or are kernels
    skipped: Sequence[Skipped] = ()
    failure: Failure | None = None
