"""Strength reduction: cheaper forms of the divisions, remainders and maths calls that compilers leave as they are."""

import re
from collections.abc import Iterator, Sequence
from math import frexp
from typing import NamedTuple

from maplint.analysis.model import Model, mention
from maplint.analysis.vectorize.iteration import Iteration
from maplint.analysis.vectorize.refusals import is_integer_division
from maplint.datatypes import Sort
from maplint.facts import CheaperForm, CheaperForms, Operation, Rewrite
from maplint.findings import Edit
from maplint.frontend.syntax import Kind, Node
from maplint.ir.instructions import (
    Binary,
    Call,
    Cast,
    Constant,
    Copy,
    Load,
    PureCall,
    VariablePhi,
    strip_casts,
    strip_copies,
)
from maplint.ir.nodes import Value
from maplint.source import Source
from maplint.targets.compilers import maths_function
from maplint.transform.expressions import text
from maplint.transform.rewrite import scope
from maplint.traversal import reachable

_LAST_BITS = "the last bits may change"
_SINCE_C99 = re.compile(r"\b(?:(?:exp2|trunc)[fl]?)\(")
_CALLED = re.compile(r"(\w+)\(")
_LONGEST_FACTOR = 40  # characters: a longer one needs a name before it is repeated
_HIGHEST_POWER = 6
_LONGEST_STEP = 4
_MANY_DIVISIONS = 4
_ONES = {"float": "1.0f", "double": "1.0"}
_DIVISION_LATENCY = 12  # cycles


class _Form(NamedTuple):
    operation: Operation
    expression: str
    cycles: float
    repeats: Sequence[Node] = ()  # the operands that it evaluates more than once
    assumes: tuple[str, ...] = ()
    is_call: bool = False
    needs_vectors: bool = False  # it is no faster in scalar code
    still_calls: bool = False  # it keeps the loop as scalar as the original does


def advise(iteration: Iteration, source: Source) -> CheaperForms | None:
    values = (each for each in iteration.computed if each.origin and each in iteration.moving)
    forms = {value: form for value in values if (form := _form(iteration, value))}
    forms |= _reciprocals(iteration)
    if not forms:
        return None
    saving = iteration.saving(_cycles(forms))
    if not saving.vectorizes:
        forms = {value: form for value, form in forms.items() if not form.needs_vectors}
    if not forms:
        return None
    waits = any(each.operation is Operation.WRAP for each in forms.values())
    if waits or any(each.still_calls for each in forms.values()):
        saving = iteration.between(max(iteration.scalar(), waits * _DIVISION_LATENCY), iteration.scalar(_cycles(forms)))
    else:
        saving = iteration.saving(_cycles(forms))
    ranked = sorted(forms, key=lambda each: (forms[each].cycles - iteration.cycles(each)) * iteration.frequency(each))
    found = dict.fromkeys(CheaperForm(mention(each), forms[each].operation, forms[each].expression) for each in ranked)
    return CheaperForms(tuple(found), saving, _rewrite(iteration.model, source, forms))


def _cycles(forms: dict[Value, _Form]) -> dict[Value, float]:
    return {value: form.cycles for value, form in forms.items()}


def _rewrite(model: Model, source: Source, forms: dict[Value, _Form]) -> Rewrite:
    """Of two nested expressions the inner one is rewritten, and the outer one in the next pass."""
    edits, assumes = list[Edit](), list[str]()
    for value, form in forms.items():
        node = value.origin
        assert node
        short = all(text.is_repeatable(each) and len(each.text) <= _LONGEST_FACTOR for each in form.repeats)
        place = node.place
        overlaps = any(place.start < other.end and other.start < place.end for other, _ in edits)
        needs_c99 = bool(_SINCE_C99.search(form.expression)) and scope.may_be_c89(model)
        called = {*_CALLED.findall(form.expression)} - {*_CALLED.findall(node.text)}
        lacks_function = (needs_c99 and model.function.c89) or any(scope.hides(model, each) for each in called)
        if short and not lacks_function and not overlaps and text.is_editable(model, source, node):
            new = form.expression if form.is_call else text.in_place_of(source, node, form.expression)
            edits.append(Edit(place, new))
            assumes += *form.assumes, *text.type_assumptions(model, [node]), *[scope.C99] * needs_c99
            macros = model.all_builds.variability.macros_in(place)
            assumes += (f"`{name}` is the same in every build" for name in macros)
    return Rewrite(tuple(edits), tuple(dict.fromkeys(assumes)))


def _form(iteration: Iteration, value: Value) -> _Form | None:
    node, flags = value.origin, iteration.model.function.optimization
    assert node
    if isinstance(value, PureCall) and node.kind is Kind.CALL and (known := maths_function(value.name)):
        suffix = (value.name or "").removeprefix(known.stem)
        if known.stem == "pow":
            return None if flags.fast_math else next(_powers(value, node, suffix), None)
        return _maths(known.stem, node, suffix, flags.math_errno)
    if not is_integer_division(value) or not isinstance(value, Binary) or value.right in iteration.moving:
        return None
    if node.kind is Kind.BINARY and value.operator == "%" and _wraps(iteration, value):
        return _wrap(node)
    return None if iteration.model.function.fast_math else _through_double(iteration, value, node)


def _reciprocals(iteration: Iteration) -> dict[Value, _Form]:
    """A few divisions overlap with the other work. Many by fixed numbers keep the divider busy."""
    if iteration.model.function.fast_math:
        return {}
    values = (each for each in iteration.computed if isinstance(each, Binary) and each.operator == "/")
    forms: dict[Value, _Form] = {each: form for each in values if (form := _reciprocal(iteration, each))}
    return forms if len(forms) >= _MANY_DIVISIONS else {}


def _reciprocal(iteration: Iteration, value: Binary) -> _Form | None:
    node, divisor, one = value.origin, strip_casts(value.right), _ONES.get(value.type.name)
    if not one or not node or node.kind is not Kind.BINARY or value.context.via or divisor in iteration.moving:
        return None
    if value not in iteration.moving or (isinstance(divisor, Constant) and abs(frexp(divisor.number)[0]) == 0.5):
        return None  # the reciprocal of a power of 2 is exact, so compilers take it
    sources = reachable([divisor], lambda each: each.data_operands)
    is_loaded = any(isinstance(each, (Load, Call)) and iteration.loop.holds(each) for each in sources)
    is_known = all(isinstance(each, (Constant, Binary, Cast, Copy)) for each in sources)
    if is_loaded or not (is_known or value.path is iteration.loop.body):
        return None  # the reciprocal would stay in the loop
    left, right = map(text.operand, node.children)
    assumes = _LAST_BITS, "the reciprocals neither overflow nor underflow"
    return _Form(Operation.DIVISION, f"{left} * ({one} / {right})", 1, (), assumes)


def _number(value: Value, node: Node) -> float | None:
    """A constant that is written as one. A callee's parameter is none, whatever this call passes."""
    value, node = strip_casts(value), text.written(node)
    if isinstance(value, Binary) and node.kind is Kind.UNARY and node.value == "-":
        magnitude = _number(value.right, node.children[0])
        return magnitude and -magnitude
    is_written = node.kind in (Kind.INTEGER, Kind.REAL, Kind.UNARY)
    return value.number if isinstance(value, Constant) and is_written else None


def _powers(call: PureCall, node: Node, suffix: str) -> Iterator[_Form]:
    """Compilers reduce the exponents 0, 1, 2 and -1 themselves."""
    (base, exponent), (x, y) = map(_number, call.arguments, node.children), node.children
    if base == -1 and text.written(y).type.sort is Sort.INTEGER:
        rounds = (text.written(y).type.size or 8) >= (y.type.size or 0)
        exact = (f"a `{y.type.name}` holds `{y.text}` exactly",) * rounds
        yield _Form(Operation.POWER, f"{text.operand(y)} & 1 ? -1.0{suffix} : 1.0{suffix}", 0.5, (), exact)
    elif base == 2 and exponent is None and (known := maths_function(f"exp2{suffix}")):
        expression = f"exp2{suffix}({y.text})"
        yield _Form(Operation.POWER, expression, known.cycles, (), (_LAST_BITS,), is_call=True, still_calls=True)
    if exponent is None or exponent in (0, 1, 2, -1) or abs(exponent) > _HIGHEST_POWER or (2 * exponent) % 1:
        return
    whole, root = int(abs(exponent)), maths_function(f"sqrt{suffix}") if exponent % 1 else None
    factors = [*[text.operand(x) if each else text.converted(x) for each in range(whole)]]
    factors += [f"sqrt{suffix}({x.text})"] * bool(root)
    product, cycles = " * ".join(factors), 0.5 * whole + (root.cycles if root else 0)
    if exponent < 0:
        product, cycles = f"1 / ({product})" if len(factors) > 1 else f"1 / {product}", cycles + 3
    assumes = (_LAST_BITS, *[f"`{x.text}` is never -0 or -infinity"] * bool(root))
    repeats = [x] * (len(factors) > 1)
    yield _Form(Operation.POWER, product, cycles, repeats, assumes, is_call=exponent == 0.5, still_calls=bool(root))


def _maths(stem: str, node: Node, suffix: str, errno: bool) -> _Form | None:
    if stem not in ("hypot", "fmod") or len(node.children) != 2:
        return None
    x, y = node.children
    if stem == "hypot" and (root := maths_function(f"sqrt{suffix}")):
        squares = " + ".join(f"{text.converted(each)} * {text.operand(each)}" for each in (x, y))
        assumes = _LAST_BITS, "the squares neither overflow nor underflow"
        return _Form(Operation.MATHS, f"sqrt{suffix}({squares})", root.cycles + 1, (x, y), assumes, True, False, errno)
    expression = f"{text.converted(x)} - {text.operand(y)} * trunc{suffix}({text.converted(x)} / {text.operand(y)})"
    assumes = "the last bits of the dividend may be lost", "the result may miss its range by as much"
    return _Form(Operation.MATHS, expression, 4, (x, y), assumes, still_calls=True)


def _wraps(iteration: Iteration, remainder: Binary) -> bool:
    """Whether it is `at = (at + step) % n`, which is mostly in range already."""
    total = strip_copies(remainder.left)
    if not isinstance(total, Binary) or total.operator != "+":
        return False
    position, step = map(strip_casts, total.operands)
    if not isinstance(position, VariablePhi) or position.loop is not iteration.loop:
        return False
    return strip_casts(position.next) is remainder and 0 < (step.constant or 0) <= _LONGEST_STEP


def _wrap(node: Node) -> _Form | None:
    left, right = node.children
    if any(text.written(each).type.name != node.type.name for each in node.children):
        return None  # a comparison would convert them as the remainder does, but the other arm would not
    total, size = text.written(left).text, text.operand(right)
    test = f"{total} >= 0 && " * node.type.signed + f"{total} < {size}"
    return _Form(Operation.WRAP, f"{test} ? {total} : {node.text}", 1, (left, right))


def _through_double(iteration: Iteration, value: Binary, node: Node) -> _Form | None:
    """A `double` holds each `int`, and their quotient closely enough that it is truncated to the right one."""
    if node.kind is not Kind.BINARY or value.type.size != 4 or not value.type.signed:
        return None
    if value.path is not iteration.loop.body or iteration.is_address(value):
        return None
    left, right = node.children
    quotient = f"(int)((double){text.operand(left)} / {text.operand(right)})"
    assumes = ("it is never compiled with `-ffast-math`, which would make the quotient inexact",)
    if value.operator == "/":
        return _Form(Operation.INTEGER_DIVISION, quotient, 4, (), assumes, needs_vectors=True)
    remainder = f"{text.operand(left)} - {quotient} * {text.operand(right)}"
    return _Form(Operation.INTEGER_DIVISION, remainder, 5, (left, right), assumes, needs_vectors=True)
