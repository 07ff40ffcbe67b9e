"""Files that a parse would have read if they had existed. Creating one invalidates its cached outcome."""

import os
import re
from collections.abc import Sequence
from functools import cache

from maplint.engine.cache.store import digest
from maplint.engine.contents import Contents
from maplint.engine.workers.jobs import Job
from maplint.project.discovery import ENDINGS, FileIndex
from maplint.project.paths import INSTALLED_HEADERS
from maplint.results import Lookups


class AbsentFiles:
    def __init__(self, contents: Contents) -> None:
        self._contents = contents
        self._listing = cache(_listing)
        self._index = cache(FileIndex)
        self._is_file = cache(os.path.isfile)
        self._near = cache(self._digest_near)
        self.present = cache(self._present)

    def state(self, job: Job, inputs: Sequence[str], probes: Sequence[str], lookups: Lookups) -> list[object]:
        """Changes when a file appears that would be found before one of the inputs, or for a probe or a lookup."""
        folders = {path.rpartition("/")[0] for path in inputs if path.startswith(job.root)}
        folders.update(found[1] for flag in job.flags if (found := re.fullmatch(r"-(?:I|i[a-z]+)(/.*)", flag)))
        names = {*"".join(inputs).split("/"), *probes}
        state: list[object] = [sorted(self._listing(folder) & names) for folder in sorted(folders)]
        if probes:  # these were searched for in the whole project and in the installed packages
            index = self._index(job.root)
            state += [(path, self._contents.digest(path)) for name in probes for path in index.named(name)]
            state += [self._near(job.root, name, os.path.dirname(job.path)) for name in probes if name in ENDINGS]
            state += [len(self._listing(folder)) for folder in INSTALLED_HEADERS]
        state += self.present(lookups)
        if lookups.computed:
            state += sorted(
                path for name, paths in self._index(job.root).by_name.items() if name.endswith(".h") for path in paths
            )
        return state

    def _digest_near(self, root: str, kind: str, folder: str) -> str:
        files = [(path, self._contents.digest(path)) for path in self._index(root).near(kind, folder)]
        return digest(ascii(files).encode())

    def _present(self, lookups: Lookups) -> list[str]:
        return list(filter(self._is_file, lookups.paths))


def _listing(folder: str) -> frozenset[str]:
    try:
        return frozenset(os.listdir(folder))
    except OSError:
        return frozenset()
