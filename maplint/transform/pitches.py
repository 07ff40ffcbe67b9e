"""Rows whose distance nothing ties to their length, as in `p[y * pitch + x]`.

They overlap only if `x` reaches `pitch`, which is seldom meant. A fix may assume that it does not, and say so.
"""

from typing import NamedTuple

from maplint.analysis.dependence.loop_carried import LoopCarried
from maplint.analysis.naming import Names
from maplint.symbolic.access import Access, is_type_size
from maplint.symbolic.algebra import leaves
from maplint.symbolic.formula import Formula, all_of, is_zero
from maplint.symbolic.polynomial import Form, Poly
from maplint.transform.band import Band


class SameRow(NamedTuple):
    formula: Formula  # that an access and one in another iteration are in the same row
    assumption: str


def same_row(band: Band, flow: LoopCarried, source: Access, sink: Access) -> SameRow | None:
    """None unless the two have such rows, and differ by no unknown offset, which might be any number of rows."""
    evolution, instances = band.model.evolution, band.top.carried.instances
    lengths = set(leaves(limit for loop in band.top.loop.nest() for limit in evolution.counting(loop).limits))
    moving = source.address.part(instances.moving)
    factors = (atom for monomial in moving.terms for atom in monomial if not atom.varies & instances.moving)
    pitches = [
        atom
        for atom in dict.fromkeys(factors)
        if lengths.isdisjoint(leaves([Poly.of(atom)])) and not is_type_size(atom)
    ]
    offsets = (atom for atom in (source.address - sink.address).atoms() if atom.form is not Form.AXIS)
    if not pitches or not {*pitches, *lengths}.issuperset(offsets) or source.base is not sink.base:
        return None
    rows = [[each.address.divide(Poly.of(pitch))[0] for each in (source, sink)] for pitch in pitches]
    names = Names(evolution, [source.value, sink.value])
    apart = " and ".join(f"`{names.atom(pitch)}`" for pitch in pitches)
    return SameRow(
        all_of(is_zero(mine - flow.carried.instances.second.poly(theirs)) for mine, theirs in rows),
        f"the rows of `{source.reference.variable}`, {apart} apart, do not overlap",
    )
