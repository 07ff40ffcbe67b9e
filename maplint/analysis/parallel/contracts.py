"""What each pragma promises of a loop."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from maplint.analysis.model import Model
from maplint.directives import Clause, Directive
from maplint.ir import operators
from maplint.ir.nodes import Context, Loop, Op, Region

_DEALS_OUT = frozenset(("for", "taskloop", "distribute", "loop"))
_STARTS_THREADS = frozenset(("parallel", "teams"))
_TRANSFORMS = frozenset(("tile", "stripe", "unroll", "interchange", "reverse", "split", "fuse"))
_AROUND_NAME = re.compile(r"\[.*?\]|\b(?:val|uval|ref)\s*\(|[()\s]")
_NO_PLAIN_CONJUNCTION = re.compile(r"\|\||\?|\([^)]*&&|\([^)]*\(")
_COMPARISON = re.compile(r"(\w+)\s*([<>]=?|[=!]=)\s*(\w+)")


class Contract(NamedTuple):
    directive: Directive
    loops: tuple[Loop, ...]  # that form its iteration space
    threads: bool = False  # iterations go to threads, rather than to the lanes of a vector
    keeps_forward: bool = False
    scalars: bool = True  # it speaks of variables as well as of arrays
    safe_from: int | None = None  # dependences of this distance or more are kept
    arrays: tuple[str, ...] = ()  # it speaks only of these

    @property
    def region(self) -> Region:
        return next(each for each in self.loops[0].context.regions if each.directive is self.directive)

    @property
    def team(self) -> Region | None:
        """The region that starts its threads, if that is in the same function."""
        return team_of(self.loops[0].context) if self.threads else None

    @property
    def chunk(self) -> Clause | None:
        """The clause that deals out chunks of one size."""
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
        if any(each.number is None for each in directive.named("collapse", "safelen")):
            continue
        words, loops, safelen = directive.words, nest(loop, directive.number("collapse")), directive.number("safelen")
        if words[0] == "omp":
            if not _is_as_written(loop):
                continue
            if not _DEALS_OUT.isdisjoint(words) and not _is_serial(model, directive, loop):
                yield Contract(directive, loops, threads=True)
            if "simd" in words and not _is_off(model, directive, "simd"):
                concurrent = "concurrent" in listed(directive, "order")
                yield Contract(directive, loops, keeps_forward=not concurrent, safe_from=safelen)
        elif words in (("GCC", "ivdep"), ("simd",)):
            longest = max((int(item) for item in listed(directive, "vectorlength") if item.isdigit()), default=None)
            yield Contract(directive, loops, keeps_forward=True, scalars=False, safe_from=longest)
        elif words == ("ivdep",) and (model.function.opencl or directive.named("safelen", "array")):
            yield Contract(directive, loops, scalars=False, safe_from=safelen, arrays=listed(directive, "array"))
        elif words == ("clang", "loop") and "assume_safety" in listed(directive, "vectorize", "interleave"):
            yield Contract(directive, loops, scalars=False)


def _is_as_written(loop: Loop) -> bool:
    """Whether OpenMP's iterations are those of the loop, and not those of one that `tile` or the like makes of it."""
    transformed = any(each.words[0] == "omp" and each.words[1] in _TRANSFORMS for each in loop.directives)
    return loop.keyword == "for" and not transformed


def nest(loop: Loop, depth: int | None) -> tuple[Loop, ...]:
    """A loop and those inside it, as far down as a clause says."""
    deeper = depth and depth > 1 and len(loop.children) == 1
    return (loop, *nest(loop.children[0], depth - 1)) if depth and deeper else (loop,)


def is_collapsed(loop: Loop) -> bool:
    """Whether a pragma further out deals its iterations out."""
    return any(loop in nest(outer, each.number("collapse")) for outer in loop.chain()[:-1] for each in outer.directives)


def is_offloaded(context: Context) -> bool:
    return any("target" in each.words and "data" not in each.words for each in directives_of(context))


def listed(directive: Directive, *clauses: str) -> tuple[str, ...]:
    """The names in some clauses, without their array sections."""
    return tuple(name_in(item) for clause in directive.named(*clauses) for item in clause.items)


def name_in(item: str) -> str:
    """`a` for `a[0:n]`, for the shaped `[n]a`, and for `val(a)`."""
    return next(filter(None, _AROUND_NAME.split(item)), "")


def directives_of(context: Context) -> list[Directive]:
    return [region.directive for region in context.regions if region.directive]


def team_of(context: Context) -> Region | None:
    """The innermost region that starts threads."""
    regions = (each for each in reversed(context.regions) if each.directive)
    return next((each for each in regions if each.directive and _STARTS_THREADS & {*each.directive.words}), None)


def has_one_thread(model: Model, team: Region) -> bool:
    directive = team.directive
    if not directive or "teams" in directive.words:
        return False
    counts = [_number(model, clause) for clause in directive.named("num_threads")] or _threads_set(model, team)
    return counts == [1] or _is_off(model, directive, "parallel")


def _threads_set(model: Model, team: Region) -> list[int | None]:
    """What the last `omp_set_num_threads` before a region asks for."""
    calls = (each for each in model.effects if each.op is Op.CALL and each.index < team.first)
    return [call.args[-1].constant for call in calls if call.data.name == "omp_set_num_threads"][-1:]


def _is_serial(model: Model, directive: Directive, loop: Loop) -> bool:
    team, around = team_of(loop.context), directives_of(loop.context)
    one_team = team and team.directive and team.directive.number("num_teams") == 1
    across_teams = not one_team and ("distribute" in directive.words or "loop" in directive.words)
    return bool(
        (has_one_thread(model, team) if team else model.function.name == "main")
        or (one_team and "distribute" in directive.words and "for" not in directive.words)
        or (not across_teams and any(each.number("thread_limit") == 1 for each in around))
        or "thread" in listed(directive, "bind")
        or ("taskloop" in directive.words and _has_tasks_in_turn(model, directive, loop))
    )


def _has_tasks_in_turn(model: Model, directive: Directive, loop: Loop) -> bool:
    """Whether a `taskloop` makes one task only, or tasks that may wait for each other."""
    inside = (each for value in model.values(loop) for each in directives_of(value.context))
    return (
        directive.number("num_tasks") == 1
        or _is_off(model, directive, "taskloop")
        or any("task_iteration" in each.words and each.named("depend") for each in inside)
    )


def _is_off(model: Model, directive: Directive, construct: str) -> bool:
    tests = (each for each in directive.named("if") if each.modifier in ("", construct))
    return any(_number(model, part) == 0 for each in tests for part in _conjuncts(each))


def _conjuncts(clause: Clause) -> list[Clause]:
    """The parts of `ENABLED && n > 100`, each of which must hold."""
    if clause.number is not None or len(clause.items) != 1 or _NO_PLAIN_CONJUNCTION.search(clause.items[0]):
        return [clause]
    return [clause._replace(items=(part.strip("() "),)) for part in clause.items[0].split("&&")]


def chunk_size(model: Model, clause: Clause | None) -> int | None:
    return clause and _number(model, clause._replace(items=clause.items[-1:]))


def _number(model: Model, clause: Clause) -> int | None:
    """The value of a clause, where it is a constant, a variable that only ever holds one, or a comparison of two."""
    if clause.number is not None or len(clause.items) != 1:
        return clause.number
    if not (comparison := _COMPARISON.fullmatch(clause.items[0])):
        return _constant(model, clause.items[0])
    left, right = _constant(model, comparison[1]), _constant(model, comparison[3])
    return None if left is None or right is None else operators.apply(comparison[2], left, right)


def _constant(model: Model, word: str) -> int | None:
    if word.isdigit() or word == "false":
        return int(word) if word.isdigit() else 0
    held = {each.constant for each in model.function.values if each.op is Op.ASSIGN and each.data.name == word}
    return held.pop() if len(held) == 1 else None
