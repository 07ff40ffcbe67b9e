"""Times edits beside clangd: python benchmarks/editor.py FILE [--edits N] [--memory] [-- FLAG...].

Both servers get the same edits in turn, and each is timed by the clock from the edit to that version's diagnostics.
The edits go round the file's `for` loops. Each puts a new statement before one, or takes the last one out again, so it
changes the code of a function with a loop. Both servers read the flags from the same compile database.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path
from statistics import median, quantiles

from measure import MAPLINT, tool

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from server.client import Client, span

Edit = tuple[str, dict[str, dict[str, int]]]
PAUSE = 0.1  # seconds before each edit, in which the other server comes to rest
KINDS = {
    "within a line": "{{ int edit{0} = {0}; (void)edit{0}; }}",
    "a new line": "{{ int edit{0} = {0}; (void)edit{0}; }}\n",
}


def edits(text: str, statement: str) -> Iterator[Edit]:
    lines = text.split("\n")
    # Only after a semicolon or a brace is there room for one more statement.
    places = [
        number
        for number, line in enumerate(lines)
        if re.match(r"\s*for\s*\(", line)
        and not line.endswith("\\")
        and lines[number - 1].rstrip().endswith((";", "{"))
    ]
    if not places:
        sys.exit("the file has no `for` loop to edit")
    for number in count():
        line, new = places[number % len(places)], statement.format(number)
        yield new, span(line, 0)
        yield "", span(line, 0, line + 1, 0) if new.endswith("\n") else span(line, 0, line, len(new))


def timed(client: Client, name: str, edit: Edit) -> float:
    start = time.perf_counter()
    client.change(name, *edit)
    client.diagnostics(name)
    return (time.perf_counter() - start) * 1000


def megabytes(client: Client) -> float:
    """The resident memory of a server and its workers."""
    command = ["ps", "-o", "rss=", "-p", ",".join(map(str, client.processes()))]
    return sum(map(int, subprocess.run(command, capture_output=True, check=True).stdout.split())) / 1000


def compare(clients: dict[str, Client], name: str, text: str, number: int) -> None:
    for kind, statement in KINDS.items():
        times: dict[str, list[float]] = {label: [] for label in clients}
        for edit in islice(edits(text, statement), number + number % 2):
            for label, client in clients.items():
                time.sleep(PAUSE)
                times[label].append(timed(client, name, edit))
        for label, own in times.items():
            figures = f"median {median(own):6.1f} ms, 90th percentile {quantiles(own, n=10)[-1]:6.1f} ms"
            print(f"{kind:<15}{label:<9}{figures}{median(times['clangd']) / median(own):7.2f}x")


def watch_memory(client: Client, name: str, text: str) -> None:
    held = {}
    for number, edit in enumerate(islice(edits(text, KINDS["a new line"]), 1000), 1):
        timed(client, name, edit)
        if number in (100, 1000):
            held[number] = megabytes(client)
    print(f"after 100 edits {held[100]:.1f} MB, after 1,000 {held[1000]:.1f} MB: {held[1000] / held[100] - 1:+.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("flags", nargs="*")
    parser.add_argument("--edits", type=int, default=60, help="of each kind")
    parser.add_argument("--memory", action="store_true", help="measure maplint's memory over 1,000 edits instead")
    given = parser.parse_intermixed_args()
    path = given.file.resolve()
    text = path.read_text("utf-8", "replace")
    with tempfile.TemporaryDirectory() as build:
        entry = {"directory": str(Path.cwd()), "file": str(path), "arguments": ["clang", *given.flags, "-c", str(path)]}
        Path(build, "compile_commands.json").write_text(json.dumps([entry]))
        clients = {"maplint": Client([MAPLINT, "server"], path.parent, options={"build-dir": build})}
        if not given.memory:
            peer = [tool("clangd"), f"--compile-commands-dir={build}", "--background-index=false", "--log=error"]
            clients["clangd"] = Client(peer, path.parent)
        for label, client in clients.items():
            start = time.perf_counter()
            client.open(path.name, text)
            found = len(client.diagnostics(path.name))
            print(f"{'opening':<15}{label:<9}{(time.perf_counter() - start) * 1000:.0f} ms, {found} diagnostics")
        if given.memory:
            watch_memory(clients["maplint"], path.name, text)
        else:
            compare(clients, path.name, text, given.edits)
        for client in clients.values():
            client.end()


if __name__ == "__main__":
    main()
