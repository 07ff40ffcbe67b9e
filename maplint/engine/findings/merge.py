"""Merges the results of parses that saw the same code. The order in which they finished does not matter."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from operator import itemgetter

from maplint.engine.cache.store import digest
from maplint.project.discovery import is_header
from maplint.results import (
    INCOMPLETE,
    SEVERITIES,
    Diagnostic,
    FileResult,
    FunctionResult,
    Json,
    Outcome,
    Patch,
    Seen,
    Unread,
)
from maplint.source import Place, encode, suffixes


def merge_files(outcomes: Iterable[Outcome]) -> list[FileResult]:
    """Each file once, with each function and loop from the first parse that analysed it."""
    own: dict[str, list[FileResult]] = defaultdict(list)
    included: dict[str, list[FileResult]] = defaultdict(list)
    for outcome in outcomes:
        for file in outcome.files:
            (own if file is outcome.files[0] else included)[file.path].append(file)
    return [merge_file(own[path], included[path]) for path in sorted({*own, *included})]


def merge_file(own: list[FileResult], included: list[FileResult]) -> FileResult:
    """A file's own parses go first: they had the flags that were meant for it."""
    views = [*own, *included]
    functions: dict[tuple[int, str], FunctionResult] = {}
    skipped: dict[tuple[int, str], Json] = {}
    for view in views:
        for function in view.functions:
            key = function.line, function.name
            functions[key] = _merge_function(functions[key], function) if key in functions else function
        skipped = {_key(row): row for row in view.skipped} | skipped
    # Where one of a source's builds cannot be read, another that can does not make up for it.
    # A file of OpenCL that is put in front of others is like a header, and has no build of its own.
    is_part = is_header(views[0].path) or (included and views[0].path.endswith(suffixes.OPENCL))
    lost = set() if is_part else {_key(row) for view in own for row in view.skipped}
    return FileResult(
        views[0].path,
        tuple(functions[key] for key in sorted(functions)),
        tuple(skipped[key] for key in sorted(skipped) if key in lost or key not in functions),
        next((view.failure for view in own if view.failure), None),
        (),
        *merge_sites(views),
    )


def merge_sites(views: Sequence[FileResult]) -> tuple[tuple[Seen, ...], tuple[Unread, ...]]:
    """What any parse of a file has read, and what none has. An error in compiled code is the better reason."""
    if len(views) == 1 and not views[0].unread:
        return views[0].seen, ()
    seen = {each[:3]: each for each in sorted(each for view in views for each in view.seen)}
    unread: dict[Hashable, Unread] = {}
    for each in sorted((each for view in views for each in view.unread), key=lambda each: not each.skipped):
        if each[:3] not in seen:
            unread.setdefault(each[:3], each)
    return tuple(seen.values()), tuple(sorted(unread.values(), key=itemgetter(1, 2)))


def _key(skipped: Json) -> tuple[int, str]:
    return skipped["line"], skipped["name"]


def _merge_function(first: FunctionResult, other: FunctionResult) -> FunctionResult:
    """Other flags may switch on other loops."""
    first = first._replace(loops=max(first.loops, other.loops), held_back=max(first.held_back, other.held_back))
    if other.outlines:
        first = first._replace(outlines={**other.outlines, **first.outlines})
    if not first.row or not other.row:
        return first
    if "variant" in other.row:
        return _with_rows(first, other.rows)
    place = itemgetter("line", "column")
    known = set(map(place, first.row["loops"]))
    if not (more := [loop for loop in other.row["loops"] if place(loop) not in known]):
        return first
    numbered = {
        id(loop)
        for row in (first.row, other.row)
        for at, loop in enumerate(row["loops"], 1)
        if loop["site"] == f"{first.name}.{at}"
    }
    loops = [
        loop | {"site": f"{first.name}.{at}"} if id(loop) in numbered else loop  # a comment named the others
        for at, loop in enumerate(sorted([*first.row["loops"], *more], key=place), 1)
    ]
    return first._replace(row=first.row | {"loops": loops})


def _with_rows(kernel: FunctionResult, rows: Iterable[Json]) -> FunctionResult:
    """A kernel keeps a row for each variant in which it differs."""
    kept = [kernel.row or {}, *kernel.other_rows]
    for row in rows:
        if all(row | {"variant": ()} != each | {"variant": ()} for each in kept):
            kept.append(row)
    return kernel._replace(other_rows=kept[1:])


def cause(diagnostic: Diagnostic) -> Hashable:
    """Findings with one cause become one. Errors in a macro stay apart, since each use may be the one to fix."""
    if diagnostic.macro and diagnostic.severity != "error":
        return diagnostic.rule, diagnostic.place.path, diagnostic.macro
    if diagnostic.rule == INCOMPLETE:  # one a file, though each file that includes it may fail elsewhere
        return diagnostic.rule, diagnostic.place.path, diagnostic.unread and diagnostic.code
    return diagnostic.rule, *diagnostic.place[:3]


def merge_diagnostics(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    groups: dict[Hashable, list[Diagnostic]] = defaultdict(list)
    for diagnostic in diagnostics:
        groups[cause(diagnostic)].append(diagnostic)
    return [_merge_group(group) for group in groups.values()]


def _merge_group(group: list[Diagnostic]) -> Diagnostic:
    first = min(group, key=_precedence)
    related = {place: message for each in reversed(group) for place, message in each.related if each is not first}
    related |= {each.place: f"also in this use of `{each.macro}`" for each in group if each.macro}
    related |= {each.place: each.message for each in group if _is_partial(each)}
    for place in (first.place, *(place for place, _ in first.related)):
        related.pop(place, None)
    return first._replace(
        related=(*first.related, *sorted(related.items())),
        impact=max(each.impact for each in group),
        loops=tuple(dict.fromkeys(key for each in group for key in each.loops)),
        # The edit changes shared code, so every finding in the group must propose it.
        fix=_common_fix([each.fix for each in (first, *group)]),
    )


def _precedence(each: Diagnostic) -> tuple[int, bool, bool, Place, float]:
    return SEVERITIES.index(each.severity), _is_partial(each), bool(each.variant), each.place, -each.impact


def _is_partial(diagnostic: Diagnostic) -> bool:
    """Whether it is about a check that was given up in a function, which was not skipped."""
    return diagnostic.rule == INCOMPLETE and bool(diagnostic.function)


def _common_fix(fixes: list[Patch | None]) -> Patch | None:
    first, present = fixes[0], [fix for fix in fixes if fix]
    if not first or len(present) < len(fixes) or any(fix.edits != first.edits for fix in present):
        return None
    return first._replace(assumes=tuple(dict.fromkeys(each for fix in present for each in fix.assumes)))


class FixConsensus:
    """A fix changes the code for every parse that compiles it, so each of them must have asked for it."""

    def __init__(self, outcomes: Iterable[tuple[Outcome, Collection[str]]]) -> None:
        """Each outcome comes with the rules that were run for it."""
        self._views: dict[str, list[tuple[FileResult, Collection[str], dict[Hashable, Patch]]]] = defaultdict(list)
        for outcome, rules in outcomes:
            asked: dict[Hashable, Patch] = {each.fix.edits: each.fix for each in outcome.diagnostics if each.fix}
            for file in outcome.files[outcome.in_strings :] if outcome.parsed or outcome.inputs else ():
                self._views[file.path].append((file, rules, asked))

    def applied_to(self, diagnostic: Diagnostic) -> Diagnostic:
        if not diagnostic.fix or diagnostic.fix.in_string:  # the programs of the host have agreed already
            return diagnostic
        edits = diagnostic.fix.edits
        others = [
            asked.get(edits)
            for file, rules, asked in self._views[edits[0][0].path]
            if diagnostic.rule in rules and any(_compiles(file, place) for place, _ in edits)
        ]
        return diagnostic._replace(fix=_common_fix([diagnostic.fix, *others]))


def _compiles(file: FileResult, place: Place) -> bool:
    return not any(first < place.line and place.end_line <= last for first, last in file.inactive)


def is_superseded(diagnostic: Diagnostic, outcome: Outcome, merged: Mapping[str, FileResult]) -> bool:
    """Whether a finding is about skipped functions, all of which another parse analysed."""
    file = merged.get(diagnostic.place.path)
    if diagnostic.rule != INCOMPLETE or _is_partial(diagnostic) or not file or file.failure:
        return False
    left_out = {_key(row) for view in outcome.files if view.path == file.path for row in view.skipped}
    return left_out.isdisjoint(map(_key, file.skipped))


def merge_culprits(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    """A header that makes several files skip code gives one finding, in the first source among them."""
    groups: dict[str, list[Diagnostic]] = defaultdict(list)
    for each in sorted(diagnostics, key=lambda each: (is_header(each.place.path), each.place)):
        groups[each.culprit].append(each)
    merged = groups.pop("", [])
    for first, *rest in groups.values():
        files = f"{len(rest)} other file" + "s" * (len(rest) > 1)
        merged.append(
            first._replace(
                message=first.message + f"; the same cause keeps out code in {files}" * bool(rest),
                related=(*first.related, *((each.place, each.message) for each in rest)),
                impact=first.impact + sum(each.impact for each in rest),
            )
        )
    return merged


def with_fingerprints(diagnostics: Iterable[Diagnostic], name_of: Callable[[str], str]) -> list[Diagnostic]:
    """A fingerprint holds no line number. Copies of one finding in one function are numbered from the top."""
    copies = Counter[str]()
    result = []
    for each in sorted(diagnostics, key=lambda each: (each.place, each.rule)):
        identity = "\0".join((each.rule, name_of(each.place.path), each.function, each.code))
        copies[identity] += 1
        result.append(each._replace(fingerprint=digest(encode(f"{identity}\0{copies[identity]}"))[:16]))
    return result
