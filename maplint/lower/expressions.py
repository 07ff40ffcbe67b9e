"""Expressions to values."""

from abc import ABC, abstractmethod
from collections.abc import Callable

from maplint.datatypes import INT, LONG, VOID, Sort, Type
from maplint.frontend.syntax import Kind, Node
from maplint.ir.instructions import Aggregate, Constant, ObjectAddress, PureCall, Symbol, Undefined, Unknown
from maplint.ir.nodes import Callee, Effect, Function, Reference, Value, Variable
from maplint.ir.operators import is_integer
from maplint.lower.lvalues import ADDRESS, InMemory, InVector, Lvalue, Lvalues, starting_name

_LVALUES = frozenset((Kind.VARIABLE, Kind.INDEX, Kind.MEMBER, Kind.SWIZZLE, Kind.DEREFERENCE, Kind.LITERAL))
_ADDRESSES = frozenset((Sort.POINTER, Sort.ARRAY))
_VARIABLE, _INTEGER, _INDEX, _MEMBER = Kind.VARIABLE, Kind.INTEGER, Kind.INDEX, Kind.MEMBER


class Expressions(Lvalues, ABC):
    def __init__(self, function: Function) -> None:
        super().__init__(function)
        self._handlers: dict[Kind, Callable[[Node], Value]] = {
            **dict.fromkeys(_LVALUES, self._load),
            Kind.REAL: lambda node: self.fixed(Constant(node.value), node.type),
            Kind.SYMBOL: lambda node: self.fixed(Symbol(node.value), node.type),
            Kind.FUNCTION: lambda node: self.fixed(Symbol(node.value.name), ADDRESS),
            Kind.STRING: lambda node: self.fixed(ObjectAddress(Variable("", node.type, node, static=True)), ADDRESS),
            Kind.ADDRESS: lambda node: self.address(node.children[0]),
            Kind.SIZE: lambda node: self.size_of(node.value),
            Kind.UNKNOWN: lambda node: self.emit(PureCall(node.value, self.operands(node)), node.type, node),
            Kind.EMPTY: lambda node: self.truth(True),
            Kind.UNARY: self._unary,
            Kind.PREFIX: self._step,
            Kind.POSTFIX: self._step,
            Kind.BINARY: self._binary,
            Kind.ASSIGN: self._assign,
            Kind.CONDITIONAL: self._conditional,
            Kind.CAST: self._cast,
            Kind.LIST: self._list,
            Kind.EFFECT: self._effect,
            Kind.BOUND: self._bound,
            Kind.CALL: self.call,
            Kind.STATEMENTS: self.statement_expression,
        }

    @abstractmethod
    def call(self, node: Node) -> Value: ...

    @abstractmethod
    def statement_expression(self, node: Node) -> Value: ...

    def value(self, node: Node) -> Value:
        kind = node.kind
        if kind is _VARIABLE:
            return self.read(self.frame.variables.get(node.value) or self.variable(node.value), node)
        if kind is _INTEGER:
            return self.constant(node.value, node.type)
        return self._handlers[kind](node)

    def operands(self, node: Node) -> tuple[Value, ...]:
        return tuple([self.value(child) for child in node.children])

    def address(self, node: Node) -> Value:
        if node.kind not in _LVALUES:
            return self.value(node)
        lvalue = self.lvalue(node)
        return lvalue.address if isinstance(lvalue, InMemory) else self.emit(Unknown(), ADDRESS)

    def lvalue(self, node: Node) -> Lvalue:
        kind = node.kind
        if kind is _VARIABLE:
            return self.variable(node.value)
        if kind is _INDEX:
            return self._element(node)
        if kind is _MEMBER:
            return self._member(node)
        if kind is Kind.DEREFERENCE:
            pointer = self.value(node.children[0])
            if node.type.sort is Sort.VOID or (node.type.sort is Sort.OTHER and "(" in node.type.name):
                return pointer  # nothing is read of `void`, or of a function
            return InMemory(pointer, Reference(node.type, starting_name(node), True, atomic=node.type.atomic))
        if kind is Kind.SWIZZLE:
            return InVector(self.lvalue(node.children[0]), node.children[0], node.value)
        if kind is Kind.LITERAL:
            value = self.value(node.children[0])
            return self.temporary(value, node) if node.type.sort in (Sort.ARRAY, Sort.RECORD) else value
        return self.value(node)

    def _load(self, node: Node) -> Value:
        return self.read(self.lvalue(node), node)

    def _element(self, node: Node) -> Lvalue:
        whole, subscript = node.children
        kind, inner = whole.type, self.lvalue(whole)
        if kind.sort is Sort.VECTOR:
            index = self.value(subscript)
            if index.constant is None:
                return InVector(inner, whole, None, index)
            return InVector(inner, whole, (index.constant,))
        base, index = self.read(inner, whole), self.value(subscript)
        reference = Reference(node.type, None, True)
        reference.subscripted, reference.atomic = True, node.type.atomic
        if kind.sort is Sort.ARRAY and isinstance(inner, InMemory):
            outer = inner.reference
            reference.variable, reference.record, reference.typed = outer.variable, outer.record, outer.typed
            reference.bounds = outer.bounds
            flexible = outer.field and outer.field.last and kind.count == 1
            if not flexible and (length := self.length_of(kind)):
                reference.bounds += ((index, length),)
        else:
            reference.variable = starting_name(whole)
        return InMemory(self.offset(base, index, self.size_of(node.type), ADDRESS), reference)

    def _member(self, node: Node) -> Lvalue:
        field, record = node.value, node.children[0]
        whole = self.lvalue(record)
        if not isinstance(whole, InMemory):
            whole = self.temporary(self.read(whole, record), record)
        outer = whole.reference
        if field.offset is None:
            offset: Value = self.fixed(Symbol(f"offsetof({field.record.name}, {field.name})"), LONG)
        else:
            offset = self.constant(field.offset)
        reference = Reference(node.type, outer.variable, outer.listed, outer.bounds, field, outer.record or record.type)
        reference.subscripted, reference.atomic = outer.subscripted, node.type.atomic
        reference.typed = outer.typed and not field.record.union and not field.record.may_alias
        return InMemory(self.offset(whole.address, offset, self.constant(1), ADDRESS), reference)

    def _unary(self, node: Node) -> Value:
        operand = self.value(node.children[0])
        if node.value == "!":
            return self.binary("==", operand, self.constant(0, operand.type), node.type, node)
        return self.binary("-", self.constant(-1 if node.value == "~" else 0, node.type), operand, node.type, node)

    def _step(self, node: Node) -> Value:
        target = node.children[0]
        lvalue = self.lvalue(target)
        old = self.read(lvalue, target)
        new = self.write(lvalue, self._update(node, target.type, old, self.constant(1, INT)), target, node)
        return new if node.kind is Kind.PREFIX else old

    def _assign(self, node: Node) -> Value:
        target, source = node.children
        value = self.value(source)
        lvalue = self.lvalue(target)
        if node.value:
            value = self._update(node, target.type, self.read(lvalue, target), value)
        return self.write(lvalue, value, target, node)

    def _update(self, node: Node, kind: Type, old: Value, operand: Value) -> Value:
        """`old op operand` as a compound assignment computes it: in the wider type, and then converted back."""
        if kind.sort is Sort.POINTER:
            return self._move(node.value, old, operand, kind)
        wide = kind
        if (kind.size or 4) < 4 and is_integer(kind):
            wide = INT
        other = operand.type
        if other.sort is Sort.FLOAT and (wide.sort is Sort.INTEGER or (other.size or 0) > (wide.size or 0)):
            wide = other
        elif other.sort is wide.sort is Sort.INTEGER and node.value in ("/", "%"):
            wide = max(wide, other, key=lambda each: (each.size or 0, not each.signed))
        return self.cast(self.binary(node.value, self.cast(old, wide), operand, wide, node), kind, node)

    def _move(self, sign: str, pointer: Value, count: Value, kind: Type) -> Value:
        if sign == "-":
            count = self.binary("-", self.constant(0), count, LONG)
        return self.offset(pointer, count, self.size_of(kind.element), ADDRESS)

    def _binary(self, node: Node) -> Value:
        first, second = node.children
        name, left = node.value, self.value(first)
        if name in {"&&", "||"} and node.type.sort is not Sort.VECTOR:
            return self._logical(node, left)
        right = self.value(second)
        if name == ",":
            return right
        if name in {"+", "-"}:
            if first.type.sort in _ADDRESSES:
                if second.type.sort not in _ADDRESSES:
                    return self._move(name, left, right, first.type)
                distance = self.binary("-", left, right, node.type)
                return self.binary("exact /", distance, self.size_of(first.type.element), node.type, node)
            if second.type.sort in _ADDRESSES:
                return self._move(name, right, left, second.type)
        return self.binary(name, left, right, node.type, node)

    def _logical(self, node: Node, left: Value) -> Value:
        second, both = node.children[1], node.value == "&&"
        if left.constant is not None and bool(left.constant) != both:
            return self.truth(not both)
        skipped = self.fork(left if both else self.binary("==", left, self.constant(0, left.type), INT))
        right = self.value(second)
        if skipped:
            self.merge([skipped])
        return self.binary(node.value, left, right, node.type, node)

    def _conditional(self, node: Node) -> Value:
        first, last = node.children[0], node.children[-1]
        test = self.value(first)
        if first.type.sort is Sort.VECTOR:
            return self.emit(
                PureCall("select", (test, self.value(node.children[1]), self.value(last))), node.type, node
            )
        if test.constant == 0:
            return self.value(last)
        other = self.fork(test)
        then = self.value(node.children[1]) if len(node.children) == 3 else test
        if not other:
            return then
        taken = self.suspend()
        self.resume(other)
        otherwise = self.value(last)
        if taken:
            self.merge([taken])
        return then if node.type.sort is Sort.VOID else self.select(test, then, otherwise, node)

    def _cast(self, node: Node) -> Value:
        value = self.value(node.children[0])
        return value if node.type.sort is Sort.VOID else self.cast(value, node.type, node)

    def _list(self, node: Node) -> Value:
        parts = self.operands(node)
        if len(parts) == 1 and node.type.sort not in (Sort.ARRAY, Sort.RECORD):
            return self.cast(parts[0], node.type, node)
        if node.value is None or None in node.value:
            return self.emit(PureCall(None, parts), node.type, node)
        return self.emit(Aggregate(tuple(node.value), parts), node.type, node)

    def _effect(self, node: Node) -> Value:
        operands = [(self.lvalue(child), child) for child in node.children]
        passed = [each.address if isinstance(each, InMemory) else self.read(each, child) for each, child in operands]
        effect = Effect.ARGUMENTS if node.value == "va_arg" else Effect.ANYTHING
        result = self.emit_call(Callee(node.value, effect, external=False), passed, node.type, node)
        for lvalue, child in operands:
            if isinstance(lvalue, Variable):
                self.write(lvalue, self.emit(Unknown(), child.type), child)
        return result

    def _bound(self, node: Node) -> Value:
        length = self.frame.lengths[node.value] = self.value(node.children[0])
        if isinstance(length, PureCall) and not length.arguments:
            length.origin = None  # it has no expression in the source
        return self.value(node.children[1]) if len(node.children) > 1 else self.fixed(Undefined(), VOID)
