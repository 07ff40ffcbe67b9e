"""What the hosts of a project show of the kernels in some files. They are read only on a miss of the cache."""

import json
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from maplint.engine.cache.store import Cache, digest
from maplint.engine.contents import Contents
from maplint.kernel_launch import HostFacts, KernelLaunch
from maplint.project import paths
from maplint.source import suffixes

if TYPE_CHECKING:
    from maplint.host.launches.project import Hosts

_MAX_REMEMBERED = 2000  # each edit in an editor adds some


class Survey(NamedTuple):
    """The files of one project that may hold a kernel or a host."""

    stamps: Mapping[str, paths.Stamp]
    digest: str


class HostMemory:
    """What a process keeps from run to run. An editor has no other cache."""

    def __init__(self) -> None:
        self.results: dict[str, str] = {}

    def survey(self, root: str, files: Callable[[], Iterable[str]]) -> Survey:
        stamps = {path: paths.stamp(path) for path in sorted(set(files()))}
        return Survey(stamps, digest(ascii(stamps).encode()))


class HostIndex:
    def __init__(self, survey: Survey, contents: Contents, stored: Cache, memory: HostMemory) -> None:
        self._contents, self._stored, self._memory = contents, stored, memory.results
        unsaved = {path: self._version(path) for path in sorted(contents.unsaved) if path in survey.stamps}
        self._versions: dict[str, object] = {**survey.stamps, **unsaved}
        self._state = survey.digest, unsaved

    def facts(self, path: str) -> HostFacts:
        key = "facts", path, self._version(path), self._state
        launches, defines = json.loads(self._remembered(key, lambda: self._hosts.facts(path)))
        return HostFacts(tuple(map(KernelLaunch.from_row, launches)), tuple(defines))

    @cached_property
    def _hosts(self) -> "Hosts":
        from maplint.host.launches.project import Hosts

        return Hosts(self._versions, self._contents.read, self._remembered)

    def _version(self, path: str) -> object:
        if path in self._contents.unsaved and path.endswith(suffixes.OPENCL):
            from maplint.host.launches.project import kernel_names

            return ascii(kernel_names(self._contents.read(path)))  # all that hosts are matched with
        return self._contents.digest(path) if path in self._contents.unsaved else paths.stamp(path)

    def _remembered(self, key: object, compute: Callable[[], object]) -> str:
        """The result as JSON."""
        name = "host " + digest(ascii(key).encode())
        if name not in self._memory:
            if (text := self._stored.get(name)) is None:
                self._stored.put(name, text := json.dumps(compute()))
            if len(self._memory) >= _MAX_REMEMBERED:
                self._memory.clear()
            self._memory[name] = text
        return self._memory[name]
