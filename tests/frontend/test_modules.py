import sys

import pytest

from maplint.frontend.parser import Parser
from maplint.frontend.syntax import Kind

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only glibc's headers are read as modules")

USUAL = "#include <math.h>\n#include <stdio.h>\nvoid usual(double *a) { for (;;) *a = sqrt(*a); }\n"
CASES = {
    "any order, under a test": ("#if 1\n#include <stdlib.h>\n#include <math.h>\n#endif", "*a = drand48() + M_PI"),
    "not included": ("#include <stdio.h>", "*a = drand48()"),
    "its names are free": ("#include <stdio.h>\nint y1, random;", "*a = y1 + random"),
    "declared by hand": ("#include <stdio.h>\ndouble drand48(void);", "*a = drand48()"),
    "unseen before it": ("#ifdef EOF\n#define N 1\n#else\n#define N 2\n#endif\n#include <stdio.h>", "*a = N"),
    "a feature": ("#define _GNU_SOURCE\n#include <math.h>\n#ifndef M_PIl\n#define M_PIl 3\n#endif", "*a = M_PIl"),
    "a dead feature": (
        "#if 0\n#define _GNU_SOURCE\n#endif\n#include <math.h>\n#ifndef M_PIl\nint M_PIl;\n#endif",
        "*a = M_PIl",
    ),
    "a feature that hides": (
        "#define _POSIX_C_SOURCE 1\n#include <math.h>\n#ifndef M_E\n#define M_E 2\n#endif",
        "*a = M_E",
    ),
    "a feature too late": ("#include <stdio.h>\n#define _POSIX_C_SOURCE 1\n#include <math.h>", "*a = M_E"),
    "breaks the header": (
        "#define strtok_r(text, marks, rest) strtok(text, marks)\n#include <string.h>\n#include <math.h>",
        '*a = !strtok("", "")',
    ),
    "renamed": ("#define drand48 noise\n#include <stdlib.h>\n#include <math.h>", "*a = drand48()"),
    "defined before": ("#define RAND_MAX 7\n#include <stdlib.h>", "*a = RAND_MAX"),
    "beside other headers": (
        "#include <sys/stat.h>\n#include <time.h>\n#include <dirent.h>",
        "*a = sizeof(struct timespec)",
    ),
    "a struct that is read twice": (
        "#include <sys/time.h>\nlong g(struct timeval *t) { return t->tv_sec; }\n#include <stdlib.h>\n"
        "#include <time.h>\nstruct timeval now;\nstruct timespec then;",
        "*a = now.tv_usec + then.tv_nsec + g(&now)",
    ),
    "a loop in its macro": ("#include <stdlib.h>\nvoid g(fd_set *s) { FD_ZERO(s); }", "*a = 0"),
}


def facts(project, unit):
    nodes = [each.body.block for each in unit.functions]
    shown = [project.show(node) for node in nodes]
    for node in nodes:
        nodes += node.children
    calls = [(node.value.name, node.value.system) for node in nodes if node.kind is Kind.CALL]
    return shown, calls, [each.guesses for each in unit.functions], unit.skipped


@pytest.mark.parametrize(("opening", "statement"), CASES.values(), ids=CASES)
def test_modules_change_no_result(project, opening, statement):
    usual = [project.write(f"usual{number}.c", USUAL) for number in range(3)]
    source = f"{opening}\nvoid f(double *a) {{ for (;;) {statement}; }}\n"
    for path in [*usual, *(project.write(f"case{number}.c", source) for number in range(4))]:
        with project.parser.open(path, []) as shared, Parser([str(project.root)], None).open(path, []) as alone:
            assert facts(project, shared) == facts(project, alone)
            assert {path for path in alone.inputs if path.startswith("/usr/include")} <= set(shared.inputs)
    assert list(project.scratch.glob("*.modules/*/*.pcm"))


def test_a_struct_is_one_type_though_a_module_and_a_precompiled_header_both_hold_it(project):
    project.write("big.h", "#include <sys/time.h>\n#include <stdlib.h>\n" + "// worth precompiling\n" * 50_000)
    usual = [project.write(f"usual{number}.c", USUAL) for number in range(3)]
    source = '#include "big.h"\nvoid f(long *a) { struct timeval now; for (;;) *a = now.tv_sec; }\n'
    for path in [*usual, *(project.write(f"case{number}.c", source) for number in range(4))]:
        with project.parser.open(path, []) as shared, Parser([str(project.root)], None).open(path, []) as alone:
            assert facts(project, shared) == facts(project, alone)
    assert list(project.scratch.glob("*.pch")) and list(project.scratch.glob("*.modules"))
