"""The bytes of files as a run sees them: on disk, or in a buffer that is not saved."""

from functools import cache

from maplint.engine.cache.store import digest
from maplint.project import paths
from maplint.source.hosts import may_hold_kernel


class Contents:
    def __init__(self) -> None:
        self.unsaved: dict[str, bytes] = {}
        self.digest = cache(self._digest)

    def put(self, path: str, data: bytes) -> None:
        self.unsaved[path] = data
        self.digest.cache_clear()

    def read(self, path: str) -> bytes:
        """A file that cannot be read counts as empty here. The worker that is sent to it reports that."""
        return self._read(path) or b""

    def may_hold_kernel(self, path: str) -> bool:
        """In a string."""
        return may_hold_kernel(path, self.read(path))

    def _digest(self, path: str) -> str:
        """It is empty if there is no such file."""
        data = self._read(path)
        return "" if data is None else digest(data)

    def _read(self, path: str) -> bytes | None:
        try:
            return self.unsaved[path] if path in self.unsaved else paths.read(path)
        except OSError:
            return None
