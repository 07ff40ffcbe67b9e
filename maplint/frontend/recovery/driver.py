"""Runs error recovery on one file until its final parse, and updates that parse for an editor."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from maplint.frontend.includes.has_include import lookups
from maplint.frontend.includes.include_graph import IncludeGraph
from maplint.frontend.includes.search import HeaderSearch
from maplint.frontend.invocation import Invocation
from maplint.frontend.lex.files import Files, Text
from maplint.frontend.libclang.diagnostics import CLASH, MISSING_HEADER
from maplint.frontend.libclang.limits import MAX_PARSES
from maplint.frontend.libclang.translation_unit import WITH_PREAMBLE, Diagnostic, TranslationUnit
from maplint.frontend.recovery.assumptions import VIRTUAL, Guesses
from maplint.frontend.recovery.steps import Attempt, Step
from maplint.frontend.recovery.unbalanced_bodies import Broken, broken_bodies, emptied
from maplint.frontend.reuse.last_version import BodyRange, LastVersion, Needed
from maplint.frontend.reuse.modules import Modules
from maplint.frontend.reuse.precompiled import PchCache, header_functions, hides_broken_code

if TYPE_CHECKING:
    from maplint.frontend.recovery.strategies import Recovery


def _directives(text: Text) -> list[bytes]:
    return [text.data[line.start : line.end] for line in text.directives]


class Parse:
    """The final parse of a file, with its guesses. `store` and `modules` are None if files share no work."""

    def __init__(
        self,
        graph: IncludeGraph,
        files: Files,
        headers: HeaderSearch,
        store: PchCache | None = None,
        modules: Modules | None = None,
        keep: bool = False,
    ) -> None:
        self.main = graph.main
        self.command = graph.command
        self.guesses = Guesses(predicted=graph.predicted)
        self.consulted: set[Text] = set()  # files that the guesses depend on
        self._files = files
        self._headers = headers
        # An editor parses the headers once, and must be ready for whatever is typed.
        self._invocation = Invocation(graph, files, store, modules, light=not keep)
        self._broken: list[Broken] = []
        self.left_out: list[BodyRange] = []
        self._options = WITH_PREAMBLE if keep else 0
        self.searched = set(graph.searched)
        self.translation = self._parse()
        if self.translation.errors:
            self._recover()
        if keep:
            self._prepare_updates()
        self._accepted_errors = {error.message for error in self.translation.errors}
        self.included = self._included()
        self.lookups = lookups([self.main, *self.included], self.command)
        self.present = self._present_headers() if keep else []  # the paths of the lookups that exist
        self.last = LastVersion(self.main, {}, (), ())

    @property
    def diagnostics(self) -> Sequence[Diagnostic]:
        return [*self.translation.diagnostics, *(body.error for body in self._broken)]

    @property
    def errors(self) -> Sequence[Diagnostic]:
        return [diagnostic for diagnostic in self.diagnostics if diagnostic.error]

    def update(self, graph: IncludeGraph, needed: Needed | None) -> bool:
        """Parse a new version of the main file with the old guesses. False if they may no longer be the right ones.

        With `needed`, other bodies may be left out.
        """
        if graph.predicted != self.guesses.predicted or graph.command.dialect != self.command.dialect:
            return False
        if any(self._files.get(text.path) is not text for text in (*self.included, *self.consulted)):
            return False
        if self.present != self._present_headers() or graph.main.tested_headers != self.main.tested_headers:
            return False
        if graph.main is self.main and (needed or not self.left_out):
            return True
        same_includes = _directives(graph.main) == _directives(self.main)
        self.left_out = list(self.last.unneeded(graph.main, needed)) if needed and same_includes else []
        self.main, self._broken = graph.main, []
        if not self._reparse(same_includes):
            return False
        if self._blank_broken_bodies() and not self._reparse(same_includes):
            return False
        if not same_includes:  # to list them, libclang loads much of the preamble
            self.included = self._included()
            self.lookups = lookups([self.main, *self.included], self.command)
            self.present = self._present_headers()
        fresh = [error for error in self.translation.errors if error.message not in self._accepted_errors]
        if any(CLASH.match(error.message) for error in fresh):
            return not self.guesses.prelude()
        names = {name.encode() for name in self.guesses.macro_names}
        if any(macro.name in names for macro in self.main.macros):
            return False
        return not (fresh and self._recovery().next_step(self._attempt(fresh)))

    def _present_headers(self) -> list[str]:
        """clang reuses a preamble though a header that `__has_include` tested has appeared or vanished."""
        return [path for path in self.lookups.paths if self._files.get(path)]

    def _recovery(self) -> "Recovery":
        from maplint.frontend.recovery.strategies import Recovery  # most files need none, and it is slow to import

        return Recovery(self.main, self.command, self._headers)

    def _recover(self) -> None:
        recovery = self._recovery()
        for _ in range(MAX_PARSES - 1):
            errors = self.translation.errors
            if self._blank_broken_bodies():
                self._take(Step(self.guesses))
            elif errors and (step := recovery.next_step(self._attempt(errors))):
                self._take(step)
            else:
                break
        if hides_broken_code(self.translation):
            self._invocation.stop_precompiling()
            self._take(Step(self.guesses))
        self.searched |= recovery.searched
        self.consulted |= recovery.read

    def _attempt(self, errors: Sequence[Diagnostic]) -> Attempt:
        project = [self.main, *(text for text in self._included() if not self.command.is_system(text.path))]
        return Attempt(self.guesses, self.translation, errors, project)

    def _take(self, step: Step) -> None:
        before = self.guesses, self.translation
        loser, self.guesses = self.translation, step.guesses
        self.translation = self._parse()
        if not step.is_accepted(loser.errors, self.translation.errors):
            self.consulted.update(self._included())
            loser = self.translation
            self.guesses, self.translation = before
        loser.close()

    def _included(self) -> list[Text]:
        """Every real file that clang read, except the main one."""
        texts = set(self.translation.texts) - {self.main}
        real = (text for text in texts if text.path and not text.path.startswith(VIRTUAL))
        return sorted(real, key=lambda text: text.path)

    def _prepare_updates(self) -> None:
        """After a reparse, libclang lists nothing in the preamble. Use no preamble if that would hide anything."""
        functions = header_functions(self.translation, self.command)
        errors = [error for error in self.translation.errors if not MISSING_HEADER.match(error.message)]
        if functions is None or any(error.at.text.path not in ("", self.main.path) for error in errors):
            self._options = 0
            self.translation.close()
            self.translation = self._parse()
        else:
            self.translation.unlisted = functions

    def _blank_broken_bodies(self) -> bool:
        if self._broken:
            return False
        self._broken = broken_bodies(self.main, self.translation)
        return bool(self._broken)

    @property
    def _data(self) -> bytes:
        bodies = [*self._broken, *self.left_out]
        return emptied(self.main, bodies) if bodies else self.main.data

    def _parse(self) -> TranslationUnit:
        return self._invocation.translate(self.main, self._data, self.guesses, self._options)

    def _reparse(self, same_directives: bool) -> bool:
        overlay = self._invocation.overlay(self.main.path, self._data, self.guesses)
        return self.translation.reparse(self.main, overlay, same_directives)
