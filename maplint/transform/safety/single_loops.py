"""What every transformation that joins or divides loops must check, in this build and in the others."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import islice

from maplint.analysis import canonical_loop, variable_uses
from maplint.analysis.canonical_loop import Header
from maplint.analysis.dependence.scalars import is_floating
from maplint.analysis.model import Model, mention, per_loop
from maplint.analysis.openmp.contracts import is_under_collapse
from maplint.datatypes import Sort
from maplint.ir.instructions import Binary, Constant, Load, MemoryAccess, Store, strip_casts
from maplint.ir.nodes import Loop, Value
from maplint.ir.operators import is_integer
from maplint.source import Source
from maplint.symbolic.algebra import leaves
from maplint.symbolic.polynomial import Poly, bit
from maplint.transform.band import Band, is_counted
from maplint.transform.safety import hoisted_headers
from maplint.transform.safety.arithmetic import errno_order, is_product, magnitude, may_be_fused, summed_products
from maplint.traversal import reachable


@per_loop
def plain_header(model: Model, loop: Loop) -> Header | None:
    """That of a loop with no pragma whose counter steps by one toward its limit, and which nothing else ends."""
    if loop.keyword != "for" or loop.context.via or loop.directives or loop.irreducible or not loop.reachable:
        return None
    header = canonical_loop.read(loop.origin)
    if not header or header.step != {"<": 1, ">": -1}.get(header.operator[0], 0) or not is_counted(model, loop):
        return None
    kind, is_counting = header.counter.type, header.limit.type.sort is Sort.INTEGER
    is_wide = kind.sort is Sort.INTEGER and (kind.size or 0) >= 4 and variable_uses.is_plain(header.counter)
    return header if is_wide and is_counting and not is_under_collapse(loop) else None


def has_fixed_range(model: Model, loop: Loop, header: Header) -> bool:
    """Whether its start and its limit may be computed again, at any iteration."""
    bounds, changed = [header.start, header.limit], variable_uses.changed(loop.origin.children[3:])
    if variable_uses.changed(bounds) or not {header.counter, *variable_uses.mentioned(bounds)}.isdisjoint(changed):
        return False
    values = hoisted_headers.values_of(model, loop)
    if loop.calls and any(isinstance(each, Load) for each in values):
        return False
    return hoisted_headers.is_invariant(Band(model, [loop]), loop)


def may_be_reordered(model: Model, loop: Loop) -> bool:
    """Whether its only effects are plain loads and stores."""
    effects = model.effects_in(loop)
    return not any(each.directives for each in loop.nest()) and all(
        isinstance(each, MemoryAccess) and not each.reference.type.volatile and not each.reference.atomic
        for each in effects
    )


def steady_loads(model: Model, loop: Loop, polys: Sequence[Poly]) -> Iterator[str]:
    """What must be assumed of the loads behind some polynomials, which take different pointers to lie apart."""
    evolution, atoms, effects = model.evolution, set(leaves(polys)), model.effects_in(loop)
    numbers = ((each, evolution.poly(each)) for each in effects if isinstance(each, Load) and is_integer(each.type))
    steady = ((each, poly) for each, poly in numbers if not poly.varies & bit(loop))
    used: list[Value] = [each for each, poly in steady if not poly.terms or not atoms.isdisjoint(leaves([poly]))]
    behind = set(reachable(used, lambda each: each.data_operands if loop.holds(each) else ()))
    for load in (each for each in effects if isinstance(each, Load) and each in behind):
        stores = (each for each in effects if isinstance(each, Store) and evolution.aliases.may_share(each, load, loop))
        yield from (f"`{mention(each).text}` never changes `{mention(load).text}`" for each in islice(stores, 1))


def in_other_builds(
    model: Model, loops: Sequence[Loop], holds: Callable[[Model, list[Loop]], bool], subject: str
) -> Iterator[str]:
    """What must be assumed, unless a fact `holds` of the same loops with all that a build chooses left unknown."""
    builds = model.all_builds
    twins = [twin for loop in loops if (twin := builds.loop(loop))]
    if builds.model is not model and not (len(twins) == len(loops) and holds(builds.model, twins)):
        causes = list(dict.fromkeys(cause for loop in loops for cause in builds.causes(loop)))[:3]
        yield f"{subject} in other builds too" + f", which may change {' or '.join(causes)}" * bool(causes)


def across_loops(model: Model, parts: Sequence[Sequence[Value]], source: Source) -> Iterator[str]:
    """What may change in the arithmetic if these parts of a body have one loop, and not one each, or the reverse."""
    for product in (*_products_beside_sums(model, parts), *_shared_products(parts)):
        text = mention(product).text
        yield f"the last bits may change, since a compiler may fuse `{text}` with an addition only in the same loop"
    yield from errno_order((value for part in parts for value in part), source)


def across_copies(model: Model, loops: Sequence[Loop]) -> Iterator[str]:
    """The same, where some loops are unrolled: a copy may add what the last one stored, or share a product with it."""
    body, poly = model.values(loops[0]), model.evolution.poly
    terms = (term for term, _ in summed_products(body) if term.loop and not term.loop.children)
    shared = (term for term in terms if not all(poly(term).varies & bit(each) for each in loops))
    return map(may_be_fused, (*_products_beside_sums(model, [body, body]), *shared))


def across_tests(values: Iterable[Value], freed: Collection[Value]) -> Iterator[str]:
    """The same, where some values are `freed` of a test. No product is fused with a sum beyond a branch."""
    pairs = summed_products(values)
    apart = (term for term, total in pairs if term.path is not total.path and (term in freed or total in freed))
    return map(may_be_fused, islice(apart, 1))


def _shared_products(parts: Sequence[Sequence[Value]]) -> Iterator[Value]:
    """A compiler may compute them once for two parts, and fuses a product only if all its uses are sums."""

    def factors(product: Value) -> frozenset[object]:
        return frozenset(map(source_of, map(strip_casts, product.operands)))

    def source_of(value: Value) -> object:
        return (
            value.reference.variable
            if isinstance(value, Load)
            else value.number
            if isinstance(value, Constant)
            else value
        )

    summed = [{factors(term): term for term, _ in summed_products(part)} for part in parts]
    for part, own in zip(parts, summed, strict=True):
        plain = {factors(each) for each in part if is_product(each)} - own.keys()
        yield from (term for others in summed for key, term in others.items() if key in plain)


def _products_beside_sums(model: Model, parts: Sequence[Sequence[Value]]) -> Iterator[Value]:
    """Those that one part stores and another adds."""
    stored: dict[object, tuple[int, Value]] = {}
    terms: dict[Value, Value] = {}  # what a load may read
    for at, part in enumerate(parts):
        for value in part:
            if isinstance(value, Store):
                term, array = magnitude(value.value), model.access(value).reference.variable
                term = terms.get(term, term)
                if is_product(term):
                    stored[array] = at, term
                elif value.loop and value.path is value.loop.body:
                    stored.pop(array, None)
            elif isinstance(value, Load) and (last := stored.get(value.reference.variable)) and last[0] != at:
                terms[value] = last[1]
            elif isinstance(value, Binary) and value.operator in ("+", "-") and is_floating(value):
                yield from (terms[each] for each in map(magnitude, value.operands) if each in terms)
