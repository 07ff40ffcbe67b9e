"""Error recovery: read the errors, apply the first strategy that addresses one, and parse again.

1. A missing header is looked for, and reads as empty if it stays missing.
2. OpenCL C 2.0 is tried where 1.2 lacks something.
3. A header that clashes with another is replaced by another of the same name.
4. A macro is defined that avoids an `#error`, or enables a missing declaration.
5. A kernel file gets the sibling that defines a missing name, since hosts join such files. A name of the C
   standard gets its header.
6. What is still unknown gets a stub: a constant that the host passes with -D, a type, or a kernel's function.

A guess must not make things worse. A speculative step is kept only if it leaves fewer errors. A stub that
clashes with a real declaration is retracted.
"""

from collections.abc import Iterator, Sequence

from maplint.frontend.includes import libc
from maplint.frontend.includes.search import HeaderSearch
from maplint.frontend.includes.sibling_kernels import Siblings
from maplint.frontend.lex.files import Text
from maplint.frontend.libclang.command_line import Command
from maplint.frontend.libclang.diagnostics import (
    ARGUMENT_COUNT,
    CLASH,
    MISSING_HEADER,
    NEEDS_VERSION_2,
    NO_MEMBER,
    UNDECLARED_CALL,
    fatal_missing_header,
    is_error_directive,
)
from maplint.frontend.libclang.translation_unit import Diagnostic
from maplint.frontend.recovery import host_macros, placeholders, undeclared_names
from maplint.frontend.recovery.assumptions import FORWARDS, FoundFile, Guesses
from maplint.frontend.recovery.feature_macros import FeatureMacros, Setting
from maplint.frontend.recovery.steps import Attempt, Step
from maplint.frontend.recovery.stub_types import StubTypes
from maplint.source import decode, encode

_MAX_FAILED_DEFINES = 3
_MAX_NAMES_SOUGHT = 12  # in dead branches
_ALTIVEC = dict.fromkeys(("vector", "__vector"), " __attribute__((vector_size(16)))")  # keywords on PowerPC

_Candidate = tuple[Setting, Diagnostic | None]  # with the error that it is meant to clear


class Recovery:
    """Proposes the recovery steps for one file."""

    def __init__(self, main: Text, command: Command, headers: HeaderSearch) -> None:
        self._main = main
        self._command = command
        self._headers = headers
        self.searched: set[str] = set()
        self.read: set[Text] = set()
        self._siblings = Siblings(main, headers.neighbours, self.searched, self.read)
        self._tried: list[object] = []  # no step is offered twice
        self._shapes: set[tuple[str, str]] = set()  # the types that each stub has had
        self._defined: list[Setting] = []  # each with the definitions made before it
        self._placeholders: dict[str, placeholders.Placeholder] = {}  # of the last parse

    def next_step(self, attempt: Attempt) -> Step | None:
        guesses, errors, headers = attempt.guesses, attempt.errors, self._headers
        unknown = {
            name: found
            for name, found in undeclared_names.unknown_names(errors).items()
            if name not in self._tried or (name in guesses.symbols and self._command.opencl)  # it may be a type
        }
        step = self._find_headers(guesses, errors, headers)
        if step or fatal_missing_header(errors, self._main):
            return step
        self._placeholders = placeholders.find(attempt) if self._command.opencl else {}
        return (
            self._choose_version(guesses, errors)
            or self._retract(guesses, errors)
            or self._try_alternative_header(guesses, errors)
            or self._retract_sibling(guesses, errors)
            or self._find_siblings(attempt, unknown)
            or self._define_feature(attempt, unknown)
            or self._add_standard(guesses, unknown)
            or self._define_macros(attempt)
            or self._declare(attempt, unknown)
        )

    def _is_new(self, idea: object) -> bool:
        is_new = idea not in self._tried
        self._tried += [idea] * is_new
        return is_new

    def _find_headers(self, guesses: Guesses, errors: Sequence[Diagnostic], headers: HeaderSearch) -> Step | None:
        fresh = {}
        for error in errors:
            missing = MISSING_HEADER.match(error.message)
            if missing and missing[1] not in guesses.headers and not error.at.text.path.startswith(FORWARDS):
                self.searched.add(missing[1])
                if found := headers.locate(missing[1], error.at.text, self._main, self._command.opencl):
                    fresh[missing[1]] = found
        return Step(guesses._replace(headers={**guesses.headers, **fresh})) if fresh else None

    def _choose_version(self, guesses: Guesses, errors: Sequence[Diagnostic]) -> Step | None:
        if not self._command.opencl or self._command.fixes_version:
            return None
        if any(NEEDS_VERSION_2.search(error.message) for error in errors) and self._is_new("CL2.0"):
            return Step(guesses._replace(version="CL2.0"), is_speculative=True)
        return None

    @staticmethod
    def _retract(guesses: Guesses, errors: Sequence[Diagnostic]) -> Step | None:
        """A name can seem unknown only because an earlier error broke its declaration."""
        clashing = {undeclared_names.name_at(error) for error in errors if CLASH.match(error.message)}
        fewer = guesses.without(clashing - {*guesses.macro_names})
        return Step(fewer) if fewer != guesses else None

    def _try_alternative_header(self, guesses: Guesses, errors: Sequence[Diagnostic]) -> Step | None:
        clashing = {error.at.text.path for error in errors if CLASH.match(error.message)}
        for name, found in guesses.all_headers.items() if clashing else ():
            if found.alternative and not clashing.isdisjoint((found.path, found.alternative)) and self._is_new(found):
                alternative = FoundFile(found.alternative, found.guess)
                return Step(guesses._replace(headers={**guesses.headers, name: alternative}), is_speculative=True)
        return None

    def _define_feature(self, attempt: Attempt, unknown: dict[str, list[Diagnostic]]) -> Step | None:
        guesses = attempt.guesses
        failed = [setting for setting in self._defined if not setting.items() <= guesses.defines.items()]
        for setting, stop in self._settings(attempt, unknown) if len(failed) < _MAX_FAILED_DEFINES else ():
            defines = {**setting, **guesses.defines}
            if defines != guesses.defines and defines not in self._defined:
                self._defined.append(defines)
                return Step(guesses._replace(defines=defines), is_speculative=True, clears=stop)
        return None

    def _settings(self, attempt: Attempt, unknown: dict[str, list[Diagnostic]]) -> Iterator[_Candidate]:
        """The likeliest first."""
        errors = attempt.errors
        stops = [error for error in errors if is_error_directive(error) and error.at.text in attempt.project]
        # Leave a kernel's constant symbolic: a result that holds for every value needs no guess.
        names = [
            name
            for name, found in unknown.items()
            if not self._command.opencl
            or undeclared_names.names_type(found[0])
            or host_macros.declarations(name, attempt) == {False}
        ]
        names = [name for name in names if not undeclared_names.is_specifier_macro(unknown[name])]
        hidden = self._hidden_in_siblings(attempt, unknown)
        names += [member[1] for error in errors if (member := NO_MEMBER.match(error.message))]
        calls = {call[1] for item in attempt.translation.diagnostics if (call := UNDECLARED_CALL.match(item[0]))}
        names += [name for error in errors if calls for name in undeclared_names.names_beside(error) if name in calls]
        # A project may define what it assumes the system lacks.
        clashes = [error.at for error in errors if CLASH.match(error.message) and error.at.text in attempt.project]
        if stops or names or clashes or hidden:
            defines = FeatureMacros(attempt.translation, attempt.project)
            if self._is_new(("configure", *attempt.project)):  # only another header can change the answer
                yield defines.of_configure(any("config" in name for name in attempt.guesses.all_headers)), None
            for stop in stops:
                yield from ((setting, stop) for setting in defines.against(stop.at))
            for name, error in list(hidden.items())[:_MAX_NAMES_SOUGHT]:
                yield from ((setting, error) for setting in defines.declaring(name))
            for clash in clashes:
                yield from ((each, None) for each in defines.against(clash) if "HAVE_" in "".join(each))
            for name in list(dict.fromkeys(names))[:_MAX_NAMES_SOUGHT]:
                yield from ((setting, None) for setting in defines.declaring(name))

    def _hidden_in_siblings(self, attempt: Attempt, unknown: dict[str, list[Diagnostic]]) -> dict[str, Diagnostic]:
        """The missing names, other than constants, that a sibling defines behind an `#if`. Each has an error."""
        siblings = list(map(self._siblings.definitions, attempt.guesses.siblings))
        macros, declared = (
            {decode(name) for each in siblings for name in each.macros},
            {decode(name) for each in siblings for name in each.declared},
        )
        found = {name: each.error for name, each in self._placeholders.items() if name in macros}
        return found | {name: errors[0] for name, errors in unknown.items() if name in declared}

    def _find_siblings(self, attempt: Attempt, unknown: dict[str, list[Diagnostic]]) -> Step | None:
        if not self._command.opencl or self._command.states_prelude:
            return None
        guesses = attempt.guesses
        wanted = {
            name: any(undeclared_names.is_called(error) or undeclared_names.names_type(error) for error in errors)
            for name, errors in unknown.items()
            if not libc.DECLARES["stdint.h"].fullmatch(name) and not host_macros.declarations(name, attempt)
        }
        wanted |= dict.fromkeys(self._placeholders, True)
        siblings = self._siblings.extended(guesses.siblings, wanted, attempt.project)
        if len(siblings) == len(guesses.siblings):
            return None
        defined = {name for each in siblings for name in self._siblings.definitions(each).names}
        real = {name for name in guesses.names if encode(name) in defined}
        self._tried = [each for each in self._tried if not isinstance(each, str) or each not in real]
        return Step(guesses.without(real)._replace(siblings=siblings))

    def _retract_sibling(self, guesses: Guesses, errors: Sequence[Diagnostic]) -> Step | None:
        """One is the wrong file if what it defines is defined again, or is called with other arguments."""
        clashing = {encode(undeclared_names.name_at(error)) for error in errors if CLASH.match(error.message)}
        miscalled = (error for error in errors if ARGUMENT_COUNT.match(error.message))
        clashing.update(encode(undeclared_names.callee_around(error)) for error in miscalled)
        wrong = [each for each in guesses.siblings if clashing & self._siblings.definitions(each).declared]
        if not wrong:
            return None
        worst = max(reversed(wrong), key=lambda each: bool(each.guess))
        return Step(guesses._replace(siblings=tuple(each for each in guesses.siblings if each != worst)))

    def _add_standard(self, guesses: Guesses, unknown: dict[str, list[Diagnostic]]) -> Step | None:
        offered = ["stdint.h"] if self._command.opencl else libc.DECLARES
        needed = [name for name in offered if any(map(libc.DECLARES[name].fullmatch, unknown)) and self._is_new(name)]
        return Step(guesses._replace(standard_headers=(*guesses.standard_headers, *needed))) if needed else None

    def _define_macros(self, attempt: Attempt) -> Step | None:
        guesses = attempt.guesses
        if (macros := [each.definition for each in self._placeholders.values()]) and self._is_new(macros):
            return Step(guesses._replace(macros=(*guesses.macros, *macros)))
        macros = undeclared_names.undefined_macros(attempt.errors)
        if macros and self._is_new(macros):
            return Step(guesses._replace(macros=(*guesses.macros, *macros)), is_speculative=True)
        return None

    def _declare(self, attempt: Attempt, unknown: dict[str, list[Diagnostic]]) -> Step | None:
        """All names of a parse at once, since parses are the cost."""
        more = StubTypes(attempt, self._shapes).fitted() if self._command.opencl else attempt.guesses
        more = host_macros.with_calls_of_constants(more, attempt.errors) if self._command.opencl else more
        for name, errors in unknown.items():
            if self._command.opencl:
                more = host_macros.with_stub(more, name, errors, attempt)
            elif any(map(undeclared_names.names_type, errors)):
                if undeclared_names.is_specifier_macro(errors):
                    more = more._replace(macros=(*more.macros, name + _ALTIVEC.get(name, "")))
                else:
                    more = more._replace(types={**more.types, name: "int"})
            elif not undeclared_names.is_called(errors[0]) and undeclared_names.is_constant(name, attempt.project):
                more = more._replace(symbols=(*more.symbols, name))
        more = more.without(more.defines.keys() - attempt.guesses.defines.keys())
        self._tried += more.names - attempt.guesses.names
        return Step(more) if more != attempt.guesses else None
