"""Each finding with its source line, its related places and its help."""

from maplint.output.escape import inert, paint, plural, visible
from maplint.output.lines import closing, headline, shown, where
from maplint.output.run import Run
from maplint.results import Diagnostic
from maplint.source import Place

_WIDEST = 120  # characters of a source line
_LEAD = 30  # of which these come before the place, in a line that is cut
_MAX_RELATED = 4


def render(run: Run) -> str:
    blocks = ["\n".join(_block(each, run)) + "\n" for each in shown(run)]
    return inert("\n".join([*blocks, *closing(run)]) + "\n")


def _block(diagnostic: Diagnostic, run: Run) -> list[str]:
    related = diagnostic.related[:_MAX_RELATED]
    gutter = max(3, *(len(str(place.line)) for place in [diagnostic.place, *(place for place, _ in related)])) + 1
    margin = " " * gutter

    def aside(label: str, text: str) -> str:
        return f"{margin} {paint(label + ':', 'help', run.color)} {visible(text)}"

    lines = [headline(diagnostic, run)]
    last: tuple[str, str] | None = None
    for place, message, mark in [(diagnostic.place, "", "^"), *((place, message, "-") for place, message in related)]:
        text, start, length = _excerpt(run.source(place.path).line(place.line), place)
        if place.path != (last[0] if last else place.path):
            lines.append(f"{margin} {paint(where(place, run), 'bold', run.color)}")
        if last != (last := (place.path, f"{place.line:>{gutter}} | {text}")):
            lines.append(f"{paint(f'{place.line:>{gutter}} |', 'dim', run.color)} {text}")
        underline = paint(mark * length, diagnostic.severity if mark == "^" else "note", run.color)
        lines.append(f"{margin} {paint('|', 'dim', run.color)} {' ' * start}{underline} {visible(message)}".rstrip())
    if more := len(diagnostic.related) - len(related):
        lines.append(f"{margin} and {plural(more, 'more place')}")
    if diagnostic.help:
        lines.append(aside("help", diagnostic.help))
    # Each place of a joined finding has edits of its own, but often the same words for them.
    for title, assumes in dict.fromkeys((fix.title, "; ".join(fix.assumes)) for fix in diagnostic.fixes):
        lines.append(aside("unsafe fix", f"{title}, assuming: {assumes}") if assumes else aside("fix", title))
    return lines


def _excerpt(line: str, place: Place) -> tuple[str, int, int]:
    """The part of a line that matters, and where the place starts in it and how long it is, in terminal cells."""
    start = min(place.column - 1, len(line))
    end = place.end_column - 1 if place.end_line == place.line else len(line.rstrip())
    if len(line) > _WIDEST:
        left = max(0, min(start - _LEAD, len(line) - _WIDEST))
        right = left + _WIDEST
        before, after = "..." * (left > 0), "..." * (right < len(line))
        line = before + line[left:right] + after
        start, end = start - left + len(before), min(end, right) - left + len(before)
    first, last = _cells(line[:start]), _cells(line[:end])
    return _shown(line).rstrip(), first, max(1, last - first)


def _shown(text: str) -> str:
    return visible(text.expandtabs(4))


def _cells(text: str) -> int:
    text = _shown(text)
    if text.isascii():
        return len(text)
    from unicodedata import category, east_asian_width

    return sum(0 if category(c) in ("Mn", "Me", "Cf") else 2 if east_asian_width(c) in "WF" else 1 for c in text)
