import json
from os.path import abspath

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from maplint.project.errors import UsageError
from maplint.project.flags import allowed


@pytest.mark.parametrize(
    ("words", "kept"),
    [
        ("-I inc -Isrc -isystem ../sys --sysroot=root", "-I/p/inc -I/p/src -isystem/sys --sysroot=/p/root"),
        ("-D A=1 -UB -Wp,-DC,-MD,x.d -Xclang -DE", "-DA=1 -UB -DC -DE"),
        ("-MD -MF -Dx -MJ y -o -Dz --config=c -fplugin=p.so -Xclang -load -Xclang p.so -save-temps b.c", ""),
        ("-fopenmp -fconserve-stack -fmodules -mllvm -mx -std=c++17 -Wall -include-pch a.pch", ""),
        (
            "-std=gnu11 -fwrapv -mavx2 -target arm64 -include config.h",
            "-std=gnu11 -fwrapv -mavx2 --target=arm64 -include config.h",
        ),
        ("-x c++ -mllvm=-stats -module-dependency-dir -x cl -std=CL2.0", "-xcl -std=CL2.0"),
        ("-O2 -Ofast", "-Ofast"),
        ("-Ofast -O2 -I", ""),
    ],
)
def test_the_allow_list(words, kept):
    assert allowed(words.split(), "/p") == tuple(kept.split())


def test_response_files(tree):
    tree({"flags.rsp": '-DA="b c" @more.rsp', "more.rsp": "-MF x -DD", "loop.rsp": "@loop.rsp"})
    assert allowed(["@flags.rsp"], abspath(".")) == ("-DA=b c", "-DD")
    with pytest.raises(UsageError, match="without end"):
        allowed(["@loop.rsp"], abspath("."))


def test_a_file_takes_its_own_command_or_the_nearest(tree):
    commands = [
        {"directory": abspath("build"), "file": "../one/a.c", "command": 'cc -I../inc "-DWHO=\\"a b\\"" -c ../one/a.c'},
        {"directory": abspath("."), "file": "two/b.c", "arguments": ["cc", "-DB"]},
        {"directory": abspath("."), "file": "two/a.cpp", "arguments": ["c++", "-DCPP"]},
    ]
    workspace = tree({"build/compile_commands.json": json.dumps(commands)}, define=["LAST"])
    assert workspace.flags(abspath("one/a.c")) == (f"-I{abspath('inc')}", '-DWHO="a b"', "-DLAST")
    assert workspace.flags(abspath("two/deep/new.c")) == ("-DB", "-DLAST")
    assert workspace.flags(abspath("two/k.cl")) == ("-DLAST",)


def test_a_flags_file_serves_both_languages(tree):
    workspace = tree({"compile_flags.txt": "\ufeff-std=c99\r\n\r\n-cl-std=CL2.0\r\n-I\r\nmy dir\r\n"})
    assert workspace.flags(abspath("src/a.c")) == ("-std=c99", f"-I{abspath('my dir')}")
    assert workspace.flags(abspath("k.cl")) == ("-cl-std=CL2.0", f"-I{abspath('my dir')}")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("[{", "line 1"),
        ("{}", "expected a list"),
        ('[{"file": "a.c"}]', "entry 1: expected `directory`"),
        ('[{"directory": ".", "file": "a.c", "command": "cc \'"}]', "the command for a.c: No closing quotation"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=["syntax", "shape", "entry", "quotes", "depth"],
)
def test_a_broken_database_is_named(tree, text, said):
    with pytest.raises(UsageError, match=rf"^compile_commands\.json: .*{said}"):
        tree({"compile_commands.json": text}).flags(abspath("a.c"))


WORDS = st.lists(
    st.sampled_from(["-I", "-include", "-MF", "-Xclang", "-Wp,", "--config=x", "@", "'", "\0", "-D", "a.c"])
)


@settings(derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(words=WORDS, glue=st.sampled_from([" ", ""]))
def test_no_command_smuggles_a_flag(tree, words, glue):
    entry = {"directory": ".", "file": "a.c", "command": "cc " + glue.join(words)}
    try:
        flags = tree({"compile_commands.json": json.dumps([entry])}).flags(abspath("a.c"))
    except UsageError as error:
        assert str(error).startswith("compile_commands.json: ")
    else:
        assert all(flag.startswith(("-I", "-D", "-include")) or not flag.startswith(("-", "@")) for flag in flags)
