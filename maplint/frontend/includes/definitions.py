"""What a file defines for the OpenCL code that follows it, read from its text in all branches of `#if`."""

import re
from functools import cached_property

from maplint import library
from maplint.frontend.lex.files import KERNEL, Text
from maplint.source import decode, suffixes
from maplint.source.lexer import NAME, top_level

_DECLARATOR = re.compile(
    rb"\b(?!(?:if|for|while|switch|return|break|continue)\b)([A-Za-z_]\w*+)\s*+(?:\(\s*\)\s*\{|[;,=\[])"
)
_PROCEDURE = re.compile(rb"void\s+(\w+)\s*\([^;{}]*\{")  # found though the branches of an `#if` unbalance the braces
_BUILTIN_TYPE = re.compile(rb"u(?:char|short|int|long)|__(?:kernel|global|local|constant)")
_TYPEDEF = re.compile(rb"\btypedef\b[^;]*;")
_VARIABLE = re.compile(rb"\b([A-Za-z_]\w*+)\s*+[;,=\[]")
_LOCAL_OR_MEMBER = re.compile(rb"(?:\.|->|,\s*+|\w[\s*]++(?=\w++\s*+[;,=\[)]))([A-Za-z_]\w*)")
_ENUMERATION = re.compile(rb"\benum\b[\s\w]*\{([^{}]*)\}")
_ENUMERATOR = re.compile(rb"(?:\A|,)\s*([A-Za-z_]\w*)")
_HOST_ONLY = re.compile(rb'::|\b(?:class|namespace|template|cl_(?:mem|context|kernel|program))\b|\bextern\s*"')


class Definitions:
    def __init__(self, text: Text) -> None:
        self.text = text
        self.is_header = not text.path.endswith(suffixes.OPENCL)

    @cached_property
    def has_kernels(self) -> bool:
        return bool(KERNEL.search(self.text.reachable.statements))

    @cached_property
    def declared(self) -> set[bytes]:
        """Its functions with a body, types, variables and enumerators."""
        code = self.text.reachable.statements
        enumerators = (name for body in _ENUMERATION.findall(code) for name in _ENUMERATOR.findall(top_level(body)))
        return {*_DECLARATOR.findall(top_level(code)), *_PROCEDURE.findall(code), *enumerators}

    @cached_property
    def variables(self) -> set[bytes]:
        return set(_VARIABLE.findall(_TYPEDEF.sub(b"", top_level(self.text.reachable.statements))))

    @cached_property
    def _locals(self) -> set[bytes]:
        """Its variables, parameters and members, among other names."""
        return set(_LOCAL_OR_MEMBER.findall(self.text.reachable.statements))

    def takes(self, names: set[bytes], other: "Definitions") -> set[bytes]:
        """Those of some names of its own text that another file supplies. A local hides that file's variable."""
        shared = names & other.names
        return shared - (other.variables & self._locals) if shared else shared

    @cached_property
    def macros(self) -> set[bytes]:
        return {macro.name for macro in self.text.macros}

    @cached_property
    def names(self) -> set[bytes]:
        return self.declared | self.macros

    @cached_property
    def emulates_opencl(self) -> bool:
        """Whether it defines what OpenCL has built in, as a file for another compiler does."""
        return any(_BUILTIN_TYPE.fullmatch(name) or library.lookup(decode(name), opencl=True) for name in self.names)

    @cached_property
    def used(self) -> set[bytes]:
        """The names that its code takes from elsewhere."""
        return set(NAME.findall(self.text.reachable.statements)) - self.names

    @cached_property
    def tested(self) -> set[bytes]:
        """The same for its directives."""
        return self.text.reachable.names - self.names - self.used

    def offers(self, name: bytes) -> bool:
        """Whether it has a name for other files. The macros of a file with kernels are the settings of those."""
        if name not in self.text.words or not self._suits_a_device:
            return False
        if name in self.macros:
            return not self.has_kernels
        return name in self.declared

    @cached_property
    def _suits_a_device(self) -> bool:
        text = self.text
        if not self.is_header or b"__OPENCL_" in text.code:
            return True
        return all(each.quoted for each in text.includes) and not _HOST_ONLY.search(text.code)
