"""The estimated scalar and vector cost of a loop."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

Bottleneck = Literal[
    "arithmetic", "loads and stores", "cache misses", "latency", "divisions and roots", "maths functions", "calls"
]


@dataclass(frozen=True, slots=True)
class CostItem:
    """The cost of one kind of operation, in cycles for each source iteration."""

    what: str  # "unit load, aligned", "gather", "arithmetic", "loop control"
    count: int
    scalar: float
    vector: float


class Cost(NamedTuple):
    """Estimated cycles. The costs are the sums of the items, and every other figure follows from those here."""

    vector_length: int
    trip_count: int
    trip_count_assumed: bool
    scalar_cost: float
    vector_cost: float
    overhead: float
    items: tuple[CostItem, ...]

    @property
    def vectors(self) -> int:
        return self.trip_count // self.vector_length

    @property
    def remainder(self) -> int:
        return self.trip_count % self.vector_length

    @property
    def scalar_total(self) -> float:
        return self.trip_count * self.scalar_cost

    @property
    def vector_total(self) -> float:
        full = self.vectors * self.vector_length * self.vector_cost
        return self.overhead + full + self.remainder * self.scalar_cost

    @property
    def speedup(self) -> float:
        return round(self.scalar_total / self.vector_total, 2)

    @property
    def pays_from(self) -> int | None:
        """The least trip count at which the vector loop is faster, if there is one."""
        saved = (self.scalar_cost - self.vector_cost) * self.vector_length
        return (int(self.overhead / saved) + 1) * self.vector_length if saved > 0 else None
