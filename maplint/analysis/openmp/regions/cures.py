"""What would end a race, and whether one edit can do it."""

from collections.abc import Iterable

from maplint.analysis import liveness, variable_uses
from maplint.analysis.openmp.data_sharing import variable_of
from maplint.analysis.openmp.regions.conflicts import Conflict
from maplint.analysis.openmp.regions.constructs import TASKS, Construct, around, binding
from maplint.analysis.openmp.regions.interleavings import loops_in
from maplint.analysis.openmp.regions.ordering import Ordering
from maplint.analysis.openmp.regions.tasks import parent
from maplint.analysis.openmp.regions.team_model import TeamModel
from maplint.datatypes import Sort
from maplint.facts import Cure, Remedy
from maplint.frontend.syntax import Body, Kind, Node
from maplint.ir.instructions import MemoryAccess
from maplint.ir.nodes import Value
from maplint.source import Place
from maplint.source.lexer import token_texts
from maplint.symbolic.access import Access
from maplint.symbolic.algebra import leaves
from maplint.symbolic.polynomial import WORK_ITEMS, Form, bit

_WAITING = ("for", "sections", "single")
_ATOMIC_OPERATORS = ("+", "-", "*", "/", "&", "|", "^", "<<", ">>")


def cure(model: TeamModel, ordering: Ordering, conflict: Conflict, family: list[Access]) -> Cure:
    found = _cure(model, ordering, conflict, family)
    if (found.directive or found.statement) and model.parts[0].variability.conditionals:
        return found._replace(assumes=(*found.assumes, "the code that other builds compile here needs nothing else"))
    return found


def _cure(model: TeamModel, ordering: Ordering, conflict: Conflict, family: list[Access]) -> Cure:
    first, second, interleaving = conflict.first.value, conflict.second.value, conflict.interleaving
    fork, is_one_statement = interleaving.fork, first.context.statement is second.context.statement
    body = model.parts[0].body
    assert body
    is_guarded = any(ordering.is_guarded(each, fork) and not _is_by_runtime(each) for each in (first, second))
    if not interleaving.task and (private := _private(model, body, conflict, family)):
        return private
    if interleaving.task and not is_one_statement:
        return _of_tasks(body, interleaving.task, first, second)
    parts = binding(first, fork), binding(second, fork)
    unwaited = [each for each in model.constructs if each.kind in _WAITING and each.directive.named("nowait")]
    unwaited = [each for each in unwaited if each.holds(first) or first.origin in variable_uses.walk([each.node])]
    if unwaited and not interleaving.task and (interleaving.next_iteration or not unwaited[0].holds(second)):
        is_own = not unwaited[0].start.context.via
        return Cure(Remedy.DROP_NOWAIT, unwaited[0].directive if is_own else None)
    if is_guarded and (fork.kind != "teams" or not is_one_statement):
        return Cure(Remedy.ONE_GUARD)
    if (is_one_statement and not interleaving.next_iteration) or interleaving.task:
        return _of_statement(model, conflict)
    if fork.kind == "teams" or all(each and each.kind == "section" for each in parts):
        return Cure(Remedy.SPLIT)
    return Cure(Remedy.BARRIER, statement=None if body.jumps else _between(fork.node.children, first, second))


def _is_by_runtime(access: MemoryAccess) -> bool:
    """Whether it is made for a `reduction` or a `lastprivate` clause."""
    return access.reference.atomic and access.origin.kind is Kind.VARIABLE and not access.reference.type.atomic


def _private(model: TeamModel, body: Body, conflict: Conflict, family: list[Access]) -> Cure | None:
    """For a scalar that each thread assigns before it reads it."""
    fork, variable = conflict.interleaving.fork, variable_of(conflict.second)
    if not variable or not conflict.second.is_variable or variable.type.sort is Sort.RECORD or fork.orphaned:
        return None
    declared = variable.origin.value
    is_read = any(not each.writes for each in family)
    if not is_read or declared in variable_uses.read_first([fork.node]):
        return None
    if declared not in variable_uses.mentioned([fork.node]) - variable_uses.declared([fork.node]):
        return None
    is_dead = not (variable.static or declared.address_taken or body.jumps)
    is_dead = is_dead and declared not in (liveness.read_after(body.block, fork.node) or ())
    assumes = () if is_dead else (f"nothing outside the region needs the value that it gives `{variable.name}`",)
    directives = (each.directive for each in model.constructs if each is fork or fork.holds(each.start))
    clauses = (each for one in directives for each in one.clauses if each.name != "shared" or one is not fork.directive)
    is_listed = any(variable.name in token_texts(item) for each in clauses for item in each.items)
    has_tasks = any(around(each.value, *TASKS) for each in family)
    return Cure(Remedy.PRIVATE, None if is_listed or has_tasks else fork.directive, assumes=assumes)


def _of_tasks(body: Body, task: Construct, first: Value, second: Value) -> Cure:
    if parent(first) is not task:
        return Cure(Remedy.TASKGROUP)
    if parent(second) is not parent(task.start):
        return Cure(Remedy.DEPEND)
    return Cure(Remedy.TASKWAIT, statement=_between(variable_uses.walk([body.block]), task.start, second))


def _of_statement(model: TeamModel, conflict: Conflict) -> Cure:
    """For a statement that races with itself."""
    fork, store = conflict.interleaving.fork, conflict.first if conflict.first.writes else conflict.second
    value = store.value
    loops = [each for each in loops_in(fork, value) if store.address.varies & bit(each)]
    inputs = leaves([store.address, model.evolution.poly(store.stored)])
    is_own = any(atom.varies & WORK_ITEMS and atom.form in (Form.QUERY, Form.LOAD) for atom in inputs)
    if loops and not binding(value, fork) and not is_own and not conflict.interleaving.task:
        is_whole = fork.directive.words[-1] == "parallel" and fork.node.children[0] is loops[0].origin
        is_plain = is_whole and loops[0].keyword == "for" and len(loops[0].exits) == 1
        assumes = ("the iterations of the loop are independent, and each is to run once",)
        return Cure(Remedy.SHARE_LOOP, fork.directive if is_plain else None, assumes=assumes)
    if conflict.first.writes and conflict.second.writes:
        return Cure(Remedy.DEPEND if conflict.interleaving.task else Remedy.ONE_WRITER)
    statement = value.context.statement
    is_free = statement and not value.context.via and not around(value, "critical", "atomic", "simd")
    in_header = statement and value.loop and statement in value.loop.origin.children[:3]
    if not statement or not is_free or in_header or not _is_atomic_update(statement, value.origin):
        return Cure(Remedy.ATOMIC)
    return Cure(Remedy.ATOMIC, statement=statement.place)


def _is_atomic_update(statement: Node, target: Node) -> bool:
    """Whether `omp atomic` takes a statement as it stands."""
    if statement.kind not in (Kind.ASSIGN, Kind.PREFIX, Kind.POSTFIX) or statement.children[0] is not target:
        return False
    is_bit_field = target.kind is Kind.MEMBER and target.value.bit_field
    is_plain = target.type.sort in (Sort.INTEGER, Sort.FLOAT) and (target.type.size or 16) <= 8 and not is_bit_field
    operands = variable_uses.walk([*target.children, *statement.children[1:]])
    is_simple = not any(
        each.text == target.text or each.kind in (Kind.ASSIGN, Kind.PREFIX, Kind.POSTFIX) for each in operands
    )
    return statement.value in _ATOMIC_OPERATORS and is_plain and is_simple and statement.literal


def _between(blocks: Iterable[Node], first: Value, second: Value) -> Place | None:
    """The statement that holds the second, in a block that has the first in an earlier one."""
    for block in (each for each in blocks if each.kind is Kind.BLOCK and first.index < second.index):
        statements = {inner: each for each in block.children for inner in variable_uses.walk([each])}
        earlier, later = (end.context.statement and statements.get(end.context.statement) for end in (first, second))
        if earlier and later and earlier is not later:
            if later.kind is Kind.PRAGMA:
                return later.value.place if later.value.literal and later.value.words[1:] != ("section",) else None
            return later.place if later.literal and later.kind is not Kind.DECLARE else None
    return None
