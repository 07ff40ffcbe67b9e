"""A function's cursors, and what shows in them before any node is built."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from maplint.frontend.libclang import bindings as clang
from maplint.frontend.libclang.bindings import Cursor
from maplint.frontend.libclang.limits import MAX_DEPTH, MAX_LOOP_DEPTH
from maplint.frontend.libclang.pretty_print import PrettyPrint

_KNOWN_STATEMENTS = {*range(clang.UNEXPOSED_STMT, clang.ASM_STMT + 1), clang.NULL_STMT, clang.DECL_STMT}
_STATEMENTS = range(clang.UNEXPOSED_STMT, 350)


def _is_zero(test: Cursor) -> bool:
    while test.kind in (clang.PAREN_EXPR, clang.UNEXPOSED_EXPR) and len(test.children) == 1:
        test = test.children[0]
    return test.kind in (clang.INTEGER_LITERAL, clang.BOOL_LITERAL) and clang.evaluate(test) == 0


def _statements(cursors: list[Cursor]) -> list[Cursor]:
    """Statements in a `^{ ... }` block are no part of the function: they run when the block is called."""
    found = [cursor for cursor in cursors if (kind := cursor.kind) >= clang.UNEXPOSED_STMT or kind == clang.BLOCK_EXPR]
    enclosed = [cursor for cursor in found if cursor.kind == clang.BLOCK_EXPR]
    for cursor in enclosed:
        enclosed += cursor.children
    identities = set(map(id, enclosed))
    return [cursor for cursor in found if id(cursor) not in identities] if enclosed else found


class Obstacle(NamedTuple):
    """Why a function is skipped although no diagnostic lies in it."""

    reason: str
    help: str
    is_error: bool = False


class Outline:
    """Cursors take more memory than the nodes made of them, so an outline is dropped once it has been read."""

    def __init__(self, function: Cursor) -> None:
        self.function = Cursor.from_buffer_copy(function)  # the caller's must not hold on to the tree
        self.pretty_print = PrettyPrint(function)
        inner = clang.walk(self.function)
        self._may_be_deep = len(inner) >= MAX_DEPTH
        self._statements = _statements(inner)
        self._headers: dict[int, list[bool]] = {}
        self._loops = {
            id(cursor)
            for cursor in self._statements
            if clang.WHILE_STMT <= cursor.kind <= clang.FOR_STMT
            and (cursor.kind != clang.DO_STMT or not _is_zero(cursor.children[-1]))
        }
        self.loops = len(self._loops)

    @cached_property
    def cursors(self) -> list[Cursor]:
        return clang.descendants(self.function)[1:]

    @property
    def block(self) -> Cursor:
        return self.function.children[-1]

    def header(self, loop: Cursor) -> list[bool]:
        """Which of its three parts a `for` has: libclang just leaves out the missing ones."""
        return self._headers.get(loop.node) or [len(loop.children) > 1] * 3

    def obstacle(self) -> Obstacle | None:
        """Why no tree can be built, and what would help."""
        if not self.function.children or self.block.kind != clang.COMPOUND_STMT:
            return Obstacle("its body could not be parsed", "fix the errors before it", is_error=True)
        if self._may_be_deep and self._depth(lambda each: each.kind != clang.CASE_STMT) > MAX_DEPTH:
            return Obstacle(
                f"it nests more than {MAX_DEPTH} levels deep", "split the longest expression or `else if` chain"
            )
        if self.loops > MAX_LOOP_DEPTH and self._depth(lambda each: id(each) in self._loops) > MAX_LOOP_DEPTH:
            return Obstacle(f"its loops nest more than {MAX_LOOP_DEPTH} deep", "flatten the nest, or exclude the file")
        if any(kind in _STATEMENTS for kind in {cursor.kind for cursor in self._statements} - _KNOWN_STATEMENTS):
            return Obstacle("it holds a statement that is not C", "move that statement to a function of its own")
        if not self._read_headers():
            return Obstacle("the header of a `for` could not be read", "write out all three of its parts")
        return None

    def _depth(self, is_level: Callable[[Cursor], bool]) -> int:
        level, depth = [self.function], -1
        while level:
            below: list[Cursor] = []
            for cursor in level:
                for child in cursor.children:
                    (below if is_level(child) else level).append(child)
            level, depth = below, depth + 1
        return depth

    def _read_headers(self) -> bool:
        parts = {loop.node: len(loop.children) - 1 for loop in self._statements if loop.kind == clang.FOR_STMT}
        if all(count in (0, 3) for count in parts.values()):
            return True
        headers = self.pretty_print.for_headers
        self._headers = dict(zip(parts, headers, strict=False))
        return [sum(header) for header in headers] == list(parts.values())
