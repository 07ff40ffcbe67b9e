"""The text of one loop, as lines that can be put together in other ways, in the style of the source.

A line's margin is in spaces, and counts from that of the text which it is a part of.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from itertools import pairwise

from maplint.analysis import canonical_loop, variable_uses
from maplint.analysis.model import Model
from maplint.findings import Edit
from maplint.frontend.syntax import Kind, Node, Storage, Variable
from maplint.ir.instructions import Load
from maplint.source import Place, Source, decode, editing, encode
from maplint.source.lexer import TokenStream, closing, joined, split, token_texts
from maplint.transform.rewrite import layout, scope
from maplint.transform.rewrite.layout import Span, margin_at, width
from maplint.transform.rewrite.plan import Level
from maplint.transform.rewrite.printer import IDLE_PRAGMAS, LINE_END
from maplint.transform.rewrite.statements import NoPlan, require

Replacements = Mapping[Span, str]

_IMMOVABLE = frozenset((Kind.LABEL, Kind.GOTO, Kind.PRAGMA, Kind.BOUND, Kind.EFFECT))
_EFFECTS = frozenset((Kind.ASSIGN, Kind.PREFIX, Kind.POSTFIX, Kind.EFFECT, Kind.STATEMENTS))
_LOOSE = frozenset("<< >> < > <= >= == != & ^ | && || ? ,".split())


class LoopText:
    def __init__(self, model: Model, loop: Node, source: Source) -> None:
        """Raises `NoPlan` unless all of it stands in the source as it was analysed."""
        self.loop, self.source, self.statements = loop, source, statements_of(loop.children[3])
        self._model = model
        require(self.statements and loop.place.path == source.path and len(canonical_loop.clauses(loop, source)) == 3)
        require(not any(node.kind in _IMMOVABLE for node in variable_uses.walk([loop])))
        require(not source.tokens.comments_in(*source.span(loop.head)) and scope.is_whole(model, source, loop))
        require(IDLE_PRAGMAS.issuperset(editing.pragmas_before(source, loop.place)))
        for is_bound in (editing.follows_macro, editing.is_collapsed, editing.in_parentheses):
            require(not is_bound(source, loop.place))
        first, last = self.statements[0].place, self.statements[-1].place
        level = Level(loop.head, loop.place, (first._replace(end_line=last.end_line, end_column=last.end_column),))
        try:
            self._body = layout.read_body(source, level)
        except layout.UnsupportedLayout:
            raise NoPlan from None
        self.style = layout.read_style(source, (level,), [self._body])
        self._inside = self._body.statements[level.statements[0]]
        self.start = source.span(loop.place)[0]
        self.end = self._body.closing[1] if self._body.braces else self._inside.last
        require(is_plain_text(source, self.start, self.end))
        self.braced = bool(self._body.braces)
        self._last = self._body.below[1] if self.braced else self._inside.last
        self.remark = decode(source.data[slice(*self._body.comment)])  # beside the header
        self.closing_remark = decode(source.data[slice(*self._body.closing)]) if self.braced else ""

    def clause(self, number: int) -> str:
        """The start, the test or the step of the header."""
        tokens = canonical_loop.clauses(self.loop, self.source)[number]
        return decode(self.source.data[tokens[0].start : tokens[-1].end])

    def header(self, start: str, test: str, step: str) -> str:
        """Another, with the same space after its keyword."""
        keyword = self.source.text(self.loop.head).partition("(")[0]
        return f"{keyword}({start}; {test};{f' {step}' * bool(step)})"

    def start_text(self) -> str:
        return grouped(self.loop.children[0].children[-1], self._after(0, "="))

    def limit_text(self) -> str:
        test = self.loop.children[1]
        return grouped(test.children[-1], self._after(1, test.value))

    def _after(self, clause: int, operator: str) -> str:
        counter, tokens = canonical_loop.counter_of(self.loop), canonical_loop.clauses(self.loop, self.source)[clause]
        left = split(tokens, operator)[0]
        require(counter and left and left[-1].text == counter.name and len(left) + 1 < len(tokens))
        return joined(tokens[len(left) + 1 :])

    @property
    def may_be_repeated(self) -> bool:
        """Each copy of a `static` variable would be another."""
        return all(each.storage is not Storage.STATIC for each in variable_uses.declared([self.loop]))

    def names(self) -> set[str]:
        return names_in(self._model, self.source, self.loop)

    def _without_unused(self, replaced: Replacements) -> dict[Span, str]:
        """Some replacements, and the removal of each declaration that nothing names once they are made."""
        found, source = dict(replaced), self.source
        declarations = [each for each in variable_uses.walk(self.statements) if each.kind is Kind.DECLARE]
        whole = self.start, self.end
        before = token_texts(spliced(source, whole, {}))
        for node in declarations[::-1]:
            span, name = statement_span(source, node.place), node.value.name
            is_sole = source.data[: span[1]].endswith(b";") and editing.stands_in_block(source, node.place)
            is_sole = is_sole and sum(each.place.start == node.place.start for each in declarations) == 1
            is_idle = all(is_pure(self._model, each) for each in node.children) and not node.value.cleaned_up
            is_idle = is_idle and not source.tokens.comments_in(*span)
            if is_sole and is_idle and before.count(name) > 1 == token_texts(spliced(source, whole, found)).count(name):
                found[span] = ""
        return found

    def reduced_body(self, replaced: Replacements, *, alone: bool) -> list[str]:
        """A body that reads less, of which no compiler warns. Unless it is `alone`, the old one stays too."""
        callers = (each for start, _ in replaced for each in scope.callers(self.source, start))
        require(not any(map(self._model.all_builds.variability.uses_spelling, callers)))
        replaced, own = self._without_unused(replaced), variable_uses.declared(self.statements)
        variables = own.union(filter(variable_uses.is_plain, variable_uses.changed(self.statements) * alone))
        unread = no_longer_read(self.source, (self.start, self.end), replaced, variables, self.statements)
        inner = own - {each.value for each in self.statements if each.kind is Kind.DECLARE}
        require(not unread or (self.braced and all(each.name not in unread for each in inner)))
        return [*self.body(replaced, comments=alone), *(f"(void){name};" for name in unread)]

    def by_statement(self) -> list[list[str]]:
        """The lines of each, with its comments. Those of one declaration all go to its last variable."""
        source, found, position = self.source, list[list[str]](), self._inside.first
        for at, node in enumerate(self.statements, 1):
            end = statement_span(source, node.place)[1]
            end = editing.rest_of_line(source, end) if at < len(self.statements) else self._last
            if source.data.startswith(b",", source.tokens.next_token(end)):
                found.append([])
                continue
            found.append(lines_between(source, position, end))
            position = end
        return found

    def declaration_type(self) -> str:
        """The counter's, as the header spells it if it does."""
        written, counter = canonical_loop.read_tokens(self.loop, self.source), canonical_loop.counter_of(self.loop)
        assert counter
        return (
            " ".join(each.text for each in written.declarator[:-1]) if written and self.declares else counter.type.name
        )

    @property
    def declares(self) -> bool:
        return self.loop.children[0].kind is Kind.DECLARE

    def body(self, replaced: Replacements, comments: bool = True) -> list[str]:
        return lines_of(self.source, (self._inside.first, self._last), replaced, comments, self._inside.start)

    def around(self, header: str, body: Sequence[str], braced: bool, remarks: bool = True) -> list[str]:
        """A loop. With `remarks`, it has the comments that stand beside this one's header and after its brace."""
        style, (remark, last) = self.style, (self.remark, self.closing_remark) if remarks else ("", "")
        if not braced:
            return [header + remark, *indented(body, style.bare)]
        brace = " " * style.brace
        top = [header + remark, brace + "{"] if style.opening is None else [f"{header}{style.opening}{{{remark}"]
        return [*top, *indented(body, style.braced), f"{brace}}}{last}"]

    def is_named_nearby(self, name: str) -> bool:
        """Whether a declaration of this name in the loop's block could clash with or hide another."""
        tokens, first = self.source.tokens, editing.opening(self.source, self.start)
        last = closing(self.source.live_tokens.statements, first)
        if not any(self.source.live_tokens.open_brackets(first)):  # the parameters are in this scope
            first = max(tokens.code.rfind(each, 0, first) for each in (b"}", b";")) + 1
        if name in scope.names_behind(self._model, self.source, (self.end, last)):
            return True
        return encode(name) in TokenStream(tokens.code[first : self.start] + b" " + tokens.code[self.end : last]).names

    def edits(
        self, lines: Sequence[str], *, several: bool, scoped: bool = False, span: Span | None = None
    ) -> tuple[Edit, ...]:
        """Puts some lines in the place of the loop. `several` statements may need braces, and `scoped` ones do."""
        source, style, opening = self.source, self.style, list[Edit]()
        margin = width(margin_at(source, self.start))
        if several and not editing.stands_in_block(source, self.loop.place):
            previous = source.tokens.previous_token(self.start)
            outer = width(margin_at(source, previous - 1))
            if style.opening is not None and outer < margin:
                opening = [Edit(source.place(previous, previous), style.opening + "{")]
                lines, margin = [*indented(lines, margin - outer), "}"], outer
            else:
                lines = ["{", *indented(lines, style.bare), "}"]
        elif scoped:
            lines = ["{", *indented(lines, style.bare), "}"]
        rest = (style.margin(margin + len(each) - len(each.lstrip(" "))) + each.lstrip(" ") for each in lines[1:])
        text = "\n".join([lines[0].lstrip(" "), *(each if each.strip() else "" for each in rest)])
        return (*opening, Edit(source.place(*span or (self.start, self.end)), text))


def statements_of(body: Node) -> list[Node]:
    return [node for node in (body.children if body.kind is Kind.BLOCK else (body,)) if node.kind is not Kind.EMPTY]


def is_bare(source: Source, *spans: tuple[int, int]) -> bool:
    """Whether they hold the syntax of a guard alone. A macro that is empty in this build is not in the tree."""
    syntax = {"if", "else", "continue", *"(){};"}
    return all(token.text in syntax for span in spans for token in source.tokens.tokenize(*span))


def is_plain_text(source: Source, start: int, end: int) -> bool:
    """What the preprocessor leaves out has not been analysed."""
    if source.tokens.directives_in(start, end) or scope.declares_types(source, (start, end)):
        return False
    return not re.search(rb"\\[\r\n]", source.data[start:end])


def statement_span(source: Source, place: Place) -> Span:
    """With its semicolon."""
    start, end = source.span(place)
    after = source.tokens.next_token(end)
    return start, after + 1 if source.data[end - 1 : end] != b";" and source.data.startswith(b";", after) else end


def spliced(source: Source, span: Span, replaced: Replacements) -> str:
    """Of two replacements that overlap, the outer one counts."""
    (position, last), parts = span, list[str]()
    for (start, end), text in sorted(replaced.items(), key=lambda each: (each[0][0], -each[0][1])):
        if position <= start and end <= last:
            parts += decode(source.data[position:start]), text
            position = end
    return "".join([*parts, decode(source.data[position:last])])


def lines_of(source: Source, span: Span, replaced: Replacements, comments: bool = True, anchor: int = 0) -> list[str]:
    """Margins count from the line of the `anchor`, or of the start. A line that loses all its text is dropped."""
    gone = "\0"
    spans = () if comments else source.tokens.comments_in(*span)
    dropped = {(start, end): gone + " " * (source.data[end] not in b" \t\r\n;,)]") for start, end in spans}
    text = spliced(source, span, {**dropped, **{at: each or gone for at, each in replaced.items()}})
    margin, lines = width(margin_at(source, anchor or span[0])), []
    for number, line in enumerate(LINE_END.split(text.rstrip())):
        code = re.sub(f"[ \t]*{gone}", "", line).strip()
        if code or gone not in line:
            own = width(line[: len(line) - len(line.lstrip())]) - margin if number else 0
            lines.append(" " * max(0, own) + code if code else "")
    return lines[next((at for at, each in enumerate(lines) if each), 0) :]


def lines_between(source: Source, start: int, end: int) -> list[str]:
    text = source.data[start:end]
    return lines_of(source, (end - len(text.lstrip()), end), {}) if text.strip() else []


def no_longer_read(
    source: Source, span: Span, replaced: Replacements, variables: Set[Variable], statements: Sequence[Node]
) -> list[str]:
    """The names of those that some text still declares or sets after its replacements, but reads only before them."""
    declarations = (each for each in variable_uses.walk(statements) if each.kind is Kind.DECLARE)
    bare = Counter(each.value.name for each in declarations if not each.children)
    bare.update(each.name for each in variables if each.storage is Storage.PARAMETER and _holds(source, span, each))
    before, after = (token_texts(spliced(source, span, each)) for each in ({}, replaced))

    def is_read(name: str, words: list[str]) -> bool:
        return sum(word == name and following != "=" for word, following in pairwise(words)) > bare[name]

    names = sorted({each.name for each in variables})
    return [name for name in names if name in after and is_read(name, before) and not is_read(name, after)]


def _holds(source: Source, span: Span, variable: Variable) -> bool:
    return span[0] <= source.span(variable.origin.place)[0]


def is_pure(model: Model, node: Node) -> bool:
    parts = set(variable_uses.walk([node]))
    if any(each.kind in _EFFECTS or each.type.volatile for each in parts):
        return False
    effects = model.effects if any(each.kind is Kind.CALL for each in parts) else ()
    own = (each for each in effects if not parts.isdisjoint((each.origin, *each.context.calls)))
    return all(isinstance(each, Load) and not each.type.volatile for each in own)


def grouped(node: Node, text: str) -> str:
    """In parentheses if a macro hides its operator, since that macro may have none of its own."""
    node = canonical_loop.strip_casts(node)
    is_hidden = node.kind in (Kind.BINARY, Kind.CONDITIONAL) and (node.value or "?") not in token_texts(text)
    return f"({text})" if is_hidden else text


def operand(text: str, tight: bool = False) -> str:
    """In parentheses, unless it binds as a sum does, or is a name if it must be `tight`."""
    tokens = set(token_texts(text)[1:])
    is_grouped = text.startswith("(") and closing(encode(text), 0) == len(encode(text))
    return f"({text})" if not is_grouped and ((tight and tokens) or not _LOOSE.isdisjoint(tokens)) else text


def decimal(text: str) -> int | None:
    return int(text) if re.fullmatch(r"0|[1-9][0-9]*", text) else None


def indented(lines: Iterable[str], columns: int) -> list[str]:
    return [" " * columns + each if each else "" for each in lines]


def fresh_name(wanted: str, taken: set[str]) -> str:
    """It is added to those that are `taken`."""
    name = scope.free_name([wanted], taken.__contains__, gap="")
    taken.add(name)
    return name


def names_in(model: Model, source: Source, loop: Node) -> set[str]:
    """Those that a new variable must not have: of macros, and all from the start of the function to a loop's end."""
    tokens, start, end = source.tokens, source.span(model.parts[0].place)[0], source.span(loop.place)[1]
    texts = [tokens.code[start:end], *(tokens.code[d.rest : d.end] for d in tokens.directives)]
    return {*scope.reserved(model), *map(decode, TokenStream(b" ".join(texts)).names)}
