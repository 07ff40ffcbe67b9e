"""Inlay hints: a stride after each access."""

from collections import defaultdict
from collections.abc import Collection

from lsprotocol import types

from maplint.output.escape import visible
from maplint.results import Json
from maplint.server import rows
from maplint.server.text import Point, Text

_MAX_STRIDES = 3  # an access in a function has one for each call


def inlay_hints(functions: Collection[Json], text: Text, wanted: types.Range) -> list[types.InlayHint]:
    """Where an access has a stride both between work-items and along a loop, the first is the one that costs."""
    by_loop = _strides([access for function in functions for loop in function["loops"] for access in loop["accesses"]])
    by_kernel = _strides([access for each in functions if each["kernel"] for access in each["work_items"]["accesses"]])
    first, last = text.point(wanted.start), text.point(wanted.end)
    return [
        types.InlayHint(
            text.position(*point),
            visible(" | ".join(strides[:_MAX_STRIDES]) + " | ..." * (len(strides) > _MAX_STRIDES)),
            tooltip="between neighbouring work-items" if point in by_kernel else "from one iteration to the next",
            padding_left=True,
        )
        for point, strides in sorted((by_loop | by_kernel).items())
        if first <= point <= last and strides != ["unknown"]
    ]


def _strides(accesses: list[Json]) -> dict[Point, list[str]]:
    found: dict[Point, list[str]] = defaultdict(list)
    for access in rows.here(accesses):
        if (stride := rows.stride(access)) not in found[rows.end(access)]:
            found[rows.end(access)].append(stride)
    return found
