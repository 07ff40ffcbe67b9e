"""Pragmas as written, split into a name and clauses. The analysis decides what each one promises."""

from typing import NamedTuple

from maplint.source import Located, Place

# The clauses whose arguments are evaluated at run time.
EVALUATED_CLAUSES = ("if", "num_threads", "num_teams", "thread_limit", "schedule", "grainsize", "num_tasks")
_SHARE_LOOPS = frozenset(("for", "distribute", "loop"))
_CONCURRENT = frozenset(("task", "sections", "barrier"))


class Clause(NamedTuple):
    """`reduction(+ : a, b[0:n])` has the name `reduction`, the modifier `+` and the items `a` and `b[0:n]`.

    What follows the colon is the modifier where OpenMP puts the list first: `aligned(p : 32)`, `linear(k : 2)`.
    """

    name: str
    items: tuple[str, ...] = ()
    modifier: str = ""
    number: int | None = None  # the modifier, the only item or a schedule's chunk, if constant once macros are expanded
    expression: Located | None = None  # the `syntax.Node` of an `if` or a `num_threads` that is no such constant
    locations: tuple[Located | None, ...] = ()  # the same for each item of a `depend`; of a section, its first element


class Directive(NamedTuple):
    """One `#pragma` or `_Pragma`.

    `words` is its name: ("omp", "parallel", "for", "simd"), ("GCC", "ivdep"), ("ivdep",), ("clang", "loop"),
    ("acc", "loop"), ("simd",), ("vector",), ("unroll",). An argument of the name itself, as in `critical(tally)`,
    `threadprivate(x)` or `unroll 4`, is a clause named after the last word.
    """

    words: tuple[str, ...]
    clauses: tuple[Clause, ...]
    place: Place  # from `#` to the end of the last token, or the use of the macro that holds it
    literal: bool  # a `#pragma` line, to which an edit can add a clause

    def named(self, *names: str) -> list[Clause]:
        return [clause for clause in self.clauses if clause.name in names]

    def number(self, name: str) -> int | None:
        return next((clause.number for clause in self.named(name)), None)

    @property
    def depth(self) -> int | None:
        """How many loops of a nest it covers, if a clause says so."""
        sizes = (len(clause.items) for clause in self.named("tile") if self.words[0] == "acc")
        return next(sizes, self.number("collapse"))

    @property
    def is_more_than_loop(self) -> bool:
        """Whether it may let code run concurrently, other than the iterations of one loop."""
        if self.words[0] != "omp":
            return False
        forks = not {"parallel", "teams"}.isdisjoint(self.words) and _SHARE_LOOPS.isdisjoint(self.words)
        return forks or not _CONCURRENT.isdisjoint(self.words) or bool(self.named("nowait", "nogroup"))

    @property
    def title(self) -> str:
        return " ".join(self.words)
