"""The C library's and the intrinsics' headers as clang modules, so that a run parses each once and not for each file.

Unlike a precompiled header, a module is seen only from where it is included, in any order and under any `#if`. It is
deaf to the macros that were defined before, though. So the feature macros are handed to its build, and a parse that
shows any other sign of a difference is done again without modules.
"""

import os
import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cache

from maplint.frontend.command import BUILTIN_HEADERS
from maplint.frontend.guesses import VIRTUAL
from maplint.frontend.lexical import Macro, Text
from maplint.frontend.messages import UNDECLARED_CALL
from maplint.frontend.survey import Survey
from maplint.frontend.translation import Diagnostic, Translation

_LIBC = "/usr/include"
# The headers that are costly and common. Each row is built at once, and each of its lists is seen apart from the others.
# The two first of SSE include each other.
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
_FEATURE = re.compile(rb"_[A-Z0-9_]+_SOURCE(?:_EXTENDED)?|_(?:FILE_OFFSET|TIME)_BITS|__STDC_WANT_\w+|_REENTRANT")
_MAY_SET_FEATURE = re.compile(rb"define\s+(?:%b)\b" % _FEATURE.pattern)
_MAP, _FEATURES = f"{VIRTUAL}/system.modulemap", f"{VIRTUAL}/features.h"
_PLAIN_PARSES = 2  # with the same flags and features, before modules are worth their price of two more
_PENALTY = 3  # for a parse that has to be done again
_MOST_SETS = 16

Translate = Callable[[Sequence[str], Mapping[str, bytes]], Translation]  # given more arguments, and more buffers


class Modules:
    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._expected: dict[Hashable, bytes | None] = {}  # the features that were live, by those that are written
        self._credit = Counter[Hashable]()  # the parses that modules have served or would have
        self._sets: dict[Hashable, str] = {}
        self._settings = cache(_feature_settings)

    def parse(self, survey: Survey, flags: Hashable, translate: Translate) -> Translation:
        """`flags` stands for all else that a module's build depends on."""
        written = flags, frozenset(survey.libraries), _as_header(self._settings_in(survey.project))
        expected = self._expected.get(written)
        if expected is not None and (arguments := self._arguments((flags, expected))):
            translation = translate(arguments, {_MAP: _module_map(), _FEATURES: expected})
            same_features = self._features(translation, survey) == expected
            if same_features and not any(map(_betrays_modules, translation.diagnostics)):
                self._credit[flags, expected] += 1
                names = {include.name for text in translation.texts for include in text.includes}
                translation.borrowed += survey.system_reach(_BY_NAME[name] for name in names & _BY_NAME.keys())
                return translation
            self._credit[flags, expected] -= _PENALTY
            translation.close()
        translation = translate((), {})
        features = self._expected[written] = self._features(translation, survey)
        self._credit[flags, features] += any(text.path in _BY_NAME.values() for text in translation.parsed)
        return translation

    def _arguments(self, key: Hashable) -> list[str]:
        if self._credit[key] < _PLAIN_PARSES or (key not in self._sets and len(self._sets) == _MOST_SETS):
            return []
        name = self._sets.setdefault(key, f"{os.getpid()}-{id(self):x}-{len(self._sets)}.modules")
        return [*_FLAGS, f"-fmodule-map-file={_MAP}", f"-fmodules-cache-path={self._folder}/{name}"]

    def _settings_in(self, texts: Iterable[Text]) -> list[Macro]:
        return [macro for text in texts for macro in self._settings(text)]

    def _features(self, translation: Translation, survey: Survey) -> bytes | None:
        """None if a library sets one, as Python's headers do. Those outweigh the modules, and are best precompiled."""
        live = [each for each in self._settings_in(translation.texts) if translation.is_live(each.text, each.start)]
        return None if any(survey.command.is_system(each.text.path) for each in live) else _as_header(live)


def _feature_settings(text: Text) -> list[Macro]:
    """Apart from those that the C library derives from the others."""
    if os.path.basename(text.path).startswith("features") and text.path.startswith(_LIBC):
        return []
    return [each for each in text.macros if _FEATURE.fullmatch(each.name)] if _MAY_SET_FEATURE.search(text.data) else []


def _as_header(macros: Iterable[Macro]) -> bytes:
    return b"".join(sorted({b"#define %b %b\n" % (macro.name, macro.body.strip()) for macro in macros}))


@cache
def _module_map() -> bytes:
    lines = []
    for number, module in enumerate(_MODULES):
        present = ([_FEATURES, *part] for part in module if all(map(os.path.isfile, part)))
        headers = (" ".join(f'header "{path}"' for path in part) for part in present)
        parts = (f"module part{index} {{ {each} export * }}" for index, each in enumerate(headers))
        lines += [f"module system{number} [system] {{", *parts, "}"]
    return os.fsencode("\n".join(lines))


def _betrays_modules(item: Diagnostic) -> bool:
    """A macro that renames a function of the library, for one, leaves the new name undeclared."""
    is_renamed = item.at != item.written and UNDECLARED_CALL.match(item.message)
    in_library = item.error and item.at.text.path.startswith((_LIBC, BUILTIN_HEADERS))
    return bool(is_renamed or in_library or "module" in item.message or "ambiguous" in item.message)
