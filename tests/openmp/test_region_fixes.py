"""Each fix of `data-race` makes the edit that a person would, ends the race, and compiles."""

import subprocess

import pytest

import wants

# A line that starts with `-` is only in the source before the fix, and one with `+` only after it.
SAFE = """
#include <omp.h>
double measure(int);
void temporaries(double *a, int n) {
    int i;
    double t;
-#pragma omp parallel shared(a, t)
+#pragma omp parallel shared(a) private(i, t)
    for (i = omp_get_thread_num(); i < n; i += omp_get_num_threads()) {
        t = a[i];
        a[i] = t * t;
    }
}
void update(double *sum) {
#pragma omp parallel
    {
+        #pragma omp atomic
        *sum += measure(0);
    }
}
void phases(double *a, double *b) {
#pragma omp parallel
    {
        a[omp_get_thread_num()] = measure(0);
+        #pragma omp barrier
        b[omp_get_thread_num()] = a[0];
    }
}
void loops(double *a, double *b, int n) {
#pragma omp parallel
    {
-#pragma omp for nowait schedule(dynamic)
+#pragma omp for schedule(dynamic)
        for (int i = 0; i < n; i++)
            a[i] = i;
#pragma omp for
        for (int i = 0; i < n; i++)
            b[i] = a[i];
    }
}
double task(void) {
    double x;
#pragma omp task shared(x)
    x = measure(0);
+    #pragma omp taskwait
    return x;
}
"""
UNSAFE = """
double measure(int);
void whole_loop(int *a, int n) {
-#pragma omp parallel
+#pragma omp parallel for
    for (int i = 0; i < n; i++)
        a[i]++;
}
double read_afterwards(void) {
    double t = measure(1);
-#pragma omp parallel
+#pragma omp parallel private(t)
    {
        t = measure(0);
        measure(t);
    }
    return t;
}
"""


def version(text, dropped):
    return "".join(line.lstrip("+-") for line in text.splitlines(keepends=True) if not line.startswith(dropped))


@pytest.mark.needs("gcc")
@pytest.mark.parametrize("text", [SAFE, UNSAFE], ids=["safe", "unsafe"])
def test_fixes(tmp_path, text):
    path, command = tmp_path / "a.c", ["check", "--no-cache", "--select", "data-race", "--fix"]
    path.write_text(version(text, "+"))
    wants.maplint(*command, cwd=tmp_path)
    assert path.read_text() == version(text, "-" if text is SAFE else "+")
    wants.maplint(*command, "--unsafe-fixes", cwd=tmp_path)
    assert not wants.ask("check", {"a.c": path.read_text()}, "--select", "data-race")
    assert path.read_text() == version(text, "-")
    subprocess.run(["gcc", "-fopenmp", "-fsyntax-only", path], check=True)
