"""Taint: the errors and the guesses that a function or a constant depends on.

An error deletes code and leaves the rest looking valid, and clang marks only the first link of a chain of declarations
as invalid. So taint is propagated through variables, fields, typedefs, enumerators and prototypes.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from maplint.frontend.ast.locations import Places, use_end
from maplint.frontend.ast.outline import Outline
from maplint.frontend.lex.files import Text
from maplint.frontend.lex.macros import Macros
from maplint.frontend.libclang import bindings as clang
from maplint.frontend.libclang.bindings import Cursor
from maplint.frontend.libclang.diagnostics import MISSING_HEADER
from maplint.frontend.libclang.translation_unit import Diagnostic, Position, Span, TranslationUnit
from maplint.frontend.recovery.assumptions import PRECOMPILED_PRELUDE, PRELUDE, Guesses
from maplint.frontend.recovery.tainted_ranges import TaintedRanges
from maplint.frontend.vendors.respelling import type_parameters
from maplint.source import encode
from maplint.source.lexer import NAME

_REFERENCES = (clang.TYPE_REF, clang.MEMBER_REF, clang.DECL_REF_EXPR, clang.MEMBER_REF_EXPR)
_TAGS = (clang.STRUCT_DECL, clang.UNION_DECL, clang.ENUM_DECL)
_ARITHMETIC = range(3, 8)  # `* / % + -`, by CXBinaryOperatorKind
_LONGEST_PREFIX = 1000  # bytes


class Reach(Enum):
    """The most that the real text could change, in place of a guess."""

    ADDRESS = auto()  # an address or a condition that comes from it, as a type does
    VALUE = auto()  # any value that comes from it
    CODE = auto()  # it may also be a barrier, a lock, a pragma, a jump, or an assignment to a variable that it names


class Guess(NamedTuple):
    span: Span
    description: str
    reach: Reach = Reach.VALUE


def with_prefix(span: Span, delimiters: bytes = b";{}") -> Span:
    """Includes what clang leaves out in front of a declaration or a statement: an empty macro, or a dead qualifier."""
    code = span.text.statements
    before = code[max(0, span.start - _LONGEST_PREFIX) : span.start]
    prefix = before[max(map(before.rfind, delimiters)) + 1 :].lstrip()
    return span._replace(start=span.start - len(prefix))


def _referenced(cursors: Iterable[Cursor]) -> list[Cursor]:
    found = (clang.referenced(cursor) for cursor in cursors if cursor.kind in _REFERENCES)
    return list({cursor.declaration: cursor for cursor in found if cursor.kind <= clang.TYPEDEF_DECL}.values())


def outside_references(function: Outline) -> list[Cursor]:
    """The declarations that a function uses and does not hold."""
    own = {cursor.declaration for cursor in function.cursors if cursor.kind in (clang.VAR_DECL, clang.PARM_DECL)}
    return [cursor for cursor in _referenced(function.cursors) if cursor.declaration not in own]


class Taint:
    def __init__(
        self,
        translation: TranslationUnit,
        diagnostics: Sequence[Diagnostic],
        guesses: Guesses,
        macros: Macros,
        places: Places,
    ) -> None:
        self._translation = translation
        self._diagnostics = diagnostics
        self._guesses = guesses
        self._macros = macros
        self._places = places
        self.functions: Callable[[], Iterable[Outline]] = tuple  # those to be analysed, which the unit knows
        self.has_symbols = bool(guesses.symbols or guesses.members)
        self.has_stubs = bool(guesses.symbols or guesses.types or guesses.arrays)
        self._errors: dict[Text, list[Diagnostic]] = {}
        for item in sorted(diagnostics, key=lambda item: item.at.offset):
            if item.error and item.at.text.path:
                self._errors.setdefault(item.at.text, []).append(item)
        self._breaks_code = any(
            not MISSING_HEADER.match(error.message) for errors in self._errors.values() for error in errors
        )
        self._edges: dict[int, list[Cursor]] = {}
        self._spans: dict[int, Span] = {}
        self._guessed: dict[int, list[Guess]] = {}
        self._inside: dict[Span, list[Guess]] = {}
        self._depends: dict[int, bool] = {}

    def is_stub(self, declaration: Cursor) -> bool:
        """Whether error recovery generated a declaration."""
        if not (self.has_stubs or self._guesses.functions):
            return False
        return self._translation.position(clang.location(declaration)).text.path in (PRELUDE, PRECOMPILED_PRELUDE)

    def depends_on_stub(self, declaration: Cursor) -> bool:
        key, depends = declaration.declaration, self._depends
        if key not in depends:
            # A project's structs refer to each other, so each search reuses the results of earlier ones.
            passed = []
            for each in self.reach([declaration], lambda reached: depends.get(reached) is False):
                if depends.get(each.declaration) or self.is_stub(each):
                    depends[key] = True
                    break
                passed.append(each.declaration)
            else:
                depends.update(dict.fromkeys(passed, False))
        return depends[key]

    def is_guessed(self, expression: Cursor) -> bool:
        """Whether the value that clang gives a walked expression may depend on a stub."""
        return self.has_stubs and any(map(self.depends_on_stub, _referenced(clang.descendants(expression))))

    def measures_guess(self, size: Cursor) -> bool:
        """Whether the type in a `sizeof` is spelled with a macro that is taken to be empty, as `vector float` may be.

        Before a variable such a macro is mostly a linkage or a section, so only typedefs and records are followed.
        """
        if not self._guesses.macros:
            return False
        reached = self.reach(_referenced(clang.descendants(size)))
        types = (self._span(each) for each in reached if each.kind in (clang.TYPEDEF_DECL, *_TAGS))
        code = b" ".join(text.code[start:end] for text, start, end in (self._places.outer_span(size), *types))
        return not self._macros.reached(code).isdisjoint(map(encode, self._guesses.macro_names))

    @cached_property
    def integer_stubs(self) -> set[str]:
        """The unknown types that some subscript is computed in, which C allows only for an integer."""
        cursors = (
            (cursor for function in self.functions() for cursor in function.cursors) if self._guesses.types else ()
        )
        terms = [cursor.children[1] for cursor in cursors if cursor.kind == clang.SUBSCRIPT_EXPR]
        for term in terms:
            is_sum = term.kind == clang.BINARY_OPERATOR and clang.binary_operator(term) in _ARITHMETIC
            terms += term.children if is_sum or term.kind in (clang.PAREN_EXPR, clang.UNEXPOSED_EXPR) else ()
        names = {clang.type_spelling(clang.unqualified_type(clang.type_of(term))) for term in terms}
        return names.intersection(self._guesses.types)

    def error_in(self, span: Span) -> Diagnostic | None:
        error = self.error_from(span.text, span.start)
        return error if error and span.start <= error.at.offset <= span.end else None

    def error_from(self, text: Text, offset: int) -> Diagnostic | None:
        """The first error from a place on, or else the last one before it."""
        errors = self._errors.get(text)
        if not errors:
            return None
        return errors[min(bisect_left(errors, offset, key=lambda error: error.at.offset), len(errors) - 1)]

    def error_reaching(self, function: Outline, span: Span) -> Diagnostic | None:
        """An error that may have changed a function's tree."""
        own = self.error_in(span)
        if own or not self._breaks_code:
            return own
        # A statement that uses a broken declaration can vanish silently, so names count as well as references.
        names = self._macros.reached(span.text.statements[span.start : span.end])
        named = [self._globals[name] for name in sorted(names & self._globals.keys())]
        for declaration in self.reach([function.function, *_referenced(function.cursors), *named]):
            at = self._span(declaration)
            if error := self.error_in(at):
                return error
            if clang.is_invalid(declaration):
                return self.error_from(at.text, at.start) or next(iter(self._errors.values()))[0]
        return None

    @property
    def absent(self) -> bool:
        """Whether a header is missing."""
        return bool(self._tainted.absent)

    def guesses(self, function: Outline, span: Span) -> Iterator[Guess]:
        """Each guess that a function's text depends on, at each place where it does."""
        if not (self._tainted.ranges or self._tainted.names or self._guesses.types or self._guesses.arrays):
            return
        yield from self._guesses_in(span)
        outside = {each.declaration for each in outside_references(function)}
        for cursor in function.cursors:
            if cursor.kind in _REFERENCES and (declaration := clang.referenced(cursor)).declaration in outside:
                for guess in self._guesses_about(declaration):
                    use = self._places.outer_span(cursor)
                    yield guess._replace(span=use if use.text is span.text else span)

    def _guesses_about(self, declaration: Cursor) -> list[Guess]:
        """Of a declaration and all that it depends on."""
        if declaration.declaration not in self._guessed:
            found: list[Guess] = []
            for each in self.reach([declaration]):
                span, is_function = self._span(each), each.kind == clang.FUNCTION_DECL
                if is_function and (description := self._tainted.names.get(encode(clang.spelling(each)))):
                    found.append(Guess(span, description, Reach.CODE))
                elif not self.is_stub(each):
                    inside = self._guesses_in(span if is_function else with_prefix(span))
                    found += (Guess(span, guess.description) for guess in inside)
                elif each.kind in (clang.TYPEDEF_DECL, clang.VAR_DECL):  # a symbol is exact
                    found.append(Guess(span, self._undeclared(clang.spelling(each)), Reach.ADDRESS))
            self._guessed[declaration.declaration] = list({each[1:]: each for each in found}.values())
        return self._guessed[declaration.declaration]

    @cached_property
    def _type_parameters(self) -> set[bytes]:
        return {name for text in self._macros.project for name in type_parameters(text)}

    def _undeclared(self, name: str) -> str:
        if encode(name) in self._type_parameters:
            return f"the template parameter `{name}` is read as an unknown type"
        return f"`{name}` is not declared"

    def _guesses_in(self, span: Span) -> list[Guess]:
        if span not in self._inside:
            text, names = span.text, self._tainted.names
            found = self._inside[span] = [Guess(*each) for each in self._tainted.overlapping(span)]
            if names and not self._macros.reached(text.code[span.start : span.end]).isdisjoint(names):
                for name in NAME.finditer(text.code, span.start, span.end):
                    for each in sorted(self._macros.reached(name[0]) & names.keys()):
                        found.append(
                            Guess(Span(text, name.start(), use_end(Position(text, name.start()))), names[each])
                        )
        return self._inside[span]

    @cached_property
    def _tainted(self) -> TaintedRanges:
        return TaintedRanges(self._diagnostics, self._guesses, self._macros)

    @cached_property
    def _globals(self) -> dict[bytes, Cursor]:
        cursors = clang.children(clang.unit_cursor(self._translation.handle))
        kinds = (clang.VAR_DECL, clang.FUNCTION_DECL, clang.TYPEDEF_DECL)
        return {
            clang.spelling(cursor).encode(): cursor
            for cursor in cursors
            if cursor.kind in kinds and (clang.is_invalid(cursor) or not clang.in_system_header(clang.location(cursor)))
        }

    def _span(self, declaration: Cursor) -> Span:
        """For a function, only the signature: its callers do not depend on its body."""
        span = self._spans.get(declaration.declaration)
        if not span:
            span = self._places.outer_span(declaration)
            if declaration.kind == clang.FUNCTION_DECL:
                brace = span.text.statements.find(b"{", span.start, span.end)
                span = span._replace(end=brace) if brace >= 0 else span
            self._spans[declaration.declaration] = span
        return span

    def reach(self, starts: list[Cursor], skips: Callable[[int], bool] = lambda key: False) -> Iterator[Cursor]:
        """Some declarations and all that they depend on, excluding function bodies."""
        seen: set[int] = set()
        rest = list(starts)
        for declaration in rest:
            key = declaration.declaration
            if key not in seen and not skips(key):
                seen.add(key)
                yield declaration
                if key not in self._edges:
                    self._edges[key] = self._depends_on(declaration)
                rest += self._edges[key]

    @staticmethod
    def _depends_on(declaration: Cursor) -> list[Cursor]:
        parts = [child for child in clang.children(declaration) if child.kind != clang.COMPOUND_STMT]
        for part in parts:
            clang.walk(part)
        found = _referenced([*parts, *(cursor for part in parts for cursor in clang.descendants(part)[1:])])
        if declaration.kind in _TAGS:
            found += [cursor for cursor in [clang.definition(declaration)] if cursor.kind in _TAGS]
        # A field's offset depends on its neighbours, and so does an enumerator with no explicit value.
        if declaration.kind == clang.FIELD_DECL or (declaration.kind == clang.ENUM_CONSTANT_DECL and not parts):
            found.append(clang.semantic_parent(declaration))
        return found
