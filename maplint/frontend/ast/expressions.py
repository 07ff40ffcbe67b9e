"""Converts expression cursors to nodes.

The type of a subscript, a member or a sum of a pointer is derived from the operand's and not asked of libclang. That is
quicker, and keeps each `Extent`: clang makes a new array type whenever it moves a qualifier.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from maplint.datatypes import LONG, VOID, Extent, Field, Sort, Space, Type
from maplint.frontend.ast import swizzles
from maplint.frontend.ast.initialisers import InitialiserWalk, overlap
from maplint.frontend.ast.locations import Node, Places
from maplint.frontend.ast.objects import is_lvalue, take_address
from maplint.frontend.ast.types import Bounds
from maplint.frontend.libclang import bindings as clang
from maplint.frontend.libclang.bindings import DECL_REF_EXPR, EXPRESSIONS, PAREN_EXPR, UNEXPOSED_EXPR, Cursor
from maplint.frontend.syntax import Function, Kind
from maplint.frontend.vendors.declarations import UNTYPED

if TYPE_CHECKING:
    from maplint.frontend.ast.declarations import Declarations

# By CXBinaryOperatorKind, less those of C++.
_OPERATORS = "* / % + - << >> <=> < > <= >= == != & ^ | && ||"
_BINARY = dict(enumerate(_OPERATORS.split(), 3)) | {33: ","}
_ASSIGN = dict(zip(clang.ASSIGNMENTS, ["", *"* / % + - << >> & ^ |".split()], strict=True))
# By CXUnaryOperatorKind.
_STEPS = {1: (Kind.POSTFIX, "+"), 2: (Kind.POSTFIX, "-"), 3: (Kind.PREFIX, "+"), 4: (Kind.PREFIX, "-")}
_ADDRESS, _DEREFERENCE, _REAL_PART, _IMAGINARY_PART = 5, 6, 11, 12
_UNARY = {8: "-", 9: "~", 10: "!"}
# clang stores an atomic builtin's operands as pointer, order, value, order on failure, second value, weak.
_ATOMIC_OPERANDS = {3: (0, 2, 1), 4: (0, 2, 3, 1), 5: (0, 2, 4, 1, 3), 6: (0, 2, 4, 5, 1, 3)}

_POINTER, _ARRAY, _VECTOR = Sort.POINTER, Sort.ARRAY, Sort.VECTOR
_ADDRESSES = (_POINTER, _ARRAY)
_SCALARS = (Sort.BOOL, Sort.INTEGER, Sort.FLOAT)
_LOADED = (Sort.INTEGER, _POINTER, Sort.FLOAT, _ARRAY)
_ARGUMENT_LISTS = frozenset(("char *", "void *"))  # what a `va_list` is, where it is no record and no array
_NAMING = frozenset((DECL_REF_EXPR, clang.SUBSCRIPT_EXPR, clang.MEMBER_REF_EXPR))
_UNEVALUATED = frozenset(("__builtin_constant_p", "__builtin_classify_type", "__builtin_object_size"))
_VARIABLE, _FUNCTION, _CAST, _INTEGER = Kind.VARIABLE, Kind.FUNCTION, Kind.CAST, Kind.INTEGER


def operands(cursor: Cursor) -> list[Cursor]:
    return [child for child in cursor.children if child.kind in EXPRESSIONS]


def _cast_lengths(cast: Cursor) -> list[Cursor]:
    return operands(cast)[:-1]


def _converts(source: Type, target: Type) -> bool:
    """Whether going from one type to the other changes a value, or how far a pointer steps."""
    if source.sort in _ADDRESSES and target.sort in _ADDRESSES:
        assert source.element and target.element
        if source.element.sort is target.element.sort is _ARRAY and source.element.size is None:
            return False  # the target has lost the extents, or has a stub's value for them
        return target.sort is _POINTER and source.element.size != target.element.size
    return source.sort is not target.sort or source.name != target.name


class Expressions(ABC):
    """Reads the expressions of one function, from left to right."""

    def __init__(self, declarations: "Declarations", function: Cursor) -> None:
        self.declarations = declarations
        self.types = declarations.types
        self.places = Places(declarations.translation, Cursor.from_buffer_copy(function))
        self._opencl = declarations.opencl
        self.taint = declarations.taint
        self.constant = declarations.constant
        self._variables, self._constants = declarations.variables, declarations.constants
        self.outer_extents: dict[Extent, None] = {}  # those that are used here, and declared outside
        self.selections: list[Node] = []  # the members and swizzles, in the order of the text

    @abstractmethod
    def statement(self, cursor: Cursor) -> Node: ...

    def node(self, kind: Kind, cursor: Cursor, children: Sequence[Node] = (), value: Any = None) -> Node:
        """A node without a value's type."""
        return Node(kind, VOID, value, children, cursor, self.places)

    def expression(self, cursor: Cursor) -> Node:
        while (kind := cursor.kind) == PAREN_EXPR:
            cursor = cursor.children[0]
        return _READERS[kind](self, cursor)

    def bound_nodes(self, bounds: Bounds, cursor: Cursor) -> list[Node]:
        return [self.node(Kind.BOUND, cursor, [self._length(length, cursor)], extent) for extent, length in bounds]

    def note_extents(self, type_: Type) -> None:
        while type_.element:
            if isinstance(type_.count, Extent) and type_.count in self.types.outer_bounds:
                self.outer_extents[type_.count] = None
            type_ = type_.element

    def unknown_number(self, cursor: Cursor) -> Node:
        return Node(Kind.UNKNOWN, LONG, None, (), cursor, self.places)

    def _length(self, length: Cursor | None, cursor: Cursor) -> Node:
        return self.expression(length) if length else self.unknown_number(cursor)

    def _typed(self, kind: Kind, cursor: Cursor, children: Sequence[Node] = (), value: Any = None) -> Node:
        return Node(kind, self.types.of(cursor), value, children, cursor, self.places)

    def _all(self, cursors: Sequence[Cursor]) -> list[Node]:
        return [self.expression(cursor) for cursor in cursors]

    def _is_converted(self, cursor: Cursor) -> bool:
        """Whether only its value is used, so that it is not assigned."""
        parent = self.places.parent(cursor)
        return self._is_converted(parent) if parent.kind == PAREN_EXPR else parent.kind == UNEXPOSED_EXPR

    def _unknown(self, cursor: Cursor) -> Node:
        return self._typed(Kind.UNKNOWN, cursor, self._all(operands(cursor)))

    def _integer(self, cursor: Cursor) -> Node:
        return Node(_INTEGER, self.types.of(cursor), clang.integer(cursor), (), cursor, self.places)

    def _character(self, cursor: Cursor) -> Node:
        return self._typed(_INTEGER, cursor, value=clang.evaluate(cursor))

    def _real(self, cursor: Cursor) -> Node:
        return Node(Kind.REAL, self.types.of(cursor), clang.evaluate(cursor), (), cursor, self.places)

    def _string(self, cursor: Cursor) -> Node:
        return self._typed(Kind.STRING, cursor)

    def _reference(self, cursor: Cursor) -> Node:
        declaration = clang.referenced(cursor)
        variable = self._variables.get(declaration.declaration)
        if variable or declaration.kind in (clang.VAR_DECL, clang.PARM_DECL):
            variable = variable or self.declarations.variable(declaration)
            if self.types.outer_bounds:
                self.note_extents(variable.type)
            return Node(_VARIABLE, variable.type, variable, (), cursor, self.places)
        if declaration.kind == clang.FUNCTION_DECL:
            return self._typed(Kind.FUNCTION, cursor, value=self.declarations.function(declaration))
        if self.taint.is_stub(declaration):
            return self._typed(Kind.SYMBOL, cursor, value=clang.spelling(declaration))
        return self._folded(cursor)

    def _folded(self, cursor: Cursor) -> Node:
        value = self.constant(cursor)
        return self._typed(Kind.UNKNOWN if value is None else _INTEGER, cursor, value=value)

    def _sizeof(self, cursor: Cursor) -> Node:
        """`_Alignof` and `vec_step` too."""
        if self.taint.measures_guess(cursor):
            return self._typed(Kind.UNKNOWN, cursor)
        folded = self._folded(cursor)
        if folded.kind is _INTEGER:
            return folded
        value, type_ = clang.evaluate(cursor), self._measured(cursor)
        if type_ and type_.sort is _ARRAY and type_.size is None:
            self.note_extents(type_)
            return self._typed(Kind.SIZE, cursor, value=type_)
        if value is None:  # as in `sizeof(float[n])`, whose length libclang shows twice
            lengths = {clang.extent(length).start: length for length in operands(cursor)}
            return self._typed(Kind.UNKNOWN, cursor, self._all(list(lengths.values())))
        if type_ and type_.size == value:
            return self._typed(_INTEGER, cursor, value=value)
        if type_:  # all the sizes of one type must be one unknown
            return self._typed(Kind.SIZE, cursor, value=type_)
        parts, end = operands(cursor), clang.extent(cursor).ends()[1].code
        if not parts or clang.extent(parts[-1]).ends()[1].code != end:  # the lengths in a type
            return self._typed(Kind.UNKNOWN, cursor, self._all(parts))
        operand, keyword = self.expression(parts[-1]), self._keyword(cursor)
        is_open = keyword == "sizeof" and operand.kind is Kind.SYMBOL  # a type that the source never defines
        return self._typed(Kind.SIZE, cursor, value=Type(Sort.OTHER, operand.value, None)) if is_open else folded

    def _keyword(self, cursor: Cursor) -> str | None:
        return clang.token_at(self.declarations.translation.handle, clang.location(cursor))

    def _measured(self, cursor: Cursor) -> Type | None:
        """The type in a `sizeof`, where that is a bare name or the type of an lvalue. libclang exposes no other."""
        if self._keyword(cursor) != "sizeof" or len(cursor.children) != 1:
            return None
        (operand,) = cursor.children
        if operand.kind == clang.TYPE_REF:
            # `sizeof(row *)` has the same child as `sizeof(row)`.
            written = self._typed(Kind.UNKNOWN, cursor).written or ""
            if written.startswith("sizeof") and written.replace(" ", "").endswith("*)"):
                return self.types.pointer_to(self.types.of(operand))
            return self.types.of(operand) if written.startswith("sizeof") and "*" not in written else None
        if operand.kind in EXPRESSIONS and is_lvalue(measured := self.expression(operand)):
            return measured.type
        return None

    def _subscript(self, cursor: Cursor) -> Node:
        first, second = cursor.children
        base, index = self.expression(first), self.expression(second)
        if not base.type.element and index.type.element:
            base, index = index, base
        return Node(Kind.INDEX, base.type.element or self.types.of(cursor), None, (base, index), cursor, self.places)

    def _pointee(self, pointer: Node, cursor: Cursor) -> Node:
        """What `->` selects from. It stands at the pointer."""
        if pointer.type.sort in _ADDRESSES and pointer.type.element:
            return Node(Kind.DEREFERENCE, pointer.type.element, None, (pointer,), cursor.children[0], self.places)
        return pointer

    def _member(self, cursor: Cursor) -> Node:
        record = self._pointee(self.expression(cursor.children[0]), cursor)
        field, type_ = self.types.field(clang.referenced(cursor))
        # libclang steps over the anonymous members on the way.
        for hidden, hidden_type in self.types.route(record.type, field) if record.type is not field.record else ():
            inside = self.types.inside(hidden_type, record.type)
            record = Node(Kind.MEMBER, inside, hidden, (record,), cursor, self.places)
        if self.types.outer_bounds:
            self.note_extents(type_)
        node = Node(Kind.MEMBER, self.types.inside(type_, record.type), field, (record,), cursor, self.places)
        if field.name:
            self.selections.append(node)
        return node

    def _unary(self, cursor: Cursor) -> Node:
        operator = clang.unary_operator(cursor)
        operand = self.expression(cursor.children[0])
        value: Any = None
        if operator in _STEPS:
            (kind, value), type_ = _STEPS[operator], operand.type
        elif operator == _DEREFERENCE:
            if operand.kind is Kind.FUNCTION:
                return operand
            kind, type_ = Kind.DEREFERENCE, operand.type.element or self.types.of(cursor)
        elif operator == _ADDRESS:
            if operand.kind is Kind.LIST:
                operand = Node(Kind.LITERAL, operand.type, None, (operand,), cursor.children[0], self.places)
            elif operand.kind is Kind.FUNCTION:
                return operand
            return self._address_of(operand, cursor)
        elif operator in _UNARY:
            kind, value, type_ = Kind.UNARY, _UNARY[operator], self.types.of(cursor)
        elif operator in (_REAL_PART, _IMAGINARY_PART):
            kind, type_ = Kind.UNKNOWN, self.types.of(cursor)
            if operand.type.sort is Sort.OTHER and is_lvalue(operand):
                kind, value = Kind.MEMBER, self.types.complex_part(operand.type, operator == _IMAGINARY_PART)
                if not self._is_converted(cursor):  # a part can only be written in memory
                    take_address(operand)
        else:  # `+` and `__extension__`
            return operand
        return Node(kind, type_, value, (operand,), cursor, self.places)

    def _binary(self, cursor: Cursor) -> Node:
        code = clang.binary_operator(cursor)
        first, second = cursor.children
        left, right = pair = self.expression(first), self.expression(second)
        if code in _ASSIGN:
            return Node(Kind.ASSIGN, left.type, _ASSIGN[code], pair, cursor, self.places)
        operator = _BINARY[code]
        if operator == ",":
            if left.type.name == UNTYPED:  # a vendor's function, and then a value of the type that it returns
                return self._typed(Kind.CALL, cursor, left.children, left.value)
            type_ = self._decayed(right.type)
        elif operator in "+-" and (left.type.sort in _ADDRESSES) != (right.type.sort in _ADDRESSES):
            type_ = self._decayed(left.type if left.type.sort in _ADDRESSES else right.type)
        else:
            type_ = self.types.of(cursor)
        return Node(Kind.BINARY, type_, operator, pair, cursor, self.places)

    def _decayed(self, type_: Type) -> Type:
        return self.types.pointer_to(type_.element) if type_.sort is _ARRAY and type_.element else type_

    def _choice(self, cursor: Cursor, parts: list[Node]) -> Node:
        type_ = self._decayed(self.types.of(cursor))
        for arm in parts[-2:]:
            if type_.sort is _POINTER and arm.type.element and arm.type.element.sort is _ARRAY:
                type_ = self._decayed(arm.type)
        return Node(Kind.CONDITIONAL, type_, None, parts, cursor, self.places)

    def _conditional(self, cursor: Cursor) -> Node:
        return self._choice(cursor, self._all(cursor.children))

    def _cast(self, cursor: Cursor) -> Node:
        type_, bounds = self.types.declared(cursor, _cast_lengths)
        lengths = [(extent, self._length(length, cursor)) for extent, length in bounds]
        if self.types.outer_bounds:
            self.note_extents(type_)
        node = Node(_CAST, type_, True, (self.expression(cursor.children[-1]),), cursor, self.places)
        for extent, length in reversed(lengths):
            node = Node(Kind.BOUND, type_, extent, (length, node), cursor, self.places)
        return node

    def _call(self, cursor: Cursor) -> Node:
        head, *rest = cursor.children
        if not (function := self._named_function(head)):
            callee = self.expression(head)
            if callee.kind is not Kind.FUNCTION:
                return self._typed(Kind.CALL, cursor, [callee, *self._all(rest)])
            function = callee.value
        arguments = self._all(rest)
        if function.name in _UNEVALUATED:
            return self._typed(Kind.UNKNOWN, cursor)
        return Node(Kind.CALL, self.types.of(cursor), function, arguments, cursor, self.places)

    def _named_function(self, callee: Cursor) -> Function | None:
        """What a call names directly. That takes no node, and so the function's type is never converted."""
        if callee.kind == UNEXPOSED_EXPR and len(callee.children) == 1 and callee.children[0].kind == DECL_REF_EXPR:
            declaration = clang.referenced(callee.children[0])
            if declaration.kind == clang.FUNCTION_DECL:
                return self.declarations.function(declaration)
        return None

    def _statements(self, cursor: Cursor) -> Node:
        return self._typed(Kind.STATEMENTS, cursor, [self.statement(cursor.children[0])])

    def _closure(self, cursor: Cursor) -> Node:
        """A `^{ ... }` block, which may touch whatever it names."""
        return self._typed(Kind.EFFECT, cursor, value="block")

    def _generic(self, cursor: Cursor) -> Node:
        """libclang does not say which branch is selected, but that one has the type and the value of the whole."""
        identity = clang.type_of(cursor).identity
        branches = operands(cursor)[1:] or operands(cursor)
        fitting = [branch for branch in branches if clang.type_of(branch).identity == identity] or branches
        if len(fitting) > 1 and all(self.constant(branch) is not None for branch in fitting):
            return self._folded(cursor)
        arms = self._all(fitting)
        by_address = len(arms) > 1 and all(map(is_lvalue, arms)) and not self._is_converted(cursor)
        chosen, *others = (self._address_of(arm, cursor) for arm in arms) if by_address else arms
        for other in others:
            chosen = self._choice(cursor, [self.unknown_number(cursor), chosen, other])
            chosen.type = other.type if by_address else chosen.type
        return self._typed(Kind.DEREFERENCE, cursor, [chosen]) if by_address else chosen

    def _address_of(self, lvalue: Node, cursor: Cursor) -> Node:
        take_address(lvalue)
        return Node(Kind.ADDRESS, self.types.pointer_to(lvalue.type), None, (lvalue,), cursor, self.places)

    def _literal(self, cursor: Cursor) -> Node:
        type_ = self.types.of(cursor)
        values = self.initial_value(cursor.children[-1], type_)
        if type_.sort is _VECTOR:
            return Node(values.kind, type_, values.value, values.children, cursor, self.places)
        if self._opencl and type_.space is Space.GENERIC:
            type_ = self.types.qualified(type_, Space.PRIVATE)
        return Node(Kind.LITERAL, type_, None, (values,), cursor, self.places)

    def initial_value(self, cursor: Cursor, type_: Type) -> Node:
        return self._list(cursor, type_) if cursor.kind == clang.INIT_LIST else self.expression(cursor)

    def _list(self, cursor: Cursor, type_: Type | None = None) -> Node:
        """libclang shows the braces as they are written, not as they are understood."""
        type_ = type_ or self.types.of(cursor)
        walk = InitialiserWalk(type_, self.types)
        offsets, values, designated = [], [], False
        for item in cursor.children:
            if item.kind == UNEXPOSED_EXPR and len(item.children) > 1 and self.types.of(item).sort is Sort.VOID:
                *designators, item = item.children
                walk.designate(self._designators(designators))
                designated = True
            if item.kind == clang.INIT_LIST:
                offset, part = walk.take(VOID, braced=True, string=False)
                value = self._list(item, part)
            else:
                value = self.expression(item)
                offset, part = walk.take(value.type, braced=False, string=value.kind is Kind.STRING)
                if part and part.sort in _SCALARS and value.type.sort in _SCALARS and _converts(value.type, part):
                    value = Node(_CAST, part, None, (value,), item, self.places)
            offsets.append(offset)
            values.append(value)
        if designated and overlap(offsets, [value.type for value in values]):
            offsets = [None] * len(values)
        return Node(Kind.LIST, type_, tuple(offsets), values, cursor, self.places)

    def _designators(self, cursors: list[Cursor]) -> list[Field | int | None]:
        path: list[Field | int | None] = []
        for cursor in cursors:
            if cursor.kind == clang.MEMBER_REF:
                field = self.types.field(clang.referenced(cursor))[0]
                path.append(field)
                if field.name:
                    self.selections.append(self.node(Kind.MEMBER, cursor, value=field))
            else:
                # The two ends of `[1 ... 3]` look like two indices.
                text, _, end = self.places.span(cursor)
                is_index = text.code[end : end + 80].lstrip().startswith(b"]")
                path.append(self.constant(cursor) if is_index else None)
        return path

    def _unexposed(self, cursor: Cursor) -> Node:
        """Mostly an implicit cast, but swizzles and many builtins have no kind of their own either."""
        children = cursor.children
        if len(children) != 1 or (kind := children[0].kind) not in EXPRESSIONS:
            return self._builtin(cursor)
        child = inner = children[0]
        is_bracketed = kind == PAREN_EXPR
        while kind == PAREN_EXPR:
            inner = inner.children[0]
            kind = inner.kind
        operand = value = _READERS[kind](self, inner)
        source = operand.type
        if operand.kind is _VARIABLE and operand.value in self._constants:
            value = Node(_INTEGER, source, self._constants[operand.value], (), child, self.places)
        if kind in _NAMING and self._can_only_be_loaded(operand):
            return value
        target = self.types.of(cursor)
        if source.sort is _VECTOR or (source.sort is _POINTER and source.element and source.element.sort is _VECTOR):
            if not clang.starts_with(cursor, child):
                return self._builtin(cursor, [operand])
            if swizzles.is_swizzle(cursor, operand, target):
                return self._swizzle(cursor, operand, target)
        operand = value
        if operand.kind is _FUNCTION or (source.name == target.name and not is_bracketed):
            return operand
        if not clang.starts_with(cursor, child) and operand.kind is not Kind.STRING:
            return self._builtin(cursor, [operand])
        if not _converts(source, target) or source.name.endswith(")"):  # a function, which becomes its address
            return operand
        return Node(_CAST, target, None, (operand,), cursor, self.places)

    def _can_only_be_loaded(self, operand: Node) -> bool:
        """Whether what encloses a name, an element or a member must be its load, or the decay of an array.

        Only a swizzle, `va_arg` and OpenCL's `as_type` take an lvalue as it is.
        """
        if self._opencl or operand.type.sort not in _LOADED or operand.type.name in _ARGUMENT_LISTS:
            return False
        return operand.kind is _VARIABLE or is_lvalue(operand)

    def _swizzle(self, cursor: Cursor, operand: Node, target: Type) -> Node:
        vector = self._pointee(operand, cursor)
        node = Node(Kind.SWIZZLE, self.types.inside(target, vector.type), None, (vector,), cursor, self.places)
        node.value = swizzles.written_lanes(node, cursor, self.declarations.translation)
        self.selections.append(node)
        return node

    def _builtin(self, cursor: Cursor, read: list[Node] | None = None) -> Node:
        parts = operands(cursor)
        if len(parts) == 4 and clang.starts_with(cursor, parts[0]):  # `a ?: b`, with `a` three times
            return self._choice(cursor, self._all([parts[0], parts[3]]))
        name = clang.token_at(self.declarations.translation.handle, clang.location(cursor))
        if name == "__builtin_choose_expr":
            return self.expression(parts[1 if clang.evaluate(parts[0]) else 2])
        if name in ("__builtin_offsetof", "__builtin_types_compatible_p") or not parts:
            folded = self._folded(cursor)
            if folded.kind is _INTEGER or not parts:
                return folded
        values = read or self._all(parts)
        if name == "__builtin_va_arg":
            take_address(values[0])
            return self._typed(Kind.EFFECT, cursor, values, "va_arg")
        if "atomic" in name:
            order = _ATOMIC_OPERANDS.get(len(values), range(len(values)))
            return self._typed(
                Kind.CALL, cursor, [values[index] for index in order], self.declarations.builtin(name, cursor)
            )
        return self._typed(Kind.UNKNOWN, cursor, values)


_READERS: dict[int, Callable[[Expressions, Cursor], Node]] = {
    **dict.fromkeys(EXPRESSIONS, Expressions._unknown),
    clang.UNEXPOSED_EXPR: Expressions._unexposed,
    clang.DECL_REF_EXPR: Expressions._reference,
    clang.MEMBER_REF_EXPR: Expressions._member,
    clang.CALL_EXPR: Expressions._call,
    clang.BLOCK_EXPR: Expressions._closure,
    clang.INTEGER_LITERAL: Expressions._integer,
    clang.CHARACTER_LITERAL: Expressions._character,
    clang.BOOL_LITERAL: Expressions._character,
    clang.FLOATING_LITERAL: Expressions._real,
    clang.STRING_LITERAL: Expressions._string,
    clang.UNARY_OPERATOR: Expressions._unary,
    clang.SUBSCRIPT_EXPR: Expressions._subscript,
    clang.BINARY_OPERATOR: Expressions._binary,
    clang.COMPOUND_ASSIGNMENT: Expressions._binary,
    clang.CONDITIONAL_OPERATOR: Expressions._conditional,
    clang.CAST_EXPR: Expressions._cast,
    clang.COMPOUND_LITERAL: Expressions._literal,
    clang.INIT_LIST: Expressions._list,
    clang.STMT_EXPR: Expressions._statements,
    clang.GENERIC_SELECTION: Expressions._generic,
    clang.SIZEOF_EXPR: Expressions._sizeof,
}
