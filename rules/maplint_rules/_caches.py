"""Which groups of accesses cost a loop misses of the cache."""

from maplint.api import Group, Loop


def may_miss(group: Group, loop: Loop) -> bool:
    """Whether it may outgrow the first-level cache, and is no walk through the channels of a pixel."""
    small = group.on_stack or (group.footprint is not None and group.footprint <= loop.cpu.l1_bytes)
    handles = group.record and group.record.links  # they are few beside what they point to
    return not small and not handles and not group.over_channels
