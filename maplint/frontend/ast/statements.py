"""Converts statement cursors to nodes, and wraps each statement in the pragmas that govern it."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from maplint.datatypes import VOID
from maplint.directives import Directive
from maplint.frontend.ast.expressions import Expressions, operands
from maplint.frontend.ast.locations import Node
from maplint.frontend.ast.name_lookup import Scopes
from maplint.frontend.ast.objects import take_address
from maplint.frontend.ast.outline import Outline
from maplint.frontend.ast.swizzles import read_hidden_lanes
from maplint.frontend.ast.types import initialiser
from maplint.frontend.lex.clause_expressions import with_expressions
from maplint.frontend.lex.pragmas import PragmaQueue
from maplint.frontend.libclang import bindings as clang
from maplint.frontend.libclang.bindings import EXPRESSIONS, Cursor
from maplint.frontend.syntax import Body, Header, Kind, Variable

if TYPE_CHECKING:
    from maplint.frontend.ast.declarations import Declarations

_FOR, _WHILE, _DO = Header("for"), Header("while"), Header("do")
_CLEANUP = "cleanup"
_LABELS = (clang.LABEL_STMT, clang.CASE_STMT, clang.DEFAULT_STMT)
_PREFIXES = frozenset((*_LABELS, clang.UNEXPOSED_STMT))
_SIMPLE = {clang.BREAK_STMT: Kind.BREAK, clang.CONTINUE_STMT: Kind.CONTINUE, clang.NULL_STMT: Kind.EMPTY}


class Statements(Expressions):
    """Reads one function."""

    def __init__(self, outline: Outline, pragmas: PragmaQueue, declarations: "Declarations") -> None:
        super().__init__(declarations, outline.function)
        self._outline = outline
        self._function = outline.function
        self._pragmas = pragmas
        self._scopes = Scopes(outline, self.places, declarations.translation)
        self._labels: dict[str, dict[int, int]] = {}
        self._has_pragmas = bool(pragmas)
        self._jumps = self._labelled = self._cleans_up = False

    def body(self) -> Body:
        parameters: list[Variable] = []
        bounds: list[Node] = []
        for child in self._function.children:
            if child.kind == clang.PARM_DECL:
                parameter, extents = self.declarations.declare(child)
                parameters.append(parameter)
                bounds += self.bound_nodes(extents, child)
        directives = self._pragmas.directives
        block = self._block(self._outline.block)
        read_hidden_lanes(self.selections, self._outline.pretty_print)
        outer: list[Node] = []
        while len(outer) < len(self.outer_extents):  # a length may mention another such array
            extents = [(extent, self.types.outer_bounds[extent]) for extent in list(self.outer_extents)[len(outer) :]]
            self.places.roots += (self.types.outer_declarations[extent] for extent, length in extents if length)
            outer = self.bound_nodes(extents, self._function) + outer
        block.children = [*bounds, *outer, *block.children]
        return Body(parameters, block, self._outline.loops, self._jumps, self._labelled, directives)

    def statement(self, cursor: Cursor) -> Node:
        """One node for a statement, which is a block if it takes several."""
        nodes = self._sequence((cursor,))
        if len(nodes) == 1 and nodes[0].kind is not Kind.DECLARE:
            return nodes[0]
        return self.node(Kind.BLOCK, cursor, nodes)

    def _sequence(self, cursors: Sequence[Cursor]) -> list[Node]:
        nodes: list[Node] = []
        for cursor in cursors:
            governing: Sequence[Directive] = ()
            if self._has_pragmas or cursor.kind in _PREFIXES:
                cursor, governing = self._prefixes(cursor, nodes)
            kind = cursor.kind
            if kind == clang.DECL_STMT:
                self._declare(cursor, nodes)
                continue
            nodes.append(self.expression(cursor) if kind in EXPRESSIONS else self._control(cursor))
            for directive in governing:
                nodes[-1] = self.node(Kind.PRAGMA, cursor, [nodes[-1]], self._parsed(directive, cursor))
        return nodes

    def _prefixes(self, cursor: Cursor, nodes: list[Node]) -> tuple[Cursor, list[Directive]]:
        """Adds the labels and lone pragmas before a statement. Gives it and its own pragmas, the nearest first."""
        governing: list[Directive] = []
        while True:
            if cursor.kind == clang.UNEXPOSED_STMT and cursor.children:  # `#pragma unroll`, or an attribute
                cursor = cursor.children[-1]
                continue
            for directive, alone in self._pragmas.before(cursor) if self._pragmas else ():
                if alone:
                    nodes.append(self.node(Kind.PRAGMA, cursor, value=self._parsed(directive, cursor)))
                else:
                    governing.append(directive)
            if cursor.kind not in _LABELS:
                return cursor, governing[::-1]
            nodes.append(self._label(cursor))
            cursor = cursor.children[-1]

    def _parsed(self, directive: Directive, statement: Cursor) -> Directive:
        return with_expressions(directive, self.declarations, partial(self._scopes.declaration, statement=statement))

    def _block(self, cursor: Cursor) -> Node:
        nodes = self._sequence(cursor.children)
        if self._cleans_up:
            nodes += [each for each in nodes if each.kind is Kind.EFFECT and each.value == _CLEANUP]
        if self._has_pragmas and self._pragmas:
            nodes += [self.node(Kind.PRAGMA, cursor, value=directive) for directive in self._pragmas.closing(cursor)]
        return Node(Kind.BLOCK, VOID, None, nodes, cursor, self.places)

    def _label(self, cursor: Cursor) -> Node:
        self._labelled = True
        if cursor.kind == clang.LABEL_STMT:
            return self.node(Kind.LABEL, cursor, value=self._label_name(cursor))
        ends = [self.constant(end) for end in cursor.children[:-1]]
        return self.node(Kind.CASE, cursor, value=(ends[0], ends[-1]) if ends else None)

    def _label_name(self, label: Cursor) -> str:
        """`__label__` lets each expansion of a macro have a label of one name."""
        name = clang.spelling(label)
        twins = self._labels.setdefault(name, {})
        number = twins.setdefault(label.node, len(twins))
        return f"{name}.{number}" if number else name

    def _declare(self, statement: Cursor, nodes: list[Node]) -> None:
        for cursor in statement.children:
            if cursor.kind == clang.TYPEDEF_DECL:
                nodes += self.bound_nodes(self.types.define(cursor), cursor)
            elif cursor.kind == clang.VAR_DECL:
                variable, bounds = self.declarations.declare(cursor)
                if bounds:
                    nodes += self.bound_nodes(bounds, cursor)
                if self.types.outer_bounds:
                    self.note_extents(variable.type)
                value = initialiser(cursor)
                values = (self.initial_value(value, variable.type),) if value else ()
                nodes.append(Node(Kind.DECLARE, VOID, variable, values, cursor, self.places))
                if variable.cleaned_up:  # the block ends with this call too, but a jump out of it passes only this one
                    variable.address_taken = self._cleans_up = True
                    name = Node(Kind.VARIABLE, variable.type, variable, (), cursor, self.places)
                    nodes.append(self.node(Kind.EFFECT, cursor, [name], _CLEANUP))

    def _control(self, cursor: Cursor) -> Node:
        parts = cursor.children
        match cursor.kind:
            case clang.COMPOUND_STMT:
                return self._block(cursor)
            case clang.IF_STMT:
                test, then = self.expression(parts[0]), self.statement(parts[1])
                otherwise = self.statement(parts[2]) if len(parts) > 2 else self.node(Kind.EMPTY, cursor)
                return self.node(Kind.IF, cursor, (test, then, otherwise))
            case clang.FOR_STMT:
                return self._for(cursor)
            case clang.WHILE_STMT:
                empty = self.node(Kind.EMPTY, cursor)
                test = self.expression(parts[0])
                return self.node(Kind.LOOP, cursor, (empty, test, empty, self.statement(parts[1])), _WHILE)
            case clang.DO_STMT:
                empty = self.node(Kind.EMPTY, cursor)
                body = self.statement(parts[0])
                return self.node(Kind.LOOP, cursor, (empty, self.expression(parts[1]), empty, body), _DO)
            case clang.SWITCH_STMT:
                subject, body = self.expression(parts[0]), self.statement(parts[1])
                if body.kind is not Kind.BLOCK:
                    body = self.node(Kind.BLOCK, parts[1], [body])
                return self.node(Kind.SWITCH, cursor, (subject, body))
            case clang.RETURN_STMT:
                return self.node(Kind.RETURN, cursor, [self.expression(part) for part in parts])
            case clang.GOTO_STMT:
                self._jumps = True
                return self.node(Kind.GOTO, cursor, value=self._label_name(clang.referenced(parts[0])))
            case clang.INDIRECT_GOTO_STMT:
                self._jumps = True
                return self.node(Kind.BLOCK, cursor, [self.expression(parts[0]), self.node(Kind.GOTO, cursor)])
            case clang.ASM_STMT:
                return self._assembly(cursor)
        return self.node(_SIMPLE[cursor.kind], cursor)

    def _assembly(self, cursor: Cursor) -> Node:
        values = [self.expression(operand) for operand in operands(cursor)]
        for value in values:
            take_address(value)
        effect = self.node(Kind.EFFECT, cursor, values, "asm")
        if not clang.asm_has_goto(cursor):
            return effect
        self._jumps = True
        jump = (self.unknown_number(cursor), self.node(Kind.GOTO, cursor), self.node(Kind.EMPTY, cursor))
        return self.node(Kind.BLOCK, cursor, [effect, self.node(Kind.IF, cursor, jump)])

    def _for(self, cursor: Cursor) -> Node:
        *written, body = cursor.children
        parts = iter(written)
        init, test, step = (next(parts) if present else None for present in self._outline.header(cursor))
        empty = self.node(Kind.EMPTY, cursor)
        first = empty
        if init and init.kind == clang.DECL_STMT:
            declared: list[Node] = []
            self._declare(init, declared)
            first = declared[0] if len(declared) == 1 else self.node(Kind.BLOCK, init, declared)
        elif init:
            first = self.expression(init)
        header = (first, self.expression(test) if test else empty, self.expression(step) if step else empty)
        return self.node(Kind.LOOP, cursor, (*header, self.statement(body)), _FOR)
