"""Results of an OpenACC loop under `async` that are used before anything waits for them."""

from collections.abc import Iterator

from maplint import library
from maplint.analysis import variable_uses
from maplint.analysis.dependence.loop_carried import LoopCarried
from maplint.analysis.model import mention
from maplint.analysis.openmp import openacc
from maplint.analysis.openmp.concurrency import Concurrency
from maplint.analysis.openmp.contracts import Contract, name_in
from maplint.analysis.openmp.copy_uses import following
from maplint.analysis.openmp.data_sharing import DataSharing, privatises
from maplint.analysis.openmp.element_uses import Deed, uses
from maplint.directives import Clause
from maplint.facts import Cause, Certainty, Dependence, Mention, Violation
from maplint.frontend.syntax import Kind, Node
from maplint.ir.instructions import Store

_COPYING_BACK = [old for old, name in openacc.MODERN_NAMES.items() if name in ("copy", "copyout")]


class AsyncQueues:
    def __init__(self, flow: LoopCarried, contract: Contract, sharing: DataSharing, concurrency: Concurrency) -> None:
        self._model, self._loop, self._contract = flow.model, flow.loop, contract

    def violations(self) -> Iterator[tuple[object, Violation]]:
        loop, body = self._loop, self._model.parts[0].body
        region = openacc.compute_construct(loop.context)
        construct = self._model.pragma_statements.get(id(region.directive)) if region else None
        if not construct or not body or loop is not self._contract.loops[0] or loop.context.via:
            return
        for clause in construct.value.named("async"):
            stores = (each for each in self._model.effects_in(loop) if isinstance(each, Store) and not each.context.via)
            for name, store in {each.reference.variable: each for each in stores if each.reference.subscripted}.items():
                if not name or privatises(construct.value, name) or privatises(self._contract.directive, name):
                    continue
                if use := self._early_use(body.block, construct, clause, name, mention(store).text):
                    ends = mention(store), Mention(use.place, use.text)
                    found = Dependence("RAW", name, Certainty.POSSIBLE, None, *ends)
                    violation = Violation(construct.value, found, True, Cause.NOT_AWAITED, None, (), clause=clause)
                    yield (Cause.NOT_AWAITED, name), violation

    def _early_use(self, block: Node, construct: Node, queue: Clause, name: str, element: str) -> Node | None:
        """By the host, to which it is being copied back, or on another queue. Either may work on another part."""
        inputs = variable_uses.mentioned([construct]).difference(variable_uses.changed([construct]))
        copies = (item.replace(" ", "") for each in construct.value.named(*_COPYING_BACK) for item in each.items)
        copied = next((item for item in copies if name_in(item) == name), "")
        has_start = copied == name or copied.startswith((f"{name}[:", f"{name}[0:"))
        for statement in following(block, construct) or ():
            nodes = list(variable_uses.walk([statement]))
            if any(map(_may_wait, nodes)) or not inputs.isdisjoint(variable_uses.changed([statement])):
                break
            on_host = not any(each.kind is Kind.PRAGMA for each in nodes)
            if not (copied if on_host else _is_on_other_queue(statement, queue)):
                continue
            alike = {element} if _ranges(statement)[:1] == _ranges(construct)[:1] else set()
            alike |= {f"{name}[0]"} if on_host and has_start else set()
            for deed, node in uses(statement, name):
                if deed in (Deed.READ, Deed.UPDATE) and node.text in alike:
                    return node
        return None


def _may_wait(node: Node) -> bool:
    if node.kind is Kind.CALL:
        return not (node.value and library.lookup(node.value.name))
    return node.kind is Kind.PRAGMA and ("wait" in node.value.words or bool(node.value.named("wait")))


def _is_on_other_queue(statement: Node, queue: Clause) -> bool:
    """Two numbers that differ. Anything else may be one queue."""
    is_compute = statement.kind is Kind.PRAGMA and openacc.is_compute(statement.value)
    other = statement.value.number("async") if is_compute else None
    return other is not None and queue.number is not None and other != queue.number


def _ranges(node: Node) -> list[list[str]]:
    loops = (each for each in variable_uses.walk([node]) if each.kind is Kind.LOOP)
    return [[part.text for part in each.children[:3]] for each in loops]
