"""What the page is given. It reads a line for each site at once, and unpacks the details of one when it is chosen."""

import json
import os
import zlib
from base64 import b64encode
from collections import defaultdict
from collections.abc import Sequence

from maplint.output.escape import visible_line
from maplint.output.html import fixes
from maplint.output.html.sites import Site, sites_of
from maplint.output.json import findings as finding_rows
from maplint.output.report import rows_with_path
from maplint.output.run import Run
from maplint.output.text import access_cost, cost_steps, uniformity
from maplint.results import COLD, Diagnostic, FileResult, Json
from maplint.source import suffixes

_SITES_IN_A_PACK = 32


def page_data(report: Json, run: Run, results: Sequence[FileResult], options: Sequence[str]) -> Json:
    findings = [_finding(*each, run, options) for each in zip(finding_rows(run), run.diagnostics, strict=True)]
    sites = sites_of(report, findings, run, results)
    names = {site.home or site.place["path"] for site in sites}
    names.update(row["path"] for row in rows_with_path([*(site.facts for site in sites), findings]))
    packs = [sites[start : start + _SITES_IN_A_PACK] for start in range(0, len(sites), _SITES_IN_A_PACK)]
    return {
        "files": len(report["files"]),
        "cold": COLD,
        "findings": findings,
        "sites": list(map(_summary, sites)),
        "pack_size": _SITES_IN_A_PACK,
        "packs": [_packed(list(map(_details, pack))) for pack in packs],
        "sources": [[name, _lines(name, run)] for name in sorted(names)],
    }


def _finding(row: Json, diagnostic: Diagnostic, run: Run, options: Sequence[str]) -> Json:
    return {
        **{key: value for key, value in row.items() if key not in ("fix", "parts")},
        "fixes": [fixes.preview(diagnostic.rule, fix, run, options) for fix in diagnostic.fixes],
        "speed": diagnostic.speed,
        "request": json.loads(diagnostic.request or "null"),
    }


def _summary(site: Site) -> Json:
    facts = site.facts
    summary = {key: getattr(site, key) for key in ("kind", "name", "place", "findings", "related")}
    if not site.function:
        return summary | facts
    summary |= {
        "function": site.function["name"],
        "variant": site.function.get("variant", []),
        "inKernel": site.function["kernel"],
        "onDevice": site.function["kernel"] or site.home.endswith((*suffixes.OPENCL, *suffixes.HOSTS_ONLY)),
        "home": site.home,
        "extent": site.extent,
        "strides": facts["strides"],
        "words": " ".join(sorted({each[key] or "" for each in facts["accesses"] for key in ("name", "pattern")})),
    }
    if site.kind == "kernel":
        return summary | {"diverges": any(each["divergent"] for each in facts["branches"])}
    carries = defaultdict[str, set[str]](set)
    for each in facts["dependences"]:
        carries[each["certainty"]].add(each["kind"])
    return summary | {
        **{key: facts[key] for key in ("depth", "share", "gain", "compiler")},
        "estimate": None if summary["onDevice"] else facts["estimated_share"],
        "verdict": facts["vectorizable"],
        "limit": facts["max_safe_length"],
        "speedup": facts["cost"] and facts["cost"]["speedup"],
        "carries": {certainty: sorted(kinds) for certainty, kinds in carries.items()},
    }


def _details(site: Site) -> Json:
    """The site's row, with the text report's words for the derived values."""
    facts = site.facts
    if site.kind == "loop":
        return {"loop": {**facts, "steps": facts["cost"] and list(cost_steps(facts["cost"]))}}
    if site.kind != "kernel":
        return {}
    accesses = [{**each, "cost": access_cost(each)} for each in facts["accesses"]]
    told = {key: [{**each, "uniformity": uniformity(each)} for each in facts[key]] for key in ("branches", "values")}
    return {"kernel": {**facts, **told, "accesses": accesses}}


def _packed(value: list[Json]) -> str:
    return b64encode(zlib.compress(json.dumps(value, separators=(",", ":")).encode())).decode()


def _lines(name: str, run: Run) -> list[str]:
    """Each character keeps its column, and none can change the direction of the text."""
    source = run.source(os.path.realpath(name))
    return [visible_line(source.line(number)) for number in range(1, source.line_count + 1)]
