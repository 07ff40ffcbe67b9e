"""The words of `unsafe-parallel-loop` for a clause that loses a result, and for a library's hidden state."""

from maplint.api import Cause, Violation

FAULTS = {
    Cause.CLAUSE: "wrong clause for",
    Cause.LOST: "lost update of",
    Cause.DISCARDED: "lost value of",
    Cause.RESTARTED: "data race through",
    Cause.NOT_AWAITED: "data race on",
    Cause.NOT_MAPPED: "missing copy of",
    Cause.OPERATOR: "wrong reduction of",
    Cause.OVERWRITTEN: "wrong reduction of",
    Cause.SECTION: "wrong reduction of",
    Cause.UNSET: "uninitialized read of",
    Cause.NOT_COPIED_IN: "missing copy of",
    Cause.NOT_COPIED_OUT: "missing copy of",
}


def message(violation: Violation) -> str | None:
    found, clause, state = violation.dependence, violation.clause, violation.state
    name, owner = found.variable, "thread" if violation.threads else "lane"
    if state:
        shares = f"`#pragma {violation.directive.title}` lets iterations run on different threads, but `{name}` keeps"
        calls = found.witness or "any two iterations that get to this call use it"
        if state.through:
            calls = f"`{state.through}` may call it"
        locked = "; a library that locks it makes the threads wait, and the numbers differ from run to run"
        return f"{shares} one hidden state for all of them: {calls}{locked * state.locked}"
    if clause is None:
        return None
    item = clause.items[0] if violation.cause in (Cause.SECTION, Cause.NOT_MAPPED) else name
    listing = f"`{clause.name}({' : '.join(filter(None, (clause.modifier, item)))})`"
    whenever = "" if found.witness else ", whenever this statement runs"
    match violation.cause:
        case Cause.LOST:
            return (
                f"{listing} gives each {owner} its own `{name}`, and nothing combines them: "
                f"the `{name}` that is read afterwards lacks this update{whenever}"
            )
        case Cause.DISCARDED:
            return f"{listing} gives each {owner} its own `{name}`, so the read after the loop misses this value"
        case Cause.RESTARTED:
            return (
                f"{listing} starts the `{name}` of each {owner} at the same value, "
                f"so they write the same `{found.sink.text}`{whenever}"
            )
        case Cause.NOT_AWAITED:
            return f"under `async`, `{found.source.text}` may not be written yet, and nothing waits before this read"
        case Cause.NOT_MAPPED:
            return (
                f"{listing} puts only those elements on the device, unless a caller has put more there, "
                f"but {found.witness}"
            )
        case Cause.OPERATOR:
            return f"{listing} combines the {owner}s' copies by another operator than the body uses{whenever}"
        case Cause.OVERWRITTEN:
            return f"each iteration assigns `{name}` afresh, so {listing} combines only the last value of each {owner}"
        case Cause.NOT_COPIED_IN:
            return (
                f"{listing} does not copy `{name}` to the device, but the loop reads it there: "
                "on a device with its own memory it is uninitialized, unless a caller has put it there"
            )
        case Cause.NOT_COPIED_OUT:
            return (
                f"{listing} does not copy `{name}` back, but the host reads it next: "
                "on a device with its own memory, what is written here is lost"
            )
        case Cause.SECTION:
            return f"{listing} gives each {owner} a copy of those elements only, but {found.witness}"
    return f"{listing} gives each {owner} an uninitialized `{name}`, which nothing sets before this read{whenever}"


def advice(violation: Violation) -> str | None:
    name = violation.dependence.variable
    if violation.state:
        return f"use `{violation.state.reentrant}`, with a state or a buffer for each thread"
    match violation.cause:
        case Cause.LOST:
            return f"list `{name}` in a `reduction` instead"
        case Cause.DISCARDED:
            return f"list `{name}` in `lastprivate` for the last iteration's value, or in a `reduction` for all of them"
        case Cause.RESTARTED:
            return f"compute `{name}` from the loop's counter, or share it and take each position with `atomic capture`"
        case Cause.NOT_AWAITED:
            return "put `#pragma acc wait` before the read"
        case Cause.NOT_MAPPED:
            return "let the section cover every element that the loop uses: its second number is a length"
        case Cause.OPERATOR:
            return "name the body's operator in the `reduction`"
        case Cause.SECTION:
            return "let the section cover every element that the loop updates: its second number is a length"
        case Cause.NOT_COPIED_IN | Cause.NOT_COPIED_OUT:
            both = "copy({})" if violation.directive.words[0] == "acc" else "map(tofrom : {})"
            return f"list it in `{both.format(name)}` instead, with the same bounds"
        case Cause.OVERWRITTEN:
            return f"combine each value into `{name}` with the clause's operator, or make `{name}` private"
        case Cause.UNSET:
            return f"leave `{name}` shared if it is only read; otherwise make it `firstprivate`, or set it first"
    return None
