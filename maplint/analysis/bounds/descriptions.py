"""A witness in the names of the source."""

from maplint.analysis.bounds.witnesses import Witness
from maplint.analysis.descriptions import Element, element_of
from maplint.analysis.model import Model
from maplint.analysis.naming import Names, counter_of
from maplint.analysis.witness_values import witness_values
from maplint.ir.instructions import Allocation, ObjectAddress
from maplint.symbolic.access import Access
from maplint.symbolic.algebra import Substitution, leaves
from maplint.symbolic.polynomial import Atom, Form, Poly, bit, number


def object_name(model: Model, access: Access) -> str:
    """That of the whole object, also where the access goes through another pointer."""
    if isinstance(access.base_value, ObjectAddress):
        return access.base_value.variable.name
    return (access.base and Names(model.evolution, [access.value]).name(access.base)) or ""


def describe(model: Model, access: Access, found: Witness, *shown: Poly) -> str:
    """As in "iteration `i = 8` writes `a[8]` (with `n = 8`)". The inputs of what is `shown` are given too."""

    def numbered(atom: Atom) -> Poly | None:
        is_counter = atom.form in (Form.AXIS, Form.QUERY, Form.RECURRENCE)
        return number(value) if is_counter and (value := found.number(Poly.of(atom))) is not None else None

    evolution, counters = model.evolution, Substitution(model.algebra, numbered)
    loops = (
        [each for each in access.value.loop.chain() if access.address.varies & bit(each)] if access.value.loop else []
    )
    phis = [phi for loop in loops if (phi := counter_of(evolution, loop))]
    counts = [f"`{phi.variable.name} = {n}`" for phi in phis if (n := found.number(evolution.poly(phi))) is not None]
    limits = [limit for loop in loops for limit in evolution.counting(loop).limits]
    element = element_of(model, access).at(counters)
    if isinstance(access.base_value, Allocation) and object_name(model, access) != access.reference.variable:
        element = Element(element.text)  # the type of the block's elements is not known
    inputs = leaves(map(counters.poly, (access.offset, *shown, *limits)))
    point = {atom: value for atom in inputs if (value := found.number(Poly.of(atom))) is not None}
    runs = counters.formula(model.domains.of(access.value.path, None))
    names = Names(evolution, [access.value, *(way.test for loop in loops for way in loop.exits if way.test)])
    values = witness_values(model, names, point, point, element.subscripts, lambda: runs)
    given = [*values.given, *found.scene.details]
    if found.scene.name:
        who, given = f"work-item {found.scene.name(found.values)}", [*counts, *given]
    else:
        who = f"iteration {', '.join(counts)}" if counts else "an iteration"
    sentence = f"{who} {'writes' if access.writes else 'reads'} `{element.printed(values)}`"
    return f"{sentence} (with {', '.join(given)})" if given else sentence
