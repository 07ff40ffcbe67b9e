"""Two OpenMP threads or tasks touch one object, one of them writing, with nothing to order them.

    double total(const double *x, int n) {
        double all = 0;
        #pragma omp parallel
        {
            double mine = 0;
            #pragma omp for
            for (int i = 0; i < n; i++)
                mine += x[i];
            all += mine;
        }
        return all;
    }

Every thread adds to one `all`, and sums get lost. Make the update atomic:

    double total(const double *x, int n) {
        double all = 0;
        #pragma omp parallel
        {
            double mine = 0;
            #pragma omp for
            for (int i = 0; i < n; i++)
                mine += x[i];
            #pragma omp atomic
            all += mine;
        }
        return all;
    }

The rule covers `parallel` and `teams` regions, `sections`, `single`, `masked`, loops under `nowait`, tasks, and the
functions that they call. Two iterations of one worksharing loop are left to `unsafe-parallel-loop`.

These order two accesses: a barrier, written or implied; one `critical` name or lock; `atomic` on both; equal static
schedules; `taskwait`, `taskgroup` and `depend`; and a flag that one thread sets and the other waits for. Between teams,
only `atomic` does. Subscripts that come from data are not judged.

The finding gives both accesses and a witness. The message states any further condition, which lowers the severity:

- A warning needs a test of data to pass, more than two threads, a second team, or nested parallelism.
- A note is often meant: all store one value, a flag is `volatile`, or an unseen call may be a barrier.

A result that a region or a task leaves in its own copy of a variable is a warning, if the original is read next. A read
of a `private` copy that nothing sets is an error.

The fix adds `private`, `for`, `atomic`, `barrier` or `taskwait`, or removes `nowait`.
"""

import re
from collections.abc import Iterator, Sequence

from maplint.api import Edit, Finding, Fix, Place, Related, Remedy, Severity, Source, ThreadRace, Threads, editing, rule
from maplint_rules._conditions import clauses, severity

_NOWAIT = re.compile(rb"\bnowait\b(?!\s*\()")
_INSERTED = {Remedy.ATOMIC: "atomic", Remedy.BARRIER: "barrier", Remedy.TASKWAIT: "taskwait"}


@rule("data-race", Severity.ERROR, stands_in_for=("loop-carried-dependence", "float-reduction", "false-sharing"))
def check(threads: Threads) -> Iterator[Finding]:
    for race in threads.races:
        related = [Related(race.directive.place, f"`#pragma {race.directive.title}` lets them run at once")]
        if race.earlier.place != race.later.place:
            related.insert(0, Related(race.earlier.place, f"the other access, `{race.earlier.text}`"))
        yield Finding(
            race.later.place,
            f"data race on `{race.variable}` between {race.among}{clauses(race.conditions)}: {race.witness}",
            _help(race),
            tuple(related),
            severity(race.conditions),
            fix=_fix(race, threads.races, threads.source),
        )
    for name, at, directive, is_unset, conditions in threads.copy_faults:
        copies = f"`#pragma {directive.title}` works on a copy"
        if is_unset:
            message = f"uninitialized read of `{name}`: {copies}, which nothing sets before this read"
            advice = f"leave `{name}` shared if it is only read; otherwise make it `firstprivate`, or set it first"
        else:
            message = f"lost value of `{name}`: {copies}, so the read after it misses this value{clauses(conditions)}"
            advice = f"list `{name}` in `shared` if only one sets it, and otherwise in a `reduction`"
        yield Finding(
            at.place, message, advice, (Related(directive.place, "the copy is made here"),), severity(conditions)
        )


def _help(race: ThreadRace) -> str:
    name, text = race.variable, race.later.text
    match race.cure.remedy:
        case Remedy.PRIVATE:
            return f"add `private({name})`, or declare `{name}` inside the region"
        case Remedy.SHARE_LOOP:
            sharing = "distribute" if race.among == "teams" else "for"
            return f"each of the {race.among} runs the whole loop: share it out with `#pragma omp {sharing}`"
        case Remedy.ATOMIC:
            other = "a `reduction`" if race.among == "teams" else "`critical` or a `reduction`"
            return f"update `{text}` under `#pragma omp atomic`, or use {other}"
        case Remedy.ONE_GUARD:
            guards = "`atomic`" if race.among == "teams" else "one `critical` name, one lock, or `atomic`"
            return f"put both accesses under {guards}"
        case Remedy.ONE_WRITER:
            return f"let only one of the {race.among} store, or give each its own `{name}`"
        case Remedy.DROP_NOWAIT:
            return f"remove the `nowait`, or put `#pragma omp barrier` before `{text}`"
        case Remedy.BARRIER:
            return "put `#pragma omp barrier` between the two, where all the threads reach it"
        case Remedy.SPLIT:
            return f"no barrier can order them: move one to a later construct, or give each its own `{name}`"
        case Remedy.DEPEND:
            return f"order the tasks with `depend` clauses on `{text}` or a `taskwait`, or give each its own `{name}`"
        case Remedy.TASKWAIT:
            return f"put `#pragma omp taskwait` before `{text}`, or let the task work on a `firstprivate` copy"
        case Remedy.TASKGROUP:
            return "`taskwait` and `depend` do not cover a task's children: use `taskgroup`, or wait in that task"
    return f"call `{race.cure.function}` instead" if race.cure.function else "make the calls under one `critical`"


def _fix(race: ThreadRace, races: Sequence[ThreadRace], source: Source) -> Fix | None:
    remedy, directive, statement, assumes, _ = race.cure
    if statement and statement.path == source.path and editing.starts_line(source, statement):
        if editing.in_parentheses(source, statement):
            return None  # a macro's argument
        pragma = f"#pragma omp {_INSERTED[remedy]}"
        edit = editing.line_before(statement, editing.indentation(source, statement.line) + pragma)
        stands_alone = editing.stands_in_block(source, statement) and not editing.pragmas_before(source, statement)
        return Fix(f"Add `{pragma}`", (edit,), assumes) if stands_alone or remedy is Remedy.ATOMIC else None
    if not directive or not directive.literal or directive.place.path != source.path:
        return None
    text = source.text(directive.place)
    if remedy is Remedy.PRIVATE:
        alike = [each for each in races if each.cure == race.cure]  # one clause for all, as a person would write it
        names, shared = sorted({each.variable for each in alike}), directive.named("shared")
        rest: str | None = text
        for name in (name for name in names if any(name in each.items for each in shared)):
            rest = rest and editing.without_item(rest, "shared", name)
        title = f"Add `private({', '.join(names)})`"
        changed = rest and f"{rest} private({', '.join(names)})"
    elif remedy is Remedy.SHARE_LOOP:
        title, changed = "Add `for`", re.sub(r"\bparallel\b", "parallel for", text, count=1)
    else:
        title, changed = "Remove `nowait`", _without_nowait(source, directive.place)
    return Fix(title, (Edit(directive.place, changed),), assumes) if changed and changed != text else None


def _without_nowait(source: Source, pragma: Place) -> str | None:
    start, end = source.span(pragma)
    if not (clause := _NOWAIT.search(source.tokens.code, start, end)):
        return None
    before, after = source.text(source.place(start, clause.start())), source.text(source.place(clause.end(), end))
    return (before.rstrip(" \t,") + after).rstrip(" \t\r\n\\")
