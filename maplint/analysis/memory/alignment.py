"""The alignment of an address, from declarations, allocators and assertions in the source."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from math import gcd
from typing import Literal, NamedTuple

from maplint.analysis.descriptions import AccessView
from maplint.analysis.memory.strides import rate
from maplint.analysis.model import Model, callee_name
from maplint.analysis.openmp.contracts import listed
from maplint.datatypes import Sort, Type
from maplint.ir import paths
from maplint.ir.instructions import Allocation, Assign, AssumeAligned, Load, ObjectAddress, VariablePhi, derivation
from maplint.ir.nodes import Loop
from maplint.symbolic.access import Access
from maplint.symbolic.polynomial import ZERO, Poly

_MIN_VECTOR = 16  # bytes: the least alignment of a vector on any target, which `malloc` also gives


class Anchor(NamedTuple):
    """An address that is known or asserted to be aligned."""

    address: Poly
    boundary: int
    asserted_by: str = ""  # the declaration, clause or built-in function, for messages
    is_pragma: bool = False


class Offset(NamedTuple):
    remainder: int
    boundary: int


_ROUNDED = Anchor(ZERO, 1 << 62)  # for an address that arithmetic has rounded


def offset(address: Poly, boundary: int, anchors: Iterable[Anchor]) -> Offset | None:
    """The address modulo the boundary, or modulo a smaller boundary if only that is known."""
    for anchor in (*anchors, _ROUNDED):
        gap = address - anchor.address
        modulus = gcd(boundary, anchor.boundary, gap.content)
        if modulus == boundary or gap.constant % modulus:
            return Offset(gap.constant % modulus, modulus)
    return None


class LoopAccessView(AccessView):
    """A `facts.LoopAccess`."""

    def __init__(self, model: Model, access: Access, loop: Loop) -> None:
        super().__init__(model, access, model.evolution.axis(loop))
        self.loop = loop

    @cached_property
    def masked(self) -> bool:
        return self.access.reference.masked or not paths.extends(self.loop.body, self.access.value.path)

    @cached_property
    def alignment(self) -> Literal["aligned", "unaligned", "unknown"]:
        found = self.first_offset
        return "unknown" if found is None else "unaligned" if found.remainder else "aligned"

    @cached_property
    def first_offset(self) -> Offset | None:
        address = self.model.evolution.unrolled(self.loop, 0).poly(self.access.address)
        return offset(address, self.boundary, self.anchors)

    @cached_property
    def boundary(self) -> int:
        """The one that the source asserts, or else the size of a vector."""
        claims = [self.required] if self.required else self.asserted
        return min((each.boundary for each in claims), default=self.model.cpu.vector_bytes)

    @property
    def anchors(self) -> list[Anchor]:
        return [*self.declared, *self.asserted]

    @cached_property
    def declared(self) -> list[Anchor]:
        """The alignment of the object that it accesses."""
        whole = self.access.base_value
        if isinstance(whole, ObjectAddress):
            boundary, source = whole.variable.alignment or _alignment_of(whole.variable.type), "its declaration"
        elif isinstance(whole, Allocation):
            boundary, source = whole.alignment, "its allocation"
            if not boundary and whole.origin.value.name in ("malloc", "calloc"):
                boundary, source = _MIN_VECTOR, ""
        else:
            return []
        return [Anchor(self.model.evolution.poly(whole), boundary, source)] if boundary else []

    @cached_property
    def asserted(self) -> list[Anchor]:
        """The alignments asserted of the pointers that it is derived from, the nearest first."""
        found, poly, named = [], self.model.evolution.poly, set[str]()
        for pointer in derivation(self.access.value.address):
            if isinstance(pointer, AssumeAligned):
                found.append(Anchor(poly(pointer) - pointer.remainder, pointer.boundary, "`__builtin_assume_aligned`"))
            elif isinstance(pointer, (Assign, ObjectAddress, Load, VariablePhi)):
                found += self._by_clauses(pointer, named)
            if (
                isinstance(pointer, Assign)
                and pointer.variable.parameter
                and (boundary := _alignment_of(pointer.type.element))
            ):
                found.append(Anchor(poly(pointer), boundary))
        return found

    def _by_clauses(self, pointer: Assign | ObjectAddress | Load | VariablePhi, named: set[str]) -> Iterator[Anchor]:
        """An `aligned` clause applies to a variable's value at the start of its loop. `named` were already seen."""
        loaded = isinstance(pointer, Load)
        if isinstance(pointer, Load) and (pointer.reference.listed or pointer.reference.field):
            return
        name = pointer.reference.variable or "" if isinstance(pointer, Load) else pointer.variable.name
        address = self.model.evolution.poly(pointer)
        for loop in self.loop.chain():
            before = not address.varies & self.model.evolution.axis(loop).varies if loaded else not loop.holds(pointer)
            directives = [each for each in loop.directives if before and name in listed(each, "aligned")]
            clauses = [clause for each in directives for clause in each.named("aligned") if name in clause.items]
            for clause in clauses if name not in named else ():
                named.add(name)
                if clause.modifier and clause.number:
                    yield Anchor(address, clause.number, f"`aligned({name} : {clause.number})`")
                elif not clause.modifier:  # the target decides
                    yield Anchor(address, _MIN_VECTOR, f"`aligned({name})`")

    @cached_property
    def required(self) -> Anchor | None:
        """The alignment that the access itself requires."""
        reference, address = self.access.reference, self.access.address
        if reference.alignment:
            return Anchor(address, reference.alignment, f"`{callee_name(self.access.value) or self.text}`")
        if reference.type.sort is Sort.VECTOR and reference.typed and not reference.record:
            boundary = _alignment_of(reference.type) or 1
            return Anchor(address, boundary, "the vector type") if boundary >= _MIN_VECTOR else None
        pragma = any(each.words == ("vector",) and each.named("aligned") for each in self.loop.directives)
        if pragma and reference.subscripted and rate(self.model.algebra, address, self.axis) == self.access.size:
            first = self.model.evolution.unrolled(self.loop, 0).poly(address)
            return Anchor(first, _MIN_VECTOR, "`#pragma vector aligned`", is_pragma=True)
        return None


def may_be_aligned(view: LoopAccessView) -> bool:
    """Whether its object or its type has an alignment, apart from any pragma or built-in function."""
    return bool(view.declared) or view.access.reference.type.sort is Sort.VECTOR


def _alignment_of(kind: Type | None) -> int | None:
    while kind and kind.sort is Sort.ARRAY and not kind.alignment:
        kind = kind.element
    if kind and kind.sort is Sort.VECTOR and kind.size and not kind.alignment:
        return min(kind.size, _MIN_VECTOR)
    return kind.alignment if kind else None
