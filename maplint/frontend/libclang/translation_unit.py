"""One parse by libclang: its errors, the files that it read, and where its locations lie in them."""

import os
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from ctypes import byref, c_char_p, c_uint, sizeof
from functools import cache, cached_property
from typing import Any, NamedTuple

from maplint.facts import Failure
from maplint.frontend.lex.files import Files, Text
from maplint.frontend.libclang import bindings as clang
from maplint.frontend.libclang.bindings import Cursor, Handle, Location
from maplint.frontend.libclang.limits import Unreadable
from maplint.source.lexer import Token

# CXTranslationUnit_Flags. Without the record there are no skipped ranges, and without KeepGoing a missing header hides
# every later error.
_RECORD_PREPROCESSING, _KEEP_GOING = 0x1, 0x200
AS_HEADER = 0x2 | 0x10  # Incomplete, ForSerialization
WITH_PREAMBLE = 0x4 | 0x100  # PrecompiledPreamble, CreatePreambleOnFirstParse
_ERROR = 3  # CXDiagnosticSeverity
_LOADED = 1 << 30  # clang numbers the locations that it parses up from 0, and those that it loads down from 2^31
_FEW_STATEMENTS = 10
_FEW_FILES = 8


class Position(NamedTuple):
    text: Text
    offset: int


class Span(NamedTuple):
    text: Text
    start: int
    end: int

    @property
    def tokens(self) -> list[Token]:
        return self.text.tokenize(self.start, self.end)

    @property
    def lines(self) -> range:
        position = self.text.source.position
        return range(position(self.start)[0], position(self.end - 1)[0] + 1)

    @property
    def brief(self) -> bool:
        return self.text.reachable.code.count(b";", self.start, self.end) <= _FEW_STATEMENTS


class Diagnostic(NamedTuple):
    message: str
    error: bool
    at: Position  # where the outermost macro is used
    written: Position  # where the token is spelled


class Preamble(NamedTuple):
    """What a precompiled header was parsed to, which libclang tells later parses slowly or not at all."""

    diagnostics: Sequence[Diagnostic] = ()
    readings: Mapping[Text, int] = {}  # how often each file was read
    dead: Mapping[Text, Sequence[tuple[int, int]]] = {}  # what `#if` skips


@cache
def _index() -> Handle:
    options = clang.IndexOptions(sizeof(clang.IndexOptions), exclude_precompiled=1, preambles_in_memory=1)
    index: Handle = clang.create_index(byref(options))
    return index


def _buffers(overlay: Mapping[str, bytes]) -> Any:
    files = [clang.UnsavedFile(os.fsencode(path), data, len(data)) for path, data in overlay.items()]
    return (clang.UnsavedFile * len(files))(*files)


def normalised(path: str) -> str:
    """A path without `..`, which does not undo a step through a symbolic link."""
    short = os.path.normpath(path)
    if ".." in path and os.path.realpath(short) != os.path.realpath(path):
        return os.path.realpath(path)
    return short


class TranslationUnit:
    """`overlay` holds what clang is to read in place of the disk."""

    def __init__(
        self, main: Text, arguments: Sequence[str], overlay: Mapping[str, bytes], files: Files, options: int = 0
    ) -> None:
        self.handle = Handle()
        self.borrowed: list[Text] = []  # the files in a precompiled header, and those that may be in its modules
        self.earlier = Preamble()
        self.unlisted: Sequence[tuple[Span, Position]] = ()  # the functions in one, each with its name
        self.has_modules = "-fmodules" in arguments
        self._only_local = self.has_modules or "-include-pch" in arguments
        self._is_main_read_once = False  # known from the last version
        self._files = files
        self._file, self._offset = Handle(), c_uint()
        self._outputs = (byref(self._file), None, None, byref(self._offset))
        self._start(main, overlay)
        status = clang.parse(
            _index(),
            os.fsencode(main.path),
            (c_char_p * len(arguments))(*map(os.fsencode, arguments)),
            len(arguments),
            _buffers(overlay),
            len(overlay),
            _RECORD_PREPROCESSING | _KEEP_GOING | options,
            byref(self.handle),
        )
        if status:
            raise Unreadable(Failure("libclang could not parse it", "check that clang accepts the file and its flags"))

    def _start(self, main: Text, overlay: Mapping[str, bytes]) -> None:
        self.main = main
        self._overlay = overlay
        self._last = range(0), main  # the last file in which a place was looked up, and the codes of its bytes
        self._texts: dict[int | None, Text] = {None: Text("", b"")}
        self._dead: dict[Text, list[tuple[int, int]]] = {}  # what `#if` skips
        self._skips: dict[Text, list[tuple[int, int]]] = {}  # the same, once for each reading that skips it
        self._knows_all_dead = False
        for stale in ("diagnostics", "errors", "parsed", "_readings"):
            vars(self).pop(stale, None)

    def reparse(self, main: Text, overlay: Mapping[str, bytes], same_directives: bool) -> bool:
        """After a failure, the unit can only be closed."""
        self._is_main_read_once = same_directives and len(self._readings_of(self.main)) == 1
        self._start(main, overlay)
        return not clang.reparse(self.handle, len(overlay), _buffers(overlay), 0)

    def save(self, path: str) -> bool:
        return not clang.save(self.handle, os.fsencode(path), 0)

    def as_preamble(self) -> Preamble:
        readings = {text: len(files) for text, files in self._readings.items()}
        self._look_for_dead(None)
        return Preamble(self.diagnostics, readings, self._dead)

    def close(self) -> None:
        clang.dispose_unit(self.handle)
        self.handle = Handle()

    def check_open(self) -> None:
        """Using a cursor after its unit is closed would crash the process."""
        if not self.handle:
            raise ValueError("the unit is closed")

    def _text(self, file: Handle) -> Text:
        text = self._texts.get(file.value)
        if text is None:
            name = clang.string(clang.file_name(file))
            path = normalised(name)
            if path == self.main.path:
                text = self.main
            else:
                text = self._files.get(path) or Text(path, self._overlay.get(name, b""))
            self._texts[file.value] = text
        return text

    def _resolve(self, how: Any, location: Location) -> Position:
        code, (codes, text) = location.code, self._last
        if code in codes:
            return Position(text, code - codes.start)
        how(location, *self._outputs)
        text, offset = self._text(self._file), self._offset.value
        # Each reading of a file has a run of codes to itself. A preamble's holds only the start of the main file.
        if not location.in_macro and (code < _LOADED or text is not self.main):
            self._last = range(code - offset, code - offset + len(self._overlay.get(text.path, text.data))), text
        return Position(text, offset)

    def position(self, location: Location) -> Position:
        """For a macro's body, where the macro is used; for its argument, where that is written."""
        return self._resolve(clang.file_location, location)

    def expansion(self, location: Location) -> Position:
        return self._resolve(clang.expansion_location, location)

    def spelling(self, location: Location) -> Position:
        return self._resolve(clang.spelling_location, location)

    def cursor_at(self, position: Position) -> Cursor:
        file = clang.file_named(self.handle, os.fsencode(position.text.path))
        cursor: Cursor = clang.cursor_at(self.handle, clang.location_at(self.handle, file, position.offset))
        return cursor

    @cached_property
    def diagnostics(self) -> list[Diagnostic]:
        found = list(self.earlier.diagnostics)
        for number in range(clang.diagnostic_count(self.handle)):
            item = clang.diagnostic(self.handle, number)
            location = clang.diagnostic_location(item)
            message = clang.string(clang.diagnostic_message(item))
            error = clang.diagnostic_severity(item) >= _ERROR
            at = self.expansion(location)
            found.append(Diagnostic(message, error, at, self.spelling(location) if location.in_macro else at))
            clang.dispose_diagnostic(item)
        return found

    @cached_property
    def errors(self) -> list[Diagnostic]:
        return [diagnostic for diagnostic in self.diagnostics if diagnostic.error]

    @cached_property
    def parsed(self) -> list[Text]:
        """The files that it read as text, the main one first."""
        return list(dict.fromkeys([self.main, *self._readings]))

    @cached_property
    def _readings(self) -> dict[Text, list[Handle]]:
        """Each file's handle, as often as it was read."""
        readings: dict[Text, list[Handle]] = {}
        for file in clang.included_files(self.handle):
            readings.setdefault(self._text(file), []).append(file)
        return readings

    def _readings_of(self, text: Text) -> Sequence[Handle]:
        if text is self.main and self._is_main_read_once:  # to list the files, libclang loads much of a preamble
            return [clang.file_named(self.handle, os.fsencode(text.path))]
        return self._readings.get(text, ())

    @property
    def texts(self) -> list[Text]:
        return [*self.parsed, *self.borrowed]

    def hides(self, location: Location) -> bool:
        """Whether a place lies in a part of the C library's module that was not included."""
        text = self.expansion(location).text if self.has_modules else self.main
        return text is not self.main and not text.path.startswith(clang.RESOURCES) and text not in self.texts

    def is_live(self, text: Text, offset: int) -> bool:
        """Whether no `#if` skips a place. In a file that is included twice, it must be live both times."""
        spans = self._dead_spans(text)
        after = bisect_right(spans, (offset, offset))
        return not after or spans[after - 1][1] <= offset

    def is_live_in(self, function: Span, offset: int) -> bool:
        """Whether some reading of a file has a function, and each that does has a place in it too."""
        text, start, _ = function
        if self.is_live(text, offset):
            return True
        skips = self._skips.get(text, ())
        at_place, at_head = (sum(low <= at < high for low, high in skips) for at in (offset, start))
        return 0 < at_place == at_head < len(self._readings_of(text)) and text not in self.earlier.readings

    def skipped_ranges(self, text: Text) -> Sequence[tuple[int, int]]:
        """What `#if` skips. Empty for a file that is read twice, since the readings may differ."""
        self.check_open()
        is_plain = text.conditionals and len(self._readings_of(text)) + self.earlier.readings.get(text, 0) <= 1
        return self._dead_spans(text) if is_plain else ()

    def _dead_spans(self, text: Text) -> Sequence[tuple[int, int]]:
        if text not in self._dead and not self._knows_all_dead and (self._readings_of(text) or not self._only_local):
            self._look_for_dead(text if len(self._dead) < _FEW_FILES and len(self._readings_of(text)) == 1 else None)
        return self._dead[text] if text in self._dead else self.earlier.dead.get(text, ())

    def _look_for_dead(self, text: Text | None) -> None:
        """For all files at once, libclang opens each header of a module. For one, it sees only the first reading."""
        dead: dict[Text, list[tuple[int, int]]] = {}
        if text:
            ranges, dead[text] = clang.skipped_ranges_in(self.handle, self._readings_of(text)[0]), []
        else:
            ranges, self._knows_all_dead = clang.skipped_ranges(self.handle), True
        for skipped in ranges.contents.ranges[: ranges.contents.count]:
            if not (self._only_local and skipped.start >= _LOADED):  # those of the modules are many, and slow to place
                start, end = map(self.position, skipped.ends())
                dead.setdefault(start.text, []).append((start.offset, end.offset))
        clang.dispose_ranges(ranges)
        self._skips.update(dead)
        self._dead.update((each, _outermost([*self.earlier.dead.get(each, ()), *dead[each]])) for each in dead)


def _outermost(spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged
