"""Interleaved channels, which are laid out as they have to be."""

from maplint.api import Group

_WIDEST_PIXEL = 16  # bytes: four floats
_WIDEST_STRUCT = 8  # a larger one is the program's own choice


def is_pixel(group: Group) -> bool:
    return 0 < abs(group.stride.step or 0) <= (_WIDEST_STRUCT if group.record else _WIDEST_PIXEL)
