"""The values that a witness of a race gives to a kernel's arguments.

The host is assumed to keep rows and offsets apart, so the race must show for several sets of values of the arguments
in its addresses. The solver chooses those that only appear in guards.
"""

from collections.abc import Callable

from maplint.analysis.gpu.launch.launches import GROUPS
from maplint.analysis.gpu.memory.subscripts import is_query
from maplint.analysis.gpu.witnesses import Witness, WitnessSearch, is_build_option, polys_of
from maplint.ir.instructions import Parameter, Symbol
from maplint.symbolic import parameter_samples, preconditions
from maplint.symbolic.access import is_type_size
from maplint.symbolic.algebra import Substitution
from maplint.symbolic.dependence_query import formula_leaves
from maplint.symbolic.formula import FALSE, TRUE, Formula, Shape, all_of
from maplint.symbolic.parameter_samples import Sample
from maplint.symbolic.polynomial import GROUP_IDS, LOCAL_IDS, Atom, Form
from maplint.symbolic.solver import Point
from maplint.traversal import reachable

_WIDTH = 4  # bytes or channels
_SHORT = 2  # iterations
_AMPLE = 256  # times the global size: a stride stays longer than a row when it is scaled down, as in `y * w / 4`


def witness(
    search: WitnessSearch,
    problem: Formula,
    overlap: Formula,
    runs: Formula,
    defined: Formula,
    may_meet: Callable[[Substitution], bool],
) -> Witness | None:
    """`overlap` and `runs` are the problem's addresses and guards. `defined` says that no address divides by zero.

    `may_meet` is a quick test, which values of the arguments must pass to have a witness.
    """
    element = _element_index(overlap, runs)
    sizes = sorted({*search.parameters(overlap), *search.nonlinear(problem)}.difference([element]), key=_as_declared)
    axes = {atom for atom in formula_leaves(overlap) if atom.form is Form.AXIS}
    bounds = (each for each in problem.literals() if not axes.isdisjoint(each.poly.atoms()))
    lengths = search.parameters(*(each for each in bounds if not each.varies & GROUP_IDS))
    lengths += filter(is_build_option, search.parameters(problem))
    algebra, (large, excess) = search.instances.algebra, _length(search, covering_groups(search, overlap, runs))
    allowed = all_of((defined, search.on_arguments))

    def fitted(wanted: Sample) -> Sample | None:
        return preconditions.nearest(algebra, wanted | {element: 1} if element else wanted, allowed)

    def passes(wanted: Sample) -> bool:
        sample = fitted(wanted)
        return sample is not None and may_meet(search.at(frozenset(sample.items())))

    def solve(wanted: Sample) -> Witness | None:
        if (sample := fitted(wanted)) is None:
            return None
        rest = preconditions.linear_part(search.at(frozenset(sample.items())).formula(defined))
        return search.solve(all_of((problem, rest)), sample)

    scales = (large, large), (_AMPLE * large, _SHORT), (_AMPLE * large, large)  # the least size, and the lengths
    samples = [
        dict.fromkeys(lengths, length)
        | {atom: least * (2 * large + 1) ** rank + excess for atom, rank in ranks.items()}
        for ranks, (least, length) in zip(parameter_samples.orders(sizes), scales, strict=True)
    ]
    if widths := _element_widths(search, overlap):  # no other sample has an argument above their product
        strides = {atom: _AMPLE * large for atom in sizes if is_argument(atom)}
        samples.append(samples[0] | strides | dict.fromkeys([*widths, *filter(is_type_size, sizes)], _WIDTH))
    for atom, most in _halo_limits(search, overlap, runs).items():
        for sample in (each for each in samples if each.get(atom, 0) > most):
            sample[atom] = min(most, _SHORT if sample is samples[1] else (most + 1) // 2)
    if not all(map(passes, parameter_samples.clipped(samples))):
        return None
    found = parameter_samples.in_every(samples, solve, large)
    return found[1] if found else None


def avoiding_group_sizes(search: WitnessSearch, problem: Formula, overlap: Formula, point: Point) -> list[Atom]:
    """The divisors of global ids that end a race of two groups by being their size, as `n` does in `sums[id / n]`.

    The samples of `witness` are all larger than a group. `point` is the witness.
    """
    sizes: dict[Atom, int] = {}
    for atom in reachable((atom for poly in polys_of(overlap) for atom in poly.atoms()), lambda atom: atom.inputs):
        groups = atom.varies & GROUP_IDS
        is_global_id = groups.bit_count() == 1 and atom.varies & groups >> 3  # with the local id of that dimension
        divisor = atom.args[1].atom if atom.form is Form.DIVIDE and is_global_id else None
        if divisor and (is_argument(divisor) or is_build_option(divisor)):
            sizes[divisor] = search.launch.local[groups.bit_length() - 4]
    if not sizes or search.at(frozenset(sizes.items())).formula(search.on_arguments) is FALSE:
        return []
    others = {atom: point[atom] for atom in (*search.parameters(overlap), *search.nonlinear(problem)) if atom in point}
    is_avoided = not search.solve(problem, others | sizes) and not search.instances.gave_up
    return sorted(sizes, key=_as_declared) if is_avoided else []


def first_sample(search: WitnessSearch, overlap: Formula, runs: Formula, defined: Formula) -> Substitution:
    """Puts in what is known beforehand of the first values that `witness` tries. It has none if those fail."""
    value, element = sum(_length(search, covering_groups(search, overlap, runs))), _element_index(overlap, runs)
    sizes = (atom for atom in search.parameters(overlap) if atom is not element and atom.low <= value <= atom.high)
    sample = search.at(frozenset((atom, value) for atom in sizes))
    return sample if sample.formula(all_of((defined, search.on_arguments))) is TRUE else search.at(frozenset())


def _length(search: WitnessSearch, covering: int) -> tuple[int, int]:
    """That of the data, and what a size adds: it may be that of a single group, and need not be a multiple of it."""
    widest = max(search.launch.local)
    return (widest, 2) if search.same_group and covering else (widest * GROUPS, 0)


def _halo_limits(search: WitnessSearch, overlap: Formula, runs: Formula) -> Sample:
    """The most that tests of local ids allow for arguments in no address, such as the `r` of `if (me + r < 64)`.

    With a larger value no work-item makes the access, so such a sample would say nothing about the race.
    """
    limits: Sample = {}
    for test in runs.conjuncts():
        if test.varies and not test.varies & ~LOCAL_IDS:
            for atom, (_, most) in (search.ranges(test, 0, False) or {}).items():
                if is_argument(atom) and 0 < most < atom.high and atom not in search.parameters(overlap):
                    limits[atom] = min(int(most), limits.get(atom, int(most)))
    return limits


def _element_widths(search: WitnessSearch, overlap: Formula) -> set[Atom]:
    """The constants of a build that scale an id together, as in `x * sizeof(T) * CHANNELS`."""
    terms = (term for each in overlap.literals() for term in each.poly.terms if any(atom.varies for atom in term))
    factors = ([atom for atom in term if not atom.varies and not is_argument(atom)] for term in terms)
    return {atom for each in factors if len(each) > 1 for atom in each}


def _guarded(runs: Formula) -> int:
    """The group ids that a guard such as `i < n` limits."""
    limited = 0
    for literal in runs.literals():
        is_bound = literal.shape is Shape.AT_LEAST_ZERO and literal.poly.bounds()[1] > 0  # unlike `i == 0`
        if is_bound and not any(atom.form is Form.AXIS for atom in literal.poly.atoms()):
            falling = (each[0] for each, factor in literal.poly.terms.items() if len(each) == 1 and factor < 0)
            limited |= sum(atom.varies for atom in falling if is_query(atom, "group_id"))
    return limited


def covering_groups(search: WitnessSearch, overlap: Formula, runs: Formula) -> int:
    """The group ids that must extend to the end of the data for `if (i < n) v[i] = v[n - 1 - i]` to overlap."""
    lengths = set(search.parameters(overlap))
    return _guarded(runs) if lengths and lengths <= set(search.parameters(runs)) else 0


def is_argument(atom: Atom) -> bool:
    return atom.form is Form.SYMBOL and isinstance(atom.value, Parameter)


def _as_declared(atom: Atom) -> tuple[int, str, int]:
    """An order that does not depend on which rules have run before."""
    value = atom.value
    return value.index if value else 0, value.name if isinstance(value, Symbol) else "", atom.serial


def _element_index(overlap: Formula, runs: Formula) -> Atom | None:
    """The `k` of `if (i < n) v[i] /= v[k]`. The guard shows the array's length, so `k` is one of the values of `i`."""
    if overlap.shape is not Shape.ZERO or overlap.poly.constant or not overlap.poly.linear:
        return None
    terms = {monomial[0]: factor for monomial, factor in overlap.poly.terms.items()}
    local = [atom for atom in terms if is_query(atom, "local_id")]
    rest = [atom for atom in terms if atom.form is not Form.QUERY]
    if len(local) != 1 or len(rest) != 1 or terms[local[0]] != -terms[rest[0]] or not _guarded(runs):
        return None
    return rest[0] if is_argument(rest[0]) and rest[0] not in formula_leaves(runs) else None
