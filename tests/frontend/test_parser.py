import os

import pytest

from maplint.frontend.parser import Parser
from maplint.frontend.reuse.fingerprints import Reads
from maplint.frontend.reuse.last_version import BodyLeftOut
from maplint.frontend.syntax import Dialect

LOOPS = """#pragma once
#include <stddef.h>
#define EACH(i) for (int i = 0; i < 4; i++)
#define ALL(i) EACH(i)
#define JOIN(a, b) a##b
#define ONCE(x) do { x; } while (0)
#if 0
#define WIDTH 4
#else
#define WIDTH 8
#endif
typedef float real;
static void clear(real *a) {
    _Pragma("omp simd safelen(WIDTH)") EACH(i) a[i] = 0;
}
"""


@pytest.mark.parametrize(
    ("source", "parsed"),
    [
        ('void f(int *a) { ONCE(*a = 0); /* for */ "while"; }', False),
        ("void f(int *a) { ALL(i) a[i] = 0; }", True),
        ("void f(int *a) { JOIN(EA, CH)(i) a[i] = 0; }", True),
        ("void f(int *a) { SPIN; }", True),
        ("#include <list.h>\nvoid f(int *a) { LIST_EACH(a); }", True),
        ('#define T int\n#include "template.h"', True),
        ('#include "template.c"', True),
    ],
)
def test_only_a_file_that_cannot_hold_a_loop_is_not_parsed(project, source, parsed):
    header = project.write("loops.h", LOOPS)
    project.write("template.h", "void f(T *a) { for (;;); }")
    project.write("template.c", "void f(void) { for (;;); }")
    project.write("system/list.h", "#define LIST_EACH(p) while (*p++)")
    flags = ["-DSPIN=for(;;)", "-isystem", str(project.root / "system")]
    unit = project.open(f'#include "loops.h"\n{source}', flags=flags)
    assert (unit.parsed, "f" in [function.name for function in unit.functions]) == (parsed, parsed)
    assert header in unit.inputs


def summary(project, unit):
    functions = [
        (function.place, project.show(function.body.block), function.body.block.children[0].value, function.guesses)
        for function in unit.functions
    ]
    return functions, unit.skipped, sorted(unit.inputs), unit.probes


@pytest.mark.parametrize("bound", ["__LINE__", "FROM_HOST", "broken"])
def test_a_shared_precompiled_header_changes_no_result(project, bound):
    project.write("include/loops.h", LOOPS + "// worth precompiling\n" * 50_000)
    source = (
        f'// a file\n#include "loops.h"\nvoid f(real *a) {{\n#pragma omp simd safelen(WIDTH)\nALL(i) a[{bound}]; }}'
    )
    paths = [project.write(f"{name}.c", source) for name in "abc"]
    for path in paths:
        with project.parser.open(path, []) as shared, Parser([str(project.root)], None).open(path, []) as alone:
            assert summary(project, shared) == summary(project, alone)
            assert shared.functions[0].body.block.children[0].value.number("safelen") == 8
    assert len(os.listdir(project.scratch)) == 1


@pytest.mark.parametrize(
    ("opening", "header", "is_shared"),
    [
        ('#include "generated.h"', "", True),
        ("", '#include "generated.h"\n#if WIDE\ntypedef double real2;\n#endif', True),
        ("", "extern char buffer[BUFFER_SIZE];", True),
        ("", "extern char buffer[JOIN(BUFFER, _SIZE)];", True),
        ("", "extern handle_t table[4];", True),
        ("", "#ifndef CONFIGURED\n#error not configured\n#endif", True),
        ("", "#define SPIN(name) static void name(void) { for (;;); }\nSPIN(wait)", True),
        ("", "extern int table[4] = 1 +;", True),
        ("", "struct open { int first;", False),
        ("", "int unfinished = (1 +", False),
    ],
)
def test_headers_with_errors_are_shared_and_change_no_result(project, opening, header, is_shared):
    project.write("loops.h", LOOPS + "// worth precompiling\n" * 50_000 + header)
    for name in "abcde":
        body = f"ALL(i) a[i] = sizeof table + SIZE_{name.upper()}; }}\nvoid g(real *a) {{ ALL(i) a[BUFFER_SIZE] = 0;"
        path = project.write(
            f"{name}.c", f'// {name * ord(name)}\n{opening}\n#include "loops.h"\nvoid f(real *a) {{ {body} }}'
        )
        with project.parser.open(path, []) as shared, Parser([str(project.root)], None).open(path, []) as alone:
            assert summary(project, shared) == summary(project, alone)
    assert any(project.scratch.glob("*.pch")) == is_shared


@pytest.mark.parametrize("keep", [False, True])
def test_a_header_that_changes_is_seen_though_its_size_and_time_stay(project, keep):
    def element():
        with project.parser.open(main, [], keep=keep) as unit:
            return unit.functions[0].body.parameters[0].type.element.name

    header = project.write("real.h", "typedef float  real;")
    main = project.write("main.c", '#include "real.h"\nvoid f(real *a) { for (;;); }')
    assert [element(), element(), element()] == ["float"] * 3
    before = os.stat(header)
    project.write("real.h", "typedef double real;")
    os.utime(header, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert element() == "double"
    project.parser.release(main)


SOURCE = """#include "loops.h"
int step = 1;
int next(int i) {
    return i + step;
}
void caller(int *a) {
    for (int i = 0; i < LIMIT; i = next(i)) a[i] = 0;
}
void other(int *a) {
    #pragma omp simd safelen(WIDTH)
    for (;;) *a = 5;
}
#ifdef WIDE
void dead(int *a) {
    a[7] = 0;
}
#endif
"""
READS = {"caller": Reads(bodies=frozenset(["next"]))}


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        ("void caller", "\n\nvoid caller", []),
        ("*a = 5", "*a = 6", ["other"]),
        ("a[7]", "a[8]", []),
        ("void dead", "int dead", ["clear", "caller", "other"]),
        ("safelen", "simdlen", ["other"]),
        ("i + step", "i - step", ["caller"]),
        ("int step", "char step", ["clear", "caller", "other"]),
        ("    return", "#define a b\n    return", ["clear", "caller", "other"]),
        ("int step", "enum { LIMIT = 3 }; int step", ["clear", "caller", "other"]),
    ],
)
def test_a_kept_unit_follows_edits_and_its_digests_tell_which_functions_changed(project, old, new, changed):
    project.write("loops.h", LOOPS)
    path = project.write("main.c", "")
    versions = []
    for text in (SOURCE, SOURCE.replace(old, new)):
        unsaved = {path: text.encode()}
        with project.parser.open(path, [], unsaved, keep=True) as kept:
            versions.append(
                {function.name: kept.digest(function, READS.get(function.name, Reads())) for function in kept.functions}
            )
            with Parser([str(project.root)], None).open(path, [], unsaved) as fresh:
                assert summary(project, kept) == summary(project, fresh)
    project.parser.release(path)
    assert [name for name, digest in versions[0].items() if versions[1][name] != digest] == changed


@pytest.mark.parametrize(
    ("old", "new", "left_out"),
    [
        ("a[i] = 0", "a[i] = 1", ["other"]),
        ("a[i] = 0", "a[i] = ", ["other"]),
        ("*a = 5", "*a = 6", ["caller"]),
        ("a[i] = 0", "a[i = 0", []),
        ("a[i] = 0", "a[i] = 0 /*", []),
        ("step = 1", "step = 2", []),
        ("    for (int", "#define b a\n    for (int", []),
    ],
)
def test_an_edit_inside_one_body_is_parsed_without_the_bodies_that_are_not_needed(project, old, new, left_out):
    def is_left_out(function):
        try:
            return not function.body
        except BodyLeftOut:
            return True

    project.write("loops.h", LOOPS)
    path, flags = project.write("main.c", ""), ["-DLIMIT=9"]
    with project.parser.open(path, flags, {path: SOURCE.encode()}, keep=True):
        unsaved = {path: SOURCE.replace(old, new).encode()}
    with project.parser.open(path, flags, unsaved, keep=True, needed=lambda edited: ["next"]) as unit:
        assert [each.name for each in unit.functions if is_left_out(each)] == left_out
    with project.parser.open(path, flags, unsaved, keep=True) as unit:
        assert not any(map(is_left_out, unit.functions))
    project.parser.release(path, tuple(flags))


def test_a_closed_unit_refuses_to_be_read(project):
    with project.parser.open(project.write("main.c", "void f(void) { for (;;); }"), []) as unit:
        (function,) = unit.functions
    with pytest.raises(ValueError, match="closed"):
        _ = function.body


def test_the_last_flag_decides_the_dialect(project):
    flags = ["-ffast-math", "-fwrapv", "-fno-strict-aliasing", "-fno-fast-math"]
    assert project.open("", flags=flags).dialect == Dialect(strict_aliasing=False, wrapping=True)


def test_an_answer_is_computed_once_and_each_asker_depends_on_what_it_read(project):
    unit = project.open("static int g(void) { return 1; }\nvoid f(void) { for (;;) g(); }\nvoid h(void) { for (;;); }")
    f, h = unit.functions
    asked = []

    def question(function):
        asked.append(function)
        return bool(function.body) and unit.definition("g").brief

    unit.take_reads()
    assert h.body and f.answer(question)
    assert unit.take_reads() == Reads(frozenset("fh"), frozenset("g"))
    assert f.answer(question) and asked == [f]
    assert unit.take_reads() == Reads(frozenset("f"), frozenset("g"))
