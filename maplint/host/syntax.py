"""The tree of a host file. It is Python's own, to which C and C++ are translated, with a few more nodes."""

import ast
from collections.abc import Callable, Sequence
from typing import NamedTuple

from maplint.host.values import Span, String


class Literal(ast.expr):
    """A string of C or C++."""

    def __init__(self, string: String) -> None:
        self.string = string


class Initializer(ast.List):
    """Braces in C or C++. Strings in them may be the parts of one program."""


class Escape(ast.expr):
    """An expression that may change variables: those whose address it takes, or that it may pass by reference."""

    _fields = ("value",)

    def __init__(self, value: ast.expr, addressed: Sequence[str], passed: Sequence[str] = ()) -> None:
        self.value, self.addressed, self.passed = value, addressed, passed


class Unread(Escape):
    """An expression that was not understood, such as a lambda. Its parts may run at any time, or never."""


class Comma(ast.Set):
    """The comma operator."""


class Definition(ast.FunctionDef):
    """A function of C or C++."""

    private: frozenset[str] = frozenset()  # its variables that nothing else can reach
    by_value: Sequence[bool] = ()  # for each parameter


class Switch(ast.If):
    """Its body is entered at a `Label`."""


class Label(ast.Expr):
    """Control may come here from elsewhere."""

    is_case = False


def nodes_of(top: ast.AST) -> list[ast.AST]:
    """As `ast.walk` gives them, in about half the time."""
    nodes = [top]
    for node in nodes:
        for name in node._fields:
            part = getattr(node, name, None)
            if isinstance(part, ast.AST):
                nodes.append(part)
            elif type(part) is list:
                nodes += [each for each in part if isinstance(each, ast.AST)]
    return nodes


class Tree(NamedTuple):
    body: Sequence[ast.stmt]
    span: Callable[[ast.stmt | ast.expr], Span]
    # The text of a string constant of Python, with the holes of an f-string as they are written.
    segments: Callable[[ast.expr], Sequence[tuple[String, bool]]] = lambda node: ()
    comments: Sequence[Span] = ()
    cut: Sequence[Span] = ()  # the `#if` groups that cut through a statement; only their first branches were read
