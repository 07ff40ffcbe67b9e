"""The rest of the program, as the analysis of one function sees it."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial
from typing import TYPE_CHECKING

from maplint.frontend.syntax import Dialect, Function
from maplint.ir import nodes
from maplint.lower.function import lower
from maplint.results import SummaryKey
from maplint.targets import Cpu

if TYPE_CHECKING:
    from maplint.analysis.model import Model

_BUDGET = 50_000  # syntax nodes of other functions, for each function that is analysed


class Imports:
    """What other files have answered to the questions of one unit, each answer as JSON."""

    def __init__(self, unit: str, answers: Mapping[SummaryKey, Sequence[str]] | None = None) -> None:
        self.unit, self._answers = unit, answers or {}
        self.needs: set[SummaryKey] = set()

    def ask(self, key: SummaryKey, record: bool) -> Sequence[str]:
        """Empty until the engine has found an answer. It looks for one only if the question is recorded."""
        if record:
            self.needs.add(key)
        return self._answers.get(key, ())


@lru_cache(maxsize=64)
def _lowering(dialect: Dialect, keep_call: str) -> Callable[[Function], nodes.Function]:
    """The same question each time, so that a caller of many functions is lowered once."""
    return partial(lower, dialect=dialect, thorough=False, keep_call=keep_call)


class Program:
    def __init__(self, imports: Imports, dialect: Dialect, cpu: Cpu) -> None:
        self.imports, self.dialect, self._cpu = imports, dialect, cpu
        self._budget = _BUDGET
        self._models: dict[tuple[Function, str], Model | None] = {}

    def model(self, function: Function, keep_call: str = "") -> "Model | None":
        """Another function of the unit, with no call of `keep_call` inlined. None if it has no usable body."""
        from maplint.analysis.model import Model

        if (key := (function, keep_call)) not in self._models:
            body = None if function.weak else function.body
            self._models[key] = None
            if body and function.size <= self._budget:
                self._budget -= function.size
                lowered = function.answer(_lowering(self.dialect, keep_call))
                self._models[key] = Model(lowered, self._cpu, program=self)
        return self._models[key]
