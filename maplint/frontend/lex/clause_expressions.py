"""Parses the expression of an `if`, a `num_threads` or a `depend` clause, which libclang does not show.

A part that cannot be read, such as a call, becomes an UNKNOWN node, and the rest keeps its meaning.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from maplint.datatypes import INT, LONG, Sort, Type
from maplint.directives import Clause, Directive
from maplint.frontend.lex.constants import PRECEDENCE, number
from maplint.frontend.libclang import bindings as clang
from maplint.frontend.libclang.bindings import Cursor
from maplint.frontend.syntax import Kind
from maplint.source import Place
from maplint.source.lexer import group_end, joined, tokenize

if TYPE_CHECKING:
    from maplint.frontend.ast.declarations import Declarations

_COMPARISONS = ("==", "!=", "<", ">", "<=", ">=")
_ADDRESSES = (Sort.POINTER, Sort.ARRAY)
_NUMBERS = (Sort.BOOL, Sort.INTEGER, Sort.FLOAT)
_MAX_TOKENS = 200
_REAL = re.compile(r"((?:\d+\.\d*|\.\d+|\d+(?=[eE]))(?:[eE][+-]?\d+)?)([fF]?)")
_SECTION = re.compile(r"\[([^][:?]*):[^][]*]")
_FLOAT, _DOUBLE = Type(Sort.FLOAT, "float", 4, signed=True), Type(Sort.FLOAT, "double", 8, signed=True)
_UNSIGNED, _SIZE = Type(Sort.INTEGER, "unsigned int", 4), Type(Sort.INTEGER, "unsigned long", 8)
_STANDARD_NAMES = {"NULL": 0, "nullptr": 0, "false": 0, "true": 1}  # the system's macros are not expanded
_KEYWORDS = frozenset("void char short int long float double signed unsigned _Bool struct union enum".split())
_STANDARD_TYPES = {
    **dict.fromkeys(("int", "int32_t"), INT),
    **dict.fromkeys(("unsigned", "unsigned int", "uint32_t"), _UNSIGNED),
    **dict.fromkeys(("long", "long int", "long long", "int64_t", "ptrdiff_t", "ssize_t", "intptr_t"), LONG),
    **dict.fromkeys(("unsigned long", "unsigned long long", "uint64_t", "size_t", "uintptr_t"), _SIZE),
    "float": _FLOAT,
    "double": _DOUBLE,
}


@dataclass(slots=True, eq=False)
class Expression:
    """Implements `syntax.Node`. Its place is that of the pragma."""

    kind: Kind
    type: Type
    value: Any
    children: Sequence["Expression"]
    place: Place
    text: str
    literal = False

    @property
    def head(self) -> Place:
        return self.place


class _Unreadable(Exception):
    pass


def with_expressions(
    directive: Directive, declarations: "Declarations", declaration_of: Callable[[str], Cursor | None]
) -> Directive:
    def location(item: str) -> Expression | None:
        try:
            found = _Parser(_without_lengths(item), directive, declarations, declaration_of).whole()
        except _Unreadable:
            return None
        return None if found.kind is Kind.UNKNOWN else found

    def parsed(clause: Clause) -> Clause:
        if clause.name == "depend" and clause.modifier.isidentifier() and clause.modifier != "depobj":
            return clause._replace(locations=tuple(map(location, clause.items)))
        if clause.name not in ("if", "num_threads") or len(clause.items) != 1 or clause.number is not None:
            return clause
        try:
            return clause._replace(expression=_Parser(clause.items[0], directive, declarations, declaration_of).whole())
        except _Unreadable:
            return clause

    has_any = directive.words[0] in ("omp", "acc") and directive.named("if", "num_threads", "depend")
    return directive._replace(clauses=tuple(map(parsed, directive.clauses))) if has_any else directive


def _without_lengths(item: str) -> str:
    """`a[i][0]` for the section `a[i][:n]`."""
    return _SECTION.sub(lambda found: f"[{found[1].strip() or 0}]", item)


class _Parser:
    def __init__(
        self, text: str, directive: Directive, declarations: "Declarations", find: Callable[[str], Cursor | None]
    ) -> None:
        self._tokens, self._at = tokenize(text), 0
        self._place, self._declarations, self._find = directive.place, declarations, find

    def whole(self) -> Expression:
        if len(self._tokens) > _MAX_TOKENS or any(each.text in ("++", "--") for each in self._tokens):
            raise _Unreadable
        expression = self._conditional()
        self._expect("")
        return expression

    @property
    def _next(self) -> str:
        return self._tokens[self._at].text if self._at < len(self._tokens) else ""

    def _take(self) -> str:
        text = self._next
        self._at += 1
        return text

    def _expect(self, text: str) -> None:
        if self._take() != text:
            raise _Unreadable

    def _node(self, start: int, kind: Kind, type_: Type, value: Any = None, *children: Expression) -> Expression:
        """A node for the tokens from `start` to the current one."""
        return Expression(kind, type_, value, children, self._place, joined(self._tokens[start : self._at]))

    def _unknown(self, start: int) -> Expression:
        """An unknown function of the integer variables among the tokens."""
        words = dict.fromkeys(each.text for each in self._tokens[start : self._at] if each.text.isidentifier())
        declared = (each for each in map(self._find, words) if each and each.kind in (clang.VAR_DECL, clang.PARM_DECL))
        variables = (each for each in map(self._declarations.variable, declared) if each.type.sort is Sort.INTEGER)
        operands = (Expression(Kind.VARIABLE, each.type, each, (), self._place, each.name) for each in variables)
        return self._node(start, Kind.UNKNOWN, INT, None, *operands)

    def _conditional(self) -> Expression:
        start, test = self._at, self._binary(0)
        if self._next != "?":
            return test
        self._take()
        then = self._conditional()
        self._expect(":")
        otherwise = self._conditional()
        if not (type_ := _common_type(then, otherwise)):
            return self._unknown(start)
        return self._node(start, Kind.CONDITIONAL, type_, None, test, _cast(then, type_), _cast(otherwise, type_))

    def _binary(self, loosest: int) -> Expression:
        start, left = self._at, self._unary()
        while PRECEDENCE.get(self._next, -1) >= loosest:
            operator = self._take()
            left = self._combine(start, operator, left, self._binary(PRECEDENCE[operator] + 1))
        return left

    def _combine(self, start: int, operator: str, left: Expression, right: Expression) -> Expression:
        if operator in ("&&", "||"):
            return self._node(start, Kind.BINARY, INT, operator, left, right)
        if type_ := _common_type(left, right):
            type_ = _promoted(left.type) if operator in ("<<", ">>") else type_
            result = INT if operator in _COMPARISONS else type_
            return self._node(start, Kind.BINARY, result, operator, _cast(left, type_), _cast(right, type_))
        pointers = [each.type for each in (left, right) if each.type.sort in _ADDRESSES and each.type.element]
        if pointers and pointers[0].element and Kind.UNKNOWN not in (left.kind, right.kind):
            pointer = self._declarations.types.pointer_to(pointers[0].element)
            if operator in _COMPARISONS:
                return self._node(start, Kind.BINARY, INT, operator, _cast(left, pointer), _cast(right, pointer))
            if operator in ("+", "-"):
                return self._node(start, Kind.BINARY, LONG if pointers[1:] else pointer, operator, left, right)
        return self._unknown(start)

    def _unary(self) -> Expression:
        start = self._at
        if self._next == "sizeof":
            self._take()
            return self._size(start)
        if self._next in ("!", "-", "+", "~", "*", "&"):
            operator, operand = self._take(), self._unary()
            if operator == "*" and operand.type.sort in _ADDRESSES and operand.type.element:
                return self._node(start, Kind.DEREFERENCE, operand.type.element, None, operand)
            if operator == "!" and operand.type.sort in (*_NUMBERS, Sort.POINTER):
                return self._node(start, Kind.UNARY, INT, operator, operand)
            if operator in "-+~" and (type_ := _common_type(operand, operand)):
                operand = _cast(operand, type_)
                return operand if operator == "+" else self._node(start, Kind.UNARY, type_, operator, operand)
            return self._unknown(start)
        if self._next == "(" and (type_ := self._type_name()):
            operand = self._unary()
            is_plain = operand.kind is not Kind.UNKNOWN and type_.sort in (*_NUMBERS, Sort.POINTER)
            return _cast(operand, type_) if is_plain else self._unknown(start)
        return self._postfix(start, self._primary())

    def _size(self, start: int) -> Expression:
        type_ = self._type_name() if self._next == "(" else None
        operand = None if type_ else self._unary()
        type_ = operand.type if operand and operand.kind is not Kind.UNKNOWN else type_
        return self._node(start, Kind.INTEGER, _SIZE, type_.size) if type_ and type_.size else self._unknown(start)

    def _type_name(self) -> Type | None:
        """Consumes a type in parentheses, if one comes next. An unknown type has the sort OTHER."""
        end = group_end(self._tokens, self._at)
        words = [each.text for each in self._tokens[self._at + 1 : end - 1] if each.text != "const"]
        if not words or not words[0].isidentifier() or not all(each.isidentifier() or each == "*" for each in words):
            return None
        types, declaration = self._declarations.types, self._find(words[0]) if words[0] not in _KEYWORDS else None
        is_typedef = declaration is not None and declaration.kind == clang.TYPEDEF_DECL
        if not (is_typedef or words[0] in _KEYWORDS or (not declaration and words[0] in _STANDARD_TYPES)):
            return None
        self._at, name = end, " ".join(each for each in words if each != "*")
        found = types.of(declaration) if declaration and name == words[0] else _STANDARD_TYPES.get(name)
        type_ = found or Type(Sort.OTHER, name, None)
        return types.pointer_to(type_) if "*" in words else type_

    def _primary(self) -> Expression:
        start, text = self._at, self._take()
        if text == "(":
            inside = self._conditional()
            self._expect(")")
            return inside
        if real := _REAL.fullmatch(text):
            return self._node(start, Kind.REAL, _FLOAT if real[2] else _DOUBLE, float(real[1]))
        if (value := number(self._tokens[start : self._at])) is not None:
            is_long, is_unsigned = "l" in text.lower() or value >= 1 << 31, "u" in text.lower()
            return self._node(start, Kind.INTEGER, ((INT, _UNSIGNED), (LONG, _SIZE))[is_long][is_unsigned], value)
        if len(text) == 3 and text[0] == "'" and text.isascii():
            return self._node(start, Kind.INTEGER, INT, ord(text[1]))
        if not (text[:1].isalnum() or text[:1] in ("_", "'", '"')):
            raise _Unreadable
        return self._name(start, text) if text.isidentifier() and self._next != "(" else self._unknown(start)

    def _name(self, start: int, name: str) -> Expression:
        if name in _STANDARD_NAMES:
            return self._node(start, Kind.INTEGER, INT, _STANDARD_NAMES[name])
        declarations, declaration = self._declarations, self._find(name)
        if declaration is None or declaration.kind == clang.TYPEDEF_DECL:
            return self._unknown(start)
        if declaration.kind == clang.ENUM_CONSTANT_DECL:
            if declarations.taint.has_stubs and declarations.taint.depends_on_stub(declaration):
                return self._node(start, Kind.SYMBOL, INT, name)
            return self._node(start, Kind.INTEGER, declarations.types.of(declaration), clang.enum_value(declaration))
        variable = declarations.variable(declaration)
        if variable in declarations.constants:
            return self._node(start, Kind.INTEGER, variable.type, declarations.constants[variable])
        return self._node(start, Kind.VARIABLE, variable.type, variable)

    def _postfix(self, start: int, whole: Expression) -> Expression:
        while self._next in ("[", "(", ".", "->"):
            element = whole.type.element if whole.type.sort in _ADDRESSES else None
            if self._next == "(":
                self._at = group_end(self._tokens, self._at)
                whole = self._unknown(start)
            elif (operator := self._take()) == "[":
                index = self._conditional()
                self._expect("]")
                if element and index.type.sort is Sort.INTEGER and index.kind is not Kind.UNKNOWN:
                    whole = self._node(start, Kind.INDEX, element, None, whole, index)
                else:
                    whole = self._unknown(start)
            else:
                if operator == "->" and element:
                    whole = self._node(start, Kind.DEREFERENCE, element, None, whole)
                whole = self._member(start, whole, self._take())
        return whole

    def _member(self, start: int, record: Expression, name: str) -> Expression:
        types = self._declarations.types
        for field, type_ in types.members(record.type) if record.type.sort is Sort.RECORD else ():
            if field.name == name:
                return self._node(start, Kind.MEMBER, types.inside(type_, record.type), field, record)
        return self._unknown(start)


def _promoted(type_: Type) -> Type:
    return INT if type_.sort is not Sort.FLOAT and (type_.size or 4) < 4 else type_


def _common_type(left: Expression, right: Expression) -> Type | None:
    """After the usual arithmetic conversions. None if an operand is UNKNOWN, since its type is too."""
    if any(each.kind is Kind.UNKNOWN or each.type.sort not in _NUMBERS for each in (left, right)):
        return None
    types = _promoted(left.type), _promoted(right.type)
    return max(types, key=lambda each: (each.sort is Sort.FLOAT, each.size or 0, not each.signed))


def _cast(operand: Expression, type_: Type) -> Expression:
    if operand.type.sort in _ADDRESSES and type_.sort is Sort.POINTER and operand.type.element is type_.element:
        return operand
    return replace(operand, kind=Kind.CAST, type=type_, value=False, children=(operand,))
