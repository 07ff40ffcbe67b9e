"""The qualifiers in the brackets of a parameter, as in `float a[restrict n]`, which no call of libclang gives."""

import re
from functools import lru_cache

from maplint.frontend.ast.locations import Places
from maplint.frontend.libclang import bindings as clang
from maplint.frontend.libclang.bindings import Cursor
from maplint.source import encode
from maplint.source.lexer import group_end, joined, split, tokenize

_BRACKET = re.compile(rb"\[\s*((?:_*(?:const|volatile|restrict|static)_*\b\s*)*)(\]?)")
_OWN_QUALIFIERS = re.compile(r"\*([a-z_ ]*)(?:\)|$)")  # in `float *restrict` and `float (*const)[n]`


def qualifiers(parameter: Cursor, places: Places) -> list[str]:
    """The qualifiers in the definition, whatever a prototype says."""
    printed = _BRACKET.search(encode(clang.type_spelling(clang.type_of(parameter))))
    if printed is None or not printed[2]:  # clang prints them only before a length
        return _words(printed[1].decode()) if printed else []
    text, start, end = places.outer_span(parameter)
    written, function = _BRACKET.search(text.code, start, end), clang.semantic_parent(parameter)
    if written and written[2]:
        return _words(written[1].decode())
    # A macro hides them. The function's type is that of its first declaration.
    is_first = clang.canonical(function).declaration == function.declaration
    return _in_type_of(function, parameter) if written or is_first else []


def _in_type_of(function: Cursor, parameter: Cursor) -> list[str]:
    spelling = clang.type_spelling(clang.type_of(function))
    result = clang.type_spelling(clang.result_type(clang.type_of(function)))
    types = _parameter_types(spelling.removeprefix(result)) if spelling.startswith(result) else []
    parameters = [child.declaration for child in clang.children(function) if child.kind == clang.PARM_DECL]
    position = parameters.index(parameter.declaration)
    found = _OWN_QUALIFIERS.search(types[position]) if len(types) >= len(parameters) else None
    return _words(found[1]) if found else []


@lru_cache(maxsize=1)
def _parameter_types(parameters: str) -> list[str]:
    tokens = tokenize(parameters)
    return list(map(joined, split(tokens[1 : group_end(tokens, 0) - 1], ",")))


def _words(text: str) -> list[str]:
    return [word.strip("_") for word in text.split()]
