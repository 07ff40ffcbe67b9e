"""What the formats for a terminal or a log share: which findings they show, a headline for each, and the totals."""

from collections import Counter
from itertools import count

from maplint.output.escape import paint, plural, visible
from maplint.output.run import Run
from maplint.results import SEVERITIES, Coverage, Diagnostic
from maplint.source import Place

MOST_NOTES = 20


def shown(run: Run) -> list[Diagnostic]:
    notes = count(1)
    return [each for each in run.diagnostics if each.severity != "note" or run.all_notes or next(notes) <= MOST_NOTES]


def where(place: Place, run: Run) -> str:
    return f"{visible(run.name(place.path))}:{place.line}:{place.column}"


def headline(diagnostic: Diagnostic, run: Run) -> str:
    place = paint(where(diagnostic.place, run) + ":", "bold", run.color)
    severity = paint(diagnostic.severity + ":", diagnostic.severity, run.color)
    share = "" if diagnostic.measured_share is None else f" ({diagnostic.measured_share:.0%} of the profile)"
    return f"{place} {severity} {visible(diagnostic.message)}{share} {paint(f'[{diagnostic.rule}]', 'dim', run.color)}"


def closing(run: Run) -> list[str]:
    """What was left out, what can be fixed, and the line that counts everything."""
    lines = []
    if hidden := len(run.diagnostics) - len(shown(run)):
        lines.append(f"{plural(hidden, 'more note')} of less impact; --all-notes shows them.")
    fixes = Counter(bool(fix.assumes) for each in run.diagnostics for fix in each.fixes)
    ways = {False: "--fix", True: "--fix --unsafe-fixes"}
    if offers := [f"{fixes[unsafe]:,} with {way}" for unsafe, way in ways.items() if fixes[unsafe]]:
        lines.append(f"Can be fixed: {', '.join(offers)}.")
    return [*lines, summary(run)]


def unread(coverage: Coverage) -> str:
    counts = [
        plural(n, noun) for n, noun in ((coverage.loops_unread, "loop"), (coverage.kernels_unread, "kernel")) if n
    ]
    return " and ".join(counts) + " unread" * bool(counts)


def summary(run: Run) -> str:
    totals, levels = run.totals, Counter(each.severity for each in run.diagnostics)
    loops, kernels = totals.loops + run.coverage.loops_unread, totals.kernels + run.coverage.kernels_unread
    seen = f"{plural(totals.files, 'file')}, {plural(loops, 'loop')}, {plural(kernels, 'kernel')}"
    found = [paint(plural(levels[level], level), level, run.color) for level in SEVERITIES if levels[level]]
    others = (totals.fixed, "fixed"), (totals.baselined, "in the baseline"), (totals.held_back, "held back as minor")
    asides = [*filter(None, [unread(run.coverage)]), *(f"{n:,} {what}" for n, what in others if n)]
    return f"{seen}: {', '.join(found) or 'no findings'}" + (f" ({', '.join(asides)})" if asides else "")
