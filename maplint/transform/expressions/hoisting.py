"""Writes the hoisting of invariant expressions: a named constant before the outermost loop that it can leave."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from maplint.analysis import canonical_loop, variable_uses
from maplint.analysis.model import Model, mention
from maplint.analysis.vectorize.iteration import sets_errno
from maplint.datatypes import Sort
from maplint.facts import Rewrite
from maplint.findings import Edit
from maplint.frontend.syntax import Kind, Node
from maplint.ir import paths
from maplint.ir.instructions import Call, Load, PureCall
from maplint.ir.nodes import Effect, Loop, Path
from maplint.source import Source, decode, editing, encode
from maplint.source.lexer import top_level
from maplint.transform.expressions import preheader, text
from maplint.transform.expressions.invariance import Invariance, Slice, may_trap
from maplint.transform.expressions.preheader import Local
from maplint.transform.rewrite import scope
from maplint.transform.safety.arithmetic import may_be_fused, reads_errno, summed_products

_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "!=": "!="}
_LONGEST_TABLE = 64  # elements that any stack has room for
_SIZES = ("strlen", "strnlen", "strspn", "strcspn")


class Hoister:
    def __init__(self, model: Model, source: Source, invariance: Callable[[Loop], Invariance]) -> None:
        self._model, self._source, self._invariance = model, source, invariance
        self._names, self._locals = text.Names(model, source), dict[tuple[Loop, str], str]()
        self._statements = defaultdict[Loop, list[Local | str]](list)
        self._edits: dict[object, Edit] = {}
        self._moved: dict[Node, Loop] = {}
        self._assumes: list[str] = []

    def rewrite(self, slices: Sequence[tuple[Loop | None, Slice]]) -> Rewrite:
        """Each comes with the loop that it is to leave."""
        for loop, found in sorted(slices, key=lambda each: each[1].node.place):
            if loop and found.node.place not in self._edits and text.is_editable(self._model, self._source, found.node):
                (self._tabulate if found.index else self._hoist)(loop, found)
        edits = list(self._edits.values())
        for target, statements in sorted(self._statements.items(), key=lambda each: -each[0].depth):
            place = preheader.find(self._model, self._source, target.origin)
            edits += place.edits(statements) if place else ()
        return Rewrite(tuple(edits), tuple(dict.fromkeys(self._assumes)))

    def _hoist(self, loop: Loop, found: Slice) -> None:
        risky = any(may_trap(self._model, each) for each in found.values)
        targets = [(loop, found)]
        while not risky and (outer := targets[-1][0].parent) and not outer.is_goto:
            further = self._invariance(outer).slice(found.node)
            if not further or len(further.writers) > len(found.writers):
                break
            if any(may_trap(self._model, each) for each in further.values):
                break
            targets.append((outer, further))
        targets = [each for each in reversed(targets) if self._can_leave(*each)]
        exact = (each for each in targets if self._errno_guard(*each) is not None)
        if targets:
            self._write(*next(exact, targets[0]), risky)

    def _tabulate(self, loop: Loop, found: Slice) -> None:
        assert found.index
        node, counter, limit = found.node, found.index.counter, text.written(found.index.limit)
        if not self._can_leave(loop, found) or limit.text != self._source.text(limit.place):
            return
        if any(each.name in re.findall(r"\w+", limit.text) for each in variable_uses.declared([loop.origin])):
            return
        if counter.type.name == "char" or (limit.kind is not Kind.INTEGER and not self._may_size_an_array()):
            return
        self._assumes += self._assumptions(loop, found)
        if any(may_trap(self._model, each) for each in found.values):
            self._assumes.append(f"`{node.text}` can be evaluated even where the loop does not reach it")
        guard = self._keep_errno(loop, found)
        length = text.operand(limit)
        if limit.kind is not Kind.INTEGER or not limit.text.isdigit() or not 0 < limit.value <= _LONGEST_TABLE:
            self._assumes.append(f"the stack has room for an array of `{limit.text}` elements")
            length = length if limit.kind is Kind.INTEGER else f"{length} > 0 ? {length} : 1"
        if (loop, key := f"{node.text} below {limit.text}") not in self._locals:
            name = self._locals[loop, key] = self._names.fresh(text.name_for(node))
            at, filling = counter.name, f"    {name}[{counter.name}] = {_guarded(guard, node)};"
            rest = f"{at} = 0; {at} < {text.operand(limit)}; {at}++)"
            lines = [f"for ({counter.type.name} {rest}", filling]
            if scope.may_be_c89(self._model) and limit.kind is Kind.INTEGER:
                lines = ["{", f"    {counter.type.name} {at};", f"    for ({rest}", f"    {filling}", "}"]
            table = Local(node.type.name, f"{name}[{length}]")
            self._statements[loop] += table if limit.kind is Kind.INTEGER else table.declaration, *lines
            self._assumes += [scope.C99] * (limit.kind is not Kind.INTEGER and scope.may_be_c89(self._model))
        self._edits[node.place] = Edit(node.place, f"{self._locals[loop, key]}[{counter.name}]")

    def _may_size_an_array(self) -> bool:
        """No jump may enter the scope of an array whose length is no constant."""
        labels = (each for block in scope.blocks(self._model) for each in block if each.kind in (Kind.LABEL, Kind.CASE))
        return not self._model.function.c89 and not any(labels)

    def _can_leave(self, loop: Loop, found: Slice) -> bool:
        source, place = self._source, preheader.find(self._model, self._source, loop.origin)
        if not place or not _type_name(found.node) or not all(self._is_movable(loop, e) for e in found.definitions):
            return False
        stretch = place.start, source.span(found.node.place)[1]
        lines = source.tokens.directives_in(source.span(loop.origin.place)[0], stretch[1])
        if any(each.word != b"pragma" for each in lines) or scope.declares_types(source, stretch):
            return False
        roots = [found.node, *(each.children[-1] for each in found.definitions)]
        if any(each.per_thread for each in variable_uses.mentioned(roots)) or self._is_statement(found.node):
            return False
        # A constant, or the operand of `sizeof`, is no variable in the tree.
        moved = {variable_uses.assigned(each) for each in found.definitions}
        moved |= {found.index.counter} if found.index else set()
        local = {each.name for each in variable_uses.declared([loop.origin]) - moved}
        local -= {found.index.counter.name} if found.index else set()
        if any(local & scope.names_used(self._model, source, source.span(each.place)) for each in roots):
            return False
        reads = any(isinstance(each, (Load, Call)) for each in found.values)
        return not reads or _sets_only_locals(loop.origin.children[0])

    def _is_statement(self, node: Node) -> bool:
        """A compiler would warn of a name in its place."""
        return any(node in block for block in scope.blocks(self._model))

    def _is_movable(self, loop: Loop, definition: Node) -> bool:
        """It is a whole statement on lines of its own, and its variable means nothing outside the loop."""
        source, variable, function = self._source, variable_uses.assigned(definition), self._model.parts[0]
        if self._moved.get(definition, loop) is not loop or not variable or not function.body:
            return False
        start, end = source.span(definition.place)[0], preheader.statement_end(source, definition)
        code = source.tokens.code
        if not text.is_editable(self._model, source, definition) or b"," in top_level(code[start:end]):
            return False
        if not editing.starts_line(source, definition.place) or not editing.stands_in_block(source, definition.place):
            return False
        if code[end - 1 : end] != b";" or not editing.ends_line(source, editing.rest_of_line(source, end)):
            return False
        if any(start <= source.span(each.place)[0] < end for each in self._edits.values() if each.text):
            return False
        name, (first, last) = re.compile(rb"\b%b\b" % encode(variable.name)), source.span(loop.origin.place)
        before, after = source.span(function.place)[0], source.span(function.body.block.place)[1]
        outside = len(name.findall(code, before, first)) + len(name.findall(code, last, after))
        uses = [
            each
            for each in variable_uses.walk([function.body.block])
            if each.kind in (Kind.VARIABLE, Kind.DECLARE) and each.value.name == variable.name
        ]
        inside = set(self._invariance(loop).nodes)
        is_alone = all(each.value is variable and (each in inside or each.kind is Kind.DECLARE) for each in uses)
        is_declared_inside = variable in variable_uses.declared([loop.origin])
        if is_declared_inside != (definition.kind is Kind.DECLARE) or name.search(code, first, start):
            return False
        return is_alone and outside == (not is_declared_inside) and not variable.cleaned_up

    def _write(self, loop: Loop, found: Slice, risky: bool) -> None:
        node = found.node
        always = _paths(found) == {loop.start} and not (loop.keyword == "do" and loop.calls)
        guard = self._guard(loop, found) if risky and not always and not found.writers else None
        guard = guard if risky else self._keep_errno(loop, found)
        self._assumes += self._assumptions(loop, found)
        if risky and not always and guard is None:
            self._assumes.append(f"`{node.text}` can be evaluated even where the loop does not reach it")
        whole = (each for each in self._invariance(loop).nodes if each.kind is Kind.DECLARE and each.children)
        holder = next((each for each in whole if text.written(each.children[0]) is node), None)
        holder = None if scope.may_be_c89(self._model) else holder
        for definition in found.definitions:
            self._move(loop, definition)
        if holder and not guard and self._invariance(loop).definition(holder.value) and self._is_movable(loop, holder):
            self._move(loop, holder)
            return
        if any(node in variable_uses.walk([each]) for each in self._moved):
            return
        if (loop, own := _guarded(guard, node)) not in self._locals:
            name = self._locals[loop, own] = self._names.fresh(text.name_for(node))
            self._statements[loop].append(Local(_type_name(node) or "", name, _guarded(guard, node)))
        self._edits[node.place] = Edit(node.place, self._locals[loop, own])

    def _move(self, loop: Loop, definition: Node) -> None:
        if definition in self._moved:
            return
        source, self._moved[definition] = self._source, loop
        start = source.span(definition.place)[0]
        end = editing.rest_of_line(source, preheader.statement_end(source, definition))
        self._statements[loop].append(decode(source.data[start:end]))
        lines = source.offset(definition.place.line, 1), source.offset(source.position(end)[0] + 1, 1)
        self._edits[definition] = Edit(source.place(*lines), "")
        if definition.kind is Kind.DECLARE and scope.may_be_c89(self._model):
            self._assumes.append(scope.MIXED_DECLARATIONS)

    def _guard(self, loop: Loop, found: Slice) -> str | None:
        """The test under which the first iteration evaluates it."""
        is_reached = _paths(found) == {loop.body} and not _may_stop(loop) and not found.definitions
        return self._entry_test(loop) if is_reached else None

    def _keep_errno(self, loop: Loop, found: Slice) -> str | None:
        """A guard, or else an assumption, so that `errno` is not set where the loop would have left it alone."""
        if (guard := self._errno_guard(loop, found)) is None:
            self._assumes.append(f"no caller reads `errno`, which `{found.node.text}` may set though it is not reached")
        return guard

    def _errno_guard(self, loop: Loop, found: Slice) -> str | None:
        """The test that the nest reaches its maths calls. It is empty if none is needed, and None if there is none."""
        model, nest = self._model, loop.nest()
        failing = [each for each in found.values if sets_errno(each)]
        if not failing or not model.function.optimization.math_errno or self._is_errno_read:
            return ""
        calls = {each.context.calls[:1] for each in failing if each.context.calls}
        whole = [each for each in found.values if each in failing or each.context.calls[:1] in calls]
        if len(ways := _paths(Slice(found.node, values=whole))) > 1 or _may_stop(loop):
            return None
        bodies, tests = {each.body: each for each in nest}, list[str]()
        for step in paths.steps(ways.pop(), loop.start):
            if step.enters or (step.leaves and len(step.leaves.exits) == 1):
                continue
            if not (entered := bodies.get(step)):
                return None
            trips = model.evolution.trip_count(entered)
            if (trips is not None and (trips.number or 0) > 0) or (found.index and found.index.node is entered.origin):
                continue
            if not (test := self._entry_test(entered)) or not (
                entered is loop or self._is_bounded_before(loop, entered)
            ):
                return None
            tests.insert(0, test)
        moved = set(variable_uses.walk(found.definitions))  # these are written out as they are
        is_open = any((each.context.calls or [each.origin])[0] in moved for each in failing)
        return None if tests and is_open else " && ".join(dict.fromkeys(tests))

    @property
    def _is_errno_read(self) -> bool:
        return reads_errno(self._source) or "errno" in scope.reserved(self._model)

    def _is_bounded_before(self, loop: Loop, inner: Loop) -> bool:
        """Whether the start and the limit of an inner loop mean the same before the outer one."""
        header = canonical_loop.read(inner.origin)
        bounds = [self._invariance(loop).slice(each) for each in (header.start, header.limit)] if header else [None]
        return all(
            each and not each.definitions and not each.writers and self._can_leave(loop, each) for each in bounds
        )

    def _entry_test(self, loop: Loop) -> str | None:
        """That a loop has an iteration."""
        header, test = canonical_loop.read(loop.origin), loop.origin.children[1]
        if not header:
            return None
        start, bound = text.written(header.start), text.written(header.limit)
        is_small = start.kind is Kind.INTEGER and 0 <= start.value < 128
        if text.written(test.children[0]).value is not header.counter:
            return None
        if not is_small and start.type.name != header.counter.type.name:
            return None
        if not all(text.is_repeatable(each) and each.text == self._source.text(each.place) for each in (start, bound)):
            return None
        common = test.children[1].type
        cast = f"({common.name})" * (common.signed != bound.type.signed or common.sort is not bound.type.sort)
        return f"{cast}{text.operand(bound)} {_MIRRORED[test.value]} {text.operand(start)}"

    def _assumptions(self, loop: Loop, found: Slice) -> Iterator[str]:
        model, node, builds = self._model, found.node, self._model.all_builds
        for writer, reader in found.writers:
            yield f"`{mention(writer).text}` never changes `{mention(reader).text}`"
        failing = (each.name for each in found.values if isinstance(each, PureCall) and each.library.errno)
        if (function := next(failing, None)) and self._is_errno_read:
            yield f"nothing depends on when `{function}` sets `errno`"
        moved = set(found.values)
        left = (each for each in model.values(loop) if each not in moved)
        yield from (may_be_fused(term) for term, _ in summed_products(left) if term in moved)
        reads = any(isinstance(each, (Load, Call)) for each in found.values)
        names = {each.name for each in variable_uses.mentioned([node, *found.definitions])}
        earlier = (each for each in builds.variability.conditionals if each.place.start < loop.origin.place.end)
        causes = [each.title for each in builds.conditionals_in(loop) if names & each.names]
        causes += (each.title for each in earlier if reads)
        causes += (f"`{name}`" for name in builds.differing_callees(loop))
        around = node.place, *scope.callers(self._source, self._source.span(node.place)[0])
        causes += (f"`{name}`" for each in around for name in builds.variability.macros_in(each))
        yield from (f"`{node.text}` is invariant in other builds too, which may change {each}" for each in causes[:1])
        if reads or not node.value or not node.value.system or b"tgmath" in self._source.data:
            yield from text.type_assumptions(model, [node])
        for variable in variable_uses.mentioned([loop.origin]) if reads else ():
            switches = builds.variability.restrict_switches(variable.origin) if variable.type.restrict else ()
            yield from (f"the pointers do not overlap in a build where `{each}` is not `restrict`" for each in switches)


def _guarded(guard: str | None, node: Node) -> str:
    return f"{guard} ? {node.text} : 0" if guard else node.text


def _may_stop(loop: Loop) -> bool:
    return any(each.effect > Effect.READS for each in loop.calls)


def _paths(found: Slice) -> set[Path]:
    """Those on which its parts start to be evaluated. A callee's own tests move along with the call."""
    by_call = defaultdict[object, list[Path]](list)
    for value in found.values:
        by_call[value.context.calls[:1] or value].append(value.path)
    return set(map(paths.common, by_call.values()))


def _sets_only_locals(start: Node) -> bool:
    parts = list(variable_uses.walk([start]))
    plain = (Kind.EMPTY, Kind.BLOCK, Kind.DECLARE)
    targets = (variable_uses.assigned(each) for each in parts if not text.is_inert(each) and each.kind not in plain)
    return all(each and variable_uses.is_plain(each) for each in targets)


def _type_name(node: Node) -> str | None:
    if node.kind is Kind.CALL and node.value.name in _SIZES:
        return "size_t"
    kind = node.type
    is_scalar = kind.sort in (Sort.INTEGER, Sort.FLOAT, Sort.POINTER, Sort.BOOL)
    return kind.name if is_scalar and re.fullmatch(r"[\w *]+", kind.name) else None
