"""Polls the files that an analysis depends on for changes, since not every editor watches files."""

import os
from collections.abc import Container, Iterable

from maplint.project import paths, settings
from maplint.project.compilation import database
from maplint.project.paths import Stamp, stamp


class Watch:
    """Make it before the analysis starts, so that no change of the settings can slip in between."""

    def __init__(self, path: str) -> None:
        self._folder = os.path.dirname(path)
        self._configuration = self._find_configuration()
        self._inputs: dict[str, Stamp] = {}

    def follow(self, inputs: Iterable[str]) -> None:
        known = self._inputs
        self._inputs = {path: known[path] if path in known else stamp(path) for path in inputs}

    def has_changed(self, ignored: Container[str]) -> bool:
        changed = any(stamp(path) != known for path, known in self._inputs.items() if path not in ignored)
        return changed or self._find_configuration() != self._configuration

    def _find_configuration(self) -> dict[str, Stamp]:
        folders = list(paths.ancestors(self._folder))
        files = [os.path.join(folder, name) for folder in folders for name in settings.FILE_NAMES]
        return {path: stamp(path) for path in [*files, *filter(None, map(database.find, folders))]}
