"""The quick test of races, against enumeration. It may miss a proof, but it never gives a false one."""

import random
from itertools import product

from maplint.analysis.gpu.races import ranges
from maplint.symbolic import preconditions
from maplint.symbolic.algebra import Algebra
from maplint.symbolic.formula import TRUE, all_of, at_least_zero, is_zero
from maplint.symbolic.polynomial import ZERO, Form, Poly


def test_only_what_cannot_happen_is_ruled_out():
    dice, proofs = random.Random(1), 0
    for _ in range(400):
        algebra = Algebra()
        atoms = [algebra.atom(Form.SYMBOL, name, low=0) for name in ("mine", "theirs", "turn")]
        x, y, k = map(Poly.of, atoms)
        parts = [k, x, y, x * k, algebra.floor(y - 1, 2), algebra.select(at_least_zero(x - 2), k, y + 3)]
        gap = sum((each * dice.choice((-8, -2, 1, 3, 4)) for each in dice.sample(parts, dice.randrange(3))), ZERO)
        gap += (x - y) * dice.choice((1, 2, -4, 8)) + dice.randrange(-12, 12)
        tests = [at_least_zero(x * 2 - k - 3), is_zero(y - k - 1), at_least_zero(-x - y + 2), is_zero(x), TRUE]
        guard = all_of([*(at_least_zero(-each + dice.randrange(4)) for each in (x, y, k)), *dice.sample(tests, 2)])
        window, known = (-dice.randrange(3), dice.randrange(3)), ranges.implied(guard)
        if known is not None and ranges.may_reach(gap, window, known, [(atoms[0], atoms[1])]):
            continue
        proofs += known is not None
        for point in product(range(4), repeat=3):
            at = preconditions.at(algebra, dict(zip(atoms, point, strict=True)))
            meets = point[0] != point[1] and window[0] <= at.poly(gap).constant <= window[1]
            assert not (meets and at.formula(guard) is TRUE)
    assert proofs > 50
