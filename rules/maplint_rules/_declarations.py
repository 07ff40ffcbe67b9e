"""Removes the declarations of variables that a rewritten nest was the last to use."""

import re
from collections.abc import Iterator, Sequence

from maplint.api import Edit, Place, Source, decode, encode
from maplint_rules import _text

_CONSTANT = rb"(?:\s*=\s*-?[\d.]\w*(?:\.\w*)?)?"


def remove(names: Sequence[Place], nest: Place, source: Source) -> Iterator[Edit]:
    unused = [name for name in names if not _is_used(name, nest, source)]
    for line in sorted({name.line for name in names} - {nest.line}):
        start = source.offset(line, 1)
        old = new = encode(source.line(line))
        whole = source.place(start, start + len(old))
        if _text.stands_in_block(source, whole) and _text.code(source).startswith(old, start):  # and has no comment
            for name in (name for name in unused if name.line == line):
                new = _without(encode(source.text(name)), new)
        if new == old:
            yield _text.claim(source, start)  # another nest may be the last to use it
        elif new:
            yield Edit(whole, decode(new))
        else:
            spaced = _text.code_before(source, whole).endswith("{") and not source.line(line + 1).strip()
            yield Edit(source.place(start, source.offset(line + 1 + spaced, 1)), "")


def _is_used(name: Place, nest: Place, source: Source) -> bool:
    """Whether the name stands anywhere in its block but in the nest, or in a macro."""
    code, (first, last), declared = _text.code(source), source.span(nest), source.span(name)[1]
    word = rb"\b" + re.escape(encode(source.text(name))) + rb"\b"
    if re.search(rb"#[ \t]*define(?:\\\r?\n|[^\n])*" + word, code):
        return True
    depth = 0
    for token in re.compile(rb"[{}]|" + word).finditer(code, declared):
        depth += (token[0] == b"{") - (token[0] == b"}")
        if depth < 0:
            break
        if token[0] not in b"{}" and not first <= token.start() < last:
            return True
    return False


def _without(name: bytes, line: bytes) -> bytes:
    declarator = re.escape(name) + _CONSTANT
    if re.fullmatch(rb"\s*(?:\w+\s+)+" + declarator + rb"\s*;\s*", line):
        return b""
    return re.sub(rb",\s*" + declarator + rb"(?=\s*[,;])|(?<=\w\s)" + declarator + rb"\s*,\s*", b"", line, count=1)
