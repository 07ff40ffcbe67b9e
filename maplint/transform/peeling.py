"""Peels the edges off a loop's range, so that the rest has no test of the counter."""

from collections.abc import Iterator
from functools import cached_property
from itertools import combinations, product

from maplint import facts
from maplint.analysis import canonical_loop, variable_uses
from maplint.analysis.canonical_loop import Header
from maplint.analysis.dependence.loop_carried import LoopCarried
from maplint.analysis.model import Model
from maplint.findings import Edit
from maplint.frontend.syntax import Kind
from maplint.ir.instructions import Assign, Load, Parameter, Store, VariablePhi
from maplint.ir.nodes import Loop
from maplint.source import Source
from maplint.symbolic.formula import FALSE
from maplint.symbolic.polynomial import ZERO, Poly, bit, sum_text
from maplint.transform import inner_rows, throughput
from maplint.transform.interior import LOW, Interior, InteriorOfRows
from maplint.transform.rewrite import loop_text
from maplint.transform.rewrite.folding import Folding
from maplint.transform.rewrite.loop_text import LoopText, operand
from maplint.transform.rewrite.statements import NoPlan, require
from maplint.transform.safety import single_loops

_LONGEST_BODY = 60  # lines, which are written up to three times
_SMALLEST_INTERIOR = 4  # as a multiple of the margins
_Terms = list[tuple[bool, str]]  # whether each is subtracted, and its text


def advise(flow: LoopCarried, source: Source) -> facts.Restructuring | None:
    model, loop = flow.model, flow.loop
    header = single_loops.plain_header(model, loop)
    if not header or not (peeling := _Peeling(model, loop, header, source)).is_possible or peeling.is_left_to_compiler:
        return None
    interior, values = peeling.interior, model.values(loop)
    live = [each for each in values if interior.condition(each) is not FALSE]
    addresses = (model.access(each).address for each in live if isinstance(each, (Load, Store)))
    if any(interior.poly(each).slope(model.evolution.axis(loop)) is None for each in addresses):
        return None  # a gather costs more than any test
    tested = [each for each in live if interior.condition(each).varies & bit(loop)]
    before, after = throughput.straightened(flow, live, tested, interior.poly)
    trips, edges = model.frequency.trips(loop), sum(each.number or 0 for each in peeling.margins)
    after += (before - after) * (edges + 1) / trips
    if before < throughput.LEAST_GAIN * after or trips < _SMALLEST_INTERIOR * edges:
        return None

    def holds(twin: Model, loops: list[Loop]) -> bool:
        other = _Peeling(twin, loops[0], header, source) if single_loops.plain_header(twin, loops[0]) else None
        return bool(other and other.is_possible and other.outline == peeling.outline)

    edits, assumes = peeling.edits()
    assumes += tuple(single_loops.steady_loads(model, loop, peeling.bounds))
    freed = {each for each in live if each.loop and each.path.depth > each.loop.body.depth}.difference(tested)
    assumes += tuple(single_loops.across_tests(live, freed))
    assumes += tuple(single_loops.in_other_builds(model, [loop], holds, "the edges are the same"))
    saved = (before - after) * model.frequency.per_run(loop.body)
    return facts.Restructuring(peeling.folding.decided, before / after, saved, (), edits, assumes)


class _Peeling:
    def __init__(self, model: Model, loop: Loop, header: Header, source: Source) -> None:
        self._model, self._loop, self._header, self._source = model, loop, header, source
        rows = inner_rows.around(model, loop, source)
        self.interior = (
            InteriorOfRows(model, loop, header, self._is_named, rows.interior)
            if rows
            else Interior(model, loop, header, self._is_named)
        )
        self.folding = Folding(model, loop, self.interior, source)
        # The text needs no wider ones than these, whatever is asked of the interior later.
        self.margins = list(self.interior.margins) if self.folding.replaced else []
        self._row_test = rows.test() if rows else ""
        interiors = [self.interior, *([rows.interior] if rows else [])]
        self.bounds = [poly for each in interiors for poly in (*each.ends, *each.margins)]

    @property
    def is_possible(self) -> bool:
        interior, model = self.interior, self._model
        if not any(self.margins) or self._tests_in_callee:
            return False
        # A margin that is no number is the shift of a subscript. Any other bound may be far from both ends.
        axis, polys = model.evolution.axis(self._loop), (each.address for each in model.accesses(self._loop))
        shifts = {term for each in map(interior.poly, polys) if (axis,) in each.terms for term in each.terms}
        is_shift = all(shifts >= each.terms.keys() for each in self.margins)
        return is_shift and single_loops.has_fixed_range(model, self._loop, self._header)

    @property
    def _tests_in_callee(self) -> bool:
        """Whether a call that stays has a test for an edge of its own."""
        evolution, span = self._model.evolution, self._source.span
        for value in self._model.values(self._loop):
            if value.context.calls and evolution.poly(value) != self.interior.poly(evolution.poly(value)):
                first, last = span(value.context.calls[0].place)
                if not any(start <= first and last <= end for start, end in self.folding.replaced):
                    return True
        return False

    @property
    def is_left_to_compiler(self) -> bool:
        """gcc splits a loop at one inequality, and clang masks what that guards."""
        head, tail = self.margins[:: self._header.step]
        is_guard = self.folding.has_only_inequalities and throughput.walks_regularly(self._model, self._loop)
        return not head and not tail.terms and is_guard

    @property
    def outline(self) -> object:
        return self.folding.replaced, [self._terms(each) for each in self.margins], self._row_test

    @cached_property
    def _variables(self) -> dict[str, Poly]:
        """Those of the counter's type that the loop reads and does not change."""
        model, loop, origin = self._model, self._loop, self._loop.origin
        fixed = variable_uses.mentioned([origin]) - {
            *variable_uses.changed([origin]),
            *variable_uses.declared([origin]),
        }
        alike = {each.origin for each in fixed if each.type.name == self._header.counter.type.name}
        operands = (each for value in model.values(loop) for each in value.data_operands if not loop.holds(each))
        named = (each for each in operands if isinstance(each, (Assign, Parameter, VariablePhi)))
        return {each.variable.name: model.evolution.poly(each) for each in named if each.variable.origin in alike}

    def _is_named(self, margin: Poly) -> bool:
        header = self._header
        is_usual = header.step == 1 and header.start.kind is Kind.INTEGER and header.start.value >= 0
        is_signed = header.counter.type.signed and header.limit.type.name == header.counter.type.name
        return is_usual and is_signed and self._terms(margin) is not None

    def _terms(self, poly: Poly) -> _Terms | None:
        """As a sum of at most two variables and a number."""
        names = sorted(self._variables) if poly.terms else []
        for chosen in (each for count in range(3) for each in combinations(names, count)):
            for signs in product((1, -1), repeat=len(chosen)):
                parts = list(zip(signs, chosen, strict=True))
                rest = poly - sum((self._variables[name] * sign for sign, name in parts), ZERO)
                if not rest.terms:
                    number = [(rest.constant < 0, str(abs(rest.constant)))] * bool(rest)
                    return sorted([*((sign < 0, name) for sign, name in parts), *number], key=lambda each: each[0])
        return None

    def edits(self) -> tuple[tuple[Edit, ...], tuple[str, ...]]:
        """With what they assume."""
        try:
            return self._edits(LoopText(self._model, self._loop.origin, self._source))
        except NoPlan:
            return (), ()

    def _edits(self, text: LoopText) -> tuple[tuple[Edit, ...], tuple[str, ...]]:
        header, (head, tail) = self._header, self.margins[:: self._header.step]
        require(text.may_be_repeated and len(text.body({})) <= _LONGEST_BODY)
        first, test, step = map(text.clause, range(3))
        is_set_first = text.declares or bool(self._row_test and not head)
        lines, assumes = [f"{first};"] * is_set_first, list[str]()
        inner_test = self._inner_test(text, tail, lines, assumes) if tail else test
        tests = (
            [f"{test} && {self._head_test(text, head, assumes)}"] * bool(head)
            + [inner_test]
            + [test] * bool(tail or self._row_test)
        )
        inner = text.reduced_body(self.folding.replaced, alone=False)
        require(inner)
        for at, each in enumerate(tests):
            start = "" if is_set_first or at else first
            is_inner, has_comments = at == bool(head), at == (not head)
            body = inner if is_inner else text.body({}, comments=has_comments)
            is_braced = text.braced or (is_inner and self.folding.unwraps_block)
            written = text.around(text.header(start, each, step), body, is_braced, remarks=has_comments)
            is_guarded = is_inner and self._row_test  # the last loop then takes the rest of a row at the edge
            lines += text.around(f"if ({self._row_test})", written, True, remarks=False) if is_guarded else written
        names = [header.counter.name] * text.declares + [f"{header.counter.name}_end"] * bool(tail.terms)
        is_scoped = any(map(text.is_named_nearby, names)) or bool(tail.terms and not text.declares)
        return text.edits(lines, several=True, scoped=is_scoped), tuple(assumes)

    def _head_test(self, text: LoopText, margin: Poly, assumes: list[str]) -> str:
        header, name = self._header, self._header.counter.name
        if margin.terms:
            terms = self._terms(margin + self.interior.ends[LOW]) or []
            added = [each for is_subtracted, each in terms if is_subtracted]
            test = f"{' + '.join([name, *added])} < {' + '.join(e for minus, e in terms if not minus) or 0}"
            assumes += [f"nothing overflows in `{test}`"] * (len(terms) > 1)
            return test
        start, count = text.start_text(), margin.constant
        if (number := loop_text.decimal(start)) is not None:
            return f"{name} {header.operator[0]} {number + count * (header.step or 0)}"
        if count == 1:
            return f"{name} == {operand(start)}"
        return (
            f"{name} - {operand(start, tight=True)} < {count}"
            if header.step == 1
            else f"{operand(start)} - {name} < {count}"
        )

    def _inner_test(self, text: LoopText, margin: Poly, lines: list[str], assumes: list[str]) -> str:
        """It may add a declaration to the `lines`."""
        header, name, limit = self._header, self._header.counter.name, text.limit_text()
        if margin.terms:
            terms = self._terms(margin) or []
            end = loop_text.fresh_name(f"{name}_end", text.names())
            less = sum_text([(False, operand(limit)), *((not minus, each) for minus, each in terms)])
            is_wide = f"{terms[0][1]} < 0" if terms[0][0] and len(terms) == 1 else f"{sum_text(terms)} > 0"
            lines.append(f"{text.declaration_type()} {end} = {is_wide} && {operand(limit)} >= 0 ? {less} : {limit};")
            assumes += [f"nothing overflows in `{less}`"] * (len(terms) > 1)
            return f"{name} {header.operator} {end}"
        count, bound = margin.constant, canonical_loop.strip_casts(header.limit)
        if (number := loop_text.decimal(limit)) is not None:
            return f"{name} {header.operator} {number - count * (header.step or 0)}"
        if header.step != 1:
            assumes += self._overflow(f"{operand(limit)} + {count}", self.interior.ends[LOW])
            return f"{name} {header.operator} {operand(limit)} + {count}"
        if bound.kind is Kind.INTEGER and header.limit.type.signed:
            return f"{name} {header.operator} {operand(limit)} - {count}"
        assumes += self._overflow(f"{name} + {count}", self.interior.ends[LOW])
        return f"{name} + {count} {header.operator} {limit}"

    @staticmethod
    def _overflow(text: str, low: Poly) -> Iterator[str]:
        """A sum just above the low end of the range is computed even where the loop is empty."""
        if low.terms:
            yield f"`{text}` does not overflow"
