"""Whatever happens to one file or function costs no other."""

import json
import os
import signal
import sys
import time

import pytest

from e2e.conftest import AS_A_USER
from e2e.sources import loop

RULES = "probe-access,probe-accident,incomplete-analysis"
LINUX_ONLY = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a limit on memory")


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (loop("crashes"), "crashed"),
        pytest.param(loop("eats"), "memory", marks=LINUX_ONLY),
        (loop().encode("utf-16"), "UTF-16"),
        (b"\x7fELF\0\0for" * 99, "binary"),
        (loop().replace("= 0", "= " + "(" * 60_000 + "0" + ")" * 60_000), "nested"),
    ],
    ids=["crash", "memory", "utf-16", "binary", "nested"],
)
def test_a_file_that_cannot_be_read_is_a_finding(project, data, said):
    project.write("a.c", data)
    project.write("b.c", loop())
    project.write("empty.c", "")
    failed, other = project.findings("--jobs=1", select=RULES)
    assert (failed["path"], failed["rule"], other["path"]) == ("a.c", "incomplete-analysis", "b.c")
    assert said in failed["message"]


def nest(depth, head="void deep(float *a, int n)"):
    loops = "".join(f"for (int c{level} = 0; c{level} < n; c{level}++)\n" for level in range(depth))
    return f"{head} {{\n#pragma omp parallel for\n{loops}a[{'+'.join(f'c{n}' for n in range(depth))}] += 1;\n}}\n"


@pytest.mark.parametrize(("depth", "rule"), [(16, "unsafe-parallel-loop"), (17, "incomplete-analysis")])
def test_a_race_in_a_deep_nest_is_found_or_the_nest_is_named(project, depth, rule):
    project.write("a.c", nest(depth))
    assert [each["rule"] for each in project.findings(select=None)] == [rule]


@pytest.mark.parametrize("arguments", [["--fix"], ["--format=sarif"], ["report"], ["report", "--format=html"]])
def test_a_nest_hundreds_deep_costs_only_its_function(project, arguments):
    project.write("a.c", nest(400) + loop("caller").replace("= 0", "= 0, deep(0, n)"))
    project.write("k.cl", nest(400, "kernel void deep(global float *a, int n)"))
    done = project.run(*arguments)
    assert (done.returncode < 2, done.stderr, done.stdout.count("nest more than 16 deep") >= 2) == (True, "", True)


@pytest.mark.parametrize(("name", "head"), [("a.c", "void"), ("k.cl", "kernel void")])
def test_a_nest_that_is_deep_only_through_its_callees(project, name, head):
    loops = "for (int i = 0; n; i++) " * 15
    helpers = (f"static void g{k + 1}(int n, float x) {{ {loops} g{k}(n, x * x); }}\n" for k in range(20))
    last = f"{head} f(int n, float x) {{ {'x *= x; ' * 300} for (; n; n--) g20(n, x * x); }}\n"
    project.write(name, "static void g0(int n, float x) {}\n" + "".join(helpers) + last)
    for verb in ("check", "report"):
        assert project.run(verb).stderr == ""


def test_a_hang_ends_at_the_timeout(project):
    project.write("a.c", loop("hangs"))
    [failed] = project.findings("--timeout=1", select=RULES)
    assert "did not end in 1 s" in failed["message"]


def test_the_report_names_what_failed_and_what_was_skipped(project):
    project.write("a.c", b"\0\1")
    project.write("b.c", loop("broken").replace("= 0", "= = 0") + loop("whole"))
    failed, partial = project.json("report")["files"]
    assert (failed["status"], partial["status"]) == ("failed", "partial")
    assert [each["name"] for each in partial["skipped"] + partial["functions"]] == ["broken", "whole"]


def test_an_exception_is_one_line_and_status_2_every_time(project):
    project.write("a.c", loop("raises", "good") + loop("prints"))
    for _ in range(2):
        done = project.run(f"--select={RULES}", "--format=json")
        assert (done.returncode, done.stderr.count("\n")) == (2, 1)
        assert "a.c:1: in `raises`, rule probe-accident: KeyError: 'oops'; this is a bug in" in done.stderr
        assert [each["line"] for each in json.loads(done.stdout)["findings"]] == [7]
    assert "Traceback" in project.run(f"--select={RULES}", env={"MAPLINT_DEBUG": "1"}).stderr


def test_a_file_that_cannot_be_opened(project):
    project.write("a.c", loop()).chmod(0)
    project.write("b.c", loop())
    done = project.run("--select=probe-access", command=(*AS_A_USER, *project.command))
    assert (done.returncode, done.stderr) == (2, "maplint: a.c: Permission denied\n")
    assert "b.c:3:9" in done.stdout


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_is_quiet_and_leaves_nothing_behind(project, number):
    project.write("a.c", loop("first") + "\n" * 99)  # the bigger file is read first
    project.write("b.c", loop("hangs"))
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits it as ignored
    started = project.start("--select=probe-accident,probe-run", "--jobs=1")
    signal.signal(signal.SIGINT, before)
    with started as process:
        while not (project.log.exists() and project.log.read_text()):
            assert process.poll() is None
            time.sleep(0.01)
        process.send_signal(number)
        assert (process.communicate(), process.returncode) == ((b"", b""), 128 + number)
    with pytest.raises(ProcessLookupError):
        os.kill(int(project.log.read_text().split()[1]), 0)
    assert list(project.scratch.iterdir()) == []
