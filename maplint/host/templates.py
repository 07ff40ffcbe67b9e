"""Fills the holes of format strings and templates. A hole whose value is not in view becomes an unknown."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import count

from maplint.host.values import Piece, Span, String, Unknown, Value
from maplint.source import decode, encode
from maplint.source.lexer import TokenStream

_PERCENT = re.compile(rb"%(?:\((\w+)\))?([-+ #0]*\d{0,3}(?:\.\d{0,3})?)(?:hh?|ll?|[Lzjt])?([diuoxXeEfFgGcrs%])")
BRACES = re.compile(rb"\{\{|\}\}|\{((?:[^{}]|\{[^{}]*\})*+)\}")
_FIELD = re.compile(rb"(.*?)(?:![rsa])?(?::([^:\]]*))?", re.DOTALL)
_SHORT_SPECIFICATION = re.compile(r"(?!.*\d{4}).*")
_TEMPLATE = re.compile(
    rb"\$\{(?P<dollar>(?:[^{}]|\{[^{}]*\})*+)\}|\$(?P<bare>[A-Za-z_]\w*)|\{\{-?(?P<jinja>\s*[A-Za-z_][^{};]*?)-?\}\}"
    rb"|^[ \t]*%[ \t]*(?P<line>(?:end)?(?:if|for|while)|elif|else)\b.*|\{%[-+]?\s*(?P<tag>\w+)[\s\S]*?%\}"
    rb"|<%def\b[\s\S]*?</%def>|</?%\w[^>]*>|<%[\s\S]*?%>|^[ \t]*##.*|\{#[\s\S]*?#\}|^[ \t]*%(?=%)",
    re.MULTILINE,
)
_BLOCKS = (b"if", b"for", b"while", b"macro")
_SHOWS_TEMPLATE = re.compile(
    rb"\$[{A-Za-z_]|\{\{\s*[A-Za-z_][\w. ]*\}\}|\{%|^[ \t]*%[ \t]*end(?:if|for)\b", re.MULTILINE
)
_SHOWS_PERCENT = re.compile(rb"%\(\w+\)[\d.]*[dsfgi]|(?:[(\[,=*+]|global|local|void|define\s+\w+)\s*%[dsfgiu]")
_SHOWS_BRACES = re.compile(rb"\)\s*\{\{")
_INDENTATION = re.compile(rb"^[ \t]*(?=\S)", re.MULTILINE)
_TEMPLATE_CHOICE = -1


class _Names:
    """The values of holes. One that is missing is the same unknown wherever it is named."""

    def __init__(self, named: Mapping[str, Value], numbered: Sequence[Value] = ()) -> None:
        self._values = {**{str(at): value for at, value in enumerate(numbered)}, **named}
        self._numbers = count()

    def get(self, written: bytes | None) -> Value:
        name = decode(written or b"").strip() or str(next(self._numbers))
        return self._values.setdefault(name, Unknown(name))


def formatted(value: Value, specification: str) -> String:
    """As Python's `format` writes it."""
    if isinstance(value, int | float):
        with suppress(ValueError, OverflowError):
            if _SHORT_SPECIFICATION.fullmatch(specification):
                return String([Piece(encode(format(value, specification)))])
        return String.of(Unknown("value"))
    return String.of(value)


def percent(template: String, numbered: Sequence[Value], named: Mapping[str, Value]) -> String:
    """Python's `%`, and `printf`."""
    names = _Names(named, numbered)

    def fill(hole: re.Match[bytes]) -> String:
        if hole[3] == b"%":
            return template.cut(hole.start(), hole.start() + 1)
        if isinstance(value := names.get(hole[1]), int | float):
            with suppress(TypeError, ValueError, OverflowError):
                return String([Piece(encode(decode(b"%" + hole[2] + hole[3]) % value))])
        return String.of(value)

    return template.substituted(_PERCENT, fill)


def braces(template: String, numbered: Sequence[Value], named: Mapping[str, Value]) -> String:
    """Python's `str.format`, and C++'s `std::format`."""
    names = _Names(named, numbered)

    def fill(hole: re.Match[bytes]) -> String:
        if hole[1] is None or not (field := _FIELD.fullmatch(hole[1])):
            return template.cut(hole.start(), hole.start() + 1)
        return formatted(names.get(field[1]), decode(field[2] or b""))

    return template.substituted(BRACES, fill)


def rendered(template: String, named: Mapping[str, Value]) -> String:
    """`string.Template`, Mako and Jinja. The first branch of an `if` is taken, and the body of a loop once."""
    return template.replaced(_rendering(template, _Names(named)))


def _rendering(template: String, names: _Names) -> Iterator[tuple[Span, String]]:
    taken: list[bool] = []  # for each open block, whether its text is kept
    done = 0
    for found in _TEMPLATE.finditer(template.data):
        if taken:
            text = template.cut(done, found.start()).chosen(_TEMPLATE_CHOICE) if all(taken) else String()
            yield (done, found.start()), text
        word, hole, done = (
            found["line"] or found["tag"],
            found["dollar"] or found["bare"] or found["jinja"],
            found.end(),
        )
        yield found.span(), String.of(names.get(hole)) if hole and all(taken) else String()
        if word in _BLOCKS:
            taken.append(word != b"macro")
        elif taken and word in (b"elif", b"else"):
            taken[-1] = False
        elif taken and word and word.removeprefix(b"end") in _BLOCKS:
            taken.pop()


def with_unknowns(text: String) -> String:
    """A template that is filled somewhere out of view. Each kind is told by something that is not C."""
    code = TokenStream(text.data).code
    if _SHOWS_PERCENT.search(code):
        return percent(text, (), {})
    if _SHOWS_BRACES.search(code):
        return braces(text, (), {})
    return rendered(text, {}) if _SHOWS_TEMPLATE.search(code) else text


def dedented(text: String) -> String:
    margin = min(map(len, _INDENTATION.findall(text.data)), default=0)
    starts = (found.start() for found in _INDENTATION.finditer(text.data))
    return text.replaced(((start, start + margin), String()) for start in starts)
