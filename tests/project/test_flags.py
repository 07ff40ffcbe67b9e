import json
import subprocess
from os.path import abspath

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from maplint.project.compilation.flags import given as allowed
from maplint.project.compilation.words import split_windows
from maplint.project.errors import UsageError


def flags_of(workspace, name="a.c"):
    [configuration] = workspace.configurations(abspath(name))
    return configuration.flags


def database(*commands, file="a.c", directory="."):
    return json.dumps([{"directory": directory, "file": file, "command": each} for each in commands])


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
        ("-Ofast -O2 -I", "-O2"),
        ("-O2 -O0 -fno-tree-vectorize -fveclib=libmvec", "-fno-tree-vectorize -fveclib=libmvec"),
        (
            "--std=c11 --std gnu99 --ansi --include=x.h --imacros y.h",
            "-std=c11 -std=gnu99 -ansi -include x.h -imacros y.h",
        ),
        ("--define-macro A --undefine-macro=B --include-directory=i --machine=avx", "-DA -UB -I/p/i -mavx"),
        (
            "-iprefix /opt/ -iwithprefix a -iwithprefixbefore b --include-prefix=c/ --include-with-prefix=d",
            "-idirafter/opt/a -I/opt/b -idirafter/p/c/d",
        ),
        ("-Xclang -target-feature -Xclang +avx -isystem-after x -I- -arch arm64", "--target=arm64-apple-macos"),
        (
            "-xCORE-AVX2 -xHost -xSSE4.2 -axAVX -qopenmp -xc -xsapphirerapids",
            "-march=core-avx2 -march=native -march=nehalem -march=sapphirerapids",
        ),
        (
            "-fp-model fast=2 -fp-model=precise -no-ansi-alias",
            "-fassociative-math -fno-associative-math -fno-strict-aliasing",
        ),
        ("/DA=1 /I inc -DB -I /Data", "-DA=1 -I/p/inc -DB -I/Data"),
        ("-I /Include -o /Data", "-I/Include"),
    ],
)
def test_the_allow_list(words, kept):
    assert allowed(words.split(), "/p") == tuple(kept.split())


def test_response_files(tree):
    tree({"flags.rsp": '-DA="b c" @more.rsp', "more.rsp": "-MF x -DD", "loop.rsp": "@loop.rsp"})
    assert allowed(["@flags.rsp"], abspath(".")) == ("-DA=b c", "-DD")
    with pytest.raises(UsageError, match="in a cycle"):
        allowed(["@loop.rsp"], abspath("."))


def test_a_file_takes_its_own_command_or_the_nearest(tree):
    commands = [
        {"directory": abspath("build"), "file": "../one/a.c", "command": 'cc -I../inc "-DWHO=\\"a b\\"" -c ../one/a.c'},
        {"directory": abspath("."), "file": "two/b.c", "arguments": ["cc", "-DB"]},
        {"directory": abspath("."), "file": "two/a.cpp", "arguments": ["c++", "-DCPP"]},
    ]
    workspace = tree({"build/compile_commands.json": json.dumps(commands)}, define=["LAST"])
    assert flags_of(workspace, "one/a.c") == (f"-I{abspath('inc')}", '-DWHO="a b"', "-DLAST")
    assert flags_of(workspace, "two/deep/new.c") == ("-DB", "-DLAST")
    assert flags_of(workspace, "two/k.cl") == ("-DLAST",)


def test_a_flags_file_serves_both_languages(tree):
    workspace = tree({"compile_flags.txt": "\ufeff-std=c99\r\n\r\n-cl-std=CL2.0\r\n-I\r\nmy dir\r\n"})
    assert flags_of(workspace, "src/a.c") == ("-std=c99", f"-I{abspath('my dir')}")
    assert flags_of(workspace, "k.cl") == ("-cl-std=CL2.0", f"-I{abspath('my dir')}")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("[{", "line 1"),
        ("{}", "expected a list"),
        ('[{"file": "a.c"}]', "entry 1: expected `directory`"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=["syntax", "shape", "entry", "depth"],
)
def test_a_broken_database_is_named(tree, text, said):
    with pytest.raises(UsageError, match=rf"^compile_commands\.json: .*{said}"):
        tree({"compile_commands.json": text}).configurations(abspath("a.c"))


WORDS = st.lists(
    st.sampled_from(["-I", "-include", "-MF", "-Xclang", "-Wp,", "--config=x", "@", "'", "\0", "-D", "a.c"])
)


@settings(derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(words=WORDS, glue=st.sampled_from([" ", ""]))
def test_no_command_smuggles_a_flag(tree, words, glue):
    entry = {"directory": ".", "file": "a.c", "command": "cc " + glue.join(words)}
    flags = flags_of(tree({"compile_commands.json": json.dumps([entry])}))
    assert all(flag.startswith(("-I", "-D", "-include")) or not flag.startswith(("-", "@")) for flag in flags)


@pytest.mark.parametrize(
    ("command", "kept"),
    [
        ("/opt/x/bin/aarch64-acme-linux-gnu-gcc-13", "--target=aarch64-acme-linux-gnu"),
        ("ccache distcc powerpc64-acme-linux-cc", "--target=powerpc64-acme-linux"),
        ("env -u X CC=x86_64-elf-gcc sccache riscv32-unknown-elf-gcc-12.2.0", "--target=riscv32-unknown-elf"),
        ("LANG=C /usr/lib/ccache/mips-mti-elf-gcc", "--target=mips-mti-elf"),
        ("python3 wrap.py armv7a-linux-androideabi21-clang", "--target=armv7a-linux-androideabi21"),
        (r'"C:\Program Files\Arm\bin\arm-acme-eabi-gcc.EXE" -Ia\b', "--target=arm-acme-eabi -fshort-enums -I./a/b"),
        ("i686-acme-mingw32-gcc-posix", "--target=i686-acme-mingw32"),
        ("msp430-gcc", "--target=msp430"),
        ("emcc", "--target=wasm32-unknown-emscripten"),
        *((name + " -o x86_64-elf-gcc", "") for name in ("mpicc", "afl-gcc", "musl-gcc", "clang-18", "tcc", "c99")),
        ("ccache -DA", "-DA"),
        ("gcc /DA /nologo", ""),
        ("mpiicx -xCORE-AVX512", "-fassociative-math -march=skylake-avx512"),
        ("wrapper /nologo /DA", "-DA"),
    ],
)
def test_what_the_compilers_name_says(tree, command, kept):
    flags = flags_of(tree({"compile_commands.json": database(command + " -c a.c"), "a.c": ""}))
    assert " ".join(flags).replace(abspath("."), ".") == kept


@pytest.mark.parametrize(
    ("command", "kept"),
    [
        (
            r"cl /DA /D B#2 -DC /UE /Iinc\sub /I/abs /external:I ext /FIpre.h",
            "-DA -DB=2 -DC -UE -I./inc/sub -I/abs -isystem./ext -include pre.h",
        ),
        (
            "clang-cl-18 /std:c17 /arch:AVX2 /J /Zp4 /fp:fast -mfma /clang:-fwrapv",
            "-std=c17 -march=x86-64-v3 -funsigned-char -fpack-struct=4 -fassociative-math -mfma -fwrapv",
        ),
        ("clang --driver-mode=cl -MT -DA /Fo: /Ia /Users/me/a.c /Data/a.c /Images/a.c /link /DEBUG", "-D_MT -DA"),
        (
            "ccache icx-cl /QxCORE-AVX2 /Qstd:c99 /fp:precise -- /Dx",
            "-fassociative-math -march=core-avx2 -std=c99 -fno-associative-math",
        ),
    ],
)
def test_microsofts_spelling(tree, command, kept):
    target, aliasing, *flags = flags_of(tree({"compile_commands.json": database(command), "a.c": ""}))
    assert (target, aliasing) == ("--target=x86_64-pc-windows-msvc", "-fno-strict-aliasing")
    assert " ".join(flags).replace(abspath("."), ".") == kept


@given(st.lists(st.text(" \t\"\\a'")))
def test_windows_quoting_is_undone(words):
    assert split_windows(subprocess.list2cmdline(words)) == words


def test_a_folder_may_start_at_a_sysroot_of_another_origin(tree):
    files = {"compile_commands.json": database("cc -I=/inc -isystem '$SYSROOT/sys' -I=near"), "a.c": "", "root/x": ""}
    assert flags_of(tree(files)) == ("-I/inc", "-isystem/sys", f"-I{abspath('near')}")
    root = abspath("root")
    assert flags_of(tree({}, extra_arg=["--sysroot=root"]))[:2] == (f"-I{root}/inc", f"-isystem{root}/sys")


def test_a_toolchain_brings_its_own_library(tree):
    command = f"{abspath('kit')}/bin/riscv32-acme-elf-gcc"
    files = {"compile_commands.json": database(command), "a.c": "", "kit/riscv32-acme-elf/include/stdio.h": ""}
    assert flags_of(tree(files))[1] == f"--sysroot={abspath('kit/riscv32-acme-elf')}"


@pytest.mark.parametrize(
    ("command", "cpu", "kept"),
    [
        ("cc -march=native -mtune=native", None, ["-march=x86-64-v3"]),
        ("icx -xHost -fp-model precise", "x86-64-v4", ["-march=x86-64-v4"]),
        ("cc -march=native -mcpu=native", "neon", []),
        ("aarch64-acme-elf-gcc -march=native", None, []),
    ],
)
def test_native_never_means_the_host(tree, command, cpu, kept):
    workspace = tree({"compile_commands.json": database(command), "a.c": ""}, **({"cpu": cpu} if cpu else {}))
    assert [flag for flag in flags_of(workspace) if flag.startswith("-m")] == kept


def test_entries_that_differ_in_nothing_that_counts_are_one(tree):
    commands = database("cc -DA -o a.o", "cc -DB", "cc -DA -fPIC -o a.lo")
    workspace = tree({"compile_commands.json": commands, "a.c": ""})
    assert [each.flags for each in workspace.configurations(abspath("a.c"))] == [("-DA",), ("-DB",)]


@pytest.mark.parametrize(
    ("command", "kept", "said"), [("cc -DA @gone -DB", ("-DA", "-DB"), "@gone"), ("cc '", (), "quot")]
)
def test_what_cannot_be_read_of_a_command_is_named(tree, command, kept, said):
    workspace = tree({"compile_commands.json": database(command), "a.c": ""})
    assert workspace.configurations(abspath("a.c")) == [(kept, False)]
    [error] = workspace.problems.errors
    assert error.startswith("compile_commands.json: the command for a.c: ") and said in error


@pytest.mark.parametrize("old", ["/gone/proj", "D:\\work\\proj", "ORIGINAL"], ids=["moved", "windows", "copied"])
@pytest.mark.parametrize("named", [False, True])
def test_a_database_follows_its_tree(tree, monkeypatch, old, named):
    old = old.replace("ORIGINAL", abspath("original"))
    rows = [
        {"directory": f"{old}/build", "file": file, "arguments": ["cc", f"-I{old}/inc", "-I../src", "@flags.rsp", flag]}
        for file, flag in [(f"{old}/src/a.c", "-DSRC"), ("../a.c", "-DTOP")]
    ]
    sources = {
        f"{top}/{name}": "" for top in ("original", "new") for name in ("src/a.c", "a.c", "inc/x.h", ".git/HEAD")
    }
    files = {"new/build/compile_commands.json": json.dumps(rows), "new/build/flags.rsp": "-DR".encode("utf-16")}
    workspace = tree(sources | files, **({"build_dir": "new/build"} if named else {}))
    new = abspath("new")
    assert flags_of(workspace, "new/src/a.c") == (f"-I{new}/inc", f"-I{new}/src", "-DR", "-DSRC")
    assert flags_of(workspace, "new/a.c")[-1] == "-DTOP"
    assert not workspace.problems.errors | workspace.problems.notices


def test_a_moved_tree_takes_its_precompiled_headers_along(tree):
    listed = '/* generated */\n\n#pragma GCC system_header\n#include "/gone/inc/x.h"\n#include <math.h>\n'
    commands = database("""cc -include /gone/pch.h '-DCONFIG="/gone/inc/x.h"'""", directory="/gone")
    workspace = tree({"compile_commands.json": commands, "a.c": "", "inc/x.h": "", "pch.h": listed})
    header = abspath("inc/x.h")
    assert flags_of(workspace) == ("-include", header, "-include", "math.h", f'-DCONFIG="{header}"')


def test_another_projects_database_is_not_used_and_a_message_says_so(tree):
    rows = [
        {"directory": abspath("other"), "file": name, "command": "cc -DOTHER"}
        for name in ("main.c", "x.c", "y.c", "z.c")
    ]
    files = {f"other/{row['file']}": "" for row in rows} | {"own/main.c": "", "own/.git/HEAD": ""}
    workspace = tree(files | {"own/compile_commands.json": json.dumps(rows)})
    assert flags_of(workspace, "own/main.c") == ()
    [notice] = workspace.problems.notices
    assert notice.startswith("own/compile_commands.json is not used")
