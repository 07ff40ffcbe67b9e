"""A loop gathers, scatters, or moves through memory by a changing amount.

The processor cannot fetch ahead for it, and a vector must be filled element by element.

    void pick(float *restrict out, const float *restrict in, const int *restrict at, int n) {
        for (int i = 0; i < n; i++)
            out[i] = in[at[i]];
    }

Where the same order is used more than once, put the data in that order beforehand:

    void pick(float *restrict out, const float *restrict picked, int n) {
        for (int i = 0; i < n; i++)
            out[i] = picked[i];
    }

Tables that fit the first-level cache or whose index is masked, clamped, wrapped or scaled indices, hash tables, cursors
that only move on, the flags and counts in a list of objects, and loops with calls or early exits get no finding.
"""

from collections.abc import Iterator

from maplint.api import Finding, Group, Indirection, Loop, Severity, rule
from maplint_rules._caches import may_miss
from maplint_rules._words import others, the_loop

_MOST_CAUSES = 2  # a loop with more keeps the books of a graph or a list, which is one piece of news


@rule("irregular-access", Severity.NOTE)
def check(loop: Loop) -> Iterator[Finding]:
    if not loop.hot or not loop.counted or not loop.straight:
        return
    groups = [group for group in loop.groups if _is_news(group, loop) and may_miss(group, loop)]
    causes: dict[object, list[Group]] = {}
    for group in groups:
        causes.setdefault(_cause(group), []).append(group)
    for alike in list(causes.values())[: 1 if len(causes) > _MOST_CAUSES else None]:
        accesses = [access for group in alike for access in group.accesses]
        message, advice = _words(loop, alike[0])
        yield Finding(accesses[0].place, message, advice, others(accesses, "moves with it"), impact=loop.weight * 4)


def _is_news(group: Group, loop: Loop) -> bool:
    if not group.used or group.used >= loop.cpu.line_bytes:
        return False  # it moves whole lines
    if group.indirection is Indirection.FORMULA:
        return group.stride.usual is None and group.stride.step is None
    return group.indirection in (Indirection.INDEX, Indirection.ROWS)


def _cause(group: Group) -> object:
    """A loop that crosses the rows of several tables does so for one reason."""
    if group.indirection is Indirection.ROWS:
        return Indirection.ROWS
    return group.index.text if group.index else group.accesses[0].variable


def _words(loop: Loop, group: Group) -> tuple[str, str]:
    text, index = group.accesses[0].text, group.index.text if group.index else None
    if group.indirection is Indirection.ROWS:
        return (
            f"`{text}` is in another row, `{index}`, in each iteration of {the_loop(loop)}",
            "let the inner loop run along a row, keeping a row of partial results if need be; "
            "if the rows are short, put them side by side in one array",
        )
    if index:
        kind = "scatter" if any(each.mode == "write" and each.text == text for each in group.accesses) else "gather"
        return (
            f"`{text}` is a {kind}: its address comes from `{index}` in each iteration",
            "if that order is used again, store the data in it, or sort the indices so that neighbours stay near",
        )
    return (
        f"`{text}` moves by a different amount in each iteration of {the_loop(loop)}",
        "arrange the data or the index so that it moves by a fixed step",
    )
