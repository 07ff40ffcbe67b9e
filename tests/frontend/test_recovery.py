import pytest

from maplint.datatypes import Extent, Sort
from maplint.frontend.syntax import Kind

USER = '#include "real.h"\nvoid f(real *a) { for (;;) *a = 0; }'


def element(function):
    return function.body.parameters[0].type.element


def test_the_only_header_of_a_name_is_no_guess(project):
    project.write("include/real.h", '#include "deep/width.h"\ntypedef WIDE real;')
    path = project.write("other/deep/width.h", "#define WIDE double")
    unit = project.open(USER, "src/main.c")
    assert (element(unit.functions[0]).name, unit.functions[0].guesses) == ("double", [])
    assert path in unit.inputs
    assert unit.probes == ["real.h", "width.h"]


def test_among_several_headers_the_nearest_is_a_guess_for_those_who_use_it(project):
    project.write("one/include/real.h", "typedef float real;\n#define STEP 2")
    project.write("two/include/real.h", "typedef double real;")
    source = USER + "void g(int *a) { for (;;) a += STEP; } void h(void) { for (;;); }"
    by_type, by_macro, unaffected = project.open(source, "one/src/main.c").functions
    assert element(by_type).name == "float"
    assert by_type.guesses == by_macro.guesses == ["`real.h` is one of several headers of that name"]
    assert unaffected.guesses == []


def test_a_header_of_the_system_is_not_displaced(project):
    project.write("compat/stddef.h", "typedef char size_t;")
    function = project.function("#include <stddef.h>\nvoid f(size_t *a) { for (;;); }")
    assert element(function).size > 1


def test_a_header_that_a_macro_names_is_found(project):
    project.write("include/real.h", "typedef float real;")
    function = project.function(USER.replace('#include "real.h"', '#define NAME "real.h"\n#include NAME'))
    assert element(function).name == "float"


def test_a_machine_without_a_c_library_has_its_loops_read(project):
    source = """#include <assert.h>
        #include <inttypes.h>
        #include <math.h>
        #include <stdio.h>
        #include <stdlib.h>
        void f(uint8_t *a, size_t n) {
            float *b = malloc(n);
            assert(b != NULL);
            while (n--) fprintf(stderr, "%f", a[n] * sqrt(M_PI));
        }"""
    function = project.function(source, flags=[f"--sysroot={project.scratch}"])
    assert (element(function).name, function.guesses) == ("unsigned char", [])


def test_a_header_alone_gets_the_standard_types(project):
    function = project.function("static void f(uint16_t *a, size_t n) { while (n--) a[n] = true; }", "part.h")
    assert (element(function).name, function.guesses) == ("unsigned short", [])


def test_a_kernel_gets_the_siblings_that_define_its_functions(project):
    project.write("base.cl", "int one(void) { return 1; }")
    project.write("more/twice.cl", "int twice(int x) { for (;;) return x + x * one(); }")
    unit = project.open("kernel void k(global int *a) { *a = twice(*a); }", "main.cl")
    (kernel,) = unit.functions
    (call,) = project.nodes(kernel.body.block, Kind.CALL)
    assert (call.value.body.loops, kernel.guesses, unit.probes) == (1, [], ["*.c", "*.cl"])


def test_a_constant_from_the_host_is_a_symbol_and_is_never_folded(project):
    body = "local float t[4][BINS + 1]; const int half_ = BINS / 2; t[1][half_]; sizeof(t); sizeof(**t); NEXT;"
    head = "kernel void k(void)"
    bound, tile, _, load, *rest = project.statements(body, head, "enum { LAST = BINS, NEXT };", "main.cl")
    assert project.show(bound) == "(BOUND (BINARY + (SYMBOL BINS) 1))"
    assert (tile.value.type.count, tile.value.type.size, tile.value.type.element.count) == (4, None, bound.value)
    assert project.show(load) == "(INDEX (INDEX t 1) half_)"
    assert [node.kind for node in rest] == [Kind.SIZE, Kind.INTEGER, Kind.UNKNOWN]


def test_a_symbol_leaves_a_layout_unknown_from_there_on(project):
    before = "struct s { int first; float t[BINS]; int last; } *p; float table[BINS];"
    *bounds, first, array, last, table = project.statements("p->first; p->t; p->last; table;", before=before)
    assert (first.value.offset, first.value.record.size, last.value.offset) == (0, None, None)
    assert isinstance(array.type.count, Extent)
    assert {bound.value for bound in bounds} == {array.type.count, table.type.count}


def test_symbols_can_label_cases(project):
    (switch,) = project.statements("switch (i) { case ON: case OFF: case 1:; }")
    assert [case.value for case in project.nodes(switch, Kind.CASE)] == [(None, None), (None, None), (1, 1)]


def test_an_unknown_type_is_opaque_and_a_guess(project):
    function = project.function("EXPORT void f(real *a) { for (;;) { real *p = a; *p = (real)1; } }")
    assert (element(function).sort, element(function).size) == (Sort.OTHER, None)
    assert "`real` is not declared" in function.guesses


def test_an_unknown_function_of_a_kernel_fits_its_use(project):
    function = project.function("kernel void k(global float *a) { *a = split(*a).z; }", "main.cl")
    (call,) = project.nodes(function.body.block, Kind.CALL)
    assert (call.type.name, call.value.system, function.guesses) == ("float4", False, ["`split` is not declared"])


@pytest.mark.parametrize(
    ("opening", "guessed"),
    [
        ("#if WIDE", True),
        ("#ifdef WIDE", False),
        ('#include "config.h"\n#ifdef WIDE', True),
        ('#include "config.h"\n#define WIDE\n#ifdef WIDE', False),
    ],
)
def test_a_branch_on_a_name_that_may_be_missing_is_a_guess(project, opening, guessed):
    source = f"""{opening}
        #define STEP 2
        #else
        #define STEP 1
        #endif
        #define NEXT(p) p += STEP
        void f(int *a) {{ for (;;) NEXT(a); }}
        void g(int *a) {{ for (;;) a++; }}"""
    assert [bool(function.guesses) for function in project.open(source).functions] == [guessed, False]


def test_a_name_that_macros_paste_together_is_a_guessed_constant(project):
    text = "#define STATUS(name) STATUS_PREFIX##name\nint f(int n) { while (n--); return STATUS(Odd); }"
    assert project.function(text).guesses == ["`STATUS_PREFIXOdd` is not defined"]
