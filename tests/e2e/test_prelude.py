"""The `prelude` setting, and the cache of files whose prelude is found."""

KERNEL = "kernel void k(global float *g) { g[get_global_id(0) * STEP] = 0; }\n"
SELECT = "uncoalesced-access,incomplete-analysis"


def test_a_stated_prelude_is_used_and_its_findings_come_once(project):
    project.write("rival.cl", "#define STEP 1\n")
    project.write("parts/steps.opencl", 'R"(\n#define STEP 512\ntypedef struct { T x; } pair;\n)"\n')
    project.write("parts/shared.cl", "void f(pair p) { for (;;) p.x++; }\n" + KERNEL.replace(" k(", " shared("))
    for name in ("a.cl", "b.cl"):
        project.write(name, KERNEL)
    project.write("host.c", "void f(int *a) { for (;;) *a = 0; }\n")
    project.write("maplint.toml", '[[overrides]]\npaths = ["*"]\nprelude = ["parts/steps.opencl", "parts/shared.cl"]')
    assert project.places(select=SELECT) == ["a.cl:1", "b.cl:1", "parts/shared.cl:2"]


def test_a_missing_prelude_is_an_error(project):
    project.write("a.cl", KERNEL)
    project.write("maplint.toml", '[[overrides]]\npaths = ["a.cl"]\nprelude = ["common.cl"]')
    done = project.run("check")
    assert (done.returncode, "prelude: there is no file `common.cl`" in done.stderr) == (2, True)


def test_the_cache_notices_when_the_choice_changes(project):
    project.write("a.cl", KERNEL)
    project.write("dense.cl", "#define STEP 1\n")
    project.write("wide.h", "#define STEP 512\n")
    assert project.places("a.cl", select=SELECT) == []
    project.write("run.py", 'source = read("wide.h") + read("a.cl")\n')
    assert project.places("a.cl", select=SELECT) == ["a.cl:1"]
