"""However a host spells a program, it is read back whole, and each byte leads to where the host has it."""

import random

import pytest

from maplint.host import programs
from maplint.source import Source

STATEMENTS = ["v[0] = 1;", "\tv[1] %= 3;", 'printf("é\\n");', "v[2] = '\\'';", "{ v[3]++; }", "/* a?b */", ""]
ESCAPES = {"\n": "\\n", "\t": "\\t", '"': '\\"', "'": "\\'", "\\": "\\\\"}


def spelled(text, rng, is_python, line_end):
    """The host, and for each character of the text where its spelling starts and ends."""
    host, spans, done = "# é\ns = (" if is_python else "/* é */\nconst char *s =", [], 0
    while done < len(text):
        part = text[done : done + (rng.randint(1, 30) if done else len("kernel void k"))]
        done += len(part)
        is_raw = rng.random() < 0.3 and not {*part} & {*"\\\"'"}
        is_formatted = is_python and rng.random() < 0.3
        if is_python:
            quote = rng.choice(['"""', "'''"] if is_raw else ['"', "'", '"""'])
            opening, closing = "r" * is_raw + "f" * is_formatted + quote, quote
        else:
            opening, closing = ('R"x(', ')x"') if is_raw else ('"', '"')
        host += rng.choice([" ", line_end + "\t", (" # é" if is_python else " // é") + line_end]) + opening
        for character in part:
            if is_formatted and character in "{}":
                spans.append((len(host), len(host) + 1))
                host += character * 2
                continue
            if is_raw:
                spelling = character.replace("\n", line_end)
            elif done > len(part) and character in "v[1; " and rng.random() < 0.1:
                host += rng.choice(["", "\\" + line_end])
                spelling = f"\\{ord(character):03o}"
            else:
                spelling = ESCAPES.get(character, character)
            spans.append((len(host), len(host) + len(spelling)))
            host += spelling
        host += closing
    return host + (")" if is_python else ";") + line_end, spans


@pytest.mark.parametrize("name", ["host.py", "host.cpp"])
def test_each_byte_maps_to_its_spelling(name):
    for seed in range(150):
        rng = random.Random(seed)
        text = "kernel void k(global int *v) {\n" + "\n".join(rng.choices(STATEMENTS, k=6)) + "\n}"
        host, spans = spelled(text, rng, name.endswith(".py"), rng.choice(["\n", "\r\n"]))
        source = Source(name, host.encode())
        [program] = programs.read(source).programs
        assert program.text.data.decode() == text, seed
        for at, (start, end) in enumerate(spans):
            span = len(text[:at].encode()), len(text[: at + 1].encode())
            expected = len(host[:start].encode()), len(host[:end].encode())
            assert program.place(span) == source.place(*expected), (seed, at)
            assert program.verbatim(span) == (expected if host[start:end] == text[at] else None), (seed, at)
