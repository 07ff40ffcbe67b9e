"""What each pragma promises of a loop, and whose a variable is under OpenMP."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from math import gcd

from maplint.directives import Directive
from maplint.ir.nodes import Context, Loop, Region, Variable

_DEALS_OUT = frozenset(("for", "taskloop", "distribute", "loop"))
_PRIVATISING = ("private", "firstprivate", "lastprivate", "reduction", "in_reduction", "task_reduction", "linear")
_ONE_AT_A_TIME = frozenset(("single", "master", "masked", "task", "section", "sections"))


@dataclass(frozen=True, slots=True)
class Contract:
    directive: Directive
    loops: tuple[Loop, ...]  # that form its iteration space
    threads: bool = False
    keeps_forward: bool = False
    scalars: bool = True  # it speaks of variables as well as of arrays
    safe_from: int | None = None  # dependences of this distance or more are kept
    multiples_of: int | None = None  # and those that `ordered depend` waits for
    arrays: tuple[str, ...] = ()  # it speaks only of these


def contracts(loop: Loop, regions: list[Region], opencl: bool) -> Iterator[Contract]:
    """`regions` are those inside the loop."""
    for directive in loop.directives:
        words, unsure = directive.words, any(each.number is None for each in directive.named("collapse", "safelen"))
        nest = _nest(loop, directive.number("collapse") or 1)
        if unsure:
            continue
        if words[0] == "omp" and not _DEALS_OUT.isdisjoint(words) and not _is_serial(directive, loop):
            waits = _waits(directive, regions)
            if waits != 0:
                yield Contract(directive, nest, threads=True, multiples_of=waits)
        if words[0] == "omp" and "simd" in words and not _is_off(directive, "simd"):
            concurrent = any("concurrent" in clause.items for clause in directive.named("order"))
            yield Contract(directive, nest, keeps_forward=not concurrent, safe_from=directive.number("safelen"))
        elif words in (("GCC", "ivdep"), ("simd",)):
            lengths = [int(item) for each in directive.named("vectorlength") for item in each.items if item.isdigit()]
            yield Contract(directive, nest, keeps_forward=True, scalars=False, safe_from=max(lengths, default=None))
        elif words == ("ivdep",) and (opencl or directive.named("safelen", "array")):
            arrays = tuple(item for clause in directive.named("array") for item in clause.items)
            yield Contract(directive, nest, scalars=False, safe_from=directive.number("safelen"), arrays=arrays)
        elif words == ("clang", "loop") and any("assume_safety" in clause.items for clause in directive.clauses):
            yield Contract(directive, nest, scalars=False)


def _nest(loop: Loop, depth: int) -> tuple[Loop, ...]:
    return (loop, *_nest(loop.children[0], depth - 1)) if depth > 1 and len(loop.children) == 1 else (loop,)


def _is_off(directive: Directive, construct: str) -> bool:
    return any(
        (each.modifier in ("", construct) and each.items in (("0",), ("false",)))
        or (each.number == 0 and not each.modifier)
        for each in directive.named("if")
    )


def _is_serial(directive: Directive, loop: Loop) -> bool:
    region = team_of(loop.context)
    for each in (directive, region.directive if region else None):
        if each and "teams" not in each.words and (each.number("num_threads") == 1 or _is_off(each, "parallel")):
            return True
    return directive.number("num_tasks") == 1 or (directive.number("num_teams") == 1 and "for" not in directive.words)


def _waits(directive: Directive, regions: list[Region]) -> int | None:
    """The distances that `ordered(n)` may cover are multiples of this. It is 0 where they could be any."""
    if not any(clause.items for clause in directive.named("ordered")):
        return None
    clauses = [
        clause for region in regions if region.directive for clause in region.directive.named("depend", "doacross")
    ]
    sinks = [re.fullmatch(r"\w+\s*-\s*(\d+)", "".join(each.items)) for each in clauses if each.modifier == "sink"]
    if directive.number("ordered") != 1 or not all(sinks):
        return 0
    return gcd(*(int(sink[1]) for sink in sinks if sink)) if sinks else None


def team_of(context: Context) -> Region | None:
    """The innermost region that starts threads."""
    starting = (
        each for each in context.regions[::-1] if each.directive and {"parallel", "teams"} & {*each.directive.words}
    )
    return next(starting, None)


def privatises(directive: Directive, name: str) -> bool:
    listed = (item.partition("[")[0].strip() for clause in directive.named(*_PRIVATISING) for item in clause.items)
    by_default = any("private" in item for clause in directive.named("default") for item in clause.items)
    return name in listed or (by_default and not any(name in clause.items for clause in directive.named("shared")))


def is_shared(variable: Variable, loop: Loop, contract: Contract, context: Context) -> bool:
    """Whether the iterations of a loop all see one copy of a variable, at a statement inside it."""
    if not variable.static and variable.first >= loop.first:
        return False
    team = team_of(loop.context) if contract.threads else None
    own = next(region for region in loop.context.regions if region.directive is contract.directive)
    applying = context.regions[context.regions.index(team or own) :]
    if any(region.directive and privatises(region.directive, variable.name) for region in applying):
        return False
    if not contract.threads:
        return True
    return not variable.per_thread and (variable.static or (team is not None and variable.first < team.first))


def is_apart(loop: Loop, context: Context) -> bool:
    """Whether a statement in the loop is under a construct with rules of its own."""
    inner = context.regions[len(loop.context.regions) :]
    return any(each.directive and not _ONE_AT_A_TIME.isdisjoint(each.directive.words) for each in inner)


def guards(contract: Contract, context: Context) -> set[str]:
    """The means of exclusion that a statement is under. Two statements that share one do not race."""
    found = set()
    around = (each.directive for each in contract.loops[0].context.regions if each.directive)
    teams = "distribute" in contract.directive.words and all(each.number("num_teams") != 1 for each in around)
    for region in context.regions[len(contract.loops[0].context.regions) :]:
        word = region.directive.words[-1] if region.directive else "lock"
        if region.directive and (kinds := {"atomic", "ordered"} & {*region.directive.words}):
            found |= kinds
        elif word in ("critical", "lock") and not teams:  # which hold among the threads of one team only
            names = (
                [item for clause in region.directive.named(word) for item in clause.items] if region.directive else []
            )
            found.add(" ".join([word, *names]))
    return found
