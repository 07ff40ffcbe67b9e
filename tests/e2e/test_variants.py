"""Code behind macros: the variants that maplint chooses, and those that the settings list."""

import pytest

RULES = "unsafe-parallel-loop,divergent-barrier,incomplete-analysis"
LOOP = "for (int i = 1; i < n; i++) a[i] = a[i - 1];"
OMP = "#pragma omp parallel for"


def kernel(name, guard="get_local_id(0) < 3"):
    return (
        f"kernel void {name}(global int *p) {{ if ({guard}) barrier(CLK_LOCAL_MEM_FENCE); p[get_global_id(0)] = 1; }}"
    )


def function(pragma, before="", name="f"):
    return f"{before}\nvoid {name}(int n, int *a) {{\n{pragma}\n{LOOP}\n}}\n"


def under(test, text):
    return f"#{test}\n{text}\n#endif\n"


# Each file, with the variant of each of its findings.
CHOSEN = {
    "chain.cl": (
        f"#if PASS == 1\n{kernel('a')}\n#elif PASS == 2 && defined WIDE\n{kernel('b')}\n#else\n{kernel('c')}\n#endif\n",
        [["PASS=1"], ["PASS=2", "WIDE=2"], []],
    ),
    "merged.cl": (under("ifdef A", kernel("a")) + under("if B > 2", kernel("b")), [["A", "B=3"]] * 2),
    "same name.cl": (under("ifdef A", kernel("k")) + under("ifdef B", kernel("k")), [["A"], ["B"]]),
    "clash.cl": (
        under("ifdef A", "typedef int t;\n" + kernel("a", "get_local_id(0) < (t)3"))
        + under("ifdef B", "int t(void);\n" + kernel("b", "t() + get_local_id(0) < 3").replace("t() +", "0 * t() +")),
        [["A"], ["B"]],
    ),
    "derived.cl": (under("ifdef FAST", "#define LEVEL 2") + under("if LEVEL == 3 - 1", kernel("a")), [["LEVEL=2"]]),
    "error.cl": (under("ifdef A", under("ifndef B", "#error A needs B") + kernel("a")), [["A", "B"]]),
    "number.cl": (under("ifdef SIZE", kernel("a").replace("= 1", "= SIZE")), [["SIZE"]]),
    "once.cl": (kernel("a").replace("= 1", "= N") + "\n" + under("if N == 2", kernel("b")), [[], ["N=2"]]),
    "inner.cl": (kernel("a").replace("if (", "\n#ifdef SYNC\nif (").replace("p[g", "\n#endif\np[g"), [["SYNC"]]),
    "version.cl": (under("if __OPENCL_VERSION__ >= 200", kernel("a")), [["-cl-std=CL2.0"]]),
    "dead.cl": (under("if 0", kernel("a")) + under("if 0 && defined A", kernel("b")), []),
    "line.c": (function(under("ifdef THREADS", OMP)), [["THREADS"]]),
    "operator.c": (function(under("if THREADS", '_Pragma("omp parallel for")')), [["THREADS"]]),
    "macro.c": (
        function("FOR", '#ifdef THREADS\n#define FOR _Pragma("omp parallel for")\n#else\n#define FOR\n#endif'),
        [["THREADS"]],
    ),
    "rivals.c": (function(under("ifdef A", OMP) + under("ifdef B", "#pragma omp simd")), [["A"]]),
    "through a header.c": (function(under("ifdef HAS_THREADS", OMP), '#include "derives.h"'), [["HAS_THREADS=1"]]),
    "newer.c": (function(under("if _OPENMP >= 201811", OMP)), [["_OPENMP=201811"]]),
    "gcc.c": (function(under("if defined __GNUC__ && !defined __clang__", OMP)), [["-U__clang__"]]),
    "plainest use.c": (
        '#ifdef THREADS\n#define FOR _Pragma("omp parallel for")\n#else\n#define FOR\n#endif\n'
        + under("ifdef DEVICE", function("FOR", name="g").replace(LOOP, ";"))
        + function("FOR"),
        [["THREADS"]],
    ),
    "inline.h": (under("ifndef GUARD", "#define GUARD\n" + function(under("ifdef T", OMP), "static", "g")), [["T"]]),
    "includer.c": (function("", '#include "inline.h"'), []),
    "derives.h": (under("if defined THREADS && defined __linux__", "#define HAS_THREADS 1"), []),
}


def test_the_chosen_variants_reach_each_kernel_and_pragma(project):
    for name, (text, _) in CHOSEN.items():
        project.write(name, text)
    answer = project.json(f"--select={RULES}")
    found = {name: [] for name in CHOSEN}
    for each in sorted(answer["findings"], key=lambda each: each["line"]):
        assert each["rule"] != "incomplete-analysis", each
        assert ("this is in a build with `-" in each["message"]) == bool(each["variant"])
        assert each["severity"] == ("warning" if each["variant"] or "a guess" in each["message"] else "error")
        found[each["path"]].append(each["variant"])
    assert found == {name: variants for name, (_, variants) in CHOSEN.items()}
    assert answer["coverage"]["kernels_unread"] == answer["coverage"]["loops_unread"] == 0
    assert project.json(f"--select={RULES}") == answer  # from the cache


def test_what_no_variant_reads_is_reported_with_its_flags(project):
    chain = "".join(f"#elif K == {number}\n__kernel void k{number}(__global int *p) {{}}\n" for number in range(1, 34))
    project.write("many.cl", f"#if 0\n{chain}#endif\n")
    project.write("given.cl", f"#ifdef A\n__kernel void a(__global int *p) {{}}\n#else\n{kernel('b')}\n#endif\n")
    project.write("windows.c", function(under("ifdef _WIN32", OMP)))
    project.write("off.c", function(under("if THREADS", OMP), "#define THREADS 0"))
    found = {each["path"]: (each["severity"], each["help"]) for each in project.findings("-DA", select=RULES)}
    assert found["many.cl"][1].startswith("pass `-DK=33`") and found["given.cl"][1].startswith("pass `-UA`")
    assert found["windows.c"] == found["off.c"] and found["off.c"][0] == "note"


def test_a_variant_says_that_it_departs_from_the_database(project):
    project.write("a.c", function(under("ifdef THREADS", OMP)))
    project.write("b.c", under("ifndef __clang__", function(OMP)))
    project.database(("a.c", "gcc -DOTHER"), ("b.c", "gcc -DOTHER"))
    guessed, real = project.findings(select=RULES)
    assert real["message"].endswith("`-U__clang__`")
    assert guessed["message"].endswith("`-DTHREADS`, unlike the one that the flags describe")


def test_a_callee_in_another_file_is_read_in_the_same_variant(project):
    locked = under("ifdef THREADS", "#pragma omp atomic")
    project.write(
        "count.c", f"int total, misses;\nvoid count(void) {{\n{locked}total++;\n}}\nvoid miss(void) {{ misses++; }}"
    )
    loop = f"{under('ifdef THREADS', OMP)}for (int i = 0; i < 100; i++)"
    project.write("a.c", f"void count(void), miss(void);\nvoid f(void) {{\n{loop} count();\n{loop} miss();\n}}\n")
    for _ in range(2):
        assert project.places(select=RULES) == ["a.c:10"]


def test_a_fix_and_a_baseline_do_not_depend_on_the_flag(project):
    body = "int t;\n" + under("ifdef THREADS", OMP) + "for (int i = 0; i < n; i++) { t = a[i]; a[i] = t * t; }"
    path = project.write("a.c", f"void f(int n, int *a) {{\n{body}\n}}\n")
    project.run("--write-baseline=old.json")
    assert not project.findings("--baseline=old.json", "-DTHREADS", select=RULES)
    assert project.run("--fix", f"--select={RULES}").returncode == 0
    assert f"{OMP} private(t)\n#endif" in path.read_text()


def test_listed_variants_overrule_the_choice(project):
    stride = "__kernel void k(__global int *p) { p[get_global_id(0) * STEP] = 0; }"
    same = "__kernel void same(__global int *p) { p[get_global_id(0)] = 0; }"
    project.write("a.cl", f"{stride}\n{same}\n" + under("ifdef A", kernel("a")) + under("ifdef B", kernel("b")))
    project.write("maplint.toml", '[[overrides]]\npaths = ["a.cl"]\nvariants = [["STEP=1"], ["STEP=2", "A"]]')
    error, unread = project.findings(select=RULES)
    assert (error["severity"], error["variant"]) == ("error", ["STEP=2", "A"])
    assert unread["help"] == "add a variant with `-DB` to the setting `variants`"
    report = project.json("report")
    rows = [(each["name"], *each["variant"]) for each in report["files"][0]["functions"]]
    assert rows == [("k", "STEP=1"), ("k", "STEP=2", "A"), ("same", "STEP=1"), ("a", "STEP=2", "A")]
    assert (report["coverage"]["kernels"], report["coverage"]["kernels_unread"]) == (4, 1)
    assert project.json("--variants=")["coverage"]["kernels_unread"] == 2
    assert project.json("--variants=A; STEP=1 B")["coverage"]["kernels_unread"] == 0


@pytest.mark.parametrize(
    ("value", "complaint"),
    [('["A", "B"]', "a list of lists"), ('[["A B"]]', "not `A B`"), ("[[1]]", "a string"), ('[["-o"]]', "NAME=VALUE")],
)
def test_bad_variants(project, value, complaint):
    project.write("maplint.toml", f"variants = {value}")
    done = project.run()
    assert done.returncode == 2 and "variants" in done.stderr and complaint in done.stderr


def template(pragma):
    """A file that includes itself once for each type."""
    body = f"void NAME(int n, T *a) {{\n{pragma}\n{LOOP}\n}}"
    uses = "".join(
        f'#define INSTANCE\n#define T {each}\n#define NAME sum_{each}\n#include "a.c"\n' for each in ("int", "long")
    )
    return f"#ifdef INSTANCE\n{body}\n#undef INSTANCE\n#undef T\n#undef NAME\n#else\n{uses}#endif\n"


@pytest.mark.parametrize(
    ("pragma", "severity", "variant"),
    [(OMP, "error", []), (under("ifdef _OPENMP", OMP), "error", []), (under("ifdef MT", OMP), "warning", ["MT"])],
)
def test_a_file_that_includes_itself_is_read_as_it_instantiates_itself(project, pragma, severity, variant):
    project.write("a.c", template(pragma))
    found = project.findings(select=RULES)
    assert [(each["severity"], each.get("variant") or []) for each in found] == [(severity, variant)]
    assert "guess" not in found[0]["message"]


def test_a_pragma_of_one_instance_is_not_given_to_the_other(project):
    project.write("a.c", template(under("ifdef WIDE", OMP)).replace("#define T long", "#define WIDE\n#define T long"))
    assert [each["severity"] for each in project.findings(select=RULES)] == ["warning"]
