"""Code that several files share, and the shards that split those files."""

import json

import pytest

from e2e.sources import loop

HELPER = "static inline int get(const int *bad, int i) {\n    return bad[i];\n}\n"


def caller(name):
    body = "    for (int i = 0; i < n; i++)\n        a[i] = get(b, i);\n"
    return f'#include "get.h"\nvoid {name}(int *a, int *b, int n) {{\n{body}}}\n'


def test_a_helpers_callers_make_one_finding(project):
    project.write("get.h", HELPER)
    project.write("a.c", caller("a"))
    project.write("b.c", caller("b"))
    [finding] = project.findings()
    assert (finding["path"], finding["line"]) == ("get.h", 2)
    assert [each["path"] for each in finding["related"]] == ["a.c", "b.c"]
    assert project.findings("--exclude", "get.h") == []


def test_a_macros_expansions_make_one_finding(project):
    define = "#define CLEAR(T) for (int i = 0; i < n; i++) bad[i] = (T)0;\n"
    project.write("a.c", define + "void f(int *bad, int n) {\n    CLEAR(int)\n    CLEAR(char)\n}\n")
    [finding] = project.findings()
    assert (finding["line"], finding["related"][-1]["line"]) == (3, 4)


@pytest.mark.parametrize("given", [".", "include/impl.h"])
def test_a_header_is_read_as_the_file_that_includes_it_reads_it(project, given):
    project.write("include/impl.h", f"#if defined IMPLEMENT && defined FLAG\n{loop()}#endif\n")
    project.write("src/a.c", '#include "../include/impl.h"\n' + loop("a", "good"))
    project.write("src/z.c", '#define IMPLEMENT\n#include "../include/impl.h"\n')
    commands = [{"directory": ".", "file": "src/z.c", "arguments": ["cc", "-DFLAG"]}]
    project.write("compile_commands.json", json.dumps(commands))
    assert project.places(given) == ["include/impl.h:4"]


def test_a_header_that_nothing_includes_is_read_alone(project):
    project.write("alone.h", loop())
    assert project.places() == ["alone.h:3"]


@pytest.fixture
def tangled(project):
    project.write("get.h", HELPER)
    project.write("alone.h", loop("alone"))
    project.write("both.h", "static inline " + loop("both"))
    for name in "abcde":
        project.write(f"{name}.c", '#include "both.h"\n' * (name in "be") + caller(name) + loop(name * 2))
    project.write("plain.c", loop("plain"))
    return project


@pytest.mark.parametrize("count", [2, 5])
def test_shards_together_give_the_findings_of_one_run(tangled, count):
    shards = [tangled.findings("--shard", f"{index + 1}/{count}") for index in range(count)]
    whole = tangled.findings()
    assert len(whole) == len({each["fingerprint"] for each in whole}) == 9
    assert sorted(json.dumps(each) for shard in shards for each in shard) == sorted(map(json.dumps, whole))
    assert all(shards)


@pytest.mark.parametrize("verb", [["check", "--select=all", "--ignore=probe-run"], ["report"]])
def test_the_same_bytes_for_any_jobs_order_hash_seed_and_cache(tangled, verb):
    names = sorted(path.name for path in tangled.root.iterdir())
    runs = [
        tangled.run(*verb, "--format=json", "--jobs=1", "--no-cache", env={"PYTHONHASHSEED": "1"}),
        tangled.run(*verb, "--format=json", "--jobs=4", *reversed(names), env={"PYTHONHASHSEED": "2"}),
        tangled.run(*verb, "--format=json", ".", "a.c", env={"PYTHONHASHSEED": "3"}),
    ]
    assert len({done.stdout for done in runs}) == 1
    assert "both.h" in runs[0].stdout


def test_the_headers_of_one_includer_give_together_what_each_gives_alone(project):
    project.write("a.h", f"#ifdef WIDE\n#pragma omp declare simd\n#endif\n{loop()}")
    project.write("b.h", "#ifdef _OPENMP\n" + loop("g") + "#endif\n")
    project.write("c.h", loop("h"))
    project.write("all.c", '#include "a.h"\n#include "b.h"\n#ifdef NEVER\n#include "c.h"\n#endif\n')
    alone = [place for name in ("a.h", "b.h", "c.h") for place in project.places(name, "--no-cache")]
    assert project.places("--jobs=1") == alone
    assert len(alone) == 3
