"""Seeded random tables of indices: a loop is reported exactly if two of its iterations meet at an element."""

from itertools import permutations
from random import Random

import wants

LOOP = """static const int table{number}[] = {{{values}}};
void f{number}(double *x) {{
#pragma omp parallel for
for (int i = {start}; i < {end}; i += {step}) x[table{number}[i]] = x[table{number}[i] + {shift}] + i; }}
"""


def test_races_through_a_table_are_those_that_enumeration_finds(tmp_path):
    random, text, racy = Random(1), "", set()
    for number in range(40):
        table = [random.randrange(24) for _ in range(8)]
        start, end, step, shift = (
            random.randrange(3),
            random.randrange(5, 9),
            random.randrange(1, 3),
            random.randrange(4),
        )
        values = ", ".join(map(str, table))
        text += LOOP.format(number=number, values=values, start=start, end=end, step=step, shift=shift)
        if any(one in (other, other + shift) for one, other in permutations(table[start:end:step], 2)):
            racy.add(text.count("\n"))
    (tmp_path / "tables.c").write_text(text)
    found = wants.ask_folder("check", tmp_path, "--select", "unsafe-parallel-loop")["tables.c"]
    assert 10 < len(racy) < 30
    assert {each["line"] for each in found if each["severity"] == "error"} == racy
