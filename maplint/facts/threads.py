"""The OpenMP constructs of a function, and what goes wrong among their threads and tasks."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from enum import Enum, auto
from typing import Literal, NamedTuple

from maplint.directives import Directive
from maplint.facts.accesses import Mention
from maplint.facts.dependences import Condition, Unchecked
from maplint.facts.kernels import DivergentBarrier
from maplint.source import Place, Source


class Remedy(Enum):
    PRIVATE = auto()  # each thread writes the variable before it reads it
    SHARE_LOOP = auto()  # each thread runs the whole of a loop
    ATOMIC = auto()  # one statement updates the place
    ONE_GUARD = auto()  # not both are under one `critical`, lock or `atomic`
    ONE_WRITER = auto()
    DROP_NOWAIT = auto()
    BARRIER = auto()
    SPLIT = auto()  # no barrier can stand between them: they are in two sections, or two teams
    DEPEND = auto()
    TASKWAIT = auto()
    TASKGROUP = auto()  # the task is a descendant, for which `taskwait` does not wait
    REENTRANT = auto()  # a library function has hidden state


class Cure(NamedTuple):
    remedy: Remedy
    directive: Directive | None = None  # to be changed, if that alone is enough
    statement: Place | None = None  # before which a directive is enough
    assumes: tuple[str, ...] = ()
    function: str = ""  # the reentrant one


class ThreadRace(NamedTuple):
    variable: str
    earlier: Mention
    later: Mention
    among: Literal["threads", "teams", "tasks"]
    directive: Directive  # that lets them run at once
    witness: str
    conditions: tuple[Condition, ...]
    cure: Cure


class CopyFault(NamedTuple):
    """A result that is left in the copies of a region or a task, or a read of a copy that nothing sets."""

    variable: str
    at: Mention
    directive: Directive
    is_unset: bool
    conditions: tuple[Condition, ...]


class Threads(ABC):
    """All the regions and tasks of one function. Two iterations of one loop are among that loop's `violations`."""

    place: Place
    source: Source

    @property
    @abstractmethod
    def guesses(self) -> Sequence[str]: ...

    @property
    @abstractmethod
    def races(self) -> Sequence[ThreadRace]:
        """One for each variable or array in each region."""

    @property
    @abstractmethod
    def copy_faults(self) -> Sequence[CopyFault]: ...

    @property
    @abstractmethod
    def divergent_barriers(self) -> Sequence[DivergentBarrier]: ...

    @property
    @abstractmethod
    def unchecked(self) -> Sequence[Unchecked]: ...
