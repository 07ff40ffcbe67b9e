import pytest

from maplint.datatypes import Space
from maplint.frontend.syntax import Kind, Storage

HEAD = "kernel void k(global float4 *p, local float *l, constant int *c, float4 v, int i)"
MACROS = "#define X(v) v.x\n#define TURN(v) v = v.wzyx + v\n"


def statements(project, body):
    return project.statements(body, HEAD, MACROS, "main.cl")


@pytest.mark.parametrize(
    ("source", "tree"),
    [
        ("v.zx;", "(SWIZZLE (2, 0) v)"),
        ("p->s3;", "(SWIZZLE (3,) (DEREFERENCE p))"),
        ("p[i].hi.odd;", "(SWIZZLE (1,) (SWIZZLE (2, 3) (INDEX p i)))"),
        ("v = v.wzyx;", "(ASSIGN v (SWIZZLE (3, 2, 1, 0) v))"),
        ("X(v);", "(SWIZZLE (0,) v)"),
        ("TURN(v);", "(ASSIGN v (BINARY + (SWIZZLE (3, 2, 1, 0) v) v))"),
        ("v * *l;", "(BINARY * v (CAST float4 (DEREFERENCE l)))"),
        ("(float4)(v.xy, *l, i);", "(LIST (0, 8, 12) (SWIZZLE (0, 1) v) (DEREFERENCE l) (CAST float i))"),
        ("as_float(i);", "(UNKNOWN i)"),
        ("as_int4(v);", "(UNKNOWN v)"),
        ("CLK_LOCAL_MEM_FENCE;", "1"),
        ("__OPENCL_VERSION__;", "120"),
        ("work_group_reduce_add(i);", "(CALL work_group_reduce_add i)"),
        ("int (^b)(void) = ^{ for (int j;;); return i; };", "(DECLARE b (EFFECT block))"),
        ("int pipe = i;", "(DECLARE pipe i)"),
    ],
)
def test_a_construct_becomes_its_tree(project, source, tree):
    assert [project.show(node) for node in statements(project, source)] == [tree]


def test_lvalues_know_their_space(project):
    tile, mine, *loads = statements(project, "local int t[4][4]; int m[4]; p[i].x; *l; c[i]; t[i][i]; m[i]; v.x;")
    spaces = [Space.GLOBAL, Space.LOCAL, Space.CONSTANT, Space.LOCAL, Space.PRIVATE, Space.PRIVATE]
    assert [load.type.space for load in loads] == spaces
    assert (tile.value.storage, mine.value.storage) == (Storage.STATIC, Storage.AUTOMATIC)


def test_builtins_belong_to_the_system(project):
    (call,) = statements(project, "get_global_id(0);")
    assert (call.kind, call.value.name, call.value.system, call.value.body) == (Kind.CALL, "get_global_id", True, None)


def test_attributes_keep_their_numbers_and_places(project):
    source = """#define W 16
__attribute__((reqd_work_group_size(W / 4, 1, FROM_HOST), num_simd_work_items(4))) kernel void k(void) {}"""
    function = project.function(source, "main.cl")
    assert function.kernel
    assert [(found.name, found.numbers, found.place[1:]) for found in function.attributes] == [
        ("reqd_work_group_size", (4, 1, None), (2, 16, 2, 57)),
        ("num_simd_work_items", (4,), (2, 59, 2, 81)),
    ]


@pytest.mark.parametrize(
    ("source", "opencl"),
    [
        ("void clear(global int *a) { for (int i = 0; i < 4; i++) a[i] = 0; }", True),
        ("/* a __kernel calls it */ void clear(int *global) { for (int i = 0; i < 4; i++) global[i] = 0; }", False),
    ],
)
def test_a_header_is_opencl_only_where_that_is_plain(project, source, opencl):
    unit = project.open(source, "helpers.h")
    assert (unit.dialect.opencl, [function.name for function in unit.functions]) == (opencl, ["clear"])


def test_a_kernel_pasted_with_no_break_spaces_is_read(project):
    source = "kernel void k(global int *a) { a[get_global_id(0)] = 0; }".replace(" ", "\N{NO-BREAK SPACE}")
    (store,) = project.nodes(project.function(source, "main.cl").body.block, Kind.INDEX)
    assert (store.text, store.place.column) == ("a[get_global_id(0)]", source.index("a[") + 1)
