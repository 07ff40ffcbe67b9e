"""`--profile`, with profiles that are written here or that gcc makes."""

import gzip
import json
import subprocess
from base64 import b64encode
from hashlib import md5

import pytest

SOURCE = """\
float a[512][512], b[512], c[4096];
static float square(float x) {
    return x * x;
}

void columns(void) {
    for (int j = 0; j < 512; j++)
        for (int i = 0; i < 512; i++)
            a[i][j] += 1;
}

float total(void) {
    float sum = 0;
    for (int i = 0; i < 512; i++)
        sum += square(b[i]);
    return sum;
}

void shift(void) {
    #pragma omp parallel for
    for (int i = 1; i < 512; i++)
        b[i] = b[i - 1];
}

void twice(void) {
    for (int i = 0; i < 4096; i++)
        c[i] = 2 * c[i];
}

int main(int argc, char **argv) {
    columns();
    float sum = 0;
again:
    sum += total();
    if (argc++ < 40000)
        goto again;
    return sum > 1;
}
"""
INTERCHANGE, REDUCTION, RACE = "loop-interchange", "float-reduction", "unsafe-parallel-loop"


def gcov(counts, name="m.c"):
    lines = [{"line_number": line, "count": count} for line, count in counts.items()]
    functions = [{"name": "total", "start_line": 12, "end_line": 17}]
    return json.dumps({"format_version": "1", "files": [{"file": name, "lines": lines, "functions": functions}]})


def lcov(counts, name="m.c"):
    return f"TN:\nSF:{name}\nFN:12,total\n" + "".join(f"DA:{a},{b}\n" for a, b in counts.items()) + "end_of_record\n"


def callgrind(counts, name="m.c"):
    """With compressed names, relative lines, and a call whose cost is in the callee's lines too."""
    steps = zip(counts, [0, *counts], strict=False)
    rows = "".join(f"+4 {line - last:+} {counts[line]} 7\n" for line, last in steps)
    call = "fl=(1)\nfn=(2) main\ncfn=(1)\ncalls=1 0x10 12\n0x80 34 1000\n"
    return f"positions: instr line\nevents: Ir Dr\n\nfl=(1) {name}\nfn=(1) total\n{rows}\n{call}"


def perf(counts, name="m.c"):
    total = sum(counts.values())
    rows = (f"    99.00%  {n / total:7.2%}  [.] f  {name}:{line}\n     --12.00%--main\n" for line, n in counts.items())
    return "# Samples: 1K of event 'cpu-clock'\n# Children      Self  Symbol  Source:Line\n#\n" + "".join(rows)


@pytest.fixture
def program(project):
    project.write("m.c", SOURCE)
    return project


def shares(project, *arguments):
    return [(each["rule"], each["share"]) for each in project.findings(*arguments, select=None)]


def loops(project, *arguments):
    files = project.json("report", *arguments)["files"]
    return {loop["line"]: loop for file in files for function in file["functions"] for loop in function["loops"]}


@pytest.mark.parametrize("form", [gcov, lcov, callgrind, perf])
def test_the_hottest_loop_comes_first_after_errors(program, form):
    text = form({3: 300, 9: 100, 14: 100, 15: 400, 27: 100}, "/another machine/m.c").replace("\n", "\r\n")
    program.write("run", gzip.compress(b"\xef\xbb\xbf" + text.encode()))
    assert shares(program, "--profile=run") == [(RACE, 0), (REDUCTION, 0.8), (INTERCHANGE, 0.1)]


def test_cold_code_is_quiet_and_a_new_profile_counts_at_once(program):
    program.write("maplint.toml", 'profile = "*.info"')
    program.write("run.info", lcov({9: 1, 15: 999}))
    assert shares(program) == [(RACE, 0), (REDUCTION, 0.999)]
    program.write("run.info", lcov({9: 999, 15: 1}))
    assert shares(program) == [(RACE, 0), (INTERCHANGE, 0.999)]
    program.write("more.info", lcov({15: 1000}))
    assert shares(program) == [(RACE, 0), (REDUCTION, 0.5005), (INTERCHANGE, 0.4995)]
    program.write("maplint.toml", "")
    assert shares(program) == [(RACE, None), (INTERCHANGE, None)]


@pytest.mark.needs("gcc", "gcov")
def test_a_profile_that_gcov_makes(program):
    script = "gcc --coverage m.c -o m && ./m && gcov --json-format *.gcda"
    subprocess.run(script, shell=True, cwd=program.root, check=True, capture_output=True)
    assert shares(program, "--profile=*.gcov.json.gz") == [(RACE, 0), (REDUCTION, pytest.approx(0.99, abs=0.01))]


def test_a_library_counts_with_its_caller_unless_it_calls_back(program):
    call = "cfi=lib.c\ncfn={}\ncalls=1 1\n{} {}\n".format
    own = f"fl=m.c\nfn=columns\n9 10\n{call('sin', 9, 50)}fn=twice\n27 10\n{call('qsort', 27, 30)}fn=total\n15 30\n"
    library = "fl=lib.c\nfn=sin\n1 50\nfn=qsort\ncfi=m.c\ncfn=total\ncalls=1 12\n2 30\n"
    program.write("out", "events: Ir\n" + own + library)
    found = {line: loop["share"] for line, loop in loops(program, "--profile=out").items()}
    assert found == {7: 0.6, 8: 0.6, 14: 0.3, 21: 0, 26: 0.1}


def test_the_report_ranks_and_says_what_bounds_a_hot_loop(program):
    program.write("run", lcov({9: 1, 15: 99, 27: 900}))
    first, second, rest, _ = program.run("report", "--profile=run").stdout.split("\n\n")
    assert first.startswith("m.c:26:5") and "nothing to improve" in first and "bound by loads and stores" in first
    assert second.startswith("m.c:14:5") and "nothing to improve" not in second and "bound by latency" in second
    assert rest.startswith("Left out: 3 loops")
    held = loops(program, "--profile=run")[8]["held_back"]
    assert (INTERCHANGE, "the loop takes 0.1% of the profile, less than 2%") in [(e["rule"], e["reason"]) for e in held]


def test_without_a_profile_shares_are_estimated(program):
    found = loops(program)
    assert {loop["share"] for loop in found.values()} == {None}
    assert sum(loop["estimated_share"] for loop in found.values() if loop["depth"] == 1) == pytest.approx(1, abs=1e-3)
    assert found[7]["estimated_share"] >= found[8]["estimated_share"] > 10 * found[14]["estimated_share"]


def test_fixes_follow_the_lines_that_earlier_fixes_move(program):
    program.write("run", lcov({15: 500, 27: 500}))
    done = json.loads(program.run("--profile=run", "--fix", "--unsafe-fixes", "--format=json").stdout)
    fixed = (program.root / "m.c").read_text()
    assert "reduction(+ : sum)" in fixed and SOURCE[: SOURCE.index("float total")] in fixed
    assert [each["rule"] for each in done["findings"]] == [RACE]


CHECKSUM = b64encode(md5(b"        sum += b[i];").digest()).decode().rstrip("=")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (lcov({15: 9}, "other.c"), "other sources"),
        (lcov({15: 9}).replace("FN:12", "FN:13"), "another version of m.c (it has `total` at line 13, not 12)"),
        (lcov({15: f"9,{CHECKSUM}"}), "another version of m.c (line 15 has changed)"),
        (gcov({15: 9}).replace("17", "14"), "another version of m.c (`total` does not end at line 14)"),
        (perf({15: 5, 18: 5}), "another version of m.c (it counts line 18, which holds no code)"),
        (callgrind({15: 5, 900: 5}), "another version of m.c"),
    ],
)
def test_a_profile_that_does_not_fit_is_named_and_not_used(program, text, message):
    program.write("run", text)
    done = program.run("--profile=run", "--format=json")
    assert message in done.stderr and len(done.stderr.splitlines()) == 1
    assert json.loads(done.stdout) == program.json()


def test_a_name_without_a_folder_may_be_two_files(program):
    program.write("old/m.c", SOURCE)
    program.write("run", perf({15: 9}))
    assert "`m.c` may be m.c or old/m.c" in program.run("--profile=run").stderr
    program.write("run", perf({15: 9}, "/ci/old/m.c"))
    found = program.findings("--profile=run", select=REDUCTION)
    assert [(each["path"], each["share"]) for each in found] == [("old/m.c", 1)]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (None, "No such file"),
        (b"", "not a profile"),
        (b"PERFILE2\0\0", "perf's own data"),
        (b"# Overhead  Symbol\n  99.00%  [.] main\n", "--sort srcline"),
        (b'{"format_version": "1", "files": [{"file": 1}]}', "damaged"),
        (b'{"format_version": ', "not valid JSON"),
        (gzip.compress(b"SF:m.c\n" * 99, mtime=0)[:-12], "cut short"),
        (b"SF:m.c\nDA:15,nan\n", "no number"),
    ],
)
def test_a_file_that_cannot_be_read_is_an_error(program, data, message):
    if data is not None:
        program.write("run", data)
    done = program.run("--profile=run")
    assert (done.returncode, done.stdout) == (2, "") and done.stderr.startswith("maplint: run: ")
    assert message in done.stderr


def test_a_finding_on_two_loops_has_the_share_of_the_hotter(project):
    first, second = (f"    for (int i = 0; i < N; i++)\n        {each};\n" for each in ("a[i] += b[i]", "b[i] -= a[i]"))
    project.write("m.c", f"enum {{ N = 1 << 24 }};\nfloat a[N], b[N];\nvoid step(void) {{\n{first}{second}}}\n")
    project.write("run", "SF:m.c\nDA:5,99\nDA:7,1\n")
    assert shares(project, "--profile=run") == [("loop-fusion", 0.99)]
