"""Loops that only prepare data for others."""

from maplint.api import Indirection, Loop, Pattern


def is_packing(loop: Loop) -> bool:
    """Whether the loop only packs or unpacks a column, which is the cure for the loops that use it."""
    rows = {group.index.place for group in loop.groups if group.indirection is Indirection.ROWS and group.index}
    moving = [each for each in loop.accesses if each.stride.pattern is not Pattern.UNIFORM and each.place not in rows]
    is_copy = sorted(each.mode for each in moving) == ["read", "write"]
    return is_copy and any(each.stride.pattern is Pattern.UNIT for each in moving)


def fills_table(loop: Loop) -> bool:
    """A lone loop that reads no array is set-up, as that of a window is, unless a profile is to say."""
    moving = [each for each in loop.accesses if each.stride.pattern is not Pattern.UNIFORM]
    return loop.depth == 1 and not loop.measured and {each.mode for each in moving} == {"write"}
