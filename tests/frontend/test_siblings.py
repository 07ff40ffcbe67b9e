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
