"""What the ladder of `recover.py` has supplied for one file, and the files that put it before clang."""

import os
from dataclasses import dataclass, field
from typing import NamedTuple

from maplint.source import encode

# Nothing is on the disk here: these files exist only as buffers.
VIRTUAL = "/maplint-virtual"
FORWARDS = VIRTUAL + "/include"
PRELUDE = VIRTUAL + "/prelude.h"
STAND_INS = os.path.join(os.path.dirname(__file__), "include")

_VARIADIC = "#pragma OPENCL EXTENSION __cl_clang_variadic_functions : enable"


class Found(NamedTuple):
    """A file that supplies what is missing."""

    path: str
    doubt: str = ""  # why it may be the wrong one
    system: bool = False


def forwarder(name: str, header: Found, needed: bool) -> tuple[str, bytes]:
    """The path and the text of a file that leads `#include <name>` to a header, wherever that lies.

    Adding the header's folder would bring in its neighbours too, and make the order of the folders matter. Until clang
    has reported the name as missing, a header that it can find by itself comes first.
    """
    text = "#pragma clang system_header\n" * header.system + f'#include "{header.path}"\n'
    if not needed:
        text = f"#if __has_include_next(<{name}>)\n#include_next <{name}>\n#else\n{text}#endif\n"
    return f"{FORWARDS}/{name}", os.fsencode(text)


@dataclass(slots=True)
class Guesses:
    foreseen: dict[str, Found] = field(default_factory=dict)  # headers that the text suggests will be missing
    headers: dict[str, Found] = field(default_factory=dict)  # those that clang did miss
    siblings: list[Found] = field(default_factory=list)
    standard_headers: list[str] = field(default_factory=list)
    symbols: list[str] = field(default_factory=list)
    types: list[str] = field(default_factory=list)
    decorations: list[str] = field(default_factory=list)  # such as `EXPORT`, taken to expand to nothing
    functions: dict[str, str] = field(default_factory=dict)  # each with the type of its result
    version: str | None = None  # of OpenCL C

    @property
    def names(self) -> set[str]:
        return {*self.symbols, *self.types, *self.decorations, *self.functions}

    @property
    def files(self) -> list[Found]:
        return [*(self.foreseen | self.headers).values(), *self.siblings]

    def prelude(self) -> bytes:
        """Unlike `-D`, an enumerator leaves its name in the tree, and unlike a variable it can size an array.

        The values differ so that they can label the cases of one `switch`. None of them is ever used.
        """
        lines = [
            *(f"#include <{name}>" for name in self.standard_headers),
            *(f"enum {{ {name} = {64 + 8 * number} }};" for number, name in enumerate(self.symbols)),
            *(f"typedef int {name};" for name in self.types),
            *(f"#define {name}" for name in self.decorations),
            *[_VARIADIC] * bool(self.functions),
            *(f"{result} __attribute__((overloadable)) {name}(...);" for name, result in self.functions.items()),
            *(f'#include "{sibling.path}"' for sibling in self.siblings),
        ]
        return encode("".join(line + "\n" for line in lines))

    def overlay(self) -> dict[str, bytes]:
        files = dict(forwarder(name, header, needed=False) for name, header in self.foreseen.items())
        files.update(forwarder(name, header, needed=True) for name, header in self.headers.items())
        if prelude := self.prelude():
            files[PRELUDE] = prelude
        return files
