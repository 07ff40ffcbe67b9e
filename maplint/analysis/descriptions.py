"""Accesses and dependences in the user's terms."""

from collections.abc import Sequence
from copy import copy
from functools import cached_property
from typing import NamedTuple

from maplint.analysis.dependence.memory import Conflict
from maplint.analysis.memory.strides import StrideView
from maplint.analysis.model import Model
from maplint.analysis.naming import Names, counter_of
from maplint.analysis.witness_values import WitnessValues, witness_values
from maplint.facts import Dependence, Mode
from maplint.ir.instructions import Allocation, Load, MemoryAccess, ObjectAddress
from maplint.source import Place
from maplint.symbolic.access import Access
from maplint.symbolic.algebra import Substitution
from maplint.symbolic.formula import TRUE, Formula, all_of, compare
from maplint.symbolic.loop_carried import CarriedDependence, LoopCarriedQuery
from maplint.symbolic.polynomial import Atom, Form, Poly, number
from maplint.symbolic.solver import Point

_FEW_ITERATIONS = 16


class AccessView:
    """A `facts.Access`, with its stride along one axis."""

    def __init__(self, model: Model, access: Access, axis: Atom | None) -> None:
        self.model, self.access, self.axis = model, access, axis
        self.variable = access.reference.variable
        self.mode: Mode = "write" if access.writes else "read"
        self.via = access.value.context.via
        self.member = access.reference.field is not None
        self.size = access.size.number

    @cached_property
    def place(self) -> Place:
        return self.model.mention(self.access.value).place

    @cached_property
    def text(self) -> str:
        return self.model.mention(self.access.value).text

    @property
    def name(self) -> str | None:
        return self.model.name_of(self.access)

    @cached_property
    def stride(self) -> StrideView:
        return StrideView(self.model, self.access, self.axis)

    @cached_property
    def nominal(self) -> Access:
        return self.access.nominal(self.model.algebra)

    @property
    def size_guessed(self) -> bool:
        return self.nominal is not self.access

    @cached_property
    def nominal_stride(self) -> StrideView:
        """The stride as it is written, with the step of the nominal access."""
        if not self.size_guessed:
            return self.stride
        stride = copy(self.stride)
        stride.step = StrideView(self.model, self.nominal, self.axis).step
        return stride


class Element(NamedTuple):
    """The array element that an access touches."""

    text: str  # as the source spells it
    parts: Sequence[str | Poly] = ()  # the same, split into text and subscripts, where that is possible

    @property
    def subscripts(self) -> list[Poly]:
        return [each for each in self.parts if isinstance(each, Poly)]

    def at(self, counters: Substitution) -> "Element":
        return self._replace(parts=[each if isinstance(each, str) else counters.poly(each) for each in self.parts])

    def printed(self, values: WitnessValues) -> str:
        """Such as `a[3][0]`, or else as in the source."""
        parts = [each if isinstance(each, str) else values.number(each) for each in self.parts]
        is_plain = parts and None not in parts
        return "".join(each if isinstance(each, str) else f"[{each}]" for each in parts) if is_plain else self.text


def dependence(model: Model, carried: LoopCarriedQuery, conflict: Conflict) -> Dependence:
    source, sink, found, aliased = conflict
    witness = None
    if found.witness:
        first, second = ("writes" if each.writes else "reads" for each in (source, sink))
        witness = describe(model, carried, found, first, second, source)
    ends = model.mention(source.value), model.mention(sink.value)
    distance = found.distance if (witness or found.fixed) and not aliased else None
    variable, path = sink.reference.variable, model.name_of(sink)
    return Dependence(conflict.kind, variable, conflict.certainty, distance, *ends, witness, path)


def describe(
    model: Model, carried: LoopCarriedQuery, found: CarriedDependence, first: str, second: str, what: str | Access
) -> str:
    """A witness in words: "iteration `i = 1` writes `a[1]`, and iteration `i = 2` reads it"."""
    point, loop, domains = found.witness, carried.loop, model.domains
    assert point is not None
    iterations = point[carried.axis], point[carried.later]
    earlier, later = (_counters(carried, point | {carried.axis: iteration}) for iteration in iterations)
    element = Element(what) if isinstance(what, str) else element_of(model, what).at(earlier)
    counter = counter_of(model.evolution, loop)
    held = model.evolution.poly(counter) if counter else None
    counts = (
        [earlier.poly(held), later.poly(held)] if held is not None and not any(a.pointer for a in held.atoms()) else []
    )

    def conditions() -> Formula:
        body = domains.of(loop.body, None)
        own = () if isinstance(what, str) else (domains.of(what.value.path, None), domains.within_bounds(what))
        moves = compare("!=", counts[1] - counts[0]) if counts else TRUE
        return all_of((earlier.formula(all_of((body, *own))), later.formula(body), moves))

    accesses = [value for value in model.effects_in(loop)[:20] if isinstance(value, MemoryAccess)]
    names = Names(model.evolution, [*(way.test for way in loop.exits if way.test), *accesses])
    shown = [*counts, *element.subscripts]
    values = witness_values(model, names, point, found.sampled, shown, conditions, carried.premise)
    numbers, text = list(map(values.number, counts)), element.printed(values)
    if values.is_partial and iterations[1] > _FEW_ITERATIONS:  # the loop gets so far only with unstated values
        one, other, text = "one iteration", "a later one", element.text
    elif counter and len(set(numbers) - {None}) == 2:
        one, other = (f"iteration `{counter.variable.name} = {each}`" for each in numbers)
    else:
        one, other = (f"iteration {iteration + 1}" for iteration in iterations)
    given = f" (with {', '.join(values.given)})" if values.given else ""
    return f"{one} {first} `{text}`, and {other} {second} it{given}"


def _counters(carried: LoopCarriedQuery, point: Point) -> Substitution:
    """The counters in one of the two executions. Those that the witness leaves out are at their start."""

    def choose(atom: Atom) -> Poly | None:
        return number(point.get(atom, 0)) if atom.form is Form.AXIS or atom.form is Form.QUERY else None

    return Substitution(carried.instances.algebra, choose, carried.instances.moving)


def element_of(model: Model, access: Access) -> Element:
    text, base, field = model.mention(access.value).text, access.base, access.reference.field
    is_element = access.address.varies or access.reference.subscripted or not access.reference.typed
    subscripts = _subscripts(model, access) if base and is_element else None
    if base is None or subscripts is None:
        return Element(text)
    if base.form is Form.LOAD and base.varies and isinstance(base.value, Load):
        row = element_of(model, model.access(base.value))
        name = list(row.parts or [row.text])
    elif own := Names(model.evolution, [access.value]).name(base):
        name = [own]
    else:
        return Element(text)
    whole = ["(", *name, ")"] if str(name[0]).startswith("*") else name
    return Element(text, [*whole, *subscripts, f".{field.name}" if field else ""])


def _subscripts(model: Model, access: Access) -> list[Poly] | None:
    """The subscripts of the base, if the access is only those and perhaps a member."""
    reference, poly, offset = access.reference, model.evolution.poly, access.offset
    size, field, record = access.size, reference.field, reference.record
    whole = access.base_value
    if record and field and field.record.name == record.name and record.size:
        size, offset = number(record.size), offset - (field.offset or 0)
    elif record or not reference.listed:
        return None
    elif whole and (element := (whole.variable.type if isinstance(whole, ObjectAddress) else whole.type).element):
        if not reference.typed and isinstance(whole, Allocation):
            return None  # its elements are not known
        if not reference.typed:
            size = number(element.size or 1)  # an intrinsic or a `memcpy` starts at an element of the array
        elif not reference.bounds and element.size not in (None, size.number):
            return None  # a cast has changed the size of an element
    found: list[Poly] = []
    for index, length in reference.bounds[bool(isinstance(whole, ObjectAddress)) :][::-1]:
        found.insert(0, poly(index))
        offset, size = offset - poly(index) * size, size * poly(length)
    first = offset.exactly(size)
    return None if first is None else [first, *found]
