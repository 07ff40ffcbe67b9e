"""The body of a loop as it reads in the interior of its range: without the tests and the clamps that are decided."""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

from maplint.analysis import canonical_loop, variable_uses
from maplint.analysis.model import Model
from maplint.analysis.naming import counter_of
from maplint.datatypes import Sort
from maplint.facts import Mention
from maplint.frontend.syntax import Kind, Node
from maplint.ir import operators
from maplint.ir.instructions import Assign, Store
from maplint.ir.nodes import Loop, Value
from maplint.source import Source, editing
from maplint.symbolic.formula import FALSE, TRUE
from maplint.symbolic.polynomial import Form, Poly, bit, sum_text
from maplint.transform.interior import Interior
from maplint.transform.rewrite import loop_text
from maplint.transform.rewrite.layout import Span, margin_at, width
from maplint.transform.rewrite.loop_text import is_pure

_LOGICAL = {"&&": False, "||": True}  # the operand that decides each


class Folding:
    def __init__(self, model: Model, loop: Loop, interior: Interior, source: Source) -> None:
        self._model, self._loop, self._interior, self._source = model, loop, interior, source
        self._values: dict[Node, Value] = {
            each.origin: each
            for each in model.values(loop)
            if each.origin and operators.is_integer(each.type) and not each.context.via and not isinstance(each, Assign)
        }
        self._values |= _results(model, loop)
        self._axes = sum(map(bit, interior.loops))
        self._replaced: dict[Span, str] = {}
        self._decided: dict[Node, None] = {}
        self.unwraps_block = False

    @cached_property
    def replaced(self) -> dict[Span, str]:
        """Asking for this is what narrows the interior."""
        body = self._loop.origin.children[3]
        self._visit(body, self._loop.origin)
        return self._replaced

    @property
    def decided(self) -> tuple[Mention, ...]:
        return tuple(dict.fromkeys(Mention(each.place, each.text) for each in self._decided))

    @property
    def has_only_inequalities(self) -> bool:
        return all(each.kind is Kind.BINARY and each.value in ("<", "<=", ">", ">=") for each in self._decided)

    def _visit(self, node: Node, parent: Node) -> None:
        truth = self._truth(node.children[0]) if node.kind is Kind.IF and node.literal else None
        if truth is not None and self._shows_all(node, truth):
            self._branch(node, node.children[2 - truth], parent)
        elif not self._may_fold(node) or not self._is_whole(node, parent) or not self._fold(node, parent):
            for child in node.children[3:] if node.kind is Kind.LOOP else node.children:
                self._visit(child, node)

    def _may_fold(self, node: Node) -> bool:
        """Whether it is a test, or a number that is not affine in the counters. This needs no look at the text."""
        if node.kind is Kind.CONDITIONAL or _is_truth(node):
            return True
        atoms = self._model.evolution.poly(self._values[node]).atoms() if node in self._values else ()
        return any(each.form is not Form.AXIS and each.varies & self._axes for each in atoms)

    def _shows_all(self, branch: Node, truth: bool) -> bool:
        """Whether the statements of the arm that is taken cover all its text."""
        source, (test, then, _) = self._source, branch.children
        middle, end = (loop_text.statement_span(source, each.place)[1] for each in (then, branch))
        start, end = (source.span(test.place)[1], middle) if truth else (middle, end)
        if not (statements := loop_text.statements_of(branch.children[2 - truth])):
            return loop_text.is_bare(source, (start, end))
        first, last = (loop_text.statement_span(source, each.place) for each in (statements[0], statements[-1]))
        return loop_text.is_bare(source, (start, first[0]), (last[1], end))

    def _is_whole(self, node: Node, parent: Node) -> bool:
        """Whether its text stands for it alone, as an argument or a whole use of a macro does."""
        if node.kind > Kind.STATEMENTS or (node.kind is Kind.CAST and not node.value):
            return False
        if node.place.path != self._source.path:
            return False
        if node.literal:
            return True
        places = sorted(each.place for each in parent.children if each.kind is not Kind.EMPTY)
        is_apart = all(one.end <= other.start for one, other in pairwise(places))
        is_implied = parent.kind is Kind.CAST and not parent.value
        return is_apart and (node.place != parent.place or (is_implied and self._stands_alone(parent)))

    def _stands_alone(self, node: Node) -> bool:
        around = (each for each in variable_uses.walk([self._loop.origin]) if node in each.children)
        return node.place != next(around).place

    def _fold(self, node: Node, parent: Node) -> bool:
        if node.kind is Kind.CONDITIONAL and node.literal and len(node.children) == 3:
            truth = self._truth(node.children[0])
            return truth is not None and self._put(node, node.children[2 - truth], parent)
        if node.kind is Kind.BINARY and node.value in _LOGICAL and node.literal:
            truths = list(map(self._truth, node.children))
            rest = [each for each, truth in zip(node.children, truths, strict=True) if truth is None]
            if len(rest) == 1 and _LOGICAL[node.value] not in truths and _is_truth(rest[0]):
                return self._put(node, rest[0], parent)
        if _is_truth(node) and (truth := self._truth(node)) is not None:
            self._replaced[self._source.span(node.place)] = str(int(truth))
            return True
        is_opaque = (
            node.kind is Kind.CALL or not node.literal or (node.kind is Kind.BINARY and node.value in ("%", "&"))
        )
        return is_opaque and node in self._values and is_pure(self._model, node) and self._fold_number(node, parent)

    def _truth(self, node: Node) -> bool | None:
        node = canonical_loop.strip_casts(node)
        if node.kind is Kind.UNARY and node.value == "!":
            truth = self._truth(node.children[0])
            return None if truth is None else not truth
        if node.kind is Kind.BINARY and node.value in _LOGICAL:
            truths, decisive = list(map(self._truth, node.children)), _LOGICAL[node.value]
            return (
                None
                if not is_pure(self._model, node)
                else decisive
                if decisive in truths
                else truths[0]
                if truths[0] == truths[1]
                else None
            )
        value = self._values.get(node)
        if node.kind is Kind.VARIABLE and node.value is canonical_loop.counter_of(self._loop.origin):
            value = counter_of(self._model.evolution, self._loop)
        if (
            not value
            or not is_pure(self._model, node)
            or not (test := self._model.evolution.test(value)).varies & self._axes
        ):
            return self._constant_truth(node, value)
        truth = {TRUE: True, FALSE: False}.get(self._interior.formula(test))
        self._decided |= {} if truth is None else {node: None}
        return truth

    def _constant_truth(self, node: Node, value: Value | None) -> bool | None:
        """Of a test of the counter that holds for the whole range, or for none of it, such as `i + 1 >= 0`."""
        evolution = self._model.evolution
        if (
            not value
            or not is_pure(self._model, node)
            or not any(evolution.poly(e).varies & self._axes for e in value.operands)
        ):
            return None
        return {TRUE: True, FALSE: False}.get(evolution.test(value))

    def _fold_number(self, node: Node, parent: Node) -> bool:
        """Puts a part of a call, a macro or a remainder in its place, or else a sum of counters."""
        poly = self._model.evolution.poly(self._values[node])
        inside = self._interior.poly(poly)
        if inside == poly or _is_truth(node):
            return False
        parts = (each for each in variable_uses.walk(node.children) if each.literal and each.place != node.place)
        for part in parts:
            if part.type.sort is Sort.INTEGER and (own := self._poly(part)) is not None and own == inside:
                self._decided[node] = None
                return self._put(node, part, parent)
        terms = list(self._by_counters(inside, self._values[node]))
        if not terms or terms[0][0]:
            return False
        self._decided[node] = None
        counter = canonical_loop.counter_of(self._loop.origin)
        assert counter
        return self._write(node, sum_text(terms), counter.type.name, len(terms) == 1, parent)

    def _poly(self, node: Node) -> Poly | None:
        value = self._values.get(node)
        if node.kind is Kind.VARIABLE:
            if node.value is canonical_loop.counter_of(self._loop.origin):
                return self._interior.counter
            values = (each for each in self._model.values(self._loop) if isinstance(each, Assign))
            own = [each for each in values if each.variable.origin is node.value.origin]
            is_local = node.value in variable_uses.declared([self._loop.origin])
            value = own[0] if len(own) == 1 == variable_uses.changed([self._loop.origin]).count(node.value) else None
            value = value if is_local else None
        return self._interior.poly(self._model.evolution.poly(value)) if value else None

    def _by_counters(self, poly: Poly, value: Value) -> Iterator[tuple[bool, str]]:
        """Nothing, unless it is a sum of a number and the counters around a value."""
        evolution, terms = self._model.evolution, []
        declared = [each.name for each in variable_uses.declared([self._interior.loops[0].origin])]
        for loop in value.loop.chain()[len(self._interior.loops[0].chain()) - 1 :] if value.loop else ():
            phi = counter_of(evolution, loop)
            if not phi or phi.type.name != value.type.name or declared.count(phi.variable.name) > 1:
                return
            own, axis = evolution.poly(phi), (evolution.axis(loop),)
            if sign := poly.terms.get(axis, 0) * own.terms.get(axis, 0):
                poly -= own * (1 if sign > 0 else -1)
                terms.append((sign < 0, phi.variable.name))
        if not poly.terms:
            yield from [*terms, *[(poly.constant < 0, str(abs(poly.constant)))] * bool(poly)]

    def _put(self, node: Node, part: Node, parent: Node) -> bool:
        bare = canonical_loop.strip_casts(part)
        if not self._is_whole(bare, node) and not bare.literal:
            return False
        self._visit(bare, node)
        span = self._source.span(bare.place)
        text = loop_text.spliced(self._source, span, self._replaced)
        is_tight = bare.literal and bare.kind in (Kind.VARIABLE, Kind.INTEGER, Kind.REAL, Kind.INDEX, Kind.CALL)
        is_promoted = operators.is_narrow(bare.type) and node.type.name == "int"
        is_loose = bare.kind is Kind.ASSIGN or bare.value == ","
        kind = node.type.name if is_promoted or bare.type.sort is Sort.ARRAY else bare.type.name
        return self._write(
            node, f"({text})" if is_loose else text, kind, is_tight and span not in self._replaced, parent
        )

    def _write(self, node: Node, text: str, kind: str, is_tight: bool, parent: Node) -> bool:
        source, (start, end) = self._source, self._source.span(node.place)
        if kind != node.type.name and parent.kind is not Kind.INDEX:
            if node.type.sort not in (Sort.INTEGER, Sort.FLOAT):
                return False
            text, is_tight = f"({node.type.name}){text if is_tight else f'({text})'}", True
        before, after = source.tokens.previous_token(start), source.tokens.next_token(end)
        opens, closes = source.data[before - 1 : before], source.data[after : after + 1]
        is_set_off = opens in b"([,=" and source.data[before - 2 : before] not in (b"==", b"!=", b"<=", b">=")
        # A macro may put its argument beside any operator, and do so in only one of several uses.
        is_set_off = is_set_off and (opens in b"[=" or parent.kind in (Kind.INDEX, Kind.CALL))
        is_set_off = is_set_off and self._replaced.get((start, end), text) == text
        is_operand = node.kind is Kind.CONDITIONAL and node.literal  # what stood for it needs no parentheses either
        is_same = node.kind is Kind.BINARY and node.value in _LOGICAL
        is_free = is_tight or is_operand or is_same or (is_set_off and closes in b")],;")
        self._replaced[start, end] = text if is_free else f"({text})"
        return True

    def _branch(self, node: Node, taken: Node, parent: Node) -> None:
        source = self._source
        self._visit(taken, parent if taken.kind is Kind.IF else node)
        span, statements = loop_text.statement_span(source, node.place), loop_text.statements_of(taken)
        is_body = parent is self._loop.origin
        in_block = is_body or (parent.kind is Kind.BLOCK and editing.stands_in_block(source, node.place))  # no label
        is_alone = is_body or len(parent.children) == 1
        if not statements:
            self._replaced[span] = "" if in_block else "{}"
            return
        declares = any(each.kind is Kind.DECLARE for each in statements)
        inner = statements if in_block and (is_alone or not declares) and taken.literal else [taken]
        self.unwraps_block |= is_body and (len(inner) > 1 or declares)
        first, last = (loop_text.statement_span(source, each.place) for each in (inner[0], inner[-1]))
        lines = loop_text.lines_of(source, (first[0], last[1]), self._replaced, comments=False)
        self._replaced[span] = ("\n" + " " * width(margin_at(source, span[0]))).join(lines)


def _results(model: Model, loop: Loop) -> dict[Node, Value]:
    """What each inlined call returns, if it stores nothing."""
    found, impure = dict[Node, Value](), set[Node]()
    for value in model.values(loop):
        impure.update(value.context.calls if isinstance(value, Store) else ())
        if not value.context.calls:
            for each in value.data_operands:
                found |= {each.context.calls[0]: each} if loop.holds(each) and each.context.calls else {}
    return {call: value for call, value in found.items() if call not in impure and operators.is_integer(value.type)}


def _is_truth(node: Node) -> bool:
    is_test = node.kind is Kind.BINARY and (node.value in operators.COMPARISONS or node.value in _LOGICAL)
    return is_test or (node.kind is Kind.UNARY and node.value == "!")
