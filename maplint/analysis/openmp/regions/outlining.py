"""Lowers a function as its threads run it: with OpenMP's constructs, barriers, ids and private copies."""

from collections.abc import Sequence
from contextlib import nullcontext
from typing import cast

from maplint import library
from maplint.analysis.openmp.contracts import listed, nest
from maplint.analysis.openmp.regions.constructs import FORKS, LOOPS, TASKS, WORKSHARING, Construct, Depend, leaves_of
from maplint.analysis.openmp.regions.data_environment import DataEnvironment
from maplint.analysis.summaries.effects import Summaries
from maplint.analysis.summaries.program import Program
from maplint.datatypes import VOID, Sort
from maplint.directives import Clause, Directive
from maplint.frontend import syntax
from maplint.frontend.syntax import Body, Kind, Node
from maplint.ir.instructions import GroupCall, LaunchQuery, ObjectAddress, Undefined
from maplint.ir.nodes import Callee, Context, Effect, Function, GroupFunction, Query, Value, Variable
from maplint.library import LibraryFunction
from maplint.lower.builder import MEMORY
from maplint.lower.function import empty_function
from maplint.lower.lvalues import ADDRESS, InMemory
from maplint.lower.prepass import outermost_loops

_LONGEST_CALLEE = 1_500  # nodes of syntax
_ALL_CALLEES = 10_000
_MAX_NESTING = 3
_FIRST_GROUP_ID = 0b001_000
_ENDS_IN_BARRIER = ("for", "sections", "single", "scope")
_NEEDS_TEAM = frozenset((*_ENDS_IN_BARRIER, *TASKS, "masked", "barrier"))
_ANY = Depend("inout", None)
_QUERIES = {
    "omp_get_thread_num": ("parallel", "local_id"),
    "omp_get_num_threads": ("parallel", "local_size"),
    "omp_get_team_num": ("teams", "group_id"),
    "omp_get_num_teams": ("teams", "num_groups"),
}


def outline(function: syntax.Function, program: Program) -> tuple[Function, list[Construct]]:
    """The constructs are in the order in which they start."""
    lowering = _Outlining(empty_function(function, program.dialect), Summaries(program, record=True))
    lowering.run(function, {})
    return lowering.function, [each for each in lowering.constructs if each.first < lowering.function.reachable]


class _Outlining(DataEnvironment):
    def __init__(self, function: Function, summaries: Summaries) -> None:
        super().__init__(function)
        self._summaries = summaries
        self.constructs: list[Construct] = []
        self._iterations: dict[Node, Directive] = {}  # the bodies of the loops that are shared out

    def statement(self, node: Node) -> None:
        if directive := self._iterations.get(node):  # the thread may have run any iterations before this one
            self._forget(node, lambda variable: variable.name not in listed(directive, "linear"))
        is_whole = node is self.frame.body.block and not self.frame.caller
        if is_whole and self.function.name != "main" and (orphan := _orphaned_directive(node)):
            team = self._begin("parallel", orphan, {})
            team.orphaned = True
            super().statement(node)
            self._end(team)
        else:
            super().statement(node)

    def _builtin(self, callee: syntax.Function, arguments: tuple[Value, ...], node: Node) -> Value | None:
        may_wrap = self.context.regions and not arguments and node.type.sort is Sort.INTEGER and not callee.system
        wrapped = self._summaries.of_function(callee).wraps if may_wrap and not library.lookup(callee.name) else ""
        kind, name = _QUERIES.get(wrapped or callee.name, ("", ""))
        nearest = self.enclosing(kind, *(TASKS if name == "local_id" else ()))[-1:]
        if nearest and nearest[0].ids:
            return self.emit(LaunchQuery(Query(name, nearest[0].dimension)), node.type, node)
        if name.endswith("id"):  # any thread may run a task
            return self.emit_call(Callee(callee.name, Effect.READS, external=True), (), node.type, node)
        return super()._builtin(callee, arguments, node)

    def _may_inline(self, callee: syntax.Function, node: Node) -> bool:
        return bool(self.context.regions) or super()._may_inline(callee, node)

    def _budget(self, body: Body, size: int) -> tuple[object, int] | None:
        if self.context.regions and size <= _LONGEST_CALLEE:
            return Construct, _ALL_CALLEES
        return None if body.directives else super()._budget(body, size)

    def _pragma(self, node: Node) -> None:
        directive = node.value
        if directive.words[0] != "omp":
            for child in node.children:
                self.statement(child)
            return
        kinds = leaves_of(directive, next((each.kind for each in self.enclosing(*FORKS, *LOOPS)[-1:]), ""))
        if kinds == ["barrier"]:
            self._barrier(node)
        elif kinds == ["flush"]:
            self.emit_call(Callee(directive.title, Effect.OUTSIDE, external=False), (), VOID, node)
        elif kinds == ["task_iteration"]:  # its `depend` clauses are taken to order all that they could
            for each in self.enclosing("taskloop")[-1:]:
                each.depends = (_ANY,)
            for child in node.children:
                self.statement(child)
        elif kinds:
            self._construct(node, kinds)
        else:
            for child in node.children:
                self.statement(child)

    def _construct(self, node: Node, kinds: Sequence[str]) -> None:
        directive, forks = node.value, bool(set(kinds) & set(FORKS))
        operands = {each: self._clause_value(each.expression) for each in directive.clauses if each.expression}
        depends = tuple(item for each in directive.named("depend") for item in self._depends(each))
        depends += (_ANY,) * bool(directive.named("transparent"))
        copies = self.copies(node, kinds)
        is_combined_by_team = not forks and kinds[0] in _ENDS_IN_BARRIER
        with self.sharing(node, copies) if forks else nullcontext():
            begun = [self._begin(kind, node, operands) for kind in kinds]
            begun[0].depends, loops = depends, len(self.function.loops)
            with self.privatized(directive, copies):
                self._governed(node, kinds)
            if is_combined_by_team:
                self.write_back(copies, "last", by_runtime=True)
            for each in reversed(begun):
                if each.kind in LOOPS and self.function.loops[loops:]:
                    each.loops = nest(self.function.loops[loops], directive.number("collapse"))
                self._end(each)
        self.write_back(
            copies, "reduction", *(() if is_combined_by_team else ("last",)), by_runtime=is_combined_by_team
        )
        if not forks and kinds[0] in (*WORKSHARING, "sections"):  # each thread has done its own part, or nothing
            self._forget(node, lambda variable: variable.name not in listed(directive, "copyprivate"))
        if is_combined_by_team and not directive.named("nowait"):
            self._barrier(node)

    def _governed(self, node: Node, kinds: Sequence[str]) -> None:
        if set(kinds) & set(LOOPS) - {"simd"}:
            self._iterations |= {loop.children[3]: node.value for loop in outermost_loops(node)[:1]}
        for child in node.children:
            if "sections" in kinds and child.kind is Kind.BLOCK:
                self._sections(node, child)
            else:
                self.statement(child)

    def _sections(self, node: Node, block: Node) -> None:
        """The first needs no directive, and each runs up to the next directive."""
        section, path, state = self._begin("section", node, {}), self.path, self.state.copy()
        for child in block.children:
            if child.kind is Kind.PRAGMA and child.value.words == ("omp", "section"):
                if not self.live:  # the last one never ends
                    self.resume((path, state.copy()))
                self._end(section)
                self._forget(node, lambda variable: True)
                section, child = self._begin("section", child, {}), child.children[0]
            self.statement(child)
        self._end(section)

    def _begin(self, kind: str, node: Node, operands: dict[Clause, Value]) -> Construct:
        start, context = self.emit(Undefined(), VOID), self.context
        made = Construct(
            node.value, start.index, operands, kind=kind, node=node, start=start, memory=self.state[MEMORY]
        )
        if kind == "teams":
            made.ids = _FIRST_GROUP_ID
        elif kind == "parallel":
            made.ids = 1 << min(len(self.enclosing(kind)), _MAX_NESTING - 1)
        self.constructs.append(made)
        self.context = Context(context.statement, context.via, context.calls, (*context.regions, made))
        return made

    def _end(self, construct: Construct) -> None:
        outer = construct.start.context
        self.context = Context(self.context.statement, outer.via, outer.calls, outer.regions)
        construct.stop = self.emit(Undefined(), VOID)

    def _barrier(self, node: Node) -> None:
        for team in self.enclosing("parallel")[-1:] if self.live else ():
            call = GroupCall(self.state[MEMORY], (), GroupFunction(node.value.title, LibraryFunction()))
            team.barriers.append(self._define_memory(call, VOID, node))

    def _depends(self, clause: Clause) -> list[Depend]:
        kind = clause.modifier.rpartition(",")[2].strip()
        if kind in ("", "sink", "source"):  # of `ordered`
            return []
        return [
            Depend(kind, self._address_of(cast(Node, each)) if each else None) for each in clause.locations or [None]
        ]

    def _address_of(self, item: Node) -> Value | None:
        held = self.lvalue(item)
        if isinstance(held, Variable):
            return self.fixed(ObjectAddress(held), ADDRESS)
        return held.address if isinstance(held, InMemory) else None


def _orphaned_directive(node: Node) -> Node | None:
    """The first that binds to a team which the function does not start."""
    kinds = leaves_of(node.value, "") if node.kind is Kind.PRAGMA and node.value.words[0] == "omp" else []
    if kinds and kinds[0] in (*FORKS, "target"):
        return None
    if not _NEEDS_TEAM.isdisjoint(kinds):
        return node
    inner = (_orphaned_directive(each) for each in node.children if each.kind >= Kind.EMPTY)
    return next(filter(None, inner), None)
