"""Looks for two work-items that satisfy a formula, in a way that no unlucky choice of arguments is needed for.

An argument that an address is made of, or that bounds a counter in an address, is given values: all equal, all
different, and short loops. A witness must exist under each. Arguments that only guard are the solver's to choose.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from maplint.analysis.launch import GROUPS, Launch, Launches
from maplint.analysis.model import Model
from maplint.ir.nodes import Loop
from maplint.symbolic.algebra import Substitution, leaves
from maplint.symbolic.formula import Formula, all_of, any_of, compare, is_zero
from maplint.symbolic.meeting import Instances
from maplint.symbolic.poly import LOCAL_IDS, Atom, Form, Poly, number
from maplint.symbolic.solver import Point

_SHORT = 2


@dataclass(frozen=True, slots=True)
class Witness:
    launch: Launch
    point: Point
    first: Substitution  # puts numbers into what the first work-item sees
    second: Substitution
    given: tuple[Atom, ...]


def polys_of(*formulas: Formula) -> Iterator[Poly]:
    return (literal.poly for formula in formulas for literal in formula.literals())


def recurring(atoms: Sequence[Atom]) -> list[Loop]:
    """The loops whose recurrences are among these atoms. Only their first iterations can be worked out."""
    return list(dict.fromkeys(atom.data.loop for atom in atoms if atom.form is Form.RECURRENCE))


def pair(launches: Launches, launch: Launch, instances: Instances, same_group: bool) -> Formula:
    """That the two are different work-items of a launch, in one group or in two."""
    inside, ids = launches.inside(launch), [each for each, _ in launches.ids(launch)]
    gaps = [(each - instances.second.poly(each), bool(each.varies & LOCAL_IDS)) for each in ids]
    differ = any_of(compare("!=", gap) for gap, local in gaps if local == same_group)
    together = (is_zero(gap) for gap, local in gaps if same_group and not local)
    return all_of((inside, instances.second.formula(inside), differ, *together))


def search(
    model: Model, launches: Launches, launch: Launch, instances: Instances, problem: Formula, meeting: Formula
) -> Witness | None:
    """`meeting` is the part of the problem that speaks of addresses. Both have the launch's sizes put in."""

    def parameters(*formulas: Formula) -> list[Atom]:
        return [atom for atom in leaves(polys_of(*formulas), instances.is_parameter) if instances.is_parameter(atom)]

    axes = {atom for atom in leaves(polys_of(meeting)) if atom.form is Form.AXIS}
    curved = [
        each
        for each in problem.literals()
        if not each.poly.linear or any(a.form >= Form.DIVIDE for a in each.poly.atoms() if a.varies)
    ]
    sizes = parameters(meeting, *curved)
    lengths = [
        atom
        for atom in parameters(*(each for each in problem.literals() if not axes.isdisjoint(each.poly.atoms())))
        if atom not in sizes
    ]
    ids = [each for poly, _ in launches.ids(launch) for each in (poly, instances.second.poly(poly))]
    least = [*ids[len(ids) - 2 * sum(count > 1 for count in launch.groups) :], *ids]
    least += [
        Poly.of(atom) for atom in leaves(polys_of(problem)) if atom.form is Form.AXIS and isinstance(atom.data, Loop)
    ]
    found = None
    for trial in _trials(sizes, lengths, max(launch.local) * GROUPS):
        point = instances.witness(problem, trial, list(dict.fromkeys(least)))
        if point is None:
            return None
        found = found or point
    assert found is not None
    point, algebra = found, model.algebra

    def values(primed: bool) -> Substitution:
        def choose(atom: Atom) -> Poly | None:
            own = algebra.primed(atom) if primed and atom.varies & instances.moving and atom.form < Form.FLOOR else atom
            counts = atom.form is Form.AXIS or (atom.form is Form.QUERY and bool(atom.varies))
            return number(point.get(own, 0)) if counts or (own in point and not own.pointer) else None

        return Substitution(algebra, choose)

    return Witness(launch, point, values(False), values(True), tuple(sizes))


def _trials(sizes: list[Atom], lengths: list[Atom], large: int) -> list[dict[Atom, int]]:
    everything = [*sizes, *lengths]
    trials = [
        dict.fromkeys(everything, large),
        {atom: large * (2 * large + 1) ** rank * 2 for rank, atom in enumerate(sizes)} | dict.fromkeys(lengths, _SHORT),
        {atom: large * (2 * large + 1) ** rank * 2 for rank, atom in enumerate(sizes[::-1])}
        | dict.fromkeys(lengths, large),
    ]
    clipped = [{atom: int(min(value, atom.high)) for atom, value in trial.items()} for trial in trials]
    return [trial for index, trial in enumerate(clipped) if trial not in clipped[:index]]
