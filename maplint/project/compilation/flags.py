"""The compile flags that may reach the parser.

Even a parse writes files under `-MF` and reads more flags under `--config`, and flags come with the code. So only
those pass that say where headers are, which code is compiled, or what it means.
"""

import os
import re
from collections.abc import Iterable, Iterator, Sequence

from maplint.project.compilation.words import Resolve, expanded, split_posix
from maplint.source import suffixes

_SEARCHED = ("-I", "-isystem", "-iquote", "-idirafter")
_WITH_FOLDER = (*_SEARCHED, "-isysroot", "--sysroot")
_WITH_FILE = ("-include", "-imacros")
_AFTER_PREFIX = {"-iwithprefixbefore": "-I", "-iwithprefix": "-idirafter"}
# The value is joined to these, or is the next word.
_WITH_VALUE = (*_WITH_FOLDER, *_WITH_FILE, *_AFTER_PREFIX, "-iprefix", "-iwithsysroot", "-D", "-U", "-x")
# The value follows `=`, or is the next word.
_LONG = {
    **{name: name for name in ("--sysroot", "--target", "-arch")},
    **dict.fromkeys(("-fp-model", "-fp_model"), "-fp-model"),
    "-target": "--target",
    "--std": "-std",
    "--language": "-x",
    "--machine": "-m",
    "--define-macro": "-D",
    "--undefine-macro": "-U",
    "--include": "-include",
    "--imacros": "-imacros",
    "--include-directory": "-I",
    "--include-directory-after": "-idirafter",
    "--include-prefix": "-iprefix",
    "--include-with-prefix": "-iwithprefix",
    "--include-with-prefix-after": "-iwithprefix",
    "--include-with-prefix-before": "-iwithprefixbefore",
}
_SYNONYMS = {
    "--ansi": "-ansi",
    "--no-standard-includes": "-nostdinc",
    "-fast": "-Ofast",
    "-ansi-alias": "-fstrict-aliasing",
    "-no-ansi-alias": "-fno-strict-aliasing",
    "-qopt-zmm-usage=high": "-mprefer-vector-width=512",
    "-qopt-zmm-usage=low": "-mprefer-vector-width=256",
}
# What `-x` means to Intel's compilers, where it is not the name that `-march` takes.
_INTEL_PROCESSORS = {
    "sse2": "x86-64",
    "sse3": "nocona",
    "ssse3": "core2",
    "sse4.1": "penryn",
    "sse4.2": "nehalem",
    **dict.fromkeys(("core-avx512", "common-avx512"), "skylake-avx512"),
    "avx": "sandybridge",
    "host": "native",
}
_LANGUAGE = r"none|cl?|clcpp|c\+\+.*|cuda|hip|objective-c.*|assembler.*|.*-header|.*cpp-output"
# These are dropped, and so is the next word, which might look like a flag.
_DROPPED_WITH_VALUE = {
    *("-o", "-MF", "-MT", "-MQ", "-MJ", "-mllvm", "-include-pch", "-isystem-after", "-Xlinker", "-Xassembler")
}
_FOR_C = (
    r"-std=(?!CL|cl)[\w:]+|-ansi|-pthread|--target=[\w.-]+"
    r"|-m(?!llvm|mlir|odule|ain-|igrate|t-|thread-model|eabi|ulti)[\w.+=-]+"  # some -m flags are not for the target
)
PRELUDE_FLAG = "--prelude="  # maplint's own: one for each file of the setting, after an empty one
_FOR_OPENCL = r"-cl-[\w.+=,-]+|-std=(CL|cl)[\d.]*"
_FOR_BOTH = (
    r"-nostdinc|-Ofast|-ffp-model=\w+|-f(no-)?(strict-aliasing|wrapv|strict-overflow|(un)?signed-char|fast-math"
    r"|associative-math|unsafe-math-optimizations|reciprocal-math|finite-math-only|signed-zeros|trapping-math|math-errno"
    r"|short-enums|short-wchar|pack-struct(=\d+)?|ms-extensions|declspec|blocks|gnu89-inline|freestanding)"
)


def given(arguments: Iterable[str], folder: str) -> tuple[str, ...]:
    """The allowed flags among those of a setting or of the command line."""

    def resolve(path: str) -> str:
        return os.path.normpath(os.path.join(folder, path))

    words = list(expanded(arguments, resolve, split_posix))
    if any(word.startswith("/") for word in words):
        from maplint.project.compilation import msvc

        words = msvc.to_gnu(words) if msvc.is_spelled_so(words) else words
    return allowed(words, resolve)


def allowed(words: Iterable[str], resolve: Resolve) -> tuple[str, ...]:
    """The flags that pass, in one spelling and with absolute paths. Each is one word, except `-include FILE`."""
    kept: list[str] = []
    options, prefix = list(_options(words)), ""
    has_sysroot = any(name in ("--sysroot", "-isysroot") for name, _ in options)
    for name, value in options:
        if name.startswith("-O"):  # the last level counts
            kept = [each for each in kept if not each.startswith("-O")]
        if name == "-iprefix":
            prefix = value
        elif name in _AFTER_PREFIX:
            kept.append(_AFTER_PREFIX[name] + resolve(prefix + value))
        elif name == "-iwithsysroot":
            kept.append(f"-isystem={value}")
        elif name in _SEARCHED and value.startswith(("=", "$SYSROOT")):
            # A sysroot may still come from another origin, so `with_sysroot` decides later.
            rest = value.removeprefix("=").removeprefix("$SYSROOT")
            kept.append(f"{name}={rest}" if has_sysroot or rest.startswith("/") else name + resolve(rest))
        elif name in _WITH_FOLDER:
            kept += [name + "=" * name.startswith("--") + resolve(value)] * (value != "-")
        elif name in _WITH_FILE:  # one that is not here is looked for among the headers
            path = resolve(value)
            kept += [name, path if os.path.exists(path) or value.startswith("-") else value]
        elif name in ("-D", "-U"):
            kept.append(name + value)
        elif _passes(flag := _one_word(name, value)):
            kept.append(flag)
    return tuple(kept)


def _passes(flag: str) -> bool:
    from maplint.targets.compilers import CODE_FLAGS  # it loads the TOML reader, which slows a run from the cache

    return bool(re.fullmatch(f"-xcl|{_FOR_C}|{_FOR_OPENCL}|{_FOR_BOTH}|{CODE_FLAGS}", flag))


def for_language(flags: Sequence[str], path: str) -> tuple[str, ...]:
    """One list of flags may serve C files and kernels, but each language rejects some of the other's."""
    opencl = path.endswith(suffixes.OPENCL) or "-xcl" in flags
    return tuple(flag for flag in flags if not re.fullmatch(_FOR_C if opencl else _FOR_OPENCL, flag))


def last_value(flags: Sequence[str], *names: str) -> str:
    return next((flag.removeprefix(name) for flag in reversed(flags) for name in names if flag.startswith(name)), "")


def with_sysroot(flags: Sequence[str], sysroot: str) -> Iterator[str]:
    """With the sysroot in place of the `=` that opens a folder."""
    marked = tuple(name + "=" for name in _SEARCHED)
    for flag in flags:
        name, _, folder = flag.partition("=")
        yield (
            name + os.path.normpath(f"{sysroot.rstrip('/')}/{folder.lstrip('/')}") if flag.startswith(marked) else flag
        )


def _options(words: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each flag by its usual name, with its value if it is of a kind that takes one."""
    rest = iter(words)
    for word in rest:
        head, _, value = word.partition("=")
        if word in _DROPPED_WITH_VALUE:
            next(rest, None)
        elif head in _LONG:
            if value := value or next(rest, ""):
                yield _LONG[head], value
        elif word.startswith(_WITH_VALUE) and not word.startswith("--"):
            name = next(name for name in _WITH_VALUE if word.startswith(name))
            if value := word[len(name) :] or next(rest, ""):
                yield name, value
        else:
            yield _SYNONYMS.get(word, word), ""


def _one_word(name: str, value: str) -> str:
    match name:
        case "-std" | "--target":
            return f"{name}={value}"
        case "-arch":  # Apple's
            return f"--target={value}-apple-macos"
        case "-fp-model":  # Intel's
            return "-fassociative-math" if value.startswith("fast") else "-fno-associative-math"
        case "-x" if not re.fullmatch(_LANGUAGE, value):
            return f"-march={_INTEL_PROCESSORS.get(value.lower(), value.lower())}"
    return name + value
