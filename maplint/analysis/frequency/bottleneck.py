"""What an iteration of a loop spends most of its cycles on."""

from collections import defaultdict

from maplint import facts
from maplint.analysis.model import Model
from maplint.analysis.vectorize.cost import operation
from maplint.ir.nodes import Loop

_RESOURCES: dict[str, facts.Bottleneck] = {
    "load": "loads and stores",
    "store": "loads and stores",
    "arithmetic": "arithmetic",
    "division": "divisions and roots",
    "maths": "maths functions",
    "call": "calls",
    "system_call": "calls",
}


def bottleneck(model: Model, loop: Loop, view: facts.Loop, misses: float) -> facts.Bottleneck:
    """`misses` is the cycles that the cache misses of an iteration take."""
    table, cycles = model.cpu.cycles, defaultdict[facts.Bottleneck, float](float, {"cache misses": misses})
    for value in model.values(loop):
        if resource := _RESOURCES.get(kind := operation(value) or ""):
            cycles[resource] += table[kind] * model.frequency.per_iteration(value.path, loop)
    if view.ordered_reductions or any(each.kind is facts.ObstacleKind.DEPENDENCE for each in view.obstacles):
        cycles["latency"] = table["sum_latency"]
    return max(cycles, key=lambda each: (cycles[each], each == "arithmetic")) if any(cycles.values()) else "arithmetic"
