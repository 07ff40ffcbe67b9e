"""What each pragma promises of a loop."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from maplint.analysis.model import Model, per_model
from maplint.analysis.openmp import openacc
from maplint.analysis.openmp.if_clause import condition
from maplint.directives import Clause, Directive
from maplint.ir.instructions import Assign, Call
from maplint.ir.nodes import Context, Loop, Region, Value
from maplint.symbolic.formula import FALSE, TRUE, Formula, all_of, any_of

_WORKSHARING = frozenset(("for", "taskloop", "distribute", "loop"))
_STARTS_THREADS = frozenset(("parallel", "teams"))
_TRANSFORMS = frozenset(("tile", "stripe", "unroll", "interchange", "reverse", "split", "fuse"))
_AROUND_NAME = re.compile(r"\[.*?\]|\b(?:val|uval|ref)\s*\(|[()\s]")


class Contract(NamedTuple):
    directive: Directive
    loops: tuple[Loop, ...]  # that form its iteration space
    threads: bool = False  # iterations go to threads, rather than to the lanes of a vector
    keeps_forward: bool = False
    scalars: bool = True  # it covers variables as well as arrays
    safe_from: int | None = None  # dependences of this distance or more are kept
    arrays: tuple[str, ...] = ()  # it covers only these
    condition: Formula = TRUE  # holds whenever iterations really run in parallel
    in_call: bool = False  # the condition includes what one known call passes

    @property
    def region(self) -> Region:
        return _region_of(self.directive, self.loops[0])

    @property
    def team(self) -> Region | None:
        """The region that starts its threads, if that is in the same function."""
        if openacc.is_acc(self.directive):
            return openacc.fork(self.region, self.loops[0].context)
        return team_of(self.loops[0].context) if self.threads else None

    @property
    def chunk(self) -> Clause | None:
        """The clause that fixes the chunk size."""
        schedules = (each for each in self.directive.named("schedule", "dist_schedule") if len(each.items) == 2)
        grains = (each for each in self.directive.named("grainsize") if each.modifier == "strict")
        return next((each for each in schedules if each.items[0] in ("static", "dynamic")), next(grains, None))

    @property
    def least_chunk(self) -> Clause | None:
        """The clause that says how many iterations the first thread or task takes at least."""
        guided = (each for each in self.directive.named("schedule") if each.items[:-1] == ("guided",))
        return self.chunk or next(guided, next(iter(self.directive.named("grainsize")), None))


def contracts(model: Model, loop: Loop) -> Iterator[Contract]:
    for directive in loop.directives:
        if unknown_depth(directive):
            continue
        words, loops, safelen = directive.words, nest(loop, directive.depth), directive.number("safelen")
        if words[0] == "omp":
            if loop.keyword != "for" or is_transformed(loop):
                continue
            if not _WORKSHARING.isdisjoint(words) and (holds := _is_threaded(model, directive, loop)) is not FALSE:
                yield Contract(directive, loops, threads=True, condition=holds)
            if "simd" in words and (holds := condition(model, _region_of(directive, loop), "simd")) is not FALSE:
                concurrent = "concurrent" in listed(directive, "order")
                yield Contract(directive, loops, keeps_forward=not concurrent, safe_from=safelen, condition=holds)
        elif openacc.is_independent(directive, loop.context) and loop.keyword == "for":
            construct = openacc.compute_construct(loop.context)
            if (holds := condition(model, construct, "parallel") if construct else TRUE) is not FALSE:
                yield Contract(directive, loops, threads=True, condition=holds)
        elif words in (("GCC", "ivdep"), ("simd",)):
            longest = max((int(item) for item in listed(directive, "vectorlength") if item.isdigit()), default=None)
            yield Contract(directive, loops, keeps_forward=True, scalars=False, safe_from=longest)
        elif words == ("ivdep",) and (model.function.opencl or directive.named("safelen", "array")):
            yield Contract(directive, loops, scalars=False, safe_from=safelen, arrays=listed(directive, "array"))
        elif words == ("clang", "loop") and "assume_safety" in listed(directive, "vectorize", "interleave"):
            yield Contract(directive, loops, scalars=False)


def _region_of(directive: Directive, loop: Loop) -> Region:
    return next(each for each in reversed(loop.context.regions) if each.directive is directive)


def unknown_depth(directive: Directive) -> Clause | None:
    """A clause that says how far the promise goes, by a number that is not known."""
    return next((each for each in directive.named("collapse", "safelen") if each.number is None), None)


def is_transformed(loop: Loop) -> bool:
    """Whether an OpenMP loop transformation, such as `tile`, changes the loop's iterations."""
    return any(each.words[0] == "omp" and each.words[1] in _TRANSFORMS for each in loop.directives)


def may_promise(directive: Directive) -> bool:
    return not _WORKSHARING.isdisjoint(directive.words) or "simd" in directive.words or "ivdep" in directive.words


def nest(loop: Loop, depth: int | None) -> tuple[Loop, ...]:
    """A loop and those inside it, as far down as a clause says."""
    if depth and depth > 1 and len(loop.children) == 1:
        return (loop, *nest(loop.children[0], depth - 1))
    return (loop,)


def is_under_collapse(loop: Loop) -> bool:
    """Whether a `collapse` clause on an outer loop covers it."""
    return any(loop in nest(outer, each.depth) for outer in loop.chain()[:-1] for each in outer.directives)


def is_offloaded(context: Context) -> bool:
    return any(map(starts_offload, directives_of(context)))


def starts_offload(directive: Directive) -> bool:
    is_target = "target" in directive.words and "data" not in directive.words
    return is_target or openacc.is_compute(directive) or openacc.is_loop(directive)


def listed(directive: Directive, *clauses: str) -> tuple[str, ...]:
    """The names in some clauses, without their array sections."""
    return tuple(name_in(item) for clause in directive.named(*clauses) for item in clause.items)


def name_in(item: str) -> str:
    """`a` for `a[0:n]`, for the shaped `[n]a`, and for `val(a)`."""
    return next(filter(None, _AROUND_NAME.split(item)), "")


def directives_of(context: Context) -> list[Directive]:
    return [region.directive for region in context.regions]


def team_of(context: Context) -> Region | None:
    """The innermost OpenMP region that starts threads."""
    regions = (each for each in reversed(context.regions) if not openacc.is_acc(each.directive))
    return next((each for each in regions if _STARTS_THREADS & {*each.directive.words}), None)


def has_one_thread(model: Model, team: Region) -> bool:
    return "teams" not in team.directive.words and _has_threads(model, team) is FALSE


def _has_threads(model: Model, team: Region) -> Formula:
    """When a region that starts threads gets more than one in each team."""
    if "parallel" not in team.directive.words:
        return TRUE
    requested = threads_requested(model, team)
    return FALSE if requested and requested.constant == 1 else condition(model, team, "parallel")


def threads_requested(model: Model, team: Region) -> Value | None:
    """The operand of `num_threads`, unless it is a literal, or else of the last `omp_set_num_threads`."""
    for clause in team.directive.named("num_threads"):
        return team.operands.get(clause)
    counts = [count for call in _thread_count_calls(model) if call.index < team.first for count in call.arguments]
    return counts[-1] if counts else None


@per_model
def _thread_count_calls(model: Model) -> list[Call]:
    return [each for each in model.effects if isinstance(each, Call) and each.callee.operation == "set thread count"]


def _is_threaded(model: Model, directive: Directive, loop: Loop) -> Formula:
    """When a loop's iterations go to different threads: those of one team, or of several."""
    team, words = team_of(loop.context), directive.words
    if "thread" in listed(directive, "bind") or ("taskloop" in words and _has_tasks_in_turn(model, directive, loop)):
        return FALSE
    threads = _has_threads(model, team) if team else FALSE if model.function.name == "main" else TRUE
    if any(each.number("thread_limit") == 1 for each in directives_of(loop.context)):
        threads = FALSE
    if "taskloop" in words:
        return all_of((threads, condition(model, _region_of(directive, loop), "taskloop")))
    leagues = [each for each in loop.context.regions if "teams" in each.directive.words]
    if "distribute" not in words and not ("loop" in words and team in leagues):
        return threads
    league = leagues[-1] if leagues else None
    if league is None:
        return TRUE
    teams = FALSE if league.directive.number("num_teams") == 1 else condition(model, league, "teams")
    return any_of((teams, threads)) if "for" in words or "loop" in words else teams


def _has_tasks_in_turn(model: Model, directive: Directive, loop: Loop) -> bool:
    """Whether a `taskloop` makes one task only, or tasks that may wait for each other."""
    inside = (each for value in model.values(loop) for each in directives_of(value.context))
    waits = any("task_iteration" in each.words and each.named("depend") for each in inside)
    return waits or directive.number("num_tasks") == 1


def chunk_size(model: Model, clause: Clause | None) -> int | None:
    """If it is a constant, or a variable that is only ever assigned one."""
    if clause is None or clause.number is not None or not clause.items:
        return clause.number if clause else None
    name = clause.items[-1]
    held = {each.constant for each in model.function.values if isinstance(each, Assign) and each.variable.name == name}
    return int(name) if name.isdigit() else held.pop() if len(held) == 1 else None
