"""The contents of arrays of integers that are initialised with constants, and that nothing in the unit changes."""

from collections.abc import Iterable, Iterator

from maplint.analysis.model import Model
from maplint.analysis.openmp.element_uses import Deed, uses
from maplint.frontend import syntax
from maplint.frontend.syntax import Kind
from maplint.ir.instructions import Load, ObjectAddress
from maplint.ir.nodes import Variable
from maplint.symbolic.formula import Formula, at_least_zero
from maplint.symbolic.polynomial import Atom, Form, Poly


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


def ranges(model: Model, atoms: Iterable[Atom]) -> Iterator[Formula]:
    """For those that are loaded from a fixed table, that they lie among the entries which their subscript can pick."""
    for atom in (each for each in atoms if each.form is Form.LOAD):
        load = model.access(atom.value) if isinstance(atom.value, Load) else None
        array = load.base_value.variable if load and isinstance(load.base_value, ObjectAddress) else None
        if not load or not array or not (entries := contents(model, array)) or not is_fixed(array):
            continue
        size = array.type.element and array.type.element.size
        if size and load.size.number == size:
            low, high = load.offset.bounds()
            entries += (0,) * (array.type.count != len(entries))  # what the braces leave out
            picked = [each for at, each in enumerate(entries) if low <= at * size <= high] or entries
            yield at_least_zero(Poly.of(atom) - min(picked))
            yield at_least_zero(-Poly.of(atom) + max(picked))


def is_fixed(array: Variable) -> bool:
    """Whether no other unit can change it either."""
    return _is_const(array) or not array.origin.value.external


def _is_const(array: Variable) -> bool:
    return array.type.const or bool(array.type.element and array.type.element.const)
