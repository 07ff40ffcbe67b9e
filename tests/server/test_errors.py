"""Every request gets one answer, with the code that the protocol prescribes."""

import subprocess

import pytest

from server.client import Client
from server.conftest import COMMAND
from server.sources import PREFIX_SUM

PARSE, INVALID, NOT_FOUND, BAD_PARAMS, NOT_INITIALIZED = -32700, -32600, -32601, -32602, -32002
HOVER = "textDocument/hover"
PLACE = {"textDocument": {"uri": "file:///a.c"}, "position": {"line": 0, "character": 0}}


@pytest.fixture
def client(root):
    client = Client([COMMAND, "server"], root, stderr=subprocess.DEVNULL, initialize=False)
    yield client
    client.process.stdin.close()
    client.process.wait(60)


def code(client, number=0, **message):
    if message:
        client.send({"id": number, **message})
    reply = client.wait(lambda each: "method" not in each)
    assert reply["id"] == number
    return reply["error"]["code"] if "error" in reply else None


def test_before_initialize_and_after_shutdown(client):
    start = {"method": "initialize", "params": {"processId": None, "capabilities": {}}}
    client.open("early.c", PREFIX_SUM)
    assert code(client, method="initialize", params={}) == BAD_PARAMS
    assert [code(client, method=each, params=PLACE) for each in (HOVER, "shutdown", "odd")] == [NOT_INITIALIZED] * 3
    assert (code(client, **start), code(client, **start)) == (None, INVALID)
    assert client.ask("codeLens", "early.c") == []
    assert code(client, method="shutdown", params={}) is None
    assert [code(client, "id", method=each, params=PLACE) for each in (HOVER, "shutdown", "odd")] == [INVALID] * 3
    client.notify("exit")
    assert client.process.wait(60) == 0


def test_exit_needs_no_initialize(client):
    client.send({"method": "exit"})
    assert client.process.wait(60) == 1


def test_malformed_messages_leave_the_server_working(client):
    client.request("initialize", processId=None, capabilities={}, initializationOptions={"jsonrpc": "2.0"})
    bad = [None, [], 3, {}, PLACE | {"position": {"line": -1, "character": 0}}, PLACE | {"textDocument": None}]
    for method in (HOVER, "textDocument/codeAction", "textDocument/inlayHint", "workspace/executeCommand"):
        assert [code(client, method=method, params=each) for each in bad] == [BAD_PARAMS] * len(bad)
        assert code(client, method=method) == BAD_PARAMS
    for method in ("odd", "$/odd", "textDocument/rename", "textDocument/didSave", "exit"):
        assert code(client, method=method) == NOT_FOUND
    assert (code(client, method=7), code(client, params={}), code(client, jsonrpc="1", method=HOVER)) == (INVALID,) * 3
    for body, wanted in [(b"{", PARSE), (b'"\xff"', PARSE), (b"[" * 99_999, PARSE), (b"[]", INVALID), (b"1", INVALID)]:
        client.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        client.process.stdin.flush()
        assert code(client, None) == wanted
    client.notify("textDocument/didOpen", textDocument=3)
    client.notify("$/cancelRequest")
    client.open("a.c", PREFIX_SUM)
    assert client.diagnostics("a.c")


def test_parameters_of_the_wrong_type_are_refused_with_no_traceback(root):
    client = Client([COMMAND, "server"], root, stderr=subprocess.PIPE)
    for method in (HOVER, "textDocument/codeLens", "textDocument/diagnostic"):
        for uri in (7, None, ["file:///a.c"], True):
            assert code(client, method=method, params=PLACE | {"textDocument": {"uri": uri}}) == BAD_PARAMS
    for line in ("1", 1.5, True, None):
        assert code(client, method=HOVER, params=PLACE | {"position": {"line": line, "character": 0}}) == BAD_PARAMS
    assert code(client, method=HOVER, params=PLACE | {"position": {"line": 1.0, "character": 0}}) is None
    client.notify("textDocument/didOpen", textDocument={"uri": 7, "languageId": "c", "version": 1, "text": ""})
    client.process.stdin.close()
    assert not client.process.stderr.read()
    client.process.wait(60)


def test_a_request_that_waits_is_answered_at_shutdown(client):
    client.request("initialize", processId=None, capabilities={})
    client.open("a.c", PREFIX_SUM)
    lens = {"id": "lens", "method": "textDocument/codeLens", "params": {"textDocument": {"uri": client.uri("a.c")}}}
    client.send(lens, {"id": "end", "method": "shutdown"})
    for number in ("lens", "end"):
        client.wait(lambda each, number=number: each.get("id") == number)
