"""A small ctypes binding of libclang's public C API.

`clang.cindex` costs over ten times as much for each node, and imports slowly. Functions here have no `argtypes`, which
halves the cost of a call: pass structures and `Handle`s as they are, and never a bare address.
"""

import os
import sys
from collections.abc import Callable, Sequence
from ctypes import (
    CDLL,
    CFUNCTYPE,
    POINTER,
    PyDLL,
    Structure,
    byref,
    c_char_p,
    c_double,
    c_int,
    c_longlong,
    c_uint,
    c_ulong,
    c_ulonglong,
    c_void_p,
    py_object,
)
from importlib.util import find_spec
from typing import Any

from maplint.source import decode

MAJOR_VERSION = 22

# CXCursorKind
STRUCT_DECL, UNION_DECL, ENUM_DECL, FIELD_DECL, ENUM_CONSTANT_DECL = 2, 3, 5, 6, 7
FUNCTION_DECL, VAR_DECL, PARM_DECL, TYPEDEF_DECL = 8, 9, 10, 20
TYPE_REF, MEMBER_REF = 43, 47
UNEXPOSED_EXPR, DECL_REF_EXPR, MEMBER_REF_EXPR, CALL_EXPR, BLOCK_EXPR = 100, 101, 102, 103, 105
INTEGER_LITERAL, FLOATING_LITERAL, STRING_LITERAL, CHARACTER_LITERAL = 106, 107, 109, 110
PAREN_EXPR, UNARY_OPERATOR, SUBSCRIPT_EXPR, BINARY_OPERATOR, COMPOUND_ASSIGNMENT = 111, 112, 113, 114, 115
CONDITIONAL_OPERATOR, CAST_EXPR, COMPOUND_LITERAL, INIT_LIST, STMT_EXPR = 116, 117, 118, 119, 121
GENERIC_SELECTION, BOOL_LITERAL, SIZEOF_EXPR = 122, 130, 136
UNEXPOSED_STMT, LABEL_STMT, COMPOUND_STMT, CASE_STMT, DEFAULT_STMT, IF_STMT, SWITCH_STMT = range(200, 207)
WHILE_STMT, DO_STMT, FOR_STMT, GOTO_STMT, INDIRECT_GOTO_STMT, CONTINUE_STMT, BREAK_STMT = range(207, 214)
RETURN_STMT, ASM_STMT, NULL_STMT, DECL_STMT = 214, 215, 230, 231
ANNOTATE_ATTR, PURE_ATTR, CONST_ATTR, ALIGNED_ATTR = 406, 409, 410, 441
MACRO_EXPANSION = 502
REFERENCES, EXPRESSIONS = range(40, 100), frozenset(range(100, 200))
ASSIGNMENTS = range(22, 33)  # of CXBinaryOperatorKind

# CXTypeKind
INVALID, VOID, BOOL, COMPLEX, POINTER_TYPE, RECORD, ENUM, TYPEDEF = 0, 2, 3, 100, 101, 105, 106, 107
CONSTANT_ARRAY, VECTOR, INCOMPLETE_ARRAY, VARIABLE_ARRAY = 112, 113, 114, 115
ELABORATED, EXT_VECTOR, ATOMIC = 119, 176, 177
UNSIGNED_TYPES, SIGNED_TYPES, FLOAT_TYPES = range(4, 13), range(13, 21), (21, 22, 23, 30, 31, 32, 39, 40)
FUNCTION_TYPES = (110, 111)
ARRAY_TYPES = (CONSTANT_ARRAY, INCOMPLETE_ARRAY, VARIABLE_ARRAY)

_LEAVES = frozenset((*REFERENCES, DECL_REF_EXPR, INTEGER_LITERAL, FLOATING_LITERAL))
_CONTINUE, _RECURSE = 1, 2  # CXChildVisitResult
_INTEGER_RESULT, _FLOAT_RESULT = 1, 2  # CXEvalResultKind
_TERSE_OUTPUT = 17  # CXPrintingPolicyProperty


class Handle(c_void_p):
    """An opaque pointer. ctypes would turn a plain `c_void_p` into an int, and pass that back as 32 bits."""


class Cursor(Structure):
    """`children` is filled in by `walk`. No link leads up, so a tree is freed as soon as its root is dropped."""

    __slots__ = ("children",)
    _fields_ = (("kind", c_int), ("xdata", c_int), ("declaration", c_void_p), ("node", c_void_p), ("unit", c_void_p))
    children: Sequence["Cursor"]

    @property
    def identity(self) -> int:
        """The same for all the cursors of one statement, expression or declaration."""
        return int(self.node if self.kind >= UNEXPOSED_EXPR else self.declaration)


class Type(Structure):
    _fields_ = (("kind", c_int), ("identity", c_void_p), ("unit", c_void_p))


class Location(Structure):
    _fields_ = (("manager", c_void_p), ("options", c_void_p), ("code", c_uint))

    @property
    def in_macro(self) -> bool:
        return bool(self.code >> 31)


class Range(Structure):
    _fields_ = (("manager", c_void_p), ("options", c_void_p), ("start", c_uint), ("end", c_uint))

    def ends(self) -> tuple[Location, Location]:
        manager, options = self.manager, self.options
        return Location(manager, options, self.start), Location(manager, options, self.end)


class RangeList(Structure):
    _fields_ = (("count", c_uint), ("ranges", POINTER(Range)))


class String(Structure):
    _fields_ = (("data", c_void_p), ("flags", c_uint))


class Token(Structure):
    _fields_ = (("numbers", c_uint * 4), ("data", c_void_p))


class UnsavedFile(Structure):
    _fields_ = (("name", c_char_p), ("contents", c_char_p), ("length", c_ulong))


class IndexOptions(Structure):
    _fields_ = (
        ("size", c_uint),
        ("indexing_priority", c_uint, 8),
        ("editing_priority", c_uint, 8),
        ("exclude_precompiled", c_uint, 1),
        ("display_diagnostics", c_uint, 1),
        ("preambles_in_memory", c_uint, 1),
        ("preamble_folder", c_char_p),
        ("invocation_folder", c_char_p),
    )


def _native_folder() -> str:
    package = find_spec("clang")
    if not package or not package.submodule_search_locations:
        raise ImportError("libclang is missing: pip install libclang-ng")
    return os.path.join(package.submodule_search_locations[0], "native")


_NATIVE = _native_folder()
RESOURCES = os.path.join(_NATIVE, "resource")
_PATH = os.path.join(_NATIVE, "libclang.dylib" if sys.platform == "darwin" else "libclang.so")
_with_gil = PyDLL(_PATH)  # releasing the GIL costs more than most calls take
_without_gil = CDLL(_PATH)


def _bind(name: str, result: Any = c_int, library: CDLL = _with_gil) -> Any:
    function = library["clang_" + name]
    function.restype = result
    return function


_characters = _bind("getCString", c_char_p)
_dispose_string = _bind("disposeString", None)


def string(value: String) -> str:
    characters = _characters(value)
    _dispose_string(value)
    return decode(characters or b"")


# The older `libclang` package installs into the same folder, and neither pip nor the metadata tells which one won.
VERSION = string(_bind("getClangVersion", String)())
if f"version {MAJOR_VERSION}." not in VERSION:
    raise ImportError(f"found {VERSION}, not {MAJOR_VERSION}: pip install --force-reinstall libclang-ng")

create_index = _bind("createIndexWithOptions", Handle)
parse = _bind("parseTranslationUnit2", library=_without_gil)
reparse = _bind("reparseTranslationUnit", library=_without_gil)
save = _bind("saveTranslationUnit", library=_without_gil)
dispose_unit = _bind("disposeTranslationUnit", None)
unit_cursor = _bind("getTranslationUnitCursor", Cursor)
skipped_ranges = _bind("getAllSkippedRanges", POINTER(RangeList))
skipped_ranges_in = _bind("getSkippedRanges", POINTER(RangeList))
dispose_ranges = _bind("disposeSourceRangeList", None)

diagnostic_count = _bind("getNumDiagnostics")
diagnostic = _bind("getDiagnostic", Handle)
diagnostic_severity = _bind("getDiagnosticSeverity")
diagnostic_location = _bind("getDiagnosticLocation", Location)
diagnostic_message = _bind("getDiagnosticSpelling", String)
dispose_diagnostic = _bind("disposeDiagnostic", None)

file_named = _bind("getFile", Handle)
file_name = _bind("getFileName", String)
location_at = _bind("getLocationForOffset", Location)
file_location = _bind("getFileLocation", None)
expansion_location = _bind("getExpansionLocation", None)
spelling_location = _bind("getSpellingLocation", None)
in_system_header = _bind("Location_isInSystemHeader")
cursor_at = _bind("getCursor", Cursor)

location = _bind("getCursorLocation", Location)
extent = _bind("getCursorExtent", Range)
referenced = _bind("getCursorReferenced", Cursor)
canonical = _bind("getCanonicalCursor", Cursor)
definition = _bind("getCursorDefinition", Cursor)
semantic_parent = _bind("getCursorSemanticParent", Cursor)
is_definition = _bind("isCursorDefinition")
is_invalid = _bind("isInvalidDeclaration")
has_attributes = _bind("Cursor_hasAttrs")
has_global_storage = _bind("Cursor_hasVarDeclGlobalStorage")
has_external_storage = _bind("Cursor_hasVarDeclExternalStorage")
linkage = _bind("getCursorLinkage")
INTERNAL_LINKAGE, EXTERNAL_LINKAGE = 2, 4
thread_storage = _bind("getCursorTLSKind")
initialiser = _bind("Cursor_getVarDeclInitializer", Cursor)
binary_operator = _bind("getCursorBinaryOperatorKind")
unary_operator = _bind("getCursorUnaryOperatorKind")
enum_type = _bind("getEnumDeclIntegerType", Type)
enum_value = _bind("getEnumConstantDeclValue", c_longlong)
field_offset = _bind("Cursor_getOffsetOfField", c_longlong)
bit_width = _bind("getFieldDeclBitWidth")
asm_has_goto = _bind("Cursor_isGCCAssemblyHasGoto")

type_of = _bind("getCursorType", Type)
canonical_type = _bind("getCanonicalType", Type)
unqualified_type = _bind("getUnqualifiedType", Type)
underlying_type = _bind("getTypedefDeclUnderlyingType", Type)
named_type = _bind("Type_getNamedType", Type)
result_type = _bind("getResultType", Type)
pointee_type = _bind("getPointeeType", Type)
element_type = _bind("getElementType", Type)
atomic_value_type = _bind("Type_getValueType", Type)
element_count = _bind("getNumElements", c_longlong)
size_of = _bind("Type_getSizeOf", c_longlong)
align_of = _bind("Type_getAlignOf", c_longlong)
type_declaration = _bind("getTypeDeclaration", Cursor)
address_space = _bind("getAddressSpace")
is_const = _bind("isConstQualifiedType")
is_volatile = _bind("isVolatileQualifiedType")
is_restrict = _bind("isRestrictQualifiedType")

_spelling = _bind("getCursorSpelling", String)
_type_spelling = _bind("getTypeSpelling", String)
_policy = _bind("getCursorPrintingPolicy", Handle)
_set_policy = _bind("PrintingPolicy_setProperty", None)
_dispose_policy = _bind("PrintingPolicy_dispose", None)
_printed = _bind("getCursorPrettyPrinted", String)
_evaluate = _bind("Cursor_Evaluate", Handle)
_result_kind = _bind("EvalResult_getKind")
_result_is_unsigned = _bind("EvalResult_isUnsignedInt")
_result_signed = _bind("EvalResult_getAsLongLong", c_longlong)
_result_unsigned = _bind("EvalResult_getAsUnsigned", c_ulonglong)
_result_float = _bind("EvalResult_getAsDouble", c_double)
_dispose_result = _bind("EvalResult_dispose", None)
_target = _bind("getTranslationUnitTargetInfo", Handle)
_pointer_width = _bind("TargetInfo_getPointerWidth")
_dispose_target = _bind("TargetInfo_dispose", None)
_tokenize = _bind("tokenize", None)
_token_spelling = _bind("getTokenSpelling", String)
_dispose_tokens = _bind("disposeTokens", None)
_visit_children = _bind("visitChildren")
_visit_fields = _bind("Type_visitFields")
_visit_inclusions = _bind("getInclusions", None)


def spelling(cursor: Cursor) -> str:
    return string(_spelling(cursor))


def type_spelling(type_: Type) -> str:
    return string(_type_spelling(type_))


def printed(declaration: Cursor, terse: bool = False) -> str:
    """A declaration as clang prints it, with macros expanded. `terse` leaves out a function's body."""
    policy = _policy(declaration)
    _set_policy(policy, _TERSE_OUTPUT, terse)
    text = string(_printed(declaration, policy))
    _dispose_policy(policy)
    return text


def evaluate(cursor: Cursor) -> int | float | None:
    """The value of an expression, or of a variable's initialiser. Side effects are ignored."""
    result = _evaluate(cursor)
    if not result:
        return None
    value = None
    kind = _result_kind(result)
    if kind == _INTEGER_RESULT:
        value = _result_signed(result)
        if value < 0 and _result_is_unsigned(result):
            value = _result_unsigned(result)
    elif kind == _FLOAT_RESULT:
        value = _result_float(result)
    _dispose_result(result)
    return value


def integer(literal: Cursor) -> int:
    """A quicker `evaluate` for an integer literal, which is never negative."""
    result = _evaluate(literal)
    value: int = _result_unsigned(result)
    _dispose_result(result)
    return value


def pointer_size(unit: Handle) -> int:
    target = _target(unit)
    bits: int = _pointer_width(target)
    _dispose_target(target)
    return bits // 8


def starts_with(cursor: Cursor, child: Cursor) -> bool:
    # The location of a member is that of its name, and an implicit cast has its operand's.
    start = location(cursor).code
    return bool(start == location(child).code or start == extent(child).start)


def token_at(unit: Handle, at: Location) -> str:
    """The token that starts at a location, in a macro's body too."""
    tokens, count = POINTER(Token)(), c_uint()
    _tokenize(unit, Range(at.manager, at.options, at.code, at.code), byref(tokens), byref(count))
    text = string(_token_spelling(unit, tokens[0])) if count else ""
    _dispose_tokens(unit, tokens, count)
    return text


_Callback = Callable[[Callable[..., int | None]], object]
_Visitor: _Callback = CFUNCTYPE(c_int, Cursor, Cursor, py_object)
_Linker: _Callback = CFUNCTYPE(c_int, Cursor, Cursor)  # the last argument, the client's data, is left unread
_FieldVisitor: _Callback = CFUNCTYPE(c_int, Cursor, py_object)
_FileVisitor: _Callback = CFUNCTYPE(None, Handle, c_void_p, c_uint, py_object)


@_Visitor
def _collect(cursor: Cursor, _: Cursor, found: list[Cursor]) -> int:
    found.append(cursor)
    return _CONTINUE


@_Visitor
def _collect_definition(cursor: Cursor, _: Cursor, found: list[Cursor]) -> int:
    if cursor.kind == FUNCTION_DECL and is_definition(cursor):
        found.append(cursor)
    return _CONTINUE


@_FieldVisitor
def _collect_field(cursor: Cursor, found: list[Cursor]) -> int:
    found.append(cursor)
    return _CONTINUE


@_FileVisitor
def _collect_file(file: Handle, _stack: int, _depth: int, found: list[Handle]) -> None:
    found.append(file)


def children(cursor: Cursor) -> list[Cursor]:
    found: list[Cursor] = []
    _visit_children(cursor, _collect, py_object(found))
    return found


def function_definitions(unit: Handle) -> list[Cursor]:
    found: list[Cursor] = []
    _visit_children(unit_cursor(unit), _collect_definition, py_object(found))
    return found


def walk(root: Cursor) -> list[Cursor]:
    """Links the tree below a cursor in one call, and lists all but its names and numbers, each parent first."""
    root.children = []
    inner: dict[int, Any] = {root.identity: root}

    def link(cursor: Cursor, parent: Cursor) -> int:
        (inner.get(parent.node) or inner[parent.declaration]).children.append(cursor)
        kind = cursor.kind
        if kind in _LEAVES:
            cursor.children = ()
            return _CONTINUE
        cursor.children = []
        inner[cursor.node if kind >= UNEXPOSED_EXPR else cursor.declaration] = cursor
        return _RECURSE

    _visit_children(root, _Linker(link), None)
    return list(inner.values())


def descendants(root: Cursor) -> list[Cursor]:
    """A walked cursor and all those below it, in the order of the text."""
    found, rest = [], [root]
    while rest:
        found.append(cursor := rest.pop())
        rest += cursor.children[::-1]
    return found


def fields(record: Type) -> list[Cursor]:
    """The members of a record, the unnamed ones too."""
    found: list[Cursor] = []
    _visit_fields(record, _collect_field, py_object(found))
    return found


def included_files(unit: Handle) -> list[Handle]:
    """Every file read, except those in a precompiled header."""
    found: list[Handle] = []
    _visit_inclusions(unit, _collect_file, py_object(found))
    return found
