"""Random nests of loops, in a program that prints a hash of all that each nest leaves behind.

Most nests walk down columns, so that a fix is often due. Many have something that forbids it: a skewed dependence, a
pointer that overlaps another, a variable that is read afterwards, an element that an accumulator cannot live in. Some
have bounds that are sound only under the loops around them, and some mean something else in the build with `-DOTHER`.
"""

import random
from dataclasses import dataclass

SIDE = 48  # of each array; no subscript comes near it
NARROW = ("short", "unsigned short", "unsigned char")

PRELUDE = f"""\
#include <stdio.h>
#include <string.h>

static unsigned long long trace;
#ifdef OTHER
typedef float real;
typedef size_t extent;
#define SHIFT 0
#define TRACE(value) (trace = trace * 31 + (long long)(64 * (value)))
#define NEXT(at) ((at) / 2)
#else
typedef double real;
typedef long extent;
#define SHIFT 1
#define TRACE(value) ((void)0)
#define NEXT(at) ((at) + 1)
#endif

static double GA[{SIDE}][{SIDE}], GB[{SIDE}][{SIDE}], GC[{SIDE}][{SIDE}], Gu[{SIDE}], Gv[{SIDE}];
static double store[5][{SIDE * SIDE} + 8];
"""

MAIN = """
static void fill(void *to, size_t bytes, unsigned seed)
{
    for (size_t at = 0; at < bytes; at += sizeof(double)) {
        double value = ((seed = seed * 1103515245u + 12345u) >> 20) / 777.0 - 2;
        memcpy((char *)to + at, &value, sizeof value);
    }
}

static unsigned long long mix(unsigned long long hash, const void *from, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += sizeof hash) {
        unsigned long long word;
        memcpy(&word, (const char *)from + at, sizeof word);
        hash = (hash ^ word) * 1099511628211u + (hash >> 29);
    }
    return hash;
}

int main(int argc, char **argv)
{
    /* With an argument, what an unsafe fix assumes is true: no loop is empty, and no pointers overlap. */
    static const int sizes[][2] = {
        {7, 9}, {11, 6}, {8, 8}, {0, 5}, {5, 0}, {0, 0}, {1, 1}, {2, 3}, {3, 1}, {1, 0}, {0, 1}};
    struct { void *at; size_t bytes; } all[] = {
        {GA, sizeof GA}, {GB, sizeof GB}, {GC, sizeof GC}, {Gu, sizeof Gu}, {Gv, sizeof Gv}, {store, sizeof store}};
    for (size_t f = 0; f < sizeof nests / sizeof *nests; f++) {
        unsigned long long hash = 0;
        for (int size = 0; size < (argc > 1 ? 3 : 11); size++) {
            int overlap = argc == 1 && nests[f].may_overlap && size % 3 != 2;
            double *p[5];
            for (int k = 0; k < 5; k++)
                p[k] = overlap ? store[0] + (k * (size + 1)) % 7 : store[k];
            for (int k = 0; k < 6; k++)
                fill(all[k].at, all[k].bytes, k);
            double result = nests[f].run(sizes[size][0], sizes[size][1], p[0], p[1], p[2], p[3], p[4]);
            hash = mix(mix(hash, &result, sizeof result), &trace, sizeof trace);
            trace = 0;
            for (int k = 0; k < 6; k++)
                hash = mix(hash, all[k].at, all[k].bytes);
        }
        printf("nest%zu %llx\\n", f, hash);
    }
}
"""


@dataclass
class Loop:
    header: str
    body: list  # of statements, as text, and of loops


class Nest:
    def __init__(self, chance):
        self.chance = chance
        self.counters = list("ijkl"[: chance.choice((2, 2, 2, 3, 3, 4))])
        self.column = chance.choice(self.counters[:-1])
        self.kind = chance.choice(("int", "int", "long", "size_t", "size_t", "unsigned", "extent", *NARROW))
        self.signed = self.kind in ("int", "long", "short")
        self.varies = chance.random() < 0.3  # from build to build
        self.storage = chance.choice(("global", "global", "restrict", "restrict", "plain"))
        self.pitch = chance.choice((SIDE, SIDE, "(n + m + 8)", "(n + m + 8)", "n", "m"))
        self.outside = {}  # the variables that are declared before the nest, with their types
        self.below_n = set()
        self.adjust()
        self.loop = self.level(0, [])

    def adjust(self):
        """For a subclass to change the choices before the loops are made."""

    def maybe(self, odds):
        return self.chance.random() < odds

    def declare(self, kind, name, inside=0.6):
        """How the first assignment of a variable starts."""
        if name not in self.outside and self.maybe(inside):
            return f"{kind} {name}"
        self.outside[name] = kind
        return name

    def header(self, counter, around):
        pick = self.chance.choice
        start, limit = pick(("0", "0", "1", "2")), pick(("n", "n", "m", "n - 1" if self.signed else "m"))
        if self.below_n & {*around} and self.maybe(0.5):  # where `n` is at least 1
            limit = pick(("n - 1", "n - 1", "below", "(n + m) / n"))
        elif around and self.maybe(0.35):
            outer = pick(around)
            opposed = [("0", f"n - {outer}"), (f"n - 1 - {outer}", limit)] if outer in self.below_n else []
            aligned = [(outer, limit), (f"{outer} + 1", limit), (start, outer), (start, f"{outer} + 1")]
            start, limit = pick([*aligned, *opposed, (outer, f"{outer} + 2 + m / 4")])
        if limit == "n":
            self.below_n.add(counter)
        first = self.declare(self.kind, counter)
        if limit in ("n - 1", "below") and start == "0" and self.below_n & {*around} and self.maybe(0.2):
            return f"for ({first} = 0; {counter} != {limit}; {counter}++)"
        if self.maybe(0.2):
            if self.signed:
                return f"for ({first} = {limit} - 1; {counter} >= {start}; {counter}--)"
            return f"for ({first} = {limit}; {counter}-- > {start};)"
        step = pick((f"{counter}++",) * 6 + (f"++{counter}", f"{counter} += 1", f"{counter} += 2"))
        test = f"<= {limit} - 1" if self.signed and self.maybe(0.2) else f"< {limit}"
        return f"for ({first} = {start}; {counter} {test}; {step})"

    def subscript(self, counter):
        if self.varies and self.maybe(0.1):
            return self.chance.choice((f"{counter} + SHIFT", f"NEXT({counter})"))
        return f"{counter} + {self.chance.choice((1, 1, 1, 1, 1, 0, 2))}"

    def element(self, around, names="ABC"):
        pick = self.chance.choice
        column = self.column if self.column in around and self.maybe(0.95) else pick(around)
        rows = [each for each in around if each != column]
        row = self.subscript(rows[-1] if self.maybe(0.7) else pick(rows)) if rows else pick("0123")
        if self.storage == "global":
            return f"G{pick(names)}[{row}][{self.subscript(column)}]"
        return f"{pick(names)}[({row}) * {self.pitch} + {self.subscript(column)}]"

    def cell(self, around):
        """An element of a vector, or of a matrix where more loops are around."""
        if len(around) > 1 and self.maybe(0.7):
            return self.element(around, "CCCA")
        counter = self.column if self.column in around else around[-1]
        return f"{'G' * (self.storage == 'global')}{self.chance.choice('uuv')}[{self.subscript(counter)}]"

    def value(self, around, known):
        terms = [self.element(around, "ABBB"), *known]
        terms += [self.cell(around[:-1] or around)] * self.maybe(0.2) + [self.chance.choice(around)] * self.maybe(0.2)
        return " + ".join(terms)

    def statement(self, around, known):
        target = self.element(around, "AAC") if self.maybe(0.6) else self.cell(around[:-1] or around)
        plain = f"{target} = {target} * 0.75 + {self.value(around, known)};"
        if self.varies and self.maybe(0.15):
            return f"{{ {plain} TRACE({self.chance.choice((target, *around))}); }}"
        if self.maybe(0.75):
            return plain
        name, kind, text = self.chance.choice((
            ("total", "long", f"total += (long)(9 * {self.element(around, 'B')});"),
            ("count", "int", "count++;"),
            ("count", "int", f"count -= (int)(9 * {self.element(around, 'B')});"),
            ("rounded", "double", f"rounded += {self.element(around, 'B')};"),
            ("last", "double", f"last = {self.element(around, 'B')};"),
            ("last", "double", f"if ({self.element(around, 'B')} > 1) last = {around[-1]} + 0.5 * {around[0]};"),
            ("last", "double", f"{target} += last;"),
            ("last", "double", f"if ({self.element(around, 'B')} > 1) {plain}"),
            ("last", "double", f"if ({self.element(around, 'B')} > 2) continue;"),
        ))  # fmt: skip
        self.outside[name] = kind
        return text

    def level(self, depth, known, updates=()):
        around = self.counters[: depth + 1]
        header = self.header(around[-1], around[:-1])
        if around == self.counters:
            own = [
                self.statement(around, known) for _ in range(self.chance.choice((0, 0, 1) if updates else (1, 1, 2)))
            ]
            body = [*own, *(update.format(self.value(around, known)) for update in updates)]
            self.chance.shuffle(body)
            return Loop(header, body)
        before, after, known, updates = [], [], list(known), list(updates)
        outer_updates = len(updates)
        if self.maybe(0.2):
            source = self.chance.choice((self.cell(around), f"{around[-1]} * 0.25", self.element(around, "AB")))
            before.append(f"{self.declare('double', f't{depth}')} = {source};")
            known.append(f"t{depth}")
        for name in (f"s{depth}", f"r{depth}"):
            if self.maybe(0.35 if name[0] == "s" else 0.2):
                self.accumulate(name, around, before, updates, after)
        if len(updates) > outer_updates + 1 and self.maybe(0.6):
            after = [f"{self.cell(around)} = s{depth} - r{depth};"]
        for side in (before, after):
            if self.maybe(0.2):
                side.insert(self.chance.randint(len(known) and len(side), len(side)), self.aside(around, known))
        return Loop(header, [*before, self.level(depth + 1, known, updates), *after])

    def accumulate(self, name, around, before, updates, after):
        pick, cell = self.chance.choice, self.cell(around)
        kind = pick(("double",) * 9 + ("float",) + ("real",) * 5 * self.varies)
        before.append(f"{self.declare(kind, name)} = {pick(('0', '0.5', cell, f'2 * {cell}', self.cell(around)))};")
        updates.append(
            pick((f"{name} += {{}};", f"{name} = {name} * 0.5 + {{}};", f"if ({{}} > 1) {name} = {name} + 1;"))
        )
        after.append(f"{cell} {pick(('=',) * 7 + ('+=',))} {pick((name, name, f'{name} / 3'))};")
        if self.maybe(0.15):
            after.append(f"{self.cell(around)} = {name};")

    def aside(self, around, known):
        """A statement or a loop beside the inner loop."""
        if self.maybe(0.7):
            return f"{self.cell(around)} {self.chance.choice(('=', '*='))} {self.value(around, known)};"
        self.outside["q"] = "int"
        return Loop("for (q = 0; q < m; q++)", [self.statement([*around, "q"], known)])


class RowNest(Nest):
    """It walks along rows, and adds up: a sum for each element, or several updates of each."""

    def adjust(self):
        self.product = self.maybe(0.4)
        self.counters = self.counters[:3]
        self.kind = self.chance.choice(("int", "int", "long", "size_t", self.kind))
        self.signed = self.kind in ("int", "long", "short")
        self.pitch = self.chance.choice(("(n + m + 8)", "(n + m + 8)", self.pitch))

    def header(self, counter, around):
        if self.maybe(0.25):
            return super().header(counter, around)
        start = self.chance.choice(("0", "0", "0", "1"))
        limit = around[-1] if around and counter == self.counters[-1] and self.maybe(0.15) else self.chance.choice("nm")
        return f"for ({self.declare(self.kind, counter)} = {start}; {counter} < {limit}; {counter}++)"

    def element(self, around, names="ABC"):
        self.column = around[-1]
        return super().element(around, names)

    def cell(self, around):
        self.column = around[-1]
        return super().cell(around)

    def statement(self, around, known):
        if not self.product or self.maybe(0.15):
            return super().statement(around, known)
        target, pick = self.cell([*around[:-2], around[-1]]), self.chance.choice
        factor = pick((*known, self.element(around[:-1], "A")))
        term = f"{factor} {pick('***+')} {self.element(around[-2:], 'BBBBBC')}"
        return pick((f"{target} += {term};", f"{target} -= {term};", f"{target} = {target} + {term};"))

    def accumulate(self, name, around, before, updates, after):
        if not self.product:
            super().accumulate(name, around, before, updates, after)

    def aside(self, around, known):
        return f"{self.cell(around)} *= 0.5;" if self.maybe(0.5) else super().aside(around, known)

    def level(self, depth, known, updates=()):
        loop = super().level(depth, known, updates)
        if depth + 2 == len(self.counters) and self.maybe(0.15):
            loop.body.append(super().level(depth + 1, known))
        return loop


class CrossNest(RowNest):
    """It reads along the rows of one array and writes across those of another."""

    def adjust(self):
        super().adjust()
        self.product, self.storage = True, self.chance.choice(("restrict", "restrict", "plain"))
        self.counters = self.counters[: self.chance.choice((2, 2, 3))]
        self.pitch = "(n + m + 8)" if self.maybe(0.8) else self.pitch

    def level(self, depth, known, updates=()):
        around = self.counters[: depth + 1]
        if self.maybe(0.15):
            return super().level(depth, known, updates)
        header = self.header(around[-1], around[:-1])
        return Loop(
            header, [self.statement(around, known) if around == self.counters else self.level(depth + 1, known)]
        )

    def statement(self, around, known):
        if len(around) < 2 or self.maybe(0.1):
            return super().statement(around, known)
        read, written = (around[-2:], around[:-3:-1])[:: self.chance.choice((1, -1))]
        return f"{self.element(written, 'CCCCCB')} = {' + '.join([self.element(read, 'B'), *known])};"


class Printer:
    """Lays a nest out in one of the usual styles, and scatters numbered comments over it."""

    def __init__(self, chance):
        self.chance, self.comments = chance, 0
        self.step = chance.choice(("    ", "  ", "\t"))
        self.brace = chance.choice(("beside", "beside", "below", "indented"))
        self.always, self.talk = chance.random() < 0.4, chance.choice((0, 0, 0.3))

    def comment(self, margin):
        if self.chance.random() >= self.talk:
            return ""
        self.comments += 1
        return margin + self.chance.choice(("// note {}", "/* note {} */")).format(self.comments)

    def lines(self, item, margin):
        above = [text] if (text := self.comment(margin)) else []
        if isinstance(item, str):
            return [*above, margin + item + self.comment(" ")]
        braced = self.always or len(item.body) > 1
        brace = margin + self.step * (braced and self.brace == "indented")
        body = [line for each in item.body for line in self.lines(each, brace + self.step)]
        if not braced:
            return [*above, margin + item.header + self.comment(" "), *body]
        if self.brace == "beside":
            opening = [f"{margin}{item.header} {{{self.comment(' ')}"]
        else:
            opening = [margin + item.header + self.comment(" "), brace + "{"]
        below = [text] if (text := self.comment(brace + self.step)) else []
        return [*above, *opening, *body, *below, brace + "}" + self.comment(" ")]


def in_one_build(lines):
    return ["#ifndef OTHER", *lines, "#endif"]


def hidden_use(name, chance):
    """A read that only the other build makes, or an assignment that only this one does."""
    return chance.choice((
        [f"TRACE({name});"],
        ["#ifdef OTHER", f"trace += (long long)(64 * {name});", "#endif"],
        [f"if (!SHIFT) trace += (long long)(64 * {name});"],
        [*in_one_build([f"{name} = 0;"]), f"trace += (long long)(64 * {name});"],
    ))  # fmt: skip


def function(name, chance, kind):
    """Its text, and whether its pointers may overlap."""
    nest, printer = kind(chance), Printer(chance)
    pointer = "double *restrict " if nest.storage == "restrict" else "double *"
    read = [each for each in nest.outside if each in ("total", "count", "rounded") or chance.random() < 0.2]
    whole = Loop("for (int round = 0; round < 2; round++)", [nest.loop]) if chance.random() < 0.15 else nest.loop
    lines = [
        f"static double {name}(int rows, int columns, {', '.join(pointer + each for each in 'ABCuv')})",
        "{",
        f"{printer.step}const {nest.kind} n = rows, m = columns, below = n - 1;",
        *(in_one_build if nest.varies else list)([f"{printer.step}if (n < 4 || m < 4) return 0;"] * nest.maybe(0.15)),
        *(f"{printer.step}{declared} {each} = 3;" for each, declared in nest.outside.items()),
        *printer.lines(whole, printer.step),
        *(line for each in nest.outside if nest.varies and nest.maybe(0.4) for line in hidden_use(each, chance)),
        f"{printer.step}return {' + '.join(f'{at + 1}.5 * {each}' for at, each in enumerate(read)) or 0};",
        "}",
    ]
    return "\n".join(lines) + "\n", nest.storage == "plain"


def program(seed, count, kinds=(Nest,)):
    chance = random.Random(seed)
    functions = [function(f"nest{number}", chance, kinds[number % len(kinds)]) for number in range(count)]
    table = ", ".join(f"{{nest{number}, {int(overlap)}}}" for number, (_, overlap) in enumerate(functions))
    runs = f"double (*run)(int, int, {', '.join(['double *'] * 5)})"
    parts = [
        PRELUDE,
        *(text for text, _ in functions),
        f"static const struct {{ {runs}; int may_overlap; }} nests[] = {{{table}}};",
    ]
    return "\n".join(parts) + "\n" + MAIN
