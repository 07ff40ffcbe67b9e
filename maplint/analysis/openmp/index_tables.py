"""The contents of arrays of integers that are initialised with constants, and that nothing in the unit changes."""

from maplint.analysis.model import Model
from maplint.analysis.openmp.element_uses import Deed, uses
from maplint.frontend import syntax
from maplint.frontend.syntax import Kind
from maplint.ir.nodes import Variable


def contents(model: Model, array: Variable) -> tuple[int, ...]:
    """Empty where they are not known."""
    declared = array.origin.value
    table = declared.table() if isinstance(declared, syntax.Variable) and declared.table else None
    if table is None or _is_const(array):
        return table.values if table else ()
    for function in {*model.parts, *(table.users.functions if array.static else ())}:
        body = function.body
        if not body or any(
            deed is not Deed.READ and at.kind is not Kind.DECLARE for deed, at in uses(body.block, array.name)
        ):
            return ()
    return table.values


def is_fixed(array: Variable) -> bool:
    """Whether no other unit can change it either."""
    return _is_const(array) or not array.origin.value.external


def _is_const(array: Variable) -> bool:
    return array.type.const or bool(array.type.element and array.type.element.const)
