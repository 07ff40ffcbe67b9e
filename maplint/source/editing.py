"""Questions about the text around a place, and small edits to it, for fixes."""

import re
from itertools import count

from maplint.findings import Edit
from maplint.source import Place, Source, decode, encode
from maplint.source.lexer import TokenStream, group_end, joined, split, tokenize

_LAST_WORD = re.compile(rb"\b(\w+)\s*$")
_BEFORE_STATEMENT = frozenset((b"if", b"else", b"for", b"while", b"do"))


def indentation(source: Source, line: int) -> str:
    text = source.line(line)
    return text[: len(text) - len(text.lstrip())]


def starts_line(source: Source, place: Place) -> bool:
    return len(indentation(source, place.line)) == place.column - 1


def opening(source: Source, offset: int) -> int:
    """Where the innermost bracket that is open at an offset stands."""
    return next(source.live_tokens.open_brackets(offset), 0)


def rest_of_line(source: Source, offset: int) -> int:
    """Past the comments that follow on the same line."""
    for start, end in source.tokens.comments_in(offset, source.tokens.next_token(offset)):
        if source.data[offset:start].strip(b" \t"):
            break
        offset = end
    return offset


def ends_line(source: Source, offset: int) -> bool:
    line, column = source.position(offset)
    return not source.line(line)[column - 1 :].strip()


def _code_before(tokens: TokenStream, offset: int) -> bytes:
    end = tokens.previous_token(offset)
    return tokens.statements[max(0, end - 200) : end]


def follows(source: Source, place: Place, *endings: bytes) -> bool:
    """Whether the code before a place has one of some endings, with and without the branches that this build skips."""
    start = source.span(place)[0]
    return all(_code_before(tokens, start).endswith(endings) for tokens in (source.tokens, source.live_tokens))


def stands_in_block(source: Source, place: Place) -> bool:
    """Whether another statement may go before this one without a need for braces."""
    return follows(source, place, b";", b"{", b"}") and not _is_section(source, source.span(place)[0])


def _is_section(source: Source, offset: int) -> bool:
    """Each statement in the block of `omp sections` is one."""
    above = _pragmas_before(source, opening(source, offset)) if b"sections" in source.data else ()
    return any("sections" in words for words in above)


def follows_macro(source: Source, place: Place) -> bool:
    """Whether a statement has a name before it, with or without arguments, that is no keyword."""
    for tokens in (source.tokens, source.live_tokens):
        end = tokens.previous_token(source.span(place)[0])
        if tokens.statements[end - 1 : end] == b")":
            end = next(tokens.open_brackets(end - 1), 0)
        if (last := _LAST_WORD.search(_code_before(tokens, end))) and last[1] not in _BEFORE_STATEMENT:
            return True
    return False


def in_parentheses(source: Source, place: Place) -> bool:
    return any(source.data.startswith(b"(", at) for at in source.live_tokens.open_brackets(source.span(place)[0]))


def _pragmas_before(source: Source, start: int) -> list[list[str]]:
    pragmas = source.tokens.pragmas(source.live_tokens.previous_token(start), start)
    return [[token.text for token in pragma] for pragma in pragmas if pragma]


def pragmas_before(source: Source, place: Place) -> list[str]:
    """The first words of the `#pragma` lines between a statement and the code before it, in any build."""
    return [words[0] for words in _pragmas_before(source, source.span(place)[0])]


def is_collapsed(source: Source, place: Place) -> bool:
    """Whether a pragma further out, in any build, ties a loop to the ones around it."""
    text, start = source.live_tokens.statements, source.span(place)[0]
    for depth in count(1):
        closing = len(text[:start].rstrip(b"{ \t\r\n")) - 1
        head = text[: opening(source, closing)].rstrip() if text[closing : closing + 1] == b")" else b""
        if not head.endswith(b"for"):
            break
        start = len(head) - len(b"for")
        for words in _pragmas_before(source, start):
            for clause, bracket, loops in zip(words, words[1:], words[2:], strict=False):
                if clause in ("collapse", "ordered") and bracket == "(" and (not loops.isdigit() or int(loops) > depth):
                    return True
    return False


def line_before(place: Place, text: str) -> Edit:
    """Puts a line above a statement that starts its own."""
    return Edit(Place(place.path, place.line, 1, place.line, 1), f"{text}\n")


def claim(source: Source, offset: int) -> Edit:
    """Changes nothing, but keeps two fixes that claim one place from being applied without seeing each other."""
    return Edit(source.place(offset, offset), "")


def at_start(place: Place) -> Place:
    return place._replace(end_line=place.line, end_column=place.column)


def at_end(place: Place) -> Place:
    return place._replace(line=place.end_line, column=place.end_column)


def without_item(pragma: str, clause: str, name: str) -> str | None:
    """The text of a pragma with a name taken out of a clause, or None if a macro puts it there."""
    data, tokens = encode(pragma), tokenize(pragma)
    for at in (at for at, each in enumerate(tokens[:-1]) if each.text == clause and tokens[at + 1].text == "("):
        end = group_end(tokens, at + 1)
        items = split(split(tokens[at + 2 : end - 1], ":")[0 if clause == "linear" else -1], ",")
        if item := next((each for each in items if joined(each) == name), None):
            if len(items) == 1:
                rest = data[: tokens[at].start].rstrip(b" \t,") + data[tokens[:end][-1].end :]
            elif item is items[-1]:
                rest = data[: items[-2][-1].end] + data[item[-1].end :]
            else:
                rest = data[: item[0].start] + data[tokens[tokens.index(item[-1]) + 1].end :].lstrip(b" \t")
            return decode(rest).rstrip(" \t\r\n\\")
    return None
