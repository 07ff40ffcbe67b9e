"""The lexer and the bracket matcher for C text. Every layer, and every rule, reads source text through them.

A token object for each word of each header would cost more than the parse. So a `TokenStream` keeps masked copies of
the bytes, with the file's own offsets, and makes `Token`s only for the ranges that are asked for.
"""

import re
from bisect import bisect_left
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

from maplint.source import decode, encode

NAME = re.compile(rb"[A-Za-z_$][\w$]*")
DIRECTIVE = re.compile(rb"#[ \t\f]*+(\w*+)((?:[^\\\n]++|\\[ \t]*\r?\n|\\)*+)")

_COMMENT = rb"/\*[^*]*+(?:\*(?!/)[^*]*+)*+(?:\*/)?|//(?:[^\\\r\n]++|\\\r?\n?)*+"
_RAW_STRING = rb'''(?:u8)?R"(?P<delimiter>[^\s()\\]{0,16})\((?P<raw>[\s\S]*?)\)(?P=delimiter)"'''
_WRAPPED = re.compile(rb"(?:\A\xef\xbb\xbf|[\s,;]++|%b)*+(?:(?P<literal>%b)|\Z)" % (_COMMENT, _RAW_STRING))
_COMMENT_OR_LITERAL = re.compile(
    _COMMENT
    + rb"""|"(?:(?<=\bR")|(?<=\bu8R"))([^\s()\\]{0,16})\([\s\S]*?\)\1\""""
    + rb"""|"(?:[^"\\\n]++|\\\r?[\s\S])*+"|'(?<![0-9]')(?:[^'\\\n]++|\\.)*+'|'(?<=u8')[^\n]'"""
)
_SPLICE = re.compile(rb"\\[ \t]*\r?\n")
_TOKEN = re.compile(  # in `code`, where comments and the contents of literals are spaces
    rb"""((?:\s|%b)*+)([A-Za-z_$\x80-\xff][\w$\x80-\xff]*|\.?\d(?:[eEpP][+-]|[\w.])*|" *"|' *'"""
    rb"""|\#\#|\.\.\.|->|\+\+|--|&&|\|\||(?:<<|>>|[-+*/%%&|^<>=!])=?|.|\Z)""" % _SPLICE.pattern
)
_SPACE = re.compile(rb"\s*")
_BRACKET = re.compile(rb"[()\[\]{}]")
_EMPTY_BRACKETS = re.compile(rb"[(\[{] *[)\]}]")
_CONSTANT_TEST = re.compile(rb"if[ \t(]*+([01])[ \t\r)]*+(?:$|(?<=0[ \t])&&[^|?\\\n]*$)", re.MULTILINE)
_LONE_RETURN = re.compile(rb"\r(?!\n)")
_TO_SPACES = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))
_WORDS_APART = bytes(byte if bytes([byte]).isalnum() or byte in b"_$" else ord(" ") for byte in range(256))
_spelling = lru_cache(maxsize=4096)(decode)
_NO_BREAK_SPACE = "\N{NO-BREAK SPACE}".encode()  # common in code pasted from a web page


class Token(NamedTuple):
    text: str
    spaced: bool = False  # white space or a comment comes before it
    start: int = 0
    stream: "TokenStream | None" = None  # None if macro expansion made it
    hidden: frozenset[str] = frozenset()  # the macros that it came from, which it may not expand again

    @property
    def end(self) -> int:
        return self.start + len(encode(self.text))


class DirectiveLine(NamedTuple):
    """A preprocessing directive, with its continuation lines."""

    start: int
    end: int
    word: bytes  # "define", "if", "pragma"
    rest: int  # where the text after the word starts


class TokenStream:
    """The tokens of some text, computed on demand. Offsets are the same in `data`, `code` and `statements`."""

    def __init__(self, data: bytes) -> None:
        data = _LONE_RETURN.sub(b"\n", data.replace(_NO_BREAK_SPACE, b"  "))
        self.data = b"   " + data[len(BOM_UTF8) :] if data.startswith(BOM_UTF8) else data

    @cached_property
    def code(self) -> bytes:
        """`data` with spaces in place of comments and of the contents of literals."""
        return _COMMENT_OR_LITERAL.sub(_masked, self.data)

    @cached_property
    def statements(self) -> bytes:
        """`code` with spaces in place of directives too."""
        code = bytearray(self.code)
        for line in self.directives:
            code[line.start : line.end] = b" " * (line.end - line.start)
        return bytes(code)

    @cached_property
    def names(self) -> set[bytes]:
        """Every identifier and keyword."""
        return set(NAME.findall(self.code))

    @cached_property
    def words(self) -> set[bytes]:
        """`names` and more, from comments and literals too. This needs no lexing, so it suits the system's headers."""
        return set(self.data.translate(_WORDS_APART).split())

    def tokenize(self, start: int = 0, end: int | None = None) -> list[Token]:
        tokens, data, make, hidden = [], self.data, tuple.__new__, frozenset[str]()  # `Token()` takes twice as long
        for found in _TOKEN.finditer(self.code, start, len(data) if end is None else end):
            first, last = found.span(2)
            if first < last:
                tokens.append(make(Token, (_spelling(data[first:last]), first > start, first, self, hidden)))
            start = last
        return tokens

    def next_token(self, offset: int) -> int:
        """The start of the first token from an offset on, which may be the `#` of a directive."""
        space = _SPACE.match(self.code, offset)
        return space.end() if space else offset

    def previous_token(self, offset: int) -> int:
        """The end of the last token before an offset, ignoring directives."""
        return len(self.statements[:offset].rstrip())

    @cached_property
    def comments(self) -> list[tuple[int, int]]:
        return [found.span() for found in _COMMENT_OR_LITERAL.finditer(self.data) if found[0].startswith(b"/")]

    def comments_in(self, start: int, end: int) -> list[tuple[int, int]]:
        return self.comments[bisect_left(self.comments, (start,)) : bisect_left(self.comments, (end,))]

    @cached_property
    def directives(self) -> list[DirectiveLine]:
        code = self.code
        return [
            DirectiveLine(found.start(), found.end(), found[1], found.start(2))
            for found in DIRECTIVE.finditer(code)
            if not code[code.rfind(b"\n", 0, found.start()) + 1 : found.start()].strip()
        ]

    def directives_in(self, start: int, end: int) -> list[DirectiveLine]:
        return self.directives[bisect_left(self.directives, (start,)) : bisect_left(self.directives, (end,))]

    def pragmas(self, start: int, end: int) -> list[list[Token]]:
        """The tokens after `#pragma` on each such line that starts in a range."""
        return [self.tokenize(line.rest, line.end) for line in self.directives_in(start, end) if line.word == b"pragma"]

    @cached_property
    def conditionals(self) -> list[list[DirectiveLine]]:
        """The directives of each `#if` group up to its `#endif`, inner groups first."""
        closed, unclosed = [], []
        for line in self.directives:
            if line.word.startswith(b"if"):
                unclosed.append([line])
            elif unclosed and line.word.startswith((b"el", b"endif")):
                unclosed[-1].append(line)
                if line.word == b"endif":
                    closed.append(unclosed.pop())
        return closed

    @property
    def reachable(self) -> "TokenStream":
        """The stream without the branches that no build compiles: `#if 0`, and whatever follows `#if 1`."""
        return self._pruned or self

    @cached_property
    def _pruned(self) -> "TokenStream | None":
        dead = []
        for group in self.conditionals if _CONSTANT_TEST.search(self.code) else ():
            is_decided = False
            for line, following in pairwise(group):
                test = _CONSTANT_TEST.match(self.code, line.rest - len("if"), line.end)
                if is_decided or (test and test[1] == b"0"):
                    dead.append((line.end, following.start))
                elif test:
                    is_decided = True
        return self.without(dead) if dead else None

    def without(self, ranges: Sequence[tuple[int, int]]) -> "TokenStream":
        """The stream with some ranges blanked."""
        data = bytearray(self.data)
        for start, end in ranges:
            data[start:end] = blanked(self.data[start:end])
        return TokenStream(bytes(data)) if ranges else self

    def open_brackets(self, offset: int) -> Iterator[int]:
        """The offsets of the brackets that are open at an offset, innermost first. Directives are ignored."""
        while (index := bisect_left(self._brackets, (offset,))) and (opening := self._brackets[index - 1][1]) >= 0:
            yield (offset := opening)

    @cached_property
    def _brackets(self) -> list[tuple[int, int]]:
        return list(_brackets_of(self.statements))


def _masked(match: re.Match[bytes]) -> bytes:
    found = match[0]
    if found[0] == ord("/"):
        return b" " * len(found)
    return found[:1] + b" " * (len(found) - 2) + found[:1]


def blanked(data: bytes) -> bytes:
    """Only white space, with the same offsets and lines."""
    return data.translate(_TO_SPACES)


def unwrapped(data: bytes) -> bytes:
    """A file of nothing but C++ raw strings, which a host includes, with spaces in place of their delimiters."""
    result, offset = bytearray(data), 0
    while (found := _WRAPPED.match(data, offset)) and found["literal"]:
        offset = found.end()
        for start, end in ((found.start("literal"), found.start("raw")), (found.end("raw"), offset)):
            result[start:end] = b" " * (end - start)
    return bytes(result) if found else data


def unspliced(data: bytes) -> bytes:
    return _SPLICE.sub(b"", data)


def tokenize(text: str) -> list[Token]:
    return TokenStream(encode(text)).tokenize()


def token_texts(text: str) -> list[str]:
    return [token.text for token in tokenize(text)]


def without_members(tokens: Sequence[Token]) -> list[Token]:
    """Drops each token after `.` or `->`, so that the names which are left are those of the enclosing scopes."""
    return [token for before, token in pairwise([Token(""), *tokens]) if before.text not in (".", "->")]


def joined(tokens: Iterable[Token]) -> str:
    """The tokens on one line."""
    return "".join(" " * token.spaced + token.text for token in tokens).strip()


def match_brackets(symbols: Iterable[tuple[int, str]], pairs: str = "()[]{}") -> Iterator[tuple[int, int]]:
    """The position of each symbol, with that of the innermost bracket that is open after it, or -1."""
    stack, opening, ending = [-1], pairs[::2], pairs[1::2]
    for position, symbol in symbols:
        if symbol in opening:
            stack.append(position)
        elif symbol in ending and len(stack) > 1:
            stack.pop()
        yield position, stack[-1]


def _brackets_of(code: bytes, start: int = 0) -> Iterator[tuple[int, int]]:
    return match_brackets((found.start(), found[0].decode()) for found in _BRACKET.finditer(code, start))


def closing(code: bytes, start: int) -> int:
    """The offset after the bracket that closes the first one from `start` on."""
    return next((offset + 1 for offset, opening in _brackets_of(code, start) if opening < 0), len(code))


def statement_start(code: bytes, offset: int) -> int:
    """The offset after the last `;`, `{` or `}` before another."""
    return max(code.rfind(mark, 0, offset) for mark in b";{}") + 1


def top_level(code: bytes) -> bytes:
    """Some code with spaces in place of all that stands inside brackets."""
    result, first = bytearray(code), None
    for offset, opening in _brackets_of(code):
        if opening >= 0:
            first = opening if first is None else first
        elif first is not None:
            result[first + 1 : offset] = b" " * (offset - first - 1)
            first = None
    return bytes(result)


def is_one_argument(code: bytes) -> bool:
    """Whether the brackets of some code balance, and no comma stands outside them."""
    outside = _EMPTY_BRACKETS.sub(b"", top_level(code))
    return b"," not in outside and not _BRACKET.search(outside)


def group_end(tokens: Sequence[Token], start: int) -> int:
    """The index after a token, or after the bracket that closes it."""
    symbols = ((index, tokens[index].text) for index in range(start, len(tokens)))
    return next((index for index, opening in match_brackets(symbols) if opening < 0), len(tokens)) + 1


def split(tokens: Sequence[Token], separator: str) -> list[Sequence[Token]]:
    """Cut at a separator, but not inside brackets or at the colon of a conditional expression."""
    parts = []
    start = index = questions = 0
    while index < len(tokens):
        text = tokens[index].text
        if text == "?" or (text == ":" and questions):
            questions += 1 if text == "?" else -1
        elif text == separator:
            parts.append(tokens[start:index])
            start = index + 1
        index = group_end(tokens, index)
    return [*parts, tokens[start:]]
