"""The costly invariants of a loop that gcc or clang computes in each iteration."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, cached_property, partial

from maplint.analysis import canonical_loop, variable_uses
from maplint.analysis.expression_filters import fixed_loads, is_scan
from maplint.analysis.model import mention
from maplint.analysis.naming import counter_of
from maplint.analysis.vectorize.iteration import Iteration, sets_errno
from maplint.analysis.vectorize.legality import library_function
from maplint.datatypes import Sort
from maplint.facts import Invariant, Invariants, Mention
from maplint.frontend.syntax import Kind, Node, Storage
from maplint.ir import paths
from maplint.ir.instructions import (
    Binary,
    Cast,
    Constant,
    Copy,
    Load,
    Phi,
    PureCall,
    Select,
    Store,
    Symbol,
    strip_casts,
)
from maplint.ir.nodes import Loop, Value
from maplint.source import Source, encode
from maplint.symbolic.polynomial import bit
from maplint.targets.compilers import maths_function
from maplint.transform.expressions import parameters, text
from maplint.transform.expressions.hoisting import Hoister
from maplint.transform.expressions.invariance import Invariance, Slice
from maplint.traversal import reachable

_WORTH_LOCALS = 4  # a smaller estimated gain rests on shuffles, with which compilers often gain nothing
_COMPUTED = (Binary, PureCall, Select, Phi)
_FOLDED = (*_COMPUTED, Cast, Copy)
_LVALUES = (Kind.MEMBER, Kind.DEREFERENCE, Kind.INDEX, Kind.VARIABLE)


def advise(iteration: Iteration, source: Source) -> Invariants | None:
    return _Search(iteration, source).invariants()


class _Search:
    def __init__(self, iteration: Iteration, source: Source) -> None:
        self._iteration, self._source, self._model, self._loop = iteration, source, iteration.model, iteration.loop
        self._invariance, self._flags = cache(partial(Invariance, self._model)), self._model.function.optimization

    def invariants(self) -> Invariants | None:
        if not self._has_calls and not self._may_vectorize_with_locals():
            return None
        slices = list(self._largest(self._loop.origin.children[1:], self._loop.origin))
        calls = [each for each in slices if each.node.kind is Kind.CALL]
        loads = [each for each in slices if each.node.kind is not Kind.CALL]
        # A compiler tests at run time whether a store overlaps a loaded number, but an address it must reload.
        if not any(self._iteration.is_address(value) for each in loads for value in each.values):
            loads = []
        if not calls and not self._computes():
            loads = []
        stuck = {value for each in (*calls, *loads) for value in each.values if self._loop.holds(value)}
        hidden = self._in_helpers(stuck)
        if not (stuck := stuck.union(hidden)):
            return None
        saving = self._iteration.saving(dict.fromkeys(stuck, 0), stuck)
        if not calls and not hidden and not (saving.vectorizes and saving.gain >= _WORTH_LOCALS):
            return None
        chosen = sorted([*calls, *loads], key=self._cycles, reverse=True)
        placed = [(self._outer(each.index.node) if each.index else self._loop, each) for each in chosen]
        rewrite = Hoister(self._model, self._source, self._invariance).rewrite(placed)
        if hidden and not rewrite.edits:
            rewrite = parameters.pass_in(self._model, self._source, hidden)
        found = [*map(self._fact, chosen), *map(self._fact_in_helper, hidden)]
        return Invariants(tuple(dict.fromkeys(found)), saving, rewrite)

    @cached_property
    def _has_calls(self) -> bool:
        return any(is_scan(each) or library_function(each) for each in self._model.values(self._loop))

    def _may_vectorize_with_locals(self) -> bool:
        """Loads alone are reported only if it then does. This takes all that do not change as hoisted."""
        iteration = self._iteration
        return self._computes() and iteration.is_regular(self._steady_loads.values()) and iteration.is_legal

    @cached_property
    def _steady_loads(self) -> dict[Node | None, Value]:
        """Those that do not change, by their expressions."""
        poly, moves = self._model.evolution.poly, bit(self._loop)
        return {each.origin: each for each in fixed_loads(self._model, self._loop) if not poly(each).varies & moves}

    def _computes(self) -> bool:
        """A loop that only copies, fills or links is set-up, or the upkeep of a data structure."""
        stored = (strip_casts(each.value) for each in self._model.effects_in(self._loop) if isinstance(each, Store))
        return any(isinstance(each, _COMPUTED) for each in stored if each in self._iteration.moving)

    def _in_helpers(self, known: set[Value]) -> list[PureCall]:
        """The invariant maths calls of inlined callees whose other arguments change."""
        iteration, poly = self._iteration, self._model.evolution.poly
        calls = (each for each in iteration.computed if isinstance(each, PureCall) and each.context.calls)
        steady = (each for each in calls if each not in known and each not in iteration.moving)
        found = [each for each in steady if not poly(each).varies & bit(self._loop) and not _is_constant(each)]
        return sorted((each for each in found if self._keeping([each])), key=iteration.cycles, reverse=True)

    def _fact_in_helper(self, call: PureCall) -> Invariant:
        at = Mention(call.context.calls[0].place, mention(call).text)
        return Invariant(at, None, True, self._keeping([call]), False, None, helper=call.context.via[-1])

    def _cycles(self, found: Slice) -> tuple[float, bool]:
        return sum(map(self._iteration.cycles, found.values)), found.node.type.element is not None

    def _largest(self, nodes: Sequence[Node], around: Node) -> Iterator[Slice]:
        """The outermost invariant calls and loads that stay in the loop. `around` is the innermost loop statement."""
        for node in nodes:
            is_call, found = node.kind is Kind.CALL, None
            if is_call and self._has_calls:
                found = self._invariance(self._loop).slice(node) or self._tabulated(node, around)
            elif node.kind in _LVALUES and node in self._steady_loads:
                found = self._invariance(self._loop).slice(node)
            if found and (self._compilers(found) if is_call else self._is_reloaded(found)):
                yield found
            else:
                yield from self._largest(node.children, node if node.kind is Kind.LOOP else around)

    def _outer(self, inner: Node) -> Loop | None:
        """The loop whose iterations would share a table for an inner one, which may be short and unrolled."""
        outer = self._loop.parent if inner is self._loop.origin else self._loop
        return outer if outer and not outer.is_goto and not self._model.is_short(outer) else None

    def _tabulated(self, call: Node, inner: Node) -> Slice | None:
        """A call that changes only with a counter which runs from 0 over the same range each time."""
        header, outer = canonical_loop.read(inner), self._outer(inner)
        if not header or not outer or (header.step, header.operator, text.written(header.start).text) != (1, "<", "0"):
            return None
        body, invariance = inner.children[3], self._invariance(outer)
        if header.counter in variable_uses.changed([body]) or not variable_uses.is_plain(header.counter):
            return None
        found, limit = invariance.slice(call, header), invariance.slice(header.limit)
        if not found or not limit or found.definitions or limit.definitions or any(map(is_scan, found.values)):
            return None
        found.writers += limit.writers
        found.values += limit.values
        is_indexed = header.counter in variable_uses.mentioned([call]) and header.counter.type.sort is Sort.INTEGER
        return found if is_indexed and call in variable_uses.walk([body]) else None

    def _is_reloaded(self, found: Slice) -> bool:
        return not found.definitions and self._writer(found) is not None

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
        return self._keeping(calls)

    def _keeping(self, calls: Sequence[Value]) -> tuple[str, ...]:
        """The compilers that leave one of some calls in place for the sake of `errno`."""
        failing = [each for each in calls if self._flags.math_errno and sets_errno(each)]
        kept = (each for each in self._flags.compilers if any(not self._hoists(each, call) for call in failing))
        return tuple(kept)

    def _hoists(self, compiler: str, call: Value) -> bool:
        known = maths_function(call.name) if isinstance(call, PureCall) else None
        return compiler == "gcc" and bool(known and known.hoisted_by_gcc)

    def _fact(self, found: Slice) -> Invariant:
        node, writer, outermost = found.node, self._writer(found), self._loop
        if found.index:
            outermost = self._outer(found.index.node) or outermost
        while not found.index and (outer := outermost.parent) and not outer.is_goto:
            if not self._invariance(outer).slice(node):
                break
            outermost = outer
        counter = counter_of(self._model.evolution, outermost) if outermost is not self._loop else None
        return Invariant(
            at=Mention(node.place, node.text),
            writer=mention(writer) if writer else None,
            compilers=self._compilers(found) or self._flags.compilers,
            is_call=node.kind is Kind.CALL,
            scans=any(map(is_scan, found.values)),
            counter=found.index.counter.name if found.index else None,
            outside=counter.variable.name if counter else None,
        )


def _is_constant(value: Value) -> bool:
    """Whether the compiler knows it."""

    def inputs(each: Value) -> list[Value]:
        ways = each.paths if isinstance(each, Phi) else ()
        tests = (step.test for way in ways for step in paths.steps(way, each.path))
        return [*each.operands, *filter(None, tests)] if isinstance(each, _FOLDED) else []

    sources = reachable([value], inputs)
    return all(
        isinstance(each, (*_FOLDED, Constant, Symbol))
        or (isinstance(each, Load) and each.type.const and not each.reference.listed)
        for each in sources
    )
