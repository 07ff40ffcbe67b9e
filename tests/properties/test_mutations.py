"""Damaged sources end in findings or a message, never in a bug. `MAPLINT_MUTATE=FOLDER` damages other sources."""

import json
import os
import random
import re
from pathlib import Path

import pytest

import wants

ORIGINALS = Path(os.environ.get("MAPLINT_MUTATE", Path(__file__).parents[1] / "rules"))
MUTANTS = int(os.environ.get("MAPLINT_MUTANTS", "40"))


def mutant(data, chance):
    """Most changes swap two names or numbers, since what no longer compiles never reaches the analysis."""
    tokens = re.findall(rb"//.*|/\*(?s:.*?)\*/|\w+|\s+|.", data)
    code = [at for at, token in enumerate(tokens) if token.strip() and token[:2] not in (b"//", b"/*")]
    words = [at for at in code if tokens[at][:1].isalnum()]
    for _ in range(chance.randint(1, 1 + len(code) // 60) if len(words) > 1 else 0):
        change = chance.choice(("words",) * 24 + ("tokens", "tokens", "delete", "delete", "truncate"))
        among = words if change == "words" else code
        at = chance.randrange(len(among))
        one, other = among[at], among[max(0, at - chance.randint(1, 8))]
        if change in ("words", "tokens"):
            tokens[one], tokens[other] = tokens[other], tokens[one]
        else:
            end = one + 1 if change == "delete" else len(tokens)
            tokens[one:end] = [b""] * (end - one)
    return b"".join(tokens)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root, chance = tmp_path_factory.mktemp("mutants"), random.Random(1)
    for number, path in enumerate(chance.choices(wants.sources(ORIGINALS), k=MUTANTS)):
        (root / str(number)).mkdir()
        (root / str(number) / path.name).write_bytes(mutant(path.read_bytes(), chance))
    return root


def test_each_is_in_the_report(folder):
    report = json.loads(wants.maplint("report", "--format", "json", "--no-cache", cwd=folder))
    assert len(report["files"]) == MUTANTS
    assert any(file["functions"] for file in report["files"])


def test_every_rule_and_fix_copes(folder):
    assert wants.maplint("--select", "all", "--diff", "--unsafe-fixes", "--no-cache", cwd=folder).startswith(
        ("diff", "---")
    )
