"""The summaries of a function's callees, in the terms of that function."""

from collections.abc import Iterable, Iterator

from maplint.analysis.model import Model
from maplint.analysis.summaries.effects import Location, Summaries, static_location
from maplint.datatypes import VOID, Sort, Type
from maplint.frontend.syntax import Kind
from maplint.ir.instructions import Call, Load, ObjectAddress, PointerAdd, Store, constant_at
from maplint.ir.nodes import Context, Loop, Reference, Value, Variable
from maplint.lower.lvalues import ADDRESS, starting_name
from maplint.symbolic.access import Access


class CallEffects:
    def __init__(self, model: Model) -> None:
        self._model = model
        self.summaries = Summaries(model.program)
        self._statics: dict[Location, ObjectAddress] = {}

    def calls(self, loop: Loop) -> list[Call]:
        return [each for each in self._model.effects_in(loop) if isinstance(each, Call)]

    def pointer(self, call: Call, location: Location) -> Value | None:
        """The address of a location of the callee, if it is known."""
        if location.offset is None or (location.argument or 0) >= len(call.arguments) + bool(location.static):
            return None
        start = self._static(call, location) if location.argument is None else call.arguments[location.argument]
        if not location.offset:
            return start
        return PointerAdd(start, constant_at(call, location.offset), constant_at(call, 1)).insert_at(call, ADDRESS)

    def _static(self, call: Call, location: Location) -> ObjectAddress:
        """The function's own address of a variable, or a new one if it never names that variable."""
        key = location._replace(offset=None)
        if key not in self._statics:
            named = (each for each in self._model.function.statics if each.variable.name == key.static)
            address = next((each for each in named if static_location(self._model.program, each.variable) == key), None)
            if not address:
                variable = Variable(key.static, Type(Sort.OTHER, "", None), call.origin, static=True)
                address = ObjectAddress(variable).insert_at(call, ADDRESS)
                address.loop, address.index = None, -1
            self._statics[key] = address
        return self._statics[key]

    def accesses(self, loop: Loop) -> Iterator[Access]:
        return self.accesses_of(self.calls(loop))

    def accesses_of(self, calls: Iterable[Call]) -> Iterator[Access]:
        """The accesses that some calls are certain to make, as loads and stores at those calls."""
        for call in calls:
            for location, writes, size in self.summaries.of_call(call).accesses:
                if size and (pointer := self.pointer(call, location)):
                    origin = call.origin if location.argument is None else call.origin.children[location.argument]
                    is_member = origin.kind is Kind.ADDRESS and origin.children[0].kind is Kind.MEMBER
                    name = location.static or (origin.children[0].text if is_member else starting_name(origin))
                    kind = Type(Sort.OTHER, "bytes", size)
                    operands = call.memory, pointer, constant_at(call, size), Reference(kind, name, False, typed=False)
                    access = (Store(*operands, call) if writes else Load(*operands)).insert_at(call, VOID, origin)
                    if location.static:  # the callee names it, so no data-sharing clause applies
                        around = call.context
                        access.context = Context(around.statement, (*around.via, call.callee.name), (), around.regions)
                    yield Access(self._model.evolution, access)

    def uses(self, loop: Loop, variable: Variable) -> bool:
        """Whether a callee is known to name a static variable."""
        wanted = static_location(self._model.program, variable)
        summaries = map(self.summaries.of_call, self.calls(loop))
        return any(each.location._replace(offset=None) == wanted for summary in summaries for each in summary.accesses)
