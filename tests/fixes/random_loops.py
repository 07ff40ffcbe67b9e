"""Seeded random programs of loops to be joined, split, peeled or unwrapped. Each prints a hash for each function.

Pointers without `restrict` overlap. `-DOTHER` is another build.
"""

import random

_HEAD = """#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef OTHER
#define SHIFT 1
#else
#define SHIFT 0
#endif
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CLAMP(v, lo, hi) MIN(MAX(v, lo), hi)
#define TWICE(k) b[k] - b[2 * k]
static int clamp(int v, int lo, int hi) { return v < lo ? lo : v > hi ? hi : v; }
static int mirror(int v, int n) { if (v < 0) return -v; if (v >= n) v = 2 * n - 2 - v; return v; }
"""
_MAIN = """static float pool[3][1024];
static void run(const char *name, double (*nest)(int, int, int, float *, float *, float *), int overlap) {
    static const int sizes[] = {-1, 0, 1, 2, 3, 4, 5, 9, 14}, others[] = {-9, -2, 0, 1, 3, 20};
    unsigned long hash = 0;
    for (int turn = 0; turn < 9 * 6; turn++) {
        for (int i = 0; i < 3 * 1024; i++)
            pool[i / 1024][i % 1024] = i * 37 % 101 / 16.0f;
        float *a = pool[0] + 400, *b = overlap ? a + turn % 3 - 1 : pool[1] + 400;
        float sum = nest(sizes[turn % 9], (int[]){7, 1, -4, 3, 11}[turn % 5], others[turn / 9], a, b, pool[2] + 400);
        pool[0][0] = sum;
        for (int i = 0; i < 3 * 1024; i++) {
            unsigned bits;
            memcpy(&bits, &pool[i / 1024][i % 1024], 4);
            hash = hash * 31 + bits;
        }
    }
    printf("%s %lu\\n", name, hash);
}
"""


class _Function:
    def __init__(self, rng):
        self.rng, self.notes = rng, 0
        self.type = rng.choice(["int"] * 4 + ["long", "unsigned", "size_t"])
        self.is_signed = self.type in ("int", "long")

    def pick(self, *choices):
        return self.rng.choice(choices)

    def note(self):
        self.notes += 1
        return self.pick("", "", "", f" // note {self.notes}", f" /* note {self.notes} */")

    def course(self):
        up = ["@ = 0; @ < n; @++"] * 4 + ["@ = 1; @ < n; ++@", "@ = 2; @ <= n; @ += 1", "@ = 0; @ < 14; @++"]
        signed = ["@ = n - 1; @ >= 0; @--", "@ = n; @ > 1; @--", "@ = d; @ < n; @++", "@ = 0; @ <= n - 1; @++"]
        return self.pick(*up, *signed * self.is_signed, "@ = n; @ > 0; @--")

    def loop(self, course, name, body):
        header = f"for ({self.pick(self.type + ' ', self.type + ' ', '')}{course.replace('@', name)})"
        body = ["    " + line.replace("@", name) for line in body]
        if len(body) == 1 and not body[0].lstrip().startswith("float") and self.pick(0, 1):
            return [header + self.note(), *body]
        return [header + " {" + self.note(), *body, "}" + self.note()]

    def element(self, row=""):
        shift = self.pick(*[""] * 9, " + 1", " + SHIFT", *[" - 1", " + d"] * self.is_signed)
        return f"{self.pick('a', 'a', 'b', 'c')}[{row}@{shift}]"

    def statement(self, row=""):
        target, x, y = (self.element(row) for _ in range(3))
        return self.pick(
            *[[f"{target} = {x} - {y};{self.note()}"], [f"{target} += {x};"]] * 3,
            [f"{self.pick('float ', '')}t = {x} + 1;", f"{target} = t - {y};"],
            [f"{self.pick('s', 'u')} += {x};"],
            [f"{target} = {x} - {self.pick('s', 't', 'u')};"],
            [f"if ({x} > 3) {self.pick('continue;', 't = 2;', target + ' = 1;')}", f"{target} -= 1;"],
        )

    def passes(self):
        course, is_nest, lines = self.course(), self.pick(0, 0, 1), []
        for _ in range(self.pick(2, 2, 3, 4)):
            own = self.pick(*[course] * 9, self.course())
            if is_nest:
                outer, inner = self.pick("ij", "ij", "ji")
                row = self.pick(*[f"{outer} * 16 + "] * 4, f"({outer} + 1) * 16 + ")
                lines += self.loop(own, outer, self.loop("@ = 0; @ < 15; @++", inner, self.statement(row)))
            else:
                lines += self.loop(own, self.pick("i", "i", "j"), self.statement())
            self.notes += 1
            lines += self.pick(*[[]] * 6, [f"// note {self.notes}"], ["u = 2;"], ["t = s;"], ["u = a[1];"])
        return lines

    def edge(self):
        far = self.pick("1", "1", "2", "SHIFT", *["d"] * self.is_signed)
        at = f"@ {self.pick('+', '-')} {far}" if self.is_signed else f"@ + {far}"
        return self.pick(
            f"b[@ {self.pick('>', '>=', *['!='] * self.is_signed)} {far} ? @ - {far} : @]",
            f"b[{at} {self.pick('<', '<=', '!=')} n - 1 ? {at} : 0]",
            f"(@ == {self.pick('0', '1', 'n - 1', 'n')} ? 2 : b[@ + 1])",
            f"(!@ || @ >= n - 2 {self.pick('||', '&&')} d > 0 ? b[@] : 0.5)",
            f"b[{self.pick('CLAMP', 'clamp')}({at}, 0, n - 1)]",
            f"TWICE(MIN({at}, n - 1))",
            f"b[2 * MIN({at}, n) + MAX({at}, 1)]",
            f"b[{self.pick(f'mirror({at}, n)', f'abs((int)({at}))')}]",
            f"(n ? b[({at} + {self.pick('0', 'n')}) % n] : 1)",
        )

    def edges(self):
        body = self.pick(
            *[[f"a[@] = {self.edge()} + {self.edge()};{self.note()}"]] * 3,
            ["if (@ == 0 || @ == n - 1) {", "    a[@] = 0;", "    continue;", "}", f"a[@] = b[@] + {self.edge()};"],
            ["if (@ < 1) t = 1;", "else if (@ >= n - 1) t = 2;", "else { float v = b[@]; t = v + 1; }", "a[@] = t;"],
            ["int k = @ + 1;", "if (k >= n) k -= n;", "if (k < 2) k = 0;", f"a[@] = b[k] + {self.edge()};"],
            ["t = 0;", "for (int k = -1; k <= 2; k++)", "    t += b[clamp(@ + k, 0, n - 1)];", "a[@] = t;"],
        )
        loop = self.loop(self.course(), "i", body)
        return self.pick(loop, loop, ["if (d != 1)", *("    " + line for line in loop), "else", "    s = 1;"])

    def wraps(self):
        def wrapped():
            at = self.pick("d + @", "@ + 5", *["d - @", "@ - d + m"] * self.is_signed)
            at = at if self.is_signed else at.replace("d", "abs_d")
            period = "m" if self.is_signed else "abs_m"
            return self.pick(*[f"({at}) % {period}"] * 3, f"(({at}) % {period} + {period}) % {period}", f"({at}) & 31")

        body = self.pick(
            [f"a[@] += b[{wrapped()}];{self.note()}"],
            [f"a[{wrapped()}] = b[@] - c[{wrapped()}];"],
            [f"long k = {wrapped()};", "if (b[@] > 5) continue;", "a[@] = b[k] + 1;"],
        )
        return self.loop(self.course(), "i", body)

    def mixed(self):
        def heavy():
            terms = (f"{self.pick('b[@]', 'b[@]', self.element())} / (b[@] + {each}.3f)" for each in range(5))
            return [f"{self.pick('c[@]', 'c[@]', self.element())} = {' + '.join(terms)};{self.note()}"]

        parts = [heavy(), self.pick(["a[@ + 1] = a[@] + c[@];"], ["s += c[@];"]), self.pick([], self.statement())]
        self.rng.shuffle(parts)
        return self.loop(self.course(), "i", [line for part in parts for line in part])


def program(seed, count):
    rng, parts, calls = random.Random(seed), [_HEAD], []
    for number in range(count):
        function, is_restricted = _Function(rng), rng.random() < 0.7
        lines = (function.passes, function.edges, function.passes, function.wraps, function.mixed)[number % 5]()
        pointers = ", ".join(f"float *{'restrict ' * is_restricted}{name}" for name in "abc")
        first = f"{function.type} i = 0, j = 0, n = {'size' if function.is_signed else 'size < 0 ? 0 : size'};"
        last = f"return {function.pick('0', 's', 's + u', 's + t', 's + i', 'u + j')};"
        body = [first, "unsigned abs_d = abs(d), abs_m = abs(m);", "float s = 0, t = 1, u = 0;", *lines, last]
        text = "".join(f"    {line}\n" for line in body)
        parts.append(f"static double nest{number}(int size, int m, int d, {pointers})\n{{\n{text}}}\n")
        calls.append(f'    run("nest{number}", nest{number}, {int(not is_restricted)});\n')
    return "".join([*parts, _MAIN, "int main(void) {\n", *calls, "}\n"])
