"""Implements `syntax.Variability`."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from maplint.directives import EVALUATED_CLAUSES
from maplint.frontend import syntax
from maplint.frontend.ast.locations import Node, place_of
from maplint.frontend.builds.conditionals import Conditionals, Region
from maplint.frontend.builds.merge import Merge
from maplint.frontend.libclang import bindings as clang
from maplint.frontend.libclang.bindings import Cursor
from maplint.frontend.libclang.translation_unit import Position
from maplint.frontend.syntax import Body, Conditional, Kind, Storage, TypeSwitch
from maplint.source import Place, decode, encode
from maplint.source.lexer import NAME, group_end

if TYPE_CHECKING:
    from maplint.frontend.ast.declarations import Declarations

_CHANGING = (Kind.ASSIGN, Kind.PREFIX, Kind.POSTFIX, Kind.ADDRESS)
_NUMERIC = frozenset((*EVALUATED_CLAUSES, "simdlen", "safelen"))
_MEMBER = re.compile(rb"(?:\.|->)\s*(\w+)")


class FunctionVariability:
    def __init__(self, function: Cursor, own: Body, declarations: "Declarations") -> None:
        self._function, self._own, self._declarations = function, own, declarations
        self._block = _own(own.block)
        self._translation, self._places = declarations.translation, self._block.places
        self._choices = declarations.choices
        self._types = declarations.type_choices
        self._span = self._places.outer_span(self._block.cursor)
        self._start = Position(self._span.text, self._span.start)

    @cached_property
    def _text(self) -> Conditionals:
        return Conditionals(self._choices, self._span, set(_changed_names(self._block)))

    @cached_property
    def _regions(self) -> list[Region]:
        return self._text.regions()

    @cached_property
    def _merged(self) -> tuple[Node, dict[Node, Node]]:
        merge = Merge(self._places, self._regions, self._text.uses, self._open_constant, self._own.parameters)
        return merge.statement(self._block), merge.counterparts

    @cached_property
    def body(self) -> Body:
        block = self._merged[0]
        return self._own if block is self._block else self._own._replace(block=block)

    def counterpart(self, node: syntax.Node) -> syntax.Node:
        return self._merged[1].get(_own(node), node)

    @cached_property
    def replaceable(self) -> bool:
        nowhere = Position(self._translation.main, 0)
        return self._types.other_declarations(self._function, nowhere) is not None

    @cached_property
    def conditionals(self) -> Sequence[Conditional]:
        regions = (region for region in self._regions if not region.is_arithmetic)
        return [Conditional(place_of(each.span), each.title, self._names_in(each)) for each in regions]

    def _names_in(self, region: Region) -> frozenset[str]:
        text, start, end = region.span
        return frozenset(map(decode, self._choices.macros.reached(text.statements[start:end])))

    def macros_in(self, place: Place) -> Sequence[str]:
        text = self._span.text
        start, end = text.source.span(place)
        names = self._choices.macros.reached(text.code[start:end]) if place.path == text.path else ()
        return sorted(map(decode, filter(self._choices.is_switchable, names)))

    @property
    def macro_names(self) -> set[str]:
        return self._choices.macros.names

    def names_behind(self, place: Place) -> set[str]:
        text, macros = self._span.text, self._choices.macros
        names = macros.reached(text.code[slice(*text.source.span(place))]) if place.path == text.path else ()
        used = (macro for name in names for macro in macros.defines(name))
        free = (set(NAME.findall(_MEMBER.sub(b"", each.body))).difference(each.parameter_names) for each in used)
        return {decode(name) for each in free for name in each}

    def defaults_in(self, place: Place) -> Sequence[str]:
        return [name for name in self.macros_in(place) if self._choices.has_default_value(encode(name))]

    def declared_defaults(self, name: syntax.Node) -> Sequence[str]:
        return self.defaults_in(place_of(self._places.outer_span(_own(name).cursor)))

    def uses_spelling(self, place: Place) -> bool:
        text, macros = self._span.text, self._choices.macros
        names = macros.reached(text.code[slice(*text.source.span(place))])
        for macro in (macro for name in names for macro in macros.defines(name) if macro.parameters):
            if b"#" in macro.body or set(_MEMBER.findall(macro.body)) & set(NAME.findall(macro.parameters or b"")):
                return True
        return False

    def type_switches(self, node: syntax.Node) -> frozenset[TypeSwitch]:
        node = _own(node)
        while node.kind in (Kind.INDEX, Kind.DEREFERENCE) or (node.kind is Kind.CAST and not node.value):
            node = node.children[0]
        if node.kind is Kind.BINARY and node.type.element:
            return frozenset().union(*(self.type_switches(each) for each in node.children if each.type.element))
        if node.kind not in (Kind.VARIABLE, Kind.DECLARE, Kind.MEMBER, Kind.CAST, Kind.CALL):
            return frozenset()
        declaration = node.cursor if node.kind is Kind.CAST else clang.referenced(node.cursor)
        return self._types.switches(declaration, self._translation.expansion(clang.location(node.cursor)))

    def restrict_switches(self, node: syntax.Node) -> Sequence[str]:
        return sorted(self._types.restrict_switches(clang.referenced(_own(node).cursor)))

    def clause_switches(self, directive: Place) -> Sequence[str]:
        text = self._span.text
        tokens = text.tokenize(*text.source.span(directive)) if directive.path == text.path else []
        numeric = (range(at, group_end(tokens, at + 1)) for at, each in enumerate(tokens) if each.text in _NUMERIC)
        skipped = {at for clause in numeric for at in clause}
        code = encode(" ".join(each.text for at, each in enumerate(tokens) if at not in skipped))
        return sorted(map(decode, filter(self._choices.has_other_definitions, self._choices.macros.reached(code))))

    def may_be_missing(self, directive: Place, at: Place) -> bool:
        return not self._guards(directive) <= self._guards(at)

    def _guards(self, place: Place) -> set[bytes | int]:
        """The `#if` groups around a place. Those with one branch are the same if their tests are."""
        text = self._span.text
        groups = self._choices.groups_around(Position(text, text.source.span(place)[0]))
        return {text.code[each[0].start : each[0].end].strip() if len(each) == 2 else each[0].start for each in groups}

    def may_be_undeclared(self, variable: syntax.Node, at: Place) -> bool:
        declared = self._translation.expansion(clang.location(clang.referenced(_own(variable).cursor)))
        text = self._span.text
        by_macro = NAME.match(declared.text.code, declared.offset)
        if by_macro and by_macro[0] != encode(variable.value.name):
            return self._choices.is_switchable(by_macro[0])
        return self._types.is_conditional(declared, Position(text, text.source.span(at)[0]))

    def _open_constant(self, node: Node) -> Node:
        """A symbol in place of a number that another build may change."""
        cursor, name = node.cursor, None
        if cursor.kind == clang.DECL_REF_EXPR and self._is_open(declaration := clang.referenced(cursor)):
            name = clang.spelling(declaration)
            if declaration.kind == clang.VAR_DECL:
                variable = self._declarations.variable(declaration)
                if variable.storage is Storage.AUTOMATIC:  # its initialiser is in the tree
                    return Node(Kind.VARIABLE, variable.type, variable, (), cursor, self._places)
        elif cursor.kind == clang.INTEGER_LITERAL and (location := clang.location(cursor)).in_macro:
            at = self._translation.spelling(location)
            if self._choices.is_chosen_number(at):
                name = f"{at.text.path}:{at.offset}"
        return Node(Kind.SYMBOL, node.type, name, (), cursor, self._places) if name else node

    def _is_open(self, constant: Cursor) -> bool:
        """Whether another build may give an enumerator or a `const` variable another value."""
        for declaration in self._declarations.taint.reach([constant]):
            if declaration.kind != clang.TYPEDEF_DECL and not self._declarations.in_system_header(declaration):
                text, start, end = self._places.outer_span(declaration)
                if (
                    any(map(self._choices.is_switchable, self._choices.macros.reached(text.statements[start:end])))
                    or any(start < group[0].start < end for group in self._choices.groups(text))
                    or self._types.other_declarations(declaration, self._start) is not None
                ):
                    return True
        return False


def _own(node: syntax.Node) -> Node:
    """A node that comes back from the analysis, which knows only the protocol."""
    assert isinstance(node, Node)
    return node


def _changed_names(root: Node) -> Iterator[bytes]:
    for node in (nodes := [root]):
        nodes += node.children
        if node.kind in _CHANGING and node.children[0].kind is Kind.VARIABLE:
            yield encode(node.children[0].value.name)
