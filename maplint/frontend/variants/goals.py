"""The places in a file that deserve a variant of their own if no parse has reached them."""

import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from maplint import library
from maplint.frontend.includes.include_graph import IncludeGraph
from maplint.frontend.lex import clauses, pragmas
from maplint.frontend.lex.files import Text
from maplint.frontend.lex.macros import Macros, mentions
from maplint.frontend.lex.sites import sites
from maplint.frontend.libclang.translation_unit import Position, Span
from maplint.project import paths
from maplint.source import Place, decode, encode
from maplint.source.lexer import NAME, DirectiveLine, Token

_OPERATOR = b"_Pragma"
_CALL = re.compile(rb"\b(\w+)\s*\(")
_NOWHERE = Place("", 0, 0, 0, 0)


class Goal(NamedTuple):
    places: tuple[Position, ...]  # all must be live, such as a macro and its use; the last lies in a function's body
    is_required: bool = True  # a kernel or a pragma
    subject: Hashable = None  # the name of the kernel, or the statement under the pragma; rivals share it
    given: tuple[Position, ...] = ()  # if there are any, it matters only while one of them is live


def goals(graph: IncludeGraph, only: str | None) -> list[Goal]:
    """Those of a header in C are left to the job that has it as `only`, since many files may include it."""
    main, opencl = graph.main, graph.command.opencl
    if not any(b"if" in text.data and text.conditionals for text in graph.project):
        return []
    macros = Macros([*graph.project, graph.command.definitions()], [])
    if opencl:
        return [goal for text in graph.project for goal in (*_kernels_and_loops(text, macros, True), *_barriers(text))]
    own = next(
        (each for each in graph.project if only not in (None, main.path) and paths.real(each.path) == only), main
    )
    found = list(_kernels_and_loops(own, macros, False)) if b"__clang__" in own.data else []
    for text in dict.fromkeys((own, *_fragments(own, graph))):
        found += (*_pragmas(text), *_pragma_macros(text, macros))
    return found


def _fragments(text: Text, graph: IncludeGraph) -> Iterable[Text]:
    """The files that it includes inside a function, or that are not headers."""
    inner = (each for each in text.includes if each.name and _is_fragment(text, each.name, each.start))
    return dict.fromkeys(filter(None, (graph.project_header(each, text) for each in inner)))


def _is_fragment(text: Text, name: str, offset: int) -> bool:
    code = text.statements
    return not name.endswith(".h") or code.count(b"{", 0, offset) != code.count(b"}", 0, offset)


def _kernels_and_loops(text: Text, macros: Macros, opencl: bool) -> Iterator[Goal]:
    for site in sites(text, macros):
        place = Position(text, site.start)
        if site.kind == "kernel":
            is_named = site.name and not macros.defines(encode(site.name))
            yield Goal((place, Position(text, site.key)), subject=site.name if is_named else None)
        elif site.kind == "loop" and (opencl or _depends_on_compiler(place)):
            yield Goal((place,), is_required=not opencl)


def _barriers(text: Text) -> Iterator[Goal]:
    for call in _CALL.finditer(text.reachable.statements) if text.conditionals else ():
        if (known := library.lookup(decode(call[1]), opencl=True)) and known.sync == "barrier":
            yield Goal((Position(text, call.start()),), is_required=False)


def _conditionals_around(place: Position) -> list[Sequence[DirectiveLine]]:
    return [group for group in place.text.conditionals if group[0].start < place.offset < group[-1].start]


def _depends_on_compiler(place: Position) -> bool:
    """Whether an `#if` around it tells clang from gcc."""
    text, offset = place
    around = (line for group in _conditionals_around(place) for line in group)
    return any(b"__clang__" in NAME.findall(text.code, line.rest, line.end) for line in around if line.start < offset)


def _pragmas(text: Text) -> Iterator[Goal]:
    for line in text.reachable.directives if b"pragma" in text.data else ():
        if line.word == b"pragma" and _governs_code(text.tokenize(line.rest, line.end)):
            statement = len(text.data) - len(text.statements[line.end :].lstrip())
            yield Goal((Position(text, line.start),), subject=(text.path, statement))


def _pragma_macros(text: Text, macros: Macros) -> Iterator[Goal]:
    """Each use of `_Pragma` or of a macro that holds it, and each definition of a macro that may.

    A definition is sought with its plainest use, since another may belong to a build that has its own.
    """
    holders = pragmas.holders(macros, _governs_code)
    if not holders or (holders == {_OPERATOR} and _OPERATOR not in text.data):
        return
    seen = set[bytes]()
    uses = (use for use in NAME.finditer(text.reachable.statements) if use[0] in holders)
    for use in sorted(uses, key=lambda use: len(_conditionals_around(Position(text, use.start())))):
        place, reached = Position(text, use.start()), macros.reached(use[0]) & holders
        if use[0] == _OPERATOR and not pragmas.may_matter(Span(*place, use.end() + 200), _governs_code):
            continue
        sources = (each for name in sorted(reached) for each in macros.defines(name) if _OPERATOR in each.body)
        yield Goal((place,), given=tuple(Position(each.text, each.start) for each in sources if each.text.path))
        for name in sorted(reached - seen):
            seen.add(name)
            defining = (each for each in macros.defines(name) if each.text.path and mentions(each.body, holders))
            yield from (Goal((Position(each.text, each.start), place)) for each in defining)


def _governs_code(tokens: Sequence[Token]) -> bool:
    directive = clauses.read(tokens, _NOWHERE, True)
    return directive is not None and not clauses.is_declarative(directive)
