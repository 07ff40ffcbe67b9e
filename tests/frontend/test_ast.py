import platform

import pytest

from maplint.datatypes import Extent, Sort
from maplint.frontend.syntax import Kind, Storage

BEFORE = """
#include <stdarg.h>
enum { THREE = 3, FOUR };
static const int SEVEN = 7;
struct s { int k; union { struct { short x, y; }; float f; }; unsigned b : 3, c : 9; int z[2]; } *p;
int g(int), (*through)(int);
double h(double);
char c;
va_list list;
#define FOREVER(first) for (first;;)
#define UNTIL(step) for (;; step)
"""


@pytest.mark.parametrize(
    ("source", "tree"),
    [
        ("(a)[(i)];", "(INDEX a i)"),
        ("2[a];", "(INDEX a 2)"),
        ("a[i] += n;", "(ASSIGN + (INDEX a i) (CAST float n))"),
        ("c + c;", "(BINARY + (CAST int c) (CAST int c))"),
        ("*a++ = -1.5f;", "(ASSIGN (DEREFERENCE (POSTFIX + a)) (UNARY - (REAL 1.5)))"),
        ("+--i;", "(PREFIX - i)"),
        ("i = FOUR + SEVEN;", "(ASSIGN i (BINARY + 4 7))"),
        ("&SEVEN;", "(ADDRESS SEVEN)"),
        ("sizeof a[i++];", "4"),
        ("sizeof(float[n]);", "(UNKNOWN n)"),
        ("0xffffffffffffffff;", str(2**64 - 1)),
        ("__builtin_offsetof(struct s, z);", "12"),
        ("p->y;", "(MEMBER y (MEMBER (MEMBER (DEREFERENCE p))))"),
        ("i ?: n;", "(CONDITIONAL i n)"),
        ("_Generic(i, int: g, default: h)(n);", "(CALL g n)"),
        ("_Generic(*a, int: 1, float: 2);", "2"),
        ("__builtin_choose_expr(0, i, n);", "n"),
        ("through(i);", "(CALL through i)"),
        ("(&g)(i);", "(CALL g i)"),
        ("char *bytes = a;", "(DECLARE bytes (CAST char * a))"),
        ("const float *same = a;", "(DECLARE same a)"),
        ("va_arg(list, int);", "(EFFECT va_arg list)"),
        ("__atomic_exchange_n(&i, n, 5);", "(CALL __atomic_exchange_n (ADDRESS i) n 5)"),
        ('asm("" : "=r"(i) : "r"(n));', "(EFFECT asm i n)"),
        ("({ i; });", "(STATEMENTS (BLOCK i))"),
        ("(int[]){i, n};", "(LITERAL (LIST (0, 4) i n))"),
        ("struct s q = {1, .y = 2, .z = {4, 5}};", "(DECLARE q (LIST (0, 6, 12) 1 (CAST short 2) (LIST (0, 4) 4 5)))"),
        ("int w[2][2] = {1, 2, 3, [1][1] = 4};", "(DECLARE w (LIST (0, 4, 8, 12) 1 2 3 4))"),
        ("struct s q[2] = {[1].z[0] = 1, 2, [0].b = 3u};", "(DECLARE q (LIST (32, 36, None) 1 2 3))"),
        ("int w[9] = {[1 ... 3] = 1, 2};", "(DECLARE w (LIST (None, None) 1 2))"),
        ("if (i) n; else;", "(IF i n (EMPTY))"),
        ("for (; i;) break;", "(LOOP for (EMPTY) i (EMPTY) (BREAK))"),
        ("FOREVER(i = 0) continue;", "(LOOP for (ASSIGN i 0) (EMPTY) (EMPTY) (CONTINUE))"),
        ("UNTIL(i = 0) return;", "(LOOP for (EMPTY) (EMPTY) (ASSIGN i 0) (RETURN))"),
        ("for (int j, k;;);", "(LOOP for (BLOCK (DECLARE j) (DECLARE k)) (EMPTY) (EMPTY) (EMPTY))"),
        ("do i; while (n);", "(LOOP do (EMPTY) n (EMPTY) i)"),
        ("switch (i) case 1 ... FOUR: default: n;", "(SWITCH i (BLOCK (CASE (1, 4)) (CASE) n))"),
        ("if (i) again: goto again;", "(IF i (BLOCK (LABEL again) (GOTO again)) (EMPTY))"),
    ],
)
def test_a_construct_becomes_its_tree(project, source, tree):
    assert [project.show(node) for node in project.statements(source, before=BEFORE)] == [tree]


def test_an_old_style_definition_has_its_parameters(project):
    function = project.function("f(a, n) float a[]; { while (n--) a[n] = unknown(n); }")
    assert [(parameter.name, parameter.type.name) for parameter in function.body.parameters] == [
        ("a", "float *"),
        ("n", "int"),
    ]


def test_restrict_is_read_from_brackets_too(project):
    head = "int n, float a[restrict], float b[], float *restrict c, float d[restrict n][n], float *restrict e[]"
    parameters = project.function(f"void f({head}) {{ for (;;); }}").body.parameters
    assert [parameter.type.restrict for parameter in parameters] == [False, True, False, True, True, False]


def test_a_variable_length_keeps_its_identity(project):
    head = "void f(int n, int m, const double v[n][m + 1])"
    inner, outer, row, size = project.statements("(v + 1)[2]; sizeof v[0];", head)
    assert [project.show(bound) for bound in (inner, outer)] == ["(BOUND (BINARY + m 1))", "(BOUND n)"]
    assert isinstance(inner.value, Extent)
    assert row.type.count is inner.value is size.value.count
    assert row.type.element.const


def test_a_cast_and_a_typedef_bring_their_own_lengths(project):
    bound, declaration, cast = project.statements("typedef float row[n]; row r; (float (*)[i])a;")
    assert declaration.value.type.count is bound.value
    assert project.show(cast) == "(BOUND i (CAST float[] * a))"
    assert cast.type.element.count is cast.value


def test_adjacent_bit_fields_share_one_location(project):
    fields = [node.value for node in project.statements("p->b; p->c; p->z;", before=BEFORE)]
    assert [(field.offset, field.size, field.bit_field, field.last) for field in fields] == [
        (8, 2, True, False),
        (8, 2, True, False),
        (12, 8, False, True),
    ]


def test_addresses_are_taken_of_objects_and_not_of_the_pointers_to_them(project):
    source = "int w[2], x, y; struct s q, *r; &w[1]; &x; y; &q.z[0]; &r->k; &r[1];"
    declared = [node.value for node in project.statements(source, before=BEFORE) if node.kind is Kind.DECLARE]
    assert [variable.name for variable in declared if variable.address_taken] == ["w", "x", "q"]


def test_all_declarations_of_a_variable_are_one_object(project):
    before = "extern float t[]; float t[8] __attribute__((aligned(4 * 8))); __thread int mine;"
    first, block, mine = project.statements("t; { extern float t[]; t; } mine;", before=before)
    assert first.value is block.children[1].value
    assert (first.value.storage, first.value.type.count, first.value.alignment) == (Storage.STATIC, 8, 32)
    assert mine.value.per_thread


def test_a_typedef_keeps_its_attributes(project):
    before = "typedef float wide __attribute__((aligned(32), may_alias)); typedef wide again; volatile again *w;"
    (load,) = project.statements("*w;", before=before)
    assert (load.type.sort, load.type.alignment, load.type.may_alias, load.type.volatile) == (
        Sort.FLOAT,
        32,
        True,
        True,
    )


def test_local_labels_of_one_name_are_told_apart(project):
    before = "#define SKIP ({ __label__ out; goto out; out:; })"
    first, second = project.statements("SKIP; SKIP;", before=before)
    names = [[node.value for node in project.nodes(use, Kind.GOTO, Kind.LABEL)] for use in (first, second)]
    assert names[0][0] == names[0][1] != names[1][0] == names[1][1]


def test_a_callee_says_where_it_comes_from(project):
    before = """#include <math.h>
        #include <omp.h>
        #include <arm_neon.h>
        int mine(int) __attribute__((const));
        _Noreturn void stop(void);
        static int twice(int x) { return 2 * x; }"""
    calls = "sqrt(1.0); omp_get_thread_num(); vld1q_f32(a); implicit(); mine(1); stop(); twice(1);"
    callees = [node.value for node in project.statements(calls, before=before)]
    assert [callee.system for callee in callees] == [True] * 4 + [False] * 3
    assert [[attribute.name for attribute in callee.attributes] for callee in callees[4:]] == [
        ["const"],
        ["noreturn"],
        [],
    ]
    assert project.show(callees[-1].body.block) == "(BLOCK (RETURN (BINARY * 2 x)))"


@pytest.mark.skipif(platform.machine() != "x86_64", reason="clang's own headers serve only their own processor")
def test_x86_intrinsics_need_no_flag(project):
    (store,) = project.statements("_mm256_store_ps(a, _mm256_set1_ps(*a));", before="#include <immintrin.h>")
    assert (store.value.name, store.value.system, store.children[1].type.size) == ("_mm256_store_ps", True, 32)


def test_only_real_loops_count(project):
    unit = project.open(
        """#define ONCE(x) do { x; } while (0)
        #define EACH(i) for (int i = 0; i < 4; i++)
        #define DEFINE(name) void name(int *a) { EACH(i) a[i] = 0; }
        #define DROP(x)
        void once(int *a) { ONCE(*a = 0); }
        void dropped(void) { DROP(for (;;)); }
        void each(int *a) { ONCE(EACH(i) a[i] = 0); }
        DEFINE(made)"""
    )
    assert [(function.name, function.body.loops) for function in unit.functions] == [("each", 1), ("made", 1)]


def test_an_address_has_the_size_of_the_targets_pointers(project):
    function = project.function("void g(); void f(void) { int x; for (;;) g(&x); }", flags=["--target=i686-linux-gnu"])
    assert [each.type.size for each in project.nodes(function.body.block, Kind.ADDRESS)] == [4]


def test_an_argument_list_that_is_a_pointer_is_not_taken_for_a_load(project):
    text = "void f(__builtin_va_list list, int *a) { for (;;) *a = __builtin_va_arg(list, int); }"
    function = project.function(text, flags=["--target=i686-linux-gnu"])
    assert [project.show(each) for each in project.nodes(function.body.block, Kind.EFFECT)] == ["(EFFECT va_arg list)"]


def test_a_clause_sees_the_variables_before_a_label(project):
    body = "int count = n; again: {\n#pragma omp parallel num_threads(count)\n;} if (i) goto again;"
    declaration, _, block, _ = project.statements(body)
    assert block.children[0].value.clauses[0].expression.value is declaration.value
