def test_the_error_of_any_rule_is_lowered_if_it_rests_on_a_guess(project):
    project.write("a.c", "void f(real *a, int *b) {\n  for (int i = 0; i < 9; i++) {\n a[i] = 0;\n b[i] = 0;\n } }\n")
    found = {each["line"]: (each["severity"], each["message"]) for each in project.findings(select="probe-error")}
    assert found == {
        3: ("warning", "`a[i]` is wrong; this rests on a guess: `real` is not declared"),
        4: ("error", "`b[i]` is wrong"),
    }


def test_a_guess_in_a_callee_of_another_file_lowers_a_race(project):
    loop = "#pragma omp parallel for\n for (int i = 0; i < n; i++) bump(&t);"
    caller = f"void bump(int *);\nint f(int n) {{ int t = 0;\n{loop}\n return t; }}\n"
    callee = "void bump(int *t) {\n#if SAFE\n#pragma omp atomic\n#endif\n *t += 1; }\n"
    project.write("a.c", caller)
    project.write("b.c", callee)
    (race,) = project.findings(select="unsafe-parallel-loop")
    assert race["severity"] == "warning" and race["message"].endswith("guess: `#if` reads `SAFE` as undefined")


def test_no_race_rests_on_the_size_of_an_unknown_type(project):
    head = "kernel void k(global uchar *to) { int i = get_global_id(0);"
    project.write("scalar.cl", head + " *(global T *)(to + i) = i; }")
    project.write("vector.cl", head + " V v = i; v.y = 0; *(global V *)(to + 2 * i) = v; }")
    project.write("wrong.cl", head + " *(global T *)(to + i / 2) = i; }")
    assert project.places(select="work-item-race") == ["wrong.cl:1"]


def test_a_race_does_not_rest_on_the_type_of_what_was_stored_before(project):
    project.write(
        "a.cl",
        """void fill(local int *to, T value) { to[get_local_id(0)] = value; }
        kernel __attribute__((reqd_work_group_size(64, 1, 1))) void k(T value) {
          local int sums[65];
          int i = get_local_id(0);
          fill(sums, value);
          barrier(CLK_LOCAL_MEM_FENCE);
          sums[i + 1] = sums[i];
          atomic_add(&sums[i + 1], sums[i]);
        }""",
    )
    assert [each["severity"] for each in project.findings(select="work-item-race")] == ["error"]


def test_no_overrun_rests_on_the_size_of_a_type_with_a_guessed_specifier(project):
    head = "#include <stdlib.h>\ntypedef wide float quad;\nstruct pair { wide float a, b; };\nEXPORT float table[2];\n"
    sizes = {"own": "wide float", "named": "quad", "record": "struct pair", "plain": "float", "variable": "table"}
    for name, size in sizes.items():
        body = f"float *p = malloc(sizeof({size})); for (int i = 0; i < 4; i++) p[i] = 0; return p;"
        project.write(f"{name}.c", f"{head}float *f(void) {{ {body} }}\n")
    assert project.places(select="out-of-bounds,incomplete-analysis") == ["plain.c:5", "variable.c:5"]


def test_a_kernel_template_is_read_once_with_an_unknown_type(project):
    project.write(
        "a.cl",
        """template <typename Real>
        kernel void spread(global Real *v, const bool twice) {
          int i = get_global_id(0);
          Real c(0), s = sincos(v[i], &c);
          v[static_cast<int>(i / 2)] = twice ? s * Real(2.5e-1) : c;
        }
        template __attribute__((mangled_name(spread_f))) kernel void spread(global float *v,
                                                                            const bool twice);""",
    )
    (race,) = project.findings(select="work-item-race,incomplete-analysis")
    assert race["line"] == 5
    assert race["message"].endswith("guess: the template parameter `Real` is read as an unknown type")


def test_a_skipped_function_blames_the_name_at_its_error(project):
    project.write("a.cl", "kernel void k(global int *a) {\n for (int i = 0; i < 9; i++)\n  a[i] ASSIGN a[i + 1];\n}\n")
    (skipped,) = project.findings(select="incomplete-analysis")
    assert "`ASSIGN` is not declared" in skipped["message"]


def test_an_altivec_vector_has_sixteen_bytes(project):
    for length in (8, 9):
        loop = f"for (int i = 0; i < {length}; i++) p[i] = 0;"
        project.write(f"{length}.c", f"float f(void) {{ vector float v[2]; float *p = (float *)v; {loop} return *p; }}")
    assert project.places(select="out-of-bounds,incomplete-analysis") == ["9.c:1"]
