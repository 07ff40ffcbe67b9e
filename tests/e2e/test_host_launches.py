"""What is read of a kernel's launch from its host, and what must not be."""

import json

import pytest

from maplint.host.launches.project import Hosts
from maplint.kernel_launch import UNKNOWN_SIZES

KERNELS = """__kernel void total(__global int *sum, int n, __local int *tile) {
    if (get_local_id(0) == 0)
        sum[0] += n * get_global_id(0);
}
__kernel void other(__global int *v) { v[get_global_id(0)] = 0; }
"""
C_HOST = """#include <CL/cl.h>
#define N 256
%s
int main(int argc, char **argv) {
    const char *text = load("sums.cl");
    cl_program p = clCreateProgramWithSource(ctx, 1, &text, NULL, &err);
    clBuildProgram(p, 0, NULL, "-DWIDTH=4 -D FAST -cl-mad-enable", NULL, NULL);
    cl_kernel k = clCreateKernel(p, "total", &err);
    size_t global[] = {N}, local[] = {64, 1};
    int n = 7;
    %s;
    clEnqueueNDRangeKernel(q, k, 1, NULL, global, local, 0, NULL, NULL);
}
"""
SET_N = "clSetKernelArg(k, 1, sizeof(int), &n);"
LAUNCH = "clEnqueueNDRangeKernel(q, k, 1, NULL, global, %s, 0, NULL, NULL)"


def facts(files, path="sums.cl"):
    files = {f"/project/{name}": text.encode() for name, text in {"sums.cl": KERNELS, **files}.items()}
    hosts = Hosts(dict.fromkeys(files, ""), lambda path: files.get(path, b""), lambda _, compute: json.dumps(compute()))
    return hosts.facts(f"/project/{path}")


def launches(files):
    return [each for each in facts(files).launches if each.kernel == "total"]


def in_c(statements, before="", name="main.c"):
    return launches({name: C_HOST % (before, statements)})


def local_sizes(found):
    return {each.local_size[0] for each in found} or {None}


def test_the_c_api():
    buffer = "cl_mem b = clCreateBuffer(ctx, 0, N * sizeof(cl_int), NULL, &err); clSetKernelArg(k, 0, sizeof b, &b);"
    host = C_HOST % ("", buffer + SET_N + "clSetKernelArg(k, 2, 64 * sizeof(int), NULL)")
    (launch,), defines = facts({"main.c": host})
    assert launch[:5] == ("total", (64, 1, 1), (4, 1, 1), ((1, 7),), ((0, 1024), (2, 256)))
    assert (launch.place.path, launch.place.line, defines) == ("/project/main.c", 12, ("WIDTH=4", "FAST"))


@pytest.mark.parametrize(
    "launch",
    [
        """cl::Kernel k(p, "total"); k.setArg(0, b); k.setArg(1, 7); k.setArg(2, cl::Local(32));
        q.enqueueNDRangeKernel(k, cl::NullRange, cl::NDRange(32, 16), cl::NDRange(8, 8));""",
        """cl::KernelFunctor<cl::Buffer, int, cl::LocalSpaceArg> k(p, "total"); cl::NDRange all(32, 16);
        k(cl::EnqueueArgs(q, all, cl::NDRange(8, 8)), b, 7, cl::Local(32));""",
    ],
)
def test_the_cpp_bindings(launch):
    head = 'int main() { cl::Program p(ctx, load("sums.cl")); p.build("-DA=1"); cl::Buffer b(ctx, 0, 400);'
    (found,), defines = facts({"main.cpp": head + launch + "}"})
    assert found[1:5] == ((8, 8, 1), (4, 2, 1), ((1, 7),), ((0, 400), (2, 32))) and defines == ("A=1",)


@pytest.mark.parametrize(
    ("given", "size"), [("queue, all", 32), ("all", 32), ("unseen, all", None), ("queue, unseen", None), ("", None)]
)
def test_only_a_queue_is_known_to_precede_the_global_size(given, size):
    head = 'int main() { cl::Program p(ctx, load("sums.cl")); cl::CommandQueue queue(ctx); cl::NDRange all(32);'
    (found,) = launches(
        {"main.cpp": head + f'cl::KernelFunctor<> k(p, "total"); k(cl::EnqueueArgs({given}), b, 7); }}'}
    )
    assert (found.global_size[0], found.arguments) == (size, ((1, 7),))


PYTHON_HOST = """import numpy as np, pyopencl as cl
a = np.zeros((4, 64), dtype=np.int32)
b = cl.Buffer(ctx, flags, hostbuf=a)
p = cl.Program(ctx, open("sums.cl").read()).build(options=["-DA=1", f"-DB={argv[1]}"])
%s
p.total(q, a.shape, (2, 8), b, np.int32(7), cl.LocalMemory(32))
"""


def test_pyopencl():
    (found,), defines = facts({"main.py": PYTHON_HOST % ""})
    assert found[1:5] == ((2, 8, 1), (2, 8, 1), ((1, 7),), ((0, 1024), (2, 32))) and defines == ("A=1",)


@pytest.mark.parametrize(
    "statement",
    [
        "tune(p)",
        "tune(p.total)",
        "getattr(p, name)(q, (8,), None)",
        "p.total(q, size, group, b)",
        "p.total(*given)",
        "for k in p.all_kernels(): k(q, (8,), (8,))",
        "def again(group): p.total(q, (64, 64), group)",
        "jobs = [lambda: p.total(q, (8, 8), None)]",
    ],
)
def test_a_launch_out_of_view_in_python(statement):
    assert local_sizes(launches({"main.py": PYTHON_HOST % statement})) == {None}


@pytest.mark.parametrize(
    "statements",
    [
        "if (argc > 1) local[0] = 32",
        "local[argc] = 32",
        "for (int i = 1; i >= 0; i--) local[i] = 1",
        "tune(local)",
        "size_t *alias = local; alias[0] = 32",
        "size_t *alias = local; *alias = 32",
        "size_t *alias = local; tune(alias)",
        "clGetKernelWorkGroupInfo(k, d, 0, 8, &local[0], NULL)",
        "while (more()) { local[0] = 32; if (done()) break; local[0] = 64; }",
        "switch (argc) { case 1: local[0] = 32; break; default: local[0] = 64; }",
        "local[0] = 32; if (argc) goto go; local[0] = 64; go:",
        "local[0] =\n#ifdef SMALL\n64\n#else\n32\n#endif\n",
        "\n#ifdef SMALL\nlocal[0] = 32;\n#endif\n",
        "benchmark(k)",
        "table[argc] = k",
        'run_elsewhere(p, "total")',
        "cl_kernel any = clCreateKernel(p, argv[1], &err); benchmark(any)",
        LAUNCH % "NULL",
    ],
)
@pytest.mark.parametrize("name", ["main.c", "main.cpp"])
def test_an_uncertain_size_is_not_used(statements, name):
    assert local_sizes(in_c(statements, name=name)) == {None}


@pytest.mark.parametrize(
    ("statements", "sizes"),
    [
        ("if (N > 128) local[0] = 128", {128}),
        ("while (more()) local[1] = 2", {64}),
        ("if (n == 0) " + LAUNCH % "NULL", {64}),
        ("if (!k) return 1; clReleaseKernel(k)", {64}),
        ("size_t small = 16;" + LAUNCH % "&small", {16, 64}),
        ('cl_kernel o = clCreateKernel(p, "other", &err); benchmark(o)', {64}),
    ],
)
def test_certain_sizes(statements, sizes):
    assert local_sizes(in_c(statements)) == sizes


@pytest.mark.parametrize(
    ("statements", "arguments"),
    [
        (SET_N + "n = 8", ((1, 7),)),
        (f"do {{ {SET_N} }} while (0)", ((1, 7),)),
        (SET_N + "for (;;) clSetKernelArg(k, 0, 8, &b)", ((1, 7),)),
        ("if (argc) " + SET_N, ()),
        ('scanf("%d", &n);' + SET_N, ()),
        (SET_N + "clSetKernelArg(k, argc, 4, &argc)", ()),
        (SET_N + f"for (;; n++) {{ {LAUNCH % 'local'}; {SET_N} }}", ()),
    ],
)
def test_arguments(statements, arguments):
    assert {each.arguments for each in in_c(statements)} == {arguments}


@pytest.mark.parametrize(("parameter", "arguments"), [("int n", ((1, 7),)), ("int &n", ())])
def test_a_reference_may_change_a_number(parameter, arguments):
    (launch,) = in_c("show(n);" + SET_N, f"void show({parameter}) {{ use(n); }}", "main.cpp")
    assert launch.arguments == arguments


def test_wrappers_and_members_across_files():
    helpers = """cl_kernel make(cl_program p, const char *name) { return clCreateKernel(p, name, NULL); }
    void run(cl_kernel k, size_t all, size_t group) { clEnqueueNDRangeKernel(q, k, 1, 0, &all, &group, 0, 0, 0); }"""
    main = """#define CHECK(call) do { int status = (call); if (status) fail(status); } while (0)
    void start(struct state *s, cl_program p) { CHECK((s->sum = make(p, "total"), err)); }
    void step(struct state *s) { run(s->sum, 96, 32); }
    int main(void) { struct state s; start(&s, build("sums.cl")); step(&s); }"""
    (launch,) = launches({"main.c": main, "helpers.c": helpers})
    assert (launch.local_size, launch.groups, launch.place.line) == ((32, 1, 1), (3, 1, 1), 3)


def test_another_host_counts():
    known = {"main.c": C_HOST % ("", "")}
    assert launches(known | {"bench/run.cpp": 'void f() { framework::launch("total", sizes); }'}) == []
    rival = launches(known | {"test.c": (C_HOST % ("", "")).replace("{N}", "{argc}")})
    assert [(each.local_size[0], each.groups[0]) for each in rival] == [(64, None)]


def test_a_kernel_of_the_same_name_in_another_file():
    files = {"main.c": C_HOST % ("", ""), "old.cl": KERNELS}
    assert facts(files).launches and facts(files, "old.cl") == ((), ())


@pytest.mark.parametrize(
    ("statements", "defines"),
    [
        ('char o[99]; sprintf(o, "-DA=%d -DB=%d", N, argc)', ("A=256",)),
        ('char o[99] = "-DA=1"; if (argc) strcat(o, " -DB=2")', ("A=1",)),
        ('char o[99] = "-DA=1"; if (argc) strcat(o, " -DA=2")', ()),
        ('char o[99] = "-DA=1"; if (argc) strcat(o, "0")', ()),
        ('const char *o = argc ? "-DA=1" : "-DA=2"', ()),
    ],
)
def test_build_options(statements, defines):
    host = (C_HOST % ("", "")).replace('"-DWIDTH=4 -D FAST -cl-mad-enable"', "o")
    assert facts({"main.c": host.replace("    clBuildProgram", statements + "; clBuildProgram")}).defines == defines


def test_an_offset_hides_the_global_size():
    (launch,) = launches({"main.c": (C_HOST % ("", "")).replace("1, NULL, global", "1, start, global")})
    assert (launch.groups[0], launch.global_size) == (4, UNKNOWN_SIZES)


def races(project, *arguments):
    return project.findings(*arguments, select="work-item-race")


def test_a_changed_host_changes_the_finding(project):
    project.write("maplint.toml", "")
    project.write("sums.cl", KERNELS)
    assert [each["severity"] for each in races(project, "sums.cl")] == ["warning"]
    project.write("main.cpp", C_HOST % ("", ""))
    (race,) = races(project, "sums.cl")
    assert (race["severity"], race["related"][-1]["path"], race["related"][-1]["line"]) == ("error", "main.cpp", 12)
    project.write("main.cpp", C_HOST % ("", "global[0] = 64"))
    assert races(project, "sums.cl") == []


def test_a_kernel_in_a_string_cites_its_launch(project):
    host = f'import pyopencl as cl\np = cl.Program(ctx, """{KERNELS}""").build()\np.total(q, (128,), (64,), b, n, t)\n'
    project.write("main.py", host)
    (race,) = races(project)
    assert (race["severity"], race["related"][-1]["path"], race["related"][-1]["line"]) == ("error", "main.py", 8)


@pytest.mark.parametrize(
    ("statements", "severity"),
    [
        ("n = atoi(argv[1]); global[0] = n * 2", "warning"),
        ("n = 1000; global[0] = n; local[0] = argc", "warning"),
        ("n = atoi(argv[1]); global[0] = (n + 63) / 64 * 64", "error"),
        ("n = atoi(argv[1]); size_t all = n; if (n % 64) all += 64 - n % 64; global[0] = all", "error"),
        ("n = 250", "error"),
    ],
)
def test_a_guard_divides_a_group_only_in_a_rounded_launch(project, statements, severity):
    body = "if (get_global_id(0) >= n) return; barrier(CLK_GLOBAL_MEM_FENCE); v[get_global_id(0)] = 1;"
    project.write("sums.cl", f"__kernel void total(__global int *v, int n) {{ {body} }}\n")
    project.write("main.cpp", C_HOST % ("", f"{statements}; {SET_N}"))
    assert [each["severity"] for each in project.findings(select="divergent-barrier")] == [severity]


def test_the_users_macros_overrule_the_hosts(project):
    project.write("sums.cl", "__kernel void total(__global int *v) { v[get_global_id(0) / WIDTH] += 1; }\n")
    project.write("main.cpp", C_HOST % ("", ""))
    assert [each["severity"] for each in races(project)] == ["error"]
    assert races(project, "-DWIDTH=1") == []


@pytest.mark.parametrize(
    ("statements", "groups"),
    [
        ("local[0] = query(); global[0] = local[0]", 1),
        ("size_t most; ask(&most); global[0] = most; local[0] = most", 1),
        ("size_t most = query(); local[0] = most; global[0] = 2 * most", 2),
        ("size_t most = query() * argc; local[0] = most; global[0] = most * 3", 3),
        ("size_t most = query(); local[0] = most; global[0] = most * most", None),
        ("size_t most = query(); local[0] = most; global[0] = most * argc", None),
        ("size_t most = query(); local[0] = most; global[0] = most * most * 2", None),
        ("size_t most = query(); local[0] = most * argc; global[0] = most * 2", None),
        ("global[0] = query(); local[0] = query()", None),
        ("size_t most = query(); global[0] = most; ask(&most); local[0] = most", None),
        ("size_t most = query(); global[0] = most; if (argc) most /= 2; local[0] = most", None),
        ("size_t most = query(); global[0] = most; while (more()) most /= 2; local[0] = most", None),
        ("global[0] = device.most; tune(); local[0] = device.most", None),
        ("global[0] = most; tune(); local[0] = most", None),
    ],
)
def test_the_groups_are_counted_where_their_size_is_not_known(statements, groups):
    assert {each.groups[0] for each in in_c(statements)} | {None} == {groups, None}


def test_one_variable_for_both_sizes_launches_one_group(project):
    project.write("sums.cl", KERNELS)
    host = C_HOST.replace("NULL, global, local,", "NULL, &%s, &most,")
    project.write("main.cpp", host % ("", "size_t most; ask(&most)", "most"))
    assert races(project) == []
    project.write("main.cpp", host % ("", "size_t most, all; ask(&most); ask(&all)", "all"))
    assert [each["severity"] for each in races(project)] == ["warning"]
