"""Accesses and dependences in the user's terms."""

from functools import cached_property

from maplint.analysis import strides
from maplint.analysis.dependence import Conflict
from maplint.analysis.model import Model, mention
from maplint.analysis.naming import Names, counter_of
from maplint.facts import Certainty, Dependence, Mode, Stride
from maplint.ir.nodes import Op, Value
from maplint.source import Place
from maplint.symbolic.access import Access
from maplint.symbolic.algebra import Substitution
from maplint.symbolic.carried import Carried, Meeting
from maplint.symbolic.poly import Atom, Form, Poly, number
from maplint.symbolic.solver import Point


class AccessView:
    """A `facts.Access`, with its stride along one axis."""

    def __init__(self, model: Model, access: Access, axis: Atom | None) -> None:
        self.model, self.access, self.axis = model, access, axis
        self.variable = access.reference.variable
        self.mode: Mode = "write" if access.writes else "read"
        self.via = access.value.context.via
        self.size = access.size.number

    @cached_property
    def place(self) -> Place:
        return self.model.mention(self.access.value).place

    @cached_property
    def text(self) -> str:
        return self.model.mention(self.access.value).text

    @cached_property
    def stride(self) -> Stride:
        return strides.stride(self.model, self.access, self.axis)


def dependence(model: Model, carried: Carried, conflict: Conflict) -> Dependence:
    source, sink, meeting = conflict.source, conflict.sink, conflict.meeting
    witness = None
    if meeting.witness:
        element = element_with(model, source, at(model, meeting.witness))
        first, second = ("writes" if each.writes else "reads" for each in (source, sink))
        witness = describe(model, carried, meeting, first, second, element)
    exact = meeting.witness or meeting.fixed
    ends = model.mention(source.value), model.mention(sink.value)
    distance = meeting.distance if exact and conflict.certainty is not Certainty.IF_ALIASED else None
    return Dependence(conflict.kind, sink.reference.variable, conflict.certainty, distance, *ends, witness)


def describe(model: Model, carried: Carried, meeting: Meeting, first: str, second: str, element: str) -> str:
    """ "iteration `i = 1` writes `a[1]`, and iteration `i = 2` reads it"."""
    point = meeting.witness
    assert point is not None
    one, other = (
        _iteration(model, carried, point | {carried.axis: point[each]}) for each in (carried.axis, carried.later)
    )
    accesses = [value for value in model.effects_in(carried.loop)[:20] if value.op <= Op.STORE]
    names = Names(model.evolution, [*(way.test for way in carried.loop.exits if way.test), *accesses])
    given = [f"`{names.atom(atom)} = {point[atom]}`" for atom in meeting.sampled if not atom.pointer and atom in point]
    return f"{one} {first} `{element}`, and {other} {second} it" + (f" (with {', '.join(given)})" if given else "")


def _iteration(model: Model, carried: Carried, point: Point) -> str:
    counter = counter_of(model.evolution, carried.loop)
    if counter is None or any(atom.pointer for atom in model.evolution.poly(counter).atoms()):
        return f"iteration {point[carried.axis] + 1}"
    value = at(model, point).poly(model.evolution.poly(counter))
    return f"iteration `{counter.data.name} = {Names(model.evolution, [counter]).in_counters(value)}`"


def at(model: Model, point: Point) -> Substitution:
    """The values of a witness. Counters that it does not mention are at their start."""

    def choose(atom: Atom) -> Poly | None:
        known = atom in point and not atom.pointer
        return number(point.get(atom, 0)) if known or (atom.form is Form.AXIS and not atom.primed) else None

    return Substitution(model.algebra, choose)


def element_with(model: Model, access: Access, values: Substitution) -> str:
    """The element that an access touches in a witness, such as `a[3][0]`."""
    names, reference = Names(model.evolution, [access.value]), access.reference
    base, offset = access.base, values.poly(access.offset)
    if not reference.listed or (base and not access.address.varies and not reference.subscripted):
        return mention(access.value).text
    name = names.atom(base) if base else "?"
    if base and base.form is Form.LOAD and base.varies and base.value:
        name = element_with(model, model.access(base.value), values)
    subscripts, member = [], f".{reference.field.name}" if reference.field else ""
    for size in _sizes(model, access.value):
        whole, offset = offset.divide(values.poly(size))
        if not offset.terms and (step := values.poly(size).number):
            whole, offset = whole + offset.constant // step, number(offset.constant % step)
        subscripts.append(f"[{names.in_counters(whole)}]")
    plain = not reference.record or (reference.field and reference.field.record.name == reference.record.name)
    return name + "".join(subscripts) + member if plain and "?" not in name else mention(access.value).text


def _sizes(model: Model, access: Value) -> list[Poly]:
    """The bytes that each subscript steps by, from the first to the last."""
    reference, poly = access.data, model.evolution.poly
    sizes = [number(reference.record.size) if reference.record and reference.record.size else poly(access.args[2])]
    whole = model.access(access).base
    declared = whole and whole.value and whole.value.op is Op.OBJECT
    for _, length in reference.bounds[bool(declared) :][::-1]:
        sizes.insert(0, sizes[0] * poly(length))
    return [size for size in sizes if size]
