"""Lowers the built-in functions of OpenCL C, by what `library` says of them."""

import re
from collections.abc import Sequence

from maplint.datatypes import INT, VOID, Sort, Space, Type
from maplint.frontend.syntax import Node
from maplint.ir.instructions import ImageRead, LaunchQuery, PureCall, Undefined
from maplint.ir.nodes import Callee, Effect, GroupFunction, Query, Value
from maplint.library import LibraryFunction
from maplint.lower import builtins
from maplint.lower.lvalues import ADDRESS, Lvalues
from maplint.lower.pointees import pointee, through

_FENCES = {1: Space.LOCAL, 2: Space.GLOBAL}  # CLK_LOCAL_MEM_FENCE and CLK_GLOBAL_MEM_FENCE
_VECTOR_ACCESS = re.compile(r"v(load|store)(a?)(_half)?(\d*)(_rt[enpz])?")


def lower_call(
    builder: Lvalues, name: str, known: LibraryFunction, arguments: Sequence[Value], node: Node
) -> Value | None:
    kind = node.type
    if known.scope:
        return builder.emit_call(_collective(name, known, arguments), arguments, kind, node)
    match known.operation, arguments:
        case "query" | "enqueued size", [dimension]:
            number = dimension.constant if dimension.constant in (0, 1, 2) else None
            query = Query(name.removeprefix("get_") if known.operation == "query" else "local_size", number)
            return builder.emit(LaunchQuery(query, dimension if number is None else None), kind, node)
        case "linear id", _:
            return _linear_id(builder, "local" if name == "get_local_linear_id" else "global", node)
        case "dimensions", _:
            count = builder.emit(PureCall(name, (), known), kind, node)
            return _clamp(builder, count, builder.constant(1), builder.constant(3), node)
        case "vector access", _ if parts := _VECTOR_ACCESS.fullmatch(name):
            return _vector_access(builder, parts, arguments, node)
        case "read image", _:
            return builder.emit(ImageRead(tuple(arguments)), kind, node)
        case "two results", [*inputs, pointer]:
            element = _element(node.children[-1])
            second = builder.emit(PureCall(None, tuple(inputs)), element, node)
            builder.store(pointer, builder.size_of(element), second, through(node.children[-1], element.size), node)
            return builder.emit(PureCall(name, tuple(inputs), known), kind, node)
        case "receive" | "send", [_, _, *_]:
            return _transfer(builder, name, known, arguments, node)
        case "clamp", [value, low, high]:
            return _clamp(builder, value, low, high, node)
        case "multiply", [left, right, *addend]:
            product = builder.binary("*", left, right, kind, node)
            return builder.binary("+", product, addend[0], kind, node) if addend else product
        case "abs" | "select" | "convert", _ if kind.sort is Sort.VECTOR:
            return builder.emit(PureCall(name, tuple(arguments), known), kind, node)
        case "abs", [value]:
            negated = builder.binary("-", builder.constant(0, INT), value, INT)
            return builder.binary("max", value, negated, INT, node) if value.type.signed else value
        case "select", [otherwise, then, test]:
            return builder.select(test, then, otherwise, node)
        case "convert", [value]:
            return builder.cast(value, kind, node)
    if known.state:
        return builder.emit_call(builtins.callee(name, known, node)._replace(external=False), arguments, kind, node)
    return builtins.lower_call(builder, name, known, arguments, node)


def _transfer(builder: Lvalues, name: str, known: LibraryFunction, arguments: Sequence[Value], node: Node) -> Value:
    """Takes from a channel or a pipe, or adds to one. What it moves through a pointer is an access of its own."""
    call = Callee(name, Effect.OUTSIDE, external=False, library=known)
    if not known.reads and not known.writes and not known.may_write:
        return builder.emit_call(call, arguments[1:], node.type, node)
    *values, pointer = arguments[1:]
    element = pointee(node.children[-1])
    size, reference = builder.size_of(element), through(node.children[-1], element.size)
    if known.reads:
        return builder.emit_call(call, (*values, builder.load(pointer, size, reference, node)), node.type, node)
    result = builder.emit_call(call, values, node.type, node)
    reference.masked = not known.writes
    builder.store(pointer, size, builder.emit(PureCall(None, (result,)), element, node), reference, node)
    return result


def _clamp(builder: Lvalues, value: Value, low: Value, high: Value, node: Node) -> Value:
    return builder.binary("min", builder.binary("max", value, low, node.type), high, node.type, node)


def _element(pointer: Node) -> Type:
    """The type that the function accesses through an argument: `float`, for `(float *)bytes`."""
    return pointer.type.element or pointee(pointer)


def _linear_id(builder: Lvalues, scope: str, node: Node) -> Value:
    def ask(what: str, dimension: int) -> Value:
        query = Query(f"{scope}_{what}", dimension)
        return builder.emit(LaunchQuery(query), node.type, node)

    linear = ask("id", 2)
    for dimension in (1, 0):
        scaled = builder.binary("*", linear, ask("size", dimension), node.type)
        linear = builder.binary("+", scaled, ask("id", dimension), node.type, node)
    return linear


def _vector_access(builder: Lvalues, match: re.Match[str], arguments: Sequence[Value], node: Node) -> Value:
    verb, padded, half, digits, _ = match.groups()
    lanes, element = int(digits or 1), builder.constant(2) if half else builder.size_of(_element(node.children[-1]))
    step, size = (
        builder.binary("*", element, builder.constant(count), element.type)
        for count in (4 if padded and lanes == 3 else lanes, lanes)
    )
    value_type = node.type if verb == "load" else node.children[0].type
    kind = Type(value_type.sort, value_type.name, size.constant, element=value_type.element, count=value_type.count)
    address = builder.offset(arguments[-1], arguments[-2], step, ADDRESS)
    reference = through(node.children[-1], size.constant, kind)
    if verb == "load":
        return builder.load(address, size, reference, node)
    builder.store(address, size, arguments[0], reference, node)
    return builder.fixed(Undefined(), VOID)


def _collective(name: str, known: LibraryFunction, arguments: Sequence[Value]) -> GroupFunction:
    flags = arguments[0].constant if known.operation == "barrier" and arguments else None
    fences = (space for bit, space in _FENCES.items() if known.sync and (flags is None or flags & bit))
    return GroupFunction(name, known, frozenset(fences), known.uniform, whole_group=known.scope == "work-group")
