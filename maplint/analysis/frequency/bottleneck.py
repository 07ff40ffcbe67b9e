"""What an iteration of a loop spends most of its cycles on."""

from collections import defaultdict

from maplint import facts
from maplint.analysis.vectorize.cost import operation
from maplint.analysis.vectorize.iteration import Iteration

_RESOURCES: dict[str, facts.Bottleneck] = {
    "load": "loads and stores",
    "store": "loads and stores",
    "arithmetic": "arithmetic",
    "division": "divisions and roots",
    "maths": "maths functions",
    "call": "calls",
    "system_call": "calls",
}


def bottleneck(iteration: Iteration, misses: float) -> facts.Bottleneck:
    """`misses` is the cycles that the cache misses of an iteration take."""
    view, cycles = iteration.view, defaultdict[facts.Bottleneck, float](float)
    cycles["arithmetic"], cycles["cache misses"] = 0, misses
    accesses = iteration.model.accesses(iteration.loop)
    distinct = {(type(each.value), each.address): each.value for each in accesses}
    repeats = {each.value for each in accesses}.difference(distinct.values())  # a register serves these
    for value in (each for each in iteration.computed if each not in repeats):
        resource = _RESOURCES[operation(value) or "arithmetic"]
        if resource != "arithmetic" or not iteration.is_address(value):  # an addressing mode does that for nothing
            cycles[resource] += iteration.cycles(value) * iteration.frequency(value)
    if view.ordered_reductions or any(each.kind is facts.ObstacleKind.DEPENDENCE for each in view.obstacles):
        cycles["latency"] = view.cpu.cycles["sum_latency"]
    return max(cycles, key=cycles.__getitem__)
