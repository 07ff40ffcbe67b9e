"""Sample launches within a kernel's constraints, and the conditions that a witness in one of them rests on."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import product
from typing import TypeVar

from maplint.analysis.gpu.launch import bounds
from maplint.analysis.gpu.launch.constraints import Constraint, Launch, LaunchConstraints, Source, variable
from maplint.analysis.gpu.launch.delinearization import Rows
from maplint.analysis.gpu.launch.id_usage import IdUsage
from maplint.analysis.gpu.memory.subscripts import is_query
from maplint.analysis.model import Model, mention
from maplint.facts import Condition, Mention
from maplint.ir.nodes import Path
from maplint.symbolic.algebra import Substitution
from maplint.symbolic.dependence_query import formula_leaves
from maplint.symbolic.formula import FALSE, Formula, all_of, at_least_zero, decide
from maplint.symbolic.polynomial import Atom, Form, Poly, number
from maplint.symbolic.preconditions import is_possible

T = TypeVar("T")

GROUPS = 4  # in each dimension of a sample
_SMALL = (), (64,), (8, 8), (4, 4, 4)  # usual local sizes, by their number of dimensions
_LARGE = (), (256,), (16, 16), (8, 8, 4)
_MANY = 1 << 24  # groups


class Launches:
    def __init__(self, model: Model, stated: Iterable[Constraint], runs_tasks: bool, is_fitted: bool = False) -> None:
        """`runs_tasks` says that the device runs a kernel with no ids as a single work-item."""
        self.is_fitted = is_fitted  # as in `KernelLaunch`
        self._model, self.usage = model, IdUsage(model)
        self._shaping = [*stated, *self.usage.constraints(runs_tasks)]
        self._shape = LaunchConstraints(model.algebra, self._shaping)  # all that most queries need, and far cheaper
        sizes = self._shape.values("local_size")
        self._wide = [d for d in range(3) if sizes[d][-1] > 1]
        self.size_stated = all(len(each) == 1 for each in sizes)
        self.rows = Rows(model, self.size_stated)
        self.sized, self._samples = cache(self._sized), cache(self._find_samples)

    @cached_property
    def _known(self) -> list[Constraint]:
        in_bounds, usage = bounds.constraints(self._model, self.rows), self.usage
        return [*self._shaping, *in_bounds, *usage.tested_ids(), *usage.divided_ids()]

    @cached_property
    def _constraints(self) -> LaunchConstraints:
        return LaunchConstraints(self._model.algebra, self._known)

    @cached_property
    def _checked(self) -> LaunchConstraints:
        """With the group cut down until the solver finds no overrun of an array that a smaller group would avoid."""
        algebra = self._model.algebra
        x, y, z = (Poly.of(variable(algebra, "local_size", d)) for d in range(3))

        def at_most(size: int) -> LaunchConstraints:
            return LaunchConstraints(
                algebra, [*self._known, Constraint(at_least_zero(-x * y * z + size), Source.ROW_BOUNDS)]
            )

        def happen(overruns: Iterable[Formula], constraints: LaunchConstraints) -> set[Formula]:
            launch = self._samples(constraints)[0]
            inside, sized = self.inside(launch, 0), self.sized(launch)
            return {each for each in overruns if is_possible(algebra, all_of((sized.formula(each), inside)))}

        found = happen(bounds.overruns(self._model), self._constraints)
        avoidable = found and found - happen(found, at_most(2))
        smaller = (at_most(1 << power) for power in range(9, 0, -1))
        return next(each for each in smaller if not happen(avoidable, each)) if avoidable else self._constraints

    @property
    def local_ids(self) -> int:
        """Those that differ within a group. A sub-group's lanes do even if the kernel uses no other id."""
        return sum(1 << dimension for dimension in self._wide or [0])

    def _on_wide_dimensions(self, shapes: Sequence[Sequence[int]]) -> tuple[int, ...]:
        sizes = dict(zip(self._wide, shapes[len(self._wide)], strict=True))
        return tuple(sizes.get(d, 1) for d in range(3))

    @cached_property
    def typical(self) -> Launch:
        """One of the right shape, which may break the bounds. It serves to rule races out."""
        return self._shape.sample(self._on_wide_dimensions(_SMALL), GROUPS)

    def spread(self) -> Iterator[Launch]:
        """Those of the right shape from the least to the largest, whatever the bounds. Few callers get far."""
        seen = set()
        for power, groups in product(range(11), (1, _MANY)):
            if (launch := self._shape.sample((1 << power,) * 3, groups)) not in seen:
                seen.add(launch)
                yield launch

    def _find_samples(self, constraints: LaunchConstraints) -> list[Launch]:
        """A large one and a small one, and one with an offset if the kernel asks for its offset."""
        large, small = (constraints.sample(self._on_wide_dimensions(each), GROUPS) for each in (_LARGE, _SMALL))
        moved = self.usage.used("global_offset")
        x, y, z = (small.local[d] if d in moved and small.groups[d] > 1 else small.offset[d] for d in range(3))
        return list(dict.fromkeys([large, small._replace(offset=(x, y, z)), small]))

    def confirm(self, witnesses: Callable[[Launch], Iterable[T | None]]) -> tuple[T, tuple[Condition, ...]] | None:
        """A witness of a fault. If another sample has none, the kernel may be meant for that, which is a condition."""

        @cache
        def witness(launch: Launch) -> T | None:
            return next(filter(None, witnesses(launch)), None)

        if not witness(self._samples(self._constraints)[0]):  # the usual case, which needs no check of the arrays
            return None
        first, *others = self._samples(self._checked)
        if not (found := witness(first)):
            return None
        for launch in others:
            if not (again := witness(launch)):
                smaller = f"the work-groups are smaller, such as {self._format(launch.local)}"
                way_out = smaller if launch.offset == first.offset else "the launch has a global offset"
                return found, (Condition(f"unless {way_out}", is_usual=False),)
            found = again
        return found, ()

    def _sized(self, launch: Launch) -> Substitution:
        """Puts a launch's numbers for the sizes, and the group's id for its start."""

        def choose(atom: Atom) -> Poly | None:
            if atom.form is not Form.QUERY:
                return None
            name, d = atom.query
            local, groups = launch.local[d], launch.groups[d]
            sizes = {"local_size": local, "num_groups": groups, "global_size": local * groups}
            sizes["global_offset"] = launch.offset[d]
            if name in sizes or (local if name == "local_id" else groups) == 1:
                return number(sizes.get(name, 0))
            return self._model.evolution.query("group_id", d) * local if name == "group_start" else None

        return Substitution(self._model.algebra, choose)

    def may_take(self, path: Path) -> bool:
        """Whether a sample launch does. Code for `get_local_size(0) == 1` makes no group diverge."""
        reached = self._model.domains.of(path, None)
        if not any(is_query(atom, "local_size") for atom in formula_leaves(reached)):
            return True
        return any(decide(self.sized(each).formula(reached)) is not FALSE for each in self._samples(self._constraints))

    def on_arguments(self, launch: Launch) -> Formula:
        """What the constraints demand of the arguments in a launch."""
        return self.sized(launch).formula(self._constraints.formula)

    def ids(self, launch: Launch) -> Iterator[tuple[Poly, int]]:
        """Each id that can differ, the local ones first, with how many values it takes."""
        for (name, sizes), d in product((("local_id", launch.local), ("group_id", launch.groups)), range(3)):
            if sizes[d] > 1:
                yield self._model.evolution.query(name, d), sizes[d]

    def inside(self, launch: Launch, extended: int) -> Formula:
        """That a work-item is one of the launch's, which grows along the `extended` group ids as far as it may."""
        if extended and not self.usage.used("global_size", "num_groups"):  # or else the addresses would change
            most = self._constraints.sample(launch.local, _MANY).groups
            x, y, z = (most[d] if extended & 8 << d else launch.groups[d] for d in range(3))
            launch = launch._replace(groups=(x, y, z))
        limits = [at_least_zero(-each + (count - 1)) for each, count in self.ids(launch) if count < _MANY]
        limits += (at_least_zero(self._global_id(launch, d) - first) for d, first in enumerate(launch.offset) if first)
        return all_of(limits)

    def _global_id(self, launch: Launch, dimension: int) -> Poly:
        return self.sized(launch).poly(self._model.evolution.query("global_id", dimension))

    def groups_shown(self, dimension: int) -> int:
        """How many groups there are known to be. A kernel that indexes by its group's id is written for two or more."""
        if dimension in self.usage.used("num_groups"):
            return _MANY
        least = self._constraints.values("num_groups")[dimension][0]
        return max(least, 1 + (dimension in self.usage.grouped_dimensions))

    def needs_groups(self, dimension: int, count: int, ignores_id: bool) -> Iterator[Condition]:
        """The condition of a witness that needs so many groups, unless something shows that it is met.

        The kernel's use of its group's id shows nothing if the witness's arguments select a mode that `ignores_id`.
        """
        least = self._constraints.values("num_groups")[dimension][0]
        if count > (least if ignores_id else self.groups_shown(dimension)):
            groups = "is more than one work-group" if count == 2 else f"are more than {count - 1} work-groups"
            where = f" in dimension {dimension}" * (self._dimensions > 1)
            yield Condition(f"if there {groups}{where}", is_usual=not self.usage.only_bounded & 8 << dimension)

    def needs_neighbours(self, is_local: bool, in_argument: bool) -> Iterator[Condition]:
        """The same for two work-items of a group.

        Local memory may be the scratch of groups of one, if the host sizes it or the groups divide the work.
        """
        usage = self.usage
        knows_group = usage.used("local_id", "local_size") or usage.group_calls
        may_be_scratch = is_local and (in_argument or usage.used("group_id"))
        if not (self.size_stated or knows_group) and (may_be_scratch or not usage.has_ids):
            yield Condition("if a work-group has more than one work-item", is_usual=True)

    def needs_width(self, dimension: int) -> Iterator[Condition]:
        """The same for two work-items along an id that the kernel only checks against a bound, while it uses others."""
        if self._constraints.values("local_size")[dimension][0] == 1 and self.usage.only_bounded & 1 << dimension:
            yield Condition(f"if there is more than one work-item in dimension {dimension}", is_usual=False)

    def name(self, launch: Launch, values: Substitution) -> str:
        """The work-item of a witness, by its global id."""
        ids = [values.poly(self._global_id(launch, d)).constant for d in range(self._dimensions)]
        return str(ids[0]) if len(ids) == 1 else f"({', '.join(map(str, ids))})"

    def describe(self, launch: Launch) -> Iterator[str]:
        """The parts of a witness's launch that only the host knows."""
        if not self.size_stated:
            yield f"groups of {self._format(launch.local)}"
        if any(launch.offset):
            yield f"a global offset of {self._format(launch.offset)}"

    @property
    def sized_by(self) -> Mention | None:
        """The access to a declared array from which the size of the groups was inferred."""
        found = (self._constraints.arrays.get(variable(self._model.algebra, "local_size", d)) for d in range(3))
        return next((mention(each.access) for each in found if each and each.access), None)

    def _format(self, sizes: Sequence[int]) -> str:
        return " by ".join(map(str, sizes[: self._dimensions]))

    @cached_property
    def _dimensions(self) -> int:
        return max([0, *self._wide, *self.usage.used("local_id", "global_id", "group_id")]) + 1
