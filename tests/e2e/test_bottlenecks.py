"""What the report says that a loop is bound by."""

BOUNDS = {
    "y[k * w + i] += s * x[j * w + i];": "loads and stores",
    "y[i] = ((x[i] * s + 1) * s * x[i] + 2) * x[i] * x[i] * x[i] * x[i] * x[i] + s;": "arithmetic",
    "y[i] = s / x[i];": "divisions and roots",
    "y[i] = expf(x[i]);": "maths functions",
    "y[i] = other(x[i]);": "calls",
    "y[i + 1] = y[i] * s;": "latency",
    "y[i] = x[4096 * i];": "cache misses",
}


def test_each_kind_of_bound(project):
    head = "void f{}(float *restrict y, float *x, float s, int j, int k, int w) {{ for (int i = 0; i < w; i++) {} }}\n"
    project.write("m.c", "#include <math.h>\nfloat other(float);\n" + "".join(map(head.format, range(9), BOUNDS)))
    functions = project.json("report")["files"][0]["functions"]
    assert [each["loops"][0]["bound"] for each in functions] == list(BOUNDS.values())
