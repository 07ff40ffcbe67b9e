"""The kernels, loops and OpenMP pragmas that a text holds in any `#if` branch, found without a parse."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from maplint.frontend.lex import clauses
from maplint.frontend.lex.files import LOOP, Macro, Text
from maplint.frontend.lex.macros import Macros
from maplint.results import SiteKind
from maplint.source import Place, decode
from maplint.source.lexer import statement_start, top_level

_QUALIFIER = re.compile(rb"kernel(?:(?<![\w.>]kernel)|(?<=\b__kernel))(?:_exec)?\b")
_HEAD_END = re.compile(rb"[{};=]")
_VOID = re.compile(rb"\bvoid\b")
_CALLED = re.compile(rb"([A-Za-z_][\w$]*)\s*\(")
_CONCURRENT = {"parallel", "teams", "distribute", "for", "loop", "simd", "sections", "task", "taskloop"}
_NOWHERE = Place("", 0, 0, 0, 0)


class Site(NamedTuple):
    kind: SiteKind
    start: int  # of its keyword, or of the macro that makes it
    key: int  # the same, but a kernel's opening brace: an `#if` may choose among several heads for one body
    name: str = ""  # of the kernel, the directive or the macro
    is_macro: bool = False


def sites(text: Text, macros: Macros) -> list[Site]:
    """In the order of the text. What a macro makes stands where the macro is used."""
    code = text.reachable.statements
    loops = [Site("loop", found.start(), found.start()) for found in LOOP.finditer(code)]
    qualifiers = macros.with_users(name for each in macros.project for name in _with_qualifier(each))
    definers = {name for name in qualifiers if any(b"{" in each.body for each in macros.defines(name))}
    definers = macros.with_users(definers)
    heads = [(found.start(), False) for found in _QUALIFIER.finditer(code)]
    heads += [(use.start(), True) for use in _uses(code, qualifiers - definers)]
    kernels = [site for start, is_macro in sorted(heads) if (site := _kernel(code, start, is_macro))]
    made: list[tuple[SiteKind, set[bytes]]] = [("kernel", definers), ("loop", macros.looping - qualifiers)]
    uses = [
        Site(kind, use.start(), use.start(), decode(use[0]), True) for kind, names in made for use in _uses(code, names)
    ]
    return sorted([*loops, *kernels, *uses, *_pragmas(text)], key=lambda site: site.start)


def unused_definitions(text: Text, macros: Macros) -> list[Site]:
    """The kernels and loops in the macros of a text that nothing expands."""
    if not text.looping_macros:
        return []
    used = macros.reached(b"\n".join(each.reachable.statements for each in macros.project))
    unused = [each for each in text.macros if each.name in text.looping_macros and each.name not in used]
    return [site for each in unused if used.isdisjoint(macros.pasting([each.name])) for site in _in_body(each)]


def _in_body(macro: Macro) -> Iterator[Site]:
    code, name = macro.text.reachable.code, decode(macro.name)
    for found in _QUALIFIER.finditer(code, macro.start, macro.end):
        if (site := _kernel(code, found.start(), False)) and site.key < macro.end:
            yield site._replace(name=name, is_macro=True)
    for found in LOOP.finditer(macro.body if code[macro.start : macro.end].strip() else b""):
        yield Site("loop", macro.start + found.start(), macro.start + found.start(), name, True)


def _with_qualifier(text: Text) -> Iterator[bytes]:
    """The names of the macros that hold it."""
    for macro in text.kernel_macros:
        if any(_qualifies(macro.body, found) for found in _QUALIFIER.finditer(macro.body)):
            yield macro.name


def _qualifies(body: bytes, word: re.Match[bytes]) -> bool:
    """`kernel` is a common name in C. As the qualifier, it is all of a macro or stands with `void`."""
    is_reserved = body[: word.start()].endswith(b"__")
    return is_reserved or body.strip() == word[0] or body[word.end() :].split()[:1] == [b"void"]


def _uses(code: bytes, names: set[bytes]) -> Iterator[re.Match[bytes]]:
    if present := [name for name in names if name in code]:
        yield from re.finditer(rb"\b(?:%b)\b" % b"|".join(map(re.escape, present)), code)


def _kernel(code: bytes, start: int, is_macro: bool) -> Site | None:
    """The definition that a qualifier opens, if it is not a declaration or a name in C."""
    end = _HEAD_END.search(code, start)
    if not end or end[0] != b"{":
        return None
    is_reserved = code.endswith(b"__", 0, start)
    start -= 2 * is_reserved
    head = top_level(code[start : end.start()])
    names = [name for name in _CALLED.findall(head) if name != b"__attribute__"]
    if head.count(b"(") != head.count(b")") or not (names or is_macro):
        return None
    if not is_reserved and not is_macro:
        before = code[statement_start(code, start) : start].split()[-1:]
        if (before != [b"void"] and not _VOID.search(head)) or head[len("kernel") :].lstrip().startswith(b"("):
            return None
    return Site("kernel", start, end.start(), decode(names[-1]) if names else "")


def _pragmas(text: Text) -> Iterator[Site]:
    """Those that run a loop or a region on several threads or lanes."""
    for line in text.reachable.directives if b"omp" in text.data or b"acc" in text.data else ():
        directive = line.word == b"pragma" and clauses.read(text.tokenize(line.rest, line.end), _NOWHERE, True)
        if directive and directive.words[0] in ("omp", "acc") and not _CONCURRENT.isdisjoint(directive.words):
            yield Site("pragma", line.start, line.start, directive.title)
