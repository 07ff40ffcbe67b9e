"""The header that declares the vendors' names which a unit uses, and the device that they show it is written for."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from functools import cache
from typing import NamedTuple

from maplint.frontend.lex.files import FUNCTION_HEAD, Text
from maplint.frontend.recovery.assumptions import STUBS, VIRTUAL
from maplint.frontend.vendors.respelling import respelled
from maplint.library import expand
from maplint.source.lexer import NAME, TokenStream

HEADER = VIRTUAL + "/vendors.h"
# The headers that a vendor's compiler comes with, and `ap_int` of any width.
ARGUMENTS = ("-idirafter", os.path.join(STUBS, "opencl"), "-Xclang", "-fexperimental-max-bitint-width=65536")
UNTYPED = "struct $untyped"  # the result of a function whose type follows its argument; see `declarations.toml`

_OPENING = f"""\
#pragma clang system_header
#pragma OPENCL EXTENSION __cl_clang_variadic_functions : enable
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define $overload __attribute__((overloadable))
{UNTYPED} {{ char unused; }};
"""
_SCALARS = "char uchar short ushort int uint long ulong half float double".split()
_TYPES = [scalar + lanes for scalar in _SCALARS for lanes in ("", "2", "3", "4", "8", "16")]


class Row(NamedTuple):
    result: str = ""
    text: str = ""
    needs: str = ""
    device: str = ""

    def lines(self, name: str) -> Iterator[str]:
        lanes = name[len(name.rstrip("0123456789")) :]
        fields = {"name": name, "last": name[-1], "lanes": lanes, "stem": name.removesuffix(lanes)}
        if self.result == "gentype":
            yield from (f"{each} $overload {name}({each}, ...);" for each in _TYPES)
        elif self.result:
            yield f"{self.result.format_map(fields)} $overload {name}(...);"
        if self.text:
            yield self.text.format_map(fields)


@cache
def table() -> dict[bytes, Row]:
    import tomli

    with open(os.path.join(os.path.dirname(__file__), "declarations.toml"), "rb") as file:
        rows = tomli.load(file)["rows"]
    found: dict[bytes, Row] = {}
    for row in rows:
        names = [name.encode() for pattern in row.pop("names").split() for name in expand(pattern)]
        found |= dict.fromkeys(names, Row(**row))
    return found


def overlay(texts: Mapping[str, TokenStream]) -> dict[str, bytes]:
    """What clang is to read in place of the files of an OpenCL unit, and `HEADER` if they need it."""
    names = {name for text in texts.values() for name in text.names}
    files = {path: data for path, text in texts.items() if (data := respelled(text, names)) is not text.data}
    names.update(name for data in files.values() for name in NAME.findall(data) if name.startswith(b"$"))
    if header := "\n".join(_declarations(names, texts.values())):
        files[HEADER] = f"{_OPENING}{header}\n".encode()
    return files


def _declarations(names: Set[bytes], texts: Iterable[TokenStream]) -> Iterator[str]:
    rows = {name: table()[name] for name in sorted(names & table().keys())}
    # A project may emulate a built-in. Its function can overload a declaration, but a macro would break it.
    macros = [name for name, row in rows.items() if "#define {name}" in row.text]
    users = (text for text in texts if not text.names.isdisjoint(macros))
    own = {name for text in users for name in FUNCTION_HEAD.findall(text.statements)}
    for name, row in rows.items():
        if not (name in macros and name in own) and (not row.needs or row.needs.encode() in names):
            yield from row.lines(name.decode())


def device(texts: Sequence[Text], live: Callable[[Text], TokenStream]) -> str | None:
    """The FPGA whose dialect the compiled code is in."""
    return next((found for text in texts if _device(text) and (found := _device(live(text)))), None)


def _device(text: TokenStream) -> str | None:
    lines = (line for line in text.directives if line.word == b"pragma")
    pragmas = {b"#" + word[0] for line in lines if (word := NAME.search(text.code, line.rest, line.end))}
    used = sorted((text.names | pragmas) & table().keys())
    return next(filter(None, (table()[name].device for name in used)), None)
