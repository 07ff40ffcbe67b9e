"""Faults of a kernel that rest on a macro's `#ifndef` default, often a placeholder for what the host passes."""

from collections.abc import Iterable

from maplint.analysis.bounds.overruns import computed_from
from maplint.analysis.model import Model
from maplint.ir import paths
from maplint.ir.instructions import ObjectAddress
from maplint.source import Place
from maplint.symbolic.access import Access
from maplint.symbolic.polynomial import WORK_ITEMS


def condition(model: Model, access: Access, by_size: bool) -> str:
    """That the defaults stay, which give the size of the array or of the group and which nothing else follows.

    `by_size` says that the array's size makes the fault, and not only how much of it the group writes.
    """

    def defaults(places: Iterable[Place | None]) -> set[str]:
        return {
            name for place in places if place for part in model.parts for name in part.variability.defaults_in(place)
        }

    whole = access.base_value
    of_array = set[str]()
    if by_size and isinstance(whole, ObjectAddress):
        of_array.update(*(part.variability.declared_defaults(whole.variable.origin) for part in model.parts))
    of_group = defaults(each.place for each in model.parts[0].attributes if each.name == "reqd_work_group_size")
    sizes = of_array ^ of_group if access.offset.varies & WORK_ITEMS or not by_size else of_array - of_group
    starts = access.value.address, *(step.test for step in paths.steps(access.value.path, None) if step.test)
    behind = (each for start in starts for each in computed_from(start) if not isinstance(each, ObjectAddress))
    origins = {each.origin for each in behind if sizes and each.index >= 0}
    names = sorted(sizes - defaults(each.place for each in origins if each))
    listed = " and ".join(f"`{name}`" for name in names)
    return f"{listed} {'keep their defaults' if len(names) > 1 else 'keeps its default'}" if names else ""
