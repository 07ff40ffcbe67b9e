"""What is analysed again after an edit, and what is said of code that is half typed."""

from itertools import accumulate
from random import Random

import pytest

from server.client import span
from server.sources import COLUMNS, KERNEL, PREFIX_SUM, at, codes

WITNESS = {"extend-select": ["witness"]}
CALLS = """\
static void leaf(float *a, int i) { a[i + 1] = a[i] * 2; }

void caller(float *a, int n) { for (int i = 0; i < n; i++) leaf(a, i); }

void reorder(float *restrict a, float *restrict b, int n) {
    for (int i = 0; i < n; i++) {
        a[i] = b[i] * 2;
        b[i + 1] = i;
    }
}
"""


def test_only_what_changed_and_its_callers_are_analysed(start, analysed):
    client = start(options=WITNESS)
    client.open("a.c", COLUMNS + CALLS)
    client.diagnostics("a.c")
    assert analysed() == ["brighten", "caller", "reorder"]
    client.change("a.c", COLUMNS + CALLS.replace("a[i + 1]", "a[i + 2]"))
    client.diagnostics("a.c")
    assert analysed() == ["caller"]
    client.change("a.c", "\n\n", span(6, 0))
    assert any("lines 15 and 14" in each["message"] for each in client.diagnostics("a.c"))
    assert analysed() == []
    client.change("a.c", "// What comes next.\n", span(99, 0))
    client.diagnostics("a.c")
    assert analysed() == []


def test_a_caller_is_analysed_again_only_if_it_could_look_into_the_call(start, analysed):
    def source(statements, width):
        callee = f"static int width(void) {{ {';' * statements} return {width}; }}\n"
        return callee + "void caller(float *a) {\n int w = width();\n for (int i = 0; i < 99; i++) a[i * w] = 0;\n}\n"

    client = start(options=WITNESS)
    client.open("a.c", source(20, 1))
    client.diagnostics("a.c")
    assert analysed() == ["caller"]
    for statements, width, again in ((20, 2, False), (0, 2, True), (0, 3, True), (20, 3, True), (21, 4, False)):
        client.change("a.c", source(statements, width))
        client.diagnostics("a.c")
        assert analysed() == ["caller"] * again


def test_a_function_that_grows_leaves_alone_the_others_that_its_user_names(start, analysed):
    def source(statements):
        loop = "static void %s(float *a, int n) {\n for (int i = 0; i < n; i++) a[i + 1] = a[i] * 2;%s\n}\n"
        main = "void run(void (*)(float *, int));\nint main(void) { run(first); run(second); }\n"
        return loop % ("first", ";" * statements) + loop % ("second", "") + main

    client = start(options=WITNESS)
    client.open("a.c", source(0))
    client.diagnostics("a.c")
    assert analysed() == ["first", "second"]
    client.change("a.c", source(20))
    client.diagnostics("a.c")
    assert analysed() == ["first"]


@pytest.mark.parametrize(
    ("use", "again"),
    [
        ('report("at %s:%d", __FILE__, __LINE__)', False),
        ("count(__FILE__, __LINE__)", True),
        ("report(__FILE__, __LINE__ + 1)", True),
        ("a[__LINE__] = 0", True),
    ],
)
def test_a_function_that_moves_is_analysed_again_only_if_it_may_compute_with_its_line(start, analysed, use, again):
    head = "void report(const char *, ...);\nint hits[9];\nvoid count(const char *file, int line) { hits[line]++; }\n"
    source = f"{head}#define USE {use}\n\nvoid moved(int *a) {{ for (int i = 0; i < 99; i++) USE; }}\n"
    client = start(options=WITNESS)
    client.open("a.c", source)
    client.diagnostics("a.c")
    assert analysed() == ["moved"]
    client.change("a.c", "\n", span(4, 0))
    client.diagnostics("a.c")
    assert analysed() == ["moved"] * again


def test_cached_results_equal_fresh_ones(start):
    client = start()

    def everything(name):
        found = (
            client.diagnostics(name),
            client.ask("codeLens", name),
            client.ask("inlayHint", name, range=span(0, 0, 99, 0)),
        )
        actions = client.ask("codeAction", name, range=span(0, 0, 99, 0), context={"diagnostics": []})
        return repr((found, actions)).replace(name, "")

    for ending, text in ((".c", "\f\n" + CALLS + COLUMNS + PREFIX_SUM), (".cl", "\n" + KERNEL)):
        edited, lines = "edited" + ending, text.split("\n")
        client.open(edited, text)
        everything(edited)
        for line in (0, 3, 8, 0):
            lines.insert(line, "")
            client.change(edited, "\n", span(line, 0))
            recalled = everything(edited)
        client.open("fresh" + ending, "\n".join(lines))
        assert recalled == everything("fresh" + ending)


def test_a_burst_is_answered_once_and_never_for_an_old_version(start):
    client = start()
    client.open("a.c", PREFIX_SUM)
    client.diagnostics("a.c")
    client.send(*(client.change_message("a.c", COLUMNS + "\n" * number) for number in range(40)))
    assert codes(client.diagnostics("a.c")) == ["loop-interchange"]
    versions = [each["params"]["version"] for each in client.log if "publishDiagnostics" in each.get("method", "")]
    assert versions == sorted(versions)
    assert len(versions) < 20


def test_a_half_typed_function_leaves_the_others_alone(start, root):
    (root / "a.c").write_text(PREFIX_SUM + COLUMNS)
    client = start()
    client.open("a.c", PREFIX_SUM + COLUMNS)
    assert len(client.diagnostics("a.c")) == 2
    for typed in ("a[i] = a[", "a[i] = unfinis;", "if (n) {", "a[i] = 1 +;"):
        client.change("a.c", PREFIX_SUM.replace("a[i] = a[i - 1] * 2;", typed) + COLUMNS)
        assert codes(client.diagnostics("a.c")) == ["loop-interchange"], typed
    assert len(client.ask("codeLens", "a.c")) == 2


def test_a_function_that_is_skipped_when_saved_is_reported(start, root):
    text = PREFIX_SUM.replace("a[i - 1]", "a[i].what->ever").replace("float", "struct missing")
    text = '#include "missing.h"\n' + text
    client = start()
    client.open("a.c", PREFIX_SUM)
    client.diagnostics("a.c")
    client.change("a.c", text)
    assert client.diagnostics("a.c") == []
    (root / "a.c").write_text(text)
    client.notify("textDocument/didSave", textDocument={"uri": client.uri("a.c")})
    (finding,) = client.diagnostics("a.c")
    assert (finding["code"], "'missing.h'" in finding["message"]) == ("incomplete-analysis", True)
    client.change("a.c", "\n", span(1, 0))
    assert codes(client.diagnostics("a.c")) == ["incomplete-analysis"]


def test_hover_neither_waits_for_an_analysis_nor_describes_old_text(start):
    client = start(options=WITNESS)
    for name in ("a.c", "b.c"):
        client.open(name, PREFIX_SUM)
        client.ask("codeLens", name)
    client.change("a.c", PREFIX_SUM.replace("prefix", "hangs"))
    assert client.ask("hover", "a.c", position=at(PREFIX_SUM, "a[i]")) is None
    assert client.ask("hover", "b.c", position=at(PREFIX_SUM, "a[i]"))


def test_a_new_caller_changes_what_its_callee_is_checked_against(start):
    level = "static void level(double *t, int lo, int hi) {\n#pragma omp parallel for\n"
    level += "for (int i = lo; i < hi; i++) t[i] = t[2 * i];\n}\n"
    source = level + "void one(double *t, int n) { level(t, n, 2 * n); }\nvoid two(double *t, int n) { %s }\n"
    client = start(options={"select": ["unsafe-parallel-loop"]})
    client.open("a.c", source % "")
    assert codes(client.diagnostics("a.c")) == []
    for call, expected in (("level(t, 1, n);", ["unsafe-parallel-loop"]), ("level(t, n, n + 1);", [])):
        client.change("a.c", source % call)
        assert codes(client.diagnostics("a.c")) == expected


def shown(diagnostics, shift=0):
    return [(each["code"], each["severity"], each["range"]["start"]["line"] - shift) for each in diagnostics]


@pytest.mark.parametrize(("name", "text"), [("a.c", PREFIX_SUM + COLUMNS), ("k.cl", KERNEL)])
def test_findings_stay_while_broken_code_is_typed_above(start, root, name, text):
    (root / name).write_text(text)
    client = start()
    client.open(name, text)
    expected, lenses = shown(client.diagnostics(name)), len(client.ask("codeLens", name))
    typed = "static| void |f(int| n) {\n| for (|;;);\n}\ntypedef| struct {|\n\n|int x; } T;\n#if 1|\n#endif\n".split(
        "|"
    )
    for above in accumulate(typed):
        client.change(name, f"{above}\n{text}")
        shift = above.count("\n") + 1
        assert [each for each in shown(client.diagnostics(name), shift) if each[2] >= 0] == expected, above
        assert sum(each["range"]["start"]["line"] >= shift for each in client.ask("codeLens", name)) == lenses, above


def test_held_findings_cite_the_new_lines_and_end_with_their_code(start):
    client = start()
    client.open("a.c", CALLS)
    expected = shown(client.diagnostics("a.c"))
    assert len(expected) == 2
    client.change("a.c", CALLS.replace("* 2; }", "* ; }"))  # a callee
    assert codes(client.diagnostics("a.c")) == [code for code, *_ in expected]
    client.change("a.c", CALLS)
    client.diagnostics("a.c")
    client.change("a.c", "void f(\n\n" + CALLS)
    found = client.diagnostics("a.c")
    assert any("lines 10 and 9" in each["message"] for each in found)
    client.change("a.c", "#if\n" + CALLS)
    assert shown(client.diagnostics("a.c"), 1) == expected
    for without in (f"/*\n{CALLS}*/\n", f"#if 0\n{CALLS}#endif\n", CALLS.replace("for (", "for ((")):
        client.change("a.c", CALLS)
        assert client.diagnostics("a.c")
        client.change("a.c", without + "void f(")
        assert client.diagnostics("a.c") == []


def test_what_rests_on_a_whole_program_outlasts_an_edit(start, root, analysed):
    level = "void level(double *t, int lo, int hi) {\n#pragma omp parallel for\n"
    level += "for (int i = lo; i < hi; i++) t[i] = t[2 * i];\n}\n"
    source = level + "double *t;\nint main(int n, char **v) { level(t, n, 2 * n); }\nint other(void) { return %d; }\n"
    (root / "b.c").write_text("void idle(void) {}\n")
    client = start(options={"select": ["unsafe-parallel-loop", "witness"]})
    client.open("a.c", source % 0)
    assert (client.diagnostics("a.c"), analysed()) == ([], ["level"])
    client.change("a.c", source % 1)
    assert (client.diagnostics("a.c"), analysed()) == ([], [])
    (root / "b.c").write_text("void level(double *, int, int);\nvoid idle(double *t) { level(t, 1, 9); }\n")
    client.change("a.c", source % 2)
    assert codes(client.diagnostics("a.c")) == ["unsafe-parallel-loop"]


def test_a_kernel_gets_its_hosts_launch_when_it_takes_the_name(start, root):
    (root / "host.py").write_text(
        "import pyopencl as cl\n"
        "program = cl.Program(context, open('k.cl').read()).build()\n"
        "program.first(queue, (1,), (1,), buffer)\n"
    )
    source = "kernel void %s(global int *g) { g[0] = get_global_id(0); }\n"
    (root / "k.cl").write_text(source % "other")
    client = start()
    client.open("k.cl", source % "other")
    assert codes(client.diagnostics("k.cl")) == ["work-item-race"]
    client.change("k.cl", source % "first")
    assert client.diagnostics("k.cl") == []


def test_a_line_that_is_cited_in_a_header_does_not_move(start, root):
    (root / "sync.h").write_text("\n\nvoid meet(void) { barrier(CLK_GLOBAL_MEM_FENCE); }\n")
    kernel = "kernel void k(global int *g, local int *t) {\nint me = get_local_id(0);\nt[me] = me;\nmeet();\n"
    client = start(options={"select": ["work-item-race"]})
    client.open("k.cl", f'#include "sync.h"\n{kernel}g[get_global_id(0)] = t[me + 1];\n}}\n')
    for _ in range(2):
        (finding,) = client.diagnostics("k.cl")
        assert "the barrier on line 3" in finding["message"]
        client.change("k.cl", "\n", span(1, 0))


def test_edits_inside_bodies_give_the_findings_of_a_fresh_parse(start):
    """Such an edit is parsed without the other bodies, until one of them turns out to be needed."""
    late = "static void late(float *a, int i) { a[i + 3] = a[i]; }\n"
    lines = (late + CALLS + COLUMNS + PREFIX_SUM).split("\n")
    inside = [number for number, line in enumerate(lines) if line.lstrip().startswith("for (")]
    parameters = "float *a, float *b, float *image, int n, int width, int height, int x"
    typed = ("for (int k = 0; k < 9; k++) late(a, k);", "/* } */", ";" * 12, f"}} void more({parameters}) {{")
    client, chance = start(options=WITNESS), Random(1)
    client.open("edited.c", "\n".join(lines))
    for number in range(12):
        client.diagnostics("edited.c")
        edited, line = list(lines), chance.choice(inside)
        edited[line] = typed[number % len(typed)] + lines[line]
        client.change("edited.c", "\n".join(edited))
        recalled = repr(client.diagnostics("edited.c")).replace("edited.c", "")
        client.open(name := f"fresh{number}.c", "\n".join(edited))
        assert recalled == repr(client.diagnostics(name)).replace(name, "")
        client.change("edited.c", "\n".join(lines))
