"""Benign races: those in which every work-item stores the same value."""

from itertools import product

from maplint.analysis.data_dependent.subscripts import is_update
from maplint.analysis.gpu.launch.launches import Launches
from maplint.analysis.gpu.races import candidates
from maplint.analysis.gpu.races.conflicts import Conflict, Participant
from maplint.analysis.gpu.uniformity.propagation import Uniformity, is_source
from maplint.analysis.model import Model
from maplint.datatypes import Sort, Space
from maplint.ir import paths
from maplint.ir.instructions import Binary, Call, Cast, Load, PureCall, strip_copies
from maplint.ir.nodes import Effect, Value
from maplint.symbolic.access import Access
from maplint.symbolic.algebra import Substitution, leaves
from maplint.symbolic.dependence_query import formula_leaves
from maplint.symbolic.formula import FALSE
from maplint.symbolic.polynomial import GROUP_IDS, Atom, Form, Poly, number


def stored_value(model: Model, store: Access) -> Poly:
    return model.evolution.poly(store.stored)


def is_symmetric_store(model: Model, found: Conflict) -> bool:
    """As in `d[i][j] = d[j][i] = v`, where `v` is probably meant to be the same for the two work-items."""
    first, second = found.first, found.second
    if not (first.access.writes and second.access.writes) or first.access.address == second.access.address:
        return False
    mirrored = first.poly(second.access.address) == second.poly(first.access.address)
    stored = stored_value(model, first.access)
    unknown = any(atom.form in (Form.LOAD, Form.OPAQUE) for atom in leaves([stored]))
    return mirrored and unknown and stored == stored_value(model, second.access)


def only_repeats_store(model: Model, found: Conflict) -> bool:
    """As in `if (*n < 0) *n = 0`, where one that misses another's store does nothing but make it again."""
    load, store = found.first.access, found.second.access
    if load.writes or not store.writes or load.address != store.address or stored_value(model, store).varies:
        return False
    way = store.value.path
    is_tested = way.test and model.evolution.poly(load.value).atom in formula_leaves(model.evolution.test(way.test))
    return bool(is_tested) and [each for each in model.effects if paths.extends(each.path, way)] == [store.value]


def is_benign(model: Model, uniformity: Uniformity, launches: Launches, found: Conflict) -> bool:
    """Whether the two store the same value, and it was not read from the same address."""
    sides = found.first, found.second
    writers = [side for side in sides if side.access.writes]
    if any(side.access.reference.atomic or candidates.is_copy(model, side.access) for side in sides):
        return False
    stored = [stored_value(model, side.access) for side in writers]
    loads = (atom.value for atom in leaves(stored) if isinstance(atom.value, Load))
    if any(model.access(load).address == side.access.address for load, side in product(loads, sides)):
        return False
    theirs = stored[-1]
    if len(writers) == 1:  # the reader must have stored it too, beforehand
        store, reader, alike = writers[0].access, found.second, _same_iterations(model, writers[0], found.second)
        runs = reader.values.formula(alike.formula(reader.iterations.reaches(store.value.path)))
        if reader.access.writes or runs is FALSE:
            return False
        if reader.poly(alike.poly(store.address)) != reader.poly(reader.access.address):
            return False
        theirs = alike.poly(theirs)
    mine, theirs = found.first.poly(stored[0]), found.second.poly(theirs)
    differing = _differing_ids(launches, found)
    is_same = mine == theirs and not any(atom.varies & differing for atom in leaves([mine]))
    return is_same or _compute_same_value(model, uniformity, found, differing)


def differs_only_by_calls(model: Model, uniformity: Uniformity, launches: Launches, found: Conflict) -> bool:
    """Whether the two store the same value if unseen functions, such as a host's macros, go by their arguments."""
    sides = found.first.access, found.second.access
    if not any(isinstance(each, Call) for each in model.effects) or any(each.reference.atomic for each in sides):
        return False
    if not all(each.writes for each in sides) or any(is_update(model, each) for each in sides):
        return False
    return _compute_same_value(model, uniformity, found, _differing_ids(launches, found), through_calls=True)


def _differing_ids(launches: Launches, found: Conflict) -> int:
    ids = (each for each, _ in launches.ids(found.launch))
    return sum(each.varies for each in ids if found.first.poly(each) != found.second.poly(each))


def _compute_same_value(
    model: Model, uniformity: Uniformity, found: Conflict, differing: int, through_calls: bool = False
) -> bool:
    """Whether both store the result of one computation on the same numbers, as when `id / n` is the same for both."""
    sides = found.first, found.second
    one, other = (side.access.value for side in sides)
    if not all(side.access.writes for side in sides) or one.loop is not other.loop:
        return False
    axes = map(model.evolution.axis, one.loop.chain() if one.loop else ())
    if any(found.first.iteration(axis) != found.second.iteration(axis) for axis in axes):
        return False
    first, second = (_numbers_of(model, side) for side in sides)
    queue, seen = [(found.first.access.stored, found.second.access.stored)], set[tuple[Value, Value]]()
    for mine, theirs in queue:
        poly = first.poly(model.evolution.poly(mine))
        if not poly.varies & differing and poly == second.poly(model.evolution.poly(theirs)):
            continue
        mine, theirs = strip_copies(mine), strip_copies(theirs)
        if through_calls and mine is theirs and isinstance(mine, Call) and _takes_only_values(mine):
            below: set[tuple[Value, Value]] | None = {(each, each) for each in mine.arguments}
        else:
            below = _paired_sources(uniformity, mine, theirs, differing)
        if below is None:
            return False
        queue += below - seen
        seen |= below
    return True


def _takes_only_values(call: Call) -> bool:
    """One with no argument, or with a pointer, must get its result from elsewhere, as a generator does."""
    is_unseen = call.callee.effect is Effect.ANYTHING
    return is_unseen and bool(call.arguments) and all(each.type.sort is not Sort.POINTER for each in call.arguments)


def _operation(value: Value) -> str | None:
    """None unless it is arithmetic."""
    match value:
        case Binary():
            return value.operator
        case PureCall():
            return value.name or ""
    return "" if isinstance(value, Cast) else None


def _paired_sources(
    uniformity: Uniformity, mine: Value, theirs: Value, differing: int
) -> set[tuple[Value, Value]] | None:
    """The pairs of values that make these two equal if each pair is. None if there are none."""
    loads = isinstance(mine, Load)
    if is_source(mine) or (loads and mine.type.space is Space.LOCAL and differing & GROUP_IDS):
        return None
    if mine is theirs:
        sources = uniformity.sources(mine) if uniformity.of(mine) & differing else ()
        return {(each, each) for each in sources if uniformity.of(each) & differing}
    if loads:
        alike = mine.type.space is Space.GLOBAL
    else:
        alike = _operation(mine) is not None and _operation(mine) == _operation(theirs)
    shapes = {(type(each), each.type.name, len(each.operands)) for each in (mine, theirs)}
    return set(zip(mine.data_operands, theirs.data_operands, strict=True)) if alike and len(shapes) == 1 else None


def _numbers_of(model: Model, side: Participant) -> Substitution:
    """Substitutes the witness's ids and arguments, and leaves the iterations symbolic."""

    def choose(atom: Atom) -> Poly | None:
        return side.poly(Poly.of(atom)) if atom.form in (Form.QUERY, Form.SYMBOL) else None

    return Substitution(model.algebra, choose)


def _same_iterations(model: Model, writer: Participant, reader: Participant) -> Substitution:
    """Substitutes the writer's iterations, for the loops around its store that the reader has left."""

    def choose(atom: Atom) -> Poly | None:
        has_left = atom.form is Form.AXIS and not atom.loop.holds(reader.access.value)
        return number(writer.iteration(atom)) if has_left else None

    return Substitution(model.algebra, choose)
