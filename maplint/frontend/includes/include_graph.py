"""Follows a file's includes through the text alone, down every branch of every `#if`.

That predicts which headers will be missing, which saves a parse for each level of them, and shows which files need
no parse at all.
"""

import os
from collections.abc import Callable, Iterable, Iterator

from maplint.frontend.includes import libc
from maplint.frontend.includes.search import HeaderSearch, is_own_name
from maplint.frontend.lex.files import Files, Include, Macro, Text, holds_region
from maplint.frontend.lex.macros import Macros
from maplint.frontend.libclang.command_line import BUILTIN_HEADERS, Command
from maplint.frontend.libclang.translation_unit import normalised
from maplint.frontend.recovery.assumptions import FoundFile
from maplint.project.templates import product
from maplint.results import Includes
from maplint.traversal import reachable

_Folders = tuple[str, ...]


class IncludeResolver:
    """Resolves includes, with a cache: resolving is slow, and the same for most files of a run."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self._paths: dict[tuple[_Folders, str, str], str] = {}
        self._reached: dict[tuple[_Folders, frozenset[Text]], list[Text]] = {}

    def resolve(self, include: Include, includer: Text, command: Command) -> Text | None:
        folders = (includer.folder, *command.quote_folders, *command.folders) if include.quoted else command.folders
        # A header that includes its own name means the next one of that name.
        key = folders, include.name, includer.path * includer.path.endswith(include.name.rpartition("/")[2])
        if key not in self._paths:
            paths = (normalised(os.path.join(folder, include.name)) for folder in folders)
            self._paths[key] = next((path for path in paths if path != includer.path and self._files.get(path)), "")
        return self._files.get(self._paths[key]) if self._paths[key] else None

    def reach(self, starts: Iterable[Text], command: Command) -> list[Text]:
        """Some of the system's headers, and all that they may include."""

        def included(text: Text) -> Iterator[Text]:
            includes = [] if text.path.startswith(BUILTIN_HEADERS) else text.possible_includes  # large, no loops
            return filter(None, (self.resolve(each, text, command) for each in includes if each.name))

        key = (*command.quote_folders, *command.folders), frozenset(starts)
        if key not in self._reached:
            self._reached[key] = sorted(reachable(key[1], included), key=lambda text: text.path)
        return self._reached[key]


class IncludeGraph:
    def __init__(
        self, main: Text, command: Command, files: Files, headers: HeaderSearch, resolver: IncludeResolver
    ) -> None:
        self._resolver = resolver
        self.main = main
        self.command = command
        self._files = files
        self._headers = headers
        self.project: dict[Text, None] = {main: None}
        self._system: dict[Text, None] = {}  # those that the project includes itself
        self.looping: list[Text] = []  # the system's headers that have a loop in a macro, once that was asked
        self.predicted: dict[str, FoundFile] = {}
        self.searched: set[str] = set()  # the names that are not on the include path
        self._opaque = False  # a macro names a header
        forced = [text for path in command.forced if (text := files.get(path))]
        self.project.update(dict.fromkeys(forced))
        self.roots = [*forced, main]  # the files that clang reads without an `#include`
        self._follow()

    def needs_parse(self) -> bool:
        """False proves that the file has no loop, kernel or parallel region, and instantiates none from a header."""
        main = self.main
        own = Macros([*self.project, self.command.definitions()], [])
        if self._opaque or own.may_hold_loop(main.statements) or holds_region(main.code) or self._instantiates():
            return True
        reached = self._resolver.reach(self._system, self.command)
        self.looping = [text for text in reached if text.looping_macros]
        return Macros(own.project, self.looping).may_hold_loop(main.statements)

    @property
    def libraries(self) -> list[Text]:
        """The installed headers that the project includes, apart from the system's own and the compiler's."""
        installed = (text for text in self._system if not text.path.startswith(BUILTIN_HEADERS))
        return [text for text in installed if not libc.is_of_the_system(text.path)]

    def includes(self, read: Iterable[Text]) -> Includes:
        """Those of the project's files, and of some others that were read. It is an over-approximation."""
        texts = {*self.project, *read}
        own = [text for text in texts if not self.command.is_system(text.path)]
        names = {each.name for text in texts for each in text.possible_includes} - {""}
        for parts in (text.path.split("/") for text in own if self._opaque):  # a macro may give any end of a path
            names.update("/".join(parts[first:]) for first in range(1, len(parts)))
        folders = {*(text.folder for text in own), *self.command.quote_folders, *self.command.folders}
        embeds = any(line.word == b"embed" for text in own for line in text.directives)
        return Includes(tuple(sorted(names)), tuple(sorted(map(os.path.abspath, folders))), embeds)

    def is_near(self, name: str) -> bool:
        """Whether quotes lead the file to another header than angle brackets would."""
        quoted, angled = (
            self._resolver.resolve(Include(name, each), self.main, self.command) for each in (True, False)
        )
        return quoted is not angled

    def in_order(self, is_live: Callable[[Text, int], bool]) -> Iterator[Macro | Text]:
        """The project's definitions, and the system's headers that it includes, in the preprocessor's order."""
        met: set[Text] = set()

        def read(text: Text) -> Iterator[Macro | Text]:
            met.add(text)
            if self.command.is_system(text.path):
                yield text
                return
            lines: list[Macro | Include] = [*text.macros, *text.includes]
            for line in sorted((each for each in lines if is_live(text, each.start)), key=lambda each: each.start):
                if isinstance(line, Macro):
                    yield line
                elif line.name and (found := self._find(line, text)) and found not in met:
                    yield from read(found)

        for text in self.roots:
            yield from read(text)

    def project_header(self, include: Include, includer: Text) -> Text | None:
        is_own_name = include.quoted and include.name == os.path.basename(includer.path)
        if is_own_name and includer.directives_in(include.start, include.start + 1)[0].word == b"include":
            return includer  # a template that instantiates itself; `#include_next` means another file
        text = self._find(include, includer)
        return text if text in self.project else None

    def system_reach(self, paths: Iterable[str]) -> list[Text]:
        return self._resolver.reach(filter(None, map(self._files.get, paths)), self.command)

    def _instantiates(self) -> bool:
        """Whether it may include code that cannot be linted alone: a fragment, or a header that its macros set up."""
        main = self.main
        others = [text for text in self.project if text is not main]
        if any(not product(text.path).endswith(".h") for text in others):
            return True
        names = [macro.name for macro in main.macros]
        macros = Macros(list(self.project), [])
        last = max((line.start for line in main.directives if line.word == b"include"), default=0)
        prepares = bool(main.statements[:last].strip())
        return any(
            (prepares or any(name in text.data for name in names)) and macros.holds_loop(text.statements)
            for text in others
        )

    def _follow(self) -> None:
        rest = list(self.project)
        while rest:
            includer = rest.pop()
            for include in includer.includes:
                if not include.name:
                    self._opaque = True
                elif text := self._find(include, includer):
                    if self.command.is_system(text.path):
                        self._system[text] = None
                    elif text not in self.project:
                        self.project[text] = None
                        rest.append(text)

    def _find(self, include: Include, includer: Text) -> Text | None:
        name, headers = include.name, self._headers
        text = self._resolver.resolve(include, includer, self.command)
        if text and not (self.command.is_installed(text.path) and is_own_name(include)):
            return text
        self.searched.add(name)
        if not text and name in includer.tested_headers and self.command.has_search_path:
            return None  # the build does without it, and to supply it would switch on code that is not compiled
        if name not in self.predicted:
            if text:
                found = headers.instead_of_installed(name, includer, self.main)
            else:
                found = headers.locate(name, includer, self.main, self.command.opencl)
            if found:
                self.predicted[name] = found
        return self._files.get(self.predicted[name].path) if name in self.predicted else text
