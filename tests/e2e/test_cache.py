import os
import shutil

import pytest

from e2e.sources import loop

RULES = "probe-access,probe-run"


@pytest.fixture
def warm(project):
    project.write("on.h", "#define ON 1\n")
    project.write("src/a.c", f'#include "on.h"\n#if ON\n{loop()}#endif\n')
    project.write("src/b.c", loop(array="good"))
    assert project.places(select=RULES) == ["src/a.c:5"]
    project.log.write_text("")
    return project


def analysed(project):
    return project.log.read_text().split()[::2]


def test_a_second_run_analyses_nothing_and_imports_nothing_heavy(warm):
    done, imported = warm.run_noting_imports(f"--select={RULES}")
    assert "src/a.c:5:9" in done.stdout
    assert analysed(warm) == []
    assert "maplint.engine.linter" in imported
    assert not imported & {"dataclasses", "ctypes", "pickle", "importlib.metadata", "maplint.facts", "islpy"}


def test_a_header_that_keeps_its_size_and_time(warm):
    before = (warm.root / "on.h").stat()
    os.utime(warm.write("on.h", "#define ON 0\n"), ns=(before.st_atime_ns, before.st_mtime_ns))
    assert warm.places(select=RULES) == []
    assert analysed(warm) == ["a.c"]


def test_a_new_header_that_is_found_first(warm):
    warm.write("src/on.h", "#define ON 0\n")
    assert warm.places(select=RULES) == []


@pytest.mark.parametrize(
    ("name", "new", "flags"),
    [
        ('"sub/on.h"', "first/sub/on.h", ["-Ifirst", "-Ilast"]),
        ('"sub/on.h"', "src/sub/on.h", ["-Ilast"]),
        ("NAME", "first/sub/on.h", ["-Ifirst", "-Ilast"]),
        ("<sys/types.h>", "first/sys/types.h", ["-Ifirst"]),
        ('"deep/on.h"', "../outside/deep/on.h", ["-I../outside"]),
        ('"../../outside/on.h"', "../outside/on.h", []),
        ('"on.h"', "../path/on.h", []),
        ('"link.h"', "../target.h", ["-Ifirst", "-Ilast"]),
    ],
)
def test_a_header_that_appears_anywhere_on_the_search_path(project, name, new, flags):
    for folder in ("first/sub", "first/sys", "src/sub", "../outside/deep", "../path"):
        (project.root / folder).mkdir(parents=True)
    (project.root / "first/link.h").symlink_to("../../target.h")
    project.write("last/sub/on.h", "")
    project.write("last/link.h", "")
    project.write("src/a.c", f"#define NAME <sub/on.h>\n#include {name}\n#ifdef ON\n{loop()}#endif\n")
    project.env["CPATH"] = str(project.root.parent / "path")
    assert project.places("src", *flags, select="probe-access") == []
    project.write(new, "#define ON\n")
    assert project.places("src", *flags, select="probe-access") == ["src/a.c:6"]


def test_an_embedded_file_that_changes(project):
    size = 'const char data[] = {\n#embed "data.bin"\n};\n'
    project.write("a.c", f"{size}int v[4];\nvoid f(void) {{ for (int i = 0; i < (int)sizeof data; i++) v[i] = 0; }}\n")
    for text, expected in (("1234", []), ("12345", ["a.c:5"])):
        project.write("data.bin", text)
        assert project.places(select="out-of-bounds") == expected


def test_a_missing_header_that_appears_elsewhere_in_the_tree(project):
    project.write("src/a.c", f'#include "on.h"\n#if ON\n{loop()}#endif\n')
    assert project.places(select=RULES) == []
    project.write("gen/deep/on.h", "#define ON 1\n")
    assert project.places(select=RULES) == ["src/a.c:5"]


@pytest.mark.parametrize(
    ("test", "header"),
    [
        ('#if __has_include("extra.h")', "inc/extra.h"),
        ("#if __has_include ( <deep/extra.h> )", "more/deep/extra.h"),
        ("#if __has_include_next(<ask.h>)", "more/ask.h"),
        ("#define HAS(name) __has_include(name)\n#if HAS(<extra.inc>)", "more/extra.inc"),
        ("#define NAMED(stem) <stem.h>\n#if __has_include(NAMED(extra))", "more/extra.h"),
    ],
)
def test_a_header_that_is_only_asked_for_comes_and_goes(project, test, header):
    project.write("inc/ask.h", f"{test}\n#define ON\n#endif\n")
    project.write("more/deep/other.h", "")
    project.write("src/a.c", f"#include <ask.h>\n#ifdef ON\n{loop()}#endif\n")
    arguments = ("-Iinc", "-Imore", "src")
    assert project.places(*arguments, select=RULES) == project.places(*arguments, select=RULES) == []
    assert analysed(project) == ["a.c"]
    path = project.write(header, "")
    assert project.places(*arguments, select=RULES) == ["src/a.c:5"]
    path.unlink()
    assert project.places(*arguments, select=RULES) == []


def test_an_optional_header_that_the_flags_do_not_reach_is_not_supplied(project):
    project.write("ports/extra.h", "")
    project.write("a.c", f'#if __has_include("extra.h")\n#include "extra.h"\n{loop()}#endif\n')
    assert (project.places("-Iinc"), project.places("-Iports")) == ([], ["a.c:5"])


def test_a_header_that_gains_a_loop_macro(project):
    project.write("each.h", "#define EACH\n")
    project.write("a.c", '#include "each.h"\nvoid f(int *bad, int i) {\n    EACH bad[i] = 0;\n}\n')
    assert project.places() == []
    project.write("each.h", "#define EACH for (; i < 99; i++)\n")
    assert project.places() == ["a.c:3"]


def test_a_rule_that_is_edited(warm, tmp_path):
    plugin = shutil.copytree(warm.env["PYTHONPATH"], tmp_path / "plugin")
    rules = plugin / "probe_rules.py"
    rules.write_text(rules.read_text().replace("is bad", "is worse"))
    assert "is worse" in warm.run(f"--select={RULES}", env={"PYTHONPATH": str(plugin)}).stdout


def test_a_damaged_or_unusable_cache_changes_nothing(warm):
    expected = warm.findings(select=RULES)
    for entry in warm.cache.iterdir():
        entry.write_bytes(entry.read_bytes().replace(b"is bad", b"is sad"))
    assert warm.findings(select=RULES) == expected
    assert warm.findings(select=RULES, env={"MAPLINT_CACHE_DIR": str(warm.root / "on.h" / "x")}) == expected


def test_two_runs_at_once(project):
    for number in range(6):
        project.write(f"{number}.c", loop())
    runs = [project.start("--select=probe-access") for _ in range(2)]
    assert [run.communicate() for run in runs] == [(project.run("--select=probe-access").stdout.encode(), b"")] * 2


def test_no_cache_writes_none(project):
    project.write("a.c", loop())
    assert project.places("--no-cache") == ["a.c:3"]
    assert not project.cache.exists()
