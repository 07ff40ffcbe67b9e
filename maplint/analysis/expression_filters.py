"""Cheap tests for whether the transformations of single expressions may find anything."""

from collections.abc import Callable, Iterable, Iterator

from maplint.analysis.model import Model
from maplint.datatypes import Sort
from maplint.ir.instructions import Call, Cast, Load, PureCall, Store
from maplint.ir.nodes import Effect, Loop, Value
from maplint.symbolic.polynomial import bit


def is_scan(value: Value) -> bool:
    """A call of a library function that only reads through its arguments, such as `strlen`."""
    known = value.callee.library if isinstance(value, Call) and value.callee.effect is Effect.READS else None
    return bool(known and known.reads and known.cost == "call" and not known.variadic)


def has_doubles(values: Iterable[Value]) -> bool:
    """Whether a `float` is converted to `double`."""
    casts = ((each.source.type, each.type) for each in values if isinstance(each, Cast))
    return any(old.sort is new.sort is Sort.FLOAT and (old.size, new.size) == (4, 8) for old, new in casts)


def may_have_invariants(model: Model, loop: Loop, is_innermost: Callable[[], bool]) -> bool:
    """A scan of a string is quadratic in any loop. The rest matters only in an innermost one."""

    def is_steady(value: Value, within: Loop = loop) -> bool:
        return not model.evolution.poly(value).varies & bit(within)

    scans = filter(is_scan, model.effects_in(loop)) if loop.calls else ()
    if any(each.loop is loop and all(map(is_steady, each.data_operands)) for each in scans):
        return loop.reachable and not model.is_short(loop)
    if loop.has_many_calls_or_exits or not is_innermost():
        return False
    calls = (each for each in model.values(loop) if isinstance(each, PureCall) and each.library.cost != "instruction")
    if any(is_steady(each) or (loop.parent and is_steady(each, loop.parent)) for each in calls):
        return True
    stores = [each for each in model.effects_in(loop) if isinstance(each, Store)]
    if loop.calls or len(loop.exits) != 1 or not stores:
        return False
    loads = (each for each in fixed_loads(model, loop) if each.type.sort in (Sort.POINTER, Sort.INTEGER))
    unmoved = (each for each in loads if not each.reference.subscripted or each.type.sort is Sort.POINTER)
    may_share = model.evolution.aliases.may_share
    return any(any(may_share(store, each, loop) for store in stores) and is_steady(each) for each in unmoved)


def fixed_loads(model: Model, loop: Loop) -> Iterator[Load]:
    """Those whose address does not change in a loop."""
    fixed = (each.value for each in model.accesses(loop) if not each.address.varies & bit(loop))
    return (each for each in fixed if isinstance(each, Load))
