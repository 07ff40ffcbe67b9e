"""Function summaries across the files of a run."""

import pytest

SUM = """void before(int), after(int);
long sum(const int *v, int n) {
    long t = 0;
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        before(i);
        t += v[i];
        after(i);
    }
    return t;
}
"""
LOCKS = """#include <omp.h>
static omp_lock_t lock;
void before(int i) { omp_set_lock(&lock); }
void after(int i) { omp_unset_lock(&lock); }
"""
NO_LOCKS = "void before(int i) {}\nvoid after(int i) {}\n"
LEVEL = """void level(double *t, int lo, int hi) {
#pragma omp parallel for
    for (int i = lo; i < hi; i++)
        t[i] = t[2 * i] + t[2 * i + 1];
}
"""
DECLARED = "void level(double *t, int lo, int hi);\n"
MAIN = '#include "level.h"\nint main(int n, char **v) { static double t[999]; level(t, n, %s); }\n'


def races(project, *arguments):
    return [each["severity"] for each in project.findings(*arguments, select="unsafe-parallel-loop")]


def test_a_callee_in_another_file_decides_and_an_edit_to_it_reaches_the_cache(project):
    project.write("sum.c", SUM)
    assert races(project) == ["warning"]
    for text, expected in ((LOCKS, []), (NO_LOCKS, ["error"]), (LOCKS, [])):
        project.write("sync.c", text)
        assert races(project) == races(project) == races(project, "--no-cache", "--jobs=1") == expected
    assert races(project, "sum.c") == ["warning"]


def test_a_summary_is_built_through_a_third_file(project):
    project.write("sum.c", SUM)
    project.write("wrap.c", "void in(int), out(int);\nvoid before(int i) { in(i); }\nvoid after(int i) { out(i); }\n")
    project.write("sync.c", LOCKS.replace("before", "in").replace("after", "out"))
    assert races(project) == []


@pytest.mark.parametrize(
    "others", [[LOCKS, NO_LOCKS], [NO_LOCKS.replace("void", "static void")], [NO_LOCKS.replace("{}", "{ 1 + ; }")]]
)
def test_duplicate_static_and_broken_definitions_are_unseen(project, others):
    project.write("sum.c", SUM)
    for number, text in enumerate(others):
        project.write(f"other{number}.c", text)
    assert races(project) == ["warning"]


def test_shards_agree_with_the_whole_run(project):
    project.write("sum.c", SUM)
    project.write("sync.c", NO_LOCKS)
    assert races(project, "--shard=1/2") + races(project, "--shard=2/2") == ["error"]


def test_an_update_in_another_file_races(project):
    project.write("a.c", SUM.replace("before(i);", "").replace("t += v[i];", ""))
    project.write("b.c", "static long calls;\nvoid after(int i) { calls++; }\n")
    assert races(project) == ["error"]
    project.write("b.c", "static _Atomic long calls;\nvoid after(int i) { calls++; }\n")
    assert races(project) == []


def test_callers_in_other_files_are_premises(project):
    project.write("level.c", LEVEL)
    project.write("level.h", DECLARED)
    project.write("tree.c", '#include "level.h"\nvoid tree(double *t, int n) { level(t, n, 2 * n); }\n')
    assert races(project, "level.c") == ["error"]
    assert races(project) == ["warning"]  # a library may have other callers
    project.write("main.c", MAIN % "n + n")
    assert races(project) == ["warning"]  # `main` does not call `tree`
    project.write("main.c", "void tree(double *, int);\n" + MAIN % "n + n); tree(t, n")
    assert races(project) == []
    assert races(project, "level.c", "main.c") == ["warning"]
    project.write("main.c", MAIN % "3 * n")
    assert races(project) == ["error"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("level.h", DECLARED + "#define WHOLE(t, n) level(t, 1, n)\n"),
        ("other.h", DECLARED + "static inline void whole(double *t, int n) { level(t, 1, n); }\n"),
        ("table.c", DECLARED + "void *table[] = {level};\n"),
    ],
)
def test_a_program_is_not_closed_if_a_call_could_hide(project, name, text):
    project.write("level.c", LEVEL)
    project.write("level.h", DECLARED)
    project.write("main.c", MAIN % "2 * n")
    project.write(name, text)
    assert races(project) == ["warning"]


def test_restrict_is_not_offered_against_a_caller_in_another_file(project):
    project.write("add.c", "void add(float *y, float *x, int n) { for (int i = 0; i < n; i++) y[i] = x[i] + 1; }\n")
    assert [bool(each["fix"]) for each in project.findings(select="possible-aliasing")] == [True]
    project.write("use.c", "void add(float *, float *, int);\nvoid use(float *a, int n) { add(a, a, n); }\n")
    assert [bool(each["fix"]) for each in project.findings(select="possible-aliasing")] == [False]


CALLER = """#include <omp.h>
void step(int *, int, int);
void run(int *p, int *q, int n) {
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        step(%s);
}
"""
CALLEE = "void step(int *p, int i, int n) { %s }\n"
NEXT = "iteration `i = 0` writes `p[1]`, and iteration `i = 1` reads it"
STEPS = [
    ("p[i + 1] = p[i];", "p, i, n", NEXT),
    ("p[i + 1] = p[i];", "p, 2 * i, n", None),
    ("p[i] = p[i + 1];", "p, i, n", "iteration `i = 0` reads `p[1]`, and iteration `i = 1` writes it"),
    ("p[i] *= 2;", "p, i, n", None),
    ("p[i] = n;", "p, i / 2, i", "iteration `i = 0` writes `p[0]`, and iteration `i = 1` writes it"),
    ("static int t[999]; t[i + 1] = t[i];", "p, i, n", NEXT.replace("p[", "t[")),
    # Tests of the arguments
    ("if (i + 1 >= n) return; p[i + 1] = p[i];", "p, i, n", NEXT),
    ("if (i == 0) p[0] += 1;", "p, i, n", None),
    ("if (i % 2) p[i] = p[i - 1];", "p, i, n", None),
    ("if (n) p[i + 1] = p[i];", "p, i, 1", NEXT),
    ("if (n) p[i + 1] = p[i];", "p, i, 0", None),
    # Stores that change nothing
    ("p[i] = n; p[i + 1] = n;", "p, i, n", None),
    ("p[i] = 0; p[i + 1] = 1;", "p, i, n", "writes `p[1]`, and iteration `i = 1` writes it"),
    ("p[i] = p[0];", "p, i, n", None),
    ("p[i] = p[0] + i * n;", "p, i, n", None),
    ("p[i] = p[0] + 1;", "p, i, n", "writes `p[0]`, and iteration `i = 1` reads it"),
    ("p[n] = 1;", "p, i, n", None),
    # Loops
    ("for (int j = 0; j < n; j++) p[i * n + j] += j;", "p, i, n", None),
    ("for (int j = 0; j < n; j++) p[(i + 1) * n + j] = p[i * n + j];", "p, i, n", "writes `p[64]`"),
    ("for (int j = 0; j < n; j++) p[j] = i;", "p, i, n", "writes `p[0]`"),
    ("for (int j = 0; j < n; j++) p[j] = i;", "p, i, 0", None),
    ("for (int j = 0; j < n; j++) p[j] = i;", "p + omp_get_thread_num() * n, i, n", None),
    ("for (int j = i; j < n; j++) p[j] *= 2;", "p, q[i], q[i + 1]", None),
    ('_Pragma("omp critical") p[i + 1] = p[i];', "p, i, n", None),
]


@pytest.mark.parametrize("apart", [False, True], ids=["inlined", "summarized"])
def test_a_summary_shows_the_races_that_inlining_does(project, apart):
    for number, (body, arguments, _) in enumerate(STEPS):
        callee, caller = ((each).replace("step", f"step{number}") for each in (CALLEE % body, CALLER % arguments))
        project.write(f"caller{number}.c", caller if apart else caller + callee)
        project.write(f"callee{number}.c", callee * apart)
    found = {each["path"]: each for each in project.findings(select="unsafe-parallel-loop,incomplete-analysis")}
    for number, (body, arguments, witness) in enumerate(STEPS):
        race = found.get(f"caller{number}.c")
        assert race["severity"] == "error" and witness in race["message"] if witness else not race, (body, arguments)


def test_offsets_add_up_through_a_callee_that_is_not_inlined(project):
    inner = "__attribute__((noinline)) static void copy(int *to, int k, int gap) { to[k + gap] = to[k] + 1; }\n"
    project.write("a.c", CALLER % "p, i, n")
    project.write("b.c", inner + CALLEE % "copy(p + i, i, 2);")
    assert [
        "writes `p[2]`, and iteration `i = 1` reads" in each["message"]
        for each in project.findings(select="unsafe-parallel-loop")
    ] == [True]
    project.write("b.c", inner + CALLEE % "copy(p + i, i, 1);")
    assert races(project) == []


def test_a_call_that_lacks_an_argument_shows_nothing(project):
    project.write("a.c", CALLER.replace("int *, int, int", "") % "p")
    project.write("b.c", CALLEE % "p[i + 1] = p[i];")
    assert races(project) == []


def test_no_clause_is_added_on_the_word_of_a_summary(project):
    project.write("a.c", CALLER.replace("int n) {", "int n) { int t;") % "&t, i, n), q[i] = (t")
    project.write("b.c", CALLEE % "*p = i;")
    assert [(each["severity"], each["fix"]) for each in project.findings(select="unsafe-parallel-loop")] == [
        ("error", None)
    ]
