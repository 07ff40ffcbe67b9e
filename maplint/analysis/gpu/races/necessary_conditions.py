"""The cheap conditions of a race. Each is worked out once, for all the pairs of accesses that share it."""

from functools import cached_property

from maplint.analysis.data_dependent.guards import DataGuards
from maplint.analysis.gpu.concrete_iterations import ConcreteIterations
from maplint.analysis.gpu.launch import arguments
from maplint.analysis.gpu.races import ranges
from maplint.analysis.gpu.witnesses import WitnessSearch, is_build_option
from maplint.symbolic.access import Access
from maplint.symbolic.algebra import Substitution, leaves
from maplint.symbolic.dependence_query import Instances
from maplint.symbolic.formula import FALSE, TRUE, Formula, all_of, decide
from maplint.symbolic.polynomial import GROUP_IDS, ONE, ZERO, Form, Poly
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


class AddressOverlap:
    """That two work-items touch one byte, where their addresses are a `gap` apart."""

    def __init__(self, search: WitnessSearch, gap: Poly, size: Poly, second_size: Poly) -> None:
        self._search, self._gap, self._sizes = search, gap, (size, second_size)
        self._in_units = gap, size, second_size
        if size.terms and size == second_size and (elements := gap.exactly(size)) is not None:
            self._in_units = elements, ONE, ONE  # of a type whose size is not known
        self._known: dict[tuple[Formula, Formula, Formula], bool] = {}

    @staticmethod
    def possible(search: WitnessSearch, gap: Poly, size: Poly, second_size: Poly) -> "AddressOverlap | None":
        """None if there can be no witness, wherever the two work-items are and whatever the arguments."""
        addresses = AddressOverlap(search, gap, size, second_size)
        if not addresses.is_in_range(TRUE, TRUE, GROUP_IDS, search.at(frozenset())):
            return None
        return None if search.instances.must(addresses.overlap, depends_on_sizes_only) is FALSE else addresses

    @cached_property
    def overlap(self) -> Formula:
        return decide(self._search.instances.overlap(self._gap, self._sizes[0], ZERO, self._sizes[1]))

    def may_happen(self, runs: Formula, second_runs: Formula, defined: Formula) -> bool:
        """False is a proof that there is no witness with these guards. `defined` is as in `arguments.witness`."""
        if (key := (runs, second_runs, defined)) not in self._known:
            search, both = self._search, all_of((runs, second_runs))
            sample = arguments.first_sample(search, self.overlap, both, defined)
            extended = arguments.covering_groups(search, self.overlap, both)
            self._known[key] = self.is_in_range(runs, second_runs, extended, sample)
        return self._known[key]

    def is_in_range(self, runs: Formula, second_runs: Formula, extended: int, sample: Substitution) -> bool:
        """False is a proof that the two do not meet under these guards, with the arguments of a `sample`."""
        search, (gap, *sizes) = self._search, map(sample.poly, self._in_units)
        mine = search.ranges(sample.formula(runs), extended, False)
        theirs = search.ranges(sample.formula(second_runs), extended, True)
        if mine is None or theirs is None:
            return False
        return ranges.may_reach(gap, (1 - sizes[0].bounds()[1], sizes[1].bounds()[1] - 1), mine | theirs, search.apart)


def depends_on_sizes_only(literal: Formula) -> bool:
    """Rather than on the contents of an array, or on a build option."""
    atoms = leaves([literal.poly])
    is_switch = not literal.varies and any(map(is_build_option, atoms))
    return not is_switch and all(atom.form is not Form.LOAD and atom.form is not Form.OPAQUE for atom in atoms)
