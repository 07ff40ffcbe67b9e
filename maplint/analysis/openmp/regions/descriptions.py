"""A race in the user's terms."""

from maplint.analysis.access_paths import name_of
from maplint.analysis.descriptions import element_of
from maplint.analysis.model import mention
from maplint.analysis.naming import Names
from maplint.analysis.openmp.regions import hidden_state
from maplint.analysis.openmp.regions.conflicts import Conflict
from maplint.analysis.openmp.regions.constructs import TASKS, binding, innermost
from maplint.analysis.openmp.regions.tasks import parent
from maplint.analysis.openmp.regions.team_model import TeamModel
from maplint.analysis.witness_values import witness_values
from maplint.facts import Cure, ThreadRace
from maplint.symbolic.access import Access
from maplint.symbolic.algebra import Substitution, leaves
from maplint.symbolic.formula import TRUE
from maplint.symbolic.polynomial import Atom, Form, Poly, number


def describe(model: TeamModel, conflict: Conflict, cure: Cure) -> ThreadRace:
    first, second, interleaving, witness, conditions = conflict

    def chosen(atom: Atom) -> Poly | None:
        return number(witness.point.get(atom, int(atom.low))) if atom.form <= Form.QUERY else None

    element = element_of(model, first).at(Substitution(model.algebra, chosen))
    names = Names(model.evolution, [first.value, second.value])
    inputs = [each for each in leaves([first.address, second.address]) if each in witness.given]
    values = witness_values(model, names, witness.point, inputs, element.subscripts, lambda: TRUE)
    one, other = _agents(model, conflict)
    verbs = [_verb(each) for each in (first, second)]
    what = "the library's hidden state" if hidden_state.function_of(first) else f"`{element.printed(values)}`"
    given = f" (with {', '.join(values.given)})" if values.given else ""
    told = f"{one} {verbs[0]} {what} while {other} {verbs[1]} it{given}"
    earlier, later = sorted((first, second), key=lambda each: (each.value.index, each.writes))
    return ThreadRace(
        name_of(later) or mention(later.value).text,
        mention(earlier.value),
        mention(later.value),
        "tasks" if interleaving.task else "teams" if interleaving.fork.kind == "teams" else "threads",
        (interleaving.task or interleaving.fork).directive,
        told,
        conditions,
        cure,
    )


def _verb(access: Access) -> str:
    return "writes" if access.writes else "reads"


def _agents(model: TeamModel, conflict: Conflict) -> tuple[str, str]:
    interleaving, ends = conflict.interleaving, (conflict.first.value, conflict.second.value)
    if interleaving.task:
        return "a task", "its creator" if parent(ends[1]) is parent(interleaving.task.start) else "another task"
    noun = "team" if interleaving.fork.kind == "teams" else "thread"
    parts = [binding(each, interleaving.fork) for each in ends]
    if any(innermost(each, *TASKS) for each in ends) or any(each and each.kind != "masked" for each in parts):
        return f"one {noun}", "another"  # the runtime decides which
    own, values = model.id_in(interleaving.fork), model.instances(interleaving.moving)
    ids = (values.at(conflict.witness.point).poly(each).constant for each in (own, values.second.poly(own)))
    return f"{noun} {next(ids)}", f"{noun} {next(ids)}"
