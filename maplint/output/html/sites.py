"""The rows of the page: each loop, kernel and piece of unread code, with the findings that concern it."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from maplint.output.run import Run
from maplint.results import INCOMPLETE, Diagnostic, FileResult, Json

_Start = tuple[str, int, int]


@dataclass(eq=False)
class Site:
    """A `code` row holds findings outside any loop or kernel, so that every finding has a row."""

    kind: Literal["loop", "kernel", "unread", "code"]
    name: str
    place: Json
    facts: Json = field(default_factory=dict)
    function: Json = field(default_factory=dict)  # of a loop or a kernel
    home: str = ""  # the file of its function, and so of each place in it that names none
    findings: list[int] = field(default_factory=list)  # their indices; each is in one row, so that the counts add up
    related: list[int] = field(default_factory=list)  # those of other rows that concern this one too

    @property
    def extent(self) -> Json:
        return {"path": self.home, **(self.facts if self.kind == "loop" else self.function)["extent"]}

    @property
    def takes_findings(self) -> bool:
        """The findings of a kernel's loop belong to the kernel."""
        return self.kind == "kernel" or (self.kind == "loop" and not self.function["kernel"])


def sites_of(report: Json, findings: Sequence[Json], run: Run, results: Sequence[FileResult]) -> list[Site]:
    sites = [
        site
        for file, result in zip(report["files"], results, strict=True)
        for site in (*_analysed(file), *_unread(file, result))
    ]
    owners = _Owners(sites, run)
    strays: dict[tuple[str, str | int], Site] = {}
    for index, (finding, diagnostic) in enumerate(zip(findings, run.diagnostics, strict=True)):
        owner, *others = owners.of(finding, diagnostic) or [
            strays.setdefault(
                (finding["path"], diagnostic.function or finding["line"]),
                Site("code", diagnostic.function, _place(finding, "")),
            )
        ]
        owner.findings.append(index)
        for site in others:
            site.related.append(index)
    return sorted([*sites, *strays.values()], key=lambda site: (site.home or site.place["path"], _line(site)))


def _line(site: Site) -> int:
    """A function's rows stay together, and in their order."""
    return int((site.function or site.place)["line"])


def _place(row: Json, home: str) -> Json:
    return {"path": row.get("path", home), **{key: row[key] for key in ("line", "column", "end_line", "end_column")}}


def _analysed(file: Json) -> Iterator[Site]:
    home = file["path"]
    for function in file["functions"]:
        if function["kernel"]:
            yield Site("kernel", function["name"], _place(function, home), function["work_items"], function, home)
        for loop in function["loops"]:
            yield Site("loop", loop["site"], _place(loop, home), loop, function, home)


def _unread(file: Json, result: FileResult) -> Iterator[Site]:
    """Each has the count of the loops and kernels in it, and these add up to the report's `coverage`."""

    def site(name: str, row: Json, kinds: Sequence[str] = ()) -> Site:
        facts = {"reason": row["reason"], "remedy": row["remedy"], "unread": Counter(kinds)}
        cause = {"cause": _place(row["cause"], file["path"])} if "cause" in row else {}
        return Site("unread", name, _place(row, file["path"]), facts | cause)

    whole = {"line": 1, "column": 1, "end_line": 1, "end_column": 1, "reason": file["failure"], "remedy": ""}
    holders = [site("", whole)] if file["failure"] else []
    holders += [site(row["name"], row) for row in sorted(file["skipped"], key=lambda row: row["line"])]
    lines = [each.place["line"] for each in holders]
    for each in result.unread:
        if each.skipped and each.kind != "pragma" and holders:
            holders[max(0, bisect_right(lines, each.line) - 1)].facts["unread"][each.kind] += 1
    yield from holders
    yield from (site(row["name"], row, [row["kind"]]) for row in file["unread"])


class _Owners:
    def __init__(self, sites: Sequence[Site], run: Run) -> None:
        self._name = run.name
        self._in_file: dict[str, list[Site]] = defaultdict(list)
        self._unread: dict[str, list[Site]] = defaultdict(list)
        self._at: dict[_Start, list[Site]] = defaultdict(list)
        self._naming: dict[_Start, dict[Site, None]] = defaultdict(dict)
        for site in sites:
            if site.kind == "unread":
                self._unread[site.place["path"]].append(site)
            elif site.takes_findings:
                self._in_file[site.place["path"]].append(site)
                self._at[_start(site.place)].append(site)
                for place in _places(site):
                    self._naming[_start({"path": site.home, **place})][site] = None

    def of(self, finding: Json, diagnostic: Diagnostic) -> list[Site]:
        """The sites of a finding, which may lie in a callee. The first is the one that counts it."""
        if finding["rule"] == INCOMPLETE and not diagnostic.function:
            nearest = sorted(self._unread[finding["path"]], key=lambda site: abs(_line(site) - finding["line"]))
            return nearest[:1] + [site for site in nearest[1:] if site.facts["reason"] in finding["message"]]
        innermost = {id(site.function): site for site in self._naming.get(_start(finding), ())}
        sites = (
            self._loops(finding, diagnostic)
            or list(innermost.values())
            or next(filter(None, map(self._around, [finding, *finding["related"]])), [])
        )
        variant = finding["variant"]
        return sorted(sites, key=lambda site: (site.kind != "kernel", site.function.get("variant", []) != variant))

    def _loops(self, finding: Json, diagnostic: Diagnostic) -> list[Site]:
        """Those that the rule judged, with the one that it points at first. A macro may put several at one place."""

        def is_quoted(site: Site) -> bool:
            return any(f"`{each['text']}`" in finding["message"] for each in site.facts["accesses"])

        keys = (key.rsplit(":", 2) for key in diagnostic.loops)
        found = (self._at.get((self._name(path), int(line), int(column))) for path, line, column in keys)
        sites = [max(reversed(each), key=is_quoted) for each in found if each]
        return sorted(sites, key=lambda site: _start(site.place) != _start(finding))

    def _around(self, place: Json) -> list[Site]:
        """The innermost site that holds a place, in each variant."""
        holding = (site for site in self._in_file[place["path"]] if _holds(site.extent, place))
        return list({id(site.function): site for site in holding}.values())


def _start(place: Json) -> _Start:
    return place["path"], place["line"], place["column"]


def _places(site: Site) -> Iterator[Json]:
    yield site.place
    yield from site.facts["accesses"]
    yield from (each["sink"] for each in site.facts["dependences"]) if site.kind == "loop" else site.facts["branches"]


def _holds(outer: Json, inner: Json) -> bool:
    start, end = (outer["line"], outer["column"]), (outer["end_line"], outer["end_column"])
    return start <= (inner["line"], inner["column"]) < end
