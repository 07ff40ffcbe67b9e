"""Collisions that do no harm, since all that is stored there is one value."""

from itertools import product

from maplint.analysis.model import Model
from maplint.analysis.races import exposure
from maplint.analysis.races.collisions import Collision, Side
from maplint.analysis.workitems.chains import is_source, search
from maplint.analysis.workitems.launch import Launches
from maplint.analysis.workitems.uniformity import Uniformity
from maplint.ir.nodes import Op, Value
from maplint.symbolic.access import Access
from maplint.symbolic.algebra import Substitution, leaves
from maplint.symbolic.formula import FALSE
from maplint.symbolic.poly import LOCAL_IDS, Atom, Form, Poly, number


def stored_value(model: Model, store: Access) -> Poly:
    return model.evolution.poly(store.value.args[3])


def fills_both_halves(model: Model, found: Collision) -> bool:
    """As `d[i][j] = d[j][i] = v` does, where `v` is meant to be the same for the two work-items that meet."""
    first, second = found.first, found.second
    if not (first.access.writes and second.access.writes) or first.access.address == second.access.address:
        return False
    mirrored = first.poly(second.access.address) == second.poly(first.access.address)
    stored = stored_value(model, first.access)
    unknown = any(atom.form in (Form.LOAD, Form.OPAQUE) for atom in leaves([stored]))
    return mirrored and unknown and stored == stored_value(model, second.access)


def is_benign(model: Model, uniformity: Uniformity, launches: Launches, found: Collision) -> bool:
    """Whether all that the two store there is one and the same value, which was not read from there."""
    sides = found.first, found.second
    writers = [side for side in sides if side.access.writes]
    if any(side.access.reference.atomic or exposure.is_copy(model, side.access) for side in sides):
        return False
    stored = [stored_value(model, side.access) for side in writers]
    loads = (atom.value for atom in leaves(stored) if atom.value and atom.value.op is Op.LOAD)
    if any(model.access(load).address == side.access.address for load, side in product(loads, sides)):
        return False
    theirs = stored[-1]
    if len(writers) == 1:  # the reader must have stored it too, beforehand
        store, reader, alike = writers[0].access, found.second, _same_iterations(model, writers[0], found.second)
        runs = reader.values.formula(alike.formula(reader.rounds.reaches(store.value.path)))
        if reader.access.writes or runs is FALSE:
            return False
        if reader.poly(alike.poly(store.address)) != reader.poly(reader.access.address):
            return False
        theirs = alike.poly(theirs)
    mine, theirs = found.first.poly(stored[0]), found.second.poly(theirs)
    ids = (each for each, _ in launches.ids(found.launch))
    differing = sum(each.varies for each in ids if found.first.poly(each) != found.second.poly(each))
    is_same = mine == theirs and not any(atom.varies & differing for atom in leaves([mine]))
    return is_same or _are_twins(model, uniformity, found)


def _are_twins(model: Model, uniformity: Uniformity, found: Collision) -> bool:
    """Whether two of a group store the result of one computation, since each `id % 9` in it is the same for both."""
    sides, store = (found.first, found.second), found.first.access.value
    if found.timing is None or store is not found.second.access.value:
        return False
    axes = map(model.evolution.axis, store.loop.chain() if store.loop else ())
    if any(found.first.iteration(axis) != found.second.iteration(axis) for axis in axes):
        return False
    mine, theirs = (_ids_of(model, side) for side in sides)

    def is_alike(value: Value) -> bool:
        poly = model.evolution.poly(value)
        return not mine.poly(poly).varies & LOCAL_IDS and mine.poly(poly) == theirs.poly(poly)

    def unsettled(value: Value) -> list[Value]:
        return [] if is_alike(value) else uniformity.causes(value)

    return not search(store.args[3], lambda value: is_source(value) and not is_alike(value), unsettled)


def _ids_of(model: Model, side: Side) -> Substitution:
    return Substitution(model.algebra, lambda atom: side.poly(Poly.of(atom)) if atom.form is Form.QUERY else None)


def _same_iterations(model: Model, writer: Side, reader: Side) -> Substitution:
    """The writer's, in the loops around its store that the reader has left."""

    def choose(atom: Atom) -> Poly | None:
        has_left = atom.form is Form.AXIS and not atom.data.holds(reader.access.value)
        return number(writer.iteration(atom)) if has_left else None

    return Substitution(model.algebra, choose)
