"""What a load reads: the value last stored there, or else an atom named after the last change that may have hit it.

Two loads of one address with no such change between them are the same atom, and a load that nothing in a loop can
change is invariant in it. Inside a loop, a store through an unrelated pointer is taken not to hit: that it might is
reported as an `if-aliased` dependence of the loop.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable
from enum import Enum, auto
from functools import cached_property
from operator import attrgetter

from maplint.datatypes import Sort, Space
from maplint.ir import paths
from maplint.ir.instructions import (
    Aggregate,
    Binary,
    Call,
    CallSite,
    ExitPhi,
    GroupCall,
    HeaderPhi,
    Join,
    Load,
    MemoryAccess,
    MemoryOperation,
    PointerAdd,
    Select,
    Store,
    Undefined,
    strip_copies,
)
from maplint.ir.nodes import Effect, Loop, Value
from maplint.symbolic.alias import Aliases
from maplint.symbolic.polynomial import GROUP_IDS, WORK_ITEMS, ZERO, Atom, Cell, Form, Poly, bit
from maplint.symbolic.values import Values, is_exact

_MAX_STEPS = 100  # back through the changes to memory, for one load
_INDEX = attrgetter("index")


class AliasResult(Enum):
    NO = auto()
    MAYBE = auto()
    EXACTLY = auto()


class Memory:
    def __init__(self, values: Values, aliases: Aliases, axis: Callable[[Loop], Atom]) -> None:
        self._values, self._aliases, self._axis = values, aliases, axis
        self._contents: defaultdict[Hashable, dict[Value, Poly]] = defaultdict(dict)  # of a cell, in each state
        self._untouched: dict[Hashable, Value | None] = {}
        self._open: set[Value] = set()  # the stores whose address is being computed
        self._passed: dict[Call, set[Hashable]] = {}  # the roots of a call's pointers
        self._steps = 0
        self.stepped: set[Value] = set()  # the stores that make a cell an induction

    @cached_property
    def _writers(self) -> tuple[dict[Hashable, list[Store]], list[Store], list[CallSite]]:
        """The stores by each root of their address; all the stores; and the calls that may write."""
        by_root, stores, calls = defaultdict(list), [], list[CallSite]()
        for value in self._values.function.effects:
            if isinstance(value, Store):
                stores.append(value)
                for root in self._aliases.origin(value.address).roots:
                    by_root[root].append(value)
            elif isinstance(value, GroupCall) or (isinstance(value, Call) and value.callee.effect >= Effect.ARGUMENTS):
                calls.append(value)
        return by_root, stores, calls

    def content(self, load: Load) -> Poly:
        values = self._values
        if load.type.volatile or load.reference.atomic:
            axes = values.reach(load)
            return values.algebra.make(Form.OPAQUE, load, (), axes, **values.traits(load) | {"gathers": axes})
        address = values.poly(load.address)
        if load.type.space is Space.CONSTANT:  # nothing writes it, however many stores lie in between
            return self._cell(None, load, address)
        outer, self._steps = self._steps, 0
        content = self._read(self._latest(load), load, address)
        self._steps = outer
        return content

    def _latest(self, load: Load) -> Value:
        """The memory that a load sees, or that before the nest if nothing in the nest writes to its object."""
        if load.loop is None:
            return load.memory
        key = load.loop, self._aliases.origin(load.address).roots, load.type
        if key not in self._untouched:
            self._untouched[key] = self._before_nest(load.loop.chain()[0], load)
        return self._untouched[key] or load.memory

    def _before_nest(self, nest: Loop, load: Load) -> Value | None:
        by_root, _, calls = self._writers
        written = any(nest.within(by_root.get(root, [])) for root in self._aliases.origin(load.address).roots)
        hidden = nest.irreducible or written or any(self._call_hits(call, load) for call in nest.within(calls))
        return None if hidden else nest.memory.initial

    def _cell(self, state: Value | None, load: Load, address: Poly, obscure: bool = False) -> Poly:
        values = self._values
        changes = values.around(state.loop) if state else 0
        own = changes | values.reach(load) & WORK_ITEMS if self._is_private(load) else changes
        if load.type.space is Space.LOCAL:
            own |= values.reach(load) & GROUP_IDS
        field = load.reference.field if load.reference.bit_field else None
        key = Cell(state, (load.type.sort, load.type.size, load.type.signed, field))
        unseen = changes if obscure else 0
        known = values.traits(load)
        known["gathers"], known["obscure"] = address.varies | unseen * load.reference.listed, unseen
        return values.algebra.make(Form.LOAD, key, (address,), own, **known)

    def _is_private(self, load: Load) -> bool:
        return not self._values.function.opencl or load.type.space in (Space.PRIVATE, Space.GENERIC)

    def _read(self, state: Value, load: Load, address: Poly) -> Poly:
        passed, known = [], self._contents[address, load.type, load.loop, load.reference.field]
        while True:
            passed.append(state)
            self._steps += 1
            found = known[state] if state in known else self._look(state, load, address, known)
            if isinstance(found, Poly):
                for each in passed:
                    known[each] = found
                return found
            state = found

    def _look(self, state: Value, load: Load, address: Poly, known: dict[Value, Poly]) -> Poly | Value:
        """What the cell holds in this state of memory, or an earlier state in which it held the same."""
        values = self._values
        if isinstance(state, Undefined):
            return self._cell(None, load, address)
        if not isinstance(state, (MemoryOperation, Join)) or self._steps > _MAX_STEPS:
            return self._cell(state, load, address, obscure=True)
        if isinstance(state, Store):
            if self._hit(state, load, address) is AliasResult.NO:
                return state.memory
            stored = self._stored(state, load, address)
            return self._cell(state, load, address) if stored is None else stored
        if isinstance(state, CallSite):
            hits = self._call_hits(state, load)
            return self._cell(state, load, address, isinstance(state, Call)) if hits else state.memory
        if isinstance(state, (HeaderPhi, ExitPhi)):
            loop = state.loop if isinstance(state, HeaderPhi) else state.exited
            writers = self._writers_in(loop, load, address)
            if not writers:
                return loop.memory.initial
            cell = known[state] = self._cell(state, load, address, any(isinstance(w, Call) for w in writers))
            stepped = self._induction(loop, writers, load, address) if isinstance(state, HeaderPhi) else None
            return cell if stepped is None else stepped
        assert isinstance(state, Join)
        inputs = [self._read(each, load, address) for each in state.inputs]
        if all(each == inputs[0] for each in inputs):
            return inputs[0]
        if isinstance(state, Select) and not load.reference.listed:
            return values.algebra.select(values.test(state.test), *inputs)
        return self._cell(state, load, address, any(atom.obscure for each in inputs for atom in each.atoms()))

    def _hit(self, store: Store, load: Load, address: Poly) -> AliasResult:
        aliases = self._aliases
        if aliases.origin(store.address).roots.isdisjoint(aliases.origin(load.address).roots):
            together = self._values.around(store.loop) & self._values.around(load.loop)
            return AliasResult.MAYBE if not together and aliases.may_share(store, load, None) else AliasResult.NO
        mine, theirs = load.reference.field, store.reference.field
        if mine and theirs and mine is not theirs and mine.record is theirs.record and not mine.record.union:
            return AliasResult.NO
        if store in self._open:
            return AliasResult.MAYBE
        self._open.add(store)
        gap = self._values.poly(store.address) - address
        self._open.discard(store)
        (low, high), size, other = gap.bounds(), load.size.constant, store.size.constant
        if size and other and (low >= size or high <= -other):
            return AliasResult.NO
        if size and other and (self._is_beside(gap, store, size) or self._is_beside(-gap, load, other)):
            return AliasResult.NO
        return AliasResult.EXACTLY if not gap and size and size == other else AliasResult.MAYBE

    def _is_beside(self, gap: Poly, element: MemoryAccess, size: int) -> bool:
        """Whether `size` bytes, which lie `gap` before an element, are outside that element's array."""
        extent = element.size.constant or 0
        for index, length in (
            () if element.reference.field or not element.reference.typed else element.reference.bounds[::-1]
        ):
            if not length.constant:
                break
            gap, extent = gap - self._values.poly(index) * extent, extent * length.constant
            if gap.number is not None:
                return gap.constant >= size or gap.constant <= -extent
        return False

    def _stored(self, store: Store, load: Load, address: Poly) -> Poly | None:
        """The value that a store leaves in the cell, if it is known."""
        if not self._is_private(load) or store in self._open or load.reference.bit_field or store.reference.bit_field:
            return None
        values, value, size = self._values, store.value, load.size.constant
        if self._aliases.origin(store.address).roots.isdisjoint(self._aliases.origin(load.address).roots):
            return None
        offset, whole = (address - values.poly(store.address)).number, store.size.constant
        if offset is None or not size or not whole or not 0 <= offset <= whole - size or store.reference.masked:
            return None
        source = strip_copies(value)
        if isinstance(source, Aggregate) and offset in source.offsets:
            value, offset = source.parts[source.offsets.index(offset)], 0
        elif isinstance(source, Load) and value.type.sort in (Sort.RECORD, Sort.OTHER) and not source.type.volatile:
            copied = Load(source.memory, source.address, load.size, load.reference)
            copied.insert_at(source, load.type, source.origin)
            return self._read(source.memory, copied, values.poly(source.address) + offset)
        alike = is_exact(value.type) == is_exact(load.type) and value.type.size == size and not offset
        return values.wrap(values.poly(value), load.type) if alike else None

    def _call_hits(self, call: CallSite, load: Load) -> bool:
        if not isinstance(call, Call):
            return not self._is_private(load) and not load.type.const
        roots = self._aliases.origin(load.address).roots
        if call.callee.effect < Effect.ARGUMENTS or load.type.space is Space.CONSTANT:
            return False
        if call.callee.effect is Effect.ANYTHING and not self._values.function.opencl:
            return any(map(self._aliases.escapes, roots))
        if call not in self._passed:
            pointers = (arg for arg in call.arguments if arg.type.sort is Sort.POINTER)
            self._passed[call] = {root for pointer in pointers for root in self._aliases.origin(pointer).roots}
        return not roots.isdisjoint(self._passed[call])

    def _writers_in(self, loop: Loop, load: Load, address: Poly) -> list[Value]:
        """The stores and calls in a loop that may clobber the cell. The search ends at the first inexact one."""
        by_root, stores, calls = self._writers
        if loop.irreducible:
            return [loop.memory]
        for call in loop.within(calls):
            if self._call_hits(call, load):
                return [call]
        if self._values.around(loop) & self._values.around(load.loop):
            roots = self._aliases.origin(load.address).roots
            stores = sorted({store for root in roots for store in loop.within(by_root.get(root, []))}, key=_INDEX)
        found = list[Value]()
        for store in loop.within(stores):
            hit = self._hit(store, load, address)
            if hit is not AliasResult.NO:
                found.append(store)
                if hit is AliasResult.MAYBE or address.varies & bit(loop):
                    break
        return found

    def _induction(self, loop: Loop, writers: list[Value], load: Load, address: Poly) -> Poly | None:
        """The content of a cell to which every iteration adds the same amount."""
        values, step = self._values, ZERO
        if address.varies & bit(loop) or not is_exact(load.type) or not self._is_private(load) or not loop.back:
            return None
        for store in writers:
            if not isinstance(store, Store) or store.loop is not loop or not paths.extends(loop.back, store.path):
                return None
            update = strip_copies(store.value)
            if isinstance(update, PointerAdd):
                old, amount = strip_copies(update.pointer), update.count
            elif isinstance(update, Binary) and update.operator in ("+", "-"):
                old, amount = strip_copies(update.left), update.right
            else:
                return None
            if not isinstance(old, Load) or old.memory is not store.memory or store.reference.bit_field:
                return None
            if self._hit(store, load, address) is not AliasResult.EXACTLY or values.poly(old.address) != address:
                return None
            scale = values.poly(update.size) if isinstance(update, PointerAdd) else -1 if update.operator == "-" else 1
            step += values.poly(amount) * scale
        if step.varies & bit(loop):
            return None
        self.stepped.update(writers)
        return self._read(loop.memory.initial, load, address) + step * Poly.of(self._axis(loop))
