"""Variables that inner loops build up, and that can live all along in the element to which they are stored.

    s = 0; for (k...) s += a[k][j]; c[j] = s;    becomes    c[j] = 0; for (k...) c[j] += a[k][j];

The element must have the variable's type, so that each step rounds as before, and nothing else may touch it meanwhile.
"""

from dataclasses import dataclass

from maplint.analysis.band import Band
from maplint.analysis.scalars import tests_on
from maplint.ir.nodes import Loop, Op, Value, Variable
from maplint.symbolic.access import Access

_PASSING = frozenset((Op.SELECT, Op.MERGE, Op.CARRIED, Op.EXIT))


@dataclass(frozen=True, slots=True)
class Accumulator:
    variable: Variable
    first: Value  # the assignment that starts it
    last: Value  # the store, or a later use
    store: Access
    depth: int  # in the band, of the loop that holds these


def find(band: Band, variable: Variable) -> Accumulator | None:
    start = _start(band, variable)
    if not start or not start.loop:
        return None
    level, depth = start.loop, band.depth(start)
    held, derived = _follow(band, level, start)
    uses = [
        value
        for value in band.model.values(level)
        if (value in derived and value.op not in _PASSING) or not held.isdisjoint(tests_on(value.path, level.start))
    ]
    if any(band.piece(use) and band.depth(use) != depth for use in uses):
        return None  # between two inner loops, which would have to keep in step
    for store in (use for use in uses if use.op is Op.STORE and band.piece(use) > 0 and use.path is level.body):
        late = [use for use in uses if use.index > store.index and not held.isdisjoint(_inputs(use, level))]
        found = Accumulator(variable, start, late[-1] if late else store, band.model.access(store), depth)
        copied = store.args[3] in held and not any(each.index > store.index for each in held if each.op is Op.ASSIGN)
        if store.args[1] not in derived and (copied or not late) and _is_free(band, found):
            return found
    return None


def _inputs(value: Value, level: Loop) -> tuple[Value, ...]:
    return (*value.args, *tests_on(value.path, level.start))


def _start(band: Band, variable: Variable) -> Value | None:
    """The last assignment on the way to the innermost loop that does not build on an earlier one."""
    start, derived = None, set[Value]()
    for value in band.model.function.values[band.loops[0].first : band.loops[-1].first]:
        if value.op is Op.ASSIGN and value.data is variable and value not in derived:
            level = band.loops[band.depth(value)]
            if value.path is level.body:
                start, (_, derived) = value, _follow(band, level, value)
    return start


def _follow(band: Band, level: Loop, start: Value) -> tuple[set[Value], set[Value]]:
    """What the variable holds from its start on, and all that is worked out from that, in one iteration of a loop."""
    users = band.top.scalars.users
    held, derived = {start}, {start}
    for value in (queue := [start]):
        for user in users.get(value, ()):
            if not level.holds(user) or user in level.carried:
                continue
            chosen = user.op in _PASSING and value in held and value in user.args[user.op is Op.SELECT :]
            holds = chosen or (user.op is Op.ASSIGN and user.data is start.data)
            if user not in derived or (holds and user not in held):
                derived.add(user)
                held.update([user] * holds)
                queue.append(user)
    return held, derived


def _is_free(band: Band, accumulator: Accumulator) -> bool:
    """Whether the element is fit for the variable, and is left alone for as long as it stands in."""
    store, reference = accumulator.store, accumulator.store.reference
    if reference.type.name != accumulator.variable.type.name or not reference.listed or store.value.context.via:
        return False
    if reference.field and reference.field.bit_field:
        return False
    meanwhile = range(accumulator.first.index, accumulator.last.index)
    return not band.meets_in_other_iterations(store) and not any(
        rival.value.index in meanwhile for rival in band.met_in_own_iteration(store)
    )
