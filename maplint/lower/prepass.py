"""A pass over a function before it is lowered: which variables each loop assigns, and where jumps go."""

from collections import defaultdict
from dataclasses import dataclass, field

from maplint.frontend.syntax import Body, Kind, Node, Variable

_ASSIGNING = frozenset((Kind.ASSIGN, Kind.PREFIX, Kind.POSTFIX))
_LOOP = Kind.LOOP
_WITHIN_VARIABLE = (Kind.SWIZZLE, Kind.INDEX)


def is_loop(node: Node) -> bool:
    """Whether a statement is a loop that may repeat, as `do ... while (0)` does not."""
    if node.kind is not _LOOP:
        return False
    test = node.children[1]
    return not (node.value.keyword == "do" and test.kind is Kind.INTEGER and test.value == 0)


def _assigned_in(nodes: list[Node]) -> dict[Variable, None]:
    found: dict[Variable, None] = {}
    for node in nodes:
        if children := node.children:
            nodes += children
            if node.kind in _ASSIGNING:
                target = children[0]
                while target.kind in _WITHIN_VARIABLE and target.children[0].type.count is not None:
                    target = target.children[0]
                if target.kind is Kind.VARIABLE:
                    found[target.value] = None
    return found


def outermost_loops(node: Node) -> list[Node]:
    found, rest = [], [node]
    while rest:
        node = rest.pop()
        if node.kind is _LOOP and is_loop(node):
            found.append(node)
        else:
            rest += node.children
    return found[::-1]


def calls_in_inner_loop(loop: Node) -> bool:
    """Whether a loop inside this one calls a function of the unit."""
    nodes = [each for child in loop.children for each in outermost_loops(child)]
    for node in nodes:
        if node.kind is Kind.CALL and node.value and node.value.defined:
            return True
        nodes += node.children
    return False


@dataclass(slots=True)
class Prepass:
    """Labels and cases are listed only if they are more than the target of forward jumps from within their block."""

    repeats: dict[Node, int] = field(default_factory=dict)  # a backward jump's label, and its last statement's index
    irregular: set[Node] = field(default_factory=set)  # reached from outside their block, or by jumps that cross
    irregular_names: set[str] = field(default_factory=set)
    entered: set[Node] = field(default_factory=set)  # the statements around an irregular one
    _assigned: dict[tuple[Node, ...], dict[Variable, None]] = field(default_factory=dict)

    def assigned_in(self, *nodes: Node) -> dict[Variable, None]:
        """The variables that these statements may assign, in a fixed order."""
        if nodes not in self._assigned:
            self._assigned[nodes] = _assigned_in(list(nodes))
        return self._assigned[nodes]


Trail = tuple[tuple[Node, int], ...]  # the statements around one, each with the index of the child that leads to it


def run_prepass(body: Body) -> Prepass:
    return _with_marks(body) if body.labelled else Prepass()


def _with_marks(body: Body) -> Prepass:
    prepass, marks, gotos = Prepass(), list[tuple[Node, Trail]](), defaultdict[str | None, list[Trail]](list)

    def walk(node: Node, trail: Trail) -> None:
        if node.kind is Kind.GOTO:
            gotos[node.value].append(trail)
        elif node.kind is Kind.LABEL or node.kind is Kind.CASE:
            marks.append((node, trail))
        for index, child in enumerate(node.children):
            if child.kind >= Kind.EMPTY or (body.jumps and child.children):
                walk(child, (*trail, (node, index)))

    def sources(mark: Node, trail: Trail) -> list[int] | None:
        """The statements of its block that jump to a mark, or None if something outside the block does."""
        if mark.kind is Kind.CASE:
            return [-1] if len(trail) > 1 and trail[-2][0].kind is Kind.SWITCH else None
        level, jumps = len(trail) - 1, gotos.get(mark.value, [])
        inside = all(len(jump) > level and jump[level][0] is trail[-1][0] for jump in jumps)
        return [jump[level][1] for jump in jumps] if inside and None not in gotos else None

    def give_up(mark: Node, trail: Trail) -> None:
        prepass.irregular.add(mark)
        prepass.entered.update(node for node, _ in trail)
        if mark.kind is Kind.LABEL:
            prepass.irregular_names.add(mark.value)

    walk(body.block, ())
    blocks = defaultdict[Node, list[tuple[Node, Trail, list[int]]]](list)
    for mark, trail in marks:
        found = sources(mark, trail)
        if found is None:
            give_up(mark, trail)
        else:
            blocks[trail[-1][0]].append((mark, trail, found))
    for members in blocks.values():
        for mark, trail, found in members:
            start, last = trail[-1][1], max(found, default=-1)
            if last > start:
                within = (jumps for _, other, jumps in members if start < other[-1][1] <= last)
                if all(start <= jump <= last for jumps in within for jump in jumps):
                    prepass.repeats[mark] = last
                else:
                    give_up(mark, trail)
    return prepass
