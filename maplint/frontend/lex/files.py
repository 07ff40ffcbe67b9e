"""Source files, each with the macros and includes that its tokens show without a parse."""

import os
import re
from collections.abc import Mapping
from functools import cached_property
from hashlib import blake2b
from typing import NamedTuple

from maplint.frontend.libclang.limits import MAX_BYTES
from maplint.project import paths
from maplint.project.templates import is_template
from maplint.source import Source, suffixes
from maplint.source.lexer import DIRECTIVE, NAME, TokenStream, unspliced, unwrapped

# Not the end of `do ... while (0)`. Each branch opens with a letter, not `\b`, which lets `re` skip ahead.
LOOP = re.compile(rb"for(?<!\wfor)\b|while(?<!\wwhile)\b(?!\s*\(\s*0\s*\)\s*(?:;|\Z))")
KERNEL = re.compile(rb"kernel(?:(?<![\w.>]kernel)|(?<=\b__kernel))(?:_exec\b|\s+[A-Za-z_]|\s*\Z)")
FUNCTION_HEAD = re.compile(
    rb"\b(?!(?:if|for|while|switch|__attribute__)\b)([A-Za-z_]\w*)\s*\((?:[^(){};]|\([^(){};]*\))*+\)\s*\{"
)

_REGION = re.compile(rb"omp(?<!\womp)\s+(?:parallel|teams|target|task|sections)\b")
_DEFINITION = re.compile(rb"\s*([\w$]+)(?:\(([^)]*)\))?")
_INCLUDE = re.compile(rb'#[ \t]*include(?:_next)?[ \t]*(?:"([^"\n]+)"|<([^>\n]+)>|(\w))')
_TESTED_HEADER = re.compile(rb'__has_include(?:_next)?\s*\(\s*(?:"([^"\n]+)"|<([^>\n]+)>|\w)')
_PASTING = re.compile(rb"\b(\w++)(?:\s*##\s*(\w+))+")
_FEATURE = re.compile(rb"_[A-Z0-9_]+_SOURCE(?:_EXTENDED)?|_(?:FILE_OFFSET|TIME)_BITS|__STDC_WANT_\w+|_REENTRANT")
_SETS_FEATURE = re.compile(rb"define\s+(?:%b)\b" % _FEATURE.pattern)
# A placeholder that the host fills in before it compiles a kernel. It is read as a macro passed with -D.
_PLACEHOLDER = re.compile(rb"\$(?<!\w\$)\{([A-Z_][A-Z0-9_]*)\}(?!\w)")


class Macro(NamedTuple):
    name: bytes
    parameters: bytes | None
    body: bytes  # without comments or the contents of strings
    text: "Text"
    start: int  # of the body
    end: int

    @property
    def parameter_names(self) -> list[bytes]:
        written = (each.strip() for each in unspliced(self.parameters or b"").split(b","))
        return [each.removesuffix(b"...").strip() or b"__VA_ARGS__" for each in written if each]


class Include(NamedTuple):
    name: str  # empty if a macro gives it
    quoted: bool
    start: int = 0


class Text(TokenStream):
    """One version of one file, with all its `#if` branches. Offsets are the same as in `source`."""

    def __init__(self, path: str, data: bytes) -> None:
        super().__init__(_PLACEHOLDER.sub(rb"  \1 ", unwrapped(data)) if path.endswith(suffixes.OPENCL) else data)
        self.path = path
        self.folder = os.path.dirname(path)
        self.source = Source(path, data)

    @cached_property
    def digest(self) -> bytes:
        return blake2b(self.source.data, digest_size=16).digest()

    @property
    def opening(self) -> bytes:
        """The directives and comments before the first declaration."""
        return self.data[: len(self.data) - len(self.statements.lstrip())].rstrip()

    @cached_property
    def macros(self) -> list[Macro]:
        """Every `#define`, in dead branches too."""
        code = self.code
        return [
            Macro(head[1], head[2], unspliced(code[head.end() : line.end]), self, head.end(), line.end)
            for line in self.directives
            if line.word == b"define" and (head := _DEFINITION.match(code, line.rest, line.end))
        ]

    @cached_property
    def features(self) -> list[Macro]:
        """The macros that choose what the C library declares, such as `_GNU_SOURCE`."""
        return (
            [each for each in self.macros if _FEATURE.fullmatch(each.name)] if _SETS_FEATURE.search(self.data) else []
        )

    def mentions(self, names: set[bytes]) -> bool:
        return any(name in self.data for name in names) and not names.isdisjoint(self.names)

    def among(self, names: frozenset[bytes]) -> list[bytes]:
        """Those of some names that it may hold. A search is faster than lexing, but only for a few."""
        return sorted(names & self.names if len(names) > 3 else (name for name in names if name in self.data))

    @cached_property
    def undefined(self) -> dict[bytes, list[int]]:
        """Where each name has an `#undef`."""
        table: dict[bytes, list[int]] = {}
        for line in self.directives:
            if line.word == b"undef":
                table.setdefault(self.code[line.rest : line.end].strip(), []).append(line.start)
        return table

    @cached_property
    def macro_users(self) -> dict[bytes, list[bytes]]:
        """For each name, the macros whose bodies mention it."""
        users: dict[bytes, list[bytes]] = {}
        for macro in self.macros:
            for name in NAME.findall(macro.body):
                users.setdefault(name, []).append(macro.name)
        return users

    @cached_property
    def looping_macros(self) -> list[bytes]:
        """The macros whose own bodies hold a loop or a kernel."""
        # Most system headers have none, which can be seen without lexing them.
        bodies = b"\n".join(rest for word, rest in DIRECTIVE.findall(self.data) if word == b"define")
        if not LOOP.search(bodies) and b"kernel" not in bodies:
            return []
        return [macro.name for macro in self.macros if holds_loop(macro.body)]

    @cached_property
    def kernel_macros(self) -> list[Macro]:
        """Those whose bodies have the word `kernel`, other than as a parameter."""
        macros = self.macros if b"kernel" in self.data else ()
        return [each for each in macros if b"kernel" in each.body and b"kernel" not in each.parameter_names]

    @cached_property
    def pastings(self) -> list[tuple[bytes, bytes, bytes]]:
        """For each use of `##`: the macro, and the pasted name's prefix and suffix where they are not parameters."""
        found = []
        for macro in self.macros:
            if b"##" in macro.body:
                parameters = macro.parameter_names
                for ends in _PASTING.findall(macro.body):
                    start, end = (b"" if part in parameters else part for part in ends)
                    found.append((macro.name, start, end))
        return found

    @cached_property
    def includes(self) -> list[Include]:
        """Every `#include`, in dead branches too."""
        return [each for each in self.possible_includes if self.directives_in(each.start, each.start + 1)]

    @cached_property
    def possible_includes(self) -> list[Include]:
        """`includes`, and their like in comments. This needs no lexing, so it suits the system's headers."""
        found = _INCLUDE.finditer(self.data)
        return [Include(os.fsdecode(each[1] or each[2] or b""), bool(each[1]), each.start()) for each in found]

    @cached_property
    def tested_headers(self) -> list[str]:
        """The operands of `__has_include`, in dead branches and comments too. One that a macro gives is empty."""
        found = _TESTED_HEADER.finditer(unspliced(self.data)) if b"__has_include" in self.data else ()
        return [os.fsdecode(each[1] or each[2] or b"") for each in found]


def holds_region(code: bytes) -> bool:
    """Whether some code has an OpenMP directive that starts threads or tasks, which can race without a loop."""
    return b"omp" in code and bool(_REGION.search(code))


def holds_loop(code: bytes) -> bool:
    """Whether the keyword of a loop or of a kernel occurs in some code."""
    return bool(LOOP.search(code) or KERNEL.search(code))


def _as_built(path: str, data: bytes) -> bytes:
    if not is_template(path):
        return data
    from maplint.frontend.includes.templates import configured  # seldom needed, and slow to import

    return configured(data)


class Files:
    """Reads files, and caches each with what was computed from it until it changes.

    The template of a header is read as if a build had filled it in.
    """

    def __init__(self) -> None:
        self._known: dict[str, tuple[object, Text]] = {}
        self._checked: dict[str, Text | None] = {}
        self.unsaved: Mapping[str, bytes] = {}

    def refresh(self, unsaved: Mapping[str, bytes]) -> None:
        """Check each file for changes again when it is next read."""
        self.unsaved = unsaved
        self._checked = {}

    def put(self, source: Source) -> None:
        text = Text(source.path, source.data)
        text.source = source
        self._known[source.path] = source.data, text

    def forget(self, path: str) -> None:
        self._known.pop(path, None)

    def get(self, path: str) -> Text | None:
        """None for what is not a readable, regular file."""
        if path not in self._checked:
            try:
                self._checked[path] = self.read(path)
            except (OSError, ValueError):
                self._checked[path] = None
        return self._checked[path]

    def read(self, path: str) -> Text:
        data = self.unsaved.get(path)
        version = paths.stamp(path) if data is None else data
        known = self._known.get(path)
        if not known or known[0] != version:
            data = paths.read(path, MAX_BYTES + 1) if data is None else data
            known = self._known[path] = (version, Text(path, _as_built(path, data)))
        return known[1]
