"""Builds clang's command line from the user's flags, and derives the language dialect from them."""

import os
import re
import sys
from collections.abc import Sequence
from functools import cache
from itertools import takewhile

from maplint.frontend.lex.files import Text
from maplint.frontend.libclang.bindings import RESOURCES
from maplint.frontend.libclang.limits import MAX_BRACKETS
from maplint.frontend.libclang.target_info import CLibrary, machine
from maplint.frontend.recovery.assumptions import FORWARDS, STUBS, VIRTUAL
from maplint.frontend.syntax import Dialect
from maplint.project.compilation.flags import PRELUDE_FLAG, last_value
from maplint.project.paths import INSTALLED_HEADERS, real
from maplint.source import suffixes
from maplint.targets.compilers import CODE_FLAGS, optimization

BUILTIN_HEADERS = os.path.join(RESOURCES, "include")
_GLIBC_ADAPTER = os.path.join(STUBS, "glibc")
_APPLE_SDK = "/Library/Developer/CommandLineTools/SDKs/MacOSX.sdk"
_OWN_FOLDERS = (BUILTIN_HEADERS + "/", STUBS + "/", VIRTUAL + "/")
_SYSTEM_FOLDERS = (*INSTALLED_HEADERS, "/opt/homebrew", "/Library/Developer", "/Applications")

# Clang drops these with a warning, or shows no arguments. As annotations they keep their place and their values.
ANNOTATIONS = (
    "reqd_work_group_size",
    "num_simd_work_items",
    "num_compute_units",
    "max_work_group_size",
    "max_global_work_dim",
    "uses_global_work_offset",
    "scheduler_target_fmax_mhz",
)
_COMMON = (
    *("-resource-dir", RESOURCES, "-isystem", BUILTIN_HEADERS, "-I", FORWARDS),
    *("-ferror-limit=0", "-fno-spell-checking", "-Xclang", "-disable-pragma-debug-crash"),
    # Unlike -w, this also accepts old C: implicit `int`, undeclared calls and mismatched pointers.
    *("-Wno-everything", "-Wundef", "-Wimplicit-function-declaration", "-Wno-error=implicit-function-declaration"),
)
_C = ("-x", "c", "-D_OPENMP=201511", "-idirafter", STUBS)
_OPENCL = (
    *("-x", "cl", "--target=spir64", "-D__OPENCL_VERSION__=__OPENCL_C_VERSION__"),  # a driver defines it, not clang
    "-nostdlibinc",  # the host's headers are not for a device
    *(f'-D{macro}(...)=annotate("{name}",__VA_ARGS__)' for name in ANNOTATIONS for macro in (name, f"__{name}__")),
)
_PAIRED = ("-I", "-D", "-U", "-isystem", "-iquote", "-idirafter", "-include", "-isysroot", "--sysroot", "-x")
_TARGET = ("--target", "-m", "-std")
_VERSION = ("-cl-std", "-std=CL", "-std=cl")
_PLAINLY_OPENCL = re.compile(
    rb"\b(?:__(?:kernel|global|local|constant)\s+\w|kernel\s+void\b|get_(?:global|local|group)_(?:id|size)\s*\("
    rb"|(?:global|local|constant)\s+(?:const\s+)?\w+\s*\*|(?:read|write)_image[fiu]|sampler_t\b|CLK_\w+_FENCE"
    rb"|convert_(?:float|u?int|u?char)\d|vload\d+\s*\(|native_(?:sqrt|exp|log|sin|cos|powr|divide|recip)\b)"
)
_VECTOR_LITERAL = re.compile(rb"\(\s*(?:float|double|u?int|u?char|u?short|u?long)(?:2|3|4|8|16)\s*\)\s*\(")
_FAST_MATH = {
    **dict.fromkeys(("-ffast-math", "-Ofast", "-fassociative-math", "-funsafe-math-optimizations"), True),
    **dict.fromkeys(("-cl-fast-relaxed-math", "-cl-unsafe-math-optimizations"), True),
    **dict.fromkeys(("-ffp-model=fast", "-ffp-model=aggressive"), True),
    **dict.fromkeys(("-ffp-model=precise", "-ffp-model=strict"), False),
    **dict.fromkeys(("-fno-fast-math", "-fno-associative-math", "-fno-unsafe-math-optimizations"), False),
}
_WRAPPING = {"-fwrapv": True, "-fno-strict-overflow": True, "-fno-wrapv": False, "-fstrict-overflow": False}
_C89 = ("-ansi", "-std=c89", "-std=c90", "-std=gnu89", "-std=gnu90", "-std=iso9899:1990")
_STRICT_ALIASING = {"-fstrict-aliasing": True, "-fno-strict-aliasing": False}


def _options(flags: Sequence[str]) -> list[tuple[str, str | None]]:
    """Each flag with its value, whether that is joined to it or follows."""
    options: list[tuple[str, str | None]] = []
    rest = iter(flags)
    for flag in rest:
        name = next((name for name in _PAIRED if flag.startswith(name)), None)
        if name is None:
            options.append((flag, None))
        else:
            options.append((name, flag[len(name) :].removeprefix("=") or next(rest, "")))
    return options


def _is_opencl_header(header: Text) -> bool:
    tokens = header.reachable
    if any(each.name and not each.quoted and tokens.code.startswith(b"#", each.start) for each in header.includes):
        return False
    return bool(_PLAINLY_OPENCL.search(tokens.statements) or _VECTOR_LITERAL.search(tokens.code))


@cache
def _standard_folders(sysroot: str, triple: str) -> list[str]:
    multiarch = f"/usr/include/{triple or os.uname().machine + '-linux-gnu'}"
    return [sysroot + folder for folder in ("/usr/local/include", multiarch, "/usr/include")]


def _library_folders(library: CLibrary, sysroot: str, triple: str) -> list[str]:
    """Where the C library's headers are."""
    if sysroot:  # that of a bare-metal toolchain has no `usr`
        bare = [f"{sysroot}/include"] * os.path.isfile(f"{sysroot}/include/stdio.h")
        return [*_standard_folders(sysroot, triple), *bare]
    if library is CLibrary.HOST:
        return _standard_folders("", "")
    return (
        [_GLIBC_ADAPTER, *_standard_folders("", "")] if library is CLibrary.ADAPTED and sys.platform == "linux" else []
    )


class Command:
    def __init__(self, main: Text, flags: Sequence[str]) -> None:
        stated = [flag.removeprefix(PRELUDE_FLAG) for flag in flags if flag.startswith(PRELUDE_FLAG)]
        options = _options([flag for flag in flags if not re.fullmatch(f"{PRELUDE_FLAG}.*|{CODE_FLAGS}", flag)])
        self.opencl = (
            main.path.endswith(suffixes.OPENCL)
            or any(name.startswith(_VERSION) for name, _ in options)
            or ("-x", "cl") in options
            or (not main.path.endswith(".c") and _is_opencl_header(main))
        )
        self.states_prelude = bool(stated)
        prelude = takewhile(lambda path: path != real(main.path), filter(None, stated))  # it may be one of them
        options += [("-include", path) for path in prelude if self.opencl]
        plain = (name for name, value in options if value is None)
        suited = (
            name for name in plain if not self.opencl or name.startswith(_VERSION) or not name.startswith(_TARGET)
        )
        self.machine = machine(tuple(suited), self.opencl)
        self._options = [*_options(self.machine.flags), *(each for each in options if each[1] is not None)]
        self.fixes_version = any(name.startswith(_VERSION) for name, _ in self._options)
        self.dialect = Dialect(
            opencl=self.opencl,
            strict_aliasing=self._last(_STRICT_ALIASING, True),
            wrapping=self._last(_WRAPPING, False),
            fast_math=self._last(_FAST_MATH, False),
            optimization=optimization(flags),
            c89=self._last({name: name in _C89 for name, _ in options if name.startswith(("-std", "-ansi"))}, False),
        )
        self.forced = self._values("-include")
        self.quote_folders = self._values("-iquote")
        self.has_search_path = bool(self._values("-I", "-iquote", "-isystem"))
        roots, self._triple = self._values("--sysroot", "-isysroot"), last_value(self.machine.flags, "--target=")
        for_apple = sys.platform == "darwin" and (not self._triple or "-apple-" in self._triple)
        self._sdk = not roots and for_apple and os.path.isdir(_APPLE_SDK)
        sysroot = roots[-1].rstrip("/") if roots else _APPLE_SDK * self._sdk
        self._library = _library_folders(self.machine.library, sysroot, self._triple)
        self._has_sysroot = bool(sysroot)
        environment = [path for name in ("CPATH", "C_INCLUDE_PATH") for path in os.getenv(name, "").split(":") if path]
        self.folders = (*self._values("-I"), *environment, *self._values("-isystem"), BUILTIN_HEADERS)
        if not self.opencl:
            self.folders += (*self._library, *self._values("-idirafter"), STUBS)
        system = (*_SYSTEM_FOLDERS, *self._library, *self._values("-isystem", "-idirafter"))
        folders = (folder.rstrip("/") + "/" for folder in system)
        self._system = (*_OWN_FOLDERS, *(folder for folder in folders if not main.path.startswith(folder)))

    def is_system(self, path: str) -> bool:
        """By where it lies, since `-I/usr/include/python3` does not make Python a part of the project."""
        return path.startswith(self._system)

    def is_installed(self, path: str) -> bool:
        """Whether a header was found in the system's folders and no flag sets an include path."""
        return path.startswith(INSTALLED_HEADERS) and self.is_system(path) and not self.has_search_path

    def definitions(self) -> Text:
        """The `-D` flags, written as a header."""
        values: dict[str, str] = {}
        for name, option in self._options:
            macro, equals, body = (option or "").partition("=")
            if name == "-D":
                values[macro] = body if equals else "1"
            elif name == "-U":
                values.pop(macro, None)
        return Text("", os.fsencode("".join(f"#define {macro} {body}\n" for macro, body in values.items())))

    @property
    def macro_names(self) -> set[str]:
        """Those of the `-D` and `-U` flags."""
        return {re.split(r"[(=]", value)[0] for value in self._values("-D", "-U")}

    def arguments(self, version: str | None) -> list[str]:
        given = [
            word
            for name, value in self._options
            if name != "-x"
            for word in ([name] if value is None else [name, value])
        ]
        if self.opencl:
            language = [*_OPENCL, *[f"-cl-std={version or 'CL1.2'}"] * (not self.fixes_version)]
        else:
            # An ARM host takes the portable branch too, so that every machine gives the same answer.
            language = [*self._library_arguments(), *_C, *["-U__ARM_NEON"] * (not self._triple)]
        return [*language, *given, *_COMMON, f"-fbracket-depth={MAX_BRACKETS}"]

    def _library_arguments(self) -> list[str]:
        if self._sdk:
            return ["-isysroot", _APPLE_SDK]
        if (self.machine.library is CLibrary.HOST and not self._has_sysroot) or ("-nostdinc", None) in self._options:
            return []
        # Left to itself, clang would mix the host's headers with those of any cross compiler that it finds.
        own = [] if self._has_sysroot else ["-nostdlibinc", "-U__nonnull"]  # Apple's macro clashes with glibc's
        return [*own, *(f"-idirafter{folder}" for folder in self._library)]

    def _values(self, *names: str) -> list[str]:
        return [value for name, value in self._options if name in names and value]

    def _last(self, meanings: dict[str, bool], default: bool) -> bool:
        return next((meanings[name] for name, _ in reversed(self._options) if name in meanings), default)
