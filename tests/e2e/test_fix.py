import os

import pytest

from e2e.sources import COLUMN_WALK

FIX = ("--select=probe-fix", "--fix")


def source(*arrays):
    body = "".join(f"        {array}[i] = 0;\n" for array in arrays)
    head = "int *old, *mid, *new, *risky, *breaks, *ping, *pong, *wrap;\nvoid f(int n) {\n"
    return f"{head}    for (int i = 0; i < n; i++) {{\n{body}    }}\n}}"


def test_a_column_walk_is_interchanged(project):
    path = project.write("a.c", COLUMN_WALK)
    assert project.run("--fix").returncode == 0
    assert path.read_text().index("int y") < path.read_text().index("int x")


def test_fixes_run_to_a_fixed_point_and_keep_every_other_byte(project):
    def saved(text):
        return b"\xef\xbb\xbf" + text.replace("\n", "\r\n").replace("        ", "\t/* \xe9 */ ").encode("latin-1")

    path = project.write("a.c", saved(source("old", "wrap", "risky")))
    path.chmod(0o750)
    (project.root / "link.c").symlink_to("a.c")
    done = project.run(*FIX, "link.c")
    assert (done.returncode, done.stdout.splitlines()[-1]) == (1, "1 file, 1 loop, 0 kernels: 1 warning (3 fixed)")
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (saved(source("new", "\nnew", "risky")), 0o750)
    inode = path.stat().st_ino
    assert "fixed)" not in project.run(*FIX).stdout
    assert (path.stat().st_ino, (project.root / "link.c").is_symlink()) == (inode, True)
    assert project.run(*FIX, "--unsafe-fixes").returncode == 0
    assert path.read_bytes() == saved(source("new", "\nnew", "new"))
    assert sorted(os.listdir(project.root)) == ["a.c", "link.c"]


@pytest.mark.parametrize(("array", "said"), [("breaks", "did not pass its check"), ("ping", "do not converge")])
def test_a_bad_fix_leaves_its_file_and_no_other(project, array, said):
    bad, good = project.write("a.c", source(array)), project.write("b.c", source("old"))
    done = project.run(*FIX)
    assert (done.returncode, bad.read_text(), good.read_text()) == (2, source(array), source("new"))
    assert "a.c was not fixed" in done.stderr
    assert said in done.stderr


@pytest.mark.parametrize("at", [0, 2, 4])
def test_a_fix_that_fails_its_check_cancels_no_other(project, at):
    def around(name):
        return source(*[name] * at, "breaks", *[name] * (4 - at))

    path = project.write("a.c", around("old"))
    done = project.run(*FIX)
    assert (done.returncode, path.read_text()) == (2, around("new"))
    assert done.stderr.count("did not pass its check") == 1
    assert "(8 fixed)" in done.stdout


def test_what_is_silenced_or_was_not_given_is_not_fixed(project):
    header = project.write("h.h", source("old"))
    project.write("a.c", '#include "h.h"\nvoid g(void) { for (;;); }\n')
    silenced = project.write("b.c", "// maplint: ignore-file[probe-fix]\n" + source("old"))
    assert "h.h:4:9" in project.run(*FIX, "a.c", "b.c").stdout
    assert header.read_text() == source("old")
    assert silenced.read_text().endswith(source("old"))


def test_a_header_that_is_included_through_a_link_too(project):
    header = project.write("real/h.h", source("old"))
    (project.root / "link").symlink_to("real")
    for folder in ("link", "real"):
        project.write(f"{folder}.c", f'#include "{folder}/h.h"\nvoid g(void) {{ for (;;); }}\n')
    done = project.run(*FIX)
    assert (done.returncode, done.stderr, header.read_text()) == (0, "", source("new"))


@pytest.mark.parametrize("name", ["src/a.c", "with space.c", 'odd"é.c'])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_git_applies_the_diff(project, name, end):
    project.git("init")
    path = project.write(name, source("old").replace("\n", end))
    done = project.run("--select=probe-fix", "--diff")
    assert (done.returncode, path.read_text()) == (1, source("old"))
    project.git("apply", stdin=done.stdout.encode())
    assert path.read_bytes().decode() == source("new").replace("\n", end)
    assert project.run("--select=probe-fix", "--diff").returncode == 0


def test_a_piped_source_comes_back_fixed(project):
    path = project.write("a.c", source("mid", "mid"))
    done = project.run(*FIX, "--stdin-filename=a.c", stdin=source("old"))
    assert (done.stdout, path.read_text()) == (source("new"), source("mid", "mid"))


def test_a_fix_that_needs_a_flag_says_so(project):
    project.write("a.c", "float f(float *x, int n, float s) {\nfor (int i = 0; i < n; i++) s += x[i];\nreturn s; }\n")
    (finding,) = project.findings(select="float-reduction")
    assert finding["fix"]["flag"] == "-fopenmp-simd"
    for verb in ("--diff", "--fix"):
        done = project.run(verb, "--unsafe-fixes", "--select=float-reduction")
        assert done.stderr == "maplint: 1 of the fixes has no effect unless you compile with -fopenmp-simd\n"
    assert project.run("--fix", "--unsafe-fixes", "--select=float-reduction").stderr == ""
