"""Precompiled headers, shared by the files that open with the same includes.

A file reads the same with one as without. Each is built after those of the file's guesses that its headers name, and
keeps their errors. None is made of includes that end inside a declaration, or that define a function which cannot be
found again.
"""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from maplint.frontend.ast.locations import Places
from maplint.frontend.includes.include_graph import IncludeGraph
from maplint.frontend.lex.files import Files, Text
from maplint.frontend.libclang import bindings as clang
from maplint.frontend.libclang.command_line import Command
from maplint.frontend.libclang.diagnostics import MISSING_HEADER, is_error_directive
from maplint.frontend.libclang.limits import Unreadable
from maplint.frontend.libclang.translation_unit import AS_HEADER, Diagnostic, Position, Preamble, Span, TranslationUnit
from maplint.frontend.recovery.assumptions import FORWARDS, PRECOMPILED_PRELUDE, VIRTUAL, PreludeLine, joined
from maplint.frontend.reuse import intrinsics
from maplint.source import encode
from maplint.traversal import reachable

_MAX_HEADERS = 64
_BREAK_EVEN = 1_000_000  # bytes of headers, to be parsed in the files with one opening before it is precompiled
_OPENING_LINE = re.compile(rb'\s*#\s*(?:include\s*(?:<[^>\n]*>|"[^"\n]*")|(define)[ \t]+\w+[ \t]*\w*)[ \t\r]*$', re.M)

_END = b"typedef int maplint_opening_end;"  # a broken declaration that runs on would swallow it

_Opening = tuple[tuple[str, ...], str, tuple[bytes, ...]]  # the arguments, the folder if it matters, and the lines
_Key = tuple[_Opening, tuple[PreludeLine, ...]]


class Precompiled(NamedTuple):
    path: str
    opening: Text
    prelude: Sequence[PreludeLine]  # the guesses that it was built after
    texts: list[Text]
    project: list[Text]  # those of them that are not the system's
    forwarders: dict[str, bytes | None]  # those that it was built through, or lacked
    preamble: Preamble
    functions: list[tuple[Span, Position]]  # those that the project defines, each with its name

    @property
    def arguments(self) -> list[str]:
        # Clang's own check goes by sizes and times. The project's headers are compared here.
        return ["-include-pch", self.path, "-Xclang", "-fno-validate-pch"]

    def attach_to(self, translation: TranslationUnit) -> None:
        """Tells a parse what libclang does not list of its precompiled header."""
        translation.borrowed += self.texts
        translation.unlisted = self.functions
        diagnostics = [self._as_seen_from(translation.main, each) for each in self.preamble.diagnostics]
        translation.earlier = self.preamble._replace(diagnostics=diagnostics)

    def _as_seen_from(self, main: Text, item: Diagnostic) -> Diagnostic:
        """A header that the opening misses is missed at the file's own `#include`."""
        if item.at.text is not self.opening or not item.error:
            return item
        include = main.includes[sum(each.start < item.at.offset for each in self.opening.includes) - 1]
        at = Position(main, main.data.index(b'"' if include.quoted else b"<", include.start))
        return item._replace(at=at, written=at)


def hides_broken_code(translation: TranslationUnit) -> bool:
    """Whether an error may have broken declarations that libclang does not list. Only a last parse needs those."""
    errors = (each for each in translation.earlier.diagnostics if each.error)
    return not all(MISSING_HEADER.match(each.message) or is_error_directive(each) for each in errors)


class _Mentions:
    """The names that the headers of one opening may use, under any of the guesses that it was built after."""

    def __init__(self) -> None:
        self._texts: set[Text] = set()
        self._messages = ""  # a name that `##` forms shows only in the error about it
        self._known: dict[str, bool] = {"": True}

    def add(self, translation: TranslationUnit) -> None:
        self._texts.update(translation.texts)
        self._messages += " ".join(each.message for each in translation.diagnostics)
        self._known = {"": True}

    def needed(self, prelude: Sequence[PreludeLine]) -> tuple[PreludeLine, ...]:
        """The lines that must come before the headers. The others mean the same after them."""
        for name in {line.name for line in prelude} - self._known.keys():
            word = encode(name)
            users = (text for text in self._texts if word in text.words and word in text.names)
            self._known[name] = name in self._messages or any(users)

        def used_by(user: PreludeLine) -> Iterator[PreludeLine]:
            return (line for line in prelude if line.name and line.name in user.text)

        needed = set(reachable([line for line in prelude if self._known[line.name]], used_by))
        return tuple(line for line in prelude if line in needed)


def _openings(graph: IncludeGraph, arguments: Sequence[str]) -> list[tuple[_Opening, int]]:
    """Each run of lines that a file opens with and that ends in an include, with where it ends."""
    main, found, lines, folder, end = graph.main, [], list[bytes](), "", 0
    while line := _OPENING_LINE.match(main.code, end):
        start, end = main.code.index(b"#", end), line.start() + len(line[0].rstrip())
        written = main.data[start:end]
        if line[1]:
            lines.append(b" ".join(written.split()))
            continue
        name = re.split(rb'["<>]', written)[-2]
        is_near = written.endswith(b'"') and graph.is_near(os.fsdecode(name))
        lines.append(b'#include "%b"' % name if is_near else b"#include <%b>" % name)
        folder = main.folder if is_near else folder
        found.append(((tuple(arguments), folder, tuple(lines)), end))
    return found


class PchCache:
    def __init__(self, folder: str, files: Files) -> None:
        self._folder = folder
        self._files = files
        self._spent = Counter[_Key]()
        self._built: dict[_Key, Precompiled | None] = {}
        self._mentions = defaultdict[_Opening, _Mentions](_Mentions)

    def find(
        self,
        graph: IncludeGraph,
        arguments: Sequence[str],
        overlay: Mapping[str, bytes],
        prelude: Sequence[PreludeLine],
    ) -> tuple[Precompiled, int] | None:
        """A header for the opening of a file, and how many bytes of the file it stands for."""
        keys = self._keys(graph, arguments, prelude)
        # The shortest opening serves the most files. A longer one is built only if much remains to parse.
        due = next((key for key in keys if key not in self._built and self._spent[key] >= _BREAK_EVEN), None)
        if due and len(self._built) < _MAX_HEADERS:
            self._built[due] = self._build(due, graph.command, overlay)
            self._spent = Counter({key: size for key, size in self._spent.items() if key[1] != due[1]})
            keys = self._keys(graph, arguments, prelude)  # it may have read a header that needs another guess
        for key, end in reversed(keys.items()):
            header = self._built.get(key)
            if header and self._fits(header, graph.main, overlay):
                return header, end
        return None

    def record_cost(
        self,
        graph: IncludeGraph,
        arguments: Sequence[str],
        prelude: Sequence[PreludeLine],
        translation: TranslationUnit,
    ) -> None:
        """Records how many bytes of headers a parse has read."""
        size = sum(len(text.data) for text in translation.parsed[1:])
        self._spent.update(dict.fromkeys(self._keys(graph, arguments, prelude), size))

    def _keys(self, graph: IncludeGraph, arguments: Sequence[str], prelude: Sequence[PreludeLine]) -> dict[_Key, int]:
        return {
            (opening, self._mentions[opening].needed(prelude) if prelude else ()): end
            for opening, end in _openings(graph, arguments)
        }

    def _fits(self, header: Precompiled, main: Text, overlay: Mapping[str, bytes]) -> bool:
        return (
            all(overlay.get(path) == data for path, data in header.forwarders.items())
            and all(text is not main and self._files.get(text.path) is text for text in header.project)
            and os.path.exists(header.path)
        )

    def _build(self, key: _Key, command: Command, overlay: Mapping[str, bytes]) -> Precompiled | None:
        (arguments, folder, lines), prelude = key
        opening = Text(os.path.join(folder or VIRTUAL, "<opening>.h"), b"\n".join([*lines, _END, b""]))
        path = os.path.join(self._folder, f"{os.getpid()}-{id(self):x}-{len(self._built)}.pch")
        overlay = {**overlay, opening.path: opening.data, PRECOMPILED_PRELUDE: joined(prelude)}
        try:
            translation = TranslationUnit(
                opening, [*arguments, "-include", PRECOMPILED_PRELUDE], overlay, self._files, AS_HEADER
            )
        except Unreadable:
            return None
        try:
            self._mentions[key[0]].add(translation)
            functions = header_functions(translation, command) if _stands_alone(translation) else None
            if functions is None or not translation.save(path):
                return None
            texts = [text for text in translation.texts[1:] if not text.path.startswith(VIRTUAL)]
            project = [text for text in texts if not command.is_system(text.path)]
            used = [text.path for text in translation.texts if text.path.startswith(FORWARDS)]
            missing = filter(None, (MISSING_HEADER.match(error.message) for error in translation.errors))
            forwarders = {each: overlay.get(each) for each in (*used, *(f"{FORWARDS}/{name[1]}" for name in missing))}
            return Precompiled(path, opening, prelude, texts, project, forwarders, translation.as_preamble(), functions)
        finally:
            translation.close()


def _stands_alone(translation: TranslationUnit) -> bool:
    """Whether an opening has parsed as it would with more code after it."""
    opening = translation.main
    if intrinsics.misses_any(translation.diagnostics):
        return False
    if any(each.at.text is opening and not MISSING_HEADER.match(each.message) for each in translation.errors):
        return False
    end = translation.cursor_at(Position(opening, len(opening.data) - len(b"end;\n")))
    return end.kind == clang.TYPEDEF_DECL and not clang.is_invalid(end)


def header_functions(translation: TranslationUnit, command: Command) -> list[tuple[Span, Position]] | None:
    """The functions that the project's headers define, each with its name: libclang lists none that is precompiled.

    None if a name does not lead back to its function, as where a macro pastes it together.
    """
    places = Places(translation)
    found = []
    for cursor in clang.function_definitions(translation.handle):
        location = clang.location(cursor)
        if clang.in_system_header(location):
            continue
        name = translation.position(location)
        if name.text is not translation.main and not command.is_system(name.text.path):
            if translation.cursor_at(name).declaration != cursor.declaration:
                return None
            found.append((places.outer_span(cursor), name))
    return found
