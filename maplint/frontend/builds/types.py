"""The macros and the declarations through which another build may give an object another type."""

import re
from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property

from maplint.frontend.ast.locations import Places, use_end
from maplint.frontend.builds.choices import Choices
from maplint.frontend.libclang import bindings as clang
from maplint.frontend.libclang.bindings import Cursor
from maplint.frontend.libclang.translation_unit import Position, TranslationUnit
from maplint.frontend.syntax import TypeSwitch
from maplint.source import decode, encode
from maplint.source.lexer import NAME

_UNSIGNED = re.compile(rb"unsigned|size_t|uint\w+_t|_Bool|bool")
_INTEGER = re.compile(rb"signed|char|short|int|long|ssize_t|ptrdiff_t|int\w+_t|" + _UNSIGNED.pattern)
_FLOATING = re.compile(rb"float|double|_Float\w+|__float128|_Complex|complex")
_PER_THREAD = frozenset((b"_Thread_local", b"thread_local", b"__thread"))
_RESTRICT = frozenset((b"restrict", b"__restrict", b"__restrict__"))
_NO_TYPE = frozenset(b"typedef static extern const register".split()) | _RESTRICT | _PER_THREAD
_THREADPRIVATE = re.compile(rb"\bthreadprivate\s*\(([^)]*)")


class TypeChoices:
    def __init__(self, choices: Choices, translation: TranslationUnit, places: Places) -> None:
        self._choices, self._macros = choices, choices.macros
        self._translation, self._places = translation, places
        self._switches: dict[Hashable, frozenset[TypeSwitch]] = {}

    def switches(self, declaration: Cursor, use: Position) -> frozenset[TypeSwitch]:
        """The switches of a declaration or a cast, and of the typedefs that it names."""
        guards = (group[0].start for group in self._choices.groups_around(use))  # all that matters of the use
        if (key := (bytes(declaration), use.text, *guards)) not in self._switches:
            self._switches[key] = frozenset(self._find_switches(declaration, use))
        return self._switches[key]

    def _find_switches(self, declaration: Cursor, use: Position) -> Iterator[TypeSwitch]:
        if clang.in_system_header(clang.location(declaration)):
            return
        references = (child for child in clang.children(declaration) if child.kind == clang.TYPE_REF)
        typedefs = [each for each in map(clang.referenced, references) if each.kind == clang.TYPEDEF_DECL]
        yield from self._in_specifiers(declaration, {encode(clang.spelling(each)) for each in typedefs})
        if declaration.kind != clang.CAST_EXPR and (others := self.other_declarations(declaration, use)) is not None:
            words = [word for each in others for word in NAME.findall(each)]
            yield self._switch(clang.spelling(declaration), words, is_open=not words)
        if declaration.kind == clang.VAR_DECL and (name := clang.spelling(declaration)) in self._threadprivate:
            yield TypeSwitch(name, floating=False, unsigned=False, per_thread=True)
        for typedef in typedefs:
            yield from self.switches(typedef, use)

    @cached_property
    def _threadprivate(self) -> set[str]:
        """The names that the directive may list in any build."""
        texts = (text for text in self._macros.project if b"threadprivate" in text.code)
        lists = (found for text in texts for found in _THREADPRIVATE.findall(text.data))
        return {decode(name) for each in lists for name in NAME.findall(each)}

    def restrict_switches(self, declaration: Cursor) -> Iterator[str]:
        """A macro that only follows the compiler, as under `#ifdef __GNUC__`, leaves the program as it is."""
        text, start, end = self._places.outer_span(declaration)
        for name in filter(self._choices.is_switchable, self._macros.reached(text.statements[start:end])):
            definitions = self._macros.defines(name)
            if len({_RESTRICT.isdisjoint(self._macros.reached(each.body)) for each in definitions}) > 1 and any(
                map(self._choices.is_chosen_by_user, definitions)
            ):
                yield decode(name)

    def other_declarations(self, declaration: Cursor, use: Position) -> list[bytes] | None:
        """The text before the name in each, or None if every build that compiles the `use` has this declaration."""
        at, name = self._translation.expansion(clang.location(declaration)), encode(clang.spelling(declaration))
        if at.text is not use.text and self._choices.is_alternative(at.text):
            return []
        others = list(self._choices.dead_statements(at.text, name)) if self.is_conditional(at, use) else []
        return others or None

    def is_conditional(self, at: Position, use: Position) -> bool:
        """Whether an `#if` may leave one place out and keep the other."""
        shared = self._choices.groups_around(use) if use.text is at.text else []
        return any(group not in shared for group in self._choices.groups_around(at))

    def _in_specifiers(self, declaration: Cursor, typedefs: set[bytes]) -> Iterator[TypeSwitch]:
        text, start, end = self._places.outer_span(declaration)
        if declaration.kind == clang.CAST_EXPR:
            end = max(self._places.outer_span(clang.children(declaration)[-1]).start, use_end(Position(text, start)))
        else:
            end = use_end(self._translation.expansion(clang.location(declaration)))
        # A macro that is empty in this build lies before the declaration's extent.
        start = max(text.statements.rfind(mark, 0, start) for mark in b";{}(),") + 1
        first = _first_token(text.statements, start)
        if any(first < line.start < end for line in text.directives_in(first, end)):
            yield TypeSwitch(clang.spelling(declaration), floating=True, unsigned=True)
        for name in filter(self._choices.is_switchable, self._macros.reached(text.statements[start:end])):
            definitions = self._macros.defines(name)
            own = {word for macro in definitions for word in NAME.findall(macro.body)}
            if own & (typedefs | _PER_THREAD) or any(_INTEGER.fullmatch(w) or _FLOATING.fullmatch(w) for w in own):
                words = self._macros.reached(name)
                yield self._switch(decode(name), words, any(map(self._choices.is_open, definitions)))

    def _switch(self, name: str, words: Iterable[bytes], is_open: bool) -> TypeSwitch:
        """`words` are those of the other types. With `is_open`, there may be any type."""
        written = {word for word in words if not self._macros.defines(word)}
        unknown = is_open or not all(map(_INTEGER.fullmatch, written - _NO_TYPE))
        is_real = not is_open and any(map(_FLOATING.fullmatch, written))
        unsigned = any(map(_UNSIGNED.fullmatch, written)) or (unknown and not is_real)
        return TypeSwitch(name, unknown, unsigned, per_thread=bool(written & _PER_THREAD))


def _first_token(code: bytes, start: int) -> int:
    found = NAME.search(code, start)
    return found.start() if found else len(code)
