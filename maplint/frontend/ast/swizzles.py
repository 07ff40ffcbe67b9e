"""Vector swizzles such as `v.xy`, which libclang shows as implicit casts with no spelling."""

import re

from maplint.datatypes import Sort, Type
from maplint.frontend.ast.locations import Node
from maplint.frontend.ast.objects import is_lvalue
from maplint.frontend.libclang import bindings as clang
from maplint.frontend.libclang.bindings import PAREN_EXPR, UNEXPOSED_EXPR, Cursor
from maplint.frontend.libclang.pretty_print import PrettyPrint
from maplint.frontend.libclang.translation_unit import TranslationUnit
from maplint.frontend.syntax import Kind

_SELECTOR = re.compile(rb"(?:\.|->)\s*(\w+)\Z")


def is_swizzle(cursor: Cursor, operand: Node, target: Type) -> bool:
    source = operand.type
    if source.sort is Sort.POINTER:
        return target.sort is not Sort.BOOL and target.sort not in (Sort.POINTER, Sort.ARRAY)
    if target.sort is Sort.VECTOR and source.count == target.count and source.name != target.name:
        return False
    if clang.canonical_type(clang.type_of(cursor.children[0])).kind != clang.EXT_VECTOR:
        return False
    if source.name != target.name:
        return True
    # `v.wzyx` has the type of `v`, as the load of `v` has, but it ends later.
    whole = clang.extent(cursor)
    if whole.end != clang.extent(cursor.children[0]).end:
        return True
    if not whole.ends()[0].in_macro:
        return False
    # In a macro's body both end with the macro. There a load is the outermost node around an lvalue that is read.
    user = operand.places.parent(cursor)
    while user.kind == PAREN_EXPR:
        cursor, user = user, operand.places.parent(user)
    if user.kind == UNEXPOSED_EXPR:
        return len(user.children) == 1 and is_lvalue(operand) and clang.starts_with(user, cursor)
    if user.children[0].node == cursor.node and clang.binary_operator(user) in clang.ASSIGNMENTS:
        return True
    return not is_lvalue(operand) and operand.kind is not Kind.LIST


def written_lanes(swizzle: Node, cursor: Cursor, translation: TranslationUnit) -> tuple[int, ...] | None:
    text, end = translation.spelling(clang.extent(cursor).ends()[1])
    found = _SELECTOR.search(text.code, max(end - 40, 0), end)
    return _lanes(found[1].decode(), swizzle) if found else None


def read_hidden_lanes(selections: list[Node], pretty_print: PrettyPrint) -> None:
    """Fill in the lanes of swizzles that end in a macro's body. `selections` is in source order."""
    if all(node.value for node in selections) or len(pretty_print.selectors) != len(selections):
        return
    pairs = list(zip(selections, pretty_print.selectors, strict=True))
    if all(node.kind is Kind.SWIZZLE or node.value.name == name for node, name in pairs):
        for node, name in pairs:
            node.value = node.value or _lanes(name, node)


def _lanes(selector: str, swizzle: Node) -> tuple[int, ...] | None:
    count = swizzle.children[0].type.count
    lanes = _picked(selector, count) if isinstance(count, int) else None
    return lanes if lanes and len(lanes) == (swizzle.type.count or 1) else None


def _picked(selector: str, count: int) -> tuple[int, ...] | None:
    """The lanes that `.selector` picks from a vector of `count`. The halves of three lanes are those of four."""
    padded = count + count % 2
    halves = {
        "lo": range(padded // 2),
        "hi": range(padded // 2, padded),
        "even": range(0, padded, 2),
        "odd": range(1, padded, 2),
    }
    if selector in halves:
        return tuple(halves[selector])
    if re.fullmatch("[sS][0-9a-fA-F]+", selector):
        return tuple(int(digit, 16) for digit in selector[1:])
    for letters in ("xyzw", "rgba"):
        if selector and all(letter in letters for letter in selector):
            return tuple(letters.index(letter) for letter in selector)
    return None
