"""Lines of C in the style of a nest, and the edit that puts them in its place."""

import re
from collections.abc import Callable, Sequence

from maplint.findings import Edit
from maplint.source import Place, Source, decode, editing, encode
from maplint.source.lexer import TokenStream
from maplint.transform.rewrite.layout import Span, Style, UnsupportedLayout, margin_at, width

LINE_END = re.compile(r"\r\n?|\n")
IDLE_PRAGMAS = frozenset(("scop", "endscop", "region", "endregion"))

Lines = Callable[[int], list[str]]  # at a margin


def is_rewritable(source: Source, extent: Place, pragmas: int, inside: int = 0) -> bool:
    """Whether the text of a nest means what was analysed, which included so many pragmas above and inside it."""
    start, end = source.span(extent)
    if len(source.tokens.directives_in(start, end)) != inside or re.search(rb"\\[\r\n]", source.data[start:end]):
        return False  # what the preprocessor leaves out has not been analysed
    above = [each for each in editing.pragmas_before(source, extent) if each not in IDLE_PRAGMAS]
    if len(above) + editing.follows_macro(source, extent) > pragmas or editing.is_collapsed(source, extent):
        return False  # a pragma, perhaps of another build, may speak of the loop that is outermost now
    return not editing.in_parentheses(source, extent)  # a macro may give its argument several meanings


class Printer:
    def __init__(self, source: Source, style: Style) -> None:
        self.source, self.style = source, style

    def in_place(self, start: int, end: int, lines: list[str], margin: int) -> Edit:
        """Some statements in the place of one that stands in a block."""
        source, following = self.source, self.source.tokens.next_token(end)
        is_followed = source.data[following : following + 1] != b"}" and not lines[-1].endswith("}")
        if (is_followed or _ends_in_line_comment(lines)) and not editing.ends_line(source, end):
            end += len(source.data[end:]) - len(source.data[end:].lstrip(b" \t"))
            lines = [*lines, self.style.margin(margin)]
        return Edit(source.place(start, end), "\n".join(lines).lstrip())

    def as_body(self, head: int, start: int, end: int, statements: Lines) -> Edit:
        """The same in braces, for they take the place of one statement that is the body of another."""
        source, style = self.source, self.style
        if source.tokens.code[head:start].strip():
            raise UnsupportedLayout
        keyword = editing.opening(source, head - 1) if source.data[head - 1] == ord(")") else head - 1
        margin = width(margin_at(source, keyword))
        comment = editing.rest_of_line(source, head)
        lines = [*self.comments((comment, start), margin + style.braced), *statements(margin + style.braced)]
        return Edit(
            source.place(head, end), "\n".join(self.braced("", decode(source.data[head:comment]), lines, margin))
        )

    def replace(self, start: int, end: int, statements: Lines, declares: bool, loop: int | None = None) -> Edit:
        """Either, as the place needs. If they declare a name for themselves, they get a block of their own.

        Where the text starts with a pragma, the `loop` below it has the margin.
        """
        source, style = self.source, self.style
        previous, following = source.tokens.previous_token(start), source.tokens.next_token(end)
        if not editing.stands_in_block(source, source.place(start, end)):
            return self.as_body(previous, start, end, statements)
        margin = width(margin_at(source, loop or start))
        alone = source.data[previous - 1 : previous] + source.data[following : following + 1] == b"{}"
        if declares and not alone:
            lines = [style.margin(margin) + "{", *statements(margin + style.bare), style.margin(margin) + "}"]
        else:
            lines = statements(margin)
        edit = self.in_place(start, end, lines, margin)
        if loop in (None, start):
            return edit
        return Edit(edit.place._replace(column=1), style.margin(margin) + edit.text)

    def loop(self, header: str, comment: str, lines: list[str], margin: int, braced: bool) -> list[str]:
        header = self.style.margin(margin) + header
        return self.braced(header, comment, lines, margin) if braced else [header + comment, *lines]

    def braced(self, header: str, comment: str, lines: list[str], margin: int) -> list[str]:
        style = self.style
        indent = style.margin(margin + style.brace)
        opening = [header + comment, indent + "{"] if style.opening is None else [f"{header}{style.opening}{{{comment}"]
        return [*opening, *lines, indent + "}"]

    def comments(self, span: Span, margin: int) -> list[str]:
        return [line for each in self.source.tokens.comments_in(*span) for line in self.moved(each, each[0], margin)]

    def moved(self, span: Span, anchor: int, margin: int, edits: Sequence[tuple[int, int, str]] = ()) -> list[str]:
        """Some text with its edits, moved sideways until the line of the `anchor` has this margin."""
        data, (position, last), text = self.source.data, span, ""
        for start, end, new in edits:
            text, position = text + decode(data[position:start]) + new, end
        first, *others = LINE_END.split(text + decode(data[position:last]))
        old, new = margin_at(self.source, anchor), self.style.margin(margin)
        new = old if width(old) == margin else new

        def moved(line: str) -> str:
            if old == new or not line.strip():
                return line
            if line.startswith(old) and "\t" not in line[len(old) :].partition(line.lstrip()[0])[0]:
                return new + line[len(old) :]
            own = width(line[: len(line) - len(line.lstrip())])
            return self.style.margin(max(0, own + margin - width(old))) + line.lstrip()

        return [new + first, *map(moved, others)]


def _ends_in_line_comment(lines: list[str]) -> bool:
    text = encode("\n".join(lines))
    return any(text.startswith(b"//", start) and end == len(text) for start, end in TokenStream(text).comments)
