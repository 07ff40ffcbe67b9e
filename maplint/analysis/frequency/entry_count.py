"""How often a function is entered in one run of the program, from the call graph."""

from math import inf
from typing import NamedTuple

from maplint.analysis.frequency.trips import MOST_RUNS, UNKNOWN_TRIPS
from maplint.analysis.summaries.call_graph import CallSite, callers
from maplint.frontend.syntax import Function, Kind, Node
from maplint.lower.prepass import is_loop

UNKNOWN_CALLS = UNKNOWN_TRIPS**2  # callers that cannot be seen are assumed to call from a nest of two loops
_UNKNOWN_DEPTH = 2  # of the loops in a callee that cannot be seen
_DEEPEST = 30  # callers of callers that are followed


class _Count(NamedTuple):
    entries: float
    main: Function | None  # if it leads here


def call_frequency(site: CallSite) -> float:
    """How often a call runs each time that its caller is entered. The caller is not analysed for this."""
    return float(UNKNOWN_TRIPS ** len(site.loops))


def entry_count(function: Function) -> float:
    return UNKNOWN_CALLS if function.kernel else _count(function, {}, 0).entries


def deepest_nest(function: Function) -> float:
    """How many loops deep the program goes that calls a function, through calls too. Infinite if that is not known."""
    main = _count(function, {}, 0).main
    return main.answer(_deepest_nest_under) if main else inf


def _deepest_nest_under(main: Function) -> float:
    depths: dict[Function, float] = {}

    def of_callee(callee: Function) -> float:
        if callee not in depths:
            depths[callee] = 0 if callee.system else _UNKNOWN_DEPTH  # which a recursive call finds too
            if not callee.system and callee.body:
                depths[callee] = of_node(callee.body.block)
        return depths[callee]

    def of_node(node: Node) -> float:
        own = (of_callee(node.value) if node.value else _UNKNOWN_DEPTH) if node.kind is Kind.CALL else 0
        return max([own, *map(of_node, node.children)]) + (node.kind is Kind.LOOP and is_loop(node))

    return of_callee(main)


def _count(function: Function, known: dict[Function, _Count], depth: int) -> _Count:
    if function.name == "main":
        return _Count(1, function)
    if function not in known:
        known[function] = _Count(UNKNOWN_CALLS, None)  # what a recursive call adds
        if depth < _DEEPEST:
            found = callers(function)
            counts = [(_count(site.caller, known, depth + 1), call_frequency(site)) for site in found.sites]
            main = next((count.main for count, _ in counts if count.main), None)
            # A file that holds `main` is no library, so its functions have no callers elsewhere.
            unseen = 0 if found.complete or (found.direct and main) else UNKNOWN_CALLS
            entries = unseen + sum(count.entries * times for count, times in counts)
            known[function] = _Count(min(entries, MOST_RUNS), main)
    return known[function]
