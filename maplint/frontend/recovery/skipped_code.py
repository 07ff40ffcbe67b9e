"""Explains why a function was skipped, and how to get it analysed."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from maplint.facts import Skipped
from maplint.frontend.ast.declarations import Function
from maplint.frontend.ast.outline import Obstacle
from maplint.frontend.lex.files import FUNCTION_HEAD, KERNEL, LOOP, Text
from maplint.frontend.libclang.command_line import BUILTIN_HEADERS
from maplint.frontend.libclang.diagnostics import (
    AMBIGUOUS,
    IN_ASM,
    LACKS_TYPE,
    MISSING_HEADER,
    SYNTAX_ERROR,
    UNDECLARED_CALL,
    UNKNOWN_NAME,
    fatal_missing_header,
    is_error_directive,
    quoted_names,
    reworded,
)
from maplint.frontend.libclang.translation_unit import Diagnostic, Span, TranslationUnit
from maplint.frontend.recovery import host_macros, undeclared_names
from maplint.frontend.recovery.assumptions import Guesses
from maplint.frontend.recovery.taint import Taint
from maplint.frontend.vendors.respelling import type_parameters
from maplint.project.templates import is_template, product
from maplint.source import Place, decode
from maplint.source.lexer import NAME

_NEON = "arm_neon.h"
_NEON_NAME = re.compile(r"v\w+_[sufp]\d+(?:_x\d)?|\w+\dx\d+(?:x\d)?_t")
_CUDA = {"threadIdx", "blockIdx", "blockDim", "gridDim", "dim3", "__global__", "__device__", "__shared__"}
_SETTINGS = re.compile(r"conf|version|defs")
_WORD = re.compile(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}(?![a-z])")


class SkippedFunction(NamedTuple):
    skipped: Skipped
    culprit: str = ""  # the header that is missing or at fault, or the flag that is needed: other files may share it


class _Absent(NamedTuple):
    name: str
    help: str


def _place(error: Diagnostic) -> Place:
    text, offset = error.at
    name = NAME.match(text.data, offset)
    return text.source.place(offset, name.end() if name else min(offset + 1, len(text.data)))


def _words(name: str) -> set[str]:
    return {word.lower() for word in _WORD.findall(name)}


class SkipExplainer:
    """For one parse. `project` holds the project's files that it read, the main one first."""

    def __init__(self, diagnostics: Sequence[Diagnostic], guesses: Guesses, project: Sequence[Text]) -> None:
        self._diagnostics = diagnostics
        self._guesses = guesses
        self._project = project

    def function(self, function: Function, fault: Diagnostic | Obstacle) -> SkippedFunction:
        if isinstance(fault, Obstacle):
            return SkippedFunction(
                Skipped(function.name, function.place, fault.reason, function.place, fault.help, fault.is_error)
            )
        return self._explained(function.name, function.place, fault)

    def vanished(self, translation: TranslationUnit, spans: Sequence[Span], taint: Taint) -> Iterator[SkippedFunction]:
        """Functions with a loop, or kernels, that an error removed from the tree. `spans` are those that remain."""
        errors = (error for error in translation.errors if not MISSING_HEADER.match(error.message))
        for text in dict.fromkeys(error.at.text for error in errors):
            for name, span in _heads_between(text, spans):
                error = taint.error_in(span) or taint.error_from(text, span.start)
                if error and translation.is_live(text, name.start()):
                    yield self._explained(decode(name[1]), text.source.place(*name.span(1)), error)

    def _explained(self, name: str, place: Place, error: Diagnostic) -> SkippedFunction:
        quoted = quoted_names(error)
        following = map(decode, NAME.findall(undeclared_names.around(error)[1].partition(b"\n")[0])[:1])
        suspects = (*quoted, *following, *undeclared_names.names_beside(error))
        unknown = next((word for word in suspects if word in self._undeclared), "")
        # Next to an undeclared name, clang's message is about the stub or about what it took the name for.
        reason = f"`{unknown}` is not declared" if unknown else f"it does not compile: {reworded(error)}"
        culprit = error.at.text.path * (error.at.text.path != place.path)
        included = MISSING_HEADER.match(error.message)
        if missing := included[1] if included else self._fatal_header:
            culprit, advice, reason = missing, _supply(missing), _lacking(missing)
        elif _NEON_NAME.fullmatch(unknown) and any(
            each.name == _NEON for text in self._project for each in text.includes
        ):
            culprit, advice = _NEON, f"the `{_NEON}` that comes with maplint lacks `{unknown}`: exclude the file"
        elif error.at.text.path.startswith(BUILTIN_HEADERS) or IN_ASM.search(error.message):
            culprit, advice = error.written.text.path, "it may be for another processor: pass --target, or exclude it"
        elif (unknown or self._may_follow_from_stub(error)) and (
            absent := self._likeliest_header(unknown or " ".join(quoted))
        ):
            culprit, advice = absent
            reason = reason if unknown in quoted else _lacking(absent.name)
        elif is_error_directive(error):
            reason, advice = f"an `#error` says {reworded(error)}", "define the macro that it asks for with -D"
        elif unknown in _CUDA:
            reason, advice = f"`{unknown}` belongs to CUDA, which maplint does not read", "exclude the file"
        elif unknown in quoted and (meant := host_macros.intended_name(unknown, error)):
            advice = f"write `{meant}` if that is meant, or else define `{unknown}` with -D"
        elif unknown:
            advice = f"define `{unknown}` with -D, or include the header that declares it"
            culprit = culprit or f"-D{unknown}"
        else:
            advice = "fix the error, or pass the flags that the file is built with"
            if AMBIGUOUS.search(error.message):
                advice = "cast the arguments to one type: clang does not choose among the overloads"
            return SkippedFunction(Skipped(name, place, reason, _place(error), advice, is_plain_error=True), culprit)
        return SkippedFunction(Skipped(name, place, reason, _place(error), advice), culprit)

    def _may_follow_from_stub(self, error: Diagnostic) -> bool:
        """Whether an error is of a kind that the lack of a declaration causes far from the name."""
        is_about_types = not SYNTAX_ERROR.match(error.message) and not is_error_directive(error)
        return bool(LACKS_TYPE.search(error.message) or (self._undeclared and is_about_types))

    def _likeliest_header(self, name: str) -> _Absent | None:
        """The header likeliest to declare a name. A configuration header is assumed to hold only macros."""
        is_macro = bool(undeclared_names.CONSTANT.fullmatch(name))
        suspects = [each for each in self._absent if is_macro or not _SETTINGS.search(os.path.basename(each.name))]
        return max(suspects, key=lambda each: len(_words(each.name) & _words(name)), default=None)

    @cached_property
    def _fatal_header(self) -> str | None:
        return fatal_missing_header(self._diagnostics, self._project[0])

    @cached_property
    def _absent(self) -> list[_Absent]:
        missing = [name[1] for item in self._diagnostics if (name := MISSING_HEADER.match(item.message))]
        made = [os.path.basename(product(text.path)) for text in self._project if is_template(text.path)]
        return [
            *(_Absent(name, _supply(name)) for name in missing),
            *(_Absent(name, f"configure the build, so that it generates `{name}`") for name in made),
        ]

    @cached_property
    def _undeclared(self) -> set[str]:
        messages = [item.message for item in self._diagnostics]
        found = (UNKNOWN_NAME.match(each) or UNDECLARED_CALL.match(each) for each in messages)
        parameters = {decode(name) for text in self._project for name in type_parameters(text)}
        return (self._guesses.names | {name[1] for name in found if name}) - parameters


def _lacking(header: str) -> str:
    return f"it does not compile, and `{header}` is missing"


def _supply(header: str) -> str:
    return f"`{header}` was not found: install or generate it, or pass the folder that holds it with -I"


def _gaps(text: Text, spans: Sequence[Span]) -> Iterator[tuple[int, int]]:
    start = 0
    for _, first, last in sorted((span for span in spans if span.text is text), key=lambda span: span.start):
        yield start, first
        start = max(start, last)
    yield start, len(text.data)


def _heads_between(text: Text, spans: Sequence[Span]) -> Iterator[tuple[re.Match[bytes], Span]]:
    """What looks like a kernel or a function with a loop, outside of some spans."""
    code = text.statements
    for start, end in _gaps(text, spans):
        heads = list(FUNCTION_HEAD.finditer(code, start, end))
        stops = [*(head.start() for head in heads[1:]), end]
        begins = [start, *(head.end() for head in heads)]
        for head, before, stop in zip(heads, begins, stops, strict=False):
            opening = max(before, code.rfind(b"}", before, head.start()), code.rfind(b";", before, head.start()))
            if LOOP.search(code, head.end(), stop) or KERNEL.search(code, opening, head.end()):
                yield head, Span(text, opening, stop)
