"""Moves the results of a program in a string to the lines and columns of its host."""

import os
import re
from typing import Any

from maplint.engine.cache.store import digest
from maplint.host.source_map import Program
from maplint.results import INCOMPLETE, Diagnostic, FileResult, FunctionResult, Json, Outcome, Patch, Seen, Unread
from maplint.source import Place, Source

# What means the same in every kind of literal, format string and template, and in the argument of a macro.
_PLAIN = re.compile(r"[\w +\-*\[\]()]*", re.ASCII)
_CHOSEN = "this is in one of the ways in which the host may put the kernel together"

_UNKNOWN = "parts of the string are not in view, which may be the cause"
_WRITE_OUT = "or write out in the string the code that the host fills in"


class InHost:
    """`source` is the file that was analysed in the program's stead."""

    def __init__(self, program: Program, source: Source) -> None:
        self._program, self._source, self._host = program, source, program.host

    def outcome(self, outcome: Outcome) -> Outcome:
        return outcome._replace(
            files=tuple(map(self._file, outcome.files)),
            diagnostics=tuple(map(self._diagnostic, outcome.diagnostics)),
            inputs=tuple(each for each in outcome.inputs if each != self._source.path),
            errors=tuple(map(self._text, outcome.errors)),
        )

    def _place(self, place: Place) -> Place:
        return self._program.place(self._source.span(place)) if place.path == self._source.path else place

    def _position(self, line: int, column: int) -> tuple[int, int]:
        return self._host.position(self._program.start(self._source.offset(line, column)))

    def _text(self, text: str) -> str:
        return text.replace(os.path.basename(self._source.path), os.path.basename(self._host.path))

    def _diagnostic(self, found: Diagnostic) -> Diagnostic:
        is_own = found.place.path == self._source.path
        if is_own and found.rule != INCOMPLETE and self._program.is_chosen(self._source.span(found.place)[0]):
            severity = "warning" if found.severity == "error" else found.severity
            found = found._replace(severity=severity, message=f"{found.message}; {_CHOSEN}", fix=None)
        if is_own and found.rule == INCOMPLETE and not found.function and self._program.has_unknowns:
            found = found._replace(message=f"{found.message}; {_UNKNOWN}", help=f"{found.help}; {_WRITE_OUT}")
        return found._replace(
            place=self._place(found.place),
            message=self._text(found.message),
            help=self._text(found.help),
            related=tuple((self._place(place), self._text(text)) for place, text in found.related),
            fix=found.fix and self._patch(found.fix),
            culprit="" if found.culprit == self._source.path else found.culprit,
        )

    def _patch(self, fix: Patch) -> Patch | None:
        """None unless the same edits to the host give the program that the fix is meant to."""
        edits = []
        for place, text in fix.edits:
            span = place.path == self._source.path and self._program.verbatim(self._source.span(place))
            if not span or not _PLAIN.fullmatch(text):
                return None
            edits.append((self._host.place(*span), text))
        return fix._replace(edits=tuple(sorted(edits)), base=digest(self._host.data), in_string=True)

    def _file(self, file: FileResult) -> FileResult:
        is_own = file.path == self._source.path
        file = file._replace(
            functions=tuple(self._function(each, is_own) for each in file.functions),
            skipped=tuple(self._row(each, is_own) for each in file.skipped),
        )
        if not is_own:
            return file
        seen = (Seen(each.kind, *self._position(each.line, each.column), each.number) for each in file.seen)
        unread = map(self._unread, file.unread)
        return file._replace(path=self._host.path, inactive=(), seen=tuple(seen), unread=tuple(unread))

    def _unread(self, site: Unread) -> Unread:
        line, column = self._position(site.line, site.column)
        return site._replace(line=line, column=column, head=site.head and self._position(*site.head))

    def _function(self, function: FunctionResult, is_own: bool) -> FunctionResult:
        return function._replace(
            line=int(str(function.line)),  # the host's: see `EmbeddedLine`
            row=function.row and self._row(function.row, is_own),
            other_rows=[self._row(each, is_own) for each in function.other_rows],
        )

    def _row(self, row: Json, is_own: bool) -> Json:
        """A place in a row has a path only if it lies in another file than the row's."""
        moved = {key: self._value(value, is_own) for key, value in row.items()}
        if "end_line" in row and (row["path"] == self._source.path if "path" in row else is_own):
            place = self._place(Place(self._source.path, *(row[key] for key in Place._fields[1:])))
            moved |= {key: value for key, value in place._asdict().items() if key in row}
        return moved

    def _value(self, value: Any, is_own: bool) -> Any:
        if isinstance(value, list):
            return [self._value(each, is_own) for each in value]
        if isinstance(value, dict):
            return self._row(value, is_own)
        return self._text(value) if isinstance(value, str) else value
