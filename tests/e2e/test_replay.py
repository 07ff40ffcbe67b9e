"""A command that is given again, with nothing changed, repeats its output. After any change it does the work."""

import compileall
import os
import shutil
import subprocess

import pytest

import maplint
import maplint_rules
from e2e.sources import loop

CHECK = ("--select=probe-access", "--format=concise", "--fail-on=note")


@pytest.fixture(scope="module", autouse=True)
def bytecode():
    """A new `__pycache__` is a change to the installation."""
    for folder in (*maplint.__path__, *maplint_rules.__path__, os.path.join(os.path.dirname(__file__), "plugin")):
        compileall.compile_dir(folder, quiet=1)


def run(project, *arguments, **options):
    """The exit status, the output, and whether they were replayed."""
    done, imported = project.run_noting_imports(*CHECK, *arguments, **options)
    return done.returncode, done.stdout, "maplint.commands" not in imported


def git(folder, *arguments):
    subprocess.run(["git", "-c", "user.name=a", "-c", "user.email=a@b", *arguments], cwd=folder, check=True)


@pytest.fixture
def recorded(project):
    project.write("inc/on.h", "#define ON 1\n")
    project.write("inc/off.h", "#define ON 0\n")
    project.write("src/a.c", f'#include "on.h"\n#if ON\n{loop()}#endif\n')
    project.write("src/b.c", loop())
    project.write("maplint.toml", "")
    project.write(".outside/kept.c", loop())
    (project.root / "src/link.c").symlink_to("../.outside/later.c")
    project.database(("src/a.c", "cc -Iinc"))
    project.first = run(project, "src")
    return project


def test_the_second_run_is_replayed(recorded):
    status, output, was_replayed = recorded.first
    assert (status, output.count("is bad"), was_replayed) == (1, 2, False)
    assert run(recorded, "src") == (status, output, True)


CHANGES = {
    "a source": lambda project: project.write("src/b.c", loop(array="god")),
    "a header": lambda project: project.write("inc/on.h", "#define ON 0\n"),
    "a header that is moved over": lambda project: os.replace(project.root / "inc/off.h", project.root / "inc/on.h"),
    "a header that is found first": lambda project: project.write("src/on.h", ""),
    "a new source": lambda project: project.write("src/deep/c.c", loop()),
    "a deleted source": lambda project: (project.root / "src/b.c").unlink(),
    "the target of a link": lambda project: project.write(".outside/later.c", loop()),
    "the settings": lambda project: project.write("maplint.toml", 'exclude = ["b.c"]'),
    "nearer settings": lambda project: project.write("src/maplint.toml", 'exclude = ["b.c"]'),
    "the database": lambda project: project.database(("src/a.c", "cc -Iinc"), ("src/b.c", "cc -Dbad=good")),
    "a new .gitignore": lambda project: project.write("src/.gitignore", "b.c"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_is_seen(recorded, change):
    CHANGES[change](recorded)
    expected = run(recorded, "src", "--no-cache")
    assert expected != recorded.first
    assert run(recorded, "src") == expected


def test_only_the_variables_that_are_read_count(project):
    project.write("a.c", f"#if __has_include(<on.h>)\n{loop()}#endif\n")
    folder = str(project.write(".elsewhere/on.h", "").parent)
    assert run(project)[0] == 0
    assert run(project, env={"SHLVL": "9"})[::2] == (0, True)
    assert run(project, env={"CPATH": folder})[::2] == (1, False)


@pytest.mark.needs("git")
@pytest.mark.parametrize("is_linked", [False, True])
def test_a_file_that_git_comes_to_track(project, is_linked):
    top = project.root.parent / "main" if is_linked else project.root
    git(project.root, "init", "-q", str(top))
    git(top, "commit", "-q", "--allow-empty", "-m", "first")
    if is_linked:
        git(top, "worktree", "add", "-q", str(project.root))
    project.write(".gitignore", "b.c")
    project.write("a.c", loop(array="good"))
    project.write("b.c", loop())
    assert [run(project)[::2] for _ in range(2)] == [(0, False), (0, True)]
    git(project.root, "add", "-f", "b.c")
    assert run(project)[::2] == (1, False)


@pytest.mark.parametrize("arguments", [["--output=../out.txt"], ["--write-baseline=../known.json"], ["--fix"], ["x.c"]])
def test_a_run_that_writes_or_fails_is_made_again(recorded, arguments):
    assert [run(recorded, "src", *arguments)[2] for _ in range(2)] == [False, False]


def test_standard_input_is_read_again(project):
    arguments = (*CHECK, "--stdin-filename=a.c")
    assert [project.run(*arguments, stdin=loop(array=name)).returncode for name in ("bad", "good")] == [1, 0]


def test_an_installed_rule_that_is_edited(recorded, tmp_path):
    plugin = shutil.copytree(recorded.env["PYTHONPATH"], tmp_path / "plugin")
    recorded.env["PYTHONPATH"] = str(plugin)
    assert [run(recorded, "src")[2] for _ in range(3)][-1]
    rules = plugin / "probe_rules.py"
    rules.write_text(rules.read_text().replace("is bad", "is sad"))
    assert "is sad" in run(recorded, "src")[1]
