"""Clauses that give each thread a copy, where the code needs the variable itself or more than the copy holds."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from maplint.analysis import variable_uses
from maplint.analysis.dependence.loop_carried import LoopCarried
from maplint.analysis.dependence.scalars import Role
from maplint.analysis.liveness import is_read_after, may_be_read_after
from maplint.analysis.model import mention
from maplint.analysis.openmp import array_sections, clause_fixes
from maplint.analysis.openmp.concurrency import Concurrency
from maplint.analysis.openmp.contracts import Contract, listed, name_in
from maplint.analysis.openmp.copy_uses import may_set, reads
from maplint.analysis.openmp.data_sharing import DataSharing, variable_of
from maplint.analysis.openmp.element_uses import Deed, uses
from maplint.analysis.openmp.memory_clauses import combining_operator
from maplint.analysis.openmp.thread_counts import has_one_iteration_per_thread
from maplint.datatypes import Sort
from maplint.directives import Clause, Directive
from maplint.facts import Cause, Certainty, ClauseFix, Condition, Dependence, Mention, Violation
from maplint.ir.instructions import PointerAdd
from maplint.ir.nodes import Value, Variable
from maplint.symbolic.access import Access
from maplint.symbolic.formula import any_of, at_least_zero
from maplint.symbolic.loop_carried import Want
from maplint.symbolic.polynomial import bit

_SECTION = re.compile(r"(\w+)\[(\d*):(\d+)\]")
_UNBOUNDED = 1 << 24  # a subscript that may get so large is limited only by its type
# By the clause's operator, those in the body whose result it loses. Flags that mix `+` with `|`, or `*` with `&`, work.
_CLASHING = {
    **dict.fromkeys(("+", "-"), ("*", "&", "&&", "min", "max")),
    **dict.fromkeys(("|", "||", "^"), ("*", "&", "&&", "min")),
    **dict.fromkeys(("&", "&&"), ("+", "|", "||", "max")),
    "*": ("+", "|", "||", "min", "max"),
    "min": ("+", "*", "max"),
    "max": ("+", "*", "min"),
}


class _Accumulator(NamedTuple):
    """A variable that the loop only combines values into."""

    variable: Variable
    operator: str
    first: Value
    update: Value


class PrivateCopies:
    def __init__(self, flow: LoopCarried, contract: Contract, sharing: DataSharing, concurrency: Concurrency) -> None:
        self._flow, self._model, self._loop = flow, flow.model, flow.loop
        self._contract, self._sharing, self._concurrency = contract, sharing, concurrency

    def violations(self) -> Iterator[tuple[object, Violation]]:
        if self._loop is not self._contract.loops[0] or not self._contract.scalars or self._loop.context.via:
            return
        for each in self._accumulators():
            if violation := self._lost(each) or self._miscombined(each):
                yield each.variable, violation
        for violation in (*self._overwritten(), *self._uninitialized(), *self._outside_sections()):
            yield violation.dependence.variable, violation

    def _accumulators(self) -> Iterator[_Accumulator]:
        scalars = self._flow.scalars
        for phi, role, operator in scalars.all:
            name, updates = phi.variable.name, scalars.assignments(phi)
            if role is Role.PRIVATE or not updates or phi.type.element or self._sharing.is_counter(name):
                continue
            if self._sharing.owner(name) and (combined := operator or scalars.reduction([phi], phi.next)):
                yield _Accumulator(phi.variable, combined, phi, updates[0])
        for family in self._flow.conflicts.families:
            variable = variable_of(family[0])
            if not variable or not self._sharing.owner(variable.name) or any(each.value.context.via for each in family):
                continue
            if combined := combining_operator(self._flow, family):
                yield _Accumulator(variable, combined, family[0].value, family[-1].value)

    def _lost(self, sum_: _Accumulator) -> Violation | None:
        """The copies are thrown away, or all but one are, and then the variable is read."""
        variable, owner = sum_.variable, self._sharing.owner(sum_.variable.name)
        clauses = owner.named("private", "firstprivate") if owner else ()
        clause = next((each for each in clauses if variable.name in each.items), None)
        construct = self._model.pragma_statements.get(id(owner))
        if not owner or not clause or not construct or variable.first >= self._loop.first:
            return None
        in_loop = set(variable_uses.walk([self._loop.origin]))
        if any(node not in in_loop for node, _ in reads(construct, variable.name)):
            return None  # each thread goes on to use its part
        if any(deed is Deed.OTHER for deed, _ in uses(self._loop.origin, variable.name)):
            return None
        if not may_be_read_after(self._model, self._loop, variable):
            return None
        is_plain = owner is self._contract.directive and variable.name not in listed(owner, "lastprivate")
        return self._of_update(sum_, owner, clause, Cause.LOST, self._reduction(sum_) if is_plain else None)

    def _miscombined(self, sum_: _Accumulator) -> Violation | None:
        owner = self._sharing.owner(sum_.variable.name)
        construct, is_own = self._model.pragma_statements.get(id(owner)), owner is self._contract.directive
        if not owner or not construct or (not is_own and may_set(construct, sum_.variable.name)):
            return None  # the region may want the greatest of the threads' sums
        for clause in owner.named("reduction"):
            names = map(name_in, clause.items)
            if sum_.variable.name in names and sum_.operator in _CLASHING.get(clause.modifier, ()):
                fix = self._reduction(sum_) if is_own and sum_.variable.name in clause.items else None
                return self._of_update(sum_, owner, clause, Cause.OPERATOR, fix)
        return None

    def _reduction(self, sum_: _Accumulator) -> ClauseFix | None:
        if sum_.variable.type.sort in (Sort.ARRAY, Sort.RECORD):
            return None
        need = clause_fixes.reduction(self._flow.scalars, sum_.first, sum_.variable.name, sum_.operator)
        return clause_fixes.find(self._model, self._contract, self._sharing, sum_.variable, need)

    def _of_update(
        self, sum_: _Accumulator, owner: Directive, clause: Clause, cause: Cause, fix: ClauseFix | None
    ) -> Violation | None:
        found = self._concurrency.of_statements(sum_.update, sum_.update, Want.BOTH)
        if not found:
            return None
        witness = f"the loop updates it with `{sum_.operator}`"
        at, name = mention(sum_.update), sum_.variable.name
        return self._violation(owner, clause, cause, name, at, witness, bool(found.witness))._replace(fix=fix)

    def _overwritten(self) -> Iterator[Violation]:
        """Reduction variables that each iteration assigns afresh, so that only a thread's last one counts."""
        directive, scalars = self._contract.directive, self._flow.scalars
        for clause in (each for each in directive.named("reduction") if each.modifier in _CLASHING):
            for phi in (each.phi for each in scalars.all if each.role is Role.PRIVATE):
                writes = scalars.assignments(phi) if phi.variable.name in clause.items else []
                always = [each for each in writes if each.path is self._loop.body]
                if not always or not self._model.evolution.poly(phi.next).varies & bit(self._loop):
                    continue
                if not is_read_after(self._model, self._loop, phi.variable):
                    continue  # the clause only makes a temporary private
                found = self._concurrency.of_statements(always[0], always[0], Want.WITNESS)
                if found and found.witness and not has_one_iteration_per_thread(self._model, self._contract):
                    name, at = phi.variable.name, mention(always[0])
                    yield self._violation(directive, clause, Cause.OVERWRITTEN, name, at, "it is assigned", True)

    def _uninitialized(self) -> Iterator[Violation]:
        """Variables that the loop reads, and to which nothing in the construct gives a value."""
        for directive in self._sharing.directives:
            construct = self._model.pragma_statements.get(id(directive))
            for clause in directive.named("private") if construct else ():
                for name in clause.items:
                    if not construct or self._sharing.owner(name) is not directive or may_set(construct, name):
                        continue
                    if not any(reads(construct, name, updates=False)):
                        continue
                    for node, always in list(reads(self._loop.origin.children[3], name))[:1]:
                        at = Mention(node.place, name)
                        found = self._violation(directive, clause, Cause.UNSET, name, at, "the loop reads it", always)
                        yield found._replace(conditions=self._unless_set_in_other_builds(name))

    def _unless_set_in_other_builds(self, name: str) -> tuple[Condition, ...]:
        """A loop often has one text for threads and one for none, and a macro of the project's own picks."""
        titles = [each.title for each in self._model.all_builds.conditionals_in(self._loop) if name in each.names]
        return tuple(Condition(f"unless threads run the other side of {each}", is_usual=False) for each in titles[:1])

    def _outside_sections(self) -> Iterator[Violation]:
        directive = self._contract.directive
        for clause in directive.named("reduction"):
            for section in filter(None, (_SECTION.fullmatch(item.replace(" ", "")) for item in clause.items)):
                name, start = section[1], int(section[2] or 0)
                stores = (each for each in self._model.accesses(self._loop) if each.writes)
                for store in (each for each in stores if each.reference.variable == name):
                    if (index := self._index_outside(store, range(start, start + int(section[3])))) is not None:
                        witness, at = f"the loop updates `{name}[{index}]`", mention(store.value)
                        listing = clause._replace(items=(section[0],))
                        yield self._violation(directive, listing, Cause.SECTION, name, at, witness, True)
            construct = self._model.pragma_statements.get(id(directive))
            for item in (
                each for each in clause.items if "[" in each and not _SECTION.fullmatch(each.replace(" ", ""))
            ):
                if construct and (found := array_sections.overrun(self._model, self._loop, construct, item)):
                    listing, name = clause._replace(items=(item,)), name_in(item)
                    yield self._violation(directive, listing, Cause.SECTION, name, found.access, found.witness, True)

    def _index_outside(self, store: Access, section: range) -> int | None:
        address, carried = store.value.address, self._concurrency.carried
        if not isinstance(address, PointerAdd) or isinstance(address.pointer, PointerAdd) or store.value.context.via:
            return None
        index = self._model.evolution.poly(address.count)
        low, high = index.bounds()
        if (low in section and high in section) or high - low > _UNBOUNDED or not carried.instances.is_exact(index):
            return None
        for each in (index, carried.instances.second.poly(index)):
            outside = any_of((at_least_zero(each - section.stop), at_least_zero(-each + (section.start - 1))))
            found = carried.between_paths(store.value.path, store.value.path, outside, want=Want.WITNESS)
            if found and found.witness:
                return carried.instances.at(found.witness).poly(each).number
        return None

    def _violation(
        self, directive: Directive, clause: Clause, cause: Cause, name: str, at: Mention, deed: str, proven: bool
    ) -> Violation:
        certainty = Certainty.PROVEN if proven else Certainty.POSSIBLE
        dependence = Dependence("RAW", name, certainty, None, at, at, deed if proven else None)
        return Violation(directive, dependence, self._contract.threads, cause, None, (), clause=clause)
