"""Loops whose vectorization is legal and pays, and that a flag or an edit would get a compiler to vectorize."""

from math import sqrt

from maplint.analysis.vectorize.iteration import Iteration
from maplint.facts import MissedVectorization, Refusal
from maplint.results import Remark


def find(iteration: Iteration, remark: Remark | None) -> MissedVectorization | None:
    """`remark` is a compiler's word that it left the loop scalar. Then there may be no known refusal."""
    model, refusals, is_unexplained = iteration.model, list[Refusal](), False
    if not remark and model.function.optimization.level in (None, "3", "fast") and not iteration.refusals.may_be_any():
        return None
    if not iteration.moving.issuperset(iteration.computed):
        return None  # an invariant call wants hoisting
    if not iteration.is_regular() or not iteration.is_legal:
        return None
    for compiler in [remark.compiler] if remark else model.function.optimization.compilers:
        own = list(iteration.refusals.of(compiler, iteration.computed))
        is_unexplained = bool(remark) and not own
        refusals += own if all(each.flags for each in own) else ()  # to lift one is no use while another stays
    if not (refusals or is_unexplained):
        return None
    reloads = (each.other.place for each in iteration.view.overlaps)
    addresses = {each.origin.place for each in model.effects_in(iteration.loop) if iteration.is_address(each)}
    if any(each.bound for each in iteration.view.overlaps) or not addresses.isdisjoint(reloads):
        return None
    if not (vector := iteration.vector()):
        return None
    if is_unexplained and (cost := iteration.view.cost):
        # Plain arithmetic gains most in the first-level cache and little beyond it, so take the middle.
        vector = min(vector, sqrt(vector * cost.vector_total / cost.trip_count))
    return MissedVectorization(tuple(refusals), iteration.between(iteration.scalar(), vector))
