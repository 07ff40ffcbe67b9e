"""Narrows a report to the nests at some lines, and to some functions."""

from collections.abc import Callable, Collection, Iterator

from maplint.engine.linter import LintResult
from maplint.project import paths
from maplint.project.errors import UsageError
from maplint.results import Diagnostic, FileResult, FunctionResult, Json, Seen, loop_key
from maplint.source import Source


def narrowed(
    result: LintResult, lines: Collection[tuple[str, int]], names: Collection[str], source: Callable[[str], Source]
) -> LintResult:
    _check_names(result.files, names)
    for path, line in lines:
        if line > (count := source(path).line_count):
            raise UsageError(f"{paths.relative(path)}:{line}: the file ends at line {count}")
    files = []
    for file in result.files:
        parts = [_at_line(file, line) for path, line in lines if path == file.path]
        files.append(_joined(file, [*parts, _named(file, names)]))
    files = [each for each in files if each.functions or each.skipped or each.unread or each.failure]
    diagnostics = [each for each in result.diagnostics if any(_concerns(each, file) for file in files)]
    return result._replace(files=files, counted=files, diagnostics=diagnostics)


def _check_names(files: Collection[FileResult], names: Collection[str]) -> None:
    from difflib import get_close_matches

    if any(file.failure for file in files):  # it may have any function
        return
    known = {each.name for file in files for each in file.functions}
    known.update(each.name for file in files for each in file.unread)
    known.update(row["name"] for file in files for row in file.skipped)
    for name in names:
        if name not in known:
            hint = "".join(f"; did you mean `{each}`?" for each in get_close_matches(name, known, n=1))
            raise UsageError(f"--function: no kernel, and no function with a loop, is called `{name}`{hint}")


def _named(file: FileResult, names: Collection[str]) -> FileResult:
    functions = tuple(each for each in file.functions if each.name in names)
    extents = [row["extent"] for each in functions for row in each.rows]
    return file._replace(
        functions=functions,
        skipped=tuple(row for row in file.skipped if row["name"] in names),
        unread=tuple(each for each in file.unread if each.name in names or _in_any(extents, each.line)),
    )


def _at_line(file: FileResult, line: int) -> FileResult:
    """The whole nest that holds the line, or else its function. Code that was not read has only a start."""
    nothing = file._replace(functions=(), skipped=(), unread=())
    if unread := tuple(each for each in file.unread if each.line == line and not each.skipped):
        return nothing._replace(unread=unread)
    for function in file.functions:
        if function.row and _in_any([function.row["extent"]], line):
            nests = [each["extent"] for each in function.row["loops"] if _in_any([each["extent"]], line)]
            if function.kernel or not nests:
                return _named(file._replace(functions=(function,), skipped=()), [function.name])
            loops = [each for each in function.row["loops"] if _in_any(nests, each["line"])]
            return nothing._replace(functions=(function._replace(row=function.row | {"loops": loops}),))
    above = max((each.line for each in file.functions if each.line <= line), default=0)
    if skipped := [row for row in file.skipped if above < row["line"] <= line]:
        return _named(file, [skipped[-1]["name"]])
    if file.failure:
        return nothing
    starts = [each.line for each in file.seen if each.kind != "pragma"]
    hint = f"; the nearest is at line {min(starts, key=lambda each: abs(each - line))}" if starts else ""
    raise UsageError(f"{paths.relative(file.path)}:{line}: there is no loop or kernel here{hint}")


def _joined(file: FileResult, parts: list[FileResult]) -> FileResult:
    """What any of the parts holds, in the file's own order."""
    kept = {id(loop) for part in parts for each in part.functions for row in each.rows for loop in row["loops"]}
    chosen = {each[:2] for part in parts for each in part.functions}
    functions = [
        each._replace(row=each.row | {"loops": [loop for loop in each.row["loops"] if id(loop) in kept]})
        for each in file.functions
        if each.row and each[:2] in chosen
    ]
    return file._replace(
        functions=tuple(functions),
        skipped=tuple(row for row in file.skipped if any(row in part.skipped for part in parts)),
        unread=tuple(each for each in file.unread if any(each in part.unread for part in parts)),
        seen=tuple(site for each in functions for site in _sites(each)),
    )


def _sites(function: FunctionResult) -> Iterator[Seen]:
    yield Seen("kernel", function.line, 1, function.kernel)
    yield Seen("loop", function.line, 1, len(function.row["loops"]) if function.row else 0)


def _concerns(diagnostic: Diagnostic, file: FileResult) -> bool:
    rows = [row for each in file.functions for row in each.rows]
    loops = [loop for row in rows for loop in row["loops"]]
    if any(loop_key(file.path, loop["line"], loop["column"]) in diagnostic.loops for loop in loops):
        return True
    is_kernel = any(row["kernel"] and row["name"] == diagnostic.function for row in rows)
    extents = [loop["extent"] for loop in loops]
    return diagnostic.place.path == file.path and (is_kernel or _in_any(extents, diagnostic.place.line))


def _in_any(extents: Collection[Json], line: int) -> bool:
    return any("path" not in each and each["line"] <= line <= each["end_line"] for each in extents)
