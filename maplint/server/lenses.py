"""Code lenses: a summary above each loop and kernel."""

from collections.abc import Iterable, Iterator

from lsprotocol import types

from maplint.output.escape import plural
from maplint.results import Diagnostic, Json
from maplint.server import rows, verdicts
from maplint.server.document import Document
from maplint.server.markup import label
from maplint.server.races import Races


def code_lenses(document: Document, findings: Iterable[Diagnostic]) -> list[types.CodeLens]:
    races = Races(findings, document.path)
    titles = ((row, " · ".join(parts)) for row, parts in _summaries(document.rows, races))
    return [
        # With no command's name, a lens is only a label.
        types.CodeLens(rows.span(row, document.text), types.Command(label(title), command=""))
        for row, title in titles
        if title
    ]


def _summaries(functions: list[Json], races: Races) -> Iterator[tuple[Json, Iterable[str]]]:
    kernels = [each for each in functions if each["kernel"]]
    for function in functions:
        if function["kernel"]:
            yield function, [*races.of_kernel(function), *_kernel(function["work_items"])]
        loops = rows.here(function["loops"])
        for loop in loops:
            if function["opencl"]:
                yield loop, filter(None, [verdicts.lockstep(loop, kernels)])
            else:
                yield loop, [*races.of_loop(loop, loops), *_loop(loop, races.touch(loop))]


def _loop(loop: Json, has_race: bool) -> Iterator[str]:
    if not has_race:
        yield verdicts.vectorizing(loop)
    certainties = [each["certainty"] for each in loop["dependences"]]
    for certainty in ("proven", "possible"):
        if certainty in certainties:
            yield plural(certainties.count(certainty), f"{certainty} dependence")
    if set(certainties) <= {"if-aliased"} and not has_race:
        yield "no dependences" + " unless pointers overlap" * bool(certainties)
    yield from verdicts.patterns(loop["strides"])


def _kernel(kernel: Json) -> Iterator[str]:
    yield from verdicts.memory_costs(kernel["accesses"])
    if branches := kernel["branches"]:
        yield f"{sum(each['divergent'] for each in branches)} of {len(branches)} branches may diverge"
    yield from verdicts.patterns(kernel["strides"])
    yield f"on {kernel['device']}"
