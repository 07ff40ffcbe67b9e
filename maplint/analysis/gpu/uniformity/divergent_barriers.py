"""Barriers, and other calls that a whole work-group must make, which only part of a group reaches for some input.

A test that is merely not proven uniform is no evidence. Either the solver finds two work-items that diverge, or the
test depends on something that certainly differs between them, such as input that they load from different addresses.
"""

from collections.abc import Iterator, Mapping
from functools import cache, cached_property, reduce
from itertools import product
from operator import or_
from typing import NamedTuple

from maplint.analysis.dependence.scalars import tests_on
from maplint.analysis.gpu import concrete_iterations
from maplint.analysis.gpu.launch.arguments import is_argument
from maplint.analysis.gpu.launch.constraints import Launch
from maplint.analysis.gpu.launch.launches import Launches
from maplint.analysis.gpu.uniformity.divergence_sources import chain
from maplint.analysis.gpu.uniformity.propagation import Uniformity, exit_tests
from maplint.analysis.gpu.uniformity.proven_divergence import MIN_LANES, ProvenDivergence
from maplint.analysis.gpu.witnesses import WitnessSearch, is_build_option, polys_of
from maplint.analysis.model import Model, mention
from maplint.analysis.naming import Names
from maplint.analysis.witness_values import witness_values
from maplint.datatypes import Space
from maplint.facts import Condition, DivergentBarrier, Unchecked
from maplint.ir import paths
from maplint.ir.instructions import GroupCall, MemoryAccess
from maplint.ir.nodes import Loop, Path, Value
from maplint.symbolic.algebra import leaves
from maplint.symbolic.dependence_query import Instances, formula_leaves
from maplint.symbolic.formula import FALSE, TRUE, Formula, Shape, all_of, decide, is_zero, negate
from maplint.symbolic.polynomial import GROUP_IDS, LOCAL_IDS, Form

_ODD_SIZES = (5, 37)  # for arguments that multiply or divide: no group is a multiple of them
_USUAL_LANES = 32
_MAX_TESTS = 8  # at one join, whose truth table is enumerated
_UNDECIDED = "the way to it is too complex to decide whether a whole work-group reaches it"


class Evidence(NamedTuple):
    test: Value  # at which the group diverges
    witness: str
    conditions: tuple[Condition, ...] = ()


class Result(NamedTuple):
    barriers: list[DivergentBarrier]
    unchecked: list[Unchecked]


def find(model: Model, uniformity: Uniformity, launches: Launches) -> Result:
    checks = cache(lambda whole_group: _BarrierCheck(model, uniformity, launches, whole_group))
    known = dict[tuple[Path, bool], Evidence | None]()
    result = Result([], [])
    calls = (each for each in model.effects if isinstance(each, GroupCall) and each.index < model.function.reachable)
    for call in calls:
        whole_group = call.callee.whole_group
        if (whole_group or call.callee.library.converged) and uniformity.between(call.path, None) & LOCAL_IDS:
            if (key := (call.path, whole_group)) not in known:
                check = checks(whole_group)
                known[key] = check.evidence(call.path)
                if whole_group and not known[key] and check.gave_up and not result.unchecked:
                    result.unchecked.append(Unchecked(f"`{call.callee.name}`", mention(call).place, _UNDECIDED))
            if found := known[key]:
                test, witness, conditions = found
                causes = chain(uniformity, test)
                barrier = DivergentBarrier(mention(call), call.callee.name, mention(test), witness, causes, conditions)
                result.barriers.append(barrier._replace(scope=call.callee.library.scope))
    return result


class _BarrierCheck:
    def __init__(self, model: Model, uniformity: Uniformity, launches: Launches, whole_group: bool) -> None:
        """Unless it is for the `whole_group`, only two lanes of one sub-group are evidence."""
        self._whole_group = whole_group
        self._model, self._evolution, self._uniformity, self._launches = model, model.evolution, uniformity, launches
        self._instances = Instances(model.algebra, LOCAL_IDS)

    @property
    def gave_up(self) -> bool:
        """Whether the last search for evidence met a limit of the solver, or jumps that have no structure."""
        return self._instances.gave_up or self._model.function.irregular

    @cached_property
    def _inputs(self) -> ProvenDivergence:
        return ProvenDivergence(self._model, self._uniformity, self._launches, self._whole_group)

    def evidence(self, path: Path) -> Evidence | None:
        steps, self._instances.gave_up = list(paths.steps(path, None)), False
        if any(not (each.test or each.alternatives or each.enters or each.leaves) for each in steps):
            return None
        tests = list(dict.fromkeys(_in_source(test) for step in steps for test in self._deciding(step)))
        reached = self._model.domains.of(path, None)
        if not tests or decide(reached) is FALSE or any(map(_is_build_switch, reached.conjuncts())):
            return None
        loops = concrete_iterations.recurring(polys_of(reached))[: concrete_iterations.MAX_LOOPS]
        iterations = list(concrete_iterations.early(loops, 3))
        found = self._launches.confirm(
            lambda launch: (self._diverging_pair(launch, path, each, tests) for each in iterations)
        )
        if found and not found[1]:
            return found[0]
        for test in (each for each in tests if decide(self._evolution.test(each)).varies & self._launches.local_ids):
            if load := self._inputs.input_behind(test):
                return Evidence(
                    test, f"it depends on `{mention(load).text}`, which each work-item loads from its own address"
                )
            if own := self._inputs.id_behind(test):
                return Evidence(test, f"it depends on `{mention(own).text}`, which differs between them")
            if own := self._inputs.id_behind(test, _USUAL_LANES):
                wide = Condition(f"if a sub-group has {_USUAL_LANES} lanes or more", is_usual=True)
                return Evidence(test, f"it depends on `{mention(own).text}`, which differs between them", (wide,))
        return found[0]._replace(conditions=(*found[0].conditions, *found[1])) if found else None

    def _needs(self, guards: list[Formula], reached: Formula) -> Iterator[Condition]:
        """In a dimension that one group covers, an argument that bounds the id is often just the group's size."""
        dividing = [each for each in reached.literals() if each.varies & self._launches.local_ids]
        if dividing and all(map(self._counts_whole_groups, dividing)):
            yield Condition("unless that bound is a multiple of the size of the group", is_usual=False)
            return
        at_the_end = (each for each in guards if each.shape is Shape.AT_LEAST_ZERO and each.varies & GROUP_IDS)
        if self._launches.is_fitted and any(self._has_argument(each) for each in at_the_end):
            yield Condition("if the launch is rounded up past that bound", is_usual=True)
            return
        indices = self._launches.usage.indices
        indexed = reduce(or_, (atom.varies for atom in leaves(indices) if atom.form is Form.QUERY), 0)
        accesses = (self._model.access(each) for each in self._model.effects if isinstance(each, MemoryAccess))
        local = (atom for each in accesses if each.reference.type.space is Space.LOCAL for atom in each.address.atoms())
        for atom in (each for each in local if each.form is Form.QUERY):
            indexed &= ~(atom.varies & GROUP_IDS)  # a global id can index local memory only in the first group
        guarded = reduce(or_, (each.varies for each in guards), 0) & self._launches.local_ids
        if not guards or guarded & ~indexed or indexed & guarded << 3:  # the bits of the groups follow the local ones
            return
        inputs = [[atom for atom in each.poly.atoms() if atom.form is not Form.QUERY] for each in guards]
        is_bound = all(each.shape is Shape.AT_LEAST_ZERO for each in guards)
        if is_bound and all(atoms and all(map(is_argument, atoms)) for atoms in inputs):
            yield Condition("if that bound is less than the size of the group", is_usual=True)

    def _counts_whole_groups(self, guard: Formula) -> bool:
        """Whether an argument bounds a global id that picks no work. That guards no access: it is the launch's size."""
        ids = guard.varies & self._launches.local_ids
        inputs = [atom for atom in guard.poly.atoms() if atom.form is not Form.QUERY]
        if guard.shape is not Shape.AT_LEAST_ZERO or guard.varies != ids | ids << 3 or ids.bit_count() > 1:
            return False
        is_open = bool(inputs) and all(map(is_argument, inputs))
        return is_open and self._launches.usage.works_by_groups(ids.bit_length() - 1)

    def _has_argument(self, guard: Formula) -> bool:
        """One whose value is stated has become the guard's constant."""
        return bool(self._evolution.arguments) or any(map(is_argument, formula_leaves(guard)))

    def _deciding(self, step: Path) -> list[Value]:
        """The tests that may differ within a group, and on which it depends whether a step is taken."""
        tests = exit_tests(step.enters) if step.enters else list(tests_on(step, step.parent))
        varying = [test for test in tests if self._uniformity.of(test) & LOCAL_IDS]
        conditions = list(dict.fromkeys(map(self._evolution.test, tests))) if step.alternatives and varying else []
        if not conditions or len(conditions) > _MAX_TESTS:
            return varying
        table = [dict(zip(conditions, row, strict=True)) for row in product((True, False), repeat=len(conditions))]
        return [
            test
            for test in varying
            for condition in [self._evolution.test(test)]
            if any(self._is_taken(step, row) != self._is_taken(step, row | {condition: True}) for row in table)
        ]

    def _is_taken(self, step: Path, truth: Mapping[Formula, bool]) -> bool:
        if step.test:
            return truth[self._evolution.test(step.test)] == step.holds
        ways = step.alternatives or ([step.inner] if step.inner else [])
        taken = (all(self._is_taken(each, truth) for each in paths.steps(way, step.parent)) for way in ways)
        return not ways or any(taken)

    def _diverging_pair(
        self, launch: Launch, path: Path, chosen: dict[Loop, int], tests: list[Value]
    ) -> Evidence | None:
        instances, launches = self._instances, self._launches
        view = concrete_iterations.ConcreteIterations(self._model, chosen, launches.sized(launch))
        search = WitnessSearch(launches, launch, instances)
        reached = view.reaches(path)
        pair = search.pair(GROUP_IDS)
        both = all_of((reached, instances.second.formula(negate(reached)), pair, self._in_one_sub_group()))
        problem = instances.must(both, self._can_be_set)
        nonlinear = search.nonlinear(problem)
        attempts = (search.solve(problem, dict.fromkeys(nonlinear, size)) for size in _ODD_SIZES[: 1 + bool(nonlinear)])
        found = next(filter(None, attempts), None)
        if found is None:
            return None

        def separates_them(test: Value) -> bool:
            condition = view.formula(self._evolution.test(test))
            return instances.is_exact(self._evolution.poly(test)) and (
                found.first.formula(condition) != found.second.formula(condition)
            )

        exact = [test for test in tests if instances.is_exact(self._evolution.poly(test))]
        deciding_test = next(filter(separates_them, tests), (exact or tests)[0])
        deciding = [poly for poly in polys_of(reached) if poly.varies & LOCAL_IDS]
        atoms = leaves(deciding, instances.is_parameter)
        inputs = [atom for atom in atoms if instances.is_parameter(atom) and atom.form is not Form.QUERY]
        values = witness_values(self._model, Names(self._evolution, tests), found.point, inputs, (), lambda: TRUE)
        given = ", ".join([*values.given, *launches.describe(launch)])
        iterations = [*chosen.values(), *(found.point.get(atom, 0) for atom in atoms if atom.form is Form.AXIS)]
        when = f" in iteration {iterations[-1] + 1}" if iterations and iterations[-1] else ""
        one, other = (launches.name(launch, each) for each in (found.first, found.second))
        witness = f"work-item {one} reaches it{when}, and work-item {other} does not"
        way = self._model.domains.of(path, None)
        literals = ((each, view.formula(each)) for each in way.literals())
        failed = [each for each, now in literals if found.first.formula(now) != found.second.formula(now)]
        witness = f"{witness} (with {given})" if given else witness
        partial = "some work-items reach it, and others do not"
        return Evidence(deciding_test, partial if values.is_partial else witness, tuple(self._needs(failed, way)))

    def _in_one_sub_group(self) -> Formula:
        """Devices cut a group into sub-groups along its first dimension."""
        if self._whole_group:
            return TRUE
        x, *others = (self._evolution.query("local_id", d) for d in range(3))
        shared = self._model.algebra.floor(x, MIN_LANES), *others
        return all_of(is_zero(each - self._instances.second.poly(each)) for each in shared)

    def _can_be_set(self, test: Formula) -> bool:
        """Whether the host can give the values that the solver chooses for what an id is compared with."""
        if not test.varies & LOCAL_IDS:
            return True
        if sum(factor for monomial, factor in test.poly.terms.items() if any(atom.pointer for atom in monomial)):
            return False  # as in `if (buffer + id)`: the host cannot choose an address
        chosen = (atom for atom in leaves([test.poly], self._instances.is_parameter) if atom.form > Form.SYMBOL)
        return not _has_build_option(test) and all(map(self._inputs.is_free, chosen))


def _has_build_option(test: Formula) -> bool:
    return any(map(is_build_option, formula_leaves(test)))


def _is_build_switch(test: Formula) -> bool:
    """Whether the host decides it when it builds the kernel."""
    return not test.varies and _has_build_option(test)


def _in_source(test: Value) -> Value:
    """A test that is written in the source. For the implicit comparisons of a `switch` or `||`, that is the operand."""
    return test if test.origin or not test.operands else _in_source(test.operands[0])
