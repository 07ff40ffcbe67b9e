"""Whether a variable is live after a loop, in this build or in another."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from maplint.analysis import variable_uses
from maplint.analysis.model import Model, per_model
from maplint.analysis.openmp.contracts import directives_of
from maplint.directives import EVALUATED_CLAUSES
from maplint.frontend import syntax
from maplint.frontend.syntax import Kind, Node
from maplint.ir.instructions import Assign, Join
from maplint.ir.nodes import Loop, Value, Variable
from maplint.source.lexer import token_texts
from maplint.traversal import reachable


def is_read_after(model: Model, loop: Loop, variable: Variable) -> bool:
    if any(each.origin is variable.origin for each in variable_uses.declared([loop.origin])):
        return False
    if model.function.irregular and not loop.context.via:
        return _is_in_later_clause(model, loop, variable.name) or may_be_read_after(model, loop, variable)
    if _is_read_after(model, loop, variable):
        return True
    merged = model.all_builds.loop(loop)
    return merged is not None and merged is not loop and _is_read_after(model.all_builds.model, merged, variable)


def _is_read_after(model: Model, loop: Loop, variable: Variable) -> bool:
    function = model.function
    if function.irregular or _is_in_later_clause(model, loop, variable.name):
        return True
    assignments = (value for value in model.values(loop) if isinstance(value, Assign))
    held: set[Value] = {value for value in assignments if value.variable.origin is variable.origin}
    users, read = _joins_of_values(model), _read_values(model)
    inside = reachable(held, lambda value: filter(loop.holds, users.get(value, ())))
    leaving = (join for value in inside for join in users.get(value, ()) if not loop.holds(join))
    return not read.isdisjoint(reachable(leaving, lambda value: () if value in read else users.get(value, ())))


@per_model
def _joins_of_values(model: Model) -> Mapping[Value, Sequence[Value]]:
    """For each value, the joins that have it as an input."""
    users = defaultdict[Value, list[Value]](list)
    for join in (each for each in model.function.values if isinstance(each, Join)):
        for value in join.inputs:
            users[value].append(join)
    return users


@per_model
def _read_values(model: Model) -> set[Value]:
    return {read.value for read in model.function.reads}


def may_be_read_after(model: Model, loop: Loop, variable: Variable) -> bool:
    """By the syntax alone. That sees past a `private` clause, which a build may ignore, and past any jump."""
    builds = model.parts[0].variability
    body, statement = builds.body, builds.counterpart(loop.origin)
    if body.jumps or model.function.irregular:
        outside = set(variable_uses.walk([body.block])) - set(variable_uses.walk([statement]))
        read = {node.value for node in outside if node.kind is Kind.VARIABLE} | variable_uses.read_first([statement])
    else:
        read = read_after(body.block, statement) or set()
    return any(each.origin is variable.origin for each in read)


def read_after(node: Node, statement: Node) -> set[syntax.Variable] | None:
    """What the rest of a node may read before assigning it, once a statement in it has run. None if it is not in it."""
    if node is statement:
        return set()
    for at, child in enumerate(node.children):
        if (read := read_after(child, statement)) is not None:
            rest = node.children[at + 1 :] if node.kind is Kind.BLOCK else ()
            parts = [[part] for part in node.children[1:]] if node.kind is Kind.LOOP else [rest]
            return read.union(*map(variable_uses.read_first, parts))
    return None


def _is_in_later_clause(model: Model, loop: Loop, name: str) -> bool:
    """As in `num_threads(n)`, which is text and leaves no read."""
    if not any(part.body and part.body.directives for part in model.parts):
        return False
    contexts = {each.context for each in model.function.values[loop.chain()[0].first :]}
    directives = {each for context in contexts for each in directives_of(context)}
    items = (item for each in directives for clause in each.named(*EVALUATED_CLAUSES) for item in clause.items)
    return any(name in token_texts(item) for item in items)
