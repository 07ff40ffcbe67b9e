"""A whole editing session, and what each feature says."""

import json
import subprocess

import pytest

from server.client import span
from server.conftest import COMMAND
from server.sources import COLUMNS, KERNEL, PREFIX_SUM, codes

EVERYWHERE = span(0, 0, 99, 0)
NO_CONTEXT = {"diagnostics": []}


def apply(client, name, edits):
    for edit in sorted(edits, key=lambda each: each["range"]["start"]["line"], reverse=True):
        client.change(name, edit["newText"], edit["range"])


def hover(client, name, position):
    answer = client.ask("hover", name, position=position)
    return answer and answer["contents"]["value"]


@pytest.mark.parametrize(("encoding", "column"), [("utf-8", 22), ("utf-16", 19), ("utf-32", 18)])
def test_a_finding_comes_and_its_fix_removes_it(start, root, encoding, column):
    (root / "my file.c").write_text("")
    edits = {"workspaceEdit": {"documentChanges": True}}
    client = start(capabilities={"general": {"positionEncodings": [encoding]}, "workspace": edits})
    assert client.capabilities["positionEncoding"] == encoding

    client.open("my file.c", COLUMNS)
    (finding,) = client.diagnostics("my file.c")
    assert (finding["code"], finding["severity"], finding["source"]) == ("loop-interchange", 2, "maplint")
    assert finding["range"] == span(2, column, 2, column + 32)
    assert finding["relatedInformation"][0]["location"] == {"uri": client.uri("my file.c"), "range": span(3, 12, 3, 32)}
    (hint,) = client.ask("inlayHint", "my file.c", range=EVERYWHERE)
    assert (hint["label"], hint["position"]) == ("stride width", {"line": 3, "character": 32})
    assert "brighten.2" in hover(client, "my file.c", finding["range"]["start"])
    assert hover(client, "my file.c", {"line": 2, "character": column - 1}) is None

    fix, *_ = client.ask("codeAction", "my file.c", range=finding["range"], context=NO_CONTEXT)
    (change,) = fix["edit"]["documentChanges"]
    assert (fix["isPreferred"], change["textDocument"]["version"]) == (True, 1)
    apply(client, "my file.c", change["edits"])
    assert client.diagnostics("my file.c") == []
    assert [each["label"] for each in client.ask("inlayHint", "my file.c", range=EVERYWHERE)] == ["stride 1"]

    client.close("my file.c")
    assert client.diagnostics("my file.c") == []
    assert client.processes() == [client.process.pid]


def test_the_findings_are_those_of_the_command(start, root):
    client = start()
    variant = f"#ifdef FAST\n{KERNEL}#endif\n"
    for name, text in (("a.c", PREFIX_SUM + COLUMNS.replace("😀", "")), ("k.cl", KERNEL), ("variant.cl", variant)):
        (root / name).write_text(text)
        command = subprocess.run([COMMAND, "--no-cache", "--format=json", name], cwd=root, capture_output=True)
        expected = [
            (f["rule"], f["line"], f["column"], f["message"].replace("`", "'"))
            for f in json.loads(command.stdout)["findings"]
        ]
        client.open(name, text)
        shown = [
            (
                each["code"],
                *(each["range"]["start"][key] + 1 for key in ("line", "character")),
                each["message"].split("\n")[0],
            )
            for each in client.diagnostics(name)
        ]
        assert len(expected) >= 2
        assert sorted(shown) == sorted(expected)


def test_an_unsafe_fix_says_so(start):
    client = start()
    client.open("k.cl", KERNEL)
    (pad, *_) = client.ask("codeAction", "k.cl", range=span(4, 4), context=NO_CONTEXT)
    assert ("unsafe; assumes" in pad["title"], pad["isPreferred"]) == (True, False)


def test_a_comment_silences_a_finding(start):
    client = start()
    for name, title in (("line.c", "Ignore this"), ("file.c", "in this file")):
        client.open(name, PREFIX_SUM.replace("\n", "\r\n"))
        (finding,) = client.diagnostics(name)
        actions = client.ask("codeAction", name, range=finding["range"], context=NO_CONTEXT)
        (edits,) = next(each for each in actions if title in each["title"])["edit"]["changes"].values()
        assert edits[0]["newText"].endswith("[loop-carried-dependence]\r\n")
        apply(client, name, edits)
        assert client.diagnostics(name) == []


def test_a_client_that_pulls_gets_no_pushes(start, root):
    client = start(
        capabilities={"textDocument": {"diagnostic": {}}, "workspace": {"diagnostics": {"refreshSupport": True}}}
    )
    client.open("a.c", PREFIX_SUM)
    assert codes(client.ask("diagnostic", "a.c")["items"]) == ["loop-carried-dependence"]
    client.change("a.c", COLUMNS)
    assert codes(client.ask("diagnostic", "a.c")["items"]) == ["loop-interchange"]
    (root / "maplint.toml").write_text('select = ["float-reduction"]')
    client.told("workspace/diagnostic/refresh")
    assert client.ask("diagnostic", "a.c") == {"kind": "full", "items": []}
    assert not any(each.get("method") == "textDocument/publishDiagnostics" for each in client.log)


def test_other_files_are_skipped_and_an_untitled_one_is_not(start):
    client = start()
    client.open("a.cpp", PREFIX_SUM)
    client.open("untitled:Untitled-1", PREFIX_SUM)
    assert codes(client.diagnostics("untitled:Untitled-1")) == ["loop-carried-dependence"]
    assert client.ask("codeLens", "a.cpp") == []
