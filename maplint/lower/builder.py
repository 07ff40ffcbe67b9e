"""Appends values to a function, and keeps track of the current path and of what each variable holds."""

from collections.abc import Iterable
from typing import TypeVar

from maplint import arithmetic
from maplint.datatypes import INT, LONG, VOID, Sort, Type
from maplint.frontend.syntax import Node
from maplint.ir import operators, paths
from maplint.ir.instructions import (
    Binary,
    Call,
    Cast,
    Constant,
    ExitPhi,
    GroupCall,
    HeaderPhi,
    Load,
    MemoryDef,
    Phi,
    PointerAdd,
    Select,
    Store,
    Undefined,
    Unknown,
    VariablePhi,
)
from maplint.ir.nodes import Callee, Context, Function, GroupFunction, Loop, Path, Reference, Value, Variable

MEMORY = Variable("memory", VOID, None)  # type: ignore[arg-type]
RESULT = Variable("result", VOID, None)  # type: ignore[arg-type]

State = dict[Variable, Value]
Edge = tuple[Path, State]  # of control flow, with the values of the variables along it
_V = TypeVar("_V", bound=Value)
_D = TypeVar("_D", bound=MemoryDef)


class Target:
    """The target of forward jumps."""

    __slots__ = ("edges", "loop")

    def __init__(self, loop: Loop | None) -> None:
        self.loop = loop
        self.edges: list[Edge] = []


class Builder:
    def __init__(self, function: Function) -> None:
        self.function = function
        self.values = function.values
        self.root = self.path = Path(None, 0)
        self.live = True  # whether control can get here
        self.loop: Loop | None = None
        self.context = Context(None)
        self.ended: set[Variable] = set()  # an edge may still carry one whose scope has ended, but it needs no join
        self._constants: dict[tuple[int, Type], Constant] = {}
        self._leaving: dict[Loop, list[tuple[Target | None, Edge]]] = {}
        self.state: State = {MEMORY: self.emit(Undefined(), VOID)}

    def emit(self, value: _V, kind: Type, origin: Node | None = None) -> _V:
        value.type, value.origin, value.constant = kind, origin, None
        value.loop, value.path, value.context = self.loop, self.path, self.context
        value.index = len(self.values)
        self.values.append(value)
        return value

    def fixed(self, value: _V, kind: Type) -> _V:
        """A value that stands outside all loops and branches."""
        value.type, value.origin, value.constant = kind, None, None
        value.loop, value.path, value.context = None, self.root, self.context
        value.index = -1
        return value

    def constant(self, number: int, kind: Type = LONG) -> Value:
        value = self._constants.get((number, kind))
        if value is None:
            value = self._constants[number, kind] = self.fixed(Constant(number), kind)
            if operators.is_integer(kind) or kind.sort is Sort.POINTER:
                value.constant = value.number = operators.convert(number, kind)
        return value

    def binary(self, name: str, left: Value, right: Value, kind: Type, origin: Node | None = None) -> Value:
        if kind.bits:  # it is not promoted, so the operation itself wraps
            return self.cast(self.binary(name, left, right, LONG, origin), kind, origin)
        if (second := right.constant) is not None:
            if self.function.opencl and second and name in ("<<", ">>") and kind.sort is Sort.INTEGER:
                second %= 8 * (kind.size or 8)  # OpenCL takes the count modulo the width
                right = self.constant(second)
            if left.constant is not None and (number := arithmetic.apply(name, left.constant, second)) is not None:
                return self.constant(number, kind)
        return self.emit(Binary(name, left, right), kind, origin)

    def cast(self, value: Value, kind: Type, origin: Node | None = None) -> Value:
        old = value.type
        if old.sort is kind.sort and old.size == kind.size and old.signed == kind.signed and old.bits == kind.bits:
            return value
        if value.constant is not None:
            return self.constant(value.constant, kind)
        if kind.sort is Sort.BOOL:
            return self.binary("!=", value, self.constant(0, old), kind, origin)
        return self.emit(Cast(value), kind, origin)

    def offset(self, pointer: Value, index: Value, size: Value, kind: Type) -> Value:
        return pointer if index.constant == 0 else self.emit(PointerAdd(pointer, index, size), kind)

    def select(self, test: Value, then: Value, otherwise: Value, origin: Node | None = None) -> Value:
        if then is otherwise or (isinstance(otherwise, Undefined) and otherwise.type is not VOID):
            return then
        if isinstance(then, Undefined) and then.type is not VOID:
            return otherwise
        return self.emit(Select(test, then, otherwise), then.type, origin)

    def load(self, address: Value, size: Value, reference: Reference, origin: Node) -> Load:
        load = self.emit(Load(self.state[MEMORY], address, size, reference), reference.type, origin)
        self.function.effects.append(load)
        return load

    def store(self, address: Value, size: Value, value: Value, reference: Reference, origin: Node) -> None:
        self._define_memory(Store(self.state[MEMORY], address, size, reference, value), VOID, origin)

    def emit_call(self, callee: Callee | GroupFunction, arguments: Iterable[Value], kind: Type, origin: Node) -> Value:
        memory, passed = self.state[MEMORY], tuple(arguments)
        if isinstance(callee, GroupFunction):
            return self._define_memory(GroupCall(memory, passed, callee), kind, origin)
        loop = self.loop
        while loop and callee not in loop.calls:
            loop.calls.add(callee)
            loop = loop.parent
        return self._define_memory(Call(memory, passed, callee), kind, origin)

    def _define_memory(self, value: _D, kind: Type, origin: Node) -> _D:
        self.state[MEMORY] = self.emit(value, kind, origin)
        self.function.effects.append(value)
        return value

    def truth(self, value: bool) -> Value:
        return self.constant(int(value), INT)

    def suspend(self) -> Edge | None:
        """Ends the current block, and returns its outgoing edge."""
        edge = (self.path, self.state) if self.live else None
        self.live = False
        return edge

    def resume(self, edge: Edge) -> None:
        (self.path, self.state), self.live = edge, True

    def fork(self, test: Value) -> Edge | None:
        """Continues where the test holds, and returns the edge for where it fails."""
        if not self.live:
            return None
        if test.constant is not None:
            return None if test.constant else self.suspend()
        self.path, other = paths.fork(self.path, test)
        return other, self.state.copy()

    def jump(self, target: Target | None, origin: Node | None) -> None:
        """Sends control to the target, or with none, out of the function."""
        if self.live:
            self.live = False
            self.send((self.path, self.state.copy() if target else {}), target, origin)

    def send(self, edge: Edge, target: Target | None, origin: Node | None) -> None:
        loop = self.loop
        if loop and not (target and loop is target.loop):
            loop.exits.append(edge[0])
            loop.exit_origins.append(origin)
            self._leaving[loop].append((target, edge))
        elif target:
            target.edges.append(edge)

    def arrive(self, target: Target) -> None:
        """Joins the jumps to this place with whatever falls through to it."""
        if target.edges:
            edges, target.edges = target.edges, []
            self.merge(edges)

    def merge(self, edges: list[Edge]) -> None:
        """Joins some edges, and then the current block if control can get here."""
        if self.live:
            edges.append((self.path, self.state))
        self.resume(edges[0])
        if len(edges) == 1:
            return
        routes, states = zip(*edges, strict=True)
        self.path, state, one = paths.join(routes), self.state, routes[0]
        test = one.test if len(routes) == 2 and one.family is routes[1].family else None
        changed = {name: new for other in states[1:] for name, new in other.items() if state.get(name) is not new}
        for variable, new in changed.items():
            if variable not in self.ended:
                kind = (state.get(variable) or new).type
                inputs = [each.get(variable) or self.fixed(Undefined(), kind) for each in states]
                if test:
                    state[variable] = self.select(test, inputs[not one.holds], inputs[one.holds])
                else:
                    state[variable] = self.emit(Phi(routes, tuple(inputs)), kind)

    def open_loop(self, origin: Node, keyword: str, assigned: Iterable[Variable]) -> Loop:
        loop = Loop(origin, keyword, self.loop, len(self.function.loops), self.context, len(self.values))
        self.function.loops.append(loop)
        if self.loop:
            self.loop.children.append(loop)
        self.path = loop.start = loop.body = Path(self.path, self.path.depth + 1, enters=loop)
        self.loop = loop
        self._leaving[loop] = []
        loop.memory = self.state[MEMORY] = self.emit(HeaderPhi(self.state[MEMORY], self.state[MEMORY]), VOID)
        for variable in assigned:
            if first := self.state.get(variable):
                phi = self.state[variable] = self.emit(VariablePhi(first, first, variable), variable.type)
                loop.carried.append(phi)
        return loop

    def close_loop(self, loop: Loop) -> None:
        """Adds the back edge, and forwards each jump out of the loop to its target."""
        if self.live:
            loop.back = self.path
            loop.memory.next = self.state[MEMORY]
            for phi in loop.carried:
                phi.next = self.state.get(phi.variable) or self.emit(Unknown(), phi.type)
        loop.end, self.loop = len(self.values), loop.parent
        entry, family = loop.start.parent, list[Path]()
        assert entry
        for (target, (inner, state)), origin in zip(self._leaving.pop(loop), loop.exit_origins, strict=True):
            self.path = Path(entry, entry.depth + 1, family=family, leaves=loop, inner=inner)
            family.append(self.path)
            for variable, value in state.items():
                if loop.first <= value.index < loop.end and variable not in self.ended:
                    state[variable] = self.emit(ExitPhi(value, loop), value.type)
            way = self.path if len(loop.exits) > 1 else entry
            self.send((way, state), target, origin or (None if loop.is_goto else loop.origin))
        self.live = False
