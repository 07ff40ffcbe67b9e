"""Whether an expression has one value throughout a loop, and what evaluating it before the loop would risk.

Text is moved whole, so names are judged by the syntax. Memory is judged by the values that the text was lowered to.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from maplint.analysis import variable_uses
from maplint.analysis.canonical_loop import Header
from maplint.analysis.expression_filters import is_scan
from maplint.analysis.model import Model
from maplint.datatypes import Sort
from maplint.frontend.syntax import Kind, Node, Variable
from maplint.ir import nodes
from maplint.ir.instructions import Binary, Call, CallSite, Cast, HeaderPhi, Load, PureCall, Store
from maplint.ir.nodes import Effect, Loop, Value
from maplint.symbolic.polynomial import bit
from maplint.transform.expressions import text

_OVERFLOWING = ("+", "-", "*", "<<", ">>")


@dataclass
class Slice:
    """An expression, with all in the loop that it is computed from."""

    node: Node
    index: Header | None = None  # an inner loop with whose counter alone it changes
    definitions: list[Node] = field(default_factory=list)  # of the temporaries that it uses, in their order
    values: list[Value] = field(default_factory=list)
    writers: list[tuple[Value, Value]] = field(default_factory=list)  # what may change memory, with what reads it


def values_by_node(model: Model, loop: Loop) -> Mapping[Node | None, Sequence[Value]]:
    """An inlined callee's values count as those of the call in the function's own text."""
    found = defaultdict[Node | None, list[Value]](list)
    for value in model.values(loop):
        found[value.context.calls[0] if value.context.calls else value.origin].append(value)
    return found


class Invariance:
    def __init__(self, model: Model, loop: Loop) -> None:
        self._model, self.loop, self._values = model, loop, values_by_node(model, loop)
        self._aliases, self.nodes = model.evolution.aliases, list(variable_uses.walk([loop.origin]))
        self._changes = Counter(variable_uses.changed([loop.origin]))
        self._declared = variable_uses.declared([loop.origin])
        self._is_opaque = loop.irreducible or any(each.kind in (Kind.EFFECT, Kind.LABEL) for each in self.nodes)

    def slice(self, node: Node, index: Header | None = None) -> Slice | None:
        """None if the expression may vary."""
        found = Slice(node, index)
        return found if not self._is_opaque and self._add(node, found) else None

    def definition(self, variable: Variable) -> Node | None:
        """The one statement that gives a temporary its value, before any use in each iteration."""
        is_single = self._changes[variable] == 1 and variable_uses.is_plain(variable)
        return self._assignments.get(variable) if is_single else None

    @cached_property
    def _assignments(self) -> dict[Variable | None, Node]:
        """By their variables, which nothing reads earlier in an iteration."""
        *header, body = self.loop.origin.children
        early = variable_uses.mentioned(header) | variable_uses.read_first([body])
        statements = (each for block in self.nodes if block.kind is Kind.BLOCK for each in block.children)
        return {variable: each for each in statements if (variable := variable_uses.assigned(each)) not in early}

    def _add(self, node: Node, found: Slice) -> bool:
        values = self._values.get(node, ())
        if node.kind is Kind.VARIABLE and found.index and node.value is found.index.counter:
            return True
        if node.kind is Kind.VARIABLE and (self._changes[node.value] or node.value in self._declared):
            definition = self.definition(node.value)
            if not definition or node.value in variable_uses.mentioned(definition.children[-1:]):
                return False
            if definition not in found.definitions and self._add(definition.children[-1], found):
                found.definitions.append(definition)
            return definition in found.definitions
        if not (self._is_pure_call(node, values) if node.kind is Kind.CALL else text.is_inert(node)):
            return False
        found.values += values
        return all(self._add(each, found) for each in node.children) and all(
            self._reads_one_value(each, found) for each in values if isinstance(each, (Load, Call))
        )

    @staticmethod
    def _is_pure_call(node: Node, values: Sequence[Value]) -> bool:
        effects = (each for each in values if isinstance(each, (Store, CallSite, HeaderPhi)))
        is_known = all(each.context.via or isinstance(each, (PureCall, Binary, Call)) for each in values)
        return bool(node.value and values and is_known and all(map(is_scan, effects)))

    def _reads_one_value(self, reader: Load | Call, found: Slice) -> bool:
        effects = self._model.effects_in(self.loop)
        if isinstance(reader, Call):
            return all(self._leaves_string(each, reader, found) for each in effects)
        if self._model.evolution.poly(reader).varies & bit(self.loop) or reader.reference.atomic:
            return False
        roots, mine = self._aliases.origin(reader.address).roots, reader.reference.field
        for store in (each for each in effects if isinstance(each, Store)):
            theirs = store.reference.field
            if mine and theirs and mine is not theirs and mine.record is theirs.record and not mine.record.union:
                continue
            if not roots.isdisjoint(self._aliases.origin(store.address).roots):
                return False
            found.writers += [(store, reader)] * self._aliases.may_share(store, reader, self.loop)
        return True

    def _leaves_string(self, effect: Value, scan: Call, found: Slice) -> bool:
        """False if it is plainly meant to change what a scan finds. If it only might, it is noted as a writer."""
        for pointer in (each for each in scan.arguments if each.type.sort is Sort.POINTER):
            roots = self._aliases.origin(pointer).roots
            if all(isinstance(each, nodes.Variable) and not each.name for each in roots):
                continue  # a literal
            if isinstance(effect, Store):
                if not roots.isdisjoint(self._aliases.origin(effect.address).roots):
                    if scan.callee.name != "strlen" or not _replaces_character(effect):
                        return False
                    found.writers.append((effect, scan))
                elif self._aliases.may_share(effect, _as_load(scan, pointer), self.loop):
                    found.writers.append((effect, scan))
            elif isinstance(effect, Call) and effect.callee.effect > Effect.READS:
                if any(not roots.isdisjoint(self._aliases.origin(each).roots) for each in _written_through(effect)):
                    return False
                found.writers += [(effect, scan)] * any(map(self._aliases.escapes, roots))
        return True


def _written_through(call: Call) -> Iterator[Value]:
    known = call.callee.library
    for position, argument in enumerate(call.arguments):
        target = argument.type.element
        is_written = position in (*known.writes, *known.may_write) if known else not (target and target.const)
        yield from [argument] * (argument.type.sort is Sort.POINTER and is_written)


def _replaces_character(store: Store) -> bool:
    """As `s[i] = toupper(s[i])` does. A zero ends a string, and a copy from another place shifts it."""
    value = store.value
    while isinstance(value, Cast):
        value = value.source
    return store.size.constant == 1 and value.constant != 0 and not isinstance(value, Load)


def _as_load(scan: Call, pointer: Value) -> Load:
    reference = nodes.Reference(pointer.type.element or pointer.type, None, listed=True, typed=False)
    return Load(scan.memory, pointer, pointer, reference).insert_at(scan, reference.type, scan.origin)


def may_trap(model: Model, value: Value) -> bool:
    """Whether it may be undefined where the program would not have evaluated it."""
    if isinstance(value, Load):
        roots = model.evolution.aliases.origin(value.address).roots
        return value.reference.listed or not all(isinstance(each, nodes.Variable) for each in roots)
    if isinstance(value, Cast):
        return value.source.type.sort is Sort.FLOAT and value.type.sort is Sort.INTEGER
    if not isinstance(value, Binary) or value.type.sort is not Sort.INTEGER:
        return isinstance(value, Call)
    if value.operator in ("/", "%"):
        return value.right.constant in (None, 0, -1)
    return value.operator in _OVERFLOWING and (value.type.signed or value.operator in ("<<", ">>"))
