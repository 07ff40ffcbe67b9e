"""The results of a run: plain data, which crosses process boundaries, is cached and is printed.

A run that finds everything in the cache imports this module, so it must stay quick to import: no dataclasses.
"""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from maplint.source import Place

Json = dict[str, Any]

SEVERITIES = ("error", "warning", "note")  # the worst first
INCOMPLETE = "incomplete-analysis"  # the one rule whose findings the engine merges in a way of its own
COLD = 0.02  # a finding about speed is held back in a loop that takes less of a profile


def loop_key(path: str, line: int, column: int) -> str:
    """Names a loop by its keyword's place, in a form that the cache gives back unchanged."""
    return f"{path}:{line}:{column}"


class RuleInfo(NamedTuple):
    name: str
    severity: str
    default: bool
    page: str

    @property
    def summary(self) -> str:
        return " ".join(self.page.partition("\n\n")[0].split())


class Patch(NamedTuple):
    """A fix to one file, with the file's own line ends in its texts."""

    title: str
    edits: tuple[tuple[Place, str], ...]
    assumes: tuple[str, ...]  # it is safe if there are none
    base: str = ""  # a digest of the bytes that it was made for
    flag: str = ""  # the compiler flag without which it has no effect
    in_string: bool = False  # it edits a kernel in a string of the file


class Diagnostic(NamedTuple):
    """A finding, with its rule and all that identifies it."""

    rule: str
    severity: str
    place: Place
    message: str
    help: str = ""
    related: tuple[tuple[Place, str], ...] = ()
    impact: float = 1.0
    fix: Patch | None = None
    function: str = ""  # the function that it lies in, where that is known
    code: str = ""  # a digest of the text at its place, white space aside
    macro: str = ""  # the macro whose expansion holds its whole loop
    culprit: str = (
        ""  # the header or the platform that keeps its code from being analysed, and perhaps that of other files
    )
    fingerprint: str = ""
    unread: bool = False  # it is about code that no parse compiled, and `code` stands for the cause
    variant: Sequence[str] = ()  # the macros, beside the file's own, of the build in which it was found
    gain: float | None = None  # as in `Finding`; the help states it too
    speed: bool = False  # it is about slow code, and not wrong code
    loops: Sequence[str] = ()  # the keys of those that it is about; only in a report, or with a profile
    share: float | None = None  # of the profile, in the hottest of these
    request: str = ""  # of a warp, that the message counts, as JSON; only in a report
    whole: str = ""  # what it shares with the findings that are printed as one with it
    name: str = ""  # of its part of that whole
    parts: Sequence["Diagnostic"] = ()  # of a finding that stands for a whole

    @property
    def fixes(self) -> list[Patch]:
        """Those of all its parts, each once, and the safe ones first."""
        distinct = {each.fix.edits: each.fix for each in self.parts or [self] if each.fix}
        return sorted(distinct.values(), key=lambda fix: bool(fix.assumes))

    @property
    def measured_share(self) -> float | None:
        """The share by which it is ranked and filtered. What is wrong is so however seldom it runs."""
        return self.share if self.speed and self.severity != "error" else None

    @property
    def is_cold(self) -> bool:
        return self.measured_share is not None and self.measured_share < COLD

    @property
    def rank(self) -> tuple[bool, float, int, float, Place, str]:
        """Sorts the worst first: errors, then what a profile shows to be slow, then the rest."""
        level = SEVERITIES.index(self.severity)
        return level > 0, -(self.measured_share or 0), level, -self.impact, self.place, self.rule


class HeldBack(NamedTuple):
    """A finding about speed that falls below the threshold."""

    rule: str
    subject: Place  # of its loop or kernel
    place: Place
    message: str
    impact: float
    baseline: float
    reason: str = ""  # if it is another


class Remark(NamedTuple):
    """What a compiler's record says of the loop at a place."""

    path: str
    line: int
    column: int
    compiler: str
    vectorized: bool
    reason: str  # why not, in the compiler's words


class Lines(NamedTuple):
    path: str
    first: int
    last: int


class LoopOutline(NamedTuple):
    """The lines of a profile that belong to a loop."""

    lines: Lines
    callees: Sequence[Lines]  # the functions without loops that it calls, its inner loops aside


class FunctionResult(NamedTuple):
    name: str
    line: int
    loops: int
    kernel: bool
    row: Json | None  # its part of the report, if one was asked for
    held_back: int = 0  # findings about speed
    other_rows: Sequence[Json] = ()  # of a kernel, for each further variant in which it differs
    outlines: Mapping[str, LoopOutline] = {}  # of the loops that a profile measures, by their keys

    @property
    def rows(self) -> list[Json]:
        return [row for row in (self.row, *self.other_rows) if row]


SiteKind = Literal["kernel", "loop", "pragma"]


class Seen(NamedTuple):
    """A place in the text that a parse has read. A kernel's is the brace that opens its body."""

    kind: SiteKind
    line: int
    column: int
    number: int  # how many were analysed there: a macro may make several, or none


class Unread(NamedTuple):
    """A kernel, a loop or a pragma that the text holds, and that a parse has not read."""

    kind: SiteKind
    line: int
    column: int
    name: str
    reason: str
    help: str
    culprit: str = ""  # as in `Diagnostic`
    skipped: bool = False  # it is reported with the skipped functions, or with the failure of the file
    is_ruled_out: bool = False  # no macros would compile it
    head: tuple[int, int] | None = None  # where a finding points, if not at the line and column


class FileResult(NamedTuple):
    """What one parse showed of one file."""

    path: str
    functions: tuple[FunctionResult, ...] = ()
    skipped: tuple[Json, ...] = ()
    failure: str | None = None
    inactive: tuple[tuple[int, int], ...] = ()  # the first and the last line of each range that `#if` skips
    seen: tuple[Seen, ...] = ()
    unread: tuple[Unread, ...] = ()


class Lookups(NamedTuple):
    """The headers that `__has_include` asked for, and where."""

    names: tuple[str, ...] = ()
    folders: tuple[str, ...] = ()
    computed: bool = False  # a macro gave one of the names, so it may be any

    @property
    def paths(self) -> list[str]:
        return [os.path.normpath(os.path.join(folder, name)) for folder in self.folders for name in self.names]


class Includes(NamedTuple):
    """The names that `#include` lines give, and the folders in which a file of such a name could be found."""

    names: tuple[str, ...] = ()
    folders: tuple[str, ...] = ()
    embeds: bool = False  # there is an `#embed`, whose file libclang does not list


class SummaryKey(NamedTuple):
    """A question about an external function that another file may answer."""

    # Its `effects`; the same only if it has certain `accesses`; what its `callers` pass; whether these are `closed`,
    # that is, all of them.
    kind: Literal["effects", "accesses", "callers", "closed"]
    function: str
    variant: tuple[str, ...] = ()  # the flags that the asking file was given beside its own


class Outcome(NamedTuple):
    """The results of one source file and the project's headers that it includes."""

    files: tuple[FileResult, ...] = ()  # none for a file in another language
    diagnostics: tuple[Diagnostic, ...] = ()
    inputs: tuple[str, ...] = ()  # the files that were read
    probes: tuple[str, ...] = ()  # the names of those that were searched for; `*.cl` stands for any kernel file
    parsed: bool = False
    degraded: bool = False  # code was skipped, or names had to be stubbed
    errors: tuple[str, ...] = ()  # a file that cannot be opened, or a bug
    notices: tuple[str, ...] = ()  # flags that could not be honoured
    lookups: Lookups = Lookups()
    needs: tuple[SummaryKey, ...] = ()  # the summaries from other files that could change it
    answers: tuple[tuple[SummaryKey, str], ...] = ()  # to the questions of its job, as JSON
    in_strings: bool = False  # it is about the kernels in the file's strings, and not its own code
    includes: Includes = Includes()


class Totals(NamedTuple):
    files: int
    loops: int
    kernels: int
    baselined: int = 0
    fixed: int = 0
    held_back: int = 0


class Coverage(NamedTuple):
    """All that the text holds, and how much of it no analysis saw."""

    kernels: int = 0
    kernels_unread: int = 0
    loops: int = 0
    loops_unread: int = 0
