"""The cost sum, redone by hand from the figures that the report prints."""

import pytest

import wants

SOURCE = """
float f(float *restrict a, const float *restrict b, const int *restrict at, const float *c, float *d, int n) {
    float total = 0;
    for (int i = 0; i < n; i++) a[i] = b[i] * 2 + 1;
    for (int i = 0; i < 21; i++) a[i] = b[2 * i];
    for (int i = 0; i < n; i++) a[i] = b[at[i]];
    for (int i = 0; i < n; i++) if (b[i] > 0) a[i] = b[i];
    for (int i = 0; i < 3; i++) total += b[i];
    for (int i = 0; i < n; i++) d[i] = c[i];
    return total;
}
"""
LANES = {"x86-64-v2": 4, "x86-64-v3": 8, "x86-64-v4": 8, "neon": 4}


@pytest.fixture(scope="module")
def costs():
    reports = {cpu: wants.ask("report", {"f.c": SOURCE}, "--cpu", cpu)["f.c"] for cpu in LANES}
    return {cpu: [loop["cost"] for loop in file["functions"][0]["loops"]] for cpu, file in reports.items()}


def vector_cycles(cost, trips):
    vectors, remainder = divmod(trips, cost["vector_length"])
    return cost["overhead"] + vectors * cost["vector_length"] * cost["vector_cost"] + remainder * cost["scalar_cost"]


@pytest.mark.parametrize("cpu", LANES)
def test_the_speedup_follows_from_the_items(costs, cpu):
    for cost in costs[cpu]:
        assert cost["vector_length"] == LANES[cpu]
        assert cost["scalar_cost"] == pytest.approx(sum(item["scalar"] for item in cost["items"]))
        assert cost["vector_cost"] == pytest.approx(sum(item["vector"] for item in cost["items"]))
        trips = cost["trip_count"]
        assert cost["speedup"] == round(trips * cost["scalar_cost"] / vector_cycles(cost, trips), 2)
        quicker = (each for each in range(1, 5000) if vector_cycles(cost, each) < each * cost["scalar_cost"])
        assert cost["pays_from"] == next(quicker, None)


def test_loads_and_stores_are_counted_by_kind(costs):
    kinds = [{item["what"] for item in cost["items"]} for cost in costs["x86-64-v3"]]
    for found, wanted in zip(kinds, ["unit load", "strided load", "gather", "unit store, masked"], strict=False):
        assert wanted in found


def test_what_is_worse_for_vectors_is_estimated_so(costs):
    unit, _, gather, masked, short, checked = costs["x86-64-v3"]
    assert unit["speedup"] > 4 > 2 > gather["speedup"] > 1 > short["speedup"]
    assert checked["overhead"] > unit["overhead"]
    assert masked["speedup"] > 2 > costs["neon"][3]["speedup"]


def test_short_inner_loops_count_as_unrolled():
    sources = {
        "written.c": "void f(int n, float *restrict a, const float *b) { for (int i = 0; i < n; i++) {"
        " a[3 * i] = b[i]; a[3 * i + 1] = b[i]; a[3 * i + 2] = b[i]; } }",
        "short.c": "void f(int n, float *restrict a, const float *b) { for (int i = 0; i < n; i++)"
        " for (int c = 0; c < 3; c++) a[3 * i + c] = b[i]; }",
        "carried.c": "void f(int n, float *a) { for (int i = 1; i < n; i++)"
        " for (int c = 0; c < 3; c++) a[3 * i + c] *= a[3 * i + c - 3]; }",
        "open.c": "void f(int n, float *a) { for (int i = 0; i < n; i++) for (int c = 0; c < n; c++) a[c] = 0; }",
    }
    loops = {name: file["functions"][0]["loops"][0] for name, file in wants.ask("report", sources).items()}
    assert [each["vectorizable"] for each in map(loops.get, sources)] == ["yes", "yes", "no", None]
    assert loops["short.c"]["cost"] == loops["written.c"]["cost"]
