"""Whether an address lies on a boundary, from declarations, allocators and what the source promises."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from math import gcd
from typing import Literal

from maplint import facts
from maplint.analysis.model import Model
from maplint.analysis.strides import rate
from maplint.analysis.views import AccessView
from maplint.datatypes import Sort
from maplint.ir import paths
from maplint.ir.nodes import Loop, Op, Value
from maplint.symbolic.access import Access
from maplint.symbolic.poly import ZERO, Poly

_DERIVING = frozenset((Op.ASSIGN, Op.RESTRICT, Op.ALIGNED, Op.CAST, Op.OFFSET, Op.CARRIED))
_MOST_STEPS = 64


def _ancestors(pointer: Value) -> Iterator[Value]:
    for _ in range(_MOST_STEPS):
        yield pointer
        if pointer.op not in _DERIVING:
            return
        pointer = pointer.args[0]


def _declared(model: Model, access: Access) -> Iterator[tuple[Poly, int]]:
    """Addresses that the access is an offset from, each with a boundary that it is known to lie on."""
    base = access.base.value if access.base else None
    if base and base.op is Op.ALLOCATE and base.data:
        yield model.evolution.poly(base), base.data
    if base and base.op is Op.OBJECT:
        kind = base.data.type
        while kind.element and not kind.alignment and kind.count:
            boundary, kind = kind.size if kind.sort is Sort.VECTOR else None, kind.element
            yield from [(model.evolution.poly(base), boundary)] if boundary else ()
        yield model.evolution.poly(base), base.data.alignment or kind.alignment or 1
    yield ZERO, 1 << 62  # an address that arithmetic has rounded


def promises(model: Model, access: Access, loop: Loop) -> Iterator[tuple[Poly, int, str]]:
    """The same, where the source only asserts it, each with the words that do."""
    clauses = [clause for directive in loop.directives for clause in directive.named("aligned") if clause.items]
    for pointer in _ancestors(access.value.args[1]):
        name = pointer.data.name if pointer.op in (Op.ASSIGN, Op.OBJECT) and not loop.holds(pointer) else None
        if pointer.op is Op.ALIGNED:
            yield model.evolution.poly(pointer) - pointer.data[1], pointer.data[0], "`__builtin_assume_aligned`"
        elif name and pointer.data.parameter and (element := pointer.data.type.element) and element.alignment:
            yield model.evolution.poly(pointer), element.alignment, f"the type of `{name}`"
        for clause in [clause for clause in clauses if name in clause.items]:
            clauses.remove(clause)
            if boundary := clause.number if clause.modifier else model.cpu.vector_bytes:
                yield model.evolution.poly(pointer), boundary, "the `aligned` clause" if clause.modifier else ""


def asserted(model: Model, access: Access, loop: Loop) -> tuple[int, str] | None:
    """The boundary that the access itself is said to lie on, and what says so."""
    if access.reference.alignment:
        return access.reference.alignment, f"`{access.value.origin.text.partition('(')[0].strip()}`"
    if any(each.words == ("vector",) and each.named("aligned") for each in loop.directives):
        step = rate(model.algebra, access.address, model.evolution.axis(loop))
        if step == access.size and access.reference.subscripted:
            return 16, "`#pragma vector aligned`"  # the least that any target asks for
    return None


def remainder(address: Poly, boundary: int, known: list[tuple[Poly, int]]) -> tuple[int, int] | None:
    """How far past a boundary an address lies, and which: a lesser one than was asked for, if no more is known."""
    for anchor, own in known:
        offset = address - anchor
        modulus = gcd(boundary, own, offset.content)
        if modulus == boundary or offset.constant % modulus:
            return offset.constant % modulus, modulus
    return None


class Alignment:
    def __init__(self, model: Model, access: Access, loop: Loop) -> None:
        self._model, self._access, self._loop = model, access, loop
        self.declared = list(_declared(model, access))
        self.promised = list(promises(model, access, loop))
        self.asserted = asserted(model, access, loop)
        claims = [boundary for _, boundary, _ in self.promised]
        self.boundary = self.asserted[0] if self.asserted else min(claims, default=model.cpu.vector_bytes)

    @property
    def is_known(self) -> bool:
        """Whether anything is declared or asserted of it."""
        return bool(self.asserted or self.promised or any(anchor and own > 1 for anchor, own in self.declared))

    def at(self, iteration: int) -> tuple[int, int] | None:
        address = self._model.evolution.unrolled(self._loop, iteration).poly(self._access.address)
        return remainder(address, self.boundary, [*self.declared, *(each[:2] for each in self.promised)])

    def broken_promise(self) -> tuple[int, int, str] | None:
        """A pointer that is said to be aligned and is not: how far past which boundary, and what says so."""
        for pointer, boundary, words in self.promised:
            found = remainder(pointer, boundary, self.declared)
            if words and found and found[0]:
                return *found, words
        return None


class LoopAccessView(AccessView):
    def __init__(self, model: Model, access: Access, loop: Loop) -> None:
        super().__init__(model, access, model.evolution.axis(loop))
        self._loop = loop
        self.masked = access.reference.masked or not paths.extends(loop.body, access.value.path)

    @cached_property
    def boundaries(self) -> Alignment:
        return Alignment(self.model, self.access, self._loop)

    @cached_property
    def alignment(self) -> Literal["aligned", "unaligned", "unknown"]:
        found = self.boundaries.at(0)
        return "unknown" if found is None else "unaligned" if found[0] else "aligned"

    def misalignment(self) -> facts.Misalignment | None:
        known, loop = self.boundaries, self._loop
        if broken := known.broken_promise():
            return facts.Misalignment(self, broken[1], broken[0], 0, broken[2])
        claim = known.asserted[1] if known.asserted else None
        if (found := known.at(0)) and found[0] and not (claim and self.masked and not self.access.reference.masked):
            return facts.Misalignment(
                self, known.boundary if found[1] == known.boundary else found[1], found[0], 0, claim
            )
        if self.access.reference.alignment and not self.masked and self.model.evolution.most_trips(loop) > 1:
            step = rate(self.model.algebra, self.access.address, self.axis)
            if step and not step.terms and step.constant % known.boundary:
                return facts.Misalignment(self, known.boundary, step.constant % known.boundary, 1, claim)
        return None


def misalignments(model: Model, loop: Loop, views: Sequence[LoopAccessView]) -> list[facts.Misalignment]:
    return [found for view in views if view.boundaries.is_known and (found := view.misalignment())]
