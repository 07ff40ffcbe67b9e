"""Combines the outcomes of a file's variants into one, in which each finding stands once and names its variant."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from functools import reduce
from itertools import chain
from typing import NamedTuple

from maplint.engine.findings import merge
from maplint.results import SEVERITIES, Diagnostic, FileResult, Includes, Lookups, Outcome, Unread

_Lines = tuple[tuple[int, int], ...]


class Variant(NamedTuple):
    flags: tuple[str, ...] = ()  # those that it adds to the file's own
    is_guessed: bool = False  # maplint chose it, and not the settings

    @property
    def macros(self) -> tuple[str, ...]:
        """As the setting `variants` spells them. A macro that is defined as its own name has an unknown value."""
        parts = (flag.removeprefix("-D").partition("=") for flag in self.flags)
        return tuple(name if value == name else name + equals + value for name, equals, value in parts)

    @property
    def title(self) -> str:
        return "`" + " ".join(each if each.startswith("-") else f"-D{each}" for each in self.macros) + "`"


def combine(parses: Sequence[tuple[Variant, Outcome]], rules: Collection[str], has_flags: bool) -> Outcome:
    """`has_flags` says that the user's own flags are known, so that a guessed variant departs from them."""
    outcomes = [outcome for _, outcome in parses]
    if len(parses) == 1 and not parses[0][0].flags:
        return outcomes[0]
    views: dict[str, list[FileResult]] = defaultdict(list)
    for variant, outcome in parses:
        for file in outcome.files:
            views[file.path].append(_with_labelled_rows(file, variant))
    is_guessed = any(variant.is_guessed for variant, _ in parses)
    files = {path: _file(each, is_guessed) for path, each in views.items()}
    consensus = merge.FixConsensus((outcome, rules) for outcome in outcomes)
    found = (
        _labelled(consensus.applied_to(each), variant, has_flags)
        for variant, outcome in parses
        for each in outcome.diagnostics
        if not merge.is_superseded(each, outcome, files)
    )
    return with_dependencies(parses)._replace(files=tuple(files.values()), diagnostics=tuple(_each_once(found)))


def with_dependencies(parses: Sequence[tuple[Variant, Outcome]]) -> Outcome:
    """The first outcome, with all that any of them depends on, asks or answers."""
    outcomes = [outcome for _, outcome in parses]
    names, folders, computed = zip(*(each.lookups for each in outcomes), strict=True)
    included, searched, embeds = zip(*(each.includes for each in outcomes), strict=True)
    return outcomes[0]._replace(
        inputs=_union([each.inputs for each in outcomes]),
        probes=_union([each.probes for each in outcomes]),
        errors=_union([each.errors for each in outcomes]),
        lookups=Lookups(_union(names), _union(folders), any(computed)),
        includes=Includes(_union(included), _union(searched), any(embeds)),
        needs=tuple(key._replace(variant=variant.flags) for variant, each in parses for key in each.needs),
        answers=tuple(
            (key._replace(variant=variant.flags), text) for variant, each in parses for key, text in each.answers
        ),
    )


def with_advice(site: Unread, flags_for: Callable[[int, int], tuple[str, ...] | None], is_listed: bool) -> Unread:
    """`is_listed` says that the settings list the variants."""
    if site.kind == "loop" or site.skipped or (flags := flags_for(*site.head or (site.line, site.column))) == ():
        return site
    if flags is None:
        cause = "it is for another platform or compiler, or a `#define` or an `#error` rules it out"
        return site._replace(help=f"no -D selects it, since {cause}: pass that build's flags", is_ruled_out=True)
    if is_listed:
        return site._replace(help=f"add a variant with {Variant(flags).title} to the setting `variants`")
    return site._replace(help=f"pass {Variant(flags).title}, or list that variant in the setting `variants`")


def _union(lists: Sequence[Sequence[str]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(chain(*lists)))


def _with_labelled_rows(file: FileResult, variant: Variant) -> FileResult:
    label = {"variant": list(variant.macros)}
    functions = (each._replace(row=each.row | label) if each.kernel and each.row else each for each in file.functions)
    return file._replace(functions=tuple(functions))


def _file(views: list[FileResult], is_guessed: bool) -> FileResult:
    """A guessed variant may be no real build, so it is no loss if a function that another has read fails in it."""
    if is_guessed:
        read = {(each.line, each.name) for view in views for each in view.functions}
        for number, view in enumerate(views[1:], 1):
            if any((row["line"], row["name"]) in read for row in view.skipped):  # so no finding tells of the error
                views[number] = view._replace(unread=tuple(each for each in view.unread if not each.skipped))
    merged = merge.merge_file([], views) if is_guessed else merge.merge_file(views, [])
    return merged._replace(inactive=reduce(_common_lines, (view.inactive for view in views)))


def _common_lines(first: _Lines, second: _Lines) -> _Lines:
    overlaps = ((max(one[0], other[0]), min(one[1], other[1])) for one in first for other in second)
    return tuple((start, end) for start, end in overlaps if start < end)


def _labelled(diagnostic: Diagnostic, variant: Variant, has_flags: bool) -> Diagnostic:
    if not variant.flags:
        return diagnostic
    is_gcc = variant.flags == ("-U__clang__",)  # which the flags may well describe
    departs = ", unlike the one that the flags describe" * (variant.is_guessed and has_flags and not is_gcc)
    return diagnostic._replace(
        message=f"{diagnostic.message}; this is in a build with {variant.title}{departs}",
        severity="warning" if variant.is_guessed and diagnostic.severity == "error" else diagnostic.severity,
        variant=variant.macros,
    )


def _each_once(diagnostics: Iterator[Diagnostic]) -> Iterator[Diagnostic]:
    """Of those at one place, what the first variant says, unless a later one finds it worse."""
    first: dict[Hashable, Diagnostic] = {}
    for each in sorted(diagnostics, key=lambda each: SEVERITIES.index(each.severity)):
        if first.setdefault((each.rule, each.place), each).variant == each.variant:
            yield each
