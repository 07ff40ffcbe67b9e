"""What is asked of many paths at once, against the same question for each pair."""

from random import Random

from maplint.ir import paths
from maplint.ir.nodes import Path


def test_exclusions_are_those_of_each_pair():
    chance, found = Random(0), 0
    for _ in range(50):
        made = [Path(None, 0)]
        for _ in range(15):
            parent = chance.choice(made)
            made += paths.fork(parent, object()) if chance.random() < 0.8 else [Path(parent, parent.depth + 1)]
        others = chance.choices(made, k=10)
        exclusions = paths.Exclusions(others)
        for path in made:
            assert exclusions.of(path) == sum(paths.exclusive(path, each) << at for at, each in enumerate(others))
            found += bool(exclusions.of(path))
    assert found > 100
