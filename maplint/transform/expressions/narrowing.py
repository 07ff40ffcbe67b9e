"""Arithmetic on `float` data that a literal or a function turns into `double`, and the edits that keep it narrow."""

import re
import struct
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from maplint.analysis.model import Model
from maplint.analysis.vectorize.iteration import Iteration
from maplint.datatypes import Sort, Type
from maplint.facts import DoublePromotion, Mention, Rewrite, Saving
from maplint.findings import Edit
from maplint.frontend.syntax import Kind, Node
from maplint.ir.instructions import Binary, Cast, PureCall
from maplint.ir.nodes import Value
from maplint.ir.operators import COMPARISONS
from maplint.library import lookup
from maplint.source import Source, editing
from maplint.targets.compilers import maths_function
from maplint.transform.expressions import text
from maplint.transform.rewrite import scope

_ARITHMETIC = ("+", "-", "*", "/")
_EXACT_FUNCTIONS = ("fabs", "floor", "ceil", "trunc", "rint", "nearbyint", "round", "fmin", "fmax", "copysign")
_LITERAL = re.compile(r"(\d+\.\d*|\.\d+|\d+(?=[eE]))([eE][-+]?\d+)?")
_RANGE = 1e-37, 1e38  # of the magnitudes that a `float` holds at full precision
_GPU_CYCLES = 8  # for a warp's operation in `double`, on a device with one such unit for 32 in `float`
_GPU_MATHS = 12  # operations in a division or a maths function
_CONVERSION = 0.5  # cycles, on a CPU
_WIDE_CONVERSION = 1.3  # of a vector, with the shuffle that splits or joins its halves
_WIDE_OPERATION = 0.5  # more for the second half


@dataclass
class _Region:
    """A tree of operations in `double`."""

    root: Node
    values: list[Value] = field(default_factory=list)
    nodes: set[Node] = field(default_factory=set)
    data: list[Node] = field(default_factory=list)  # its operands of type `float`
    literals: list[Node] = field(default_factory=list)
    calls: list[Node] = field(default_factory=list)
    roundings: int = 0  # the operations whose result may differ in `float`


def in_loop(iteration: Iteration, source: Source) -> DoublePromotion | None:
    regions = _regions(iteration.model, [each for each in iteration.computed if each in iteration.moving])
    if not regions:
        return None
    values = [value for each in regions for value in each.values]
    conversions: dict[Value, float] = {each: _CONVERSION for each in values if isinstance(each, Cast)}
    calls = {each: maths_function(f"{each.name}f") for each in values if isinstance(each, PureCall)}
    narrow = dict.fromkeys(conversions, 0.0)
    narrow.update((each, known.cycles) for each, known in calls.items() if known)
    narrow |= {each: iteration.cycles(each) / 1.5 for each in values if isinstance(each, Binary)}
    before, after = iteration.scalar(conversions), iteration.scalar(narrow)
    if iteration.vectorizes() and iteration.view.cost and (vector := iteration.vector()):
        lanes = iteration.view.cost.vector_length
        before = vector + sum(_WIDE_CONVERSION if each in conversions else _WIDE_OPERATION for each in values) / lanes
        after = iteration.vector({each: cycles / 4 for each, cycles in narrow.items()}) or before
    return _promotion(iteration.model, source, regions, iteration.between(before, after))


def in_kernel(model: Model, source: Source, effort: float) -> Iterator[DoublePromotion]:
    """One for each function, since other kernels may share it. `effort` has the cycles of a warp."""
    regions = _regions(model, model.function.values[: model.function.reachable])
    for function in dict.fromkeys(each.values[0].context.via[-1:] for each in regions):
        own = [each for each in regions if each.values[0].context.via[-1:] == function]
        values = (value for each in own for value in each.values)
        extra = sum(_GPU_CYCLES * _operations(each) * model.frequency.per_call(each.path) for each in values)
        yield _promotion(model, source, own, Saving(1 + extra / effort, extra * model.frequency.entries))


def _operations(value: Value) -> int:
    if isinstance(value, PureCall):
        return 1 if value.library.cost == "instruction" else _GPU_MATHS
    return _GPU_MATHS if isinstance(value, Binary) and value.operator == "/" else 1


def _is_float(kind: Type, size: int) -> bool:
    return kind.sort is Sort.FLOAT and kind.size == size


def _regions(model: Model, values: Iterable[Value]) -> list[_Region]:
    values, found = list(values), dict[Node, _Region | None]()
    for value in values:
        narrows = isinstance(value, Cast) and _is_float(value.type, 4) and _is_float(value.source.type, 8)
        compares = isinstance(value, Binary) and value.operator in COMPARISONS and _is_float(value.left.type, 8)
        if (narrows or compares) and value.origin and value.origin not in found:
            found[value.origin] = _region(model, value.origin)
    regions = list(filter(None, found.values()))
    owners = {node: region for region in regions for node in region.nodes}
    for value in values:
        if value.origin and (region := owners.get(value.origin)) and isinstance(value, (Binary, Cast, PureCall)):
            region.values.append(value)
    return [each for each in regions if each.values]


def _region(model: Model, root: Node) -> _Region | None:
    """None where `double` is asked for, and where a compiler narrows it since the result is the same."""
    region, parts = _Region(root, nodes={root}), root.children
    if root.kind is Kind.ASSIGN:
        region.data, region.roundings, parts = [parts[0]], 1, parts[1:]
    elif root.kind not in (Kind.CAST, Kind.BINARY):
        return None
    if not all(_add(region, each, model.function.opencl) for each in parts) or not region.data:
        return None
    is_exact = all(struct.unpack("f", struct.pack("f", each.value))[0] == each.value for each in region.literals)
    if not region.roundings or not (region.literals or region.calls):
        return None
    only_roots = all(each.value.name == "sqrt" or each.value.name in _EXACT_FUNCTIONS for each in region.calls)
    if region.roundings == 1 and is_exact and only_roots and root.kind is not Kind.BINARY:
        return None
    # Where another build has `double` data, it needs these literals and functions.
    return None if any(text.type_assumptions(model, [root])) else region


def _add(region: _Region, node: Node, opencl: bool) -> bool:
    region.nodes.add(node)
    operands = node.children
    if node.kind is Kind.REAL:
        region.literals.append(node)
        return not node.value or _RANGE[0] < abs(node.value) < _RANGE[1]
    if node.kind is Kind.CAST:
        region.data += [operands[0]] * _is_float(operands[0].type, 4)
        return not node.value and (_is_float(operands[0].type, 4) or operands[0].type.sort is not Sort.FLOAT)
    if node.kind is Kind.CALL:
        name = node.value.name if node.value and node.value.system else ""
        known = lookup(name, True) if opencl else lookup(name) and lookup(f"{name}f")
        if not known or not known.pure or not all(_is_float(each.type, 8) for each in operands):
            return False
        region.calls.append(node)
        region.roundings += name not in _EXACT_FUNCTIONS
    elif node.kind is Kind.BINARY and node.value in _ARITHMETIC:
        region.roundings += not all(text.written(each).kind in (Kind.REAL, Kind.INTEGER) for each in operands)
    elif node.kind is Kind.CONDITIONAL:
        operands = operands[-2:]
    elif node.kind is not Kind.UNARY:
        return False
    return all(_add(region, each, opencl) for each in operands)


def _promotion(model: Model, source: Source, regions: list[_Region], saving: Saving) -> DoublePromotion:
    causes, edits = dict[str, str](), dict[Edit, None]()
    for region in regions:
        changes = [_narrowed(source, each) for each in region.literals]
        changes += (_renamed(source, each) for each in region.calls if not model.function.opencl)
        causes |= {old: new for old, new, _ in changes}
        own = [edit for _, _, edit in changes if edit]
        narrow = [] if model.function.opencl else [f"{each.value.name}f" for each in region.calls]
        lacks_functions = any(model.function.c89 or scope.hides(model, each) for each in narrow)
        if (
            len(own) == len(changes)
            and not lacks_functions
            and not model.all_builds.variability.uses_spelling(region.root.place)
        ):
            edits |= dict.fromkeys(own)
    expressions = (Mention(each.root.place, text.written(each.root).text) for each in regions)
    library = [scope.C99] * (any(each.calls for each in regions) and scope.may_be_c89(model))
    rewrite = Rewrite(tuple(edits), ("`float` has the precision and range for these expressions", *library))
    return DoublePromotion(tuple(dict.fromkeys(expressions)), tuple(causes.items()), saving, rewrite)


def _narrowed(source: Source, literal: Node) -> tuple[str, str, Edit | None]:
    """A macro that stands for a literal alone, as `M_PI` does, gets a cast."""
    old = literal.text
    new = f"{old}f" if _LITERAL.fullmatch(old) else f"(float){old}"
    is_written = literal.place.path == source.path and source.text(literal.place) == old
    fits = is_written and (old.isidentifier() or _LITERAL.fullmatch(old))
    return old, new, Edit(literal.place, new) if fits else None


def _renamed(source: Source, call: Node) -> tuple[str, str, Edit | None]:
    name, place = call.value.name, editing.at_start(call.place)
    place = place._replace(end_column=place.column + len(name))
    is_written = place.path == source.path and re.match(rf"{name}\s*\(", source.text(call.place))
    return name, f"{name}f", Edit(place, f"{name}f") if is_written else None
