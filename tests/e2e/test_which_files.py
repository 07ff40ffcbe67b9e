"""Which files a run reads, and what it says of those that it cannot."""

import os

import pytest

from e2e.conftest import AS_A_USER
from e2e.sources import loop

LISP, CPLUSPLUS = ";; sums\n(loop for i from 1 to 3 do (print i))\n", "template <class T> void f(T *a) { for (;;); }\n"
OTHERS = {"solver.f90": "end\n", "main.cpp": loop(), "Makefile": "", "lisp.cl": LISP, "vector.h": CPLUSPLUS}


@pytest.mark.parametrize("name", OTHERS)
def test_a_named_file_in_another_language_gives_status_2(project, name):
    project.write(name, OTHERS[name])
    assert project.run().stdout == "0 files, 0 loops, 0 kernels: no findings\n"
    for verb in ("check", "report"):
        done = project.run(verb, name)
        assert (done.returncode, done.stdout, f"{name}: not linted" in done.stderr) == (2, "", True)
    project.write("a.c", loop())
    done = project.run("--select=probe-access", name, "a.c")
    assert (done.returncode, "a.c:3:9" in done.stdout) == (2, True)


def test_the_hook_passes_what_its_pattern_lets_through_and_what_is_excluded(project):
    for name, text in OTHERS.items():
        project.write(name, text)
    done = project.run("check", "--force-exclude", "--exclude=*.f90", "lisp.cl", "vector.h", "solver.f90")
    assert (done.returncode, done.stderr.count("not linted")) == (0, 2)
    done = project.run("--force-exclude", "main.cpp")  # the hook passes every host, and most have no kernel
    assert (done.returncode, done.stderr) == (0, "")
    assert project.run("--force-exclude", "solver.f90").returncode == 2


@pytest.mark.parametrize(("mode", "named"), [(0, "locked"), (0o444, "locked/b.c"), (0o111, "locked")])
@pytest.mark.parametrize("targets", [["."], ["locked", "a.c"], ["locked/b.c", "locked", "a.c"]])
def test_an_unreadable_folder_costs_only_what_is_in_it(project, mode, named, targets):
    project.write("a.c", loop())
    project.write("locked/b.c", loop()).parent.chmod(mode)
    done = project.run("--select=probe-access", *targets, command=(*AS_A_USER, *project.command))
    (project.root / "locked").chmod(0o755)
    assert (done.returncode, "a.c:3:9" in done.stdout) == (2, True)
    assert f"maplint: {named}: Permission denied\n" in done.stderr


@pytest.fixture
def repository(project):
    project.git("init")
    project.write(".gitignore", "gen\n*.tab.c\n*.h\n")
    for name in ("gen/deep/kept.c", "gen/deep/made.c", "gen/made.c", "gen-2/a.tab.c", "kept é.tab.c", "made.tab.c"):
        project.write(name, loop())
    project.write("kept.h", loop("h"))
    project.write("a.c", '#include "kept.h"\n' + loop("a", "good"))
    project.git("add", "--force", "gen/deep/kept.c", "kept é.tab.c", "kept.h")
    return project


TRACKED = ["gen/deep/kept.c:3", "kept é.tab.c:3", "kept.h:3"]


def test_tracked_files_are_linted_whatever_gitignore_says(repository):
    assert repository.places() == TRACKED
    assert repository.places("a.c") == ["kept.h:3"]
    assert repository.places("--exclude=gen", env={"GIT_DIR": "/nowhere", "GIT_INDEX_FILE": "none"}) == TRACKED[1:]
    repository.git("rm", "--cached", "--force", "kept.h")
    assert repository.places() == TRACKED[:2]


def test_a_work_tree_and_an_inner_repository_have_their_own_index(repository):
    repository.git("add", ".gitignore")
    repository.git("-c", "user.name=A", "-c", "user.email=a@example.com", "commit", "--message=Start")
    repository.git("worktree", "add", "copy")
    assert repository.places(cwd="copy") == TRACKED
    assert repository.places() == sorted([*TRACKED, *(f"copy/{each}" for each in TRACKED)])


def test_no_program_of_the_repository_is_run(repository):
    for name in ("monitor", "git"):
        repository.write(name, f"#!/bin/sh\necho > {repository.root}/ran\n").chmod(0o755)
    for key in ("core.fsmonitor", "core.pager", "pager.ls-files", "alias.ls-files"):
        repository.git("config", key, str(repository.root / "monitor"))
    assert repository.places(env={"PATH": f".::{os.environ['PATH']}"}) == TRACKED
    assert not (repository.root / "ran").exists()


def test_without_git_a_message_says_what_is_skipped(repository):
    done = repository.run(env={"PATH": str(repository.scratch)})
    assert (done.returncode, done.stderr.count("\n"), "git is not installed" in done.stderr) == (0, 1, True)


def test_a_warm_run_does_not_import_pathspec(repository):
    repository.run("--exclude=gen/**")
    assert "pathspec" not in repository.run("--exclude=gen/**", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr


STRIDED = "kernel void clear(global float *g) { g[get_global_id(0) * STEP] = 0; }\n"


@pytest.mark.parametrize("name", ["a.opencl", "a.ocl", "a.clh"])
def test_every_ending_of_opencl_is_read_also_as_raw_strings(project, name):
    project.write(name, f'// wrapped\nR"(\n#define STEP 512\n)"\nR"cl({STRIDED})cl"\n')
    project.write("model.ocl", "context Person\n  inv: self.age > 0\n")
    found = project.json("check")
    assert [(each["path"], each["line"], each["column"]) for each in found["findings"]] == [(name, 5, 43)]


def test_broken_settings_stop_only_a_run_that_is_given_their_folder(project):
    project.write("other/maplint.toml", "[")
    project.write("other/b.c", loop())
    project.write("src/a.h", loop())  # for which the project is searched for includers
    assert project.places("src") == ["src/a.h:3"]
    done = project.run()
    assert (done.returncode, "other/maplint.toml" in done.stderr) == (2, True)
