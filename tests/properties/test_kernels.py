"""Random kernels against brute force: races and divergent barriers happen, and what is called uniform is.

An expression is written so that C and Python read it alike. Every kernel runs as 4 groups of 8.
"""

import random
from collections import defaultdict
from itertools import combinations, product

import pytest

import wants

SIZE, GROUPS, COUNT = 8, 4, 120
HEAD = [
    f"__kernel __attribute__((reqd_work_group_size({SIZE}, 1, 1))) void k(__global int *a, __local int *t) {{",
    "int l = get_local_id(0), w = get_group_id(0), g = get_global_id(0), k = 0, v = 0, s = 0;",
]
INDICES = {
    "t": [
        "l",
        "l",
        "l",
        "l + 1",
        "7 - l",
        "2 * l",
        "2 * l + 1",
        "l + 8 * k",
        "l + k",
        "(l >> 1)",
        "(l + 1) % 8",
        "k",
        "v",
    ],
    "a": ["g", "g", "g", "g + 1", "8 * w + 7 - l", "2 * g + k", "3 * g + k", "w", "l", "g + 32"],
}
TESTS = ["l == 0", "l < 4", "l % 2 == 0", "w == 1", "k == 1", "l < 8", "g < 16", "g < 13", "l > k", "v > 1"]
VALUES = ["l", "w", "2", "v + 1", "k", "g - l"]
FENCES = {"CLK_LOCAL_MEM_FENCE": "t", "CLK_GLOBAL_MEM_FENCE": "a", "CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE": "ta"}


def block(rng, lines, depth=0, looping=False):
    """Appends some statements to `lines`, and returns them as (line, kind, operands...)."""
    made = []
    for _ in range(rng.randint(1, 2) if depth else rng.randint(3, 5)):
        kinds = ["write", "write", "read", "read", "set", "barrier"] + ["if", "if"] * (depth < 2)
        kind, line = rng.choice(kinds + ["for"] * (not looping)), len(lines) + 1
        if kind in ("read", "write"):
            array = rng.choice("tta")
            index = rng.choice(INDICES[array])
            lines.append(f"s += {array}[{index}];" if kind == "read" else f"{array}[{index}] = g;")
            made.append((line, kind, array, index))
        elif kind in ("set", "barrier"):
            operand = rng.choice(VALUES if kind == "set" else list(FENCES))
            lines.append(f"v = {operand};" if kind == "set" else f"barrier({operand});")
            made.append((line, kind, operand))
        else:
            test = rng.choice(TESTS) if kind == "if" else rng.choice(["k < 2", "k < 3", "k < 3", "k < l"])
            lines.append(f"if ({test}) {{" if kind == "if" else f"for (k = 0; {test}; k++) {{")
            made.append((line, kind, test, block(rng, lines, depth + 1, looping or kind == "for")))
            lines.append("}")
    return made


def run(statements, names, events, iteration=None):
    """Appends what one work-item does to `events`, as (line, iteration, kind, detail)."""
    for line, kind, *operands in statements:
        if kind in ("read", "write"):
            events.append((line, iteration, kind, (operands[0], eval(operands[1], {}, names))))
        elif kind == "set":
            names["v"] = eval(operands[0], {}, names)
        elif kind == "barrier":
            events.append((line, iteration, kind, FENCES[operands[0]]))
        elif kind == "if":
            events.append((line, iteration, "branch", taken := eval(operands[0], {}, names)))
            run(operands[1] if taken else [], names, events, iteration)
        else:
            names["k"] = 0
            while True:
                events.append((line, names["k"], "branch", taken := eval(operands[0], {}, names)))
                if not taken:
                    break
                run(operands[1], names, events, names["k"])
                names["k"] += 1


def truth(statements):
    """The lines of the branches that part a group, of the barriers that part of one reaches, and of the races."""
    outcomes, touches = defaultdict(list), defaultdict(list)
    for w, local in product(range(GROUPS), range(SIZE)):
        events, passed = [], {"t": 0, "a": 0}
        run(statements, {"l": local, "w": w, "g": w * SIZE + local, "k": 0, "v": 0}, events)
        for line, iteration, kind, detail in events:
            if kind in ("read", "write"):
                touches[detail, w if detail[0] == "t" else None].append((w, local, passed[detail[0]], kind, line))
            else:
                outcomes[kind, line, iteration, w].append(detail)
                passed |= {array: passed[array] + 1 for array in (detail if kind == "barrier" else "")}
    parting = {line for (kind, line, *_), seen in outcomes.items() if kind == "branch" and len(set(seen)) > 1}
    missed = {line for (kind, line, *_), seen in outcomes.items() if kind == "barrier" and len(seen) < SIZE}
    races = {
        frozenset((one[4], other[4]))
        for cell in touches.values()
        for one, other in combinations(set(cell), 2)
        if one[:2] != other[:2] and "write" in (one[3], other[3]) and (one[0] != other[0] or one[2] == other[2])
    }
    return parting, missed, races


@pytest.fixture(scope="module")
def kernels():
    texts, truths = {}, {}
    for seed in range(COUNT):
        lines = list(HEAD)
        truths[f"{seed}.cl"] = truth(block(random.Random(seed), lines))
        texts[f"{seed}.cl"] = "\n".join([*lines, "}", ""])
    findings, reports = wants.ask("check", texts), wants.ask("report", texts)
    return [(texts[name], *truths[name], findings[name], reports[name]["functions"][0]["work_items"]) for name in texts]


def lines_of(findings, rule):
    return [finding["line"] for finding in findings if finding["rule"] == rule]


def test_no_branch_that_parts_a_group_is_called_uniform(kernels):
    assert sum(bool(parting) for _, parting, *_ in kernels) > COUNT // 4
    for text, parting, _, _, _, report in kernels:
        assert parting <= {branch["line"] for branch in report["branches"] if branch["divergent"]}, text


def test_divergent_barriers_happen_and_nearly_all_are_found(kernels):
    found = []
    for text, _, missed, _, findings, _ in kernels:
        said = lines_of(findings, "divergent-barrier")
        assert set(said) <= missed, text
        found += [bool(said)] if missed else []
    assert found and sum(found) >= 0.9 * len(found)


def test_races_happen_and_nearly_all_are_found(kernels):
    found = []
    for text, _, missed, races, findings, _ in kernels:
        if not missed:  # or else the kernel has no meaning
            said = lines_of(findings, "work-item-race")
            assert set(said) <= {line for pair in races for line in pair}, text
            found += [bool(said)] if races else []
    assert found and sum(found) >= 0.9 * len(found)
