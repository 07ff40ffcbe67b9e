"""Races that show once an unknown in the addresses is replaced by what the source says of it.

That is an index from a table of constants, or a pointer that the loop around has made equal to another.
"""

from collections import defaultdict
from collections.abc import Iterator
from copy import copy
from itertools import islice, product
from typing import NamedTuple

from maplint.analysis import descriptions
from maplint.analysis.access_paths import name_of
from maplint.analysis.dependence.loop_carried import LoopCarried
from maplint.analysis.dependence.memory import Conflict
from maplint.analysis.model import mention
from maplint.analysis.openmp import index_tables
from maplint.analysis.openmp.benign_races import BenignRaces
from maplint.analysis.openmp.concurrency import Concurrency
from maplint.analysis.openmp.contracts import Contract
from maplint.analysis.openmp.data_sharing import DataSharing, variable_of
from maplint.facts import Cause, Certainty, Dependence, Violation
from maplint.ir.instructions import Call, Load, Store, VariablePhi
from maplint.ir.nodes import Effect, Loop
from maplint.symbolic.access import Access
from maplint.symbolic.algebra import Substitution, leaves
from maplint.symbolic.formula import Formula, all_of, at_least_zero, is_zero
from maplint.symbolic.loop_carried import Want
from maplint.symbolic.polynomial import Atom, Cell, Form, Poly, bit, number

_MAX_TRIED = 64  # questions of each kind, for one loop
_MAX_ACCESSES = 16  # to one array, or to one address


class _Case(NamedTuple):
    """Two accesses, with the addresses that they have where a condition holds."""

    first: Access
    second: Access
    given: Formula
    since: str
    is_certain: bool = True


class _Entry(NamedTuple):
    """One element of a table of indices."""

    access: Access  # with the address that follows from it
    chosen: Formula  # an iteration loads this element
    text: str
    is_fixed: bool


class KnownAddresses:
    def __init__(self, flow: LoopCarried, contract: Contract, sharing: DataSharing, concurrency: Concurrency) -> None:
        self._flow, self._model, self._contract = flow, flow.model, contract
        self._sharing, self._concurrency = sharing, concurrency
        self._benign = BenignRaces(flow, contract, sharing, concurrency)

    def violations(self) -> Iterator[tuple[object, Violation]]:
        if not self._contract.threads:
            return
        families, carried = self._flow.conflicts.families, self._concurrency.carried
        done = set()
        for case in (*islice(self._by_tables(families), _MAX_TRIED), *islice(self._by_copies(families), _MAX_TRIED)):
            first, second = case.first, case.second
            found = (
                None if first.base in done else self._concurrency.of_accesses(first, second, Want.WITNESS, case.given)
            )
            if found and found.witness:
                done.add(first.base)
                ends = mention(first.value), mention(second.value)
                did, does = ("writes" if each.writes else "reads" for each in (first, second))
                witness = descriptions.describe(self._model, carried, found, did, does, ends[0].text)
                kind, name = Conflict(first, second, found).kind, second.reference.variable
                certainty = Certainty.PROVEN if case.is_certain else Certainty.POSSIBLE
                told = f"{witness}, {case.since}"
                dependence = Dependence(kind, name, certainty, found.distance, *ends, told, name_of(second))
                yield first.base, Violation(self._contract.directive, dependence, True, Cause.ELEMENTS, None, ())

    def _may_race(self, first: Access, second: Access) -> bool:
        ends = [first, second]
        if not (first.writes or second.writes) or not all(map(self._sharing.shares_memory, ends)):
            return False
        if any(map(self._sharing.may_be_per_thread, ends)):
            return False
        return not all(self._benign.is_same_for_all(each) for each in ends if each.writes)

    def _replaced(self, access: Access, unknown: Atom, known: Poly) -> Access:
        replaced, choice = copy(access), Substitution(self._model.algebra, {unknown: known}.get)
        replaced.address = choice.poly(access.address)
        return replaced

    def _by_tables(self, families: list[list[Access]]) -> Iterator[_Case]:
        later = self._concurrency.carried.instances.second
        for family in (each for each in families if any(access.writes for access in each)):
            by_address = defaultdict[Poly, list[_Entry]](list)
            for entry in (entry for access in family[:_MAX_ACCESSES] for entry in self._entries(access)):
                by_address[entry.access.address].append(entry)
            for one, other in (
                pair for each in by_address.values() for pair in product(each[:_MAX_ACCESSES], repeat=2)
            ):
                if one.text != other.text and self._may_race(one.access, other.access):
                    is_fixed = one.is_fixed and other.is_fixed
                    since = f"since {one.text} and {other.text}" + ", unless another file changes them" * (not is_fixed)
                    given = all_of((one.chosen, later.formula(other.chosen)))
                    yield _Case(one.access, other.access, given, since, is_fixed)

    def _entries(self, access: Access) -> Iterator[_Entry]:
        """For an address that differs between iterations only by one load from a table."""
        moving = self._concurrency.carried.instances.moving
        atoms = [each for each in leaves([access.address], lambda atom: atom.form is Form.LOAD) if each.varies & moving]
        if len(atoms) != 1 or atoms[0].form is not Form.LOAD or not isinstance(atoms[0].value, Load):
            return
        load = self._model.access(atoms[0].value)
        if table := variable_of(load):
            for at, value in enumerate(index_tables.contents(self._model, table)):
                known, chosen = self._replaced(access, atoms[0], number(value)), is_zero(load.offset - load.size * at)
                yield _Entry(known, chosen, f"`{table.name}[{at}]` is {value}", index_tables.is_fixed(table))

    def _by_copies(self, families: list[list[Access]]) -> Iterator[_Case]:
        """As after `old = new;` at the end of a time step, where a swap was meant."""
        for outer in self._contract.loops[0].chain()[:-1]:
            alike = defaultdict[Poly, list[list[Access]]](list)
            for family in families:
                if family[0].base and (following := self._next(family[0].base, outer)):
                    alike[following].append(family)
            repeats = at_least_zero(Poly.of(self._model.evolution.axis(outer)) - 1)
            for written, other in (pair for each in alike.values() for pair in product(each, repeat=2)):
                for store, access in product(written, other) if written is not other else ():
                    if store.writes and store.base and access.base and self._may_race(store, access):
                        same = self._replaced(access, access.base, Poly.of(store.base))
                        same.base = store.base
                        names = f"`{name_of(access)}` and `{name_of(store)}`"
                        since = f"since {names} are equal from the second pass of the loop around it on"
                        yield from (_Case(*pair, repeats, since) for pair in ((store, same), (same, store)))

    def _next(self, pointer: Atom, outer: Loop) -> Poly | None:
        """What a pointer that is set before an iteration of a loop is at the start of the next one."""
        poly, value = self._model.evolution.poly, pointer.value
        if not pointer.varies & bit(outer):
            return None if pointer.varies & sum(map(bit, outer.nest())) else Poly.of(pointer)
        if isinstance(value, VariablePhi):
            return poly(value.next) if value.loop is outer else None
        if not isinstance(value, Load) or not isinstance(pointer.data, Cell) or pointer.data.state is not outer.memory:
            return None
        cell = self._model.access(value)
        for effect in reversed(self._model.effects_in(outer)) if variable_of(cell) else ():
            if isinstance(effect, Call) and effect.callee.effect >= Effect.ARGUMENTS:
                return None
            if isinstance(effect, Store) and self._model.access(effect).address == cell.address:
                return poly(effect.value) if effect.path is outer.back and effect.loop is outer else None
        return None
