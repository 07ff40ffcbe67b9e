"""Loops whose vectorization is legal and pays, and that a flag or an edit would get a compiler to vectorize."""

from maplint.analysis.vectorize.iteration import Iteration
from maplint.facts import MissedVectorization, Refusal


def find(iteration: Iteration) -> MissedVectorization | None:
    model, refusals = iteration.model, list[Refusal]()
    if model.function.optimization.level in (None, "3", "fast") and not iteration.refusals.may_be_any():
        return None
    for compiler in model.function.optimization.compilers:
        own = iteration.refusals.of(compiler, iteration.computed)
        refusals += own if all(each.flags for each in own) else ()  # to lift one is no use while another stays
    if not refusals or not iteration.moving.issuperset(iteration.computed):
        return None  # an invariant call wants hoisting
    reloads = (each.other.place for each in iteration.view.overlaps)
    addresses = {each.origin.place for each in model.effects_in(iteration.loop) if iteration.is_address(each)}
    if any(each.bound for each in iteration.view.overlaps) or not addresses.isdisjoint(reloads):
        return None
    if not (vector := iteration.vector()):
        return None
    return MissedVectorization(tuple(refusals), iteration.between(iteration.scalar(), vector))
