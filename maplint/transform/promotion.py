"""Register promotion: moves a loop's accumulators from memory to locals, which a `reduction` clause can name.

A short loop that updates several of them, as `sum[c] += ...` does, is written out once for each.
"""

import re
from collections.abc import Iterator, Mapping, Sequence

from maplint.analysis import canonical_loop, variable_uses
from maplint.analysis.dependence.loop_carried import LoopCarried
from maplint.analysis.vectorize import simd_clauses
from maplint.facts import Promotion
from maplint.findings import Edit
from maplint.frontend.syntax import Kind, Node, Variable
from maplint.source import Source, decode, editing
from maplint.transform.expressions import preheader
from maplint.transform.expressions.text import Names
from maplint.transform.rewrite import scope, unused_variables
from maplint.transform.rewrite.layout import margin_at
from maplint.transform.rewrite.statements import NoPlan, require

_PURE = (Kind.INTEGER, Kind.VARIABLE, Kind.INDEX, Kind.MEMBER, Kind.DEREFERENCE, Kind.BINARY, Kind.UNARY, Kind.CAST)
_JUMPS = (Kind.BREAK, Kind.CONTINUE, Kind.LABEL, Kind.PRAGMA)


def promote(flow: LoopCarried, unrolled: Mapping[Node, int], source: Source) -> Promotion | None:
    """`unrolled` has the trip counts of the inner loops, which `flow` sees as straight code."""
    try:
        return _Promoter(flow, unrolled, source).promotion()
    except NoPlan:
        return None


class _Promoter:
    def __init__(self, flow: LoopCarried, unrolled: Mapping[Node, int], source: Source) -> None:
        self._flow, self._unrolled, self._source, self._loop = flow, unrolled, source, flow.loop.origin
        self._chains = [each for each in flow.reductions if each.accesses]
        self._elements = {access.value.origin for each in self._chains for access in each.accesses}
        self._locals: dict[str, str] = {}  # by the text of their elements
        self._written: list[Node] = []  # the short loops that are written out
        self._names = Names(flow.model, source)

    def promotion(self) -> Promotion:
        source, place, accesses = self._source, self._loop.place, [a for each in self._chains for a in each.accesses]
        require(accesses and not any(each.value.context.via for each in accesses))
        require(len({(each.operator, each.first.type.name) for each in self._chains}) == 1)
        require(not source.tokens.directives_in(*source.span(place)))
        require(scope.is_whole(self._flow.model, source, self._loop))
        edits = list(self._edits(self._loop.children[3]))
        require(len(self._locals) == len(self._chains))  # or one element is spelled in two ways
        clauses = simd_clauses.clauses(self._flow, list(self._locals.values()))
        before, kind = preheader.find(self._flow.model, source, self._loop), self._chains[0].first.type.name
        end = editing.rest_of_line(source, preheader.statement_end(source, self._loop))
        if not clauses or not before or not editing.ends_line(source, end) or not re.fullmatch(r"[\w ]+", kind):
            raise NoPlan
        retired = self._retired_counters()
        for name in (each.name for each in retired):
            kept = (each for each in clauses if each != f"private({name})")
            clauses = [editing.without_item(each, "private", name) or each for each in kept]
        removals, unused = unused_variables.remove([each.origin.place for each in retired], place, source)
        lines = *(f"{text} = {name};" for text, name in self._locals.items()), *(f"(void){name};" for name in unused)
        stores = Edit(source.place(end, end), "".join(f"\n{before.margin}{each}" for each in lines))
        loads = before.edits([preheader.Local(kind, name, text, False) for text, name in self._locals.items()])
        return Promotion(tuple(self._locals), tuple(clauses), (*removals, *edits, stores, *loads))

    def _retired_counters(self) -> list[Variable]:
        """Those, declared further up, that only the loops which are written out have named."""
        rest = set(variable_uses.walk([self._loop])).difference(variable_uses.walk(self._written))
        counters = dict.fromkeys(filter(None, map(canonical_loop.counter_of, self._written)))
        outside = (each for each in counters if each.origin.place < self._loop.place)
        return [each for each in outside if all(node.value is not each for node in rest)]

    def _braces(self, statement: Node) -> tuple[list[Edit], str]:
        """What opens and closes a block around it, if it is the bare body of another statement."""
        source = self._source
        if editing.stands_in_block(source, statement.place):
            return [], ""
        require(editing.follows(source, statement.place, b")") and editing.starts_line(source, statement.place))
        require(not editing.follows_macro(source, statement.place))
        header = source.tokens.previous_token(source.span(statement.place)[0])
        opening, closing = preheader.braces_around(source, header, preheader.statement_end(source, statement), True)
        return [opening], closing.text

    def _edits(self, node: Node) -> Iterator[Edit]:
        if node in self._elements:
            yield Edit(node.place, self._local(node, {}))
        elif node.kind is Kind.LOOP and not self._elements.isdisjoint(variable_uses.walk([node])):
            start = self._source.span(node.place)[0]
            opening, closing = self._braces(node)
            end = preheader.statement_end(self._source, node)
            require(not closing or editing.ends_line(self._source, end))
            yield from (*opening, Edit(self._source.place(start, end), self._written_out(node) + closing))
        else:
            yield from (edit for child in node.children for edit in self._edits(child))

    def _written_out(self, loop: Node) -> str:
        header, body, source = canonical_loop.read(loop), loop.children[3], self._source
        if not header or not header.step or loop not in self._unrolled:
            raise NoPlan
        first = canonical_loop.strip_casts(header.start)
        inside, counter = list(variable_uses.walk([body])), header.counter
        require(not self._flow.model.all_builds.variability.macros_in(loop.head))  # another build has other trips
        self._written.append(loop)
        require(first.kind is Kind.INTEGER and first.literal and loop.literal and counter.type.signed)
        require(not any(each.kind in (*_JUMPS, Kind.LOOP) for each in inside))
        require(counter not in variable_uses.changed([body]))
        require(counter not in variable_uses.read_first([self._loop.children[3]]))
        start, end = source.span(body.place)[0], preheader.statement_end(self._source, body)
        require(not source.tokens.comments_in(source.span(loop.place)[0], start))
        is_bare = body.kind is Kind.BLOCK and not any(each.kind is Kind.DECLARE for each in body.children)
        if is_bare:  # with no declarations, the copies need no braces
            start = end - len(source.data[start + 1 : end].lstrip())
            end = start + len(source.data[start : end - 1].rstrip())
        margin, own = margin_at(source, source.span(loop.place)[0]), margin_at(source, start)
        values = (first.value + header.step * each for each in range(self._unrolled[loop]))
        copies = (self._copy(body, start, end, {counter: value}) for value in values)
        return f"\n{margin}".join(each.replace(f"\n{own}", f"\n{margin}") for each in copies)

    def _copy(
        self, node: Node, start: int, end: int, counters: Mapping[Variable, int], whole: Node | None = None
    ) -> str:
        """Some text of a node, with locals for the elements and numbers for the counters."""
        parts, data = list[str](), self._source.data
        for part, text in sorted(self._replacements(node, counters, whole), key=lambda each: each[0].place):
            first, last = self._source.span(part.place)
            require(part.literal and start <= first)
            parts += decode(data[start:first]), text
            start = last
        return re.sub(r" \+ 0(?=\])", "", "".join([*parts, decode(data[start:end])]))

    def _replacements(
        self, node: Node, counters: Mapping[Variable, int], whole: Node | None
    ) -> Iterator[tuple[Node, str]]:
        if node in self._elements and node is not whole:
            yield node, self._local(node, counters)
        elif node.kind is Kind.VARIABLE and node.value in counters:
            value = counters[node.value]
            yield node, f"({value})" if value < 0 else str(value)
        else:
            yield from (each for child in node.children for each in self._replacements(child, counters, whole))

    def _local(self, element: Node, counters: Mapping[Variable, int]) -> str:
        """The element's text must mean the same before the loop and after it."""
        parts = list(variable_uses.walk([element]))
        changing = {*variable_uses.changed([self._loop]), *variable_uses.declared([self._loop])} - counters.keys()
        require(element.literal and all(each.kind in _PURE for each in parts))
        require(changing.isdisjoint(variable_uses.mentioned([element])))
        text = self._copy(element, *self._source.span(element.place), counters, element)
        if text not in self._locals:
            self._locals[text] = self._fresh(text, list(counters.values()))
        return self._locals[text]

    def _fresh(self, element: str, numbers: Sequence[int]) -> str:
        words = re.findall(r"[A-Za-z_]\w*", element.partition("[")[0])
        stem = (words or ["element"])[-1] + ("".join(str(abs(each)) for each in numbers) or "_acc")
        return self._names.fresh(stem)
