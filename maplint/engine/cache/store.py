"""Results on disk. The cache is disposable: any failure counts as a miss.

It is kept in the user's cache folder, never in the project, where anyone who can commit could forge a result.
"""

import json
import os
import re
import time
from _blake2 import blake2b  # `hashlib` gives the same, after it has loaded OpenSSL
from contextlib import suppress

from maplint.project import paths

TYPE_CHECKING = False  # as `typing` has it, whose import would be a tenth of a replayed run
if TYPE_CHECKING:
    from typing import Any

_DAY = 24 * 60 * 60
_KEPT_FOR = 30 * _DAY


def digest(data: bytes) -> str:
    return blake2b(data, digest_size=16).hexdigest()


def default_folder() -> str:
    if folder := os.environ.get("MAPLINT_CACHE_DIR"):
        return os.path.abspath(folder)
    shared = os.environ.get("XDG_CACHE_HOME", "")
    return os.path.join(shared if os.path.isabs(shared) else os.path.expanduser("~/.cache"), "maplint")


class Cache:
    """JSON values under JSON keys. With no folder it holds nothing."""

    def __init__(self, folder: str | None, stamp: str = "") -> None:
        """The stamp identifies the code that computes the values."""
        self.folder = folder
        self._stamp = stamp
        self._pruned = False

    def get(self, key: object) -> "Any":
        if self.folder:
            name = self._name(key)
            with suppress(OSError, ValueError):
                checksum, _, body = paths.read(os.path.join(self.folder, name)).partition(b"\n")
                if checksum == _checksum(name, body):
                    return json.loads(body)
        return None

    def put(self, key: object, value: object) -> None:
        if self.folder:
            name, body = self._name(key), json.dumps(value, separators=(",", ":")).encode()
            with suppress(OSError):
                os.makedirs(self.folder, mode=0o700, exist_ok=True)
                paths.replace(os.path.join(self.folder, name), _checksum(name, body) + b"\n" + body, durable=False)
                self._prune(self.folder)

    def _name(self, key: object) -> str:
        return digest(json.dumps([self._stamp, key]).encode()) + ".entry"

    def _prune(self, folder: str) -> None:
        """Once a day, drops the entries that were written long ago."""
        marker, now = os.path.join(folder, "pruned"), time.time()
        if self._pruned or (os.path.exists(marker) and now - os.path.getmtime(marker) < _DAY):
            return
        self._pruned = True
        paths.replace(marker, b"", durable=False)
        with os.scandir(folder) as entries:
            for entry in entries:
                if re.fullmatch(r"[0-9a-f]{32}\.entry", entry.name) and now - entry.stat().st_mtime > _KEPT_FOR:
                    os.unlink(entry.path)


def _checksum(name: str, body: bytes) -> bytes:
    return digest(name.encode() + body).encode()
