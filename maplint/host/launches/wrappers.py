"""Reads all the functions of a program, and follows the calls of those that use OpenCL."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache

from maplint.host.evaluation import Function
from maplint.host.launches import api
from maplint.host.launches.flow import ANYTHING, ARGUMENTS
from maplint.host.launches.objects import Arguments, Global, Kernel, Program, identity, joined, one_of, options
from maplint.host.scopes import Scope, Variables
from maplint.host.syntax import Definition, Escape, Tree, nodes_of
from maplint.host.values import Call, Items, Member, Span, String, Unknown, Value
from maplint.source import Source
from maplint.traversal import reachable

MAX_DEPTH = 4  # of calls
_MAX_WRAPPER = 600  # nodes, in a library: there every function is read by itself as well


class Trace(api.Api):
    def __init__(self, files: Sequence[tuple[Source, Tree]]) -> None:
        self._files: dict[int, tuple[Source, Tree, set[str]]] = {}  # by the id of the file's scope
        self._functions = defaultdict[str, list[Function]](list)
        self._unread = defaultdict[ast.stmt, set[str]](set)  # the words in what an `#if` hides of each function
        self._stack: list[Function] = []
        self._inlined_once: set[Function] = set()
        self._opaque_calls: set[str] = set()  # the names of callees that were not followed
        self._users: set[str] = set()  # the names of the functions that use OpenCL, or call one that does
        self._nodes = cache(nodes_of)
        super().__init__()
        nodes = [[each for top in tree.body for each in self._nodes(top)] for _, tree in files]
        self._users = _users(
            {each: self._nodes(each) for found in nodes for each in found if isinstance(each, ast.FunctionDef)}
        )
        for (source, tree), found in zip(files, nodes, strict=True):
            self._read_file(source, tree, found)
        self._read_functions()

    def _read_file(self, source: Source, tree: Tree, nodes: Sequence[ast.AST]) -> None:
        scope = Scope(variables={ARGUMENTS: Arguments(ARGUMENTS)})
        functions = [each for each in nodes if isinstance(each, Definition)]
        unread: set[str] = set()
        for group in tree.cut:
            words = _unread_words(source, group)
            for function in (each for each in functions if tree.span(each)[0] < group[0] < tree.span(each)[1]):
                self._unread[function] |= words
                words -= function.private
            unread |= words
        self.lost += map(Global, unread)
        self._files[id(scope)] = source, tree, _shared(tree, nodes) | unread
        with self._in_file(scope), self._inside(scope):
            self._block(tree.body)

    def _read_functions(self) -> None:
        """Each is read with unknown parameters, unless all its calls were followed. Callers come first."""
        is_closed, done = "main" in self._functions, set[Function]()

        def is_due(function: Function) -> bool:
            is_called_unseen = function.name in self._opaque_calls or function.name in lost
            return not is_closed or is_called_unseen or function not in self._inlined_once

        while True:
            lost = {each.name for each in self.lost if isinstance(each, Unknown)}
            if not (due := [each for each in self._pending if each not in done and is_due(each)]):
                return
            due.sort(key=lambda each: each.name == "main")
            for function in reversed(due):
                if function not in done and is_due(function):
                    done.add(function)
                    known, self._steps = len(self.kernels), self._steps // 2  # a long file is not too complex
                    self._lose(self._enter(function, {ARGUMENTS: Arguments(ARGUMENTS)})[0])
                    if function in self._inlined_once:  # another caller of a wrapper spells out its kernel's name
                        self.kernels[known:] = [each for each in self.kernels[known:] if each.is_named]

    def _statement(self, node: ast.stmt) -> bool:
        if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            return super()._statement(node)
        if all(each.definition is not node for each in self._functions[node.name]):
            self._functions[node.name].append(function := Function(node.name, node, self._scope))
            self._pending.append(function)
        return True

    @contextmanager
    def _in_file(self, scope: Scope) -> Iterator[None]:
        while scope.outer:
            scope = scope.outer
        before = self._source, self._tree, self._shared
        self._source, self._tree, self._shared = self._files[id(scope)]
        yield
        self._source, self._tree, self._shared = before

    def _enter(self, function: Function, given: Variables) -> tuple[Value, Variables]:
        """Its result, and its variables at its end."""
        names = (each.arg for each in ast.walk(function.definition.args) if isinstance(each, ast.arg))
        self._stack.append(function)
        with self._in_file(function.scope), self._inside(Scope(function.scope, {})) as scope:
            self._shared = self._shared - getattr(function.definition, "private", set())
            for name, value in ({name: Unknown(name) for name in names} | given).items():
                self._bind(name, value)
            scope.returned += [scope.variables[ARGUMENTS]] if self._block(function.definition.body) else []
        self._stack.pop()
        for state in (each for each in scope.returned if isinstance(each, Arguments)):
            scope.variables[ARGUMENTS] = joined(ARGUMENTS, scope.variables[ARGUMENTS], state, 0)
        results = [each for each in scope.returned if not isinstance(each, Arguments)]
        return one_of(function.name, results or [ANYTHING]), scope.variables

    def _bind(self, name: str, value: Value, extends: bool = False) -> None:
        is_unread = bool(self._stack) and name in self._unread[self._stack[-1].definition]
        if is_unread:
            self._lose(value)
        super()._bind(name, one_of(name, (value, ANYTHING)) if is_unread else value)

    def _call(self, node: ast.Call) -> Value:
        self._followed.update((node.func, *node.args))
        return super()._call(node)

    def _result(self, node: ast.Call, call: Call) -> Value:
        if (function := self._callee(call)) and (given := self._parameters(function, call)) is not None:
            return self._inline(function, node, call, given)
        self._opaque_calls.add(call.name)
        if (result := self._meaning(node, call)) is not None:
            self._unchanged[node] = call.arguments
            return result
        self._unchanged[node] = self._copied(call)
        self._lose(call.callee, *call.arguments)
        if isinstance(call.callee, Member):
            self._lose(call.callee.owner)
        if call.name in self._users or call.name in api.NAMES:
            self._clear_arguments()
        for each in call.arguments if call.name in self._functions or not self._is_python else ():
            self._forget(each if call.name != "EnqueueArgs" else ANYTHING)
        if len(call.arguments) > 1:  # it may create the kernel that it is given the name of
            names = (each.constant for each in call.arguments if isinstance(each, String))
            self.named += ((name, call) for name in names if name and name.isidentifier())
        return super()._result(node, call)

    def _copied(self, call: Call) -> list[Value]:
        """The numbers that every function of the callee's name takes by value, wherever they stand."""
        found = [getattr(each.definition, "by_value", ()) for each in self._functions.get(call.name, ())]
        copied = [bool(found) and all(any(each[at : at + 1]) for each in found) for at in range(len(call.arguments))]
        exposed = [each for each, is_copied in zip(call.arguments, copied, strict=True) if not is_copied]
        return [each for each in call.arguments if isinstance(each, int) and each not in exposed]

    def _callee(self, call: Call) -> Function | None:
        """The one function that a call may mean, if it matters."""
        found = self._functions.get(call.name, [])
        given = (option for each in call.arguments for option in options(each)) if found else ()
        has_handle = any(isinstance(each, Kernel | Program) or identity(each) in self._handles for each in given)
        if len(found) != 1 or not (call.name in self._users or has_handle) or call.name in api.NAMES:
            return None
        is_plain = not found[0].definition.decorator_list and not self._blind
        is_plain &= "main" in self._functions or len(self._nodes(found[0].definition)) <= _MAX_WRAPPER
        return found[0] if is_plain and found[0] not in self._stack and len(self._stack) <= MAX_DEPTH else None

    def _parameters(self, function: Function, call: Call) -> Variables | None:
        signature = function.definition.args
        names = [each.arg for each in (*signature.posonlyargs, *signature.args)]
        is_method = self._is_python and isinstance(call.callee, Member)
        if is_method != (self._is_python and names[:1] == ["self"]) or len(call.arguments) + is_method > len(names):
            return None
        return {**dict(zip(names[is_method:], call.arguments, strict=False)), **call.keywords}

    def _inline(self, function: Function, node: ast.Call, call: Call, given: Mapping[str, Value]) -> Value:
        if isinstance(call.callee, Member):
            self._lose(call.callee.owner)
        self._inlined_once |= set() if self._trials else {function}
        site, depth = self._site, self._depth
        if not site and any(isinstance(each, Items | int) for each in given.values()):
            self._site = self._source.place(*call.span)
        self._depth += bool(self._trials)  # its variables are not those of the loop on trial
        result, variables = self._enter(function, {**given, ARGUMENTS: Arguments(ARGUMENTS, self._arguments)})
        self._site, self._depth = site, depth
        self._bind(ARGUMENTS, variables[ARGUMENTS])
        changed = [name for name, value in given.items() if variables.get(name) is not value]
        for name in changed:  # it may be a reference
            self._forget(given[name])
            self._lose(given[name], variables.get(name, ANYTHING))
        self._unchanged[node] = [each for each in call.arguments if all(each is not given[name] for name in changed)]
        return result


def _unread_words(source: Source, group: Span) -> set[str]:
    """Those after the first branch of an `#if`."""
    rests = re.split(rb"#\s*el", source.data[slice(*group)])[1:]
    return set(re.findall(r"\w+", b" ".join(rests).decode("latin-1")))


def _shared(tree: Tree, nodes: Sequence[ast.AST]) -> set[str]:
    """The variables that a function may change for another."""
    names = {name for each in nodes if isinstance(each, ast.Global | ast.Nonlocal) for name in each.names}
    arrays = (each.targets for each in tree.body if isinstance(each, ast.Assign) and isinstance(each.value, ast.List))
    changed = {name for each in nodes if isinstance(each, Escape) for name in each.passed}
    stores = (
        each.value
        for each in nodes
        if isinstance(each, ast.Subscript) and type(getattr(each, "ctx", None)) is ast.Store
    )
    changed |= {each.id for each in stores if isinstance(each, ast.Name)}
    return names | (changed & {each.id for targets in arrays for each in targets if isinstance(each, ast.Name)})


def _users(functions: Mapping[ast.FunctionDef, Sequence[ast.AST]]) -> set[str]:
    callers = defaultdict[str, set[str]](set)
    for function, nodes in functions.items():
        for callee in (each.func for each in nodes if isinstance(each, ast.Call)):
            callers[getattr(callee, "id", "") or getattr(callee, "attr", "")].add(function.name)
    return reachable(api.NAMES | api.QUERIES, callers.__getitem__).keys() - api.NAMES - api.QUERIES
