"""The macros and the declarations that a build chooses, judged from the text of a unit."""

import os
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property

from maplint.frontend.lex.files import Macro, Text
from maplint.frontend.lex.macros import Macros
from maplint.frontend.libclang.translation_unit import Position, TranslationUnit
from maplint.source.lexer import NAME, DirectiveLine, statement_start

_NUMBER = re.compile(rb"\b\d[\w.]*")
_RESERVED = re.compile(rb"_[_A-Z]")  # C17 7.1.3

Group = Sequence[DirectiveLine]  # from an `#if` to its `#endif`


class Choices:
    def __init__(self, macros: Macros, translation: TranslationUnit) -> None:
        self.macros = macros
        self.is_live = translation.is_live
        self.groups = cache(_groups)
        self.is_switchable = cache(self._is_switchable)
        self.has_other_definitions = cache(self._has_other_definitions)

    def groups_around(self, at: Position) -> list[Group]:
        return [group for group in self.groups(at.text) if group[0].start < at.offset < group[-1].start]

    def _is_switchable(self, name: bytes) -> bool:
        """Whether another build may define a macro differently."""
        return any(
            self.is_open(macro) or self.groups_around(Position(macro.text, macro.start))
            for macro in self.macros.defines(name)
        )

    def is_open(self, macro: Macro) -> bool:
        """Whether the other definitions are not in view: it is a `-D` flag or its default, or in one header of two."""
        return self._is_default(macro) or not macro.text.path or self.is_alternative(macro.text)

    def has_default_value(self, name: bytes) -> bool:
        """Whether this build leaves a macro to the `#ifndef` around its definition."""
        return any(self._is_default(each) and self.is_live(each.text, each.start) for each in self.macros.defines(name))

    def _is_default(self, macro: Macro) -> bool:
        tests = (group[0] for group in self.groups_around(Position(macro.text, macro.start)))
        return any(macro.name in NAME.findall(macro.text.code, test.rest, test.end) for test in tests)

    def is_chosen_by_user(self, macro: Macro) -> bool:
        """Whether an `#if` around it tests a name that is not reserved for the compiler."""
        text = macro.text
        tests = (line for group in self.groups_around(Position(text, macro.start)) for line in group)
        names = {name for line in tests for name in NAME.findall(text.code, line.rest, line.end)}
        return any(not _RESERVED.match(name) for name in names - {b"defined", macro.name})

    def _has_other_definitions(self, name: bytes) -> bool:
        """Whether another build may expand a macro to different tokens, and not only to different numbers."""
        definitions = self.macros.defines(name)
        if not self.is_switchable(name):
            return False
        if all(macro.parameters is None and not NAME.search(_NUMBER.sub(b"", macro.body)) for macro in definitions):
            return not all(macro.body.strip() for macro in definitions)
        bodies = {b"".join(macro.body.split()) for macro in definitions}
        return len(bodies) > 1 or any(
            self.is_alternative(macro.text) or not self.is_live(macro.text, macro.start) for macro in definitions
        )

    def is_chosen_number(self, at: Position) -> bool:
        """Whether a literal is written in a `-D` flag, or in a macro that another build may define differently."""
        macros = at.text.macros if at.text in self.macros.project else []
        after = bisect_right(macros, at.offset, key=lambda macro: macro.start)
        if not after or macros[after - 1].end <= at.offset:
            return not at.text.path
        macro = macros[after - 1]
        return self.is_switchable(macro.name) if macro.parameters is None else self.has_other_definitions(macro.name)

    def is_alternative(self, text: Text) -> bool:
        """Whether another build may include another header in place of this one."""
        groups = self._includes_in_groups.get(os.path.basename(text.path), ())
        return any(len({self.is_live(where, each) for each in starts}) > 1 for where, starts in groups)

    @cached_property
    def _includes_in_groups(self) -> dict[str, list[tuple[Text, list[int]]]]:
        """For the name of each header in an `#if` with several branches, where all the includes of that group start."""
        found = defaultdict(list)
        for text in self.macros.project:
            for group in (group for group in self.groups(text) if len(group) > 2):
                inside = [each for each in text.includes if group[0].start < each.start < group[-1].start]
                for name in (os.path.basename(each.name) for each in inside):
                    found[name].append((text, [each.start for each in inside]))
        return found

    def dead_statements(self, text: Text, name: bytes) -> Iterator[bytes]:
        """The start of each statement that names something in a branch that was not compiled."""
        code = text.statements
        for found in re.finditer(rb"\b%b\b" % re.escape(name), code):
            if not self.is_live(text, found.start()):
                yield code[statement_start(code, found.start()) : found.start()]


def _groups(text: Text) -> list[Group]:
    """The `#if` groups of a file, except its include guard."""
    return [group for group in text.conditionals if not is_include_guard(text, group)]


def is_include_guard(text: Text, group: Group) -> bool:
    first, last = group[0], group[-1]
    guard = next((macro for macro in text.macros if macro.start > first.end), None)
    if len(group) > 2 or not guard or guard.body.strip() not in (b"", b"1"):
        return False
    outside = text.statements[: first.start] + text.statements[last.end :]
    encloses_all = not outside.strip() and guard is text.macros[0] and text.macros[-1].start < last.start
    is_more_than_default = len(text.macros) > 1 or bool(text.statements.strip())
    return encloses_all and is_more_than_default and guard.name in NAME.findall(text.code, first.rest, first.end)
