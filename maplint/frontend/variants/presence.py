"""Presence conditions: the branches of `#if` that lead to each line of a file and of its headers."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from maplint.frontend.builds.choices import is_include_guard
from maplint.frontend.lex.files import Include, Macro, Text
from maplint.source.lexer import DirectiveLine, Token

_MAX_READINGS = 32  # of one header
_MAX_DIRECTIVES = 200_000  # past these, no more headers are followed


@dataclass(eq=False)
class Branch:
    """It is taken if its parent is, if none of its rivals is, and if its test holds."""

    parent: "Branch | None" = None
    rivals: "tuple[Branch, ...]" = ()  # the earlier branches of its group, or the earlier readings of a guarded header
    test: tuple[Text, DirectiveLine] | None = None
    time: int = 0  # the number of directives that come before its test

    @cached_property
    def tokens(self) -> list[Token]:
        """Its test as an `#if` would spell it."""
        if not self.test:
            return [Token("1")]
        text, line = self.test
        tokens = text.tokenize(line.rest, line.end)
        if line.word.endswith(b"def"):
            return [*[Token("!")] * line.word.endswith(b"ndef"), Token("defined"), *tokens[:1]]
        return tokens

    def lies_in(self, other: "Branch") -> bool:
        return self is other or (self.parent is not None and self.parent.lies_in(other))


class Definition(NamedTuple):
    time: int
    branch: Branch
    macro: Macro | None  # None for an `#undef`


class _Reading(NamedTuple):
    """One inclusion of a file: each branch with the offset from which it holds."""

    starts: list[int]
    branches: list[Branch]


class Presence:
    """Reads every branch of some files, in the preprocessor's order. `find` resolves the includes to be followed."""

    def __init__(self, texts: Iterable[Text], find: Callable[[Include, Text], Text | None]) -> None:
        self.definitions: dict[bytes, list[Definition]] = defaultdict(list)
        self.errors: list[tuple[Branch, Text, int]] = []  # each `#error`
        self.tests: dict[bytes, None] = {}  # the text of each
        self.guards: set[bytes] = set()  # the macros that keep some text from being read twice
        self._find, self._time = find, 0
        self._readings: dict[Text, list[_Reading]] = defaultdict(list)
        root = Branch()
        for text in texts:
            self._read(text, root, ())

    def branches_at(self, text: Text, offset: int) -> list[Branch]:
        """One for each inclusion of the file."""
        return [each.branches[bisect_right(each.starts, offset) - 1] for each in self._readings.get(text, ())]

    def _read(self, text: Text, branch: Branch, includers: tuple[Text, ...]) -> None:
        outermost = text.conditionals[-1] if text.conditionals else []
        guard = outermost if outermost and is_include_guard(text, outermost) else []
        earlier = tuple(reading.branches[0] for reading in self._readings[text])
        if earlier and (guard or any(pragma[0].text == "once" for pragma in text.pragmas(0, len(text.data)) if pragma)):
            if any(map(branch.lies_in, earlier)):
                return
            branch = Branch(branch, earlier)
        self._readings[text].append(reading := _Reading([0], [branch]))
        macros, includes = {each.end: each for each in text.macros}, {each.start: each for each in text.includes}
        enclosing: list[Branch] = []
        for line in text.directives:
            self._time += 1
            if line.word.startswith((b"if", b"el", b"endif")) and line not in guard:
                branch = self._after(text, line, branch, enclosing)
                reading.starts.append(line.end)
                reading.branches.append(branch)
            elif macro := macros.get(line.end):
                self._define(macro, branch)
            elif line.word == b"undef":
                self.definitions[text.code[line.rest : line.end].strip()].append(Definition(self._time, branch, None))
            elif line.word == b"error":
                self.errors.append((branch, text, line.start))
            elif (include := includes.get(line.start)) and include.name and (header := self._find(include, text)):
                is_bounded = len(self._readings[header]) < _MAX_READINGS and self._time < _MAX_DIRECTIVES
                if is_bounded and header not in includers:  # a template may include itself, once at a time
                    self._read(header, branch, (*includers, text))

    def _after(self, text: Text, line: DirectiveLine, branch: Branch, enclosing: list[Branch]) -> Branch:
        """The branch that a conditional directive opens, or returns to."""
        rivals: tuple[Branch, ...] = ()
        if line.word.startswith(b"if"):
            enclosing.append(branch)
        elif not enclosing:
            return branch
        elif line.word == b"endif":
            return enclosing.pop()
        else:
            rivals = (*branch.rivals, branch)
        self.tests[text.code[line.rest : line.end]] = None
        return Branch(enclosing[-1], rivals, None if line.word == b"else" else (text, line), self._time)

    def _define(self, macro: Macro, branch: Branch) -> None:
        self.definitions[macro.name].append(Definition(self._time, branch, macro))
        may_guard = branch.time == self._time - 1 and not macro.body.strip()
        if may_guard and [token.text.encode() for token in branch.tokens] == [b"!", b"defined", macro.name]:
            self.guards.add(macro.name)
