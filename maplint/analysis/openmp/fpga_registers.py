"""The private arrays that an FPGA's compiler builds from registers. `ivdep` speaks only of memory, so not of these.

The rules are those of "Inferring a Register" in the Intel FPGA SDK for OpenCL Programming Guide.
"""

from collections.abc import Sequence

from maplint.analysis.model import Model
from maplint.ir.instructions import ObjectAddress
from maplint.ir.nodes import Loop
from maplint.symbolic.access import Access
from maplint.symbolic.polynomial import bit

_SMALL_BYTES = 64  # such an array is in registers however it is indexed


def may_be_registers(model: Model, accesses: Sequence[Access]) -> bool:
    """Whether the array of some accesses is private, and either small or at fixed indices once loops are unrolled."""
    array = accesses[0].base_value
    if not isinstance(array, ObjectAddress) or array.variable.static:
        return False
    unrolled = sum(bit(loop) for loop in model.function.loops if _is_unrolled(model, loop))
    is_small = 0 < (array.variable.type.size or 0) <= _SMALL_BYTES
    return is_small or not any(each.offset.varies & ~unrolled for each in accesses)


def _is_unrolled(model: Model, loop: Loop) -> bool:
    for directive in loop.directives:
        if directive.words == ("unroll",):
            factor = directive.number("unroll")
            return not factor or factor >= model.evolution.most_trips(loop)
    return model.is_short(loop)
