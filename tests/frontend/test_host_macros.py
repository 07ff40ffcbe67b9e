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
