"""Random loops give the same results once joined, split, peeled, unwrapped or shared out among threads.

`MAPLINT_FIX_SEEDS=100-200` tries other seeds.
"""

import os
import re

import pytest

import wants
from fixes import random_loops
from properties.test_fixes import check, run

FIRST, LAST = map(int, os.environ.get("MAPLINT_FIX_SEEDS", "1-1").split("-"))
FUNCTIONS = 80

pytestmark = pytest.mark.needs("gcc")


def fix(path, rules="loop-fusion,loop-fission,costly-operation", *flags):
    wants.maplint("--fix", "--select", rules, "--no-cache", *flags, path.name, cwd=path.parent)
    return path.read_text()


@pytest.mark.parametrize("seed", range(FIRST, LAST + 1))
def test_restructured_loops_give_the_same_results(seed, tmp_path):
    path, original = tmp_path / "loops.c", random_loops.program(seed, FUNCTIONS)
    path.write_text(original)
    expected, expected_in_other = run(path), run(path, flags=["-DOTHER"])

    safe = fix(path)
    assert check(original, safe, expected, run(path)) >= FUNCTIONS // 5
    check(original, safe, expected_in_other, run(path, flags=["-DOTHER"]))
    assert fix(path) == safe

    path.write_text(original)
    shared_out = fix(path, "parallelizable-loop")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OMP_NUM_THREADS", "2")
        patch.setenv("OMP_WAIT_POLICY", "passive")
        path.write_text(re.sub(r"(#pragma omp .*) if \(.*", r"\1", shared_out))  # these loops are all short
        assert check(original, shared_out, expected, run(path, flags=["-fopenmp"])) >= FUNCTIONS // 10
