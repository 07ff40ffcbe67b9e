"""What unroll-and-jam and tiling make of `blocking/`. `MAPLINT_UPDATE=1` writes the `.fixed` file anew."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

import wants

SOURCE = Path(__file__).with_name("blocking") / "nests.c"
FLAGS = ("--fix", "--unsafe-fixes", "--no-cache", "--select", "loop-interchange,loop-tiling,unroll-and-jam")


@pytest.fixture(scope="module")
def fixed(tmp_path_factory):
    path = Path(shutil.copy(SOURCE, tmp_path_factory.mktemp("blocking") / "nests.c"))
    assert "no findings" in wants.maplint(*FLAGS, cwd=path.parent)
    return path


def test_the_result_is_as_expected(fixed):
    assert fixed.read_text() == wants.snapshot(SOURCE, fixed.read_bytes())


@pytest.mark.needs("gcc")
def test_a_clean_build_stays_clean(fixed):
    subprocess.run(["gcc", "-Og", "-fopenmp", "-Wall", "-Wextra", "-Werror", "-c", "-o", os.devnull, fixed], check=True)
