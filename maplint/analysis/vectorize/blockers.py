"""What keeps a loop from vectorizing whatever its dependences are: calls, exits, changing bounds, volatile accesses."""

from collections.abc import Iterator
from math import inf

from maplint.analysis.expression_filters import is_scan
from maplint.analysis.model import Model, callee_name, mention
from maplint.datatypes import Sort
from maplint.facts import Mention, Obstacle, ObstacleKind
from maplint.ir import paths
from maplint.ir.instructions import Call, CallSite, Load, Store
from maplint.ir.nodes import Effect, Loop, Path
from maplint.symbolic.algebra import leaves
from maplint.symbolic.dependence_query import formula_leaves
from maplint.symbolic.formula import Formula, Shape
from maplint.symbolic.polynomial import Atom, Form, bit

_WIDEST_MOVE = 64  # bytes: a longer `memcpy` stays a call


def obstacles(model: Model, loop: Loop) -> list[Obstacle]:
    found: dict[str, Obstacle] = {}
    for value in model.effects_in(loop):
        if isinstance(value, CallSite):
            found.setdefault(value.callee.name, _call(model, loop, value))
        elif value.reference.type.volatile or value.reference.atomic:
            found.setdefault("volatile", Obstacle(ObstacleKind.VOLATILE, mention(value), value.reference.variable))
        elif value.reference.type.sort is Sort.OTHER and _is_long(model, value):
            name = callee_name(value) or "memcpy"  # which is what a compiler makes of a large copy
            found.setdefault(name, Obstacle(ObstacleKind.CALL, mention(value), name))
    if loop.irreducible:
        return [*found.values(), Obstacle(ObstacleKind.JUMP, _head(loop))]
    return [*found.values(), *_exits(model, loop)]


def _is_long(model: Model, move: Load | Store) -> bool:
    return (model.access(move).nominal(model.algebra).size.number or inf) > _WIDEST_MOVE


def _head(loop: Loop) -> Mention:
    return Mention(loop.origin.head, loop.keyword)


def _call(model: Model, loop: Loop, call: CallSite) -> Obstacle:
    if not isinstance(call, Call) or not call.callee.external:
        return Obstacle(ObstacleKind.CALL, mention(call), call.callee.name)
    arguments = call.arguments[call.callee.indirect :]
    moves = any(model.evolution.poly(each).varies & bit(loop) for each in arguments)
    numeric = all(each.type.sort is not Sort.POINTER for each in (call, *arguments))
    repeats = not moves and not is_scan(call) and (call.callee.effect is Effect.READS or call.path is loop.start)
    elementwise = moves and numeric and call.callee.effect is Effect.ANYTHING
    return Obstacle(ObstacleKind.CALL, mention(call), call.callee.name, invariant=repeats, elementwise=elementwise)


def _is_numeric(loop: Loop, test: Formula) -> bool:
    """Whether a test reads consecutive numbers, and not characters, pointers or a table."""
    loads = (atom for atom in formula_leaves(test) if atom.form is Form.LOAD)
    return all(
        atom.value
        and not atom.pointer
        and atom.value.type.size != 1
        and atom.args[0].part(bit(loop)).content == atom.value.type.size
        for atom in loads
        if atom.varies & bit(loop)
    )


def _exits(model: Model, loop: Loop) -> Iterator[Obstacle]:
    counting = model.evolution.counting(loop)
    if not counting.limits and not counting.other and loop.back:
        yield Obstacle(ObstacleKind.EXIT, _head(loop))
    for step, test in counting.other:
        ways = zip(loop.exits, loop.exit_origins, strict=True)
        jump = next((origin for way, origin in ways if _branches_off(way, step)), None)
        bound = changing_bound(model, loop, test)
        if jump:
            yield Obstacle(ObstacleKind.EXIT, Mention(jump.place, jump.text), jumps=_is_numeric(loop, test))
        elif any(atom.obscure & bit(loop) for atom in formula_leaves(test)):
            continue  # a call changes the test, and is listed already
        elif bound and bound.form is Form.RECURRENCE and bound.phi.origin:
            yield Obstacle(ObstacleKind.BOUND, mention(bound.phi), bound.phi.variable.name)
        elif bound and isinstance(bound.value, Load):
            yield Obstacle(ObstacleKind.BOUND, mention(bound.value), bound.value.reference.variable)
        else:
            yield Obstacle(ObstacleKind.EXIT, mention(step.test) if step.test and step.test.origin else _head(loop))


def _branches_off(way: Path, step: Path) -> bool:
    return bool(step.parent and paths.extends(way, step.parent) and not paths.extends(way, step))


def changing_bound(model: Model, loop: Loop, test: Formula) -> Atom | None:
    """The variable or the memory location that a test compares a counter with, if the loop may change it."""
    axis = model.evolution.axis(loop)
    if test.shape is not Shape.AT_LEAST_ZERO or (axis,) not in test.poly.terms:
        return None
    moving = [atom for atom in leaves([test.poly]) if atom.varies & bit(loop) and atom is not axis]
    if len(moving) != 1:
        return None
    atom = moving[0]
    in_one_place = atom.form is Form.LOAD and not any(
        each.form is Form.AXIS for each in atom.args[0].part(bit(loop)).atoms()
    )
    return atom if atom.form is Form.RECURRENCE or in_one_place else None
