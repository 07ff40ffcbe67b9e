"""Statements to paths and loops."""

from collections.abc import Callable, Mapping, Sequence

from maplint.datatypes import INT, VOID
from maplint.directives import Directive
from maplint.frontend.syntax import Kind, Node, Storage
from maplint.ir.instructions import PureCall, Undefined, Unknown
from maplint.ir.nodes import Branch, Callee, Context, Effect, Function, Loop, Path, Region, Value, Variable
from maplint.lower.builder import MEMORY, RESULT, Target
from maplint.lower.expressions import Expressions
from maplint.lower.prepass import is_loop, outermost_loops

_MARKS = frozenset((Kind.LABEL, Kind.CASE))
_DECLARE, _EMPTY = Kind.DECLARE, Kind.EMPTY


class Statements(Expressions):
    def __init__(self, function: Function) -> None:
        super().__init__(function)
        self.unreached: list[tuple[Node, int]] = []  # loops in dead code, with the depth around them
        self.unrolled: Mapping[Node, int] = {}  # the loops to be written out, with their trip counts
        self._directives: tuple[Directive, ...] = ()
        self._statements: dict[Kind, Callable[[Node], object]] = {
            **dict.fromkeys(Kind, self.value),
            Kind.BLOCK: self._block,
            Kind.DECLARE: self._declare,
            Kind.IF: self._if,
            Kind.LOOP: self._loop,
            Kind.SWITCH: self._switch,
            Kind.GOTO: lambda node: self.jump(self.frame.targets.get(node.value), node),
            Kind.BREAK: lambda node: self.jump(self.frame.breaks, node),
            Kind.CONTINUE: lambda node: self.jump(self.frame.continues, node),
            Kind.RETURN: self._return,
            Kind.PRAGMA: self._pragma,
        }

    def statement(self, node: Node) -> None:
        frame = self.frame
        if not self.live:
            if node not in frame.prepass.entered:
                if not frame.caller:
                    self.unreached += [(loop, frame.depth) for loop in outermost_loops(node)]
                return
            self._enter_from_anywhere()
        if not frame.caller:
            self.context = Context(node, (), (), self.context.regions)
        if node.kind is not _EMPTY:
            self._statements[node.kind](node)

    def statement_expression(self, node: Node) -> Value:
        block, context = node.children[0], self.context
        last = block.children[-1] if block.children and block.children[-1].kind < Kind.EMPTY else None
        self._sequence(block.children[:-1] if last else block.children)
        self.context = context
        return self.value(last) if last and self.live else self.fixed(Undefined(), node.type)

    def _block(self, node: Node) -> None:
        self._sequence(node.children)
        self._end_scope(node.children)

    def _end_scope(self, nodes: Sequence[Node]) -> None:
        for child in nodes:
            if child.kind is _DECLARE and (variable := self.frame.variables.get(child.value)):
                variable.last = len(self.values)
                self.ended.add(variable)
                self.state.pop(variable, None)

    def _sequence(self, nodes: Sequence[Node]) -> None:
        if self.frame.body.labelled:
            self._with_marks(nodes, 0, len(nodes))
        else:
            for node in nodes:
                self.statement(node)

    def _with_marks(self, nodes: Sequence[Node], first: int, end: int) -> None:
        """Some statements of a block, among which there may be labels and cases."""
        prepass, targets, index = self.frame.prepass, self.frame.targets, first
        for node in nodes[first:end]:
            if node.kind is Kind.LABEL and node not in prepass.irregular:
                targets[node.value] = Target(self.loop)
        while index < end:
            node = nodes[index]
            index += 1
            if node.kind not in _MARKS:
                self.statement(node)
            elif node in prepass.irregular:
                self._enter_from_anywhere()
            else:
                self.arrive(targets.get(node.value if node.kind is Kind.LABEL else node) or Target(None))
                if node in prepass.repeats and self.live:
                    index = self._repeat(node, nodes, index, prepass.repeats[node] + 1)

    def _repeat(self, label: Node, nodes: Sequence[Node], first: int, end: int) -> int:
        """The statements from a label to the last jump back to it are a loop."""
        after = Target(self.loop)
        loop = self._open(label, "goto", *nodes[first:end])
        again = self.frame.targets[label.value] = Target(loop)
        self._with_marks(nodes, first, end)
        self.jump(after, None)
        self.arrive(again)
        self.close_loop(loop)
        self.arrive(after)
        return end

    def _enter_from_anywhere(self) -> None:
        """Starts a block with unknown predecessors: the path and every assigned variable become unknown."""
        base = self.loop.start if self.loop else self.root
        self.path, self.live, self.function.irregular = Path(base, base.depth + 1), True, True
        variables = self.frame.variables
        assigned = set(map(variables.get, self.frame.prepass.assigned_in(self.frame.body.block)))
        self.state = {
            variable: value if variable.parameter and variable not in assigned else self._unknown(variable)
            for variable, value in self.state.items()
        }
        unset = (each for each in variables.values() if each not in self.state and each.last > len(self.values))
        self.state |= {each: self._unknown(each) for each in unset}
        for loop in self.loop.chain() if self.loop else ():
            loop.irreducible = True

    def _unknown(self, variable: Variable) -> Value:
        return self.emit(Unknown(), variable.type)

    def _declare(self, node: Node) -> None:
        variable = self.declare(node.value)
        if node.children and node.value.storage is not Storage.STATIC:
            self.write(variable, self.value(node.children[0]), node.value.origin)
        else:
            self.clear(variable)

    def _branch(self, node: Node, keyword: str, test: Value | None) -> Branch:
        branch = Branch(node, keyword, test, len(self.values), 0, 0, self.loop)
        self.function.branches.append(branch)
        return branch

    def _if(self, node: Node) -> None:
        test, then, otherwise = node.children
        branch = self._branch(node, "if", condition := self.value(test))
        other = self.fork(condition)
        self.statement(then)
        taken, branch.middle = self.suspend(), len(self.values)
        if other:
            self.resume(other)
        elif taken:
            self.state = self.state.copy()
        self.statement(otherwise)
        branch.end = len(self.values)
        if taken:
            self.merge([taken])

    def _open(self, node: Node, keyword: str, *parts: Node) -> Loop:
        variables = self.frame.variables
        if keyword != "goto" and node in self.frame.prepass.entered:
            assigned = [each for each in self.state if each is not MEMORY]
        else:
            assigned = [variables[each] for each in self.frame.prepass.assigned_in(*parts) if each in variables]
        return self.open_loop(node, keyword, assigned)

    def _loop(self, node: Node) -> None:
        start, test, step, body = node.children
        frame, keyword = self.frame, node.value.keyword
        outer, directives, self._directives = (frame.breaks, frame.continues), self._directives, ()
        starts = start.children if start.kind is Kind.BLOCK else (start,)
        for part in starts:
            self.statement(part)
        after = frame.breaks = frame.continues = Target(self.loop)
        if node in self.unrolled:
            for _ in range(self.unrolled[node]):
                again = frame.continues = Target(self.loop)
                self.statement(body)
                self.arrive(again)
                self.statement(step)
        elif is_loop(node):
            frame.depth += 1
            loop = self._open(node, keyword, test, step, body)
            loop.directives, loop.depth = directives, frame.depth
            again = frame.continues = Target(loop)
            branch = self._branch(node, keyword, None)
            if keyword != "do":
                self._test(branch, test, after)
                loop.body = self.path
            self.statement(body)
            self.arrive(again)
            self.statement(step)
            if keyword == "do" and self.live:
                self._test(branch, test, after)
            branch.middle = branch.end = len(self.values)
            self.close_loop(loop)
            frame.depth -= 1
        else:
            self.statement(body)
        self.arrive(after)
        self._end_scope(starts)
        frame.breaks, frame.continues = outer

    def _test(self, branch: Branch, test: Node, after: Target) -> None:
        if not self.frame.caller:
            self.context = Context(test, regions=self.context.regions)
        branch.test = self.value(test)
        self._jump_if(branch.test, False, after)

    def _jump_if(self, test: Value, holds: bool, target: Target | None) -> None:
        failed = self.fork(test)
        passed = self.suspend()
        leaving, staying = (passed, failed) if holds else (failed, passed)
        if leaving:
            self.send(leaving, target, None)
        if staying:
            self.resume(staying)
        else:
            self.state = self.state.copy()

    def _switch(self, node: Node) -> None:
        frame, (head, body) = self.frame, node.children
        branch = self._branch(node, "switch", subject := self.value(head))
        outer, default = frame.breaks, Target(self.loop)
        after = frame.breaks = default
        for case in (child for child in body.children if child.kind is Kind.CASE):
            target = frame.targets[case] = Target(self.loop)
            if case.value is None:
                default = target
            else:
                self._jump_if(self._matches(subject, *case.value), True, target)
        if any(case.kind is Kind.CASE for case in frame.prepass.irregular) and body in frame.prepass.entered:
            self._jump_if(self.emit(Unknown(), INT), True, None)
        self.jump(default, None)
        self._block(body)
        branch.middle = branch.end = len(self.values)
        self.arrive(after)
        frame.breaks = outer

    def _matches(self, subject: Value, low: int | None, high: int | None) -> Value:
        if low is None or high is None:
            return self.emit(PureCall(None, (subject,)), INT)
        if low == high:
            return self.binary("==", subject, self.constant(low, subject.type), INT)
        above = self.binary(">=", subject, self.constant(low, subject.type), INT)
        return self.binary("&&", above, self.binary("<=", subject, self.constant(high, subject.type), INT), INT)

    def _return(self, node: Node) -> None:
        result = self.value(node.children[0]) if node.children else None
        if self.live:
            self.live, memory = False, self.state[MEMORY]  # the variables end here
            state = {MEMORY: memory, RESULT: result} if result else {MEMORY: memory}
            self.send((self.path, state), self.frame.returns, node)

    def _pragma(self, node: Node) -> None:
        directive, context = node.value, self.context
        region = Region(directive, self.emit(Undefined(), VOID).index)  # separates what is declared before it and in it
        region.operands = {each: self._clause_value(each.expression) for each in directive.clauses if each.expression}
        self.context = Context(context.statement, context.via, context.calls, (*context.regions, region))
        if node.children:
            if directive.words[:2] in (("omp", "critical"), ("omp", "atomic")):
                self._forget_shared(node, context.regions)
            governs_loop = node.children[0].kind in (Kind.LOOP, Kind.PRAGMA)
            self._directives = (*self._directives, directive) if governs_loop else ()
            self.statement(node.children[0])
            self._directives = ()
            self._forget_copies(node)
        elif directive.words[0] in ("omp", "acc") and directive.words[1] != "cache":
            self.emit_call(Callee(directive.title, Effect.OUTSIDE, external=False, heavy=True), (), VOID, node)
        self.context = Context(self.context.statement, context.via, context.calls, context.regions)

    def _clause_value(self, expression: Node) -> Value:
        """The value of a clause's expression here. It leaves no trace, since a build without OpenMP skips it."""
        function, state, path = self.function, self.state, self.path
        values, effects, reads = len(self.values), len(function.effects), len(function.reads)
        self.state = state.copy()
        result = self.value(expression)
        for value in self.values[values:]:
            value.index = values - 1
        for read in function.reads[reads:]:
            read.value.origin = None if read.value.origin is read.origin else read.value.origin
        del self.values[values:], function.effects[effects:], function.reads[reads:]
        self.state, self.path = state, path
        return result

    def _forget_copies(self, node: Node) -> None:
        """What is assigned to a private copy reaches the variable itself only in a build that ignores the pragma."""
        copied = {name for clause in node.value.named("private", "firstprivate") for name in clause.items}
        copied.difference_update(*(clause.items for clause in node.value.named("lastprivate")))
        if copied:
            self._forget(node, lambda variable: variable.name in copied)

    def _forget_shared(self, node: Node, regions: tuple[Region, ...]) -> None:
        """Outside a team's loops, other threads may already have changed what a guarded statement assigns."""
        team = next((each for each in regions[::-1] if "parallel" in each.directive.words), None)
        if team and not (self.loop and self.loop.first > team.first):
            self._forget(node, lambda variable: variable.first < team.first)

    def _forget(self, node: Node, is_meant: Callable[[Variable], bool]) -> None:
        """Makes some of the variables that a statement assigns unknown."""
        for variable in map(self.frame.variables.get, self.frame.prepass.assigned_in(node)):
            if variable and variable in self.state and is_meant(variable):
                self.state[variable] = self._unknown(variable)
