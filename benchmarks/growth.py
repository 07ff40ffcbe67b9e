"""What ten times the input costs: python benchmarks/growth.py [SHAPE...].

It may cost at most 15 times the CPU time and the memory, and all of the input must still be analysed.
"""

import json
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from measure import Usage, maplint

LIMIT = 15
LINES_A_FILE = 1000


def _function(number: int) -> str:
    """Ten lines. The constants differ, so that no answer can be used twice."""
    return f"""\
void f{number}(float *restrict a, const float *restrict b, int n, int m) {{
    for (int i = 0; i < n; i++) {{
        for (int j = 1; j < m; j++) {{
            float t = b[i * m + j + {number}];
            a[i * m + j] = t * {number} + {"a[i * m + j - 1]" if number % 50 == 0 else "1"};
        }}
    }}
}}


"""


def functions(size: int) -> dict[str, str]:
    return {"a.c": "".join(map(_function, range(size)))}


def statements(size: int) -> dict[str, str]:
    body = "".join(f"        a[{size} * i + {k}] = b[i + {k}] * {k} + a[{size} * i + {k}];\n" for k in range(size))
    head = "void f(float *restrict a, const float *restrict b, int n) {\n    for (int i = 0; i < n; i++) {\n"
    return {"a.c": head + body + "    }\n}\n"}


def barriers(size: int) -> dict[str, str]:
    steps = ["t[l] = x;", "x += t[(l + {}) % 64];"]
    body = "".join(f"    {steps[k % 2].format(k)}\n    barrier(CLK_LOCAL_MEM_FENCE);\n" for k in range(size))
    head = "kernel __attribute__((reqd_work_group_size(64, 1, 1))) void k(global float *a) {\n    local float t[64];\n"
    start = "    int l = get_local_id(0);\n    float x = a[get_global_id(0)];\n"
    return {"a.cl": head + start + body + "    a[get_global_id(0)] = x;\n}\n"}


def loops(size: int) -> dict[str, str]:
    """Each nest has a fix, which is weighed against all the others."""
    nest = "    for (i = 0; i < n; i++)\n        for (j = 0; j < m; j++)\n            a[j * n + i] += {};\n"
    head = "void f(float *a, int n, int m) {\n    int i, j;\n"
    return {"a.c": head + "".join(map(nest.format, range(size))) + "}\n"}


def callees(size: int) -> dict[str, str]:
    callee = "static void f{0}(float *a, int n) {{ for (int i = 1; i < n; i++) a[i] += a[i - 1] * {0}; }}\n"
    calls = "".join(f"    f{k}(data, 900);\n" for k in range(size))
    return {"a.c": "".join(map(callee.format, range(size))) + f"float data[999];\nint main(void) {{\n{calls}}}\n"}


def regions(size: int) -> dict[str, str]:
    region = "#pragma omp parallel\n{{\na[omp_get_thread_num()] = b[{0}];\n#pragma omp barrier\n"
    region += "#pragma omp single\nb[{0}] = a[0];\n}}\n"
    head = "int omp_get_thread_num(void);\nvoid f(float *a, float *b) {\n"
    return {"a.c": head + "".join(map(region.format, range(size))) + "}\n"}


def summaries(size: int) -> dict[str, str]:
    caller = "void g{0}(float *, int);\nvoid f{0}(float *a, int n) {{\n#pragma omp parallel for\n"
    caller += "for (int i = 0; i < n; i++) g{0}(a, i);\n}}\n"
    callee = "void g{0}(float *a, int i) {{ a[i] = {0}; }}\n"
    return {f"{name}{k}.c": text.format(k) for k in range(size) for name, text in (("f", caller), ("g", callee))}


def variants(size: int) -> dict[str, str]:
    kernel = "#ifdef OP_{0}\nkernel void k{0}(global float *a) {{ a[get_global_id(0)] = {0}; }}\n#endif\n"
    return {"a.cl": "".join(map(kernel.format, range(size)))}


def headers(size: int) -> dict[str, str]:
    """A library of headers, and one source that includes them all."""
    files = {f"h{k}.h": _function(k) for k in range(size)}
    return {**files, "a.c": "".join(f'#include "{name}"\n' for name in files)}


def tree(lines: int) -> dict[str, str]:
    """Like a real tree, it is mostly code without loops: each file has ten functions with a nest."""
    plain = "int g{0}(int x, int y) {{\n    if (x > y)\n        return x - {0};\n    return y;\n}}\n"
    rest = "".join(map(plain.format, range((LINES_A_FILE - 100) // 5)))
    return {
        f"d{n // 50}/f{n}.c": "".join(map(_function, range(10 * n, 10 * n + 10))) + rest
        for n in range(lines // LINES_A_FILE)
    }


_SIZES = {200: (functions, statements, barriers), 100: (loops, callees, regions, summaries, variants, headers)}
SHAPES = {make.__name__: (make, size) for size, makers in {**_SIZES, 100_000: (tree,)}.items() for make in makers}


def cost(make: Callable[[int], dict[str, str]], size: int) -> Usage:
    with tempfile.TemporaryDirectory() as scratch:
        for name, text in make(size).items():
            Path(scratch, name).parent.mkdir(exist_ok=True)
            Path(scratch, name).write_text(text)
        usage = maplint(["--no-cache", "--jobs", "1", "--format", "json", "--output", "out.json"], Path(scratch))
        findings = json.loads(Path(scratch, "out.json").read_text())["findings"]
    if left_out := [each["message"] for each in findings if each["rule"] == "incomplete-analysis"]:
        sys.exit(f"{make.__name__}, {size}: {left_out[0]}")
    return usage


def main() -> int:
    if not set(sys.argv[1:]) <= set(SHAPES):
        sys.exit(f"the shapes are {', '.join(SHAPES)}")
    worst = 0.0
    for name in sys.argv[1:] or SHAPES:
        make, size = SHAPES[name]
        small, large = cost(make, size), cost(make, 10 * size)
        time, memory = large.cpu / small.cpu, large.megabytes / small.megabytes
        worst = max(worst, time, memory)
        print(
            f"{name:<11}{size:>8,} to {10 * size:>9,}: {small.cpu:6.2f} s to {large.cpu:6.2f} s ({time:4.1f}x), "
            f"{small.megabytes:4.0f} MB to {large.megabytes:4.0f} MB ({memory:3.1f}x)"
        )
    return int(worst > LIMIT)


if __name__ == "__main__":
    sys.exit(main())
