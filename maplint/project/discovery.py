"""Which files a run reads."""

import os
from collections.abc import Iterable, Iterator

from maplint.project import paths, patterns
from maplint.project.errors import blame
from maplint.project.patterns import Pattern
from maplint.project.workspace import Workspace
from maplint.source import decode

SUFFIXES = (".c", ".h", ".cl")
_NEVER_SOURCE = ("node_modules", "CMakeFiles", "__pycache__")


def is_header(path: str) -> bool:
    return not path.endswith((".c", ".cl"))


def is_never_source(name: str) -> bool:
    return name.startswith(".") or name in _NEVER_SOURCE


def discover(targets: Iterable[str], workspace: Workspace) -> dict[str, str]:
    """The sources among and under the targets, sorted and each once. Each maps to the user's name for it."""
    found: dict[str, str] = {}
    for target in targets:
        with blame(target):
            os.stat(target)
        real, known = os.path.realpath(target), os.path.abspath(target)
        if is_forced_out(real, workspace):
            continue
        for path in walk(real, workspace) if os.path.isdir(real) else [real] if real.endswith(SUFFIXES) else []:
            name = os.path.normpath(f"{known}/{path[len(real) :]}")
            if os.path.islink(path):
                found.setdefault(os.path.realpath(path), name)
            elif name == path or path not in found:
                found[path] = name
    return dict(sorted(found.items()))


def is_forced_out(path: str, workspace: Workspace) -> bool:
    return workspace.settings(path).force_exclude and workspace.excluded(path, os.path.isdir(path))


def walk(top: str, workspace: Workspace, *, strict: bool = True, suffixes: tuple[str, ...] = SUFFIXES) -> Iterator[str]:
    """The sources under a folder. Links to folders are not followed. Unless strict, unreadable folders are passed."""
    outer = _ignored_above(top)
    # A folder that was asked for by name is wanted, though git ignores it.
    pending = [(top, () if patterns.covers(outer, top, True) else outer)]
    while pending:
        folder, ignored = pending.pop()
        if not strict and not os.access(folder, os.R_OK | os.X_OK):
            continue
        with blame(paths.relative(folder)), os.scandir(folder) as scan:
            entries = {entry.name: entry for entry in scan}
        if "pyvenv.cfg" in entries and folder != top:
            continue
        if ".git" in entries:  # what an outer repository ignores does not reach into this one
            ignored = _read_ignored(folder, ".git/info/exclude")
        if ".gitignore" in entries:
            ignored += _read_ignored(folder, ".gitignore")
        excluded = workspace.folder_settings(folder).exclude
        inherited = workspace.folder_settings(top).exclude
        for name, entry in sorted(entries.items()):
            is_folder = entry.is_dir(follow_symlinks=False)
            if not (is_folder or name.endswith(suffixes)) or is_never_source(name):
                continue
            if any(patterns.picks(each, entry.path, is_folder) for each in (ignored, excluded, inherited)):
                continue
            if is_folder:
                pending.append((entry.path, ignored))
            elif os.path.isfile(entry.path):
                yield entry.path


def is_ignored(path: str) -> bool:
    """Whether git ignores a file."""
    return patterns.covers(_ignored_above(path), path)


def _ignored_above(path: str) -> tuple[Pattern, ...]:
    if not (top := paths.repository(os.path.dirname(path))):
        return ()
    ignored = _read_ignored(top, ".git/info/exclude")
    for folder in reversed(list(paths.ancestors(os.path.dirname(path)))):
        if paths.within(folder, top):
            ignored += _read_ignored(folder, ".gitignore")
    return ignored


def _read_ignored(folder: str, name: str) -> tuple[Pattern, ...]:
    try:
        text = decode(paths.read(os.path.join(folder, name)))
    except OSError:  # git, too, goes on without it
        return ()
    return patterns.parse(text.removeprefix("\ufeff").splitlines(), folder)
