"""Random subscripts in random nests and kernels, against enumeration."""

import random
import re
from itertools import product

import wants

CASES = 120
GUARDS = ["1", "1", "i != j", "i + j < 7", "i % 2 == 0", "j > 0", "i < 3 || j == 1", "i > 1 && j < 3"]


def evaluate(expression, **names):
    return eval(expression.replace("/", "//").replace("&&", "and").replace("||", "or"), names)


def subscript(rng):
    terms = [rng.choice(["i", "2 * i", "4 * i", "i / 2", "i % 3", "8 - i"]), rng.choice(["j", "0", "3 * j", "5 - j"])]
    return f"{' + '.join(terms)} + {rng.randint(-2, 1)}"


def case(rng, in_kernel):
    """Its source, the length of its array, and the element of each `(i, j)` that runs."""
    index, guard, count = subscript(rng), rng.choice(GUARDS), rng.choice([2, 4, 6, 8])
    start, end, step = rng.choice(["0", "1", "i"]), rng.choice(["4", "6", "i + 1", "8 - i"]), rng.choice([1, 1, 2, 3])
    made = {
        (i, j): evaluate(index, i=i, j=j)
        for i in range(count)
        for j in range(evaluate(start, i=i), evaluate(end, i=i), step)
        if evaluate(guard, i=i, j=j)
    }
    length = max(2, max(made.values(), default=0) + rng.randint(0, 2))
    inner = f"for (int j = {start}; j < {end}; j += {step}) if ({guard}) t[{index}] = 1;"
    nest = f"for (int i = 0; i < n; i++) {inner}"
    if in_kernel:
        head = f"__attribute__((reqd_work_group_size({count}, 1, 1))) kernel void f(void)"
        return f"{head} {{ local int t[{length}]; int i = get_local_id(0); {inner} }}", length, made
    sources = [
        f"int t[{length}]; void f(void) {{ int n = {count}; {nest} }}",
        f"#include <stdlib.h>\nint *f(void) {{ int n = {count}, *t = calloc({length}, 4); {nest} return t; }}",
        f"static void f(int *t, int n) {{ {nest} }} int a[{length}]; void g(void) {{ f(a, {count}); }}",
    ]
    return rng.choice(sources), length, made


def test_an_error_is_given_exactly_when_a_subscript_leaves_its_array():
    rng = random.Random(16)
    cases = {f"{n}.{'cl' if n % 4 == 0 else 'c'}": case(rng, n % 4 == 0) for n in range(CASES)}
    found = wants.ask("check", {name: each[0] for name, each in cases.items()}, "--select", "out-of-bounds")
    wrong = []
    for name, (text, length, made) in cases.items():
        outside = {element for element in made.values() if not 0 <= element < length}
        named = [int(re.search(r"writes `t\[(-?\d+)\]`", each["message"])[1]) for each in found[name]]
        if len(named) != bool(outside) or not outside.issuperset(named):
            wrong.append(f"{text}: {named}")
    assert not wrong, f"{len(wrong)} of {CASES}:\n" + "\n".join(wrong[:5])
    assert CASES / 4 < len(list(filter(None, found.values()))) < CASES * 3 / 4


def test_an_error_with_unknown_sizes_holds_for_all_of_them():
    rng, sizes, cases = random.Random(17), ["n", "m", "n + 1", "n - 1", "2 * n", "n + m", "n / 2", "6"], {}
    indices = ["i", "i + 1", "i - 1", "n - i", "i + m"]
    for number in range(CASES // 2):
        cases[f"{number}.c"] = (
            rng.choice(sizes),
            rng.choice(sizes),
            rng.choice(indices),
        )
    source = "#include <stdlib.h>\nchar *f(int n, int m) {{ char *t = malloc({}); {} return t; }}"
    loop = "if (n > 0 && m > 0) for (int i = 0; i < {}; i++) t[{}] = 0;"
    texts = {name: source.format(size, loop.format(*rest)) for name, (size, *rest) in cases.items()}
    reported = wants.ask("check", texts, "--select", "out-of-bounds")
    for name in reported:
        size, end, index = cases[name]
        for n, m in product(range(1, 12), repeat=2):
            elements = [evaluate(index, i=i, n=n, m=m) for i in range(evaluate(end, n=n, m=m))]
            assert not elements or min(elements) < 0 or max(elements) >= evaluate(size, n=n, m=m), (texts[name], n, m)
    assert len(reported) > CASES / 10
