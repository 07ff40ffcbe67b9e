"""The statements and declarations of a C or C++ host."""

import ast
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from maplint.frontend.lex.files import Text
from maplint.host.cpp.expressions import OPERATORS, REAL_TYPES, Expressions, Variable
from maplint.host.cpp.preprocessor import ELSE, END, IF, Preprocessor
from maplint.host.syntax import Definition, Escape, Initializer, Label, Literal, Switch, Tree
from maplint.host.values import Piece, String

_TEXT_TYPES = frozenset(("string", "string_view", "stringstream", "ostringstream"))
_LIST_TYPES = frozenset(("vector", "Sources"))
_SCALAR_TYPES = frozenset("char int unsigned long short size_t auto cl_int cl_uint".split())
_RECORDS = frozenset(("struct", "class", "union", "enum"))
_PRINTS = {"sprintf": 1, "sprintf_s": 2, "snprintf": 2, "asprintf": 1}  # the position of the format
_CONSOLES = frozenset(("cout", "cerr", "clog"))

_Parsed = tuple[list[ast.stmt], int]  # with the index that follows


def parse(text: Text, read: Callable[[str], Text]) -> Tree:
    preprocessor = Preprocessor(text, read)
    parser = _Statements(preprocessor)
    body = parser.block(0, len(preprocessor.tokens))
    return Tree([ast.Global(sorted(parser.shared)), *body], parser.span, cut=preprocessor.cut)


class _Statements(Expressions):
    _in_function = False
    _locals: frozenset[str] = frozenset()  # of the function that is being read

    @contextmanager
    def _scope(self) -> Iterator[None]:
        self.scopes.append({})
        yield
        self.scopes.pop()

    def block(self, at: int, end: int) -> list[ast.stmt]:
        body: list[ast.stmt] = []
        while at < end:
            statements, at = self._statement(at, end)
            body += statements
        return body

    def _statement(self, at: int, end: int) -> _Parsed:
        text, head = self.texts[at], at + 1 + (self.texts[at + 1] == "constexpr")
        if text == "{":
            with self._scope():
                return self.block(at + 1, self.after(at) - 1), self.after(at)
        if text == IF:
            return self._conditional_group(at, end)
        if text in ("if", "for", "while", "switch", "catch") and self.texts[head] == "(":
            with self._scope():
                return self._controlled(text, head, end)
        if text == "do":
            body, following = self._statement(at + 1, end)
            is_once = self.texts[following + 2 : following + 4] in (["0", ")"], ["false", ")"])
            if is_once and {"break", "continue"}.isdisjoint(self.texts[at:following]):  # the block of a macro
                return body, following + 4
            return [ast.While(ast.Constant(1), body, [])], following  # its test follows as a loop with no body
        if text in ("try", "else", ";", "}", ELSE, END):
            return [], at + 1
        if text == "case" or (text.isidentifier() and self.texts[at + 1] == ":" != self.texts[at + 2]):
            return self._label(at, end)
        return self._definition_or_simple(at, end)

    def _label(self, at: int, end: int) -> _Parsed:
        """Control may come from anywhere, so no variable that can change is known any more."""
        colons = (each for each in self.outside(at, end) if self.texts[each] == ":")
        colon = next((each for each in colons if ":" not in (self.texts[each - 1], self.texts[each + 1])), at)
        known = (each for scope in self.scopes for each in scope.values() if each.is_local and not each.is_constant)
        label = Label(Escape(ast.Constant(0), (), [each.name for each in known]))
        label.is_case = self.texts[at] in ("case", "default")
        return [label], colon + 1

    def _conditional_group(self, at: int, end: int) -> _Parsed:
        branches: list[list[ast.stmt]] = [[]]
        at += 1
        while at < end and self.texts[at] != END:
            if self.texts[at] == ELSE:
                branches.append([])
            statements, at = self._statement(at, end)
            branches[-1] += statements
        rest = branches.pop() if len(branches) > 1 else []
        for branch in reversed(branches):
            rest = [ast.If(ast.Set([]), branch, rest)]
        return rest, at + 1

    def _controlled(self, keyword: str, opening: int, end: int) -> _Parsed:
        closing = self.after(opening) - 1
        clauses = [self._simple(*part) for part in self.split(opening + 1, closing, ";")]
        before = clauses.pop(0) if clauses and (keyword != "while" and self.texts[opening + 1] != ";") else []
        rest = [statement for clause in clauses for statement in clause]
        body, at = self._statement(closing + 1, end)
        if keyword in ("for", "while"):
            return [*before, ast.While(ast.Constant(1), [*rest, *body], [])], at
        other, at = self._statement(at + 1, end) if keyword == "if" and self.texts[at] == "else" else ([], at)
        head, test = [*before, *rest], ast.expr()
        if keyword == "if" and head and isinstance(last := head[-1], ast.Expr):
            head, test = head[:-1], last.value
        return [*head, (Switch if keyword == "switch" else ast.If)(test, body, other)], at

    def _definition_or_simple(self, start: int, end: int) -> _Parsed:
        words: list[str] = []
        for at in self.outside(start, end):
            text = self.texts[at]
            if text in (";", IF, ELSE, END):
                return self._simple(start, at), at + (text == ";")
            if (
                text == "{"
                and ("=" not in words or "operator" in words or "template" in words)
                and "return" not in words
            ):
                if "(" in words:
                    return self._function(start, at), self.after(at)
                if "namespace" in words or words[0] == "extern":
                    return self.block(at + 1, self.after(at) - 1), self.after(at)
                if not _RECORDS.isdisjoint(words):
                    return self._statement(at, end)
            words.append(text)
        return self._simple(start, end), end

    def _function(self, start: int, brace: int) -> list[ast.stmt]:
        if self._in_function:  # a macro that opens a block, and may be a loop
            return [ast.While(self.expression(start, brace), self._statement(brace, self.after(brace))[0], [])]
        opening = next(at for at in self.outside(start, brace) if self.texts[at] == "(")
        with self._scope():
            self._in_function, self._locals = True, frozenset()
            outer, self.shared = self.shared, set()
            parts = self.split(opening + 1, self.after(opening) - 1, ",")
            names = [ast.arg(self._parameter(*part)) for part in parts]
            body = [
                *self._texts_passed_in([each.arg for each in names], brace),
                ast.Expr(self.expression(self.after(opening), brace)),
                *self.block(brace + 1, self.after(brace) - 1),
            ]
            self._in_function = False
        signature = ast.arguments([], names, None, [], [], None, [])
        definition = Definition(name=self.texts[opening - 1], args=signature, body=body, decorator_list=[])
        definition.by_value = [{"&", "&&"}.isdisjoint(self.texts[slice(*part)]) for part in parts]
        definition.private = self._locals - self.shared
        outer |= self.shared
        self.shared = outer
        self.locate(definition, start, self.after(brace))
        return [definition]

    def _texts_passed_in(self, parameters: list[str], brace: int) -> Iterator[ast.stmt]:
        """A parameter to which the body appends a literal is a string, with a start that is not in view."""
        texts = self.texts
        calls = (at for at in range(brace, self.after(brace)) if texts[at] == "append" and texts[at - 1] == ".")
        owners = {self.variable(texts[at - 2]).name for at in calls if texts[at + 2].startswith('"')}
        for name in filter(owners.__contains__, parameters):
            line_end = Literal(String([Piece(b"\n")]))  # or the unknown would run into the first word
            yield ast.Assign([ast.Name(name)], ast.BinOp(ast.Name(name), ast.Add(), line_end))

    def _parameter(self, start: int, end: int) -> str:
        at = self._declared_name(start, end)
        return "" if at is None else self._declare(at, self.texts[start:at]).name

    def _declared_name(self, start: int, end: int) -> int | None:
        """The index of the first name that a range declares, if it is a declaration."""
        at, names = start, 0
        while at < end:
            text = self.texts[at]
            if text.isidentifier():
                names += self.texts[at - 1] != ":" or at == start
                at = self.after_template(at + 1, end)
            elif text in ("*", "&") and names:
                at += 1
            elif self.texts[at : at + 2] == [":", ":"]:
                at += 2
            else:
                break
        is_followed = at == end or self.texts[at] in ("=", "(", "{", "[", ",", ":")
        return at - 1 if names > 1 and is_followed and self.texts[at - 1].isidentifier() else None

    def _declare(self, at: int, specifiers: list[str]) -> Variable:
        name = self.texts[at]
        is_constant = "const" in specifiers or "constexpr" in specifiers
        is_constant &= "*" not in specifiers or specifiers[-1] == "const" or not self._in_function
        unique = name + "'" * sum(name in scope for scope in self.scopes[:-1])
        is_local = self._in_function and ("static" not in specifiers or is_constant)
        variable = self.scopes[-1][name] = Variable(unique, is_constant, self.texts[at + 1] == "[", is_local)
        self._locals |= {unique} if is_local else set()
        if not is_local and not is_constant and ("static" not in specifiers or self._in_function):
            self.shared.add(unique)  # another file, or an earlier call, may have changed it
        return variable

    def _simple(self, start: int, end: int) -> list[ast.stmt]:
        statements = list(self._translated(start, end))
        for statement in statements:
            self.locate(statement, start, min(end + 1, len(self.texts) - 2))
        return statements

    def _translated(self, start: int, end: int) -> Iterator[ast.stmt]:
        first = self.texts[start]
        if first in ("return", "throw"):
            yield ast.Return(self.expression(start + 1, end) if first == "return" and start + 1 < end else None)
        elif first not in ("delete", "goto", "using", "typedef") and (name := self._declared_name(start, end)):
            for at, (low, high) in enumerate(self.split(name, end, ",")):
                stars = next((each for each in range(low, high) if self.texts[each] not in ("*", "&")), low)
                specifiers = [each for each in self.texts[start:name] if not at or each not in ("*", "&")]
                yield self._declarator(stars, high, specifiers + self.texts[low:stars])
        else:
            yield from (self._effect(*part) for part in self.split(start, end, ","))

    def _declarator(self, name: int, end: int, specifiers: list[str]) -> ast.stmt:
        at = name + 1
        while self.texts[at] == "[":
            at = self.after(at)
        has_text = not _TEXT_TYPES.isdisjoint(specifiers) or any(each[:1] == '"' for each in self.texts[at:end])
        if self.texts[at] == "(" and not self._in_function and not has_text:
            return ast.Pass()  # a prototype
        value = self._initial_value(name, at, end, specifiers)
        variable = self._declare(name, specifiers)
        if specifiers[-1] == "&" and not variable.is_constant:  # two names for one object
            self.shared.update((variable.name, *(self.variable(each).name for each in self.texts[at:end])))
        is_real = (
            not REAL_TYPES.isdisjoint(specifiers) and "*" not in specifiers and not isinstance(value, ast.Call | Escape)
        )
        if value is None or (is_real and not (isinstance(value, ast.Constant) and isinstance(value.value, float))):
            value = ast.Subscript(ast.Name(f"{variable.name}'"), value or ast.Constant(0))
        return ast.Assign([ast.Name(variable.name)], value)

    def _initial_value(self, name: int, at: int, end: int, specifiers: list[str]) -> ast.expr | None:
        kind = next((each for each in reversed(specifiers[: (*specifiers, "<").index("<")]) if each.isidentifier()), "")
        is_array = at > name + 1
        if at < end and self.texts[at] == "=":
            return self.expression(at + 1, end)
        if at < end and self.texts[at] in ("(", "{"):
            if is_array or (kind in _LIST_TYPES and self.texts[at] == "{"):
                return Initializer(self.arguments(at))
            if kind in _TEXT_TYPES | _SCALAR_TYPES and len(self.split(at + 1, self.after(at) - 1, ",")) == 1:
                return self.arguments(at)[0]
            return self.call(ast.Name(kind), kind, name, at)
        if is_array:
            size = self.expression(name + 2, at - 1)
            is_small = isinstance(size, ast.Constant) and size.value in (1, 2, 3)  # as the sizes of a launch are
            length = size.value if is_small and isinstance(size, ast.Constant) and isinstance(size.value, int) else 0
            return ast.List([ast.Set([]) for _ in range(length)]) if length else None
        if not self._in_function or "*" in specifiers:
            return None
        return Literal(String()) if kind in _TEXT_TYPES else ast.List([]) if kind in _LIST_TYPES else None

    def _effect(self, start: int, end: int) -> ast.stmt:
        """An expression statement. Those that write or extend a string become assignments."""
        texts = self.texts
        if assignment := self.assignment_in(start, end):
            target, value = self.target(start, assignment), self.expression(assignment + 1, end)
            if texts[assignment] == "=":
                return ast.Assign([target], value)
            return _extended(target, OPERATORS[texts[assignment][:-1]](), value)
        if len(operands := self.split(start, end, "<<")) > 1 and _CONSOLES.isdisjoint(texts[slice(*operands[0])]):
            parts = [ast.Call(ast.Name("str"), [self.expression(*each)], []) for each in operands[1:]]
            text = ast.Call(ast.Attribute(Literal(String()), "join"), [ast.List(list(parts))], [])
            return _extended(self.target(*operands[0]), ast.Add(), text)
        if len(operands := self.split(start, end, ">>")) > 1:
            return ast.Delete([self.target(*each) for each in operands[1:]])
        top = list(self.outside(start, end))
        if len(top) > 1 and texts[top[-1]] == "(" and len(given := self.split(top[-1] + 1, end - 1, ",")) > 1:
            name, first = texts[top[-1] - 1], (given[0][0] + (texts[given[0][0]] == "&"), given[0][1])
            if name == "strcat":
                return _extended(self.target(*first), ast.Add(), self.expression(*given[1]))
            if name == "strcpy":
                return ast.Assign([self.target(*first)], self.expression(*given[1]))
            if name in _PRINTS and len(given) > _PRINTS[name] and first[1] == first[0] + 1:
                template, *values = (self.expression(*each) for each in given[_PRINTS[name] :])
                return ast.Assign([self.target(*first)], ast.BinOp(template, ast.Mod(), ast.Tuple(values)))
        return ast.Expr(self.expression(start, end))


def _extended(target: ast.expr, operation: ast.operator, value: ast.expr) -> ast.stmt:
    if isinstance(target, ast.Name | ast.Attribute | ast.Subscript):
        return ast.AugAssign(target, operation, value)
    return ast.Assign([target], value)
