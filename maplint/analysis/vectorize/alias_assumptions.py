"""The text of the assumption that two pointers do not overlap."""

from collections.abc import Iterable
from typing import TypeGuard

from maplint.analysis.dependence.memory import Conflict
from maplint.analysis.model import mention
from maplint.ir.instructions import Load
from maplint.ir.nodes import Value
from maplint.symbolic.access import Access, base_of
from maplint.symbolic.polynomial import Form

_MAX_NAMED = 3  # pairs


def assumptions(conflicts: Iterable[Conflict]) -> list[str]:
    """One for each pair of pointers."""
    by_names = {frozenset((array_name(each.source), array_name(each.sink))): each for each in conflicts}
    return list(map(_apart, by_names.values()))


def summary(conflicts: list[Conflict]) -> list[str]:
    """As `assumptions`, but one for all if they are many or use a callee's names. The sources must be stores."""
    if any(end.value.context.via for each in conflicts for end in (each.source, each.sink)):
        return ["what the nest writes through one pointer overlaps nothing that it uses through another"]
    if len(each := assumptions(conflicts)) <= _MAX_NAMED:
        return each
    written = ", ".join(sorted({f"`{array_name(conflict.source)}`" for conflict in conflicts}))
    return [f"what the nest writes through {written} overlaps nothing else that it uses"]


def _apart(conflict: Conflict) -> str:
    one, other = array_name(conflict.source), array_name(conflict.sink)
    if one != other:
        return f"`{one}` and `{other}` do not overlap"
    pointers = (each.base_value for each in (conflict.source, conflict.sink))
    if all(isinstance(each, Load) and not _is_member(each) for each in pointers):
        return f"the rows of `{one}` do not overlap"
    return f"the pointers reached through `{one}` do not overlap"


def _is_member(pointer: Value) -> TypeGuard[Load]:
    return isinstance(pointer, Load) and pointer.reference.field is not None


def array_name(access: Access) -> str | None:
    """`image->rows` for `image->rows[y][x]`."""
    base, variable = access.base, access.reference.variable
    while base and base.form is Form.LOAD and base.value:
        if _is_member(base.value) and not base.value.reference.subscripted:
            return mention(base.value).text if base.value.reference.variable == variable else variable
        base = base_of(base.args[0])
    return variable
