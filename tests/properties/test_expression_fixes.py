"""Random loops around invariants and costly operations give the same bytes before and after the safe fixes.

Each runs with sizes from 0 up, with null pointers where it is empty, and with pointers that overlap, under UBSan.
`MAPLINT_FIX_SEEDS=1-50` runs more.
"""

import os
import random
import subprocess

import pytest

import wants

FIRST, _, LAST = os.environ.get("MAPLINT_FIX_SEEDS", "1").partition("-")
FUNCTIONS = 40
PARAMETERS = "float *{} out, const float *in, struct gains *p, struct gains s, int n, int m, int d, float t, char *text"
TOP = """#include <math.h>
#include <string.h>
struct gains { float level; int step; };
static float shared;
static float curve(float x) { return x > 1 ? logf(x) : expf(x); }
static float counted(float x) { shared += 1; return expf(x); }
"""
MAIN = """#include <stdio.h>
int main(void) {
    for (unsigned f = 0; f < sizeof all / sizeof *all; f++)
        for (int run = 0; run < 48; run++) {
            static union { float out[400]; struct gains inside; } memory;
            float in[400];
            char text[] = "abcdefghij";
            struct gains apart = {0.75f, 3};
            int n = run % 4 * run % 13, m = run / 4 % 3, is_empty = !m || (!n && !is_fixed[f]);
            int overlaps = run % 5 == 1 && !is_restricted[f];
            for (int i = 0; i < 400; i++)
                memory.out[i] = 0.5f + i % 7 * 0.25f, in[i] = i % 5 * 0.5f;
            shared = 0.25f;
            struct gains *p = is_empty ? 0 : overlaps ? &memory.inside : &apart;
            int d = is_empty ? 0 : run % 7 == 3 ? -3 : 1 + run % 4;
            const float *input = overlaps ? memory.out : in;
            unsigned hash = all[f](memory.out, input, p, apart, n, m, d, 0.5f, is_empty ? 0 : text);
            for (int i = 0; i < 400; i++) {
                unsigned bits = 1;
                if (!isnan(memory.out[i]))
                    memcpy(&bits, memory.out + i, sizeof bits);
                hash = hash * 31 + bits;
            }
            printf("f%u %d %u %s %a\\n", f, run, hash, text, shared);
        }
}
"""
OPERANDS = "t t s.level s.level p->level shared in[0] in[y] y x (n+1) (12/d) (s.step<<1) u w strlen(text)".split()
CALLS = "expf({})", "powf(2.5f, {})", "logf(1 + {} * {})", "curve({})", "counted({})", "exp(-{}) * pow(-1, x)"
EXTRAS = (
    *("t += 0.125f;", "p->level = 0.5f;", "s.level *= 0.5f;", "shared = in[x];", "w = t;", "w = in[x];"),
    *("if (in[x] > 1.75f) break;", "if (in[x] < 0.25f) continue;", "text[9 - x % 8] = 'z' * (x < 3);"),
    *("at = (at + 1) % d;", "at = (at + 3) % (n - 20);", "if (x == 2) w = 2;"),
)
HEADERS = (
    "int x = 0; x < n; x++",
    "int x = n - 1; x >= 0; x--",
    "unsigned x = 1; x <= n; x += 2",
    "int x = y; x < n; x++",
    "int x = 0; x < 9; x++",
)


def function(number, chance):
    def call(names=OPERANDS):
        return chance.choice(CALLS).format(*chance.choices(names, k=2))

    plain = [each for each in OPERANDS if each != "u"]
    update = f"out[y * n + x] += in[x] * {call()}" + f" + {call()}" * chance.randrange(2) + " + at;"
    body = [chance.choice(("", "", "", "if (in[x] > 0.75f) ")) + update, *chance.sample(EXTRAS, chance.randrange(3))]
    chance.shuffle(body)
    if "u" in update.replace("out", "").replace("curve", "").replace("counted", ""):
        body.insert(0, f"float u = {chance.choice((call(plain), f'{chance.choice(plain)} / 4'))};")
    lines = [f"for ({chance.choice(HEADERS)})" + " {" * (len(body) > 1), *(f"    {each}" for each in body)]
    lines += ["}"] * (len(body) > 1)
    lines = ["for (int y = 0; y < m; y++)", *(f"    {each}" for each in lines)]
    restricted = chance.randrange(2)
    head = f"int f{number}({PARAMETERS.format('restrict' * restricted)}) {{"
    lines = ["float w = 1;", f"int at = {chance.choice((0, -7, 30))};", *lines, "return at + (w > 1);"]
    return "\n".join([head, *(f"    {each}" for each in lines), "}\n"]), restricted


def output(folder, name):
    flags = "-O0", "-w", "-ffp-contract=off", "-fsanitize=undefined", "-fsanitize-undefined-trap-on-error"
    subprocess.run(["gcc", *flags, f"-DLOOPS=<{name}>", "-I.", "main.c", "-lm", "-o", "run"], cwd=folder, check=True)
    return subprocess.run(["./run"], cwd=folder, check=True, capture_output=True, text=True).stdout.splitlines()


@pytest.mark.needs("gcc")
@pytest.mark.parametrize("seed", range(int(FIRST), int(LAST or FIRST) + 1))
def test_safe_fixes_keep_every_result(tmp_path, seed):
    chance = random.Random(seed)
    texts, restricted = zip(*(function(number, chance) for number in range(FUNCTIONS)), strict=True)
    for name in ("before.c", "after.c"):
        (tmp_path / name).write_text(TOP + "".join(texts))
    tables = f"int (*all[])({PARAMETERS.format('')}) = {{{', '.join(f'f{each}' for each in range(FUNCTIONS))}}};\n"
    tables += f"int is_restricted[] = {{{', '.join(map(str, restricted))}}};\n"
    tables += f"int is_fixed[] = {{{', '.join(str(int('x < 9' in each)) for each in texts)}}};\n"
    (tmp_path / "main.c").write_text("#include LOOPS\n" + tables + MAIN)
    wants.maplint("--fix", "--no-cache", "--select", "loop-invariant,costly-operation", "after.c", cwd=tmp_path)
    fixed = (tmp_path / "after.c").read_text()
    assert sum(each not in fixed for each in texts) >= FUNCTIONS // 8
    assert output(tmp_path, "after.c") == output(tmp_path, "before.c")
