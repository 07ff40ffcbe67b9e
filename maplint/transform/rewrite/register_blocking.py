"""Keeps in registers what the copies of an unrolled body share, where a compiler may not.

It must keep each store and each load where pointers may overlap. So the updates of one element become one statement,
and the elements that several statements read get temporaries.
"""

from collections.abc import Iterator
from typing import NamedTuple

from maplint.analysis import canonical_loop, variable_uses
from maplint.analysis.model import mention
from maplint.datatypes import Sort
from maplint.frontend.syntax import Kind, Node
from maplint.ir.instructions import Load
from maplint.ir.nodes import Loop
from maplint.source import Source
from maplint.symbolic.access import Access
from maplint.transform.band import Band
from maplint.transform.rewrite import declarations
from maplint.transform.rewrite.copies import Variables, is_constant
from maplint.transform.rewrite.layout import Span
from maplint.transform.schedule import Jam

_TIGHT = (Kind.VARIABLE, Kind.INDEX, Kind.MEMBER, Kind.CALL, Kind.REAL, Kind.INTEGER)


class Temporary(NamedTuple):
    elements: list[Node]  # with the same text
    stem: str
    type: str
    loops: tuple[Loop, ...]  # along which it has copies
    invariant: bool  # it is read before the innermost loop
    stored: bool  # and written back after it


class Update(NamedTuple):
    """`target = target` and then, for each copy, `before`, the text of the `terms` and `after`."""

    target: Node
    terms: list[Node]
    span: Span
    before: str
    after: str


def temporaries(jam: Jam, loop: Loop, variables: Variables, source: Source) -> Iterator[Temporary]:
    """For the elements that an innermost loop does not move, and those that the outermost unrolled one does not."""
    model, alike = jam.band.model, dict[str, list[Access]]()
    changed = set(variable_uses.changed([loop.origin.children[3]]))
    for access in (each for each in model.accesses(loop) if is_element(each)):
        alike.setdefault(mention(access.value).text, []).append(access)
    for accesses in alike.values():
        nodes = list(dict.fromkeys(each.value.origin for each in accesses if each.value.origin))
        loops, mentioned = variables.along(nodes, loop), variable_uses.mentioned(nodes)
        invariant, stored = variables.counters[loop] not in mentioned, any(each.writes for each in accesses)
        if not changed.isdisjoint(mentioned) or not any(each.value.path is loop.body for each in accesses):
            continue
        if stored:  # each copy needs an element of its own, which the loop reaches in no other way
            rivals = {each for each in jam.band.conflicting(accesses[0]) if loop.holds(each.value)}
            is_due = invariant and len(loops) == len(jam.copies) and rivals <= {*accesses} and not accesses[0].writes
        else:
            is_due = invariant or next(iter(jam.copies)) not in loops
            is_due = is_due and all(isinstance(e.value, Load) and is_constant(jam.band, e.value) for e in accesses)
        if is_due:
            array = next(each.value.name for each in variable_uses.walk(nodes) if each.kind is Kind.VARIABLE)
            kind = declarations.type_of_element(nodes[0], model.all_builds, source)
            yield Temporary(nodes, array.lower(), kind, loops, invariant, stored)


def is_element(access: Access) -> bool:
    """Whether it is a number that is written out as `a[...]`, or by a macro that stands for that alone."""
    node, kind = access.value.origin, access.reference.type
    if not node or node.kind is not Kind.INDEX or access.value.context.via:
        return False
    if not node.literal and not _is_whole_macro(node, access.value.context.statement):
        return False
    return kind.sort in (Sort.FLOAT, Sort.INTEGER) and not variable_uses.changed([node]) and not _reads_numbers(node)


def _is_whole_macro(element: Node, statement: Node | None) -> bool:
    """All that a macro writes has the place of its use, so nothing around or beside the element may have that."""
    alike = (each for each in variable_uses.walk([statement] if statement else []) if each.place == element.place)
    return {*map(canonical_loop.strip_casts, alike)} - {*variable_uses.walk(element.children)} == {element}


def _reads_numbers(element: Node) -> bool:
    """Whether a subscript is an element too, or anything that may change."""
    inside = variable_uses.walk(element.children)
    return any(
        each.kind is Kind.CALL or (each.kind is Kind.INDEX and each.type.sort is Sort.INTEGER) for each in inside
    )


def update(band: Band, statement: Node, span: Span, source: Source) -> Update | None:
    """`t += x`, `t -= x` or `t = t + x`, if a longer sum in its place rounds alike in every build."""
    if statement.kind is not Kind.ASSIGN or variable_uses.changed([statement]):
        return None
    target, value = statement.children
    if not target.literal or value.type.name != target.type.name or (target.type.size or 0) < 4:
        return None
    effects = (each for each in band.model.effects_in(band.loops[0]) if each.context.statement is statement)
    accesses = [band.model.access(each) for each in effects if isinstance(each, Load)]
    own = [each for each in accesses if each.value.origin and each.value.origin.text == target.text]
    if len(own) != 1 or own[0].reference.bit_field or sum(each.address == own[0].address for each in accesses) != 1:
        return None
    if not _has_one_type(band, statement):
        return None
    tokens = source.tokens.tokenize(source.span(target.place)[1], span[1])
    if len(tokens) < 3 or tokens[0].text != statement.value + "=" or tokens[-1].text != ";":
        return None
    if statement.value in ("+", "-"):
        term = canonical_loop.strip_casts(value)
        is_tight = term.literal and (term.kind in _TIGHT or (term.kind is Kind.BINARY and term.value in ("*", "/")))
        before = f"{statement.value} {'' if is_tight else '('}"
        return Update(target, [value], (tokens[1].start, tokens[-2].end), before, "" if is_tight else ")")
    terms = []
    while value.kind is Kind.BINARY and value.value in ("+", "-") and value.type.name == target.type.name:
        value, term = value.children
        terms.append(term)
    if statement.value or value is not own[0].value.origin or source.span(value.place)[0] != tokens[1].start:
        return None
    rest = source.tokens.next_token(source.span(value.place)[1])
    return Update(target, terms, (rest, tokens[-2].end), "", "") if terms and value.literal else None


def _has_one_type(band: Band, statement: Node) -> bool:
    """Whether its operands all have the target's type in other builds too."""
    switches, target = band.model.all_builds.type_switches, statement.children[0]
    leaves = (Kind.VARIABLE, Kind.INDEX, Kind.MEMBER, Kind.DEREFERENCE, Kind.REAL, Kind.CALL)
    operands = [
        each
        for each in variable_uses.walk([statement])
        if each.kind in leaves or (each.kind is Kind.CAST and each.value)
    ]
    return all(switches([each]) == switches([target]) for each in operands if each.type.sort is target.type.sort)
