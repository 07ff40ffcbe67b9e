"""The text in a function that another build may compile differently, and what that build may do to its variables."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from maplint import library
from maplint.frontend.ast.locations import one_line, use_end
from maplint.frontend.builds.choices import Choices, Group
from maplint.frontend.lex.files import Macro
from maplint.frontend.libclang.translation_unit import Position, Span
from maplint.source import decode, encode
from maplint.source.lexer import NAME, joined, split

_ASSERT = b"assert"  # the one macro that the C standard lets a build switch off
_VARIABLE = re.compile(rb"(?<![\w$.])(?<!->)[A-Za-z_$][\w$]*")
_SET = re.compile(rb"\s*=(?!=)([^;]*)")
_UPDATED = re.compile(rb"[\s)]*(?:(?:[-+*/%&|^]|<<|>>)?=(?!=)|\+\+|--)")
_STEPPED_OR_ADDRESSED = re.compile(rb"(?:\+\+|--|(?<!&)&)[\s(]*\Z")
# An assignment, a statement, or a read of memory.
_NO_ARITHMETIC = re.compile(rb"(?<![=!<>])=(?!=)|<<=|>>=|\+\+|--|->|[\[{;]|(?:^|[-+*/%(,?:<>=!])\s*\*|[A-Za-z)]\.\w")
_MAY_BE_SKIPPED = re.compile(rb"(?:[)*?:]|&&|\|\||\belse)\s*\Z")  # or the assignment goes through a pointer
_JUMPS = frozenset((b"return", b"break", b"continue", b"goto"))
_CALL = re.compile(rb"([\w$]+)\s*\(")
_NO_EFFECT = frozenset(b"sizeof _Alignof _Pragma __attribute__ aligned".split())


class Uses(NamedTuple):
    """What some text may do to the variables that it names."""

    reads: frozenset[str]  # before it has set them
    writes: frozenset[str]


class Region(NamedTuple):
    span: Span
    title: str
    hidden: bytes  # the code that other builds may compile in its place
    is_group: bool = False  # an `#if`, and not a macro
    is_arithmetic: bool = False  # in each build it is a function of its arguments, with no effect


class Conditionals:
    def __init__(self, choices: Choices, body: Span, assigned: set[bytes]) -> None:
        """`assigned` holds the names of the variables that the function changes."""
        self._choices, self._macros, self._body, self._assigned = choices, choices.macros, body, assigned

    def regions(self) -> list[Region]:
        """In the order of the text, each before those inside it."""
        text, start, end = self._body
        groups = (group for group in self._choices.groups(text) if start < group[0].start and group[-1].end <= end)
        found = [*filter(None, map(self._group, groups)), *self._macro_uses()]
        return sorted(found, key=lambda region: region.span.start)

    def uses(self, code: bytes) -> Uses:
        """Of some code and of every definition of the macros in it."""
        reads, writes = _uses(code)
        for macro in self._definitions(self._macros.reached(code)):
            inner_reads, inner_writes = _uses(macro.body)
            own = set(macro.parameter_names)
            arguments = set(_VARIABLE.findall(code)) if own & inner_writes else set()
            reads |= inner_reads - own
            writes |= inner_writes - own | arguments
        return Uses(frozenset(map(decode, reads)), frozenset(map(decode, writes)))

    def _group(self, group: Group) -> Region | None:
        text, is_live = self._body.text, self._choices.is_live
        first, last = group[0], group[-1]
        # libclang counts the directives around a dead branch as a part of it.
        if not is_live(text, first.start - 1) or not text.statements[first.end : last.start].strip():
            return None
        branches = ((above.end, below.start) for above, below in pairwise(group))
        dead = (text.statements[start:end] for start, end in branches if not is_live(text, start + 1))
        title = f"`{one_line(Span(text, first.start, first.end)).strip()}`"
        return Region(Span(text, first.start, last.end), title, b" ".join(dead), is_group=True)

    def _macro_uses(self) -> Iterator[Region]:
        text, start, end = self._body
        varying = set(filter(self._may_vary, set(NAME.findall(text.statements, start, end))))
        for name in NAME.finditer(text.statements, start, end) if varying else ():
            if name[0] in varying and self._choices.is_live(text, name.start()):
                use = Span(text, name.start(), use_end(Position(text, name.start())))
                yield from filter(None, [self._macro_use(name[0], use)])

    def _may_vary(self, name: bytes) -> bool:
        """A macro with no parameters drops no argument, so only another definition behind it could make a region."""
        reached = self._macros.reached(name) if name == _ASSERT or self._macros.defines(name) else ()
        takes_arguments = any(each.parameters is not None for each in self._definitions(reached))
        return takes_arguments or _ASSERT in reached or any(map(self._choices.has_other_definitions, reached))

    def _macro_use(self, name: bytes, use: Span) -> Region | None:
        code, reached = use.text.statements[use.start : use.end], self._macros.reached(name)
        region = Region(use, f"`{decode(name)}`", code)
        if _ASSERT in reached:
            return region
        differing = [each for each in reached if self._choices.has_other_definitions(each)]
        definitions = self._definitions(self._macros.reached(b" ".join(differing)))
        if any(self._choices.is_alternative(macro.text) and macro.parameters is not None for macro in definitions):
            return region
        if not all(self._is_inert(macro.body, macro.parameter_names) for macro in definitions):
            return region
        if not all(map(self._is_inert, self._dropped_arguments(name, use))):
            return region
        return region._replace(is_arithmetic=True) if differing else None

    def _dropped_arguments(self, name: bytes, use: Span) -> Iterator[bytes]:
        """The arguments that some definition of the macro does not expand."""
        tokens = use.tokens
        arguments = [encode(joined(each)) for each in split(tokens[2:-1], ",")]
        for macro in self._definitions(self._macros.reached(name)):
            parameters = macro.parameter_names
            unused = [at for at, each in enumerate(parameters) if each not in NAME.findall(macro.body)]
            if unused and macro.name == name:
                last = len(parameters) - 1  # which may stand for all the rest
                yield from (each for at, each in enumerate(arguments) if min(at, last) in unused)
            elif unused:  # what the outer macros pass to it is not tracked
                yield from arguments
                yield from (_without(outer.body, outer.parameter_names) for outer in self._macros.defines(name))

    def _is_inert(self, code: bytes, parameters: Iterable[bytes] = ()) -> bool:
        """Whether some code is arithmetic on its parameters and on what the function never changes."""
        own = set(parameters)
        calls = (each for each in _CALL.findall(code) if each not in own and not self._macros.defines(each))
        return (
            not _NO_ARITHMETIC.search(code)
            and all(each in _NO_EFFECT or _is_pure(decode(each)) for each in calls)
            and self._assigned.isdisjoint(set(_VARIABLE.findall(code)) - own)
            and _JUMPS.isdisjoint(NAME.findall(code))
        )

    def _definitions(self, names: Iterable[bytes]) -> list[Macro]:
        return [macro for name in names for macro in self._macros.defines(name)]


def _without(code: bytes, names: list[bytes]) -> bytes:
    return _VARIABLE.sub(lambda found: b"0" if found[0] in names else found[0], code)


def _uses(code: bytes) -> tuple[set[bytes], set[bytes]]:
    """The names that may be read before they are set, and those that may be changed."""
    reads, writes, seen = set[bytes](), set[bytes](), set[bytes]()
    for found in _VARIABLE.finditer(code):
        name, before = found[0], code[max(0, found.start() - 20) : found.start()]
        if _UPDATED.match(code, found.end()) or _STEPPED_OR_ADDRESSED.search(before):
            writes.add(name)
        if name not in seen:
            seen.add(name)
            value = _SET.match(code, found.end())
            if not value or name in NAME.findall(value[1]) or _MAY_BE_SKIPPED.search(before):
                reads.add(name)
    return reads, writes


def _is_pure(function: str) -> bool:
    known = library.lookup(function)
    return known is not None and known.pure and known.operation not in ("thread number", "invariant", "nothing")
