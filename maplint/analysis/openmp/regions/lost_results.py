"""Results that a region or a task leaves in its copies, and copies that it reads unset. Loops have their own check."""

from collections.abc import Callable, Iterator
from functools import cache

from maplint.analysis import variable_uses
from maplint.analysis.openmp import copy_uses
from maplint.analysis.openmp.contracts import listed
from maplint.analysis.openmp.regions.constructs import FORKS, LOOPS, Construct, around, leaves_of
from maplint.analysis.openmp.regions.team_model import TeamModel
from maplint.facts import CopyFault, Mention
from maplint.frontend.syntax import Kind, Node, Variable


def find(model: TeamModel) -> Iterator[CopyFault]:
    function, declared_in = model.parts[0], cache(lambda construct: variable_uses.declared([construct.node]))
    for each in model.constructs:
        directive, node = each.directive, each.node
        if each.kind not in (*FORKS, "task") or each.orphaned or each.start.context.via or "target" in directive.words:
            continue
        copied = listed(directive, "private", "firstprivate")
        if not copied and each.kind != "task":
            continue
        in_loops = variable_uses.mentioned(filter(_is_loop, variable_uses.walk([node])))
        outer = variable_uses.mentioned([node]) - declared_in(each) - in_loops
        for variable in sorted(outer, key=lambda each: each.name):
            name = variable.name
            if name in listed(directive, "lastprivate") or not (
                name in copied or _is_copied_by_default(each, variable, declared_in)
            ):
                continue
            if found := copy_uses.discarded(function, node, variable):
                yield CopyFault(name, Mention(found.write.place, name), directive, False, (found.condition,))
            elif name in listed(directive, "private") and not copy_uses.may_set(node, name):
                read = next((read for read, always in copy_uses.reads(node, name, updates=False) if always), None)
                if read and not any(name in other.names for other in function.variability.conditionals):
                    yield CopyFault(name, Mention(read.place, name), directive, True, ())


def _is_loop(node: Node) -> bool:
    return node.kind is Kind.PRAGMA and not set(leaves_of(node.value, "")).isdisjoint(LOOPS)


def _is_copied_by_default(
    task: Construct, variable: Variable, declared_in: Callable[[Construct], set[Variable]]
) -> bool:
    """A task copies a variable that its team does not share."""
    if task.kind != "task" or task.directive.named("default"):
        return False
    if variable.name in listed(task.directive, "shared", "in_reduction"):
        return False
    return all(each.orphaned or variable in declared_in(each) for each in around(task.start, *FORKS)[-1:])
