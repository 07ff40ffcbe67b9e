"""How many notes are printed, and what they call an array."""

import pytest


def test_all_notes_prints_every_note(project):
    body = "(const float *x, int n) { float s = 0; for (int i = 0; i < n; i++) s += x[i]; return s; }\n"
    project.write("a.c", "".join(f"float f{number}{body}" for number in range(23)))
    few, every = (project.run("--select=float-reduction", *flags).stdout for flags in ([], ["--all-notes"]))
    assert (few.count("[float-reduction]"), every.count("[float-reduction]")) == (20, 23)
    assert "--all-notes" in few and "--all-notes" not in every


@pytest.mark.parametrize(
    ("access", "name"),
    [
        ("m->c->pos[i]", "m->c->pos"),
        ("*(i + m->c->pos)", "m->c->pos"),
        ("m->c->points[i].x", "m->c->points"),
        ("m->c[2].rows[1][i]", "m->c[2].rows"),
        ("((int *)m->c->pos)[i]", "m->c->pos"),
        ("m->c->total", "m->c->total"),
        ("m[i].scale", "m"),
    ],
)
def test_text_names_an_array_by_its_path_and_json_keeps_the_root(project, access, name):
    project.write(
        "a.c",
        "struct cloud { float *pos, **rows, total; struct { float x; } *points; };\n"
        "struct model { struct cloud *c; float scale; };\n"
        f"void f(struct model *m, int n) {{ for (int i = 0; i < n; i++) {access} += i; }}\n",
    )
    accesses = project.json("report")["files"][0]["functions"][0]["loops"][0]["accesses"]
    assert [(each["variable"], each["name"]) for each in accesses if each["mode"] == "write"] == [("m", name)]
    assert any(
        line.split("write")[1].split()[0] == name
        for line in project.run("report").stdout.splitlines()
        if " write " in line
    )


def test_advice_names_an_array_by_its_path(project):
    project.write(
        "a.c",
        "struct model { int *bins; };\nvoid f(struct model *m, int n) {\n#pragma omp parallel for\n"
        "for (int i = 0; i < n; i++) m->bins[i / 2] = i;\n}\n",
    )
    (finding,) = project.findings(select="unsafe-parallel-loop")
    assert "`m->bins`" in finding["help"]
