"""Which sources may include a file, judged from the text alone. It errs on the side of too many."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable

_INCLUDE = re.compile(rb'include[ \t]*["<](?:[^">\n]{0,200}/)?([^">/\n]{1,200})[">]')


class Includers:
    def __init__(self, files: Iterable[str], read: Callable[[str], bytes]) -> None:
        self._direct: dict[str, list[str]] = defaultdict(list)
        for path in files:
            for name in set(_INCLUDE.findall(read(path))):
                self._direct[os.fsdecode(name)].append(path)

    def of(self, path: str) -> list[str]:
        """The files that include it, directly or not: the nearest first, and its namesake before the others."""
        found, pending = {path}, [path]
        while pending:
            fresh = set(self._direct.get(os.path.basename(pending.pop()), ())) - found
            found |= fresh
            pending += fresh
        stem = os.path.splitext(path)[0]

        def distance(other: str) -> tuple[bool, int, str]:
            return os.path.splitext(other)[0] != stem, -len(os.path.commonpath([path, other])), other

        return sorted(found - {path}, key=distance)
