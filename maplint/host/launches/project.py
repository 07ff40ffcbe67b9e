"""Matches the kernels that a project's hosts create by name with the files that define them."""

import fnmatch
import json
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING

from maplint.host.launches.uses import KernelUse, alternatives, common_defines
from maplint.kernel_launch import HostFacts, KernelLaunch
from maplint.project import paths
from maplint.source import decode, encode, suffixes
from maplint.traversal import reachable

if TYPE_CHECKING:
    from maplint.host.launches.program import Reader

_ATTRIBUTES = (
    rb'(?:[\s"]|\\[n\r\n]|__attribute(?:__)?\s*\((?:[^()]|\((?:[^()]|\([^()]*\))*+\))*+\))*+'  # in a string too
)
_DEFINITION = re.compile(rb"kernel\b%bvoid\b%b(\w+)\s*\(" % (_ATTRIBUTES, _ATTRIBUTES))
_API = re.compile(
    rb"cl(?<!\wcl)(?:_kernel\b|_program\b|CreateKernel|EnqueueNDRangeKernel|::)|cl(?<=namespace cl)\b|cl(?<=pyopencl)"
)
_MAIN = re.compile(rb"\b(?:int|void)\s+main\s*\(")
_QUOTED = re.compile(rb"""["'](\w+)["']""")
_INCLUDE = re.compile(rb'#[ \t]*include[ \t]*["<]([^">\n]+)')
_KHRONOS = ("cl.h", "cl.hpp", "cl2.hpp", "opencl.h", "opencl.hpp", "cl_ext.h", "cl_gl.h", "cl_platform.h")
_HEADERS = (".h", ".hh", ".hpp", ".hxx")

Remembered = Callable[[object, Callable[[], object]], str]  # caches a result under a key, and gives it as JSON


def kernel_names(data: bytes) -> list[str]:
    """Those that some text seems to define."""
    return list(map(decode, _DEFINITION.findall(data))) if b"kernel" in data else []


class Hosts:
    """A *program* is a Python file, or the C and C++ sources of one folder that use OpenCL, with their headers."""

    def __init__(self, versions: Mapping[str, object], read: Callable[[str], bytes], remembered: Remembered) -> None:
        self._versions, self._read, self._remembered = versions, cache(read), remembered
        self._code = [path for path in versions if not path.endswith(suffixes.OPENCL)]
        self._uses, self._headers, self._words = cache(self._read_program), cache(self._included), cache(self._words_of)
        self._names_file = cache(self._has_stem)
        self._definers_for, self._owners = cache(self._likely_definers), cache(self._programs_with)

    def facts(self, path: str) -> HostFacts:
        names = set(kernel_names(self._read(path))) if self._programs else set()
        uses = defaultdict[str, list[KernelUse]](list)
        for sources in self._programs:
            if names and (any(names & self._words(each) for each in sources) or self._names_file(sources, path)):
                for use in self._uses(sources):
                    glob = use.launch.kernel
                    for name in fnmatch.filter(sorted(names), glob) if "*" in glob else names & {glob}:
                        named = use._replace(launch=use.launch._replace(kernel=name))
                        uses[name] += self._attributed(named, sources, path)
        for name in sorted(names) if any(uses.values()) else ():
            uses[name] += [KernelUse(KernelLaunch(name))] * self._is_named_elsewhere(name, path)
        launches = tuple(each for name in sorted(uses) for each in alternatives(uses[name]))
        is_one_program = path.endswith(suffixes.OPENCL) or all(uses.values())
        defines = common_defines([each for found in uses.values() for each in found]) if is_one_program else ()
        return HostFacts(launches, tuple(defines))

    def _attributed(self, use: KernelUse, sources: tuple[str, ...], path: str) -> list[KernelUse]:
        """The use, if it is of this file's kernel. If it may be, it counts as a launch that was not read."""
        if self._is_private(path, sources):
            return []
        host = use.launch.place.path if use.launch.place else sources[0]
        definers = self._definers_for(use.launch.kernel, host, use.files)
        if path not in definers:
            return []
        if use.files and len(definers) > 1 and not use.launch.place and path not in self._named(use.files, definers):
            return []
        is_certain = len(definers) == 1 and self._may_load(sources, path) and not self._is_shared(use, sources)
        return [use if is_certain else use.unread()]

    def _is_private(self, path: str, sources: tuple[str, ...]) -> bool:
        """Whether a file is a Python module that some others do not name, and so cannot import."""
        return path.endswith(suffixes.PYTHON) and path not in sources and not self._names_file(sources, path)

    def _has_stem(self, sources: tuple[str, ...], path: str) -> bool:
        stem = encode(os.path.splitext(os.path.basename(path))[0])
        word = re.compile(rb"%b(?<![^\W_].{%d})(?![^\W_])" % (re.escape(stem), len(stem)))  # also in `source_of_stem`
        return any(word.search(self._read(each)) for each in sources)

    def _may_load(self, sources: tuple[str, ...], path: str) -> bool:
        """A kernel's name alone shows nothing: a host may generate another of that name."""
        if path.endswith(suffixes.OPENCL):
            return self._names_file((*sources, *self._headers(sources)), path)
        return path in sources or path in self._headers(sources)

    @staticmethod
    def _named(files: Sequence[str], candidates: Sequence[str]) -> list[str]:
        endings = tuple("/" + os.path.basename(each) for each in files)
        return [each for each in candidates if each.endswith(endings)]

    def _likely_definers(self, name: str, host: str, files: tuple[str, ...]) -> list[str]:
        """The files whose kernel a host may mean: those that it names, or else the nearest under its folder."""
        rivals = self._definers[name]
        named = self._named(files, rivals)
        folder = os.path.dirname(host)
        in_folder = {os.path.normpath(f"{folder}/{file}") for file in files}
        if beside := [each for each in named if each in in_folder]:
            named = beside
        elif exact := [each for each in named if any(each.endswith("/" + file.lstrip("./")) for file in files)]:
            named = exact
        if near := named or [each for each in rivals if paths.within(each, folder) and (each == host or not files)]:
            own = [each for each in near if each == host] or [each for each in near if os.path.dirname(each) == folder]
            closeness = {each: len(os.path.commonpath([folder, each])) for each in near}
            return own or [each for each in near if closeness[each] == max(closeness.values())]
        return rivals * 2 if files else rivals  # the file that it names may define the kernel through a macro

    def _is_shared(self, use: KernelUse, sources: tuple[str, ...]) -> bool:
        """Whether another program sees the declaration of a member that holds the kernel, and names that member."""
        for member in use.members:
            headers = {each for each in self._headers(sources) if member in self._words(each)}
            others = (each for each in self._programs if each != sources and headers.intersection(self._headers(each)))
            if headers and any(member in self._words(path) for each in others for path in each):
                return True
        return False

    def _is_named_elsewhere(self, name: str, path: str) -> bool:
        """Whether a file quotes its name, and no creation of it was read there. It may call a wrapper of any kind."""
        modules = (
            each[0] for each in self._programs if each[0].endswith(suffixes.PYTHON) and name in self._words(each[0])
        )
        for host in (
            *self._quoting.get(name, ()),
            *(each for each in modules if f".{name}".encode() in self._read(each)),
        ):
            is_read = any(use.launch.kernel == name for each in self._owners(host) for use in self._uses(each))
            if not is_read and not self._is_private(path, (host,)) and path in self._definers_for(name, host, ()):
                return True
        return False

    def _programs_with(self, path: str) -> list[tuple[str, ...]]:
        return [each for each in self._programs if path in each or path in self._headers(each)]

    @cached_property
    def _definers(self) -> Mapping[str, list[str]]:
        """A host that defines a kernel twice is listed twice. In a kernel file those are branches of an `#if`."""
        definers = defaultdict[str, list[str]](list)
        files = (
            (path, set(kernel_names(self._read(path)))) for path in self._versions if path.endswith(suffixes.OPENCL)
        )
        embedded = self._scan("definitions", kernel_names)
        for path, names in (*files, *embedded.items()):
            for name in names:
                definers[name].append(path)
        return definers

    @cached_property
    def _quoting(self) -> Mapping[str, list[str]]:
        known, quoting = set(map(encode, self._definers)), defaultdict[str, list[str]](list)
        found = self._scan(sorted(self._definers), lambda data: list(map(decode, known & {*_QUOTED.findall(data)})))
        for path, names in found.items():
            for name in names:
                quoting[name].append(path)
        return quoting

    @cached_property
    def _users(self) -> Mapping[str, list[str]]:
        return self._scan("users", lambda data: [decode(found[0])] if (found := _API.search(data)) else [])

    @cached_property
    def _programs(self) -> list[tuple[str, ...]]:
        users, folders = self._users, defaultdict[str, list[str]](list)
        headers = {path for path in users if path.endswith(_HEADERS) and os.path.basename(path) not in _KHRONOS}
        near = {os.path.dirname(path) for path in headers}
        for path in (each for each in self._code if not each.endswith(_HEADERS)):
            if path in users or (os.path.dirname(path) in near and headers.intersection(self._direct(path))):
                folders[path if path.endswith(suffixes.PYTHON) else os.path.dirname(path)].append(path)
        return [program for found in folders.values() for program in self._split(found)]

    def _split(self, sources: Sequence[str]) -> list[tuple[str, ...]]:
        """Of several sources with a `main`, each is a program together with those that have none."""
        mains = [path for path in sources if _MAIN.search(self._read(path))]
        rest = [path for path in sources if path not in mains]
        return [(main, *rest) for main in mains] or [tuple(rest)]

    def _scan(self, key: object, search: Callable[[bytes], list[str]]) -> Mapping[str, list[str]]:
        """What a search finds in each file of a host language, if anything."""

        def compute() -> dict[str, list[str]]:
            return {path: found for path in self._code if (found := search(self._read(path)))}

        return dict(json.loads(self._remembered([key, [(path, self._versions[path]) for path in self._code]], compute)))

    def _words_of(self, path: str) -> set[str]:
        return set(re.findall(r"\w+", self._read(path).decode("latin-1")))

    def _included(self, sources: tuple[str, ...]) -> list[str]:
        return sorted(reachable(sources, self._direct).keys() - set(sources))

    def _direct(self, path: str) -> Iterator[str]:
        """The project's headers that a file includes: the one beside it, or else the only one of that name."""
        for name in map(os.fsdecode, _INCLUDE.findall(self._read(path))):
            beside = os.path.normpath(os.path.join(os.path.dirname(path), name))
            named = [each for each in self._by_name.get(os.path.basename(name), ()) if each.endswith("/" + name)]
            yield from (
                [beside] if beside in self._by_name.get(os.path.basename(name), ()) else named * (len(named) == 1)
            )

    @cached_property
    def _by_name(self) -> Mapping[str, list[str]]:
        index = defaultdict[str, list[str]](list)
        for path in (each for each in self._code if each.endswith(_HEADERS)):
            index[os.path.basename(path)] += [path] * (os.path.basename(path) not in _KHRONOS)
        return index

    @cached_property
    def _reader(self) -> "Reader":
        from maplint.host.launches.program import Reader

        return Reader(self._read)

    def _read_program(self, sources: tuple[str, ...]) -> list[KernelUse]:
        files = [*sources, *self._headers(sources)]

        def compute() -> list[KernelUse]:
            return self._reader.kernel_uses([path for path in files if path in sources or path in self._users])

        rows = json.loads(self._remembered(["uses", [(path, self._versions[path]) for path in files]], compute))
        return [
            KernelUse(KernelLaunch.from_row(launch), tuple(defines), tuple(names), is_exact, tuple(members))
            for launch, defines, names, is_exact, members in rows
        ]
