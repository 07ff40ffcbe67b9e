"""Other languages use the endings `.cl`, `.ocl` and `.h` too."""

import re

from maplint.source.lexer import TokenStream

_LISP = rb"(?:\xef\xbb\xbf)?\s*+(?:[;(]|#[|+-])"
_OBJECT_CONSTRAINTS = rb"(?m)^[ \t]*+(?:context[ \t]++\w|endpackage\b)"
_CPLUSPLUS = (
    rb"(?m)^[ \t]*+(?:namespace\b[\w\s:]*+\{|template\s*+<|using\s++namespace\b|class\s++\w[\w\s]*+[:{]"
    rb"|#[ \t]*+include[ \t]*+<\w++>)|\bstd::"
)


def is_foreign(path: str, data: bytes) -> bool:
    """Whether the file is Common Lisp, UML's OCL or C++. What stands under a test of the language does not count."""
    if path.endswith(".cl"):
        return bool(re.match(_LISP, data))
    if path.endswith(".ocl"):
        return bool(re.search(_OBJECT_CONSTRAINTS, TokenStream(data).code))
    if not path.endswith(".h") or not re.search(_CPLUSPLUS, data):
        return False
    tokens = TokenStream(data).reachable
    guarded = [
        (first.start, last.end)
        for first, *_, last in tokens.conditionals
        if b"__cplusplus" in tokens.code[first.start : first.end]
    ]
    return bool(re.search(_CPLUSPLUS, tokens.without(guarded).code))
