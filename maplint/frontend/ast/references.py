"""Which functions of a unit refer to a function. The text shows that, so only their bodies need to be built."""

import re
from bisect import bisect
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from operator import attrgetter, itemgetter

from maplint.frontend import syntax
from maplint.frontend.lex.files import Text
from maplint.frontend.lex.macros import Macros
from maplint.frontend.libclang.translation_unit import Span, TranslationUnit
from maplint.source import encode

_IN_NAME = re.compile(rb"[\w$]")

Definition = tuple[Span, Callable[[], syntax.Function]]


def _is_head(use: Span, name: bytes) -> bool:
    text, start, end = use
    return text.code[start:end] == name and text.code.startswith(b"(", text.next_token(end))


class References:
    def __init__(
        self, translation: TranslationUnit, macros: Macros, definitions_in: Callable[[Text], Iterable[Definition]]
    ) -> None:
        self._translation, self._macros = translation, macros
        self._definitions_in = cache(lambda text: sorted(definitions_in(text), key=lambda each: each[0].start))
        # The macros that may paste a name together are many, and much the same for every function.
        self._pasted_uses = cache(self._uses)

    def users(self, function: str) -> syntax.Users:
        name = encode(function)
        inside, outside = self._uses(frozenset(self._macros.with_users([name])), name)
        more_inside, more_outside = self._pasted_uses(self._macros.pasting([name]))
        found = {user: None for _, user in sorted(inside + more_inside, key=itemgetter(0))}
        return syntax.Users(tuple(found), lambda: all(self._is_no_use(each, name) for each in outside + more_outside))

    def _uses(self, names: frozenset[bytes], own: bytes = b"") -> tuple[list[tuple[int, syntax.Function]], list[Span]]:
        """The offset of the first in each function that has one, and those outside functions."""
        inside: dict[syntax.Function, int] = {}
        outside = []
        for use in sorted(self._occurrences(names), key=attrgetter("start")) if names else ():
            if not (around := self._enclosing(use.text, use.start)):
                outside.append(use)
            elif not _is_head(use, own) or b"{" in use.text.statements[around[0].start : use.start]:
                inside.setdefault(around[1](), use.start)
        return [(start, user) for user, start in inside.items()], outside

    def _is_no_use(self, mention: Span, name: bytes) -> bool:
        """Whether it is a prototype, or dead. Anything else outside functions may put the address in a table."""
        text, start, _ = mention
        if _is_head(mention, name) and next(text.open_brackets(start), None) is None:
            return True
        is_conditional = any(each[0].start < start < each[-1].start for each in text.conditionals)
        skipped = self._translation.skipped_ranges(text) if is_conditional else ()  # which are costly to find
        return any(first <= start < last for first, last in skipped)

    def _occurrences(self, names: frozenset[bytes]) -> Iterator[Span]:
        """Those outside directives."""
        for text, name in ((each, name) for each in self._macros.project for name in each.among(names)):
            start = text.statements.find(name)
            while start >= 0:
                code, end = text.statements, start + len(name)
                is_whole = not _IN_NAME.match(code, end) and not (start and _IN_NAME.match(code, start - 1))
                if is_whole:
                    yield Span(text, start, end)
                start = code.find(name, end)

    def _enclosing(self, text: Text, offset: int) -> Definition | None:
        definitions = self._definitions_in(text)
        index = bisect(definitions, offset, key=lambda each: each[0].start)
        return definitions[index - 1] if index and offset < definitions[index - 1][0].end else None
