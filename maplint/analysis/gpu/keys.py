"""Whether what sets work-items apart is a key that they are given, so that the host could sort them by it.

What a kernel works out for itself, such as the bin of a value or the length of a search, has no order beforehand.
"""

from collections.abc import Iterable

from maplint.datatypes import Space
from maplint.ir.instructions import Load
from maplint.symbolic.algebra import leaves
from maplint.symbolic.polynomial import LOCAL_IDS, Atom, Form, Poly


def keys_of(polys: Iterable[Poly]) -> list[Atom]:
    """The loads that make these differ between work-items. Empty if anything else does.

    With an id added to the key, as in `start[row] + lane`, neighbours share their work already.
    """
    found = leaves(polys, lambda atom: atom.form in (Form.APPLY, Form.SELECT) and bool(atom.gathers & LOCAL_IDS))
    varying = [atom for atom in found if atom.varies & LOCAL_IDS]
    return varying if all(map(_is_key, varying)) else []


def _is_key(atom: Atom) -> bool:
    load = atom.value
    if atom.form is not Form.LOAD or not isinstance(load, Load) or load.reference.atomic:
        return False
    by_ids = all(each.form <= Form.SYMBOL or not each.varies for each in leaves(atom.args))
    return by_ids and load.reference.type.space in (Space.GLOBAL, Space.CONSTANT)
