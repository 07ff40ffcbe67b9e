"""The guesses that error recovery has made for one file, and the virtual files that pass them to clang."""

import os
import re
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from maplint.frontend.recovery import lenient_builtins
from maplint.source import encode

# These files exist only as buffers.
VIRTUAL = "/maplint-virtual"
FORWARDS = VIRTUAL + "/include"
PRELUDE = VIRTUAL + "/prelude.h"
PRECOMPILED_PRELUDE = VIRTUAL + "/precompiled-prelude.h"  # the lines of it that a precompiled header needs
_BUILTINS = VIRTUAL + "/lenient-builtins.h"
STUBS = os.path.join(os.path.dirname(os.path.dirname(__file__)), "includes", "stubs")

_VARIADIC = "#pragma OPENCL EXTENSION __cl_clang_variadic_functions : enable"


class FoundFile(NamedTuple):
    """A file that supplies what is missing."""

    path: str
    guess: str = ""  # why it may be the wrong one
    system: bool = False
    alternative: str = ""  # the next best file of that name
    overrides: bool = False  # it comes before a header of that name that is installed


def forwarder(name: str, header: FoundFile, needed: bool) -> tuple[str, bytes]:
    """The path and the text of a file that leads `#include <name>` to a header, wherever that lies.

    Adding the header's folder would bring in its neighbours too, and make the order of the folders matter. Until clang
    has reported the name as missing, a header that it can find by itself comes first.
    """
    text = "#pragma clang system_header\n" * header.system + f'#include "{header.path}"\n'
    if not needed and not header.overrides:
        text = f"#if __has_include_next(<{name}>)\n#include_next <{name}>\n#else\n{text}#endif\n"
    return f"{FORWARDS}/{name}", os.fsencode(text)


class PreludeLine(NamedTuple):
    name: str  # the one that it defines; empty if there may be any
    text: str


def joined(lines: Iterable[PreludeLine]) -> bytes:
    return encode("".join(line.text + "\n" for line in lines))


class Guesses(NamedTuple):
    predicted: Mapping[str, FoundFile] = {}  # headers that the text suggests will be missing
    headers: Mapping[str, FoundFile] = {}  # those that clang did miss
    defines: Mapping[str, str] = {}  # macros that the build is taken to define
    siblings: tuple[FoundFile, ...] = ()
    standard_headers: tuple[str, ...] = ()
    symbols: tuple[str, ...] = ()
    arrays: tuple[str, ...] = ()  # tables of constants
    types: Mapping[str, str] = {}  # each with what it is declared as
    members: Mapping[str, Mapping[str, bool]] = {}  # of those that are structs, and whether each is an array
    macros: tuple[str, ...] = ()  # as they follow `#define`: `EXPORT`, `ALIGNED(...)`, `MANGLED(name, ...) name`
    functions: Mapping[str, str] = {}  # each with the type of its result
    builtins: tuple[str, ...] = ()  # those that have to accept the stubs as arguments
    version: str | None = None  # of OpenCL C

    @property
    def macro_names(self) -> list[str]:
        return [re.split(r"[( ]", definition)[0] for definition in self.macros]

    @property
    def names(self) -> set[str]:
        """The names that have stubs."""
        return {*self.symbols, *self.arrays, *self.types, *self.macro_names, *self.functions}

    @property
    def all_headers(self) -> dict[str, FoundFile]:
        return {**self.predicted, **self.headers}

    @property
    def files(self) -> list[FoundFile]:
        return [*self.all_headers.values(), *self.siblings]

    def without(self, names: Collection[str]) -> "Guesses":
        """With no stubs for some names."""
        return self._replace(
            symbols=tuple(name for name in self.symbols if name not in names),
            arrays=tuple(name for name in self.arrays if name not in names),
            types={name: spelled for name, spelled in self.types.items() if name not in names},
            macros=tuple(each for each, name in zip(self.macros, self.macro_names, strict=True) if name not in names),
            functions={name: result for name, result in self.functions.items() if name not in names},
        )

    def prelude(self) -> list[PreludeLine]:
        """Unlike `-D`, an enumerator leaves its name in the tree, and unlike a variable it can size an array.

        The values differ so that they can label the cases of one `switch`. None of them is ever used.
        """
        lines = [
            *((name, f"#define {name} {value}") for name, value in self.defines.items()),
            *(("", f"#include <{name}>") for name in self.standard_headers),
            *((name, f"enum {{ {name} = {64 + 8 * number} }};") for number, name in enumerate(self.symbols)),
            *((name, f"extern __constant int {name}[];") for name in self.arrays),
            *((name, self._typedef(name)) for name in self.types),
            *((name, f"#define {each}") for name, each in zip(self.macro_names, self.macros, strict=True)),
            *[("", _VARIADIC)] * bool(self.functions or self.builtins),
            *[("", f'#include "{_BUILTINS}"')] * bool(self.builtins),
            *((name, f"{type_} __attribute__((overloadable)) {name}(...);") for name, type_ in self.functions.items()),
            *(("", f'#include "{sibling.path}"') for sibling in self.siblings),
        ]
        return list(map(PreludeLine._make, lines))

    def _typedef(self, name: str) -> str:
        if name not in self.members:
            return f"typedef {self.types[name]} {name};"
        length = f"{name}_length"
        members = (f"int {member}{f'[{length}]' * is_array};" for member, is_array in self.members[name].items())
        return f"enum {{ {length} = 64 }}; typedef struct {{ {' '.join(members)} }} {name};"

    def overlay(self) -> dict[str, bytes]:
        files = dict(forwarder(name, header, needed=False) for name, header in self.predicted.items())
        files.update(forwarder(name, header, needed=True) for name, header in self.headers.items())
        if self.builtins:
            lines = (line for name in self.builtins for line in lenient_builtins.declarations(name))
            files[_BUILTINS] = encode("\n".join(("#pragma clang system_header", *lines)))
        if prelude := self.prelude():
            files[PRELUDE] = joined(prelude)
        return files
