"""How the requests of a warp fall on the banks of local memory."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import repeat
from typing import NamedTuple

from maplint import targets
from maplint.analysis.gpu.memory.warps import Request, Trace, Warps
from maplint.facts import Banks
from maplint.symbolic.access import Access
from maplint.symbolic.polynomial import LOCAL_IDS, Poly

_WIDEST = 16  # bytes that a lane moves at once
_LARGEST_MEMORY = 1 << 16  # bytes


class _Conflict(NamedTuple):
    """The worst conflict of one request."""

    ways: int
    lanes: Sequence[int]  # that are served together
    is_known: bool  # or else lanes whose addresses cannot be compared may make it worse


def banks(warps: Warps, access: Access, offset: Poly) -> tuple[Banks, Request] | None:
    """Of the worst request, if an access were at this offset. None if that may conflict, but is not known to."""
    device, size = warps.device, access.size.constant
    traces = warps.traces(access, _within_word(offset, device.bank_bytes), _LARGEST_MEMORY)
    if not traces:
        return None

    def with_conflicts(trace: Trace) -> tuple[Trace, list[_Conflict]]:
        return trace, [
            _conflict(device.name, each._replace(iteration=()), size, access.writes) for each in trace.requests
        ]

    trace, conflicts = max(map(with_conflicts, traces), key=lambda each: max(one.ways for one in each[1]))
    worst, request = max(
        zip(conflicts, trace.requests, strict=True), key=lambda each: (each[0].ways, len(each[1].lanes))
    )
    if worst.ways == 1 and not all(each.is_known for each in conflicts):
        return None
    known = [each.ways for each in conflicts if each.is_known or each.ways > 1]  # these represent the rest
    waits = (sum(known) / len(known) - 1) * len(conflicts) / trace.iterations
    loops = request.iteration if min(known) < worst.ways else ()
    when = tuple((loop.origin.head, number + 1) for loop, number in loops if not loop.is_goto)
    found = Banks(worst.ways, device.banks, device.bank_bytes, tuple(worst.lanes), waits, when, not worst.is_known)
    return replace(found, broadcast=_broadcasts(device, access.writes)), request


def _within_word(offset: Poly, word: int) -> Poly:
    """Without what moves all the lanes by whole words, which changes no conflict."""
    moving = offset.part(LOCAL_IDS)
    if not moving:
        return moving
    rest = {monomial: factor for monomial, factor in offset.terms.items() if factor % word}
    return Poly(rest | moving.terms, offset.constant % word)


@lru_cache(maxsize=4096)  # unrolled and inlined code makes the same requests many times
def _conflict(name: str, request: Request, size: int, writes: bool) -> _Conflict:
    device = targets.device(name)
    word, size = device.bank_bytes, min(size, _WIDEST)
    phase_of = _phases(device, max(word, 1 << (size - 1).bit_length()), writes)
    together = defaultdict[tuple[int, int], dict[int, int]](dict)
    for lane, offset, group in zip(request.lanes, request.offsets, request.classes or repeat(0), strict=False):
        together[phase_of[lane], group][lane] = offset
    most, longest = 0, dict[int, int]()
    for members in together.values():
        if len(members) <= most:
            continue
        words = [each for at in members.values() for each in range(at // word, (at + size - 1) // word + 1)]
        asked = [each % device.banks for each in (set(words) if _broadcasts(device, writes) else words)]
        if (ways := 1 if len(set(asked)) == len(asked) else max(Counter(asked).values())) > most:
            most, longest = ways, members
    return _Conflict(most, list(longest), len({phase for phase, _ in together}) == len(together))


def _broadcasts(device: targets.Device, writes: bool) -> bool:
    return not (writes and device.writes_conflict)


def _phases(device: targets.Device, width: int, writes: bool) -> Sequence[int]:
    """For each lane, the phase in which it is served. An inactive lane keeps its place."""
    if width == _WIDEST and not writes and device.wide_read_phases:
        return device.wide_read_phases
    return [lane // device.bank_lanes[str(width)] for lane in range(device.lanes)]
