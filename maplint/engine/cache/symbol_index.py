"""Which files of a run may define or call some functions, going by their text alone."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from maplint.engine.cache.store import Cache, digest
from maplint.engine.contents import Contents
from maplint.project.discovery import is_header
from maplint.results import SummaryKey
from maplint.source import encode, suffixes

_PARAMETERS_AND_BODY = rb"\s*\((?:[^(){};]|\([^(){};]*\))*+\)(?:\s*\w[^(){};]*;)*+\s*\{"  # in the old style too
_TYPE = re.compile(rb"(?!\s*(?:return|else|do)\b)\s*\w[\w\s*]*")  # which stands before no call


class _Uses(NamedTuple):
    definers: Sequence[str]  # the sources that define a function, other than as `static`
    users: Sequence[str]  # the other files that name it, apart from headers that only declare it


class SymbolIndex:
    """`project` lists all the files of the project, of which `files` are those of the run."""

    def __init__(
        self,
        names: Sequence[str],
        files: Sequence[str],
        project: Callable[[], Iterable[str]],
        contents: Contents,
        cache: Cache,
    ) -> None:
        self._names, self._files, self._project = [*names, "main"], files, project
        self._contents, self._cache = contents, cache
        self._inside = self._search(files)

    def sources_for(self, key: SummaryKey) -> list[str]:
        """The files that can answer a question."""
        definers, users = self._inside[key.function]
        if key.kind in ("effects", "accesses"):
            return list(definers)
        return [path for path in users if not is_header(path)] if len(definers) == 1 else []

    def is_closed(self, name: str) -> bool:
        """Whether the run holds a whole program, so that its sources hold every call of a function."""
        definers, users = self._inside[name]
        if len(definers) != 1 or not self._inside["main"].definers or any(map(is_header, users)):
            return False
        return not any(self._outside[name])

    @cached_property
    def _outside(self) -> dict[str, _Uses]:
        return self._search(sorted(set(self._project()).difference(self._files)))

    def _search(self, files: Sequence[str]) -> dict[str, _Uses]:
        files = [path for path in files if not path.endswith((*suffixes.OPENCL, *suffixes.HOSTS_ONLY))]
        key = "symbols", self._names, digest(ascii([(path, self._contents.digest(path)) for path in files]).encode())
        if (rows := self._cache.get(key)) is None:
            rows = self._scan(files)
            self._cache.put(key, rows)
        return {name: _Uses(*row) for name, row in rows.items()}

    def _scan(self, files: Sequence[str]) -> dict[str, tuple[list[str], list[str]]]:
        from maplint.source.lexer import TokenStream  # a run from the cache does not need it

        rows: dict[str, tuple[list[str], list[str]]] = {name: ([], []) for name in self._names}
        for path in files:
            data = self._contents.read(path)
            tokens = TokenStream(data)
            for name, (definers, users) in ((name, row) for name, row in rows.items() if encode(name) in data):
                word = rb"%b(?<![\w$].{%d})" % (re.escape(encode(name)), len(encode(name)))
                code = tokens.statements
                uses = [each.start() for each in re.finditer(word + rb"(?![\w$])", tokens.code)]
                if is_header(path):
                    users += [path] * (len(uses) > _count_prototypes(word, code))
                elif any(not _is_static(code, each.start()) for each in re.finditer(word + _PARAMETERS_AND_BODY, code)):
                    definers.append(path)
                elif uses:
                    users.append(path)
        return rows


def _is_static(code: bytes, name: int) -> bool:
    return b"static" in _declaration_up_to(code, name).split()


def _count_prototypes(word: bytes, code: bytes) -> int:
    starts = (each.start() for each in re.finditer(word + rb"\s*\(", code))
    return sum(bool(_TYPE.fullmatch(_declaration_up_to(code, start))) for start in starts)


def _declaration_up_to(code: bytes, name: int) -> bytes:
    return code[max(code.rfind(each, 0, name) for each in (b";", b"{", b"}")) + 1 : name]
