"""Holds the sites of a file's text against what one parse made of them, and says why any was not read."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from maplint.frontend.lex.files import Text
from maplint.frontend.lex.macros import Macros
from maplint.frontend.lex.sites import Site, sites, unused_definitions
from maplint.project.discovery import is_header
from maplint.results import Seen, SiteKind, Unread
from maplint.source import decode

Sites = tuple[tuple[Seen, ...], tuple[Unread, ...]]


class Definition(NamedTuple):
    """A function that the parse found in the text, with what was analysed of it."""

    start: int
    end: int
    kernels: int = 0
    loops: int = 0
    skipped: bool = False


class Reading(NamedTuple):
    """What one parse made of a text."""

    definitions: Sequence[Definition] = ()
    inactive: Sequence[tuple[int, int]] = ()
    has_skipped: bool = False  # if so, an error may have removed a function from `definitions`


def of(text: Text, macros: Macros, reading: Reading) -> Sites:
    definitions = sorted(reading.definitions, key=lambda each: (each.start, each.end, each.skipped))
    held: dict[tuple[int, int], list[Site]] = defaultdict(list)
    unread = []
    for site in sites(text, macros):
        after = bisect_right(definitions, site.start, key=lambda each: each.start)
        around = definitions[after - 1] if after and site.start < definitions[after - 1].end else None
        if (
            around
            and site.kind == "kernel"
            and not site.is_macro
            and b"{" in text.statements[around.start : site.start]
        ):
            around = None  # inside a function of the host, as the argument of a macro
        if any(start <= site.start < end for start, end in reading.inactive):
            unread.append(_inactive(text, site))
        elif around and not around.skipped:
            held[around[:2]].append(site)
        elif around or reading.has_skipped:
            unread.append(_unread(text, site, "it has an error", "fix the error")._replace(skipped=True))
        elif site.is_macro or site.kind == "pragma":  # in this build it makes no function, or governs none
            held[site.start, site.start].append(site)
        else:
            advice = "if a macro discards it or makes a string of it, move it to a `.cl` file"
            unread.append(_unread(text, site, "the compiler does not take it for code", advice))
    for site in () if is_header(text.path) else unused_definitions(text, macros):
        unread.append(_unread(text, site, "nothing expands the macro", "lint the file that uses it, or delete it"))
    return tuple(_seen(text, definitions, held)), tuple(unread)


def unparsed(text: Text, reason: str, advice: str, *, skipped: bool = False) -> tuple[Unread, ...]:
    """All the sites of a text that no parse has read."""
    found = sites(text, Macros([text], []))
    return tuple(_unread(text, site, reason, advice)._replace(skipped=skipped) for site in found)


def compiled_out(text: Text) -> tuple[Unread, ...]:
    """All the sites of a header in which no parse of an includer has found a function to analyse."""
    return tuple(_inactive(text, site) for site in sites(text, Macros([text], [])))


def _seen(text: Text, definitions: Sequence[Definition], held: dict[tuple[int, int], list[Site]]) -> Iterator[Seen]:
    """Each site in a function counts as one. The first macro among them counts for all that the text does not show."""
    analysed = Counter[tuple[tuple[int, int], SiteKind]]()
    for each in definitions:  # a header that is read twice defines two at one place
        analysed[each[:2], "kernel"] += each.kernels
        analysed[each[:2], "loop"] += each.loops
    counts = Counter[tuple[SiteKind, int]]()
    for span, inside in held.items():
        for site in inside:
            count = int(not site.is_macro and analysed[span, site.kind] > 0)
            analysed[span, site.kind] -= count
            counts[site.kind, site.key] += count
    for (span, kind), rest in (+analysed).items():
        alike = [site for site in held.get(span, ()) if site.kind == kind]
        counts[kind, min(alike, key=lambda site: not site.is_macro).key if alike else span[0]] += rest
    return (Seen(kind, *text.source.position(key), count) for (kind, key), count in counts.items())


def _inactive(text: Text, site: Site) -> Unread:
    around = (lines for lines in text.conditionals if lines[0].end <= site.start < lines[-1].start)
    line = [line for line in next(around, ()) if line.start < site.start][-1:]
    test = "".join(" ".join(decode(text.code[each.start : each.end]).split()) for each in line)
    return _unread(
        text,
        site,
        f"it stands under `{test}`" if test else "no file that includes it compiles it",
        "pass the macros that select it with -D",
    )


def _unread(text: Text, site: Site, reason: str, advice: str) -> Unread:
    position = text.source.position
    name = site.name if site.kind != "kernel" or not site.is_macro else f"{site.name}(...)"
    return Unread(site.kind, *position(site.key), name, reason, advice, head=position(site.start))
