"""The profiles and remarks of a run, matched with its sources.

A job is told only that there is a profile, so a new one is answered from the cache. The shares are added afterwards.
"""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cache
from typing import TypeVar

from maplint.engine.contents import Contents
from maplint.engine.feedback import profile_formats, records, remark_formats, shares, versions
from maplint.engine.feedback.file_names import FileNames
from maplint.engine.workers.jobs import Job
from maplint.project import discovery, paths
from maplint.project.settings import Settings
from maplint.project.workspace import Workspace
from maplint.results import FileResult, Lines, LoopOutline, Remark
from maplint.source import Source

_Part = TypeVar("_Part")


class Feedback:
    def __init__(self, settings: Settings, files: Collection[str], workspace: Workspace, contents: Contents) -> None:
        self._files, self._contents, self._notices = files, contents, workspace.problems.notices
        self._source = cache(lambda path: Source(path, contents.read(path)))  # as it was before any fix
        self._moved = cache(versions.moved_lines)
        roots = {workspace.root(path) for path in files}
        self._names = FileNames({*files, *(path for root in roots for path in discovery.walk(root, workspace))})
        self._unmeasured: set[str] = set()
        self._shares = self._read_profiles(settings.profile)
        self._remarks = self._read_remarks(settings.remarks)

    def job(self, job: Job) -> Job:
        """With the remarks on its file, and on those that it may include."""
        wanted = (path for path in self._remarks if path in (job.path, job.only) or discovery.is_header(path))
        remarks = tuple(each for path in sorted(wanted) for each in self._current_remarks(path))
        unmeasured = None if self._shares is None else tuple(sorted(self._unmeasured))
        return job._replace(remarks=remarks, unmeasured=unmeasured)

    def loop_shares(self, files: Iterable[FileResult]) -> dict[str, float]:
        """By the loops' keys."""
        loops = {
            key: LoopOutline(Lines(*lines), [Lines(*each) for each in callees])  # the cache keeps plain lists
            for file in files
            for function in file.functions
            for key, (lines, callees) in function.outlines.items()
        }
        current = shares.no_shares()
        for path, costs in (self._shares or {}).items():
            for line, share in costs.items():
                for each in (now := self._lines_now(path, line)):
                    current[path][each] += share / len(now)
        return {key: round(share, 6) for key, share in shares.loop_shares(loops, current).items()}

    def _read_profiles(self, names: Collection[str]) -> shares.LineShares | None:
        """None if they have nothing to say of the linted files."""
        matched, doubted = [], set[str]()
        for record, profile in records.read(names, profile_formats.parse):
            found, unusable = self._match(record, profile.files, versions.profile_mismatch)
            doubted |= unusable
            if profile.total:
                matched.append((profile, found))
        fitting = {path for _, found in matched for path in found.values()}
        self._unmeasured = doubted - fitting
        if fitting.isdisjoint(self._files):
            self._tell_if_foreign(names, doubted, "no code of the linted files ran; the estimate is used instead")
            return None
        return shares.line_shares(matched)

    def _read_remarks(self, names: Collection[str]) -> dict[str, list[Remark]]:
        by_file, doubted = defaultdict[str, list[Remark]](list), set[str]()
        for record, remarks in records.read(names, remark_formats.parse):
            by_name = defaultdict(list)
            for each in remarks:
                by_name[each.path].append(each)
            found, unusable = self._match(record, by_name, versions.remarks_mismatch)
            doubted |= unusable
            for name, path in found.items():
                by_file[path] += (each._replace(path=path) for each in by_name[name])
        if by_file.keys().isdisjoint(self._files):
            self._tell_if_foreign(names, doubted, "the vectorizer saw no loop of the linted files")
        return {path: list(dict.fromkeys(remarks)) for path, remarks in by_file.items()}

    def _match(
        self, record: str, parts: Mapping[str, _Part], mismatch: Callable[[_Part, Source], str | None]
    ) -> tuple[dict[str, str], set[str]]:
        """The file for each name in a record, and the files that it names and does not fit."""
        found, unusable, title = {}, set[str](), paths.relative(record)
        for name, files in self._names.resolve(parts, os.path.dirname(record)).items():
            signs = {path: mismatch(parts[name], self._source(path)) for path in files}
            fitting = [path for path in files if not signs[path]]
            if len(fitting) == 1:
                found[name] = fitting[0]
                continue
            unusable.update(doubted := fitting or files)
            if any(path in self._files or discovery.is_header(path) for path in doubted):
                listed = " or ".join(map(paths.relative, doubted))
                why = f"`{name}` may be {listed}, so it is not used there; record full paths"
                if not fitting:
                    why = f"made from another version of {listed} ({signs[files[0]]}), so it is not used there"
                self._notices.add(f"{title}: {why}")
        return found, unusable

    def _tell_if_foreign(self, names: Collection[str], doubted: set[str], what: str) -> None:
        if names and doubted.isdisjoint(self._files):
            listed = ", ".join(map(paths.relative, names))
            self._notices.add(f"{listed}: it seems to be of other sources, since by it {what}")

    def _lines_now(self, path: str, line: int) -> range:
        if path not in self._contents.unsaved:
            return range(line, line + 1)
        return self._moved(self._source(path).data, self._contents.read(path)).get(line, range(0))

    def _current_remarks(self, path: str) -> list[Remark]:
        """After a fix, a loop that was vectorized still is. One that was not may be now."""
        if path not in self._contents.unsaved or self._contents.read(path) == self._source(path).data:
            return self._remarks[path]
        moved = ((each, self._lines_now(path, each.line)) for each in self._remarks[path] if each.vectorized)
        return [each._replace(line=lines[0]) for each, lines in moved if len(lines) == 1]
