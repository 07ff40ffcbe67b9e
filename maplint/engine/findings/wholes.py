"""Prints the parts of one whole, such as the variables that race under one pragma, as one finding.

This is the last step, so ignore comments, baselines and `--fix` still see each part by itself.
"""

from collections.abc import Hashable, Iterable

from maplint.results import Diagnostic
from maplint.source import Place


def join(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    """They come worst first, so the worst part leads."""
    wholes: dict[Hashable, list[Diagnostic]] = {}
    for number, each in enumerate(diagnostics):
        wholes.setdefault(_whole(each) or number, []).append(each)
    return [_joined(*parts) for parts in wholes.values()]


def _whole(found: Diagnostic) -> Hashable:
    """The same note on the same text, in copies of a loop in one function, is said once. A profile tells them apart."""
    if found.whole:
        return found.rule, found.whole
    is_repeatable = found.speed and found.severity == "note" and found.function and found.measured_share is None
    return (found.rule, found.place.path, found.function, found.code, found.message) if is_repeatable else None


def _joined(first: Diagnostic, *rest: Diagnostic) -> Diagnostic:
    if not rest:
        return first
    parts = first, *rest
    names = dict.fromkeys(f"`{each.name}`" for each in rest if each.name != first.name)
    related: dict[Place, str] = {}
    for each in rest:
        message = "the same here" if each.message == first.message else each.message
        related[each.place] = f"{each.severity}: " * (each.severity != first.severity) + message
    for place, message in (pair for each in parts for pair in each.related if pair[0] != first.place):
        related.setdefault(place, message)
    return first._replace(
        message=first.message + f"; see also {', '.join(names)}" * bool(names),
        help="; ".join(dict.fromkeys(each.help for each in (parts if first.whole else [first]) if each.help)),
        related=tuple(related.items()),
        parts=parts,
    )
