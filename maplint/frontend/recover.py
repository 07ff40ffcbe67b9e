"""Parsing with no configuration: read the errors, apply the first rung of the ladder that answers any, parse again.

1. A missing header is looked for in the project, then one folder down in the system's. The C library has a
   stand-in. One that stays missing reads as empty.
2. OpenCL C 2.0 is tried where 1.2 lacks something.
3. A kernel file gets the sibling that defines a missing name, since hosts join such files.
4. A name of the C standard gets its header.
5. What is still unknown is declared opaquely: a constant that the host passes with -D, a type, or a kernel's function.
"""

import re
from collections.abc import Sequence

from maplint.frontend.command import Command
from maplint.frontend.guesses import FORWARDS, Guesses
from maplint.frontend.headers import ANY_KERNEL_FILE, Headers
from maplint.frontend.lexical import NAME, Text
from maplint.frontend.translation import Diagnostic
from maplint.source import decode

MAX_PARSES = 12

MISSING_HEADER = re.compile(r"'(.+)' file not found")
UNKNOWN_NAME = re.compile(r"(?:use of undeclared identifier|unknown type name) '(\w+)'")
_NEEDS_VERSION_2 = re.compile(
    r"'(?:(?:work|sub)_group_\w+|get_\w*(?:sub_group|linear|enqueued)\w*|atomic_(?:u?int|u?long|float|double|flag|init"
    r"|load|store|exchange|(?:fetch|compare|work)\w+|\w+_explicit)|memory_(?:order|scope)\w*|to_(?:global|local|private)"
    r"|ctz|enqueue_kernel|queue_t|ndrange_t|pipe|reserve_id_t|ATOMIC_VAR_INIT|CLK_IMAGE_MEM_FENCE)'"
    r"|changes address space|program scope variable|OpenCL C version|version 2\.0|blocks support disabled"
    r"|must reside in (?:the )?constant|cannot be declared static|read_write"
)
_STANDARD_NAMES = {
    "stddef.h": re.compile(r"size_t|ptrdiff_t|wchar_t|NULL"),
    "stdint.h": re.compile(r"u?int(?:(?:_fast|_least)?\d+|ptr|max)_t|U?INT\d+_M(?:AX|IN)|SIZE_MAX"),
    "stdbool.h": re.compile(r"bool|true|false"),
    "limits.h": re.compile(r"CHAR_BIT|U?(?:CHAR|SHRT|INT|L?LONG)_M(?:AX|IN)"),
    "float.h": re.compile(r"(?:FLT|DBL)_(?:MAX|MIN|EPSILON)"),
    "stdio.h": re.compile(r"FILE|EOF|std(?:in|out|err)"),
}
_CONSTANT = re.compile(r"[A-Z_][A-Z0-9_]*")
_CALLED = re.compile(rb"\w+\s*\(")
_DECLARES = re.compile(rb"\w+(?:\s+[A-Za-z_]|[\s*]+\)|\s*\*[\s*]*(?:(?:const|restrict)\b|\w+\s*[=;,\[]))")
_STARTS_STATEMENT = re.compile(rb"(?:[;{}]|\bfor\s*\()\s*\Z")
_CAST = re.compile(rb"\w+(?:\s*\*[\s*]*\)|\s*\)\s*[\w(])")
_NOT_BEFORE_CAST = re.compile(rb"(?:(?<!return)(?<=[\w\])])\s*\(|[^(\s])\s*\Z")
_DECORATES = re.compile(
    rb"\w+\s+(?:(?:void|char|short|int|long|float|double|unsigned|signed|struct|union|enum)\b"
    rb"|(?:(?:const|static|inline|extern)\s+)*+\w+[\s*]+[A-Za-z_])"
)
_SWIZZLED_SCALAR = "member reference base type 'float' is not a structure or union"
_SHORT_VECTOR = "vector component access exceeds type"
_SHORT_LITERAL = "too few elements in vector initialization"
_WIDER = {"float": "float2", "float2": "float4", "float4": "float8", "float8": "float16"}


def _around(error: Diagnostic) -> tuple[bytes, bytes]:
    """The code just before the token that an error points at, and that from there on."""
    text, offset = error.written
    return text.code[max(offset - 200, 0) : offset], text.code[offset : offset + 200]


def _names_type(error: Diagnostic) -> bool:
    before, after = _around(error)
    if error.message.startswith("unknown type"):
        return True
    if _CAST.match(after) and not _NOT_BEFORE_CAST.search(before):
        return True
    return bool(_DECLARES.match(after) and _STARTS_STATEMENT.search(before))


def _callee_before(code: bytes) -> str:
    """The name in the `name(...)` at the end of some code."""
    depth = 0
    for index in range(len(code) - 1, -1, -1):
        depth += (code[index] == ord(")")) - (code[index] == ord("("))
        if not depth and code[index] == ord("("):
            name = re.search(rb"(\w+)\s*\Z", code[:index])
            return name[1].decode() if name else ""
    return ""


class Ladder:
    """Without `headers`, it only chooses the version of OpenCL C."""

    def __init__(self, main: Text, command: Command, headers: Headers | None, guesses: Guesses) -> None:
        self._main = main
        self._command = command
        self._headers = headers
        self.guesses = guesses
        self.searched: set[str] = set()
        self.read: set[Text] = set()
        self._errors_in_version_1: int | None = None

    def climb(self, errors: Sequence[Diagnostic]) -> bool:
        """Whether a rung answered an error, so that another parse is due."""
        if not self._headers:
            return self._choose_version(errors)
        unknown: dict[str, list[Diagnostic]] = {}
        for error in errors:
            if (name := UNKNOWN_NAME.match(error.message)) and name[1] not in self.guesses.names:
                unknown.setdefault(name[1], []).append(error)
        return (
            self._find_headers(errors, self._headers)
            or self._choose_version(errors)
            or (self._find_siblings(unknown, self._headers) if self._command.opencl else self._add_standard(unknown))
            or self._declare(unknown)
            or self._widen_results(errors)
        )

    def _find_headers(self, errors: Sequence[Diagnostic], headers: Headers) -> bool:
        known = self.guesses.headers
        count = len(known)
        for error in errors:
            missing = MISSING_HEADER.match(error.message)
            if missing and missing[1] not in known and not error.at.text.path.startswith(FORWARDS):
                self.searched.add(missing[1])
                if found := headers.locate(missing[1], self._main.folder, self._command.opencl):
                    known[missing[1]] = found
        return len(known) > count

    def _choose_version(self, errors: Sequence[Diagnostic]) -> bool:
        guesses = self.guesses
        if self._errors_in_version_1 is not None:
            is_worse = len(errors) >= self._errors_in_version_1
            self._errors_in_version_1 = None
            if is_worse:
                guesses.version = "CL1.2"
            return is_worse
        if not self._command.opencl or self._command.fixes_version or guesses.version:
            return False
        if any(_NEEDS_VERSION_2.search(error.message) for error in errors):
            guesses.version, self._errors_in_version_1 = "CL2.0", len(errors)
        return bool(guesses.version)

    def _find_siblings(self, unknown: dict[str, list[Diagnostic]], headers: Headers) -> bool:
        siblings = self.guesses.siblings
        count = len(siblings)
        for name, errors in unknown.items():
            if _CALLED.match(_around(errors[0])[1]) or _names_type(errors[0]):
                self.searched.add(ANY_KERNEL_FILE)
                found = headers.sibling(name, self._main, self.read)
                if found and '"' not in found.path and all(found.path != sibling.path for sibling in siblings):
                    # What a sibling needs goes before it.
                    paths = [sibling.path for sibling in siblings]
                    user = errors[0].at.text.path
                    siblings.insert(paths.index(user) if user in paths else len(paths), found)
        return len(siblings) > count

    def _add_standard(self, unknown: dict[str, list[Diagnostic]]) -> bool:
        added = self.guesses.standard_headers
        needed = [
            header
            for header, names in _STANDARD_NAMES.items()
            if header not in added and any(map(names.fullmatch, unknown))
        ]
        added += needed
        return bool(needed)

    def _declare(self, unknown: dict[str, list[Diagnostic]]) -> bool:
        guesses = self.guesses
        count = len(guesses.names)
        for name, errors in unknown.items():
            uses = [_around(error)[1] for error in errors]
            if any(map(_names_type, errors)):
                (guesses.decorations if all(map(_DECORATES.match, uses)) else guesses.types).append(name)
            elif _CALLED.match(uses[0]):
                if self._command.opencl:
                    guesses.functions[name] = "float"
            elif _CONSTANT.fullmatch(name):
                guesses.symbols.append(name)
        return len(guesses.names) > count

    def _widen_results(self, errors: Sequence[Diagnostic]) -> bool:
        """A guessed function whose result is swizzled, or fills several lanes, gives a vector."""
        functions = self.guesses.functions
        swizzled = [error for error in errors if error.message.startswith((_SWIZZLED_SCALAR, _SHORT_VECTOR))]
        names = {_callee_before(_around(error)[0].rstrip(b". \t\r\n")) for error in swizzled}
        for error in errors:
            if error.message.startswith(_SHORT_LITERAL):
                names.update(map(decode, NAME.findall(_around(error)[1].partition(b";")[0])))
        wider = {name: _WIDER[functions[name]] for name in names if functions.get(name) in _WIDER}
        functions.update(wider)
        return bool(wider)
