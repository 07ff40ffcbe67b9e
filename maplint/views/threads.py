"""The facts of a function's OpenMP constructs."""

from functools import cached_property

from maplint.analysis.openmp.regions import divergent_barriers, lost_results, search
from maplint.analysis.openmp.regions.team_model import TeamModel
from maplint.analysis.summaries.program import Program
from maplint.facts import CopyFault, DivergentBarrier, ThreadRace, Threads, Unchecked
from maplint.frontend.syntax import Function
from maplint.source import Source
from maplint.targets import Cpu


class ThreadsView(Threads):
    def __init__(self, function: Function, cpu: Cpu, program: Program, source: Source) -> None:
        self._function, self._cpu, self._program = function, cpu, program
        self.place, self.source = function.place, source

    @cached_property
    def _model(self) -> TeamModel:
        return TeamModel(self._function, self._cpu, self._program)

    @cached_property
    def _found(self) -> search.Result:
        return search.check(self._model)

    @property
    def guesses(self) -> list[str]:
        return self._model.function.guesses

    @property
    def races(self) -> list[ThreadRace]:
        return self._found.races

    @cached_property
    def copy_faults(self) -> list[CopyFault]:
        return list(lost_results.find(self._model))

    @property
    def unchecked(self) -> list[Unchecked]:
        return self._found.unchecked

    @cached_property
    def divergent_barriers(self) -> list[DivergentBarrier]:
        return list(divergent_barriers.find(self._model))
