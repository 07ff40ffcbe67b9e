"""Ties a function's loops to the lines that a profile counts, and to the compiler's remarks. This runs in a worker."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from maplint import facts
from maplint.analysis.variable_uses import walk
from maplint.frontend.syntax import Function, Kind, Node
from maplint.project import paths
from maplint.results import Lines, LoopOutline, Remark, loop_key
from maplint.source import Place
from maplint.traversal import reachable


def attach(loops: Sequence[facts.Loop], remarks: Iterable[Remark], unmeasured: Sequence[str] | None) -> None:
    """A compiler may have several copies of a loop, and judges one again after it has vectorized it."""
    spans = _spans(loops)
    for remark in sorted(remarks, key=lambda each: not each.vectorized):
        if loop := _innermost(spans, remark.path, (remark.line, remark.column)):
            loop.remark = loop.remark or remark
    for loop in loops if unmeasured is not None else ():
        # A profile of the host says nothing of a loop that runs on a GPU.
        loop.measured = paths.real(loop.place.path) not in (unmeasured or ()) and not loop.offloaded


def outlines(function: Function, loops: Sequence[facts.Loop]) -> dict[str, LoopOutline]:
    spans, called = _spans(loops), defaultdict(list)
    for call in _simple_calls(function) if loops else ():
        if loop := _innermost(spans, paths.real(call.place.path), call.place.start):
            called[loop].append(call.value)
    found = {}
    for loop, span in spans.items():
        if loop.measured:
            callees = reachable(called[loop], lambda callee: (each.value for each in _simple_calls(callee)))
            lines = Lines(span.path, span.line, span.end_line)
            found[loop_key(span.path, *loop.place.start)] = LoopOutline(lines, list(map(_lines, callees)))
    return found


def _spans(loops: Iterable[facts.Loop]) -> dict[facts.Loop, Place]:
    """With its pragmas, where a compiler places the control of a loop that it shares out or must vectorize."""
    spans = {}
    for loop in loops:
        extent = loop.extent
        line, column = min(
            [extent.start, *(each.place.start for each in loop.directives if each.place.path == extent.path)]
        )
        spans[loop] = extent._replace(path=paths.real(extent.path), line=line, column=column)
    return spans


def _innermost(spans: dict[facts.Loop, Place], path: str, position: tuple[int, int]) -> facts.Loop | None:
    """The loops of one macro have one place. If several are innermost, none is known to be meant."""
    around = [loop for loop, span in spans.items() if span.path == path and span.start <= position <= span.end]
    last = max((spans[loop].start for loop in around), default=None)
    found = [loop for loop in around if spans[loop].start == last]
    deepest = [loop for loop in found if loop.depth == max(each.depth for each in found)]
    return deepest[0] if len(deepest) == 1 else None


def _simple_calls(function: Function) -> Iterator[Node]:
    """Of the project's functions that have no loop."""
    for node in walk([function.body.block] if function.body else []):
        callee = node.value if node.kind is Kind.CALL else None
        if callee and not callee.system and callee.body and not callee.body.loops:
            yield node


def _lines(function: Function) -> Lines:
    last = function.body.block.place.end_line if function.body else function.place.line
    return Lines(paths.real(function.place.path), function.place.line, last)
