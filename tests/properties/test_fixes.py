"""Random nests give the same results after `--fix`, in two builds. `MAPLINT_FIX_SEEDS=100-200` tries other seeds."""

import os
import re
import subprocess

import pytest

import wants
from fixes import random_nests

FIRST, LAST = map(int, os.environ.get("MAPLINT_FIX_SEEDS", "1-2").split("-"))
NESTS = 120
COMPOSED = 40

pytestmark = pytest.mark.needs("gcc")


def run(path, *arguments, flags=()):
    subprocess.run(["gcc", "-w", "-ffp-contract=off", *flags, path, "-o", path.with_suffix("")], check=True)
    done = subprocess.run([path.with_suffix(""), *arguments], capture_output=True, text=True, check=True, timeout=20)
    return dict(line.split() for line in done.stdout.splitlines())


def fix(path, *flags, rules="loop-interchange"):
    wants.maplint("--fix", "--select", rules, "--no-cache", *flags, path.name, cwd=path.parent)
    return path.read_text()


def functions(text):
    return {match[1]: match[0] for match in re.finditer(r"^static double (nest\d+)\(.*?^}", text, re.M | re.S)}


def has_free_pitch(text):
    """Whether its rows lie `n` or `m` apart and no loop has that bound. An unsafe fix may assume them long enough."""
    pitch = re.search(r"\) \* ([nm]) \+", text)
    return pitch and not re.search(rf"for \(.*\b{pitch[1]}\b", text)


def check(before, after, expected, results, unsafe=False):
    """Returns how many nests were rewritten."""
    old, new = functions(before), functions(after)
    for name in (name for name in old if not (unsafe and has_free_pitch(old[name]))):
        assert results[name] == expected[name], f"{old[name]}\nbecame\n{new[name]}"
        notes = [sorted(re.findall(r"note \d+", each[name])) for each in (old, new)]
        assert notes[0] == notes[1], f"{old[name]}\nbecame\n{new[name]}"
    return sum(old[name] != new[name] for name in old)


@pytest.mark.parametrize("seed", range(FIRST, LAST + 1))
def test_fixed_nests_give_the_same_results(seed, tmp_path):
    path, original = tmp_path / "nests.c", random_nests.program(seed, NESTS)
    path.write_text(original)
    expected, expected_if_apart, expected_in_other = run(path), run(path, "apart"), run(path, flags=["-DOTHER"])

    safe = fix(path)
    rewritten = check(original, safe, expected, run(path))
    check(original, safe, expected_in_other, run(path, flags=["-DOTHER"]))
    assert rewritten >= NESTS // 10
    assert fix(path) == safe

    unsafe = fix(path, "--unsafe-fixes")
    in_all = check(original, unsafe, expected_if_apart, run(path, "apart"), unsafe=True)
    assert in_all > rewritten
    print(f"{rewritten} of {NESTS} nests rewritten by safe fixes, {in_all} in all")


@pytest.mark.parametrize("seed", range(FIRST, max(FIRST + 1, LAST)))
def test_composed_fixes_give_the_same_results(seed, tmp_path):
    kinds = (random_nests.RowNest, random_nests.CrossNest, random_nests.RowNest, random_nests.Nest)
    path, original = tmp_path / "nests.c", random_nests.program(seed, COMPOSED, kinds)
    path.write_text(original)
    expected, expected_if_apart, expected_in_other = run(path), run(path, "apart"), run(path, flags=["-DOTHER"])

    def results(text, *arguments, flags=()):
        """With tiles so small that the arrays hold several."""
        small = tmp_path / "small.c"
        small.write_text(text.replace(" = 32 };", " = 3 };"))
        return run(small, *arguments, flags=flags)

    rules = "loop-interchange,loop-tiling,unroll-and-jam"
    safe = fix(path, rules=rules)
    check(original, safe, expected, results(safe))
    check(original, safe, expected_in_other, results(safe, flags=["-DOTHER"]))

    unsafe = fix(path, "--unsafe-fixes", rules=rules)
    check(original, unsafe, expected_if_apart, results(unsafe, "apart"), unsafe=True)
    assert "+= 4" in safe and ("enum" in unsafe or seed > 1)  # few nests can be tiled
    assert fix(path, "--unsafe-fixes", rules=rules) == unsafe
    print(*(f"{text.count('The rest')} jammed and {text.count('enum')} tiled;" for text in (safe, unsafe)))
