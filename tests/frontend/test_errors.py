import pytest

from maplint.frontend.libclang.limits import MAX_BRACKETS, MAX_DEPTH, Unreadable
from maplint.frontend.syntax import Kind

SOUND = "void sound(int *a) {\n    for (int i = 0; i < 4; i++) a[i] = 0;\n}\n"


def names(items):
    return [item.name for item in items]


@pytest.mark.parametrize(
    "source",
    [
        "void bad(int *a) { for (int i = 0; i < unknown; i++) a[i] = 0; }",
        "void bad(int *a) { for (;;) a[0] = ; }",
        "typedef int real[-1]; typedef real again; void bad(again *a) { for (;;) *a = 0; }",
        "struct s { struct missing m; }; struct t { struct s s; int n; }; void bad(struct t *p) { for (;;) p->n = 0; }",
        "struct missing table[4]; void bad(int *a) { for (;;) *a = table[0].x; }",
        "enum { A = unknown, B }; void bad(int *a) { for (;;) a[B] = 0; }",
        "int make(void)[2]; void bad(int *a) { for (;;) *a = make(); }",
        "void bad(int *a,, int n) { for (;;) *a = 0; }",
        "void bad(int *a) {\n    for (;;) {\n}",
        "void bad(int *a) {\n    for (int i = 0; a[(i\n}",
        "void bad(int *a) {\n    while (*a) {\n",
    ],
)
def test_an_error_costs_the_functions_that_it_reaches_and_no_other(project, source):
    unit = project.open(f"{source}\n{SOUND}")
    assert (names(unit.functions), names(unit.skipped)) == (["sound"], ["bad"])


def test_a_skipped_function_says_why_and_what_would_help(project):
    (skipped,) = project.open('#include "shapes.h"\nvoid f(int *a) {\n  for (;;) *a = width;\n}').skipped
    assert (skipped.place.line, skipped.cause[1:]) == (2, (3, 17, 3, 22))
    assert "`width`" in skipped.reason
    assert "`shapes.h`" in skipped.help


def test_a_broken_callee_has_no_body_but_its_caller_does(project):
    function = project.function("int g(int x) { return x + unknown; }\nvoid f(void) { for (;;) g(1); }")
    (call,) = project.nodes(function.body.block, Kind.CALL)
    assert call.value.body is None


@pytest.mark.parametrize(
    ("data", "word"),
    [
        (SOUND.encode("utf-16"), "UTF-16"),
        (b"\x7fELF\0\0for", "binary"),
        (b"int f(void) { for (;;) return " + b"(" * 60_000 + b"1" + b")" * 60_000 + b"; }", str(MAX_BRACKETS)),
    ],
    ids=["UTF-16", "binary", "brackets"],
)
def test_what_cannot_be_read_is_refused_by_name(project, data, word):
    with pytest.raises(Unreadable) as refusal:
        project.open(data)
    assert word in refusal.value.failure.reason


def test_a_tree_is_read_up_to_the_stated_depth(project):
    def summing(name, terms):
        return f"void {name}(int *a) {{ for (;;) *a = {' + '.join(['*a'] * terms)}; }}\n"

    unit = project.open(summing("deep", MAX_DEPTH - 10) + summing("deeper", MAX_DEPTH + 10))
    assert (names(unit.functions), names(unit.skipped)) == (["deep"], ["deeper"])
    assert unit.functions[0].size > MAX_DEPTH


def test_a_target_flag_that_clang_rejects_is_dropped(project):
    assert names(project.open(SOUND, flags=["-march=of-time"]).functions) == ["sound"]
