"""Looking at the text around a place, in order to edit it."""

import re
from functools import lru_cache
from itertools import count

from maplint.api import Edit, Place, Source, decode

_LITERAL = re.compile(rb""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'""", re.DOTALL)
_COMMENT_OR_LITERAL = re.compile(rb"//(?:\\\r?\n|[^\r\n])*|/\*.*?\*/|(" + _LITERAL.pattern + rb")", re.DOTALL)
_DIRECTIVE = re.compile(rb"^[ \t]*#(?:\\\r?\n|[^\r\n])*", re.MULTILINE)
_TYING = re.compile(rb"\b(?:collapse|ordered)\s*\(\s*(\w+)")
_SPACE = re.compile(rb"\s*")
_LAST_WORD = re.compile(rb"\b(\w+)\s*$")
_BEFORE_STATEMENT = frozenset((b"if", b"else", b"for", b"while", b"do"))


@lru_cache(maxsize=1)
def code(source: Source) -> bytes:
    """The bytes of a file with spaces for its comments, so that offsets are the same in both."""
    return _COMMENT_OR_LITERAL.sub(lambda match: match[1] or b" " * len(match[0]), source.data)


@lru_cache(maxsize=1)
def _statements(source: Source) -> bytes:
    return _DIRECTIVE.sub(lambda match: b" " * len(match[0]), code(source))


@lru_cache(maxsize=1)
def words(source: Source) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", decode(code(source))))


def comments(source: Source, start: int, end: int) -> list[tuple[int, int]]:
    return [match.span() for match in _COMMENT_OR_LITERAL.finditer(source.data, start, end) if not match[1]]


def indentation(source: Source, line: int) -> str:
    text = source.line(line)
    return text[: len(text) - len(text.lstrip())]


def starts_line(source: Source, place: Place) -> bool:
    return len(indentation(source, place.line)) == place.column - 1


def next_token(source: Source, offset: int) -> int:
    """The offset of the first byte from here on that is neither space nor comment."""
    match = _SPACE.match(code(source), offset)
    return match.end() if match else offset


def previous_token(source: Source, offset: int) -> int:
    """The end of the last token before here, the preprocessor's lines aside."""
    return len(_statements(source)[:offset].rstrip())


def opening(source: Source, inside: int, brackets: bytes) -> int:
    """Where the innermost pair of these brackets around an offset opens."""
    text, depth = _statements(source), 1
    for offset in range(inside - 1, -1, -1):
        depth += (text[offset] == brackets[1]) - (text[offset] == brackets[0])
        if not depth:
            return offset
    return 0


def rest_of_line(source: Source, offset: int) -> int:
    """Past the comments that follow on the same line."""
    for start, end in comments(source, offset, next_token(source, offset)):
        if source.data[offset:start].strip(b" \t"):
            break
        offset = end
    return offset


def ends_line(source: Source, offset: int) -> bool:
    line, column = source.position(offset)
    return not source.line(line)[column - 1 :].strip()


def code_before(source: Source, place: Place) -> str:
    """The last of the code before a place, without comments or trailing space."""
    end = previous_token(source, source.span(place)[0])
    return decode(_statements(source)[max(0, end - 200) : end])


def stands_in_block(source: Source, place: Place) -> bool:
    """Whether another statement may go before this one without a need for braces."""
    return code_before(source, place).endswith((";", "{", "}"))


def follows_macro(source: Source, place: Place) -> bool:
    """Whether a statement has a name before it, with or without arguments, that is no keyword."""
    text, end = _statements(source), previous_token(source, source.span(place)[0])
    if text[end - 1 : end] == b")":
        end = opening(source, end - 1, b"()")
    last = _LAST_WORD.search(text, max(0, end - 200), end)
    return bool(last and last[1] not in _BEFORE_STATEMENT)


def in_parentheses(source: Source, place: Place) -> bool:
    before = _LITERAL.sub(b"", _statements(source)[: source.span(place)[0]].rpartition(b"\n}")[2])
    return before.count(b"(") > before.count(b")")


def pragmas_before(source: Source, place: Place) -> list[str]:
    """The first words of the `#pragma` lines between a statement and the code before it."""
    start = source.span(place)[0]
    between = code(source)[previous_token(source, start) : start]
    return [decode(word) for word in re.findall(rb"#[ \t]*pragma[ \t]+(\w+)", between)]


def is_collapsed(source: Source, place: Place) -> bool:
    """Whether a pragma further out ties a loop to the ones around it, so that nothing may come between them."""
    text, start = _statements(source), source.span(place)[0]
    for depth in count(1):
        closing = len(text[:start].rstrip(b"{ \t\r\n")) - 1
        head = text[: opening(source, closing, b"()")].rstrip() if text[closing : closing + 1] == b")" else b""
        if not head.endswith(b"for"):
            break
        start = len(head) - len(b"for")
        clauses = _TYING.findall(code(source), previous_token(source, start), start)
        if any(not each.isdigit() or int(each) > depth for each in clauses):
            return True
    return False


def line_before(place: Place, text: str) -> Edit:
    """Puts a line above a statement that starts its own."""
    return Edit(Place(place.path, place.line, 1, place.line, 1), f"{text}\n")


def claim(source: Source, offset: int) -> Edit:
    """Changes nothing, but keeps two fixes that claim one place from being applied without seeing each other."""
    return Edit(source.place(offset, offset), "")


def at_start(place: Place) -> Place:
    return place._replace(end_line=place.line, end_column=place.column)


def at_end(place: Place) -> Place:
    return place._replace(line=place.end_line, column=place.end_column)
