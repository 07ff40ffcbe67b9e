"""Which rule packages are installed, and a stamp that changes with any code that affects results.

Importing `importlib.metadata` would add much to a run from the cache, so this reads the metadata files itself.
"""

import os
import re
import sys
from contextlib import suppress
from functools import cache
from importlib.util import find_spec

from maplint.engine.cache.store import Cache, digest
from maplint.project import paths

_SECTION = re.compile(r"^\[maplint\.rules\]\s*$(.*?)(?=^\[|\Z)", re.MULTILINE | re.DOTALL)
_LIBRARIES = ("libclang", "islpy", "pathspec")


@cache
def _distributions() -> list[str]:
    """Their metadata folders. One that is installed twice counts where Python would find it first."""
    found: dict[str, str] = {}
    for folder in filter(os.path.isabs, sys.path):
        with suppress(OSError):
            for name in sorted(os.listdir(folder)):
                if name.endswith((".dist-info", ".egg-info")):
                    found.setdefault(re.split(r"-|\.egg-info", name)[0].lower(), os.path.join(folder, name))
    return list(found.values())


@cache
def rule_modules() -> dict[str, str]:
    """The modules that the entry-point group `maplint.rules` names, each with its distribution's name and version."""
    modules: dict[str, str] = {}
    for folder in _distributions():
        with suppress(OSError):
            text = paths.read(os.path.join(folder, "entry_points.txt")).decode(errors="replace")
            if section := _SECTION.search(text):
                modules |= dict.fromkeys(re.findall(r"=\s*([\w.]+)", section[1]), os.path.basename(folder))
    return dict(sorted(modules.items()))


def stamp(remembered: Cache) -> str:
    """Hashes the source code, so that editing a rule invalidates the cache without a new version number."""
    libraries = [name for name in map(os.path.basename, _distributions()) if name.startswith(_LIBRARIES)]
    versions = repr((sys.version, libraries, rule_modules()))
    packages = sorted({"maplint", *(module.partition(".")[0] for module in rule_modules())})
    files = [path for package in packages for path in _files_of(package)]
    key = versions, [(path, (status := os.stat(path)).st_size, status.st_ctime_ns) for path in files]
    if (found := remembered.get(key)) is None:
        found = digest(b"\0".join([versions.encode(), *map(paths.read, files)]))
        remembered.put(key, found)
    return str(found)


def _files_of(package: str) -> list[str]:
    if not (spec := find_spec(package)):
        return []
    files = [spec.origin] if spec.origin and os.path.isfile(spec.origin) else []
    for top in spec.submodule_search_locations or ():
        for folder, folders, names in os.walk(top):
            folders[:] = set(folders) - {"__pycache__"}
            files += (os.path.join(folder, name) for name in names if name.endswith((".py", ".toml", ".h", ".so")))
    return sorted(set(files))
