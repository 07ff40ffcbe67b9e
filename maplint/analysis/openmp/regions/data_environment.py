"""Lowers OpenMP's data-sharing rules, as a compiler does when it outlines a region.

A private copy is a variable of its own. A shared variable that is assigned lives in memory, so its uses are accesses.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from maplint.analysis import variable_uses
from maplint.analysis.openmp.contracts import listed, name_in
from maplint.analysis.openmp.data_sharing import privatises
from maplint.analysis.openmp.regions.constructs import FORKS, LOOPS, TASKS, Construct, leaves_of
from maplint.datatypes import Sort
from maplint.directives import Directive
from maplint.frontend import syntax
from maplint.frontend.syntax import Kind, Node, Storage
from maplint.ir.instructions import Allocation, ObjectAddress, Store, Undefined, Unknown
from maplint.ir.nodes import Function, Value, Variable
from maplint.lower.function import Lowering
from maplint.lower.lvalues import ADDRESS, InMemory
from maplint.lower.prepass import outermost_loops

_LAST = ("lastprivate", "linear")
_REDUCING = ("reduction", "in_reduction")


class Copy(NamedTuple):
    use: Node  # the first in the construct
    initial: Value | None
    written_back: str  # "reduction", "last" or nothing


class DataEnvironment(Lowering):
    def __init__(self, function: Function) -> None:
        super().__init__(function, kernel=False, thorough=False, all_builds=False, keep_call="")
        self._shared_with_tasks = cache(_shared_with_tasks)

    def enclosing(self, *kinds: str) -> list[Construct]:
        return [each for each in self.context.regions if isinstance(each, Construct) and each.kind in kinds]

    def declare(self, declared: syntax.Variable) -> Variable | InMemory:
        """A task may outlive its construct, so what it shares is in memory from the start."""
        made = super().declare(declared)
        if isinstance(made, Variable) and self._is_shared_with_tasks(declared):
            self._move_to_memory(declared)
        return self.variable(declared)

    def _is_shared_with_tasks(self, declared: syntax.Variable) -> bool:
        body = self.frame.body
        return bool(body.directives) and declared.origin in self._shared_with_tasks(body.block)

    def _move_to_memory(self, declared: syntax.Variable) -> Variable:
        variable = self.frame.variables.pop(declared)
        self.frame.objects[declared] = self.emit(ObjectAddress(variable), ADDRESS)
        return variable

    @contextmanager
    def sharing(self, node: Node, copies: dict[syntax.Variable, Copy]) -> Iterator[None]:
        """Keeps in memory, for the time of a fork, the variables that it shares and assigns."""
        frame, moved = self.frame, {}
        for declared in frame.prepass.assigned_in(node):
            if declared not in copies and frame.variables.get(declared) in self.state:
                variable = moved[declared] = self._move_to_memory(declared)
                if not isinstance(self.state[variable], Undefined):
                    self.write(self.variable(declared), self.state[variable], declared.origin)
        first = len(self.function.effects)
        yield
        written = {each.address for each in self.function.effects[first:] if isinstance(each, Store)}
        for declared, variable in moved.items():
            frame.variables[declared] = variable
            if frame.objects.pop(declared) in written:
                self.state[variable] = self.emit(Unknown(), variable.type)

    def copies(self, node: Node, kinds: Sequence[str]) -> dict[syntax.Variable, Copy]:
        """The variables of which a construct has copies. It reads the originals of those that are initialized."""
        directive, found = node.value, {}
        counters = _counters(node) if set(kinds) & set(LOOPS) else set()
        by_default = "firstprivate" in listed(directive, "default")
        for declared, use in _outer_uses(node).items():
            name = declared.name
            is_implied = self._is_firstprivate(declared, directive, kinds)
            if declared.per_thread or not (is_implied or declared in counters or privatises(directive, name)):
                continue
            initial: Value | None = None
            if declared.type.sort is Sort.POINTER and name in listed(directive, *_REDUCING):
                found[declared] = Copy(use, None, "")  # of a section of what it points to
                continue
            is_read = is_implied or by_default or name in listed(directive, "firstprivate", "linear")
            if is_read and declared not in counters and declared.type.sort is not Sort.ARRAY:
                initial = self.read(self._original(declared, name in listed(directive, *_LAST)), use)
            last = "last" * (name in listed(directive, *_LAST))
            found[declared] = Copy(use, initial, "reduction" if name in listed(directive, "reduction") else last)
        return found

    def _is_firstprivate(self, declared: syntax.Variable, directive: Directive, kinds: Sequence[str]) -> bool:
        """By the implicit rules of `target` and of tasks."""
        name = declared.name
        if privatises(directive, name) or name in listed(directive, "shared", "has_device_addr"):
            return False
        if "target" in directive.words and "data" not in directive.words:
            maps = [each for each in directive.named("map") if name in map(name_in, each.items)]
            if maps and all(each.modifier.endswith(("to", "alloc")) for each in maps):
                return declared.type.sort is not Sort.POINTER and not set(kinds) & set(FORKS)
            is_scalar = declared.type.sort not in (Sort.ARRAY, Sort.RECORD) and not directive.named("defaultmap")
            return is_scalar and not maps and not set(kinds) & set(FORKS)
        if not set(kinds) & set(TASKS) or set(kinds) & set(FORKS) or "shared" in listed(directive, "default"):
            return False
        held = self.variable(declared)
        whole = held.address if isinstance(held, InMemory) else None
        variable = whole.variable if isinstance(whole, ObjectAddress) else held
        if not isinstance(variable, Variable) or variable.static:
            return False
        return all(each.orphaned or variable.first >= each.first for each in self.enclosing(*FORKS)[-1:])

    @contextmanager
    def privatized(self, directive: Directive, copies: dict[syntax.Variable, Copy]) -> Iterator[None]:
        variables, objects = self.frame.variables, self.frame.objects
        outer = {each: (variables.pop(each, None), objects.pop(each, None)) for each in copies}
        for declared, (use, initial, _) in copies.items():
            twin = replace(declared, storage=Storage.AUTOMATIC)
            self.clear(made := self.declare(twin))
            if isinstance(made, Variable):
                variables[declared] = variables.pop(twin)
            else:
                objects[declared] = objects.pop(twin)
            if declared.name in listed(directive, *_REDUCING) and declared.type.sort is not Sort.ARRAY:
                fresh = Allocation(None) if declared.type.sort is Sort.POINTER else Unknown()
                initial = self.emit(fresh, declared.type, use)
            if initial:
                self.write(made, initial, use)
        yield
        for declared, (variable, address) in outer.items():
            objects.pop(declared, None)
            if own := variables.pop(declared, None):
                self.state.pop(own, None)
            variables |= {declared: variable} if variable else {}
            objects |= {declared: address} if address else {}

    def write_back(self, copies: dict[syntax.Variable, Copy], *which: str, by_runtime: bool) -> None:
        for declared, (use, _, written_back) in copies.items():
            if written_back in which and self.live:
                self.write(self._original(declared, by_runtime), self.emit(Unknown(), declared.type), use)

    def _original(self, declared: syntax.Variable, by_runtime: bool) -> Variable | InMemory:
        """The runtime orders its own accesses for one construct, as if they were atomic."""
        original = self.variable(declared)
        if isinstance(original, InMemory):
            original.reference.atomic = by_runtime
        return original


def _outer_uses(node: Node) -> dict[syntax.Variable, Node]:
    """The first use of each variable that is declared outside a statement."""
    inside, found = variable_uses.declared([node]), dict[syntax.Variable, Node]()
    for each in variable_uses.walk([node]):
        if each.kind is Kind.VARIABLE and each.value not in inside:
            found.setdefault(each.value, each)
    return found


def _counters(node: Node) -> set[syntax.Variable]:
    """Of the loops that a directive is associated with."""
    found = set()
    for _ in range(max((each.number or 1 for each in node.value.named("collapse", "ordered")), default=1)):
        for loop in outermost_loops(node)[:1]:
            found.update(variable_uses.changed(loop.children[:1]))
            node = loop.children[3]
    return found


def _shared_with_tasks(block: Node) -> set[Node]:
    """The declarations of the variables that the clauses of a task share, and that may change."""
    found = set()
    for node in variable_uses.walk([block]):
        if node.kind is Kind.PRAGMA and set(leaves_of(node.value, "")) & set(TASKS):
            named, shares_all = listed(node.value, "shared", "map"), "shared" in listed(node.value, "default")
            uses = (each for each in _outer_uses(node) if not privatises(node.value, each.name))
            found |= {each for each in uses if shares_all or each.name in named}
    return {each.origin for each in variable_uses.changed([block] if found else []) if each in found}
