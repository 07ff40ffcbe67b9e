"""Array sections in clauses, such as `a[1 : n - 2]`, and the accesses that leave them."""

import ast
import operator
import re
from collections.abc import Callable
from typing import NamedTuple

from maplint.analysis import variable_uses
from maplint.analysis.bounds import overruns
from maplint.analysis.bounds.extents import Extent
from maplint.analysis.model import Model
from maplint.datatypes import Sort
from maplint.facts import Evidence, Overrun
from maplint.frontend.syntax import Kind, Node
from maplint.ir.instructions import Allocation, Assign, ObjectAddress, Parameter, PointerAdd
from maplint.ir.nodes import Loop
from maplint.symbolic.polynomial import ONE, Poly, number

_SECTION = re.compile(r"(\w+)\[([\w+*()-]{0,80}):([\w+*()-]{1,80})\]")
_OPERATORS: dict[type, Callable[[Poly, Poly], Poly]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
}


class _Section(NamedTuple):
    name: str
    start: Poly
    length: Poly


def overrun(model: Model, loop: Loop, construct: Node, item: str) -> Overrun | None:
    """An access of a loop that leaves the section, whatever the unknowns are."""
    from maplint.analysis.bounds.witnesses import anywhere

    if not (section := _section(model, loop, construct, item)):
        return None
    for access in map(model.access, overruns.judged(model, model.effects_in(loop))):
        whole, node = access.base_value, access.value.origin
        if not isinstance(whole, (Parameter, ObjectAddress, Allocation)) or access.value.context.via:
            continue
        if not node or node.kind is not Kind.INDEX or node.children[0].text != section.name:
            continue
        address = access.value.address
        index = model.evolution.poly(address.count) if isinstance(address, PointerAdd) else None
        if index is not None and index * access.size == access.offset:
            extent = Extent(index - section.start, ONE, section.length, Evidence.DECLARATION, None, node.children[0])
            found = overruns.worst(overruns.leaving(model, access, extent, lambda: [anywhere(model)]))
            if isinstance(found, Overrun) and not found.condition:
                return found
    return None


def _section(model: Model, loop: Loop, construct: Node, item: str) -> _Section | None:
    """None unless its bounds are sums and products of numbers, and of steady variables that the loop reads."""
    if not (found := _SECTION.fullmatch(item.replace(" ", ""))):
        return None
    changed = {each.name for each in (*variable_uses.changed([construct]), *variable_uses.declared([construct]))}
    used = (operand for each in model.values(loop) for operand in each.operands)
    named = (each for each in used if isinstance(each, (Assign, Parameter)) and each.type.sort is Sort.INTEGER)
    values = {each.variable.name: each for each in named if not loop.holds(each) and each.variable.name not in changed}

    def poly(node: ast.expr) -> Poly:
        match node:
            case ast.Constant(int(value)):
                return number(value)
            case ast.Name(name):
                return model.evolution.poly(values[name])
            case ast.BinOp(left, op, right):
                return _OPERATORS[type(op)](poly(left), poly(right))
        raise KeyError(node)

    try:  # C and Python spell this much alike
        start, length = (poly(ast.parse(each or "0", mode="eval").body) for each in found.groups()[1:])
    except (KeyError, SyntaxError):
        return None
    is_empty = not length  # `p[:0]` stands for whatever is mapped already
    return None if is_empty or found[1] in changed else _Section(found[1], start, length)
