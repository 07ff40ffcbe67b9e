"""The stretches of source whose meaning rests on a guess of the parser's."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from maplint.frontend.guesses import Guesses
from maplint.frontend.lexical import NAME, Line, Text
from maplint.frontend.macros import Macros
from maplint.frontend.recover import MISSING_HEADER
from maplint.frontend.translation import Diagnostic, Span

_UNDEFINED = re.compile(r"'(\w+)' is not defined, evaluates to 0")
_UNDECLARED_CALL = re.compile(r"(?:call to undeclared|implicit declaration of) function '(\w+)'")
_NO_SETTING = re.compile(rb"defined|NDEBUG|_[A-Z_]\w*")  # names that no header of a project is expected to define


def _conditionals(text: Text) -> Iterator[tuple[list[Line], Span]]:
    """The tests of each `#if`, with its span up to the `#endif`."""
    open_groups: list[list[Line]] = []
    for line in text.directives:
        if line.word.startswith(b"if"):
            open_groups.append([line])
        elif open_groups and line.word.startswith(b"elif"):
            open_groups[-1].append(line)
        elif open_groups and line.word == b"endif":
            tests = open_groups.pop()
            yield tests, Span(text, tests[0].start, line.end)


def _may_come_from_header(name: bytes, group: Span, macros: Macros) -> bool:
    """Whether nothing defines a name, but perhaps for a default within the group. An include guard has no value."""
    return not _NO_SETTING.fullmatch(name) and all(
        macro.text is group.text and group.start < macro.start < group.end and macro.body.strip()
        for macro in macros.defines(name)
    )


class Zones:
    """The zones of one file, each with its guess in words."""

    def __init__(self, zones: list[tuple[Span, str]]) -> None:
        self.all = sorted(zones, key=lambda zone: zone[0].start)
        self._reach = list(accumulate((span.end for span, _ in self.all), max))

    def overlapping(self, start: int, end: int) -> list[str]:
        first = bisect_right(self._reach, start)
        last = bisect_left(self.all, end, key=lambda zone: zone[0].start)
        return [words for span, words in self.all[first:last] if start < span.end]


def find_zones(diagnostics: Sequence[Diagnostic], guesses: Guesses, macros: Macros) -> Iterator[tuple[Span, str]]:
    doubts = {found.path: found.doubt for found in guesses.files if found.doubt}
    missing = next((name[1] for item in diagnostics if (name := MISSING_HEADER.match(item.message))), None)
    undefined: dict[Text, dict[int, str]] = {}
    for message, error, (text, offset), _ in diagnostics:
        if name := _UNDEFINED.match(message):
            if not _NO_SETTING.fullmatch(name[1].encode()):
                undefined.setdefault(text, {})[offset] = name[1]
        elif name := _UNDECLARED_CALL.match(message):
            yield Span(text, offset, offset + 1), f"`{name[1]}` is not declared"
        elif error and text.code.startswith(b"error", offset) and not text.statements[offset : offset + 1].strip():
            for whole in macros.project:
                yield Span(whole, 0, len(whole.data)), "an `#error` says that a macro is not set as it should be"
    symbols = {name.encode() for name in guesses.names}
    for text in macros.project:
        if text.path in doubts:
            yield Span(text, 0, len(text.data)), doubts[text.path]
        if not (missing or symbols or text in undefined):
            continue
        for tests, group in _conditionals(text):
            for test in tests:
                for tested in NAME.finditer(text.code, test.rest, test.end):
                    shown = tested[0].decode()
                    if tested.start() in undefined.get(text, ()) or tested[0] in symbols:
                        yield group, f"`#if` reads `{undefined.get(text, {}).get(tested.start(), shown)}` as undefined"
                    elif missing and _may_come_from_header(tested[0], group, macros):
                        yield group, f"`#if` tests `{shown}`, which the missing `{missing}` may define"
