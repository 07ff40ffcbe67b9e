"""A witness must not rest on a special relation among parameters, so one is sought for several sets of values."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from maplint.symbolic.polynomial import Atom

T = TypeVar("T")
Sample = dict[Atom, int]


def orders(atoms: Sequence[Atom]) -> list[Sample]:
    """A rank for each parameter: all equal, rising, and falling."""
    return [dict.fromkeys(atoms, 0), *({atom: each.index(atom) for atom in atoms} for each in (atoms, atoms[::-1]))]


def clipped(samples: Iterable[Sample]) -> Iterator[Sample]:
    """Those that differ once each value is within its parameter's range."""
    inside = (tuple((atom, int(min(max(n, atom.low), atom.high))) for atom, n in each.items()) for each in samples)
    return map(dict, dict.fromkeys(inside))


def in_every(samples: Iterable[Sample], solve: Callable[[Sample], T | None], most: int) -> tuple[Sample, T] | None:
    """The first sample and its witness, if every sample has one. Values are cut down to `most` if that keeps it."""
    found = []
    for sample in clipped(samples):
        if (witness := solve(sample)) is None:
            return None
        found.append((sample, witness))
    first = found[0][0]
    small = {atom: int(max(atom.low, min(n, most))) for atom, n in first.items()}
    witness = solve(small) if small != first else None
    return found[0] if witness is None else (small, witness)
