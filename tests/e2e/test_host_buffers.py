"""A kernel's subscripts against the buffers that its host passes."""

import pytest

HOST = """import pyopencl as cl
p = cl.Program(ctx, open("fill.cl").read()).build()
b = cl.Buffer(ctx, cl.mem_flags.READ_WRITE, 4000)
p.fill(q, (%d,), %s, b, np.int32(1000), cl.LocalMemory(128))
"""


@pytest.mark.parametrize(
    ("body", "whole", "local", "said"),
    [
        ("v[i] = 0;", 1024, (32,), "which has 1000 elements: work-item 1000 writes `v[1000]`"),
        ("v[i] = 0;", 1024, None, "work-item 1000 writes `v[1000]`"),
        ("v[i] = 0;", 1000, None, None),
        ("if (i < n) v[i] = 0;", 1024, (32,), None),
        ("if (i <= n) v[i] = 0;", 1024, (32,), "`v[1000]`"),
        ("v[i - 1] = 0;", 1000, None, "before the start of `v`"),
        ("tile[get_local_id(0)] = 0;", 1024, (64,), "which has 32 elements"),
        ("tile[get_local_id(0)] = 0;", 1024, (32,), None),
    ],
)
def test_an_overrun_cites_its_launch(project, body, whole, local, said):
    head = "__kernel void fill(__global int *v, int n, __local int *tile)"
    project.write("fill.cl", f"{head} {{ int i = get_global_id(0); {body} }}\n")
    project.write("main.py", HOST % (whole, local))
    found = project.findings(select="out-of-bounds")
    assert [each["severity"] for each in found] == ["error"] * bool(said)
    assert all(said in each["message"] and each["related"][0]["path"] == "main.py" for each in found)
