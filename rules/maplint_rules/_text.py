"""Looking at the text around a place, in order to edit it."""

import re

from maplint.api import Edit, Place, Source, decode

_SPACE_AND_COMMENTS = re.compile(rb"(?:\s+|//[^\r\n]*|/\*.*?\*/)*", re.DOTALL)
_COMMENT_OR_LITERAL = re.compile(rb"""//[^\r\n]*|/\*.*?\*/|("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')""", re.DOTALL)


def indentation(source: Source, line: int) -> str:
    text = source.line(line)
    return text[: len(text) - len(text.lstrip())]


def starts_line(source: Source, place: Place) -> bool:
    return len(indentation(source, place.line)) == place.column - 1


def next_token(source: Source, offset: int) -> int:
    """The offset of the first byte from here on that is neither space nor comment."""
    match = _SPACE_AND_COMMENTS.match(source.data, offset)
    return match.end() if match else offset


def code_before(source: Source, place: Place) -> str:
    """The code up to a place, without comments or trailing space."""
    before = source.data[: source.offset(place.line, place.column)]
    return decode(_COMMENT_OR_LITERAL.sub(lambda match: match[1] or b" ", before).rstrip()[-200:])


def comments(data: bytes) -> list[bytes]:
    return [match[0] for match in _COMMENT_OR_LITERAL.finditer(data) if not match[1]]


def stands_in_block(source: Source, place: Place) -> bool:
    """Whether another statement may go before this one without a need for braces."""
    last = code_before(source, place).splitlines()[-1:]
    return not last or last[0].endswith((";", "{", "}")) or last[0].split()[-1:] == ["scop"]


def line_before(place: Place, text: str) -> Edit:
    """Puts a line above a statement that starts its own."""
    return Edit(Place(place.path, place.line, 1, place.line, 1), f"{text}\n")


def at_start(place: Place) -> Place:
    return place._replace(end_line=place.line, end_column=place.column)


def at_end(place: Place) -> Place:
    return place._replace(line=place.end_line, column=place.end_column)
