"""The dependences through memory that one loop carries."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from itertools import islice, product, starmap
from typing import NamedTuple

from maplint.analysis.dependence import pairs
from maplint.analysis.model import Model
from maplint.facts import Certainty, DependenceKind
from maplint.ir import paths
from maplint.ir.instructions import Load, Symbol
from maplint.ir.nodes import Loop, Value
from maplint.symbolic.access import Access
from maplint.symbolic.alias import is_object
from maplint.symbolic.loop_carried import UNPROVEN, CarriedDependence, LoopCarriedQuery
from maplint.symbolic.polynomial import Atom, Form, Poly, bit

_MAX_PARTNERS = 24  # listed for each pointer that may overlap others
_MAX_OVERLAPS = 2_000  # and about how many in all
_MAX_IN_LOOP = 10_000  # pairs of one family each
_FEW_PAIRS = 50
_LARGEST_SCALAR = 256  # bytes


class Conflict(NamedTuple):
    source: Access
    sink: Access
    dependence: CarriedDependence
    aliased: bool = False  # only if two different pointers overlap

    @property
    def kind(self) -> DependenceKind:
        return "WAR" if not self.source.writes else "WAW" if self.sink.writes else "RAW"

    @property
    def certainty(self) -> Certainty:
        if self.aliased:
            return Certainty.IF_ALIASED
        return Certainty.PROVEN if self.dependence.witness else Certainty.POSSIBLE

    @property
    def pointers(self) -> tuple[object, object]:
        return _pointer(self.source), _pointer(self.sink)

    @property
    def backward(self) -> bool:
        """Whether the sink comes first in the body, so that running the statements as vectors would reverse the two."""
        return self.sink.value.index < self.source.value.index


class Conflicts:
    def __init__(self, model: Model, loop: Loop) -> None:
        self._model, self._loop = model, loop
        self._rewritten: dict[Access, bool] = {}

    @cached_property
    def carried(self) -> LoopCarriedQuery:
        return LoopCarriedQuery(self._model.evolution, self._model.domains, self._loop)

    @cached_property
    def families(self) -> list[list[Access]]:
        """The accesses, grouped by base object or by table of row pointers."""
        found = defaultdict[Hashable, list[Access]](list)
        for access in self._model.accesses(self._loop):
            found[self._family(access)].append(access)
        return list(found.values())

    def _family(self, access: Access) -> Hashable:
        base, levels = access.base, []
        while table := self.carried.table(base):
            assert base and isinstance(base.value, Load)
            levels.append((base.data, base.value.reference.field))
            base = table
        return (base or self._model.evolution.aliases.origin(access.value.address).roots, *levels)

    def is_fresh(self, access: Access) -> bool:
        base = access.base
        return bool(base and base.form is Form.SYMBOL and base.varies & bit(self._loop))

    @cached_property
    def _most_pairs(self) -> int:
        """The limit for each family. It is lower in a loop with many large families, such as an interpreter's."""
        total = sum(min(pairs.count_conflicts(family), pairs.MAX_PAIRS) for family in self.families)
        return pairs.MAX_PAIRS if total <= _MAX_IN_LOOP else _FEW_PAIRS

    def candidates(self, family: Sequence[Access]) -> Iterator[tuple[Access, Access, bool]]:
        """The pairs of a family, and whether to test each or to assume a possible dependence."""
        if pairs.count_conflicts(family) <= self._most_pairs:
            yield from ((*pair, True) for pair in pairs.conflicting(family, family))
            return
        shapes, moving, axis = pairs.by_shape(family), self.carried.instances.moving, self.carried.axis
        for shape in shapes:
            size = shape[0].size.constant or 1
            regular = set(shape[0].address.part(moving).terms) <= {(axis,)}
            whole = all((each.address.constant - shape[0].address.constant) % size == 0 for each in shape)
            if regular and whole and shape[0].address.terms.get((axis,), 0) % size == 0:
                yield from ((*pair, True) for pair in dict.fromkeys(pairs.neighbours(shape, axis)))
            else:
                distinct = pairs.distinct(shape)
                few = pairs.count_conflicts(distinct) <= self._most_pairs
                yield from ((*pair, few) for pair in pairs.conflicting(*[distinct if few else pairs.ends(shape)] * 2))
        if len(shapes) > 1:
            yield from ((*pair, False) for pair in pairs.conflicting(*[pairs.ends(family)] * 2))

    @cached_property
    def direct(self) -> list[Conflict]:
        """Between accesses of one family."""
        return list(filter(None, starmap(self._conflict, self._pairs)))

    @property
    def may_point_backward(self) -> bool:
        """Whether one of `direct` is `backward`. This asks about half of the pairs at most."""
        return any(self._conflict(*each) for each in self._pairs if each[1].value.index < each[0].value.index)

    @cached_property
    def _pairs(self) -> list[tuple[Access, Access, bool]]:
        return [pair for each in self.families if not self.is_fresh(each[0]) for pair in self.candidates(each)]

    def _conflict(self, source: Access, sink: Access, ask: bool) -> Conflict | None:
        dependence = self.carried.between(source, sink) if ask else UNPROVEN
        return Conflict(source, sink, dependence) if dependence else None

    @cached_property
    def indirect(self) -> list[Conflict]:
        """Between different pointers that may point into one object: one for each two pointers and kind."""
        groups = defaultdict[Hashable, dict[Hashable, Access]](dict)
        for number, family in enumerate(self.families):
            for access in family:
                kind = access.writes, access.reference.type.name, access.reference.field
                groups[number, access.base].setdefault(kind, access)
        everything, found = [list(group.values()) for group in groups.values()], dict[Hashable, Conflict]()
        loose = [group for group in everything if not self._is_own_object(group[0])]
        for group in (group for group in everything if any(access.writes for access in group)):
            others = (
                self._overlaps(group, other) for other in (loose if self._is_own_object(group[0]) else everything)
            )
            for conflicts in islice(filter(None, others), max(2, min(_MAX_PARTNERS, _MAX_OVERLAPS // len(groups)))):
                for conflict in conflicts:
                    found.setdefault((*conflict.pointers, conflict.kind), conflict)
        return list(found.values())

    def _is_own_object(self, access: Access) -> bool:
        roots = self._model.evolution.aliases.origin(access.value.address).roots
        return _is_plain(access.base) and all(map(is_object, roots))

    def _overlaps(self, group: list[Access], other: list[Access]) -> list[Conflict]:
        aliases, base, moves = self._model.evolution.aliases, group[0].base, bit(self._loop)
        if group is other and not (base and self.carried.table(base) and base.varies & self.carried.instances.moving):
            return []
        if (self.is_fresh(group[0]) and _is_plain(other[0].base)) or not self.carried.axis.high:
            return []
        found, listed = [], set[Hashable]()
        for write, access in product([each for each in group if each.writes], other):
            kind = _pointer(write), _pointer(access), access.writes
            if kind not in listed and aliases.may_share(write.value, access.value, self._loop):
                listed.add(kind)
                related = not aliases.origin(write.value.address).roots.isdisjoint(
                    aliases.origin(access.value.address).roots
                )
                steady = all(
                    not each or not each.varies & moves or self.carried.table(each) for each in (base, access.base)
                )
                aliased = not related or steady
                found += [Conflict(write, access, UNPROVEN, aliased), Conflict(access, write, UNPROVEN, aliased)]
        return found

    def is_rewritten(self, load: Access) -> bool:
        """Whether the same iteration has always written the place before this reads it."""
        if load not in self._rewritten:
            start, size, shape = load.address.constant, load.size.number or 0, load.address.shape
            self._rewritten[load] = 0 < size <= _LARGEST_SCALAR and all(
                any(each.index < load.value.index and paths.extends(load.value.path, each.path) for each in stores)
                for stores in (self._stores.get((shape, byte), ()) for byte in range(start, start + size))
            )
        return self._rewritten[load]

    @cached_property
    def _stores(self) -> dict[tuple[Poly, int], list[Value]]:
        """By each byte that they write."""
        found = defaultdict[tuple[Poly, int], list[Value]](list)
        for access in self._model.accesses(self._loop):
            if access.writes and not access.reference.masked:
                shape, start = access.address.shape, access.address.constant
                for byte in range(start, start + min(access.size.number or 0, _LARGEST_SCALAR)):
                    found[shape, byte].append(access.value)
        return found

    def is_scalar(self, conflict: Conflict) -> bool:
        """Whether both accesses are to one loop-invariant address, which a register could replace."""
        source, sink = conflict.source, conflict.sink
        return not source.address.varies & self.carried.instances.moving and source.address.terms == sink.address.terms

    def is_privatizable(self, conflict: Conflict) -> bool:
        """Whether it is on a scalar in memory that is private or an induction."""
        if not self.is_scalar(conflict):
            return False
        stepped = conflict.source.is_cell and self._is_stepped(conflict)
        return conflict.kind != "RAW" or stepped or self.is_rewritten(conflict.sink)

    def _is_stepped(self, conflict: Conflict) -> bool:
        evolution = self._model.evolution
        evolution.poly(conflict.sink.value)
        return conflict.source.value in evolution.memory.stepped and conflict.source.value.loop is self._loop


def _pointer(access: Access) -> object:
    return access.base or access.reference.variable


def _is_plain(base: Atom | None) -> bool:
    return bool(base and base.value and base.form is Form.SYMBOL and not isinstance(base.value, Symbol))
