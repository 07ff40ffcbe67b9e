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

The rule also fires for a `schedule` that deals out less than a cache line of a light loop at a time.
"""

from collections.abc import Iterator

from maplint.api import Finding, Loop, Severity, rule


@rule("false-sharing", Severity.WARNING)
def check(loop: Loop) -> Iterator[Finding]:
    line = loop.cpu.line_bytes
    for found in loop.sharings:
        store = found.store
        advice = (
            "build the value in a local and store it once, "
            f"or pad each thread's part of `{store.variable}` to {line} bytes"
        )
        if found.schedule and store.stride.step:
            advice = (
                f"in place of `{found.schedule}`, use chunks of at least {line // abs(store.stride.step)} iterations"
            )
        yield Finding(
            store.place,
            f"threads keep writing `{store.text}` only {found.apart} bytes apart, in one {line}-byte cache line",
            help=advice,
            impact=loop.weight * 50,
        )
