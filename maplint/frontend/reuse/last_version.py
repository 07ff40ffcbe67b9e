"""What the parse of an editor's last version showed, so that the next one can leave out the untouched bodies."""

import re
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from typing import NamedTuple

from maplint.frontend.lex.files import Text
from maplint.frontend.recovery.unbalanced_bodies import is_balanced

Needed = Callable[[str], Container[str]]  # the functions whose bodies are read after an edit to one

_REACHES_OUTSIDE = re.compile(rb"include|extern\b|pragma\s+(?:\w+_macro|pack|OPENCL)")


class BodyLeftOut(BaseException):
    """A body was asked for that the parse lacks. The work must start over, so no handler of errors may catch this."""

    def __init__(self, function: str) -> None:
        self.function = function


class BodyRange(NamedTuple):
    start: int  # just after the opening brace
    end: int  # just after the closing one
    function: str


def body_in(text: Text, start: int, end: int, function: str) -> BodyRange | None:
    """That of a definition, unless a macro or an `#if` may hide where it starts or ends."""
    code = text.statements
    brace = code.find(b"{", start, end)
    is_plain = brace >= 0 and code[start:brace].rstrip().endswith(b")") and code.endswith(b"}", 0, end)
    return BodyRange(brace + 1, end, function) if is_plain and not text.directives_in(start, brace) else None


class LastVersion(NamedTuple):
    main: Text
    is_usable: Mapping[bytes, bool]  # by the digest of each function that was not skipped; false if it holds no work
    bodies: Sequence[BodyRange]  # none if every parse needs them all
    required: Container[str]  # the functions that every parse needs

    def unneeded(self, new: Text, needed: Needed) -> Iterator[BodyRange]:
        """The bodies that a parse of a new version can do without. There are none unless just one was edited."""
        old, shift = self.main.statements, len(new.data) - len(self.main.data)
        if not (edited := self._edited(new)):
            return
        wanted = needed(edited.function)
        for body in self.bodies:
            start, end, name = body
            is_needed = body is edited or name in wanted or name in self.required
            is_needed = is_needed or bool(_REACHES_OUTSIDE.search(self.main.code, start, end))
            if not is_needed and is_balanced(old[start - 1 : end]):
                yield body if start < edited.start else BodyRange(start + shift, end + shift, name)

    def _edited(self, new: Text) -> BodyRange | None:
        old = memoryview(self.main.data)
        above = (each for each in reversed(self.bodies) if new.data.startswith(old[: each.start]))
        if not (body := next(above, None)):
            return None
        end = body.end + len(new.data) - len(old)
        is_inside = end > body.start and new.data.endswith(old[body.end - 1 :])
        # A comment that was just opened hides the closing brace.
        code = new.statements[body.start - 1 : end]
        return body if is_inside and code.endswith(b"}") and is_balanced(code) else None
