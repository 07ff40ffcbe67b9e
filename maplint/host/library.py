"""What the operators and the standard libraries of Python and C++ make of constants and strings."""

import ast
import operator
import re
from collections.abc import Callable, Mapping, Sequence

from maplint.host import templates
from maplint.host.values import Call, Items, Member, String, Table, Unknown, Value
from maplint.source import encode

_MAX_NUMBER = 1 << 64
_ON_INTEGERS: dict[type[ast.operator], Callable[[int, int], int]] = {
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.Pow: operator.pow,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
}
_ON_NUMBERS: dict[type[ast.operator], Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
_TO_TEXT = ("str", "string", "to_string")
_SAME_TEXT = ("c_str", "str", "data", "encode", "decode", "strip", "lstrip", "rstrip", "expandtabs")
_RENDER = ("render", "render_unicode", "substitute", "safe_substitute")
APPEND = ("append", "push_back", "emplace_back", "write")
WRITERS = (*APPEND, "sprintf", "sprintf_s", "snprintf", "strcat", "strncat")  # they add their arguments to some text
# The methods that leave a string, a list or a dictionary as it is.
READ_ONLY = frozenset(
    (*_SAME_TEXT, *"format replace join get items keys values copy size length empty find count index split".split())
)


def binary(operation: ast.operator, left: Value, right: Value) -> Value | None:
    kind = type(operation)
    if kind is ast.Add and (isinstance(left, String) or isinstance(right, String)):
        is_offset = isinstance(left, int) or isinstance(right, int)  # of a pointer
        return None if is_offset else String.joined((String.of(left), String.of(right)))
    if kind is ast.Add and isinstance(left, Items) and isinstance(right, Items):
        return Items(left.values + right.values)
    if kind is ast.Mod and isinstance(left, String):
        named = right.values if isinstance(right, Table) else {}
        return templates.percent(left, right.values if isinstance(right, Items) else [right], named)
    return _arithmetic(kind, left, right) if isinstance(left, int | float) and isinstance(right, int | float) else None


def _arithmetic(kind: type[ast.operator], left: float, right: float) -> float | None:
    if kind in (ast.Div, ast.FloorDiv, ast.Mod) and not right:
        return None
    if kind in _ON_NUMBERS:
        result = _ON_NUMBERS[kind](left, right)
    # C and Python round a negative quotient differently.
    elif kind in _ON_INTEGERS and isinstance(left, int) and isinstance(right, int) and min(left, right) >= 0:
        if kind in (ast.LShift, ast.Pow) and right > _MAX_NUMBER.bit_length():
            return None
        result = _ON_INTEGERS[kind](left, right)
    else:
        return None
    return result if abs(result) < _MAX_NUMBER else None


def appended(owner: Value, value: Value) -> Value | None:
    if isinstance(owner, String):
        return String.joined((owner, String.of(value)))
    return Items((*owner.values, value)) if isinstance(owner, Items) else None


def result(call: Call) -> Value | None:
    """None if the callee is not known."""
    owner = call.callee.owner if isinstance(call.callee, Member) else None
    if isinstance(owner, String):
        return _method(owner, call.name, call.arguments, call.keywords)
    match call.name, call.arguments, owner:
        case name, arguments, Call("Template" | "from_string", _, (String() as template, *_)) if name in _RENDER:
            given = arguments[0].values if arguments and isinstance(arguments[0], Table) else {}
            return templates.rendered(template, {**given, **call.keywords})
        case name, (value,), _ if name in _TO_TEXT:
            return String.of(value)
        case "dedent" | "cleandoc", (String() as text,), _:
            return templates.dedented(text)
        case "format", (String() as template, *rest), _:
            return templates.braces(template, rest, {})
        case "dict", (), None:
            return Table(call.keywords)
        case "int", (int() | float() as number,), None if abs(number) < _MAX_NUMBER:
            return int(number)
        case "len", (Items(values),), None if not any(isinstance(each, String) for each in values):
            return len(values)
    return None


def _method(owner: String, name: str, arguments: Sequence[Value], keywords: Mapping[str, Value]) -> Value | None:
    match name, arguments:
        case "format", _:
            return templates.braces(owner, arguments, keywords)
        case "format_map", (Table(values),):
            return templates.braces(owner, (), values)
        case "replace", (String() as old, new) if old.constant:
            filling = Unknown(old.constant) if isinstance(new, Unknown) else new
            return owner.substituted(re.compile(re.escape(encode(old.constant))), lambda _: String.of(filling))
        case "join", (Items(values),):
            return String.joined([part for each in values for part in (owner, String.of(each))][1:])
        case "strip" | "lstrip" | "rstrip", ():
            start = 0 if name == "rstrip" else len(owner.data) - len(owner.data.lstrip())
            return owner.cut(start, len(owner.data if name == "lstrip" else owner.data.rstrip()))
    return owner if name in _SAME_TEXT and (not arguments or name in ("encode", "decode")) else None
