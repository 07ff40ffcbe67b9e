"""One pragma gives one finding, and its variables keep their own fixes, ignore comments and baseline entries."""

import json

RULE = "--select=unsafe-parallel-loop"
SOURCE = """float f(const float *x, int n) {
    float sum = 0;
    int count = 0;
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        sum += x[i];
        count++;
    }
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        count++;
    return sum / count;
}
"""


def test_the_variables_of_a_pragma_are_one_finding(project):
    project.write("a.c", SOURCE)
    first, second = project.findings(RULE, select=None)
    assert (first["line"], second["line"], second["parts"]) == (6, 11, [])
    assert "`sum`" in first["message"] and "`count`" in first["message"]
    assert 7 in [each["line"] for each in first["related"]]
    assert [(each["line"], each["fix"]["safe"]) for each in first["parts"]] == [(6, False), (7, True)]
    assert first["fix"] == first["parts"][1]["fix"]
    text = project.run(RULE).stdout
    assert "unsafe fix: Add `reduction(+ : sum)`" in text and "2 with --fix, 1 with --fix --unsafe-fixes" in text
    assert "2 errors" in text


def test_each_variable_keeps_the_safety_of_its_fix(project):
    path = project.write("a.c", SOURCE)
    project.run(RULE, "--fix")
    assert (path.read_text().count("reduction(+ : count)"), path.read_text().count(": sum)")) == (2, 0)
    project.run(RULE, "--fix", "--unsafe-fixes")
    assert project.findings(RULE, select=None) == []


def test_a_baseline_or_a_comment_hides_only_its_own_variable(project):
    path = project.write("a.c", SOURCE)
    project.run(RULE, "--write-baseline=known.json")
    assert len(json.loads((project.root / "known.json").read_text())["findings"]) == 3
    assert project.places(RULE, "--baseline=known.json", select=None) == []
    path.write_text(SOURCE.replace("sum = 0", "sum = 0, more = 0").replace("x[i];", "x[i];\n        more += x[i];"))
    assert project.places(RULE, "--baseline=known.json", select=None) == ["a.c:7"]
    path.write_text(SOURCE.replace("x[i];", "x[i]; // maplint: ignore[unsafe-parallel-loop]"))
    assert project.places(RULE, select=None) == ["a.c:11", "a.c:7"]
