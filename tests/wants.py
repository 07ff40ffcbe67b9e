"""Reads the `// want:` comments of test sources, and runs the installed command on those sources without them.

A comment holds expectations about its own line, separated by ` ; `. Each is split into words as a shell would.
The expectations are model-labelled.
"""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

MARK = "// want:"


def sources(folder):
    return sorted(path for path in folder.rglob("*") if path.suffix in (".c", ".cl"))


def wants(path):
    """Yields each expectation as its line and its words."""
    for line, text in enumerate(path.read_text("utf-8").splitlines(), 1):
        for want in text.partition(MARK)[2].split(" ; "):
            if words := shlex.split(want):
                yield line, words


def snapshot(source, fixed):
    """The text of the `.fixed` file beside a source. `MAPLINT_UPDATE=1` first writes `fixed` to it."""
    path = source.with_suffix(".fixed")
    if os.environ.get("MAPLINT_UPDATE"):
        path.write_bytes(fixed)
    return path.read_text("utf-8")


def maplint(*arguments, cwd):
    done = subprocess.run([sys.executable, "-m", "maplint", *arguments], cwd=cwd, capture_output=True, text=True)
    assert done.returncode in (0, 1), done.stderr
    return done.stdout


def ask(verb, texts, *flags):
    """The JSON of `check` or `report` for some sources, given by name: the findings, or the file, under each name.

    A finding of several parts is taken apart, so that each can be asked for at its own line.
    """
    with tempfile.TemporaryDirectory() as scratch:
        for name, text in texts.items():
            Path(scratch, name).parent.mkdir(parents=True, exist_ok=True)
            Path(scratch, name).write_text(text, "utf-8")
        answer = json.loads(maplint(verb, "--format", "json", "--no-cache", *flags, cwd=scratch))
    if verb == "report":
        return {file["path"]: file for file in answer["files"]}
    findings = defaultdict(list)
    for finding in (part for whole in answer["findings"] for part in whole["parts"] or [whole]):
        findings[finding["path"]].append(finding)
    return findings


def ask_folder(verb, folder, *flags, text_of=lambda path: path.read_text("utf-8")):
    """Each source is linted with the flags that its first line gives after `// flags:`, if any."""
    batches = defaultdict(dict)
    for path in sources(folder):
        lines = [line.partition(MARK)[0] for line in text_of(path).splitlines()]
        own = tuple(shlex.split(lines[0].partition("// flags:")[2]))
        batches[own][path.relative_to(folder).as_posix()] = "\n".join(lines) + "\n"
    return {name: said for own, texts in batches.items() for name, said in ask(verb, texts, *flags, *own).items()}
