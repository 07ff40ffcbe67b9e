"""A fix is safe only if it holds in the builds that were not linted. What no build can break stays safe."""

import pytest

import wants

ARRAYS = "double a[200][200], y[200];\n"
SUMS = "for (j = 0; j < n; j++) { s = 0; for (i = 0; i < n; i++) s += a[i][j]; y[j] = s; }"
TWICE = "for (int j = 1; j < n; j++) for (int i = 1; i < n; i++) { a[i][j] *= 2; %s }"
TRACE = '#ifdef DEBUG\n#define TRACE(x) printf("%g", (double)(x))\n#else\n#define TRACE(x)\n#endif\n'
REAL = "#ifdef SINGLE\ntypedef float real;\n#else\ntypedef double real;\n#endif\n"


def switched(name, one, other):
    return f"#ifdef OTHER\n#define {name} {other}\n#else\n#define {name} {one}\n#endif\n"


def nest(body, above=ARRAYS, first="int i, j; double s;", last=""):
    return f"#include <assert.h>\n#include <stdio.h>\n{above}\nvoid f(int n) {{\n{first}\n{body}\n{last}\n}}\n"


def parallel(body, above="", first="double t; long c = 0;", last="", pragma="parallel for"):
    loop = f"#pragma omp {pragma}\nfor (int i = 0; i < n; i++) {{\n{body}\n}}"
    return nest(loop, f"{ARRAYS}{above}", first, last)


def restricted(test):
    macro = f"#ifdef {test}\n#define ONLY\n#else\n#define ONLY restrict\n#endif\n"
    loops = "for (int j = 0; j < n; j++) for (int i = 0; i < n; i++) p[i][j] = q[i + 1][j + 1];"
    return f"{macro}void f(int n, double (*ONLY p)[200], double (*ONLY q)[200]) {{ {loops} }}\n"


COLUMNS = "for (j = 0; j < n; j++) for (i = 0; i < 200; i++) a[i][j] *= 2;"
PARALLEL = "#pragma omp parallel for private(i)\n"
ROWS = "for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) { s = a[i][j]; a[i][j] = s * s; }"
LAST = "t = y[i]; y[i] = t * t;"
NONE, SAFE = None, ""
# Each source, with its fix: none, a safe one, or words of what it assumes. All are linted with `-DNDEBUG`.
CASES = {
    "sum read in a dead branch": (nest(SUMS, last='#ifdef LOG\nprintf("%g", s);\n#endif'), NONE),
    "sum read by assert": (nest(SUMS, last="assert(s > 0);"), NONE),
    "sum read by an empty macro": (nest(SUMS, ARRAYS + TRACE, last="TRACE(s);"), NONE),
    "sum read in a macro's body": (nest(SUMS, ARRAYS + switched("SHOW", "", 'printf("%g", s)'), last="SHOW;"), NONE),
    "sum read under a constant test": (nest(SUMS, ARRAYS + "#define LOG 0", last="if (LOG) y[0] = s;"), NONE),
    "sum reset in this build only": (nest(SUMS, last="#ifndef KEEP\ns = 0;\n#endif\ny[0] = s;"), NONE),
    "sum read past a jump into a block": (nest(SUMS, last="goto in;\nif (n) { in: y[0] = s; }"), NONE),
    "sum set again before a dead read": (nest(SUMS, last="s = y[0];\n#ifdef LOG\ny[1] = s;\n#endif"), SAFE),
    "counter reused in a dead branch": (nest(SUMS, last="#ifdef LOG\nfor (i = 0; i < n; i++) y[i]++;\n#endif"), SAFE),
    "sum in the other branch only": (nest(f"#ifndef OLD\n{SUMS}\n#else\ny[0] = s;\n#endif"), SAFE),
    "assert before the nest": (nest(SUMS, first="int i, j; double s; assert(n > 0);"), SAFE),
    "sum wider than a switched type": (nest(SUMS, REAL + "real a[200][200], y[200];"), "type of `y[j]`"),
    "sum of a switched macro's type": (
        nest(SUMS, ARRAYS + switched("SUM", "double", "long double"), "int i, j; SUM s;"),
        "type of `y[j]`",
    ),
    "sum of a type with a default": (
        nest(SUMS, "#ifndef T\n#define T double\n#endif\nT a[200][200], y[200];"),
        "type of `y[j]`",
    ),
    "sum of the same switched type": (nest(SUMS, REAL + "real a[200][200], y[200];", "int i, j; real s;"), SAFE),
    "total that may be floating": (
        nest(TWICE % "c += 1;", ARRAYS + switched("T", "unsigned", "float"), "T c = 0;", "y[0] = c;"),
        "integers in every build",
    ),
    "total that is always an integer": (
        nest(TWICE % "c += 1;", ARRAYS + switched("T", "int", "long"), "T c = 0;", "y[0] = c;"),
        SAFE,
    ),
    "private counter that a build without OpenMP reads": (
        nest(f"#pragma omp parallel for private(i)\n{COLUMNS}", last="y[0] = i;"),
        NONE,
    ),
    "private counter that is set again": (
        nest(f"#pragma omp parallel for private(i)\n{COLUMNS}", last="for (i = 0; i < n; i++) y[i] = i;"),
        SAFE,
    ),
    "declaration after a statement": (
        nest("for (j = 0; j < n; j++) { s = y[j]; for (i = 0; i < n; i++) { double d = a[i][j]; a[i][j] = d / s; } }"),
        "declaration after a statement",
    ),
    "product that a compiler hoists": (nest(COLUMNS.replace("*= 2", "+= y[j] * y[j]")), "may fuse `y[j] * y[j]`"),
    "test in parentheses under a pragma": (nest(PARALLEL + COLUMNS.replace("i < 200", "(i < 200)")), NONE),
    "counter that wraps under a pragma": (
        nest(PARALLEL + COLUMNS.replace("i = 0; i < 200; i++", "unsigned k = 199; k < 200; k--").replace("[i]", "[k]")),
        NONE,
    ),
    "guard that another build makes always true": (
        nest(
            "for (T j = 0; j <= m; j++) for (T i = 0; i <= n; i++) a[i][j] *= 2;",
            ARRAYS + switched("T", "int", "unsigned") + "T m;",
            first="",
        ),
        "loop is empty",
    ),
    "sum of a local type": (nest(SUMS, first="typedef double real; int i, j; real s;"), NONE),
    "signed start of an unsigned counter": (
        nest("for (unsigned j = n; j > 0; j--) for (unsigned i = j; i < 200; i++) a[i][j] *= 2;", first=""),
        NONE,
    ),
    **{
        f"{header} under a pragma": (
            nest(PARALLEL + COLUMNS.replace("i = 0; i < 200; i++", header).replace("[i]", "[k]")),
            fix,
        )
        for header, fix in (
            ("unsigned k = 0; k < (long)n - 1; k++", NONE),
            ("unsigned k = 199; k > 0; k--", NONE),
            ("short k = 0; k < 200; k++", NONE),
            ("size_t k = 0; k < 200; k++", SAFE),
        )
    },
    "sum whose name a macro prints": (
        nest(SUMS.replace("y[j] = s;", "y[j] = s; SHOW(s);"), ARRAYS + "#define SHOW(x) y[j] += x + #x[0]"),
        NONE,
    ),
    "sum whose name is a member too": (
        nest(
            SUMS.replace("y[j] = s;", "y[j] = s; KEEP(s);"),
            ARRAYS + "struct { double s; } r[200];\n#define KEEP(x) r[j].x = x",
        ),
        NONE,
    ),
    "trace in the nest": (nest(TWICE % "TRACE(a[i][j]);", ARRAYS + TRACE), "`TRACE`"),
    "assert in the nest": (nest(TWICE % "assert(a[i - 1][j + 1] > 0);"), "`assert`"),
    "callee that traces": (nest(TWICE % "see(i);", f"{ARRAYS}{TRACE}static void see(int i) {{ TRACE(i); }}"), "`see`"),
    "callee with two definitions": (
        nest(TWICE % "see();", ARRAYS + '#ifdef X\nvoid see(void) { puts(""); }\n#else\nvoid see(void) {}\n#endif'),
        "`see`",
    ),
    "switched offset": (nest(TWICE % "a[i][j] += a[i - 1][j + D];", ARRAYS + switched("D", 0, 1)), "`D`"),
    "switched enumerator": (
        nest(TWICE % "a[i][j] += a[i - 1][j + E];", ARRAYS + switched("D", 0, 1) + "enum { E = D };"),
        "other builds",
    ),
    "switched subscript": (
        nest(TWICE % "a[i][j] += a[i - 1][AT(j)];", ARRAYS + switched("AT(k)", "(k)", "(200 - (k))")),
        "`AT`",
    ),
    "pointer chosen by the build": (
        nest(
            TWICE % "a[i][j] = from[i - 1][j + 1];",
            ARRAYS + "double b[200][200];",
            "#ifdef IN_PLACE\ndouble (*from)[200] = a;\n#else\ndouble (*from)[200] = b;\n#endif",
        ),
        "`#ifdef IN_PLACE`",
    ),
    "array chosen by a macro": (
        nest(TWICE % "a[i][j] = FROM[i - 1][j + 1];", ARRAYS + "double b[200][200];\n" + switched("FROM", "b", "a")),
        "`FROM`",
    ),
    "pitch and width with defaults": (
        nest(
            "for (int j = 0; j < W; j++) for (int i = 0; i < n; i++) p[i * P + j] += i;",
            "#ifndef P\n#define P 256\n#endif\n#ifndef W\n#define W 200\n#endif\ndouble *p;",
        ),
        "`P`",
    ),
    "size with a default": (
        nest(
            "for (int j = 0; j < N; j++) for (int i = 0; i < N; i++) p[i * N + j] += i;",
            "#ifndef N\n#define N 256\n#endif\nstatic double p[N * N];",
        ),
        SAFE,
    ),
    "switched maths function": (
        nest(
            TWICE % "a[i][j] = ROOT(a[i][j]);",
            f"#include <math.h>\n{ARRAYS}" + switched("ROOT(x)", "sqrt(x)", "sqrtf(x)"),
        ),
        SAFE,
    ),
    "order of errno": (
        nest(
            TWICE % "a[i][j] = log(a[i][j]);", f"#include <errno.h>\n#include <math.h>\n{ARRAYS}", last="y[0] = errno;"
        ),
        "`errno`",
    ),
    "triangle of a type that may be unsigned": (
        nest(
            "for (T j = 0; j < n; j++) for (T i = j; i < n; i++) a[i][j] *= 2;", ARRAYS + switched("T", "int", "size_t")
        ),
        "signed type",
    ),
    "counter of one build": (
        parallel("y[i] *= 2;\n#ifndef QUIET\nc++;\n#endif", first="#ifndef QUIET\nlong c = 0;\n#endif"),
        "every build declares `c`",
    ),
    "total that another build looks at": (parallel("c += i; TRACE(c);", TRACE, last="y[0] = c;"), "`TRACE`"),
    "total of a type that may be floating": (
        parallel("c += i;", switched("T", "long", "double"), "T c = 0;", "y[0] = c;"),
        "integer in every build",
    ),
    "total that may be thread-local": (
        parallel("c += i;", switched("LOCAL", "", "_Thread_local") + "LOCAL long c;", ""),
        "thread-local",
    ),
    "total that is thread-local": (parallel("c += i;", "_Thread_local long c;", "", pragma="simd"), NONE),
    "total beside a scan": (
        parallel(
            "s += i; c += i;\n#pragma omp scan inclusive(s)\ny[i] = s;",
            first="long c = 0, s = 0;",
            last="y[0] = c;",
            pragma="simd reduction(inscan, + : s)",
        ),
        NONE,
    ),
    "total that another build makes threadprivate": (
        parallel("c += i;", "long c;\n#ifdef TLS\n#pragma omp threadprivate(c)\n#endif", ""),
        "thread-local",
    ),
    "clauses from a switched macro": (
        parallel("c += i;", switched("MORE", "", "reduction(+ : c)"), last="y[0] = c;", pragma="parallel for MORE"),
        "`MORE`",
    ),
    "threads from a switched macro": (
        parallel("c += i;", switched("T", "2", "n"), last="y[0] = c;", pragma="parallel for num_threads(T)"),
        SAFE,
    ),
    "restrict that the user can switch off": (restricted("PLAIN"), "`ONLY` is not `restrict`"),
    "restrict that an old compiler lacks": (restricted("_MSC_VER"), SAFE),
    "last value under simd": (parallel(LAST, "", "double t = 0;", "y[0] = t;", "parallel for simd"), "never empty"),
    "last value under taskloop": (
        parallel(LAST, "", "double t = 0;", "y[0] = t;", "taskloop shared(t)"),
        "never empty",
    ),
    "last value of what may be unset": (parallel(LAST, "", "double t; if (n < 9) t = 0;", "y[0] = t;"), "never empty"),
    "last value under a dynamic schedule": (
        parallel(LAST, "", "double t = 0;", "y[0] = t;", "parallel for schedule(dynamic, 4)"),
        "steal work",
    ),
    "count under a dynamic schedule": (
        parallel("y[c++] = i;", last="y[0] = c;", pragma="parallel for schedule(dynamic)"),
        "steal work",
    ),
    "temporary that a task writes": (
        parallel("t = y[i];\n#pragma omp task\nt *= 2;\n#pragma omp taskwait\ny[i] = t;"),
        "no task in the loop",
    ),
    "sum of 128 bits": (parallel("c += i;", first="__int128 c = 0;", last="y[0] = c;"), "libatomic"),
    "last value under a static schedule": (
        parallel(LAST, "", "double t = 0;", "y[0] = t;", "parallel for schedule(static, 4)"),
        SAFE,
    ),
    "last value under collapse": (
        nest(f"#pragma omp parallel for collapse(2)\n{ROWS}", first="double s = 0;", last="y[0] = s;"),
        "never empty",
    ),
    "product under simd": (parallel("c *= i;", last="y[0] = c;", pragma="parallel for simd"), "clang can vectorize"),
    "total of a team that another build declares": (
        parallel(
            "c += i;",
            first="long c = 0;\n#ifdef OWN\n#pragma omp parallel private(c)\n#else\n#pragma omp parallel\n#endif\n{",
            last="}\ny[0] = c;",
            pragma="for",
        ),
        NONE,  # with `-DOWN`, a reduction of `c` would not compile
    ),
    "temporary that one build sets": (parallel("#ifndef X\nt = y[i];\n#endif\ny[i] = t * t;"), "`#ifndef X`"),
    "temporary that another build traces": (parallel("t = y[i]; TRACE(t); y[i] = t * t;", TRACE), SAFE),
}


@pytest.fixture(scope="module")
def findings():
    texts = {f"{name}.c": text for name, (text, _) in CASES.items()}
    return wants.ask("check", texts, "--select", "loop-interchange,unsafe-parallel-loop", "-DNDEBUG")


@pytest.mark.parametrize("name", CASES)
def test_a_fix_says_what_it_assumes_of_other_builds(findings, name):
    found, expected = findings[f"{name}.c"], CASES[name][1]
    (finding,) = [each for each in found if each["rule"] == "loop-interchange"] or found  # it may lose a value too
    if expected is NONE:
        assert not finding.get("fix")
    elif expected == SAFE:
        assert finding["fix"]["assumes"] == []
    else:
        assert expected in "; ".join(finding["fix"]["assumes"])


def test_a_header_of_one_build_makes_its_types_switchable():
    texts = {
        "single.h": "typedef float real;",
        "double.h": "typedef double real;",
        "f.c": nest(
            SUMS, '#ifdef S\n#include "single.h"\n#else\n#include "double.h"\n#endif\nreal a[200][200], y[200];'
        ),
    }
    assert wants.ask("check", texts)["f.c"][0]["fix"]["assumes"] == ["`s` has the type of `y[j]` in every build"]


def test_a_temporary_that_another_build_reads_afterwards_keeps_its_value():
    text = parallel("t = y[i]; y[i] = t * t;", first="double t = 0;", last="assert(t >= 0);")
    (finding,) = wants.ask("check", {"f.c": text}, "-DNDEBUG")["f.c"]
    assert (finding["fix"]["title"], finding["fix"]["assumes"]) == ("Add `firstprivate(t) lastprivate(t)`", [])


def test_a_loop_that_another_build_leaves_empty_keeps_the_value_from_before():
    text = parallel(LAST, "#ifndef LEN\n#define LEN 64\n#endif", "double t = 0;", "y[0] = t;").replace("< n", "< LEN")
    assert wants.ask("check", {"f.c": text})["f.c"][0]["fix"]["title"] == "Add `firstprivate(t) lastprivate(t)`"


def test_a_temporary_stays_private_among_jumps():
    text = parallel(LAST, first="double t; if (n) goto in; while (n > 9) { in: n /= 2; }")
    assert wants.ask("check", {"f.c": text})["f.c"][0]["fix"]["title"] == "Add `private(t)`"
