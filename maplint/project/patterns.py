"""Patterns of paths, written as in a .gitignore file.

The libraries for this take longer to import and to compile their patterns than a whole run from the cache does.
"""

import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from maplint.project.paths import within


class Pattern(NamedTuple):
    base: str  # the folder that it speaks of
    parts: tuple[str, ...]  # one glob for each name in a path, or `**`
    ending: str  # every match ends so: a quick way to say no
    folders_only: bool
    negated: bool

    def matches(self, path: str, is_folder: bool) -> bool:
        if (self.folders_only and not is_folder) or path == self.base or not within(path, self.base):
            return False
        names = path[len(self.base) :].lstrip("/").split("/")
        used = {0}  # how many names the parts so far can have matched
        for part in self.parts:
            if part == "**":
                used = set(range(min(used), len(names) + 1))
            elif not (used := {n + 1 for n in used if n < len(names) and fnmatchcase(names[n], part)}):
                return False
        return len(names) in used


def parse(lines: Iterable[str], base: str) -> tuple[Pattern, ...]:
    return tuple(_pattern(line, base) for line in lines if line.strip() and not line.startswith("#"))


def _pattern(line: str, base: str) -> Pattern:
    text = line.rstrip(" ")
    if text.endswith("\\") and text != line:
        text += " "
    body = text.removeprefix("!").removesuffix("/")
    glob = re.sub(r"\\([*?[])|\\(.)", lambda found: found[2] or f"[{found[1]}]", body).replace("[^", "[!")
    parts = glob.removeprefix("/").split("/") if "/" in glob else ["**", glob]
    if parts[-1] == "**":  # all that is inside a folder, and not the folder itself
        parts.append("*")
    ending = re.split(r"[*?\]]", parts[-1])[-1]
    return Pattern(base, tuple(parts), ending, text.endswith("/"), text.startswith("!"))


def picks(patterns: Sequence[Pattern], path: str, is_folder: bool) -> bool:
    """Whether the last pattern that matches this very path is not negated."""
    for pattern in reversed(patterns):
        if path.endswith(pattern.ending) and pattern.matches(path, is_folder):
            return not pattern.negated
    return False


def covers(patterns: Sequence[Pattern], path: str, is_folder: bool = False) -> bool:
    """Whether the patterns pick the path, or a folder above it."""
    while patterns and path:
        if picks(patterns, path, is_folder):
            return True
        path, is_folder = path.rpartition("/")[0], True
    return False
