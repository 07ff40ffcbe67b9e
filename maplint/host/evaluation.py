"""Follows constants and strings through a host file, statement by statement.

Each function is read once with unknown parameters. Both branches of an `if` are read, and the body of a loop with
all that it changes unknown. Nothing is run.
"""

import ast
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count

from maplint.host import library, templates
from maplint.host.scopes import Scope, Variables, either, merged
from maplint.host.syntax import Escape, Initializer, Literal, Tree, nodes_of
from maplint.host.values import NULL, Call, Items, Member, Span, String, Table, Unknown, Value

MAX_STEPS = 500_000  # expressions, and pieces of strings by the hundred
MAX_PIECES = 200_000  # of one string: doubling it in each statement would fill the memory
_MAX_CALL_DEPTH = 2

_Definition = ast.FunctionDef | ast.AsyncFunctionDef


class TooComplex(Exception):
    pass


@dataclass(eq=False)
class Function(Unknown):
    definition: _Definition
    scope: Scope


class Evaluation:
    """calls: every call, in the order of each function's text.
    strings: those with the word `kernel`, in the order in which they arise.
    stored: those of them that were assigned or returned.
    statements: the simple ones in which such a string arises.
    """

    def __init__(self, tree: Tree) -> None:
        self.calls: list[Call] = []
        self.strings: dict[String, None] = {}
        self.stored: set[String] = set()
        self.statements: list[Span] = []
        self._tree = tree
        self._scope = Scope()
        self._numbers = count(1)
        self._trials = self._depth = self._steps = 0
        self._pending: list[Function] = []
        self._makes_text: dict[_Definition, bool] = {}
        shared = (each for top in tree.body for each in nodes_of(top) if isinstance(each, ast.Global | ast.Nonlocal))
        self._shared = {name for each in shared for name in each.names}  # any call may change these
        self._block(tree.body)
        self._scope.rebound |= self._shared
        for function in self._pending:
            self._run(function, (), {})

    # Statements

    def _block(self, body: Sequence[ast.stmt]) -> bool:
        """Whether its end is reached."""
        passed = [self._statement(each) for each in body]  # also those after a return: a label may lead there
        return all(passed)

    def _statement(self, node: ast.stmt) -> bool:
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                function = Function(node.name, node, self._scope)
                self._bind(node.name, function)
                self._pending += [function] * (not self._trials)
            case ast.ClassDef():
                with self._inside(Scope(self._scope)) as scope:
                    self._block(node.body)
                scope.variables = {}  # a method does not see them
            case ast.If():
                self._value(node.test)
                return self._branches([node.body, node.orelse])
            case ast.Match():
                self._value(node.subject)
                self._branches([*(case.body for case in node.cases), []])
            case ast.For() | ast.AsyncFor():
                self._value(node.iter)
                self._loop([ast.Delete([node.target]), *node.body])
                self._branches([node.orelse, []])
            case ast.While():
                self._loop([ast.Expr(node.test), *node.body])
                self._branches([node.orelse, []])
            case ast.Try() | ast.TryStar():
                self._branches([[*node.body, *node.orelse], *(handler.body for handler in node.handlers)])
                return self._block(node.finalbody)
            case ast.With() | ast.AsyncWith():
                for item in node.items:
                    self._assign(item.optional_vars, self._value(item.context_expr))
                return self._block(node.body)
            case _:
                known = len(self.strings)
                self._simple(node)
                if len(self.strings) > known:
                    self.statements.append(self._tree.span(node))
                return not isinstance(node, ast.Return | ast.Raise)
        return True

    def _simple(self, node: ast.stmt) -> None:
        match node:
            case ast.Assign(targets, written):
                value = self._store(self._value(written))
                for target in targets:
                    self._assign(target, value)
            case ast.AnnAssign(target, _, ast.expr() as written):
                self._assign(target, self._store(self._value(written)))
            case ast.AugAssign(target, operation, written):
                old = self._value(target)
                new = library.binary(operation, old, self._value(written))
                self._assign(target, self._store(Unknown(_name(target)) if new is None else new), extends=True)
            case ast.Return(ast.expr() as written):
                self._scope.returned.append(self._store(self._value(written)))
            case ast.Delete(targets):
                for target in targets:
                    self._assign(target, Unknown(_name(target)))
            case ast.Import(names) | ast.ImportFrom(_, names):
                for each in names:
                    self._bind(each.asname or each.name, Unknown(each.name))
            case ast.Expr(written):
                if not isinstance(written, ast.Constant):  # a docstring
                    self._value(written)
            case _:
                self._children(node)

    def _branches(self, bodies: Sequence[Sequence[ast.stmt]]) -> bool:
        scope, before = self._scope, self._scope.variables
        ends = []
        for body in bodies:
            scope.variables = dict(before)
            ends += [scope.variables] if self._block(body) else []
        scope.variables = merged(ends or [before], next(self._numbers))
        return bool(ends)

    def _loop(self, body: Sequence[ast.stmt]) -> None:
        """A trial shows what the body changes. Inside another trial, that is all that is wanted."""
        scope, before = self._scope, self._scope.variables
        if not self._trials:
            with self._trial():
                scope.variables = dict(before)
                self._block(body)
            changed = {
                name: value for name, value in scope.variables.items() if scope.get(name) is not before.get(name)
            }
            scope.variables = before | {
                name: self._at_any_iteration(name, before[name], value)
                for name, value in changed.items()
                if name in before
            }
        self._branches([body, []])

    def _at_any_iteration(self, name: str, first: Value, second: Value) -> Value:
        if isinstance(first, String) and isinstance(second, String) and second.data.startswith(first.data):
            return first.chosen(next(self._numbers), len(first.pieces))
        is_text = isinstance(second, Items) and all(isinstance(each, String) for each in second.values)
        return first if is_text and isinstance(first, Items) else Unknown(name)

    @contextmanager
    def _trial(self) -> Iterator[None]:
        """Nothing in it is recorded."""
        self._trials += 1
        yield
        self._trials -= 1

    @contextmanager
    def _inside(self, scope: Scope) -> Iterator[Scope]:
        outer, self._scope = self._scope, scope
        yield scope
        self._scope = outer

    def _run(self, function: Function, arguments: Sequence[Value], keywords: Mapping[str, Value]) -> list[Value]:
        signature = function.definition.args
        names = [each.arg for each in ast.walk(signature) if isinstance(each, ast.arg)]
        variables: Variables = {name: keywords.get(name, Unknown(name)) for name in names}
        variables.update(zip((each.arg for each in (*signature.posonlyargs, *signature.args)), arguments, strict=False))
        with self._inside(Scope(function.scope, variables)) as scope:
            self._block(function.definition.body)
        return scope.returned

    # Variables

    def _bind(self, name: str, value: Value, extends: bool = False) -> None:
        if name in self._scope.variables and not (extends and isinstance(value, String)):
            self._scope.rebound.add(name)
        is_exposed = name in self._shared or "." in name
        self._scope.variables[name] = Unknown(name) if is_exposed and not isinstance(value, String | Unknown) else value

    def _assign(self, target: ast.expr | None, value: Value, extends: bool = False) -> None:
        match target:
            case ast.Name() | ast.Attribute() if name := _path(target):
                self._bind(name, value, extends)
            case ast.Tuple(parts) | ast.List(parts):
                values = value.values if isinstance(value, Items) and len(value.values) == len(parts) else None
                for at, part in enumerate(parts):
                    self._assign(part, values[at] if values else Unknown(_name(part)))
            case ast.Subscript(owner, index):
                self._assign(owner, _with_element(self._value(owner), self._value(index), value))
            case ast.Starred(inner):
                self._assign(inner, Unknown(_name(inner)))

    def _store(self, value: Value) -> Value:
        if isinstance(self._record(value), String) and value in self.strings:
            self.stored.add(String.of(value))
        return value

    def _record(self, value: Value) -> Value:
        self._steps += 1 + (len(value.pieces) // 100 if isinstance(value, String) else 0)
        if self._steps > MAX_STEPS or (isinstance(value, String) and len(value.pieces) > MAX_PIECES):
            raise TooComplex
        if isinstance(value, String) and value.marks and not self._trials:
            self.strings[value] = None
        return value

    # Expressions

    def _value(self, node: ast.expr) -> Value:
        value = self._evaluate(node)
        return self._record(Unknown(_name(node)) if value is None else value)

    def _children(self, node: ast.AST) -> None:
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.expr):
                self._value(child)
            else:
                self._children(child)

    def _evaluate(self, node: ast.expr) -> Value | None:
        match node:
            case ast.Name(name):
                return self._scope.get(name)
            case Literal():
                return node.string
            case ast.Constant(str() | bytes()) | ast.JoinedStr():
                return self._text(node)
            case ast.Constant(value):
                is_number = isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1 << 64
                return value if is_number and isinstance(value, int | float) else NULL if value is None else None
            case ast.Attribute(owner, name):
                return self._scope.variables.get(_path(node)) or Member(name, self._value(owner))
            case ast.Call():
                return self._call(node)
            case ast.BinOp(left, operation, right):
                return library.binary(operation, self._value(left), self._value(right))
            case ast.UnaryOp(ast.USub(), operand):
                return library.binary(ast.Sub(), 0, self._value(operand))
            case ast.Tuple(parts) | ast.List(parts) if not any(isinstance(each, ast.Starred) for each in parts):
                items = Items(tuple(map(self._value, parts)))
                if isinstance(node, Initializer) and any(isinstance(each, String) for each in items.values):
                    self._store(String.joined(String.of(each) for each in items.values if each not in (NULL, 0)))
                return items
            case ast.Dict(keys, values):
                pairs = [
                    (key and _key(self._value(key)), self._value(each)) for key, each in zip(keys, values, strict=True)
                ]
                return Table({key: value for key, value in pairs if key}) if all(keys) else None
            case ast.Subscript(owner, index):
                return _element(self._value(owner), self._value(index))
            case ast.IfExp(test, first, second):
                self._value(test)
                return either(_name(test), self._value(first), self._value(second), next(self._numbers))
            case ast.NamedExpr(target, written):
                self._assign(target, assigned := self._value(written))
                return assigned
            case Escape():
                return self._escape(node)
            case ast.Lambda() | ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
                own = [each.arg for each in ast.walk(node) if isinstance(each, ast.arg)]
                own += (
                    each.id for each in ast.walk(node) if isinstance(each, ast.Name) and type(each.ctx) is ast.Store
                )
                with self._inside(Scope(self._scope, {name: Unknown(name) for name in own})):
                    self._children(node)
                return None
        self._children(node)
        return None

    def _text(self, node: ast.expr) -> String:
        fields = iter([each for each in getattr(node, "values", ()) if isinstance(each, ast.FormattedValue)])

        def filled(text: String) -> Iterator[tuple[Span, String]]:
            for hole in templates.BRACES.finditer(text.data):
                if hole[1] is None:
                    yield hole.span(), text.cut(hole.start(), hole.start() + 1)
                else:
                    field = next(fields, None)
                    value = self._value(field.value) if field else Unknown("value")
                    specification = hole[1].rpartition(b":")[2].decode("latin-1") if field and field.format_spec else ""
                    yield hole.span(), templates.formatted(value, specification)

        segments = self._tree.segments(node)
        return String.joined(text.replaced(filled(text)) if has_holes else text for text, has_holes in segments)

    def _escape(self, node: Escape) -> Value:
        value = self._value(node.value)
        for name in (
            *node.addressed,
            *(each for each in node.passed if not isinstance(self._scope.get(each), Unknown)),
        ):
            self._bind(name, Unknown(name))
        return value

    def _call(self, node: ast.Call) -> Value:
        callee, arguments = self._value(node.func), tuple(map(self._value, node.args))
        if starred := [at for at, each in enumerate(node.args) if isinstance(each, ast.Starred)]:
            arguments = (*arguments[: starred[0]], *(Unknown("argument") for _ in arguments[starred[0] :]))
        keywords: Variables = {}
        for keyword in node.keywords:
            value = self._value(keyword.value)
            keywords |= {keyword.arg: value} if keyword.arg else value.values if isinstance(value, Table) else {}
        name = callee.name if type(callee) is Unknown and isinstance(node.func, ast.Name) else _name(node.func)
        call = Call(name, callee, arguments, keywords, self._tree.span(node))
        self.calls += [call] * (not self._trials)
        for argument in arguments if name in library.WRITERS else ():
            self._store(argument)
        return self._result(node, call)

    def _result(self, node: ast.Call, call: Call) -> Value:
        if isinstance(callee := call.callee, Function):
            return self._inlined(callee, call)
        if (result := library.result(call)) is not None:
            return result
        if isinstance(node.func, ast.Attribute) and isinstance(callee, Member):
            return self._mutation(node.func.value, callee.owner, call)
        return call

    def _mutation(self, written: ast.expr, owner: Value, call: Call) -> Value:
        is_append = call.name in library.APPEND and len(call.arguments) == 1
        if is_append and (longer := library.appended(owner, call.arguments[0])) is not None:
            while isinstance(written, ast.Call) and isinstance(written.func, ast.Attribute):  # a.append(b).append(c)
                written = written.func.value
            self._assign(written, self._store(longer), extends=True)
            return longer
        if isinstance(owner, String | Items | Table) and call.name not in library.READ_ONLY:
            self._assign(written, Unknown(_name(written)))
        return call

    def _inlined(self, function: Function, call: Call) -> Value:
        """The text that a function of the file returns for these arguments."""
        definition = function.definition
        if definition not in self._makes_text:
            returns = [each for each in ast.walk(definition) if isinstance(each, ast.Return)]
            self._makes_text[definition] = len(returns) == 1 and returns[0].value is not None
        if self._depth == _MAX_CALL_DEPTH or not self._makes_text[definition]:
            return call
        self._depth += 1
        with self._trial():
            returned = self._run(function, call.arguments, call.keywords)
        self._depth -= 1
        return returned[0] if returned and isinstance(returned[0], String) else call


def _path(node: ast.expr) -> str:
    """Of a variable or of its member: `self.source`. It is empty for anything else."""
    if isinstance(node, ast.Attribute) and (owner := _path(node.value)):
        return f"{owner}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def _name(node: ast.expr) -> str:
    """For the unknown that an expression gives."""
    if isinstance(node, ast.Subscript | ast.Starred):
        return _name(node.value)
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else "value"


def _key(value: Value) -> str | None:
    return value.constant if isinstance(value, String) else None


def _element(owner: Value, index: Value) -> Value | None:
    if isinstance(owner, Items) and isinstance(index, int) and 0 <= index < len(owner.values):
        return owner.values[index]
    return owner.values.get(_key(index) or "") if isinstance(owner, Table) else None


def _with_element(owner: Value, index: Value, value: Value) -> Value:
    if isinstance(owner, Items) and isinstance(index, int) and 0 <= index < len(owner.values):
        return Items((*owner.values[:index], value, *owner.values[index + 1 :]))
    if isinstance(owner, Table) and (key := _key(index)):
        return Table({**owner.values, key: value})
    return owner if isinstance(owner, Unknown) else Unknown("elements")
