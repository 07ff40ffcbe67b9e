"""The code actions of a finding: its rule's fix, or a comment that silences it."""

import re
from collections.abc import Iterator

from maplint.host import python
from maplint.results import Diagnostic, Patch
from maplint.server.markup import label
from maplint.server.text import Text
from maplint.source import Place, Source, suffixes

_PYTHON_OPENING = re.compile(rb"(?:#.*\n){0,2}")  # the lines that may name the interpreter and the encoding


def patches(finding: Diagnostic, text: Text) -> Iterator[Patch]:
    """`text` is that of the finding's file."""
    if fix := finding.fix:
        warning = f" (unsafe; assumes: {'; '.join(fix.assumes)})" if fix.assumes else ""
        yield fix._replace(title=label(fix.title + warning))
    line, rule = finding.place.line, finding.rule
    path = finding.place.path
    if _may_take_a_comment(line, path, text.source):
        indentation = re.split(r"[^ \t]", text.line(line), maxsplit=1)[0]
        yield _comment(f"Ignore this {rule}", path, line, indentation, f"ignore[{rule}]", text)
    opening = _PYTHON_OPENING.match(text.data) if path.endswith(suffixes.PYTHON) else None
    top = 1 + (opening[0].count(b"\n") if opening else 0)
    yield _comment(f"Ignore {rule} in this file", path, top, "", f"ignore-file[{rule}]", text)


def _may_take_a_comment(line: int, path: str, source: Source) -> bool:
    """Not if the line continues another, or starts inside a comment."""
    start = source.offset(line, 1)
    continues = line > 1 and source.line(line - 1).rstrip().endswith("\\")
    comments = () if path.endswith(suffixes.PYTHON) else source.tokens.comments_in(0, start)
    return not continues and all(end <= start for _, end in comments)


def _comment(title: str, path: str, line: int, indentation: str, order: str, text: Text) -> Patch:
    # A file that has only the old kind of comment may be built as C89.
    old_style = {text.data[start : start + 2] for start, _ in text.source.tokens.comments} == {b"/*"}
    comment = f"/* maplint: {order} */" if old_style else f"// maplint: {order}"
    if path.endswith(suffixes.PYTHON):
        comment = f"{'//' if python.is_in_literal(text.data, text.source.offset(line, 1)) else '#'} maplint: {order}"
    line_end = "\r\n" if b"\r\n" in text.data else "\n"
    return Patch(title, ((Place(path, line, 1, line, 1), indentation + comment + line_end),), ())
