"""The overruns of a kernel, in the launches that it may have."""

from collections.abc import Iterator
from functools import cache, cached_property, partial
from math import gcd

from maplint.analysis.bounds import defaults, extents, guards, overruns
from maplint.analysis.bounds.extents import Extent
from maplint.analysis.bounds.witnesses import Scene
from maplint.analysis.gpu.launch.constraints import Launch
from maplint.analysis.gpu.launch.launches import Launches
from maplint.analysis.model import Model
from maplint.analysis.summaries.arguments import parameters
from maplint.facts import Evidence, Mention, Overrun
from maplint.ir.instructions import Parameter
from maplint.kernel_launch import KernelLaunch
from maplint.symbolic.access import Access
from maplint.symbolic.polynomial import GROUP_IDS, number


class KernelBounds:
    def __init__(self, model: Model, launches: Launches, stated: KernelLaunch) -> None:
        self.model, self.launches, self._stated = model, launches, stated
        self.accesses = list(map(model.access, overruns.judged(model, model.effects)))
        self._scene = cache(self._make_scene)

    def _make_scene(self, launch: Launch) -> Scene:
        launches, wholes = self.launches, self._stated.global_size
        if all(wholes):  # where the host leaves the size of a group to the driver, it divides the global size
            x, y, z = (gcd(size, whole or 1) for size, whole in zip(launch.local, wholes, strict=True))
            a, b, c = ((whole or 1) // size for size, whole in zip((x, y, z), wholes, strict=True))
            launch = launch._replace(local=(x, y, z), groups=(a, b, c))
        ids = {atom: count for each, count in launches.ids(launch) if (atom := each.atom)}
        return Scene(launches.sized(launch), ids=ids, name=partial(launches.name, launch))

    @cached_property
    def typical(self) -> Scene:
        launch = self.launches.typical
        return self._scene(launch)._replace(details=list(self.launches.describe(launch)))

    def scenes(self) -> Iterator[Scene]:
        """A fault must show in all, since the host is trusted to choose a launch that suits the kernel."""
        yield from map(self._scene, self.launches.spread())
        yield self.typical

    @cached_property
    def verdicts(self) -> overruns.Verdicts:
        found = {each: verdict for each in self.accesses if (verdict := overruns.worst(self._overruns(each)))}
        proven = {each for each, verdict in found.items() if isinstance(verdict, Overrun)}
        sized = {each for each in self.accesses if self._buffer(each) is not None and all(self._stated.global_size)}
        unsure = [each for each in self.accesses if each not in proven and each not in sized]
        suspected = guards.overruns(self.model, self.accesses, unsure, lambda: self.typical)
        if self._stated.is_fitted:
            suspected = (each for each in suspected if each.evidence is not Evidence.MISSING_GUARD)
        return overruns.Verdicts.of([*found.values(), *suspected])

    def _overruns(self, access: Access) -> Iterator[overruns.Verdict]:
        found = list(extents.in_view(self.model, access))
        if isinstance(access.base_value, Parameter):
            size, place = self._buffer(access), self._stated.place
            length, launch = (None, None) if size is None else (number(size), place and Mention(place, ""))
            found.append(Extent(access.offset, access.size, length, Evidence.HOST, launch))
        for extent in found:
            may_be_offset = bool(extent.start.varies & GROUP_IDS) and not all(self._stated.global_size)
            for each in overruns.leaving(self.model, access, extent, self.scenes, not may_be_offset):
                if isinstance(each, Overrun) and not each.before and not each.condition:
                    yield each._replace(condition=defaults.condition(self.model, access, by_size=True))
                else:
                    yield each

    def _buffer(self, access: Access) -> int | None:
        """The bytes that the host gives the argument that an access goes through."""
        own = parameters(self.model) if self._stated.buffers else []
        return next((size for at, size in self._stated.buffers if own[at : at + 1] == [access.base_value]), None)
