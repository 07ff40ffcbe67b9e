"""`source.fixAll` makes the text that `--fix` would, and the fixes of all rules are code actions."""

import json
import subprocess

import pytest

from server.client import span
from server.conftest import COMMAND
from server.sources import COLUMNS, KERNEL, PREFIX_SUM

EVERYWHERE = span(0, 0, 99, 0)
RESOLVES = {"textDocument": {"codeAction": {"resolveSupport": {"properties": ["edit"]}}}}
TEXT = COLUMNS + PREFIX_SUM + COLUMNS.replace("brighten", "again").replace("+= 1;\n}\n", "+= 2; }")
SLOW = """\
#include <math.h>
void join(float *restrict a, float *restrict b, float *restrict c, int n) {
    for (int i = 0; i < n; i++) b[i] = a[i] * 2;
    for (int i = 0; i < n; i++) c[i] = a[i] + b[i];
}
void hoist(double *restrict a, double x, int n) {
    for (int i = 0; i < n; i++) a[i] *= exp(x);
}
double share(const double *a, int n) {
    double total = 0;
#pragma omp parallel for
    for (int i = 0; i < n; i++) total += a[i];
    return total;
}
"""


def actions(client, name, *only):
    return client.ask("codeAction", name, range=EVERYWHERE, context={"diagnostics": [], "only": only or None})


def applied(action, text):
    (edits,) = action["edit"]["changes"].values()
    lines = text.splitlines(keepends=True)
    for edit in reversed(edits):
        start, end = (
            len("".join(lines[: at["line"]])) + at["character"] for at in map(edit["range"].get, ("start", "end"))
        )
        text = text[:start] + edit["newText"] + text[end:]
    return text


@pytest.mark.parametrize(
    ("kind", "text"), [("source.fixAll", TEXT), ("source", TEXT.replace("\n", "\r\n")), ("source.fixAll.maplint", SLOW)]
)
def test_it_makes_what_the_command_makes(start, root, kind, text):
    client = start()
    client.open("a.c", text)
    (action,) = actions(client, "a.c", kind)
    assert not (root / "a.c").exists()
    (root / "a.c").write_bytes(text.encode())
    subprocess.run([COMMAND, "--no-cache", "--fix", "a.c"], cwd=root, capture_output=True)
    assert applied(action, text) == (root / "a.c").read_bytes().decode() != text
    client.change("a.c", applied(action, text))
    assert actions(client, "a.c", kind) == []


def test_it_makes_no_unsafe_fix_and_waits_until_it_is_chosen(start):
    client = start(capabilities=RESOLVES)
    client.open("k.cl", KERNEL)
    assert actions(client, "k.cl", "source.fixAll") == []
    client.open("a.c", COLUMNS)
    assert {each["kind"] for each in actions(client, "a.c", "quickfix")} == {"quickfix"}
    *_, action = actions(client, "a.c")
    assert (action["kind"], "edit" in action) == ("source.fixAll.maplint", False)
    assert applied(client.request("codeAction/resolve", **action), COLUMNS).split("\n")[1].startswith("    for (int y")


def test_each_fix_of_the_command_is_an_action(start, root):
    (root / "a.c").write_text(SLOW)
    (root / "maplint.toml").write_text('extend-select = ["parallelizable-loop"]')
    command = subprocess.run([COMMAND, "--no-cache", "--format=json", "a.c"], cwd=root, capture_output=True)
    expected = {each["rule"] for each in json.loads(command.stdout)["findings"] if each["fix"]}
    assert expected >= {"loop-fusion", "loop-invariant", "unsafe-parallel-loop"}
    client = start()
    client.open("a.c", SLOW)
    fixes = (each for each in actions(client, "a.c", "quickfix") if not each["title"].startswith("Ignore"))
    assert {each["diagnostics"][0]["code"] for each in fixes} == expected
