"""Writes several loops as one."""

from collections.abc import Sequence
from itertools import pairwise

from maplint.analysis import canonical_loop, variable_uses
from maplint.analysis.liveness import may_be_read_after
from maplint.analysis.model import Model
from maplint.findings import Edit
from maplint.frontend.syntax import Kind, Node, Variable
from maplint.ir.nodes import Loop
from maplint.source import Source, editing
from maplint.source.lexer import without_members
from maplint.transform.fusion_legality import between
from maplint.transform.rewrite import loop_text, scope, unused_variables
from maplint.transform.rewrite.layout import Span
from maplint.transform.rewrite.loop_text import LoopText
from maplint.transform.rewrite.statements import NoPlan, require


def edits(model: Model, loops: Sequence[Loop], depth: int, source: Source) -> tuple[Edit, ...]:
    """Joins `depth` levels of each nest. None at all where the text cannot be rewritten with certainty."""
    try:
        return _Writer(model, loops, depth, source).edits()
    except NoPlan:
        return ()


class _Writer:
    def __init__(self, model: Model, loops: Sequence[Loop], depth: int, source: Source) -> None:
        self._model, self._loops, self._source = model, loops, source
        self._nests = [[LoopText(model, each.origin, source) for each in loop.nest()[:depth]] for loop in loops]
        self._span = self._nests[0][0].start, self._nests[-1][0].end
        require(loop_text.is_plain_text(source, *self._span))
        require(not any(_continues(text.loop.children[3]) for nest in self._nests for text in nest))
        self._taken = loop_text.names_in(model, source, loops[-1].origin)
        self._replaced: dict[Span, str] = {}
        self._retired: list[Variable] = []

    def edits(self) -> tuple[Edit, ...]:
        self._share_counters()
        self._part_locals()
        first, source = self._nests[0], self._source
        # The comment above the first loop is about it alone if the others have theirs.
        start = self._comment_start(first[0])
        heading, is_own = (
            self._lines(start, first[0].start),
            any(self._comment_start(e[0]) < e[0].start for e in self._nests[1:]),
        )
        above, body = list[str](), [*heading * is_own, *first[-1].body(self._replaced)]
        for at, (earlier, nest) in enumerate(pairwise(self._nests)):
            moved = between(self._model, *self._loops[at : at + 2]) or ()
            require(all(each.name not in self._names(self._loops[: at + 1]) for each in variable_uses.declared(moved)))
            # No declaration may follow a label.
            require(not variable_uses.declared(moved) or editing.stands_in_block(source, first[0].loop.place))
            gap = earlier[0].end
            if moved:
                end = loop_text.statement_span(source, moved[-1].place)[1]
                above += self._lines(gap, gap := editing.rest_of_line(source, end))
            require(not source.tokens.code[gap : nest[0].start].strip())
            own = [*self._lines(gap, nest[0].start), *self._remarks(nest), *self._later_body(nest[-1])]
            body += [""] * (len(own) > 1 or len(body) > at + 1) + own
        for text in first[::-1]:
            body = text.around(source.text(text.loop.head), body, text.braced or text is first[-1])
            body = [*self._inner_comments(first, first.index(text) - 1), *body]
        require(not any(self._inner_comments(first, at, below=True) for at in range(len(first) - 1)))
        whole = source.place(*self._span)
        removals, unused = unused_variables.remove([each.origin.place for each in self._retired], whole, source)
        lines = [*above, *heading * (not is_own), *body, *(f"(void){name};" for name in (*unused, *self._limits()))]
        return (*removals, *first[0].edits(lines, several=False, span=(start, self._span[1])))

    def _later_body(self, text: LoopText) -> list[str]:
        lines = text.body(self._replaced)
        if text.statements[0].kind is Kind.DECLARE and scope.may_be_c89(self._model):
            return ["{", *loop_text.indented(lines, text.style.bare), "}"]
        return lines

    def _limits(self) -> list[str]:
        """The variables that nothing reads but the headers which go."""
        source, function = self._source, self._model.parts[0]
        assert function.body
        block, texts = function.body.block, [text for nest in self._nests[1:] for text in nest]
        counters = {canonical_loop.counter_of(each.loop) for each in texts}
        variables = {*function.body.parameters, *variable_uses.declared([block])} - counters
        headers = dict.fromkeys((source.span(each.loop.head) for each in texts), "")
        span = source.span(function.place)[0], source.span(block.place)[1]
        return loop_text.no_longer_read(source, span, headers, variables, [block])

    def _comment_start(self, text: LoopText) -> int:
        """That of the comments on the lines right above a loop, or else of the loop."""
        source, start = self._source, text.start
        for first, last in source.tokens.comments_in(source.tokens.previous_token(start), start)[::-1]:
            between_them = source.data[last:start]
            is_above = len(between_them.splitlines()) == 2 and not between_them.strip()
            if not is_above or not editing.starts_line(source, source.place(first, last)):
                break
            start = first
        return start

    def _lines(self, start: int, end: int) -> list[str]:
        return loop_text.lines_between(self._source, start, end)

    def _inner_comments(self, nest: list[LoopText], level: int, below: bool = False) -> list[str]:
        """Those above or below the next loop in."""
        if level < 0:
            return []
        outer, inner, source = nest[level], nest[level + 1], self._source
        start, end = (inner.end, outer.end) if below else (outer.start, inner.start)
        found = (line for span in source.tokens.comments_in(start, end) for line in self._lines(*span))
        return [each for each in found if each not in (outer.remark.strip(), outer.closing_remark.strip())]

    def _remarks(self, nest: list[LoopText]) -> list[str]:
        """The comments of a nest that are not in its innermost body."""
        inner = (self._inner_comments(nest, at, below) for at in range(len(nest) - 1) for below in (False, True))
        beside = (each.strip() for text in nest for each in (text.remark, text.closing_remark))
        return [*filter(None, beside), *(line for lines in inner for line in lines)]

    def _names(self, loops: Sequence[Loop]) -> set[str]:
        spans = (self._source.span(each.origin.place) for each in loops)
        return {name for span in spans for name in scope.names_used(self._model, self._source, span)}

    def _share_counters(self) -> None:
        """The later nests take the counters of the first."""
        counters = [[canonical_loop.counter_of(text.loop) for text in nest] for nest in self._nests]
        for loop, nest, own in list(zip(self._loops, self._nests, counters, strict=True))[1:]:
            others = self._names([loop]) - {each.name for each in own if each}
            for level, text, old, new in zip(loop.nest(), nest, own, counters[0], strict=False):
                assert old and new
                if old is not new:
                    require(new.name not in others)
                    self._rename(old, new.name, nest[-1].loop.children[3:])
                if old is not new and not text.declares:
                    phis = (phi.variable for phi in level.carried if phi.variable.origin is old.origin)
                    require(not any(may_be_read_after(self._model, loop, each) for each in phis))
                    is_used = old in counters[0] or old in self._retired or self._is_named_elsewhere(old)
                    self._retired += [] if is_used else [old]

    def _is_named_elsewhere(self, counter: Variable) -> bool:
        nests = (nest for nest in self._nests if all(canonical_loop.counter_of(t.loop) is not counter for t in nest))
        return any(counter in variable_uses.mentioned([nest[0].loop]) for nest in nests)

    def _part_locals(self) -> None:
        """The variables of the bodies now share a scope, so those with a name that another body uses get a new one."""
        declared = [[each.value for each in nest[-1].statements if each.kind is Kind.DECLARE] for nest in self._nests]
        for at, nest in enumerate(self._nests):
            for variable in declared[at]:
                later = zip(self._loops[at + 1 :], declared[at + 1 :], strict=True)
                hides = any(self._is_hidden(variable.name, loop, own) for loop, own in later)
                if hides or any(variable.name == each.name for own in declared[:at] for each in own):
                    self._rename(variable, loop_text.fresh_name(variable.name, self._taken), nest[-1].statements)

    def _is_hidden(self, name: str, loop: Loop, own: list[Variable]) -> bool:
        """Whether a later loop uses a name for something other than a variable that is `own` to it."""
        others = variable_uses.mentioned([loop.origin]) - set(own)
        is_own = any(each.name == name for each in own) and all(each.name != name for each in others)
        return name in self._names([loop]) and not is_own

    def _rename(self, variable: Variable, name: str, nodes: Sequence[Node]) -> None:
        if name == variable.name:
            return
        source, builds = self._source, self._model.parts[0].variability
        uses = [node for node in variable_uses.walk(nodes) if node.value is variable]
        places = {(variable.origin if node.kind is Kind.DECLARE else node).place for node in uses}
        require(not any(builds.uses_spelling(each.place) for each in nodes))
        require(all(place.path == source.path and source.text(place) == variable.name for place in places))
        # A mention that the tree lacks, as in `sizeof` or a macro's unused argument, would keep the old name.
        span = source.span(nodes[0].place)[0], source.span(nodes[-1].place)[1]
        require(
            sum(each.text == variable.name for each in without_members(source.tokens.tokenize(*span))) == len(places)
        )
        require(variable.name not in scope.names_behind(self._model, source, span))
        self._replaced |= dict.fromkeys(map(source.span, places), name)


def _continues(node: Node) -> bool:
    return node.kind is Kind.CONTINUE or (node.kind is not Kind.LOOP and any(map(_continues, node.children)))
