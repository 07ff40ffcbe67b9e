"""Which two iterations a pragma lets run at once, as conditions on the witness of a dependence."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

from maplint.analysis.dependence.loop_carried import LoopCarried
from maplint.analysis.model import Model
from maplint.analysis.naming import counter_of
from maplint.analysis.openmp.contracts import Contract, chunk_size
from maplint.analysis.openmp.if_clause import Premise
from maplint.analysis.openmp.synchronization import Synchronization
from maplint.frontend.syntax import Kind
from maplint.ir import paths
from maplint.ir.instructions import Load, strip_copies
from maplint.ir.nodes import Path, Value
from maplint.symbolic.access import Access, Domains
from maplint.symbolic.algebra import leaves
from maplint.symbolic.formula import FALSE, TRUE, Formula, all_of, at_least_zero, compare
from maplint.symbolic.loop_carried import CarriedDependence, LoopCarriedQuery, Want
from maplint.symbolic.polynomial import THREAD, ZERO, Atom, Form, Poly, bit


def way_to_any(values: Iterable[Value]) -> Path:
    """The path that leads to one or another of some values."""
    return paths.any_of(value.path for value in values)


def within_rows(model: Model, access: Access, moving: int, shared_out: Atom | None = None) -> Formula:
    """In `a[i * 64 + j]` or `a[thread * 64 + j]`, a `j` whose bound is not known is taken to stay below 64."""

    def is_open_ended(axis: Atom) -> bool:
        trips = model.evolution.trip_count(axis.loop)
        return trips is None or any(atom.form is not Form.AXIS for atom in leaves([trips]))

    terms = access.address.terms
    steps = {each[0]: abs(step) for each, step in terms.items() if len(each) == 1 and each[0].varies & moving}
    owners = [atom for atom in steps if atom is shared_out or atom.form is Form.QUERY]
    columns = [atom for atom in steps if atom.form is Form.AXIS and is_open_ended(atom)]
    return all_of(
        at_least_zero(Poly.of(column) * -steps[column] + (steps[owner] - 1))
        for owner in owners
        for column in columns
        if steps[column] < steps[owner]
    )


class Concurrency:
    """For one of the loops that a contract covers."""

    def __init__(
        self, flow: LoopCarried, contract: Contract, synchronization: Synchronization, domains: Domains | None = None
    ) -> None:
        self._model, self._loop, self._contract = flow.model, flow.loop, contract
        self.synchronization = synchronization
        self._premise = Premise(flow.model, contract.loops[0], contract.condition)
        threads = THREAD * self._asks_for_thread
        self.carried = LoopCarriedQuery(
            flow.model.evolution,
            domains or flow.model.domains,
            flow.loop,
            threads,
            contract.condition,
            contract.in_call,
        )
        self.axes = self.carried.instances.moving | sum(map(bit, contract.loops))  # along which two iterations differ

    @cached_property
    def _asks_for_thread(self) -> bool:
        """A thread number that was read before the team began is the same for all its threads."""
        team = self._contract.team
        return self._contract.threads and self._model.has_query(team.first if team else 0, self._loop.end)

    def of_accesses(self, first: Access, second: Access, want: Want, given: Formula = TRUE) -> CarriedDependence | None:
        """The dependence from `first` to the `second` of a later iteration that may run concurrently."""
        rows = self._within_rows(first), self.carried.instances.second.formula(self._within_rows(second))
        changing = self.changes(first), self.carried.instances.second.formula(self.changes(second))
        at_once = self._at_once(first.value, second.value, first.address, second.address)
        at_once = all_of((at_once, given, *rows, *changing))
        return None if at_once is FALSE else self._as_witnessed(self.carried.between(first, second, at_once, want))

    def of_statements(self, first: Value, second: Value, want: Want) -> CarriedDependence | None:
        """The same for two uses of one variable."""
        at_once = self._at_once(first, second)
        if at_once is FALSE:
            return None
        return self._as_witnessed(self.carried.between_paths(first.path, second.path, at_once, want=want))

    def _as_witnessed(self, dependence: CarriedDependence | None) -> CarriedDependence | None:
        """With the distance of its witness, which need not be the least that is possible."""
        if dependence is None or dependence.witness is None:
            return dependence
        distance = self.carried.instances.at(dependence.witness).poly(self.carried.distance).number
        return replace(dependence, distance=distance or dependence.distance)

    def _at_once(self, first: Value, second: Value, *addresses: Poly) -> Formula:
        if not (self._premise.allows(first.path) and self._premise.allows(second.path)):
            return FALSE
        unordered = self.synchronization.unordered(first, second)
        if unordered is FALSE or not self._contract.threads:
            return all_of((unordered, self._in_one_vector))
        matter = self._contract.chunk or self._asks_for_thread
        polys = [*addresses, *self._tested(first.path), *self._tested(second.path)] if matter else []
        return all_of((unordered, self._past_first_chunk, self._in_two_chunks(polys), self._on_two_threads(polys)))

    def _tested(self, path: Path) -> list[Poly]:
        return [literal.poly for literal in self._model.domains.of(path, None).literals()]

    def _on_two_threads(self, polys: list[Poly]) -> Formula:
        """Threads 0 and 1, since any others may not exist."""
        if not self._asks_for_thread or not any(poly.varies & THREAD for poly in polys):
            return TRUE
        thread = self._model.evolution.query("thread", 0)
        return compare("==", thread + self.carried.instances.second.poly(thread) - 1)

    @cached_property
    def _position(self) -> Poly | None:
        """The number of an iteration among those of all the collapsed loops, where their lengths are known."""
        evolution, position = self._model.evolution, ZERO
        for loop in self._contract.loops:
            trips = evolution.trip_count(loop) if position else ZERO
            if trips is None or trips.terms:
                return Poly.of(self.carried.axis) if self._loop is self._contract.loops[-1] else None
            position = position * trips + Poly.of(evolution.axis(loop))
        return position

    @cached_property
    def _in_one_vector(self) -> Formula:
        limit, position = self._contract.safe_from, self._position
        if not limit:
            return TRUE
        if position is None:
            return FALSE
        return at_least_zero(position - self.carried.instances.second.poly(position) + (limit - 1))

    @cached_property
    def _past_first_chunk(self) -> Formula:
        """The later iteration is not in the chunk that the first one starts."""
        clause, position = self._contract.least_chunk, self._position
        if clause and clause.items and self._is_whole_loop(clause.items[-1]):
            return FALSE
        size = chunk_size(self._model, clause)
        if not size or position is None or len(self._contract.loops) > 1:
            return TRUE
        return at_least_zero(self.carried.instances.second.poly(position) - size)

    def _is_whole_loop(self, size: str) -> bool:
        """Whether a chunk size is the loop's bound, as `n` is for `for (i = 0; i < n; i++)`."""
        evolution, loop = self._model.evolution, self._loop
        test, counter = loop.origin.children[1], counter_of(evolution, loop)
        if len(self._contract.loops) > 1 or not counter or test.kind is not Kind.BINARY:
            return False
        start = evolution.poly(counter.initial).bounds()[0]
        from_zero = test.value in ("<", "<=") and start >= (test.value == "<=")
        sides = [each.text.replace(" ", "") for each in test.children]
        return from_zero and sides == [counter.variable.name, size.replace(" ", "")]

    @cached_property
    def _chunk_size(self) -> int | None:
        return chunk_size(self._model, self._contract.chunk)

    def _in_two_chunks(self, polys: list[Poly]) -> Formula:
        size, position = self._chunk_size, self._position
        if not self._contract.chunk or size == 1:
            return TRUE
        if not size:  # it may be just the length of a row, or what the code divides the counter by
            divides = any(map(self._is_quotient, leaves(polys, self._is_quotient)))
            return FALSE if divides or self._loop is not self._contract.loops[0] else TRUE
        if position is None:
            return TRUE
        mine = self._model.algebra.floor(position, size)
        return at_least_zero(self.carried.instances.second.poly(mine) - mine - 1)

    def _is_quotient(self, atom: Atom) -> bool:
        return Form.FLOOR <= atom.form <= Form.REMAINDER and bool(atom.varies & self.carried.axis.varies)

    def _within_rows(self, access: Access) -> Formula:
        return within_rows(self._model, access, self.carried.instances.moving, self.carried.axis)

    def changes(self, access: Access) -> Formula:
        """A store that copies an element does not copy it onto itself, as `a[i] = a[k]` does where `i` is `k`."""
        copied = strip_copies(access.stored) if access.writes else None
        if not isinstance(copied, Load) or not self._loop.holds(copied):
            return TRUE
        source, instances = self._model.access(copied), self.carried.instances
        gap = source.address - access.address
        known = source.base is access.base and gap.varies & instances.moving and instances.is_exact(gap)
        return compare("!=", gap) if known and copied.path is access.value.path else TRUE
