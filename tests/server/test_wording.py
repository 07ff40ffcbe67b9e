"""What hovers, lenses and messages say, and in which order."""

import json
import re

from server.client import span
from server.sources import COLUMNS, KERNEL, PREFIX_SUM, at

MARKDOWN = {"textDocument": {"hover": {"contentFormat": ["markdown"]}}}
RACES = """\
int total;
static void set(int x) { total = x; }
void races(float *a, int n) {
    float t;
#pragma omp parallel for
    for (int call = 0; call < n; call++) set(call);
#pragma omp parallel
    for (int region = 0; region < n; region++) a[region] += 1;
#pragma omp parallel for
    for (int scalar = 0; scalar < n; scalar++) { t = a[scalar]; a[scalar] = t * t; }
    for (int serial = 0; serial < n; serial++) a[serial] = 0;
}
"""
HELPER = """\
float sum(global const float *p, int n) {
    float s = 0;
    for (int i = 0; i < n; i++) s += p[i * 4];
    return s;
}
float unused(global const float *q, int n) {
    for (int k = 0; k < n; k++) n -= q[k * 4];
    return n;
}
kernel void one(global float *g, global const float *in, int n) {
    local float t[1024];
    int x = get_local_id(0);
    for (int j = 0; j < x; j++) t[x * 32 + j] = sum(in, n);
    g[0] = x;
}
kernel void two(global float *g, global const float *in) { g[get_global_id(0)] = sum(in, 9); }
"""


def hover(client, name, text, word):
    return client.ask("hover", name, position=at(text, word))["contents"]["value"]


def lenses(client, name):
    return [each["command"]["title"] for each in client.ask("codeLens", name)]


def test_the_conclusion_comes_first(start):
    client = start(capabilities=MARKDOWN)
    text = COLUMNS.replace("😀", "") + PREFIX_SUM
    client.open("a.c", text)
    outer, inner, recurrence = lenses(client, "a.c")
    assert outer.startswith("outer loop")
    assert re.fullmatch(
        r"vectorizing would not pay: an estimated 0\.\d\dx · no dependences · accesses: 2 strided", inner
    )
    assert recurrence.startswith("cannot vectorize · 1 proven dependence")
    loop = hover(client, "a.c", text, "for (int y")
    assert loop.startswith(f"**{inner.partition(' · ')[0]}**")
    assert "speed-up:" in loop
    access = hover(client, "a.c", text, "image[y")
    assert access.startswith("**`image[y * width + x]` is strided: up to a new cache line in each iteration**")
    assert all(part in access for part in ("read and write", "`4 * width`", "alignment: unknown"))
    assert "constant" not in loop + access
    assert "is contiguous: a new cache line every 16 iterations**" in hover(client, "a.c", text, "a[i] =")
    assert "RAW on `a`, proven, distance 1" in hover(client, "a.c", text, "for (int i")

    client.open("k.cl", KERNEL)
    (lens,) = lenses(client, "k.cl")
    assert lens.startswith("32-way bank conflict · 1 uncoalesced access")
    assert "is uncoalesced: 32 transactions of 32 B, 4 at best" in hover(client, "k.cl", KERNEL, "in[").split("\n")[0]
    for word, expected in (("x = ", "divergent"), ("x < ", "divergent"), ("if (", "divergent"), ("twice)", "uniform")):
        said = hover(client, "k.cl", KERNEL, word)
        assert f" is {expected}**" in said.split("\n")[0]
        assert ("`get_local_id(0)` differs" in said) == (expected == "divergent")


def test_nothing_contradicts_a_race(start):
    client = start()
    client.open("a.c", RACES)
    *racing, serial = lenses(client, "a.c")
    for lens, name, counter in zip(racing, ("total", "a", "t"), ("call", "region", "scalar"), strict=True):
        for said in (lens, hover(client, "a.c", RACES, f"for (int {counter}")):
            assert said.startswith(f"data race on '{name}'")
            assert not re.search("no dependences|vectoriz", said)
    assert ("no dependences" in serial, "race" in serial) == (True, False)


def test_a_kernel_is_spoken_of_in_work_items_and_each_thing_is_said_once(start):
    client = start()
    client.open("k.cl", HELPER)
    helper, one, loop, two = lenses(client, "k.cl")
    assert helper == "work-items run the same number of iterations"
    assert loop == "work-items may run different numbers of iterations"
    assert (one.startswith("data race on 'g'"), "race" in two) == (True, False)
    words = ("for (int i", "p[i", "for (int k", "q[k", "for (int j", "t[x")
    hovers = {word: hover(client, "k.cl", HELPER, word) for word in words}
    assert not re.search("vector|cache line|dependence", " ".join([one, two, *hovers.values()]))
    assert hovers["t[x"].count("bank conflict") == hovers["t[x"].count("t[x * 32 + j]") == 1
    assert (hovers["p[i"].count("p[i * 4]"), "'one'" in hovers["p[i"], "'two'" in hovers["p[i"]) == (1, True, True)


def test_there_are_no_backticks_without_markdown(start):
    client = start(options={"devise": "x"})
    everywhere = span(0, 0, 99, 0)
    for name, text, word in (("a.c", RACES + COLUMNS, "a[serial]"), ("k.cl", KERNEL, "in[")):
        client.open(name, text)
        assert client.diagnostics(name)
        assert client.ask("codeAction", name, range=everywhere, context={"diagnostics": []})
        assert lenses(client, name)
        assert hover(client, name, text, word)
    assert "`" not in json.dumps(client.log)


def test_a_message_starts_with_what_is_wrong_and_the_name(start):
    loop = (
        "void f(float *a, int *at, int n, float s) {\n#pragma omp %s\nfor (int i = 1; i < n; i++) %s;\na[0] = s;\n}\n"
    )
    client = start(options={"select": ["unsafe-parallel-loop"]})
    client.open("a.c", "")
    for pragma, body, expected in (
        ("parallel for", "s += a[i]", "data race on 's': "),
        ("parallel for", "a[at[i]] += 1", "possible data race on 'a': "),
        ("simd", "a[i] = a[i - 1] * 2", "ignored dependence on 'a': "),
        ("parallel for firstprivate(s)", "s += a[i]", "lost update of 's': "),
    ):
        client.change("a.c", loop % (pragma, body))
        (finding,) = client.diagnostics("a.c")
        assert finding["message"].startswith(expected)
