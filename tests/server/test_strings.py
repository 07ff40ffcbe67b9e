"""A kernel in a string has findings, facts and code actions at the host's places."""

from server.client import span
from server.sources import codes

HOST = '''#!/usr/bin/env python
SOURCE = """
kernel void clear(global float *g) {
    g[get_global_id(0) * 512] = 0;
}"""
'''


def test_findings_and_facts_follow_the_edits(start):
    client = start()
    client.open("a.py", "pass\n")
    assert client.diagnostics("a.py") == []
    for shift in (0, 2):
        client.change("a.py", "\n" * shift + HOST)
        [found] = client.diagnostics("a.py")
        assert (found["code"], found["range"]) == ("uncoalesced-access", span(3 + shift, 4, 3 + shift, 29))
        assert [lens["range"]["start"]["line"] for lens in client.ask("codeLens", "a.py")] == [2 + shift]
        assert "512" in str(client.ask("hover", "a.py", position={"line": 3 + shift, "character": 4}))


def test_the_ignore_actions_leave_valid_python(start):
    client = start()
    client.open("a.py", HOST)
    assert codes(client.diagnostics("a.py")) == ["uncoalesced-access"]
    actions = client.ask("codeAction", "a.py", range=span(3, 4), context={"diagnostics": []})
    assert len(actions) == 2
    for action in actions:
        [[edit]] = action["edit"]["changes"].values()
        lines = HOST.splitlines(keepends=True)
        lines.insert(edit["range"]["start"]["line"], edit["newText"])
        compile(text := "".join(lines), "a.py", "exec")
        client.change("a.py", text)
        assert (text[:2], client.diagnostics("a.py")) == ("#!", [])


def test_a_race_in_a_string_of_c_is_marked_in_the_host(start):
    lines = ["const char *source =", '"kernel void k(global int *g) {\\n"', '"  g[0] = get_global_id(0);\\n"', '"}";']
    client = start()
    client.open("host.c", "\n".join(lines))
    [found] = client.diagnostics("host.c")
    assert (found["code"], found["range"]) == ("work-item-race", span(2, 3, 2, 7))
    [lens] = client.ask("codeLens", "host.c")
    assert "race on 'g'" in lens["command"]["title"]
