"""Lowers a function to the IR, and inlines its callees as far as a budget allows.

Budgets count nodes of syntax, never seconds, so the same source always gives the same answer.
"""

from collections.abc import Mapping, Sequence
from functools import cache

from maplint import library
from maplint.datatypes import VOID, Sort
from maplint.frontend import syntax
from maplint.frontend.syntax import Body, Dialect, Node
from maplint.ir.instructions import Parameter, PureCall, Undefined, Unknown
from maplint.ir.nodes import Callee, Context, Effect, Function, Loop, Path, Value, Variable
from maplint.library import LibraryFunction
from maplint.lower import builtins, intrinsics, opencl
from maplint.lower.builder import MEMORY, RESULT, Target
from maplint.lower.frame import Frame
from maplint.lower.prepass import Prepass, calls_in_inner_loop, run_prepass
from maplint.lower.statements import Statements

ALL_CALLS = "*"  # for `keep_call`
_CALLEE_OUTSIDE_LOOPS = 60  # enough for an accessor or a size, which is all that matters of such a call
_CALLEE_IN_LOOP = 700
_CALLS_IN_NEST = 2_500
_CALLS_IN_KERNEL = 150_000  # a barrier or an id may hide in any helper


def lower(
    function: syntax.Function,
    dialect: Dialect,
    thorough: bool = True,
    all_builds: bool = False,
    keep_call: str = "",
    aliases: Mapping[int, tuple[int, int]] | None = None,
    unrolled: Mapping[Node, int] | None = None,
) -> Function:
    """Unless `thorough`, inline less in loops with many calls or exits. `keep_call` is never inlined.

    With `all_builds`, whatever other settings of the macros may change is unknown.
    `aliases` binds pointer parameters, by position, to another parameter plus an offset in bytes.
    `unrolled` has loops to be written out, with their trip counts. Their tests are dropped.
    """
    result = empty_function(function, dialect)
    lowering = Lowering(result, function.kernel, thorough, all_builds, keep_call)
    lowering.unrolled = unrolled or {}
    lowering.run(function, aliases or {})
    return result


def empty_function(function: syntax.Function, dialect: Dialect) -> Function:
    result = Function(function.name, opencl=dialect.opencl, wrapping=dialect.wrapping, fast_math=dialect.fast_math)
    result.strict_aliasing, result.c89 = dialect.strict_aliasing, dialect.c89
    result.optimization = dialect.optimization
    return result


class Lowering(Statements):
    def __init__(self, function: Function, kernel: bool, thorough: bool, all_builds: bool, keep_call: str) -> None:
        super().__init__(function)
        self._kernel, self._thorough, self._all_builds, self._keep_call = kernel, thorough, all_builds, keep_call
        self._calls_in_inner_loop = cache(calls_in_inner_loop)
        self._spent: dict[object, int] = {}
        self._prepasses: dict[syntax.Function, Prepass] = {}

    def run(self, function: syntax.Function, aliases: Mapping[int, tuple[int, int]]) -> None:
        body = function.variability.body if self._all_builds else function.body
        assert body
        self.frame = Frame(function, body, run_prepass(body), None)
        self.function.parts[function] = None
        passed: list[Value] = []
        for position, parameter in enumerate(body.parameters):
            variable = Variable(parameter.name, parameter.type, parameter.origin, parameter=True)
            passed.append(self.emit(Parameter(variable), parameter.type))
            if position in aliases:
                other, offset = aliases[position]
                passed[-1] = self.offset(passed[other], self.constant(offset), self.constant(1), parameter.type)
            self._bind(parameter, passed[-1])
        self.statement(body.block)
        self.function.reachable, alive = len(self.values), len(self.function.loops)
        while self.unreached:
            node, self.frame.depth = self.unreached.pop()
            self.path, self.live = Path(self.root, 1), True
            self.state = {MEMORY: self.emit(Unknown(), VOID)}
            self.state |= {each: self.emit(Unknown(), each.type) for each in self.frame.variables.values()}
            self.frame.targets.clear()
            self.ended.clear()
            self.statement(node)
        for loop in self.function.loops[alive:]:
            loop.reachable = False

    def _bind(self, parameter: syntax.Variable, value: Value) -> None:
        self.write(self.declare(parameter), self.cast(value, parameter.type), parameter.origin)

    def call(self, node: Node) -> Value:
        callee, arguments = node.value, self.operands(node)
        if callee is None:
            return self.emit_call(
                Callee(node.children[0].text, Effect.ANYTHING, True, indirect=True), arguments, node.type, node
            )
        if (callee.system or not callee.defined) and (result := self._builtin(callee, arguments, node)):
            return result
        is_kept = not callee.defined or self._keep_call in (callee.name, ALL_CALLS)
        body = callee.body if not is_kept and self._may_inline(callee, node) and not callee.weak else None
        if body and self._all_builds:
            body = None if callee.variability.replaceable else callee.variability.body
        if body and self._worth_inlining(callee, body) and len(arguments) == len(body.parameters):
            return self._inline(callee, body, arguments, node)
        return self._opaque_call(callee, arguments, node)

    def _may_inline(self, callee: syntax.Function, node: Node) -> bool:
        """A body is costly to build, and an editor must then analyse this function again whenever that one changes."""
        return bool(self._kernel or self._nest or (node.type.sort is not Sort.VOID and callee.brief))

    def _builtin(self, callee: syntax.Function, arguments: tuple[Value, ...], node: Node) -> Value | None:
        name = callee.name.removeprefix("__builtin_")
        if self.function.opencl and callee.system:
            known = library.lookup(callee.name, opencl=True)
            if known or name == callee.name:
                return known and opencl.lower_call(self, callee.name, known, arguments, node)
        if known := library.lookup(callee.name):
            return builtins.lower_call(self, name, known, arguments, node)
        return intrinsics.lower_call(self, name, arguments, node) if callee.system else None

    @property
    def _nest(self) -> Loop | None:
        """The nest whose budget pays for inlining here. None outside loops, and where inlining gains nothing."""
        if not (nest := self.loop):
            return None
        while nest.parent:
            nest = nest.parent
        if (
            self._thorough
            or self.context.regions
            or not nest.has_many_calls_or_exits
            or nest.is_goto
            or nest.context.via
        ):
            return nest
        # An inner loop must be left the budget that it would have in a report.
        return nest if self._calls_in_inner_loop(nest.origin) else None

    def _opaque_call(self, callee: syntax.Function, arguments: tuple[Value, ...], node: Node) -> Value:
        attributes = {attribute.name for attribute in callee.attributes}
        # With no arguments, it may well give each thread its own result, as `pthread_self` does.
        if "const" in attributes and arguments and not self.function.opencl:
            return self.emit(PureCall(callee.name, arguments, LibraryFunction(cost="call")), node.type, node)
        effect = Effect.ANYTHING if attributes.isdisjoint(("pure", "const")) else Effect.READS
        call = Callee(callee.name, effect, external=not callee.defined, function=callee)
        # A project may have its own `read` or `time`, so only a system header's declaration narrows the effect.
        known = library.lookup(callee.name) if callee.system or not callee.defined else None
        if known and not known.pure and (callee.system or known.opaque):
            call = builtins.callee(callee.name.removeprefix("__builtin_"), known, node)
        elif known and not known.pure:
            call = call._replace(library=known)
        result = self.emit_call(call, arguments, node.type, node)
        if "noreturn" in attributes:
            self.jump(None, node)
        return result

    def _budget(self, body: Body, size: int) -> tuple[object, int] | None:
        """The account that would pay for inlining a body here, and its limit."""
        if self._kernel:
            return None, _CALLS_IN_KERNEL
        if size <= _CALLEE_IN_LOOP and (nest := self._nest):
            return nest, _CALLS_IN_NEST
        return (None, _CALLS_IN_NEST) if size <= _CALLEE_OUTSIDE_LOOPS and not body.loops else None

    def _worth_inlining(self, callee: syntax.Function, body: Body) -> bool:
        if not (paying := self._budget(body, callee.size)):
            return False
        account, budget = paying
        frame: Frame | None = self.frame
        while frame and frame.function is not callee:
            frame = frame.caller
        spent = self._spent.get(account, 0) + callee.size
        if frame or spent > budget or not self.live:
            return False
        if callee not in self._prepasses:
            self._prepasses[callee] = run_prepass(body)
        self._spent[account] = spent
        return not self._prepasses[callee].irregular

    def _inline(self, callee: syntax.Function, body: Body, arguments: Sequence[Value], node: Node) -> Value:
        caller, outer, context = self.frame, self.state, self.context
        self.function.parts[callee] = None
        returns = Target(self.loop)
        self.frame = frame = Frame(callee, body, self._prepasses[callee], returns, caller)
        self.context = Context(context.statement, (*context.via, callee.name), (*context.calls, node), context.regions)
        self.state = {MEMORY: outer[MEMORY]}
        for parameter, argument in zip(body.parameters, arguments, strict=True):
            self._bind(parameter, argument)
        self.statement(body.block)
        self.ended.update(frame.variables.values())
        self.arrive(returns)
        end = len(self.values)
        for variable in frame.variables.values():
            variable.last = min(variable.last, end)
        result = self.state.get(RESULT) or self.fixed(Undefined(), node.type)
        outer[MEMORY] = self.state[MEMORY]
        self.frame, self.state = caller, outer
        self.context = context
        return result
