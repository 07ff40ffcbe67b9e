"""Finds the files that a host puts in front of a kernel file, by the names that they define."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import permutations

from maplint.frontend.includes.definitions import Definitions
from maplint.frontend.includes.mentions import Mention, mentions
from maplint.frontend.includes.proximity import shared_depth
from maplint.frontend.lex.files import Files, Text
from maplint.frontend.libclang.limits import MAX_SIBLING_BYTES
from maplint.frontend.recovery.assumptions import FoundFile
from maplint.project import paths
from maplint.project.discovery import ANY_HOST_FILE, ANY_KERNEL_FILE, FileIndex, is_close
from maplint.source import decode, encode, suffixes

_MAX_CANDIDATES = 8  # a name that more files define is assumed to be private to each
_UNJOINED = 1 << 30  # in place of a distance in bytes


class Neighbours:
    """The files near kernel files. One for each process."""

    def __init__(self, index: FileIndex, files: Files) -> None:
        self._index = index
        self._files = files
        self.definitions = cache(Definitions)
        self.mentions = cache(mentions)

    def near(self, main: Text, kind: str) -> list[Text]:
        texts = map(self._files.get, self._index.near(kind, main.folder))
        return [text for text in texts if text and text.path != main.path and len(text.data) <= MAX_SIBLING_BYTES]


class Siblings:
    """Chooses those of one file. What the choice depends on is added to `searched` and `read`."""

    def __init__(self, main: Text, neighbours: Neighbours, searched: set[str], read: set[Text]) -> None:
        self._main = main
        self._neighbours = neighbours
        self._searched = searched
        self._read = read
        self._chosen: dict[str, Definitions] = {}  # retracted ones too
        self._distances: dict[Definitions, int] = {}

    def definitions(self, sibling: FoundFile) -> Definitions:
        return self._chosen[sibling.path]

    def extended(
        self, siblings: Sequence[FoundFile], wanted: Mapping[str, bool], project: Collection[Text]
    ) -> tuple[FoundFile, ...]:
        """Some siblings and those that define the wanted names, in an order that compiles.

        `wanted` says of each name whether it is a type or a function. `project` holds the files that were parsed.
        """
        found, present = list(siblings), list(map(self._neighbours.definitions, project))
        names = set(map(encode, wanted))
        pending = [(name, self._near) for name in sorted(wanted, key=lambda name: not wanted[name])]
        for name, candidates in pending:
            word = encode(name)
            rivals = [each for each in candidates if each.offers(word) and each.text.path not in self._chosen]
            if not rivals or any(word in each.text.data and word in each.names for each in present):
                continue
            rivals = [each for each in rivals if each not in present and self._fits(each, wanted.get(name, True))]
            if 0 < len(rivals) <= _MAX_CANDIDATES:
                best = rivals[0] if len(rivals) == 1 else min(rivals, key=lambda each: self._rank(each, names))
                found.append(FoundFile(best.text.path, self._doubt(name, best, rivals)))
                present.append(self._chosen.setdefault(best.text.path, best))
                # What it lacks in turn would take a parse for each link of the chain.
                for lacked in sorted(((best.used | best.tested) & self._joined.keys()) - names):
                    if suppliers := [each for each in self._joined[lacked] if best.takes({lacked}, each)]:
                        names.add(lacked)
                        pending.append((decode(lacked), suppliers))
        return tuple(self._in_order(found))

    def _fits(self, candidate: Definitions, is_code: bool) -> bool:
        """A number from the wrong file does more harm than an unknown one, so it needs more than its name."""
        if candidate.has_kernels and candidate.declared & self._neighbours.definitions(self._main).declared:
            return False  # it is another version of this file
        if is_code and is_close(candidate.text.folder, self._main.folder):
            return True
        return self._is_at_hand(candidate, for_numbers=True) or self._distance(candidate) < _UNJOINED

    def _is_at_hand(self, candidate: Definitions, *, for_numbers: bool = False) -> bool:
        """Whether it is an OpenCL file in the same folder, in one above it or in one below it."""
        folders = self._main.folder, candidate.text.folder
        is_related = paths.within(*folders) or paths.within(*reversed(folders))
        return is_related and not candidate.is_header and not (for_numbers and candidate.has_kernels)

    def _rank(self, candidate: Definitions, wanted: set[bytes]) -> tuple[int, bool, int, int, bool]:
        depth = shared_depth(candidate.text.path, self._main.folder)
        supplied = len(wanted & candidate.names)
        return self._distance(candidate), candidate.has_kernels, -depth, -supplied, candidate.is_header

    def _doubt(self, name: str, best: Definitions, rivals: Sequence[Definitions]) -> str:
        origin = f"`{name}` is taken from {os.path.basename(best.text.path)}"
        if any(each.text.data != best.text.data for each in rivals):
            return f"{origin}, one of several files"
        if self._is_at_hand(best) or self._distance(best) < _UNJOINED:
            return ""
        return f"{origin}, which no host is seen to put in front"

    def _distance(self, candidate: Definitions) -> int:
        """How close together some host names the two files."""
        if candidate not in self._distances:
            gaps = (
                abs(own.offset - other.offset)
                for host, mentions in self._hosts
                for other in self._neighbours.mentions(candidate.text, host)
                for own in mentions
                if own.form == other.form
            )
            self._distances[candidate] = min(gaps, default=_UNJOINED)
        return self._distances[candidate]

    @cached_property
    def _near(self) -> list[Definitions]:
        self._searched.add(ANY_KERNEL_FILE)
        near = list(map(self._neighbours.definitions, self._neighbours.near(self._main, ANY_KERNEL_FILE)))
        self._read.update(each.text for each in near if each.text.path.endswith(suffixes.KERNEL_SOURCES))
        return near

    @cached_property
    def _joined(self) -> dict[bytes, list[Definitions]]:
        """The OpenCL files with no kernel that a host joins to the main one, by the names that they define."""
        index: dict[bytes, list[Definitions]] = {}
        for each in self._near if self._hosts else ():
            is_joined = not each.is_header and self._distance(each) < _UNJOINED
            if is_joined and not each.has_kernels and not each.emulates_opencl:
                for name in each.names:
                    index.setdefault(name, []).append(each)
        return index

    @cached_property
    def _hosts(self) -> list[tuple[Text, list[Mention]]]:
        """Those that name the main file, and where."""
        self._searched.add(ANY_HOST_FILE)
        hosts = self._neighbours.near(self._main, ANY_HOST_FILE)
        return [(host, places) for host in hosts if (places := self._neighbours.mentions(self._main, host))]

    def _in_order(self, siblings: Iterable[FoundFile]) -> Iterator[FoundFile]:
        """Each after those that its code needs and, where it can be, after those that its directives mention."""
        rest = {each: self.definitions(each) for each in sorted(siblings)}
        used = {(a, b): len(rest[a].takes(rest[a].used, rest[b])) for a, b in permutations(rest, 2)}
        tested = {(a, b): len(rest[a].takes(rest[a].tested, rest[b])) for a, b in permutations(rest, 2)}
        unmet = {a: [sum(needs.get((a, b), 0) for b in rest) for needs in (used, tested)] for a in rest}
        while unmet:
            yield (first := min(unmet, key=unmet.__getitem__))
            del unmet[first]
            for each, counts in unmet.items():
                counts[:] = counts[0] - used[each, first], counts[1] - tested[each, first]
