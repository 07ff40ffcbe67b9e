"""The conclusions with which lenses and hovers start."""

from collections.abc import Iterable, Iterator

from maplint.output.escape import plural
from maplint.results import Json
from maplint.server import rows

_CONDITIONS = {"yes": "", "with-checks": " with run-time checks", "with-reassociation": " if reassociated"}
_OBSTACLES = {"no": "cannot vectorize", "unknown": "not known to vectorize", None: "outer loop"}
# The report's `constant` is any fixed stride but 0 and 1, which is seldom harmless.
_PATTERNS = {"constant": "strided", "variable": "irregular", "unit": "contiguous", "uniform": "at one address"}


def vectorizing(loop: Json) -> str:
    if (verdict := loop["vectorizable"]) in _OBSTACLES:
        return _OBSTACLES[verdict]
    if not loop["cost"]:
        return f"can vectorize{_CONDITIONS[verdict]}"
    speedup = round(loop["cost"]["speedup"], 2)
    if speedup <= 1:
        return f"vectorizing{_CONDITIONS[verdict]} would not pay: an estimated {speedup:.2f}x"
    return f"can vectorize{_CONDITIONS[verdict]}, for an estimated {speedup:.2f}x"


def patterns(strides: Json) -> Iterator[str]:
    """The worst first."""
    names = _PATTERNS | {"unknown": "unknown"}
    if counts := ", ".join(f"{strides[key]} {name}" for key, name in names.items() if strides[key]):
        yield f"accesses: {counts}"


def lockstep(loop: Json, kernels: Iterable[Json]) -> str | None:
    """Whether work-items leave a loop together. None if no kernel shows it."""
    branches = (branch for kernel in kernels for branch in kernel["work_items"]["branches"])
    if not (own := [each for each in rows.here(branches) if rows.start(each) == rows.start(loop)]):
        return None
    if any(each["divergent"] for each in own):
        return "work-items may run different numbers of iterations"
    return "work-items run the same number of iterations"


def memory_costs(accesses: list[Json]) -> Iterator[str]:
    """Of some accesses of a kernel."""
    if ways := max((each["banks"]["ways"] for each in accesses if each["banks"]), default=0):
        yield f"{ways}-way bank conflict" if ways > 1 else "no bank conflict"
    if scattered := {rows.start(each) for each in accesses if is_uncoalesced(each)}:
        yield plural(len(scattered), "uncoalesced access")


def is_uncoalesced(access: Json) -> bool:
    """A contiguous access that straddles a boundary needs one more transaction, and is coalesced still."""
    moved = access["transactions"]
    return bool(moved) and access["pattern"] not in ("unit", "uniform") and moved["needed"] > moved["fewest"]
