"""The expressions of a C or C++ host. What is not understood becomes an unknown, and its parts are still read."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from maplint.frontend.lex.constants import PRECEDENCE, number
from maplint.host.cpp.preprocessor import Preprocessor
from maplint.host.syntax import Comma, Escape, Initializer, Literal, Unread
from maplint.host.values import Piece, Span, String, Unknown
from maplint.source.lexer import match_brackets

OPERATORS: dict[str, type[ast.operator]] = {
    "+": ast.Add,
    "-": ast.Sub,
    "*": ast.Mult,
    "/": ast.FloorDiv,
    "%": ast.Mod,
    "<<": ast.LShift,
    ">>": ast.RShift,
    "&": ast.BitAnd,
    "|": ast.BitOr,
    "^": ast.BitXor,
}
_ASSIGNMENTS = frozenset(("=", *(name + "=" for name in OPERATORS)))
_COMPARISONS = {"==": ast.Eq, "!=": ast.NotEq, "<": ast.Lt, "<=": ast.LtE, ">": ast.Gt, ">=": ast.GtE}
_SCALARS = {"char": 1, "short": 2, "int": 4, "long": 8, "float": 4, "double": 8, "half": 2}
_SIZES = {name: size for name, size in _SCALARS.items() if name != "long"} | {"unsigned": 4}
_SIZES |= {f"{sign}int{8 * size}_t": size for sign in ("", "u") for size in (1, 2, 4, 8)}
_SIZES |= {
    f"cl_{sign}{name}{lanes or ''}": size * (4 if lanes == 3 else lanes or 1)
    for name, size in _SCALARS.items()
    for sign in ("", "u")
    for lanes in (0, 2, 3, 4, 8, 16)
}
_BRACKETS = frozenset("()[]{}")
_CASTS = ("static_cast", "reinterpret_cast", "const_cast")
REAL_TYPES = frozenset(("float", "double", "cl_float", "cl_double"))
# The functions that change nothing through their arguments, but for an error code or an event.
_READERS = frozenset(
    """printf fprintf puts strlen malloc calloc min max string to_string format append push_back emplace_back make_pair
    clCreateProgramWithSource clBuildProgram clCreateKernel clCreateBuffer clSetKernelArg clEnqueueNDRangeKernel
    clEnqueueWriteBuffer Program Sources Kernel Buffer NDRange EnqueueArgs Local build setArg enqueueNDRangeKernel
    clEnqueueReadBuffer clEnqueueMapBuffer enqueueReadBuffer enqueueWriteBuffer enqueueMapBuffer
    """.split()
)
_SETTERS = ("clSetKernelArg", "setArg")  # the readers whose last argument is no result
_REAL = re.compile(r"(\d*\.\d*(?:[eE][+-]?\d+)?)[fF]?")


class Variable(NamedTuple):
    name: str  # unlike that of any other variable of the file
    is_constant: bool = False
    is_array: bool = False
    is_local: bool = False


class Unparsed(Exception):
    pass


class Expressions:
    """A range is given by the index of its first token, and of the one after its last."""

    def __init__(self, preprocessor: Preprocessor) -> None:
        self._preprocessor, self._tokens = preprocessor, preprocessor.tokens
        self.texts = [*(token.text for token in self._tokens), "", ""]
        self._ranges: dict[ast.AST, tuple[int, int]] = {}
        self.scopes: list[dict[str, Variable]] = [{}]
        self.shared: set[str] = set()  # the variables that may change out of view
        self._has_references = not preprocessor.text.path.endswith(".c")
        self._closing: dict[int, int] = {}
        innermost = -1
        for at, opening in match_brackets((at, text) for at, text in enumerate(self.texts) if text in _BRACKETS):
            if opening < innermost:
                self._closing[innermost] = at
            innermost = opening

    def after(self, at: int) -> int:
        """The index after a token, or after the bracket that closes it."""
        return self._closing.get(at, at) + 1

    def outside(self, start: int, end: int) -> Iterator[int]:
        """The tokens of a range that are in none of its brackets."""
        while start < end:
            yield start
            start = self._closing.get(start, start) + 1

    def split(self, start: int, end: int, separator: str) -> list[tuple[int, int]]:
        if separator not in self.texts[start:end]:
            return [(start, end)] if start < end else []
        cuts = [at for at in self.outside(start, end) if self.texts[at] == separator]
        return [
            (first + 1, last) for first, last in zip([start - 1, *cuts], [*cuts, end], strict=True) if first + 1 < last
        ]

    def after_template(self, at: int, end: int) -> int:
        """The index after `<...>`, or the same one if no arguments of a template start there."""
        depth = 0
        for index in self.outside(at, end) if self.texts[at] == "<" else ():
            text = self.texts[index]
            depth += {"<": 1, ">": -1, ">>": -2}.get(text, 0)
            if depth <= 0:
                return index + 1
            if not (text in ("<", ">", ">>", ",", ":", "*", "&") or text.isidentifier() or text.isdigit()):
                break
        return at

    def locate(self, node: ast.AST, start: int, end: int) -> None:
        self._ranges[node] = start, end

    def span(self, node: ast.AST) -> Span:
        """From the first of its tokens that the host has outside the definitions of macros to the last."""
        (start, end), tokens, offset = self._ranges.get(node, (0, 0)), self._tokens, self._preprocessor.offset
        while start < end and offset(tokens[start]) is None:
            start += 1
        while start < end and offset(tokens[end - 1]) is None:
            end -= 1
        return (tokens[start].start, tokens[end - 1].end) if start < end else (0, 0)

    def variable(self, name: str) -> Variable:
        for scope in reversed(self.scopes):
            if name in scope:
                return scope[name]
        return Variable(name)

    def target(self, start: int, end: int) -> ast.expr:
        """An expression that is written to."""
        names = (self.variable(text) for text in self.texts[start:end] if text.isidentifier())
        if (root := next(names, None)) and not root.is_local:
            self.shared.add(root.name)
        return self.expression(start, end)

    def assignment_in(self, start: int, end: int) -> int | None:
        if _ASSIGNMENTS.isdisjoint(self.texts[start:end]):
            return None
        return next((at for at in self.outside(start, end) if self.texts[at] in _ASSIGNMENTS), None)

    def expression(self, start: int, end: int) -> ast.expr:
        if assignment := self.assignment_in(start, end):
            value = self.expression(assignment + 1, end)
            changed = self._changed(start, assignment)
            if self.texts[assignment] == "=" and isinstance(
                target := self.expression(start, assignment), ast.Attribute
            ):
                return ast.NamedExpr(target, value)  # type: ignore[arg-type]
            return Escape(value if self.texts[assignment] == "=" else _opaque(value), changed)
        try:
            node, at = self._conditional(start, end)
            if at == end:
                return node
        except Unparsed:
            pass
        return self._unparsed(start, end)

    def arguments(self, opening: int) -> list[ast.expr]:
        return [self.expression(*part) for part in self.split(opening + 1, self.after(opening) - 1, ",")]

    def call(self, callee: ast.expr, name: str, start: int, opening: int) -> ast.expr:
        parts = self.split(opening + 1, self.after(opening) - 1, ",")
        addressed, passed, arguments = [], [], []
        for first, last in parts:
            while self.texts[first] == "(" and self.after(first) < last and self._is_cast(first):
                first = self.after(first)
            is_address = self.texts[first] == "&"
            arguments.append(self.expression(first + is_address, last))
            variable = self.variable(self.texts[first + is_address])
            is_result = is_address and last == parts[-1][1] and name not in _SETTERS
            if not variable.is_constant and (name not in _READERS or is_result):
                if is_address:
                    addressed += self._changed(first + 1, last)
                elif last == first + 1 and (variable.is_array or self._has_references):
                    passed.append(variable.name)
        call = ast.Call(callee, arguments, [])
        self.locate(call, start, self.after(opening))
        return Escape(call, addressed, passed) if addressed or passed else call

    def _changed(self, start: int, end: int) -> list[str]:
        """The variable that a write to a range changes."""
        names = [self.variable(text) for text in self.texts[start:end] if text.isidentifier()][:1]
        self.shared.update(each.name for each in names if not each.is_local)
        return [each.name for each in names if not each.is_constant]

    def _unparsed(self, start: int, end: int) -> ast.expr:
        parts: list[ast.expr] = []
        at = start
        while at < end:
            if self._is_string(at):
                text, at = self._string(at, end)
                parts.append(text)
                continue
            if self.after(at) > at + 1:
                inner = (self.split(*part, ",") for part in self.split(at + 1, self.after(at) - 1, ";"))
                parts += (self.expression(*part) for each in inner for part in each)
            elif self.texts[at].isidentifier():
                parts.append(ast.Name(self.variable(self.texts[at]).name))
            at = self.after(at)
        names = (self.variable(text) for text in self.texts[start:end] if text.isidentifier())
        return Unread(_opaque(*parts), (), [each.name for each in names if each.is_local and not each.is_constant])

    def _conditional(self, start: int, end: int) -> tuple[ast.expr, int]:
        test, at = self._binary(start, end, 0)
        if at < end and self.texts[at] == "?":
            first, at = self._conditional(at + 1, end)
            if self.texts[at] != ":":
                raise Unparsed
            second, at = self._conditional(at + 1, end)
            return ast.IfExp(test, first, second), at
        return test, at

    def _binary(self, start: int, end: int, loosest: int) -> tuple[ast.expr, int]:
        left, at = self._unary(start, end)
        while at < end and PRECEDENCE.get(name := self.texts[at], -1) >= loosest:
            right, following = self._binary(at + 1, end, PRECEDENCE[name] + 1)
            left = _operation(name, left, right)
            at = following
        return left, at

    def _unary(self, at: int, end: int) -> tuple[ast.expr, int]:
        text = self.texts[at]
        if at >= end:
            raise Unparsed
        if text == "(" and self.after(at) < end and self._is_cast(at):
            operand, following = self._unary(self.after(at), end)
            return self._cast(operand, at, self.after(at)), following
        if text not in ("-", "+", "!", "~", "*", "&", "++", "--", "new"):
            return self._postfix(at, end)
        operand, following = self._unary(at + 1, end)
        if text == "&":  # from here on, anything may write through the pointer
            self.shared.update(self._changed(at + 1, following))
        if text in ("&", "++", "--"):
            return Escape(_opaque(operand), self._changed(at + 1, following)), following
        if text in ("-", "!"):
            return ast.UnaryOp(ast.USub() if text == "-" else ast.Not(), operand), following
        return _opaque(operand), following

    def _is_cast(self, opening: int) -> bool:
        inside, following = self.texts[opening + 1 : self.after(opening) - 1], self.texts[self.after(opening)]
        is_type = bool(inside) and all(each.isidentifier() or each in ("*", ":") for each in inside)
        return is_type and (following[:1].isalnum() or following[:1] in '_"(' or inside[-1] == "*")

    def _cast(self, operand: ast.expr, start: int, end: int) -> ast.expr:
        words = self.texts[start:end]
        return operand if "*" in words or REAL_TYPES.isdisjoint(words) else _opaque(operand)

    def _postfix(self, start: int, end: int) -> tuple[ast.expr, int]:
        node, at = self._primary(start, end)
        name = self.texts[at - 1]
        while at < end:
            text = self.texts[at]
            width = 1 + (text == ":" == self.texts[at + 1])
            if (text in (".", "->") or width == 2) and self.texts[at + width].isidentifier():
                name = self.texts[at + width]
                node, at = ast.Attribute(node, name), at + width + 1
                if name == "endl":
                    node = Literal(String([Piece(b"\n")]))
            elif text == "(":
                node, at = self.call(node, name, start, at), self.after(at)
            elif text == "[":
                node, at = ast.Subscript(node, self.expression(at + 1, self.after(at) - 1)), self.after(at)
            elif text in ("++", "--"):
                node, at = Escape(_opaque(node), self._changed(start, at)), at + 1
            elif text == "<" and self.texts[following := self.after_template(at, end)] in ("(", ":"):
                at = following
            else:
                break
        return node, at

    def _primary(self, at: int, end: int) -> tuple[ast.expr, int]:
        text, following = self.texts[at], self.after(at)
        if self._is_string(at):
            return self._string(at, end)
        if text == "(" and "<" not in self.texts[at:following] and len(self.split(at + 1, following - 1, ",")) > 1:
            return Comma(self.arguments(at)), following
        if text == "(":
            return self.expression(at + 1, following - 1), following
        if text == "{":
            return Initializer(self.arguments(at)), following
        if text in ("NULL", "nullptr"):
            return ast.Constant(None), following
        if text == "endl":
            return Literal(String([Piece(b"\n")])), following
        if text == "sizeof" and self.texts[following] == "(":
            words = self.texts[following + 1 : self.after(following) - 1]
            size = _SIZES.get(words[-1]) if words and words[:-1] in ([], ["unsigned"]) else None
            return ast.Constant(size) if size else _opaque(), self.after(following)
        if text == "sizeof" and self.texts[following].isidentifier():
            return _opaque(), following + 1
        if text in _CASTS and self.texts[opening := self.after_template(following, end)] == "(":
            return self._cast(self.expression(opening, self.after(opening)), at, opening), self.after(opening)
        if text.isidentifier():
            return ast.Name(self.variable(text).name), following
        if (value := number(self._tokens[at:following])) is not None:
            return ast.Constant(value), following
        if text != "." and (real := _REAL.fullmatch(text)):
            return ast.Constant(float(real[1])), following
        if text.startswith("'"):
            character = text[1:-1].replace("\\n", "\n")
            is_plain = character.isascii() and len(character) == 1
            return Literal(String([Piece(character.encode())])) if is_plain else _opaque(), following
        if text[:1].isdigit():
            return _opaque(), following
        raise Unparsed

    def _is_string(self, at: int) -> bool:
        """A name beside a literal is a macro that is defined out of view."""
        text = self.texts[at]
        return text.startswith('"') or (text.isidentifier() and self.texts[at + 1].startswith('"'))

    def _string(self, at: int, end: int) -> tuple[ast.expr, int]:
        parts: list[String] = []
        while at < end and (self.texts[at].startswith('"') or self.texts[at].isidentifier()):
            token = self._tokens[at]
            if (text := self._preprocessor.string(token)) is None:
                is_suffix = bool(parts) and not token.spaced and token.text in ("s", "sv")
                text = String() if is_suffix else String.of(Unknown(token.text))
                at = self.after(at + 1) - 1 if self.texts[at + 1] == "(" else at
            parts.append(text)
            at += 1
        return Literal(String.joined(parts)), at


def _operation(name: str, left: ast.expr, right: ast.expr) -> ast.expr:
    if name in OPERATORS:
        return ast.BinOp(left, OPERATORS[name](), right)
    if name in _COMPARISONS:
        return ast.Compare(left, [_COMPARISONS[name]()], [right])
    return ast.BoolOp(ast.And() if name == "&&" else ast.Or(), [left, right])


def _opaque(*parts: ast.expr) -> ast.expr:
    return ast.Set(list(parts))  # of which nothing is known
