"""The C library's and the intrinsics' headers as clang modules, so that a run parses each once and not for each file.

Unlike a precompiled header, a module is seen only from where it is included, in any order and under any `#if`. But
it ignores macros that were defined earlier, so the feature macros are passed to its build. A parse in which any other
macro could matter, or that shows any sign of a difference, is repeated without modules.
"""

import os
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cache
from itertools import takewhile

from maplint.frontend.includes.include_graph import IncludeGraph
from maplint.frontend.lex.files import Macro, Text
from maplint.frontend.libclang.command_line import BUILTIN_HEADERS
from maplint.frontend.libclang.diagnostics import AMBIGUOUS, CLASH, MISSING_HEADER, UNDECLARED_CALL, UNKNOWN_NAME
from maplint.frontend.libclang.translation_unit import Diagnostic, TranslationUnit
from maplint.frontend.recovery.assumptions import VIRTUAL

_LIBC = "/usr/include"
# The headers that are costly and common. Each row is built at once, and each of its lists is seen by itself.
# SSE and SSE2 include each other.
_MODULES = (
    [[f"{_LIBC}/{name}.h"] for name in "inttypes math pthread signal stdint stdio stdlib string time unistd".split()],
    [[f"{BUILTIN_HEADERS}/{name}mmintrin.h" for name in names] for names in ([""], "xe", "p", "t", "s")],
    [[f"{BUILTIN_HEADERS}/immintrin.h"]],
)
_BY_NAME = {os.path.basename(path): path for module in _MODULES for part in module for path in part}
_FLAGS = (
    *("-fmodules", "-fno-implicit-module-maps", "-fmodules-prune-interval=0", "-Wambiguous-macro"),
    *("-Xclang", "-fmodules-local-submodule-visibility", "-Xclang", "-fno-validate-pch"),
)
_MAP = f"{VIRTUAL}/system.modulemap"
_PLAIN_PARSES = 2  # with the same flags and features, before building modules, which costs two more
_PENALTY = 3  # for a parse that has to be done again
_MAX_SETS = 16

Translate = Callable[[Sequence[str], Mapping[str, bytes]], TranslationUnit]  # given more arguments, and more buffers


class Modules:
    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._expected: dict[Hashable, bytes | None] = {}  # the features that were live, by those that are written
        self._credit = Counter[Hashable]()  # the parses that modules have served or would have
        self._sets: dict[Hashable, str] = {}
        self._indexed: set[Text] = set()
        self._words: set[bytes] = set()  # of those headers, with their comments
        self._errors_without_modules: set[str] = set()  # errors that were seen without modules

    def parse(self, graph: IncludeGraph, flags: Hashable, translate: Translate) -> TranslationUnit:
        """`flags` stands for all else that a module's build depends on."""
        written = flags, frozenset(graph.libraries), _as_header(_settings(graph.project))
        expected = self._expected.get(written)
        if expected is not None and (arguments := self._arguments((flags, expected))):
            translation = translate(arguments, _buffers(expected))
            names = {include.name for text in translation.texts for include in text.possible_includes}
            imported = graph.system_reach(_BY_NAME[name] for name in names & _BY_NAME.keys())
            if _features(translation, graph) == expected and not self._may_differ(translation, graph, imported):
                self._credit[flags, expected] += 1
                translation.borrowed += imported
                return translation
            self._credit[flags, expected] -= _PENALTY
            translation.close()
        translation = translate((), {})
        self._errors_without_modules.update(
            item.message for item in translation.errors if not CLASH.match(item.message)
        )
        features = self._expected[written] = _features(translation, graph)
        self._credit[flags, features] += any(text.path in _BY_NAME.values() for text in translation.parsed)
        return translation

    def _may_differ(self, translation: TranslationUnit, graph: IncludeGraph, imported: list[Text]) -> bool:
        fresh = (item for item in translation.diagnostics if item.message not in self._errors_without_modules)
        return any(map(_may_be_due_to_modules, fresh)) or self._is_rewritten(translation, graph, imported)

    def _is_rewritten(self, translation: TranslationUnit, graph: IncludeGraph, imported: list[Text]) -> bool:
        """Whether a macro of the project would have changed a header, as `#define strdup copy` before it does."""
        for text in set(imported) - self._indexed:
            self._indexed.add(text)
            self._words |= text.words
        macros = (macro for text in graph.project for macro in text.macros if macro.name in self._words)
        # glibc names `restrict`, which configure scripts define, only for compilers that lack `__restrict`.
        suspects = {each for each in macros if each not in each.text.features and each.name != b"restrict"}
        defined: set[bytes] = set()
        for line in graph.in_order(translation.is_live) if suspects else ():
            if isinstance(line, Macro):
                defined |= {line.name} if line in suspects else set()
            elif defined and any(text.mentions(defined) for text in graph.system_reach([line.path])):
                return True
        return False

    def _arguments(self, key: Hashable) -> list[str]:
        if self._credit[key] < _PLAIN_PARSES or (key not in self._sets and len(self._sets) == _MAX_SETS):
            return []
        name = self._sets.setdefault(key, f"{os.getpid()}-{id(self):x}-{len(self._sets)}.modules")
        return [*_FLAGS, f"-fmodule-map-file={_MAP}", f"-fmodules-cache-path={self._folder}/{name}"]


def _settings(texts: Iterable[Text]) -> list[Macro]:
    """The feature macros, except those that the C library derives from the others."""
    own = (text for text in texts if text.features and not text.path.startswith(f"{_LIBC}/features"))
    return [macro for text in own for macro in text.features]


def _features(translation: TranslationUnit, graph: IncludeGraph) -> bytes | None:
    """None if a library sets one, as Python's headers do, or if one may be set too late to count."""
    settings = _settings(translation.texts)
    if any(graph.command.is_system(each.text.path) for each in settings):
        return None
    if not settings:
        return b""
    early = set(takewhile(lambda line: isinstance(line, Macro), graph.in_order(translation.is_live)))
    live = [each for each in settings if translation.is_live(each.text, each.start)]
    return _as_header(live) if all(each in early for each in live) else None


def _as_header(macros: Iterable[Macro]) -> bytes:
    return b"".join(sorted({b"#define %b %b\n" % (macro.name, macro.body.strip()) for macro in macros}))


@cache
def _buffers(features: bytes) -> dict[str, bytes]:
    """The module map, and for each part of a module a header that sets the features before it."""
    lines, buffers = [], dict[str, bytes]()
    for number, module in enumerate(_MODULES):
        lines.append(f"module system{number} [system] {{")
        for part in (part for part in module if all(map(os.path.isfile, part))):
            name = f"part{len(buffers)}"
            buffers[first := f"{VIRTUAL}/{name}.h"] = features
            lines += [f"module {name} {{", *(f'header "{path}"' for path in (first, *part)), "export * }"]
        lines.append("}")
    return buffers | {_MAP: os.fsencode("\n".join(lines))}


def _may_be_due_to_modules(item: Diagnostic) -> bool:
    """A name may clash with one that a module hides. A macro may rename a function whose name glibc pastes together."""
    if item.error:
        return not (MISSING_HEADER.match(item.message) or UNKNOWN_NAME.match(item.message))
    return bool(AMBIGUOUS.search(item.message)) or bool(item.at != item.written and UNDECLARED_CALL.match(item.message))
