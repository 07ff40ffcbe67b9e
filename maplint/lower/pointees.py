"""The accesses that a built-in function makes through its pointer arguments."""

from collections.abc import Sequence

from maplint.datatypes import VOID, Sort, Space, Type
from maplint.frontend.syntax import Kind, Node
from maplint.ir.instructions import PureCall
from maplint.ir.nodes import Reference, Value
from maplint.library import LibraryFunction
from maplint.lower.lvalues import Lvalues, in_space, starting_name


def pointee(pointer: Node) -> Type:
    """What an argument pointed to before it was converted to suit the parameter."""
    while pointer.kind is Kind.CAST and pointer.children[0].type.element:
        pointer = pointer.children[0]
    kind = pointer.type.element or VOID
    return in_space(kind, pointer.type.space) if pointer.type.sort is Sort.ARRAY else kind


def through(pointer: Node, size: int | None, kind: Type | None = None) -> Reference:
    """An access of `size` bytes, which may alias any type."""
    target = pointee(pointer)
    space = target.space if target is not VOID else Space.GENERIC
    if kind is None and target.size != size:
        target = Type(Sort.OTHER, "bytes", size)
    while pointer.kind is Kind.CAST:
        pointer = pointer.children[0]
    plain = pointer.kind is Kind.ADDRESS and pointer.children[0].kind is Kind.VARIABLE
    return Reference(in_space(kind or target, space), starting_name(pointer), listed=not plain, typed=False)


def atomic(builder: Lvalues, known: LibraryFunction, arguments: Sequence[Value], node: Node) -> Value:
    """An atomic operation on what its first argument points to."""
    kind = pointee(node.children[0])
    size, reference = builder.size_of(kind), through(node.children[0], kind.size)
    reference.atomic = True
    operands = [argument for argument in arguments[1:] if argument.type.sort is not Sort.POINTER]
    if known.reads:
        operands.append(builder.load(arguments[0], size, reference, node))
    result = builder.emit(PureCall("atomic", tuple(operands)), node.type, node)
    if 0 in known.writes:
        replaces = known.exchanges or (known.clears and operands[0].constant == 0)
        inputs = operands[:-1] if replaces else operands
        builder.store(arguments[0], size, builder.emit(PureCall("atomic", tuple(inputs)), kind), reference, node)
    for position in (each for each in known.writes if 0 < each < len(arguments)):  # it receives the old value
        builder.store(arguments[position], size, result, through(node.children[position], kind.size), node)
    return result
