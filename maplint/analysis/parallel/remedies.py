"""The clause that would make a pragma true, and whether the pragma can take it."""

from typing import NamedTuple

from maplint.analysis.parallel.contracts import Contract, directives_of, listed
from maplint.analysis.parallel.ownership import Ownership, privatises
from maplint.facts import Remedy
from maplint.ir.nodes import Variable

_DATA_CLAUSES = ("shared", "private", "lastprivate", "firstprivate", "linear", "reduction")


class Need(NamedTuple):
    """What a variable asks for: some kind of "private", "reduction" with an operator, or "linear" with a step."""

    clause: str
    argument: str = ""
    assumes: tuple[str, ...] = ()
    section: str = ""  # of what a pointer points to, as in `[:1]`


def reduction(name: str, operator: str, floating: bool, section: str = "") -> Need:
    assumes = (f"the updates of `{name}` may be reordered",) if floating else ()
    return Need("reduction", operator, assumes, section)


def remedy(contract: Contract, ownership: Ownership, variable: Variable, need: Need) -> Remedy | None:
    directive, name = contract.directive, variable.name
    if directive.words[0] != "omp" or not _takes(contract, need.clause):
        return None
    parts = {"reduction": (need.argument, name + need.section), "linear": (name, need.argument)}
    clause = f"{need.clause}({' : '.join(parts.get(need.clause, (name,)))})"
    replaces = next((each for each in _DATA_CLAUSES if name in listed(directive, each)), None)
    enough = need.clause == "private" or _reaches_original(contract, ownership, variable, bool(need.section))
    return Remedy(clause, name, replaces, enough, need.assumes)


def _takes(contract: Contract, clause: str) -> bool:
    words = set(contract.directive.words)
    if clause == "linear":
        return bool(words & {"for", "simd"}) and not words & {"distribute", "taskloop"}
    if clause == "firstprivate" and not contract.threads:
        return False
    if clause == "reduction":
        return contract.directive.words[-1] != "distribute" or "teams" in words
    return clause == "private" or "loop" not in words


def _reaches_original(contract: Contract, ownership: Ownership, variable: Variable, pointer: bool) -> bool:
    """Whether a clause on this directive alone can hand its result back, with no help from the constructs around."""
    directive, words = contract.directive, set(contract.directive.words)
    around = [each for each in directives_of(contract.loops[0].context) if each is not directive]
    if any({"target", "teams"} & {*each.words} for each in around) or directive.named("nowait", "nogroup"):
        return False
    if words & {"parallel", "teams", "taskloop"} or not words & {"for", "loop"}:
        return True
    shared = contract.threads and (variable.static or ownership.predates_team(variable))
    return shared and not pointer and not any(privatises(each, variable.name) for each in around)
