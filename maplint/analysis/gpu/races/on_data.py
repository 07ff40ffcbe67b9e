"""What a race between work-items needs of the data: tests that pass, and subscripts that meet."""

from math import prod

from maplint.analysis.data_dependent import guards, subscripts
from maplint.analysis.data_dependent.guards import DataGuards
from maplint.analysis.data_dependent.inputs import unknowns
from maplint.analysis.data_dependent.subscripts import IndirectAccess, Repeats
from maplint.analysis.gpu.launch.launches import Launches
from maplint.analysis.model import Model, mention
from maplint.datatypes import Space
from maplint.facts import Condition
from maplint.ir.instructions import Load, Store
from maplint.symbolic.access import Access
from maplint.symbolic.formula import TRUE, Formula
from maplint.symbolic.polynomial import LOCAL_IDS, WORK_ITEMS, Atom, Form


def tests_passed(
    model: Model, data: DataGuards, both: tuple[Access, Access], tested: tuple[Formula, Formula], in_one_group: bool
) -> tuple[Condition, ...]:
    """None is needed for a switch in the kernel's input that the two share: the host sets it, like an argument."""
    assumed = [each for formula in tested for each in formula.literals() if data.is_free(each)]
    differing = LOCAL_IDS if in_one_group else WORK_ITEMS
    is_shared = not any(each.varies & differing or guards.compares_counter(each) for each in assumed)
    if is_shared and all(_is_input(model, atom) for atom in unknowns(each.poly for each in assumed)):
        return ()
    return (data.condition(*both),)


def _is_input(model: Model, atom: Atom) -> bool:
    load, origin = atom.value, model.evolution.aliases.origin
    if atom.form is not Form.LOAD or not isinstance(load, Load):
        return False
    written = (origin(each.address).roots for each in model.effects if isinstance(each, Store))
    return load.type.space in (Space.GLOBAL, Space.CONSTANT) and all(
        map(origin(load.address).roots.isdisjoint, written)
    )


def may_meet(first: Access, second: Access, space: Space) -> bool:
    """Whether the source suggests that two accesses touch one element, where data picks that of either.

    Data may well keep to another part of a buffer. But local memory is there to be shared, and so are atomic bins.
    """
    picked = [each for each in (first, second) if isinstance(each, IndirectAccess)]
    if len(picked) == 1:
        return space is Space.LOCAL or picked[0].reference.atomic
    return not picked or subscripts.is_one_element(first, second)


def subscripts_meet(model: Model, launches: Launches, first: Access, second: Access) -> Repeats | None:
    """For two accesses that `may_meet`, and that race if they do."""
    picked = [each for each in (first, second) if isinstance(each, IndirectAccess)]
    if len(picked) == 1:
        return Repeats((Condition(f"if the data points `{mention(picked[0].value).text}` there", is_usual=True),))
    store = next(each for each in picked if each.writes)
    always = launches.size_stated and model.domains.of(store.value.path, None) is TRUE
    is_plain = always and not any(each.reference.atomic for each in picked)
    return subscripts.repeats(model, store, WORK_ITEMS, prod(launches.typical.local) if is_plain else 0)
