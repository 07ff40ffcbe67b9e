"""Forking and joining paths."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from maplint.ir.nodes import Path, Value


def fork(path: Path, test: Value) -> tuple[Path, Path]:
    family: list[Path] = []
    depth = path.depth + 1
    arms = Path(path, depth, test, True, family), Path(path, depth, test, False, family)
    family += arms
    return arms


def join(paths: Sequence[Path]) -> Path:
    """The union of some paths. Siblings that together cover their parent become that parent."""
    if len(paths) == 1:
        return paths[0]
    first, family = paths[0], paths[0].family
    if (
        family
        and first.parent
        and len(paths) == len(family) == 2
        and paths[1].family is family
        and paths[1] is not first
    ):
        return first.parent  # as after most branches
    ways: dict[Path, None] = {}
    for way in [way for path in paths for way in path.alternatives or (path,)]:
        ways[way] = None
        while way.family and way.parent and all(map(ways.__contains__, way.family)):
            for member in way.family:
                del ways[member]
            way = way.parent
            ways[way] = None
    if len(ways) == 1:
        return next(iter(ways))
    nested = [way for way in ways if way.alternatives]
    if nested:
        return join(list(ways))
    parent = common(ways)
    return Path(parent, parent.depth + 1, alternatives=tuple(ways))


def common(paths: Iterable[Path]) -> Path:
    """The longest common prefix of some paths."""
    shared, *others = paths
    passed: set[Path] = set()
    for other in others:
        while other is not shared and other not in passed:
            if other.depth >= shared.depth and other.parent:
                passed.add(other)
                other = other.parent
            elif shared.parent:
                shared = shared.parent
    return shared


def steps(path: Path, since: Path | None) -> Iterator[Path]:
    """The steps of a path, from its last one back to `since`, which is left out."""
    floor = since.depth if since else 0
    while path.depth > floor and path.parent:
        yield path
        path = path.parent


def extends(path: Path, prefix: Path) -> bool:
    """Whether `prefix` dominates `path`."""
    while path.depth > prefix.depth and path.parent:
        path = path.parent
    return path is prefix


def exclusive(one: Path, other: Path) -> bool:
    """Whether they are in different arms of one branch."""
    if one is other:
        return False
    shared = common((one, other))
    forks = [list(steps(path, shared))[-1:] for path in (one, other)]
    return all(forks) and forks[0][0].family is not None and forks[0][0].family is forks[1][0].family


class Exclusions:
    """Asks `exclusive` of many paths at once."""

    def __init__(self, others: Sequence[Path]) -> None:
        self._under = defaultdict[int, int](int)  # by the id of a step or a family, a bit for each path through it
        for number, path in enumerate(others):
            for step in (each for each in steps(path, None) if each.family):
                self._under[id(step)] |= 1 << number
                self._under[id(step.family)] |= 1 << number
        self._known: dict[Path, int] = {}

    def of(self, path: Path) -> int:
        """A bit for each of the others that is in another arm of some branch."""
        if path not in self._known:
            beside = self._under[id(path.family)] & ~self._under[id(path)] if path.family else 0
            self._known[path] = beside | self.of(path.parent) if path.parent else 0
        return self._known[path]


def any_of(paths: Iterable[Path]) -> Path:
    """The path that is taken whenever one of some paths is. Unlike in `join`, one may extend another."""
    ways = dict.fromkeys(paths)
    return join([way for way in ways if not any(extends(way, each) for each in ways if each is not way)])


def always_reaches(path: Path, others: Iterable[Path]) -> bool:
    """Whether whatever takes a path takes one of some others."""
    ways = list(others)
    return bool(ways) and extends(path, any_of(ways))
