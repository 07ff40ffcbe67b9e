"""Declarations that stand in for a built-in of OpenCL, and accept arguments whose types are unknown."""

import re
from collections.abc import Iterator

_LANES = ("char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float", "double")
_GENERIC_TYPES = (*_LANES[4:], *(f"{lane}{width}" for lane in _LANES for width in (2, 3, 4, 8, 16)))
_CONVERSION = re.compile(r"convert_([a-z]+\d*)(?:_sat)?(?:_rt[ezpn])?")
_RESULTS = {
    **dict.fromkeys(("dot", "length", "distance", "fast_length", "fast_distance"), "float"),
    **dict.fromkeys(("any", "all"), "int"),
    "read_imagef": "float4",
    "read_imagei": "int4",
    "read_imageui": "uint4",
}


def declarations(name: str) -> Iterator[str]:
    """clang offers its own overloads only for a name that nothing declares. Most give their first argument's type."""
    if name.startswith("as_"):  # a macro. Like it, a saturating conversion is pure and gives an unknown value.
        macro, name = name, f"convert_{name.removeprefix('as_')}_sat"
        yield from (f"#undef {macro}", f"#define {macro} {name}")
    conversion = _CONVERSION.fullmatch(name)
    result = conversion[1] if conversion else _RESULTS.get(name)
    yield f"{result or 'int'} __attribute__((overloadable)) {name}(...);"
    yield from (f"{each} __attribute__((overloadable)) {name}({each}, ...);" for each in _GENERIC_TYPES if not result)
