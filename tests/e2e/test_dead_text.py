"""Text that is dead, commented out or in a string decides nothing."""

import pytest

SUM = """float total(const float *x, int n) {{
    float sum = 0;
{inside}
    for (int i = 0; i < n; i++)
        sum += x[i];
    return sum;
}}
"""
DISGUISES = {
    "if-0": "#if 0\n{}\n#endif",
    "else-of-if-1": "#if 1\n#else\n{}\n#endif",
    "comment": "/*\n{}\n*/",
    "string": 'const char *text = "\\\n{}";',
}
OPTIMIZE = "#pragma GCC optimize (Ofast)"


def findings(project, before="", inside="", after=""):
    project.write("a.c", f"{before}\n{SUM.format(inside=inside)}{after}\n")
    return [(each["rule"], bool(each.get("fix"))) for each in project.findings(select="")]


@pytest.mark.parametrize("disguise", DISGUISES.values(), ids=DISGUISES)
def test_it_neither_silences_a_finding_nor_withholds_its_fix(project, disguise):
    before = disguise.format(f"{OPTIMIZE} // maplint: ignore-file[all]")
    inside = disguise.format("#pragma omp simd reduction(+ : sum)")
    assert findings(project, before, inside) == [("float-reduction", True)]


@pytest.mark.parametrize(
    ("before", "after", "in_force"),
    [
        (OPTIMIZE, "", True),
        (f"#ifdef FAST\n{OPTIMIZE}\n#endif", "", False),
        (f"#pragma GCC push_options\n{OPTIMIZE}\n#pragma GCC pop_options", "", False),
        ("", OPTIMIZE, False),
    ],
)
def test_an_optimize_pragma_counts_only_where_it_is_in_force(project, before, after, in_force):
    assert findings(project, before, after=after) == [("float-reduction", True)] * (not in_force)


def test_a_pragma_of_another_build_withholds_a_fix(project):
    found = findings(project, inside="#ifdef A\n#pragma omp simd\n#endif")
    assert [has_fix for rule, has_fix in found if rule == "float-reduction"] == [False]


def test_an_include_in_a_comment_does_not_hide_an_error(project):
    project.write("a.c", '// #include "b.c"\n')
    project.write("b.c", "void f(int *a) { for (;;) *a = ; }\n")
    assert [each["rule"] for each in project.findings()] == ["incomplete-analysis"]
