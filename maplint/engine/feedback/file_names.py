"""Finds the project's files that a profile or a compiler's record names."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import takewhile
from operator import eq

from maplint.project import paths


class FileNames:
    def __init__(self, files: Iterable[str]) -> None:
        self._by_name: dict[str, set[str]] = defaultdict(set)
        for path in files:
            self._by_name[os.path.basename(path)].add(path)

    def resolve(self, names: Collection[str], folder: str) -> dict[str, list[str]]:
        """The files that each name may stand for, if any. `folder` holds the record.

        A record may come from another checkout, or give only the ends of paths. Then the longest common end decides.
        """
        found = {name: [path] for name in names if (path := self._exact(name, folder))}
        is_local = any(map(os.path.isabs, found))  # then what lies elsewhere is a library's
        ends = {name: self._by_end(name) for name in names if name not in found}
        ends = {name: each for name, each in ends.items() if not (is_local and os.path.dirname(name))}
        best = {path: len(path) for (path,) in found.values()}
        for length, files in ends.values():
            best |= {path: max(length, best.get(path, 0)) for path in files}
        chosen = {name: [path for path in files if best[path] == length] for name, (length, files) in ends.items()}
        return found | {name: files for name, files in chosen.items() if files}

    def _exact(self, name: str, folder: str) -> str | None:
        if "\0" in name or len(self._by_name.get(name, ())) > 1:  # perf gives no folder, wherever a file is
            return None
        tried = (paths.real(os.path.join(start, name)) for start in (folder, os.getcwd()))
        return next((path for path in tried if path in self._by_name.get(os.path.basename(path), ())), None)

    def _by_end(self, name: str) -> tuple[int, list[str]]:
        parts = os.path.normpath(name.replace("\\", "/")).split("/")[::-1]
        lengths = {
            path: sum(takewhile(bool, map(eq, parts, path.split("/")[::-1])))
            for path in self._by_name.get(parts[0], ())
        }
        longest = max(lengths.values(), default=0)
        return longest, sorted(path for path, length in lengths.items() if length == longest)
