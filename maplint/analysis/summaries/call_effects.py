"""The summaries of a function's callees, in the terms of that function."""

from collections.abc import Iterable, Iterator

from maplint.analysis.data_dependent.inputs import unknowns
from maplint.analysis.model import Model
from maplint.analysis.summaries.effects import Summaries, static_location
from maplint.analysis.summaries.expressions import Instantiation
from maplint.analysis.summaries.memory_effects import Location, MemoryEffect
from maplint.datatypes import LONG, VOID, Sort, Type
from maplint.frontend.syntax import Kind
from maplint.ir.instructions import Call, Load, ObjectAddress, PointerAdd, PureCall, Store, constant_at
from maplint.ir.nodes import Context, Loop, Reference, Value, Variable
from maplint.lower.lvalues import ADDRESS, starting_name
from maplint.symbolic.access import Access


class CallEffects:
    def __init__(self, model: Model) -> None:
        self._model = model
        self.summaries = Summaries(model.program)
        self.summarized_stores: set[Access] = set()  # those of callees other than the library's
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
            values = Instantiation(call)
            for effect in self.summaries.of_call(call).accesses:
                if effect.is_certain_at(call) and (access := self._access(call, effect, values)):
                    yield access

    def _access(self, call: Call, effect: MemoryEffect, values: Instantiation) -> Access | None:
        if not (load := self._load(call, effect, values)):
            return None
        read = Access(self._model.evolution, load)
        if effect.starts_range and any(atom.varies for atom in unknowns([read.offset])):
            return None  # data shares the array out, as in `scale(v, start[i], start[i + 1])`
        if not effect.writes:
            return read
        stored = self._stored(call, effect, values, load)
        store = Store(load.memory, load.address, load.size, load.reference, stored).insert_at(load, VOID, load.origin)
        access = Access(self._model.evolution, store)
        if effect.stored and not (access.address.varies or self._model.evolution.poly(stored).varies):
            return None  # threads that store one value in one place do no harm
        if not call.callee.library:
            self.summarized_stores.add(access)
        return access

    def _load(self, call: Call, effect: MemoryEffect, values: Instantiation) -> Load | None:
        """Of the bytes that an effect touches."""
        location, size = effect.location, effect.certain
        if not (pointer := self.pointer(call, location)):
            return None
        if effect.shift:
            pointer = PointerAdd(pointer, values.value(effect.shift), constant_at(call, 1)).insert_at(call, ADDRESS)
        origin = call.origin if location.argument is None else call.origin.children[location.argument]
        is_member = origin.kind is Kind.ADDRESS and origin.children[0].kind is Kind.MEMBER
        name = location.static or (origin.children[0].text if is_member else starting_name(origin))
        kind, is_element = Type(Sort.OTHER, "bytes", size), bool(effect.shift) or effect.starts_range
        reference = Reference(kind, name, listed=is_element, subscripted=is_element, typed=False)
        load = Load(call.memory, pointer, constant_at(call, size), reference).insert_at(call, LONG, origin)
        load.path = values.path(effect.guard)
        if location.static:  # the callee names it, so no data-sharing clause applies
            around = call.context
            load.context = Context(around.statement, (*around.via, call.callee.name), (), around.regions)
        return load

    def _stored(self, call: Call, effect: MemoryEffect, values: Instantiation, old: Load) -> Value:
        """`old` loads what the store replaces."""
        stored = effect.stored
        if stored is None:
            return call if call.callee.library else PureCall(None, (old, call)).insert_at(call, LONG)
        if stored.addend is None:
            inputs = tuple(call.arguments[at] for at in stored.inputs)
            return PureCall(f"{call.callee.name} {stored.function}", inputs).insert_at(call, LONG)
        source = effect._replace(location=effect.location._replace(offset=0), shift=stored.copied or ())
        if stored.copied is None or not (copied := self._load(call, source, values)):
            return values.value(stored.addend)
        return values.joined("+", [copied, values.value(stored.addend)]) if stored.addend else copied

    def uses(self, loop: Loop, variable: Variable) -> bool:
        """Whether a callee is known to name a static variable."""
        wanted = static_location(self._model.program, variable)
        summaries = map(self.summaries.of_call, self.calls(loop))
        return any(each.location._replace(offset=None) == wanted for summary in summaries for each in summary.accesses)
