"""A witness that an access goes wrong, whatever the values that nothing shows.

`table[i]` for `i < n` leaves the table if `n` is large, but the caller is trusted to know that. So a fault counts only
if it shows for every sample of the unknowns that lets the access run: small, large, and each one far above the others.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import reduce
from operator import or_
from typing import NamedTuple

from maplint.analysis.gpu import concrete_iterations
from maplint.analysis.gpu.concrete_iterations import ConcreteIterations
from maplint.analysis.model import Model
from maplint.analysis.openmp import index_tables
from maplint.ir import paths
from maplint.ir.instructions import Call, Parameter
from maplint.ir.nodes import Effect, Loop, Path
from maplint.symbolic import parameter_samples, preconditions
from maplint.symbolic.access import Access
from maplint.symbolic.algebra import Substitution, leaves
from maplint.symbolic.dependence_query import Instances, formula_leaves, is_foreign, related_guards, with_leaves
from maplint.symbolic.formula import FALSE, TRUE, UNKNOWN, Formula, Shape, all_of, at_least_zero, decide
from maplint.symbolic.polynomial import GROUP_IDS, THREAD, WORK_ITEMS, Atom, Form, Poly, bit, number
from maplint.symbolic.solver import Point

_SMALL = 4
_AMPLE = 3 << 12  # a multiple of the usual steps and widths
_HUGE = _AMPLE**3
_MAX_UNKNOWNS = 8


class Scene(NamedTuple):
    """One call or one launch."""

    given: Substitution  # its arguments, or its sizes
    premise: Formula = TRUE
    ids: Mapping[Atom, int] = {}  # how many values each takes
    name: Callable[[Substitution], str] | None = None  # of a work-item
    details: Sequence[str] = ()  # what a witness must say of it
    decides_guards: bool = False  # the object is the caller's, which may know that a test in the callee fails


class Witness(NamedTuple):
    scene: Scene
    iterations: ConcreteIterations
    values: Substitution
    is_proven: bool = True  # or else the solver gave up, and there are no values

    def number(self, poly: Poly) -> int | None:
        return self.values.poly(self.iterations.poly(poly)).number


def anywhere(model: Model) -> Scene:
    return Scene(Substitution(model.algebra, lambda atom: None, axes=0))


def stays_natural(model: Model, access: Access, room: Poly) -> bool:
    """Whether the ends of its loops' ranges show that an access leaves room."""
    least = _least(model, access, room, _first_iterations(model, anywhere(model), []), {})
    return least is not None and least.bounds()[0] >= 0


def may_be_negative(model: Model, access: Access, room: Poly, scene: Scene) -> bool:
    """False where some values of the unknowns plainly leave room. It clears most accesses, without the solver."""
    first = _first_iterations(model, scene, [room])
    least = _least(model, access, first.poly(room), first, scene.ids)
    if least is None or least.bounds()[0] >= 0:
        return False
    tied = set(leaves(arg for atom in least.atoms() if atom.form >= Form.FLOOR for arg in atom.args))
    rising = (each for each, factor in least.terms.items() if factor > 0 and tied.isdisjoint(each))
    if any(all(map(_is_unbounded, each)) for each in rising):
        return False  # as where the size of an allocation has an unknown of its own
    unknowns = [atom for atom in leaves([least]) if not _is_counter(atom)]
    for value in (_SMALL, _HUGE) if unknowns else ():
        sample = {atom: _clipped(atom, value) for atom in unknowns}
        if preconditions.at(model.algebra, sample).poly(least).bounds()[0] >= 0:
            return False
    return True


def overrun(model: Model, access: Access, room: Poly, scene: Scene, unproven: bool = False) -> Witness | None:
    """One in which `room` is negative."""
    if not may_be_negative(model, access, room, scene) or _is_guarded(model, access, room):
        return None
    return find(model, access, at_least_zero(-room - 1), scene, unproven=unproven)


def _is_guarded(model: Model, access: Access, room: Poly) -> bool:
    """Whether one test on the way says that there is room, as `i < 8` does before `table[i]`."""
    safe = at_least_zero(room).poly
    guards = (each.poly for each in model.domains.of(access.value.path, None).conjuncts())
    return bool(safe.terms) and any(each.terms == safe.terms and each.constant <= safe.constant for each in guards)


def at_limit(model: Model, access: Access, room: Poly) -> Scene | None:
    """The arguments that go as far as a test allows, if it is against a constant and lets just one too many through.

    That is `i <= 32` before `table[i]`, or `n <= 32` before a loop up to and including `n`.
    """

    def tests() -> list[Poly]:
        guards = model.domains.of(access.value.path, None).conjuncts()
        return [each.poly for each in guards if each.shape is Shape.AT_LEAST_ZERO]

    def is_limit(poly: Poly) -> bool:
        return poly.constant > _SMALL and list(poly.terms.values()) == [-1] and poly in tests()

    if room.varies and is_limit(room + 1):
        arguments = (atom for atom in leaves(tests()) if isinstance(atom.value, Parameter) and not atom.pointer)
        return Scene(preconditions.at(model.algebra, {atom: _clipped(atom, _AMPLE) for atom in arguments}))
    least = _least(model, access, room, _first_iterations(model, anywhere(model), []), {})
    if least and (atom := (-least).shape.atom) and isinstance(atom.value, Parameter) and is_limit(least + 1):
        return Scene(preconditions.at(model.algebra, {atom: least.constant + 1}))
    return None


def _least(model: Model, access: Access, room: Poly, code: ConcreteIterations, ids: Mapping[Atom, int]) -> Poly | None:
    """With each counter at the end of its range that leaves less room, where that is plain. None if it has no end."""
    evolution, loop = model.evolution, access.value.loop
    while loop and room.varies:
        axis = evolution.axis(loop)
        if rate := room.slope(axis):
            signs = {each > 0 for each in (*rate.terms.values(), rate.constant) if each}
            if signs == {True}:
                room -= rate * Poly.of(axis)
            elif not (limits := evolution.counting(loop).limits):
                return None
            elif signs == {False}:
                is_tested = loop.body is not loop.start and paths.extends(access.value.path, loop.body)
                room += rate * (code.poly(limits[0]) - int(is_tested) - Poly.of(axis))
        loop = loop.parent
    for atom, count in ids.items():
        if (rate := room.slope(atom)) and rate.number:
            room += rate * (number((count - 1) * (rate.constant < 0)) - Poly.of(atom))
    return room


def _first_iterations(
    model: Model, scene: Scene, polys: Iterable[Poly], loops: Sequence[Loop] = ()
) -> ConcreteIterations:
    """Of these loops, and of those whose variables have no closed form."""
    return ConcreteIterations(model, dict.fromkeys((*loops, *concrete_iterations.recurring(polys)), 0), scene.given)


def find(
    model: Model,
    access: Access,
    fault: Formula,
    scene: Scene,
    least: Sequence[Poly] = (),
    first: Sequence[Loop] = (),
    unproven: bool = False,
    accepts: Callable[[Witness], bool] = bool,
) -> Witness | None:
    """`least` is made as small as can be, and then the ids and counters. The loops `first` have only just begun.

    With `unproven`, there is a result too if the solver gives up on some samples, and no other clears the access.
    The witness that the caller `accepts` is that of the first sample, so a refusal saves the others.
    """
    problem = _Problem(model, access, fault, scene, least, first)
    if problem.formula is FALSE or len(problem.unknowns) > _MAX_UNKNOWNS:
        return None
    goals = [*map(problem.code.poly, least), *map(Poly.of, problem.counters)]
    instances, found, is_proven = problem.instances, None, True
    for sample in problem.samples():
        instances.gave_up = False
        point = None if sample is None else instances.witness(problem.formula, sample, () if found else goals)
        if point is None and not (unproven and instances.gave_up):
            return None
        is_proven &= point is not None
        if not found and not accepts(found := Witness(scene, problem.code, _values_at(model, point or {}))):
            return None
    if not preconditions.is_possible(model.algebra, problem.assumed) or _may_stop(model, access, instances, scene):
        return None
    return found and found._replace(is_proven=is_proven)


def _values_at(model: Model, point: Point) -> Substitution:
    return Substitution(
        model.algebra, lambda atom: number(point.get(atom, 0)) if atom in point or _is_counter(atom) else None
    )


def _may_stop(model: Model, access: Access, instances: Instances, scene: Scene) -> bool:
    """Whether an unseen call, which may never return, is there to catch the fault.

    A test of a counter leads to it, as in `if (i == 8) fail();`, or one that the known call's arguments meet.
    """
    loop, path = access.value.loop, access.value.path
    end = loop.chain()[0].end if loop else 0
    for call in model.effects:
        if call.index < end and isinstance(call, Call) and call.callee.effect is Effect.ANYTHING:
            steps = list(paths.steps(call.path, paths.common((call.path, path))))
            test = all_of(map(model.evolution.step, steps))
            if scene.decides_guards and steps and not call.loop and scene.given.formula(test) is TRUE:
                return True
            if any(each.poly.varies & instances.moving and instances.is_exact(each.poly) for each in test.literals()):
                return True
    return False


class _Problem:
    """A fault, with the tests that decide which iterations and work-items make the access. The others are assumed."""

    def __init__(
        self, model: Model, access: Access, fault: Formula, scene: Scene, least: Sequence[Poly], first: Sequence[Loop]
    ) -> None:
        self._algebra, path = model.algebra, access.value.path
        written, asked = model.domains.of(path, None), [*(each.poly for each in fault.literals()), *least]
        axes = reduce(or_, (each.varies for each in asked), 0)
        tests = (each.poly for each in written.literals() if each.varies & axes)
        self.code = code = _first_iterations(model, scene, [*asked, *tests], first)
        guards = [*map(decide, code.reaches(path).conjuncts()), code.formula(at_least_zero(access.size - 1))]
        guards += (at_least_zero(number(count - 1) - Poly.of(atom)) for atom, count in scene.ids.items())
        moving = _moving(list(map(code.poly, asked)), guards)
        strict = dict.fromkeys(decide(code.formula(each)) for each in _strict_guards(model, access, scene, code))
        kept = [each for each in guards if each.varies & moving and each not in strict]
        if UNKNOWN in model.domains.in_iterations(path, _entry(access, moving), code.chosen).conjuncts():
            kept.append(UNKNOWN)
        self.instances = Instances(model.algebra, moving)
        runs = self.instances.must(all_of(kept))
        self.formula = all_of((self.instances.must(all_of((decide(code.formula(fault)), *strict))), runs))
        if self.formula is FALSE:  # most end here, and nothing more is asked of them
            return
        entries = index_tables.ranges(model, formula_leaves(all_of(guards)))
        self.assumed = all_of((*guards, scene.premise, *entries))
        self.counters = sorted(filter(_is_counter, formula_leaves(self.formula)), key=lambda atom: atom.varies)
        self.unknowns = self._unknowns(self.formula)
        others = with_leaves(each for each in self.assumed.conjuncts() if each not in kept and each not in strict)
        defined = preconditions.is_defined(each.poly for each in self.formula.literals())
        self._allowed = all_of((runs, defined, *related_guards(formula_leaves(self.formula), others)))
        self._lengths = dict.fromkeys(_data_lengths(fault, written.conjuncts()).intersection(self.unknowns), _AMPLE)

    def _unknowns(self, formula: Formula) -> list[Atom]:
        is_parameter = self.instances.is_parameter
        return list(filter(is_parameter, leaves((each.poly for each in formula.literals()), is_parameter)))

    def samples(self) -> Iterator[dict[Atom, int] | None]:
        """The first is the one to print. None stands for one near which the access cannot run."""
        atoms = self.unknowns
        wanted = [dict.fromkeys(atoms, value) for value in (_SMALL, -_AMPLE, 0, _AMPLE, _HUGE)]
        apart = ((1, _HUGE), (_AMPLE, _HUGE), (_AMPLE, 1)) if len(atoms) > 1 else ()
        wanted += (dict.fromkeys(atoms, rest) | {atom: own} for rest, own in apart for atom in atoms)
        wanted += ({atom: _AMPLE * 4 ** ranks[atom] for atom in atoms} for ranks in parameter_samples.orders(atoms))
        clipped = (tuple((atom, _clipped(atom, n)) for atom, n in (each | self._lengths).items()) for each in wanted)
        return (preconditions.nearest(self._algebra, dict(each), self._allowed) for each in dict.fromkeys(clipped))


def _data_lengths(fault: Formula, guards: Sequence[Formula]) -> set[Atom]:
    """The `n` of `if (get_global_id(0) < n)`. For a fault that all groups share, the data is taken to fill one."""
    if fault.varies & GROUP_IDS:
        return set()
    by_group = all_of(each for each in guards if each.varies & GROUP_IDS)
    others = all_of((fault, *(each for each in guards if each.varies and not each.varies & GROUP_IDS)))
    arguments = {atom for atom in formula_leaves(by_group) if isinstance(atom.value, Parameter)}
    return arguments.difference(formula_leaves(others))


def _moving(asked: list[Poly], guards: Sequence[Formula]) -> int:
    """The ids and counters of a fault, and those that tests tie to them."""
    moving, tied = 0, asked
    while True:
        before = moving
        for atom in filter(_is_counter, leaves(tied)):
            moving |= atom.varies
        if moving == before:
            return moving
        tied = [test.poly for each in guards if each.varies & moving for test in each.literals()]


def _entry(access: Access, moving: int) -> Path | None:
    """The path after which a test that is not understood may choose among the iterations or the work-items."""
    if moving & WORK_ITEMS:
        return None
    loops = access.value.loop.chain() if access.value.loop else ()
    return next((loop.start.parent for loop in loops if bit(loop) & moving), access.value.path)


def _strict_guards(model: Model, access: Access, scene: Scene, code: ConcreteIterations) -> Iterator[Formula]:
    """The tests that cannot be assumed to pass.

    One that changes in a loop may fail in just the iteration chosen. One in a callee may be known to fail by the
    caller, unless it is that of a loop, or for a null pointer.
    """
    steps = list(paths.steps(access.value.path, None))
    bodies, chosen = {step.enters.body for step in steps if step.enters}, sum(map(bit, code.chosen))
    for step in (each for each in steps if not each.enters and not each.leaves):
        in_callee = scene.decides_guards or bool((step.test or access.value).context.via)
        for test in model.evolution.step(step).conjuncts() if chosen or in_callee else ():
            if test is UNKNOWN or test.varies & chosen:
                yield from [test] if all(step is not loop.body for loop in code.chosen) else ()
            elif in_callee and step not in bodies and not all(atom.pointer for atom in test.atoms()):
                yield test


def _is_counter(atom: Atom) -> bool:
    """Or an id. That of a thread is an unknown, as the size of its team is."""
    return atom.form <= Form.QUERY and bool(atom.varies & ~THREAD)


def _is_unbounded(atom: Atom) -> bool:
    return atom.high > _HUGE and (atom.form < Form.FLOOR or is_foreign(atom)) and not _is_counter(atom)


def _clipped(atom: Atom, value: int) -> int:
    return int(min(max(value, atom.low), atom.high))


def in_all(scenes: Iterable[Scene], search: Callable[[Scene], Witness | None]) -> Witness | None:
    """The witness of the last scene, if each has one. It is proven if all are."""
    found, is_proven = None, True
    for scene in scenes:
        if not (found := search(scene)):
            break
        is_proven &= found.is_proven
    return found and found._replace(is_proven=is_proven)
