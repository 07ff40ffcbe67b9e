"""What the settings, a comment or the host's code say of how a kernel is launched."""

from typing import NamedTuple

from maplint.source import Place

Sizes = tuple[int | None, ...]  # one for each of the three dimensions; None where it is not known
UNKNOWN_SIZES: Sizes = (None, None, None)


class KernelLaunch(NamedTuple):
    kernel: str  # its name; in the settings, a glob
    local_size: Sizes = UNKNOWN_SIZES
    groups: Sizes = UNKNOWN_SIZES
    arguments: tuple[tuple[int | str, int], ...] = ()  # integers, by position or by name
    buffers: tuple[tuple[int, int], ...] = ()  # the bytes behind pointer arguments, `__local` ones too, by position
    place: Place | None = None  # of the comment, or of the host's call

    @property
    def is_empty(self) -> bool:
        return not any((*self.local_size, *self.groups, self.arguments, self.buffers))

    def under(self, other: "KernelLaunch") -> "KernelLaunch":
        """This launch with what a more trusted source states on top."""
        return self._replace(
            local_size=other.local_size if any(other.local_size) else self.local_size,
            groups=other.groups if any(other.groups) else self.groups,
            arguments=tuple(dict((*self.arguments, *other.arguments)).items()),
            place=other.place or self.place,
        )
