"""A profile, whatever its format."""

from collections import defaultdict
from dataclasses import dataclass, field
from math import isfinite
from typing import Literal, NamedTuple

from maplint.project.errors import UsageError


class Definition(NamedTuple):
    """Where a profile says that a function stands."""

    name: str
    line: int
    end_line: int | None = None


@dataclass
class FileProfile:
    costs: dict[int, float] = field(default_factory=lambda: defaultdict(float))  # by line, without callees
    definitions: set[Definition] = field(default_factory=set)
    checksums: dict[int, str] = field(default_factory=dict)  # of lines, as lcov makes them


class Call(NamedTuple):
    """The calls that one line makes of one function."""

    caller: tuple[str, str]  # a function's file and its name
    callee: tuple[str, str]
    file: str  # of the line, which is not the caller's where that has inlined another function
    line: int
    cost: float  # of the callee and all that it calls


@dataclass
class Profile:
    unit: Literal["executions", "events", "percent"]  # costs in one unit add up
    files: dict[str, FileProfile] = field(default_factory=lambda: defaultdict(FileProfile))  # as the tool names them
    calls: list[Call] = field(default_factory=list)
    total: float = 0

    def add(self, file: str, line: int, cost: float) -> None:
        if not isfinite(cost):
            raise UsageError(f"the count of {file}:{line} is no number")
        cost = max(0, cost)  # a counter that threads have raced on may be negative
        self.total += cost
        if line > 0:
            self.files[file].costs[line] += cost
