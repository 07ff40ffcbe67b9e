"""Tells a macro that an OpenCL host passes with `-D` from a mistake, by the text around an undeclared name."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from maplint import library
from maplint.frontend.lex.files import Text
from maplint.frontend.lex.macro_expansion import Expander, TooLong
from maplint.frontend.lex.macros import Macros
from maplint.frontend.libclang import diagnostics
from maplint.frontend.libclang.translation_unit import Diagnostic, Position
from maplint.frontend.recovery import undeclared_names
from maplint.frontend.recovery.assumptions import Guesses
from maplint.frontend.recovery.steps import Attempt
from maplint.source import decode, encode
from maplint.source.lexer import NAME, closing, joined, statement_start, top_level

_NOT_A_TYPE = rb"(?!(?:return|else|case|goto|do|struct|union|enum)\b)"
_AFTER_DECLARATOR = re.compile(rb"\s*(?:[;,\[)]|=(?!=))")
_SPECIFIERS = re.compile(rb"\s*(?:%b[A-Za-z_]\w*+[\s*]+)+" % _NOT_A_TYPE)
_EARLIER_DECLARATORS = re.compile(_SPECIFIERS.pattern + rb"[A-Za-z_]\w*+\s*(?:[=\[][^;]*|,[^;]*)?,[\s*]*")
_SPACE = re.compile(rb"\b(?:__)?(?:global|local|constant|private)\b")
_LANE = r"(?:u?(?:char|short|int|long)|float|double|half)"
_BEFORE_KEYWORD = re.compile(
    rb"\w+\s+(?:(?:const|volatile|static|inline|%b)\s+)*+"
    rb"(?:%b\d*|void|bool|size_t|image\dd_\w+|(?:__)?(?:kernel|(?:read|write)_only)|for|while|if|return)\b"
    % (_SPACE.pattern, _LANE.encode())
)
_STATEMENT = re.compile(rb"\s*[A-Za-z_}]")
_TAKES_WIDTH = re.compile(rf"(?:(?:convert_|as_)?{_LANE}|vload|vstore)")
_USUAL_NUMBERS = ("4", "2", "1")
_RESERVED = (
    *("float", "double", "short", "size_t", "unsigned", "const", "restrict", "global", "local", "constant", "kernel"),
    *("CLK_LOCAL_MEM_FENCE", "CLK_GLOBAL_MEM_FENCE"),
)
_SHORTEST_MISSPELT = 4  # short names are all alike


def with_stub(guesses: Guesses, name: str, errors: Sequence[Diagnostic], attempt: Attempt) -> Guesses:
    """With a stub for an undeclared name, of the kind that its uses show. A mistake gets none."""
    # An error broke the declaration of such a variable, or it is out of scope.
    if True in declarations(name, attempt) or intended_name(name, errors[0]):
        return guesses
    # One error hides the rest of its statement, so the other uses count too.
    written = [at for at in occurrences(name, attempt.project) if attempt.translation.is_live(*at)]
    if not written and (setting := _pasted_number(name, attempt)):
        return guesses._replace(defines={**setting, **guesses.defines})
    places = (*written, *_in_expansion(name, errors[0], attempt))
    uses = [*errors, *(Diagnostic("", True, at, at) for at in places)]
    if (qualifier := _as_qualifier(name, uses)) is not None:
        return guesses._replace(macros=(*guesses.macros, f"{name} {qualifier}".strip()))
    if any(map(undeclared_names.names_type, uses)):
        return guesses.without([name])._replace(types={**guesses.types, name: "int"})
    if name in guesses.symbols:
        return guesses
    if calls := list(filter(undeclared_names.is_called, uses)):
        if any(_lacks_semicolon(call.written) for call in calls):
            return guesses._replace(macros=(*guesses.macros, f"{name}(...)"))
        return guesses._replace(functions={**guesses.functions, name: "float"})
    return guesses._replace(symbols=(*guesses.symbols, name))


def with_calls_of_constants(guesses: Guesses, errors: Sequence[Diagnostic]) -> Guesses:
    """An enumerator that is called is also the name of a macro with parameters."""
    for error in (each for each in errors if diagnostics.NOT_CALLABLE.match(each.message)):
        name = undeclared_names.callee_before(undeclared_names.around(error)[0] + b"()")
        if undeclared_names.CONSTANT.fullmatch(name) and name not in guesses.macro_names:
            macros = (*guesses.macros, f"{name}(...) {name}_(__VA_ARGS__)")
            guesses = guesses._replace(macros=macros, functions={**guesses.functions, f"{name}_": "float"})
    return guesses


def _as_qualifier(name: str, uses: Sequence[Diagnostic]) -> str | None:
    """What a name stands for, if it stands where no type or value can. A kernel's pointer needs an address space."""
    following = [undeclared_names.around(use)[1] for use in uses]
    reported = [use for use in uses if use.message and undeclared_names.names_type(use)]
    if not any(map(_BEFORE_KEYWORD.match, following)) and not undeclared_names.is_specifier_macro(reported):
        return None
    is_parameter = any(undeclared_names.around(use)[0].rstrip().endswith((b"(", b",")) for use in uses)
    heads = (re.split(rb"[,;)=]", each)[0] for each in following)
    return "__global" * (is_parameter and all(b"*" in each and not _SPACE.search(each) for each in heads))


def _lacks_semicolon(call: Position) -> bool:
    """Whether a statement or a declaration follows a call, which must then be a macro."""
    code = call.text.statements
    if any(code[at] == ord("(") for at in call.text.open_brackets(call.offset)):
        return False
    return code[call.offset : call.offset + 1].isalpha() and bool(_STATEMENT.match(code, closing(code, call.offset)))


def _pasted_number(name: str, attempt: Attempt) -> dict[str, str]:
    """A value for a macro of the host that `##` has joined to a stem, as in `floatN`, `vloadN` or `UNROLL_N`."""
    macros = {decode(macro.name) for text in attempt.project for macro in text.macros}
    for stem, macro in ((name[:at], name[at:]) for at in range(1, len(name))):
        for number in _USUAL_NUMBERS:
            is_known = stem + number in macros or _TAKES_WIDTH.fullmatch(stem)
            if is_known and not macro[0].isdigit() and any(occurrences(macro, attempt.project)):
                return {macro: number}
    return {}


def _in_expansion(name: str, error: Diagnostic, attempt: Attempt) -> Iterator[Position]:
    """A name that comes out of a macro shows what it is only in the expanded statement."""
    if error.at != error.written:
        (text, offset), macros = error.at, Macros(attempt.project, [])
        code = text.statements
        tokens = text.tokenize(offset, code.find(b";", offset) + 1)
        expander = Expander(lambda each: macros.in_force(encode(each), error.at, attempt.translation.is_live))
        with suppress(TooLong):
            head = code[statement_start(code, offset) : offset]
            yield from occurrences(name, [Text("", b";" + head + encode(joined(expander.expand(tokens))))])


def occurrences(name: str, texts: Sequence[Text]) -> Iterator[Position]:
    """Of a name that is not a member, in all branches."""
    word = encode(name)
    pattern = re.compile(rb"%b(?<![\w.]%b)(?<!->%b)\b" % ((re.escape(word),) * 3))
    for text in (each for each in texts if word in each.data):
        yield from (Position(text, found.start()) for found in pattern.finditer(text.code))


def declarations(name: str, attempt: Attempt) -> set[bool]:
    """For each declaration of a name as a variable, whether it is compiled."""
    places = [at for at in occurrences(name, attempt.project) if declares_variable(name, at)]
    macros = set(map(encode, attempt.guesses.macro_names)) if places else set()
    heads = ((at, at.text.statements[statement_start(at.text.statements, at.offset) : at.offset]) for at in places)
    return {attempt.translation.is_live(*at) for at, head in heads if not macros.issuperset(head.split())}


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
    is_parameter = next(at.text.open_brackets(opening), None) is None
    return is_parameter and bool(_SPECIFIERS.fullmatch(before.rpartition(b",")[2]))


def specifiers(name: str, text: Text, offset: int) -> bytes:
    """The start of the last declaration of a variable before a place, which holds its type."""
    code = text.statements
    for at in reversed([at for at in occurrences(name, [text]) if at.offset <= offset]):
        if declares_variable(name, at):
            opening = next(text.open_brackets(at.offset), -1)
            head = code[max(statement_start(code, at.offset), opening + 1) : at.offset]
            return head.rpartition(b",")[2] if code[opening] == ord("(") else head.partition(b"=")[0]
    return b""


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
