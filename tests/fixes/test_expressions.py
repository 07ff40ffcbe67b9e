"""The text that the fixes of single expressions write, and which of them `--fix` alone applies."""

import pytest

import wants

HEAD = "#include <math.h>\n#include <string.h>\n"
RULES = "loop-invariant,costly-operation,double-promotion"
SCALE = "void f(float *restrict v, int n, const float *g, float t) {\n%s}\n"
LOOP = "    for (int i = 0; i < n; i++)\n        v[i] *= %s;\n"
PRAGMA = "    // All of them.\n#ifdef _OPENMP\n#pragma omp parallel for\n#endif\n"

SAFE = [
    (LOOP % "expf(t)", "    const float exp_t = n > 0 ? expf(t) : 0;\n" + LOOP % "exp_t"),
    (LOOP % "expf(*g)", "    const float exp_g = n > 0 ? expf(*g) : 0;\n" + LOOP % "exp_g"),
    (PRAGMA + LOOP % "expf(t)", "    const float exp_t = n > 0 ? expf(t) : 0;\n" + PRAGMA + LOOP % "exp_t"),
    (
        "    if (t)\n        for (int i = 0; i < n; i++) v[i] *= logf(t); // note\n    else\n        *v = 0;\n",
        "    if (t) {\n        const float log_t = n > 0 ? logf(t) : 0;\n        "
        "for (int i = 0; i < n; i++) v[i] *= log_t; // note\n"
        "    }\n    else\n        *v = 0;\n",
    ),
]
UNSAFE = [
    (LOOP % "v[i] > 0 ? expf(*g) : 1", "    const float exp_g = expf(*g);\n" + LOOP % "v[i] > 0 ? exp_g : 1"),
    (LOOP % "1 / powf(g[i] + t, 3)", LOOP % "1 / ((g[i] + t) * (g[i] + t) * (g[i] + t))"),
    (LOOP % "sin(M_PI * g[i]) + 1e-3", LOOP % "sinf((float)M_PI * g[i]) + 1e-3f"),
]
REFUSED = [
    "    #pragma omp parallel for default(none) shared(v, n, t)\n" + LOOP % "expf(t)",
    "    for (int i = 0; i < n; i++) {\n        const int k = 2;\n        v[i] *= expf(t * k);\n    }\n",
    "    for (int i = 0; i < n; i++) {\n#ifndef PLAIN\n        v[i] *= expf(t);\n#endif\n    }\n",
]
CASES = [*((a, b, b) for a, b in SAFE), *((a, a, b) for a, b in UNSAFE), *((a, a, a) for a in REFUSED)]


@pytest.fixture(scope="module", params=["\n", "\r\n"])
def results(request, tmp_path_factory):
    folder, found = tmp_path_factory.mktemp("expressions"), []
    for number, (body, *_) in enumerate(CASES):
        (folder / f"{number}.c").write_text(HEAD + SCALE % body, newline=request.param)
    for flags in ((), ("--unsafe-fixes",)):
        wants.maplint("--fix", "--no-cache", "--select", RULES, *flags, cwd=folder)
        found.append([(folder / f"{number}.c").read_bytes().decode() for number in range(len(CASES))])
    return found, request.param


@pytest.mark.parametrize("number", range(len(CASES)))
def test_the_text_after_safe_and_unsafe_fixes(results, number):
    found, line_end = results
    expected = [(HEAD + SCALE % body).replace("\n", line_end) for body in CASES[number][1:]]
    assert [each[number] for each in found] == expected
