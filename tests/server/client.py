"""A small editor: it drives a language server over standard input and output. The benchmark uses it too."""

import json
import queue
import subprocess
import threading
from pathlib import Path

PATIENCE = 60  # seconds; only a failing test waits so long


class Client:
    def __init__(self, command, root, capabilities=None, options=None, env=None, stderr=None, initialize=True):
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, cwd=root, env=env, stdin=pipe, stdout=pipe, stderr=stderr)
        self.root = Path(root)
        self.versions = {}
        self.answers = {}  # to the server's requests, by their methods
        self.log = []  # all that the server has sent
        self._unread = []
        self._inbox = queue.SimpleQueue()
        self._last_id = 0
        threading.Thread(target=self._read, daemon=True).start()
        if not initialize:
            return
        given = {"rootUri": self.root.as_uri(), "capabilities": capabilities or {}, "initializationOptions": options}
        self.capabilities = self.request("initialize", processId=None, **given)["capabilities"]
        self.notify("initialized")

    def _read(self):
        with self.process.stdout as stream:
            while headers := list(iter(lambda: stream.readline().strip(), b"")):
                length = next(int(line.split()[1]) for line in headers if line.startswith(b"Content-Length"))
                self._inbox.put(json.loads(stream.read(length)))
        self._inbox.put(None)

    def send(self, *messages):
        bodies = [json.dumps({"jsonrpc": "2.0", **message}).encode() for message in messages]
        self.process.stdin.write(b"".join(b"Content-Length: %d\r\n\r\n%b" % (len(body), body) for body in bodies))
        self.process.stdin.flush()

    def notify(self, method, **params):
        self.send({"method": method, "params": params})

    def request(self, method, **params):
        self._last_id += 1
        self.send({"id": self._last_id, "method": method, **({"params": params} if params else {})})
        reply = self.wait(lambda message: message.get("id") == self._last_id and "method" not in message)
        assert "error" not in reply, reply
        return reply["result"]

    def wait(self, wanted):
        """Takes the first message that is wanted, and leaves the others."""
        while (found := next(filter(wanted, self._unread), None)) is None:
            message = self._inbox.get(timeout=PATIENCE)
            assert message is not None, "the server has ended"
            if "id" in message and "method" in message:
                self.send({"id": message["id"], "result": self.answers.get(message["method"])})
            self.log.append(message)
            self._unread.append(message)
        self._unread.remove(found)
        return found

    def told(self, method):
        return self.wait(lambda message: message.get("method") == method).get("params")

    def uri(self, name):
        return name if name.startswith("untitled:") else (self.root / name).as_uri()

    def ask(self, method, name, **params):
        return self.request(f"textDocument/{method}", textDocument={"uri": self.uri(name)}, **params)

    def open(self, name, text):
        self.versions[name] = 1
        item = {"uri": self.uri(name), "languageId": "opencl" if name.endswith(".cl") else "c", "version": 1}
        self.notify("textDocument/didOpen", textDocument={**item, "text": text})

    def change_message(self, name, text, span=None):
        self.versions[name] += 1
        document = {"uri": self.uri(name), "version": self.versions[name]}
        changes = [{"text": text, **({"range": span} if span else {})}]
        return {"method": "textDocument/didChange", "params": {"textDocument": document, "contentChanges": changes}}

    def change(self, name, text, span=None):
        self.send(self.change_message(name, text, span))

    def close(self, name):
        del self.versions[name]
        self.notify("textDocument/didClose", textDocument={"uri": self.uri(name)})

    def diagnostics(self, name):
        """The next that are pushed for the present version of a file."""

        def wanted(message):
            params = message["params"] if message.get("method") == "textDocument/publishDiagnostics" else {}
            return params.get("uri") == self.uri(name) and params.get("version") == self.versions.get(name)

        return self.wait(wanted)["params"]["diagnostics"]

    def end(self):
        self.request("shutdown")
        self.send({"method": "exit"})
        with self.process.stdin:
            return self.process.wait(PATIENCE)

    def processes(self):
        """The ids of the server and of its children."""
        table = subprocess.run(["ps", "-A", "-o", "pid=,ppid="], capture_output=True, text=True, check=True).stdout
        rows = [[int(word) for word in line.split()] for line in table.splitlines()]
        return [self.process.pid, *(child for child, parent in rows if parent == self.process.pid)]


def span(line, character, end_line=None, end_character=None):
    end = (line, character) if end_line is None else (end_line, end_character)
    return {"start": {"line": line, "character": character}, "end": {"line": end[0], "character": end[1]}}
