"""`[[kernels]]` and the `launch` comment."""

import pytest

SUM = """__kernel void sum_all(__global int *total, __global const int *in, int step) {
    if (get_local_id(0) == 0)
        total[0] += in[get_global_id(0) * step];
}
"""


def severities(project):
    return [each["severity"] for each in project.findings(select="work-item-race")]


def test_a_comment_overrules_the_last_entry_that_matches(project):
    project.write("k.cl", SUM)
    entries = '[[kernels]]\nname = "sum_*"\ngroups = [1]\narguments = { absent = 1 }\n'
    project.write("maplint.toml", entries)
    assert severities(project) == []
    project.write("maplint.toml", entries + '[[kernels]]\nname = "sum_all"\ngroups = [2]\n')
    assert severities(project) == ["error"]
    project.write("k.cl", "// maplint: launch groups=1\n" + SUM)
    assert severities(project) == []


def test_an_argument_decides_a_cost(project):
    project.write("k.cl", "__kernel void k(__global int *v, int step) { v[get_global_id(0) * step] = 1; }\n")
    for step, count in ((1, 0), (64, 1)):
        project.write("maplint.toml", f'[[kernels]]\nname = "k"\narguments = {{ step = {step} }}\n')
        assert len(project.findings(select="uncoalesced-access")) == count


@pytest.mark.parametrize(
    ("settings", "comment", "message"),
    [
        ("[kernels]", "", "two pairs of brackets"),
        ("[[kernels]]\ngroups = [1]", "", "each one needs `name`"),
        ('[[kernels]]\nname = "k"\nlocal_size = [1]', "", "did you mean `local-size`?"),
        ('[[kernels]]\nname = "k"\ngroups = [0]', "", "groups: expected a positive integer, not `0`"),
        ('[[kernels]]\nname = "k"\narguments = { step = 0.5 }', "", "expected an integer for `step`"),
        ('[[kernels]]\nname = "sum_all"\narguments = { stepp = 1 }', "", "did you mean `step`?"),
        ("", "groups=many", "k.cl:1: maplint: launch: groups: expected a positive integer, not `many`"),
        ("", "groups 1", "expected KEY=VALUE"),
    ],
)
def test_a_bad_value_is_named(project, settings, comment, message):
    project.write("maplint.toml", settings)
    project.write("k.cl", f"// maplint: launch {comment}\n" * bool(comment) + SUM)
    done = project.run()
    assert done.returncode == 2 and message in done.stderr
