"""Looks for what a file needs and its flags do not lead to: headers, and the kernel files that its host joins to it."""

import os
import re
from collections.abc import Sequence
from functools import cached_property

from maplint.frontend.guesses import STAND_INS, Found
from maplint.frontend.lexical import Files, Text

ANY_KERNEL_FILE = "*.cl"

_SUFFIXES = (".h", ".cl", ".clh", ".c", ".inc", ".inl", ".def", ".tbl")
_NOT_SOURCES = ("node_modules", "__pycache__")
_INSTALLED = ("/usr/local/include", "/usr/include")
# These are reached by their folder's name, as in <linux/types.h>, and never through -I.
_NOT_PACKAGES = re.compile(r"linux|asm.*|.*-linux-.*|c\+\+|net.*|arpa|rpc.*|scsi|sound|video|misc|mtd|rdma|xen|drm")
_GENERATED = re.compile(r"(?:.*/)?(?:config|version|types|common|utils?|platform)\.h")
_C_LIBRARY = re.compile(
    r"(?:assert|complex|ctype|errno|fcntl|fenv|inttypes|locale|malloc|math|memory|setjmp|signal|stdio|stdlib|strings?"
    r"|time|unistd|wchar|wctype|alloca|sys/(?:time|types))\.h"
)
_KERNEL_DEFINITION = re.compile(rb"([A-Za-z_]\w*)\s*(?:\([^(){};]*+(?:\([^{};]*?\)[^(){};]*+)*\)\s*\{|;)|[{}]")


def _shared_depth(first: str, second: str) -> int:
    return os.path.commonpath([first, second]).rstrip("/").count("/") + 1


def _top_level_names(text: Text) -> set[bytes]:
    """The functions and types that a kernel file defines, and its macros with parameters."""
    names = {macro.name for macro in text.macros if macro.parameters is not None}
    code = text.statements
    depth = 0
    for found in _KERNEL_DEFINITION.finditer(code):
        if found[1] and not depth:
            names.add(found[1])
        depth = max(0, depth + found[0].endswith(b"{") - (found[0] == b"}"))
    return names


class Headers:
    """An index of the project's files by name. The answers depend on the tree alone, not on what was asked before."""

    def __init__(self, roots: Sequence[str], files: Files) -> None:
        self._roots = [os.path.abspath(root) for root in roots]
        self._files = files
        self._answers: dict[tuple[str, str], Found | None] = {}
        self._installed: dict[str, Found | None] = {}
        self._defined: dict[Text, set[bytes]] = {}

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        index: dict[str, set[str]] = {}
        for root in self._roots:
            for folder, folders, names in os.walk(root):
                is_environment = "pyvenv.cfg" in names and folder != root
                folders[:] = [name for name in folders if name[0] != "." and name not in _NOT_SOURCES]
                if is_environment:
                    folders.clear()
                for name in names:
                    if name.endswith(_SUFFIXES):
                        index.setdefault(name, set()).add(os.path.join(folder, name))
        return {name: sorted(paths) for name, paths in index.items()}

    @cached_property
    def _kernel_files(self) -> list[str]:
        return sorted(path for name, paths in self._by_name.items() if name.endswith(".cl") for path in paths)

    @cached_property
    def _packages(self) -> list[str]:
        return [
            entry.path
            for folder in _INSTALLED
            if os.path.isdir(folder)
            for entry in sorted(os.scandir(folder), key=lambda entry: entry.name, reverse=True)
            if entry.is_dir() and not _NOT_PACKAGES.fullmatch(entry.name)
        ]

    def locate(self, name: str, folder: str, opencl: bool) -> Found | None:
        """The header that a file in `folder` most likely means by a name."""
        if _C_LIBRARY.fullmatch(name):
            return None if opencl else Found(os.path.join(STAND_INS, "maplint-libc.h"), system=True)
        if (name, folder) not in self._answers:
            self._answers[name, folder] = self._in_project(name, folder)
        found = self._answers[name, folder]
        if found or opencl:
            return found
        if name not in self._installed:
            self._installed[name] = self._in_packages(name)
        return self._installed[name]

    def sibling(self, name: str, main: Text, read: set[Text]) -> Found | None:
        """The kernel file that defines a name. The files that were looked at are added to `read`."""
        wanted = os.fsencode(name)
        near = [path for path in self._kernel_files if _shared_depth(path, main.path) >= main.folder.count("/")]
        texts = [text for path in near if path != main.path and (text := self._files.get(path))]
        read.update(texts)
        for text in texts:
            if wanted in text.data and text not in self._defined:
                self._defined[text] = _top_level_names(text)
        paths = [text.path for text in texts if wanted in self._defined.get(text, ())]
        if not paths:
            return None
        path = self._nearest(paths, main.folder)
        return Found(path, f"`{name}` is taken from {os.path.basename(path)}, one of several files" * (len(paths) > 1))

    @staticmethod
    def _nearest(paths: list[str], folder: str) -> str:
        return min(paths, key=lambda path: (-_shared_depth(path, folder), path.count("/")))

    def _in_project(self, name: str, folder: str) -> Found | None:
        tail = "/" + re.sub(r"^(?:\.\.?/)+", "", os.path.normpath(name))
        paths = [path for path in self._by_name.get(os.path.basename(name), ()) if path.endswith(tail)]
        versions = {path: text.data for path in paths if '"' not in path and (text := self._files.get(path))}
        if not versions:
            return None
        path = self._nearest(list(versions), folder)
        descent = path.removesuffix(tail).split("/")[_shared_depth(path, folder) :]
        if len(set(versions.values())) > 1:
            return Found(path, f"`{name}` is one of several headers of that name")
        if len(descent) > 1 and descent[0] not in ("include", "inc"):
            return Found(path, f"`{name}` is taken from another part of the tree")
        return Found(path)

    def _in_packages(self, name: str) -> Found | None:
        if _GENERATED.fullmatch(name) or ".." in name:
            return None
        folders = [folder for folder in self._packages if os.path.isfile(os.path.join(folder, name))]
        stem = re.split(r"[/.]", name)[0].lower()
        named = [folder for folder in folders if stem in os.path.basename(folder).lower()]
        if not folders:
            return None
        folder = (named or folders)[0]
        return Found(os.path.join(folder, name), f"`{name}` is taken from {folder}" * (not named), system=True)
