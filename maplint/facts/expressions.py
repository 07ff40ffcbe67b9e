"""Cheaper ways to compute the expressions of a loop or a kernel, and what keeps a compiler from vectorizing."""

from enum import StrEnum, auto
from typing import NamedTuple

from maplint.facts.accesses import Mention
from maplint.findings import Edit


class Saving(NamedTuple):
    gain: float  # the time of the loop or the kernel before, over that after
    cycles: float  # in one run of the program
    vectorizes: bool = False  # the loop is scalar now, and need not be afterwards


class Rewrite(NamedTuple):
    edits: tuple[Edit, ...] = ()  # none where the text cannot be rewritten mechanically
    assumes: tuple[str, ...] = ()


class Operation(StrEnum):
    POWER = auto()  # with a constant exponent or base
    MATHS = auto()  # another function that guards against what most callers never pass
    INTEGER_DIVISION = auto()  # or remainder, by an invariant
    DIVISION = auto()  # of floating-point numbers, by an invariant
    WRAP = auto()  # the remainder that wraps a position around


class CheaperForm(NamedTuple):
    at: Mention
    operation: Operation
    replacement: str


class CheaperForms(NamedTuple):
    forms: tuple[CheaperForm, ...]  # the costliest first
    saving: Saving
    rewrite: Rewrite


class Invariant(NamedTuple):
    at: Mention
    writer: Mention | None  # the store or the call that may change it. With none, it stays since it may set `errno`.
    is_call: bool
    compilers: tuple[str, ...]  # those that leave it in the loop
    scans: bool  # its cost grows with the length of a string
    outside: str | None  # the counter of the outermost loop in which it is invariant, if that is a further one
    counter: str | None = None  # the inner one that it alone changes with, so that it needs a table
    helper: str | None = None  # the callee that holds it. Its place is then that of the call.


class Invariants(NamedTuple):
    values: tuple[Invariant, ...]  # the costliest first
    saving: Saving
    rewrite: Rewrite


class DoublePromotion(NamedTuple):
    expressions: tuple[Mention, ...]  # each takes `float` data, and gives a `float` or a truth value
    causes: tuple[tuple[str, str], ...]  # the literals and functions, each with its `float` form
    saving: Saving
    rewrite: Rewrite


class Refusal(NamedTuple):
    """Why one compiler leaves a loop scalar."""

    compiler: str
    reason: str
    flags: tuple[str, ...]  # that lift it
    edit: str = ""  # or else what to write
    at: Mention | None = None
    exact: bool = True  # the flags change no finite result


class MissedVectorization(NamedTuple):
    refusals: tuple[Refusal, ...]
    saving: Saving
