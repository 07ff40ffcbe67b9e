"""Threads keep writing to different bytes of one cache line, which must then move between their cores at each write.

    #include <omp.h>
    void count(const char *restrict text, long n, unsigned *restrict found) {
        #pragma omp parallel for
        for (long i = 0; i < n; i++)
            found[omp_get_thread_num()] += text[i] == 'e';
    }

Let each thread count in a variable of its own:

    unsigned count(const char *text, long n) {
        unsigned found = 0;
        #pragma omp parallel for reduction(+ : found)
        for (long i = 0; i < n; i++)
            found += text[i] == 'e';
        return found;
    }

The rule also fires for a `schedule` whose chunks are less than a cache line, for a loop with one iteration for each
thread, for short slices of scratch memory side by side, and for `sections` that write neighbouring members.
A store that follows a long inner loop gets no finding.
"""

from collections.abc import Iterator

from maplint.api import FalseSharing, Finding, Loop, Pattern, Related, Severity, rule
from maplint_rules._words import counted


@rule("false-sharing", Severity.WARNING, speed=True, threshold=False)
def check(loop: Loop) -> Iterator[Finding]:
    line = loop.cpu.line_bytes
    for found in loop.false_sharing:
        store = found.store
        because = f"under `{found.schedule}`, " if found.schedule else ""
        yield Finding(
            store.place,
            f"{because}threads keep writing `{store.text}` {'at most' if found.at_most else 'only'} "
            f"{counted(found.apart, 'byte')} from another thread's store, so they share a {line}-byte cache line",
            help=_help(found, line),
            related=tuple(Related(each.place, f"`{each.text}` is written too") for each in found.others),
            impact=loop.weight * 50,
        )


def _help(found: FalseSharing, line: int) -> str:
    store = found.store
    if found.at_most:
        return f"keep `{store.name}` in a local array of each thread, or pad each thread's slice to {line} bytes"
    if store.stride.pattern is Pattern.UNIFORM and not found.schedule:
        return (
            f"build the value in a local and store it once, or pad each thread's part of `{store.name}` to {line} bytes"
        )
    if found.schedule:
        return f"use `schedule(static)`, or chunks that cover at least {line} bytes of `{store.name}`"
    return f"give each thread one block of `{store.name}`, at least {line} bytes long"
