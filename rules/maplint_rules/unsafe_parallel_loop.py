"""A pragma says that iterations are independent, and two of them provably are not.

    long count(const int *votes, int n) {
        long total = 0;
        #pragma omp parallel for
        for (int i = 0; i < n; i++)
            total += votes[i];
        return total;
    }

All the threads update one `total`, and updates get lost. Give each its own:

    long count(const int *votes, int n) {
        long total = 0;
        #pragma omp parallel for reduction(+ : total)
        for (int i = 0; i < n; i++)
            total += votes[i];
        return total;
    }

Each pragma is held to its own promise. `omp for`, `taskloop`, `distribute` and `loop` forbid every dependence that a
data-sharing clause, `atomic`, `critical`, `ordered` or a lock does not cover. `omp simd` and `GCC ivdep` allow those
that point forward in the text, and `safelen` those at that distance or more. An FPGA's `ivdep` and `clang loop
vectorize(assume_safety)` allow none in memory.

A total that is updated only under a test of data is a warning, since an input may never pass the test twice.

The fix adds the missing `private`, `lastprivate`, `reduction` or `linear` clause. For a floating-point total it is
unsafe, since the order of the additions changes.
"""

from collections.abc import Iterator

from maplint.api import Edit, Finding, Fix, Kernel, Loop, Related, Severity, Violation, rule
from maplint_rules import _text

_MOST_RELATED = 8


@rule(
    "unsafe-parallel-loop",
    Severity.ERROR,
    stands_in_for=("loop-carried-dependence", "float-reduction", "false-sharing"),
)
def check(subject: Loop | Kernel) -> Iterator[Finding]:
    for violation in () if subject.guesses else subject.violations:
        found, directive = violation.dependence, violation.directive
        how = "on different threads" if violation.threads else "at the same time"
        clash = found.witness or f"any two that pass the test around `{found.sink.text}` both update `{found.variable}`"
        ends = {each.place: each for each in (found.source, *violation.others) if each.place != found.sink.place}
        yield Finding(
            found.sink.place,
            f"`#pragma {directive.title}` lets iterations run {how}, but {clash}",
            help=_help(violation),
            related=tuple(
                Related(place, f"`{each.text}` takes part") for place, each in list(ends.items())[:_MOST_RELATED]
            ),
            severity=None if found.witness else Severity.WARNING,
            covers=tuple(ends),
            fix=_fix(violation),
        )


def _help(violation: Violation) -> str:
    clause, found = violation.clause, violation.dependence
    if clause and clause.startswith("safelen"):
        return f"promise no more than `{clause}`"
    if clause:
        return f"add `{clause}`" + (
            f", or declare `{found.variable}` inside the loop" if clause.startswith("private") else ""
        )
    if found.kind == "WAR":
        return f"write the results to a second array, so that `{found.source.text}` is read unchanged"
    if violation.threads and found.source.text == found.sink.text:
        return (
            f"give each iteration its own `{found.sink.text}`, use a `reduction` or `#pragma omp atomic`, "
            "or parallelize another loop"
        )
    return "put the pragma on a loop that carries no dependence, or remove it"


def _fix(violation: Violation) -> Fix | None:
    clause, directive = violation.clause, violation.directive
    if not clause or clause.startswith("safelen") or not directive.literal:
        return None
    if (
        not clause.startswith(("private", "last"))
        and directive.words[-1] == "distribute"
        and "teams" not in directive.words
    ):
        return None  # `distribute` takes no reduction
    return Fix(f"Add `{clause}`", (Edit(_text.at_end(directive.place), f" {clause}"),), violation.assumes)
