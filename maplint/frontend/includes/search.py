"""Searches the project and the installed packages for a header that is not on the include path."""

import os
import re
from collections.abc import Sequence
from functools import cache, cached_property

from maplint.frontend.includes import libc
from maplint.frontend.includes.proximity import nearest_first, shared_depth
from maplint.frontend.includes.sibling_kernels import Neighbours
from maplint.frontend.lex.files import Files, Include, Text
from maplint.frontend.recovery.assumptions import STUBS, FoundFile
from maplint.project.discovery import FileIndex
from maplint.project.paths import INSTALLED_HEADERS
from maplint.project.templates import is_template, product

# These are reached by their folder's name, as in <linux/types.h>, and never through -I.
_NOT_PACKAGES = re.compile(r"linux|asm.*|.*-linux-.*|c\+\+|net.*|arpa|rpc.*|scsi|sound|video|misc|mtd|rdma|xen|drm")
_GENERATED = re.compile(r"(?:.*/)?(?:config|version|types|common|utils?|platform)\.h")
# The system's own headers include these, and would get the wrong file.
_SHARED_NAMES = ("features.h", "endian.h", "sched.h", "pthread.h", "paths.h")


def is_own_name(include: Include) -> bool:
    """Whether a project may mean a header of its own by a name that is installed too."""
    if include.quoted and "/" not in include.name and include.name not in _SHARED_NAMES:
        return not libc.STANDARD.fullmatch(include.name)
    return not libc.OF_THE_SYSTEM.fullmatch(include.name)


class HeaderSearch:
    """The answers depend on the tree alone, not on what was asked before."""

    def __init__(self, roots: Sequence[str], files: Files) -> None:
        self._index = FileIndex(*roots)
        self._files = files
        self.neighbours = Neighbours(self._index, files)
        self._in_project = cache(self._search_project)
        self._in_packages = cache(self._search_packages)

    def locate(self, name: str, includer: Text, main: Text, opencl: bool) -> FoundFile | None:
        """The header that a file most likely means by a name that is not on the include path."""
        if libc.STANDARD.fullmatch(name):
            return None if opencl else FoundFile(os.path.join(STUBS, "maplint-libc.h"), system=True)
        found = self._in_project(name, name, includer.path, main.folder)
        found = found or (None if opencl else self._in_packages(name))
        # A build may gather the headers in a folder that the sources do not have.
        if not found and not libc.OF_THE_SYSTEM.fullmatch(name):
            return self._in_project(name, os.path.basename(name), includer.path, main.folder)
        return found

    def instead_of_installed(self, name: str, includer: Text, main: Text) -> FoundFile | None:
        """A library's sources go with its own headers, and not with those of the release that is installed."""
        found = self._in_project(name, name, includer.path, main.folder)
        return found and found._replace(overrides=True)

    def _search_project(self, name: str, ending: str, includer: str, folder: str) -> FoundFile | None:
        tail = "/" + re.sub(r"^(?:\.\.?/)+", "", os.path.normpath(ending))
        paths = [path for path in self._index.named(os.path.basename(name)) if product(path).endswith(tail)]
        versions = {path: text.data for path in paths if path != includer and (text := self._files.get(path))}
        if not versions:
            return None
        path, *others = nearest_first(versions, os.path.dirname(includer), folder)
        candidates = [other for other in others if versions[other] != versions[path] and not is_template(other)]
        descent = path.removesuffix(tail).split("/")[shared_depth(path, folder) :]
        if is_template(path):
            return FoundFile(path, f"`{name}` is generated from {os.path.basename(path)}")
        if candidates:
            return FoundFile(path, f"`{name}` is one of several headers of that name", alternative=candidates[0])
        if ending != name:
            return FoundFile(path, f"`{name}` is taken from a folder of another name")
        if len(descent) > 1 and descent[0] not in ("include", "inc"):
            return FoundFile(path, f"`{name}` is taken from another part of the tree")
        return FoundFile(path)

    @cached_property
    def _packages(self) -> list[str]:
        return [
            entry.path
            for folder in INSTALLED_HEADERS
            if os.path.isdir(folder)
            for entry in sorted(os.scandir(folder), key=lambda entry: entry.name, reverse=True)
            if entry.is_dir() and not _NOT_PACKAGES.fullmatch(entry.name)
        ]

    def _search_packages(self, name: str) -> FoundFile | None:
        if _GENERATED.fullmatch(name) or ".." in name:
            return None
        # A target that cannot use the host's C library does not search the host's folders for other libraries.
        tops = () if libc.OF_THE_SYSTEM.fullmatch(name) else INSTALLED_HEADERS
        folders = [folder for folder in (*tops, *self._packages) if os.path.isfile(os.path.join(folder, name))]
        stem = re.split(r"[/.]", name)[0].lower()
        named = [folder for folder in folders if stem in os.path.basename(folder).lower()]
        if not folders:
            return None
        folder = (named or folders)[0]
        return FoundFile(os.path.join(folder, name), f"`{name}` is taken from {folder}" * (not named), system=True)
