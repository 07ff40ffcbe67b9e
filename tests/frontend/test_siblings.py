"""The files that a host puts in front of a kernel file."""

import pytest

KERNEL = "kernel void k(global real *a) { *a = 0; }"


def read(project, source=KERNEL, name="src/kernels/main.cl"):
    function = project.function(source, name)
    return function.body.parameters[0].type.element.name, function.guesses


def test_they_are_put_in_an_order_that_compiles(project):
    project.write("src/z.opencl", 'R"(\ntypedef double base;\n)"')
    project.write("src/kernels/a.cl", "typedef base real;")
    assert read(project) == ("double", [])


def test_of_rivals_the_one_that_the_host_joins_is_a_guess(project):
    project.write("src/kernels/near.cl", "typedef char real;")
    project.write("src/far.cl", "typedef short real;")
    project.write("host/run.cpp", 'build({near_cl, other_cl});\nother_work();\nbuild({far_cl, load("main.cl")});')
    assert read(project) == ("short", ["`real` is taken from far.cl, one of several files"])


@pytest.mark.parametrize(
    ("host", "guesses"),
    [
        ('join("types.h", "main.cl");', []),
        (
            '#include "types.h"\nload("main.cl");',
            ["`real` is taken from types.h, which no host is seen to put in front"],
        ),
    ],
)
def test_a_header_is_a_guess_unless_the_host_joins_it(project, host, guesses):
    project.write("src/include/types.h", "typedef short real;")
    project.write("src/include/host.hpp", "#include <vector>\ntypedef char real;")
    project.write("src/run.cpp", host)
    assert read(project) == ("short", guesses)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("src/kernels/other.cl", "#define SIZE 4\nkernel void other(void) {}"),
        ("src/other/sizes.cl", "#define SIZE 4"),
        ("src/kernels/host.h", "#define SIZE 4"),
        ("src/kernels/other.cl", "int pick(int a, int b) { return a; }"),
        ("src/kernels/version.cl", "int pick(int a) { return a; }\nkernel void k(void) {}"),
    ],
)
def test_what_belongs_to_another_program_is_left(project, name, text):
    project.write(name, text)
    function = project.function("kernel void k(global int *a) { a[SIZE] = pick(1); }", "src/kernels/main.cl")
    assert ("(SYMBOL SIZE)" in project.show(function.body.block), function.guesses) == (
        True,
        ["`pick` is not declared"],
    )


@pytest.mark.parametrize("form", ["source_{}", "Sources::{}"])
def test_a_chain_of_distant_files_that_a_host_embeds_is_joined(project, form):
    links = 20  # more than there are parses
    for number in range(links):
        project.write(f"lib/types/t{number}.cl", f"typedef link{number + 1} {f'link{number}' if number else 'real'};")
    project.write(f"lib/types/t{links}.cl", f"typedef short link{links};")
    stems = [*(f"t{number}" for number in range(links + 1)), "main"]
    project.write("host/run.cpp", "out << " + " << ".join(map(form.format, stems)) + ";")
    assert read(project) == ("short", [])


def test_a_distant_file_that_no_host_joins_is_left(project):
    project.write("lib/types/common.cl", "typedef short real;")
    project.write("host/run.cpp", "int is_common = source_main;")
    assert read(project) == ("real", ["`real` is not declared"])


def test_a_local_variable_asks_for_no_other_file(project):
    project.write("src/kernels/a.cl", "typedef short real;\nreal twice(real p) { return 2 * p; }")
    project.write("src/kernels/b.cl", "constant int p[] = {1};\n#error not this one")
    project.write("run.py", 'build("a.cl", "b.cl", "main.cl")')
    assert read(project) == ("short", [])


def test_more_parameters_come_from_a_sibling_that_hides_them(project):
    project.write("src/kernels/a.cl", "#ifdef ON_DEVICE\n#define MORE , int count\n#endif\n")
    function = project.function("kernel void k(global int *a MORE) { *a = count; }", "src/kernels/main.cl")
    assert [each.name for each in function.body.parameters] == ["a", "count"]
