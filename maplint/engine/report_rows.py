"""Converts facts to the rows of the report."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence

from maplint import facts
from maplint.facts import Pattern
from maplint.findings import THRESHOLD
from maplint.results import HeldBack, Json
from maplint.source import Place


def function_row(function: facts.Function, extent: Place, held_back: Sequence[HeldBack], opencl: bool) -> Json:
    rows = _Rows(function.place.path, held_back)
    row = {
        "name": function.name,
        **rows.place(function.place),
        "extent": rows.place(extent),
        "kernel": function.kernel is not None,
        "loops": [rows.loop(loop, not opencl) for loop in function.loops],
    }
    if function.kernel is not None:
        row["work_items"] = rows.kernel(function.kernel)
    return row


def skipped_row(skipped: facts.Skipped) -> Json:
    rows = _Rows(skipped.place.path)
    why = {"reason": skipped.reason, "cause": rows.place(skipped.cause), "remedy": skipped.help}
    return {"name": skipped.name, **rows.place(skipped.place), **why}


def request_json(counted: facts.KernelAccess | facts.Coalescing) -> str:
    """In the fields of an access's row. A group of accesses has the `ranges` that each lane touches, too."""
    if not isinstance(counted, facts.Coalescing):
        return json.dumps({"text": counted.text, "size": counted.size, **_request(counted)}) if counted.lanes else ""
    request, group = counted.request, counted.group
    offsets = {"assumed_offsets" if request.assumed else "lane_offsets": request.offsets}
    row = {"text": group.accesses[0].text, "lanes": request.lanes, **offsets, "ranges": request.ranges}
    return "" if group.size_guessed else json.dumps({**row, "transactions": _transactions(counted.transactions)})


def _request(access: facts.KernelAccess) -> Json:
    return {
        "transactions": _transactions(access.transactions),
        "banks": _fields(access.banks, "ways", "count", "width", "phase", "broadcast"),
        "lanes": list(access.lanes),
        "lane_offsets": None if access.lane_offsets is None else list(access.lane_offsets),
        "assumed_offsets": None if access.assumed_offsets is None else list(access.assumed_offsets),
    }


def _transactions(transactions: facts.Transactions | None) -> Json | None:
    return _fields(transactions, "needed", "fewest", "size", "lanes", "estimated")


def _reason(held: HeldBack) -> str:
    if held.reason:
        return held.reason
    if not round(held.impact):
        return "it is estimated to lose no time"
    return f"it is estimated to lose {held.impact:,.0f} of {held.baseline:,.0f} cycles, less than {THRESHOLD:.0%}"


def _fields(record: object, *names: str) -> Json | None:
    return None if record is None else {name: getattr(record, name) for name in names}


def _strides(accesses: Iterable[facts.Access]) -> Json:
    count = Counter(access.stride.pattern for access in accesses)
    return {
        "uniform": count[Pattern.UNIFORM],
        "unit": count[Pattern.UNIT],
        "constant": count[Pattern.CONSTANT],
        "variable": count[Pattern.GATHER] + count[Pattern.IRREGULAR],
        "unknown": count[Pattern.UNKNOWN],
    }


def _cost(cost: facts.Cost | None) -> Json | None:
    if cost is None:
        return None
    given = ("vector_length", "trip_count", "trip_count_assumed", "scalar_cost", "vector_cost", "overhead")
    derived = ("speedup", "vectors", "remainder", "scalar_total", "vector_total", "pays_from")
    items = [_fields(item, "what", "count", "scalar", "vector") for item in cost.items]
    return {**{name: getattr(cost, name) for name in given + derived}, "items": items}


class _Rows:
    """Builds the rows of one file. A place has a `path` only where it lies in another."""

    def __init__(self, path: str, held_back: Sequence[HeldBack] = ()) -> None:
        self._path, self._held_back = path, held_back
        self._mentions: dict[facts.Mention, Json] = {}

    def place(self, place: Place) -> Json:
        path, line, column, end_line, end_column = place
        row = {"line": line, "column": column, "end_line": end_line, "end_column": end_column}
        return row if path == self._path else {"path": path, **row}

    def loop(self, loop: facts.Loop, on_cpu: bool) -> Json:
        on_cpu, remark = on_cpu and not loop.offloaded, loop.remark
        return {
            **self.place(loop.place),
            "extent": self.place(loop.extent),
            "site": loop.site,
            "depth": loop.depth,
            "trip_count": loop.trip_count,
            "vectorizable": loop.vectorizable and str(loop.vectorizable),
            "max_safe_length": loop.max_safe_length,
            "assumes": list(loop.assumes),
            "cpu": loop.cpu.name,
            "assumed_flags": loop.optimization.assumed,
            "line_bytes": loop.cpu.line_bytes,
            "strides": _strides(loop.accesses),
            "accesses": [
                {**self._access(number, access), "alignment": access.alignment, "masked": access.masked}
                for number, access in enumerate(loop.accesses, 1)
            ],
            "dependences": [self._dependence(dependence) for dependence in loop.dependences],
            "reductions": [self._reduction(reduction) for reduction in loop.reductions],
            "cost": _cost(loop.cost),
            "cycles": loop.cycles if on_cpu else None,
            "bound": loop.bottleneck if on_cpu else None,
            "compiler": remark and ("vectorized" if remark.vectorized else "scalar"),
            "compiler_reason": (remark and remark.reason) or None,
            "held_back": self._held_back_in(loop.place),
        }

    def kernel(self, kernel: facts.Kernel) -> Json:
        return {
            "has_divergence": kernel.has_divergence(),
            "device": kernel.device.name,
            "strides": _strides(kernel.accesses),
            "accesses": [self._kernel_access(number, access) for number, access in enumerate(kernel.accesses, 1)],
            "branches": [self._branch(branch) for branch in kernel.branches],
            "values": [self._value(value) for value in kernel.values],
            "held_back": self._held_back_in(kernel.place),
        }

    def _held_back_in(self, subject: Place) -> list[Json]:
        return [
            {
                "rule": each.rule,
                **self.place(each.place),
                "message": each.message,
                "cycles_lost": round(each.impact),
                "baseline": round(each.baseline),
                "reason": _reason(each),
            }
            for each in self._held_back
            if each.subject == subject
        ]

    def _mention(self, mention: facts.Mention) -> Json:
        """One object for all the dependences that share an end, so that it is pickled once."""
        return self._mentions.get(mention) or self._mentions.setdefault(
            mention, {**self.place(mention.place), "text": mention.text}
        )

    def _access(self, number: int, access: facts.Access) -> Json:
        stride = access.stride
        return {
            "id": number,
            **self.place(access.place),
            "text": access.text,
            "variable": access.variable,
            "name": access.name,
            "mode": access.mode,
            "via": list(access.via),
            "size": access.size,
            "pattern": str(stride.pattern),
            "stride": stride.elements,
            "stride_bytes": stride.bytes,
            "usual_stride": stride.usual,
            "step_bytes": stride.step,
        }

    def _kernel_access(self, number: int, access: facts.KernelAccess) -> Json:
        return {
            **self._access(number, access),
            "space": access.space.name.lower(),
            "divergent_control": access.divergent_control,
            **_request(access),
        }

    def _dependence(self, dependence: facts.Dependence) -> Json:
        return {
            "kind": dependence.kind,
            "variable": dependence.variable,
            "name": dependence.name,
            "certainty": str(dependence.certainty),
            "distance": dependence.distance,
            "source": self._mention(dependence.source),
            "sink": self._mention(dependence.sink),
            "witness": dependence.witness,
        }

    def _reduction(self, reduction: facts.Reduction) -> Json:
        return {
            "variable": reduction.variable,
            "operator": reduction.operator,
            "update": self._mention(reduction.update),
            "floating": reduction.floating,
            "in_memory": reduction.in_memory,
        }

    def _branch(self, branch: facts.Branch) -> Json:
        verdict = {"keyword": branch.keyword, "divergent": branch.divergent, "chain": self._chain(branch.chain)}
        return {**self.place(branch.place), **verdict}

    def _value(self, value: facts.Assignment) -> Json:
        return {
            "name": value.name,
            **self.place(value.place),
            "divergent": value.divergent,
            "dimensions": list(value.dimensions),
            "stride": value.stride,
            "divergent_uses": [self.place(use) for use in value.divergent_uses],
            "chain": self._chain(value.chain),
        }

    def _chain(self, chain: Sequence[facts.Step]) -> list[Json]:
        return [{**self.place(step.place), "reason": step.reason} for step in chain]
