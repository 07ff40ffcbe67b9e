"""Loops that treat each thread's copy of a variable as the only one."""

from collections.abc import Iterator

from maplint.analysis import variable_uses
from maplint.analysis.dependence.loop_carried import LoopCarried
from maplint.analysis.model import mention
from maplint.analysis.openmp import copy_uses
from maplint.analysis.openmp.concurrency import Concurrency
from maplint.analysis.openmp.contracts import Contract, listed
from maplint.analysis.openmp.data_sharing import DataSharing
from maplint.directives import Clause, Directive
from maplint.facts import Cause, Certainty, Dependence, Mention, Violation
from maplint.frontend.syntax import Node
from maplint.ir import paths
from maplint.ir.instructions import (
    Binary,
    Cast,
    Constant,
    Copy,
    Join,
    Load,
    ObjectAddress,
    PointerAdd,
    Store,
    VariablePhi,
)
from maplint.ir.nodes import Value
from maplint.symbolic.loop_carried import Want
from maplint.symbolic.polynomial import THREAD, bit
from maplint.traversal import reachable

_ARITHMETIC = Binary, Cast, Constant, Copy, PointerAdd


class LostValues:
    def __init__(self, flow: LoopCarried, contract: Contract, sharing: DataSharing, concurrency: Concurrency) -> None:
        self._flow, self._model, self._loop = flow, flow.model, flow.loop
        self._contract, self._sharing, self._concurrency = contract, sharing, concurrency

    def violations(self) -> Iterator[tuple[object, Violation]]:
        if self._loop is not self._contract.loops[0] or not self._contract.threads or self._loop.context.via:
            return
        for scalar in self._flow.scalars.all:
            phi, name = scalar.phi, scalar.phi.variable.name
            owner = self._sharing.owner(name)
            construct = self._model.pragma_statements.get(id(owner))
            if not owner or not construct or name in listed(owner, "lastprivate"):
                continue
            for clause in (each for each in owner.named("private", "firstprivate") if name in each.items):
                if found := self._restarted(phi, construct, clause) or self._discarded(phi, construct, clause):
                    yield phi.variable, found

    def _is_only_set_in_loop(self, construct: Node, name: str) -> bool:
        def count(node: Node) -> int:
            return sum(each.name == name for each in variable_uses.changed([node]))

        return count(construct) == count(self._loop.origin)

    def _discarded(self, phi: VariablePhi, construct: Node, clause: Clause) -> Violation | None:
        name = phi.variable.name
        found = copy_uses.discarded(self._model.parts[0], construct, phi.variable.origin.value)
        if not found or not self._is_only_set_in_loop(construct, name):
            return None
        if len(list(copy_uses.reads(construct, name))) > len(list(copy_uses.reads(self._loop.origin, name))):
            return None  # each thread goes on to use its own
        at = Mention(found.write.place, found.write.text)
        violation = _violation(construct.value, clause, Cause.DISCARDED, name, at, None)
        return violation._replace(conditions=(found.condition,))

    def _restarted(self, phi: VariablePhi, construct: Node, clause: Clause) -> Violation | None:
        """A position in a shared array, which every thread starts from the same place."""
        name, evolution = phi.variable.name, self._model.evolution
        if clause.name != "firstprivate" or not {"parallel", "taskloop"} & {*construct.value.words}:
            return None
        if copy_uses.may_set(construct, name) or not self._is_only_set_in_loop(construct, name):
            return None
        for store in (each for each in self._model.effects_in(self._loop) if isinstance(each, Store)):
            if not evolution.poly(store.value).varies & bit(self._loop) or not self._follows_only(store.address, phi):
                continue
            if not all(paths.extends(store.path, each.path) for each in self._flow.scalars.assignments(phi)):
                continue  # it may catch up with the counter, as in `while (start[k + 1] <= i) k++`
            if found := self._concurrency.of_statements(store, store, Want.BOTH):
                step = evolution.induction_step(phi)
                is_sure = found.witness and step is not None and not step.varies & (THREAD | bit(self._loop))
                at = mention(store)
                return _violation(construct.value, clause, Cause.RESTARTED, name, at, "all store" if is_sure else None)
        return None

    def _follows_only(self, address: Value, phi: VariablePhi) -> bool:
        """Whether all else that it is made from is the same for the whole team."""
        first = (self._contract.team or self._contract.region).first

        def inputs(value: Value) -> tuple[Value, ...]:
            is_source = value is phi or value.index < first or isinstance(value, Load)
            return () if is_source else tuple(value.inputs) if isinstance(value, Join) else value.operands

        def is_common(value: Value) -> bool:
            if isinstance(value, ObjectAddress):
                return self._sharing.shares(value.variable, phi)
            if isinstance(value, Load) and value.index >= first:
                load = self._model.access(value)
                return not load.address.varies and self._sharing.shares_memory(load)
            if isinstance(value, VariablePhi) and value.index >= first:
                return value.variable is phi.variable or value.loop not in self._contract.loops
            return value.index < first or isinstance(value, (*_ARITHMETIC, Join))

        sources = set(reachable([address], inputs))
        return phi in sources and all(map(is_common, sources))


def _violation(
    directive: Directive, clause: Clause, cause: Cause, name: str, at: Mention, witness: str | None
) -> Violation:
    certainty = Certainty.PROVEN if witness else Certainty.POSSIBLE
    return Violation(
        directive, Dependence("RAW", name, certainty, None, at, at, witness), True, cause, None, (), clause=clause
    )
