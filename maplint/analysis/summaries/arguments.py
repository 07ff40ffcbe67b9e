"""What the known callers of a function pass to it."""

import json
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from maplint.analysis.model import Model
from maplint.analysis.summaries.call_graph import call_sites, some_calls
from maplint.analysis.summaries.program import Program
from maplint.facts import SharedArgument
from maplint.frontend.syntax import Function, Users
from maplint.ir.instructions import Call, Parameter, Symbol
from maplint.lower.lvalues import starting_name
from maplint.results import SummaryKey
from maplint.symbolic import solver
from maplint.symbolic.access import base_of
from maplint.symbolic.algebra import Substitution, leaves
from maplint.symbolic.dependence_query import related_guards, with_leaves
from maplint.symbolic.formula import TRUE, Formula, Shape, all_of, any_of, at_least_zero, is_zero
from maplint.symbolic.linear import Row, System
from maplint.symbolic.polynomial import Atom, Form, Poly, combination

_MAX_CONTEXTS = 16  # of one function; each costs another search for races
_MAX_DEPTH = 3  # callers of callers


class Overlap(NamedTuple):
    """Two arguments point into one object."""

    first: int
    second: int
    offset: int | None  # from the first to the second, in bytes, if it is constant


class CallContext(NamedTuple):
    """One way in which a function is called. Arguments are given by position."""

    caller: str
    arity: int
    constraints: System  # on the arguments, which are its first variables, and on values of the caller
    overlaps: tuple[Overlap, ...]
    thread_counts: tuple[int, ...]  # the arguments that are the number of threads
    from_main: bool  # the known calls lead here from `main`


class KnownCalls(NamedTuple):
    contexts: tuple[CallContext, ...] = ()
    complete: bool = False  # there is no other call in the part of the program that was searched

    def dumps(self) -> str:
        return json.dumps(self)

    @staticmethod
    def loads(text: str) -> "KnownCalls":
        rows, complete = json.loads(text)
        contexts = (
            CallContext(
                caller, count, System.from_json(system), tuple(map(Overlap._make, overlaps)), tuple(threads), main
            )
            for caller, count, system, overlaps, threads, main in rows
        )
        return KnownCalls(tuple(contexts), complete)


def known_calls(program: Program, function: Function, other_files: bool, above: Sequence[str] = ()) -> KnownCalls:
    """The calls in the unit, and those in other files if they are asked for. `above` are the callees on the way."""
    parts = [calls_in_unit(program, function.name, function.users, other_files, above)]
    if not function.internal:
        parts += map(KnownCalls.loads, program.imports.ask(SummaryKey("callers", function.name), other_files))
        parts.append(KnownCalls((), bool(program.imports.ask(SummaryKey("closed", function.name), other_files))))
    count = len(function.body.parameters) if function.body else 0
    contexts = [each for part in parts for each in part.contexts]
    distinct = list({each[1:]: each for each in contexts[::-1] if each.arity == count}.values())[::-1]
    complete = all(part.complete for part in parts) and all(each.arity == count for each in contexts)
    complete &= function.internal or all(each.from_main for each in contexts)  # or else it may be a library's
    return KnownCalls(tuple(distinct[:_MAX_CONTEXTS]), complete and 0 < len(distinct) <= _MAX_CONTEXTS)


def calls_in_unit(
    program: Program, name: str, users: Users, other_files: bool, above: Sequence[str] = ()
) -> KnownCalls:
    sites, complete = call_sites(name, users)
    contexts: list[CallContext] = []
    for caller in dict.fromkeys(site.caller for site in sites):
        model = program.model(caller, keep_call=name)
        if not model:
            complete = False
            continue
        chain = *above, name
        is_last = caller.name in (*chain, "main") or len(chain) == _MAX_DEPTH
        outer = KnownCalls() if is_last else known_calls(program, caller, other_files, chain)
        calls = [each for each in model.effects if isinstance(each, Call) and each.callee.name == name]
        for call in (each for each in calls if not each.context.via):
            found = [_context(model, call, each) for each in (outer.contexts if outer.complete else (None,))]
            own = callee.guesses_at([callee.place]) if (callee := call.callee.function) else ()
            if set(caller.guesses_at([call.origin.place])).difference(own):  # the real call may pass other arguments
                complete, found = False, [each._replace(overlaps=()) for each in found]
            contexts += found
    return KnownCalls(tuple(contexts), complete)


def may_pass_one_object_twice(function: Function) -> bool:
    """A cheap test on the syntax of the calls in the unit."""
    for site in some_calls(function):
        names = [starting_name(each) for each in site.call.children if each.type.element]
        if len(set(names)) < len(names):
            return True
    return False


def _context(model: Model, call: Call, outer: CallContext | None) -> CallContext:
    """`outer` says how the caller was itself called."""
    arguments = [model.evolution.poly(each) for each in call.arguments]
    reached = all_of((premise(model, outer) if outer else TRUE, model.domains.of(call.path, None)))
    guards = related_guards(leaves(arguments), with_leaves(reached.conjuncts()))
    counts = [number for number, each in enumerate(arguments) if is_thread_count(model, each, outer)]
    system = solver.linearize(all_of(guards), arguments) or solver.linearize(TRUE, arguments) or System((), ())
    from_main = outer.from_main if outer else model.function.name == "main"
    return CallContext(
        model.function.name, len(arguments), system, tuple(_overlaps(arguments)), tuple(counts), from_main
    )


def _overlaps(arguments: Sequence[Poly]) -> Iterator[Overlap]:
    for (first, one), (second, other) in combinations(enumerate(arguments), 2):
        if base_of(one) and base_of(one) is base_of(other):
            yield Overlap(first, second, (other - one).number)


def shared_argument(model: Model, context: CallContext, overlap: Overlap) -> SharedArgument:
    names = [each.variable.name for each in parameters(model)]
    return SharedArgument(context.caller, names[overlap.first], names[overlap.second])


def shared_arguments(model: Model) -> list[SharedArgument]:
    contexts = known_calls(model.program, model.parts[0], other_files=not model.function.opencl).contexts
    return [shared_argument(model, context, overlap) for context in contexts for overlap in context.overlaps]


def parameters(model: Model) -> list[Parameter]:
    return [each for each in model.function.values if isinstance(each, Parameter)]


def is_thread_count(model: Model, count: Poly, context: CallContext | None = None) -> bool:
    value = count.atom.value if count.atom else None
    if isinstance(value, Parameter) and context:
        return parameters(model).index(value) in context.thread_counts
    return isinstance(value, Symbol) and value.thread_count


def premise(model: Model, context: CallContext) -> Formula:
    """What a call says of the function's parameters. Values of the caller stay in it only where they must."""
    algebra, own = model.algebra, [model.evolution.poly(each) for each in parameters(model)]

    def variable(number: int) -> Poly:
        return own[number] if number < len(own) else algebra.make(Form.SYMBOL, (context.caller, number))

    def literal(row: Row) -> Formula:
        poly = combination({}, row.constant, ((variable(number), factor) for number, factor in row.terms))
        return is_zero(poly) if row.equation else at_least_zero(poly)

    def formula(system: System) -> Formula:
        return all_of((*map(literal, system.rows), *(any_of(map(formula, each)) for each in system.choices)))

    found = formula(context.constraints)
    while solved := next(_solved(found, own), None):
        found = Substitution(algebra, solved.get).formula(found)
    return found


def _solved(formula: Formula, kept: Sequence[Poly]) -> Iterator[dict[Atom, Poly]]:
    """Each value of the caller that an equation gives in terms of the others."""
    for equation in (each.poly for each in formula.conjuncts() if each.shape is Shape.ZERO):
        for (atom,), factor in equation.terms.items():
            if abs(factor) == 1 and Poly.of(atom) not in kept:
                yield {atom: Poly.of(atom) - equation * factor}
