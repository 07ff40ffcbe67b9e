"""Many parses see the same code. This makes one answer of them, the same in whatever order they ended."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping

from maplint.engine.cache import digest
from maplint.project.discovery import is_header
from maplint.results import INCOMPLETE, SEVERITIES, Diagnostic, FileResult, FunctionResult, Json, Outcome
from maplint.source import encode


def merge_files(outcomes: Iterable[Outcome]) -> list[FileResult]:
    """Each file once, with each function as the first parse that got through it saw it."""
    seen: dict[str, list[FileResult]] = defaultdict(list)
    for outcome in outcomes:
        for file in outcome.files:
            # A file's own parse goes first: it was read with the flags that were meant for it.
            seen[file.path].insert(0 if file is outcome.files[0] else len(seen[file.path]), file)
    return [_merge_file(seen[path]) for path in sorted(seen)]


def _merge_file(views: list[FileResult]) -> FileResult:
    functions: dict[tuple[int, str], FunctionResult] = {}
    skipped: dict[tuple[int, str], Json] = {}
    for view in reversed(views):
        functions |= {(function.line, function.name): function for function in view.functions}
        skipped |= {(row["line"], row["name"]): row for row in view.skipped}
    return views[0]._replace(
        functions=tuple(functions[key] for key in sorted(functions)),
        skipped=tuple(skipped[key] for key in sorted(skipped) if key not in functions),
    )


def cause(diagnostic: Diagnostic) -> Hashable:
    """Findings with one cause become one. Errors in a macro stay apart, since each use may be the one to mend."""
    if diagnostic.macro and diagnostic.severity != "error":
        return diagnostic.rule, diagnostic.place.path, diagnostic.macro
    if diagnostic.rule == INCOMPLETE:  # one a file, though each file that includes it may stumble elsewhere
        return diagnostic.rule, diagnostic.place.path
    return diagnostic.rule, *diagnostic.place[:3]


def merge_diagnostics(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    groups: dict[Hashable, list[Diagnostic]] = defaultdict(list)
    for diagnostic in diagnostics:
        groups[cause(diagnostic)].append(diagnostic)
    return [_merge_group(group) for group in groups.values()]


def _merge_group(group: list[Diagnostic]) -> Diagnostic:
    first = min(group, key=lambda each: (SEVERITIES.index(each.severity), each.place, -each.impact))
    related = {place: message for each in reversed(group) for place, message in each.related if each is not first}
    related |= {each.place: f"also in this use of `{each.macro}`" for each in group if each.macro}
    for place in (first.place, *(place for place, _ in first.related)):
        related.pop(place, None)
    return first._replace(
        related=(*first.related, *sorted(related.items())),
        impact=max(each.impact for each in group),
        # An edit is made once for all who share the code, so each of them must ask for it.
        fix=first.fix if all(each.fix == first.fix for each in group) else None,
    )


def is_outdone(diagnostic: Diagnostic, outcome: Outcome, merged: Mapping[str, FileResult]) -> bool:
    """Whether a finding tells of functions that its own parse left out, all of which another parse got through."""
    if diagnostic.rule != INCOMPLETE or not (file := merged.get(diagnostic.place.path)) or file.failure:
        return False
    left_out = {(row["line"], row["name"]) for view in outcome.files if view.path == file.path for row in view.skipped}
    return left_out.isdisjoint((row["line"], row["name"]) for row in file.skipped)


def merge_culprits(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    """One header that keeps the code of many files out makes one finding, in the first source among them."""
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
