"""Tells a macro that an OpenCL host passes with `-D` from a mistake, by the text around an undeclared name."""

import re
from collections.abc import Iterator, Sequence

from maplint import library
from maplint.frontend.lex.files import Text
from maplint.frontend.libclang.translation_unit import Diagnostic, Position
from maplint.source import decode, encode
from maplint.source.lexer import NAME, statement_start, top_level

_NOT_A_TYPE = rb"(?!(?:return|else|case|goto|do|struct|union|enum)\b)"
_AFTER_DECLARATOR = re.compile(rb"\s*(?:[;,\[)]|=(?!=))")
_SPECIFIERS = re.compile(rb"\s*(?:%b[A-Za-z_]\w*+[\s*]+)+" % _NOT_A_TYPE)
_EARLIER_DECLARATORS = re.compile(_SPECIFIERS.pattern + rb"[A-Za-z_]\w*+\s*(?:[=\[][^;]*|,[^;]*)?,[\s*]*")
_PRODUCT = re.compile(rb"\s*\w+\s*\*[^*]*")
_RESERVED = (
    *("float", "double", "short", "size_t", "unsigned", "const", "restrict", "global", "local", "constant", "kernel"),
    *("CLK_LOCAL_MEM_FENCE", "CLK_GLOBAL_MEM_FENCE"),
)
_SHORTEST_MISSPELT = 4  # short names are all alike


def occurrences(name: str, texts: Sequence[Text]) -> Iterator[Position]:
    """Of a name that is not a member, in all branches."""
    word = encode(name)
    pattern = re.compile(rb"%b(?<![\w.]%b)(?<!->%b)\b" % ((re.escape(word),) * 3))
    for text in texts:
        yield from (Position(text, found.start()) for found in pattern.finditer(text.code))


def declares_variable(name: str, at: Position) -> bool:
    """Whether a name stands as a variable or a parameter in a declaration. No macro with a value could stand there."""
    code, start = at.text.statements, at.offset
    if code[start : start + 1].isspace() or not _AFTER_DECLARATOR.match(code, start + len(name)):
        return False
    opening = next(at.text.open_brackets(start), -1)
    first = max(statement_start(code, start), opening + 1)
    before = top_level(code[first:start])
    if first > opening + 1 or opening < 0 or code[opening] == ord("{") or code[:opening].rstrip().endswith(b"for"):
        return bool(_SPECIFIERS.fullmatch(before) or _EARLIER_DECLARATORS.fullmatch(before))
    parameter = before.rpartition(b",")[2]
    return bool(_SPECIFIERS.fullmatch(parameter)) and not _PRODUCT.fullmatch(parameter)


def intended_name(name: str, error: Diagnostic) -> str | None:
    """The built-in, or the variable of the same function, that a name is a misspelling of.

    A name that a comment or a directive mentions is spelled as its author means it.
    """
    text, offset = error.at
    word = encode(name)
    if text.data.count(word) != text.statements.count(word):
        return None
    outermost = min(text.open_brackets(offset), default=offset)
    names = NAME.finditer(text.statements, statement_start(text.statements, outermost), offset)
    near = ((decode(each[0]), Position(text, each.start())) for each in names if _is_slip(name, decode(each[0])))
    variables = (each for each, at in near if declares_variable(each, at))
    builtins = (each for each in (*_RESERVED, *library.names(opencl=True)) if _is_slip(name, each))
    return next(variables, None) or (None if library.lookup(name, opencl=True) else next(builtins, None))


def _is_slip(written: str, meant: str) -> bool:
    """Whether two letters are swapped, or an inner one is missing, added or wrong.

    Names that differ at an end or in a digit are usually two of a family: `cols` and `col`, `srcT` and `src`.
    """
    if abs(len(written) - len(meant)) > 1 or max(len(written), len(meant)) < _SHORTEST_MISSPELT or written == meant:
        return False
    start = next((at for at, pair in enumerate(zip(written, meant, strict=False)) if pair[0] != pair[1]), None)
    if start is None:
        return False
    first, second = written[start:], meant[start:]
    if first[:2] == second[1::-1] and first[2:] == second[2:]:
        return first[:2].isalpha()
    edits = ((1, 1), (1, 0), (0, 1))
    return start > 0 and any(
        first[a:] == second[b:] and first[a:] and (first[:a] + second[:b]).isalpha() for a, b in edits
    )
