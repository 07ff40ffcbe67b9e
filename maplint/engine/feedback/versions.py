"""Whether a record was made from this version of a source, and where a fix has moved the lines since."""

import re
from base64 import b64encode
from collections import defaultdict
from collections.abc import Collection, Iterator
from difflib import SequenceMatcher
from hashlib import md5

from maplint.engine.feedback.profile import Definition, FileProfile
from maplint.results import Remark
from maplint.source import Source, decode

_STRAY = 0.05  # debug information misplaces a little of optimized code
_DEFINITION = re.compile(rb"\b(\w+)\s*\((?:[^;{}()]|\([^;{}()]*\))*+\)\s*\{")
_TOKEN_START = re.compile(rb"\b\w|[^\w\s]")


def profile_mismatch(profile: FileProfile, source: Source) -> str | None:
    """The first sign that the profile is of another text."""
    signs = (*_changed_lines(profile, source), *_moved_functions(profile.definitions, source))
    stray = sorted(line for line in profile.costs if not _holds_code(source, line))
    is_many = len(stray) > max(1, _STRAY * len(profile.costs))
    if stray and (is_many or sum(profile.costs[line] for line in stray) > _STRAY * sum(profile.costs.values())):
        signs += (f"it counts line {stray[0]}, which holds no code",)
    return signs[0] if signs else None


def remarks_mismatch(remarks: Collection[Remark], source: Source) -> str | None:
    stray = sorted(each for each in remarks if not _starts_token(source, each))
    if len(stray) > _STRAY * len(remarks):
        return f"it has a loop at {stray[0].line}:{stray[0].column}, where there is none"
    return None


def _holds_code(source: Source, line: int) -> bool:
    if line > source.line_count:
        return False
    code = source.code_line(line).strip()
    return bool(code) and not re.match(rb"#\s*(?!pragma)\w", code)


def _starts_token(source: Source, remark: Remark) -> bool:
    """Compilers count a column in bytes."""
    if remark.line < 1 or not _holds_code(source, remark.line):
        return False
    return remark.column < 1 or bool(_TOKEN_START.match(source.code_line(remark.line), remark.column - 1))


def _changed_lines(profile: FileProfile, source: Source) -> Iterator[str]:
    lines = source.data.split(b"\n") if profile.checksums else []
    for line, checksum in sorted(profile.checksums.items()):
        text = lines[line - 1] if 0 < line <= len(lines) else b""
        digests = (md5(each, usedforsecurity=False).digest() for each in (text, text.rstrip(b"\r")))
        if checksum.rstrip("=") not in (b64encode(each).decode().rstrip("=") for each in digests):
            yield f"line {line} has changed"


def _moved_functions(definitions: Collection[Definition], source: Source) -> Iterator[str]:
    """A macro may define a function or rename it, so a name that the text lacks shows little."""
    written: dict[str, list[range]] = defaultdict(list)
    for found in _DEFINITION.finditer(source.tokens.statements) if definitions else ():
        written[decode(found[1])].append(range(source.position(found.start())[0], source.position(found.end())[0] + 1))
    for name, line, end_line in sorted(definitions, key=lambda each: each.line):
        if line < 1 or not _holds_code(source, line):
            yield f"it has `{name}` at line {line}, which holds no code"
        elif name not in written and b"(" not in source.code_line(line):
            yield f"it has `{name}` at line {line}, where no function starts"
        elif name in written and not any(line in head for head in written[name]):
            yield f"it has `{name}` at line {line}, not {written[name][0].start}"
        elif name in written and end_line and not (_holds_code(source, end_line) and _may_end(source, end_line)):
            yield f"`{name}` does not end at line {end_line}"


def _may_end(source: Source, line: int) -> bool:
    """Some releases of gcc end a function at its last statement."""
    return b"}" in source.code_line(line) or source.tokens.statements[source.offset(line + 1, 1) :].lstrip()[:1] == b"}"


def moved_lines(before: bytes, after: bytes) -> dict[int, range]:
    """The lines that each one has become. One that was rewritten is spread over all that replaces it."""
    old, new = ([b"".join(line.split()) for line in data.splitlines()] for data in (before, after))
    moved = {}
    for tag, start, end, first, last in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        for index in range(start, end):
            same = first + index - start + 1
            moved[index + 1] = range(same, same + 1) if tag == "equal" else range(min(first + 1, last), last + 1)
    return moved
