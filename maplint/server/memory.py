"""What a worker remembers of the project's other files, so that an edit does not read them all again."""

import json
import time
from collections.abc import Callable, Iterable
from typing import Any

from maplint.engine.cache.host_index import HostMemory, Survey
from maplint.engine.cache.store import Cache
from maplint.engine.contents import Contents
from maplint.project.paths import Stamp, stamp

_MAX_ENTRIES = 256  # each edit adds a few
_SURVEY_LIFE = 3.0  # seconds
_FEW_FILES = 200


class MemoryCache(Cache):
    def __init__(self) -> None:
        super().__init__(None)
        self._entries: dict[str, str] = {}

    def get(self, key: object) -> Any:
        return json.loads(self._entries.get(json.dumps(key), "null"))

    def put(self, key: object, value: object) -> None:
        if len(self._entries) >= _MAX_ENTRIES:
            self._entries.clear()
        self._entries[json.dumps(key)] = json.dumps(value)


class RecentHosts(HostMemory):
    """To list a big project takes longer than to analyse an edit, so the edits of a burst share one survey."""

    def __init__(self) -> None:
        super().__init__()
        self._surveys: dict[str, tuple[float, Survey]] = {}  # each with the time until which it is used

    def survey(self, root: str, files: Callable[[], Iterable[str]]) -> Survey:
        now = time.monotonic()
        if root not in self._surveys or self._surveys[root][0] <= now:
            survey = super().survey(root, files)
            self._surveys[root] = now + _SURVEY_LIFE * (len(survey.stamps) > _FEW_FILES), survey
        return self._surveys[root][1]


class StampedContents(Contents):
    """A file on disk is hashed again only when its status has changed."""

    def __init__(self) -> None:
        super().__init__()
        self._known: dict[str, tuple[Stamp, str]] = {}

    def _digest(self, path: str) -> str:
        if path in self.unsaved:
            self._known.pop(path, None)
            return super()._digest(path)
        now = stamp(path)
        if path not in self._known or self._known[path][0] != now:
            self._known[path] = now, super()._digest(path)
        return self._known[path][1]
