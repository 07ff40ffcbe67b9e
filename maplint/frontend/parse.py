"""Takes one file through the ladder to its last parse, and keeps that up to date for an editor."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from maplint.frontend import intrinsics
from maplint.frontend.brackets import Broken, broken_bodies, emptied
from maplint.frontend.guesses import PRELUDE, VIRTUAL, Guesses
from maplint.frontend.headers import Headers
from maplint.frontend.lexical import Files, Text, blanked
from maplint.frontend.limits import MAX_PARSES, Unreadable, too_many_brackets
from maplint.frontend.messages import CLASH, MISSING_HEADER
from maplint.frontend.modules import Modules
from maplint.frontend.precompiled import Precompiled, Store, header_functions
from maplint.frontend.steps import Attempt, Step
from maplint.frontend.survey import Survey
from maplint.frontend.translation import WITH_PREAMBLE, Diagnostic, Position, Span, Translation
from maplint.project.templates import is_template

if TYPE_CHECKING:
    from maplint.frontend.recover import Ladder


def _directives(text: Text) -> list[bytes]:
    return [text.data[line.start : line.end] for line in text.directives]


class Parse:
    """`headers` is None where nothing may be guessed, and `store` and `modules` where files share no work."""

    def __init__(
        self,
        survey: Survey,
        files: Files,
        headers: Headers | None,
        store: Store | None = None,
        modules: Modules | None = None,
        keep: bool = False,
    ) -> None:
        self.main = survey.main
        self.command = survey.command
        self.guesses = Guesses(foreseen=survey.foreseen)
        self.precompiled: Precompiled | None = None
        self.consulted: set[Text] = set()  # files that had a say in the guesses
        self._files = files
        self._headers = headers
        self._survey = survey
        self._store = None if self.command.opencl or self.command.forced else store
        self._modules = None if self.command.opencl else modules
        self._broken: list[Broken] = []
        self._options = WITH_PREAMBLE if keep else 0
        # An editor parses the headers once, and must be ready for whatever is typed.
        self._is_light = not keep and not self.command.opencl
        self.searched = set(survey.searched)
        self.translation = self._parse()
        if self.translation.errors:
            self._climb()
        self.unlisted: Sequence[tuple[Span, Position]] = self.precompiled.functions if self.precompiled else ()
        if keep:
            self._prepare_updates()
        self._settled = {error.message for error in self.translation.errors}
        self.included = self._included()
        self.usable: set[bytes] = set()  # the digests of the last version's functions, which spare a look at each

    @property
    def diagnostics(self) -> Sequence[Diagnostic]:
        earlier = self.precompiled.warnings if self.precompiled else ()
        return [*earlier, *self.translation.diagnostics, *(body.error for body in self._broken)]

    @property
    def errors(self) -> Sequence[Diagnostic]:
        return [diagnostic for diagnostic in self.diagnostics if diagnostic.error]

    def update(self, survey: Survey) -> bool:
        """Parse a new version of the main file with the old guesses. False if they may no longer be the right ones."""
        if survey.foreseen != self.guesses.foreseen or survey.command.dialect != self.command.dialect:
            return False
        if any(self._files.get(text.path) is not text for text in (*self.included, *self.consulted)):
            return False
        same_includes = _directives(survey.main) == _directives(self.main)
        self.main, self._broken = survey.main, []
        if not self.translation.reparse(self.main, self._overlay()):
            return False
        if self._set_broken_aside() and not self.translation.reparse(self.main, self._overlay()):
            return False
        if not same_includes:  # to list them, libclang loads much of the preamble
            self.included = self._included()
        fresh = [error for error in self.translation.errors if error.message not in self._settled]
        if any(CLASH.match(error.message) for error in fresh):
            return not self.guesses.prelude()
        names = {name.encode() for name in self.guesses.macro_names}
        if any(macro.name in names for macro in self.main.macros):
            return False
        return not (fresh and self._ladder().next_step(self._attempt(fresh)))

    def _ladder(self) -> "Ladder":
        from maplint.frontend.recover import Ladder  # most files need none, and it is slow to import

        return Ladder(self.main, self.command, self._headers)

    def _climb(self) -> None:
        ladder = self._ladder()
        for _ in range(MAX_PARSES - 1):
            errors = self.translation.errors
            if self._set_broken_aside():
                self._take(Step(self.guesses))
            elif errors and (step := ladder.next_step(self._attempt(errors))):
                self._take(step)
            else:
                break
        self.searched |= ladder.searched
        self.consulted |= ladder.read

    def _attempt(self, errors: Sequence[Diagnostic]) -> Attempt:
        project = [self.main, *(text for text in self._included() if not self.command.is_system(text.path))]
        return Attempt(self.guesses, self.translation, errors, project)

    def _take(self, step: Step) -> None:
        before = self.guesses, self.translation, self.precompiled
        loser, self.guesses = self.translation, step.guesses
        self.translation = self._parse()
        if not step.stands(loser.errors, self.translation.errors):
            self.consulted.update(self._included())
            loser = self.translation
            self.guesses, self.translation, self.precompiled = before
        loser.close()

    def _included(self) -> list[Text]:
        """Every real file that clang read, but for the main one."""
        texts = set(self.translation.texts) - {self.main}
        real = (text for text in texts if text.path and not text.path.startswith(VIRTUAL))
        return sorted(real, key=lambda text: text.path)

    def _prepare_updates(self) -> None:
        """Once it has parsed again, libclang lists nothing of a preamble. Do without one where that would matter."""
        functions = header_functions(self.translation, self.command)
        errors = [error for error in self.translation.errors if not MISSING_HEADER.match(error.message)]
        if functions is None or any(error.at.text.path not in ("", self.main.path) for error in errors):
            self._options = 0
            self.translation.close()
            self.translation = self._parse()
        else:
            self.unlisted = functions

    def _set_broken_aside(self) -> bool:
        if self._broken:
            return False
        self._broken = broken_bodies(self.main, self.translation.errors)
        return bool(self._broken)

    def _overlay(self, covered: int = 0) -> dict[str, bytes]:
        """A precompiled header stands for the bytes that are `covered`."""
        main = self.main
        data = emptied(main, self._broken) if self._broken else main.data
        templates = (self._files.get(found.path) for found in self.guesses.files if is_template(found.path))
        return {
            **self._files.unsaved,
            **{text.path: text.data for text in templates if text},
            **self.guesses.overlay(),
            **({intrinsics.HEADER: intrinsics.light_header()} if self._is_light else {}),
            main.path: blanked(data[:covered]) + data[covered:],
        }

    def _parse(self) -> Translation:
        # The prelude goes before every header, so it cannot follow a precompiled one.
        if self.guesses.prelude() or self.guesses.headers:
            self._store = None
        flags = (*self.command.arguments(self.guesses.version), self._is_light)
        try:
            translation = (
                self._modules.parse(self._survey, flags, self._translate) if self._modules else self._translate()
            )
        except Unreadable:
            if not self._store and not self._modules and not self.command.drop_target():
                raise
            self._store = self._modules = None
            return self._parse()
        if any(error.message.startswith("bracket nesting level exceeded") for error in translation.errors):
            translation.close()
            raise too_many_brackets()
        if self._is_light and intrinsics.falls_short(translation):
            translation.close()
            self._is_light, self._store = False, None
            return self._parse()
        if translation.errors and not translation.has_modules:  # the next parse would have to be done twice too
            self._modules = None
        return translation

    def _translate(self, extra: Sequence[str] = (), buffers: Mapping[str, bytes] = {}) -> Translation:
        arguments, overlay = [*self.command.arguments(self.guesses.version), *extra], {**self._overlay(), **buffers}
        found = self._store.find(self._survey, arguments, overlay) if self._store else None
        self.precompiled = header = found[0] if found else None
        if found:
            overlay |= self._overlay(covered=found[1])
        given = [*arguments, *(header.arguments if header else ()), *["-include", PRELUDE] * (PRELUDE in overlay)]
        translation = Translation(self.main, given, overlay, self._files, self._options)
        translation.borrowed += header.texts if header else ()
        if self._store:
            self._store.charge(self._survey, arguments, translation)
        return translation
