"""What a construct, and the code after it, do with a variable of which it has copies, going by the syntax alone."""

from collections.abc import Iterator
from typing import NamedTuple

from maplint.analysis import variable_uses
from maplint.analysis.openmp.element_uses import Deed, uses
from maplint.datatypes import Sort
from maplint.facts import Condition
from maplint.frontend.syntax import Function, Kind, Node, Variable

_BRANCHING = (Kind.IF, Kind.SWITCH, Kind.CONDITIONAL, Kind.LOOP)
_JUMPS = (Kind.GOTO, Kind.BREAK, Kind.CONTINUE, Kind.RETURN)
_UPDATING = (Kind.ASSIGN, Kind.PREFIX, Kind.POSTFIX)


class Discarded(NamedTuple):
    write: Node
    condition: Condition


def discarded(function: Function, construct: Node, variable: Variable) -> Discarded | None:
    """A result that is left in the copies, while the code that follows reads an original which never gets one."""
    body, name = function.body, variable.name
    if not body or body.jumps or not variable_uses.is_plain(variable) or variable in body.parameters:
        return None
    if not (writes := _writes(construct, variable)) or variable in variable_uses.declared([construct]):
        return None
    named = (each for each in following(body.block, construct) or () if variable in variable_uses.mentioned([each]))
    if not (later := next(named, None)) or not any(reads(later, name, updates=False)) or _writes(later, variable):
        return None
    if any(each.kind is Kind.PRAGMA for each in variable_uses.walk([later])):
        return None  # which may have copies of its own
    others = [each for each in _writes(body.block, variable) if each not in writes]
    starts = [_bare(each.children[-1]) for each in others]
    if not all(map(variable_uses.assigned, others)) or not all(map(_is_literal, starts)):
        return None
    if any(name in each.names for each in function.variability.conditionals):
        return None
    # A temporary that shares its name with a chosen number may be meant to leave that number alone.
    is_meant = any(reads(construct, name, updates=False)) and any(each.value for each in starts)
    return Discarded(writes[0], Condition(f"unless `{name}` is meant to stay as it was before", is_usual=not is_meant))


def _writes(node: Node, variable: Variable) -> list[Node]:
    def sets(each: Node) -> bool:
        return variable_uses.assigned(each) is variable or (
            each.kind in _UPDATING and each.children[0].value is variable
        )

    return list(filter(sets, variable_uses.walk([node])))


def _is_literal(node: Node) -> bool:
    return node.kind in (Kind.INTEGER, Kind.REAL) or (node.kind is Kind.UNARY and _is_literal(node.children[0]))


def following(node: Node, statement: Node) -> list[Node] | None:
    """The statements that come after one in the blocks around it. None if it is not in the node."""
    if node is statement:
        return []
    for at, child in enumerate(node.children):
        if child.kind >= Kind.EMPTY and (rest := following(child, statement)) is not None:
            return [*rest, *(node.children[at + 1 :] if node.kind is Kind.BLOCK else ())]
    return None


def _names(node: Node, name: str) -> bool:
    return node.kind is Kind.VARIABLE and node.value.name == name


def may_set(construct: Node, name: str) -> bool:
    """Whether anything but an update of its own value may write a variable."""
    for node in variable_uses.walk([construct]):
        if node.kind in (Kind.VARIABLE, Kind.DECLARE) and node.value.name == name:
            is_scalar = node.value.type.sort in (Sort.INTEGER, Sort.FLOAT, Sort.BOOL, Sort.POINTER)
            if node.kind is Kind.DECLARE:
                return True
            if not is_scalar:
                return any(deed is not Deed.READ for deed, _ in uses(construct, name))
        elif (variable := variable_uses.assigned(node)) and variable.name == name:
            if not any(reads(node.children[-1], name)):
                return True
        elif node.kind in (Kind.ADDRESS, Kind.EFFECT) and any(_names(each, name) for each in node.children):
            return True
    return False


def reads(node: Node, name: str, updates: bool = True, always: bool = True) -> Iterator[tuple[Node, bool]]:
    """Each with whether it is under no test. Without `updates`, a statement such as `n++;` is no read."""
    parts = list(node.children)
    if _names(node, name):
        yield node, always
    elif variable_uses.assigned(node) and node.kind is Kind.ASSIGN:
        del parts[0]
    elif node.kind is Kind.CAST and node.value and node.type.sort is Sort.VOID and _names(_bare(node), name):
        return
    branches = node.kind in _BRANCHING or (node.kind is Kind.BINARY and node.value in ("&&", "||"))
    for at, part in enumerate(parts):
        is_statement = node.kind >= Kind.EMPTY and not (branches and not at) and node.kind is not Kind.DECLARE
        if updates or not (is_statement and part.kind in _UPDATING and _names(part.children[0], name)):
            yield from reads(part, name, updates, always and not (branches and at))
        if part.kind >= Kind.EMPTY and any(each.kind in _JUMPS for each in variable_uses.walk([part])):
            always = False


def _bare(node: Node) -> Node:
    return _bare(node.children[0]) if node.kind is Kind.CAST else node
