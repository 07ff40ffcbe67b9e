"""Clang's types as `datatypes.Type`."""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import groupby

from maplint.datatypes import INT, Extent, Field, Sort, Space, Type
from maplint.frontend.libclang import bindings as clang
from maplint.frontend.libclang.bindings import Cursor
from maplint.frontend.recovery.taint import Taint

_SPACES = {1: Space.GLOBAL, 2: Space.LOCAL, 3: Space.CONSTANT, 4: Space.PRIVATE}
_OPENCL_NAMES = {"unsigned char": "uchar", "unsigned short": "ushort", "unsigned int": "uint", "unsigned long": "ulong"}
_UNNAMED = re.compile(r"\((?:unnamed|anonymous)[^)]* at .*\)")
_BIT_INT = re.compile(r"(unsigned )?_BitInt\((\d+)\)")
_COMPOUND = (clang.EXT_VECTOR, clang.RECORD)  # a stub of these kinds keeps its parts
_VECTOR_BYTES = 16
_GENERIC = Space.GENERIC

Bounds = list[tuple[Extent, Cursor | None]]  # each with its length, where that is written


def is_variable(type_: Type) -> bool:
    """Whether a type is, or leads to, an array with an `Extent`."""
    while type_.element:
        if isinstance(type_.count, Extent):
            return True
        type_ = type_.element
    return False


def _dimensions(type_: clang.Type) -> int:
    """How many arrays a declarator spells out."""
    if type_.kind == clang.POINTER_TYPE:
        return _dimensions(clang.pointee_type(type_))
    if type_.kind in clang.ARRAY_TYPES:
        return int(type_.kind != clang.INCOMPLETE_ARRAY) + _dimensions(clang.element_type(type_))
    return 0


def initialiser(variable: Cursor) -> Cursor | None:
    """Of a walked declaration."""
    children = variable.children
    may_have = children and children[-1].kind in clang.EXPRESSIONS
    return children[-1] if may_have and clang.initialiser(variable).kind in clang.EXPRESSIONS else None


def lengths(declaration: Cursor) -> list[Cursor]:
    """The expressions in a walked declaration's type. libclang gives the last dimension first."""
    found = [child for child in declaration.children if child.kind in clang.EXPRESSIONS]
    return found[:-1] if declaration.kind == clang.VAR_DECL and initialiser(declaration) else found


class Types:
    def __init__(self, taint: Taint, opencl: bool, pointer_size: int) -> None:
        self._taint = taint
        self._opencl = opencl
        self._known: dict[int | None, Type] = {None: INT}
        self._typedefs: dict[int, Type] = {}
        self._records: dict[int, Type] = {}
        self._definitions: dict[Type, clang.Type] = {}  # of each record, however qualified
        self._members: dict[int, list[tuple[Field, Type]]] = {}
        self._fields: dict[int, tuple[Field, Type]] = {}
        self._qualified: dict[tuple[Type, Space, bool, bool], Type] = {}
        self._pointers: dict[Type, Type] = {}
        self._parts: dict[tuple[str, str], Field] = {}
        self._pointer_size = pointer_size
        self.outer_bounds: dict[Extent, Cursor | None] = {}  # of the arrays that are declared outside functions
        self.outer_declarations: dict[Extent, Cursor] = {}  # those that hold the lengths

    def of(self, cursor: Cursor) -> Type:
        type_ = clang.type_of(cursor)
        return self._known.get(type_.identity) or self._plain(type_)

    def declared(self, cursor: Cursor, written: Callable[[Cursor], list[Cursor]] = lengths) -> tuple[Type, Bounds]:
        """The type that a walked declaration or cast spells out, and the extents that it brings in."""
        type_ = clang.underlying_type(cursor) if cursor.kind == clang.TYPEDEF_DECL else clang.type_of(cursor)
        plain = self._known.get(type_.identity) or self._plain(type_)
        if not plain.element or not (self._taint.has_symbols or (self.outer_bounds and is_variable(plain))):
            return plain, []
        count, sizes = _dimensions(type_), written(cursor)
        bounds: Bounds = []
        return self._convert(type_, sizes[max(len(sizes) - count, 0) :], bounds), bounds

    def declared_outside(self, cursor: Cursor) -> Type:
        """The type of a declaration that no function's tree holds."""
        if self._taint.has_symbols:
            clang.walk(cursor)
        else:
            cursor.children = []
        type_, bounds = self.declared(cursor)
        for extent, length in bounds:
            self.outer_bounds[extent], self.outer_declarations[extent] = length, cursor
        return type_

    def define(self, typedef: Cursor) -> Bounds:
        """Register a typedef from a function's tree."""
        type_, bounds = self.declared(typedef)
        if bounds:
            self._typedefs[typedef.declaration] = type_
        return bounds

    def pointer_to(self, element: Type) -> Type:
        if element not in self._pointers:
            self._pointers[element] = Type(Sort.POINTER, f"{element.name} *", self._pointer_size, element=element)
        return self._pointers[element]

    def inside(self, part: Type, whole: Type) -> Type:
        """The type of a member or a lane, which lives where the whole does and shares its qualifiers."""
        return self.qualified(part, whole.space, whole.const, whole.volatile)

    def qualified(self, type_: Type, space: Space, const: bool = False, volatile: bool = False) -> Type:
        if space is _GENERIC and not const and not volatile:
            return type_
        key = (type_, space, const, volatile)
        found = self._qualified.get(key)
        if not found:
            found = self._qualified[key] = self._copy(type_)
            found.space = type_.space if space is Space.GENERIC else space
            found.const |= const
            found.volatile |= volatile
            if type_.element and type_.sort is not Sort.POINTER:
                found.element = self.qualified(type_.element, space, const, volatile)
        return found

    def members(self, record: Type) -> list[tuple[Field, Type]]:
        return self._lay_out(self._definitions[record])

    def field(self, declaration: Cursor) -> tuple[Field, Type]:
        key = declaration.declaration
        if key not in self._fields:
            self._lay_out(clang.type_of(clang.semantic_parent(declaration)))
            # A record that a module and a precompiled header both define has two declarations of each member.
            self._fields[key] = self._fields[clang.canonical(declaration).declaration]
        return self._fields[key]

    def route(self, record: Type, field: Field) -> list[tuple[Field, Type]]:
        """The anonymous members through which a record holds a field."""
        if record.name != field.record.name and record.sort is Sort.RECORD:
            for member, type_ in self.members(record):
                if not member.name and ((rest := self.route(type_, field)) or type_.name == field.record.name):
                    return [(member, type_), *rest]
        return []

    def complex_part(self, number: Type, imaginary: bool) -> Field:
        name, half = "__imag__" if imaginary else "__real__", number.size and number.size // 2
        return self._parts.setdefault((number.name, name), Field(name, number, half if imaginary else 0, half))

    def _copy(self, type_: Type) -> Type:
        copy = replace(type_)
        if type_.sort is Sort.RECORD:
            self._definitions[copy] = self._definitions[type_]
        return copy

    def _plain(self, type_: clang.Type) -> Type:
        found = self._known.get(type_.identity)
        if not found:
            bounds: Bounds = []
            found = self._known[type_.identity] = self._convert(type_, [], bounds)
            self.outer_bounds.update(bounds)
        return found

    def _convert(self, type_: clang.Type, sizes: list[Cursor], bounds: Bounds) -> Type:
        """Typedefs are followed one by one: their attributes are not in the canonical type."""
        if type_.kind == clang.INVALID:
            return INT
        canonical = clang.canonical_type(type_)
        if type_.kind == clang.ELABORATED:
            type_ = clang.named_type(type_)
        if type_.kind == clang.TYPEDEF:
            bare = self._typedef(type_)
        elif type_.kind == clang.POINTER_TYPE or type_.kind in clang.ARRAY_TYPES:
            bare = self._derived(type_, sizes, bounds)
        elif canonical.kind == clang.POINTER_TYPE or canonical.kind in clang.ARRAY_TYPES:
            bare = self._derived(canonical, [], bounds)
        else:
            bare = self._basic(clang.unqualified_type(canonical))
        if bare.sort is Sort.POINTER and clang.is_restrict(canonical):
            bare = replace(bare, restrict=True)
        space = _SPACES.get(clang.address_space(canonical), Space.GENERIC) if self._opencl else Space.GENERIC
        return self.qualified(bare, space, bool(clang.is_const(canonical)), bool(clang.is_volatile(canonical)))

    def _derived(self, type_: clang.Type, sizes: list[Cursor], bounds: Bounds) -> Type:
        is_pointer = type_.kind == clang.POINTER_TYPE
        inner = clang.pointee_type(type_) if is_pointer else clang.element_type(type_)
        element = self._convert(inner, sizes, bounds) if sizes else self._plain(inner)
        if is_pointer:
            return self.pointer_to(element)
        count: int | Extent | None = None
        if type_.kind != clang.INCOMPLETE_ARRAY:
            length = sizes.pop(0) if sizes else None
            if type_.kind == clang.VARIABLE_ARRAY or (length and self._taint.is_guessed(length)):
                count = Extent()
                bounds.append((count, length))
            else:
                count = clang.element_count(type_)
        size = count * element.size if isinstance(count, int) and element.size is not None else None
        stem, bracket, dimensions = element.name.partition("[")
        name = f"{stem}[{count if isinstance(count, int) else ''}]{bracket}{dimensions}"
        return Type(Sort.ARRAY, name, size, element=element, count=count)

    def _typedef(self, type_: clang.Type) -> Type:
        declaration = clang.type_declaration(type_)
        found = self._typedefs.get(declaration.declaration)
        if found:
            return found
        if self._taint.is_stub(declaration) and clang.canonical_type(type_).kind not in _COMPOUND:
            is_integer = (name := clang.spelling(declaration)) in self._taint.integer_stubs
            found = Type(Sort.INTEGER if is_integer else Sort.OTHER, name, None, signed=is_integer)
        else:
            found = self.declared_outside(declaration)
            if found.sort is Sort.VECTOR and self._taint.is_stub(declaration):
                found = replace(found, guessed=True)
        if clang.has_attributes(declaration):
            found = self._copy(found)
            self._read_attributes(found, declaration)
        self._typedefs[declaration.declaration] = found
        return found

    def _read_attributes(self, type_: Type, declaration: Cursor) -> None:
        type_.may_alias |= "may_alias" in clang.printed(declaration, terse=True)
        aligned = any(child.kind == clang.ALIGNED_ATTR for child in clang.children(declaration))
        if aligned and type_.size is not None:
            type_.alignment = clang.align_of(clang.type_of(declaration))

    def _basic(self, type_: clang.Type) -> Type:
        kind = type_.kind
        if kind == clang.RECORD:
            return self._record(type_)
        if kind == clang.ENUM:
            return self._plain(clang.enum_type(clang.type_declaration(type_)))
        if kind == clang.ATOMIC:
            atomic = self._copy(self._plain(clang.atomic_value_type(type_)))
            atomic.atomic = True
            return atomic
        if kind in (clang.VECTOR, clang.EXT_VECTOR):
            lane, count = self._plain(clang.element_type(type_)), clang.element_count(type_)
            name = f"{_OPENCL_NAMES.get(lane.name, lane.name)}{count}"
            return Type(Sort.VECTOR, name, clang.size_of(type_), lane.signed, lane, count)
        name = clang.type_spelling(type_)
        if kind in clang.SIGNED_TYPES or kind in clang.UNSIGNED_TYPES:
            return Type(Sort.INTEGER, name, clang.size_of(type_), signed=kind in clang.SIGNED_TYPES)
        if kind in clang.FLOAT_TYPES:
            return Type(Sort.FLOAT, name, clang.size_of(type_), signed=True)
        if kind == clang.BOOL:
            return Type(Sort.BOOL, name, 1)
        if kind == clang.VOID:
            return Type(Sort.VOID, name, None)
        if kind == clang.COMPLEX:
            part = self._plain(clang.element_type(type_))
            return Type(Sort.OTHER, name, clang.size_of(type_), part.signed, integral=part.sort is Sort.INTEGER)
        if self._opencl and (width := _BIT_INT.fullmatch(name)) and (bits := int(width[2])) < 64:
            name = f"ap_{'u' * bool(width[1])}int<{bits}>"
            return Type(Sort.INTEGER, name, clang.size_of(type_), signed=not width[1], bits=bits)
        return Type(Sort.OTHER, name, None, name.startswith("_BitInt"), integral="_BitInt" in name)

    def _record(self, type_: clang.Type) -> Type:
        declaration = clang.type_declaration(type_)
        key = clang.canonical(declaration).declaration
        record = self._records.get(key)
        if not record:
            size = clang.size_of(type_)
            name = _UNNAMED.sub(f"<unnamed {len(self._records) + 1}>", clang.type_spelling(type_))
            record = Type(Sort.RECORD, name, size if size >= 0 else None, union=declaration.kind == clang.UNION_DECL)
            self._records[key] = record
            self._definitions[record] = type_
            if self._taint.has_stubs and any(map(self._is_guessed, clang.fields(type_))):
                record.size = None
            elif size > 0 and (boundary := clang.align_of(type_)) >= _VECTOR_BYTES:  # a member asks for it
                record.alignment = boundary
            if clang.has_attributes(declaration):
                self._read_attributes(record, declaration)
        return record

    def _is_guessed(self, member: Cursor) -> bool:
        """Whether the size of a member depends on a stub."""
        is_pointer = clang.canonical_type(clang.type_of(member)).kind == clang.POINTER_TYPE
        return not is_pointer and self._taint.depends_on_stub(member)

    def _lay_out(self, type_: clang.Type) -> list[tuple[Field, Type]]:
        key = clang.canonical(clang.type_declaration(type_)).declaration
        if key in self._members:
            return self._members[key]
        record = self._record(type_)
        cursors = clang.fields(type_)
        members = self._members[key] = []
        exact = True
        for in_run, group in groupby(cursors, lambda cursor: clang.bit_width(cursor) > 0):
            run = list(group)
            for cursor in run:
                member = self.declared_outside(cursor)
                guessed = self._taint.has_stubs and self._is_guessed(cursor)
                exact &= not guessed
                name = clang.spelling(cursor)
                first = clang.field_offset(run[0] if in_run else cursor) // 8
                size = None if guessed else member.size
                if in_run and exact:
                    ends = run if record.union else run[-1:]
                    size = max((clang.field_offset(end) + clang.bit_width(end) + 7) // 8 for end in ends) - first
                offset = first if first == 0 or (exact and first > 0) else None
                field = Field(name if "(" not in name else "", record, offset, size, in_run, cursor is cursors[-1])
                self._fields[clang.canonical(cursor).declaration] = (field, member)
                if name or clang.bit_width(cursor) < 0:
                    members.append((field, member))
        return members
