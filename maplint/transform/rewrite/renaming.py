"""The text of a statement for one copy of an unrolled body."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import count, takewhile

from maplint.analysis import variable_uses
from maplint.frontend.syntax import Kind, Node, Variable
from maplint.ir.nodes import Loop
from maplint.source import Place, Source, decode
from maplint.source.lexer import closing, without_members
from maplint.transform.rewrite import declarations
from maplint.transform.rewrite.copies import Variables
from maplint.transform.rewrite.layout import Span
from maplint.transform.rewrite.statements import require
from maplint.transform.schedule import Jam

_KEYWORDS = ("if", "for", "while", "switch")

Copy = Mapping[Loop, int]  # how far it is ahead, in each unrolled loop around it
Change = tuple[int, int, str]


class Renaming:
    def __init__(self, jam: Jam, variables: Variables, source: Source) -> None:
        self._variables, self._source, self._root = variables, source, jam.band.loops[0].origin
        self._variability = jam.band.model.all_builds.variability
        self._taken = declarations.names_in_use(jam.band.model, self._root, source)
        self._uses, self._advanced = cache(self._find_uses), cache(self._advance)
        self._stems: dict[object, str] = {}
        self._parents = {child: node for node in variable_uses.walk([self._root]) for child in node.children}

    def name(self, key: object, stem: str, loops: Sequence[Loop], copy: Copy) -> str:
        """`sum2`, or `x1_2` where that would be unclear, taken, or like a macro of the system."""
        if key not in self._stems:
            gaps = ("_" * length for length in count(0 if stem[-1].isalpha() and stem.islower() else 1))
            free = (stem + gap for gap in gaps if not any(_is_numbered(name, stem + gap) for name in self._taken))
            self._stems[key] = next(free)
            self._taken.add(self._stems[key] + "0")
        return self._stems[key] + ("".join(str(copy[loop]) for loop in loops if loop in copy) or "0")

    def of_variable(self, variable: Variable, copy: Copy) -> str:
        loops = self._variables.varies.get(variable, ())
        key = variable.name  # so that the temporaries of neighbouring loops are named alike
        return self.name(key, variable.name, loops, copy) if any(each in copy for each in loops) else variable.name

    def changes(self, nodes: Sequence[Node], span: Span, copy: Copy, elements: Mapping[Node, str]) -> list[Change]:
        """Those that turn the text of some nodes into that of a copy, with temporaries for some `elements`.

        The comments stay with the original.
        """
        source, counters = self._source, self._variables.counters
        ahead, found = {counters[loop]: offset for loop, offset in copy.items()}, set[Change]()
        for node, at in self._uses(tuple(nodes), span, tuple(ahead)):
            if ahead.get(node.value):
                found.add(self._advanced(node, ahead[node.value], span[0]))
            elif node.value not in ahead:
                found.add((*at, self.of_variable(node.value, copy)))
        held = (node for node in variable_uses.walk(nodes) if node in elements) if elements else ()
        whole = [(*source.span(node.place), elements[node]) for node in held]
        parts = (*found, *self._without_comments(span))
        return sorted({*whole, *(each for each in parts if not any(a <= each[0] < b for a, b, _ in whole))})

    def _find_uses(self, nodes: Sequence[Node], span: Span, counters: Sequence[Variable]) -> list[tuple[Node, Span]]:
        """Where some counters and the variables with copies are named, which is the same for all copies."""
        source, names, found = self._source, {each.name for each in (*counters, *self._variables.varies)}, []
        for node in (each for each in variable_uses.walk(nodes) if each.kind in (Kind.VARIABLE, Kind.DECLARE)):
            if node.value.name in names:
                place = node.value.origin.place if node.kind is Kind.DECLARE else node.place
                require(source.text(place) == node.value.name and span[0] <= source.span(place)[0] < span[1])
                found.append((node, source.span(place)))
        seen = {start for _, (start, _) in found}
        # A name that left no node, as under `sizeof`, would be missed.
        require(
            all(each.start in seen for each in without_members(source.tokens.tokenize(*span)) if each.text in names)
        )
        calls = {call for start in seen for call in self._calls_around(start, span[0])}
        require(not any(map(self._variability.uses_spelling, calls)))
        return found

    def text(self, nodes: Sequence[Node], span: Span, copy: Copy, elements: Mapping[Node, str]) -> str:
        """The same on one line."""
        data, position, text = self._source.data, span[0], ""
        for start, end, new in self.changes(nodes, span, copy, elements):
            text, position = text + decode(data[position:start]) + new, end
        return " ".join(line.strip() for line in (text + decode(data[position : span[1]])).splitlines())

    def _without_comments(self, span: Span) -> Iterator[Change]:
        data = self._source.data
        for start, end in self._source.tokens.comments_in(*span):
            yield len(data[:start].rstrip(b" \t")), end, "" if data[end : end + 1].isspace() else " "

    def _calls_around(self, offset: int, first: int) -> Iterator[Place]:
        """Those of functions or macros, in the text from `first` on, that an offset is in an argument of."""
        source = self._source
        for bracket in takewhile(lambda each: each > first, source.live_tokens.open_brackets(offset)):
            name = source.tokens.tokenize(first, bracket)[-1] if source.data.startswith(b"(", bracket) else None
            if name and name.text.isidentifier() and name.text not in _KEYWORDS:
                yield source.place(name.start, closing(source.tokens.code, bracket))

    def _advance(self, node: Node, offset: int, first: int) -> Change:
        """`i + 1` for `i`, in parentheses unless it plainly needs none."""
        source, tokens, name, parent = self._source, self._source.tokens, node.value.name, self._parents[node]
        start, end = source.span(node.place)
        before, after = tokens.previous_token(start), tokens.next_token(end)
        left, right = tokens.code[before - 1 : before], tokens.code[after : after + 1]
        is_sum = parent.kind is Kind.BINARY and parent.value in ("+", "-") and parent.type.name == node.type.name
        if any(self._calls_around(start, first)):
            return start, end, f"({name} + {offset})"
        if is_sum and parent.literal and left + right in (b"[+", b"[-", b"(+", b"(-"):
            amount = source.text(parent.children[1].place)
            if amount.isdigit() and amount[0] != "0":
                total = offset + int(parent.value + amount)
                folded = f"{name} {'-' if total < 0 else '+'} {abs(total)}" if total else name
                return start, source.span(parent.place)[1], folded
        last_term = is_sum and parent.value == "+" and left + right == b"+]"
        is_free = left in (b"[", b"(") and (right in (b"]", b")") or (is_sum and right in (b"+", b"-")))
        return start, end, f"{name} + {offset}" if is_free or last_term else f"({name} + {offset})"


def _is_numbered(name: str, stem: str) -> bool:
    return name.startswith(stem) and name[len(stem) :].isdigit()
