"""Names that an OpenCL host defines, and mistakes that look like them."""

import pytest

HEAD = "kernel void k(global float *a, int width)"


@pytest.mark.parametrize(
    ("body", "guesses"),
    [
        ("a[width * channels] = 0;", ["`channels` is not defined"]),
        ("a[width * CHANNELS] = 0;", []),
        ("a[widths] = 0;", ["`widths` is not defined"]),
        ("/* the host sets wdth */ a[wdth] = 0;", ["`wdth` is not defined"]),
        ("a[sizeof(srcT)] = 0; srcT x = 0, y = 1; a[1] = x + y;", ["`srcT` is not declared"]),
        ("*a = convertToWT(*a);", ["`convertToWT` is not declared"]),
    ],
)
def test_an_undeclared_name_is_a_macro_of_the_host(project, body, guesses):
    assert project.function(f"{HEAD} {{ {body} }}", "main.cl").guesses == guesses


@pytest.mark.parametrize(
    ("body", "help_"),
    [
        ("a[widht] = 0;", "write `width`"),
        ("int index = 0; a[indx] = 0;", "write `index`"),
        ("a[get_globl_id(0)] = 0;", "write `get_global_id`"),
        ("barier(CLK_LOCAL_MEM_FENCE);", "write `barrier`"),
        ("barrier(CLK_LOCAL_MEM_FENSE);", "write `CLK_LOCAL_MEM_FENCE`"),
        ("flaot x = 0;", "write `float`"),
        ("for (int i = 0, j = 0; i < 4; i++) {} a[j] = 0;", "define `j`"),
        ("total = 0;", "define `total`"),
    ],
)
def test_a_mistake_is_not_taken_for_a_macro(project, body, help_):
    (skipped,) = project.open(f"{HEAD} {{ {body} }}", "main.cl").skipped
    assert skipped.help.startswith(help_)


@pytest.mark.parametrize(
    "source",
    [
        "kernel void k(global T *a) { T4 v = vload4(0, a); v.w = mad(v.x, v.y, 0.5f); vstore4(v * 0.5f, 0, a); }",
        "kernel void k(global float4 *a, global T *b) { *a = convert_float4(*b) + as_float4(LOAD(b)) + exp(*b); }",
        "kernel void k(global float *a) { V v = (V)(0); *a = v.s7 + v[1] + pixel(a).z + weights[1]; }",
        "kernel void k(global float *a) { a[offset(1, 2)] = sqrt(count); a[hash(0) % 4] = 0; }",
        "kernel void k(global float *a, global int *n) { V v = 0; v.x = *n; int4 w = vload4(0, n); I i = w; }",
        "typedef T cell;\nkernel void k(global cell *a) { (*a).y = 0; }",
        "#define CELL T\nkernel void k(global float *a) { CELL x = *a; *a = x; }",
        "#define J(a, b) a##b\n#define CAT(a, b) J(a, b)\nkernel void k(global float *a) { CAT(vload, N)(0, a); }",
        "#define WIDE(t) t##4\nkernel void k(global float *a) { WIDE(real) x = *a; *a = x.z; }",
        "inline_ float f(void) { return 1; }\nkernel void k(in_memory float *a) { unrolled for (;;) *a = f(); }",
        "kernel void k(global float *RESTRICT a, global float *no_alias b) { *a = *b; }",
        "kernel void Named(sum, Dtype)(global Dtype *a) { *a = 0; }",
        "kernel group_size(64, 1, 1) void k(global float *a) { *a = 0; }",
        "group_size(64) kernel void k(global float *a) { *a = 0; }",
        "kernel void k(global float *a) { check_bounds(a) a[0] = 0; preamble(a) int i = 0; }",
        "kernel void k(SIZES read_only image2d_t image, global float *a) { *a = size_x; }",
        "kernel void k(global float *a MORE_PARAMETERS) { *a = fabs(*a MORE_ARGUMENTS); }",
        "kernel void k(global float *a, int n\n  MORE\n  EVEN_MORE) { a[n] = 0; }",
        "kernel void k(global float *a) { *a = fabs(a[1] OPERATOR a[2]); }",
        "kernel void k(global float *a) { int i;\n LOAD_DATA\n i = 0;\n SAVE\n SYNC;\n a[i] = 0;\n FINISH\n }",
        "typedef struct { float x;\n MEMBERS\n } pair;\nkernel void k(global pair *a) { a->x = 0; }",
        "#define SET(lane) v.lane = 0\nkernel void k(global V *a) { V v = (V)(0, 0, 0, 0); SET(z); *a = v; }",
        "kernel void k(global float *a) { V v = pixel(a); *a = pixel(a).x; v.w = v.z; }",
        "enum { MAKE };\nkernel void k(global float *a) { *a = MAKE(1, 2); }",
        "kernel void k(global float *a) { *a = fabs(load(a) MORE_ARGUMENTS); }",
        "#define CLEAR *to = 0\nkernel void k(global float *to MORE) { CLEAR; }",
        "kernel void k(global float *a, Layout of) { a[of.offset + of.strides[1]] = 0; }",
    ],
)
def test_a_stub_fits_its_uses(project, source):
    assert project.function(source, "main.cl").guesses


@pytest.mark.parametrize(
    "source",
    [
        "kernel void k(global int *a, int n) { *a = max(1 n); }",
        "kernel void k(global int *a) { *a = SIZE; *a = max(1 SIZE); }",
        "kernel void k(global int *a) { *a = 1\n STEP a[1] = 0; }",
    ],
)
def test_a_missing_comma_or_semicolon_is_no_placeholder(project, source):
    assert project.open(source, "main.cl").skipped


def test_branches_that_each_open_a_block_do_not_unbalance_a_body(project):
    first = "void f(global int *a) {\n#if ONE\nif (*a) {\n#else\nif (!*a) {\n#endif\nfor (;;) *a = 0; }\n}\n"
    assert not project.open(first + "kernel void k(global int *a MORE) { f(a); }", "main.cl").skipped


def test_a_head_in_a_dead_branch_does_not_make_the_kernels_name_a_macro(project):
    head = "kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void k(global int *a{})"
    unit = project.open(
        f"#ifdef A\n{head.format(', int b')}\n#else\n{head.format('')}\n#endif\n{{ *a = 0; }}", "main.cl"
    )
    assert ([each.name for each in unit.functions], list(unit.skipped)) == (["k"], [])
