"""A schedule in terms of the text: which statements go where, and under which headers.

There is a plan only where the moved text does the same operations on each value in the same order, and leaves the same
values in the variables that are read after the nest.
"""

from collections.abc import Iterator

from maplint.analysis import canonical_loop, variable_uses
from maplint.analysis.liveness import is_read_after, may_be_read_after
from maplint.analysis.openmp.contracts import directives_of, listed
from maplint.directives import Directive
from maplint.frontend.syntax import Kind, Node, Variable
from maplint.ir.instructions import LaunchQuery, VariablePhi
from maplint.ir.nodes import Loop
from maplint.ir.nodes import Variable as IrVariable
from maplint.source import Place, Source, decode
from maplint.source.lexer import group_end, joined, without_members
from maplint.transform.legality import Nest
from maplint.transform.rewrite import loop_bounds
from maplint.transform.rewrite.distribution import Distribution
from maplint.transform.rewrite.plan import Level, Plan
from maplint.transform.rewrite.pragmas import CLAUSES_OF_ANY_LOOP
from maplint.transform.rewrite.scalar_expansion import Substitution
from maplint.transform.rewrite.statements import NoPlan, Statements, require
from maplint.transform.safety import arithmetic, hoisted_headers, other_builds, overflow
from maplint.transform.safety.guard import Guard
from maplint.transform.schedule import Schedule

_IMMOVABLE = frozenset((Kind.LABEL, Kind.GOTO, Kind.PRAGMA, Kind.BOUND, Kind.EFFECT))


def make(nest: Nest, schedule: Schedule, source: Source) -> Plan | None:
    try:
        return _Planner(nest, schedule, source).plan()
    except NoPlan:
        return None


class _Planner:
    def __init__(self, nest: Nest, schedule: Schedule, source: Source) -> None:
        self._schedule, order = schedule, schedule.loops
        self._nest, self._band, self._order, self._source = nest, nest.band, order, source
        self._loops: list[Node] = [loop.origin for loop in nest.band.loops]
        require(all(canonical_loop.clauses(loop, source) for loop in self._loops))
        require(not any(node.kind in _IMMOVABLE for node in variable_uses.walk(self._loops[:1])))
        self._counters = [counter for loop in self._loops if (counter := canonical_loop.counter_of(loop))]
        require(len(set(self._counters)) == len(self._loops))
        self._changed = variable_uses.changed(self._loops[:1])
        self._rectangular = not any(
            canonical_loop.depends_on(one, other) for one in self._loops for other in self._loops
        )
        self._numbers = [nest.band.loops.index(loop) for loop in order]
        self._text = Statements(nest.band, source)
        self._substitution = Substitution(self._text, nest.scalars.accumulators, self._counters)
        self._pieces = Distribution(nest, self._text, self._substitution.elements, self._counters)
        self._main = self._pieces.main(self._numbers)
        self._in_all_builds = other_builds.nest_in_all_builds(nest, schedule)
        self._guard = Guard((self._in_all_builds or nest).band, nest.band, source)
        self._read_after: list[int] = []  # the levels whose counters only the main nest sets for the code after it

    def plan(self) -> Plan:
        self._check_headers()
        rewritten = loop_bounds.header_texts(self._loops, [loop.origin for loop in self._order], self._source)
        if not rewritten:
            raise NoPlan
        texts, needs_guard = rewritten
        self._guard.add(range(len(self._loops)) if needs_guard else ())
        pieces, guard = self._pieces, self._guard
        rebounded = set(texts) != {self._source.text(loop.head) for loop in self._loops}
        assumes = [
            *self._final_values(),
            *self._early_headers(),
            *pieces.assumes,
            *overflow.keep_from_overflow(self._nest, self._text),
            *arithmetic.assumptions(self._nest, self._schedule, self._source),
            *other_builds.assumptions(self._nest, self._in_all_builds, self._substitution.elements, rebounded),
        ]
        return Plan(
            levels=tuple(Level(loop.head, loop.place, self._text.places_in(at)) for at, loop in enumerate(self._loops)),
            order=tuple(self._numbers),
            headers=tuple(texts),
            declarations=pieces.declarations,
            before=pieces.before,
            main=self._main,
            after=pieces.after,
            replaced=(*self._fit_pragma(), *self._text.replaced.items()),
            retired=self._substitution.retired,
            pragmas=len(self._band.loops[0].directives),
            assumes=tuple(dict.fromkeys(assumes)),
            guard=guard.text(),
            start=self._start(),
            idle=max((at + 1 for at in self._read_after if at <= max(guard.levels, default=-1)), default=0),
        )

    def _start(self) -> str:
        """The outermost counter was set on every path. Under a guard it still is, but gcc cannot always tell."""
        first = self._loops[0].children[0]
        is_needed = 0 in self._read_after and self._guard.levels and first.kind is Kind.ASSIGN
        return joined(canonical_loop.clauses(self._loops[0], self._source)[0]) if is_needed else ""

    def _check_headers(self) -> None:
        """Only a header may change its counter, and it may read nothing else that changes but outer counters."""
        inside = {*self._changed, *variable_uses.declared(self._loops[:1])}
        for at, (loop, counter) in enumerate(zip(self._loops, self._counters, strict=True)):
            *header, body = loop.children
            require(set(variable_uses.changed(header)) == {counter} and counter not in variable_uses.changed([body]))
            require(variable_uses.read_first(header) & inside <= set(self._counters[:at]))
            # An inner counter must not come to hide an enumerator, or what `sizeof` looks at.
            known = {each.name for each in variable_uses.mentioned(header)}
            written = without_members(self._source.tokens.tokenize(*self._source.span(loop.head)))
            unseen = {token.text for token in written} - known
            require(unseen.isdisjoint(each.name for each in self._counters))
            require(variable_uses.is_plain(counter) and hoisted_headers.is_invariant(self._band, self._band.loops[at]))

    def _early_headers(self) -> Iterator[str]:
        """Guards the headers that move out, and yields what must be assumed where no guard can be written."""
        for at, loop in reversed(list(enumerate(self._band.loops))):
            # New bounds are made of the parts of any of the old ones, and a guard is computed before all the loops.
            is_early = at in self._guard.levels or self._is_linked(self._loops[at])
            passed = self._band.loops[:at] if is_early else hoisted_headers.passed(self._band, loop, self._order)
            for level, hazard in self._guard.protect(at, map(self._band.loops.index, passed)):
                yield f"`{hazard}` does no harm where the `{self._counters[level].name}` loop is empty"
        self._guard.limit_idle_iterations(self._numbers)

    def _is_linked(self, loop: Node) -> bool:
        return any(
            canonical_loop.depends_on(loop, other) or canonical_loop.depends_on(other, loop) for other in self._loops
        )

    def _final_values(self) -> Iterator[str]:
        """Makes sure that what is read after the nest stays, and yields whatever must be assumed for that."""
        top = self._band.top
        variables = {variable.origin: variable for variable in self._changed}
        for phi in (scalar.phi for scalar in top.scalars.all):
            if phi.variable in self._nest.scalars.reductions or not self._is_read_after(phi.variable):
                continue
            require(not top.loop.directives)  # which variables are private would change
            variable = variables[phi.variable.origin]
            if variable in self._counters:
                for level in self._guard.add(map(self._band.loops.index, self._deciding(variable))):
                    name = self._counters[level].name
                    yield f"the `{name}` loop is never empty, since `{variable.name}` is read after the nest"
            else:
                require(not self._pieces.is_moved(variable) and self._is_last_write_kept(phi))

    def _is_read_after(self, variable: IrVariable) -> bool:
        model, loop = self._band.model, self._band.top.loop
        is_copy = any(variable.name in listed(each, "private", "firstprivate") for each in directives_of(loop.context))
        return (may_be_read_after if is_copy else is_read_after)(model, loop, variable)

    def _deciding(self, counter: Variable) -> list[Loop]:
        """The loops that, if empty, would leave a counter untouched in one order and not in the other."""
        at, loops, order = self._counters.index(counter), self._band.loops, self._order
        by_header = variable_uses.changed(self._loops[at].children[:3])
        require(self._rectangular and self._changed.count(counter) == len(by_header))
        outside = list(order[: order.index(loops[at])])
        still_runs = any(len(piece) > at for piece in (*self._pieces.before, *self._pieces.after))
        self._read_after += [] if still_runs else [at]
        gained = [] if still_runs else [loop for loop in outside if loop not in loops[:at]]
        return [*hoisted_headers.passed(self._band, loops[at], order), *gained]

    def _is_last_write_kept(self, phi: VariablePhi) -> bool:
        """Only the innermost body runs in another order, and if it is rectangular, its last iteration stays last."""
        band, writes = self._band, self._band.top.scalars.assignments(phi)
        pieces = {band.piece(write) for write in writes}
        always = any(write.path is band.loops[-1].body for write in writes)
        return len(pieces) == 1 and (pieces != {0} or (always and self._rectangular))

    def _fit_pragma(self) -> Iterator[tuple[Place, str]]:
        """`omp parallel for` stays on top of a perfect nest, where it must keep every counter private."""
        top = self._band.loops[0]
        for outer in top.chain()[:-1]:
            reaching = (clause for each in outer.directives for clause in each.named("collapse", "ordered", "sizes"))
            require(all(clause.number and outer.depth + clause.number <= top.depth for clause in reaching))
        if not top.directives:
            return
        directive, parallel = top.directives[0], self._band.parallel
        require(len(top.directives) == 1 and directive.words == ("omp", "parallel", "for") and parallel)
        require(all(clause.name in CLAUSES_OF_ANY_LOOP for clause in directive.clauses))
        require(not self._pieces.before and not self._pieces.after and not self._pieces.declarations)
        require(not any(self._main[: parallel - 1]) and (self._rectangular or parallel == 1))
        require(
            all(
                canonical_loop.has_openmp_form(self._loops[at], self._source)
                for at in self._numbers[:parallel]
                if at >= parallel
            )
        )
        require(not any(isinstance(value, LaunchQuery) for value in self._band.model.values(top)))
        yield from self._keep_private(directive, [self._counters[at] for at in self._numbers[:parallel]])

    def _keep_private(self, directive: Directive, workshared: list[Variable]) -> Iterator[tuple[Place, str]]:
        """The counter of a worksharing loop is implicitly private. One that no longer is such needs a clause."""
        private = [name for clause in directive.named("private", "firstprivate") for name in clause.items]
        outside = set(self._counters) - set(workshared) - variable_uses.declared(self._loops[:1])
        shared = [each.name for each in outside if each.name not in private]
        if shared:
            require(len(shared) == 1 and directive.literal)
            yield directive.place, self._with_private(directive, shared[0], {each.name for each in workshared})

    def _with_private(self, directive: Directive, name: str, spare: set[str]) -> str:
        """The pragma with a name in a `private` clause: in the place of a `spare` one, or else in a new clause."""
        source, (start, end) = self._source, self._source.span(directive.place)
        tokens = source.tokens.tokenize(start, end)
        lists = (tokens[at : group_end(tokens, at + 1)] for at, each in enumerate(tokens) if each.text == "private")
        if old := next((item for items in lists for item in items if item.text in spare), None):
            return decode(source.data[start : old.start]) + name + decode(source.data[old.end : end])
        return f"{source.text(directive.place)} private({name})"
