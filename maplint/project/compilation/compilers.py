"""What the name of a compiler says: the target, the spelling of its flags, and the flags that it implies."""

import os
import re
from collections.abc import Sequence
from functools import cache
from itertools import takewhile
from typing import NamedTuple

_LAUNCHERS = r"env|ccache|sccache|buildcache|distcc|icecc|nice|time|cmake|libtool|\w+=.*"
_NAME = (
    r"(?:(?P<prefix>.+?)-)??(?P<driver>clang-cl|icx-cl|cl|icl|icx|icpx|icc|icpc|gcc|g\+\+|cc|c\+\+|clang|clang\+\+|emcc)"
    r"(?:-?\d[\d.]*)?(?:-posix|-win32)?(?:\.br_real)?"
)
_LIKE_MSVC = ("cl", "clang-cl", "icx-cl", "icl")
_FAMILIES = {"gcc": "gcc", "g++": "gcc", "clang": "clang", "clang++": "clang"}
_INTEL = ("icx", "icpx", "icc", "icpc", "icx-cl", "icl")
# A prefix is a target if it names a system or an ABI, or is one of these. `afl-gcc` and `musl-gcc` have none.
_SYSTEM = r"-(?:linux|elf|none|eabi|mingw|cygwin|windows|apple|\w*bsd|solaris|rtems|nto|wasi|haiku|aix|unknown|zephyr)"
_ALONE = {"avr": "avr", "msp430": "msp430", "mingw32": "i686-w64-mingw32", "arc": "arc-elf", "tricore": "tricore-elf"}
_MSVC_FOLDERS = {"x86": "i686", "arm64": "aarch64", "arm": "thumbv7"}


class Compiler(NamedTuple):
    flags: tuple[str, ...] = ()  # those that it implies; the command's own follow, and overrule them
    like_msvc: bool | None = None  # None if the name does not tell
    family: str = ""  # "gcc" or "clang"


def of_command(words: Sequence[str]) -> Compiler:
    """The compiler may stand behind launchers, such as `ccache` and `env`."""
    if not words:
        return Compiler()
    has_launcher = re.fullmatch(_LAUNCHERS, words[0] if "=" in words[0] else _stem(words[0]))
    programs = words if has_launcher else takewhile(lambda word: not word.startswith("-"), words)
    compiler = next(filter(None, (_named(word) for word in programs if "=" not in word)), Compiler())
    if "--driver-mode=cl" in words and not compiler.like_msvc:
        return Compiler(_msvc_flags(""), True)
    return compiler


def _stem(program: str) -> str:
    return re.sub(r".*[\\/]|\.(?:exe|bat|cmd)$", "", program.lower())


@cache
def _named(program: str) -> Compiler | None:
    # Intel's MPI wrappers are `mpiicc` and `mpiicx`.
    if not (name := re.fullmatch(_NAME, re.sub(r"^mpi(?=ic[cxp])", "", _stem(program)))):
        return None
    driver, prefix = name["driver"], name["prefix"] or ""
    flags = ("-fassociative-math",) * (driver in _INTEL)  # their default is `-fp-model=fast`
    if driver in _LIKE_MSVC or (driver == "icx" and program.lower().endswith(".exe")):
        return Compiler((*_msvc_flags(program), *flags), True)
    if driver == "emcc":
        return Compiler(("--target=wasm32-unknown-emscripten",), False)
    if triple := prefix if re.search(_SYSTEM, prefix) else _ALONE.get(prefix):
        flags += (f"--target={triple}", *_toolchain_sysroot(program, triple))
        if driver == "gcc" and re.fullmatch(r"arm-\w+-eabi", triple):
            flags += ("-fshort-enums",)
    return Compiler(flags, None if driver in _INTEL else False, _FAMILIES.get(driver, ""))


def _msvc_flags(program: str) -> tuple[str, ...]:
    """Visual Studio keeps a `cl.exe` for each target, in a folder such as `Hostx64/arm64`."""
    folder = re.search(r"host\w+[\\/](\w+)[\\/][^\\/]+$", program.lower())
    architecture = _MSVC_FOLDERS.get(folder[1] if folder else "", "x86_64")
    return f"--target={architecture}-pc-windows-msvc", "-fno-strict-aliasing"


def _toolchain_sysroot(program: str, triple: str) -> list[str]:
    """A toolchain that was unpacked as a whole keeps its C library beside its `bin`."""
    top = os.path.dirname(os.path.dirname(program))
    if not os.path.isabs(program) or top in ("/", "/usr"):
        return []
    roots = (os.path.join(top, folder) for folder in (f"{triple}/libc", f"{triple}/sysroot", "sysroot", triple))
    found = (
        root for root in roots for folder in ("usr/include", "include") if os.path.isfile(f"{root}/{folder}/stdio.h")
    )
    return [f"--sysroot={root}" for root in found][:1]
