"""Adds to the report's loops what only the whole run knows: their shares, and what became of their findings."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from maplint.engine.linter import LintResult
from maplint.project import paths
from maplint.results import COLD, Diagnostic, Json, loop_key


def complete(result: LintResult) -> None:
    """Changes the rows in place."""
    loops = list(_loops(result))
    total = sum(loop["cycles"] or 0 for _, loop in loops if loop["depth"] == 1)
    found, cold, silenced = map(_by_loop, (result.diagnostics, result.cold, result.silenced))
    for path, loop in loops:
        key, cycles = loop_key(paths.real(loop.get("path", path)), loop["line"], loop["column"]), loop.pop("cycles")
        loop["share"] = share = result.shares.get(key)
        loop["estimated_share"] = None if cycles is None or not total else float(f"{min(1, cycles / total):.4g}")
        loop["gain"] = max((each.gain for each in found[key] if each.gain), default=None)
        loop["rules"] = list(dict.fromkeys(each.rule for each in found[key]))
        reason = f"the loop takes {share or 0:.1%} of the profile, less than {COLD:.0%}"
        loop["held_back"] += (_held_back(each, path, reason) for each in cold[key])
        loop["held_back"] += (_held_back(each, path, "a comment silences it") for each in silenced[key])
        loop["improvable"] = any(each.speed for each in (*found[key], *cold[key], *silenced[key]))


def _loops(result: LintResult) -> Iterator[tuple[str, Json]]:
    for file in result.files:
        rows = (row for function in file.functions for row in function.rows)
        yield from ((file.path, loop) for row in rows for loop in row["loops"])


def _by_loop(diagnostics: Iterable[Diagnostic]) -> dict[str, list[Diagnostic]]:
    found = defaultdict[str, list[Diagnostic]](list)
    for each in {(each.rule, each.place): each for each in diagnostics}.values():
        for key in each.loops:
            found[key].append(each)
    return found


def _held_back(diagnostic: Diagnostic, path: str, reason: str) -> Json:
    place = {key: value for key, value in diagnostic.place._asdict().items() if value != path}
    figures = {"cycles_lost": round(diagnostic.impact), "baseline": None}
    return {"rule": diagnostic.rule, **place, "message": diagnostic.message, **figures, "reason": reason}
