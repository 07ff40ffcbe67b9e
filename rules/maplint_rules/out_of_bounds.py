"""A subscript leaves its array, its row or its buffer.

It is an error where the size is known: from a declaration, an allocation in the function, the callers in the same file,
or the host of a kernel. Accesses in the loops of C, and all those of a kernel, are checked.

    float table[100];
    void clear(void) {
        for (int i = 0; i <= 100; i++)
            table[i] = 0;
    }

Correct the bound, the subscript or the size:

    float table[100];
    void clear(void) {
        for (int i = 0; i < 100; i++)
            table[i] = 0;
    }

It is a warning, which states its condition, in four cases:

- Only a kernel's guard shows the size. After `if (i < n)`, `v[i]` shows that `v` has `n` elements, so `v[i + 1]` passes
  the end, and so does a `v[i]` outside the guard, or under `i <= n`.
- A constant subscript is under a test of the program's state, as in `if (s->channels == 2) s->gain[1] = 0`. A build
  that declares one channel may never run it.
- The function's own test against a constant lets one too many through, as `i < n && i <= 100` does before `table[i]`.
- In a kernel, the size of the array or of the group is a macro's `#ifndef` default, and the subscript does not follow
  that macro. The host may pass another value.

A walk such as `m[r][i]` that goes on through whole rows, and stays in `m`, is a note. The accesses to one fixed
element make one finding, and so do those under one guard that is off by one.

An overrun that some values of the unknown arguments or some launch would avoid is not reported, and neither is a
subscript that comes from data. These are left alone too: a walk over a whole array from its first row, an array that
ends a struct behind a pointer, a buffer whose subscripts show a halo or padded rows, and `starts[i + 1]` in a table of
integers. Where the solver gives up on an access that may leave a known size, `incomplete-analysis` has a note.
"""

from collections.abc import Iterable, Iterator

from maplint.api import Evidence, Finding, Kernel, Loop, Overrun, Related, Severity, rule

_SHOWN = {
    Evidence.DECLARATION: "it is declared here",
    Evidence.ALLOCATION: "it is allocated here",
    Evidence.CALLER: "in this call",
    Evidence.HOST: "in this launch",
    Evidence.GUARD: "the guard fits this access",
    Evidence.LOOSE_GUARD: "this guard lets it through",
    Evidence.MISSING_GUARD: "this access has the guard",
}


@rule("out-of-bounds", Severity.ERROR)
def check(code: Loop | Kernel) -> Iterator[Finding]:
    for found, *rest in _by_cause(code.overruns):
        is_proven = found.evidence not in (Evidence.GUARD, Evidence.LOOSE_GUARD, Evidence.MISSING_GUARD)
        message, advice = _proven(found) if is_proven else _suspected(found)
        severity = Severity.ERROR if is_proven and not found.condition else Severity.WARNING
        shown = [Related(found.shown_by.place, _SHOWN[found.evidence])] if found.shown_by else []
        yield Finding(
            found.access.place,
            message,
            help=advice,
            related=(*shown, *(Related(each.access.place, f"so is `{each.access.text}`") for each in rest)),
            severity=Severity.NOTE if found.walks_rows else severity,
        )


def _by_cause(overruns: Iterable[Overrun]) -> Iterable[list[Overrun]]:
    """Those that one guard lets through together, and those of one fixed element."""
    causes: dict[object, list[Overrun]] = {}
    for number, each in enumerate(overruns):
        cause: object = number
        if each.evidence is Evidence.LOOSE_GUARD:
            cause = each.shown_by and each.shown_by.place
        elif each.element is not None and each.shown_by:
            cause = each.shown_by.place, each.whole, each.element, each.condition, each.walks_rows
        causes.setdefault(cause or number, []).append(each)
    return causes.values()


def _proven(found: Overrun) -> tuple[str, str]:
    whole = f"`{found.whole}`" if found.whole else "its object"
    condition = f", if {found.condition}" if found.condition else ""
    if found.before:
        return (
            f"`{found.access.text}` is before the start of {whole}{condition}: {found.witness}",
            "start later, or test the subscript first",
        )
    if found.walks_rows:
        return (
            f"`{found.access.text}` runs on from {whole} into later rows, which C leaves undefined: {found.witness}",
            "if that is meant, walk with a pointer to the elements",
        )
    size = f", which has {found.size}" if found.size else ""
    return (
        f"`{found.access.text}` is past the end of {whole}{size}{condition}: {found.witness}",
        "stop earlier, test the subscript first, or make room for it",
    )


def _suspected(found: Overrun) -> tuple[str, str]:
    text, whole, size = found.access.text, found.whole, found.size
    end = f"after `{size}` rows" if found.counts_rows else f"at `{size}`"
    if found.before:
        return (
            f"`{text}` is before the start of `{whole}`, unless the launch has a global offset: {found.witness}",
            "guard the lower end too, or clamp the subscript",
        )
    if found.evidence is Evidence.LOOSE_GUARD:
        return (
            f"`{text}` is past the end of `{whole}` if that ends {end}, as the guard suggests, "
            f"and the launch is rounded up: {found.witness}",
            f"make the guard stop the work-item whose id is `{size}` too",
        )
    if found.evidence is Evidence.MISSING_GUARD:
        return (
            f"`{text}` lacks the guard against `{size}`, so it is past the end of `{whole}` "
            f"if the launch is rounded up and the buffer is not: {found.witness}",
            "move it under the guard",
        )
    return (
        f"`{text}` is past the end of `{whole}` if that ends {end}, as the guard suggests: {found.witness}",
        f"test this subscript against `{size}`, or clamp it",
    )
