"""The flags of Microsoft's compiler, and of those that imitate it, in gcc's spelling."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile

from maplint.source import suffixes

# The value is joined to these, or is the next word.
_WITH_VALUE = {"external:I": "-isystem", "imsvc": "-isystem", "FI": "-include", "I": "-I", "D": "-D", "U": "-U"}
_WITH_FILE = ("o", "Tc", "Tp", "Fo:", "Fd:", "Fe:", "Fp:", "sourceDependencies", "winsysroot")
_PLAIN = {
    "J": ["-funsigned-char"],
    "X": ["-nostdinc"],
    "MD": ["-D_MT", "-D_DLL"],
    "MDd": ["-D_MT", "-D_DLL", "-D_DEBUG"],
    "MT": ["-D_MT"],
    "MTd": ["-D_MT", "-D_DEBUG"],
    "Zp": ["-fpack-struct=1"],
    "std:clatest": ["-std=c23"],
    "Qansi-alias": ["-fstrict-aliasing"],
    "Qansi-alias-": ["-fno-strict-aliasing"],
}
_PREFIXES = {
    "std:": "-std=",
    "Qstd:": "-std=",
    "Qstd=": "-std=",
    "Zp": "-fpack-struct=",
    "Qx": "-x",
    "fp:": "-fp-model=",
}
_ARCHITECTURES = {
    "IA32": "i686",
    "SSE": "pentium3",
    "SSE2": "x86-64",
    "SSE4.2": "x86-64-v2",
    "AVX": "sandybridge",
    "AVX2": "x86-64-v3",
    "AVX512": "x86-64-v4",
    "AVX10.1": "x86-64-v4",
    "AVX10.2": "x86-64-v4",
}
_MACRO = r"[A-Za-z_$][\w$]*(?:[=#(].*)?"
_TELLING = rf"/(?:nologo|c|[DU](?:{_MACRO})?|(?:I|FI|Fo|std:|arch:|fp:|external:I).*)"


def is_spelled_so(words: Sequence[str]) -> bool:
    """For an unknown compiler. To gcc such a word is a path, which exists or is the value of a flag."""
    return any(
        re.fullmatch(_TELLING, word) and not (_is_input(word) or _takes_path(before) or os.path.exists(word))
        for before, word in zip(["", *words], words, strict=False)
    )


def to_gnu(words: Iterable[str]) -> list[str]:
    """A flag that opens with a dash and is not Microsoft's stays, since clang-cl takes many of gcc's."""
    return list(_translated(takewhile(lambda word: word not in ("--", "/link", "-link"), words)))


def _translated(words: Iterator[str]) -> Iterator[str]:
    for word in words:
        flag = word[1:]
        if not word.startswith(("/", "-")) or _is_input(word):
            yield word
        elif flag in _WITH_FILE:
            next(words, None)
        elif flag in _PLAIN:
            yield from _PLAIN[flag]
        elif flag.startswith("clang:"):
            yield flag.removeprefix("clang:")
        elif flag.startswith("arch:"):
            name = flag.removeprefix("arch:")
            yield "-march=" + (f"{name}-a" if name.startswith("armv") else _ARCHITECTURES.get(name.upper(), name))
        elif name := next(filter(flag.startswith, _WITH_VALUE), ""):
            value = flag[len(name) :] or next(words, "")
            if name not in ("D", "U"):
                yield from (_WITH_VALUE[name], value.replace("\\", "/"))
            elif re.fullmatch(_MACRO, value, re.DOTALL):
                yield from (_WITH_VALUE[name], re.sub(r"^(\w+)#", r"\1=", value))
        elif name := next(filter(flag.startswith, _PREFIXES), ""):
            yield _PREFIXES[name] + flag[len(name) :]
        else:
            yield word
            if _takes_path(word):
                yield next(words, "")


def _is_input(word: str) -> bool:
    """`/Include/a.c` is no `/I`."""
    return word.startswith("/") and word.endswith((*suffixes.SOURCES, ".o")) and "=" not in word


def _takes_path(word: str) -> bool:
    return bool(re.fullmatch(r"-(?:[IoLB]|MF|i[a-z]+|-sysroot|-include[a-z-]*|-imacros)", word))
