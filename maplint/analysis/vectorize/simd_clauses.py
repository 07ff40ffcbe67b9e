"""The clauses with which `#pragma omp simd` would be correct for a loop whose dependences allow it."""

from collections.abc import Sequence

from maplint.analysis import canonical_loop, variable_uses
from maplint.analysis.dependence.loop_carried import LoopCarried
from maplint.analysis.dependence.scalars import Role, Scalar
from maplint.analysis.liveness import is_read_after
from maplint.analysis.vectorize import cost
from maplint.datatypes import Sort
from maplint.frontend.syntax import Kind
from maplint.ir.instructions import Assign, Binary, Join, ObjectAddress, PureCall, Store
from maplint.ir.nodes import Value
from maplint.symbolic.access import Access
from maplint.symbolic.polynomial import bit


def clauses(flow: LoopCarried, promoted: Sequence[str] = (), untested: bool = False) -> list[str] | None:
    """None if the loop is not in canonical form, no plain clause fits a variable, or a compiler would refuse.

    `promoted` are the locals that will stand for the reductions in memory, which all have one operator.
    With `untested`, the clauses are for the loop without the tests in its body.
    """
    model, loop = flow.model, flow.loop
    header = canonical_loop.read(loop.origin)
    if not header or header.operator == "!=" or any(each.accesses and not promoted for each in flow.reductions):
        return None
    if (arrays := _scratch_arrays(flow)) is None:
        return None
    if any(len(each.context.regions) > len(loop.context.regions) for each in model.values(loop)):
        return None  # most constructs are not allowed inside
    if not _is_vectorized(flow, untested):
        return None
    others = [each for each in flow.scalars.all if each.role is not Role.REDUCTION]
    steps = {each.phi: _linear_step(flow, each) for each in others}
    linear = {phi.variable.name: step for phi, step in steps.items() if step}
    others = [each for each in others if not steps[each.phi]]
    temporaries = [each for each in others if each.phi.variable.origin is not header.counter.origin]
    if any(each.role is not Role.PRIVATE for each in temporaries):
        return None
    if any(is_read_after(model, loop, each.phi.variable) for each in others):
        return None  # an empty loop would not even set its counter
    listed: dict[str, list[str]] = {}
    for reduction in flow.reductions:
        names = promoted if reduction.accesses else [reduction.name]
        listed.setdefault(f"reduction({reduction.operator} : ", []).extend(names)
    if temporaries or arrays:
        listed["private("] = sorted([*arrays, *(each.phi.variable.name for each in temporaries)])
    walking = (f"linear({name}{f' : {step}' * (step != 1)})" for name, step in linear.items())
    return [*(f"{opening}{', '.join(dict.fromkeys(names))})" for opening, names in listed.items()), *walking]


def _linear_step(flow: LoopCarried, scalar: Scalar) -> int | None:
    """Of a pointer or an index that walks beside the counter. OpenMP counts a pointer's step in elements."""
    phi, header = scalar.phi, variable_uses.mentioned(flow.loop.origin.children[:3])
    step, kind = flow.model.evolution.induction_step(phi), phi.variable.type
    if not step or not step.number or any(each.origin is phi.variable.origin for each in header):
        return None
    is_index = kind.sort is Sort.INTEGER and (kind.size or 0) >= 4
    unit = kind.element.size if kind.sort is Sort.POINTER and kind.element else int(is_index)
    return step.number // unit if unit and step.number % unit == 0 else None


def _scratch_arrays(flow: LoopCarried) -> set[str] | None:
    """The objects that every iteration overwrites. None if one of them cannot be private, since other code uses it."""
    model, loop, reduced = flow.model, flow.loop, {access for each in flow.reductions for access in each.accesses}
    stores = (each for each in model.accesses(loop) if each.writes and each not in reduced)
    bases = {each.base_value for each in stores if not each.address.varies & bit(loop)}
    if not bases:
        return set()
    body, inside = model.parts[0].variability.body, set(variable_uses.walk([loop.origin]))
    outside = (each for each in variable_uses.walk([body.block]) if each.kind is Kind.VARIABLE and each not in inside)
    used = {each.value.origin for each in outside}
    objects = [each.variable for each in bases if isinstance(each, ObjectAddress)]
    own = [each.name for each in objects if not each.static and not each.parameter and each.origin not in used]
    return set(own) if len(own) == len(bases) else None


def _is_vectorized(flow: LoopCarried, untested: bool) -> bool:
    """Whether clang honours the pragma. Where it cannot, it warns, and so fails a build with `-Werror`."""
    values, callees = flow.model.values(flow.loop), flow.model.callees(flow.loop)
    updates = (
        each
        for reduction in flow.reductions
        if reduction.floating and not reduction.accesses
        for each in flow.scalars.following([reduction.first])
        if each is not reduction.first and not (untested and isinstance(each, Join))
    )
    return (
        all(reduction.operator not in ("&&", "||") for reduction in flow.reductions)
        and all(map(_is_plain_update, updates))
        and all(_is_plain_store(each, flow) for reduction in flow.reductions for each in reduction.accesses)
        and all(has_instruction(each, flow) for each in values)
        and all(each.brief and all(mark.name != "noinline" for mark in each.attributes) for each in callees)
    )


def _is_plain_update(value: Value) -> bool:
    """Only an unconditional sum or product in the accumulator's own type may be reordered without more flags."""
    return isinstance(value, Assign) or (isinstance(value, Binary) and value.operator in ("+", "-", "*"))


def _is_plain_store(access: Access, flow: LoopCarried) -> bool:
    value = access.value
    return value.path is flow.loop.body and (not isinstance(value, Store) or _is_plain_update(value.value))


def has_instruction(value: Value, flow: LoopCarried) -> bool:
    if isinstance(value, PureCall) and isinstance(value.name, str):
        is_root = cost.operation(value) == "division"
        return value.library.simd or (is_root and not flow.model.function.optimization.math_errno)
    return value.type.sort is not Sort.OTHER  # a product of complex numbers is a call
