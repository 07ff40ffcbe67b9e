"""The part of a profile that falls in each loop."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from maplint.engine.feedback.profile import Profile
from maplint.results import Lines, LoopOutline
from maplint.traversal import reachable

_MOST_IN_CALLEE = 100  # times its caller's own cost. Beyond that, code that is not in view must have called it too.

LineShares = dict[str, dict[int, float]]  # by file and line


def no_shares() -> LineShares:
    return defaultdict(lambda: defaultdict(float))


def line_shares(profiles: Collection[tuple[Profile, Mapping[str, str]]]) -> LineShares:
    """Each profile comes with the project's file for each of its names. Each unit has the same weight."""
    totals = defaultdict[str, float](float)
    for profile, _ in profiles:
        totals[profile.unit] += profile.total
    shares = no_shares()
    for profile, files in profiles:
        own = ((name, line, cost) for name in files for line, cost in profile.files[name].costs.items())
        for name, line, cost in (*own, *_library_calls(profile, files)):
            shares[files[name]][line] += cost / totals[profile.unit] / len(totals)
    return shares


def _library_calls(profile: Profile, own: Collection[str]) -> Iterable[tuple[str, int, float]]:
    """The time in a library counts at the line that calls it, unless the library calls back."""
    callers = defaultdict(list)
    for call in profile.calls:
        callers[call.callee].append(call.caller)
    leads_back = reachable([each for each in callers if each[0] in own], lambda each: callers.get(each, ()))
    return (each[2:] for each in profile.calls if each.file in own and each.callee not in leads_back)


def loop_shares(loops: Mapping[str, LoopOutline], lines: LineShares) -> dict[str, float]:
    """A loop has its lines, and a part of each function without loops that it calls.

    A profile does not say for which caller an inlined line ran, so the callers split it by the cost of their own lines.
    """
    own = _own_costs(loops, lines)
    callers = defaultdict(list)
    for key, loop in loops.items():
        for callee in loop.callees:
            callers[callee].append(key)
    in_callees = no_shares()
    for callee, keys in callers.items():
        if calling := sum(own[key] for key in keys):
            ratio = min(_MOST_IN_CALLEE, _sum(lines, callee) / calling)
            for key in keys:
                in_callees[loops[key].lines.path][loops[key].lines.first] += ratio * own[key]
    return {key: min(1, _sum(lines, each.lines) + _sum(in_callees, each.lines)) for key, each in loops.items()}


def _own_costs(loops: Mapping[str, LoopOutline], lines: LineShares) -> dict[str, float]:
    """Without those of inner loops."""
    innermost: dict[tuple[str, int], str] = {}
    for key, ((path, first, last), _) in sorted(loops.items(), key=lambda pair: pair[1].lines.first):
        innermost |= {(path, line): key for line in range(first, last + 1)}
    own = defaultdict[str, float](float)
    for (path, line), key in innermost.items():
        own[key] += lines[path].get(line, 0)
    return own


def _sum(shares: LineShares, lines: Lines) -> float:
    return sum(shares[lines.path].get(line, 0.0) for line in range(lines.first, lines.last + 1))
