"""Whether what a loop leaves in a variable is ever looked at."""

from maplint.analysis.model import Model
from maplint.analysis.scalars import operands
from maplint.ir.nodes import JOINS, Loop, Op, Value, Variable


def is_read_after(model: Model, loop: Loop, variable: Variable) -> bool:
    function = model.function
    held: set[Value] = {value for value in model.values(loop) if value.op is Op.ASSIGN and value.data is variable}
    joins = [value for value in function.values if value.op in JOINS]
    left: set[Value] = set()  # what may be such a value, once it is out of the loop
    while True:
        before = len(held) + len(left)
        for value in joins:
            inputs = operands(value)[value.op is Op.SELECT :]
            if not left.isdisjoint(inputs) or (not held.isdisjoint(inputs) and not loop.holds(value)):
                left.add(value)
            elif not held.isdisjoint(inputs):
                held.add(value)
        if before == len(held) + len(left):
            return any(read.value in left for read in function.reads) or any(
                each.irreducible for each in function.loops
            )
