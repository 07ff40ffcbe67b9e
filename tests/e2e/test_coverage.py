"""What the text holds and no analysis saw is counted, and said."""

import json

import pytest

from e2e.sources import loop

KERNEL = "kernel void {}(global int *a) {{ a[get_global_id(0)] = 1; }}\n"
ELSEWHERE = "#if 1 + 1 == 3\n{}#endif\n"  # no flag selects it


def counts(project, *arguments):
    """Kernels, unread kernels, loops, unread loops."""
    return tuple(project.json(*arguments)["coverage"].values())


@pytest.fixture
def tree(project):
    project.write("dead.cl", KERNEL.format("live") + ELSEWHERE.format(KERNEL.format("dead")))
    project.write("broken.cl", "kernel void broken(global int *a) { for (;;) *a = ; }\n")
    project.write(
        "shared.h", "static " + loop("always", "good") + "#ifdef __B__\nstatic " + loop("b", "good") + "#endif\n"
    )
    project.write("out.h", ELSEWHERE.format("static " + loop("never", "good")))
    project.write("a.c", '#include "shared.h"\n#include "out.h"\n' + loop("a", "good"))
    project.write("b.c", '#define __B__\n#include "shared.h"\n' + loop("c", "good"))
    return project


def test_every_format_gives_the_same_counts(tree):
    assert counts(tree) == counts(tree) == counts(tree, "report") == (3, 2, 6, 2)
    assert tree.run().stdout.endswith("6 files, 6 loops, 3 kernels: 2 warnings (2 loops and 2 kernels unread)\n")
    assert tree.run("report").stdout.endswith("6 files, 6 loops, 3 kernels: 2 loops and 2 kernels unread\n")


@pytest.mark.parametrize("given", [(), ("a.c", "b.c")])
def test_shards_add_up(tree, given):
    shards = [counts(tree, *given, "--shard", f"{index}/3") for index in "123"]
    assert tuple(map(sum, zip(*shards, strict=True))) == counts(tree, *given)


def test_what_counts_as_a_kernel(project):
    whole = "#define MAKE(n) " + KERNEL.format("n")
    texts = {
        "no_code.cl": f"/* {KERNEL.format('a')} */\n#if 0\n{KERNEL.format('b')}#endif\nkernel void c(int n);\n",
        "heads.cl": "#ifdef X\n__kernel\n#else\n__kernel __attribute__((vec_type_hint(int)))\n#endif\nvoid f() {}\n",
        "made.cl": whole + "#define TWO MAKE(a) MAKE(b)\nTWO\nMAKE(c)\n" + ELSEWHERE.format("MAKE(d)\n"),
        "unused.cl": whole,
        "qualifier.cl": "#define ENTRY __kernel\nENTRY void f() {}\n" + ELSEWHERE.format("ENTRY void g() {}\n"),
        "names.c": "typedef int kernel;\n" + ELSEWHERE.format("kernel make(void) { return 0; }\n") + loop(),
    }
    for name, text in texts.items():
        project.write(name, text)
    report = project.json("report")
    unread = {file["path"]: [each["name"] for each in file["unread"]] for file in report["files"] if file["unread"]}
    assert unread == {"made.cl": ["MAKE(...)"], "unused.cl": ["MAKE(...)"], "qualifier.cl": ["g"]}
    assert (report["coverage"]["kernels"], report["coverage"]["kernels_unread"]) == (8, 3)


def test_an_unread_kernel_or_pragma_fails_the_run_and_a_plain_loop_does_not(project):
    project.write("plain.c", ELSEWHERE.format(loop()))
    assert project.run().returncode == 0
    project.write("kernel.cl", ELSEWHERE.format(KERNEL.format("f") + KERNEL.format("g")))
    project.write("pragma.c", ELSEWHERE.format("void f(int n) {\n#pragma omp parallel for\nfor (;;) {} }\n"))
    found = [(each["path"], each["line"], each["message"].partition(":")[0]) for each in project.findings()]
    assert found == [
        ("kernel.cl", 2, "kernel `f` and 1 other kernel were not read"),
        ("pragma.c", 3, "`omp parallel for` was not read"),
    ]
    assert project.run().returncode == 1


def test_a_file_that_fails_counts_as_unread(project):
    project.write("deep.cl", KERNEL.format("f") + "int n = " + "(" * 300 + "1" + ")" * 300 + ";\n")
    assert counts(project) == (1, 1, 0, 0)
    assert len(project.findings()) == 1


def test_a_name_that_many_files_lack_is_one_finding_in_any_shard(project):
    for name in "abc":
        project.write(f"{name}.c", "void f(shape *s) {\n    for (;;) s->n = 0;\n}\n")
    (finding,) = project.findings()
    assert [each["path"] for each in finding["related"]] == ["b.c", "c.c"]
    shards = [each for index in "12" for each in project.findings("--shard", f"{index}/2")]
    assert list(map(json.dumps, shards)) == [json.dumps(finding)]
