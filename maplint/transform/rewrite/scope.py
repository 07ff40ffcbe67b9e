"""What some text means where it stands, though its tree does not show it: names, types and the ends of macros."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, count, filterfalse, pairwise
from operator import attrgetter

from maplint.analysis import variable_uses
from maplint.analysis.model import Model, per_model
from maplint.frontend.syntax import Kind, Node
from maplint.source import Place, Source
from maplint.source.lexer import without_members
from maplint.transform.rewrite.layout import Span

MIXED_DECLARATIONS = "the compiler accepts a declaration after a statement"
C99 = "it is never compiled as C89"
_START = attrgetter("place.start")
_LAST_NAME = re.compile(rb"\w+\Z")
_TYPES = re.compile(rb"\b(?:typedef|enum|extern)\b|\b(?:struct|union)\b[\w\s]*\{")


def names_behind(model: Model, source: Source, span: Span) -> set[str]:
    """Those that the macros in some text may bring in."""
    return model.parts[0].variability.names_behind(source.place(*span))


def names_used(model: Model, source: Source, span: Span) -> set[str]:
    """All that a declaration could capture. The tree lacks constants, types and the operands of `sizeof`."""
    written = (each.text for each in without_members(source.tokens.tokenize(*span)))
    return {*filter(str.isidentifier, written), *names_behind(model, source, span)}


def callers(source: Source, offset: int) -> Iterator[Place]:
    """The names of the macros and functions that an offset is in an argument of."""
    for bracket in source.live_tokens.open_brackets(offset):
        end = source.tokens.previous_token(bracket)
        if source.data.startswith(b"(", bracket) and (name := _LAST_NAME.search(source.data, max(0, end - 200), end)):
            yield source.place(name.start(), end)


@per_model
def reserved(model: Model) -> frozenset[str]:
    """The names that no new variable may have: those of macros, and those that the function's macros bring in."""
    function = model.parts[0]
    assert function.body
    return frozenset(function.variability.macro_names | function.variability.names_behind(function.body.block.place))


def free_name(wanted: Sequence[str], is_taken: Callable[[str], bool], gap: str = "_") -> str:
    """The first that is free, or else the last with a number."""
    return next(filterfalse(is_taken, chain(wanted, (f"{wanted[-1]}{gap}{number}" for number in count(2)))))


def hides(model: Model, function: str) -> bool:
    """Whether a new call of a library function might name a variable or a macro instead."""
    return function in _variable_names(model) or function in model.parts[0].variability.macro_names


@per_model
def _variable_names(model: Model) -> set[str]:
    body = model.parts[0].body
    return {each.name for each in variable_uses.mentioned([body.block] if body else ())}


def declares_types(source: Source, span: Span) -> bool:
    """Such declarations are not in the tree, so nothing would keep them in front of their uses."""
    return _TYPES.search(source.tokens.code, *span) is not None


@per_model
def blocks(model: Model) -> Sequence[Sequence[Node]]:
    return variable_uses.blocks(model.parts[0].body)


@per_model
def _following_statements(model: Model) -> Sequence[Node]:
    """Those that come after another in their block, by where they start."""
    return sorted((each for block in blocks(model) for each in block[1:] if each.kind is not Kind.EMPTY), key=_START)


def is_whole(model: Model, source: Source, statement: Node) -> bool:
    """Whether its text ends where it does. A macro at its end may hold the next statement too, or nothing at all."""
    place, code = statement.place, source.tokens.code
    end = source.span(place)[1]
    if code[end - 1] == ord("}"):
        return True
    following = _following_statements(model)
    inside = following[bisect_right(following, place.start, key=_START) : bisect_left(following, place.end, key=_START)]
    if not set(variable_uses.walk([statement])).issuperset(inside):
        return False
    return code[end - 1] == ord(";") or code.startswith(b";", source.tokens.next_token(end))


@per_model
def may_be_c89(model: Model) -> bool:
    """Whether a function declares variables only at the starts of blocks, as its compiler may demand."""
    function = model.function
    if function.c89 or function.opencl:
        return function.c89
    starts = (each.origin.children[0] for each in function.loops if each.keyword == "for" and not each.context.via)
    if variable_uses.declared(starts):
        return False
    return not any(mixes([each.kind is Kind.DECLARE for each in block]) for block in blocks(model))


def mixes(declares: Sequence[bool]) -> bool:
    """Whether a declaration follows a statement, which C89 forbids."""
    return (False, True) in pairwise(declares)
