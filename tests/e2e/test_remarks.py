"""`--remarks`, with records that are written here or that gcc makes."""

import subprocess

import pytest

SOURCE = """\
float total(const float *x, int n) {
    float sum = 0;
    for (int i = 0; i < n; i++)
        sum += x[i];
    return sum;
}

void curve(float *restrict y, const float *restrict x, int n) {
    for (int i = 0; i < n; i++)
        y[i] = ((x[i] * 2 + 3) * x[i] + 4) * x[i] + 5;
}
"""
RULES = "float-reduction,missed-vectorization"


def record(kind, name, line, column, text):
    place = f"DebugLoc:        {{ File: './m.c', Line: {line},\n                   Column: {column} }}"
    return f"--- !{kind}\nPass:            loop-vectorize\nName: {name}\n{place}\nArgs:\n  - String: '{text}'\n...\n"


def verdicts(project, *arguments):
    functions = project.json("report", *arguments)["files"][0]["functions"]
    return [loop["compiler"] for function in functions for loop in function["loops"]]


@pytest.fixture
def program(project):
    project.write("m.c", SOURCE)
    return project


def test_clangs_record_overrules_the_estimate(program):
    refusal = record("Analysis", "Any", 10, 14, "loop not vectorized: it''s too odd")
    scalar = refusal + record("Missed", "MissedDetails", 9, 5, "loop not vectorized")
    program.write("m.yaml", record("Passed", "Vectorized", 3, 5, "vectorized loop") + scalar)
    assert [each["rule"] for each in program.findings(select=RULES)] == ["float-reduction"]
    (found,) = program.findings("--remarks=m.yaml", select=RULES)
    assert (found["line"], found["message"]) == (
        9,
        "the `i` loop could vectorize, but clang left it scalar: it's too odd",
    )
    assert (verdicts(program), verdicts(program, "--remarks=m.yaml")) == ([None, None], ["vectorized", "scalar"])
    assert "clang vectorized the loop" in program.run("report", "m.c:3", "--remarks=m.yaml").stdout
    program.write("m.yaml", record("Passed", "Interleaved", 3, 5, "interleaved loop"))
    assert verdicts(program, "--remarks=m.yaml") == ["scalar", None]


@pytest.mark.needs("gcc")
@pytest.mark.parametrize("name", ["m.txt", "*.opt-record.json.gz"])
@pytest.mark.parametrize(
    ("flags", "verdict", "rules"),
    [("-Ofast", "vectorized", []), ("-O2 -ftree-vectorize -fvect-cost-model=very-cheap", "scalar", RULES.split(","))],
)
def test_records_that_gcc_makes(program, name, flags, verdict, rules):
    command = f"gcc {flags} -fsave-optimization-record -fopt-info-vec-all=m.txt -c m.c"
    subprocess.run(command.split(), cwd=program.root, check=True)
    assert verdicts(program, f"--remarks={name}") == [verdict, verdict]
    assert sorted(each["rule"] for each in program.findings(f"--remarks={name}", select=RULES)) == rules


@pytest.mark.parametrize(
    ("text", "status", "message"),
    [
        ("other.c:3:5: optimized: loop vectorized using 32 byte vectors\n", 0, "other sources"),
        (record("Passed", "Vectorized", 4, 5, ""), 0, "another version of m.c"),
        (record("Passed", "Vectorized", 3, 5, "'"), 2, "not valid YAML"),
        ("[{}]", 2, "damaged"),
        (SOURCE, 2, "not a compiler's record"),
    ],
)
def test_a_record_that_does_not_fit_is_named(program, text, status, message):
    program.write("record", text)
    done = program.run("--remarks=record")
    assert done.returncode == status and message in done.stderr
    assert ("float-reduction" in done.stdout) == (status == 0)
