"""Calls by which the threads of a loop share a library's hidden state, as those of `strtok` do."""

from collections.abc import Iterator

from maplint import library
from maplint.analysis import descriptions
from maplint.analysis.dependence.loop_carried import LoopCarried
from maplint.analysis.model import mention
from maplint.analysis.openmp.concurrency import Concurrency
from maplint.analysis.openmp.contracts import Contract
from maplint.analysis.openmp.data_sharing import DataSharing
from maplint.facts import Cause, Certainty, Dependence, HiddenState, Violation
from maplint.symbolic.loop_carried import Want


class HiddenStates:
    def __init__(self, flow: LoopCarried, contract: Contract, sharing: DataSharing, concurrency: Concurrency) -> None:
        self._flow, self._contract, self._sharing, self._concurrency = flow, contract, sharing, concurrency

    def violations(self) -> Iterator[tuple[object, Violation]]:
        calls, concurrency = self._concurrency.synchronization.calls, self._concurrency
        for call in calls.calls(self._flow.loop) if self._contract.threads else ():
            for name in calls.summaries.of_call(call).state:
                function = library.lookup(name)
                if not function or self._sharing.has_own_rules(call):
                    continue
                if not (found := concurrency.of_statements(call, call, Want.BOTH)):
                    continue
                witness = None
                if found.witness and call.callee.library:  # a summary does not say that every call gets so far
                    witness = descriptions.describe(
                        self._flow.model, concurrency.carried, found, "calls", "calls", name
                    )
                certainty, at = Certainty.PROVEN if witness else Certainty.POSSIBLE, mention(call)
                dependence = Dependence("RAW", name, certainty, found.distance, at, at, witness)
                state = HiddenState(
                    function.reentrant, function.locked, None if call.callee.library else call.callee.name
                )
                yield (
                    function.state,
                    Violation(self._contract.directive, dependence, True, Cause.LIBRARY, None, (), state=state),
                )
