"""The `maplint:` comments of a source: `ignore[RULE]`, `ignore-file[RULE]`, `site NAME` and `launch KEY=VALUE`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from maplint.source import Place, Source, decode

_MARK = r"[ \t]*+maplint[ \t]*:[ \t]*"
_IN_LINE_COMMENT = re.compile(r"//[/*!<]*+" + _MARK)  # it may follow another comment on its line
_IN_BLOCK_COMMENT = re.compile(r"(?m)(?:\A/\*[/*!<]*+|^[ \t]*+\*?)" + _MARK)
_IGNORE = re.compile(r"(ignore-file|ignore)[ \t]*\[([^\]]{0,2000})\]")
_SITE = re.compile(r"site[ \t]+((?:(?!\*/)\S)+)")
_LAUNCH = re.compile(r"launch\b((?:(?!\*/|//).)*)")


class Comment(NamedTuple):
    verb: str  # "ignore", "ignore-file", "site" or "launch"; empty if the comment cannot be read
    names: tuple[str, ...]
    place: Place
    lines: range  # those that it applies to

    @property
    def rules(self) -> tuple[str, ...]:
        """Those that it silences."""
        return self.names if self.verb in ("ignore", "ignore-file") else ()


def read(source: Source) -> list[Comment]:
    if b"maplint" not in source.data:
        return []
    comments: list[Comment] = []
    for start, end in source.tokens.comments:
        if "maplint" in (text := decode(source.data[start:end])):
            place = source.place(start, end)
            comments += parse(text, place, _lines(place, source), source)
    return comments


def parse(text: str, place: Place, lines: range, source: Source) -> Iterator[Comment]:
    """The commands in the text of one comment, which stands beside `lines`."""
    for mark in (_IN_LINE_COMMENT if text.startswith("//") else _IN_BLOCK_COMMENT).finditer(text):
        verb, names = _command(text, mark.end())
        yield Comment(verb, names, place, range(1, source.line_count + 1) if verb == "ignore-file" else lines)


def _command(text: str, start: int) -> tuple[str, tuple[str, ...]]:
    if (ignore := _IGNORE.match(text, start)) and (names := ignore[2].replace(",", " ").split()):
        return ignore[1], tuple(names)
    if site := _SITE.match(text, start):
        return "site", (site[1],)
    if launch := _LAUNCH.match(text, start):
        return "launch", (launch[1],)
    return "", ()


def _lines(place: Place, source: Source) -> range:
    """A comment's own lines if they hold code. Otherwise the next line that does, and the pragmas before it."""
    if source.code_line(place.line).strip() or source.code_line(place.end_line).strip():
        return range(place.line, place.end_line + 1)
    last = place.end_line + 1
    while last < source.line_count:
        text = source.tokens.statements[source.offset(last, 1) : source.offset(last + 1, 1)].strip()
        if text and not text.startswith(b"_Pragma"):
            break
        last += 1
    return range(place.end_line + 1, last + 1)
