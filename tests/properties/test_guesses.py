"""A guess of the parser changes only the findings that rest on it, and deletes none.

Each change keeps the lines and columns of a source in `tests/rules`, so findings can be compared whole.
"""

import random
import re
from pathlib import Path

import pytest

import wants

RULES = ("unsafe-parallel-loop", "work-item-race", "divergent-barrier", "invalid-simd-attribute", "unaligned-access")
FILES = 12
MARGIN = "\n" * 3
HEAD = re.compile(r"^[_a-z].*?(\w+)\([^()]*\)\s*\{$", re.MULTILINE)
COUNTS_BYTES = re.compile(r"align|_mm|char \*|mem(?:cpy|set)")  # what happens there depends on the size of a type
GUESS = "; this rests on a guess: "


def at_top(lines):
    return lambda text: "\n".join([*lines, "", "", ""][:3]) + "\n" + text.removeprefix(MARGIN)


def in_bodies(statement, callees=True):
    def change(text):
        is_changed = {name: callees or text.count(f"{name}(") == 1 for name in HEAD.findall(text)}
        return HEAD.sub(lambda head: head[0] + f" {statement}" * is_changed[head[1]], text)

    return change


UNRELATED = {
    "header": at_top(['#include "absent.h"']),
    "error": at_top(["#if !defined(POOL_HEAP) && !defined(POOL_MAPPED)", '#error "choose a pool"', "#endif"]),
    "type": in_bodies("Stopwatch watch = 0;"),
    "macro": in_bodies("TRACE_ENTRY(0);", callees=False),  # in a callee, it could be a lock
}
RELATED = {
    "ABSENT_LEVEL": lambda text: at_top(["#if ABSENT_LEVEL < 2"])(text) + "#endif\n",
    "ABSENT_CLAUSE": lambda text: re.sub(r"(?m)^( *#pragma omp .*\bfor\b.*?) *$", r"\1 ABSENT_CLAUSE", text),
    "real_": lambda text: text if COUNTS_BYTES.search(text) else re.sub(r"\bfloat(?= \*)", "real_", text),
}


@pytest.fixture(scope="module")
def results():
    """For each change, the findings about wrong code, by file and place."""
    paths = [path for rule in RULES for path in wants.sources(Path(__file__).parents[1] / "rules" / rule)]
    texts = {f"{path.parent.name}-{path.name}": re.sub(r" *//.*", "", path.read_text("utf-8")) for path in paths}
    plain = sorted(name for name, text in texts.items() if not re.search(r"#\s*if|\b[A-Z][A-Z_]*\b(?<!FENCE)", text))
    typed = [name for name in plain if RELATED["real_"](texts[name]) != texts[name]]
    chosen = {*random.Random(14).sample(plain, FILES), *typed[-FILES:]}
    changes = {"none": str, **UNRELATED, **RELATED}
    sources = {f"{key}/{name}": change(MARGIN + texts[name]) for key, change in changes.items() for name in chosen}
    found = {key: {} for key in changes}
    for path, findings in wants.ask("check", sources, "--select", ",".join([*RULES, "incomplete-analysis"])).items():
        key, name = path.split("/")
        found[key] |= {(name, each["line"], each["column"], each["rule"]): each for each in findings}
    return found


def said(findings):
    wrong = {place: each for place, each in findings.items() if each["rule"] in RULES and each["severity"] != "note"}
    return {place: (each["severity"], each["message"]) for place, each in wrong.items()}


@pytest.mark.parametrize("change", UNRELATED)
def test_an_unrelated_guess_changes_no_finding(results, change):
    assert len(said(results["none"])) > FILES
    assert said(results[change]) == said(results["none"])


@pytest.mark.parametrize("name", RELATED)
def test_a_related_guess_lowers_a_finding_and_is_named_in_it(results, name):
    after, lowered = said(results[name]), 0
    unchecked = {place[0] for place in results[name] if place[-1] == "incomplete-analysis"}
    for place, (severity, message) in said(results["none"]).items():
        assert place in after or place[0] in unchecked
        if place in after and (GUESS in after[place][1] or name == "ABSENT_LEVEL"):
            assert after[place][0] == "warning" and f"`{name}`" in after[place][1].partition(GUESS)[2]
            assert not (results[name][place]["fix"] or {}).get("safe")
            lowered += severity == "error"
        elif place in after:
            assert after[place] == (severity, message)
            assert name != "ABSENT_CLAUSE" or not re.match(r"`#pragma omp [^`]*for", message)
    assert lowered > 3
    assert all(place in results["none"] for place, (severity, _) in after.items() if severity == "error")
