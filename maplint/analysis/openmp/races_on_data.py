"""The races of a loop that need something of its data or arguments: tests that pass, or subscripts that repeat."""

from collections.abc import Iterator, Mapping
from functools import cache, cached_property
from itertools import islice
from math import prod
from typing import NamedTuple

from maplint.analysis.data_dependent import subscripts
from maplint.analysis.data_dependent.guards import AssumingDomains, DataGuards
from maplint.analysis.data_dependent.inputs import Inputs
from maplint.analysis.data_dependent.subscripts import IndirectAccess
from maplint.analysis.dependence import pairs
from maplint.analysis.dependence.loop_carried import LoopCarried
from maplint.analysis.dependence.memory import Conflict
from maplint.analysis.dependence.scalars import tests_on
from maplint.analysis.model import Model, mention
from maplint.analysis.openmp import index_tables
from maplint.analysis.openmp.benign_races import BenignRaces
from maplint.analysis.openmp.concurrency import Concurrency
from maplint.analysis.openmp.contracts import Contract
from maplint.analysis.openmp.data_sharing import variable_of
from maplint.facts import Condition
from maplint.ir import paths
from maplint.ir.instructions import Load, Parameter
from maplint.ir.nodes import Loop, Path
from maplint.symbolic import preconditions
from maplint.symbolic.access import Access, Domains
from maplint.symbolic.algebra import Substitution
from maplint.symbolic.dependence_query import formula_leaves, related_guards, with_leaves
from maplint.symbolic.formula import UNKNOWN, Formula, all_of, is_zero
from maplint.symbolic.loop_carried import Want
from maplint.symbolic.polynomial import Atom, Form, Poly, number
from maplint.symbolic.solver import Point

_MAX_QUERIES = 24  # of each kind, for one array


class DataRace(NamedTuple):
    conflict: Conflict
    conditions: tuple[Condition, ...]
    clash: str = ""  # in place of a witness, where the data decides which iterations meet


class RacesOnData:
    def __init__(self, flow: LoopCarried, contract: Contract, concurrency: Concurrency, benign: BenignRaces) -> None:
        self._flow, self._model, self._contract, self._benign = flow, flow.model, contract, benign
        self._plain, self._moving = concurrency, concurrency.carried.instances.moving
        self._inputs = Inputs(flow.model)
        self._guards = DataGuards(flow.model, self._inputs, self._moving, samples_loads=True, keeps_bounds=True)

    @cached_property
    def _concurrency(self) -> Concurrency:
        return self._assuming(self._guards)

    @cached_property
    def _in_any_range(self) -> Concurrency:
        """For subscripts from data, which no bound keeps apart."""
        return self._assuming(DataGuards(self._model, self._inputs, self._moving, samples_loads=True))

    def _assuming(self, guards: DataGuards) -> Concurrency:
        domains = AssumingDomains(self._model, guards)
        return Concurrency(self._flow, self._contract, self._plain.synchronization, domains)

    def find(self, family: list[Access]) -> DataRace | None:
        """The most certain one, for a family that has no race whatever the data."""
        found = [*self._through_subscripts(family), *islice(self._under_tests(family), 1)]
        found += islice(self._under_switches(family), 1)
        return min(found, key=lambda race: (not _is_usual(race.conditions), bool(race.conditions)), default=None)

    def _through_subscripts(self, family: list[Access]) -> Iterator[DataRace]:
        stores = (subscripts.indirect(self._model, self._inputs, each, self._moving) for each in family if each.writes)
        for store in islice(filter(None, stores), _MAX_QUERIES):
            repeats = subscripts.repeats(self._model, store, self._moving, self._least_runs(store))
            # To vouch for an index array is what a pragma for vectors is there for.
            if not repeats or not (self._contract.threads or _is_usual(repeats.conditions)):
                continue
            if not (self._benign.may_be_own(store) or self._walks_table(store)) and (
                conflict := self._conflict(store, store)
            ):
                proof = f", since {repeats.proof}" * bool(repeats.proof)
                whole = "element of " * (not store.reference.typed and store.reference.subscripted)  # in a callee
                clash = f"two of them write the same {whole}`{mention(store.value).text}`{proof}"
                yield DataRace(conflict._replace(source=store.original, sink=store.original), repeats.conditions, clash)

    def _walks_table(self, store: IndirectAccess) -> bool:
        """Whether each iteration takes its own entry of a known table, whose values decide."""
        atom, *others = store.data
        if others or atom.form is not Form.LOAD or not isinstance(atom.value, Load):
            return False
        load = self._model.access(atom.value)
        table = variable_of(load) if load.address.slope(self._plain.carried.axis) else None
        return bool(table and index_tables.contents(self._model, table))

    def _least_runs(self, store: IndirectAccess) -> int:
        """How many iterations surely make a store, if any two of them may run at once."""
        contract, loop = self._contract, self._contract.loops[-1]
        if contract.chunk or contract.least_chunk or contract.safe_from or not loop.back:
            return 0
        trips = map(self._model.evolution.trip_count, contract.loops)
        return prod((each and each.number) or 0 for each in trips) * paths.extends(loop.back, store.value.path)

    def _under_tests(self, family: list[Access]) -> Iterator[DataRace]:
        instances, carried = self._plain.carried.instances, self._flow.conflicts.carried
        exact = [each for each in family if instances.is_exact(each.address)]
        tested = {each for each in exact if self._guards.assume(self._way(each)) != self._way(each)}
        open_pairs = (
            (source, sink)
            for source, sink in pairs.conflicting(exact, exact if tested else ())
            if not tested.isdisjoint((source, sink)) and not carried.plainly_apart(source, sink)
            if not self._benign.allows(source, sink, family) and not self._benign.sets_flag(source, sink, family)
        )
        for source, sink in islice(open_pairs, _MAX_QUERIES):
            conflict = self._conflict(source, sink)
            if conflict and self._can_pass(conflict) and self._benign.does_harm(conflict, family):
                yield DataRace(conflict, (self._guards.condition(source, sink),))

    def _under_switches(self, family: list[Access]) -> Iterator[DataRace]:
        """Under tests of the arguments alone, such as `if (smooth)`, which the plain query does not take as passed."""
        instances, carried = self._plain.carried.instances, self._flow.conflicts.carried
        exact = [each for each in family if instances.is_exact(each.address)]
        switches = {each: list(filter(_is_switch, self._way(each).conjuncts())) for each in exact}
        open_pairs = (
            (source, sink)
            for source, sink in pairs.conflicting(exact, exact if any(switches.values()) else ())
            if (switches[source] or switches[sink]) and not carried.plainly_apart(source, sink)
            if not self._benign.allows(source, sink, family) and not self._benign.sets_flag(source, sink, family)
        )
        switched = cache(self._switched)
        for source, sink in islice(open_pairs, _MAX_QUERIES):
            both = all_of((*switches[source], *switches[sink]))
            if not (assuming := switched(both)):
                continue
            dependence = assuming.of_accesses(source, sink, Want.WITNESS)
            instances.gave_up |= assuming.carried.instances.gave_up
            conflict = Conflict(source, sink, dependence) if dependence and dependence.witness else None
            if conflict and self._benign.does_harm(conflict, family):
                yield DataRace(conflict, (self._switched_on(sink if switches[sink] else source, both),))

    def _switched(self, switches: Formula) -> Concurrency | None:
        """For arguments that pass some switches, if any do.

        The way past a chain of `else if` is too long for the query, so the arguments in it get values instead.
        """
        algebra, premise = self._model.algebra, all_of((self._contract.condition, switches))
        modes = _modes(switches)
        entry = self._model.domains.of(self._flow.loop.start.parent or self._flow.loop.start, None)
        guards = related_guards(modes, with_leaves(entry.conjuncts())) if modes else []
        case = preconditions.nearest(algebra, dict.fromkeys(modes, 1), all_of((premise, *guards))) if modes else {}
        if case is None:
            return None
        values = preconditions.at(algebra, case)
        premise = all_of((values.formula(premise), *(is_zero(Poly.of(atom) - value) for atom, value in case.items())))
        if not preconditions.is_possible(algebra, premise):
            return None
        domains = _DomainsAt(self._model, values) if case else None
        return Concurrency(self._flow, self._contract._replace(condition=premise), self._plain.synchronization, domains)

    def _switched_on(self, access: Access, switches: Formula) -> Condition:
        if modes := [each.value.variable.name for each in _modes(switches) if isinstance(each.value, Parameter)]:
            names = " and ".join(f"`{name}`" for name in modes)  # no one test of a chain is the way there
            return Condition(f"if the arguments lead them through the tests of {names}", is_usual=True)
        tests = (each for each in tests_on(access.value.path, self._flow.loop.start.parent) if each.origin)
        text = next((mention(each).text for each in tests if _is_switch(self._model.evolution.test(each))), "")
        return Condition(f"if the arguments lead them {f'past `{text}`' if text else 'there'}", is_usual=True)

    def _way(self, access: Access) -> Formula:
        return self._model.domains.of(access.value.path, self._flow.loop.start.parent)

    def _conflict(self, source: Access, sink: Access) -> Conflict | None:
        concurrency = self._in_any_range if isinstance(source, IndirectAccess) else self._concurrency
        dependence = concurrency.of_accesses(source, sink, Want.WITNESS)
        return Conflict(source, sink, dependence) if dependence and dependence.witness else None

    def _can_pass(self, conflict: Conflict) -> bool:
        point = conflict.dependence.witness or {}
        first, second = self._execution(point, primed=False), self._execution(point, primed=True)
        return self._guards.can_pass((self._way(conflict.source), first), (self._way(conflict.sink), second))

    def _execution(self, point: Point, primed: bool) -> Substitution:
        """Puts in the numbers of one of a witness's two iterations."""
        algebra = self._model.algebra

        def choose(atom: Atom) -> Poly | None:
            if atom.form is Form.AXIS and atom.varies & self._moving:
                return number(point.get(algebra.primed(atom) if primed else atom, 0))
            return (
                number(point[atom]) if atom in point and not atom.pointer and not atom.varies & self._moving else None
            )

        return Substitution(algebra, choose)


class _DomainsAt(Domains):
    """The conditions under which code runs, for given values of some arguments."""

    def __init__(self, model: Model, values: Substitution) -> None:
        super().__init__(model.evolution)
        self._values = values

    def _walk(self, path: Path, since: Path | None, chosen: Mapping[Loop, int]) -> Formula:
        return self._values.formula(super()._walk(path, since, chosen))


def _modes(switches: Formula) -> list[Atom]:
    """The arguments in those that are too long to be a premise."""
    short = {guard for guard, _ in with_leaves(switches.conjuncts())}
    return formula_leaves(all_of(each for each in switches.conjuncts() if each not in short))


def _is_switch(test: Formula) -> bool:
    atoms = formula_leaves(test)
    return bool(atoms) and UNKNOWN not in test.literals() and all(isinstance(each.value, Parameter) for each in atoms)


def _is_usual(conditions: tuple[Condition, ...]) -> bool:
    return all(each.is_usual for each in conditions)
