"""The costly invariants of a loop that gcc or clang computes in each iteration."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, partial

from maplint.analysis.expression_filters import is_scan
from maplint.analysis.model import mention
from maplint.analysis.naming import counter_of
from maplint.analysis.vectorize.iteration import Iteration, sets_errno
from maplint.analysis.vectorize.legality import library_function
from maplint.facts import Invariant, Invariants, Mention
from maplint.frontend.syntax import Kind, Node, Storage
from maplint.ir.instructions import Binary, Cast, Constant, Copy, Load, PureCall, Symbol
from maplint.ir.nodes import Value
from maplint.source import Source, encode
from maplint.targets.compilers import maths_function
from maplint.transform.expressions.hoisting import Hoister
from maplint.transform.expressions.invariance import Invariance, Slice
from maplint.traversal import reachable

_FOLDED = (Binary, Cast, Copy, PureCall)
_LVALUES = (Kind.MEMBER, Kind.DEREFERENCE, Kind.INDEX, Kind.VARIABLE)


def advise(iteration: Iteration, source: Source) -> Invariants | None:
    return _Search(iteration, source).invariants()


class _Search:
    def __init__(self, iteration: Iteration, source: Source) -> None:
        self._iteration, self._source, self._model, self._loop = iteration, source, iteration.model, iteration.loop
        self._invariance, self._flags = cache(partial(Invariance, self._model)), self._model.function.optimization

    def invariants(self) -> Invariants | None:
        slices = list(self._largest(self._loop.origin.children[1:]))
        calls = [each for each in slices if each.node.kind is Kind.CALL]
        loads = [each for each in slices if each.node.kind is not Kind.CALL]
        # A compiler tests at run time whether a store overlaps a loaded number, but an address it must reload.
        if not any(self._iteration.is_address(value) for each in loads for value in each.values):
            loads = []
        if not calls and not loads:
            return None
        stuck = {value for each in (*calls, *loads) for value in each.values if self._loop.holds(value)}
        saving = self._iteration.saving(dict.fromkeys(stuck, 0), stuck)
        if not calls and not saving.vectorizes:
            return None
        chosen = sorted([*calls, *loads], key=self._cycles, reverse=True)
        rewrite = Hoister(self._model, self._source, self._invariance).rewrite(self._loop, chosen)
        return Invariants(tuple(dict.fromkeys(map(self._fact, chosen))), saving, rewrite)

    def _cycles(self, found: Slice) -> tuple[float, bool]:
        return sum(map(self._iteration.cycles, found.values)), found.node.type.element is not None

    def _largest(self, nodes: Sequence[Node]) -> Iterator[Slice]:
        """The outermost invariant calls and loads that stay in the loop."""
        for node in nodes:
            is_call = node.kind is Kind.CALL
            found = self._invariance(self._loop).slice(node) if is_call or node.kind in _LVALUES else None
            if found and (self._compilers(found) if is_call else self._is_reloaded(found)):
                yield found
            else:
                yield from self._largest(node.children)

    def _is_reloaded(self, found: Slice) -> bool:
        is_loaded = any(isinstance(each, Load) and each.origin is found.node for each in found.values)
        return is_loaded and not found.definitions and self._writer(found) is not None

    def _writer(self, found: Slice) -> Value | None:
        return next((writer for writer, reader in found.writers if not self._is_out_of_reach(reader)), None)

    def _is_out_of_reach(self, reader: Value) -> bool:
        """Compilers see that no pointer leads to a `static` variable whose address is never taken."""
        node = reader.origin
        if not node or node.kind is not Kind.VARIABLE or node.value.storage is not Storage.STATIC:
            return False
        return not node.value.external and not re.search(rb"&[\s(]*%b\b" % encode(node.value.name), self._source.data)

    def _compilers(self, found: Slice) -> tuple[str, ...]:
        """Those that leave a call in the loop."""
        calls = [each for each in found.values if is_scan(each) or library_function(each)]
        calls = [each for each in calls if self._loop.holds(each) and not _is_constant(each)]
        if calls and self._writer(found):
            return self._flags.compilers
        failing = [each for each in calls if self._flags.math_errno and sets_errno(each)]
        kept = (each for each in self._flags.compilers if any(not self._hoists(each, call) for call in failing))
        return tuple(kept)

    def _hoists(self, compiler: str, call: Value) -> bool:
        known = maths_function(call.name) if isinstance(call, PureCall) else None
        return compiler == "gcc" and bool(known and known.hoisted_by_gcc)

    def _fact(self, found: Slice) -> Invariant:
        node, writer, outermost = found.node, self._writer(found), self._loop
        while (outer := outermost.parent) and not outer.is_goto and self._invariance(outer).slice(node):
            outermost = outer
        counter = counter_of(self._model.evolution, outermost) if outermost is not self._loop else None
        return Invariant(
            at=Mention(node.place, node.text),
            writer=mention(writer) if writer else None,
            compilers=self._compilers(found) or self._flags.compilers,
            is_call=node.kind is Kind.CALL,
            scans=any(map(is_scan, found.values)),
            outside=counter.variable.name if counter else None,
        )


def _is_constant(value: Value) -> bool:
    """Whether the compiler knows it."""
    sources = reachable([value], lambda each: each.operands if isinstance(each, _FOLDED) else ())
    return all(
        isinstance(each, (*_FOLDED, Constant, Symbol))
        or (isinstance(each, Load) and each.type.const and not each.reference.listed)
        for each in sources
    )
