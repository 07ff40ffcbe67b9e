"""The compile flags that may reach the parser.

Even a mere parse writes files under `-MF` and reads more flags under `--config`, and flags come with the code. So only
those pass that say where headers are, which code is compiled, or what it means.
"""

import os
import re
from collections.abc import Iterable, Iterator, Sequence

from maplint.project import paths
from maplint.project.errors import UsageError, blame
from maplint.source import decode

_WITH_FOLDER = ("-I", "-isystem", "-iquote", "-idirafter", "-isysroot", "--sysroot")
_WITH_FILE = ("-include", "-imacros")
_WITH_VALUE = (*_WITH_FOLDER, *_WITH_FILE, "-D", "-U", "--target", "-target", "-x")
# These are dropped, and so is the next word, which might look like a flag.
_DROPPED_WITH_VALUE = {"-o", "-MF", "-MT", "-MQ", "-MJ", "-mllvm", "-include-pch", "-Xlinker", "-Xassembler"}
_FOR_C = (
    r"-std=(?!CL|cl)[\w:]+|-ansi|-pthread|--target=[\w.-]+"
    r"|-m(?!llvm|mlir|odule|ain-|igrate|t-|thread-model|eabi|ulti)[\w.+=-]+"  # some -m flags are not for the target
)
_FOR_OPENCL = r"-cl-[\w.+=,-]+|-std=(CL|cl)[\d.]*"
_FOR_BOTH = (
    r"-nostdinc|-Ofast|-ffp-model=\w+|-f(no-)?(strict-aliasing|wrapv|strict-overflow|(un)?signed-char|fast-math"
    r"|associative-math|unsafe-math-optimizations|reciprocal-math|finite-math-only|signed-zeros|trapping-math|math-errno"
    r"|short-enums|short-wchar|pack-struct(=\d+)?|ms-extensions|declspec|blocks|gnu89-inline|freestanding)"
)
_MOST_RESPONSE_FILES = 64


def split(command: str) -> list[str]:
    """The words of a command. Quotes are undone, and nothing is expanded."""
    if not any(mark in command for mark in "\"'\\"):
        return command.split()
    import shlex

    return shlex.split(command)


def allowed(arguments: Iterable[str], folder: str) -> tuple[str, ...]:
    """The flags that pass, with their paths made absolute from `folder`. Each is one word, but for `-include FILE`."""
    kept: list[str] = []
    words = _expanded(arguments, folder)
    for word in words:
        if word in _DROPPED_WITH_VALUE:
            next(words, None)
        elif name := next((name for name in _WITH_VALUE if word.startswith(name)), None):
            if value := word[len(name) :].removeprefix("=" if name.startswith("--") else "") or next(words, ""):
                kept += _with_value(name, value, folder)
        elif re.fullmatch(f"{_FOR_C}|{_FOR_OPENCL}|{_FOR_BOTH}", word):
            kept.append(word)
        elif word.startswith("-O") and "-Ofast" in kept:  # the last level counts
            kept.remove("-Ofast")
    return tuple(kept)


def for_language(flags: Sequence[str], path: str) -> tuple[str, ...]:
    """One list of flags may serve C files and kernels, but each language rejects some of the other's."""
    opencl = path.endswith(".cl") or "-xcl" in flags
    return tuple(flag for flag in flags if not re.fullmatch(_FOR_C if opencl else _FOR_OPENCL, flag))


def _with_value(name: str, value: str, folder: str) -> list[str]:
    if name == "-x":  # there is no other language to choose
        return ["-xcl"] * (value == "cl")
    path = os.path.normpath(os.path.join(folder, value))
    if name in _WITH_FILE:  # one that is not here is looked for among the headers
        return [name, path if os.path.exists(path) or value.startswith("-") else value]
    name = {"-target": "--target"}.get(name, name)
    return [name + "=" * name.startswith("--") + (path if name in _WITH_FOLDER else value)]


def _expanded(arguments: Iterable[str], folder: str) -> Iterator[str]:
    """The words, with response files read, and the wrappers that hand a flag to a later stage taken off."""
    pending, opened = list(arguments)[::-1], 0
    while pending:
        word = pending.pop()
        if "\0" in word:
            raise UsageError("a flag holds a NUL character")
        if word.startswith("@"):
            with blame(word):
                if (opened := opened + 1) > _MOST_RESPONSE_FILES:
                    raise UsageError("response files name each other without end")
                pending += split(decode(paths.read(os.path.join(folder, word[1:]))))[::-1]
        elif word.startswith("-Wp,"):
            pending += word.split(",")[:0:-1]
        elif word not in ("-Xclang", "-Xpreprocessor"):
            yield word
