"""Finds the files that a host puts in front of a kernel file, by the names that they define."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property

from maplint.frontend.includes.definitions import Definitions
from maplint.frontend.includes.proximity import shared_depth
from maplint.frontend.lex.files import Files, Text
from maplint.frontend.libclang.limits import MAX_SIBLING_BYTES
from maplint.frontend.recovery.assumptions import FoundFile
from maplint.project import paths
from maplint.project.discovery import ANY_HOST_FILE, ANY_KERNEL_FILE, FileIndex
from maplint.source import encode, suffixes

_MAX_CANDIDATES = 8  # a name that more files define is assumed to be private to each
_UNJOINED = 1 << 30  # in place of a distance in bytes


class Neighbours:
    """The files near kernel files. One for each process."""

    def __init__(self, index: FileIndex, files: Files) -> None:
        self._index = index
        self._files = files
        self.definitions = cache(Definitions)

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
        for name in sorted(wanted, key=lambda name: not wanted[name]):
            word = encode(name)
            if any(word in each.text.data and word in each.names for each in present):
                continue
            rivals = [each for each in self._near if each.offers(word) and each.text.path not in self._chosen]
            rivals = [each for each in rivals if each not in present and self._fits(each, wanted[name])]
            if 0 < len(rivals) <= _MAX_CANDIDATES:
                best = rivals[0] if len(rivals) == 1 else min(rivals, key=lambda each: self._rank(each, names))
                found.append(FoundFile(best.text.path, self._doubt(name, best, rivals)))
                present.append(self._chosen.setdefault(best.text.path, best))
        return tuple(self._in_order(found))

    def _fits(self, candidate: Definitions, is_code: bool) -> bool:
        """A number from the wrong file does more harm than an unknown one, so it needs more than its name."""
        if candidate.has_kernels and candidate.declared & self._neighbours.definitions(self._main).declared:
            return False  # it is another version of this file
        return is_code or self._is_at_hand(candidate, for_numbers=True) or self._distance(candidate) < _UNJOINED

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
        gaps = (
            abs(own - other)
            for host, places in self._hosts
            for other in _mentions(candidate.text, host, candidate.is_header)
            for own in places
        )
        return min(gaps, default=_UNJOINED)

    @cached_property
    def _near(self) -> list[Definitions]:
        self._searched.add(ANY_KERNEL_FILE)
        near = list(map(self._neighbours.definitions, self._neighbours.near(self._main, ANY_KERNEL_FILE)))
        self._read.update(each.text for each in near if each.text.path.endswith(suffixes.KERNEL_SOURCES))
        return near

    @cached_property
    def _hosts(self) -> list[tuple[Text, list[int]]]:
        """Those that name the main file, and where."""
        self._searched.add(ANY_HOST_FILE)
        hosts = self._neighbours.near(self._main, ANY_HOST_FILE)
        return [(host, places) for host in hosts if (places := list(_mentions(self._main, host)))]

    def _in_order(self, siblings: Iterable[FoundFile]) -> Iterator[FoundFile]:
        """Each after those that its code needs and, where it can be, after those that its directives mention."""
        rest = {each: self.definitions(each) for each in sorted(siblings)}

        def unmet(sibling: FoundFile) -> tuple[int, int]:
            own, later = rest[sibling], {name for each in rest.values() for name in each.names}
            return len(own.used & later), len(own.tested & later)

        while rest:
            yield (first := min(rest, key=unmet))
            del rest[first]


def _mentions(file: Text, host: Text, is_header: bool = False) -> Iterator[int]:
    """Where a host names a file: as `sum.cl`, or as `sum_cl`, the array that `xxd -i` and its like make of it.

    A host includes a header for its own use, so that does not count.
    """
    stem, _, ending = os.fsencode(os.path.basename(file.path)).rpartition(b".")
    if stem in host.data:
        for found in re.finditer(rb"(?<![\w-])%b[._]%b(?![^\W_])" % (re.escape(stem), re.escape(ending)), host.data):
            line = host.data[host.data.rfind(b"\n", 0, found.start()) + 1 : found.start()]
            if not (is_header and line.lstrip().startswith(b"#")):
                yield found.start()
