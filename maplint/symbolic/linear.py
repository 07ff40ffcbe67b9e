"""Linear conditions on numbered variables: the form in which a problem goes to isl."""

from itertools import repeat
from typing import NamedTuple

Point = tuple[int, ...]
Terms = tuple[tuple[int, int], ...]  # each variable's number, and its coefficient
Choice = tuple["System", ...]


class Row(NamedTuple):
    """A sum that is zero, or else at least zero."""

    equation: bool
    constant: int
    terms: Terms

    def holds_at(self, point: Point) -> bool:
        equation, total, terms = self
        for variable, factor in terms:
            total += point[variable] * factor
        return total == 0 if equation else total >= 0


class System(NamedTuple):
    """All of its rows hold, and one system of each of its choices."""

    rows: tuple[Row, ...]
    choices: tuple[Choice, ...]

    @staticmethod
    def from_json(system: "System") -> "System":
        """From one in which JSON has put lists for the tuples."""
        rows, choices = system
        listed = (
            Row(equation, constant, tuple((n, factor) for n, factor in terms)) for equation, constant, terms in rows
        )
        return System(tuple(listed), tuple(tuple(map(System.from_json, choice)) for choice in choices))

    def holds_at(self, point: Point) -> bool:
        for row in self.rows:
            if not row.holds_at(point):
                return False
        return not self.choices or self.broken_at(point) is None

    def broken_at(self, point: Point) -> int | None:
        """The first choice of which no system holds."""
        for n, choice in enumerate(self.choices):
            if not any(map(System.holds_at, choice, repeat(point))):
                return n
        return None
