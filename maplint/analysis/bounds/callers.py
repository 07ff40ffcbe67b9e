"""The numbers and the objects that the callers in a function's own unit pass to it."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from maplint import library
from maplint.analysis import variable_uses
from maplint.analysis.bounds import extents
from maplint.analysis.bounds.witnesses import Scene
from maplint.analysis.model import Model
from maplint.analysis.summaries.arguments import parameters
from maplint.analysis.summaries.call_graph import callers
from maplint.datatypes import Sort
from maplint.frontend.syntax import Function, Kind, Node, Storage
from maplint.ir.instructions import Call, PointerAdd
from maplint.ir.nodes import Value
from maplint.symbolic.access import base_of
from maplint.symbolic.algebra import Substitution
from maplint.symbolic.formula import FALSE
from maplint.symbolic.polynomial import Atom, Form, Poly, number

_MAX_CALLS = 16
_DERIVING = Kind.CAST, Kind.ADDRESS, Kind.INDEX, Kind.BINARY


class KnownCall(NamedTuple):
    call: Call
    scene: Scene
    objects: Mapping[Value | None, tuple[Poly, Poly]]  # for a parameter: its offset in an object, and that one's size


def known(model: Model) -> list[KnownCall]:
    function, found = model.parts[0], list[KnownCall]()
    for caller in dict.fromkeys(site.caller for site in callers(function).sites[:_MAX_CALLS]):
        theirs = model.program.model(caller, keep_call=function.name) if caller is not function else None
        if not theirs:
            continue
        calls = (each for each in theirs.effects if isinstance(each, Call) and each.callee.name == function.name)
        for call in calls:
            if not call.context.via and not caller.guesses_at([call.origin.place]):
                found += _bound(model, theirs, call)
    return found


def _bound(model: Model, caller: Model, call: Call) -> Iterator[KnownCall]:
    """The call in the callee's terms, where each value of the caller is an unknown."""
    own, reached = parameters(model), caller.domains.of(call.path, None)
    if len(own) != len(call.arguments) or reached is FALSE or call.index >= caller.function.reachable:
        return

    def unknown(atom: Atom) -> Poly:
        return model.algebra.make(Form.SYMBOL, atom, low=atom.low, high=atom.high, pointer=atom.pointer)

    translated = Substitution(model.algebra, unknown)
    numbers, objects = dict[Atom | None, Poly](), dict[Value | None, tuple[Poly, Poly]]()
    for parameter, argument, written in zip(own, call.arguments, call.origin.children, strict=False):
        value = caller.evolution.poly(argument)
        if parameter.type.sort is not Sort.POINTER:
            numbers[model.evolution.poly(parameter).atom] = translated.poly(value)
        elif (base := base_of(value)) and (size := _size(caller, base, written)):
            objects[parameter] = translated.poly(value - Poly.of(base)), translated.poly(size)
        elif not value:  # a null pointer
            numbers[model.evolution.poly(parameter).atom] = value
    given = Substitution(model.algebra, numbers.get)
    yield KnownCall(call, Scene(given, translated.formula(reached), decides_guards=True), objects)


def _size(caller: Model, base: Atom, argument: Node) -> Poly | None:
    return _typed(caller, base, argument) if isinstance(base.value, Call) else extents.size_of(caller, base.value)


def _typed(caller: Model, base: Atom, argument: Node) -> Poly | None:
    """The size of `*p`, where an unseen function returned `p` as a pointer to one array, which is never stepped."""
    size, poly = argument.type.size, caller.evolution.poly
    if argument.kind is not Kind.DEREFERENCE or argument.type.sort is not Sort.ARRAY:
        return None
    steps = (each for each in caller.function.values if isinstance(each, PointerAdd) and each.size.constant == size)
    return number(size) if size and not any(base_of(poly(each.pointer)) is base for each in steps) else None


def sized_positions(function: Function) -> set[int]:
    """The arguments that a call takes from an array, or from a variable that its caller allocates."""
    found = set[int]()
    for site in callers(function).sites[:_MAX_CALLS]:
        for position, argument in enumerate(site.call.children):
            if argument.type.element and position not in found and _may_be_sized(argument, site.caller):
                found.add(position)
    return found


def _may_be_sized(argument: Node, caller: Function) -> bool:
    while argument.type.sort is not Sort.ARRAY and argument.kind in _DERIVING:
        argument = argument.children[0]
    if argument.type.sort is Sort.ARRAY:
        return True
    if argument.kind is not Kind.VARIABLE or argument.value.storage is Storage.PARAMETER or not caller.body:
        return False
    calls = (node.value for node in variable_uses.walk([caller.body.block]) if node.kind is Kind.CALL and node.value)
    return any((known := library.lookup(each.name)) and known.operation == "allocate" for each in calls)
