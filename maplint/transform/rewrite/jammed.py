"""Writes an unrolled and jammed nest. The old one follows it as the remainder, and keeps the comments."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from maplint.analysis import canonical_loop, variable_uses
from maplint.findings import Edit
from maplint.frontend.syntax import Kind, Node
from maplint.ir.nodes import Loop
from maplint.source import Source, decode
from maplint.source.lexer import joined
from maplint.transform.legality import Nest
from maplint.transform.rewrite import declarations, layout, pragmas, register_blocking, scope, unrolled_headers
from maplint.transform.rewrite.copies import Run, Statement, Variables
from maplint.transform.rewrite.layout import Span, UnsupportedLayout
from maplint.transform.rewrite.plan import Level
from maplint.transform.rewrite.printer import Printer, is_rewritable
from maplint.transform.rewrite.register_blocking import Temporary
from maplint.transform.rewrite.renaming import Copy, Renaming
from maplint.transform.rewrite.scope import MIXED_DECLARATIONS, mixes
from maplint.transform.rewrite.statements import NoPlan, require, statements_of
from maplint.transform.safety import arithmetic, hoisted_headers, other_builds, single_loops
from maplint.transform.schedule import Jam

_LONGEST_LINE = 110

Written = tuple[bool, list[str]]  # whether a statement is a declaration, and its lines


def edits(nest: Nest, jam: Jam, variables: Variables, source: Source) -> tuple[tuple[Edit, ...], tuple[str, ...]]:
    """With what they assume beyond the schedule's legality. None where the text cannot be rewritten with certainty."""
    try:
        writer = _Writer(nest, jam, variables, source)
        edit = writer.edit()
    except (NoPlan, UnsupportedLayout):
        return (), ()
    builds = other_builds.assumptions(nest, other_builds.nest_in_all_builds(nest, jam), {}, False)
    rounding = *single_loops.across_copies(jam.band.model, [*jam.copies]), *arithmetic.of_any_order(nest, jam, source)
    return (edit,), tuple(dict.fromkeys((*writer.assumes, *rounding, *builds)))


class _Writer(Printer):
    def __init__(self, nest: Nest, jam: Jam, variables: Variables, source: Source) -> None:
        self.source, self._jam, self._band, self._variables = source, jam, jam.band, variables
        self._top, self._outer = jam.band.loops[0], next(iter(jam.copies))
        self._simd = {loop: pragmas.simd_line(loop, source) for loop in jam.fused if loop.directives}
        require(is_rewritable(source, self._top.origin.place, len(self._top.directives), len(self._simd)))
        require(scope.is_whole(jam.band.model, source, self._top.origin) and pragmas.may_be_repeated(self._top))
        require(sum(each.kind is Kind.PRAGMA for each in variable_uses.walk([self._top.origin])) == len(self._simd))
        require(all(canonical_loop.clauses(loop.origin, source) for loop in variables.bodies))
        require(not self._simd or not jam.growing)
        self._spans: dict[Statement, Span] = {}
        levels = {loop: self._level(loop) for loop in variables.bodies}
        self._layouts = {loop: layout.read_body(source, level) for loop, level in levels.items()}
        super().__init__(source, layout.read_style(source, tuple(levels.values()), list(self._layouts.values())))
        self._headers = {
            loop: unrolled_headers.unroll(jam.band, loop, count, source) for loop, count in jam.copies.items()
        }
        self._renaming = Renaming(jam, variables, source)
        self._temporaries = {
            loop: list(register_blocking.temporaries(jam, loop, variables, source))
            for loop in jam.fused
            if nest.overlaps and not jam.growing and not loop.children and loop not in self._simd
        }
        self.assumes = list(self._early_reads())

    def _level(self, loop: Loop) -> Level:
        source, places = self.source, []
        for item in self._variables.bodies[loop]:
            if isinstance(item, Loop):
                start, end = source.span(item.origin.place)
                places.append(source.place(self._simd[item][0] if item in self._simd else start, end))
                continue
            for statement in item:
                start, end = source.span(statement[0].place)[0], source.span(statement[-1].place)[1]
                after = source.tokens.next_token(end)
                self._spans[statement] = start, after + 1 if source.data.startswith(b";", after) else end
                require(source.data[self._spans[statement][1] - 1] in b";}")
                places.append(source.place(start, end))
        return Level(loop.origin.head, loop.origin.place, tuple(places))

    def _early_reads(self) -> Iterator[str]:
        for loop, temporaries in self._temporaries.items():
            early = [f"`{each.elements[0].text}`" for each in temporaries if each.invariant]
            verb = "accessed" if any(each.stored for each in temporaries) else "read"
            if early and not hoisted_headers.never_empty(self._band, loop):
                counter = self._variables.counters[loop].name
                yield f"{' and '.join(early)} can be {verb} where the `{counter}` loop is empty"

    def edit(self) -> Edit:
        source, top, header = self.source, self._top, self._headers[self._outer]
        start, end = source.span(top.origin.place)[0], self._layouts[top].closing[1]
        above = pragmas.worksharing_lines(self._band, source)
        first = pragmas.first_of_statement(top.origin.place, above, source)
        pragma = decode(source.data[slice(*above)]).splitlines() if above else []

        def statements(margin: int) -> list[str]:
            indent, count = self.style.margin(margin), self._jam.copies[self._outer]
            resumed = [(*source.span(self._outer.origin.head), header.remainder)]
            return [
                *([indent + header.declaration] if header.declaration else []),
                *(pragma if first < start else []),
                *self._shared(top, [{}], margin),
                f"{indent}/* The rest, where fewer than {count} iterations are left. */",
                *pragma,
                *self.moved((start, end), start, margin, resumed),
            ]

        return self.replace(first, end, statements, bool(header.declaration))

    def _shared(self, loop: Loop, copies: Sequence[Copy], margin: int) -> list[str]:
        """A loop that some copies go through together. If it is unrolled itself, it makes more of them."""
        if loop not in self._headers:
            return self._loop(loop, self._header(loop, copies[0]), copies, margin)
        more = [{**copy, loop: offset} for copy in copies for offset in range(self._jam.copies[loop])]
        return self._loop(loop, self._headers[loop].main, more, margin)

    def _header(self, loop: Loop, copy: Copy) -> str:
        return self._renaming.text(loop.origin.children[:3], self.source.span(loop.origin.head), copy, {})

    def _loop(self, loop: Loop, header: str, copies: Sequence[Copy], margin: int) -> list[str]:
        body = list(self._body(loop, copies, margin + self.style.braced))
        if mixes([declares for declares, _ in body]) and self._may_be_c89():
            self.assumes.append(MIXED_DECLARATIONS)
        if len(body) == 1 and not self._layouts[loop].braces and not body[0][1][0].lstrip().startswith(("if", "#")):
            body = list(self._body(loop, copies, margin + self.style.bare))
            return self.loop(header, "", body[0][1], margin, braced=False)
        return self.loop(header, "", [line for _, lines in body for line in lines], margin, braced=True)

    def _may_be_c89(self) -> bool:
        loops = [node for node in variable_uses.walk([self._top.origin]) if node.kind is Kind.LOOP]
        bodies = ([node.kind is Kind.DECLARE for node in statements_of(each)] for each in loops)
        return not any(each.children[0].kind is Kind.DECLARE for each in loops) and not any(map(mixes, bodies))

    def _body(self, loop: Loop, copies: Sequence[Copy], margin: int) -> Iterator[Written]:
        indent, items = self.style.margin(margin), self._variables.bodies[loop]
        for variable in (each for each in self._variables.outside if self._variables.varies[each][-1] is loop):
            names = dict.fromkeys(self._renaming.of_variable(variable, copy) for copy in copies)
            yield True, [indent + declarations.declaration(declarations.type_of(variable, self.source), names)]
        yield from self._loads(loop, copies, margin, invariant=False)
        for at, item in enumerate(items):
            if not isinstance(item, Loop):
                yield from self._run(loop, item, copies, copies[0], margin)
                continue
            yield from self._inner(item, copies, margin)
            if item is self._jam.growing:
                for copy in copies:
                    yield from self._excess(item, copy, margin)
                    for run in items[at + 1 :]:
                        assert not isinstance(run, Loop)
                        yield from self._run(loop, run, [copy], copies[0], margin)
                return

    def _inner(self, loop: Loop, copies: Sequence[Copy], margin: int) -> Iterator[Written]:
        header, style = None if loop is self._outer else self._headers.get(loop), self.style
        if header and header.declaration:
            inner = margin + style.bare
            lines = [*self._shared(loop, copies, inner), *self._loop(loop, header.remainder, copies, inner)]
            yield (
                False,
                [
                    style.margin(margin) + "{",
                    style.margin(inner) + header.declaration,
                    *lines,
                    style.margin(margin) + "}",
                ],
            )
            return
        yield from self._loads(loop, copies, margin, invariant=True)
        pragma = [self._simd_line(loop, copies)] if loop in self._simd else []
        yield False, [*pragma, *self._shared(loop, copies, margin)]
        for each in (each for each in self._temporaries.get(loop, ()) if each.stored):
            for name, element in self._held(each, copies):
                yield False, [f"{self.style.margin(margin)}{element} = {name};"]
        if header:
            yield False, self._loop(loop, header.remainder, copies, margin)

    def _simd_line(self, loop: Loop, copies: Sequence[Copy]) -> str:
        reduced = variable_uses.changed([loop.origin])
        names = {
            each.name: dict.fromkeys(self._renaming.of_variable(each, copy) for copy in copies) for each in reduced
        }
        return pragmas.renamed(self._simd[loop], {name: ", ".join(new) for name, new in names.items()}, self.source)

    def _excess(self, loop: Loop, copy: Copy, margin: int) -> Iterator[Written]:
        """The iterations that a copy has beyond those of the first."""
        if any(copy.values()):
            whole, clauses = (
                unrolled_headers.read(self._band, loop, self.source),
                canonical_loop.clauses(loop.origin, self.source),
            )
            test = self._renaming.text(loop.origin.children[1:2], (clauses[1][0].start, clauses[1][-1].end), copy, {})
            start = f"{whole.limit} + 1" if whole.header.operator == "<=" else joined(clauses[1][2:])
            yield False, self._loop(loop, whole.text(f"{whole.declarator} = {start}", test, whole.step), [copy], margin)

    def _loads(self, loop: Loop, copies: Sequence[Copy], margin: int, invariant: bool) -> Iterator[Written]:
        for each in (each for each in self._temporaries.get(loop, ()) if each.invariant == invariant):
            for name, element in self._held(each, copies):
                kind = each.type if each.stored else f"const {each.type}"
                yield True, [f"{self.style.margin(margin)}{kind} {name} = {element};"]

    def _held(self, temporary: Temporary, copies: Sequence[Copy]) -> list[tuple[str, str]]:
        """Each name, with the element that it stands for."""
        element, span = temporary.elements[:1], self.source.span(temporary.elements[0].place)
        held = {self._name(temporary, copy): self._renaming.text(element, span, copy, {}) for copy in copies[::-1]}
        return sorted(held.items())

    def _name(self, temporary: Temporary, copy: Copy) -> str:
        return self._renaming.name(temporary.elements[0], temporary.stem, temporary.loops, copy)

    def _elements(self, loop: Loop, copy: Copy) -> dict[Node, str]:
        return {node: self._name(each, copy) for each in self._temporaries.get(loop, ()) for node in each.elements}

    def _run(self, loop: Loop, run: Run, copies: Sequence[Copy], first: Copy, margin: int) -> Iterator[Written]:
        """Leading declarations come first, if they may. The block's `first` copy makes the shared ones."""
        leading = list(takewhile(self._is_leading, run))
        rest, update = run[len(leading) :], self._update(loop)
        last = [*self._jam.copies][-1]
        merged = update if len({copy.get(last) for copy in copies}) > 1 else None
        order = [(each, copy) for each in leading for copy in copies]
        order += [] if merged else [(each, copy) for copy in copies for each in rest]
        for statement, copy in order:
            loops = self._variables.along(statement, loop) if statement in self._variables.pure else copy
            if all(copy[each] == first[each] for each in copy if each not in loops):
                span = self._spans[statement]
                changes = self._renaming.changes(statement, span, copy, self._elements(loop, copy))
                yield (
                    statement[0].kind is Kind.DECLARE,
                    list(filter(str.strip, self.moved(span, span[0], margin, changes))),
                )
        for copy in copies:
            if merged and not copy[last]:
                yield (
                    False,
                    self._sum(loop, merged, [{**copy, last: at} for at in range(self._jam.copies[last])], margin),
                )

    def _is_leading(self, statement: Statement) -> bool:
        is_plain = all(node.kind is Kind.DECLARE and not _reads(node) for node in statement)
        return is_plain or statement in self._variables.pure

    def _update(self, loop: Loop) -> register_blocking.Update | None:
        """The one statement of an innermost body, if the copies of the last unrolled loop all update one element."""
        run = self._variables.bodies[loop][0]
        if loop.children or isinstance(run, Loop) or not self._variables.pure.issuperset(run[:-1]):
            return None
        found = register_blocking.update(self._band, run[-1][0], self._spans[run[-1]], self.source)
        return found if found and [*self._jam.copies][-1] not in self._variables.along([found.target], loop) else None

    def _sum(self, loop: Loop, update: register_blocking.Update, copies: Sequence[Copy], margin: int) -> list[str]:
        text = self._renaming.text
        target = text([update.target], self.source.span(update.target.place), copies[0], {})
        terms = [
            update.before + text(update.terms, update.span, copy, self._elements(loop, copy)) + update.after
            for copy in copies
        ]
        terms[-1] += ";"
        start = f"{self.style.margin(margin)}{target} = {target}"
        if margin + len(" ".join([start.lstrip(), *terms])) <= _LONGEST_LINE:
            return [" ".join([start, *terms])]
        return [start, *(self.style.margin(margin + self.style.bare) + term for term in terms)]


def _reads(declaration: Node) -> bool:
    """Whether its initialiser is more than numbers."""
    return any(
        each.kind not in (Kind.INTEGER, Kind.REAL, Kind.CAST, Kind.UNARY)
        for each in variable_uses.walk(declaration.children)
    )
