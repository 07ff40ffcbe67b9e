"""That two pointers do not overlap, in words."""

from collections.abc import Iterable

from maplint.analysis.dependence import Conflict
from maplint.analysis.model import mention
from maplint.symbolic.access import Access, base_of
from maplint.symbolic.poly import Form

_MOST_NAMED = 3  # pairs


def assumptions(conflicts: Iterable[Conflict]) -> list[str]:
    """One for each two pointers."""
    pairs = ((_name(each.source), _name(each.sink)) for each in conflicts)
    return [
        f"`{one}` and `{other}` do not overlap" if one != other else f"the rows of `{one}` do not overlap"
        for one, other in {frozenset(pair): pair for pair in pairs}.values()
    ]


def summary(conflicts: list[Conflict]) -> list[str]:
    """The same, or one for all where they are many. The sources must be stores."""
    if len(each := assumptions(conflicts)) <= _MOST_NAMED:
        return each
    written = ", ".join(sorted({f"`{_name(conflict.source)}`" for conflict in conflicts}))
    return [f"what the nest writes through {written} overlaps nothing else that it uses"]


def _name(access: Access) -> str | None:
    """`image->rows` for `image->rows[y][x]`."""
    base, variable = access.base, access.reference.variable
    while base and base.form is Form.LOAD and base.value:
        if base.value.data.field and not base.value.data.subscripted:
            text = mention(base.value).text
            return text if base.value.data.variable == variable else variable
        base = base_of(base.args[0])
    return variable
