"""Classifies clang's diagnostics. libclang gives no ids for them, so all patterns for their wording stand here."""

import re
from collections.abc import Iterator, Sequence

from maplint.frontend.lex.files import Text
from maplint.frontend.libclang.limits import MAX_ERROR_KINDS
from maplint.frontend.libclang.translation_unit import Diagnostic

MISSING_HEADER = re.compile(r"'(.+)' file not found")
UNKNOWN_NAME = re.compile(r"(?:use of undeclared identifier|unknown type name) '(\w+)'")
UNDECLARED_CALL = re.compile(r"(?:call to undeclared|implicit declaration of) function '(\w+)'")
CLASH = re.compile(r"redefinition of|conflicting types for|typedef redefinition|static declaration of")
ARGUMENT_COUNT = re.compile(r"too (?:few|many) arguments")
NO_MEMBER = re.compile(r"no member named '(\w+)'")
UNDEFINED_IN_IF = re.compile(r"'(\w+)' is not defined, evaluates to 0")
UNKNOWN_TYPE = re.compile(r"unknown type")
LACKS_TYPE = re.compile(r"member reference|incomplete|subscripted value|indirection requires|forward declaration")
AMBIGUOUS = re.compile(r"ambiguous")
IN_ASM = re.compile(r" in asm$")
TOO_MANY_BRACKETS = re.compile(r"bracket nesting level exceeded")
SYNTAX_ERROR = re.compile(r"expected|extraneous|function definition is not allowed")
EXPECTED_PARENTHESIS = re.compile(r"expected '\)'$")
BROKEN_DECLARATOR = re.compile(r"expected (?:';' after top level|';' at end of declaration|function body)")
BROKEN_ENUMERATOR = re.compile(r"missing ',' between enumerators|expected '= constant-expression' or end of enumerator")
RETURNS_FUNCTION = re.compile(r"function cannot return function type")
MISSING_LANE = re.compile(r"member reference base type|vector component access exceeds type")
LACKS_MEMBER = re.compile(r"member reference base type|no member named")
NOT_CALLABLE = re.compile(r"called object type 'int' is not a function")
NOT_SUBSCRIPTABLE = re.compile(r"subscripted value is not")
NEEDS_INTEGER = re.compile(
    r"array subscript is not an integer|invalid operands|invalid argument type|statement requires|used type"
)
NO_OVERLOAD = re.compile(r"call to '(\w+)' is ambiguous|no matching function for call to '(\w+)'")
WRONG_REINTERPRETATION = re.compile(r"invalid reinterpretation")
WRONG_VECTOR_LITERAL = re.compile(r"(?:too \w+|excess) elements in vector initializ")
SHORT_VECTOR_LITERAL = re.compile(r"too few elements in vector initialization")
NEEDS_VERSION_2 = re.compile(
    r"'(?:(?:work|sub)_group_\w+|get_\w*(?:sub_group|linear|enqueued)\w*|atomic_(?:u?int|u?long|float|double|flag|init"
    r"|load|store|exchange|(?:fetch|compare|work)\w+|\w+_explicit)|memory_(?:order|scope)\w*|to_(?:global|local|private)"
    r"|ctz|enqueue_kernel|queue_t|ndrange_t|pipe|reserve_id_t|ATOMIC_VAR_INIT|CLK_IMAGE_MEM_FENCE)'"
    r"|changes address space|program scope variable|OpenCL C version|version 2\.0|blocks support disabled"
    r"|must reside in (?:the )?constant|cannot be declared static|read_write"
)
NAMES_INTRINSIC = re.compile(r"'_(?:mm|MM|_m\d|_mmask|_?tile|_bf|k[a-z]+_mask|cvt|load_mask|store_mask|CMP|mask)")

_DETAIL = re.compile(r" \((?:aka|vector of) (?:'[^']*'|[^')])*\)|\. \(.*")
_TYPE = re.compile(
    r"'(?:(?:const|volatile|__\w+) )*(unsigned )?(\w+)(?: __attribute__\(\(ext_vector_type\((\d+)\)\)\))?'"
    r"(?: \((?:vector of (\d+) |aka )'(?:(?:const|volatile|__\w+) )*(unsigned )?(\w+)[^)]*\))?"
)
_QUOTED = re.compile(r"(?<!\w)'([^']+)'")


def reworded(diagnostic: Diagnostic) -> str:
    """Its message in maplint's style: shorter, and with backticks."""
    return _QUOTED.sub(r"`\1`", _DETAIL.sub("", diagnostic.message))


def quoted_names(diagnostic: Diagnostic) -> list[str]:
    return [word for quote in _QUOTED.findall(diagnostic.message) for word in re.findall(r"\w+", quote)]


def quoted_types(message: str) -> Iterator[tuple[str, str, str]]:
    """Of each that is no pointer: its name, the type or the lane that it stands for, and the width of a vector."""
    for sign, name, width, real_width, real_sign, real in _TYPE.findall(message):
        yield name, "u" * bool(sign or real_sign) + (real or name), width or real_width


def is_error_directive(error: Diagnostic) -> bool:
    text, offset = error.at
    return error.error and text.code.startswith(b"error", offset) and text.statements[offset : offset + 1].isspace()


def fatal_missing_header(diagnostics: Sequence[Diagnostic], main: Text) -> str | None:
    """The first missing header, if its absence causes too many errors in other headers to recover from."""
    missing = next((name[1] for item in diagnostics if (name := MISSING_HEADER.match(item.message))), None)
    kinds = {item.message for item in diagnostics if item.error and item.at.text is not main} if missing else ()
    return missing if len(kinds) > MAX_ERROR_KINDS else None
