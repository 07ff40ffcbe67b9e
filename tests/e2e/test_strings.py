"""Kernels in the strings of a host are analysed, and all that is said of them is in the host's lines and columns."""

import json

import pytest

LINES = [
    "kernel void mirror(global int *v) {",
    "  local int row[64];",
    "  int me = get_local_id(0);",
    "  row[me] = v[get_global_id(0)];",
    "  v[get_global_id(0)] = row[63 - me];",
    "}",
]
KERNEL = "\n".join(LINES)
READ = "row[63 - me]"
TILE = """kernel __attribute__((reqd_work_group_size(32, 32, 1))) void turn(global float *g) {
  local float tile[32][32];
  int x = get_local_id(0), y = get_local_id(1);
  tile[y][x] = g[get_global_id(1) * 1024 + get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  g[get_global_id(1) * 1024 + get_global_id(0)] = tile[x][y];
}"""


def each_line(form, text=KERNEL):
    return "".join(form % line for line in text.split("\n"))


HOSTS = {
    "joined.c": "const char *source =\n" + each_line('  "%s\\n"\n') + ";\n",
    "one_line.c": "const char *source =\n" + each_line('  "%s"\n') + ";\n",
    "spliced.c": 'const char *source = "\\\n' + each_line("%s \\n\\\n") + '";\n',
    "array.c": "const char *source[] = {\n" + each_line('  "%s\\n",\n') + "};\n",
    "macro.h": "#define SOURCE \\\n" + each_line('  "%s\\n" \\\n') + "\n",
    "quoted.c": f"#define TEXT(...) #__VA_ARGS__\nconst char *source = TEXT(\n{KERNEL}\n);\n",
    "quoted_elsewhere.cpp": f"void f() {{\n  build(QUOTE(\n{KERNEL}\n));\n}}\n",
    "raw.cpp": f'// é\nnamespace a {{ std::string source = R"cl(\n{KERNEL})cl"; }}\n',
    "cplusplus.h": f'#include <string>\nconst std::string source = R"(\n{KERNEL})";\n',
    "constructed.cc": "cl::Source source(\n" + each_line('  "%s"\n') + ");\n",
    "stream.cpp": "void f() {\n  std::stringstream s;\n" + each_line('  s << "%s" << std::endl;\n') + "}\n",
    "void_first.cpp": f'auto source = R"({KERNEL.replace("kernel void", "void kernel")})";\n',
    "plain.py": f'# é\nSOURCE = """\n{KERNEL}\n"""\n',
    "percent.py": f'SOURCE = """\n{KERNEL.replace("64", "%(n)d")}\n""" % dict(n=8 * 8)\n',
    "format.py": f'SOURCE = """\n{KERNEL.replace("{", "{{").replace("}", "}}").replace("64", "{}")}""".format(64)\n',
    "fstring.py": f'N = 64\nSOURCE = f"""\n{KERNEL.replace("{", "{{").replace("}", "}}").replace("64", "{N}")}"""\n',
    "template.py": f'SOURCE = Template("""\n{KERNEL.replace("64", "${n}")}""").render(n=64)\n',
}


def position(text, part):
    before = text[: text.index(part)].split("\n")
    return len(before), len(before[-1]) + 1


def findings(project, *arguments):
    return project.findings(*arguments, select="work-item-race,incomplete-analysis,unused-ignore")


@pytest.mark.parametrize("saved", [str.encode, lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode()])
def test_each_style_gives_its_finding_at_the_host_s_place(project, saved):
    for name, text in HOSTS.items():
        project.write(name, saved(text))
    found = findings(project)
    assert {each["path"]: (each["line"], each["column"]) for each in found} == {
        name: position(text, READ) for name, text in HOSTS.items()
    }
    for each in found:
        write = position(HOSTS[each["path"]], "row[me]")
        assert (each["rule"], each["end_column"] - each["column"]) == ("work-item-race", len(READ))
        assert write in [(other["line"], other["column"]) for other in each["related"]]
        assert f"before line {each['line']}," in each["help"]
    assert findings(project) == found  # from the cache
    assert project.json()["coverage"] == {"kernels": len(HOSTS), "kernels_unread": 0, "loops": 0, "loops_unread": 0}


def test_the_report_has_the_kernel_beside_the_host_s_own_loops(project):
    text = HOSTS["joined.c"] + "void clear(int *a, int n) { for (int i = 0; i < n; i++) a[i] = 0; }\n"
    project.write("a.c", text)
    [file] = project.json("report")["files"]
    kernel, clear = file["functions"]
    assert (file["path"], clear["name"]) == ("a.c", "clear")
    assert (kernel["line"], kernel["column"]) == position(text, "mirror")
    assert position(text, READ) in [(each["line"], each["column"]) for each in kernel["work_items"]["accesses"]]
    assert ".cl" not in json.dumps(file)


def test_what_is_not_in_view_gives_no_error(project):
    source = KERNEL.replace("{", "{ local int t[64]; t[get_local_id(0)] = 0; barrier(CLK_LOCAL_MEM_FENCE);")
    source = "kernel __attribute__((reqd_work_group_size(64, 1, 1)))" + source.removeprefix("kernel")
    head, _, tail = source.partition("  v[get")
    project.write("certain.py", f'SOURCE = """{source}"""\n')
    project.write("statement.py", f'def f(sync):\n    return """{head}  %s\n  v[get{tail}""" % sync\n')
    chosen = f'def f(x):\n    s = """{head}"""\n    if x:\n        s += "me = me;"\n    return s + """v[get{tail}"""\n'
    project.write("branch.py", chosen)
    found = {each["path"]: each["severity"] for each in findings(project) if each["rule"] == "work-item-race"}
    assert (found.pop("certain.py"), found.pop("branch.py")) == ("error", "warning")
    assert "error" not in found.values()


@pytest.mark.parametrize(
    "text",
    [
        'std::string head() { return "kernel void add(global int *v) {"; }\n',
        'void head(Out *o) { sprintf(o->end, "__kernel void "); }\n',
    ],
)
def test_a_kernel_that_cannot_be_put_together_is_unread(project, text):
    project.write("a.cpp", text)
    result = project.json()
    assert [(each["rule"], each["line"]) for each in result["findings"]] == [("incomplete-analysis", 1)]
    assert (result["coverage"]["kernels"], result["coverage"]["kernels_unread"]) == (1, 1)


def test_text_that_only_looks_like_a_kernel(project):
    project.write("comment.cpp", f"/* {KERNEL} */\n")
    project.write("dead.cpp", f'#if 0\nauto s = R"({KERNEL})";\n#endif\n')
    project.write("metal.cpp", 'auto s = "kernel void k(device float *v [[buffer(0)]]) { v[0] = 1; }";\n')
    project.write("docstring.py", f'def f():\n    """For example:\n{KERNEL}"""\n')
    project.write("broken.py", "def (:\n")
    assert project.run().stdout == "0 files, 0 loops, 0 kernels: no findings\n"


def test_ignore_comments_of_the_host_and_in_the_string(project):
    ignore = "maplint: ignore[work-item-race]"
    project.write("inside.py", HOSTS["plain.py"].replace("- me];", f"- me]; // {ignore}"))
    project.write("above.py", HOSTS["plain.py"].replace("# é", f"# {ignore}"))
    project.write("after.py", HOSTS["plain.py"][:-1] + f"  # noqa  # {ignore}\n")
    project.write("file.py", HOSTS["plain.py"] + "# maplint: ignore-file[all]\n")
    project.write("beside.c", HOSTS["joined.c"].replace('me];\\n"', f'me];\\n" // {ignore}'))
    project.write("quoted.c", HOSTS["quoted.c"].replace("  v[get", f"// {ignore}\n  v[get"))
    project.write("raw.cpp", HOSTS["raw.cpp"].replace("  v[get", f"// {ignore}\n  v[get"))
    project.write("elsewhere.c", HOSTS["one_line.c"].replace("row[64];", f"row[64]; /* {ignore} */"))
    found = sorted((each["path"], each["rule"], each["line"]) for each in findings(project))
    assert found == [("elsewhere.c", "unused-ignore", 3), ("elsewhere.c", "work-item-race", 6)]


def test_a_baseline_outlives_a_shift_of_the_host(project):
    project.write("a.py", HOSTS["plain.py"])
    project.run("--write-baseline", "known.json")
    project.write("a.py", 'FIRST = "kernel void first(void) {}"\n' + HOSTS["plain.py"])
    assert (project.run().returncode, project.run("--baseline", "known.json").returncode) == (1, 0)


def test_a_fix_edits_the_host_or_is_withheld(project):
    fixable = {"a.c": "const char *s =\n" + each_line('"%s\\n"\n', TILE) + ";\n", "b.py": f'S = """{TILE}"""\n'}
    withheld = {
        "hole.py": f'S = """{TILE.replace("[32][32]", "[32][%d]")}""" % 32\n',
        "split.c": fixable["a.c"].replace("[32][32]", '[32][3" "2]'),
    }
    for name, text in (fixable | withheld).items():
        project.write(name, text)
    done = project.run("--select=bank-conflict", "--fix", "--unsafe-fixes")
    assert (done.stderr, done.stdout.count("[bank-conflict]")) == ("", len(withheld))
    expected = {name: text.replace("[32][32]", "[32][32 + 1]") for name, text in fixable.items()} | withheld
    assert {name: (project.root / name).read_text() for name in expected} == expected


def test_the_cache_follows_the_headers_of_host_and_kernel(project):
    project.write(
        "a.cpp", f'#include "host.h"\nauto s = "#include \\"k.h\\"\\n" R"({KERNEL})";\n'.replace("63 -", ')" AT R"(')
    )
    for host, header, count in (("OP", "63 -", 1), ("OP", "", 0), ("63 -", "", 1)):
        project.write("host.h", f'#define AT "{host}"\n')
        project.write("k.h", f"#define OP {header}\n")
        assert len(findings(project)) == count


def test_metal_whose_head_does_not_show_it(project):
    broken = 'void f(Writer w) { w += "using namespace metal;\\n"; w += "kernel void k("; w.indent(); }\n'
    filled = 'auto s = "#include <metal_stdlib>\\nkernel void k(" + parameters + ") { v[0] = 1; }";\n'
    project.write("broken.cpp", broken)
    project.write("filled.cpp", filled)
    assert project.run().stdout == "0 files, 0 loops, 0 kernels: no findings\n"
    project.write("both.cpp", broken + filled + HOSTS["raw.cpp"])
    assert [(each["path"], each["rule"]) for each in findings(project)] == [("both.cpp", "work-item-race")]


def test_a_function_that_appends_a_kernel_to_its_parameter(project):
    appends = each_line('  out.append("%s\\n");\n').replace("local int", 'local "); out.append(type); out.append("')
    text = f"template <class S> void emit(S &out, const std::string &type) {{\n{appends}}}\n"
    project.write("whole.hpp", text)
    project.write("shared.hpp", text.replace('  out.append("  int me', '  more(out);\n  out.append("  int me'))
    found = {each["path"]: (each["rule"], each["line"]) for each in findings(project)}
    assert found == {"whole.hpp": ("work-item-race", position(text, READ)[0]), "shared.hpp": ("incomplete-analysis", 2)}


def test_opencl_in_a_file_that_is_named_like_cplusplus(project):
    project.write("plain.cpp", f"/* kernel void old() {{}} */\n{KERNEL}\n")
    project.write("silenced.cpp", KERNEL.replace("- me];", "- me]; // maplint: ignore[work-item-race]"))
    project.write("emulated.cpp", f"#define kernel\n#define global\n{KERNEL}\n")
    project.write("part.inl", KERNEL)
    project.write("whole.cl", '#include "part.inl"\n')
    assert sorted((each["path"], each["line"]) for each in findings(project)) == [("part.inl", 5), ("plain.cpp", 6)]
    assert project.json()["coverage"] == {"kernels": 3, "kernels_unread": 0, "loops": 0, "loops_unread": 0}
