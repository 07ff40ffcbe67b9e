"""The variables of an unrolled nest: which of them each copy of the body needs for itself.

Each run of statements between two loop headers is done for one copy after the other. So a variable that lives within
one run is left alone, and one that lives longer is renamed. A temporary that is the same for all copies is kept once.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby

from maplint.analysis import canonical_loop, variable_uses
from maplint.analysis.liveness import is_read_after, may_be_read_after
from maplint.frontend.syntax import Kind, Node, Storage, Variable
from maplint.ir.instructions import LaunchQuery, Load
from maplint.ir.nodes import Loop
from maplint.source import Source
from maplint.transform.band import Band
from maplint.transform.rewrite.statements import require, statements_of
from maplint.transform.schedule import Jam

_JUMPS = (Kind.LABEL, Kind.GOTO, Kind.BREAK, Kind.CONTINUE, Kind.RETURN, Kind.BOUND, Kind.EFFECT, Kind.STATEMENTS)

Statement = tuple[Node, ...]  # one, or the declarators of one declaration
Run = list[Statement]


class Variables:
    """It raises `NoPlan` if a variable carries a value from one copy to another that would no longer come after it."""

    def __init__(self, jam: Jam, source: Source) -> None:
        self._jam, self._source, self._band = jam, source, jam.band
        self._outer = next(iter(jam.copies))
        root = jam.band.loops[0].origin
        loops = list(dict.fromkeys([*jam.band.loops, *jam.fused]))
        require(not any(node.kind in _JUMPS for node in variable_uses.walk([root])))
        require(not any(isinstance(each, LaunchQuery) for each in jam.band.model.values(loops[0])))
        # A second declaration of a `static` would be a second variable.
        require(
            all(each.storage is Storage.AUTOMATIC and not each.cleaned_up for each in variable_uses.declared([root]))
        )
        require(all(each.keyword == "for" for each in loops))
        self.counters = {loop: counter for loop in loops if (counter := canonical_loop.counter_of(loop.origin))}
        require(len(self.counters) == len(loops) and all(map(variable_uses.is_plain, self.counters.values())))
        self._changed = variable_uses.changed([root])
        self.bodies = {loop: list(self._read(loop)) for loop in loops}
        self.varies: dict[Variable, tuple[Loop, ...]] = {}  # the unrolled loops along which each has copies
        self.pure: set[Statement] = set()  # the declarations that may be computed at any time, and once for all
        self.outside: list[Variable] = []  # those with copies that are declared further up
        for loop in loops:
            self._check_counter(loop)
        self._copy_outside(self._changed_outside())
        self._copy_declared(self._outer)
        for loop in loops:
            self._check_header(loop)

    def along(self, nodes: Sequence[Node], inside: Loop) -> tuple[Loop, ...]:
        """The unrolled loops whose copies differ in some text that stands in a loop."""
        mentioned, around = (
            variable_uses.mentioned(nodes),
            [each for each in inside.chain() if each in self._jam.copies],
        )
        loops = {loop for variable in mentioned for loop in self.varies.get(variable, ())}
        return tuple(each for each in around if each in loops or self.counters[each] in mentioned)

    def _read(self, loop: Loop) -> Iterator[Run | Loop]:
        inner = {each.origin: each for each in loop.children if each in self.counters}
        nodes = [
            node.children[0] if node.kind is Kind.PRAGMA and node.children else node
            for node in statements_of(loop.origin)
        ]
        require(inner.keys() <= set(nodes))
        for shared, group in groupby(nodes, inner.get):
            yield shared or self._run(list(group))

    def _run(self, nodes: list[Node]) -> Run:
        run: Run = []
        for node in nodes:
            after = self._source.tokens.next_token(self._source.span(run[-1][-1].place)[1]) if run else None
            if node.kind is Kind.DECLARE and after and self._source.data.startswith(b",", after):
                run[-1] += (node,)
            else:
                run.append((node,))
        return run

    def _runs(self, loop: Loop) -> Iterator[tuple[Loop, list[Node]]]:
        """All those in a loop, each with the loop whose body it is a part of."""
        for item in self.bodies[loop]:
            if isinstance(item, Loop):
                yield from self._runs(item)
            else:
                yield loop, [node for statement in item for node in statement]

    def _check_counter(self, loop: Loop) -> None:
        """Only its header changes it. Other loops may use the same variable for themselves."""
        *header, body = loop.origin.children
        counter = self.counters[loop]
        require(set(variable_uses.changed(header)) == {counter} and counter not in variable_uses.changed([body]))
        for owner, run in self._runs(self._band.loops[0]):
            if counter not in map(self.counters.get, owner.chain()):
                require(counter not in variable_uses.read_first(run))

    def _check_header(self, loop: Loop) -> None:
        header = loop.origin.children[:3]
        pure = variable_uses.declared(node for statement in self.pure for node in statement)
        known = {self.counters.get(each) for each in loop.chain()} | pure
        require(variable_uses.mentioned(header) & set(self._changed) <= known)
        if loop is self._jam.growing:
            require(self.varies.keys().isdisjoint(variable_uses.mentioned(header)))
        else:
            require(not loop.parent or not self.along(header, loop.parent))

    def _changed_outside(self) -> list[Variable]:
        excluded = {*variable_uses.declared([self._band.loops[0].origin]), *self.counters.values()}
        return [each for each in dict.fromkeys(self._changed) if each not in excluded and variable_uses.is_plain(each)]

    def _copy_outside(self, variables: list[Variable]) -> None:
        top = self._band.loops[0]
        for variable in variables:
            if top.directives:  # the remainder runs later than it did, and in threads of its own
                require(variable not in variable_uses.read_first([top.origin]))
                require(not is_live_after(self._band, top, variable))
            if loops := tuple(loop for loop in self._jam.copies if self._needs_copies(variable, loop)):
                uses = (owner for owner, run in self._runs(top) if variable in variable_uses.mentioned(run))
                require(all(loops[-1] in owner.chain() for owner in uses))
                self.varies[variable] = loops
                self.outside.append(variable)

    def _needs_copies(self, variable: Variable, loop: Loop) -> bool:
        body = loop.origin.children[3]
        uses = [(owner, run) for owner, run in self._runs(loop) if variable in variable_uses.mentioned(run)]
        if variable not in variable_uses.changed([body]) or [owner for owner, _ in uses] == [loop]:
            return False
        require(variable not in variable_uses.read_first([body]) and not is_live_after(self._band, loop, variable))
        return any(variable in variable_uses.read_first(run) for _, run in uses)

    def _copy_declared(self, loop: Loop) -> None:
        around = tuple(each for each in loop.chain() if each in self._jam.copies)
        for item in self.bodies[loop]:
            if isinstance(item, Loop):
                if item in self._jam.copies:  # it may update a variable of the body around it
                    self._check_inner(item)
                self._copy_declared(item)
                continue
            for statement in (each for each in item if each[0].kind is Kind.DECLARE):
                variables = [node.value for node in statement]
                if self._is_pure(statement, loop):
                    self.pure.add(statement)
                loops = self.along(statement, loop) if statement in self.pure else around
                self.varies.update(dict.fromkeys(variables if loops else (), loops))

    def _check_inner(self, loop: Loop) -> None:
        between = variable_uses.declared([self._outer.origin]) - variable_uses.declared([loop.origin])
        for variable in filter(variable_uses.is_plain, between - set(self.counters.values())):
            require(not self._needs_copies(variable, loop))

    def _is_pure(self, statement: Statement, loop: Loop) -> bool:
        own = {node.value for node in statement}
        settled = {self.counters.get(each) for each in loop.chain()} | own
        settled |= variable_uses.declared(node for each in self.pure for node in each)
        effects = (each for each in self._band.model.effects_in(loop) if each.context.statement in statement)
        return (
            all(node.children and variable_uses.is_plain(node.value) for node in statement)
            and all(self._changed.count(each) == 1 for each in own)
            and variable_uses.mentioned(statement) & set(self._changed) <= settled
            and set(variable_uses.changed(statement)) == own
            and all(isinstance(each, Load) and is_constant(self._band, each) for each in effects)
        )


def is_constant(band: Band, load: Load) -> bool:
    """As `Band.is_constant`, for a load in any loop of the nest."""
    access = band.model.access(load)
    return not band.conflicting(access) or (load.loop in band.loops and band.is_constant(access))


def is_live_after(band: Band, loop: Loop, variable: Variable) -> bool:
    """A `private` clause hides later reads from the analysis, but a build may ignore it."""
    is_copy = any(each.directives or each.context.regions for each in loop.chain())
    phis = (phi for phi in loop.carried if phi.variable.origin is variable.origin)
    return any((may_be_read_after if is_copy else is_read_after)(band.model, loop, phi.variable) for phi in phis)
