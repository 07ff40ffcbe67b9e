import json

from e2e.sources import loop


def test_ignore_comments(project):
    above = loop("above").replace(
        "        bad", "        /* maplint: ignore[probe-fix, probe-access] why */\n        bad"
    )
    project.write("a.c", loop("kept") + loop("beside", note=" // maplint: ignore[probe-access]") + above)
    project.write("b.c", "// maplint: ignore-file[probe-access]\n" + loop())
    project.write("c.c", loop(note=' "// maplint: ignore[probe-access]";'))
    assert project.places() == ["a.c:3", "c.c:3"]


def test_comments_that_silence_nothing(project):
    notes = {"bad": "probe-access", "good": "probe-access", "bad2": "probe-acess", "fine": "probe-fix"}
    project.write(
        "a.c", "".join(loop(f"f{name}", name, f" // maplint: ignore[{rule}]") for name, rule in notes.items())
    )
    found = project.findings(select="probe-access,unused-ignore")
    assert [(each["line"], each["message"]) for each in found] == [
        (7, "`ignore[probe-access]` silences nothing"),
        (11, "unknown rule `probe-acess`; did you mean `probe-access`?"),
        (11, "`bad2[i]` is bad"),
    ]


def test_one_rule_stands_in_for_another_only_if_it_is_selected(project):
    project.write("a.c", loop(array="bad_covered"))
    assert [each["rule"] for each in project.findings(select="probe-access,probe-cover")] == ["probe-cover"]
    assert [each["rule"] for each in project.findings()] == ["probe-access"]


def test_the_worst_come_first(project):
    project.write("a.c", loop("f") + loop("g", "bad_and_costly") + loop("h", "bad_covered"))
    assert [each["line"] for each in project.findings(select="probe-access,probe-cover")] == [10, 7, 3]


def test_a_fingerprint_survives_edits_elsewhere(project):
    project.write("a.c", loop())
    [before] = project.findings()
    project.write("a.c", loop("new") + loop().replace("    ", "\t").replace("[i]", "[ i ]"))
    new, after = project.findings()
    assert before["fingerprint"] == after["fingerprint"] != new["fingerprint"]


def test_a_baseline_follows_moved_code_and_shows_a_new_copy(project):
    path = project.write("src/a.c", loop("old"))
    written = project.run("--select=probe-access", "--fail-on=note", "--write-baseline", "known.json")
    assert (written.returncode, json.loads((project.root / "known.json").read_text())["version"]) == (0, 1)
    path.write_text(loop("copy") + loop("old"))
    assert project.places("--baseline=known.json") == ["src/a.c:3"]
    path.write_text("\n" + loop("renamed"))
    assert project.places("--baseline=../known.json", cwd="src") == []
    project.write("src/b.c", loop("old"))
    assert project.places("--baseline=known.json") == ["src/b.c:3"]
    path.unlink()
    assert project.places("--baseline=known.json") == []
