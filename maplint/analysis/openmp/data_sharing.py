"""OpenMP's data-sharing rules: whether a name refers to the same variable or memory in all iterations."""

from functools import cached_property

from maplint.analysis.model import Model
from maplint.analysis.openmp import openacc
from maplint.analysis.openmp.contracts import Contract, directives_of, listed, name_in, nest
from maplint.datatypes import Sort
from maplint.directives import Directive
from maplint.frontend.syntax import Kind
from maplint.ir.instructions import (
    Assign,
    Load,
    MemoryAccess,
    MemoryDef,
    ObjectAddress,
    Parameter,
    PointerAdd,
    PureCall,
    Select,
    Symbol,
    VariablePhi,
)
from maplint.ir.nodes import Loop, Region, Value, Variable
from maplint.symbolic.access import Access
from maplint.symbolic.algebra import leaves
from maplint.symbolic.polynomial import Atom, Form, bit
from maplint.traversal import reachable

_REDUCING = ("reduction", "in_reduction", "simd_reduction")
_WRITING_BACK = ("lastprivate", "linear", "induction", "task_reduction", *_REDUCING)
_OWN_RULES = frozenset(("single", "master", "masked", "task", "section", "sections", "target", "metadirective"))
_BY_ONE_THREAD = frozenset(("single", "master", "masked"))


def privatises(directive: Directive, name: str) -> bool:
    by_default = any("private" in word for each in directive.named("default") for word in (each.modifier, *each.items))
    return name in listed(directive, "private", "firstprivate", *_WRITING_BACK) or (
        by_default and name not in listed(directive, "shared")
    )


def counter_name(loop: Loop) -> str | None:
    """The variable that the header of a `for` steps, wherever that is kept."""
    step = None if loop.is_goto else loop.origin.children[2]
    if step is None or step.kind not in (Kind.ASSIGN, Kind.PREFIX, Kind.POSTFIX):
        return None
    return step.children[0].value.name if step.children[0].kind is Kind.VARIABLE else None


def variable_of(access: Access) -> Variable | None:
    """The variable that is accessed, unless the access is through a pointer."""
    whole = access.base_value
    return whole.variable if isinstance(whole, ObjectAddress) else None


def is_named_in_callee(access: MemoryAccess, loop: Loop) -> bool:
    """Whether a callee names a static variable itself, so that no data-sharing clause applies."""
    address = access.address
    while isinstance(address, PointerAdd):
        address = address.pointer
    return access.context.via != loop.context.via and isinstance(address, ObjectAddress) and address.variable.static


def is_made_by_one_thread(value: Value) -> bool:
    return any(_BY_ONE_THREAD & {*each.words} for each in directives_of(value.context))


def _is_serialized(value: Value) -> bool:
    """Whether it is under `critical` or `atomic`, so that each thread may read another value."""
    return any(each.words[1:2] in (("critical",), ("atomic",)) for each in directives_of(value.context))


class DataSharing:
    def __init__(self, model: Model, contract: Contract) -> None:
        self._model, self._contract, self._loop = model, contract, contract.loops[0]
        self._team, self._tasks = contract.team, "taskloop" in contract.directive.words
        self._is_orphaned = contract.threads and not self._team and not self._tasks
        regions = self._loop.context.regions
        self._around = regions[regions.index(self._team or contract.region) :]

    @property
    def directives(self) -> list[Directive]:
        """Those whose clauses decide what the threads share, from the outside in."""
        return [region.directive for region in self._around]

    def owner(self, name: str) -> Directive | None:
        """The innermost directive that makes the copy which the loop uses."""
        return next((each for each in self.directives[::-1] if privatises(each, name)), None)

    def shares(self, variable: Variable, at: Value) -> bool:
        """Whether the iterations all see one copy of a variable, at a value inside the loop."""
        contract, name = self._contract, variable.name
        if (not variable.static and variable.first >= self._loop.first) or self.has_own_rules(at):
            return False
        if variable.per_thread and contract.threads:
            return False
        if isinstance(at, MemoryAccess) and is_named_in_callee(at, self._loop):
            return not any(self._hides(region, name) for region in self._inside(at))
        if any(self._hides(region, name) for region in (contract.region, *self._inside(at))):
            return False
        if self._tasks and self._is_declared_shared(name):
            return True
        if any(privatises(region.directive, name) for region in self._around):
            return False
        return not contract.threads or variable.static or self.predates_team(variable)

    def predates_team(self, variable: Variable) -> bool:
        return self._team is not None and variable.first < self._team.first

    def shares_memory(self, access: Access) -> bool:
        """Whether every iteration, whichever thread runs it, means the same memory by an access."""
        base, contract = access.base, self._contract
        if not base or (base.form is Form.SYMBOL and base.varies & bit(self._loop)):
            return False
        if isinstance(base.value, (Symbol, PureCall)):  # it may be thread-local, like `errno`
            return False
        if self.has_own_rules(access.value) or self._is_reduced(access) or self._is_in_register(access):
            return False
        atoms = [base, *leaves([access.address])] if contract.threads else [base]
        if self._is_orphaned and not access.address.varies & bit(self._loop):
            given = (atom.value for atom in leaves([access.offset]) if atom.value)
            if any(isinstance(each, Parameter) for each in given):  # such as the thread's number
                return False
        return all(self._is_common(atom, access.value) for atom in atoms)

    def may_be_per_thread(self, access: Access) -> bool:
        """Whether it goes through a pointer that may differ between the threads of an unseen team."""
        return self._is_orphaned and not variable_of(access)

    def copies_temporary(self, variable: Variable) -> bool:
        """Whether compilers give each iteration its own copy of a scalar that it writes before it reads."""
        if not openacc.is_acc(self._contract.directive):
            return not self._contract.threads
        around = directives_of(self._loop.context)
        return not any(variable.name in listed(each, *openacc.DATA_CLAUSES) for each in around)

    def _is_in_register(self, access: Access) -> bool:
        """The same for a scalar that lives in memory, under OpenACC."""
        variable = variable_of(access) if openacc.is_acc(self._contract.directive) else None
        if not variable or variable.type.sort in (Sort.ARRAY, Sort.RECORD) or not self.copies_temporary(variable):
            return False
        first = next((each for each in self._model.accesses(self._loop) if each.base is access.base), None)
        return first is not None and first.writes and not is_named_in_callee(first.value, self._loop)

    def is_counter(self, name: str) -> bool:
        return name in self._counters.get(self._contract.region, ())

    def _is_common(self, atom: Atom, at: Value) -> bool:
        """Whether a part of an address is the same for all the threads."""
        source = atom.value
        if source is None or isinstance(source, Parameter):
            return True
        if isinstance(source, ObjectAddress):
            return self.shares(source.variable, at)
        if not self._contract.threads or atom.form >= Form.FLOOR:
            return True
        if isinstance(source, Load) and not self._loop.holds(source) and _is_serialized(source):
            return False
        if isinstance(source, Load) and atom.form is Form.LOAD:
            cell = self._model.access(source)
            return self._is_copied_in(cell) or bool(cell.address.varies & bit(self._loop)) or self.shares_memory(cell)
        threads_from = self._loop.first if self._tasks else self._team.first if self._team else 0
        return source.index < threads_from or is_made_by_one_thread(source)

    def _is_copied_in(self, cell: Access) -> bool:
        copied = (listed(region.directive, "firstprivate") for region in self._around)
        return cell.is_variable and any(cell.reference.variable in names for names in copied)

    def _is_reduced(self, access: Access) -> bool:
        """Whether it is in an array section of which each iteration has a copy. An alias of the section may be, too."""
        directives = (region.directive for region in self._around)
        clauses = (clause for each in directives for clause in each.named(*_REDUCING))
        sections = {name_in(item) for clause in clauses for item in clause.items if "[" in item}
        if openacc.is_acc(self._contract.directive):  # where `private` too takes a section
            copies = (each.directive.named("private", "firstprivate") for each in self._around)
            sections |= {name_in(item) for named in copies for clause in named for item in clause.items if "[" in item}
        return bool(sections) and not sections.isdisjoint(_names_behind(access.value.address))

    def _is_declared_shared(self, name: str) -> bool:
        directive = self._contract.directive
        shared = name in listed(directive, "shared") or "shared" in listed(directive, "default")
        return shared and not privatises(directive, name)

    def _inside(self, at: Value) -> list[Region]:
        """The constructs within the loop that a value is under."""
        return [each for each in at.context.regions if each.first >= self._loop.first] if self._loop.holds(at) else []

    def has_own_rules(self, at: Value) -> bool:
        return any(_OWN_RULES & {*each.directive.words} for each in self._inside(at))

    def _hides(self, region: Region, name: str) -> bool:
        """Whether a construct leaves the variable outside it alone. One that writes its copy back does not."""
        directive = region.directive
        kept = privatises(directive, name) and name not in listed(directive, *_WRITING_BACK)
        return kept or name in self._counters.get(region, ())

    @cached_property
    def _counters(self) -> dict[Region, set[str | None]]:
        """The counters of the loops that each construct of the nest is associated with."""
        found = {}
        for loop in reachable([self._loop], lambda each: each.children):
            for region in loop.context.regions if loop.directives else ():
                if (directive := region.directive) in loop.directives and directive.words[0] in ("omp", "acc"):
                    depth = max(directive.depth or 1, directive.number("ordered") or 1)
                    found[region] = {counter_name(each) for each in nest(loop, depth)}
        return found


def _names_behind(address: Value) -> set[str]:
    """The variables that an address is taken from."""
    names = set()
    while address.operands or isinstance(address, ObjectAddress):
        if isinstance(address, (Assign, VariablePhi, ObjectAddress)):
            names.add(address.variable.name)
        if isinstance(address, ObjectAddress | MemoryDef):
            break
        address = address.then if isinstance(address, Select) else address.data_operands[0]
    return names
