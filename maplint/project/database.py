"""The flags that a build recorded, in compile_commands.json or compile_flags.txt. Its compiler is never run."""

import json
import os
from typing import Any, Protocol

from maplint.project import flags, paths
from maplint.project.errors import UsageError, blame

FILE_NAMES = ("compile_commands.json", "compile_flags.txt")
_BUILD_FOLDERS = ("", "build", "builddir", "_build", "out", "cmake-build-release", "cmake-build-debug")


class Database(Protocol):
    def flags(self, path: str, root: str) -> tuple[str, ...]:
        """The flags of a file in the project at `root`."""


class FlagsFile:
    """One flag a line, for every file."""

    def __init__(self, path: str) -> None:
        lines = paths.read(path).decode("utf-8-sig").splitlines()
        self._flags = flags.allowed(filter(None, map(str.strip, lines)), os.path.dirname(path))

    def flags(self, path: str, root: str) -> tuple[str, ...]:
        return self._flags


class Commands:
    """One command a file. A file that has none borrows that of the nearest file in its language."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._commands: dict[str, tuple[str, str | list[str]]] = {}
        self._first_under: dict[tuple[str, bool], str] = {}
        entries = json.loads(paths.read(path))
        if not isinstance(entries, list):
            raise UsageError("expected a list of commands")
        for number, entry in enumerate(entries, 1):
            with blame(f"entry {number}"):
                self._add(entry)
        for file in sorted(self._commands):
            for folder in paths.ancestors(os.path.dirname(file)):
                self._first_under.setdefault((folder, file.endswith(".cl")), file)

    def _add(self, entry: Any) -> None:
        match entry:
            case {"directory": str(), "file": str(), "arguments": list(words)} if all(type(w) is str for w in words):
                command: str | list[str] = words
            case {"directory": str(), "file": str(), "command": str(line)}:
                command = line
            case _:
                raise UsageError("expected `directory`, `file`, and `arguments` or `command`")
        if entry["file"].endswith((".c", ".cl")):
            folder = os.path.join(os.path.dirname(self._path), entry["directory"])
            self._commands.setdefault(os.path.realpath(os.path.join(folder, entry["file"])), (folder, command))

    def flags(self, path: str, root: str) -> tuple[str, ...]:
        if not (lender := path if path in self._commands else self._nearest(path, root)):
            return ()
        folder, command = self._commands[lender]
        with blame(f"{paths.relative(self._path)}: the command for {paths.relative(lender)}"):
            return flags.allowed((flags.split(command) if isinstance(command, str) else command)[1:], folder)

    def _nearest(self, path: str, root: str) -> str | None:
        folders = (folder for folder in paths.ancestors(os.path.dirname(path)) if paths.within(folder, root))
        return next(filter(None, (self._first_under.get((folder, path.endswith(".cl"))) for folder in folders)), None)


def find(folder: str) -> str | None:
    """The database of this folder: in it, or in a build folder of a usual name."""
    usual = [os.path.join(folder, build, FILE_NAMES[0]) for build in _BUILD_FOLDERS]
    return next(filter(os.path.isfile, [*usual, os.path.join(folder, FILE_NAMES[1])]), None)


def named(build_dir: str) -> str:
    """The database that `-p` means."""
    if path := next(filter(os.path.isfile, [build_dir, *(os.path.join(build_dir, n) for n in FILE_NAMES)]), None):
        return path
    raise UsageError(f"{paths.relative(build_dir)}: there is no {' or '.join(FILE_NAMES)} here")


def load(path: str) -> Database:
    with blame(paths.relative(path)):
        return FlagsFile(path) if path.endswith(".txt") else Commands(path)
