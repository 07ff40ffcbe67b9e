"""Why a value differs between work-items: the chain of values that leads to it from an id."""

from collections.abc import Callable, Iterable

from maplint.analysis.gpu.uniformity.propagation import Uniformity, is_source
from maplint.facts import Step
from maplint.ir.instructions import Assign, Call, ExitPhi, GroupCall, LaunchQuery, Load, Phi, Select
from maplint.ir.nodes import Value
from maplint.symbolic.polynomial import LOCAL_IDS


def search(start: Value, found: Callable[[Value], bool], causes: Callable[[Value], Iterable[Value]]) -> list[Value]:
    """The shortest chain of causes from a value that is `found` to `start`. It is empty if there is none."""
    leads: dict[Value, Value | None] = {start: None}
    for value in (queue := [start]):
        if found(value):
            way = [value]
            while later := leads[way[-1]]:
                way.append(later)
            return way
        for cause in causes(value):
            if cause not in leads:
                leads[cause] = value
                queue.append(cause)
    return []


def chain(uniformity: Uniformity, value: Value) -> tuple[Step, ...]:
    if not uniformity.of(value) & LOCAL_IDS:
        return ()
    way, steps = [value], list[Step]()
    while earlier := uniformity.nearest_cause(way[-1]):
        way.append(earlier)
    way = way[::-1] if is_source(way[-1]) else []
    for cause, each in zip([None, *way], way, strict=False):
        shown = cause if isinstance(each, (Select, Phi, ExitPhi)) else each
        if shown and shown.origin and (reason := _reason(each, cause)):
            if steps and steps[-1].reason == reason:  # of `s += a; s += b;`, the last is enough
                steps.pop()
            steps.append(Step(shown.origin.place, reason))
    return tuple(steps)


def _reason(value: Value, cause: Value | None) -> str | None:
    match value:
        case LaunchQuery():
            return f"`{value.origin.text}` differs between work-items"
        case Call() | GroupCall():
            return f"`{value.callee.name}` may give each work-item its own result"
        case Load() if cause is None:
            return f"`{value.origin.text}` may see the other work-items' writes"
        case Load():
            own = "an address that differs" if cause is value.address else "private memory whose content differs"
            return f"`{value.origin.text}` is read from {own}"
        case Assign():
            return f"`{value.variable.name}` gets that value"
        case Select() | Phi() if cause not in value.inputs:
            return "work-items diverge at this test, and reconverge with different values"
        case ExitPhi() if cause is not value.source:
            return "work-items leave the loop by this test at different times"
    return None
