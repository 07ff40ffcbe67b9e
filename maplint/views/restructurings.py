"""The `facts.Restructurings` of one loop. Each tests what is cheap first, and imports its transformation only then."""

from collections.abc import Callable
from functools import cached_property

from maplint import facts
from maplint.analysis.dependence.loop_carried import LoopCarried
from maplint.analysis.model import Model
from maplint.analysis.naming import counter_of
from maplint.datatypes import Sort
from maplint.ir import operators
from maplint.ir.instructions import Binary, Cast, Copy, Store
from maplint.ir.nodes import Loop, Value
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
    def _is_innermost(self) -> bool:
        return self._is_plain and self._view.worth_checking and not self._view.hand_vectorized

    @cached_property
    def _tests_counter(self) -> bool:
        """Whether its body compares, clamps or wraps a sum with its counter in it."""
        if not self._is_innermost or not (counter := counter_of(self._model.evolution, self._loop)):
            return False
        if any(each.size.terms for each in self._model.accesses(self._loop)):
            return False  # beside the copy of a whole block, no test or remainder matters
        sums, own_test = set[Value]([counter]), self._loop.exits[0].test
        for value in self._model.values(self._loop):
            if isinstance(value, (Binary, Copy, Cast)) and not sums.isdisjoint(value.operands):
                if not isinstance(value, Binary) or value.operator in ("+", "-"):
                    sums.add(value)
                elif value.operator in _CHOOSING and value is not own_test:
                    return True
        return any(each.path.test in sums for each in self._model.values(self._loop))

    @cached_property
    def fusion(self) -> facts.Fusion | None:
        if not self._is_plain:
            return None
        loop, trips = self._loop, self._model.evolution.trip_count
        siblings = self._model.siblings(loop)
        at = siblings.index(loop)
        if not at or not _is_plain(last := siblings[at - 1]) or trips(loop) is None or trips(last) != trips(loop):
            return None
        from maplint.transform import fusion

        near = siblings[max(0, at - fusion.MAX_LOOPS) : at]
        earlier = (self._of(each).restructurings.fusion for each in near if _is_plain(each))
        if any(part.place == last.origin.head for each in earlier if each for part in each.rewrite.parts):
            return None
        return fusion.advise(self._model, siblings[at - 1 :], self._source)

    @cached_property
    def peeling(self) -> facts.Restructuring | None:
        if not self._tests_counter:
            return None
        from maplint.transform import peeling

        return self._unless_reordered(peeling.advise(self._flow(), self._source))

    @cached_property
    def unwrapping(self) -> facts.Restructuring | None:
        if not self._tests_counter or self.peeling:
            return None
        from maplint.transform import unwrapping

        return self._unless_reordered(unwrapping.advise(self._flow(), self._source))

    @cached_property
    def diagonal(self) -> facts.Restructuring | None:
        if not self._tests_counter or self._view.reordering or self._view.max_safe_length:
            return None
        from maplint.transform import diagonal

        return diagonal.split(self._flow(), self._source)

    def _unless_reordered(self, split: facts.Restructuring | None) -> facts.Restructuring | None:
        """A nest in the wrong order wants an interchange first, which a split range would rule out."""
        return None if split and self._view.interchange else split

    @cached_property
    def distribution(self) -> facts.Restructuring | None:
        loop = self._loop
        if loop.children or not self._is_innermost:
            return None
        stores = sum(isinstance(each, Store) for each in self._model.effects_in(loop))
        if not stores or stores + len(loop.carried) < 3:
            return None
        if not any(each.type.sort is Sort.FLOAT for each in self._model.values(loop)):
            return None  # integer work is too light to outweigh a second pass
        if self._view.unobstructed and not self._view.ordered_reductions:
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
