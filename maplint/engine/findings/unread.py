"""The findings about kernels and pragmas that no parse has read, which only the merged results can show."""

from collections import defaultdict
from collections.abc import Iterator

from maplint.engine.cache.store import digest
from maplint.results import INCOMPLETE, Diagnostic, FileResult, Unread
from maplint.source import Place, encode

_MAX_RELATED = 10


def findings(file: FileResult) -> Iterator[Diagnostic]:
    """One for each cause."""
    causes: dict[str, list[Unread]] = defaultdict(list)
    for each in file.unread:
        if each.kind != "loop" and not each.skipped:
            causes[each.culprit or each.help].append(each)
    for cause, group in causes.items():
        first, *rest = sorted(group, key=lambda each: each.kind != "kernel")
        nouns = {each.kind for each in rest}
        noun = ("other " * (nouns == {first.kind})) + " or ".join(
            each + "s" * (len(rest) > 1) for each in sorted(nouns)
        )
        more = f" and {len(rest):,} {noun} were" if rest else " was"
        yield Diagnostic(
            INCOMPLETE,
            "note" if first.is_ruled_out and first.kind == "pragma" else "warning",
            _place(file, first),
            f"{_title(first)}{more} not read: {first.reason}",
            first.help,
            tuple((_place(file, each), f"{_title(each)} was not read: {each.reason}") for each in rest[:_MAX_RELATED]),
            impact=len(group),
            code=digest(encode(cause))[:16],
            culprit=first.culprit,
            unread=True,
        )


def _title(site: Unread) -> str:
    if site.kind == "pragma":
        return f"`{site.name}`"
    return f"kernel `{site.name}`" if site.name else "a kernel"


def _place(file: FileResult, site: Unread) -> Place:
    start = site.head or (site.line, site.column)
    return Place(file.path, *start, *start)
