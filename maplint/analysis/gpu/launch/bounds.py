"""Launch constraints that keep a kernel's accesses inside their arrays and rows."""

from collections.abc import Iterator

from maplint.analysis.dependence import pairs
from maplint.analysis.gpu.launch.constraints import Constraint, Source, variable
from maplint.analysis.gpu.launch.delinearization import Rows
from maplint.analysis.gpu.memory.subscripts import subscripts
from maplint.analysis.model import Model
from maplint.datatypes import Space
from maplint.ir.instructions import MemoryAccess
from maplint.symbolic.access import Access
from maplint.symbolic.algebra import Substitution, leaves
from maplint.symbolic.dependence_query import is_foreign
from maplint.symbolic.formula import TRUE, Formula, all_of, any_of, at_least_zero, decide, negate
from maplint.symbolic.polynomial import GROUP_IDS, LOCAL_IDS, WORK_ITEMS, ZERO, Atom, Form, Poly, number

_AMPLE = 1 << 40  # for any argument: the sizes must suit large inputs too
_MIN_PERIOD = 16


def constraints(model: Model, rows: Rows) -> Iterator[Constraint]:
    """Each says that an access is in bounds for the launch's last work-item, or its first, if that one makes it."""
    first, last, accesses = _corner(model, is_last=False), _corner(model, is_last=True), _accesses(model)
    seen = set[object]()

    def where_made(access: Access, corner: Substitution, limit: Formula, source: Source) -> Iterator[Constraint]:
        if (key := (corner, limit, source, access.value.path)) in seen:
            return
        seen.add(key)
        if (holds := decide(corner.formula(limit))) is not TRUE:
            guards = model.domains.of(access.value.path, None).conjuncts()
            made = corner.formula(all_of(each for each in guards if each.varies & limit.varies))
            yield Constraint(decide(any_of((negate(made), holds))), source, access.value)

    for access in accesses:
        for limit in model.domains.within_bounds(access).conjuncts():
            yield from where_made(access, last, limit, Source.ARRAY_BOUNDS)
        for limit in rows.limits(access, for_launch=True):
            yield from where_made(access, last, limit, Source.ROW_BOUNDS)
        if access.reference.type.space is Space.LOCAL:
            yield from where_made(access, last, at_least_zero(access.offset), Source.ROW_BOUNDS)
        elif access.address.varies & GROUP_IDS and min([access.address.constant, *access.address.terms.values()]) < 0:
            # An unguarded `in[i - 1]` needs a global offset.
            for each in subscripts(access.offset).values():
                if each.constant < 0 and each.varies & GROUP_IDS and each.varies & LOCAL_IDS:
                    yield from where_made(access, first, at_least_zero(each), Source.ROW_BOUNDS)
    local = [each for each in accesses if each.reference.type.space is Space.LOCAL]
    for limit in (*_periods(local, WORK_ITEMS), *_periods(accesses, LOCAL_IDS)):
        yield Constraint(last.formula(limit), Source.ROW_BOUNDS)


def overruns(model: Model) -> Iterator[Formula]:
    """That some work-item leaves a declared array, where ids and counters alone decide it. It takes the solver."""

    def is_decided(formula: Formula) -> bool:
        return all(atom.form <= Form.QUERY for atom in leaves((each.poly for each in formula.literals()), is_foreign))

    for access in _accesses(model):
        guards = list(filter(is_decided, model.domains.of(access.value.path, None).conjuncts()))
        for limit in filter(is_decided, model.domains.within_bounds(access).conjuncts()):
            yield all_of((*guards, negate(limit)))


def _accesses(model: Model) -> list[Access]:
    """Each different one that may depend on the launch."""
    values = (each for each in model.effects if isinstance(each, MemoryAccess) and each.address.index >= 0)
    found = (
        model.access(each)
        for each in values
        if each.reference.type.space is Space.LOCAL or model.evolution.spread[each.address.index] & WORK_ITEMS
    )
    return pairs.distinct(found)


def _corner(model: Model, is_last: bool) -> Substitution:
    """Leaves only the launch's variables. A loop whose length is not a number is in its first iteration."""

    def choose(atom: Atom) -> Poly | None:
        if atom.form is Form.QUERY:
            names = "local_size", "num_groups", "global_offset"
            size, groups, offset = (Poly.of(variable(model.algebra, each, atom.query.dimension)) for each in names)
            local, group = (size - 1, groups - 1) if is_last else (offset, ZERO)
            known = {"local_id": local, "group_id": group, "group_start": group * size, "global_size": groups * size}
            return known.get(atom.query.name)
        if atom.form is Form.AXIS:
            trips = model.evolution.trip_count(atom.loop) if is_last else None
            return number(max(0, (trips.number or 0) - 1)) if trips else ZERO
        if atom.form is Form.RECURRENCE:
            return corner.poly(model.evolution.unrolled(atom.phi.loop, 0).poly(Poly.of(atom)))
        return number(int(min(atom.high, _AMPLE))) if atom.form < Form.FLOOR or is_foreign(atom) else None

    corner = Substitution(model.algebra, choose)
    return corner


def _periods(accesses: list[Access], ids: int) -> Iterator[Formula]:
    """Accesses that know a work-item only by `id % 32` have rows of 32, which a local id does not wrap around."""

    def wraps(atom: Atom) -> bool:
        if atom.form not in (Form.MOD, Form.REMAINDER) or (atom.args[1].number or 0) < _MIN_PERIOD:
            return False
        whole = atom.args[0]
        return not whole.constant and all(each.form is Form.QUERY and each.varies & ids for each in whole.atoms())

    atoms = leaves((each.address for each in accesses), wraps)
    for dimension in range(3):
        match [atom for atom in atoms if atom.varies & 1 << dimension]:
            case [only] if wraps(only):
                yield at_least_zero(only.args[1] - only.args[0].part(LOCAL_IDS) - 1)
