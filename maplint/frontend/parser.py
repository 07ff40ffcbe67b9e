"""The entry point of the front end: a `Parser` opens a file as a `Unit` of functions."""

import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from types import MappingProxyType

from maplint.frontend.includes.include_graph import IncludeGraph, IncludeResolver
from maplint.frontend.includes.search import HeaderSearch
from maplint.frontend.lex.files import Files
from maplint.frontend.libclang.command_line import Command
from maplint.frontend.libclang.limits import RECURSION_LIMIT, check_text
from maplint.frontend.recovery.driver import Parse
from maplint.frontend.reuse.last_version import Needed
from maplint.frontend.reuse.modules import Modules
from maplint.frontend.reuse.precompiled import PchCache
from maplint.frontend.unit import ParsedUnit, Unit
from maplint.source import Source

_Key = tuple[str, tuple[str, ...]]  # a file, and the flags of one of its builds
_NOTHING: Mapping[str, bytes] = MappingProxyType({})


class Parser:
    """One for each process. What it keeps between files makes them quicker to open, and changes no result.

    `roots` are the folders that are searched for missing headers. `scratch` is a folder for precompiled headers
    and modules, which the caller removes.
    """

    def __init__(self, roots: Sequence[str], scratch: str | None) -> None:
        sys.setrecursionlimit(max(sys.getrecursionlimit(), RECURSION_LIMIT))
        self._roots = roots
        self._files = Files()
        self._headers = HeaderSearch(roots, self._files)
        self._store = PchCache(scratch, self._files) if scratch else None
        self._modules = Modules(scratch) if scratch and sys.platform == "linux" else None
        self._resolver = IncludeResolver(self._files)
        self._kept: dict[_Key, tuple[object, Parse]] = {}

    @contextmanager
    def open(
        self,
        path: str,
        flags: Sequence[str],
        unsaved: Mapping[str, bytes] = _NOTHING,
        keep: bool = False,
        always: bool = False,
        only: str | None = None,
        needed: Needed | None = None,
    ) -> Iterator[Unit]:
        """A file whose text shows that it has no loop and no kernel is not parsed, unless `always` or `keep` is set.

        `keep` makes the next opening of the path faster, until it is released. With it, `only` leaves out the functions
        of other headers, and `needed` lets the parse leave out bodies: to read one of those raises `BodyLeftOut`.
        Raises `OSError` for a file that cannot be read, and `Unreadable` for one that cannot be parsed.
        """
        path = os.path.abspath(path)
        self._files.refresh(unsaved)
        main = self._files.read(path)
        check_text(main.source.data)
        key = path, tuple(flags)
        request = ([each[:2] for each in main.includes], main.opening) if keep else None
        if keep and (key not in self._kept or self._kept[key][0] != request):
            self.release(*key)
            self._headers = HeaderSearch(
                self._roots, self._files
            )  # an editor may run for longer than the file index stays valid
        resolver = IncludeResolver(self._files) if keep else self._resolver
        graph = IncludeGraph(main, Command(main, flags), self._files, self._headers, resolver)
        if keep:
            parse = self._kept_parse(key, graph, request, needed)
            unit = ParsedUnit(graph, parse, only)
            parse.last = unit.as_last_version()
            yield unit
            return
        try:
            if not always and not graph.needs_parse():
                yield Unit(graph, [*graph.project, *graph.looping], graph.searched)
                return
            parse = Parse(graph, self._files, self._headers, self._store, self._modules)
            try:
                yield ParsedUnit(graph, parse)
            finally:
                parse.translation.close()
        finally:
            if path.endswith(".c"):
                self._files.forget(path)

    @contextmanager
    def holding(self, source: Source) -> Iterator[None]:
        """Meanwhile an unsaved file with its path and bytes takes its places from this source."""
        self._files.put(source)
        try:
            yield
        finally:
            self._files.forget(source.path)

    def release(self, path: str, flags: tuple[str, ...] = ()) -> None:
        """Free what `keep` has kept of a file."""
        if kept := self._kept.pop((os.path.abspath(path), flags), None):
            kept[1].translation.close()

    def _kept_parse(self, key: _Key, graph: IncludeGraph, request: object, needed: Needed | None) -> Parse:
        if key not in self._kept or not self._kept[key][1].update(graph, needed):
            self.release(*key)
            self._kept[key] = (request, Parse(graph, self._files, self._headers, keep=True))
        return self._kept[key][1]
