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
vectorize(assume_safety)` allow none in memory. A clause of the wrong kind, such as `private` for a sum, covers nothing.

A clause that loses a result is reported too: a sum in a `private` or `firstprivate` variable that is read afterwards, a
`private` variable that is read and never set, and a `reduction` with another operator than the body's or too short an
array section. So is a call of a library function that keeps one state for all threads, such as `strtok`, `drand48` or
`localtime`. `rand` gets a warning, since common libraries lock it, and so does a data clause that leaves out a copy to
or from the device. Other warnings are for a value that is left in a `private` variable where `lastprivate` was meant,
and for a result that is read before its `acc wait`.

OpenACC's `loop` forbids every dependence too: in `parallel` unless it is `seq` or `auto`, and in `kernels` if it is
`independent`.

Only iterations that an `if` clause lets run in parallel count. A pragma for vectors or a pipeline allows a temporary
array or struct that each iteration writes before it reads.

The finding is a warning, which states what is uncertain, in these cases too:

- The variable is written only under a test of data, which an input may never pass twice.
- The accesses stand between calls whose bodies are not seen, and which could be a lock or a barrier.
- No known caller passes arguments that lead to the race, but there may be other callers. If there are none, as for a
  `static` function whose address is not taken, there is no finding.

An update such as `h[a[i]]++` is an error if there are more iterations than elements, a warning if the source shows that
subscripts repeat, and otherwise a note.

One pragma gives one finding, which names all its variables. Each has its own fix, ignore comment and baseline entry.

The fix adds the missing `private`, `lastprivate`, `reduction` or `linear` clause. For a floating-point reduction it is
unsafe, since the order of the additions changes.
"""

from collections.abc import Iterator, Sequence

from maplint.api import (
    Cause,
    Certainty,
    Edit,
    Finding,
    Fix,
    Kernel,
    Loop,
    Part,
    Related,
    Severity,
    Source,
    Violation,
    editing,
    rule,
)
from maplint_rules import _clause_faults
from maplint_rules._conditions import clauses, severity
from maplint_rules._words import quoted

_MAX_RELATED = 12
_MAX_NAMED = 4
_COPYING = ("private", "lastprivate", "reduction", "linear")


@rule(
    "unsafe-parallel-loop",
    Severity.ERROR,
    stands_in_for=("loop-carried-dependence", "float-reduction", "false-sharing"),
)
def check(subject: Loop | Kernel) -> Iterator[Finding]:
    for violation in subject.violations:
        found = violation.dependence
        lowered = severity(violation.conditions) or (Severity.WARNING if _is_in_doubt(violation) else None)
        yield Finding(
            found.sink.place,
            f"{'possible ' * bool(lowered)}{_headline(violation)}: {_message(violation)}{_conditions(violation)}",
            help=_help(violation),
            related=_related(violation),
            severity=lowered,
            covers=tuple(each.place for each in (found.source, *violation.others)),
            fix=_fix(violation, subject.violations, subject.source),
            part=Part(violation.directive.place, found.name or found.sink.text),
            guesses=violation.guesses,
        )


def _is_in_doubt(violation: Violation) -> bool:
    is_locked = violation.state and violation.state.locked
    is_open = violation.dependence.certainty is not Certainty.PROVEN
    return bool(is_open or violation.unseen or violation.safe_callers or is_locked) or _may_be_inferred(violation)


def _may_be_inferred(violation: Violation) -> bool:
    """Whether it is a scalar's reduction, which some OpenACC compilers add by themselves."""
    fix, found = violation.fix, violation.dependence
    is_scalar = violation.cause is Cause.VARIABLE or found.sink.text == found.variable
    is_missing = fix is not None and fix.clause.startswith("reduction") and not fix.replaces
    return violation.directive.words[0] == "acc" and is_scalar and is_missing


def _headline(violation: Violation) -> str:
    """What is wrong, and with what."""
    found = violation.dependence
    if violation.state:
        return f"{'contention for' if violation.state.locked else 'data race on'} the state of `{found.variable}`"
    fault = _clause_faults.FAULTS.get(violation.cause, "data race on" if violation.threads else "ignored dependence on")
    return f"{fault} `{found.name or found.sink.text}`"


def _message(violation: Violation) -> str:
    found, directive = violation.dependence, violation.directive
    if message := _clause_faults.message(violation):
        return message
    if violation.cause is Cause.CLAUSE:
        return f"{_wrong_clause(violation)} {found.witness}"
    how = "on different threads" if violation.threads else "at the same time"
    if not violation.threads and (limit := directive.number("safelen")):
        how = f"up to {limit} at a time"
    place = found.name if violation.cause in (Cause.VARIABLE, Cause.IN_CALLEE) else found.sink.text
    uses = ", and use it" if found.kind == "RAW" else ""
    if violation.cause is Cause.GUARDS and not found.witness and found.source.place != found.sink.place:
        clash = f"one may read `{found.name}` while another writes it"
    else:
        clash = found.witness or f"any two that get to this statement both write `{place}`{uses}"
    return f"`#pragma {directive.title}` lets iterations run {how}, but {clash}"


def _conditions(violation: Violation) -> str:
    parts = [clauses(violation.conditions)]
    if passed := violation.shared_argument:
        parts.append(f", since `{passed.caller}` passes one array for `{passed.first}` and `{passed.second}`")
    if unseen := violation.unseen[:_MAX_NAMED]:
        bodies = "body was" if len(unseen) == 1 else "bodies were"
        parts.append(f"; {quoted(unseen)}, whose {bodies} not seen, might be a lock or a barrier that prevents this")
    if callers := violation.safe_callers[:_MAX_NAMED]:
        parts.append(f"; no call in {quoted(callers)} was found to pass such arguments, but another call might")
    if _may_be_inferred(violation):
        parts.append("; the result is wrong unless the compiler infers the reduction, which OpenACC does not require")
    return "".join(parts)


def _wrong_clause(violation: Violation) -> str:
    """What the clause that lists the variable does, up to the witness."""
    name, owner = violation.dependence.variable, "thread" if violation.threads else "lane"
    clause = next(each for each in violation.directive.named(*_COPYING) if name in each.items)
    parts = (name, clause.modifier) if clause.name == "linear" else (clause.modifier, name)
    listing = f"`{clause.name}({' : '.join(filter(None, parts))})`"
    if clause.name == "linear":
        return f"{listing} gives `{name}` another step than the body does, where"
    if clause.name != "reduction":
        return f"{listing} gives each {owner} an uninitialized `{name}`, but"
    return f"{listing} gives each {owner} only its own part of `{name}`, but"


def _help(violation: Violation) -> str:
    fix, name = violation.fix, violation.dependence.variable
    if fix is None:
        return _clause_faults.advice(violation) or _advice(violation)
    if fix.variable is None:
        return f"promise no more than `{fix.clause}`"
    advice = f"add `{fix.clause}`"
    if fix.replaces:
        advice = f"take `{fix.variable}` out of `{fix.replaces}`, and {advice}"
    if fix.clause.startswith("private"):
        return f"{advice}, or declare `{name}` inside the loop"
    return advice if fix.enough else f"{advice}, and see that the constructs around the loop pass the result on"


def _advice(violation: Violation) -> str:
    """For a violation that no clause can fix."""
    found, name = violation.dependence, violation.dependence.name
    atomic = f", or put `#pragma {violation.directive.words[0]} atomic` on the update" if violation.threads else ""
    match violation.cause:
        case Cause.VARIABLE | Cause.CLAUSE if violation.directive.words[0] == "acc":
            return f"compute `{name}` afresh in each iteration, or mark the loop `seq`"
        case Cause.GUARDS if violation.directive.words[0] == "acc":
            return f"put every use of `{name}` in the loop under `#pragma acc atomic`"
        case Cause.GUARDS:
            return f"put every use of `{name}` in the loop under the same `critical`, lock or `atomic`"
        case Cause.HIDDEN_SCRATCH:
            return f"no clause on the loop reaches `{name}`: make it an automatic variable, or `threadprivate`"
        case Cause.HIDDEN_REDUCTION:
            return f"no clause on the loop reaches `{name}`: accumulate it in the loop with a `reduction`{atomic}"
        case Cause.IN_CALLEE:
            return f"the callee updates `{name}`: make that update `atomic` or `critical`, or give each thread its own"
        case Cause.REDUCTION:
            return (
                f"put the pragma on another loop, or build `{found.sink.text}` with a `reduction`, "
                f"of a local variable or an array section{atomic}"
            )
        case Cause.INDIRECT:
            owner = "thread" if violation.threads else "lane"
            return f"give each {owner} its own `{name}`, as a `reduction` of an array section does{atomic}"
        case Cause.SCRATCH:
            return f"all the iterations work in one `{name}`: give each its own, declared or allocated inside the loop"
        case Cause.CLAUSE if any(name in each.items for each in violation.directive.named("reduction")):
            return "a prefix sum needs `reduction(inscan, ...)` and `#pragma omp scan`, or no pragma"
        case Cause.CLAUSE:
            return f"set `{name}` at the start of each iteration, or remove the pragma"
        case Cause.VARIABLE if not found.witness:
            return f"put the test, the update and the uses of `{name}` in one `critical` block, or remove the pragma"
        case Cause.VARIABLE:
            return (
                f"if `{name}` follows from the loop's counter, compute it from that in each iteration; "
                "a prefix sum needs `#pragma omp scan`, and other updates a `critical` block or no pragma"
            )
    if found.kind == "WAR":
        return f"write the results to a second array, so that `{found.source.text}` is read unchanged"
    if found.kind == "WAW":
        return f"let only one iteration write each element of `{name}`, or put the pragma on another loop"
    return "put the pragma on a loop that carries no dependence, or remove it"


def _related(violation: Violation) -> tuple[Related, ...]:
    """The other end, one use on each further line, and the pragma."""
    found = violation.dependence
    uses = {each.place[:2]: each for each in violation.others[::-1]}
    for end in (found.source, found.sink):
        uses.pop(end.place[:2], None)
    related = [Related(each.place, f"`{each.text}` takes part") for _, each in sorted(uses.items())][:_MAX_RELATED]
    if found.source.place != found.sink.place:
        verb = "reads" if found.kind == "WAR" else "writes"
        related.insert(0, Related(found.source.place, f"the earlier iteration {verb} here"))
    return (*related, Related(violation.directive.place, "the pragma that makes the promise"))


def _is_temporary(violation: Violation) -> bool:
    """Whether `private` is all that its variable needs."""
    fix = violation.fix
    return bool(fix and fix.clause.startswith("private") and not fix.replaces and not fix.assumes)


def _fix(violation: Violation, all_of_loop: Sequence[Violation], source: Source) -> Fix | None:
    fix, place = violation.fix, violation.directive.place
    if not fix or not fix.enough or not violation.directive.literal:
        return None
    clause = fix.clause
    if _is_temporary(violation):  # one clause for all, as a person would write it
        alike = (each for each in all_of_loop if each.directive is violation.directive and _is_temporary(each))
        clause = f"private({', '.join(sorted({str(each.fix.variable) for each in alike if each.fix}))})"
    edit = Edit(editing.at_end(place), f" {clause}")
    if fix.replaces and fix.variable:
        rest = (
            editing.without_item(source.text(place), fix.replaces, fix.variable) if source.path == place.path else None
        )
        if rest is None:
            return None
        edit = Edit(place, f"{rest} {clause}")
    return Fix(f"Add `{clause}`", (edit,), fix.assumes)
