"""An iteration depends on an earlier one, so the loop cannot vectorize as it is written.

    void shift(float *restrict a, float *restrict b, const float *restrict c, int n) {
        for (int i = 1; i < n; i++) {
            a[i] = b[i - 1] * 2;
            b[i] = c[i] + 1;
        }
    }

Here the dependence only points backward, and another order of the statements fixes it. That is a warning:

    void shift(float *restrict a, float *restrict b, const float *restrict c, int n) {
        for (int i = 1; i < n; i++) {
            b[i] = c[i] + 1;
            a[i] = b[i - 1] * 2;
        }
    }

A cycle, as in `a[i] = a[i - 1] + b[i]`, is a note: no order fixes it, though the statements outside it can go into a
loop of their own. It is reported in a loop that walks through arrays with fixed strides, and whose only obstacles are
one or two such cycles. An integer variable such as a running offset or a checksum, a state machine, and the state that
a called function keeps, are not reported. Nor is a cycle that neither splitting nor a scan would cure: one beside
maths functions, or with many inputs.
"""

from collections.abc import Iterator
from dataclasses import replace

from maplint.api import (
    Certainty,
    Dependence,
    Finding,
    Loop,
    Mention,
    Obstacle,
    ObstacleKind,
    Pattern,
    Related,
    Reordering,
    Severity,
    rule,
)
from maplint_rules._words import counted, listing, quoted, the_loop

_WIDE_ENOUGH = 8  # iterations: a dependence so far apart still lets the loop vectorize
_MAX_CYCLES = 2
_MAX_INPUTS = 2  # arrays: a factor and a term
_VERBS = {"RAW": ("reads", "wrote"), "WAR": ("overwrites", "read"), "WAW": ("overwrites", "wrote")}
_NO_FIX = (
    "no order of the statements fixes this; "
    "run independent sequences side by side, or for a running sum use a parallel scan"
)


@rule("loop-carried-dependence", Severity.NOTE, speed=True, if_scalar=True)
def check(loop: Loop) -> Iterator[Finding]:
    if not loop.worth_checking or not loop.counted or loop.hand_vectorized or not loop.straight:
        return
    if not loop.affine:
        return
    if change := loop.reordering:
        if (change.dependence.distance or _WIDE_ENOUGH) >= _WIDE_ENOUGH:
            return
        sure = change.dependence.certainty is Certainty.PROVEN and change.statements
        severity = Severity.WARNING if sure else Severity.NOTE
        yield _finding(loop, change.dependence, "as it is written", _new_order(change), severity)
    elif len(loop.obstacles) <= _MAX_CYCLES:
        cycles = [(each, each.dependence) for each in loop.obstacles if each.dependence and _is_reported(loop, each)]
        if cycles and len(cycles) == len(loop.obstacles):
            (obstacle, first), *rest = sorted(cycles, key=lambda each: each[1].sink.place)
            advice = _NO_FIX if rest else _advice(loop, obstacle)
            if advice == _NO_FIX and not _may_be_scanned(loop):
                return
            finding = _finding(loop, first, "", advice, Severity.NOTE)
            more = (Related(other.sink.place, "a second such dependence") for _, other in rest)
            yield replace(finding, related=(*finding.related, *more))


def _is_reported(loop: Loop, cycle: Obstacle) -> bool:
    """Whether it has a known distance, and is not the state of a callee or of a state machine."""
    if cycle.kind is ObstacleKind.CHASE or not cycle.dependence or not cycle.dependence.distance:
        return False
    place, extent = cycle.at.place, loop.extent
    in_callee = place.path != extent.path or not extent.line <= place.line <= extent.end_line
    if cycle.kind is not ObstacleKind.RECURRENCE:
        return not (in_callee and _has_fixed_address(cycle.at, loop))
    if cycle.integer:
        return False  # its chain takes a cycle or two, which no rewriting of the algorithm beats by much
    state_machine = not loop.counter or any(each.masked for each in loop.accesses)
    # Under a pragma, a clause covers the variable or it is an error.
    return not (in_callee or state_machine or loop.promised_independent)


def _may_be_scanned(loop: Loop) -> bool:
    """A scan needs a linear recurrence. Any other is the nature of its algorithm."""
    moving = [each for each in loop.accesses if each.stride.pattern is not Pattern.UNIFORM]
    inputs = {each.name for each in moving} - {each.name for each in moving if each.mode == "write"}
    return len(inputs) <= _MAX_INPUTS and not loop.calls_maths


def _has_fixed_address(end: Mention, loop: Loop) -> bool:
    return any(each.place == end.place and each.stride.pattern is Pattern.UNIFORM for each in loop.accesses)


def _new_order(change: Reordering) -> str:
    found, lines = change.dependence, [str(each.place.line) for each in change.statements]
    if len(set(lines)) < len(lines):
        return f"put the statements in the order {quoted(each.text for each in change.statements)}"
    if lines:
        return f"put the statements in the order of lines {listing(lines)}"
    if found.kind == "WAR":
        return f"load `{found.source.text}` into a local before `{found.sink.text}` is written"
    return f"move the store to `{found.source.text}` ahead of `{found.sink.text}`, keeping in locals what it needs"


def _advice(loop: Loop, obstacle: Obstacle) -> str:
    if lines := sorted({place.line for place in obstacle.free} - {obstacle.at.place.line}):
        return (
            f"split the loop: line{'s' * (len(lines) > 1)} {listing(map(str, lines))} can vectorize in a separate loop"
        )
    if obstacle.invariant:
        return (
            f"if the value from before the loop is meant, copy `{obstacle.at.text}` to a local first; "
            "otherwise split the loop where it changes"
        )
    if _has_fixed_address(obstacle.at, loop):
        return f"if nothing else in the loop touches `{obstacle.at.text}`, keep it in a local, and store it afterwards"
    return _NO_FIX


def _finding(loop: Loop, found: Dependence, how: str, advice: str, severity: Severity) -> Finding:
    does, did = _VERBS[found.kind]
    does = does if found.certainty is Certainty.PROVEN else f"may {does.removesuffix('s')}"
    when = f"{counted(found.distance, 'iteration')} earlier" if found.distance else "in an earlier iteration"
    what = f"`{found.sink.text}` {does} what `{found.source.text}` {did} {when}"
    if found.kind == "RAW" and found.sink.text in (found.variable, found.source.text):
        what = f"`{found.sink.text}` depends on its value in the previous iteration"
    return Finding(
        found.sink.place,
        f"{what}, so {the_loop(loop)} cannot vectorize {how}".rstrip(),
        help=advice,
        related=(Related(found.source.place, found.witness or "the other end of the dependence"),),
        severity=severity,
        impact=loop.scalar_loss,
        gain=loop.gain(loop.scalar_loss) if loop.reordering else None,
    )
