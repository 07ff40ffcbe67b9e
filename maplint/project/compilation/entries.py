"""The entries of a database, and which of them say how a file is compiled."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property, partial
from typing import Any, NamedTuple

from maplint.project import paths
from maplint.project.compilation import compilers, flags, msvc, words
from maplint.project.compilation.database import Configuration
from maplint.project.compilation.relocation import Move, find_move, joined
from maplint.project.errors import Problems, UsageError, blame
from maplint.source import suffixes
from maplint.targets.compilers import COMPILER_FLAG

_INCLUDED_SOURCE = rb'(?m)^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+\.c)[">]'


class Entry(NamedTuple):
    directory: str  # these two are absolute, and as they were recorded
    file: str
    command: str | tuple[str, ...]


class _Reader:
    """Reads the flags of entries. An unreadable entry does not affect the others."""

    def __init__(self, path: str, problems: Problems) -> None:
        self.inputs: set[str] = set()
        self._name = paths.relative(path)
        self._problems = problems
        self._move: Move | None = None
        self._configuration = cache(self._read)

    def _resolve(self, directory: str, path: str) -> str:
        path = joined(directory, path)
        return self._move.apply(path) if self._move else path

    def _read(self, entry: Entry) -> Configuration:
        errors: list[UsageError] = []
        found: tuple[str, ...] = ()
        try:
            found = self._flags(entry, errors)
        except (UsageError, ValueError) as error:
            errors.append(UsageError(error))
        whose = f"the command for {paths.relative(self._resolve('', entry.file))}: " if entry.file else ""
        self._problems.errors.update(f"{self._name}: {whose}{error}; linted without those flags" for error in errors)
        return Configuration(tuple(self._move.in_flags(found)) if self._move else found, not errors)

    def _flags(self, entry: Entry, errors: list[UsageError]) -> tuple[str, ...]:
        def response_file(name: str) -> str:
            self.inputs.add(path := self._resolve(entry.directory, name))
            return path

        split = words.split_windows if _is_from_windows(entry.command) else words.split_posix
        command = split(entry.command) if isinstance(entry.command, str) else entry.command
        compiler = compilers.of_command(command)
        given = list(words.expanded(command[1:], response_file, split, errors.append))
        if compiler.like_msvc or (compiler.like_msvc is None and msvc.is_spelled_so(given)):
            given = msvc.to_gnu(given)
        kept = flags.allowed([*compiler.flags, *given], partial(self._resolve, entry.directory))
        # A build that does not optimize says nothing of the one that does.
        return kept + (COMPILER_FLAG + compiler.family,) * bool(compiler.family and flags.last_value(kept, "-O"))


def _is_from_windows(command: str | tuple[str, ...]) -> bool:
    text = command if isinstance(command, str) else " ".join(command)
    program = re.match(r'\s*(?:"([^"]*)|(\S*))', text)
    name = (program[1] or program[2] or "").lower() if program else ""
    # A POSIX shell would drop the backslash of `inc\sub`, so nothing that writes for one puts it there.
    return name.endswith(".exe") or name == "cl" or ("'" not in text and bool(re.search(r"[\w:.]\\\w", text)))


class FlagsFile(_Reader):
    """One flag a line, for every file."""

    def __init__(self, path: str, problems: Problems) -> None:
        super().__init__(path, problems)
        lines = paths.read(path).decode("utf-8-sig").splitlines()
        self._entry = Entry(os.path.dirname(path), "", ("", *filter(None, map(str.strip, lines))))

    def configurations(self, path: str, root: str) -> Sequence[Configuration]:
        return [self._configuration(self._entry)]

    def has_entry(self, path: str) -> bool:
        return False

    def unity_files(self, path: str) -> Sequence[str]:
        return ()


class Commands(_Reader):
    """A file has its own commands and those of the unity files that include it, or else borrows the nearest one."""

    def __init__(self, path: str, tree: str, problems: Problems) -> None:
        super().__init__(path, problems)
        home = os.path.dirname(path)
        listed = _entries(json.loads(paths.read(path)), home)
        entries = [each for each in listed if each.file.endswith(suffixes.SOURCES)]
        self._own = self._by_file(entries)
        inside = [file for file in self._own if paths.within(file, tree)]
        if entries and not any(map(os.path.isfile, inside)):
            files, directories = sorted({each.file for each in entries}), {each.directory for each in entries}
            if move := find_move(files, directories, os.path.realpath(home), tree):
                self._move = move
                self._own = self._by_file(entries)
        self._includers = cache(self._find_includers)

    def configurations(self, path: str, root: str) -> Sequence[Configuration]:
        if entries := self._entries_of(path):
            return list(map(self._configuration, entries))
        folders = [folder for folder in paths.ancestors(os.path.dirname(path)) if paths.within(folder, root)]
        lenders = (self._first_under.get((folder, path.endswith(suffixes.OPENCL))) for folder in folders)
        if lender := next(filter(None, lenders), None):
            return [self._configuration(self._entries_of(lender)[0])]
        if self._own and not any((root, is_kernel) in self._first_under for is_kernel in (False, True)):
            self._problems.notices.add(
                f"{self._name} is not used: it names files such as {next(iter(self._own))}, "
                f"and none that matches one under {root}; generate it again"
            )
        return []

    def has_entry(self, path: str) -> bool:
        return path in self._own

    def unity_files(self, path: str) -> Sequence[str]:
        # The unity files of a moved tree still name the old paths.
        return () if self._move else self._includers(path in self._own).get(path, ())

    def _entries_of(self, path: str) -> list[Entry]:
        files = [path, *self._includers(path in self._own).get(path, ())]
        return [entry for file in files for entry in self._own.get(file, ())]

    def _by_file(self, entries: Iterable[Entry]) -> dict[str, list[Entry]]:
        found = defaultdict(list)
        for entry in entries:
            found[os.path.realpath(self._move.apply(entry.file) if self._move else entry.file)].append(entry)
        return dict(found)

    @cached_property
    def _first_under(self) -> dict[tuple[str, bool], str]:
        first: dict[tuple[str, bool], str] = {}
        for file in sorted({*self._own, *self._includers(False)}):
            for folder in paths.ancestors(os.path.dirname(file)):
                first.setdefault((folder, file.endswith(suffixes.OPENCL)), file)
        return first

    def _find_includers(self, only_generated: bool) -> dict[str, list[str]]:
        """By each source, the files that include it.

        To read every file of a large build is slow. So for a source with an entry of its own, only those are read that
        bear a name which CMake, Meson or GN gives them: any other is among the files of a run.
        """
        found = defaultdict(list)
        for file, entries in self._own.items():
            if not only_generated or re.search("unity|jumbo", os.path.basename(file)):
                for source in self._included_by(file, entries[0]):
                    found[source].append(file)
                    self.inputs.add(file)
        return found

    def _included_by(self, file: str, entry: Entry) -> Iterator[str]:
        try:
            data = paths.read(file)
        except OSError:
            return
        for name in map(os.fsdecode, re.findall(_INCLUDED_SOURCE, data) if b'.c"' in data or b".c>" in data else ()):
            candidates = (self._resolve(folder, name) for folder in self._search_path(entry))
            if source := next(filter(os.path.isfile, candidates), None):
                yield os.path.realpath(source)

    def _search_path(self, entry: Entry) -> Iterator[str]:
        yield os.path.dirname(entry.file)
        yield from (flag[2:] for flag in self._configuration(entry).flags if flag.startswith("-I"))


def _entries(rows: Any, home: str) -> Iterator[Entry]:
    if not isinstance(rows, list):
        raise UsageError("expected a list of commands")
    for number, row in enumerate(rows, 1):
        command: str | tuple[str, ...]
        match row:
            case {"directory": str(), "file": str(), "arguments": list(words)} if all(type(w) is str for w in words):
                command = tuple(words)
            case {"directory": str(), "file": str(), "command": str(line)}:
                command = line
            case _:
                with blame(f"entry {number}"):
                    raise UsageError("expected `directory`, `file`, and `arguments` or `command`")
        directory = joined(home, row["directory"])
        yield Entry(directory, joined(directory, row["file"]), command)
