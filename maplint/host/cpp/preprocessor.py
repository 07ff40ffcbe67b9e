"""The tokens of a C or C++ host with its macros expanded, and the strings that they stand for."""

import os
import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from maplint.frontend.lex.files import Macro, Text
from maplint.frontend.lex.macro_expansion import Expander
from maplint.host import escapes
from maplint.host.kernel_heads import heads
from maplint.host.values import Piece, Span, String
from maplint.source import decode, encode
from maplint.source.hosts import possible_heads
from maplint.source.lexer import DirectiveLine, Token, is_one_argument

MAX_HEADERS = 16  # that are read for their macros
IF, ELSE, END = "#if", "#else", "#endif"  # the tokens of a conditional whose branches are whole statements
_PREFIXES = ("R", "u8", "u8R", "L")


class Preprocessor:
    """`read` gives a header, which is empty if it is absent."""

    def __init__(self, text: Text, read: Callable[[str], Text]) -> None:
        self.text = text
        self._data, self._live = text.source.data, text.reachable
        self.inputs: list[str] = []
        self.cut: list[Span] = []
        self._quoted: list[String] = []
        self._macros = _unambiguous([*self._headers(read), self.text])
        for name in self._undefined_quoting_macros():
            self._macros[name] = Text("", encode(f"#define {name}(...) #__VA_ARGS__")).macros[0]
        self.tokens = Expander(self._macros.get, self._quote, most=20 * len(self._data)).expand(
            [*self._kernel_macros(), *self._written()]
        )

    def string(self, token: Token) -> String | None:
        """What a token stands for, if it is a string literal."""
        if not token.text.startswith('"') or len(token.text) == 1:
            return None
        if token.stream is None:
            return self._quoted[token.start] if token.text == '""' else String([Piece(encode(token.text[1:-1]))])
        is_own = token.stream in (self.text, self._live)
        data, start, end = self._data if is_own else token.stream.data, token.start + 1, token.end - 1
        if is_raw := data.endswith(b"R", 0, token.start) and "(" in token.text:
            start, end = start + token.text.index("("), end - token.text.index("(")
        text = escapes.contents(data, (start, end), None if is_raw else escapes.C)
        return text if is_own else String([Piece(text.data)])

    def offset(self, token: Token) -> int | None:
        """Where the host has it, outside the definitions of macros."""
        is_written = token.stream is self._live and not self._in_directive(token.start)
        return token.start if is_written else None

    def _in_directive(self, offset: int) -> bool:
        return self._live.statements[offset : offset + 1].isspace()

    def _headers(self, read: Callable[[str], Text]) -> list[Text]:
        texts = [self.text]
        for text in texts:
            for path in (
                os.path.normpath(os.path.join(text.folder, each.name)) for each in text.includes if each.quoted
            ):
                if path not in (self.text.path, *self.inputs) and len(self.inputs) < MAX_HEADERS:
                    self.inputs.append(path)
                    texts.append(read(path))
        return texts[1:]

    def _undefined_quoting_macros(self) -> Iterator[str]:
        """A kernel in the parentheses after a name can only be there to be quoted."""
        for head in heads(self._live.statements):
            brackets = [at for at in self._live.open_brackets(head.start) if self._live.data.startswith(b"(", at)]
            before = self._live.statements[max(0, brackets[0] - 100) : brackets[0]] if brackets else b""
            if (name := re.search(rb"(\w+)\s*\Z", before)) and decode(name[1]) not in self._macros:
                yield decode(name[1])

    def _kernel_macros(self) -> Iterator[Token]:
        """A macro that is the text of a kernel may be used only in other files, so each counts as a statement."""
        for macro in self.text.macros:
            if (
                macro.parameters is None
                and self._is_live(macro)
                and any(possible_heads(self._data[macro.start : macro.end]))
            ):
                yield from (*_without_prefixes(self.text.tokenize(macro.start, macro.end)), Token(";"))

    def _is_live(self, macro: Macro) -> bool:
        return bool(self._live.code[macro.start : macro.end].strip())

    def _written(self) -> Iterator[Token]:
        """Of a conditional that cuts through a statement, only the first branch is read."""
        live, dropped = self._live, []
        marks: dict[int, str] = {}
        for group in live.conditionals:
            if all(self._are_statements(line, following) for line, following in pairwise(group)):
                marks |= {line.start: ELSE for line in group} | {group[0].start: IF, group[-1].start: END}
            else:
                dropped.append((group[1].start, group[-1].start))
                self.cut.append((group[0].start, group[-1].end))
        done = 0
        for line in [*live.directives, DirectiveLine(len(live.data), len(live.data), b"", 0)]:
            if not any(start < line.start <= end for start, end in dropped):
                yield from _without_prefixes(live.tokenize(done, line.start))
                if line.start in marks:
                    yield Token(marks[line.start], True)
            done = line.end

    def _are_statements(self, line: DirectiveLine, following: DirectiveLine) -> bool:
        code = self._live.statements
        inside, before = code[line.end : following.start].strip(), self._live.previous_token(line.start)
        is_in_block = all(code.startswith(b"{", at) for at in self._live.open_brackets(line.start))
        is_whole = inside[-1:] in b";}" and is_one_argument(inside.replace(b",", b" "))
        return is_in_block and is_whole and code[max(0, before - 1) : before] in b";{}"

    def _quote(self, tokens: list[Token]) -> Token:
        """The `#` operator. A backslash outside a literal is left as it is, so `\\n` ends a line."""
        pieces: list[Piece] = []
        for token in tokens:
            data, is_own = encode(token.text), token.stream in (self.text, self._live)
            piece = Piece(data, token.start, token.end, True) if is_own else Piece(data)
            if pieces and pieces[-1].data == b"\\" and is_own and pieces[-1].end == token.start:
                escape = escapes.contents(self._data, (pieces.pop().start, token.end), escapes.C)
                pieces += escape.pieces
                continue
            if pieces and token.spaced:
                is_plain = is_own and self._data[pieces[-1].end : token.start] == b" "
                pieces.append(Piece(b" ", token.start - 1, token.start, is_plain) if is_own else Piece(b" "))
            pieces.append(piece)
        self._quoted.append(String(_coalesced(pieces)))
        return Token('""', start=len(self._quoted) - 1)


def _coalesced(pieces: list[Piece]) -> list[Piece]:
    result: list[Piece] = []
    for piece in pieces:
        if result and (last := result[-1]).verbatim and piece.verbatim and last.end == piece.start:
            result[-1] = Piece(last.data + piece.data, last.start, piece.end, True)
        else:
            result.append(piece)
    return result


def _without_prefixes(tokens: list[Token]) -> list[Token]:
    pairs = pairwise([*tokens, Token("")])
    return [each for each, after in pairs if each.text not in _PREFIXES or after.spaced or after.text[:1] != '"']


def _unambiguous(texts: list[Text]) -> dict[str, Macro]:
    """The macros that have one definition, and that are no mere default for the host's own build."""
    found: dict[str, list[Macro]] = {}
    defaults = set()
    for text in texts:
        live = text.reachable
        defaults |= {live.code[line.rest : line.end].strip() for line in live.directives if line.word == b"ifndef"}
        for macro in text.macros:
            if live is text or live.code[macro.start : macro.end] == text.code[macro.start : macro.end]:
                found.setdefault(decode(macro.name), []).append(macro)
    return {
        name: first
        for name, (first, *rest) in found.items()
        if all(_body(each) == _body(first) for each in rest)
        and (first.parameters is not None or first.name not in defaults)
    }


def _body(macro: Macro) -> list[str]:
    """With its parameters numbered, since their names do not matter."""
    numbers = {decode(name): str(at) + "$" for at, name in enumerate(macro.parameter_names)}
    return [numbers.get(token.text, token.text) for token in macro.text.tokenize(macro.start, macro.end)]
