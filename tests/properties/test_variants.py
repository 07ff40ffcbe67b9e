"""The solver of `#if` conditions against brute force, on random files of directives."""

import random
import re
from itertools import product

import pytest

from maplint.frontend.lex.files import Text
from maplint.frontend.variants.presence import Presence
from maplint.frontend.variants.solver import Requirement, Solver

FREE = ("A", "B", "C")
NAMES = (*FREE, "X", "Y")
VALUES = ("0", "1", "2")


class Switches:
    def flags(self, name):
        return [f"-D{name.decode()}={value}" for value in VALUES] if name.decode() in FREE else []

    def macro(self, name, flag):
        return Text("", b"#define %b %b\n" % (name, flag[-1:].encode())).macros[0] if flag else None


def condition(rng, depth=2):
    """As C and as Python."""
    name, kind = rng.choice(NAMES), rng.randrange(7 if depth else 4)
    if kind == 0:
        return rng.choice((f"defined {name}", f"defined({name})")), f"('{name}' in macros)"
    if kind == 1:
        return name, f"value('{name}')"
    if kind < 4:
        relation, other = rng.choice(("==", "!=", "<", ">=")), rng.choice((*VALUES, *NAMES))
        return f"{name} {relation} {other}", f"(value('{name}') {relation} value('{other}'))"
    left, right = condition(rng, depth - 1), condition(rng, depth - 1)
    if kind == 4:
        return f"!({left[0]})", f"(not {left[1]})"
    c, python = ("&&", "and") if kind == 5 else ("||", "or")
    return f"({left[0]} {c} {right[0]})", f"({left[1]} {python} {right[1]})"


def block(rng, depth):
    """Lines of C, and of a Python program that does what the preprocessor does with them."""
    mark = f"mark{rng.getrandbits(40)};"
    c, python = [mark], [f"reached.add('{mark}')"]
    for _ in range(rng.randrange(3) + (depth == 3)):
        name, kind = rng.choice(NAMES), rng.random()
        if kind < 0.25:
            body = rng.choice((*VALUES, *NAMES))
            c, python = [*c, f"#define {name} {body}"], [*python, f"macros['{name}'] = '{body}'"]
        elif kind < 0.3:
            c, python = [*c, f"#undef {name}"], [*python, f"macros.pop('{name}', None)"]
        elif kind < 0.36 and depth < 3:
            c, python = [*c, "#error no"], [*python, "reached.add('error')"]
        elif depth:
            first = rng.choice([(f"#ifndef {name}", f"if '{name}' not in macros:"), None, None])
            heads = [first or tuple(map(str.format, ("#if {}", "if {}:"), condition(rng)))]
            heads += [tuple(map(str.format, ("#elif {}", "elif {}:"), condition(rng))) for _ in range(rng.randrange(3))]
            for head in heads + [("#else", "else:")] * rng.randrange(2):
                inner = block(rng, depth - 1)
                c, python = [*c, head[0], *inner[0]], [*python, head[1], *(f" {line}" for line in inner[1])]
            c.append("#endif")
    return c, python


def preprocess(program, flags):
    macros, reached = dict(flag[2:].split("=") for flag in flags), set()

    def value(word, hidden=()):
        if word in macros and word not in hidden:
            return value(macros[word], (*hidden, word))
        return int(word) if word.isdigit() else 0

    exec(program, {"macros": macros, "reached": reached, "value": value})
    return reached


@pytest.mark.parametrize("seed", range(40))
def test_flags_are_found_exactly_where_some_exist(seed):
    rng = random.Random(seed)
    c, python = block(rng, 3)
    text, program = Text("main.c", "\n".join([*c, ""]).encode()), compile("\n".join(python), "model", "exec")
    choices = (["", *Switches().flags(name.encode())] for name in FREE)
    builds = [preprocess(program, filter(None, flags)) for flags in product(*choices)]
    presence = Presence([text], lambda *_: None)
    solver = Solver(presence, Switches(), lambda branch: pytest.fail("every test can be evaluated"))
    errors = [Requirement((branch,), taken=False) for branch, _, _ in presence.errors]
    marks = {
        mark[0].decode(): presence.branches_at(text, mark.start()) for mark in re.finditer(rb"mark\d+;", text.data)
    }
    for _ in range(20):
        wanted = set(rng.choices(list(marks), k=rng.randint(1, 2)))
        flags = solver.solve([*(Requirement(tuple(marks[mark])) for mark in sorted(wanted)), *errors])
        assert (flags is not None) == any(wanted <= reached and "error" not in reached for reached in builds)
        if flags is not None:
            reached = preprocess(program, flags)
            assert wanted <= reached and "error" not in reached
            assert not (flags and wanted <= builds[0] and "error" not in builds[0])
