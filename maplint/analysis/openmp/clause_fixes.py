"""The clause that would make a pragma true, and whether the pragma can take it."""

from collections.abc import Iterator
from typing import NamedTuple

from maplint.analysis import variable_uses
from maplint.analysis.dependence.scalars import Scalars, is_floating
from maplint.analysis.model import Model
from maplint.analysis.openmp import openacc, other_builds
from maplint.analysis.openmp.concurrency import way_to_any
from maplint.analysis.openmp.contracts import Contract, directives_of, listed
from maplint.analysis.openmp.data_sharing import DataSharing, privatises
from maplint.datatypes import Sort
from maplint.directives import Directive
from maplint.facts import ClauseFix
from maplint.frontend.syntax import Kind
from maplint.ir import paths
from maplint.ir.instructions import Assign, HeaderPhi, ObjectAddress, Store, strip_copies
from maplint.ir.nodes import Loop, Value, Variable
from maplint.source.lexer import token_texts

_DATA_CLAUSES = ("shared", "private", "lastprivate", "firstprivate", "linear", "reduction")


class NeededClause(NamedTuple):
    """What a variable asks for: some kind of "private", "reduction" with an operator, or "linear" with a step."""

    clause: str
    argument: str = ""
    assumes: tuple[str, ...] = ()
    section: str = ""  # of what a pointer points to, as in `[:1]`
    keeps: bool = False  # the value from before the loop, which `lastprivate` alone loses where the loop is empty


def reduction(scalars: Scalars, first: Value, name: str, operator: str, section: str = "") -> NeededClause:
    """`first` is the accumulator at the start of an iteration."""
    assumes: tuple[str, ...] = ()
    if is_floating(first):
        assumes = (f"the updates of `{name}` may be reordered",)
    elif not scalars.loses_no_bits(first):
        assumes = (f"no conversion changes a value in the updates of `{name}`",)
    elif operator in ("&&", "||") and not _starts_as_truth(first):
        assumes = (f"`{name}` starts as 0 or 1",)
    return NeededClause("reduction", operator, assumes, section)


def _starts_as_truth(first: Value) -> bool:
    return isinstance(first, HeaderPhi) and strip_copies(first.initial).constant in (0, 1)


def last(model: Model, contract: Contract, assumes: tuple[str, ...] = ()) -> NeededClause:
    builds = model.all_builds
    counts = (loop and builds.model.evolution.trip_count(loop) for loop in map(builds.loop, contract.loops))
    return NeededClause("lastprivate", assumes=assumes, keeps=not all(each and each.bounds()[0] > 0 for each in counts))


def find(
    model: Model, contract: Contract, sharing: DataSharing, variable: Variable, need: NeededClause
) -> ClauseFix | None:
    directive, name = contract.directive, variable.name
    if (
        directive.words[0] not in ("omp", "acc")
        or not _takes(contract, need.clause)
        or _is_in_header(contract, variable)
    ):
        return None
    if variable.per_thread:
        return None  # no data-sharing clause may list it
    parts = {"reduction": (need.argument, name + need.section), "linear": (name, need.argument)}
    clause = f"{need.clause}({' : '.join(parts.get(need.clause, (name,)))})"
    assumes = (*need.assumes, *other_builds.assumptions(model, contract, variable, need.clause))
    assumes += tuple(_compiler_assumptions(model, contract, variable, need))
    if _starts_tasks(contract):
        assumes += (f"no task in the loop uses `{name}`, since a task gets its own copy of a private variable",)
    if need.keeps and (not _keeps_original(directive) or not _is_initialised(model, contract.loops[0], variable)):
        assumes = (*assumes, "the loop is never empty")
    elif need.keeps:
        clause = f"firstprivate({name}) {clause}"
    others = (each for each in directive.clauses if each.name not in _DATA_CLAUSES)
    if reader := next((each for each in others if any(name in token_texts(item) for item in each.items)), None):
        assumes = (*assumes, f"`{reader.name}` does not get the copy of `{name}`")
    replaces = next((each for each in _DATA_CLAUSES if name in listed(directive, each)), None)
    enough = need.clause == "private" or _reaches_original(contract, sharing, variable, bool(need.section))
    return ClauseFix(clause, name, replaces, enough, assumes)


def _compiler_assumptions(model: Model, contract: Contract, variable: Variable, need: NeededClause) -> Iterator[str]:
    """Valid clauses that a compiler or its runtime gets wrong."""
    directive = contract.directive
    schedule = {word for each in directive.named("schedule") for word in (each.modifier, *each.items)}
    if need.clause in ("lastprivate", "linear") and schedule and schedule.isdisjoint(("static", "monotonic")):
        yield "the runtime keeps the last value when threads steal work, which LLVM's may fail to do"
    if need.clause == "reduction" and openacc.is_acc(directive) and variable.type.sort is Sort.ARRAY:
        yield "the compiler reduces arrays, as OpenACC 2.7 asks"
    if need.clause == "reduction" and "simd" in directive.words:
        operators = {need.argument, *(each.operator for each in Scalars(model, contract.loops[0]).all)}
        for operator in sorted(operators & {"*", "&&", "||"}):
            yield f"clang can vectorize the loop's `{operator}` reduction, since it warns where it cannot"
    if need.clause == "reduction" and variable.type.sort is Sort.INTEGER and (variable.type.size or 0) > 8:
        yield "the program is linked with libatomic, which clang needs for so wide a reduction"


def _starts_tasks(contract: Contract) -> bool:
    inside = variable_uses.walk([contract.loops[0].origin])
    return any(node.kind is Kind.PRAGMA and {"task", "taskloop"} & {*node.value.words} for node in inside)


def _keeps_original(directive: Directive) -> bool:
    """Whether `firstprivate` beside `lastprivate` leaves a variable alone in an empty loop, under gcc and clang.

    `distribute` cannot take both, gcc's `simd` ignores the first, clang's `taskloop` then ignores the second,
    and gcc warns of the pair beside `collapse`.
    """
    is_plain = "for" in directive.words and {"distribute", "simd"}.isdisjoint(directive.words)
    return is_plain and not directive.named("collapse")


def _is_initialised(model: Model, loop: Loop, variable: Variable) -> bool:
    """On every path to a loop. Otherwise compilers warn of the copy that `firstprivate` makes."""
    if variable.static or variable.parameter:
        return True
    writes = [each for each in model.function.values[: loop.first] if _writes(each, variable)]
    return bool(writes) and paths.extends(loop.start, way_to_any(writes))


def _writes(value: Value, variable: Variable) -> bool:
    if isinstance(value, Store):
        return isinstance(value.address, ObjectAddress) and value.address.variable is variable
    return isinstance(value, Assign) and value.variable is variable


def _is_in_header(contract: Contract, variable: Variable) -> bool:
    """Whether a start, a bound or a step is made of it, and so might be made of a thread's fresh copy."""
    parts = (part for loop in contract.loops for part in loop.origin.children[:3])
    return any(each.origin is variable.origin for each in variable_uses.read_first(parts))


def _takes(contract: Contract, clause: str) -> bool:
    words = set(contract.directive.words)
    scans = any("inscan" in each.modifier for each in contract.directive.named("reduction"))
    if scans and clause in ("linear", "reduction"):
        return False  # OpenMP allows neither beside a scan
    if clause == "linear":
        waits = any(each.items for each in contract.directive.named("ordered"))
        return bool(words & {"for", "simd"}) and not words & {"distribute", "taskloop"} and not waits
    if clause == "firstprivate" and not contract.threads:
        return False
    if clause == "reduction":
        return contract.directive.words[-1] != "distribute" or "teams" in words
    return clause == "private" or "loop" not in words


def _reaches_original(contract: Contract, sharing: DataSharing, variable: Variable, pointer: bool) -> bool:
    """Whether a clause on this directive alone updates the original variable, whatever the enclosing constructs."""
    directive, words = contract.directive, set(contract.directive.words)
    around = [each for each in directives_of(contract.loops[0].context) if each is not directive]
    if openacc.is_acc(directive):
        regions = (each for each in contract.loops[0].context.regions if each is not contract.region)
        outer = [each for each in regions if openacc.is_loop(each.directive) or openacc.is_compute(each.directive)]
        return not pointer and all(variable.first > each.first for each in outer)
    if any({"target", "teams"} & {*each.words} for each in around) or directive.named("nowait", "nogroup"):
        return False
    if words & {"parallel", "teams", "taskloop"} or not words & {"for", "loop"}:
        return True
    shared = contract.threads and (variable.static or sharing.predates_team(variable))
    return shared and not pointer and not any(privatises(each, variable.name) for each in around)
