"""What one host program does with a kernel, and what is certain once all such uses are put together."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from maplint.kernel_launch import KernelLaunch

_MAX_ALTERNATIVES = 3  # launches of one kernel that are analysed apart
_Key = TypeVar("_Key", int, int | str)


class KernelUse(NamedTuple):
    """A launch, or what may be one: then `launch` has only the kernel's name, or a glob for it."""

    launch: KernelLaunch
    defines: tuple[str, ...] = ()  # the `-D` options that every build of its program has
    files: tuple[str, ...] = ()  # the names of the files from which its program may have been read
    is_exact: bool = True  # False if the call launches this kernel on some paths, and another on others
    members: tuple[str, ...] = ()  # the members and globals in which its handle is kept

    def unread(self) -> "KernelUse":
        return KernelUse(KernelLaunch(self.launch.kernel, is_fitted=self.launch.is_fitted), self.defines, self.files)


def alternatives(uses: Sequence[KernelUse]) -> list[KernelLaunch]:
    """A value is kept only if every launch has one. Launches stay apart only if each is surely of this kernel."""
    launches = [each.launch for each in uses]
    apart = {_shared(each, launches, agree=False)._replace(place=None): each.place for each in reversed(launches)}
    if len(apart) <= _MAX_ALTERNATIVES and all(each.is_exact for each in uses):
        found = [launch._replace(place=place) for launch, place in apart.items()]
    else:
        found = [_shared(each, launches, agree=True) for each in launches[:1]]
    return sorted((each for each in found if not each.is_empty), key=lambda each: each.place or ())


def common_defines(uses: Sequence[KernelUse]) -> list[str]:
    return [option for use in uses[:1] for option in use.defines if all(option in each.defines for each in uses)]


def _shared(launch: KernelLaunch, others: Sequence[KernelLaunch], agree: bool) -> KernelLaunch:
    """Without the values that another launch lacks or, if they must `agree`, has otherwise."""

    def kept(value: int | None, rivals: Sequence[int | None]) -> int | None:
        return value if all(each == value if agree else each is not None for each in rivals) else None

    def pairs(own: Sequence[tuple[_Key, int]], rivals: list[dict[_Key, int]]) -> tuple[tuple[_Key, int], ...]:
        return tuple((key, n) for key, n in own if kept(n, [each.get(key) for each in rivals]) is not None)

    return launch._replace(
        local_size=tuple(map(kept, launch.local_size, zip(*(each.local_size for each in others), strict=True))),
        groups=tuple(map(kept, launch.groups, zip(*(each.groups for each in others), strict=True))),
        global_size=tuple(map(kept, launch.global_size, zip(*(each.global_size for each in others), strict=True))),
        is_fitted=any(each.is_fitted for each in others),
        arguments=pairs(launch.arguments, [dict(each.arguments) for each in others]),
        buffers=pairs(launch.buffers, [dict(each.buffers) for each in others]),
    )
