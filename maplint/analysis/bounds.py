"""The headers of `for` loops in a new order. Where one loop's bounds depend on another's counter, both get new ones.

The bounds are inequalities over the source's own expressions, so that a macro or a variable keeps its name. The inner
counters are eliminated from them one by one (Fourier and Motzkin), and whatever the others imply is dropped.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from maplint.frontend.syntax import Kind, Node, Variable
from maplint.source import Source, decode
from maplint.symbolic import solver
from maplint.symbolic.algebra import Algebra
from maplint.symbolic.formula import all_of, at_least_zero
from maplint.symbolic.poly import Form, Poly, number


@dataclass(frozen=True, slots=True)
class Header:
    node: Node
    counter: Variable
    declares: bool
    start: Node
    operator: str
    limit: Node
    rises_by_one: bool


def _bare(node: Node) -> Node:
    return _bare(node.children[0]) if node.kind is Kind.CAST and node.children[0].place == node.place else node


def _names(node: Node, variable: Variable) -> bool:
    return (
        node.value is variable if node.kind is Kind.VARIABLE else any(_names(each, variable) for each in node.children)
    )


def read(loop: Node) -> Header | None:
    """The parts of `for (i = start; i < limit; i += step)`, if that is its form."""
    first, test, step, _ = loop.children
    first = first.children[0] if first.kind is Kind.BLOCK and len(first.children) == 1 else first
    declares = first.kind is Kind.DECLARE
    assigns = first.kind is Kind.ASSIGN and not first.value and first.children[0].kind is Kind.VARIABLE
    if loop.value.keyword != "for" or not (assigns or (declares and first.children)):
        return None
    counter = first.value if declares else first.children[0].value
    if test.kind is not Kind.BINARY or test.value not in ("<", "<=", ">", ">=", "!="):
        return None
    if step.kind not in (Kind.PREFIX, Kind.POSTFIX, Kind.ASSIGN) or step.children[0].value is not counter:
        return None
    if _bare(test.children[0]).value is not counter or _names(first.children[-1], counter):
        return None
    one = step.kind is not Kind.ASSIGN or (step.children[1].kind is Kind.INTEGER and step.children[1].value == 1)
    return Header(loop, counter, declares, first.children[-1], test.value, test.children[1], one and step.value == "+")


def reorder(headers: Sequence[Header], order: Sequence[int], source: Source) -> list[str] | None:
    moved = [headers[index] for index in order]
    if not any(
        _names(part, later.counter)
        for at, each in enumerate(moved)
        for part in each.node.children[:3]
        for later in moved[at + 1 :]
    ):
        return [source.text(header.node.head) for header in moved]
    plain = all(each.rises_by_one and each.operator in ("<", "<=") for each in headers)
    if not plain or len({each.counter.type.name for each in headers}) > 1:
        return None
    try:
        return _Rewriter(headers, source).headers(moved)
    except (ValueError, solver.TooHard):
        return None


class _Rewriter:
    """Raises ValueError for bounds that it cannot write anew."""

    def __init__(self, headers: Sequence[Header], source: Source) -> None:
        self._source, self._algebra, self._headers = source, Algebra(), headers
        self._written: set[Poly] = set()
        self._facts = []  # each is at least 0
        for header in headers:
            counter, start, limit = (
                self._symbol(header.counter.name),
                self._linear(header.start),
                self._linear(header.limit),
            )
            self._written |= {start, limit}
            self._facts += [counter - start, limit - counter - (header.operator == "<")]

    def _symbol(self, text: str) -> Poly:
        return self._algebra.make(Form.SYMBOL, text)

    def _linear(self, node: Node) -> Poly:
        node = _bare(node)
        text, kind = self._source.text(node.place), self._headers[0].counter.type
        if node.type.signed != kind.signed and node.kind is not Kind.INTEGER:
            raise ValueError(text)
        if node.kind is Kind.INTEGER and text.isdigit():
            return number(node.value)
        if (
            node.kind is Kind.BINARY
            and node.value in ("+", "-")
            and all(each.place != node.place for each in node.children)
        ):
            return self._linear(node.children[0]).plus(self._linear(node.children[1]), 1 if node.value == "+" else -1)
        counts = any(_names(node, header.counter) for header in self._headers)
        if counts and not (node.kind is Kind.VARIABLE and text == node.value.name):
            raise ValueError(text)
        loose = (
            node.kind in (Kind.BINARY, Kind.CONDITIONAL) and not text.isidentifier() and node.value not in ("*", "/")
        )
        return self._symbol(f"({text})" if loose else text)

    def headers(self, moved: Sequence[Header]) -> list[str]:
        facts, levels = self._facts, list[list[Poly]]()
        for header in moved[::-1]:
            (key,) = self._symbol(header.counter.name).terms
            own = [fact for fact in facts if key in fact.terms]
            if any(abs(fact.terms[key]) != 1 for fact in own):
                raise ValueError(header.counter.name)
            joined = [low + high for low in own if low.terms[key] > 0 for high in own if high.terms[key] < 0]
            facts = list(dict.fromkeys([*(fact for fact in facts if key not in fact.terms), *joined]))
            levels.insert(0, own)
        known: list[Poly] = []
        for own in levels:
            for fact in own[::-1]:
                others = [*known, *(each for each in own if each is not fact), -fact - 1]
                if solver.solve(all_of(map(at_least_zero, others))) is None:
                    own.remove(fact)
            known += own
        return [self._header(header, own) for header, own in zip(moved, levels, strict=True)]

    def _header(self, header: Header, facts: list[Poly]) -> str:
        counter = self._symbol(header.counter.name)
        (key,) = counter.terms
        starts = [counter - fact for fact in facts if fact.terms[key] > 0]
        lasts = [counter + fact for fact in facts if fact.terms[key] < 0]
        inclusive = all(last.constant >= 0 for last in lasts)
        start = self._extreme(">", starts)
        limit = self._extreme("<", [last + (not inclusive) for last in lasts])
        test = f"{header.counter.name} {'<=' if inclusive else '<'} {f'({limit})' if len(lasts) > 1 else limit}"
        source = self._source
        (first, last), old_start, old_test = (
            source.span(each) for each in (header.node.head, header.start.place, header.node.children[1].place)
        )
        kept = [
            decode(source.data[a:b])
            for a, b in ((first, old_start[0]), (old_start[1], old_test[0]), (old_test[1], last))
        ]
        if any(piece.count("(") != (index == 0) for index, piece in enumerate(kept[:2])):
            raise ValueError(kept[0])
        return kept[0] + start + kept[1] + test + kept[2]

    def _extreme(self, sign: str, options: list[Poly]) -> str:
        texts = [self._text(option) for option in options]
        if len(texts) not in (1, 2):
            raise ValueError(sign)
        return texts[0] if len(texts) == 1 else f"{texts[0]} {sign} {texts[1]} ? {texts[0]} : {texts[1]}"

    def _text(self, poly: Poly) -> str:
        subtracts = min(poly.constant, *poly.terms.values(), 0) < 0
        if (subtracts and not self._headers[0].counter.type.signed and poly not in self._written) or poly.content > 1:
            raise ValueError("it could wrap")
        terms = sorted((factor < 0, str(monomial[0].data), abs(factor)) for monomial, factor in poly.terms.items())
        parts = [(negative, name if size == 1 else f"{size} * {name}") for negative, name, size in terms]
        parts += [(poly.constant < 0, str(abs(poly.constant)))] if poly.constant or not parts else []
        text = "".join(f" {'-' if negative else '+'} {part}" for negative, part in parts)
        return text[3:] if text[1] == "+" else f"-{text[3:]}"
