"""The functions and variables of a unit: one object for all the declarations of each."""

import re
from collections.abc import Callable, Container, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, Any, TypeVar

from maplint.datatypes import Sort, Space, Type
from maplint.frontend.ast import array_parameters
from maplint.frontend.ast.locations import Name, Places, place_of, use_end
from maplint.frontend.ast.outline import Obstacle, Outline
from maplint.frontend.ast.statements import Statements
from maplint.frontend.ast.types import Bounds, Types
from maplint.frontend.lex.constants import number
from maplint.frontend.lex.pragmas import Pragmas
from maplint.frontend.libclang import bindings as clang
from maplint.frontend.libclang.bindings import Cursor
from maplint.frontend.libclang.command_line import ANNOTATIONS, Command
from maplint.frontend.libclang.translation_unit import Diagnostic, Span, TranslationUnit
from maplint.frontend.recovery.taint import Taint
from maplint.frontend.reuse.fingerprints import Reads
from maplint.frontend.reuse.last_version import BodyLeftOut
from maplint.frontend.syntax import UNKNOWN_USERS, Attribute, Body, Kind, Storage, Table, Users, Variability, Variable
from maplint.source import Place, encode
from maplint.source.lexer import TokenStream, closing

if TYPE_CHECKING:
    from maplint.frontend.builds.choices import Choices
    from maplint.frontend.builds.types import TypeChoices
    from maplint.frontend.recovery.slicing import Slicer

_FLAGS = {clang.CONST_ATTR: "const", clang.PURE_ATTR: "pure"}
_SHARED = (Space.LOCAL, Space.CONSTANT)
_MAX_TABLE = 4096  # values
_ALIGNMENT = re.compile(rb"\b(?:aligned|_Alignas|alignas)\(")
_PRINTED = {
    "noreturn": re.compile(r"\(\(noreturn\)\)|\b_Noreturn\b|\[\[noreturn\]\]"),
    "noinline": re.compile(r"(?:\(|::)noinline\b"),
}
_Answer = TypeVar("_Answer")
_MARK = re.compile(r"(?:\(\(|gnu::)(weak|alias|cleanup)\b|\s(asm)\(")  # as clang prints them


def _marks(declaration: Cursor) -> set[str]:
    """The `weak`, `alias`, `cleanup` and `asm` marks of a declaration. clang does not print inherited ones."""
    if not clang.has_attributes(declaration):
        return set()
    distinct = {each.declaration: each for each in (clang.canonical(declaration), declaration)}
    printed = "".join(clang.printed(each, terse=True) for each in distinct.values())
    return {attribute or label for attribute, label in _MARK.findall(printed)}


class Builtin:
    """Implements `syntax.Function` for the builtins that clang gives no declaration, such as `__atomic_load_n`."""

    kernel = False
    system = True
    defined = brief = weak = internal = False
    users = UNKNOWN_USERS
    body = None
    size = 0
    attributes: Sequence[Attribute] = ()
    guesses: Sequence[str] = ()
    lost_pragmas: Sequence[Place] = ()

    def __init__(self, name: str, place: Place) -> None:
        self.name = name
        self.place = place

    @property
    def variability(self) -> Variability:
        raise ValueError(f"`{self.name}` has no body")

    def guesses_at(self, places: Sequence[Place]) -> Sequence[str]:
        return ()

    def answer(self, question: "Callable[[Builtin], _Answer]") -> _Answer:
        return question(self)


class Function:
    """Implements `syntax.Function`."""

    def __init__(self, declaration: Cursor, declarations: "Declarations") -> None:
        self.name = clang.spelling(declaration)
        definition = clang.definition(declaration)
        self.defined = definition.kind == clang.FUNCTION_DECL
        self._fullest: Cursor = definition if self.defined else declaration
        self._declarations = declarations
        self.lost_pragmas: Sequence[Place] = ()
        self._answers: dict[object, tuple[Any, Reads]] = {}

    def __repr__(self) -> str:
        return f"<function {self.name}>"

    @property
    def _cursor(self) -> Cursor:
        self._declarations.translation.check_open()
        return self._fullest

    @cached_property
    def place(self) -> Place:
        return self._declarations.places.name(self._cursor)

    @cached_property
    def span(self) -> Span:
        return self._declarations.places.outer_span(self._cursor)

    @cached_property
    def kernel(self) -> bool:
        return self._declarations.opencl and "device_kernel" in clang.type_spelling(clang.type_of(self._cursor))

    @cached_property
    def system(self) -> bool:
        declarations = self._declarations
        if self.defined:
            return declarations.in_system_header(self._cursor)
        if declarations.taint.is_stub(self._cursor):
            return False
        first = clang.canonical(self._cursor)
        # A declaration that clang generated has no extent, or that of the name at its first use.
        is_implicit = clang.extent(first).start in (0, clang.location(first).code)
        is_hidden = declarations.translation.hides(clang.location(first))
        return is_implicit or (declarations.in_system_header(first) and not is_hidden)

    @cached_property
    def attributes(self) -> Sequence[Attribute]:
        found = []
        for child in clang.children(self._cursor) if clang.has_attributes(self._cursor) else ():
            name = clang.spelling(child) if child.kind == clang.ANNOTATE_ATTR else _FLAGS.get(child.kind, "")
            if name in ANNOTATIONS or child.kind in _FLAGS:
                found.append(Attribute(name, self._numbers(child), self._attribute_place(child)))
        printed = clang.printed(self._cursor, terse=True)
        for name in (name for name, spelling in _PRINTED.items() if spelling.search(printed)):
            found.append(Attribute(name, (), self.place if self.defined else None))
        return found

    @property
    def internal(self) -> bool:
        return bool(clang.linkage(self._cursor) == clang.INTERNAL_LINKAGE)

    @cached_property
    def users(self) -> Users:
        return self._declarations.users(self)

    @property
    def called_by_name(self) -> bool:
        text, start, end = self.span
        name, at = encode(self.name), -1
        while (at := text.code.find(name, at + 1)) >= 0:
            if not start <= at < end and text.code.startswith(b"(", text.next_token(at + len(name))):
                return True
        return False

    @cached_property
    def weak(self) -> bool:
        return self.defined and ("weak" in _marks(self._cursor) or self.name in self._declarations.pragmas.varied)

    @cached_property
    def outline(self) -> Outline:
        if self.name in self._declarations.left_out:
            raise BodyLeftOut(self.name)
        return Outline(self._cursor)

    @cached_property
    def fault(self) -> Diagnostic | Obstacle | None:
        """Why the definition cannot be analysed, if it cannot."""
        if error := self._declarations.taint.error_reaching(self.outline, self.span):
            return error
        return self.outline.obstacle()

    @property
    def brief(self) -> bool:
        self._declarations.sizes_read.add(self.name)
        return self._is_brief

    @cached_property
    def _is_brief(self) -> bool:
        return self.defined and self.span.brief

    @property
    def body(self) -> Body | None:
        self._declarations.bodies_read.add(self.name)
        return self._body

    @cached_property
    def _body(self) -> Body | None:
        if not self.defined or self.fault:
            return None
        self._declarations.translation.check_open()
        # Only those of the body: a macro in the signature often holds one for another compiler.
        pragmas = self._declarations.pragmas.of(self._declarations.places.outer_span(self.outline.block))
        body = Statements(self.outline, pragmas, self._declarations).body()
        del self.outline
        self.lost_pragmas = list(map(place_of, pragmas.lost))
        return body

    @cached_property
    def size(self) -> int:
        nodes = [self._body.block] if self._body else []
        for node in nodes:
            nodes += node.children
        return len(nodes)

    @cached_property
    def variability(self) -> Variability:
        from maplint.frontend.builds.variability import FunctionVariability  # only a fix needs it

        assert self._body
        return FunctionVariability(self._cursor, self._body, self._declarations)

    @cached_property
    def slicer(self) -> "Slicer":
        from maplint.frontend.recovery.slicing import Slicer  # only an error or a fix needs it

        assert self._body
        return Slicer(self, self._body.block, self._declarations)

    @property
    def guesses(self) -> Sequence[str]:
        return list(dict.fromkeys(each.description for each in self.slicer.guesses)) if self.body else ()

    def guesses_at(self, places: Sequence[Place]) -> Sequence[str]:
        return list(dict.fromkeys(each.description for each in self.slicer.guesses_at(places))) if self.body else ()

    def answer(self, question: "Callable[[Function], _Answer]") -> _Answer:
        """Whoever gets a stored answer depends on what was read for it."""
        declarations = self._declarations
        if question not in self._answers:
            before = declarations.take_reads()
            try:
                self._answers[question] = question(self), declarations.take_reads()
            finally:
                declarations.add_reads(before)
        answer: _Answer
        answer, reads = self._answers[question]
        declarations.add_reads(reads)
        return answer

    def _numbers(self, attribute: Cursor) -> tuple[int | None, ...]:
        clang.walk(attribute)
        return tuple(map(self._declarations.constant, attribute.children))

    def _attribute_place(self, attribute: Cursor) -> Place | None:
        if not self.defined:
            return None
        start = self._declarations.translation.position(clang.location(attribute))
        return start.text.source.place(start.offset, use_end(start))


class Declarations:
    def __init__(
        self, translation: TranslationUnit, command: Command, places: Places, taint: Taint, pragmas: Pragmas
    ) -> None:
        self.translation = translation
        self.opencl = command.opencl
        self.places = places
        self.taint = taint
        self.pragmas = pragmas
        self.types = Types(taint, command.opencl, clang.pointer_size(translation.handle))
        self.constants: dict[Variable, int] = {}  # the values of the `const` integers
        self.bodies_read: set[str] = set()
        self.sizes_read: set[str] = set()
        self.left_out: Container[str] = ()  # the functions whose bodies the parse lacks
        self.users: Callable[[Function | Variable], Users] = lambda _: Builtin.users  # the unit knows them
        self._command = command
        self._functions: dict[int, Function] = {}
        self._builtins: dict[str, Builtin] = {}
        self.variables: dict[int, Variable] = {}

    @cached_property
    def choices(self) -> "Choices":
        from maplint.frontend.builds.choices import Choices

        return Choices(self.pragmas.macros, self.translation)

    @cached_property
    def type_choices(self) -> "TypeChoices":
        from maplint.frontend.builds.types import TypeChoices

        return TypeChoices(self.choices, self.translation, self.places)

    def take_reads(self) -> Reads:
        """Those since the last call."""
        reads = Reads(frozenset(self.bodies_read), frozenset(self.sizes_read))
        self.bodies_read, self.sizes_read = set(), set()
        return reads

    def add_reads(self, reads: Reads) -> None:
        self.bodies_read |= reads.bodies
        self.sizes_read |= reads.sizes

    def in_system_header(self, declaration: Cursor) -> bool:
        location = clang.location(declaration)
        if clang.in_system_header(location):
            return True
        return self._command.is_system(self.translation.expansion(location).text.path)

    def constant(self, expression: Cursor) -> int | None:
        """The value of a walked expression, unless it depends on a stub."""
        value = None if self.taint.is_guessed(expression) else clang.evaluate(expression)
        return value if isinstance(value, int) else None

    def function(self, declaration: Cursor) -> Function:
        function = self._functions.get(declaration.declaration)
        if not function:
            key = clang.canonical(declaration).declaration
            function = self._functions.get(key) or Function(declaration, self)
            self._functions[key] = self._functions[declaration.declaration] = function
        return function

    def builtin(self, name: str, use: Cursor) -> Builtin:
        if name not in self._builtins:
            self._builtins[name] = Builtin(name, self.places.name(use))
        return self._builtins[name]

    def variable(self, declaration: Cursor) -> Variable:
        return self.variables.get(declaration.declaration) or self._outer_variable(declaration)

    def declare(self, declaration: Cursor) -> tuple[Variable, Bounds]:
        """The variable of a declaration in a function's tree."""
        is_parameter = declaration.kind == clang.PARM_DECL
        is_static = not is_parameter and clang.has_global_storage(declaration)
        if is_static and clang.has_external_storage(declaration):
            return self.variable(declaration), []
        type_, bounds = self.types.declared(declaration)
        if is_parameter:
            storage, type_ = Storage.PARAMETER, self._adjusted(type_, declaration)
        else:
            storage = Storage.STATIC if is_static or type_.space in _SHARED else Storage.AUTOMATIC
        if self.opencl and type_.space is Space.GENERIC:
            type_ = self.types.qualified(type_, Space.GLOBAL if storage is Storage.STATIC else Space.PRIVATE)
        variable = self.variables[declaration.declaration] = self._create(declaration, type_, storage)
        return variable, bounds

    def _outer_variable(self, declaration: Cursor) -> Variable:
        key = clang.canonical(declaration).declaration
        if key not in self.variables:
            definition = clang.definition(declaration)
            fullest = definition if definition.kind == clang.VAR_DECL else declaration
            self.variables[key] = self._create(fullest, self.types.declared_outside(fullest), Storage.STATIC)
        variable = self.variables[declaration.declaration] = self.variables[key]
        return variable

    def _adjusted(self, type_: Type, parameter: Cursor) -> Type:
        """A parameter written as an array is a pointer, with the qualifiers from inside its first brackets."""
        if type_.sort is Sort.ARRAY and type_.element:
            words = array_parameters.qualifiers(parameter, self.places)
            pointer = self.types.pointer_to(type_.element)
            pointer = replace(pointer, restrict=True) if "restrict" in words else pointer
            return self.types.qualified(pointer, Space.GENERIC, "const" in words, "volatile" in words)
        if type_.sort is Sort.OTHER and clang.canonical_type(clang.type_of(parameter)).kind in clang.FUNCTION_TYPES:
            return self.types.pointer_to(type_)
        return type_

    def _create(self, declaration: Cursor, type_: Type, storage: Storage) -> Variable:
        name = clang.spelling(declaration)
        origin = Name(Kind.VARIABLE, type_, None, (), declaration, self.places)
        variable = origin.value = Variable(name, type_, storage, origin)
        if storage is Storage.STATIC:
            variable.external = clang.linkage(declaration) == clang.EXTERNAL_LINKAGE
            variable.per_thread = bool(clang.thread_storage(declaration)) or name in self.pragmas.per_thread
        is_constant = (type_.const or type_.space is Space.CONSTANT) and not type_.volatile
        if clang.has_attributes(declaration):
            marks = _marks(declaration)
            variable.alignment, variable.cleaned_up = self._alignment(declaration), "cleanup" in marks
            variable.renames = storage is Storage.STATIC and not marks.isdisjoint(("alias", "asm"))
            is_constant &= "weak" not in marks
        is_readable = is_constant and storage is not Storage.PARAMETER
        if is_readable and type_.sort in (Sort.INTEGER, Sort.BOOL) and (type_.size or 0) <= 8:  # libclang gives 64 bits
            value = clang.evaluate(declaration)
            if isinstance(value, int) and not (self.taint.has_stubs and self.taint.depends_on_stub(declaration)):
                self.constants[variable] = value
        element = type_.element if type_.sort is Sort.ARRAY and not type_.volatile else None
        if element and element.sort is Sort.INTEGER and not element.volatile and not variable.renames:
            variable.table = cache(partial(self._table, declaration, variable, element))
        return variable

    def _table(self, declaration: Cursor, variable: Variable, element: Type) -> Table | None:
        self.translation.check_open()
        braces = clang.initialiser(declaration)
        if braces.kind != clang.INIT_LIST:
            return None
        clang.walk(braces)
        values = tuple(each for each in map(self.constant, braces.children[:_MAX_TABLE]) if each is not None)
        span = 1 << 8 * (element.size or 0)
        fits = all(0 <= each + span // 2 * element.signed < span for each in values)
        return Table(values, self.users(variable)) if fits and len(values) == len(braces.children) else None

    def _alignment(self, declaration: Cursor) -> int | None:
        """libclang shows no argument of the attribute, but prints it with macros expanded."""
        text = TokenStream(encode(clang.printed(declaration, terse=True)))
        asked = [
            number(text.tokenize(found.end(), closing(text.code, found.start()) - 1))
            for found in _ALIGNMENT.finditer(text.code)
        ]
        return max(filter(None, asked)) if asked and all(asked) else None
