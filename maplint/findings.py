"""What a rule says: a finding, and the edits that fix it."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import TYPE_CHECKING, NamedTuple

from maplint.source import Place

if TYPE_CHECKING:
    from maplint.facts import Coalescing, KernelAccess

THRESHOLD = 0.08  # the engine holds back a finding about speed whose impact is a smaller share of its baseline


class Severity(StrEnum):
    ERROR = auto()  # the code is proven wrong
    WARNING = auto()  # it is wrong under a stated condition, or slow and there is a fix
    NOTE = auto()  # it is right only under a stated condition, or slow and may have to be


class Related(NamedTuple):
    place: Place
    message: str


class Edit(NamedTuple):
    """Replaces the text at `place`. A line feed in `text` becomes the file's own line end."""

    place: Place
    text: str


@dataclass(frozen=True, slots=True)
class Fix:
    title: str
    edits: tuple[Edit, ...]
    assumes: tuple[str, ...] = ()  # a fix is safe if it assumes nothing
    flag: str = ""  # the compiler flag without which it has no effect


class Part(NamedTuple):
    """Findings of one rule that are parts of one whole are printed as one, and each keeps its own fix."""

    whole: Place
    name: str  # of the variable that this part is about


@dataclass(frozen=True, slots=True)
class Finding:
    """Messages quote source text in `backticks`, start in lower case and end without a full stop."""

    place: Place
    message: str
    help: str = ""
    related: tuple[Related, ...] = ()
    severity: Severity | None = None  # where it differs from the rule's
    impact: float = 1.0  # the cycles lost in one run of the program; it orders the findings of one severity
    covers: tuple[Place, ...] = ()  # further places at which it replaces the findings of other rules
    fix: Fix | None = None
    gain: float | None = None  # the estimated speed-up of its loop or kernel, once the help is followed
    if_scalar: bool = False  # it holds only for a loop that is not vectorized; a rule may say so of all its own
    part: Part | None = None
    guesses: tuple[str, ...] = ()  # that it rests on in other files; the engine finds those in its own
    counted: "KernelAccess | Coalescing | None" = None  # what the message's figures count; the HTML report draws it
    # Gives the help and the fix, where they take time to write. It is called only if the finding is shown.
    advice: Callable[[], tuple[str, Fix | None]] | None = None
