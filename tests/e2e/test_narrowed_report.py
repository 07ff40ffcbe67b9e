"""`report FILE:LINE` and `--function`."""

import pytest

SOURCE = """\
float a[512][512];
float both(void) {
    float sum = 0;
    for (int j = 0; j < 512; j++)
        for (int i = 0; i < 512; i++)
            a[i][j] += 1;
    for (int i = 0; i < 512; i++)
        sum += a[0][i];
    return sum;
}

void hushed(void) {
    // maplint: ignore[loop-interchange]
    for (int j = 0; j < 512; j++) for (int i = 0; i < 512; i++) a[i][j] = 0;
}

void broken(void) {
    for (int i = 0; i < 9; i++) a[i] = ;
}
"""
KERNELS = "".join(
    f"kernel void {name}(global int *p) {{\n    p[0] += get_global_id(0);\n}}\n" for name in ("one", "two")
)


@pytest.fixture
def program(project):
    project.write("m.c", SOURCE)
    project.write("k.cl", KERNELS)
    return project


@pytest.mark.parametrize(
    ("arguments", "shown", "rules"),
    [
        (["m.c:6"], {"both": [4, 5]}, ["loop-interchange"]),
        (["m.c:8:9"], {"both": [7]}, []),
        (["m.c:3"], {"both": [4, 5, 7]}, ["loop-interchange"]),
        (["m.c:7", "m.c:14"], {"both": [7], "hushed": [14, 14]}, []),
        (["--function=hushed"], {"hushed": [14, 14]}, []),
        (["k.cl:5"], {"two": []}, ["work-item-race"]),
    ],
)
def test_only_what_was_asked_for_is_shown(program, arguments, shown, rules):
    report = program.json("report", *arguments)
    (file,) = report["files"]
    assert {each["name"]: [loop["line"] for loop in each["loops"]] for each in file["functions"]} == shown
    assert [each["rule"] for each in report["findings"]] == rules
    assert (report["coverage"]["loops"], file["skipped"]) == (sum(map(len, shown.values())), [])


@pytest.mark.parametrize(
    ("argument", "why"),
    [
        ("m.c:8", "it is estimated to lose"),
        ("--function=hushed", "a comment silences it"),
        ("m.c:18", "`broken` was left out"),
        ("--function=broken", "`broken` was left out"),
    ],
)
def test_silence_is_explained(program, argument, why):
    assert why in program.run("report", argument).stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["m.c:1"], "m.c:1: there is no loop or kernel here; the nearest is at line 4"),
        (["m.c:900"], "the file ends at line"),
        (["--function=bath"], "did you mean `both`?"),
        (["m.c:4", "k.cl"], "each path with a line"),
        ([".:4"], "is a folder"),
    ],
)
def test_a_place_that_holds_nothing_is_an_error(program, arguments, message):
    done = program.run("report", *arguments)
    assert (done.returncode, done.stdout) == (2, "") and message in done.stderr


def test_a_function_is_not_denied_in_a_file_that_failed(project):
    project.write("a.c", b"\0\1")
    [file] = project.json("report", "--function=f")["files"]
    assert file["status"] == "failed"
