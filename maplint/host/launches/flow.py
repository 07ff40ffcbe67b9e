"""An evaluation that claims a value only if every path gives it, and that notes where it loses sight of one.

The search for kernels' text may guess. A launch may not, so this also decides tests, follows `break`, `switch` and
exceptions, and keeps members and globals apart from local variables.
"""

import ast
import operator
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import reduce

from maplint.host import library
from maplint.host.evaluation import Evaluation
from maplint.host.launches.objects import Arguments, Global, Product, factors, joined, one_of
from maplint.host.scopes import Variables
from maplint.host.syntax import Comma, Escape, Label, Literal, Switch, Tree, Unread
from maplint.host.values import NULL, Items, Member, Unknown, Value

ARGUMENTS = "kernel arguments"  # a variable of each function
ANYTHING = Unknown("")
_COMPARISONS: dict[type[ast.cmpop], Callable[[int, int], bool]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_MAX_FACTORS = 16
_LATER = {Unread, ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp}


@dataclass(eq=False)
class _Element(Unknown):
    """Stands for an assignment to one element of an array."""

    index: object


def _widened(name: str, old: Value, assigned: Value) -> Value:
    if isinstance(assigned, _Element) and isinstance(old, Items) and assigned.index in range(len(old.values)):
        return Items(tuple(Unknown(name) if at == assigned.index else each for at, each in enumerate(old.values)))
    return joined(name, old, assigned, 0) if name == ARGUMENTS else one_of(name, (old, assigned, ANYTHING))


class Flow(Evaluation):
    """heap: all that is assigned to members and globals, by their last name.
    lost: the values that went where they are not followed.
    """

    def __init__(self) -> None:
        self.heap = defaultdict[str, list[Value]](list)
        self.lost: list[Value] = []
        self._blind = False  # what is read now may run otherwise
        self._followed: set[ast.expr | None] = set()  # the expressions whose users account for their values
        self._unchanged: dict[ast.expr, Sequence[Value]] = {}  # the arguments that a call was seen to leave alone
        self._assigned: list[tuple[str, Value]] = []  # in the trial of a loop
        self._heads: list[Variables] = []  # of the enclosing loops and switches
        super().__init__(Tree((), lambda node: (0, 0)))

    def _lose(self, *values: Value) -> None:
        self.lost += () if self._trials else (each for each in values if isinstance(each, Unknown))

    @contextmanager
    def _blinded(self, is_blind: bool) -> Iterator[None]:
        before, self._blind = self._blind, self._blind or is_blind
        yield
        self._blind = before

    # Statements

    def _statement(self, node: ast.stmt) -> bool:
        variables = self._scope.variables
        match node:
            case Label(is_case=True) if self._heads:
                self._scope.variables = self._joined([variables, self._heads[-1]])
            case Label():
                self._scope.variables = self._joined([variables, {ARGUMENTS: Arguments(ARGUMENTS)}])
            case Switch():
                self._loop(node.body)
            case ast.If():
                taken = self._truth(node.test)
                if taken is None:
                    return self._branches([node.body, node.orelse])
                return self._block(node.body if taken else node.orelse)
            case ast.Try() | ast.TryStar():
                self._loop([*node.body, *node.orelse])
                self._branches([[], *(handler.body for handler in node.handlers)])
                return self._block(node.finalbody)
            case _:
                return super()._statement(node)
        return True

    def _simple(self, node: ast.stmt) -> None:
        if isinstance(node, ast.Assign | ast.AnnAssign | ast.Expr | ast.Return):
            self._followed.add(node.value)
        if self._tree.cut:
            start, end = self._tree.span(node)
            with self._blinded(any(low < end and start < high for low, high in self._tree.cut)):
                super()._simple(node)
        else:
            super()._simple(node)
        if isinstance(node, ast.Return):
            self._scope.returned.append(self._scope.variables[ARGUMENTS])

    def _branches(self, bodies: Sequence[Sequence[ast.stmt]]) -> bool:
        scope, before = self._scope, self._scope.variables
        ends = []
        for body in bodies:
            scope.variables = dict(before)
            ends += [scope.variables] if self._block(body) else []
        scope.variables = self._joined(ends or [before])
        return bool(ends)

    def _joined(self, paths: Sequence[Variables]) -> Variables:
        def join(first: Variables, second: Variables) -> Variables:
            changed = [name for name, value in second.items() if first.get(name) is not value]
            choice, names = next(self._numbers), (*changed, *(first.keys() - second.keys()))
            return first | {
                name: joined(name, first.get(name, ANYTHING), second.get(name, ANYTHING), choice) for name in names
            }

        return reduce(join, paths)

    def _loop(self, body: Sequence[ast.stmt]) -> None:
        """At its head, and so after any jump, a variable may hold whatever the body assigns to it anywhere."""
        scope, head = self._scope, dict(self._scope.variables)
        if not self._trials:
            self._assigned, returns = [], len(scope.returned)
            with self._trial():
                self._branches([body])
            del scope.returned[returns:]
            for name, value in self._assigned:
                head[name] = _widened(name, head.get(name, ANYTHING), value)
        scope.variables = head
        self._heads.append(dict(head))
        self._branches([body, []])
        self._heads.pop()

    # Variables

    def _bind(self, name: str, value: Value, extends: bool = False) -> None:
        if self._blind and name != ARGUMENTS:
            value = one_of(name, (value, self._scope.variables.get(name, ANYTHING), ANYTHING))
        is_shared = name in self._shared
        if (is_shared or not self._scope.outer) and not self._trials and getattr(value, "name", "") != name + "'":
            self.heap[name].append(value)  # that name is the parser's for a variable with no initial value
        if is_shared:
            self._reassigned(name)
            return
        if self._trials and not self._depth:
            self._assigned.append((name, value))
        if name in self._scope.variables:
            self._scope.rebound.add(name)
        self._scope.variables[name] = value

    def _reassigned(self, name: str) -> None:
        """A member or a global may now hold another kernel."""

    def _assign(self, target: ast.expr | None, value: Value, extends: bool = False) -> None:
        match target:
            case ast.Attribute(_, name):
                self.heap[name] += [value] * (not self._trials)
                self._reassigned(name)
            case ast.Name() | ast.Tuple() | ast.List() | None:
                super()._assign(target, value, extends)
            case ast.Subscript(ast.Name(name), index):
                self._lose(value)
                old, known = self._scope.get(name), len(self._assigned)
                super()._assign(target, value, extends)
                if isinstance(index, ast.Constant) and len(self._assigned) > known:
                    self._assigned[known] = name, _Element(name, index.value)
                self._forget(old)
            case _:  # through a pointer
                self._lose(value)
                for name in (each.id for each in ast.walk(target) if isinstance(each, ast.Name)):
                    self._forget(self._scope.get(name))
                    self._widen(name)

    def _widen(self, name: str) -> None:
        self._bind(name, one_of(name, (self._scope.variables.get(name, ANYTHING), ANYTHING)))

    def _forget(self, array: Value) -> None:
        """Its elements may have changed, under each of its names."""
        if isinstance(array, Items):
            for name in [name for name, value in self._scope.variables.items() if value is array]:
                self._bind(name, Unknown(name))

    # Expressions

    def _value(self, node: ast.expr) -> Value:
        value = self._record(self._variable(node.id)) if type(node) is ast.Name else super()._value(node)
        if node not in self._followed:
            self._lose(value)
        return value

    def _variable(self, name: str) -> Value:
        value = self._scope.get(name)
        return Global(name) if name in self._shared or value is self._scope.unknowns.get(name) else value

    def _kept(self, node: ast.expr) -> Value:
        self._followed.add(node)
        return self._value(node)

    def _truth(self, test: ast.expr) -> bool | None:
        """A trial decides nothing: it stands for all iterations."""
        value = self._kept(test)
        return (
            None
            if self._trials or self._blind or not (isinstance(value, int) or value is NULL)
            else value not in (0, NULL)
        )

    def _evaluate(self, node: ast.expr) -> Value | None:
        if type(node) in _LATER:
            with self._blinded(True):
                return super()._evaluate(node)
        match node:
            case ast.Call() | Literal():
                pass  # the commonest nodes need not try each pattern
            case ast.Attribute():
                return Member(node.attr, self._kept(node.value))
            case ast.Constant(bool() as truth):
                return int(truth)
            case ast.Compare(left, [operation], [right]):
                first, second, compare = self._kept(left), self._kept(right), _COMPARISONS.get(type(operation))
                is_known = compare and isinstance(first, int) and isinstance(second, int) and min(first, second) >= 0
                return int(compare(first, second)) if is_known else None  # type: ignore[arg-type, misc]
            case ast.BinOp(left, ast.Mult(), right):
                first, second = self._value(left), self._value(right)
                product = library.binary(node.op, first, second)
                return (
                    Product("value", (*factors(first), *factors(second))[:_MAX_FACTORS]) if product is None else product
                )
            case ast.UnaryOp(ast.Not(), operand):
                return None if (truth_of := self._truth(operand)) is None else int(not truth_of)
            case ast.BoolOp(operation, parts):
                values = list(map(self._kept, parts))
                if all(each in (0, 1) for each in values) or int(isinstance(operation, ast.Or)) == values[0]:
                    return int((any if isinstance(operation, ast.Or) else all)(values))
                return one_of("value", (*values, ANYTHING))
            case ast.IfExp(test, first_node, second_node):
                if (taken := self._truth(test)) is not None:
                    return self._kept(first_node if taken else second_node)
                return joined("value", self._kept(first_node), self._kept(second_node), next(self._numbers))
            case ast.NamedExpr(_, written):
                self._followed.add(written)
            case Comma(parts):
                return list(map(self._kept, parts))[-1]
            case ast.Set(parts) if not self._blind:
                return one_of("value", (*map(self._kept, parts), ANYTHING, Unknown("value")))
        return super()._evaluate(node)

    def _escape(self, node: Escape) -> Value:
        value = self._kept(node.value)
        if node.addressed and not isinstance(node.value, ast.Call):  # an assignment, or an address that is kept
            self._lose(value)
        unchanged = set(map(id, self._unchanged.pop(node.value, ())))
        for name in (*node.addressed, *(each for each in node.passed if id(self._scope.get(each)) not in unchanged)):
            if name in self._scope.variables or name in self._shared:
                self._forget(self._scope.get(name))
                self._widen(name)
        return value
