"""The OpenMP pragmas that an unrolled or tiled nest keeps."""

import re
from collections.abc import Mapping
from itertools import pairwise

from maplint.analysis import canonical_loop
from maplint.ir.nodes import Loop
from maplint.library import lookup
from maplint.source import Place, Source, decode, editing
from maplint.source.lexer import token_texts
from maplint.transform.band import Band
from maplint.transform.rewrite.layout import Span
from maplint.transform.rewrite.statements import require

_CHANGES = re.compile(r"\+\+|--|(?:[-+*/%&|^]|<<|>>)?=")
CLAUSES_OF_ANY_LOOP = frozenset(
    "private firstprivate shared default reduction schedule collapse num_threads if proc_bind".split()
)


def worksharing_lines(band: Band, source: Source) -> Span | None:
    """The whole lines of the pragma above a nest, with any `#if` around it, if it holds for any part of the range."""
    top = band.loops[0]
    if not top.directives:
        return None
    (directive, *others), start = top.directives, source.span(top.origin.place)[0]
    require(not others and directive.literal and directive.words in (("omp", "parallel", "for"), ("omp", "for")))
    require(all(each.name in CLAUSES_OF_ANY_LOOP - {"reduction"} for each in directive.clauses))
    require(all(canonical_loop.has_openmp_form(each.origin, source) for each in band.loops[: band.parallel]))
    # A thread gets the same iterations of two static loops, which a later one without a barrier may rely on.
    require(directive.words[1] == "parallel" or b"nowait" not in source.tokens.names)
    lines = source.tokens.directives_in(source.live_tokens.previous_token(start), start)
    require([each.word[:2] for each in lines] in ([b"pr"], [b"if", b"pr", b"en"]))
    require(not source.tokens.comments_in(lines[0].start, lines[-1].end))
    return _line_start(source, lines[0].start), lines[-1].end


def may_be_repeated(loop: Loop) -> bool:
    """Whether the expressions in its pragmas do nothing but give a value, so that a second loop may have them too."""
    clauses = (clause for each in loop.directives for clause in each.clauses)
    for words in (token_texts(item) for clause in clauses for item in clause.items):
        calls = (word for word, after in pairwise(words) if after == "(" and word.isidentifier())
        if any(map(_CHANGES.fullmatch, words)) or not all(lookup(each) for each in calls):
            return False
    return True


def first_of_statement(loop: Place, pragma: Span | None, source: Source) -> int:
    """Where the text to be replaced starts: at the pragma only if braces must go around it."""
    is_inside = pragma and not editing.stands_in_block(source, loop)
    return source.tokens.next_token(pragma[0]) if pragma and is_inside else source.span(loop)[0]


def simd_line(loop: Loop, source: Source) -> Span:
    """That of `omp simd` above an innermost loop, with reductions at most."""
    (directive, *others), start = loop.directives, source.span(loop.origin.place)[0]
    require(not others and not loop.children and directive.literal and directive.words == ("omp", "simd"))
    require(all(each.name == "reduction" for each in directive.clauses))
    lines = source.tokens.directives_in(source.live_tokens.previous_token(start), start)
    require(len(lines) == 1 and not source.tokens.comments_in(lines[0].start, lines[0].end))
    return lines[0].start, lines[0].end


def renamed(line: Span, names: Mapping[str, str], source: Source) -> str:
    """A pragma with other text for some variables in its lists."""
    text, position, in_list = "", _line_start(source, line[0]), False
    for token in source.tokens.tokenize(*line):
        in_list = token.text == ":" or (in_list and token.text != ")")
        if in_list and token.text in names:
            text, position = text + decode(source.data[position : token.start]) + names[token.text], token.end
    return (text + decode(source.data[position : line[1]])).rstrip()


def _line_start(source: Source, offset: int) -> int:
    return source.offset(source.position(offset)[0], 1)
