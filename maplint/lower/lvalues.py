"""Where an expression's value is kept, and how it is read and written there."""

from dataclasses import dataclass, replace

from maplint.datatypes import INT, LONG, VOID, Extent, Sort, Space, Type
from maplint.frontend import syntax
from maplint.frontend.syntax import Kind, Node, Storage
from maplint.ir.instructions import (
    Aggregate,
    Assign,
    Binary,
    Cast,
    Extract,
    Insert,
    Join,
    ObjectAddress,
    PureCall,
    Restrict,
    Symbol,
    Undefined,
    Unknown,
    strip_copies,
)
from maplint.ir.nodes import Function, Read, Reference, Value, Variable
from maplint.ir.operators import is_narrow
from maplint.lower.builder import Builder
from maplint.lower.frame import Frame

ADDRESS = Type(Sort.POINTER, "void *", 8, element=VOID)
_LANEWISE = frozenset(("+", "-", "*", "/", "%", "&", "|", "^", "min", "max", "<<", ">>"))
_DEEPEST_LANE = 4
_AGGREGATES = frozenset((Sort.ARRAY, Sort.RECORD))
_VARIABLE, _CALL, _ARRAY = Kind.VARIABLE, Kind.CALL, Sort.ARRAY


@dataclass(slots=True)
class InMemory:
    address: Value
    reference: Reference


@dataclass(slots=True)
class InVector:
    """Some lanes of a vector, or if `index` is given, the one that it names."""

    whole: "Lvalue"
    vector: Node
    lanes: tuple[int, ...] | None
    index: Value | None = None


Lvalue = Variable | InMemory | InVector | Value  # a Value is a temporary, which can only be read


def starting_name(node: Node) -> str | None:
    """The name that an expression starts from: `im` for `im->rows[y][x]`."""
    while node.kind is not _VARIABLE and not (node.kind is _CALL and node.value):
        if not node.children:
            return None
        node = pointer_operand(node)
    name: str = node.value.name
    return name


def pointer_operand(node: Node) -> Node:
    """The child that is a pointer or an array, or else the first."""
    for child in node.children:
        if child.type.element:
            return child
    return node.children[0]


class Lvalues(Builder):
    frame: Frame

    def __init__(self, function: Function) -> None:
        super().__init__(function)
        self._statics: dict[syntax.Variable, Value] = {}

    def size_of(self, kind: Type | None) -> Value:
        if kind and kind.size is not None:
            return self.constant(kind.size)
        if kind is None or kind.sort is Sort.VOID:
            return self.constant(1)
        if length := self.length_of(kind):
            element = self.size_of(kind.element)
            return self.binary("*", length, element, element.type)
        return self.fixed(Symbol(f"sizeof({kind.name})", positive=True, type_size=True), LONG)

    def length_of(self, array: Type) -> Value | None:
        if not isinstance(array.count, Extent):
            return self.constant(array.count) if array.count else None
        if array.count not in self.frame.lengths:  # a static array whose length is a symbol
            self.frame.lengths[array.count] = self.fixed(Symbol(f"length of {array.name}"), LONG)
        return self.frame.lengths[array.count]

    def declare(self, declared: syntax.Variable) -> Variable | InMemory:
        """Creates a variable, which holds nothing yet. One whose address may be used stays in memory."""
        kind, storage = declared.type, declared.storage
        variable = Variable(declared.name, kind, declared.origin, storage is Storage.PARAMETER, declared.alignment)
        if storage is Storage.STATIC:
            if declared not in self._statics:
                variable.static, variable.per_thread = True, declared.per_thread
                address = Symbol(declared.name) if declared.renames else ObjectAddress(variable)
                self._statics[declared] = self.fixed(address, ADDRESS)
                self.function.statics += [address] if isinstance(address, ObjectAddress) else []
            self.frame.objects[declared] = self._statics[declared]
            return self.variable(declared)
        variable.first = len(self.values) - 1
        if declared.address_taken or kind.volatile or kind.atomic or kind.sort in _AGGREGATES:
            self.frame.objects[declared] = self.emit(ObjectAddress(variable), ADDRESS)
            return self.variable(declared)
        self.frame.variables[declared] = variable
        return variable

    def clear(self, variable: Lvalue) -> None:
        """For one that is declared without a value."""
        if isinstance(variable, Variable):
            self.state[variable] = self.fixed(Undefined(), variable.type)

    def variable(self, declared: syntax.Variable) -> Variable | InMemory:
        if variable := self.frame.variables.get(declared):
            return variable
        if address := self.frame.objects.get(declared):
            return InMemory(address, Reference(declared.type, declared.name, False))
        fresh = self.declare(declared)  # a static, or a declaration that a jump went past
        if isinstance(fresh, Variable):
            self.state[fresh] = self.emit(Unknown(), declared.type)
        return fresh

    def temporary(self, value: Value, node: Node) -> InMemory:
        variable = Variable("", node.type, node, first=len(self.values))
        slot = InMemory(self.emit(ObjectAddress(variable), ADDRESS), Reference(node.type, None, listed=False))
        self.write(slot, value, node)
        return slot

    def read(self, lvalue: Lvalue, node: Node) -> Value:
        if isinstance(lvalue, Variable):
            value = self.state.get(lvalue)
            if value is None:
                value = self.state[lvalue] = self.emit(Unknown(), lvalue.type)
            elif isinstance(value, Join):
                value.origin = value.origin or node
                self.function.reads.append(Read(value, node, len(self.values)))
            return value
        if isinstance(lvalue, InMemory):
            address, reference = lvalue.address, lvalue.reference
            return (
                address if reference.type.sort is _ARRAY else self.load(address, self._size(reference), reference, node)
            )
        if isinstance(lvalue, Value):
            return lvalue
        if isinstance(lvalue.whole, InMemory) and (pieces := self._pieces(lvalue, lvalue.whole, node)):
            parts = tuple(self.read(piece, node) for piece in pieces)
            return parts[0] if len(parts) == 1 else self.emit(PureCall("shuffle", parts), node.type, node)
        whole = self.read(lvalue.whole, lvalue.vector)
        if lvalue.lanes and len(lvalue.lanes) == 1:
            return self._extract(whole, lvalue.lanes[0] * (node.type.size or 0), node, _DEEPEST_LANE)
        return self.emit(PureCall(None, (whole, lvalue.index) if lvalue.index else (whole,)), node.type, node)

    def write(self, lvalue: Lvalue, value: Value, node: Node, statement: Node | None = None) -> Value:
        """Writes through the expression `node`, and returns what it now holds."""
        if isinstance(lvalue, Variable):
            if lvalue.type.restrict:
                value = self.emit(Restrict(value, lvalue), lvalue.type)
            named = self.state[lvalue] = self.emit(Assign(value, lvalue), lvalue.type, statement or node)
            named.constant = value.constant
            return named
        if isinstance(lvalue, InMemory):
            self.store(lvalue.address, self._size(lvalue.reference), value, lvalue.reference, node)
            if lvalue.reference.bit_field:
                return self.emit(PureCall(None, (value,)), node.type, node)  # it is truncated to the field's width
        elif isinstance(lvalue, InVector):
            self._write_lanes(lvalue, value, node)
        return value

    def _size(self, reference: Reference) -> Value:
        field = reference.field
        size = (field and field.bit_field and field.size) or reference.type.size
        return self.constant(size) if size else self.size_of(reference.type)

    def _write_lanes(self, lvalue: InVector, value: Value, node: Node) -> None:
        if isinstance(lvalue.whole, InMemory) and (pieces := self._pieces(lvalue, lvalue.whole, node)):
            for piece in pieces:
                part = value if len(pieces) == 1 else self.emit(PureCall(None, (value,)), piece.reference.type, node)
                self.write(piece, part, node)
            return
        whole = self.read(lvalue.whole, lvalue.vector)
        if lvalue.lanes and len(lvalue.lanes) == 1:
            changed: Value = self.emit(Insert(whole, value, lvalue.lanes[0] * (node.type.size or 0)), whole.type)
        else:
            changed = self.emit(PureCall(None, (whole, value, lvalue.index or value)), whole.type)
        self.write(lvalue.whole, changed, lvalue.vector)

    def _pieces(self, lvalue: InVector, whole: InMemory, node: Node) -> list[InMemory]:
        """Each run of adjacent lanes as an access of its own."""
        element = lvalue.vector.type.element
        if not element or not element.size or not (lvalue.lanes or lvalue.index):
            return []
        runs = [(lvalue.index, 1)] if lvalue.index else []
        for lane in sorted(set(lvalue.lanes or ())):
            if runs and lane == (runs[-1][0].constant or 0) + runs[-1][1]:
                runs[-1] = runs[-1][0], runs[-1][1] + 1
            else:
                runs.append((self.constant(lane), 1))
        space = whole.reference.type.space
        return [
            InMemory(
                self.offset(whole.address, first, self.constant(element.size), ADDRESS),
                replace(whole.reference, type=_lanes(element, count, space), field=None, typed=False, lane=True),
            )
            for first, count in runs
        ]

    def _extract(self, whole: Value, offset: int, node: Node, depth: int) -> Value:
        """One lane of a vector. For an integer vector, it is computed from the lanes of the operands."""
        if whole.type.sort is not Sort.VECTOR:
            return whole
        source = strip_copies(whole)
        while isinstance(source, Insert):
            if source.offset == offset:
                return source.part
            whole = source.whole
            source = strip_copies(whole)
        if isinstance(source, Aggregate) and offset in source.offsets:
            part: Value = source.parts[source.offsets.index(offset)]
            if part.type.size == node.type.size:
                return part
        if isinstance(source, Cast) and source.source.type.sort is node.type.sort:  # a scalar, put in every lane
            return self.cast(source.source, node.type)
        if isinstance(source, Binary) and source.operator in _LANEWISE and node.type.sort is Sort.INTEGER and depth:
            left, right = (self._extract(each, offset, node, depth - 1) for each in source.operands)
            return self.cast(
                self.binary(source.operator, left, right, INT if is_narrow(node.type) else node.type), node.type
            )
        return self.emit(Extract(whole, offset), node.type, node)


def in_space(kind: Type, space: Space) -> Type:
    return kind if kind.space is space else replace(kind, space=space)


def _lanes(element: Type, count: int, space: Space) -> Type:
    if count == 1:
        return in_space(element, space)
    size = count * (element.size or 0)
    return Type(Sort.VECTOR, f"{element.name}{count}", size, element=element, count=count, space=space)
