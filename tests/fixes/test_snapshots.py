"""What the fixes make of some sources. `MAPLINT_UPDATE=1` writes the `.fixed` files anew; review their diff.

`safe/` must change under `--fix`, `unsafe/` only with `--unsafe-fixes` too, and `refused/` under neither.
"""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

import wants

FOLDER = Path(__file__).parent
KINDS = ("safe", "unsafe", "refused")
NAMES = [path.relative_to(FOLDER).as_posix() for path in wants.sources(FOLDER) if path.parent.name in KINDS]
RULES = "loop-interchange,float-reduction,possible-aliasing,vectorization-blocker"
RULES += ",loop-fusion,loop-fission,costly-operation"


def fix(folder, *flags):
    wants.maplint("--fix", "--no-cache", *flags, cwd=folder)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in wants.sources(folder)}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """The sources after `--fix`, and after `--unsafe-fixes` for those that are meant to need it."""
    folder = tmp_path_factory.mktemp("fixes")
    for kind in KINDS:
        shutil.copytree(FOLDER / kind, folder / kind)
    safe = fix(folder, "--select", RULES)
    fix(folder, "--unsafe-fixes", "--select", "loop-interchange", "refused", "unsafe/nests.c")
    return folder, safe, fix(folder, "--unsafe-fixes", "--select", RULES, "unsafe/loops.c")


@pytest.mark.parametrize("name", NAMES)
def test_the_result_is_as_expected(runs, name):
    _, safe, unsafe = runs
    original = (FOLDER / name).read_bytes()
    assert (safe[name] != original) == name.startswith("safe/")
    if name.startswith("refused/"):
        assert unsafe[name] == original
        return
    assert unsafe[name].decode() == wants.snapshot(FOLDER / name, unsafe[name])


def test_only_the_refused_nests_are_left_and_each_of_them(runs):
    answer = wants.maplint("--no-cache", "--format", "json", "--select", "loop-interchange", cwd=runs[0])
    findings = json.loads(answer)["findings"]
    functions = re.findall(r"^\w+ \w+\(.*\)$", (FOLDER / "refused/advised.c").read_text(), re.MULTILINE)
    assert [each["path"] for each in findings] == ["refused/advised.c"] * len(functions)


@pytest.mark.needs("gcc")
def test_the_results_compile(runs):
    subprocess.run(["gcc", "-fsyntax-only", "-fopenmp", *wants.sources(runs[0])], check=True)


@pytest.mark.needs("gcc")
def test_a_clean_build_stays_clean(runs):
    subprocess.run(
        ["gcc", "-Og", "-Wall", "-Wextra", "-Werror", "-c", "-o", os.devnull, runs[0] / "safe/warnings.c"], check=True
    )


def test_line_ends_and_encoding_stay(tmp_path):
    def foreign(path):
        return path.read_text("utf-8").replace("\n", "\r\n").encode("latin-1")

    (tmp_path / "styles.c").write_bytes(foreign(FOLDER / "safe/styles.c"))
    assert fix(tmp_path, "--select", RULES)["styles.c"] == foreign(FOLDER / "safe/styles.fixed")


def test_a_guess_of_the_parser_makes_a_fix_unsafe(tmp_path):
    text = "void f(int n, float *a) { real zero = 0;\n"
    text += "for (int j = 0; j < n; j++) for (int i = 0; i < n; i++) a[i * n + j] = zero; }\n"
    (tmp_path / "guess.c").write_text('#include "missing.h"\n' + text)
    assert fix(tmp_path)["guess.c"].endswith(text.encode())
    assert b"for (int i = 0; i < n; i++) for (int j" in fix(tmp_path, "--unsafe-fixes")["guess.c"]


@pytest.mark.parametrize(("standard", "keyword"), [("-std=c99", "restrict "), ("-std=gnu89", "")])
def test_restrict_is_added_only_where_the_language_has_it(tmp_path, standard, keyword):
    text = "void f(int *%sa, int *b, int n) { int i; for (i = 0; i < n; i++) a[i] = b[i]; }\n"
    (tmp_path / "copy.c").write_text(text % "")
    flags = ("--select", "possible-aliasing", "--", standard)
    assert ("fix:" in wants.maplint("--no-cache", *flags, cwd=tmp_path)) == bool(keyword)
    assert fix(tmp_path, "--unsafe-fixes", *flags)["copy.c"].decode() == text % keyword
