"""The macros of a set of files, read from their text: what each may expand to, and which definition applies."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache, cached_property, lru_cache

from maplint.frontend.lex.files import Macro, Text, holds_loop
from maplint.frontend.libclang.translation_unit import Position
from maplint.source import decode
from maplint.source.lexer import NAME
from maplint.traversal import reachable

_Names = Callable[[bytes], Iterable[bytes]]


def _with_users(names: Iterable[bytes], texts: Sequence[Text]) -> set[bytes]:
    found = set(names)
    rest = list(found)
    tables = [text.macro_users for text in texts if text.macros] if rest else []
    while rest:
        name = rest.pop()
        fresh = {user for table in tables for user in table.get(name, ())} - found
        found |= fresh
        rest += fresh
    return found


@lru_cache(maxsize=2048)
def names_in_function(code: bytes) -> frozenset[bytes]:
    """The names in a function's code. They are remembered, since an edit leaves most functions as they were."""
    return frozenset(NAME.findall(code))


def mentions(code: bytes, sought: set[bytes], names: _Names = NAME.findall) -> bool:
    return bool(sought) and not sought.isdisjoint(names(code))


class Macros:
    """`project` holds the project's files and the `-D` flags. Of the system's, only the looping macros are read."""

    def __init__(self, project: Sequence[Text], system: Sequence[Text]) -> None:
        self.project = project
        self._system = system
        self._expanded = cache(self._names_behind)
        self._around_pasting = cache(lambda own: frozenset(self.with_users(own)))  # much the same for all names

    def with_users(self, names: Iterable[bytes]) -> set[bytes]:
        """Some names, and the macros that may expand to one of them."""
        return _with_users(names, self.project)

    def reached(self, code: bytes, names: _Names = NAME.findall) -> set[bytes]:
        """The names in some code, and in the macros that it may expand."""
        found = set(names(code))
        return found.union(*map(self._expanded, found & self._definitions.keys()))

    def _names_behind(self, macro: bytes) -> set[bytes]:
        return set(reachable([macro], lambda name: NAME.findall(b" ".join(each.body for each in self.defines(name)))))

    def defines(self, name: bytes) -> Sequence[Macro]:
        return self._definitions.get(name, ())

    def holds_loop(self, code: bytes) -> bool:
        """Whether some code has the keyword of a loop or a kernel, or a macro that has it in any definition."""
        return holds_loop(code) or mentions(code, self.looping)

    def may_hold_loop(self, code: bytes, names: _Names = NAME.findall) -> bool:
        """False proves that some code expands to no loop and no kernel."""
        return holds_loop(code) or b"include" in code or mentions(code, self._perhaps_looping, names)

    def in_force(self, name: bytes, at: Position, is_live: Callable[[Text, int], bool]) -> Macro | None:
        """The last definition before a place in its own file, or else the one that the other files agree on."""
        live = [macro for macro in self.defines(name) if is_live(macro.text, macro.start)]
        if not live:
            return None
        own = [macro for macro in live if macro.text is at.text and macro.start < at.offset]
        since = own[-1].start if own else 0
        if any(since < offset < at.offset and is_live(at.text, offset) for offset in at.text.undefined.get(name, ())):
            return None
        if own:
            return own[-1]
        # Within a header, the last definition wins.
        others = list({macro.text: macro for macro in live if macro.text is not at.text}.values())
        return others[0] if len({tuple(macro.body.split()) for macro in others}) == 1 else None

    def pasting(self, names: Collection[bytes]) -> frozenset[bytes]:
        """The macros that may form one of some names by token pasting."""
        listed = b" %b " % b" ".join(names)
        own = frozenset(
            macro
            for text in self.project
            for macro, start, end in text.pastings
            if b" " + start in listed and end + b" " in listed  # which is quick, and rules out most
            if any(name.startswith(start) and name.endswith(end) for name in names)
        )
        return self._around_pasting(own)

    @cached_property
    def _definitions(self) -> dict[bytes, list[Macro]]:
        table: dict[bytes, list[Macro]] = {}
        for text in self.project:
            for macro in text.macros:
                table.setdefault(macro.name, []).append(macro)
        return table

    @cached_property
    def names(self) -> set[str]:
        return set(map(decode, self._definitions))

    @cached_property
    def looping(self) -> set[bytes]:
        """The macros that may expand to a loop or a kernel."""
        names = [name for text in self.project for name in text.looping_macros]
        for text in self._system:
            names += _with_users(text.looping_macros, [text])
        return self.with_users(names)

    @cached_property
    def _perhaps_looping(self) -> set[bytes]:
        return self.looping | self.pasting(self.looping & self._definitions.keys())
