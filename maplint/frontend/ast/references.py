"""Which functions of a unit refer to a function. The text shows that, so only their bodies need to be built."""

import re
from bisect import bisect
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property

from maplint.frontend import syntax
from maplint.frontend.lex.files import Text
from maplint.frontend.lex.macros import Macros
from maplint.frontend.libclang.translation_unit import Span, TranslationUnit
from maplint.source import encode

_IN_NAME = re.compile(rb"[\w$]")

Definition = tuple[Span, Callable[[], syntax.Function]]


class References:
    def __init__(self, translation: TranslationUnit, macros: Macros, definitions: Sequence[Definition]) -> None:
        self._translation, self._macros, self._definitions = translation, macros, definitions
        # The macros that may paste a name together are many, and much the same for every function.
        self._uses = cache(lambda names: list(self._occurrences(names)) if names else [])

    def users(self, function: str) -> syntax.Users:
        name = encode(function)
        written, pasted = frozenset(self._macros.with_users([name])), frozenset(self._macros.pasting([name]))
        found: dict[syntax.Function, None] = {}
        complete = True
        for text, start, end in sorted((*self._uses(written), *self._uses(pasted)), key=lambda each: each.start):
            is_head = text.code[start:end] == name and text.code.startswith(b"(", text.next_token(end))
            if around := self._enclosing(text, start):
                if not is_head or b"{" in text.statements[around[0].start : start]:
                    found[around[1]()] = None
            elif complete and (not is_head or next(text.open_brackets(start), None) is not None):
                # It is no prototype, so it may put the address in a table. Dead branches are costly to find.
                is_conditional = any(each[0].start < start < each[-1].start for each in text.conditionals)
                skipped = self._translation.skipped_ranges(text) if is_conditional else ()
                complete = any(first <= start < last for first, last in skipped)
        return syntax.Users(tuple(found), complete)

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

    @cached_property
    def _by_text(self) -> dict[Text, list[Definition]]:
        table: dict[Text, list[Definition]] = {}
        for definition in sorted(self._definitions, key=lambda each: each[0].start):
            table.setdefault(definition[0].text, []).append(definition)
        return table

    def _enclosing(self, text: Text, offset: int) -> Definition | None:
        definitions = self._by_text.get(text, [])
        index = bisect(definitions, offset, key=lambda each: each[0].start)
        return definitions[index - 1] if index and offset < definitions[index - 1][0].end else None
