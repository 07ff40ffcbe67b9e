"""Reads the launches that a user states: a `[[kernels]]` table, or the text of a `maplint: launch` comment."""

import re
from collections.abc import Mapping

from maplint.kernel_launch import UNKNOWN_SIZES, KernelLaunch, Sizes
from maplint.project.errors import UsageError, blame, unknown
from maplint.project.options import read_sizes

_KEYS = ("name", "local-size", "groups", "arguments")
_PAIR = re.compile(r"[\s,]*([\w.-]+)\s*=\s*(?:\[([^\]]*)\]|\{([^}]*)\}|((?:[^\s,]|,\s*(?=\d))+))")


def from_table(table: Mapping[str, object]) -> KernelLaunch:
    for key in table:
        if key not in _KEYS:
            raise unknown("key", key, _KEYS)
    name, arguments = table.get("name"), table.get("arguments", {})
    if not isinstance(name, str) or not name:
        raise UsageError('each one needs `name`, a kernel\'s name or a glob such as "reduce_*"')
    if not isinstance(arguments, dict):
        raise UsageError("arguments: expected a table, such as { step = 4 }")
    values = tuple((key, _integer(key, value)) for key, value in arguments.items())
    return KernelLaunch(name, _sizes(table, "local-size"), _sizes(table, "groups"), values)


def from_comment(kernel: str, text: str) -> KernelLaunch:
    """The text is `local-size=16,16 groups=1 arguments={step=4}`. The last may also be `arguments.step=4`."""
    pairs = _pairs(text)
    arguments = _pairs(pairs.pop("arguments", ""))
    for key in [key for key in pairs if key.startswith("arguments.")]:
        arguments[key.removeprefix("arguments.")] = pairs.pop(key)
    if not pairs and not arguments:
        raise UsageError("expected `local-size=`, `groups=` or `arguments=`")
    return from_table({**pairs, "name": kernel, "arguments": arguments})


def _pairs(text: str) -> dict[str, str]:
    pairs, start = {}, 0
    while found := _PAIR.match(text, start):
        pairs[found[1]], start = found[2] or found[3] or found[4] or "", found.end()
    if rest := text[start:].strip():
        raise UsageError(f"expected KEY=VALUE, not `{rest}`")
    return pairs


def _sizes(table: Mapping[str, object], key: str) -> Sizes:
    with blame(key):
        return read_sizes(table[key]) if key in table else UNKNOWN_SIZES


def _integer(name: str, value: object) -> int:
    if not re.fullmatch(r"-?[0-9]{1,19}", str(value)):
        raise UsageError(f"arguments: expected an integer for `{name}`, not `{value}`")
    return int(str(value))
