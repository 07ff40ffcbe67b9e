"""Macro expansion, as in C17 6.10.3. libclang shows none for a pragma that it ignores."""

from collections.abc import Callable
from functools import cache

from maplint.frontend.lex.files import Macro
from maplint.source import decode
from maplint.source.lexer import Token, joined, match_brackets

_MAX_WORK = 200_000  # tokens: a few macros can expand exponentially


class TooLong(Exception):
    pass


def _take_arguments(rest: list[Token], most: int | None) -> list[list[Token]] | None:
    """Pop a parenthesised list off a stack. After `most` arguments, commas belong to the last one."""
    arguments: list[list[Token]] = [[]]
    for index, opening in match_brackets(enumerate(token.text for token in reversed(rest)), "()"):
        token = rest[-1 - index]
        if opening < 0:
            del rest[-1 - index :]
            return arguments
        if token.text == "," and opening == 0 and len(arguments) != most:
            arguments.append([])
        elif index:
            arguments[-1].append(token)
    return None


def _quoted(tokens: list[Token]) -> Token:
    return Token('"' + joined(tokens).replace("\\", "\\\\").replace('"', '\\"') + '"')


class Expander:
    def __init__(
        self, definition: Callable[[str], Macro | None], quote: Callable[[list[Token]], Token] = _quoted, most: int = 0
    ) -> None:
        """`quote` is the `#` operator. `most` raises the number of tokens at which it gives up."""
        self._definition, self._quote, self._most = definition, quote, max(most, _MAX_WORK)
        self._work = 0
        self._body = cache(lambda macro: macro.text.tokenize(macro.start, macro.end))

    def expand(self, tokens: list[Token]) -> list[Token]:
        done: list[Token] = []
        rest = tokens[::-1]
        self._spend(len(rest))
        while rest:
            token = rest.pop()
            macro = self._definition(token.text) if token.text not in token.hidden else None
            if not macro or (arguments := self._bind(macro, rest)) is None:
                done.append(token)
                continue
            hidden = token.hidden | {token.text}
            result = [
                Token(text, spaced if at else token.spaced, start, stream, own | hidden if own else hidden)
                for at, (text, spaced, start, stream, own) in enumerate(self._substitute(macro, arguments))
            ]
            self._spend(len(result) + 1)
            rest += reversed(result)
        return done

    def _spend(self, work: int) -> None:
        self._work += work
        if self._work > self._most:
            raise TooLong

    @staticmethod
    def _bind(macro: Macro, rest: list[Token]) -> dict[str, list[Token]] | None:
        if macro.parameters is None:
            return {}
        if not rest or rest[-1].text != "(":
            return None
        names = list(map(decode, macro.parameter_names))
        arguments = _take_arguments(rest, len(names) if b"..." in macro.parameters else None)
        if arguments is None:
            return None
        return {name: arguments[index] if index < len(arguments) else [] for index, name in enumerate(names)}

    def _substitute(self, macro: Macro, arguments: dict[str, list[Token]]) -> list[Token]:
        body: list[Token] = self._body(macro)
        if not arguments and b"##" not in macro.body:
            return body
        texts = ["", *(token.text for token in body), ""]
        result: list[Token] = []
        joinable = False  # whether anything stands to the left of a `##`
        for token, before, after in zip(body, texts, texts[2:], strict=False):
            if token.text == "##" or (token.text == "#" and after in arguments):
                continue
            if token.text not in arguments:
                part = [token]
            elif before == "#":
                part = [self._quote(arguments[token.text])]
            elif "##" in (before, after):
                part = list(arguments[token.text])
            else:
                part = self.expand(arguments[token.text])
            if part and part[0].spaced != token.spaced:
                part[0] = part[0]._replace(spaced=token.spaced)
            if before == "##" and joinable and part and result[-1].text != ",":
                left = result.pop()
                part[0] = Token(left.text + part[0].text, left.spaced)
            joinable = bool(part) or (before == "##" and joinable)
            result += part
        return result
