"""Splits a loop's range where a subscript wraps, so that each run walks through memory in order.

    for (int i = 0; i < n;) {
        int at = (offset + i) % length;
        int run = length - at;
        int end = run < n - i ? i + run : n;
        for (; i < end; i++, at++)
            out[i] += ring[at];
    }

The iterations keep their order, so no dependence matters. It is done only for a remainder that every iteration takes.
"""

from collections.abc import Iterator
from typing import NamedTuple

from maplint import facts
from maplint.analysis import canonical_loop, variable_uses
from maplint.analysis.canonical_loop import Header
from maplint.analysis.dependence.loop_carried import LoopCarried
from maplint.analysis.model import Model, mention
from maplint.datatypes import Sort, Type
from maplint.findings import Edit
from maplint.frontend.syntax import Kind, Node
from maplint.ir.instructions import Binary
from maplint.ir.nodes import Loop
from maplint.ir.operators import is_integer
from maplint.source import Source
from maplint.symbolic.algebra import Substitution
from maplint.symbolic.polynomial import ZERO, Atom, Form, Poly, bit
from maplint.transform import throughput
from maplint.transform.expressions.text import type_assumptions
from maplint.transform.rewrite import loop_text, scope
from maplint.transform.rewrite.loop_text import LoopText, operand
from maplint.transform.rewrite.statements import NoPlan, require
from maplint.transform.safety import single_loops

_SHORTEST_PERIOD = 32  # a known one that is shorter leaves runs too short for vectors
_MAX_WRAPS = 3
_SIZE = Type(Sort.INTEGER, "unsigned long", 8)
_SET_UP = 12  # cycles for each run, beside its division


class _Wrap(NamedTuple):
    """`dividend % divisor`, or `dividend & mask`."""

    value: Binary
    poly: Poly
    step: int  # of the dividend, in each iteration
    may_be_negative: bool
    is_floored: bool = False  # it is `(dividend % divisor + divisor) % divisor`

    @property
    def node(self) -> Node:
        assert self.value.origin
        return self.value.origin

    def atoms(self, model: Model) -> list[Atom]:
        inner = model.evolution.poly(self.value.left) - model.evolution.poly(self.value.right)
        return [*self.poly.atoms(), *inner.atoms() * self.is_floored]


def advise(flow: LoopCarried, source: Source) -> facts.Restructuring | None:
    model, loop = flow.model, flow.loop
    wraps = _wraps(model, loop)
    header = single_loops.plain_header(model, loop) if 0 < len({each.poly for each in wraps}) <= _MAX_WRAPS else None
    if not header or not single_loops.has_fixed_range(model, loop, header):
        return None
    axis, values = Poly.of(model.evolution.axis(loop)), model.values(loop)
    steps = {atom: axis * each.step for each in wraps for atom in each.atoms(model)}
    steps |= {atom: ZERO for each in _quotients(model, loop, wraps) for atom in model.evolution.poly(each).atoms()}
    runs = Substitution(model.algebra, steps.get)
    tested = [each for each in values if each.loop and each.path.depth > each.loop.body.depth]
    before, after = throughput.straightened(flow, values, tested, runs.poly)
    after += (_SET_UP + model.cpu.cycles["division"]) * len(wraps) / model.frequency.trips(loop)
    if before < throughput.LEAST_GAIN * after:
        return None

    def holds(twin: Model, loops: list[Loop]) -> bool:
        outlines = ([(each.node.place, each.step) for each in found] for found in (wraps, _wraps(twin, loops[0])))
        is_plain = single_loops.plain_header(twin, loops[0]) and single_loops.has_fixed_range(twin, loops[0], header)
        return bool(is_plain) and next(outlines) == next(outlines)

    try:
        writer = _Writer(model, loop, header, LoopText(model, loop.origin, source))
        edits, assumes = writer.edits(wraps), writer.assumes
    except NoPlan:
        edits, assumes = (), []
    trips = model.evolution.trip_count(loop)
    assumes += single_loops.steady_loads(model, loop, [*(each.poly for each in wraps), *filter(None, [trips])])
    assumes += type_assumptions(model, [each.node for each in wraps])
    assumes += single_loops.in_other_builds(model, [loop], holds, "the subscript wraps alike")
    for wrap in wraps:  # with no offset it is as likely to pick one of a few channels, where runs cost more
        if model.evolution.poly(wrap.value.left) == axis and wrap.value.right.constant is None:
            assumes.append(f"`{wrap.node.children[1].text}` is more than 3, or the loop is slower")
    saved = (before - after) * model.frequency.per_run(loop.body)
    parts = tuple(dict.fromkeys(mention(each.value) for each in wraps))
    return facts.Restructuring(parts, before / after, saved, (), edits, tuple(dict.fromkeys(assumes)))


def _wraps(model: Model, loop: Loop) -> list[_Wrap]:
    evolution, moving, found = model.evolution, sum(map(bit, loop.nest())), []
    values = (each for each in model.values(loop) if isinstance(each, Binary) and each.operator in ("%", "&"))
    for value in (each for each in values if each.path is loop.body and is_integer(each.type) and not each.context.via):
        dividend, divisor, node = evolution.poly(value.left), evolution.poly(value.right), value.origin
        inner = (dividend - divisor).atom
        is_floored = bool(inner and inner.form is Form.REMAINDER and inner.args[1] == divisor and value.operator == "%")
        dividend = inner.args[0] if inner and is_floored else dividend
        step, period = dividend.slope(evolution.axis(loop)), divisor.number
        if not node or node.kind is not Kind.BINARY or not step or step.number not in (1, -1):
            continue
        if (dividend - step * Poly.of(evolution.axis(loop))).varies & moving or divisor.varies & moving:
            continue
        if period is not None and (period < _SHORTEST_PERIOD - 1 or (value.operator == "&" and period & period + 1)):
            continue
        may_be_negative = value.type.signed and value.operator == "%" and not is_floored and dividend.bounds()[0] < 0
        found.append(_Wrap(value, evolution.poly(value), step.constant, may_be_negative, is_floored))
    used = {atom for each in model.accesses(loop) for atom in each.address.atoms()}
    return [each for each in found if each.poly.atom in used]


def _quotients(model: Model, loop: Loop, wraps: list[_Wrap]) -> list[Binary]:
    """The divisions that are written like one of the remainders, as `i / width` is. Each is constant in a run."""

    def operands(value: Binary) -> object:
        parts = value.origin.children if value.origin and value.origin.literal else ()
        return value.type.name, [each.text for each in parts], list(map(model.evolution.poly, value.operands))

    known = [operands(each.value) for each in wraps if each.value.operator == "%" and not each.is_floored]
    values = (each for each in model.values(loop) if isinstance(each, Binary) and each.operator == "/")
    written = (each for each in values if each.origin and each.origin.kind is Kind.BINARY and each.origin.literal)
    return [each for each in written if not each.context.via and operands(each) in known]


class _Writer:
    def __init__(self, model: Model, loop: Loop, header: Header, text: LoopText) -> None:
        self._model, self._loop, self._header, self._text, self._source = model, loop, header, text, text.source
        self._taken = text.names()
        self.assumes: list[str] = []

    def edits(self, wraps: list[_Wrap]) -> tuple[Edit, ...]:
        text, header = self._text, self._header
        names, lines, steps = dict[Poly, str](), list[str](), [text.clause(2)]
        end = loop_text.fresh_name("end" if len(header.operator) == 1 else "last", self._taken)
        limit = text.limit_text()
        for wrap in wraps:
            require(wrap.node.literal or wrap.node.children[0].place != wrap.node.children[1].place)
            if wrap.poly not in names:
                names[wrap.poly] = at = loop_text.fresh_name("at", self._taken)
                run, kind = loop_text.fresh_name("run", self._taken), self._spelling(wrap.node.type)
                lines += [
                    f"{self._index_type(wraps, wrap)} {at} = {self._hoisted(wrap.node)};",
                    f"{kind} {run} = {self._run(wrap, at)};",
                ]
                bound = self._end(run, wrap.node.type, end if len(names) > 1 else limit)
                lines.append(f"{text.declaration_type()} {end} = {bound};" if len(names) == 1 else f"{end} = {bound};")
                steps.append(at + ("++" if wrap.step > 0 else "--"))
        replaced = {self._span(each.node): names[each.poly] for each in wraps}
        for value in _quotients(self._model, self._loop, wraps):
            assert value.origin
            if (poly := self._model.evolution.poly(value)) not in names:
                names[poly] = loop_text.fresh_name("quotient", self._taken)
                lines.append(f"{self._spelling(value.type)} {names[poly]} = {self._hoisted(value.origin)};")
            replaced[self._span(value.origin)] = names[poly]
        lines.sort(key=lambda line: line.startswith(f"{end} = "))
        body = text.reduced_body(replaced, alone=True)
        inner = text.header("", f"{header.counter.name} {header.operator} {end}", ", ".join(steps))
        lines += text.around(inner, body, text.braced, remarks=False)
        if self._model.evolution.trip_count(self._loop) and not self._has_natural_end:
            self.assumes.append(f"the loop's length fits in `{header.counter.type.name}`")
        return text.edits(text.around(text.header(text.clause(0), text.clause(1), ""), lines, True), several=False)

    @property
    def _has_natural_end(self) -> bool:
        """Whether the distance from the counter to the limit cannot overflow."""
        low = canonical_loop.strip_casts(self._header.start if self._header.step == 1 else self._header.limit)
        return not self._header.counter.type.signed or (low.kind is Kind.INTEGER and low.value >= 0)

    def _span(self, node: Node) -> tuple[int, int]:
        """With any parentheses that only group it."""
        tokens, (start, end) = self._source.tokens, self._source.span(node.place)
        before, after = tokens.previous_token(start), tokens.next_token(end)
        outside = tokens.code[: tokens.previous_token(before - 1)][-1:]
        is_grouped = tokens.code[before - 1 : before] + tokens.code[after : after + 1] == b"()" and outside in b"+-*[="
        return (before - 1, after + 1) if is_grouped and not tokens.comments_in(before, after) else (start, end)

    def _hoisted(self, node: Node) -> str:
        """The text of an expression at the top of the body, with the body's temporaries spelled out."""
        body, replaced = self._loop.origin.children[3:], {}
        require(
            loop_text.is_pure(self._model, node)
            and all(each.kind is not Kind.CALL for each in variable_uses.walk([node]))
        )
        changed = variable_uses.changed(body)
        for use in (each for each in variable_uses.walk([node]) if each.kind is Kind.VARIABLE):
            if use.value in changed or use.value in variable_uses.declared(body):
                sets = [each for each in self._text.statements if variable_uses.assigned(each) is use.value]
                require(changed.count(use.value) == 1 == len(sets) and use.literal and sets[0].place < use.place)
                value = sets[0].children[-1]
                require(canonical_loop.strip_casts(value).type.name == use.type.name)
                replaced[self._source.span(use.place)] = operand(self._hoisted(value), tight=True)
        span = self._source.span(node.place)
        require(not self._source.tokens.comments_in(*span) and node.place.line == node.place.end_line)
        left = {each.name for each in variable_uses.declared(body)} - {
            each.name for each in variable_uses.mentioned([node])
        }
        require(left.isdisjoint(scope.names_used(self._model, self._source, span)))  # such as a constant of the body
        return loop_text.grouped(node, loop_text.spliced(self._source, span, replaced))

    def _run(self, wrap: _Wrap, at: str) -> str:
        """The iterations before it wraps. A negative remainder is taken one at a time."""
        dividend, divisor = (self._hoisted(canonical_loop.strip_casts(each)) for each in wrap.node.children)
        period = self._model.evolution.poly(wrap.value.right)
        self.assumes += self._assumptions(wrap, dividend, divisor, period)
        ahead = f"{operand(divisor)} - {at}" + " + 1" * (wrap.value.operator == "&")
        odd = [f"{operand(dividend)} < 0"] * wrap.may_be_negative
        is_odd = wrap.value.type.signed and period.bounds()[0] < 0 and (wrap.step > 0 or wrap.is_floored)
        odd += [f"{operand(divisor)} < 0"] * is_odd
        return f"{' || '.join(odd)} ? 1 : " * bool(odd) + (ahead if wrap.step > 0 else f"{at} + 1")

    def _assumptions(self, wrap: _Wrap, dividend: str, divisor: str, period: Poly) -> Iterator[str]:
        if wrap.value.operator == "&" and period.terms:
            yield f"`{divisor}` is one less than a power of 2"
        is_counter = dividend == self._header.counter.name and self._header.counter.type.name == wrap.node.type.name
        divides_range = wrap.value.operator == "&" or (period.number and period.constant.bit_count() == 1)
        may_wrap = not canonical_loop.strip_casts(wrap.node.children[0]).type.signed or self._model.function.wrapping
        if (may_wrap or not wrap.value.type.signed) and not is_counter and not divides_range:
            yield f"`{dividend}` stays within the range of `{wrap.node.type.name}`"

    def _end(self, run: str, kind: Type, limit: str) -> str:
        header, name = self._header, self._header.counter.name
        is_up, is_strict, other = header.step == 1, len(header.operator) == 1, header.limit.type
        left = (
            f"{operand(limit)} - {name}"
            if is_up
            else name
            if limit == "0"
            else f"{name} - {operand(limit, tight=True)}"
        )
        steps = run if kind.name == header.counter.type.name else f"({self._text.declaration_type()}){run}"
        if kind.signed != other.signed:  # both are positive
            is_wider = (kind.size or 0, not kind.signed) > (other.size or 0, not other.signed)
            run, left = (
                (run, f"({self._spelling(kind)})({left})") if is_wider else (f"({self._spelling(other)}){run}", left)
            )
        reached = f"{name} {'+' if is_up else '-'} {steps}" + ("" if is_strict else " - 1" if is_up else " + 1")
        return f"{run} {'<' if is_strict else '<='} {left} ? {reached} : {limit}"

    def _index_type(self, wraps: list[_Wrap], wrap: _Wrap) -> str:
        """gcc does not vectorize a subscript that could wrap at 32 bits, so a mere subscript is made wider."""
        subscripts = {each.children[1] for each in variable_uses.walk([self._loop.origin]) if each.kind is Kind.INDEX}
        is_subscript = all(each.node in subscripts for each in wraps if each.poly == wrap.poly)
        is_widened = is_subscript and not wrap.node.type.signed and wrap.node.type.size == 4
        return self._spelling(_SIZE if is_widened else wrap.node.type)

    def _spelling(self, kind: Type) -> str:
        if kind.name == self._header.counter.type.name:
            return self._text.declaration_type()
        return "size_t" if kind.name == _SIZE.name and "size_t" in self._taken else kind.name
