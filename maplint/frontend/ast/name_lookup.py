"""Finds the declaration that a name in a pragma means. libclang resolves no names there."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from maplint.frontend.ast.locations import Places
from maplint.frontend.ast.outline import Outline
from maplint.frontend.libclang import bindings as clang
from maplint.frontend.libclang.bindings import Cursor
from maplint.frontend.libclang.translation_unit import TranslationUnit
from maplint.frontend.recovery.taint import outside_references

_ORDINARY = (clang.VAR_DECL, clang.PARM_DECL, clang.TYPEDEF_DECL, clang.ENUM_CONSTANT_DECL)


class Scopes:
    """The scopes of one function. Names from a precompiled header are found only if the function uses them."""

    def __init__(self, function: Outline, places: Places, translation: TranslationUnit) -> None:
        self._function, self._places, self._translation = function, places, translation

    def declaration(self, name: str, statement: Cursor) -> Cursor | None:
        """The declaration of a variable, a type or an enumerator that is visible just before a statement."""
        visible = _with_enumerators(self._visible(statement))
        return next((each for each in visible if each.kind in _ORDINARY and clang.spelling(each) == name), None)

    def _visible(self, cursor: Cursor) -> Iterator[Cursor]:
        """The innermost first."""
        while cursor.kind != clang.FUNCTION_DECL:
            parent = self._places.parent(cursor)
            for sibling in parent.children:
                if sibling.identity == cursor.identity:
                    break
                yield from sibling.children if sibling.kind == clang.DECL_STMT else (sibling,)
            cursor = parent
        yield from self._used
        yield from self._in_main_file

    @cached_property
    def _used(self) -> list[Cursor]:
        own = {each.declaration for each in self._function.cursors if each.kind in _ORDINARY}
        used = (each for each in outside_references(self._function) if each.declaration not in own)
        return [clang.semantic_parent(each) if each.kind == clang.ENUM_CONSTANT_DECL else each for each in used]

    @cached_property
    def _in_main_file(self) -> list[Cursor]:
        translation = self._translation
        everything = clang.children(clang.unit_cursor(translation.handle))
        declared = (each for each in everything if each.kind in (*_ORDINARY, clang.ENUM_DECL))
        return [each for each in declared if translation.expansion(clang.location(each)).text is translation.main]


def _with_enumerators(declarations: Iterable[Cursor]) -> Iterator[Cursor]:
    for each in declarations:
        yield from clang.children(each) if each.kind == clang.ENUM_DECL else (each,)
