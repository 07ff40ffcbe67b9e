"""What ten times the input costs: python benchmarks/growth.py [functions|statements|barriers|tree ...].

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


def tree(lines: int) -> dict[str, str]:
    """Like a real tree, it is mostly code without loops: each file has ten functions with a nest."""
    plain = "int g{0}(int x, int y) {{\n    if (x > y)\n        return x - {0};\n    return y;\n}}\n"
    rest = "".join(map(plain.format, range((LINES_A_FILE - 100) // 5)))
    return {
        f"d{n // 50}/f{n}.c": "".join(map(_function, range(10 * n, 10 * n + 10))) + rest
        for n in range(lines // LINES_A_FILE)
    }


SHAPES = {"functions": (functions, 200), "statements": (statements, 200), "barriers": (barriers, 200)}
SHAPES["tree"] = (tree, 100_000)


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
        sys.exit(__doc__)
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
