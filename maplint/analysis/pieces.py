"""Deals the statements of a nest out to the nests that will take its place.

An accumulator gives way to its element. A temporary is worked out again in each nest that needs it.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from maplint.analysis import usage
from maplint.analysis.accumulators import Accumulator
from maplint.analysis.nest import Nest
from maplint.facts import Piece
from maplint.frontend.syntax import Kind, Node, Variable
from maplint.ir.nodes import Op, Value
from maplint.source import Place, Source

_COMMA = re.compile(rb"\s*,\s*")
_SPECIFIERS = re.compile(r"[\w\s]+?(?=\s*\*|\s+\w+\s*[=,\[])")


class NoPlan(Exception):
    """The text cannot be rewritten with certainty."""


def require(condition: object) -> None:
    if not condition:
        raise NoPlan


class Pieces:
    def __init__(self, nest: Nest, counters: Sequence[Variable], order: Sequence[int], source: Source) -> None:
        self._band, self._counters, self._source = nest.band, counters, source
        loops: list[Node] = [loop.origin for loop in nest.band.loops]
        self._root, self._bodies = loops[0], [_statements(loop) for loop in loops]
        require(all(inner in body for body, inner in zip(self._bodies, loops[1:], strict=False)))
        # The statements around the inner loops, with their levels.
        self._outer = {node: at for at, body in enumerate(self._bodies[:-1]) for node in body if node not in loops}
        self._places = {node: node.place for body in self._bodies for node in body}
        self._replaced: dict[Place, str] = {}
        self._elements: dict[Node, Node] = {}  # for each mention of an accumulator
        self._dropped: set[Node] = set()
        self._repeated: set[Node] = set()
        self._totals = {variable.origin for variable in nest.totals}
        self._changed = usage.changed([self._root])

        for body in self._bodies[:-1]:
            self._part_declarations(body)
        for accumulator in nest.accumulators:
            self._replace(accumulator)
        hoisted = [node for node in self._outer if node.kind is Kind.DECLARE and node.value in counters]
        require(not any(node.children for node in hoisted))
        self._dropped.update(hoisted)

        cuts = [body.index(inner) for body, inner in zip(self._bodies, loops[1:], strict=False)]
        before = [(at, self._bodies[at][:cut]) for at, cut in enumerate(cuts)]
        after = [(at, self._bodies[at][cut + 1 :]) for at, cut in enumerate(cuts)][::-1]
        for level, statements in (*before, (len(cuts), self._bodies[-1]), *after):
            self._repeated |= self._needs(level, statements)
        self._check_names()

        self.declarations = tuple(self._places[node] for node in hoisted)
        self.before, self.after = (
            tuple(filter(None, (self._side(*each) for each in side))) for side in (before, after)
        )
        self.main = self._piece(order, self._bodies[-1], self.statements(len(cuts)))
        self.replaced = tuple(self._replaced.items())
        self.retired = tuple(each.variable.origin.place for each in nest.accumulators if self._retires(each))

    def statements(self, level: int) -> tuple[Place, ...]:
        """The innermost body counts as one statement, for it moves whole."""
        places = [self._places[node] for node in self._bodies[level]]
        if level + 1 < len(self._bodies):
            return tuple(places)
        return (places[0]._replace(end_line=places[-1].end_line, end_column=places[-1].end_column),)

    def is_moved(self, variable: Variable) -> bool:
        """Whether the nests will assign a variable at other times than now, or not at all."""
        return variable in usage.mentioned(self._elements) or variable in usage.changed(self._repeated)

    def _part_declarations(self, body: list[Node]) -> None:
        """Makes a statement of each declarator in `int a = 1, b = 2;`, and sees that no others share their text."""
        source, first = self._source, body[0]
        for earlier, node in pairwise(body):
            (start, end), finished = source.span(node.place), source.span(earlier.place)[1]
            comma = _COMMA.match(source.data, finished) if node.kind is earlier.kind is Kind.DECLARE else None
            if not comma:
                require(finished <= start)
                first = node
            elif specifiers := _SPECIFIERS.match(source.text(first.place) + ","):
                self._places[node] = source.place(comma.end(), end)
                self._replaced[source.place(comma.end(), comma.end())] = specifiers[0] + " "
            else:
                raise NoPlan

    def _replace(self, accumulator: Accumulator) -> None:
        body, home = self._bodies[accumulator.depth], accumulator.home
        if not home:
            raise NoPlan
        first, stored, last = (
            self._holder(value.context.statement, body) for value in (accumulator.first, home.store.value, home.last)
        )
        variable, element = usage.assigned(first), home.store.value.origin
        if not variable or variable.origin is not accumulator.variable.origin:
            raise NoPlan
        start, middle, end = body.index(first), body.index(stored), body.index(last) + 1
        require(variable not in usage.read_first([first]) | usage.read_first(body[end:]))
        require(variable not in usage.changed(body[middle:end]))
        require(first.kind is not Kind.DECLARE or variable not in usage.mentioned(body[end:]))
        require(usage.mentioned([element]).isdisjoint([variable, *self._counters[accumulator.depth + 1 :]]))
        text = self._element_text(element, stored)
        self._rename(variable, body[start:end], element, text)
        copies = [(first, "".join(text.split())), (stored, variable.name)]
        self._dropped.update(node for node, old in copies if "".join(node.children[-1].text.split()) == old)

    def _element_text(self, element: Node, stored: Node) -> str:
        """That of `element = ...`, if it can be written any number of times to the same effect."""
        source, (start, end) = self._source, self._source.span(element.place)
        require(stored.kind is Kind.ASSIGN and stored.children[0] is element and not usage.changed([element]))
        require(source.span(stored.place)[0] == start and source.data[end:].lstrip().startswith(b"="))
        require(not any(each.op is Op.STORE and each.context.via for each in self._effects(stored)))
        return source.text(element.place)

    def _rename(self, variable: Variable, statements: list[Node], element: Node, text: str) -> None:
        source, operand = self._source, f"({text})" if element.kind is Kind.DEREFERENCE else text
        targets = {node.children[0] for node in usage.walk(statements) if node.kind is Kind.ASSIGN}
        for node in (node for node in usage.walk(statements) if node.value is variable):
            name = variable.origin.place if node.kind is Kind.DECLARE else node.place
            require(source.text(name) == variable.name)
            self._elements[node] = element
            if node.kind is Kind.DECLARE:  # its type goes too
                require(node.children[0].kind is not Kind.LIST)
                start = source.span(self._places[node])[0]
                self._replaced.pop(source.place(start, start), None)
                self._replaced[source.place(start, source.span(name)[1])] = text
            else:
                self._replaced[name] = text if node in targets else operand

    def _effects(self, statement: Node) -> list[Value]:
        effects = self._band.model.effects_in(self._band.top.loop)
        return [each for each in effects if each.context.statement is statement]

    @staticmethod
    def _holder(statement: object, body: list[Node]) -> Node:
        for node in body:
            if any(each is statement for each in usage.walk([node])):
                return node
        raise NoPlan

    def _retires(self, accumulator: Accumulator) -> bool:
        """Whether it is a local from further up, of which the nest has no mention left."""
        variable = accumulator.variable
        named = (node for node in usage.walk([self._root]) if node.kind in (Kind.VARIABLE, Kind.DECLARE))
        mentions = [node for node in named if node.value.origin is variable.origin]
        gone = all(node.kind is Kind.VARIABLE and node in self._elements for node in mentions)
        return gone and not variable.parameter and variable.origin.place.path == self._source.path

    def _reads(self, statements: Sequence[Node]) -> set[Variable]:
        """The variables that some statements take from elsewhere, once accumulators have given way."""
        mentions = [node for node in usage.walk(statements) if node in self._elements]
        elements = (self._elements[node] for node in mentions)
        return usage.read_first(statements) - usage.mentioned(mentions) | usage.mentioned(elements)

    def _needs(self, level: int, statements: Sequence[Node]) -> set[Node]:
        """The statements elsewhere that declare or work out the variables of these."""
        own = [node for node in statements if node not in self._dropped]
        needed = {
            self._definition(variable, level)
            for variable in self._reads(own) - set(self._counters[: level + 1])
            if variable in self._changed and usage.is_plain(variable) and variable.origin not in self._totals
        }
        elements = (self._elements[node] for node in usage.walk(own) if node in self._elements)
        names = usage.mentioned(elements) | {
            node.value for node in usage.walk(own) if node.kind is Kind.VARIABLE and node not in self._elements
        }
        needed |= {
            node for node in self._outer if node.kind is Kind.DECLARE and node.value in names and node not in own
        }
        needed -= self._dropped
        for node in list(needed):
            require(self._can_repeat(node))
            needed |= self._needs(self._outer[node], [node])
        return needed

    def _definition(self, variable: Variable, level: int) -> Node:
        found = [node for node, at in self._outer.items() if at <= level and usage.assigned(node) is variable]
        require(found and self._changed.count(variable) == 1 and variable not in usage.read_first(found))
        return found[0]

    def _can_repeat(self, node: Node) -> bool:
        model, variable = self._band.model, usage.assigned(node) or node.value
        return (
            usage.is_plain(variable)
            and not variable.type.restrict
            and set(usage.changed([node])) <= {variable}
            and not any(each in self._elements or each.kind is Kind.STATEMENTS for each in usage.walk([node]))
            and all(each.op is Op.LOAD and self._band.is_constant(model.access(each)) for each in self._effects(node))
        )

    def _check_names(self) -> None:
        """No name may come to mean another variable than it does now."""
        inside = usage.declared([self._root])
        moved = {*self._counters, *usage.mentioned([*self._repeated, *self._elements.values()])}
        visible = moved | usage.mentioned([self._root]) - inside
        require(len({variable.name for variable in visible}) == len(visible))
        # A loop beside an inner one may declare a counter of the same name.
        borrowed = moved - set(self._counters) | usage.mentioned(self._elements.values())
        require({each.name for each in borrowed}.isdisjoint(each.name for each in inside - visible))

    def _side(self, level: int, statements: Sequence[Node]) -> Piece:
        bare = {node for node in statements if node.kind is Kind.DECLARE and not node.children}
        own = [node for node in statements if node not in self._dropped | self._repeated | bare]
        require(not own or any(node.kind is not Kind.DECLARE or node in self._elements for node in own))
        return self._piece(range(level + 1), own, [self._places[node] for node in own]) if own else ()

    def _piece(self, order: Iterable[int], own: Sequence[Node], places: Sequence[Place]) -> Piece:
        """Each temporary goes as far out as it can while the loops that are around it now still are."""
        levels = list(order)
        piece: list[list[Place]] = [[] for _ in levels]
        needed = self._needs(len(levels) - 1, own)
        for node in (node for node in self._outer if node in needed):
            piece[max(map(levels.index, range(self._outer[node] + 1)))].append(self._places[node])
        piece[-1] += places
        return tuple(map(tuple, piece))


def _statements(loop: Node) -> list[Node]:
    body = loop.children[3]
    return [node for node in (body.children if body.kind is Kind.BLOCK else (body,)) if node.kind is not Kind.EMPTY]
