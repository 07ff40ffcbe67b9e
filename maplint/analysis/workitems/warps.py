"""What the work-items of one warp ask of memory together: transactions of global memory, and ways of a bank."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import islice, product

from maplint.analysis.model import Model
from maplint.facts import Banks, Transactions
from maplint.symbolic.access import Access
from maplint.symbolic.algebra import Substitution, leaves
from maplint.symbolic.formula import FALSE, Formula, all_of
from maplint.symbolic.poly import LOCAL_IDS, WORK_ITEMS, Atom, Form, Poly, number
from maplint.targets import Device

_USUAL_GROUP = 256
_FAR_ROW = 1 << 30  # bytes


def _recurs(test: Formula) -> bool:
    """Whether it lets about as many work-items through in every group, as `global_id % 7 == 0` does."""
    atoms = (atom for literal in test.literals() for atom in literal.poly.atoms())
    return not test.varies & ~WORK_ITEMS and all(atom.form in (Form.MOD, Form.REMAINDER) for atom in atoms)


class Warp:
    """The first warp of a group. Where the group's shape is not known, it lies along the first `wide` dimension."""

    def __init__(self, model: Model, device: Device, local_size: Sequence[int] | None, wide: int) -> None:
        self._model, self.device = model, device
        self.along = next((dimension for dimension in range(3) if wide & 1 << dimension), 0)  # neighbours differ in it
        shape = local_size or [device.lanes if dimension == self.along else 1 for dimension in range(3)]
        self._ids = [ids[::-1] for ids in islice(product(*map(range, shape[::-1])), device.lanes)]
        self._lanes = [Substitution(model.algebra, self._chooser(ids), LOCAL_IDS) for ids in self._ids]
        self._start = Substitution(model.algebra, self._at_start)
        self._active: dict[Formula, list[int]] = {}
        self._offsets: dict[tuple[Poly, Formula], list[int] | None] = {}

    @staticmethod
    def _chooser(ids: tuple[int, ...]) -> Callable[[Atom], Poly | None]:
        return lambda atom: number(ids[atom.data.dimension]) if atom.form is Form.QUERY else None

    def _at_start(self, atom: Atom) -> Poly | None:
        """The first group, in the first iteration of every loop."""
        if atom.form is Form.AXIS or (atom.form is Form.QUERY and atom.data.name in ("group_id", "group_start")):
            return number(0)
        if atom.form is Form.QUERY and atom.data == ("local_size", 0):
            return number(_USUAL_GROUP)
        if atom.form is Form.RECURRENCE:
            return self._start.poly(self._model.evolution.unrolled(atom.data.loop, 0).poly(Poly.of(atom)))
        return None

    def active(self, condition: Formula) -> list[int]:
        """The lanes that a condition does not keep out, whatever the iteration and the group."""
        if condition not in self._active:
            tests = (self._start.formula(each) if _recurs(each) else each for each in condition.conjuncts())
            parts = all_of(each for each in tests if each.varies and not each.varies & ~LOCAL_IDS)
            self._active[condition] = [
                index for index, lane in enumerate(self._lanes) if lane.formula(parts) is not FALSE
            ]
        return self._active[condition]

    def lanes_of(self, access: Access) -> Formula:
        domains = self._model.domains
        return all_of((domains.of(access.value.path, None), domains.within_bounds(access)))

    def offsets(self, address: Poly, condition: Formula) -> list[int] | None:
        """Where each active lane starts, in bytes from the lowest, if those are numbers."""
        moving = address.part(LOCAL_IDS)
        if (moving, condition) not in self._offsets:
            loops = moving.varies & ~WORK_ITEMS  # the offsets are of their first iteration, so the lanes must be too
            tests = (self._start.formula(each) if each.varies & loops else each for each in condition.conjuncts())
            self._offsets[moving, condition] = self._work_out(moving, self.active(all_of(tests)))
        return self._offsets[moving, condition]

    def _work_out(self, moving: Poly, active: list[int]) -> list[int] | None:
        if any(atom.form in (Form.LOAD, Form.OPAQUE) and atom.varies & LOCAL_IDS for atom in leaves([moving])):
            return None
        first = self._start.poly(moving)
        if all(len(monomial) == 1 and monomial[0].form is Form.QUERY for monomial in first.terms):
            steps = [(each[0].data.dimension, factor) for each, factor in first.part(LOCAL_IDS).terms.items()]
            found = [sum(self._ids[index][dimension] * factor for dimension, factor in steps) for index in active]
        else:
            places = [self._lanes[index].poly(first) for index in active]
            if any(place.terms != places[0].terms for place in places):
                return None
            found = [place.constant for place in places]
        lowest = min(found, default=0)
        return [each - lowest for each in found]

    def evenly(self, step: int, condition: Formula) -> list[int]:
        """Where each active lane starts if neighbours are `step` bytes apart, and the rows of the group far apart."""
        lanes = (self._ids[index][self.along :] for index in self.active(condition))
        return [abs(step) * column + sum(rows) * _FAR_ROW for column, *rows in lanes]

    def transactions(self, starts: Sequence[int], ranges: Iterable[tuple[int, int]], estimated: bool) -> Transactions:
        """`ranges` are the bytes that each lane touches, from where it starts."""
        size, ranges = self.device.transaction_bytes, set(ranges)
        lowest = min(start for start, _ in ranges)
        spans = sorted({(lane + start - lowest, lane + end - lowest) for lane in starts for start, end in ranges})
        needed = {line for start, end in spans for line in range(start // size, (end - 1) // size + 1)}
        used = reached = 0
        for start, end in spans:
            used, reached = used + max(0, end - max(start, reached)), max(reached, end)
        return Transactions(len(needed), -(-used // size), size, len(starts), estimated)

    def banks(self, starts: Sequence[int], size: int, writes: bool) -> Banks:
        device, ways = self.device, 1
        width = min(16, max(device.bank_bytes, 1 << (size - 1).bit_length()))
        together = device.bank_lanes[str(width)]
        for first in range(0, len(starts), together):
            queues = defaultdict[int, set[object]](set)
            for lane, start in enumerate(starts[first : first + together]):
                for word in range(start // device.bank_bytes, (start + min(size, width) - 1) // device.bank_bytes + 1):
                    queues[word % device.banks].add(lane if writes and device.writes_conflict else word)
            ways = max(ways, *map(len, queues.values()))
        return Banks(ways, device.banks, device.bank_bytes)
