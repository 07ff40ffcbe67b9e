"""Why a value differs between work-items: the way to it from an id."""

from collections.abc import Callable

from maplint.analysis.model import Model
from maplint.analysis.uniformity import Uniformity
from maplint.datatypes import Space
from maplint.facts import Step
from maplint.ir.nodes import Op, Value
from maplint.symbolic.poly import LOCAL_IDS, Form

_SOURCES = (Op.QUERY, Op.CALL, Op.COLLECTIVE, Op.UNKNOWN)


def _search(
    uniformity: Uniformity, start: Value, found: Callable[[Value], bool], follow: Callable[[Value], bool]
) -> list[Value]:
    """The shortest way from a value of the kind sought to this one, or none."""
    leads: dict[Value, Value | None] = {start: None}
    for value in (queue := [start]):
        if found(value):
            way = [value]
            while later := leads[way[-1]]:
                way.append(later)
            return way
        for cause in uniformity.causes(value) if follow(value) else ():
            if cause not in leads:
                leads[cause] = value
                queue.append(cause)
    return []


def _is_source(value: Value) -> bool:
    return value.op in _SOURCES or (value.op is Op.LOAD and (value.data.atomic or value.type.volatile))


def chain(uniformity: Uniformity, value: Value) -> tuple[Step, ...]:
    if not uniformity.of(value) & LOCAL_IDS:
        return ()
    way, steps = _search(uniformity, value, _is_source, lambda each: True), []
    for cause, each in zip([None, *way], way, strict=False):
        shown = cause if each.op in (Op.SELECT, Op.MERGE, Op.EXIT) else each
        if shown and shown.origin and (reason := _reason(each, cause)):
            steps.append(Step(shown.origin.place, reason))
    return tuple(steps)


def _reason(value: Value, cause: Value | None) -> str | None:
    match value.op:
        case Op.QUERY:
            return f"`{value.origin.text}` differs between work-items"
        case Op.CALL | Op.COLLECTIVE:
            return f"`{value.data.name}` may give each work-item its own result"
        case Op.LOAD if cause is None:
            return f"`{value.origin.text}` may see the other work-items' writes"
        case Op.LOAD:
            own = "an address that differs" if cause is value.args[1] else "private memory whose content differs"
            return f"`{value.origin.text}` is read from {own}"
        case Op.ASSIGN:
            return f"`{value.data.name}` gets that value"
        case Op.SELECT | Op.MERGE if cause not in value.args[value.op is Op.SELECT :]:
            return "work-items go different ways at this test, and come back with different values"
        case Op.EXIT if cause is not value.args[0]:
            return "work-items leave the loop by this test at different times"
    return None


def follows_from_input(model: Model, uniformity: Uniformity, test: Value) -> Value | None:
    """A load of the kernel's input, at an address that surely differs between work-items, that a test follows from."""
    evolution = model.evolution

    def is_input(value: Value) -> bool:
        if value.op is Op.IMAGE:
            return True
        if value.op is not Op.LOAD or _is_source(value) or not uniformity.of(value.args[1]) & LOCAL_IDS:
            return False
        atoms = model.access(value).address.atoms()
        direct = any(atom.varies & LOCAL_IDS and atom.form in (Form.QUERY, Form.LOAD) for atom in atoms)
        return direct and value.type.space in (Space.GLOBAL, Space.CONSTANT)

    def follow(value: Value) -> bool:
        shared = value.op is Op.LOAD and value.type.space is Space.LOCAL  # which others may have made all alike
        return not (_is_source(value) or shared) and bool(evolution.poly(value).varies & LOCAL_IDS)

    way = _search(uniformity, test, is_input, follow)
    return way[0] if way else None
