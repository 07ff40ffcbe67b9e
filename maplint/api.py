"""All that a rule needs. A rule imports this module and nothing else of maplint."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from maplint.datatypes import Space
from maplint.facts import (
    Access,
    Cause,
    Certainty,
    Coalescing,
    Condition,
    Dependence,
    DivergentBarrier,
    DoublePromotion,
    Evidence,
    FalseSharing,
    Fault,
    File,
    Group,
    Hazard,
    Indirection,
    Interchange,
    Invariant,
    Kernel,
    KernelAccess,
    LaneStride,
    Loop,
    Mention,
    Misalignment,
    MissedVectorization,
    Obstacle,
    ObstacleKind,
    Operation,
    Overlap,
    Overrun,
    Pattern,
    Race,
    Reduction,
    Refusal,
    Remedy,
    Reordering,
    Restructuring,
    Rewrite,
    Saving,
    SharedArgument,
    Step,
    ThreadRace,
    Threads,
    Tiling,
    UnrollAndJam,
    Verdict,
    Violation,
)
from maplint.findings import Edit, Finding, Fix, Part, Related, Severity
from maplint.results import Remark
from maplint.source import Place, Source, decode, editing, encode
from maplint.source.lexer import Token, TokenStream, closing, group_end, joined, split, tokenize, top_level

__all__ = [
    "Access",
    "Cause",
    "Certainty",
    "Coalescing",
    "Condition",
    "Dependence",
    "DivergentBarrier",
    "DoublePromotion",
    "Edit",
    "Evidence",
    "FalseSharing",
    "Fault",
    "File",
    "Finding",
    "Fix",
    "Group",
    "Hazard",
    "Indirection",
    "Interchange",
    "Invariant",
    "Kernel",
    "KernelAccess",
    "LaneStride",
    "Loop",
    "Mention",
    "Misalignment",
    "MissedVectorization",
    "Obstacle",
    "ObstacleKind",
    "Operation",
    "Overlap",
    "Overrun",
    "Part",
    "Pattern",
    "Place",
    "Race",
    "Reduction",
    "Refusal",
    "Related",
    "Remark",
    "Remedy",
    "Reordering",
    "Restructuring",
    "Rewrite",
    "Rule",
    "Saving",
    "Severity",
    "SharedArgument",
    "Source",
    "Space",
    "Step",
    "ThreadRace",
    "Threads",
    "Tiling",
    "Token",
    "TokenStream",
    "UnrollAndJam",
    "Verdict",
    "Violation",
    "closing",
    "decode",
    "editing",
    "encode",
    "group_end",
    "joined",
    "rule",
    "split",
    "tokenize",
    "top_level",
]

Check = Callable[[Any], Iterable[Finding]]


class Rule(NamedTuple):
    name: str
    severity: Severity
    check: Check
    default: bool
    stands_in_for: tuple[str, ...]
    cites_lines: bool
    speed: bool
    threshold: bool
    if_scalar: bool


def rule(
    name: str,
    severity: Severity,
    *,
    default: bool = True,
    stands_in_for: tuple[str, ...] = (),
    cites_lines: bool = False,
    speed: bool = False,
    threshold: bool = True,
    if_scalar: bool = False,
) -> Callable[[Check], Rule]:
    """Makes a function a rule. The docstring of its module is the rule's page.

    The annotation of its parameter says what it is called with: each `Loop` of C code, each `Kernel`, each `File`,
    the `Threads` of each function with OpenMP regions or tasks, or a union of them.
    A finding of a rule in `stands_in_for` is dropped where one of this rule's covers its place.
    `cites_lines` says that its texts hold line numbers, so the server must run it again when a function moves.
    `speed` says that each `impact` is in cycles, so the engine holds back a warning or note that loses too few, or
    that a profile shows to be cold. Without `threshold` only the profile does. `if_scalar` says that its findings hold
    only for a loop that is not vectorized, so the compiler's remarks may refute them.
    """
    return lambda check: Rule(name, severity, check, default, stands_in_for, cites_lines, speed, threshold, if_scalar)
