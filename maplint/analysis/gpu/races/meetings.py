"""The cheap conditions of a race. Each is worked out once, for all the pairs of accesses that share it."""

from functools import cached_property

from maplint.analysis.data_dependent.guards import DataGuards
from maplint.analysis.gpu.concrete_iterations import ConcreteIterations
from maplint.analysis.gpu.launch import arguments
from maplint.analysis.gpu.races import ranges
from maplint.analysis.gpu.witnesses import WitnessSearch, is_build_option
from maplint.symbolic import solver
from maplint.symbolic.access import Access
from maplint.symbolic.algebra import Substitution, leaves
from maplint.symbolic.dependence_query import Instances
from maplint.symbolic.formula import FALSE, TRUE, Formula, all_of, decide
from maplint.symbolic.polynomial import GROUP_IDS, ZERO, Form, Poly
from maplint.symbolic.preconditions import is_defined


class Execution:
    """An access in chosen iterations, under one launch. What is `later` is as the second work-item makes it."""

    def __init__(self, access: Access, code: ConcreteIterations, guards: DataGuards, instances: Instances) -> None:
        self._path, self._code, self._guards, self._instances = access.value.path, code, guards, instances
        self.address, self.size = code.poly(access.address), code.poly(access.certain_size)
        self.later_address, self.later_size = instances.second.poly(self.address), instances.second.poly(self.size)

    @property
    def tested(self) -> Formula:
        return self._code.reaches(self._path)

    @cached_property
    def runs(self) -> Formula:
        """If the data lets it."""
        return self._guards.assume(self.tested)

    @cached_property
    def may_run(self) -> bool:
        return self._instances.must(self.runs, depends_on_sizes_only) is not FALSE

    @cached_property
    def defined(self) -> Formula:
        return self._instances.may(is_defined([self.address]))

    @cached_property
    def later_defined(self) -> Formula:
        return self._instances.second.formula(self.defined)


class Meeting:
    """That two work-items touch one byte, where their addresses are a `gap` apart."""

    def __init__(self, search: WitnessSearch, gap: Poly, size: Poly, second_size: Poly) -> None:
        self._search, self._gap, self._sizes = search, gap, (size, second_size)
        self._known: dict[tuple[Formula, Formula, Formula], bool] = {}

    @staticmethod
    def possible(search: WitnessSearch, gap: Poly, size: Poly, second_size: Poly) -> "Meeting | None":
        """None if there can be no witness, wherever the two work-items are and whatever the arguments."""
        meeting = Meeting(search, gap, size, second_size)
        if not meeting._is_in_range(search.at(frozenset()), TRUE, TRUE, GROUP_IDS):
            return None
        return None if search.instances.must(meeting.overlap, depends_on_sizes_only) is FALSE else meeting

    @cached_property
    def overlap(self) -> Formula:
        return decide(self._search.instances.overlap(self._gap, self._sizes[0], ZERO, self._sizes[1]))

    def may_happen(self, runs: Formula, second_runs: Formula, defined: Formula) -> bool:
        """False is a proof that there is no witness with these guards. `defined` is as in `arguments.witness`."""
        if (key := (runs, second_runs, defined)) not in self._known:
            search, both = self._search, all_of((runs, second_runs))
            sample = arguments.first_sample(search, self.overlap, both, defined)
            extended = arguments.covering_groups(search, self.overlap, both)
            self._known[key] = self._is_in_range(sample, runs, second_runs, extended) and self._may_hold
        return self._known[key]

    @cached_property
    def _may_hold(self) -> bool:
        return solver.may_hold(all_of((self.overlap, self._search.pair(GROUP_IDS))))

    def _is_in_range(self, sample: Substitution, runs: Formula, second_runs: Formula, extended: int) -> bool:
        search, (size, second_size) = self._search, (sample.poly(each).bounds()[1] for each in self._sizes)
        mine = search.ranges(sample.formula(runs), extended, False)
        theirs = search.ranges(sample.formula(second_runs), extended, True)
        return ranges.may_reach(sample.poly(self._gap), (1 - size, second_size - 1), mine | theirs, search.apart)


def depends_on_sizes_only(literal: Formula) -> bool:
    """Rather than on the contents of an array, or on a build option."""
    atoms = leaves([literal.poly])
    is_switch = not literal.varies and any(map(is_build_option, atoms))
    return not is_switch and all(atom.form is not Form.LOAD and atom.form is not Form.OPAQUE for atom in atoms)
