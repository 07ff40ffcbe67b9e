"""Accesses that leave an object of known size."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from maplint.analysis.bounds.extents import Extent
from maplint.analysis.model import Model, mention
from maplint.datatypes import Sort
from maplint.facts import Overrun, Unchecked
from maplint.frontend.syntax import Kind
from maplint.ir import paths
from maplint.ir.instructions import (
    Binary,
    Load,
    MemoryOperation,
    ObjectAddress,
    Store,
)
from maplint.ir.nodes import Value
from maplint.symbolic.access import Access
from maplint.traversal import reachable

if TYPE_CHECKING:
    from maplint.analysis.bounds.witnesses import Scene, Witness

Verdict = Overrun | Unchecked

_TOO_HARD = "its subscript and the tests before it are too complex to hold against the size"


def judged(model: Model, values: Iterable[Value]) -> Iterator[Load | Store]:
    """The accesses to elements that can run, and that touch all their bytes."""
    elements = (each for each in values if isinstance(each, (Load, Store)) and each.reference.listed)
    return (each for each in elements if each.index < model.function.reachable and not each.reference.masked)


class Verdicts(NamedTuple):
    overruns: list[Overrun]
    unchecked: list[Unchecked]

    @staticmethod
    def of(found: Sequence[Verdict]) -> "Verdicts":
        """One overrun for each expression in a line, as `a[i] *= a[i]` is three accesses, and the first doubt."""
        kept: dict[object, Overrun] = {}
        for each in sorted((each for each in found if isinstance(each, Overrun)), key=lambda each: each.access.place):
            kept.setdefault((each.access.place[:2], each.access.text), each)
        return Verdicts(list(kept.values()), [each for each in found if isinstance(each, Unchecked)][:1])


def worst(found: Iterable[Verdict]) -> Verdict | None:
    """The first overrun, or else a walk through rows, or else a doubt."""
    walk = doubt = None
    for each in found:
        if not isinstance(each, Overrun):
            doubt = doubt or each
        elif each.walks_rows:
            walk = walk or each
        else:
            return each
    return walk or doubt


def leaving(
    model: Model, access: Access, extent: Extent, scenes: Callable[[], Iterable["Scene"]], before: bool = True
) -> Iterator[Verdict]:
    """The overruns that show in all the scenes. Unless `before`, only one past the end."""
    for room, is_before in extent.open_rooms():
        if is_before and not before:
            continue
        from maplint.analysis.bounds import witnesses

        search = partial(witnesses.overrun, model, access, room, unproven=extent.length is not None)
        if not (found := witnesses.in_all(scenes(), search)):
            continue
        if not found.is_proven:
            at = mention(access.value)
            yield Unchecked(f"`{at.text}`", at.place, _TOO_HARD, detector="a bounds checker, such as AddressSanitizer")
        elif not _wraps(model, access, found):
            overrun = _described(model, access, extent, found, is_before)
            if room.terms:
                yield overrun._replace(walks_rows=not is_before and _walks_rows(model, access, extent, scenes()))
            else:
                yield overrun._replace(condition=_test_of_state(access.value))


def _walks_rows(model: Model, access: Access, extent: Extent, scenes: Iterable["Scene"]) -> bool:
    """Whether it runs through all of the next row too, which is not one that the row's own subscript steps to."""
    from maplint.analysis.bounds import witnesses

    if extent.row is None or extent.length is None:
        return False
    if any(abs(step) == 1 and any(atom.varies for atom in term) for term, step in extent.row.terms.items()):
        return False
    return bool(
        witnesses.in_all(scenes, partial(witnesses.overrun, model, access, extent.length * 2 - extent.start - 2))
    )


def _wraps(model: Model, access: Access, found: "Witness") -> bool:
    """Whether an unsigned number wraps and is then cut down, as in `min(i - 1u, last)` and `(i << 28) >> 28`.

    A polynomial does not wrap, so the witness is not one of the real address.
    """
    for each in computed_from(access.value.address):
        if isinstance(each, Binary) and each.operator in ("min", "max", ">>", "/", "%") and not each.type.signed:
            for side in map(model.evolution.poly, each.operands):
                value = found.number(side)
                if side.bounds()[0] < 0 if value is None else not 0 <= value < 256 ** (each.type.size or 0):
                    return True
    return False


def _test_of_state(value: Value) -> str:
    """The condition that a value is reached, if a test on the way reads a number from a member or a static variable."""
    for step in paths.steps(value.path, None):
        if step.test and step.test.origin and not (step.test.loop and step is step.test.loop.body):
            loads = (each for each in computed_from(step.test) if isinstance(each, Load))
            if any(not each.reference.subscripted and each.type.sort is not Sort.POINTER for each in loads):
                return f"the test `{step.test.origin.text}` ever leads here"
    return ""


def computed_from(value: Value) -> Iterable[Value]:
    return reachable([value], lambda each: () if isinstance(each, MemoryOperation) else each.operands)


def _described(model: Model, access: Access, extent: Extent, found: "Witness", before: bool) -> Overrun:
    from maplint.analysis.bounds.descriptions import describe, object_name

    lengths = [] if extent.length is None else [extent.length]
    length, width = found.number(lengths[0]) if lengths else None, found.number(extent.width)
    whole, node = extent.array.text if extent.array else object_name(model, access), access.value.origin
    if not extent.array and extent.start != access.offset:
        whole = ""  # the caller passes a pointer into the object, so the parameter does not name it
    is_element = node and node.kind is Kind.INDEX and node.children[0].kind is not Kind.CAST
    is_element = extent.array or (is_element and whole == access.reference.variable and not access.reference.record)
    size = ""
    if length is not None and width:
        count, unit = (length // width, "element") if is_element and not length % width else (length, "byte")
        size = f"{count} {unit}{'s' * (count != 1)}"
    witness = describe(model, access, found, *lengths)
    overrun = Overrun(mention(access.value), witness, before, whole, size, extent.evidence, extent.shown_by)
    return overrun._replace(element=_fixed_element(access))


def _fixed_element(access: Access) -> int | None:
    array, offset = access.base_value, access.offset.number
    element = array.variable.type.element if isinstance(array, ObjectAddress) else None
    return offset // element.size if element and element.size and offset is not None else None
