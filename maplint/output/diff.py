"""Changes as a patch that `git apply` and `patch -p1` take."""

import os
import re
from difflib import diff_bytes, unified_diff

MARK = b" maplint"  # after a hunk's range, where git names the function: it tells these patches from a user's own


def render(name: str, before: bytes, after: bytes, above: int = 0) -> bytes:
    """The two texts may be a part of the file, with some lines `above` it."""

    def head(line: bytes) -> bytes:
        return re.sub(rb"(?<=[-+])\d+", lambda start: b"%d" % (int(start[0]) + above), line[:-1]) + MARK + b"\n"

    old, new = (re.findall(rb"[^\n]*\n|[^\n]+", data) for data in (before, after))  # to a patch, a lone CR is text
    lines = diff_bytes(unified_diff, old, new, _label(f"a/{name}"), _label(f"b/{name}"))
    lines = (head(line) if line.startswith(b"@@") else line for line in lines)
    return b"".join(line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines)


def _label(name: str) -> bytes:
    plain = os.fsencode(name)
    escaped = re.sub(rb'[\x00-\x1f"\\\x7f]', lambda found: b"\\%03o" % found[0][0], plain)
    return b'"%b"' % escaped if escaped != plain else plain + b"\t" * (b" " in plain)
