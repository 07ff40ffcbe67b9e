"""Splits the inner loop of all pairs at the diagonal, which it skips with `if (j == i) continue;`.

    for (int side = 0; side < 2; side++) {
        const int first = side ? i + 1 : 0, end = side ? n : i;
        for (int j = first; j < end; j++) ...
    }

The iterations keep their order. Their sums are then under no test, so a `reduction` clause can vectorize them.
Two loops would not do: gcc 12 splits the outer one at `0 < i`, and then drops the vector code of the pragma.
"""

from maplint.analysis import canonical_loop, variable_uses
from maplint.analysis.canonical_loop import Header
from maplint.analysis.dependence.loop_carried import LoopCarried
from maplint.analysis.dependence.scalars import tests_on_any
from maplint.analysis.model import Model
from maplint.analysis.naming import counter_of
from maplint.analysis.vectorize import simd_clauses
from maplint.facts import Mention, Restructuring
from maplint.frontend.syntax import Kind, Node
from maplint.ir.nodes import Loop, Value
from maplint.source import Source
from maplint.transform.rewrite import loop_text, scope
from maplint.transform.rewrite.loop_text import LoopText, operand
from maplint.transform.rewrite.statements import NoPlan, require
from maplint.transform.safety import single_loops


def split(flow: LoopCarried, source: Source) -> Restructuring | None:
    """The loop gets its pragma. Where the sums must first move to locals, another fix does that and adds it."""
    model, loop = flow.model, flow.loop
    headers = _over_pairs(model, loop)
    if not headers or not all(simd_clauses.has_instruction(each, flow) for each in model.values(loop)):
        return None
    ways = (each.path for each in model.values(loop) if each.loop is loop and each.path.depth > loop.body.depth)
    if sum(each.loop is loop for each in tests_on_any(ways, loop.body) if not _ends_a_loop(each, loop)) != 1:
        return None
    in_memory = loop.children or any(each.accesses for each in flow.reductions)
    if not (clauses := None if in_memory else simd_clauses.clauses(flow, untested=True)) and not in_memory:
        return None
    try:
        text = LoopText(model, loop.origin, source)
        test, body = _without_test(loop.origin, text, *headers)
        lines = _by_sides(model, text, headers, body, clauses)
    except NoPlan:
        return None

    def holds(twin: Model, loops: list[Loop]) -> bool:
        return bool(_over_pairs(twin, loops[0]))

    assumes = tuple(single_loops.in_other_builds(model, [loop], holds, "both loops have one range"))
    assumes += tuple(single_loops.steady_loads(model, loop, [*filter(None, [model.evolution.trip_count(loop)])]))
    assumes += (scope.C99,) * scope.may_be_c89(model)
    return Restructuring((Mention(test.place, test.text),), 1, 0, (), text.edits(lines, several=False), assumes)


def _by_sides(
    model: Model, text: LoopText, headers: tuple[Header, Header], body: list[str], clauses: list[str] | None
) -> list[str]:
    require(not model.function.c89)
    taken, (row, column) = text.names(), (each.counter.name for each in headers)
    side, first, end = (loop_text.fresh_name(each, taken) for each in ("side", "first", "end"))
    kind, start, limit = text.declaration_type(), operand(text.start_text()), operand(text.limit_text())
    header = text.header(f"{kind} " * text.declares + f"{column} = {first}", f"{column} < {end}", text.clause(2))
    inside = [
        f"const {kind} {first} = {side} ? {row} + 1 : {start}, {end} = {side} ? {limit} : {row};",
        *([f"#pragma omp simd {' '.join(clauses)}"] if clauses else []),
        *text.around(header, body, True),
    ]
    return text.around(text.header(f"int {side} = 0", f"{side} < 2", f"{side}++"), inside, True, remarks=False)


def _ends_a_loop(test: Value, loop: Loop) -> bool:
    return any(way.test is test for each in loop.nest() for way in each.exits)


def _over_pairs(model: Model, loop: Loop) -> tuple[Header, Header] | None:
    """The headers of the loop around it and of itself, if both count up through one range."""
    outer, evolution = loop.parent, model.evolution
    header = outer and outer.keyword == "for" and canonical_loop.read(outer.origin)  # it may have a pragma
    if not outer or not header or not (own := single_loops.plain_header(model, loop)):
        return None
    row, column = counter_of(evolution, outer), counter_of(evolution, loop)
    is_same = (
        (row and column and evolution.poly(row.initial) == evolution.poly(column.initial))
        and evolution.trip_count(outer) == evolution.trip_count(loop)
        and (header.step, header.operator, header.counter.type.name) == (own.step, "<", own.counter.type.name)
        and (own.operator, own.limit.type.name) == ("<", own.counter.type.name)
    )
    is_fixed = header.counter not in variable_uses.changed(outer.origin.children[3:])
    is_fixed = is_fixed and variable_uses.is_plain(header.counter) and single_loops.has_fixed_range(model, loop, own)
    return (header, own) if is_same and is_fixed else None


def _without_test(loop: Node, text: LoopText, row: Header, column: Header) -> tuple[Node, list[str]]:
    """The test, and the lines of the body where the counters differ."""
    guard, source = text.statements[0], text.source
    require(guard.kind is Kind.IF and guard.literal)
    test, then, *otherwise = guard.children
    require(test.kind is Kind.BINARY and test.literal and all(each.kind is Kind.EMPTY for each in otherwise))
    sides = [canonical_loop.strip_casts(each) for each in test.children]
    require({each.value for each in sides if each.kind is Kind.VARIABLE} == {row.counter, column.counter})
    inner, (before, after) = loop_text.statements_of(then), source.span(test.place)
    start = source.span(loop.head)[1]
    if test.value == "==":
        require([each.kind for each in inner] == [Kind.CONTINUE] and len(text.statements) > 1)
        span = loop_text.statement_span(source, guard.place)
        require(loop_text.is_bare(source, (start, before), (after, span[1])))
        comments = (source.text(source.place(*each)) for each in source.tokens.comments_in(*span))
        return test, [*comments, *text.body({span: ""})]
    require(test.value == "!=" and inner and len(text.statements) == 1 and all(each.literal for each in inner))
    first, last = (loop_text.statement_span(source, each.place) for each in (inner[0], inner[-1]))
    require(len(source.tokens.comments_in(first[0], last[1])) == len(source.tokens.comments_in(text.start, text.end)))
    require(loop_text.is_bare(source, (start, before), (after, first[0]), (last[1], text.end)))
    return test, loop_text.lines_of(source, (first[0], last[1]), {})
