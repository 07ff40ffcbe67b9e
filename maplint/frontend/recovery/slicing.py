"""The guesses that a finding rests on: those in the backward slice of its places, and those that may synchronize it.

The slice is taken over the text of the statements, since the IR has folded away the macros and the dead branches.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import accumulate
from typing import TYPE_CHECKING

from maplint import library
from maplint.datatypes import Sort
from maplint.directives import Directive
from maplint.frontend.ast.locations import place_of
from maplint.frontend.lex.clauses import stands_alone
from maplint.frontend.libclang import bindings as clang
from maplint.frontend.libclang.translation_unit import Span
from maplint.frontend.recovery.taint import Guess, Reach, with_prefix
from maplint.frontend.recovery.undeclared_names import CONSTANT
from maplint.frontend.syntax import Kind, Node
from maplint.source import Place, encode
from maplint.traversal import reachable

if TYPE_CHECKING:
    from maplint.frontend.ast.declarations import Declarations, Function

_EXIT = b"return"  # a variable that each `return` and `goto` defines, and that every statement uses
_CHANGING = (Kind.ASSIGN, Kind.PREFIX, Kind.POSTFIX, Kind.ADDRESS)
_DATA_SHARING = ("private", "firstprivate", "lastprivate", "reduction", "linear", "shared")
_LOST_PRAGMA = "a pragma could not be matched with its statement"
_JUMP = frozenset((b"return", b"goto", b"break", b"continue"))


@dataclass(eq=False)
class _Statement:
    """A simple statement, a parameter, a pragma, or the head of an `if`, a `switch` or a loop."""

    span: Span
    nodes: list[Node]  # every node in it
    controls: "tuple[_Statement, ...]"  # the heads and the pragmas around it, outermost first
    scope_end: int  # it runs before whatever follows it up to here
    loop_end: int = 0  # of a loop's head
    directive: Directive | None = None
    jumps: "list[_Statement]" = field(default_factory=list)  # each `break`, `continue` and `case` under a head
    defines: set[bytes] = field(default_factory=set)
    kills: set[bytes] = field(default_factory=set)  # the variables whose earlier values do not matter after it

    @property
    def loops(self) -> "list[_Statement]":
        return [each for each in (*self.controls, self) if each.loop_end]


class Slicer:
    """For one function that has a body."""

    def __init__(self, function: "Function", block: Node, declarations: "Declarations") -> None:
        self._function, self._declarations = function, declarations
        self._span = text, start, end = with_prefix(function.span) if function.kernel else function.span
        self._reached = declarations.pragmas.macros.reached
        self._statements: list[_Statement] = []
        self._reaching = cache(lambda name, use: list(self._find_reaching(name, use)))
        self._has_labels = any(each.kind is Kind.LABEL for each in _walk([block]))
        for cursor in function.outline.function.children:
            if cursor.kind == clang.PARM_DECL:
                span = with_prefix(self._span_of(place_of(declarations.places.outer_span(cursor))), b"(,")
                self._statements.append(_Statement(span, [], (), end, kills={encode(clang.spelling(cursor))}))
        # A kernel's attributes decide its launch.
        head = _Statement(Span(text, start, max(start, text.source.span(function.place)[0])), [], (), end)
        self._statements += [head] * function.kernel
        self._add(block, (head,) * function.kernel, end)
        self._nodes = [node for each in self._statements for node in each.nodes]
        self._variables = _variables(self._nodes).union(*(each.kills for each in self._statements))

    @cached_property
    def guesses(self) -> list[Guess]:
        """Those in its own text."""
        found = [*self._declarations.taint.guesses(self._function.outline, self._span), *self._symbols()]
        found += (Guess(self._span_of(place), _LOST_PRAGMA) for place in self._function.lost_pragmas)
        for statement in self._statements:
            clauses = statement.directive.clauses if statement.directive else ()
            items = (item for clause in clauses if clause.name in _DATA_SHARING for item in clause.items)
            for name in filter(CONSTANT.fullmatch, (*(clause.name for clause in clauses), *items)):
                found += [Guess(statement.span, f"`{name}` is not defined")] * (encode(name) not in self._variables)
        return [each._replace(reach=Reach.CODE) if self._may_be_code(each) else each for each in found]

    def guesses_at(self, places: Sequence[Place], callers: "tuple[Slicer, ...]" = ()) -> list[Guess]:
        """The guesses that could change what happens at some places, in this function or in its callees."""
        if self._function.place in places:
            return [guess for each in self._closure for guess in each.guesses]
        guesses, spans = list(self.guesses), self._spans_of(places)
        for span, callee in self._calls:
            inner = [guess for each in callee._closure for guess in each.guesses]
            if any(each._holds(place) for each in callee._closure for place in places):
                spans.append(span)
                if inner and callee not in (*callers, self):
                    inner = [each for each in inner if each.reach is Reach.CODE]
                    inner += callee.guesses_at(places, (*callers, self))
            guesses += dict.fromkeys(each._replace(span=span) for each in inner)
        given = _Cover(spans)
        seeds = [each for each in self._statements if given.meets(each.span)] if guesses else []
        if not seeds:
            return []
        start, end = self._concurrent_range(seeds)
        between = [each for each in self._statements if start <= each.span.start < end and self._may_synchronize(each)]
        results = self._writers.get(_EXIT, []) if callers else []  # the caller may use one in an address
        whole = self._slice([*seeds, *between, *results], lambda each: [each.span])
        # The type of a value that is only stored does not decide where it goes.
        exact = self._slice(seeds, lambda each: [*filter(_Cover([each.span]).meets, spans)] or [each.span])
        variables = self._names(whole) & self._variables
        code = [each for each in guesses if each.reach is Reach.CODE]
        before = [each for each in code if each.span.start < end]
        is_locked = self._function.kernel and len(before) < len(code)  # what follows may release a lock
        in_exact, in_whole = _Cover(exact), _Cover(whole)
        found = [each for each in guesses if (in_exact if each.reach is Reach.ADDRESS else in_whole).meets(each.span)]
        for each in before:
            if is_locked or start < each.span.end or self._names([each.span]) & (variables | _JUMP):
                found.append(each)
        return found

    def _slice(self, seeds: list[_Statement], parts: Callable[[_Statement], list[Span]]) -> list[Span]:
        """The text that decides whether some statements run, and the values that their `parts` use."""

        def dependences(statement: _Statement) -> Iterator[_Statement]:
            # A pragma reads the variables in its expressions, and not those that it lists.
            names = _variables(statement.nodes) if statement.directive else self._names(parts(statement))
            yield from (*statement.controls, *statement.jumps)
            bases = self._bases(statement, parts(statement))
            for name in sorted({*names, _EXIT} & self._writers.keys()):
                reaching = self._reaching(name, statement)
                yield from (each for each in reaching if name not in bases or name in _rebound(each.nodes) | each.kills)

        return [span for each in reachable(seeds, dependences) for span in parts(each)]

    def _bases(self, statement: _Statement, parts: list[Span]) -> set[bytes]:
        """The arrays whose contents do not matter to some accesses in a statement: only where those go does."""
        accesses = [
            each for each in statement.nodes if parts != [statement.span] and self._span_of(each.place) in parts
        ]
        bases = [each.children[0] for each in accesses if each.kind is Kind.INDEX]
        others = [each for each in _walk(accesses) if not any(each is base for base in bases)]
        return _variables(bases) - _variables(others) if len(accesses) >= len(parts) else set()

    def _find_reaching(self, name: bytes, use: _Statement) -> Iterator[_Statement]:
        """The declarations of a variable, and the definitions that may reach a statement."""
        at, writers = use.span.start, self._writers.get(name, ())
        kills = (each.span.start for each in writers if name in each.kills and each.span.start <= at < each.scope_end)
        first = max(kills, default=0)
        last = max([at, *(loop.loop_end for loop in use.loops if loop.span.start >= first)])
        for each in writers:
            is_declaration = not each.nodes or each.nodes[0].kind is Kind.DECLARE
            if self._has_labels or first <= each.span.start <= last or (is_declaration and each.span.start < at):
                yield each

    @cached_property
    def _writers(self) -> dict[bytes, list[_Statement]]:
        writers: dict[bytes, list[_Statement]] = {}
        for statement in self._statements:
            for name in statement.defines | statement.kills:
                writers.setdefault(name, []).append(statement)
        for node in self._nodes:  # a store through a pointer may change whatever that was set to point to
            if node.kind in (Kind.DECLARE, Kind.ASSIGN) and node.children and node.children[-1].type.element:
                stores = [each for name in _defined([node]) for each in writers[name] if name not in each.kills]
                named = (each for each in _walk(node.children[-1:]) if each.kind is Kind.VARIABLE)
                for name in _variables([each for each in named if each.type.element or each.value.address_taken]):
                    writers[name] = list(dict.fromkeys((*writers.get(name, ()), *stores)))
        return writers

    def _concurrent_range(self, seeds: list[_Statement]) -> tuple[int, int]:
        """The text that may run between the seeds: in a kernel, all of each loop around them."""
        start = min(each.span.start for each in seeds)
        loops = [loop for each in seeds for loop in each.loops if self._function.kernel or start <= loop.span.start]
        ends = (*(each.span.end for each in seeds), *(loop.loop_end for loop in loops))
        return min([start, *(loop.span.start for loop in loops)]), max(ends)

    def _may_synchronize(self, statement: _Statement) -> bool:
        calls = (node.value for node in statement.nodes if node.kind is Kind.CALL)
        known = (callee and library.lookup(callee.name, self._declarations.opencl) for callee in calls)
        is_barrier = statement.directive is not None and stands_alone(statement.directive)
        return is_barrier or any(not each or each.sync or each.scope for each in known)

    def _may_be_code(self, guess: Guess) -> bool:
        """Whether a guess about a value is a whole statement, or is followed by arguments, and so may be any code."""
        text, start, end = guess.span
        around = (each.span for each in self._statements if each.span.start <= start and end <= each.span.end)
        if all(span == guess.span for span in around):
            return True
        return guess.reach is Reach.VALUE and text.code[end - 1 : end] == b")"

    def _symbols(self) -> Iterator[Guess]:
        """A constant in capitals is exact, unless it is a statement, or a missing header may make it a thread's id.

        A name in another case may also be a variable that the host declares, or a mistake.
        """
        limits = [node for each in self._statements if each.loop_end or each.directive for node in each.nodes]
        limits += _walk(node for node in self._nodes if node.kind is Kind.BOUND)
        sizes = {node.value for node in limits if node.kind is Kind.SYMBOL}
        for node in (each for each in self._nodes if each.kind is Kind.SYMBOL):
            guess = Guess(self._span_of(node.place), f"`{node.value}` is not defined", Reach.ADDRESS)
            may_vary = node.value not in sizes and (self._declarations.taint.absent or self._may_be_code(guess))
            if may_vary or not CONSTANT.fullmatch(node.value):
                yield guess

    @cached_property
    def _calls(self) -> "list[tuple[Span, Slicer]]":
        calls = (node for node in self._nodes if node.kind is Kind.CALL and node.value and not node.value.system)
        return [(self._span_of(node.place), node.value.slicer) for node in calls if node.value.body]

    @cached_property
    def _closure(self) -> "list[Slicer]":
        """This function, and all that a call of it may run."""
        return list(reachable([self], lambda each: (callee for _, callee in each._calls)))

    def _spans_of(self, places: Sequence[Place]) -> list[Span]:
        """Of those in this function."""
        return [self._span_of(self._targets.get(place, place)) for place in places if self._holds(place)]

    @cached_property
    def _targets(self) -> dict[Place, Place]:
        """An assignment, or an atomic update, stands for its target."""
        targets = {node.place: node.children[0].place for node in self._nodes if node.kind is Kind.ASSIGN}
        for node in self._nodes:
            if node.kind is Kind.CALL and node.value and node.value.system:
                pointers = [each for each in node.children if each.type.sort is Sort.POINTER]
                if len(pointers) == 1 and pointers[0].kind is Kind.ADDRESS and self._is_atomic(node):
                    targets[node.place] = pointers[0].children[0].place
        return targets

    def _is_atomic(self, call: Node) -> bool:
        known = library.lookup(call.value.name, self._declarations.opencl)
        return bool(known and known.operation == "atomic")

    def _holds(self, place: Place) -> bool:
        text, start, end = self._span
        return place.path == text.path and start <= text.source.offset(place.line, place.column) < end

    def _names(self, spans: Iterable[Span]) -> set[bytes]:
        return self._reached(b" ".join(text.code[start:end] for text, start, end in spans))

    def _span_of(self, place: Place) -> Span:
        """Text that is included from another file counts as the whole function."""
        return Span(self._span.text, *self._span.text.source.span(place)) if self._holds(place) else self._span

    def _add(self, node: Node, controls: tuple[_Statement, ...], scope_end: int) -> None:
        if node.kind in (Kind.BLOCK, Kind.EMPTY, Kind.LABEL):
            for child in node.children:
                self._add(child, controls, scope_end)
            return
        _, start, end = span = with_prefix(self._span_of(node.place))
        own, arms = [node], list[Node]()
        if node.kind in (Kind.IF, Kind.SWITCH, Kind.LOOP):
            count = 3 if node.kind is Kind.LOOP else 1
            own, arms = list(node.children[:count]), list(node.children[count:])
            is_do = node.kind is Kind.LOOP and node.value.keyword == "do"
            span = span if is_do else span._replace(end=max(start, self._span_of(node.head).end))
        elif node.kind is Kind.PRAGMA:
            own, arms = [each.expression for each in node.value.clauses if each.expression], list(node.children)
            span = self._span_of(node.value.place)
        statement = _Statement(span, list(_walk(own)), controls, scope_end, end * (node.kind is Kind.LOOP))
        statement.defines = {*_defined(statement.nodes), *[_EXIT] * (node.kind in (Kind.RETURN, Kind.GOTO))}
        statement.kills = set(_killed(own[0])) if own else set()
        statement.directive = node.value if node.kind is Kind.PRAGMA else None
        self._statements.append(statement)
        if node.kind in (Kind.BREAK, Kind.CONTINUE, Kind.CASE):
            for control in controls[max((at for at, each in enumerate(controls) if each.loop_end), default=0) :]:
                control.jumps.append(statement)
        for arm in arms:
            is_sure = node.kind in (Kind.IF, Kind.LOOP, Kind.PRAGMA)  # a `case` may enter after any statement
            self._add(arm, (*controls, statement), self._span_of(arm.place).end * is_sure)


class _Cover:
    """The text of some spans."""

    def __init__(self, spans: Iterable[Span]) -> None:
        ranges = sorted(span[1:] for span in spans)
        self._starts, self._furthest = [start for start, _ in ranges], [0, *accumulate((end for _, end in ranges), max)]

    def meets(self, span: Span) -> bool:
        return span.start < self._furthest[bisect_left(self._starts, span.end)]


def _walk(roots: Iterable[Node]) -> list[Node]:
    nodes = list(roots)
    for node in nodes:
        nodes += node.children
    return nodes


def _variables(nodes: list[Node]) -> set[bytes]:
    return {encode(node.value.name) for node in nodes if node.kind is Kind.VARIABLE}


def _defined(nodes: list[Node]) -> Iterator[bytes]:
    """The variables that some nodes may change, or through which they may store."""
    for node in nodes:
        if node.kind is Kind.DECLARE:
            yield encode(node.value.name)
        is_call = node.kind in (Kind.CALL, Kind.EFFECT)
        for target in node.children if is_call else node.children[: node.kind in _CHANGING]:
            if not is_call or target.type.element or node.kind is Kind.EFFECT:
                while target.children:
                    target = next((each for each in target.children if each.type.element), target.children[0])
                yield from [encode(target.value.name)] if target.kind is Kind.VARIABLE else ()


def _rebound(nodes: list[Node]) -> set[bytes]:
    """The variables that some nodes may change themselves, rather than what those point to."""
    declared = {encode(node.value.name) for node in nodes if node.kind is Kind.DECLARE}
    return declared | _variables([node.children[0] for node in nodes if node.kind in _CHANGING])


def _killed(node: Node) -> Iterator[bytes]:
    if node.kind is Kind.DECLARE:
        yield encode(node.value.name)
    elif node.kind is Kind.ASSIGN and not node.value and (target := node.children[0]).kind is Kind.VARIABLE:
        yield from {encode(target.value.name)} - _variables(_walk(node.children[1:]))
