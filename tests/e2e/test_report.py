import re
from pathlib import Path

import pytest

from e2e.sources import SCATTERED, loop

SCALE = """\
void scale(float *restrict a, const float *restrict b, const int *restrict at) {
    // maplint: site hot
    for (int i = 0; i < 1003; i++)
        a[i] = b[3 * i] * 2 + b[at[i]];
    for (int i = 1; i < 100; i++)
        a[i] = a[i - 1];
}
"""


def test_the_rows_of_a_loop(project):
    project.write("a.c", SCALE)
    [file] = project.json("report")["files"]
    assert (file["path"], file["status"], file["skipped"]) == ("a.c", "analysed", [])
    first, second = file["functions"][0]["loops"]
    assert (first["site"], second["site"], first["trip_count"]) == ("hot", "scale.2", "1003")
    strides = {each["text"]: (each["pattern"], each["stride"]) for each in first["accesses"]}
    assert (strides["b[3 * i]"], strides["b[at[i]]"]) == (("constant", "3"), ("gather", None))
    [carried] = second["dependences"]
    assert (carried["kind"], carried["distance"], carried["sink"]["column"]) == ("RAW", 1, 16)


def test_a_reader_can_redo_the_cost_from_the_text(project):
    project.write("a.c", SCALE)
    text = project.run("report").stdout
    table = re.search(r"cycles an iteration.*\n((?:.*\n)*?) +sum +(\S+) +(\S+)\n", text)
    items = [[float(cell) for cell in row.split()[-2:]] for row in table[1].splitlines()]
    assert [sum(column) for column in zip(*items, strict=True)] == pytest.approx([float(table[2]), float(table[3])])
    totals = []
    for label in ("scalar loop", "vector loop"):
        terms, total = re.search(rf"{label}: +(.*) = (\S+)", text).groups()
        assert eval(terms.replace("set-up", "").replace("x", "*")) == pytest.approx(float(total), abs=0.01)
        totals.append(float(total))
    assert f"= {totals[0] / totals[1]:.2f};" in text


def test_the_manuals_example_is_what_the_command_prints(project):
    page = (Path(__file__).parents[2] / "docs/formats.md").read_text()
    source, printed = re.search(r"```c\n(.*?)```\s*```text\n(.*?)```", page, re.DOTALL).groups()
    project.write("scale.c", source)
    assert project.run("report").stdout.startswith(printed)


def test_a_kernel(project):
    project.write("k.cl", SCATTERED.replace("    g[", "    int id = get_global_id(0);\n    if (id % 3)\n        g["))
    [function] = project.json("report")["files"][0]["functions"]
    [access] = function["work_items"]["accesses"]
    assert (access["space"], access["stride"], access["divergent_control"]) == ("global", "512", True)
    text = project.run("report").stdout
    assert re.search(r"3:5 +if +divergent", text)
    assert re.search(r"2:9 +id +divergent in dimension 0, stride 1", text)


def test_a_headers_function_stands_once_under_the_header(project):
    project.write("shared.h", "static inline " + loop("clear"))
    for name in "ab":
        project.write(f"{name}.c", '#include "shared.h"\n' + loop(name))
    names = {file["path"]: [each["name"] for each in file["functions"]] for file in project.json("report")["files"]}
    assert names == {"a.c": ["a"], "b.c": ["b"], "shared.h": ["clear"]}


def test_an_amalgamation_adds_only_the_loops_that_its_parts_lack(project):
    loops = "for (int i = 0; i < n; i++) a[i] = 0;\n#ifdef ALL\nfor (int i = 1; i < n; i++) a[i] = a[i - 1];\n#endif"
    project.write("part.c", f"void part(float *a, int n) {{\n{loops}\n}}\n{SCALE}")
    alone = project.json("report", "part.c")["files"][0]["functions"]
    project.write("all.c", '#define ALL\n#include "part.c"\n')
    _, file = project.json("report")["files"]
    part, scale = file["functions"]
    assert [(each["site"], len(each["dependences"])) for each in part["loops"]] == [("part.1", 0), ("part.2", 1)]
    assert [each["accesses"] for each in scale["loops"]] == [each["accesses"] for each in alone[1]["loops"]]
    assert project.json("report", "all.c")["files"][1]["functions"] == [part, scale]
