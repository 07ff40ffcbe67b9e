"""Which files a run reads, and an index of those that it may include."""

import os
import stat
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property
from typing import NamedTuple

from maplint.project import paths, templates
from maplint.project.errors import UsageError, blame
from maplint.project.patterns import Pattern
from maplint.project.workspace import Workspace
from maplint.source import suffixes
from maplint.source.hosts import may_hold_kernel

SUFFIXES = (*suffixes.SOURCES, *suffixes.HEADERS)
LINTED = (*SUFFIXES, *suffixes.HOSTS_ONLY)
KINDS = "a C, OpenCL, C++ or Python file"
# Each stands for the files of a kind near a kernel file: those that a host may put in front of it, and the hosts.
ANY_KERNEL_FILE, ANY_HOST_FILE = "*.cl", "*.c"
ENDINGS = {
    ANY_KERNEL_FILE: (*suffixes.OPENCL, ".h", ".hpp"),
    ANY_HOST_FILE: (".c", ".cc", ".cpp", ".cxx", ".h", ".hpp", ".py"),
}
_MAX_NEAR = {ANY_KERNEL_FILE: 500, ANY_HOST_FILE: 2000}
_INCLUDABLE = (*SUFFIXES, ".hpp", ".inc", ".inl", ".def", ".tbl", *templates.ENDINGS)
_NEVER_SOURCE = ("node_modules", "__pycache__")

OnError = Callable[[str, OSError], None]


class Sources(NamedTuple):
    names: dict[str, str]  # the real paths, sorted, each with the user's name for it
    linked: frozenset[str] = frozenset()  # those to which only a link in a folder leads


class FileIndex:
    """The files under some folders that an `#include` may name, git-ignored ones too. It is built on first use."""

    def __init__(self, *roots: str) -> None:
        self._roots = [os.path.abspath(root) for root in roots]
        self.near = cache(self._near)

    def named(self, name: str) -> list[str]:
        """The files of a name, and the templates for it."""
        return self.by_name.get(name, [])

    @cached_property
    def by_name(self) -> dict[str, list[str]]:
        index: dict[str, set[str]] = {}
        for folder, names in self._folders.items():
            for name in names:
                if name.endswith(_INCLUDABLE):
                    index.setdefault(templates.product(name), set()).add(os.path.join(folder, name))
        return {name: sorted(found) for name, found in index.items()}

    def _near(self, kind: str, folder: str) -> list[str]:
        """The nearest first. Hosts and OpenCL files may lie anywhere, but a header must be close."""
        found: list[str] = []
        for each in sorted(self._folders, key=lambda each: (-len(os.path.commonpath([each, folder])), each)):
            endings = ENDINGS[kind] if kind == ANY_HOST_FILE or is_close(each, folder) else suffixes.OPENCL
            found += (os.path.join(each, name) for name in sorted(self._folders[each]) if name.endswith(endings))
        return found[: _MAX_NEAR[kind]]

    @cached_property
    def _folders(self) -> dict[str, list[str]]:
        """With the names of their files. No `#include` can hold a quotation mark."""
        listed = {}
        for root in self._roots:
            for folder, folders, names in os.walk(root):
                is_environment = "pyvenv.cfg" in names and folder != root
                folders[:] = [name for name in folders if not is_environment and not _is_never_source(name)]
                if '"' not in folder:
                    listed[folder] = [name for name in names if '"' not in name]
        return listed


def is_close(folder: str, to: str) -> bool:
    """Whether a folder lies under another's parent, or above that."""
    parent = os.path.dirname(to)
    return paths.within(folder, parent) or paths.within(parent, folder)


def is_header(path: str) -> bool:
    return not path.endswith(suffixes.SOURCES)


def _is_never_source(name: str) -> bool:
    return name.startswith(".") or name in _NEVER_SOURCE


def discover(targets: Iterable[str], workspace: Workspace) -> Sources:
    """The sources among and under the targets. What cannot be linted goes to the workspace's errors."""
    errors = workspace.problems.errors

    def unreadable(path: str, error: OSError) -> None:
        errors.add(f"{paths.relative(path)}: {error.strerror}")

    direct: dict[str, str] = {}
    linked: dict[str, str] = {}
    for target in targets:
        real, known = os.path.realpath(target), os.path.abspath(target)
        with blame(target):
            try:
                is_folder = stat.S_ISDIR(os.stat(target).st_mode)
            except PermissionError as error:
                unreadable(known, error)
                continue
        if is_forced_out(real, workspace):
            continue
        if not is_folder and not real.endswith(LINTED):
            errors.add(f"{target}: not linted, since it is not {KINDS}")
            continue
        for path in filter(_may_matter, walk(real, workspace, unreadable, LINTED)) if is_folder else [real]:
            name = os.path.normpath(f"{known}/{path[len(real) :]}")
            if os.path.islink(path):
                linked.setdefault(os.path.realpath(path), name)
            elif name == path or path not in direct:
                direct[path] = name
    return Sources(dict(sorted((linked | direct).items())), frozenset(linked.keys() - direct.keys()))


def _may_matter(path: str) -> bool:
    try:
        return not path.endswith(suffixes.HOSTS_ONLY) or may_hold_kernel(path, paths.read(path))
    except OSError:
        return True  # so that a job reports it


def is_forced_out(path: str, workspace: Workspace) -> bool:
    return workspace.settings(path).force_exclude and workspace.excluded(path, os.path.isdir(path))


def walk(
    top: str, workspace: Workspace, on_error: OnError | None = None, endings: tuple[str, ...] = SUFFIXES
) -> Iterator[str]:
    """The sources under a folder. Links to folders are not followed.

    Without `on_error` it only looks around, and passes over a folder that cannot be listed or has broken settings.
    """
    matcher, gitignore = workspace.matcher, workspace.gitignore
    outer = gitignore.patterns_above(top)
    inherited = workspace.folder_settings(top).exclude
    # A folder that was asked for by name is wanted, though git ignores it.
    pending: list[tuple[str, tuple[Pattern, ...], bool]] = [
        (top, () if matcher.covers(outer, top, True) else outer, False)
    ]
    while pending:
        folder, ignores, all_ignored = pending.pop()
        try:
            with os.scandir(folder) as scan:
                entries = {entry.name: entry for entry in scan}
        except OSError as error:
            if on_error:
                on_error(folder, error)
            continue
        if "pyvenv.cfg" in entries and folder != top:
            continue
        if ".git" in entries:  # what an outer repository ignores does not reach into this one
            ignores, all_ignored = (), False
        if ".git" in entries or ".gitignore" in entries:
            ignores += gitignore.patterns_in(folder)
        try:
            excluded = workspace.folder_settings(folder).exclude
        except UsageError:
            if on_error:
                raise
            continue
        for name, entry in sorted(entries.items()):
            is_folder = entry.is_dir(follow_symlinks=False)
            if not (is_folder or name.endswith(endings)) or _is_never_source(name) or name == "CMakeFiles":
                continue
            if matcher.picks(excluded, entry.path, is_folder) or matcher.picks(inherited, entry.path, is_folder):
                continue
            ignored = all_ignored or matcher.picks(ignores, entry.path, is_folder)
            if ignored and not gitignore.is_tracked(entry.path):
                continue
            if is_folder:
                pending.append((entry.path, ignores, ignored))
            elif _may_be_file(entry):
                yield entry.path


def _may_be_file(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_file()
    except OSError as error:  # a circular link has no code behind it, but one to a locked folder may
        return isinstance(error, PermissionError)
