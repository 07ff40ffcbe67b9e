"""Asks clang for the macros that it defines before the first line of a file."""

from collections import defaultdict
from collections.abc import Sequence

from maplint.frontend.lex.files import Files, Text
from maplint.frontend.libclang.translation_unit import TranslationUnit
from maplint.frontend.recovery.assumptions import VIRTUAL
from maplint.source import encode

_QUOTE = b"#define MAPLINT_QUOTE(...) #__VA_ARGS__\n#define MAPLINT_VALUE(...) MAPLINT_QUOTE(__VA_ARGS__)\n"
_SHOW = b'#ifdef %b\n#pragma GCC error "%b=" MAPLINT_VALUE(%b)\n#endif\n'
_SHOW_OPERATOR = b'#ifdef %b\n#pragma GCC error "%b=%b"\n#endif\n'
_OPERATORS = (b"__has_", b"__is_", b"_Pragma")  # built-in macros, which cannot be expanded without an operand

_known: dict[tuple[str, ...], dict[bytes, str | None]] = defaultdict(dict)


def predefined(arguments: tuple[str, ...], names: Sequence[bytes]) -> dict[bytes, str]:
    """Those of some names that are macros, each with its expansion."""
    known = _known[arguments]
    if asked := [name for name in names if name not in known]:
        lines = ((_SHOW_OPERATOR if name.startswith(_OPERATORS) else _SHOW) % (3 * (name,)) for name in asked)
        probe = Text(f"{VIRTUAL}/macros.c", _QUOTE + b"".join(lines))
        translation = TranslationUnit(probe, arguments, {probe.path: probe.data}, Files())
        shown = {encode(name): value for name, _, value in (each.message.partition("=") for each in translation.errors)}
        translation.close()
        known.update((name, shown.get(name)) for name in asked)
    return {name: value for name in names if (value := known[name]) is not None}
