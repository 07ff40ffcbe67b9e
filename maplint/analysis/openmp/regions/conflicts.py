"""Whether two accesses provably touch one byte when they meet. This is the dependence query, with two threads."""

from collections.abc import Callable, Hashable, Iterator
from functools import cache, partial
from itertools import product
from typing import NamedTuple

from maplint.analysis.dependence.pairs import Pair
from maplint.analysis.gpu import concrete_iterations
from maplint.analysis.gpu.concrete_iterations import ConcreteIterations
from maplint.analysis.model import mention
from maplint.analysis.openmp.concurrency import within_rows
from maplint.analysis.openmp.regions.constructs import Construct
from maplint.analysis.openmp.regions.interleavings import Interleaving, loops_in
from maplint.analysis.openmp.regions.ordering import Ordering
from maplint.analysis.openmp.regions.team_model import Content, TeamModel, is_private_in
from maplint.analysis.openmp.regions.witnesses import Witness, WitnessSearch
from maplint.datatypes import Sort
from maplint.facts import Condition
from maplint.ir import paths
from maplint.ir.instructions import Call, LaunchQuery, Load, ObjectAddress, PureCall, Symbol, Undefined
from maplint.ir.nodes import Loop, Value
from maplint.symbolic import preconditions
from maplint.symbolic.access import Access, base_of
from maplint.symbolic.algebra import Substitution, leaves
from maplint.symbolic.dependence_query import Instances
from maplint.symbolic.formula import FALSE, TRUE, Formula, Shape, all_of, decide, is_zero
from maplint.symbolic.polynomial import WORK_ITEMS, Atom, Cell, Form, Poly, bit
from maplint.traversal import reachable

_OVERLAPS_PER_QUERY = 10  # that take about as long

_Sides = tuple[ConcreteIterations, ConcreteIterations]


class Conflict(NamedTuple):
    first: Access
    second: Access
    interleaving: Interleaving
    witness: Witness
    conditions: tuple[Condition, ...]


def _table(base: Atom | None) -> Atom | None:
    """For a pointer that is read from memory, the base of the place that holds it."""
    return base_of(base.args[0]) if base and isinstance(base.data, Cell) else None


def family(base: Atom) -> Hashable:
    """The same for all the rows of one table of pointers."""
    table = _table(base)
    return (
        (family(table), base.data, base.args[0].constant if len(base.args[0].terms) == 1 else None) if table else base
    )


def _is_initialized(test: Formula) -> bool:
    return not any(isinstance(atom.value, Undefined) for atom in leaves([test.poly]))


class ConflictQuery:
    def __init__(self, model: TeamModel, ordering: Ordering, search: WitnessSearch) -> None:
        self._model, self._ordering, self._search = model, ordering, search
        self._answers: dict[Hashable, Witness | None] = {}
        self._undisturbed = cache(self._own_view)
        self._recurring = cache(self._recurring_loops)
        unsized = preconditions.at(model.algebra, {})
        self._iterations = cache(lambda chosen: ConcreteIterations(model, dict(chosen), unsized))
        self._is_own_choice = cache(self._rests_on_own_data)
        self._overlaps: dict[Hashable, Formula] = {}
        self.gave_up = False

    @property
    def asked(self) -> float:
        """The work so far, in queries of the solver."""
        return len(self._answers) + len(self._overlaps) / _OVERLAPS_PER_QUERY

    def conflict(self, first: Access, second: Access, interleaving: Interleaving) -> Conflict | None:
        if interleaving.when is FALSE or not (
            self._is_shared(first, interleaving) and self._is_shared(second, interleaving)
        ):
            return None
        instances, ends = self._model.instances(interleaving.moving), (first, second)
        for sides in self._sides(ends, interleaving):
            places = first.address, first.size, second.address, second.size, interleaving.moving, sides
            if places not in self._overlaps:
                self._overlaps[places] = instances.must(decide(self._overlap(ends, sides, instances)))
            if (overlap := self._overlaps[places]) is FALSE:
                continue
            key = overlap, first.value.path, second.value.path, interleaving[:3], sides
            if key not in self._answers:
                instances.gave_up = False
                self._answers[key] = self._ask(ends, sides, interleaving, overlap)
                self.gave_up |= instances.gave_up
            if found := self._answers[key]:
                return Conflict(first, second, interleaving, found, (*found.conditions, *interleaving.conditions))
        return None

    def may_be_decided(self, first: Access, second: Access) -> bool:
        """False if each thread's own data picks the element, so that no witness can be given."""
        return first.offset == second.offset or not (self._is_own_choice(first) or self._is_own_choice(second))

    def _rests_on_own_data(self, access: Access) -> bool:
        atoms = leaves([access.offset])
        return any(each.form in (Form.OPAQUE, Form.LOAD) and each.varies & WORK_ITEMS for each in atoms)

    def _sides(self, ends: Pair, interleaving: Interleaving) -> Iterator[_Sides]:
        """The two in each of the first iterations of the loops whose variables have no closed form, as in `s *= 2`."""
        loops = [self._recurring(each, interleaving.fork) for each in ends]
        for mine, theirs in product(*(concrete_iterations.early(each, 2) for each in loops)):
            if all(bit(loop) & interleaving.moving or theirs.get(loop, at) == at for loop, at in mine.items()):
                yield self._iterations(tuple(mine.items())), self._iterations(tuple(theirs.items()))

    def _recurring_loops(self, access: Access, fork: Construct) -> list[Loop]:
        tests = (each.poly for each in self._model.domains.of(access.value.path, fork.start.path).literals())
        exact = (
            each
            for each in tests
            if all(atom.form <= Form.RECURRENCE and atom.form is not Form.OPAQUE for atom in leaves([each]))
        )
        loops = concrete_iterations.recurring([access.offset, *exact])
        return [each for each in loops if each.first > fork.first][: concrete_iterations.MAX_LOOPS]

    def _is_shared(self, access: Access, interleaving: Interleaving) -> bool:
        base = access.base
        while table := _table(base):
            assert base
            if isinstance(base.value, Load) and self._model.loads.of(base.value).ids & interleaving.moving:
                return False
            base = table
        if not base or base.varies & interleaving.moving:
            return False
        for atom in leaves([Poly.of(base)]):
            root = atom.value.variable if isinstance(atom.value, ObjectAddress) else atom.value
            if isinstance(atom.value, ObjectAddress) and atom.value.variable.per_thread:
                return False
            if not interleaving.task and base is access.base and is_private_in(root, interleaving.fork):
                return False
        return not isinstance(base.value, (Symbol, PureCall))  # it may be thread-local, like `errno`

    def _overlap(self, ends: Pair, sides: _Sides, instances: Instances) -> Formula:
        (first, second), later = ends, instances.second.poly
        rows, offsets = (first.base, second.base), (sides[0].poly(first.offset), later(sides[1].poly(second.offset)))
        parts = [instances.overlap(offsets[0], first.size, offsets[1], later(second.size))]
        while rows[0] and rows[1] and (mine := _table(rows[0])) and (theirs := _table(rows[1])):
            parts.append(is_zero(rows[0].args[0] - Poly.of(mine) - later(rows[1].args[0] - Poly.of(theirs))))
            rows = mine, theirs
        return all_of(parts)

    def _ask(self, ends: Pair, sides: _Sides, interleaving: Interleaving, overlap: Formula) -> Witness | None:
        model, instances = self._model, self._model.instances(interleaving.moving)

        def both(condition: Callable[[Access, ConcreteIterations], Formula]) -> Formula:
            return all_of((condition(ends[0], sides[0]), instances.second.formula(condition(ends[1], sides[1]))))

        def is_valid(access: Access, side: ConcreteIterations) -> Formula:
            inside = model.domains.within_bounds(access), within_rows(model, access, interleaving.moving)
            return all_of((side.formula(all_of((*inside, preconditions.is_defined([access.address])))), side.pinned))

        deciding = all_of((overlap, instances.must(interleaving.when)))
        given, tried = all_of((deciding, instances.may(both(is_valid)))), FALSE
        for tests in (None, list[Value]()):
            problem = all_of((given, both(partial(self._runs, interleaving, tests))))
            if problem is FALSE or problem == tried:
                continue
            if found := self._search.find(
                interleaving.fork, instances, [each.value for each in ends], problem, deciding
            ):
                doubt = f"if `{mention(tests[0]).text}` lets both get there" if tests else "if both get there"
                doubts = () if tests is None else (Condition(doubt, is_usual=True),)
                return found._replace(conditions=(*doubts, *found.conditions))
            tried = problem
        return None

    def _runs(
        self, interleaving: Interleaving, tests: list[Value] | None, access: Access, side: ConcreteIterations
    ) -> Formula:
        """When an access must run. Given a list for them, the tests of data that may pass are assumed to."""
        model, since, value = self._model, interleaving.fork.start.path, access.value
        instances = model.instances(interleaving.moving)
        domain = side.formula(model.domains.in_iterations(value.path, since, side.chosen))
        if tests is None:
            return instances.must(self._undisturbed(interleaving.fork).formula(domain), _is_initialized)
        free = (each for each in loops_in(interleaving.fork, value) if not access.address.varies & bit(each))
        bounds = {side.formula(literal) for each in free for literal in model.evolution.continues(each).literals()}

        def assume(literal: Formula) -> Formula:
            if literal.shape is Shape.UNKNOWN:
                return FALSE if access.address.varies & interleaving.moving else TRUE
            if instances.is_exact(literal.poly):
                return literal if _is_initialized(literal) else TRUE
            return TRUE if literal in bounds or not self._selects_thread(literal, access, interleaving) else FALSE

        steps = (each.test for each in paths.steps(value.path, since) if each.test and each.test.origin)
        tests += (each for each in steps if not instances.is_exact(model.evolution.poly(each)))
        return domain.rewrite(assume)

    def _own_view(self, fork: Construct) -> Substitution:
        """What a thread reads of a variable that is raced on, if the other does not get in between, as it need not."""

        def choose(atom: Atom) -> Poly | None:
            load = atom.value
            if atom.form is not Form.OPAQUE or not isinstance(load, Load) or self._ordering.is_synchronized(load, fork):
                return None
            seen = self._model.undisturbed.content(load)
            return None if any(each.form is Form.LOAD and each.value is load for each in leaves([seen])) else seen

        return Substitution(self._model.algebra, choose)

    def _selects_thread(self, literal: Formula, access: Access, interleaving: Interleaving) -> bool:
        """Whether a test may be meant to let only one thread pass: it rests on an id, a ticket or an unseen call.

        Each thread's own data may decide who owns an element. It hardly decides who owns a single place.
        """
        model, fork = self._model, interleaving.fork

        def is_data(value: Value) -> bool:
            is_element = isinstance(value, Load) and bool(model.access(value).address.varies & ~WORK_ITEMS)
            return not access.address.varies and (is_element or value.type.sort is Sort.FLOAT)

        def is_identity(value: Value) -> bool:
            if isinstance(value, Load):
                content = model.loads.of(value).content
                if content is Content.CONTESTED and model.access(value).address != access.address:
                    return self._ordering.is_synchronized(value, fork)
                return content is Content.OWN and bool(model.uniformity.of(value))
            return isinstance(value, (LaunchQuery, Call)) and bool(model.uniformity.of(value))

        atoms = leaves([literal.poly])
        starts = (atom.value or (atom.phi if atom.form is Form.RECURRENCE else None) for atom in atoms)
        behind = reachable(
            filter(None, starts), lambda each: () if is_data(each) else filter(fork.holds, each.data_operands)
        )
        return any(atom.form is Form.QUERY and atom.varies for atom in atoms) or any(
            is_identity(each) for each in behind if not is_data(each)
        )
