"""The macros that a variant may set, and the values that are worth trying for each."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, cached_property

from maplint.frontend.lex.constants import number
from maplint.frontend.lex.files import Macro, Text
from maplint.frontend.lex.macros import Macros, mentions
from maplint.frontend.libclang.command_line import Command
from maplint.frontend.libclang.predefined import predefined
from maplint.frontend.variants.presence import Presence
from maplint.source import decode, encode
from maplint.source.lexer import NAME, TokenStream

_MAX_VALUES = 100
_SIZES = (64, 256)  # for a size that is compared only with another macro
_VERSION, _OPENCL_2 = b"__OPENCL_C_VERSION__", "-cl-std=CL2.0"
_RELATION = re.compile(rb"[<>]")
# Another language, platform or compiler defines these. With them the headers, or the code that they select, are not C.
_FOREIGN = frozenset(
    b"""__cplusplus __OPENCL_CPP_VERSION__ __CUDACC__ __CUDACC_RTC__ __CUDA_ARCH__ __NVCC__ __HIPCC__
    __HIP_DEVICE_COMPILE__ __METAL_VERSION__ __SYCL_DEVICE_ONLY__ _MSC_VER _MSC_FULL_VER _WIN32 _WIN64 WIN32 WIN64
    _M_IX86 _M_X64 _M_AMD64 _M_ARM _M_ARM64 _AIX _ARCH_PPC _ARCH_PPC64 true false""".split()
)
# In C, the names with two underscores are the compiler's and the platform's. These select little but pragmas.
_FOR_PRAGMAS = frozenset((b"__INTEL_COMPILER", b"__INTEL_LLVM_COMPILER", b"__ICC"))


class FileSwitches:
    """A macro that the user's flags set is left alone, unless `overrules` is set."""

    def __init__(self, main: Text, command: Command, macros: Macros, presence: Presence, overrules: bool) -> None:
        self._main, self._command, self._macros, self._presence = main, command, macros, presence
        self._overrules = overrules
        self._given = {macro.name: macro for macro in command.definitions().macros}
        self._set = {encode(name) for name in command.macro_names}
        self.flags = cache(self._flags)

    def macro(self, name: bytes, flag: str) -> Macro | None:
        if flag.startswith("-U"):
            return None
        if flag:
            return _macro(name, "200" if flag == _OPENCL_2 else flag.partition("=")[2] or "1")
        if name in self._set:
            return self._given.get(name)
        return _macro(name, self._predefined[name]) if name in self._predefined else None

    def _flags(self, name: bytes) -> Sequence[str]:
        word = decode(name)
        if name in self._set:
            return [f"-U{word}", *self._definitions(name)] if self._overrules else ()
        if name == b"__clang__":  # gcc takes the other branch
            return [f"-U{word}"]
        if name == _VERSION and self._command.opencl:
            return [_OPENCL_2] * (not self._command.fixes_version)
        is_reserved = name.startswith(b"__") and not self._command.opencl and name not in _FOR_PRAGMAS
        is_taken = name in self._predefined and name != b"_OPENMP"  # which maplint sets, and not clang
        if is_reserved or is_taken or name in _FOREIGN or name in self._presence.guards:
            return ()
        return list(dict.fromkeys(self._definitions(name)))[:_MAX_VALUES]

    def _definitions(self, name: bytes) -> Iterator[str]:
        users, flag = self._macros.with_users([name]), f"-D{decode(name)}"
        tests = b" ".join(test for test in self._presence.tests if mentions(test, users))
        bodies = (macro.body for each in sorted(self._macros.reached(tests)) for macro in self._macros.defines(each))
        literals = (number([token]) for token in TokenStream(b" ".join([tests, *bodies])).tokenize())
        compared = [value for value in literals if value is not None]
        if name in self._used:  # as its own name it is defined, and stays an unknown number or type
            yield f"{flag}={decode(name)}"
        elif not compared:
            yield flag
        sizes = _SIZES if _RELATION.search(tests) and not compared else ()
        near = (value + step for step in (1, -1) for value in compared)
        yield from (f"{flag}={value}" for value in (*compared, *sizes, *near, 1, 0) if value >= 0)

    @cached_property
    def _used(self) -> set[bytes]:
        """The names that the code uses, apart from its tests."""
        return self._macros.reached(self._main.statements)

    @cached_property
    def _predefined(self) -> dict[bytes, str]:
        tested = self._macros.reached(b" ".join(self._presence.tests)) - {b"defined"}
        bare = Command(self._main, [*self._command.machine.flags, *["-xcl"] * self._command.opencl])
        found = predefined(tuple(bare.arguments(None)), sorted(filter(NAME.fullmatch, {*tested, _VERSION})))
        return found | ({b"__OPENCL_VERSION__": decode(_VERSION)} if self._command.opencl else {})


@cache
def _macro(name: bytes, body: str) -> Macro:
    return Text("", b"#define %b %b\n" % (name, encode(body))).macros[0]
