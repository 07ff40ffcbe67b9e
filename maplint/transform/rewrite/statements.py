"""The statements in the loops of a nest, and the changes to their text."""

from itertools import pairwise, takewhile

from maplint.frontend.syntax import Kind, Node
from maplint.ir.nodes import Value
from maplint.source import Place, Source
from maplint.source.lexer import joined
from maplint.transform.band import Band


class NoPlan(Exception):
    """The text cannot be rewritten with certainty."""


def require(condition: object) -> None:
    if not condition:
        raise NoPlan


class Statements:
    def __init__(self, band: Band, source: Source) -> None:
        self.band, self.source = band, source
        loops: list[Node] = [loop.origin for loop in band.loops]
        self.root, self.bodies = loops[0], [statements_of(loop) for loop in loops]
        self.places = {node: node.place for body in self.bodies for node in body}
        self.replaced: dict[Place, str] = {}
        self.dropped: set[Node] = set()
        # The statements before and after the next loop in, for each level but the last.
        self.before: list[list[Node]] = []
        self.after: list[list[Node]] = []
        for body, inner in zip(self.bodies, loops[1:], strict=False):
            require(inner in body)
            self._split_declarations(body)
            self.before.append(body[: body.index(inner)])
            self.after.append(body[body.index(inner) + 1 :])
        self.levels = {node: at for at, body in enumerate(self.bodies[:-1]) for node in body if node not in loops}

    def places_in(self, level: int) -> tuple[Place, ...]:
        """The innermost body counts as one statement, for it moves whole."""
        places = [self.places[node] for node in self.bodies[level]]
        if level + 1 < len(self.bodies):
            return tuple(places)
        return (places[0]._replace(end_line=places[-1].end_line, end_column=places[-1].end_column),)

    def effects(self, statement: Node) -> list[Value]:
        effects = self.band.model.effects_in(self.band.top.loop)
        return [each for each in effects if each.context.statement is statement]

    def _split_declarations(self, body: list[Node]) -> None:
        """Makes a statement of each declarator in `int a = 1, b = 2;`, and sees that no others share their text."""
        source, first = self.source, body[0]
        for earlier, node in pairwise(body):
            (start, end), finished = source.span(node.place), source.span(earlier.place)[1]
            comma = source.tokens.next_token(finished)
            if node.kind is earlier.kind is Kind.DECLARE and source.data.startswith(b",", comma):
                declarator = source.tokens.next_token(comma + 1)
                require(not source.tokens.comments_in(finished, declarator))
                self.places[node] = source.place(declarator, end)
                self.replaced[source.place(declarator, declarator)] = _specifiers(first, source) + " "
            else:
                require(finished <= start)
                first = node


def _specifiers(declaration: Node, source: Source) -> str:
    """The `const float` of `const float *p` or of `const float x = 0`."""
    tokens = source.tokens.tokenize(*source.span(declaration.place))
    words = list(takewhile(lambda token: token.text.isidentifier(), tokens))
    following = tokens[len(words)].text if len(words) < len(tokens) else ","
    specifiers = words if following == "*" else words[:-1]
    require(specifiers and following in ("*", "=", ",", "["))
    return joined(specifiers)


def statements_of(loop: Node) -> list[Node]:
    body = loop.children[3]
    return [node for node in (body.children if body.kind is Kind.BLOCK else (body,)) if node.kind is not Kind.EMPTY]
