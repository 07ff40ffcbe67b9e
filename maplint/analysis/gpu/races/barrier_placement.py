"""Where a barrier would order two accesses: after the one, before the other, and outside divergent control flow."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from maplint.analysis.dependence.scalars import tests_on
from maplint.analysis.gpu.uniformity.propagation import Uniformity, exit_tests
from maplint.analysis.model import Model, mention
from maplint.facts.kernels import BarrierPlace
from maplint.frontend.syntax import Function, Kind, Node
from maplint.ir import paths
from maplint.ir.instructions import GroupCall
from maplint.ir.nodes import Context, Path, Value

_FIRST_ARM = {Kind.BLOCK: 0, Kind.PRAGMA: 0, Kind.IF: 1, Kind.SWITCH: 1, Kind.LOOP: 3}  # among the children


class _Statement(NamedTuple):
    calls: tuple[Node, ...]  # tell apart the inlined copies of one statement
    node: Node


class BarrierPlacement:
    def __init__(self, model: Model, uniformity: Uniformity, local_ids: int) -> None:
        """`local_ids` are those that differ within a group."""
        self._model, self._uniformity, self._local_ids = model, uniformity, local_ids

    def in_one_statement(self, first: Value, second: Value) -> bool:
        """Whether one statement makes both accesses, or makes the second under a test that makes the first."""
        own = self._around(first.context, first.origin)[-1:]
        return bool(own) and own[0] in self._around(second.context, second.origin)

    def between(self, earlier: Value, later: Value) -> BarrierPlace:
        """As late as may be, so that it also follows the other accesses that precede `later`."""
        around, kept_by = self._around(later.context, later.origin), None
        for step in paths.steps(later.path, None):
            if test := self._divergent_test(step):
                if not (outside := self._around_step(step, test, earlier, later)):
                    kept_by = mention(test)
                    break
                around = outside
        passed, file = self._around(earlier.context, earlier.origin), mention(later).place.path
        own = [each for each in around if each not in passed and each.node.place.path == file]
        if not own:
            return BarrierPlace(None, kept_by)
        # It is no use in each iteration of a loop, unless the loop has barrier intervals of its own.
        fenced = {each for barrier in self._barriers() for each in self._around(barrier.context, barrier.origin)}
        chosen = next((each for each in own if each not in fenced), own[-1])
        shares_line = any(_printed_line(each) == _printed_line(chosen) for each in passed[-1:])
        return BarrierPlace(None if shares_line else chosen.node.place, kept_by)

    def on(self, path: Path) -> BarrierPlace:
        """For a barrier whose place is given."""
        test = next(filter(None, map(self._divergent_test, paths.steps(path, None))), None)
        return BarrierPlace(None, mention(test) if test else None)

    def _divergent_test(self, step: Path) -> Value | None:
        """The first by which only some work-items of a group may take a step."""
        loop = step.enters or step.leaves
        tests = exit_tests(loop) if loop else tests_on(step, step.parent)
        varying = (each for each in tests if self._uniformity.of(each) & self._local_ids)
        return min(varying, key=lambda each: each.index, default=None)

    def _around_step(self, step: Path, test: Value, earlier: Value, later: Value) -> list[_Statement]:
        """The statements that hold the start of a step on the way to `later`. None do if it is not after `earlier`."""
        if loop := step.enters or step.leaves:
            return self._around(loop.context, loop.origin) if loop.first > earlier.index else []
        if test.index > earlier.index:
            return self._around(test.context, test.origin)
        # A flag may be set long before it is tested.
        branches = (each for each in self._model.function.branches if each.test is test)
        holding = [each.origin for each in branches if earlier.index < each.first <= later.index < each.end]
        around = self._around(later.context, later.origin)
        return next((around[: depth + 1] for depth, each in enumerate(around) if each.node in holding), [])

    def _barriers(self) -> Iterator[GroupCall]:
        return (each for each in self._model.effects if isinstance(each, GroupCall) and each.callee.fences)

    def _around(self, context: Context, node: Node | None) -> list[_Statement]:
        """The statements that hold a node, from the outermost in, through the calls that were inlined."""
        found = []
        functions = self._model.parts[0], *(call.value for call in context.calls)
        for depth, (function, inner) in enumerate(zip(functions, (*context.calls, node), strict=True)):
            wanted = inner or (None if depth else context.statement)
            nodes = function.answer(_statements_around).get(wanted, ()) if wanted and function else ()
            found += [_Statement(context.calls[:depth], each) for each in nodes]
        return found


def _printed_line(statement: _Statement) -> tuple[str, str]:
    """A kernel in a string may be one line, which is spread over several of its host."""
    return statement.node.place.path, str(statement.node.place.line)


def _statements_around(function: Function) -> Mapping[Node, tuple[Node, ...]]:
    """For each node, those that hold it, from the outermost in, and without the blocks themselves."""
    found: dict[Node, tuple[Node, ...]] = {function.body.block: ()} if function.body else {}
    for node in (nodes := list(found)):
        around, first_arm = found[node], _FIRST_ARM.get(node.kind, len(node.children))
        for number, child in enumerate(node.children):
            is_statement = number >= first_arm and child.kind is not Kind.BLOCK
            found[child] = (*around, child) if is_statement else around
        nodes += node.children
    return found
