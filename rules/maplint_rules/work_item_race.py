"""Two work-items touch one address, one of them writing, with nothing to order them.

    __kernel void reverse(__global float *data, __local float *tile) {
        size_t me = get_local_id(0);
        tile[me] = data[get_global_id(0)];
        data[get_global_id(0)] = tile[get_local_size(0) - 1 - me];
    }

A barrier orders the work-items of one group, in the memory that its flags name:

    __kernel void reverse(__global float *data, __local float *tile) {
        size_t me = get_local_id(0);
        tile[me] = data[get_global_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        data[get_global_id(0)] = tile[get_local_size(0) - 1 - me];
    }

The finding gives the two work-items, the element, and a launch that the kernel's attributes, ids and subscripts allow.
It never depends on a special relation among the arguments. Work-items are never assumed to run in lockstep.
Stores of the same value are not reported. All the races on one array make one finding, and so do those that one
barrier would end. The help names the line for that barrier, and any test that may keep part of a group from it.

The message states any further condition, which lowers the severity:

- A warning needs a second work-group, or a second work-item, and nothing shows that there is one. Or it needs data
  that passes a test, or subscripts that are shown to repeat, as in `bins[pixel[i]]++`.
- A note is avoided by something that may well be meant, such as smaller groups or an index array with no repeats.

A kernel that is meant for a single group can say so with `// maplint: launch groups=1` above it, or with
`if (get_group_id(0) > 0) return;`. The races within that group are still found.
"""

from collections.abc import Iterator

from maplint.api import Finding, Hazard, Kernel, Race, Related, Severity, rule
from maplint_rules._conditions import clauses, severity
from maplint_rules._words import launched


@rule("work-item-race", Severity.ERROR)
def check(kernel: Kernel) -> Iterator[Finding]:
    for races in _by_cause(list(kernel.races)):
        race = races[0]
        who = "work-items" if race.groups_apart is None else "work-items of different groups"
        related = {each.place: each for each in reversed(list(_related(races))) if each.place != race.later.place}
        name = race.variable or race.later.text
        message = f"data race on `{name}` between {who}{clauses(race.conditions)}: {race.witness}"
        yield Finding(
            race.later.place,
            message,
            _help(races, kernel),
            (*reversed(related.values()), *launched(kernel)),
            severity(race.conditions),
        )


def _uncertainty(race: Race) -> tuple[bool, bool]:
    return not all(each.is_usual for each in race.conditions), bool(race.conditions)


def _by_cause(races: list[Race]) -> list[list[Race]]:
    """The races of each array together, and those of arrays that one barrier, or a launch of one group, would fix."""
    arrays: dict[str | None, list[Race]] = {}
    for race in sorted(races, key=_uncertainty):
        arrays.setdefault(race.variable, []).append(race)
    causes: dict[object, list[Race]] = {}
    for name, found in arrays.items():
        first = found[0]
        gaps = {Hazard.NEXT_ITERATION: first.loop, Hazard.NO_BARRIER: first.barrier.before}
        gap = first.weak_barrier if first.hazard is Hazard.WEAK_BARRIER else gaps.get(first.hazard)
        cause: object = (gap, first.space) if gap and not first.across_groups else name
        if first.groups_apart is not None and first.conditions:
            cause = first.groups_apart, first.hazard, first.conditions
        causes.setdefault(cause, []).extend(found)
    return list(causes.values())


def _related(races: list[Race]) -> Iterator[Related]:
    first, *rest = races
    across = f"; between two groups, {first.across_groups.witness}" if first.across_groups else ""
    yield Related(first.earlier.place, f"the other access, `{first.earlier.text}`{across}")
    if first.weak_barrier and first.hazard is Hazard.WEAK_BARRIER:
        yield Related(first.weak_barrier.call.place, "this does not order them")
    if first.sized_by:
        yield Related(first.sized_by.place, f"`{first.sized_by.text}` shows the size of a work-group")
    for race in rest:
        yield Related(race.later.place, f"`{race.later.text}` races too{clauses(race.conditions)}: {race.witness}")
        yield Related(race.earlier.place, f"`{race.earlier.text}` is the other access of that race")


def _help(races: list[Race], kernel: Kernel) -> str:
    race = races[0]
    advice, apart, across = _advice(race), race.groups_apart, race.across_groups
    if race.barrier.before and any(each.barrier.before != race.barrier.before for each in races):
        advice += "; the other races may need more"
    if across and across.hazard in (Hazard.GROUPS, Hazard.SET_UP):
        too = f"work-items of different groups race too{clauses(across.conditions)}"
        return f"within a work-group, {advice}; {too}, and {_advice(across)}"
    if apart is None or kernel.launch.groups[apart]:
        return advice
    most = race.last_group if race.conditions else 1
    groups = ("only one group" if most == 1 else f"at most {most} groups") + f" in dimension {apart}" * (apart > 0)
    return f"{advice}; if the host launches {groups}, say so with `if (get_group_id({apart}) > {most - 1}) return;`"


def _advice(race: Race) -> str:
    flag = f"CLK_{race.space.upper()}_MEM_FENCE"
    test = race.barrier.kept_by
    reached = f"; all the work-items must reach it, whatever `{test.text}` is" if test else ""
    match race.hazard:
        case Hazard.UPDATE:
            return (
                f"update `{race.later.text}` with an atomic, "
                "or give each work-item its own element and combine them afterwards"
            )
        case Hazard.ONE_ELEMENT:
            return "give each work-item its own element, or let only one of them store"
        case Hazard.GROUPS:
            return "no barrier orders two groups: write the results to a second buffer, or split the kernel in two"
        case Hazard.SET_UP:
            return f"no barrier orders two groups: set `{race.earlier.text}` from the host, or in an earlier kernel"
        case Hazard.COPY_IN_FLIGHT:
            return f"call `wait_group_events` for the copy before line {race.later.place.line}"
        case Hazard.WEAK_BARRIER if race.weak_barrier:
            call, name, scope = race.weak_barrier
            if scope == "work-group":
                return f"add `{flag}` to the flags of the barrier on line {call.place.line}"
            ordered = "one sub-group" if scope else "a work-item's own accesses"
            return f"the `{name}` on line {call.place.line} orders only {ordered}: make it `barrier({flag})`{reached}"
        case Hazard.ONE_STATEMENT:
            return f"read into a private variable, then `barrier({flag})`, and only then store{reached}"
        case Hazard.NEXT_ITERATION if race.loop:
            where = f"at the end of the loop that starts on line {race.loop.line}"
        case _:
            where = f"before line {race.barrier.before.line}" if race.barrier.before else "between the two accesses"
    return f"put `barrier({flag})` {where}{reached or ', where all the work-items reach it'}"
