"""Lowers calls of the C library, OpenMP and the compiler's built-in functions, by what `library` says of them."""

from collections.abc import Sequence

from maplint.datatypes import VOID, Sort
from maplint.frontend.syntax import Node
from maplint.ir.instructions import Allocation, AssumeAligned, LaunchQuery, PureCall, Symbol, Undefined
from maplint.ir.nodes import Callee, Effect, Query, Reference, Value
from maplint.library import LibraryFunction
from maplint.lower.lvalues import ADDRESS, Lvalues, starting_name
from maplint.lower.pointees import atomic, through


def callee(name: str, known: LibraryFunction, node: Node) -> Callee:
    """For a call that is not replaced by other instructions."""
    takes_count = known.variadic == "format" and any(map(_may_take_count, node.children))
    if known.opaque:
        effect = Effect.ANYTHING
    elif known.writes or known.may_write or known.variadic == "scan" or takes_count:
        effect = Effect.ARGUMENTS
    else:
        effect = Effect.OUTSIDE if known.state else Effect.READS
    return Callee(name, effect, external=True, heavy=known.cost == "heavy", library=known)


def _may_take_count(argument: Node) -> bool:
    """Whether it could be the argument of a `%n`."""
    target = argument.type.element
    return target is not None and target.sort is Sort.INTEGER and target.size != 1


def lower_call(
    builder: Lvalues, name: str, known: LibraryFunction, arguments: Sequence[Value], node: Node
) -> Value | None:
    """The result of a call that can be modelled exactly, or None."""
    kind = node.type
    match known.operation, arguments:
        case "atomic", [_, *_]:
            return atomic(builder, known, arguments, node)
        case "min" | "max", [left, right]:
            return builder.binary(known.operation, left, right, kind, node)
        case "abs", [value]:
            return builder.binary("max", value, builder.binary("-", builder.constant(0, kind), value, kind), kind, node)
        case "thread number", _:
            return builder.emit(LaunchQuery(Query("thread", 0)), kind, node)
        case "thread count" | "invariant", _:
            counts = known.operation == "thread count"
            return builder.fixed(Symbol(f"{name}()", positive=counts, thread_count=counts), kind)
        case "identity", [value, *_]:
            return value
        case "nothing", _:
            return builder.fixed(Undefined(), VOID)
        case "assume aligned", [pointer, alignment, *rest]:
            boundary, remainder = alignment.constant, rest[0].constant if rest else 0
            if boundary is None or remainder is None:
                return pointer
            return builder.emit(AssumeAligned(pointer, boundary, remainder), kind, node)
        case "allocate", _ if len(arguments) > (known.alignment or 0):
            return _allocate(builder, name, known, arguments, node)
        case "copy" | "fill", [target, value, size]:
            if size.constant != 0:
                if known.operation == "fill":
                    value = builder.emit(PureCall("fill", (value,)), VOID, node)
                else:
                    value = builder.load(value, size, through(node.children[1], size.constant), node)
                builder.store(target, size, value, through(node.children[0], size.constant), node)
            return target
    is_pure = known.pure and all(argument.type.sort is not Sort.POINTER for argument in arguments)
    return builder.emit(PureCall(name, tuple(arguments), known), kind, node) if is_pure else None


def _allocate(builder: Lvalues, name: str, known: LibraryFunction, arguments: Sequence[Value], node: Node) -> Value:
    call = Callee(name, Effect.OUTSIDE, external=True, heavy=True, library=known)
    block = Allocation(None if known.alignment is None else arguments[known.alignment].constant)
    block.factors = tuple(
        each for at, each in enumerate(arguments) if at != known.alignment and at not in known.may_write
    )
    if not known.may_write:
        builder.emit_call(call, (), VOID, node)
        return builder.emit(block, ADDRESS, node)
    reference = Reference(ADDRESS, starting_name(node.children[0]), listed=False, typed=False)
    builder.store(arguments[0], builder.size_of(ADDRESS), builder.emit(block, ADDRESS, node), reference, node)
    return builder.emit_call(call, (), node.type, node)
