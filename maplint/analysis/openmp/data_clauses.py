"""Data clauses that do not copy an offloaded loop's input to the device, or its result back."""

from collections.abc import Iterable, Iterator

from maplint.analysis import variable_uses
from maplint.analysis.dependence.loop_carried import LoopCarried
from maplint.analysis.openmp import array_sections, openacc
from maplint.analysis.openmp.concurrency import Concurrency
from maplint.analysis.openmp.contracts import Contract, directives_of, is_offloaded, listed, name_in, starts_offload
from maplint.analysis.openmp.copy_uses import following
from maplint.analysis.openmp.data_sharing import DataSharing
from maplint.analysis.openmp.element_uses import Deed, uses
from maplint.directives import Clause, Directive
from maplint.facts import Cause, Certainty, Dependence, Mention, Violation
from maplint.frontend.syntax import Kind, Node
from maplint.ir.instructions import Store

# The clauses and map types that copy one way at most, each with whether it copies to the device and from it.
_COPIES = {
    **dict.fromkeys(("copyin", "to"), (True, False)),
    **dict.fromkeys(("copyout", "from"), (False, True)),
    **dict.fromkeys(("create", "alloc"), (False, False)),
}
_MOVING = ("map", "to", "from", "self", "host", "device", "delete", *openacc.DATA_CLAUSES)


class DataClauses:
    def __init__(self, flow: LoopCarried, contract: Contract, sharing: DataSharing, concurrency: Concurrency) -> None:
        self._model, self._loop, self._contract, self._sharing = flow.model, flow.loop, contract, sharing

    def violations(self) -> Iterator[tuple[object, Violation]]:
        loop, body = self._loop, self._model.parts[0].body
        if loop is not self._contract.loops[0] or loop.context.via or not body or not is_offloaded(loop.context):
            return
        pragmas = self._model.pragma_statements.values()
        around = directives_of(loop.context)
        for construct in (node for node in pragmas if any(node.value is each for each in around)):
            yield from self._outside_sections(construct)
            for clause, name in _one_way(construct.value):
                listings = (each for node in pragmas if node is not construct for each in listed(node.value, *_MOVING))
                if name in listings or listed(construct.value, *_MOVING).count(name) > 1:
                    continue  # another clause may move it
                if any(name in listed(each, "private", "firstprivate") for each in around):
                    continue
                if found := self._not_copied_in(construct, clause, name) or self._not_copied_out(
                    body.block, construct, clause, name
                ):
                    cause, node = found
                    at = Mention(node.place, node.text)
                    dependence = Dependence("RAW", name, Certainty.POSSIBLE, None, at, at)
                    yield (cause, name), Violation(construct.value, dependence, True, cause, None, (), clause=clause)

    def _outside_sections(self, construct: Node) -> Iterator[tuple[object, Violation]]:
        """Unless another clause of the function names the array, and may bring more of it."""
        directive, pragmas = construct.value, self._model.pragma_statements.values()
        for clause in _data_clauses(directive):
            for item in (each for each in clause.items if ":" in each and clause.name != "present"):
                name = name_in(item)
                if sum(listed(each.value, *_MOVING).count(name) for each in pragmas) > 1:
                    continue
                if found := array_sections.overrun(self._model, self._loop, construct, item):
                    at, listing = found.access, clause._replace(items=(item,))
                    dependence = Dependence("RAW", name, Certainty.POSSIBLE, None, at, at, found.witness)
                    yield item, Violation(directive, dependence, True, Cause.NOT_MAPPED, None, (), clause=listing)

    def _not_copied_in(self, construct: Node, clause: Clause, name: str) -> tuple[Cause, Node] | None:
        """The loop reads it, and nothing in the construct gives it a value of its own."""
        inside = list(uses(construct, name))
        if _copies(clause)[0] or clause.modifier == "zero" or self._may_hide_writes(construct):
            return None
        if any(deed in (Deed.WRITE, Deed.OTHER) for deed, _ in inside):
            return None
        return next(((Cause.NOT_COPIED_IN, node) for _, node in uses(self._loop.origin, name)), None)

    def _may_hide_writes(self, construct: Node) -> bool:
        """Through a callee, or through a pointer that the construct does not map."""
        mapped = listed(construct.value, *_MOVING)
        stores = (each for each in self._model.effects if isinstance(each, Store) and each.reference.listed)
        stores = (each for each in stores if construct.value in directives_of(each.context))
        calls = (node for node in variable_uses.walk([construct]) if node.kind is Kind.CALL)
        return any(each.reference.variable not in mapped for each in stores) or any(
            not (call.value and call.value.system) for call in calls
        )

    def _not_copied_out(self, block: Node, construct: Node, clause: Clause, name: str) -> tuple[Cause, Node] | None:
        """The loop writes it, and the next thing that happens to it after the construct is a read on the host."""
        stored = next((node for deed, node in uses(self._loop.origin, name) if deed in (Deed.WRITE, Deed.UPDATE)), None)
        if _copies(clause)[1] or stored is None or any(deed is Deed.OTHER for deed, _ in uses(construct, name)):
            return None
        for statement in following(block, construct) or ():
            for deed, _ in uses(statement, name):
                pragmas = (each.value for each in variable_uses.walk([statement]) if each.kind is Kind.PRAGMA)
                is_read = deed in (Deed.READ, Deed.UPDATE) and not any(map(starts_offload, pragmas))
                return (Cause.NOT_COPIED_OUT, stored) if is_read else None
        return None


def _data_clauses(directive: Directive) -> Iterable[Clause]:
    return directive.named(*openacc.DATA_CLAUSES) if openacc.is_acc(directive) else directive.named("map")


def _copies(clause: Clause) -> tuple[bool, bool]:
    kind = clause.modifier.replace(",", " ").split()[-1:] if clause.name == "map" else []
    return _COPIES.get(openacc.MODERN_NAMES.get(clause.name) or "".join(kind), (True, True))


def _one_way(directive: Directive) -> Iterator[tuple[Clause, str]]:
    """The variables that are listed as such, and not by a member."""
    for clause in _data_clauses(directive):
        if not all(_copies(clause)):
            yield from ((clause, name) for name in map(name_in, clause.items) if name.isidentifier())
