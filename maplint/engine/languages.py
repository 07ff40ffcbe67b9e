"""Other languages use the endings `.cl` and `.h` too."""

import re

from maplint.frontend.lexical import without_prose

_LISP = rb"(?:\xef\xbb\xbf)?\s*+(?:[;(]|#[|+-])"
_CPLUSPLUS = (
    rb"(?m)^[ \t]*+(?:namespace\b[\w\s:]*+\{|template\s*+<|using\s++namespace\b|class\s++\w[\w\s]*+[:{]"
    rb"|#[ \t]*+include[ \t]*+<\w++>)|\bstd::"
)


def is_foreign(path: str, data: bytes) -> bool:
    """Whether the file is Common Lisp or C++. A header that asks which language it is in has some C."""
    if path.endswith(".cl"):
        return bool(re.match(_LISP, data))
    return path.endswith(".h") and b"__cplusplus" not in data and bool(re.search(_CPLUSPLUS, without_prose(data)))
