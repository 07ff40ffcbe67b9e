"""A fix as the page shows it: the patch that it makes, and the command that applies it."""

import os
import shlex
from base64 import b64encode
from collections.abc import Sequence

from maplint.output import diff
from maplint.output.escape import visible_line
from maplint.output.run import Run
from maplint.results import Json, Patch
from maplint.source import Source, decode, encode

_MARGIN = 20  # lines around the edits that are compared, since to compare a long file for each fix is slow


def preview(rule: str, fix: Patch, run: Run, options: Sequence[str]) -> Json:
    path = fix.edits[0][0].path
    name, patch = run.name(path), _patch(fix, run.source(path), run.name(path))
    flags = ["--fix", "--unsafe-fixes"] if fix.assumes else ["--fix"]
    target = os.path.join(os.curdir, name) if name.startswith("-") else name
    return {
        **{key: getattr(fix, key) for key in ("title", "assumes", "flag")},
        "path": name,
        "lines": [visible_line(line.rstrip("\r")) for line in decode(patch).split("\n")[2:-1]],
        "patch": b64encode(patch).decode(),
        "command": shlex.join(["maplint", "check", f"--select={rule}", *flags, *options, target]),
    }


def _patch(fix: Patch, source: Source, name: str) -> bytes:
    data, edits = source.data, [(*source.span(place), encode(text)) for place, text in fix.edits]
    above = data[: edits[0][0]].rsplit(b"\n", _MARGIN)
    below = data[edits[-1][1] :].split(b"\n", _MARGIN)
    start = len(above[0]) + 1 if len(above) > _MARGIN else 0
    end = len(data) - len(below[-1]) if len(below) > _MARGIN else len(data)
    after = bytearray(data[start:end])
    for first, last, text in reversed(edits):
        after[first - start : last - start] = text
    return diff.render(name, data[start:end], bytes(after), data.count(b"\n", 0, start))
