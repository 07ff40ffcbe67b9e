"""Tells the user what was left out, and what would let it in."""

import re
from collections.abc import Iterator, Sequence

from maplint.facts import Skipped
from maplint.frontend.declarations import Function, Obstacle
from maplint.frontend.doubts import Doubts
from maplint.frontend.lexical import FUNCTION_HEAD, KERNEL, LOOP, NAME, Text
from maplint.frontend.recover import MISSING_HEADER, UNKNOWN_NAME
from maplint.frontend.translation import Diagnostic, Span, Translation
from maplint.source import Place, decode

_DETAIL = re.compile(r" \((?:aka|vector of) (?:'[^']*'|[^')])*\)|\. \(.*")
_UNKNOWN_TYPE = re.compile(r"member reference|incomplete|subscripted value|indirection requires")


def _place(error: Diagnostic) -> Place:
    text, offset = error.at
    name = NAME.match(text.data, offset)
    return text.source.place(offset, name.end() if name else min(offset + 1, len(text.data)))


def _explained(name: str, place: Place, error: Diagnostic, diagnostics: Sequence[Diagnostic]) -> Skipped:
    missing = next(((item, found[1]) for item in diagnostics if (found := MISSING_HEADER.match(item.message))), None)
    unknown = UNKNOWN_NAME.match(error.message)
    reason = re.sub(r"'([^']+)'", r"`\1`", _DETAIL.sub("", error.message))
    if missing and (unknown or _UNKNOWN_TYPE.search(error.message) or MISSING_HEADER.match(error.message)):
        remedy = f"pass the folder that holds `{missing[1]}` with -I"
    elif unknown:
        remedy = f"define it with -D{unknown[1]}=..., or include the header that declares it"
    else:
        remedy = "mend the error, or pass the flags that the file is built with"
    return Skipped(name, place, reason, _place(error), remedy)


def skipped_function(function: Function, fault: Diagnostic | Obstacle, diagnostics: Sequence[Diagnostic]) -> Skipped:
    if isinstance(fault, Obstacle):
        return Skipped(function.name, function.place, fault.reason, function.place, fault.remedy)
    return _explained(function.name, function.place, fault, diagnostics)


def _gaps(text: Text, spans: Sequence[Span]) -> Iterator[tuple[int, int]]:
    start = 0
    for _, first, last in sorted((span for span in spans if span.text is text), key=lambda span: span.start):
        yield start, first
        start = max(start, last)
    yield start, len(text.data)


def vanished_functions(translation: Translation, spans: Sequence[Span], doubts: Doubts) -> Iterator[Skipped]:
    """Those with a loop, or kernels, that an error took out of the tree whole. `spans` are those of the others."""
    for text in dict.fromkeys(error.at.text for error in translation.errors if not MISSING_HEADER.match(error.message)):
        code = text.statements
        for start, end in _gaps(text, spans):
            heads = list(FUNCTION_HEAD.finditer(code, start, end))
            stops = [*(head.start() for head in heads[1:]), end]
            begins = [start, *(head.end() for head in heads)]
            for head, before, stop in zip(heads, begins, stops, strict=False):
                opening = max(before, code.rfind(b"}", before, head.start()), code.rfind(b";", before, head.start()))
                matters = LOOP.search(code, head.end(), stop) or KERNEL.search(code, opening, head.end())
                error = doubts.error_in(Span(text, opening, stop)) or doubts.error_from(text, start)
                if matters and error and translation.is_live(text, head.start()):
                    yield _explained(decode(head[1]), text.source.place(*head.span(1)), error, translation.diagnostics)
