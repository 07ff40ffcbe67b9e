"""What the settings, a comment or the host's code say of how a kernel is launched."""

from typing import Any, NamedTuple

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
    global_size: Sizes = UNKNOWN_SIZES  # of a host's launch with no offset, where the local size may be open
    is_fitted: bool = False  # the host's global size is an argument, or a product with one, and is not rounded up

    @classmethod
    def from_row(cls, row: Any) -> "KernelLaunch":
        """As JSON gives it back."""
        kernel, local_size, groups, arguments, buffers, place, global_size, is_fitted = row
        pairs = (tuple((key, value) for key, value in each) for each in (arguments, buffers))
        sizes = tuple(local_size), tuple(groups)
        return cls(kernel, *sizes, next(pairs), next(pairs), place and Place(*place), tuple(global_size), is_fitted)

    @property
    def is_empty(self) -> bool:
        return not any(
            (*self.local_size, *self.groups, *self.global_size, self.arguments, self.buffers, self.is_fitted)
        )

    def under(self, other: "KernelLaunch") -> "KernelLaunch":
        """This launch with what a more trusted source states on top."""
        return self._replace(
            local_size=other.local_size if any(other.local_size) else self.local_size,
            groups=other.groups if any(other.groups) else self.groups,
            arguments=tuple(dict((*self.arguments, *other.arguments)).items()),
            place=other.place or self.place,
            global_size=UNKNOWN_SIZES if any(other.groups) else self.global_size,
            is_fitted=self.is_fitted and not any(other.groups),
        )


class HostFacts(NamedTuple):
    """What is certain of the kernels of one file."""

    launches: tuple[KernelLaunch, ...] = ()
    defines: tuple[str, ...] = ()  # `NAME` or `NAME=VALUE`, for the `-D` options of all its builds
