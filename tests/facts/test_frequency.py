"""Block frequencies, as the cycles that the same strided loop loses in different places, and what is held back."""

import pytest

import wants

COLUMN = "a[32 * i] = 0;"
LOOP = f"for (int i = 0; i < n; i++) {COLUMN}"
HELPER = f"static void helper(float *a, int n) {{ {LOOP} }}\n"
DECLARATIONS = "#include <stdio.h>\nfloat *data; int size;\n"
MAIN = "int main(void) {{ {} }}\n"
WORK = "for (int t = 0; t < size; t++) for (int i = 0; i < size; i++) data[i] += 1;"
DOT = "{{ float s = 0; for (int k = 0; k < {}; k++) s += a[r * n + k] * a[k]; y[r] = s; }}"


def function(body, name="f"):
    return f"void {name}(float *a, float *restrict y, int n, int m, int depth) {{ {body} }}\n"


SHOWN = {
    "unknown_callers": function(LOOP),
    "helper_in_a_loop": HELPER + MAIN.format("for (int t = 0; t < size; t++) helper(data, size);"),
    "recursion": f"static void helper(float *a, int n) {{ {LOOP} if (n) helper(a, n / 2); }}"
    + MAIN.format("helper(data, size);"),
    "deep_call_chain": HELPER.replace("helper", "f0")
    + "".join(f"static void f{k + 1}(float *a, int n) {{ {'while (size) ' * 8} f{k}(a, n); }}" for k in range(25))
    + MAIN.format("f25(data, size);"),
    "beside_many_cheap_loops": function(
        LOOP + "".join(f"for (int i = {k}; i < n; i++) y[i] += a[i];" for k in range(30))
    ),
    "address_taken": HELPER + "void (*hook)(float *, int) = helper;" + MAIN.format("helper(data, size);"),
    "all_that_main_does": HELPER + MAIN.format("helper(data, size);"),
    "nest_in_main": MAIN.format("for (int j = 0; j < size; j++) for (int i = 0; i < size; i++) data[32 * i] = j;"),
    "long_loop_in_main": MAIN.format("for (int i = 0; i < 5000000; i++) data[32 * i] = 0;"),
    "pragma_in_main": MAIN.format("\n#pragma omp parallel for\nfor (int i = 0; i < size; i++) data[32 * i] = 0;"),
    "after_argument_checks": function("".join(f"if (m == {k}) return;" for k in range(20)) + LOOP),
    "one_of_many_modes": function(
        "".join(f"if (m == {k}) {{ for (int i = 0; i < n; i++) y[i] = {k}; }} else " for k in range(20)) + LOOP
    ),
    "beside_a_nest_with_other_bounds": function(
        LOOP + "for (int j = 0; j < m; j++) for (int k = 0; k < m; k++) y[k] += j;"
    ),
}
HELD_BACK = {
    "set_up": HELPER + MAIN.format(f"helper(data, size); {WORK}"),
    "exported_set_up": function(LOOP) + MAIN.format(f"f(data, 0, size, size, size); {WORK}"),
    "set_up_by_way_of_another": HELPER
    + "static void start(void) { helper(data, size); }"
    + MAIN.format(f"start(); {WORK}"),
    "known_and_brief": MAIN.format(f"for (int i = 0; i < 20000; i++) data[32 * i] = 0; {WORK}"),
    "set_up_for_unseen_work": HELPER + "void run(void);" + MAIN.format("helper(data, size); run();"),
    "never_runs": function(f"for (int j = 0; j < 0; j++) {LOOP}"),
    "prints": function('for (int i = 0; i < n; i++) printf("%f", a[32 * i]);'),
    "beside_a_deeper_nest": function(LOOP + "for (int j = 0; j < n; j++) for (int k = 0; k < n; k++) y[k] /= j;"),
    "one_step_of_many": "".join(f"void step{k}(float *);" for k in range(15))
    + function(LOOP + "".join(f"step{k}(a);" for k in range(15))),
}
RANKED = {
    "ranked": function(LOOP, "once")
    + function(f"for (int j = 0; j < m; j++) if (y[j] > 0) {LOOP}", "under_a_test")
    + function(f"for (int j = 0; j < 4; j++) {LOOP}", "four_times")
    + function(f"for (int j = 0; j < m; j++) {LOOP}", "in_a_loop")
    + HELPER
    + function("for (int j = 0; j < m; j++) for (int k = 0; k < m; k++) helper(a, n);", "in_a_nest"),
    "network": function(
        f"for (int r = 0; r < m; r++) {DOT.format('n')}\n"
        f"for (int l = 0; l < depth; l++) for (int r = 0; r < m; r++) {DOT.format('m')}"
    ),
}
SOURCES = {f"{name}.c": DECLARATIONS + text for name, text in (SHOWN | HELD_BACK | RANKED).items()}


@pytest.fixture(scope="module")
def findings():
    return wants.ask("check", SOURCES)


@pytest.fixture(scope="module")
def held_back():
    files = wants.ask("report", SOURCES)
    return {
        name: [row for each in file["functions"] for loop in each["loops"] for row in loop["held_back"]]
        for name, file in files.items()
    }


@pytest.mark.parametrize("name", SHOWN)
def test_a_loss_above_the_threshold_is_shown(findings, held_back, name):
    assert [each["rule"] for each in findings[f"{name}.c"]] == ["strided-access"]
    assert not held_back[f"{name}.c"]


@pytest.mark.parametrize("name", HELD_BACK)
def test_a_small_loss_is_held_back_with_its_reason(findings, held_back, name):
    (row,) = held_back[f"{name}.c"]
    assert not findings[f"{name}.c"]
    assert row["rule"] == "strided-access" and "moves by 32 elements" in row["message"]
    assert row["cycles_lost"] < 0.08 * row["baseline"]
    assert f"lose {row['cycles_lost']:,} of {row['baseline']:,} cycles" in row["reason"] or not row["cycles_lost"]


def test_findings_are_ranked_by_how_often_they_run(findings):
    once, under_a_test, four_times, in_a_loop, helper = range(3, 8)
    assert [each["line"] for each in findings["ranked.c"]] == [helper, in_a_loop, under_a_test, four_times, once]


def test_a_shallower_nest_with_a_bound_of_its_own_may_be_the_hot_one(findings):
    found = sorted((each["line"], each["rule"]) for each in findings["network.c"])
    assert found == [(line, rule) for line in (3, 4) for rule in ("float-reduction", "unroll-and-jam")]


def test_the_text_report_lists_what_was_held_back(tmp_path, monkeypatch):
    monkeypatch.setenv("MAPLINT_CACHE_DIR", str(tmp_path / "cache"))
    (tmp_path / "a.c").write_text(SOURCES["set_up.c"])
    for _ in ("cold", "cached"):
        text = wants.maplint("report", cwd=tmp_path)
        assert "held back:    strided-access at 3:" in text and "cycles, less than 8%" in text
