"""The manual says what the program does."""

import os
import re
import runpy
import shlex
from pathlib import Path

import pytest

import wants

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def test_the_rule_pages_are_made_from_the_rules():
    made = runpy.run_path(str(ROOT / "docs/make_rule_pages.py"))["pages"]()
    assert {path.name: path.read_text("utf-8") for path in (ROOT / "docs/rules").iterdir()} == made


def test_the_readme_shows_what_its_command_prints():
    commands = re.findall(r"```console\n\$ maplint (.*)\n((?s:.*?))```", (ROOT / "README.md").read_text("utf-8"))
    assert commands
    for command, shown in commands:
        assert wants.maplint(*shlex.split(command), "--no-cache", cwd=ROOT) == shown


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_lead_somewhere(page):
    prose = re.sub(r"```(?s:.*?)```|`[^`]*`", "", page.read_text("utf-8"))
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_example_rule_loads_and_fires(tmp_path, monkeypatch):
    page = (ROOT / "docs/writing-rules.md").read_text("utf-8")
    (tmp_path / "acme_rules.py").write_text(re.search(r"```python\n((?s:.*?))```", page)[1])
    (tmp_path / "acme-1.0.dist-info").mkdir()
    (tmp_path / "acme-1.0.dist-info/entry_points.txt").write_text("[maplint.rules]\nacme = acme_rules\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    source = "void f(float *a, int n) { while (n-- > 0) a[n] = 0; }"
    assert [each["rule"] for each in wants.ask("check", {"f.c": source})["f.c"]] == ["backward-walk"]
