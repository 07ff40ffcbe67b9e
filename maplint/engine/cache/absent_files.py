"""Files that a parse would have read if they had existed. Creating one invalidates its cached outcome."""

import os
from collections import defaultdict
from functools import cache

from maplint.engine.cache.store import digest
from maplint.engine.contents import Contents
from maplint.engine.workers.jobs import Job
from maplint.project.discovery import ENDINGS, FileIndex
from maplint.project.paths import INSTALLED_HEADERS
from maplint.results import Includes, Outcome

_UNLISTED = frozenset(("", ".", ".."))  # the first parts of `/a.h`, `./a.h` and `../a.h`


class AbsentFiles:
    def __init__(self, contents: Contents) -> None:
        self._contents = contents
        self._listing = cache(_listing)
        self._index = cache(FileIndex)
        self._is_readable = cache(_is_readable)
        self._near = cache(self._digest_near)

    def present(self, outcome: Outcome) -> list[str]:
        """The files that its includes and its lookups could find."""
        return list(filter(self._is_readable, (*self._included(outcome.includes), *outcome.lookups.paths)))

    def state(self, job: Job, outcome: Outcome) -> list[object]:
        """Changes when a file comes or goes that a probe could find, or a lookup whose name a macro gives."""
        probes, lookups = outcome.probes, outcome.lookups
        state: list[object] = []
        if probes:  # these were searched for in the whole project and in the installed packages
            index = self._index(job.root)
            state += [(path, self._contents.digest(path)) for name in probes for path in index.named(name)]
            state += [self._near(job.root, name, os.path.dirname(job.path)) for name in probes if name in ENDINGS]
            state += [len(self._listing(folder)) for folder in INSTALLED_HEADERS]
        if lookups.computed:
            state += sorted(
                path for name, paths in self._index(job.root).by_name.items() if name.endswith(".h") for path in paths
            )
        return state

    def _digest_near(self, root: str, kind: str, folder: str) -> str:
        files = [(path, self._contents.digest(path)) for path in self._index(root).near(kind, folder)]
        return digest(ascii(files).encode())

    def _included(self, includes: Includes) -> list[str]:
        """The listing of a folder rules out most names by their first part."""
        by_first_part = defaultdict[str, list[str]](list)
        for name in includes.names:
            by_first_part[name.partition("/")[0]].append(name)
        return [
            os.path.join(folder, name)
            for folder in includes.folders
            for part in sorted(by_first_part.keys() & self._listing(folder) | by_first_part.keys() & _UNLISTED)
            for name in by_first_part[part]
        ]


def _is_readable(path: str) -> bool:
    return os.path.isfile(path) and os.access(path, os.R_OK)


def _listing(folder: str) -> frozenset[str]:
    try:
        return frozenset(os.listdir(folder))
    except OSError:
        return frozenset()
