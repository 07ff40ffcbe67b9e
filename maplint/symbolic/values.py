"""Each operation's result as a polynomial, and each test as a formula.

Arithmetic in 32 bits or more is taken not to wrap, except where an unsigned value is compared. Narrower values wrap
unless their range fits. What depends on loops and on memory is left to the subclass.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from math import inf

from maplint.datatypes import Sort, Type
from maplint.ir import operators, paths
from maplint.ir.instructions import (
    Aggregate,
    Allocation,
    Binary,
    Cast,
    Constant,
    Copy,
    ExitPhi,
    Extract,
    ImageRead,
    Insert,
    LaunchQuery,
    Load,
    ObjectAddress,
    Parameter,
    Phi,
    PointerAdd,
    PureCall,
    Select,
    Symbol,
    VariablePhi,
    strip_copies,
)
from maplint.ir.nodes import Function, Loop, Path, Query, Value
from maplint.ir.operators import is_narrow
from maplint.symbolic.algebra import Algebra
from maplint.symbolic.formula import TRUE, UNKNOWN, Formula, all_of, any_of, at_least_zero, compare, decide, negate
from maplint.symbolic.polynomial import GROUP_IDS, ONE, THREAD, ZERO, Form, Poly, Traits, bit, number

_MAX_TERMS = 48
_MAX_WAYS = 6  # of a phi that is turned into selects
_HASH_FACTOR = 1 << 24  # multiplying an unsigned number by more is meant to wrap
_EXACT = frozenset((Sort.INTEGER, Sort.POINTER, Sort.BOOL))


def is_exact(kind: Type) -> bool:
    return kind.sort in _EXACT


class Values(ABC):
    def __init__(self, function: Function, spread: Sequence[int], local_size: Sequence[int] | None) -> None:
        """`spread` holds, for each value of a kernel, the ids along which it may vary."""
        self.function, self.algebra = function, Algebra()
        self.spread, self.local_size = spread, local_size
        self.arguments: Mapping[str, int] = {}  # the parameters that a kernel's launch fixes, by name
        self._polys: dict[Value, Poly] = {}
        self._tests: dict[Value, Formula] = {}
        self._queries: dict[tuple[str, int], Poly] = {}
        self._around: dict[Loop | None, int] = {None: 0}

    @abstractmethod
    def evolve(self, value: VariablePhi | ExitPhi | Load) -> Poly:
        """A value that depends on loops or on memory."""

    def poly(self, value: Value) -> Poly:
        poly = self._polys.get(value)
        if poly is None:
            poly = number(value.constant) if value.constant is not None else self._compute(value)
            poly = self._polys[value] = poly if len(poly.terms) <= _MAX_TERMS else self._as_one_atom(value, poly)
        return poly

    def around(self, loop: Loop | None) -> int:
        """The axes of a loop and of those around it."""
        if loop and loop not in self._around:
            self._around[loop] = bit(loop) | self.around(loop.parent)
        return self._around[loop]

    def reach(self, value: Value) -> int:
        """All the axes along which a value could vary."""
        return self.around(value.loop) | (self.spread[value.index] if self.spread and value.index >= 0 else 0)

    @staticmethod
    def traits(value: Value) -> Traits:
        """What its type says of the atom that stands for a value."""
        kind = value.type
        low: float = 0 if kind.sort is Sort.INTEGER and not kind.signed else -inf
        high = inf
        if is_narrow(kind):
            low, high = operators.limits(kind)
        return {"low": low, "high": high, "pointer": kind.sort is Sort.POINTER, "value": value}

    def opaque(self, value: Value, obscure: bool = False) -> Poly:
        axes = self.reach(value)
        return self.algebra.make(Form.OPAQUE, value, (), axes, **self.traits(value) | {"obscure": axes * obscure})

    def _as_one_atom(self, value: Value, poly: Poly) -> Poly:
        return self.algebra.make(Form.APPLY, "sum", (poly,), **self.traits(value))

    def _apply(self, value: Value, name: object) -> Poly:
        return self.algebra.apply(name, tuple(map(self.poly, value.operands)), **self.traits(value))

    def _compute(self, value: Value) -> Poly:
        algebra = self.algebra
        match value:
            case Copy():
                return self.poly(value.source)
            case PointerAdd():
                pointer, count, size = self.poly(value.pointer), self.poly(value.count), self.poly(value.size)
                return pointer + self._product(count, size) if size.terms else pointer.plus(count, size.constant)
            case Binary():
                return self._binary(value)
            case Cast() if is_exact(value.type) and is_exact(value.source.type):
                return self.wrap(self.poly(value.source), value.type)
            case Cast():
                return self._apply(value, ("cast", value.type.name))
            case VariablePhi() | Load() | ExitPhi():
                return self.evolve(value)
            case Parameter() if value.variable.name in self.arguments:
                return self.wrap(number(self.arguments[value.variable.name]), value.type)
            case Parameter():
                return algebra.make(Form.SYMBOL, value.variable, **self.traits(value))
            case Constant():
                return algebra.make(Form.SYMBOL, value.number, **self.traits(value))
            case Symbol():
                traits = self.traits(value) | {"low": 1} if value.positive else self.traits(value)
                return algebra.make(Form.SYMBOL, value.name, **traits)
            case ObjectAddress() | Allocation():
                key = value.variable if isinstance(value, ObjectAddress) else value
                return algebra.make(Form.SYMBOL, key, (), self.around(value.loop), pointer=True, value=value)
            case LaunchQuery(query=Query(name, int(dimension))):
                return self.query(name, dimension)
            case Select():
                then, otherwise = self.poly(value.then), self.poly(value.otherwise)
                return (
                    then if then == otherwise else algebra.select(self.test(value.test), then, otherwise, value=value)
                )
            case Phi():
                chosen = self.choose(value, [self.poly(each) for each in value.incoming])
                return self.opaque(value) if chosen is None else chosen
            case PureCall(name=detail) | Aggregate(offsets=detail) | Extract(offset=detail) | Insert(offset=detail):
                return self._apply(value, (type(value), value if detail is None else detail, value.type.name))
            case ImageRead():
                texel = tuple(map(self.poly, value.arguments))
                moves = Poly({monomial: 1 for poly in texel for monomial in poly.terms})
                return algebra.make(Form.LOAD, value, (moves,), **self.traits(value) | {"gathers": moves.varies})
        return self.opaque(value, obscure=True)

    def choose(self, merge: Phi, inputs: Sequence[Poly]) -> Poly | None:
        """A phi as a chain of selects, if the conditions of its paths are known."""
        if all(each == inputs[0] for each in inputs):
            return inputs[0]
        if len(inputs) > _MAX_WAYS:
            return None
        since, chosen = paths.common(merge.paths), inputs[-1]
        for path, poly in zip(merge.paths[-2::-1], inputs[-2::-1], strict=True):
            taken = self.along(path, since)
            if UNKNOWN in taken.literals():
                return None
            chosen = self.algebra.select(taken, poly, chosen, value=merge)
        return chosen

    def query(self, name: str, dimension: int) -> Poly:
        if (name, dimension) not in self._queries:
            self._queries[name, dimension] = self._query(name, dimension)
        return self._queries[name, dimension]

    def _query(self, name: str, dimension: int) -> Poly:
        size = self.local_size[dimension] if self.local_size else None

        def atom(varies: int = 0, low: int = 0, high: float = inf) -> Poly:
            return self.algebra.make(Form.QUERY, Query(name, dimension), (), varies, low=low, high=high)

        match name:
            case "thread":
                return atom(THREAD)
            case "local_id":
                return ZERO if size == 1 else atom(1 << dimension, high=size - 1 if size else inf)
            case "global_id":
                return self.query("group_start", dimension) + self.query("local_id", dimension)
            case "group_start" if size:
                return self.query("group_id", dimension) * size
            case "group_start" | "group_id":
                return atom(GROUP_IDS & 8 << dimension)
            case "local_size" if size:
                return number(size)
        return atom(low=name != "global_offset")

    def _product(self, left: Poly, right: Poly) -> Poly:
        product = left * right
        if self.function.opencl and not self.local_size and left.terms and right.terms:
            for dimension in range(3):
                start = self.query("group_id", dimension) * self.query("local_size", dimension)
                quotient, rest = product.divide(start)
                product = quotient * self.query("group_start", dimension) + rest
        return product

    def wrap(self, poly: Poly, kind: Type) -> Poly:
        if not is_narrow(kind):
            return poly
        (least, most), (low, high) = operators.limits(kind), poly.bounds()
        return poly if least <= low and high <= most else self.algebra.mod(poly - least, most - least + 1) + least

    def _binary(self, value: Binary) -> Poly:
        name, kind, (first, second) = value.operator, value.type, value.operands
        if not (is_exact(kind) and is_exact(first.type) and is_exact(second.type)):
            if name in ("&&", "||") and is_exact(kind):
                return self.algebra.select(self.test(value), ONE, ZERO, value=value)
            truth = Traits(low=0, high=1) if name in operators.COMPARISONS and is_exact(kind) else Traits()
            operands = self.poly(first), self.poly(second)
            return self.algebra.make(Form.APPLY, ("real", name), operands, **self.traits(value) | truth)
        if name in operators.COMPARISONS or name in ("&&", "||"):
            return self.algebra.select(self.test(value), ONE, ZERO, value=value)
        left, right = self.poly(first), self.poly(second)
        if not kind.signed and name in ("+", "-", "*", "&"):
            left, right = as_signed(left, kind), as_signed(right, kind)
        match name:
            case "+":
                return left + right
            case "-":
                return left - right
            case "*":
                hashes = not kind.signed and max(abs(left.number or 0), abs(right.number or 0)) > _HASH_FACTOR
                too_big = len(left.terms) * len(right.terms) > _MAX_TERMS or _degree(left) + _degree(right) > 6
                return self._apply(value, "wrapped *") if hashes or too_big else self._product(left, right)
            case "/" | "%" | "exact /":
                return self.algebra.divide(left, right, name == "%", not kind.signed or name == "exact /")
            case "min" | "max":
                return self.algebra.extreme(name, left, right)
            case "<<" if right.terms:
                return left * self.algebra.apply(name, (ONE, right), low=1)
        return self.algebra.apply(name, (left, right), **self.traits(value))

    def test(self, value: Value) -> Formula:
        """When a value is not zero."""
        if value not in self._tests:
            self._tests[value] = self._test(strip_copies(value))
        return self._tests[value]

    def _test(self, value: Value) -> Formula:
        if isinstance(value, Cast) and is_exact(value.source.type) and _is_wide(value.type):
            return self.test(value.source)
        if isinstance(value, Binary) and is_exact(value.type):
            first, second = value.operands
            if value.operator in ("&&", "||"):
                return (all_of if value.operator == "&&" else any_of)((self.test(first), self.test(second)))
            if value.operator in ("==", "!=") and second.constant == 0 and is_exact(first.type):
                return self.test(first) if value.operator == "!=" else negate(self.test(first))
            if value.operator in operators.COMPARISONS and is_exact(first.type) and is_exact(second.type):
                return self._comparison(value)
        poly = self.poly(value)
        if (atom := poly.atom) and atom.form is Form.SELECT and not any(arm.terms for arm in atom.args):
            then, otherwise = map(bool, atom.args)
            return TRUE if then and otherwise else atom.test if then else negate(atom.test)
        return decide(compare("!=", poly))

    def _comparison(self, value: Binary) -> Formula:
        name, (first, second), kind = value.operator, value.operands, value.left.type
        left, right = self.poly(first), self.poly(second)
        unsigned = kind.sort is Sort.INTEGER and not kind.signed
        may_wrap = self.function.wrapping or (unsigned and not left.terms.keys().isdisjoint(right.terms))
        sides = map(strip_copies, value.operands)
        if may_wrap and any(isinstance(side, Binary) and side.operator in ("+", "*") for side in sides):
            wrapped = self.algebra.make(Form.APPLY, ("wrapped", name), (left, right), low=0, high=1, value=value)
            return at_least_zero(wrapped - 1)  # a test for overflow
        if not unsigned:
            return compare(name, left - right)
        left, right = as_signed(left, kind), as_signed(right, kind)
        plain = compare(name, left - right)
        if name in ("==", "!="):
            return plain
        # Read as unsigned, a negative number is above all the others.
        if left.bounds()[0] >= 0 <= right.bounds()[0]:
            return plain
        natural = [decide(at_least_zero(side)) for side in (left, right)]
        smaller, larger = natural if name[0] == "<" else natural[::-1]
        alike = any_of((all_of(natural), all_of(map(negate, natural))))
        return any_of((all_of((alike, plain)), all_of((smaller, negate(larger)))))

    def step(self, path: Path) -> Formula:
        """What the last step of a path says, apart from the iterations of a loop."""
        if path.test:
            return self.test(path.test) if path.holds else negate(self.test(path.test))
        if path.alternatives and len(path.alternatives) <= _MAX_WAYS:
            return any_of(self.along(way, path.parent) for way in path.alternatives)
        return TRUE if path.enters else UNKNOWN

    def along(self, path: Path, since: Path | None) -> Formula:
        return all_of([self.step(step) for step in paths.steps(path, since)][::-1])


def as_signed(poly: Poly, kind: Type) -> Poly:
    """`i + 0xffffffff` is `i - 1`."""
    span = 1 << 8 * (kind.size or 8)
    return poly - span if not poly.terms and poly.constant >= span - (span >> 8) else poly


def _is_wide(kind: Type) -> bool:
    return (kind.size or 0) >= 4 and not kind.bits


def _degree(poly: Poly) -> int:
    return max(map(len, poly.terms), default=0)
