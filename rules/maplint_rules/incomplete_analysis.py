"""Code that holds a loop or a kernel was left out, so the lack of findings there means nothing.

A compile error deletes code from the tree without a trace, so a function that one touches is skipped whole.

    void clear(float *a, int n) {
        for (int i = 0; i < n; i++)
            a[i] = 0 +;
    }

The finding points at the first cause, and names the flag or the header that would let the code in. Most often that is
`-I`, `-D`, or a `compile_commands.json`. Files that are left out for one cause share a finding.

    void clear(float *a, int n) {
        for (int i = 0; i < n; i++)
            a[i] = 0;
    }

It also reports a loop's pragma, or an array of a kernel or a parallel region, that the search for races gave up on,
and an access that only the solver could have kept within its known size. That is a note where the code was only too
complex.
A file gets one finding, with the other places in `related`.
"""

from collections.abc import Iterator

from maplint.api import File, Finding, Kernel, Loop, Place, Related, Severity, Threads, rule
from maplint_rules._words import counted

_MAX_RELATED = 10


@rule("incomplete-analysis", Severity.WARNING)
def check(subject: File | Loop | Kernel | Threads) -> Iterator[Finding]:
    if isinstance(subject, File):
        yield from _left_out(subject)
        return
    for each in subject.unchecked:
        advice = each.help or f"test it with {each.detector} or Oclgrind"
        severity = None if each.help else Severity.NOTE
        yield Finding(each.place, f"{each.what} was not checked: {each.reason}", advice, severity=severity)


def _left_out(file: File) -> Iterator[Finding]:
    path = file.source.path
    if file.failure:
        yield Finding(Place(path, 1, 1, 1, 1), f"this file was not analysed: {file.failure.reason}", file.failure.help)
    elif file.skipped:
        first, *rest = file.skipped
        more = f" and {counted(len(rest), 'other function')} were" if rest else " was"
        here = first.cause.path == path
        related = [] if here else [Related(first.cause, "the cause")]
        related += [Related(each.place, f"`{each.name}` was left out: {each.reason}") for each in rest[:_MAX_RELATED]]
        message = f"`{first.name}`{more} left out: {first.reason}"
        yield Finding(
            first.cause if here else first.place, message, first.help, tuple(related), impact=len(file.skipped)
        )
