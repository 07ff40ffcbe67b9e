"""A pragma forces vectorization that is likely to make the loop slower.

    double norm2(const double v[3]) {
        double sum = 0;
        #pragma omp simd reduction(+ : sum)
        for (int axis = 0; axis < 3; axis++)
            sum += v[axis] * v[axis];
        return sum;
    }

Three iterations do not fill a vector, so the set-up is paid for nothing. Drop the pragma, and vectorize a longer loop:

    double norm2(const double v[3]) {
        double sum = 0;
        for (int axis = 0; axis < 3; axis++)
            sum += v[axis] * v[axis];
        return sum;
    }

The rule also fires where the cost model for `--cpu` puts the speed-up below 0.9. `maplint report` shows that sum.
A pragma that asks for a vector as short as the loop, as `simdlen(4)` does for four channels, gets no finding.
"""

from collections.abc import Iterator

from maplint.api import Finding, Loop, Severity, rule
from maplint_rules._words import counted

_MIN_SPEEDUP = 0.9


@rule("unprofitable-vectorization", Severity.NOTE, speed=True, threshold=False)
def check(loop: Loop) -> Iterator[Finding]:
    if not loop.forced or not (cost := loop.cost) or cost.vector_length == 1:
        return
    if not cost.vectors:
        if _asks_for_short_vectors(loop, cost.trip_count):
            return
        reason = f"its {counted(cost.trip_count, 'iteration')} cannot fill one vector of {cost.vector_length}"
        advice = "drop the pragma, or put it on a longer loop"
    elif cost.speedup < _MIN_SPEEDUP:
        reason = f"on {loop.cpu.name} that is estimated to run at {cost.speedup} times the scalar speed"
        worst = max(cost.items, key=lambda item: item.vector - item.scalar)
        advice = (
            f"drop the pragma: vectorizing pays only from {cost.pays_from} iterations"
            if cost.pays_from
            else f"drop the pragma, or change the loop: its {worst.what} costs more in a vector than it saves"
        )
    else:
        return
    lost = loop.weight * (cost.vector_total - cost.scalar_total) / cost.trip_count
    message, gain = f"a pragma forces this loop to vectorize, but {reason}", cost.vector_total / cost.scalar_total
    yield Finding(loop.place, message, help=advice, impact=lost, gain=gain if gain > 1 else None)


def _asks_for_short_vectors(loop: Loop, trips: int) -> bool:
    widths = (clause.number for each in loop.directives for clause in each.named("simdlen", "vectorize_width"))
    return any(width and width <= trips for width in widths)
