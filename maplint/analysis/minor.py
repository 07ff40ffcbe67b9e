"""Loops that look busy, but are not where a program's time goes."""

from maplint.analysis.model import Model
from maplint.analysis.naming import counter_of
from maplint.ir.nodes import Effect, Loop, Op, unnamed

_MANY_CALLEES = 5


def is_minor(model: Model, loop: Loop) -> bool:
    return not loop.directives and (_is_one_step_of_many(model, loop) or _is_remainder(model, loop))


def _is_one_step_of_many(model: Model, loop: Loop) -> bool:
    """Whether it stands among calls of many functions elsewhere, which do the work."""
    around = model.effects_in(loop.parent) if loop.parent else model.effects
    callees = {each.data for each in around if each.op is Op.CALL and each.data.effect is Effect.ANYTHING}
    return len(callees) >= _MANY_CALLEES


def _is_remainder(model: Model, loop: Loop) -> bool:
    """Whether its counter goes on from where an unrolled or a vector loop has left it."""
    resumes = any(phi.data and unnamed(phi.args[0]).op is Op.EXIT for phi in loop.carried)
    counter = counter_of(model.evolution, loop) if resumes else None
    start = unnamed(counter.args[0]) if counter else None
    if not counter or not start or start.op is not Op.EXIT:
        return False
    earlier = (phi for phi in start.data.leaves.carried if phi.data is counter.data)
    steps = [model.evolution.induction_step(phi) for phi in (counter, *earlier)]
    mine, *theirs = (abs(step.number or 0) if step else 0 for step in steps)
    return any(each > mine > 0 for each in theirs)
