"""Vectors that a kernel reads or writes through a cast pointer, off the boundary that their type demands."""

from collections.abc import Iterator

from maplint.analysis.bounds import witnesses
from maplint.analysis.bounds.descriptions import describe
from maplint.analysis.bounds.kernels import KernelBounds
from maplint.analysis.model import mention
from maplint.datatypes import Sort, Space
from maplint.facts import MisalignedCast
from maplint.ir.instructions import ObjectAddress, Parameter
from maplint.symbolic.access import Access
from maplint.symbolic.formula import at_least_zero, is_zero


def find(kernel: KernelBounds) -> Iterator[MisalignedCast]:
    model, seen = kernel.model, set[object]()
    for access in kernel.accesses:
        reference, kind = access.reference, access.reference.type
        if kind.sort is not Sort.VECTOR or not reference.typed or reference.record or access.value.origin in seen:
            continue
        boundary = kind.alignment or kind.size
        if not boundary or not isinstance(access.base_value, (Parameter, ObjectAddress)):
            continue
        if not (past := model.algebra.mod(access.offset, boundary)):
            continue
        found = witnesses.find(model, access, at_least_zero(past - 1), kernel.typical)
        # Where the start of the array is not known, two accesses must disagree.
        if found and (
            _starts_aligned(access, boundary) or witnesses.find(model, access, is_zero(past), kernel.typical)
        ):
            seen.add(access.value.origin)
            witness = describe(model, access, found)
            yield MisalignedCast(mention(access.value), witness, kind.name, boundary, found.number(past) or 0)


def _starts_aligned(access: Access, boundary: int) -> bool:
    """A buffer is aligned for the largest built-in type."""
    whole = access.base_value
    if isinstance(whole, ObjectAddress):
        return (whole.variable.alignment or 0) >= boundary
    return access.reference.type.space in (Space.GLOBAL, Space.CONSTANT)
