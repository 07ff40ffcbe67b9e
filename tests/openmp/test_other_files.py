"""What other files define takes part in the races of a region."""

import pytest

import wants

LIBRARY = """#include <omp.h>
int worker(void) { int id; id = (int)omp_get_thread_num(); return id; }
void pause_here(void) { %s }
"""
REGION = """int worker(void);
void pause_here(void);
void shift(int *a, int *b) {
#pragma omp parallel
    {
        a[worker()] = worker();
        pause_here();
        b[worker()] = a[worker() + 1];
    }
}
"""


@pytest.mark.parametrize(("body", "expected"), [("", [(8, "error")]), ('_Pragma("omp barrier")', [])])
def test_a_wrapped_id_and_a_wrapped_barrier(body, expected):
    findings = wants.ask("check", {"library.c": LIBRARY % body, "region.c": REGION}, "--select", "data-race")
    assert [(each["line"], each["severity"]) for each in findings["region.c"]] == expected
