"""The dependences that break what a loop's pragmas promise.

The search first assumes nothing of unseen callees or of the callers. It is repeated under each assumption that could
explain a finding away: that the unseen callees synchronize, and that the arguments are those of a known call.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from maplint.analysis.dependence.loop_carried import LoopCarried
from maplint.analysis.model import Model
from maplint.analysis.openmp.async_queues import AsyncQueues
from maplint.analysis.openmp.concurrency import Concurrency
from maplint.analysis.openmp.contracts import Contract, contracts, is_transformed, may_promise, unknown_depth
from maplint.analysis.openmp.data_clauses import DataClauses
from maplint.analysis.openmp.data_sharing import DataSharing
from maplint.analysis.openmp.hidden_state import HiddenStates
from maplint.analysis.openmp.known_addresses import KnownAddresses
from maplint.analysis.openmp.lost_values import LostValues
from maplint.analysis.openmp.private_copies import PrivateCopies
from maplint.analysis.openmp.shared_memory import SharedMemory
from maplint.analysis.openmp.shared_variables import SharedVariables
from maplint.analysis.openmp.synchronization import Synchronization
from maplint.analysis.summaries import arguments
from maplint.analysis.summaries.call_effects import CallEffects
from maplint.analysis.summaries.effects import Summaries
from maplint.facts import Cause, Unchecked, Violation
from maplint.ir.instructions import Parameter
from maplint.ir.nodes import Loop
from maplint.lower.function import lower
from maplint.symbolic import preconditions
from maplint.symbolic.dependence_query import formula_leaves, related_guards, with_leaves
from maplint.symbolic.formula import FALSE, TRUE, Formula, all_of

_CHECKS = (
    SharedVariables,
    SharedMemory,
    KnownAddresses,
    HiddenStates,
    PrivateCopies,
    LostValues,
    DataClauses,
    AsyncQueues,
)
_Found = dict[object, Violation]  # by the variable or the array


class Result(NamedTuple):
    violations: Sequence[Violation] = ()  # one for each variable or array, a proven one if there is any
    unchecked: Sequence[Unchecked] = ()


def check(model: Model, loop: Loop) -> Result:
    promise = next(filter(may_promise, loop.directives), None)

    def give_up(reason: str, help: str = "") -> Result:
        return Result((), [Unchecked(f"`#pragma {promise.title}`", promise.place, reason, help)] if promise else ())

    if not loop.reachable:
        return Result()
    if loop.irreducible:
        return give_up("a jump lands inside its loop", "move the label out of the loop")
    if not any(contracts(model, loop)):
        if clause := promise and unknown_depth(promise):
            return give_up(f"the number in its `{clause.name}` is not known", "define its macro with -D")
        if is_transformed(loop):
            return give_up("another pragma transforms its loop", "check the loop once without that pragma")
        return Result()
    search = _Search(model, loop)
    found = search.run(TRUE)
    is_open = search.gave_up
    kept = list(_allowed_by_callers(search, found)) if found else []
    places = {each.dependence.sink.place for each in found.values()}
    kept += (each for each in _through_overlapping_arguments(model, loop) if each.dependence.sink.place not in places)
    if is_open and not kept:
        return give_up("its subscripts or conditions are too complex to decide")
    summaries = map(search.calls.summaries.of_call, search.calls.calls(loop) if kept else ())
    guesses = tuple(guess for summary in summaries for guess in summary.guesses)
    return Result([each._replace(guesses=guesses) for each in kept])


class _Search:
    def __init__(self, model: Model, loop: Loop) -> None:
        self.model, self.loop, self.calls = model, loop, CallEffects(model)
        self.gave_up = False  # the solver left a question of the last run open
        self.reached = model.domains.of(loop.start.parent or loop.start, None)

    def run(self, premise: Formula) -> _Found:
        self.gave_up = False
        guards = related_guards(formula_leaves(premise), with_leaves(self.reached.conjuncts()))
        if self.reached is FALSE or not preconditions.is_possible(self.model.algebra, all_of((premise, *guards))):
            return {}
        found = self._find(premise, unseen_synchronize=False)
        calls = self.calls.calls(self.loop) if any(each.threads for each in found.values()) else ()
        unseen = tuple(dict.fromkeys(name for call in calls for name in self.calls.summaries.of_call(call).unseen))
        if not unseen:
            return found
        certain = self._find(premise, unseen_synchronize=True)
        if not found.keys() <= certain.keys():  # now it is worth looking for their bodies in other files
            for call in calls:
                Summaries(self.model.program, record=True).of_call(call)
        return {subject: certain.get(subject) or each._replace(unseen=unseen) for subject, each in found.items()}

    def _find(self, premise: Formula, unseen_synchronize: bool) -> _Found:
        model, found = self.model, _Found()
        for contract in self._contracts(premise):
            sharing = DataSharing(model, contract)
            for member in contract.loops:
                flow = LoopCarried(model, member)
                concurrency = Concurrency(
                    flow, contract, Synchronization(flow, contract, self.calls, unseen_synchronize)
                )
                for check in _CHECKS:
                    for subject, violation in check(flow, contract, sharing, concurrency).violations():
                        if subject not in found or _doubt(violation) < _doubt(found[subject]):
                            found[subject] = violation
                self.gave_up |= concurrency.carried.instances.gave_up
        told = {each.dependence.variable for each in found.values() if each.cause is not Cause.UNSET}
        return {
            subject: each
            for subject, each in found.items()
            if each.cause is not Cause.UNSET or each.dependence.variable not in told
        }

    def _contracts(self, premise: Formula) -> Iterator[Contract]:
        for contract in contracts(self.model, self.loop):
            condition = all_of((contract.condition, premise))
            runs = all(map(self.model.evolution.most_trips, contract.loops[-1].chain()))
            if runs and (premise is TRUE or preconditions.is_possible(self.model.algebra, condition)):
                yield contract._replace(condition=condition, in_call=premise is not TRUE)


def _doubt(violation: Violation) -> tuple[bool, bool]:
    return not violation.dependence.witness, bool(violation.conditions)


def _allowed_by_callers(search: _Search, found: _Found) -> Iterator[Violation]:
    """Each with a witness from a known call. A fix is kept as it was found, since it must hold for any caller."""
    model = search.model
    conditions = all_of((search.reached, *(each.condition for each in contracts(model, search.loop))))
    is_guarded = any(isinstance(atom.value, Parameter) for atom in formula_leaves(conditions))
    # A shared accumulator or temporary races whenever the loop runs, which is no reason to parse more files.
    other_files = is_guarded or any(each.cause is Cause.ELEMENTS for each in found.values())
    calls = arguments.known_calls(model.program, model.parts[0], other_files and not model.function.opencl)
    left, is_settled = dict(found), calls.complete
    for premise in dict.fromkeys(arguments.premise(model, each) for each in calls.contexts):
        allowed = found if premise is TRUE else search.run(premise) if left else {}
        is_settled &= not search.gave_up
        for subject in [each for each in left if each in allowed]:
            yield allowed[subject]._replace(fix=left.pop(subject).fix)
    callers = tuple(dict.fromkeys(each.caller for each in calls.contexts))
    yield from (each._replace(safe_callers=callers) for each in left.values() if not is_settled)


def _through_overlapping_arguments(model: Model, loop: Loop) -> Iterator[Violation]:
    """Those that arise when a caller in the unit passes one array for two parameters."""
    function, program, seen = model.parts[0], model.program, set()
    if not arguments.may_pass_one_object_twice(function):
        return
    for context in arguments.known_calls(program, function, other_files=False).contexts:
        exact = [each for each in context.overlaps if each.offset is not None]
        if not exact:
            continue
        aliases = {each.second: (each.first, each.offset or 0) for each in exact[::-1]}
        special = Model(lower(function, program.dialect, aliases=aliases), model.cpu, program=program)
        shared = arguments.shared_argument(model, context, exact[0])
        for twin in (each for each in special.function.loops if each.origin is loop.origin and each.reachable):
            search = _Search(special, twin)
            found = search.run(TRUE)
            allowed = search.run(arguments.premise(special, context)) if found else {}
            for violation in (allowed[subject] for subject in found if subject in allowed):
                if violation.dependence.sink.place not in seen:
                    seen.add(violation.dependence.sink.place)
                    yield violation._replace(fix=None, shared_argument=shared)
