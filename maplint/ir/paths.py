"""Forking and joining paths."""

from collections.abc import Iterable, Iterator, Sequence

from maplint.ir.nodes import Path, Value


def fork(path: Path, test: Value) -> tuple[Path, Path]:
    family: list[Path] = []
    family += [Path(path, path.depth + 1, test, holds, family=family) for holds in (True, False)]
    return family[0], family[1]


def join(paths: Sequence[Path]) -> Path:
    """The path that is any of these. Ways that together make up their parent become that parent."""
    if len(paths) == 1:
        return paths[0]
    ways: dict[Path, None] = {}
    for way in (way for path in paths for way in path.alternatives or (path,)):
        ways[way] = None
        while way.family and way.parent and all(member in ways for member in way.family):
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
    """The longest path that all of these go on from."""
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
    """Whether whatever takes `path` has taken `prefix`."""
    while path.depth > prefix.depth and path.parent:
        path = path.parent
    return path is prefix


def exclusive(one: Path, other: Path) -> bool:
    """Whether they part at a test, so that one pass through the code around both takes only one of them."""
    if one is other:
        return False
    shared = common((one, other))
    forks = [list(steps(path, shared))[-1:] for path in (one, other)]
    return all(forks) and forks[0][0].family is not None and forks[0][0].family is forks[1][0].family
