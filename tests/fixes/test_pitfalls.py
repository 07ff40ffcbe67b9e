"""Code whose text means more than its tree shows. A fix is right there, says what it assumes, or is not offered."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

import wants

PARTS = re.split(r"^// == (.*): (.*): (.*)\n", Path(__file__).with_name("pitfalls.txt").read_text(), flags=re.M)[1:]
CASES = {title: tuple(rest) for title, *rest in zip(*[iter(PARTS)] * 4, strict=True)}
FILES = {title: f"case{at}.c" for at, title in enumerate(CASES)}
SAFE = [title for title, (_, fix, _) in CASES.items() if fix == "safe"]
MIXED = "-Wdeclaration-after-statement"
DATA = "double a[400000], b[400000], c[400000], d[400000], A[400][400], R;\n", "int p[400000], q[400000], G;\n"
# It prints a hash of the data after each call, for sizes from negative up.
MAIN = """
#include <stdio.h>
%s
int main(void) {
    void (*cases[])(int, int) = {%s};
    int sizes[][2] = {{-5, -5}, {0, 0}, {0, 5}, {1, 1}, {5, 0}, {7, 9}, {70, 41}};
    for (unsigned at = 0; at < sizeof cases / sizeof *cases; at++) {
        unsigned long hash = 0;
        for (int size = 0; size < 7; size++) {
            for (int i = 0; i < 30000; i++)
                A[i / 400][i %% 400] = a[i] = 1. / (i %% 17 + 3), b[i] = c[i] = i %% 7, p[i] = q[i] = i %% 11;
            R = G = 0;
            cases[at](sizes[size][0], sizes[size][1]);
            for (int i = 0; i < 30000; i++)
                hash = hash * 31 + (long)(1e6 * (a[i] + 2 * b[i] + 3 * c[i] + A[i / 400][i %% 400] + R)) + q[i] + G;
        }
        printf("%%lx\\n", hash);
    }
}
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pitfalls")
    (folder / "data.h").write_text("#include <math.h>\n" + "".join(f"extern {each}" for each in DATA))
    for at, (_, _, text) in enumerate(CASES.values()):
        header, _, code = text.rpartition("// ----\n")
        (folder / f"case{at}.h").write_text(f'#include "data.h"\n{header}')
        (folder / f"case{at}.c").write_text(f'#include "case{at}.h"\n' + code.replace("void f(", f"void f{at}("))
    return folder


def rules_of(titles):
    return ",".join({CASES[title][0] for title in titles})


@pytest.fixture(scope="module")
def findings(folder):
    rules = rules_of(CASES)
    return json.loads(wants.maplint("--no-cache", "--format", "json", "--select", rules, cwd=folder))["findings"]


@pytest.mark.parametrize("title", CASES)
def test_the_fix_is_as_expected(findings, title):
    rule, expected, _ = CASES[title]
    fix = next(each for each in findings if (each["path"], each["rule"]) == (FILES[title], rule)).get("fix")
    if expected == "none":
        assert not fix
    else:
        assert expected in " ".join(fix["assumes"]) if expected != "safe" else not fix["assumes"]


def outcome(folder):
    """The kinds of warning for each file, and what the program prints."""
    names = [f"f{list(CASES).index(title)}" for title in SAFE]
    declarations = "".join((*DATA, *(f"void {name}(int, int);\n" for name in names)))
    (folder / "main.c").write_text(MAIN % (declarations, ", ".join(names)))
    flags = "-Wall", "-Wextra", "-pedantic", MIXED, "-fopenmp", "-ftrapv"
    command = ["gcc", *flags, "main.c", *map(FILES.get, SAFE), "-lm"]
    errors = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stderr
    printed = subprocess.check_output(["./a.out"], cwd=folder, env={"OMP_NUM_THREADS": "1"}, text=True)
    return set(re.findall(r"^(\w+\.c).*\[(-W.*)\]$", errors, re.M)), dict(zip(SAFE, printed.split(), strict=True))


@pytest.mark.needs("gcc")
def test_safe_fixes_keep_results_comments_and_a_clean_build(folder, tmp_path):
    fixed = shutil.copytree(folder, tmp_path / "fixed")
    for threads in (False, True):  # every loop would get a pragma
        titles = [each for each in SAFE if (CASES[each][0] == "parallelizable-loop") == threads]
        wants.maplint("--fix", "--no-cache", "--select", rules_of(titles), *map(FILES.get, titles), cwd=fixed)
    for title in SAFE:
        before, after = ((each / FILES[title]).read_text() for each in (folder, fixed))
        assert before != after
        assert all(comment in after for comment in re.findall(r"/\*.*?\*/|//.*", before))
        assert "C89" not in title or "for (int" not in after
    (warned, printed), (warns, prints) = outcome(folder), outcome(fixed)
    assert prints == printed
    old = {FILES[title] for title in SAFE if "C89" in title}
    assert not {(file, kind) for file, kind in warns - warned if file in old or kind != MIXED}


def test_the_interior_keeps_a_macro_that_is_empty(findings):
    path = FILES["an empty macro in the arm that the interior takes"]
    fix = next(each["fix"] for each in findings if (each["path"], each["rule"]) == (path, "loop-fission"))
    assert json.dumps(fix["edits"]).count("COUNT") == 3
