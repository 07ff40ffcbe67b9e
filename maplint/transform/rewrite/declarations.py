"""The spelling of types, and free names, for the variables that a fix declares."""

import re
from collections.abc import Iterable
from itertools import takewhile

from maplint.analysis.builds import AllBuilds
from maplint.analysis.model import Model
from maplint.datatypes import Sort
from maplint.frontend.syntax import Kind, Node, Storage, Variable
from maplint.source import Source, decode, editing, encode
from maplint.source.lexer import NAME, closing, split, statement_start
from maplint.transform.rewrite import scope
from maplint.transform.rewrite.statements import require

_ARITHMETIC = frozenset("char short int long signed unsigned float double".split())
_IGNORED = frozenset("const register auto static extern".split())


def type_of(variable: Variable, source: Source) -> str:
    """That of a number or a plain pointer as its declaration spells it, with a last `*` if it is a pointer."""
    words = _words_before(variable, source)
    specifier = _specifier(words)
    declared = source.span(variable.origin.place)[0]
    end = closing(source.live_tokens.statements, editing.opening(source, declared))
    is_hidden = re.compile(rb"\btypedef\b[^;]*\b%b\s*;" % encode(specifier)).search(source.tokens.code, declared, end)
    require(not is_hidden)
    if variable.type.sort in (Sort.INTEGER, Sort.FLOAT):
        return specifier
    element = variable.type.element
    require(element and element.sort in (Sort.INTEGER, Sort.FLOAT) and not element.volatile and words[-1] == "*")
    return f"{'const ' * bool(element and element.const)}{specifier} *"


def type_of_element(element: Node, builds: AllBuilds, source: Source) -> str:
    """Where a build chooses the type, the name that the array's declaration uses for it."""
    switches = {each.name for each in builds.type_switches([element])}
    if not switches:
        return element.type.name
    while element.kind in (Kind.INDEX, Kind.DEREFERENCE):
        element = element.children[0]
    require(element.kind is Kind.VARIABLE)
    specifier = _specifier(_words_before(element.value, source))
    require(specifier in switches)
    return specifier


def declaration(kind: str, names: Iterable[str]) -> str:
    star = "*" * kind.endswith("*")
    return f"{kind.rstrip(' *')} {', '.join(star + name for name in names)};"


def names_in_use(model: Model, root: Node, source: Source) -> set[str]:
    """Those that a new variable around or in a statement must not have."""
    tokens = source.tokens
    spans = [source.span(root.place), *((each.start, each.end) for each in tokens.directives)]
    written = {decode(name) for span in spans for name in NAME.findall(tokens.code, *span)}
    return written | scope.reserved(model)


def _words_before(variable: Variable, source: Source) -> list[str]:
    """From the start of its declaration to its name."""
    place, tokens = variable.origin.place, source.tokens
    require(place.path == source.path and source.text(place) == variable.name)
    name = source.span(place)[0]
    start = tokens.next_token(statement_start(tokens.statements, name))
    if parentheses := [each for each in source.live_tokens.open_brackets(name) if source.data.startswith(b"(", each)]:
        start = min(parentheses) + 1  # of a `for`, or of the parameters
    require(not tokens.directives_in(start, name))
    before = tokens.tokenize(start, name)
    if variable.storage is Storage.PARAMETER:
        before = list(split(before, ",")[-1]) if before else []
    return [token.text for token in before]


def _specifier(words: list[str]) -> str:
    require(":" not in words[:3])  # a label
    words = [word for word in words if word not in _IGNORED]
    names = list(takewhile(str.isidentifier, words))
    if words[len(names) :] and words[len(names)] != "*":
        names = names[:-1]  # the first variable of the declaration
    require(names and (_ARITHMETIC.issuperset(names) or (len(names) == 1 and not names[0].startswith("_"))))
    require(names[0] != "typeof")
    return " ".join(names)
