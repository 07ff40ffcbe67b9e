"""Fingerprints that tell which functions need no new analysis, after an edit or in another variant."""

import re
from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from hashlib import blake2b
from itertools import chain, pairwise
from typing import NamedTuple

from maplint.frontend.lex.files import FUNCTION_HEAD, Text
from maplint.frontend.lex.macros import Macros, names_in_function
from maplint.frontend.libclang.translation_unit import Span, TranslationUnit
from maplint.frontend.recovery.unbalanced_bodies import is_balanced
from maplint.source import encode
from maplint.traversal import reachable

_BLANK_LINES = re.compile(rb"\n\s*\n")
_PASSES_POSITION = re.compile(rb"\b(\w+)\s*\([^()]*\b__FILE__\s*,\s*__LINE__(?=\s*[,)])")


class Reads(NamedTuple):
    """What an analysis has asked about functions."""

    bodies: frozenset[str] = frozenset()
    sizes: frozenset[str] = frozenset()  # whether they are brief


def _digest(parts: Sequence[bytes]) -> bytes:
    return blake2b(b"".join([len(part).to_bytes(8) + part for part in parts]), digest_size=16).digest()


def _without_comments(text: Text, start: int, end: int) -> bytes:
    """Those that are addressed to maplint stay."""
    cuts = [each for each in text.comments_in(start, end) if b"maplint" not in text.data[each[0] : each[1]]]
    edges = [start, *chain(*cuts), end]
    return b" ".join(text.data[first:last] for first, last in zip(edges[::2], edges[1::2], strict=True))


def _dead_functions(text: Text, skipped: Iterable[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """Those that start on a line without indentation, and end with such a brace."""
    code = text.statements
    for start, end in skipped:
        while head := FUNCTION_HEAD.search(code, start, end):
            start, line = code.find(b"\n}", head.end(), end) + 2, code.rfind(b"\n", 0, head.start()) + 1
            if start < head.end():
                break
            if code[line : line + 1].strip() and is_balanced(code[head.end() - 1 : start]):
                yield head.start(), start


class Fingerprints:
    """`definitions` are the project's functions by name. `setting` is all that is not in a file of the project."""

    def __init__(
        self,
        translation: TranslationUnit,
        definitions: Sequence[tuple[bytes, Span]],
        macros: Macros,
        setting: Sequence[bytes],
    ) -> None:
        self._translation, self._main = translation, translation.main
        self._macros = macros
        self._setting = setting
        self.spans: dict[bytes, list[Span]] = {}
        for name, span in definitions:
            self.spans.setdefault(name, []).append(span)
        self._pasting = macros.pasting(self.spans)
        self._own: dict[bytes, tuple[bytes, set[bytes]]] = {}
        self._digests: dict[tuple[str, Reads], bytes] = {}
        self._live_texts: dict[Span, bytes] = {}

    def of(self, function: str, reads: Reads) -> bytes:
        if (function, reads) not in self._digests:
            bodies, sizes = (sorted(map(encode, each)) for each in ({function, *reads.bodies}, reads.sizes))
            own = (self._read(each)[0] + self._users.get(each, b"") for each in bodies)
            brief = (each for each in sizes if any(span.brief for span in self.spans.get(each, ())))
            self._digests[function, reads] = _digest([self._context, encode(function), *own, *brief])
        return self._digests[function, reads]

    def as_compiled(self, name: bytes) -> bytes:
        """Of the live text of a function and its callees, and of the macros in force there. Variants share it."""
        functions = sorted(reachable([name], lambda each: self._read(each)[1]))
        spans = (span for each in functions for span in self.spans.get(each, ()))
        return _digest([name, *(self._live(span) for span in spans)])

    def _live(self, span: Span) -> bytes:
        if span not in self._live_texts:
            (text, start, end), translation = span, self._translation
            lines = text.directives_in(start, end)
            cuts = pairwise([start, *(line.end for line in lines), end])
            live = [text.statements[first:last] for first, last in cuts if translation.is_live_in(span, first + 1)]
            lines = [line for line in lines if translation.is_live_in(span, line.start)]
            live += (text.code[line.start : line.end] for line in lines if line.word == b"pragma")
            if any(line.word == b"include" for line in lines):
                live += self._setting
            names = sorted(self._macros.reached(b" ".join(live)))
            macros = (macro for each in names for macro in self._macros.defines(each))
            live += (each.name + b" " + each.body for each in macros if translation.is_live(each.text, each.start))
            self._live_texts[span] = _digest(live)
        return self._live_texts[span]

    @cached_property
    def _users(self) -> dict[bytes, bytes]:
        """For each function, the names of those in the main file that may call it."""
        users: dict[bytes, bytes] = {}
        for name in sorted(self.spans):
            for callee in self._read(name)[1] if self.spans[name][0].text is self._main else ():
                users[callee] = b"%b %b" % (users.get(callee, b""), name)
        return users

    def _read(self, name: bytes) -> tuple[bytes, set[bytes]]:
        """The digest of a function's own lines, and the functions that it may call."""
        if name not in self._own:
            parts: list[bytes] = []
            names: set[bytes] = set()
            for text, start, end in self.spans.get(name, ()):
                parts.append(text.source.data[text.data.rfind(b"\n", 0, start) + 1 : end])
                names |= self._macros.reached(text.code[start:end], names_in_function)
                if b"__LINE__" in names and self._may_compute_with_line(text.code[start:end], names):
                    parts.append(b"%d" % text.source.position(start)[0])
            pastes = not names.isdisjoint(self._pasting)
            self._own[name] = _digest(parts), set(self.spans) if pastes else names & self.spans.keys()
        return self._own[name]

    def _may_compute_with_line(self, code: bytes, names: set[bytes]) -> bool:
        """A position that only goes to a function with no body, as in `assert`, has no effect on any result."""

        def unless_opaque(call: re.Match[bytes]) -> bytes:
            return call[0] if call[1] in self.spans or self._macros.defines(call[1]) else b""

        texts = (code, *(macro.body for name in names for macro in self._macros.defines(name)))
        return any(b"__LINE__" in _PASSES_POSITION.sub(unless_opaque, each) for each in texts if b"__LINE__" in each)

    @cached_property
    def _context(self) -> bytes:
        """Everything outside the bodies of the main file's functions, dead ones too, and the directives inside them."""
        main = self._main
        live = ((span.start, span.end) for spans in self.spans.values() for span in spans if span.text is main)
        bodies = sorted([*live, *_dead_functions(main, self._translation.skipped_ranges(main))])
        outside, start = [], 0
        for first, last in bodies:
            brace = main.statements.find(b"{", first, last)
            if brace >= start:
                outside.append(_without_comments(main, start, brace))
                start = last
        outside.append(_without_comments(main, start, len(main.data)))
        starts = [first for first, _ in bodies]
        directives = [
            b"%d %b" % (bisect(starts, line.start), main.data[line.start : line.end])
            for line in main.directives
            if line.word != b"pragma" or b"threadprivate" in main.code[line.start : line.end]
        ]
        headers = [text.digest for text in self._macros.project if text is not main]
        return _digest([*self._setting, *headers, *directives, *(_BLANK_LINES.sub(b"\n", part) for part in outside)])
