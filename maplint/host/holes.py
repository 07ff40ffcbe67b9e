"""Writes OpenCL C for the parts of a string that are not in view."""

import re
from collections.abc import Iterator

from maplint.host.values import Piece, Span, String, Unknown
from maplint.source import decode, encode
from maplint.source.lexer import NAME, TokenStream

_KEYWORDS = rb"(?:__)?kernel|typedef|inline|static|void|for|if|while|do|return|barrier"
# What follows a hole that stands for whole statements or declarations.
_AFTER_CODE = re.compile(rb"[ \t]*\n\s*+(?![-=+*/.\[(,;)])|\s*(?:[#}]|\Z|(?:%b)\b)" % _KEYWORDS)
_OPENS_BLOCK = re.compile(rb"(?:[);{}:]|\belse|\bdo)\s*\Z")
_WORD_BEFORE = re.compile(rb"(?:\b\d+\.)?\w*\Z")
_WORD_AFTER = re.compile(rb"(?:\.\d*[fF]?(?!\w))?\w*")
_LOOK_BACK = 200  # bytes


def written_out(text: String) -> String:
    """An unknown in an expression or a declaration becomes a name that nothing declares, in capitals.

    One that stands for statements becomes a call of such a name, which may do anything. Between functions it is
    dropped: what it would have defined is then missing, as with a missing header.
    """
    return text.replaced(_changes(text)) if any(piece.hole for piece in text.pieces) else text


def _changes(text: String) -> Iterator[tuple[Span, String]]:
    tokens, names = TokenStream(text.data), _Names(text.data)
    done, code_end = 0, -1
    for start, piece in zip(text.offsets, text.pieces, strict=False):
        if not piece.hole or start < done:
            continue
        end, before = start + 1, tokens.previous_token(start)
        starts_statement = tokens.statements[start:end] != b" " and (
            before == code_end or tokens.statements[before - 1 : before] in b";{}"
        )
        opening = next(tokens.open_brackets(start), None)
        in_block = opening is not None and tokens.data[opening] == ord("{")
        in_block = in_block and bool(_OPENS_BLOCK.search(tokens.statements[:opening][-_LOOK_BACK:]))
        is_whole = _AFTER_CODE.match(tokens.code, end) or (in_block and tokens.code.startswith(b";", end))
        if starts_statement and is_whole and (opening is None or in_block):
            new, code_end = names.of((piece.hole, "call"), piece.hole.name) + b"();" if in_block else b" ", end
        else:
            # It is one name together with the letters and digits around it: `float%d`, `%d.0f`.
            left, right = (
                _WORD_BEFORE.search(text.data, max(done, start - _LOOK_BACK), start),
                _WORD_AFTER.match(text.data, end),
            )
            start, end = left.start() if left else start, right.end() if right else end
            parts = [each.hole or each.data for each in text.cut(start, end).pieces if each.data]
            new = names.of(
                tuple(parts), "_".join(each.name if isinstance(each, Unknown) else decode(each) for each in parts)
            )
        yield (start, end), String([Piece(new, hole=piece.hole, choice=piece.choice)])
        done = end


class _Names:
    def __init__(self, data: bytes) -> None:
        self._taken = {*NAME.findall(data), b"NULL"}
        self._given: dict[object, bytes] = {}

    def of(self, identity: object, wish: str) -> bytes:
        if identity not in self._given:
            name = stem = re.sub(rb"^(?=\d|$)", b"VALUE", re.sub(rb"[\W_]+", b"_", encode(wish)).strip(b"_").upper())
            number = 1
            while name in self._taken:
                number += 1
                name = b"%b_%d" % (stem, number)
            self._taken.add(name)
            self._given[identity] = name
        return self._given[identity]
