"""Finds flags with which the preprocessor takes some branches and avoids others.

The search is lazy: it gives a macro a setting only when a test asks for it, and tries the unchanged one first. When a
requirement fails, it jumps back to the last macro that the requirement has read.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple, Protocol

from maplint.frontend.lex.constants import number
from maplint.frontend.lex.files import Macro
from maplint.frontend.lex.macro_expansion import Expander, TooLong
from maplint.frontend.variants.presence import Branch, Presence
from maplint.source import encode
from maplint.source.lexer import Token, group_end, split

_MAX_STEPS = 2_000  # settings tried in one search

Flags = tuple[str, ...]


class Requirement(NamedTuple):
    """Whether all of some branches are to be taken, or not all of them."""

    branches: tuple[Branch, ...]
    taken: bool = True


class Switches(Protocol):
    def flags(self, name: bytes) -> Sequence[str]:
        """Those that may change a macro, the likeliest first."""

    def macro(self, name: bytes, flag: str) -> Macro | None:
        """Its definition before the first line. An empty flag stands for none."""


class _Undecided(Exception):
    """A test has asked for a macro that has no setting yet."""


class Solver:
    """`observed` decides a test that cannot be evaluated, such as `__has_builtin(x)`."""

    def __init__(self, presence: Presence, switches: Switches, observed: Callable[[Branch], bool]) -> None:
        self._presence, self._switches, self._observed = presence, switches, observed
        self._settings: dict[bytes, str] = {}  # the flag for each macro; an empty one leaves it as it is
        # The results of each branch, by the macros that it has read and then by their settings.
        self._known = defaultdict[Branch, dict[tuple[bytes, ...], dict[tuple[str | None, ...], bool]]](dict)
        self._steps = 0

    def solve(self, requirements: Sequence[Requirement]) -> Flags | None:
        """None if there are none, or if the search is too long."""
        self._settings, self._steps = {}, _MAX_STEPS
        if self._search(requirements, 0) is not None:
            return None
        return tuple(flag for _, flag in sorted(self._settings.items()) if flag)

    def _search(self, requirements: Sequence[Requirement], start: int) -> set[bytes] | None:
        """None on success, or else the macros whose settings caused the failure."""
        for index in range(start, len(requirements)):
            branches, wanted = requirements[index]
            read: dict[bytes, str] = {}
            try:
                if all(self._is_taken(branch, read) for branch in branches) != wanted:
                    return set(read)
            except _Undecided as asked:
                return self._decide(asked.args[0], requirements, index)
        return None

    def _decide(self, name: bytes, requirements: Sequence[Requirement], index: int) -> set[bytes] | None:
        causes: set[bytes] = set()
        for flag in self._candidates(name):
            self._settings[name] = flag
            self._steps -= 1
            if (conflict := self._search(requirements, index) if self._steps > 0 else set()) is None:
                return None
            if name not in conflict:
                causes = conflict
                break
            causes |= conflict
        del self._settings[name]
        return causes - {name}

    def _candidates(self, name: bytes) -> Iterator[str]:
        yield ""
        yield from self._switches.flags(name)

    def _is_taken(self, branch: Branch, read: dict[bytes, str]) -> bool:
        for names, results in self._known[branch].items():
            if (result := results.get(tuple(map(self._settings.get, names)))) is not None:
                read.update((name, self._settings[name]) for name in names)
                return result
        own: dict[bytes, str] = {}
        result = (
            (not branch.parent or self._is_taken(branch.parent, own))
            and not any(self._is_taken(rival, own) for rival in branch.rivals)
            and self._holds(branch, branch.tokens, own)
        )
        self._known[branch].setdefault(tuple(own), {})[tuple(own.values())] = result
        read.update(own)
        return result

    def _holds(self, branch: Branch, tokens: Sequence[Token], read: dict[bytes, str]) -> bool:
        """The operands of `||` and `&&` are taken apart, so that a failure names few macros."""
        while tokens and tokens[0].text == "(" and group_end(tokens, 0) == len(tokens):
            tokens = tokens[1:-1]
        # The search changes first what was read last, and the first alternative is the usual one.
        if len(parts := split(tokens, "||")) > 1:
            return any(self._holds(branch, part, read) for part in reversed(parts))
        if len(parts := split(tokens, "&&")) > 1:
            return all(self._holds(branch, part, read) for part in parts)
        value = _value(tokens, partial(self._macro, branch.time, read))
        return self._observed(branch) if value is None else bool(value)

    def _macro(self, time: int, read: dict[bytes, str], word: str) -> Macro | None:
        if not word.isidentifier():
            return None
        name = encode(word)
        for definition in reversed(self._presence.definitions.get(name, ())):
            if definition.time < time and self._is_taken(definition.branch, read):
                return definition.macro
        if name not in self._settings:
            raise _Undecided(name)
        read[name] = self._settings[name]
        return self._switches.macro(name, read[name])


def _value(tokens: Sequence[Token], macro: Callable[[str], Macro | None]) -> int | None:
    """Of the test of an `#if`, as in C17 6.10.1."""
    plain, index = [], 0
    while index < len(tokens):
        token, index = tokens[index], index + 1
        if token.text == "defined":
            end = group_end(tokens, index)
            token = Token(str(int(any(macro(each.text) for each in tokens[index:end]))))
            index = end
        plain.append(token)
    try:
        expanded = Expander(macro).expand(plain)
    except TooLong:
        return None
    return number([Token("0") if token.text.isidentifier() else token for token in expanded])
