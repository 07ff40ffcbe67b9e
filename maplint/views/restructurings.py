"""The `facts.Restructurings` of one loop. Each tests what is cheap first, and imports its transformation only then."""

from collections.abc import Callable
from functools import cached_property

from maplint import facts
from maplint.analysis.dependence.loop_carried import LoopCarried
from maplint.analysis.model import Model
from maplint.ir import operators
from maplint.ir.instructions import Binary, Store
from maplint.ir.nodes import Loop
from maplint.source import Source

_CHOOSING = frozenset((*operators.COMPARISONS, "min", "max", "%", "&"))


class RestructuringsView:
    def __init__(
        self,
        view: facts.Loop,
        flow: Callable[[], LoopCarried],
        model: Model,
        loop: Loop,
        of: Callable[[Loop], facts.Loop],
    ) -> None:
        """`of` gives the view of another loop of the function."""
        self._view, self._flow, self._model, self._loop, self._of = view, flow, model, loop, of

    @property
    def _source(self) -> Source:
        return self._view.source

    @cached_property
    def _is_plain(self) -> bool:
        return _is_plain(self._loop)

    @cached_property
    def _operators(self) -> list[str]:
        """Those in the body of a loop that a CPU would run side by side, if it is a plain one."""
        if not self._is_plain or not self._view.worth_checking or self._view.hand_vectorized:
            return []
        test = self._loop.exits[0].test
        return [
            each.operator for each in self._model.values(self._loop) if isinstance(each, Binary) and each is not test
        ]

    @cached_property
    def fusion(self) -> facts.Fusion | None:
        if not self._is_plain:
            return None
        loop, trips = self._loop, self._model.evolution.trip_count
        siblings = loop.parent.children if loop.parent else [e for e in self._model.function.loops if not e.parent]
        at = siblings.index(loop)
        if not at or not _is_plain(last := siblings[at - 1]) or trips(loop) is None or trips(last) != trips(loop):
            return None
        earlier = (self._of(each).restructurings.fusion for each in siblings[:at] if _is_plain(each))
        if any(part.place == last.origin.head for each in earlier if each for part in each.rewrite.parts):
            return None
        from maplint.transform import fusion

        return fusion.advise(self._model, siblings[at - 1 :], self._source)

    @cached_property
    def peeling(self) -> facts.Restructuring | None:
        if _CHOOSING.isdisjoint(self._operators):
            return None
        from maplint.transform import peeling

        return self._unless_reordered(peeling.advise(self._flow(), self._source))

    @cached_property
    def unwrapping(self) -> facts.Restructuring | None:
        if _CHOOSING.isdisjoint(self._operators) or self.peeling:
            return None
        from maplint.transform import unwrapping

        return self._unless_reordered(unwrapping.advise(self._flow(), self._source))

    def _unless_reordered(self, split: facts.Restructuring | None) -> facts.Restructuring | None:
        """A nest in the wrong order wants an interchange first, which a split range would rule out."""
        return None if split and self._view.interchange else split

    @cached_property
    def distribution(self) -> facts.Restructuring | None:
        loop = self._loop
        if loop.children or not self._operators:
            return None
        stores = sum(isinstance(each, Store) for each in self._model.effects_in(loop))
        if not stores or stores + len(loop.carried) < 3 or len(self._operators) < 6:
            return None
        from maplint.transform import distribution

        return distribution.advise(self._flow(), self._source)

    @cached_property
    def parallelization(self) -> facts.Parallelization | None:
        outer = (self._of(each) for each in self._loop.chain()[:-1] if not each.is_goto)
        if not self._is_plain or any(each.restructurings.parallelization for each in outer):
            return None
        from maplint.transform import parallelization

        return parallelization.advise(self._flow(), self._source)


def _is_plain(loop: Loop) -> bool:
    """Whether it is a `for` of the function itself, with no call, early exit or pragma."""
    is_written = loop.keyword == "for" and loop.reachable and not loop.context.via
    return is_written and len(loop.exits) == 1 and not loop.calls and not loop.directives
