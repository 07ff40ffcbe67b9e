"""A program that a host holds in a string, and the way from its text back to the host's."""

import re
from collections.abc import Sequence
from functools import cached_property

from maplint.host.kernel_heads import Head, heads
from maplint.host.values import Piece, Span, String
from maplint.source import Place, Source
from maplint.source.lexer import TokenStream, is_one_argument, top_level

_STRUCTURE = re.compile(rb"[;{}\n]")


class Program:
    """string: the value that the host has. text: the same as OpenCL C, with a name in each hole."""

    def __init__(self, host: Source, string: String, text: String) -> None:
        self.host, self.string, self.text = host, string, text
        self.tokens = TokenStream(text.data)

    @cached_property
    def heads(self) -> list[Head]:
        streams = self.tokens.reachable, self._first_branches
        return list({head.start: head for each in streams for head in heads(each.statements)}.values())

    @cached_property
    def _first_branches(self) -> TokenStream:
        """The branches of an `#if` may each open a bracket, or close one."""
        live = self.tokens.reachable
        return live.without([(group[1].start, group[-1].start) for group in live.conditionals])

    @cached_property
    def is_balanced(self) -> bool:
        return is_one_argument(self._first_branches.statements.replace(b",", b" "))

    @cached_property
    def _pieces(self) -> list[Piece]:
        return _placed(self.text.pieces)

    @property
    def has_unknowns(self) -> bool:
        return any(piece.hole or piece.choice for piece in self.text.pieces)

    def source(self, number: int) -> Source:
        """As a file beside the host, so that its includes are found."""
        return Source(f"{self.host.path}.{number}.cl", self.text.data, lambda at: self.host.position(self.start(at))[0])

    def start(self, offset: int) -> int:
        """Where the host has the byte at an offset."""
        index = self.text.index(offset)
        piece = self._pieces[index]
        return piece.start + (offset - self.text.offsets[index] if piece.verbatim else 0)

    def end(self, offset: int) -> int:
        """Where the host has the end of the byte before an offset."""
        index = self.text.index(max(0, offset - 1))
        piece = self._pieces[index]
        return piece.start + offset - self.text.offsets[index] if piece.verbatim else piece.end

    def place(self, span: Span) -> Place:
        start = self.start(span[0])
        return self.host.place(start, max(start, self.end(span[1])) if span[1] > span[0] else start)

    def verbatim(self, span: Span) -> Span | None:
        """The range of the host that has the same bytes, if to change them changes this range and no other."""
        index = self.text.index(span[0])
        piece, start = self._pieces[index], self.start(span[0])
        is_whole = piece.verbatim and span[1] <= self.text.offsets[index + 1]
        return (start, start + span[1] - span[0]) if is_whole and self.copies(start) == 1 else None

    def copies(self, offset: int) -> int:
        """How often the program has the byte at an offset of the host."""
        return sum(piece.start <= offset < piece.end for piece in self.text.pieces)

    def is_chosen(self, offset: int) -> bool:
        """Whether branches or loops of the host put together the function at an offset, or one that it may call."""
        kernels = {head.body for head in self.heads}
        return any(start not in kernels or start <= offset < end for start, end in self._chosen_bodies)

    @cached_property
    def _chosen_bodies(self) -> list[Span]:
        bodies = [found.span() for found in re.finditer(rb"\{\s*\}", top_level(self.tokens.statements))]
        return [body for body in bodies if len({piece.choice for piece in self.text.cut(*body).pieces}) > 1]


def _placed(pieces: Sequence[Piece]) -> list[Piece]:
    """What fills a hole stands where the hole is, unless it is a statement or more."""
    anchors = [piece.start >= 0 and bool(_STRUCTURE.search(piece.data)) for piece in pieces]
    limits, limit = [], -1
    for piece, is_anchor in zip(reversed(pieces), reversed(anchors), strict=True):
        limits.append(limit := piece.start if is_anchor else limit)
    result = list(pieces)
    done, astray = -1, []
    for at, (piece, limit) in enumerate(zip(pieces, reversed(limits), strict=True)):
        if piece.start < 0 or (not anchors[at] and 0 <= done <= limit and not done <= piece.start <= limit):
            astray.append(at)
            result[at] = piece._replace(start=max(done, 0), end=max(done, 0), verbatim=False)
            continue
        for each in astray:
            start = done if done >= 0 else piece.start
            result[each] = result[each]._replace(start=start, end=max(start, piece.start))
        done, astray = piece.end, []
    return result
