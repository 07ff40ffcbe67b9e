"""What the text of an expression allows: replacing it, repeating it, and naming its value."""

import re
from collections.abc import Iterable, Iterator

from maplint.analysis import variable_uses
from maplint.analysis.model import Model
from maplint.frontend.syntax import Kind, Node
from maplint.source import Source, encode
from maplint.targets.compilers import maths_function
from maplint.transform.rewrite import scope

_WITHOUT_EFFECTS = frozenset(
    (
        *(Kind.INTEGER, Kind.REAL, Kind.STRING, Kind.SYMBOL, Kind.VARIABLE, Kind.INDEX, Kind.MEMBER, Kind.SWIZZLE),
        *(Kind.DEREFERENCE, Kind.ADDRESS, Kind.UNARY, Kind.BINARY, Kind.CONDITIONAL, Kind.CAST),
    )
)
_POSTFIX = (Kind.INTEGER, Kind.REAL, Kind.VARIABLE, Kind.INDEX, Kind.MEMBER, Kind.SWIZZLE, Kind.CALL)
_MOST_WORDS = 3  # in a new name
_OPENS_VALUE = re.compile(rb"(?:[^=!<>]=|\breturn|\[)\s*$")


def written(node: Node) -> Node:
    """Without the conversions that the language adds."""
    while node.kind is Kind.CAST and not node.value:
        node = node.children[0]
    return node


def is_inert(node: Node) -> bool:
    """Whether this operation, apart from its operands, changes nothing and gives one result for the same memory."""
    return node.kind in _WITHOUT_EFFECTS and not node.type.volatile and not node.type.atomic


def is_repeatable(node: Node) -> bool:
    return all(map(is_inert, variable_uses.walk([node])))


def is_editable(model: Model, source: Source, node: Node) -> bool:
    """Whether other text can take its place: it is written out in this file, and no macro quotes it."""
    place = node.place
    if place.path != source.path or not node.literal:
        return False
    start, end = source.span(place)
    if source.tokens.directives_in(start, end) or source.tokens.comments_in(start, end):
        return False
    code = source.tokens.statements[start:end]
    if code.count(b"(") != code.count(b")"):
        return False
    outermost = [at for at in source.live_tokens.open_brackets(start) if source.data.startswith(b"(", at)][-1:]
    callers = (source.place(source.tokens.previous_token(at) - 1, end) for at in outermost)
    variability = model.all_builds.variability
    return not any(variability.uses_spelling(each._replace(column=1)) for each in callers)


def operand(node: Node) -> str:
    """Its text, in parentheses unless it binds tighter than any operator."""
    node = written(node)
    return node.text if node.kind in _POSTFIX and re.match(r"[\w.]", node.text) else f"({node.text})"


def converted(argument: Node) -> str:
    """As an operand that has the type which the function takes."""
    is_converted = written(argument).type.name != argument.type.name
    return f"({argument.type.name})" * is_converted + operand(argument)


def in_place_of(source: Source, node: Node, expression: str) -> str:
    """An expression with the parentheses that it needs where a node stands."""
    start, end = source.span(node.place)
    code, after = source.tokens.statements, source.tokens.next_token(end)
    is_whole = _OPENS_VALUE.search(code[max(0, start - 40) : start]) and code[after : after + 1] in (b";", b"]")
    return expression if is_whole else f"({expression})"


def type_assumptions(model: Model, nodes: Iterable[Node]) -> Iterator[str]:
    for name in sorted(each.name for each in model.all_builds.type_switches(variable_uses.walk(nodes))):
        yield f"`{name}` is the same type in every build"


class Names:
    """Gives out names that neither a file nor its macros use."""

    def __init__(self, model: Model, source: Source) -> None:
        self._written, self._taken = source.tokens.names, set(scope.reserved(model))

    def fresh(self, *wanted: str) -> str:
        name = scope.free_name(wanted, lambda each: each in self._taken or encode(each) in self._written)
        self._taken.add(name)
        return name


def _subject(node: Node) -> str:
    """The name that says most about an expression: that of its last member or variable, subscripts aside."""
    if node.kind in (Kind.VARIABLE, Kind.MEMBER):
        return str(node.value.name)
    parts = node.children[:1] if node.kind is Kind.INDEX else node.children[::-1]
    return next(filter(None, map(_subject, parts)), "")


def name_for(node: Node) -> str:
    if node.kind is not Kind.CALL:
        words = re.findall(r"[A-Za-z_]\w*", node.text)[:_MOST_WORDS]
        return "_".join(words if len(words) > 1 else [*words, "value"])
    function, subject = node.value.name.removeprefix("__builtin_"), _subject(node) or "value"
    if function == "strlen":
        return f"{subject}_length"
    known = maths_function(function)
    return f"{known.stem if known else function}_{subject}"
