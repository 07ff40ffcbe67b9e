"""Barriers, written or implied by a worksharing construct, that only part of a team reaches."""

from collections.abc import Iterator

from maplint.analysis.dependence.scalars import tests_on
from maplint.analysis.gpu.uniformity.propagation import exit_tests
from maplint.analysis.model import mention
from maplint.analysis.openmp.regions.constructs import TASKS, WORKSHARING, Construct, around
from maplint.analysis.openmp.regions.interleavings import loops_in
from maplint.analysis.openmp.regions.team_model import TeamModel
from maplint.analysis.openmp.regions.witnesses import WitnessSearch
from maplint.facts import Condition, DivergentBarrier, Mention
from maplint.ir import paths
from maplint.ir.instructions import GroupCall, Load
from maplint.symbolic.dependence_query import formula_leaves
from maplint.symbolic.formula import FALSE, TRUE, all_of, negate
from maplint.symbolic.polynomial import Form

_PAIRED = Condition("unless the runtime pairs it with the barrier on the other path", is_usual=False)


def find(model: TeamModel) -> Iterator[DivergentBarrier]:
    search = WitnessSearch(model)
    for team in (each for each in model.forks if not each.start.context.via and search.starts(each) is not FALSE):
        for barrier in team.barriers:
            if found := _nested(team, barrier) or _under_test(model, search, team, barrier):
                directive = barrier.origin.value
                yield DivergentBarrier(Mention(directive.place, directive.title), directive.title, *found, "team")


_Found = tuple[Mention, str, tuple[()], tuple[Condition, ...]]


def _nested(team: Construct, barrier: GroupCall) -> _Found | None:
    """Compilers reject this within one function, and cannot see it through a call."""
    for each in around(barrier, "critical", "ordered", *WORKSHARING, *TASKS):
        if each.first > team.first and barrier.path in (each.start.path, *(loop.body for loop in each.loops)):
            test = Mention(each.directive.place, f"#pragma {each.directive.title}")
            return test, "the threads do not run that construct together", (), ()
    return None


def _under_data(model: TeamModel, team: Construct, barrier: GroupCall) -> _Found | None:
    """In one arm of a test of an element that each thread loads from its own address."""
    step = barrier.path
    if not step.test or step.parent is not team.stop.path or _is_paired(team, barrier):
        return None
    for atom in formula_leaves(model.evolution.test(step.test)):
        load = atom.value
        is_element = atom.form is Form.LOAD and isinstance(load, Load) and not load.reference.field
        if is_element and load and any(each.form is Form.QUERY and each.varies & team.ids for each in atom.inputs):
            told = f"it depends on `{mention(load).text}`"
            return mention(step.test), told, (), (Condition("if that differs between threads", is_usual=True),)
    return None


def _is_paired(team: Construct, barrier: GroupCall) -> bool:
    return any(paths.exclusive(each.path, barrier.path) for each in team.barriers)


def _under_test(model: TeamModel, search: WitnessSearch, team: Construct, barrier: GroupCall) -> _Found | None:
    since, instances = team.start.path, model.instances(team.ids)
    if not model.uniformity.between(barrier.path, since) & team.ids:
        return None
    reached, later = model.domains.of(barrier.path, since), instances.second
    goes_on = model.domains.of(team.stop.path, since)  # a thread that ends the program holds up no other
    problem = instances.must(all_of((reached, later.formula(all_of((negate(reached), goes_on))))))
    witness = search.find(team, instances, [barrier], problem, TRUE) if problem is not FALSE else None
    tests = [*tests_on(barrier.path, since), *(test for each in loops_in(team, barrier) for test in exit_tests(each))]
    tests = [each for each in tests if model.uniformity.of(each) & team.ids]
    if not witness or not tests:
        return _under_data(model, team, barrier)
    own, values = model.id_in(team), instances.at(witness.point)
    ids = [values.poly(each).constant for each in (own, later.poly(own))]
    conditions = ((each, model.evolution.test(each)) for each in tests)
    test = next((each for each, it in conditions if values.formula(it) != values.formula(later.formula(it))), tests[0])
    told = f"thread {ids[0]} reaches it, and thread {ids[1]} does not"
    return mention(test), told, (), (*witness.conditions, *(_PAIRED,) * _is_paired(team, barrier))
