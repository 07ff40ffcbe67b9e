"""Loop distribution: assigns the statements of a nest to the nests that replace it.

A temporary is recomputed in each nest that needs it.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import starmap

from maplint.analysis import variable_uses
from maplint.frontend.syntax import Kind, Node, Variable
from maplint.ir.instructions import Load
from maplint.source import Place
from maplint.transform.legality import Nest
from maplint.transform.rewrite.plan import Piece
from maplint.transform.rewrite.scope import MIXED_DECLARATIONS, mixes
from maplint.transform.rewrite.statements import Statements, require


class Distribution:
    def __init__(
        self, nest: Nest, text: Statements, elements: Mapping[Node, Node], counters: Sequence[Variable]
    ) -> None:
        """`elements` replace the mentions of accumulators."""
        self._band, self._text, self._elements, self._counters = nest.band, text, elements, counters
        self._reductions = {variable.origin for variable in nest.scalars.reductions}
        self._changed = variable_uses.changed([text.root])
        self.assumes: list[str] = []
        self.declarations = self._hoist_counters()
        sides = [*enumerate(text.before), *enumerate(text.after), (len(text.before), text.bodies[-1])]
        self._repeated = {node for side in sides for node in self._needs(*side)}
        self._check_names()
        self.before = tuple(filter(None, starmap(self._side, enumerate(text.before))))
        self.after = tuple(filter(None, starmap(self._side, enumerate(text.after))))[::-1]

    def main(self, order: Sequence[int]) -> Piece:
        return self._piece(order, self._text.bodies[-1], self._text.places_in(len(order) - 1))

    def is_moved(self, variable: Variable) -> bool:
        """Whether the nests will assign a variable at other times than now, or not at all."""
        return variable in variable_uses.mentioned(self._elements) or variable in variable_uses.changed(self._repeated)

    def _hoist_counters(self) -> tuple[Place, ...]:
        """The declarations of counters that stand between the loops."""
        found = [node for node in self._text.levels if node.kind is Kind.DECLARE and node.value in self._counters]
        require(not any(node.children for node in found))
        self._text.dropped.update(found)
        return tuple(self._text.places[node] for node in found)

    def _reads(self, statements: Sequence[Node]) -> set[Variable]:
        """The variables that some statements take from elsewhere, once accumulators are replaced."""
        mentions = [node for node in variable_uses.walk(statements) if node in self._elements]
        elements = (self._elements[node] for node in mentions)
        kept = variable_uses.read_first(statements) - variable_uses.mentioned(mentions)
        return kept | variable_uses.mentioned(elements)

    def _needs(self, level: int, statements: Sequence[Node]) -> set[Node]:
        """The statements elsewhere that declare or compute the variables of these."""
        own = [node for node in statements if node not in self._text.dropped]
        needed = {
            self._definition(variable, level)
            for variable in self._reads(own) - set(self._counters[: level + 1])
            if variable in self._changed
            and variable_uses.is_plain(variable)
            and variable.origin not in self._reductions
        }
        elements = (self._elements[node] for node in variable_uses.walk(own) if node in self._elements)
        names = variable_uses.mentioned(elements) | {
            node.value for node in variable_uses.walk(own) if node.kind is Kind.VARIABLE and node not in self._elements
        }
        declarations = (node for node in self._text.levels if node.kind is Kind.DECLARE and node not in own)
        needed.update(node for node in declarations if node.value in names)
        needed -= self._text.dropped
        for node in list(needed):
            require(self._can_repeat(node))
            needed |= self._needs(self._text.levels[node], [node])
        return needed

    def _definition(self, variable: Variable, level: int) -> Node:
        found = [
            node for node, at in self._text.levels.items() if at <= level and variable_uses.assigned(node) is variable
        ]
        require(found and self._changed.count(variable) == 1 and variable not in variable_uses.read_first(found))
        return found[0]

    def _can_repeat(self, node: Node) -> bool:
        model, variable = self._band.model, variable_uses.assigned(node) or node.value
        return (
            variable_uses.is_plain(variable)
            and not variable.type.restrict
            and set(variable_uses.changed([node])) <= {variable}
            and not any(each in self._elements or each.kind is Kind.STATEMENTS for each in variable_uses.walk([node]))
            and all(
                isinstance(each, Load) and self._band.is_constant(model.access(each))
                for each in self._text.effects(node)
            )
        )

    def _check_names(self) -> None:
        """No name may come to mean another variable than it does now."""
        inside = variable_uses.declared([self._text.root])
        moved = {*self._counters, *variable_uses.mentioned([*self._repeated, *self._elements.values()])}
        visible = moved | variable_uses.mentioned([self._text.root]) - inside
        require(len({variable.name for variable in visible}) == len(visible))
        # A loop beside an inner one may declare a counter of the same name.
        borrowed = moved - set(self._counters) | variable_uses.mentioned(self._elements.values())
        require({each.name for each in borrowed}.isdisjoint(each.name for each in inside - visible))

    def _side(self, level: int, statements: Sequence[Node]) -> Piece:
        bare = {node for node in statements if node.kind is Kind.DECLARE and not node.children}
        own = [node for node in statements if node not in self._text.dropped | self._repeated | bare]
        require(not own or any(node.kind is not Kind.DECLARE or node in self._elements for node in own))
        return self._piece(range(level + 1), own, [self._text.places[node] for node in own]) if own else ()

    def _piece(self, order: Iterable[int], own: Sequence[Node], places: Sequence[Place]) -> Piece:
        """Each temporary goes as far out as it can while the loops that are around it now still are."""
        levels = list(order)
        piece: list[list[Place]] = [[] for _ in levels]
        needed = self._needs(len(levels) - 1, own)
        for node in (node for node in self._text.levels if node in needed):
            piece[max(map(levels.index, range(self._text.levels[node] + 1)))].append(self._text.places[node])
        piece[-1] += places
        repeated = [node for node in self._text.levels if node in needed]
        for level, written in enumerate(piece):
            nodes = [node for node in repeated if self._text.places[node] in written]
            nodes += own if level + 1 == len(piece) else ()
            declares = [node.kind is Kind.DECLARE and node not in self._elements for node in nodes]
            if mixes(declares) and not any(mixes([n.kind is Kind.DECLARE for n in b]) for b in self._text.bodies):
                self.assumes.append(MIXED_DECLARATIONS)
        return tuple(map(tuple, piece))
