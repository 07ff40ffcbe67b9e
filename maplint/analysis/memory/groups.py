"""Accesses that move together, judged as one: `p[3 * i]`, `p[3 * i + 1]` and `p[3 * i + 2]` waste nothing."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from math import inf, prod

from maplint.analysis.descriptions import AccessView
from maplint.analysis.memory import indirection
from maplint.analysis.memory.strides import rate
from maplint.analysis.model import Model
from maplint.facts import Indirection, Mention, Pattern, Record
from maplint.ir.instructions import ObjectAddress
from maplint.ir.nodes import Loop
from maplint.symbolic.access import Access
from maplint.symbolic.algebra import leaves
from maplint.symbolic.polynomial import Atom, Form, Poly

_MAX_OFFSETS = 64
_INTERLEAVED = 16  # bytes: a step within the narrowest vector is loaded whole and shuffled


def unroll(model: Model, address: Poly, unrolled: Callable[[Loop], bool]) -> tuple[Poly, list[int]]:
    """An address without its constant and its short loops, and the offsets that those add."""
    shape, offsets = address.shape, [address.constant]
    for monomial, factor in address.terms.items():
        loop = monomial[0].loop if monomial[0].form is Form.AXIS and len(monomial) == 1 else None
        if loop and unrolled(loop) and model.is_short(loop) and len(offsets) <= _MAX_OFFSETS:
            trips = range(max(1, int(model.evolution.most_trips(loop))))
            shape = shape.plus(Poly({monomial: 1}), -factor)
            offsets = [each + factor * k for each in offsets for k in trips]
    return shape, offsets


def gather(
    model: Model, views: Sequence[AccessView], unrolled: Callable[[Loop], bool]
) -> list[tuple[list[AccessView], list[tuple[int, int]]]]:
    """The accesses of each group, and the ranges of bytes that they touch in one step."""
    found = defaultdict[Hashable, tuple[list[AccessView], list[tuple[int, int]]]](lambda: ([], []))
    for view in views:
        shape, offsets = unroll(model, view.nominal.address, unrolled)
        moving = shape.part(view.axis.varies) if view.axis else shape
        large = frozenset(term for term in shape.terms.items() if not _is_small(*term, moving))
        members, ranges = found[large, view.nominal.size.number is None]
        members.append(view)
        ranges += [(offset, offset + (view.nominal.size.number or 0)) for offset in offsets]
    return list(found.values())


def _is_small(monomial: tuple[Atom, ...], factor: int, moving: Poly) -> bool:
    """Whether a term only selects within a step, as `c & 3` does in `p[4 * i + (c & 3)]`."""
    if monomial in moving.terms or monomial[0].pointer:
        return False
    low, high = Poly({monomial: factor}).bounds()
    return high - low < moving.content


def covered(ranges: Sequence[tuple[int, int]], period: int | None, line: int) -> tuple[int, int]:
    """The bytes that some ranges cover in each period, and the lines that those lie in."""
    touched = {
        byte % period if period else byte for start, end in set(ranges) for byte in range(start, min(end, start + 4096))
    }
    return len(touched), len({byte // line for byte in touched})


class GroupView:
    """A `facts.Group`. `axes` are those over which the footprint is taken."""

    def __init__(self, members: list[AccessView], ranges: list[tuple[int, int]], line: int, axes: int) -> None:
        self.accesses, self._first = members, members[0]
        self.stride, self.size_guessed = self._first.nominal_stride, self._first.size_guessed
        self._ranges, self._line, self._axes = ranges, line, axes

    @cached_property
    def _covered(self) -> tuple[int, int]:
        return covered(self._ranges, abs(self.stride.step or 0), self._line)

    @property
    def used(self) -> int | None:
        return self._covered[0] or None

    @property
    def addresses(self) -> int:
        return len(set(self._ranges))

    @property
    def lines(self) -> int:
        return self._covered[1] or 1

    @cached_property
    def sparse(self) -> bool:
        stride = self.stride
        if not (stride.pattern is Pattern.CONSTANT or stride.usual) or not self.used:
            return False
        span = min(inf if stride.step is None else abs(stride.step), self._line * self.lines)
        return span > _INTERLEAVED and self.used * 2 < span and not self._is_cached

    @cached_property
    def scattered(self) -> bool:
        formula = self.indirection is Indirection.FORMULA and self.stride.usual is None and self.stride.step is None
        return (formula or self.indirection in (Indirection.INDEX, Indirection.ROWS)) and not self._is_cached

    @property
    def _is_cached(self) -> bool:
        return self.on_stack or (self.footprint is not None and self.footprint <= self._first.model.cpu.l1_bytes)

    @cached_property
    def record(self) -> Record | None:
        kind = self._first.access.reference.record
        if kind is None or not kind.size or kind.size != abs(self.stride.step or 0):
            return None
        fields = (view.access.reference.field for view in self.accesses)
        return Record(kind.name, kind.size, tuple(dict.fromkeys(field.name for field in fields if field)))

    @cached_property
    def footprint(self) -> int | None:
        return _footprint(self._first.model, self._first.nominal, self._axes, self._line)

    @cached_property
    def index(self) -> Mention | None:
        return indirection.index(self._first)

    @cached_property
    def indirection(self) -> Indirection | None:
        return indirection.cause(self._first)

    @cached_property
    def repeated_by(self) -> Mention | None:
        return indirection.repeating_loop(self._first)

    @cached_property
    def walked_by(self) -> Mention | None:
        model, access = self._first.model, self._first.nominal
        for loop in access.value.loop.chain()[::-1] if access.value.loop else ():
            step = rate(model.algebra, access.address, axis := model.evolution.axis(loop))
            if axis is not self._first.axis and step and 0 < abs(step.number or 0) < self._line:
                return Mention(loop.origin.head, loop.keyword)
        return None

    @property
    def on_stack(self) -> bool:
        base = self._first.access.base_value
        return isinstance(base, ObjectAddress) and not base.variable.static and base.variable.type.size is None


def _footprint(model: Model, access: Access, axes: int, line: int) -> int | None:
    moving, size, bounds = access.address.part(axes), access.size.number or line, access.reference.bounds
    low, high = moving.bounds()
    limits = [high - low + size]
    loops = [atom.loop for atom in leaves([moving]) if atom.form is Form.AXIS]
    if loops and all(atom.form is Form.AXIS or not atom.varies & axes for atom in leaves([moving])):
        limits.append(prod(map(model.evolution.most_trips, loops)) * max(line, size))
    whole = access.base_value
    if isinstance(whole, ObjectAddress):
        limits.append(whole.variable.type.size or inf)
    subscripts = sum(bool(model.evolution.poly(index).varies & axes) for index, _ in bounds)
    if subscripts and all(length.constant for _, length in bounds) and access.base and not access.base.varies & axes:
        indexed = {monomial for index, _ in bounds for monomial in model.evolution.poly(index).terms}
        if indexed.issuperset(moving.terms):
            record = access.reference.record if access.reference.field else None
            limits.append(prod(length.constant or 0 for _, length in bounds) * ((record and record.size) or size))
    return None if min(limits) == inf else int(min(limits))
