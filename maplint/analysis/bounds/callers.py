"""The numbers and the objects that the callers in a function's own unit pass to it."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from maplint.analysis.bounds import extents
from maplint.analysis.bounds.call_sites import MAX_CALLS, MAX_DEPTH
from maplint.analysis.bounds.witnesses import Scene, anywhere
from maplint.analysis.model import Model
from maplint.analysis.summaries.arguments import parameters
from maplint.analysis.summaries.call_graph import some_calls
from maplint.datatypes import Sort
from maplint.frontend.syntax import Function, Kind, Node
from maplint.ir.instructions import Call, Parameter, PointerAdd
from maplint.ir.nodes import Value
from maplint.lower.function import ALL_CALLS
from maplint.symbolic.access import base_of
from maplint.symbolic.algebra import Substitution, leaves
from maplint.symbolic.formula import FALSE, Formula, all_of
from maplint.symbolic.polynomial import ZERO, Atom, Form, Poly, number


class KnownCall(NamedTuple):
    chain: tuple[tuple[Function, Call], ...]  # each call with its caller, the outermost first
    scene: Scene
    objects: Mapping[Value | None, tuple[Poly, Poly]]  # for a parameter: its offset in an object, and that one's size

    @property
    def is_guessed(self) -> bool:
        """Whether the real call may pass other arguments. It is costly, so it is asked only of a fault."""
        return any(caller.guesses_at([call.origin.place]) for caller, call in self.chain)


def known(model: Model, depth: int = MAX_DEPTH) -> list[KnownCall]:
    """Each call, and where it hands on the caller's own arguments, also each way in which that one is called."""
    return list(islice(_known(model, depth), MAX_CALLS))


def _known(model: Model, depth: int) -> Iterator[KnownCall]:
    function = model.parts[0]
    for caller in dict.fromkeys(site.caller for site in some_calls(function)[:MAX_CALLS]):
        theirs = model.program.model(caller, keep_call=ALL_CALLS) if caller is not function else None
        if not theirs:
            continue
        calls = (each for each in theirs.effects if isinstance(each, Call) and each.callee.name == function.name)
        for call in calls:
            inputs = leaves(map(theirs.evolution.poly, call.arguments))
            hands_on = depth > 1 and any(isinstance(atom.value, Parameter) for atom in inputs)
            for outer in (None, *(known(theirs, depth - 1) if hands_on else ())):
                yield from _bound(model, theirs, call, outer)


def _bound(model: Model, caller: Model, call: Call, outer: KnownCall | None) -> Iterator[KnownCall]:
    """The call in the callee's terms, where each value of the caller is an unknown. `outer` is a call of the caller."""
    own, above = parameters(model), outer.scene if outer else anywhere(caller)
    reached = above.given.formula(caller.domains.of(call.path, None))
    if len(own) != len(call.arguments) or reached is FALSE or call.index >= caller.function.reachable:
        return
    if outer and not all(map(_is_routine, reached.conjuncts())):  # the outer caller may know that the test fails
        return

    def unknown(atom: Atom) -> Poly:
        return model.algebra.make(Form.SYMBOL, atom, low=atom.low, high=atom.high, pointer=atom.pointer)

    translated = Substitution(model.algebra, unknown)
    numbers, objects = dict[Atom | None, Poly](), dict[Value | None, tuple[Poly, Poly]]()
    for parameter, argument, written in zip(own, call.arguments, call.origin.children, strict=False):
        value = above.given.poly(caller.evolution.poly(argument))
        if parameter.type.sort is not Sort.POINTER or not value:
            numbers[model.evolution.poly(parameter).atom] = translated.poly(value)
        elif base := base_of(value):
            start, size = (outer.objects if outer else {}).get(base.value) or (ZERO, _size(caller, base, written))
            if size:
                offset = value - Poly.of(base) + start
                objects[parameter] = translated.poly(offset), translated.poly(above.given.poly(size))
    given, premise = Substitution(model.algebra, numbers.get), translated.formula(all_of((reached, above.premise)))
    chain = *(outer.chain if outer else ()), (caller.parts[0], call)
    yield KnownCall(chain, Scene(given, premise, decides_guards=True), objects)


def _is_routine(test: Formula) -> bool:
    """Whether it is that of a loop, or for a null pointer."""
    atoms = test.atoms()
    return any(atom.form is Form.AXIS for atom in atoms) or (bool(atoms) and all(atom.pointer for atom in atoms))


def _size(caller: Model, base: Atom, argument: Node) -> Poly | None:
    return _typed(caller, base, argument) if isinstance(base.value, Call) else extents.size_of(caller, base.value)


def _typed(caller: Model, base: Atom, argument: Node) -> Poly | None:
    """The size of `*p`, where an unseen function returned `p` as a pointer to one array, which is never stepped."""
    size, poly = argument.type.size, caller.evolution.poly
    if argument.kind is not Kind.DEREFERENCE or argument.type.sort is not Sort.ARRAY:
        return None
    steps = (each for each in caller.function.values if isinstance(each, PointerAdd) and each.size.constant == size)
    return number(size) if size and not any(base_of(poly(each.pointer)) is base for each in steps) else None
