"""Infers the kind of an undeclared name from clang's errors and the code around them."""

import re
from collections.abc import Iterable, Sequence

from maplint.frontend.libclang import diagnostics
from maplint.frontend.libclang.translation_unit import Diagnostic
from maplint.source import decode, encode
from maplint.source.lexer import NAME, TokenStream

CONSTANT = re.compile(r"[A-Z_][A-Z0-9_]*")

_CALLED = re.compile(rb"\w+\s*\(")
_DECLARES = re.compile(rb"\w+(?:\s+[A-Za-z_]|[\s*]+\)|\s*\*[\s*]*(?:(?:const|restrict)\b|\w+\s*[=;,\[]))")
_STARTS_STATEMENT = re.compile(rb"(?:[;{}]|\bfor\s*\()\s*\Z")
_POINTER_CAST = re.compile(rb"\w+\s*\*[\s*]*\)")
_CAST = re.compile(rb"\w+\s*\)\s*[\w(]")
_NOT_BEFORE_CAST = re.compile(rb"(?:(?<!return)(?<=[\w\])])\s*\(|[^(\s])\s*\Z")
_BEFORE_KEYWORD = re.compile(
    rb"\w+\s+(?:(?:const|static|inline|extern)\s+)*+"
    rb"(?:void|char|short|int|long|float|double|unsigned|signed|struct|union|enum)\b"
)
_BEFORE_TWO_NAMES = re.compile(rb"\w+\s+(?:(?:const|static|inline|extern)\s+)*+\w+[\s*]+[A-Za-z_]")
_MACRO_NAME = r"(?:_*[A-Z][A-Z0-9_]{2,})\b"


def around(error: Diagnostic) -> tuple[bytes, bytes]:
    """The code just before the token that an error points at, and that from there on."""
    text, offset = error.written
    start, end = max(offset - 200, 0), offset + 200
    if text.statements[offset : offset + 1].isspace():
        for line in text.directives_in(0, offset + 1)[-1:]:
            end = min(end, line.end + 1) if offset < line.end else end
        return text.code[start:offset], text.code[offset:end]
    return text.statements[start:offset], text.statements[offset:end]


def name_at(error: Diagnostic) -> str:
    name = NAME.match(around(error)[1])
    return decode(name[0]) if name else ""


def names_beside(error: Diagnostic) -> list[str]:
    """The names on the line of an error."""
    text, offset = error.at
    line = text.code[text.code.rfind(b"\n", 0, offset) + 1 : offset + 200].partition(b"\n")[0]
    return [decode(name) for name in NAME.findall(line)]


def unknown_names(errors: Iterable[Diagnostic]) -> dict[str, list[Diagnostic]]:
    unknown: dict[str, list[Diagnostic]] = {}
    for error in errors:
        if name := diagnostics.UNKNOWN_NAME.match(error.message):
            unknown.setdefault(name[1], []).append(error)
    return unknown


def is_constant(name: str, project: Iterable[TokenStream]) -> bool:
    """Whether it is in capitals, or no text spells it and so macros paste it together. Any other may be a slip."""
    return bool(CONSTANT.fullmatch(name)) or all(encode(name) not in text.data for text in project)


def is_called(error: Diagnostic) -> bool:
    return bool(_CALLED.match(around(error)[1]))


def names_type(error: Diagnostic) -> bool:
    before, after = around(error)
    if diagnostics.UNKNOWN_TYPE.match(error.message) or _POINTER_CAST.match(after):
        return True
    if _CAST.match(after) and not _NOT_BEFORE_CAST.search(before):
        return True
    return bool(_DECLARES.match(after) and _STARTS_STATEMENT.search(before))


def is_specifier_macro(errors: Sequence[Diagnostic]) -> bool:
    """Whether what clang took for a type stands before the real one, as `EXPORT` does."""
    # A macro may stand for the name alone, and then its use shows what follows.
    uses = [around(error._replace(written=error.at) if _fills_macro(error) else error)[1] for error in errors]
    return any(map(_BEFORE_KEYWORD.match, uses)) or 2 * sum(bool(_BEFORE_TWO_NAMES.match(use)) for use in uses) > len(
        uses
    )


def _fills_macro(error: Diagnostic) -> bool:
    return error.written != error.at and bool(re.match(rb"\w+[ \t\r]*\n", around(error)[1]))


def undefined_macros(errors: Iterable[Diagnostic]) -> list[str]:
    """The undefined macros that break the syntax, each as it would be defined."""
    return list(dict.fromkeys(filter(None, map(_undefined_macro, errors))))


def _undefined_macro(error: Diagnostic) -> str | None:
    before, after = map(decode, around(error))
    last = re.search(rf"\b({_MACRO_NAME})\s*\Z", before)
    if diagnostics.RETURNS_FUNCTION.match(error.message):  # int FORTRAN(f, F)(void)
        return last and f"{last[1]}(name, ...) name"
    if diagnostics.EXPECTED_PARENTHESIS.match(error.message) and before.rstrip().endswith('"'):  # "%" FORMAT
        return f'{name_at(error)} ""' if name_at(error) else None
    if diagnostics.BROKEN_ENUMERATOR.match(error.message):  # enum { OLD DEPRECATED = 1 };
        following = re.match(rf"[ \t]*({_MACRO_NAME})\s*(\()?", after)
        return following and following[1] + "(...)" * bool(following[2])
    if not diagnostics.BROKEN_DECLARATOR.match(error.message):
        return None
    if following := re.match(rf"\s*({_MACRO_NAME})\s*(?:(\()|[;{{=])", after):  # int f(void) NOTHROW;
        return following[1] + "(...)" * bool(following[2])
    return last[1] if last and re.match(r"[\s*]*\w+\s*\(", after) else None  # int API f(void);


def callee_around(error: Diagnostic) -> str:
    """The function among whose arguments, or at whose closing parenthesis, an error lies."""
    return callee_before(around(error)[0] + b")")


def callee_before(code: bytes) -> str:
    """The name in the `name(...)` at the end of some code."""
    opening = next(TokenStream(code).open_brackets(code.rfind(b")")), 0)
    name = re.search(rb"(\w+)\s*\Z", code[:opening])
    return name[1].decode() if name else ""
