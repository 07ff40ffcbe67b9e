"""What the rules say of gcc and clang holds for the compilers that are installed."""

import re
import shutil
import subprocess
from functools import cache
from pathlib import Path

import pytest

import wants

RULES = Path(__file__).parent.parent / "rules"
REMARKS = {"gcc": "-fopt-info-vec-optimized", "clang": "-Rpass=loop-vectorize"}
SAMPLE = RULES / "missed-vectorization/assumed.c"


@cache
def vectorized(program, family, flags):
    command = [program, "-O3", "-march=x86-64-v3", *flags.split(), REMARKS[family], "-S", "-o", "-", SAMPLE]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        pytest.skip(f"{program} does not compile for x86-64")
    return set(map(int, re.findall(r"\.c:(\d+):\d+: (?:optimized: loop vectorized|remark: vectorized)", done.stderr)))


@pytest.mark.parametrize(("family", "program"), [("gcc", "gcc"), ("clang", "clang-22")])
def test_a_missed_loop_is_scalar_until_it_gets_the_flags_that_are_named(family, program):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    flags = "--select", "missed-vectorization", "--", f"--compiler={family}"
    findings = wants.ask("check", {"loops.c": SAMPLE.read_text()}, *flags)["loops.c"]
    assert len(findings) >= 2
    for finding in findings:
        assert finding["line"] not in vectorized(program, family, "")
        assert finding["line"] in vectorized(program, family, re.search(r"with `(.*?)`", finding["help"])[1])
