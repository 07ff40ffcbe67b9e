"""Branches and loops at which most warps diverge, and what that costs. A guard at an edge divides only one warp."""

from collections.abc import Iterator
from itertools import filterfalse

from maplint.analysis.gpu import cycles
from maplint.analysis.gpu.keys import keys_of
from maplint.analysis.gpu.launch.launches import Launches
from maplint.analysis.gpu.uniformity.divergence_sources import chain
from maplint.analysis.gpu.uniformity.propagation import Uniformity, exit_tests
from maplint.analysis.gpu.uniformity.proven_divergence import ProvenDivergence
from maplint.analysis.memory.strides import rate
from maplint.analysis.model import Model, mention
from maplint.analysis.naming import counter_of
from maplint.datatypes import Sort
from maplint.facts import DivergentBranch
from maplint.ir.instructions import Binary
from maplint.ir.nodes import Branch, Loop, Value
from maplint.symbolic.algebra import leaves
from maplint.symbolic.polynomial import GROUP_IDS, LOCAL_IDS, Atom, Form, Poly, bit

_REORDERING = 8  # cycles that a work-item spends on finding its work, once that is reordered
_WARP = 32
_FIRST_DIMENSION = 1


def find(model: Model, uniformity: Uniformity, launches: Launches) -> Iterator[DivergentBranch]:
    """A branch inside another that is found is part of that one's cost."""
    data, covered = ProvenDivergence(model, uniformity, launches), 0
    for branch in model.function.branches:
        if not covered <= branch.first < model.function.reachable:
            continue
        loop = branch.loop if branch.keyword not in ("if", "switch") else None
        tests = exit_tests(loop) if loop else [branch.test]
        varying = [test for test in tests if test and test.origin and uniformity.of(test) & _FIRST_DIMENSION]
        if not varying:
            continue
        on_ids = _trips_depend_on_id(model, loop) if loop else _alternates(model, branch)
        if (lost := _idle_cycles(model, branch, on_ids) - _REORDERING) <= 0:
            continue
        deciding = (test for test in varying if on_ids or (_tests_key(model, loop, test) and data.input_behind(test)))
        if test := next(deciding, None):
            covered, lost = 0 if loop else branch.end, lost * model.frequency.entries
            yield DivergentBranch(
                branch.origin.head, branch.keyword, mention(test), not on_ids, lost, chain(uniformity, test)
            )


def _idle_cycles(model: Model, branch: Branch, on_ids: bool) -> float:
    """Those of one warp that the average lane sits out: half of what only some lanes run."""
    values, frequency = model.function.values, model.frequency.per_call
    spans = (branch.first, branch.middle), (branch.middle, branch.end)
    arms = [sum(cycles.to_issue(each) * frequency(each.path) for each in values[start:end]) for start, end in spans]
    # Work that the data skips is mostly work saved, so such an `if` loses only its shorter arm.
    return min(arms) if branch.keyword == "if" and not on_ids else sum(arms) / 2


def _tests_key(model: Model, loop: Loop | None, test: Value) -> bool:
    """Whether it compares a key of the work-item. In a search, each iteration loads another value."""
    compares = isinstance(test, Binary) and test.operator in ("<", "<=", ">", ">=", "==", "!=")
    sides = [model.evolution.poly(each) for each in (test.operands if compares else [test])]
    return bool(keys_of(sides)) and not (loop and any(atom.gathers & bit(loop) for atom in leaves(sides)))


def _alternates(model: Model, branch: Branch) -> bool:
    """Whether a test changes its result periodically along a row of work-items, as `i % 2` does."""
    assert branch.test
    evolution = model.evolution
    polys = (
        [each.poly for each in evolution.test(branch.test).literals()]
        if branch.keyword == "if"
        else [evolution.poly(branch.test)]
    )
    if any(atom.form in (Form.LOAD, Form.OPAQUE) and atom.varies & _FIRST_DIMENSION for atom in leaves(polys)):
        return False
    # A pattern in the ids is lost in arithmetic on real numbers, so no new numbering would follow it.
    found = leaves(filterfalse(_is_position, polys), lambda atom: _is_periodic(atom) or _is_real(atom))
    return any(map(_is_periodic, found))


def _is_real(atom: Atom) -> bool:
    return atom.value is not None and atom.value.type.sort is Sort.FLOAT


def _is_position(poly: Poly) -> bool:
    """Whether it moves on from group to group, so that a test of it divides only the groups at an edge."""
    return any(atom.form is Form.QUERY and atom.varies & GROUP_IDS for atom in poly.atoms())


def _is_periodic(atom: Atom) -> bool:
    if not atom.varies & _FIRST_DIMENSION:
        return False
    if atom.form in (Form.MOD, Form.REMAINDER):
        direct = any(each.form is Form.QUERY and each.varies & _FIRST_DIMENSION for each in atom.args[0].atoms())
        return direct and (atom.args[1].number or 0) < _WARP and bool(atom.args[1].number or atom.args[1].varies)
    return atom.form is Form.APPLY and atom.data == "&" and any(0 < (arg.number or 0) < _WARP for arg in atom.args)


def _trips_depend_on_id(model: Model, loop: Loop) -> bool:
    """Whether the id sets the trip count. A loop that only starts at the id, as a grid-stride loop does, is even."""
    evolution, axis = model.evolution, model.evolution.query("local_id", 0).atom
    counter = counter_of(evolution, loop)
    staggered = counter and evolution.poly(counter.initial).varies & _FIRST_DIMENSION
    stays = [each for stay in evolution.counting(loop).stays.values() for each in stay.conjuncts()]
    bounded = any(not each.varies & LOCAL_IDS for each in stays)
    for test in stays:
        across, along = (rate(model.algebra, test.poly, each) for each in (axis, evolution.axis(loop)))
        if not across or not along or (bounded and test.varies & GROUP_IDS):  # the last is a guard at the end
            continue
        by_groups = any(atom.form is Form.QUERY for atom in along.atoms()) or abs(along.constant) >= _WARP // 2
        if along.number in (1, -1) or not (staggered or by_groups):
            return True
    return False
