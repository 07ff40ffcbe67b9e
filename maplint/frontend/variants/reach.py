"""The flags that lead the preprocessor to places which one parse skipped."""

from collections.abc import Sequence
from functools import cache, cached_property

from maplint.frontend.includes.include_graph import IncludeGraph
from maplint.frontend.lex.macros import Macros
from maplint.frontend.libclang.translation_unit import Position, TranslationUnit
from maplint.frontend.variants.presence import Branch, Presence
from maplint.frontend.variants.solver import Flags, Requirement, Solver
from maplint.frontend.variants.switches import FileSwitches


class Reach:
    """`is_guessed` says that error recovery defined macros for the parse."""

    def __init__(self, graph: IncludeGraph, translation: TranslationUnit, is_guessed: bool) -> None:
        self._graph, self._translation, self._is_guessed = graph, translation, is_guessed
        self.macros = Macros([*graph.project, graph.command.definitions()], [])
        self._solver = cache(self._make_solver)

    def branches_at(self, place: Position) -> list[Branch]:
        return self._presence.branches_at(*place)

    def solve(self, requirements: Sequence[Requirement], overrules: bool = False) -> Flags | None:
        """Flags that also reach no `#error`. With `overrules`, they may undo the user's own."""
        solver, (others, recovered) = self._solver(overrules), self._errors
        if solver.solve(requirements) is None or (flags := solver.solve([*requirements, *others, *recovered])) is None:
            return None
        # Error recovery will get past the same errors in the same way, so that fewer functions differ.
        fewer = solver.solve([*requirements, *others]) if recovered else None
        return fewer if fewer is not None and set(fewer) <= set(flags) else flags

    def flags_for(self, place: Position) -> Flags | None:
        """None if no flags are known that make a dead place live."""
        wanted = [[Requirement((branch,))] for branch in self.branches_at(place)]
        return next(filter(None, (self.solve(each, overrules) for overrules in (False, True) for each in wanted)), None)

    @cached_property
    def _presence(self) -> Presence:
        return Presence(self._graph.roots, self._graph.project_header)

    @cached_property
    def _errors(self) -> tuple[list[Requirement], list[Requirement]]:
        """To avoid each `#error`. The second list has those that error recovery has got past.

        Left out are those that no flag avoids, and those that only seem reached since the system's macros are unknown.
        """
        solver, others, recovered = self._solver(False), [], []
        for branch, text, offset in self._presence.errors:
            flags = solver.solve([avoided := Requirement((branch,), taken=False)])
            if flags == () or (flags and text in self._translation.texts and self._translation.is_live(text, offset)):
                others.append(avoided)
            elif flags and self._is_guessed:
                recovered.append(avoided)
        return others, recovered

    def _make_solver(self, overrules: bool) -> Solver:
        switches = FileSwitches(self._graph.main, self._graph.command, self.macros, self._presence, overrules)
        return Solver(self._presence, switches, self._was_taken)

    def _was_taken(self, branch: Branch) -> bool:
        return not branch.test or self._translation.is_live(branch.test[0], branch.test[1].end + 1)
