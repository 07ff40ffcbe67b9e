"""Polynomials as C expressions in the user's own names."""

from collections.abc import Iterable, Iterator

from maplint.ir.nodes import Loop, Op, Value, Variable
from maplint.symbolic.evolution import Evolution
from maplint.symbolic.formula import Formula, Shape, is_zero
from maplint.symbolic.poly import Atom, Form, Monomial, Poly, bit, number

_MOST_VALUES = 200
_LAST_RESORT = 1000  # the rank of a variable's name for the value that it enters a loop with


class Names:
    """Names atoms after the variables and expressions through which they reach some values."""

    def __init__(self, evolution: Evolution, users: Iterable[Value]) -> None:
        self._evolution, self._users = evolution, list(users)
        self._where = self._users[0].index if self._users else 0
        self._candidates = self._search()
        self._best: dict[Atom, tuple[int, Value]] = {}

    def _name(self, atom: Atom) -> str | None:
        """The nearest of the least rank."""
        best = self._best
        while (atom not in best or best[atom][0]) and (candidate := next(self._candidates, None)):
            rank, found, value = candidate
            if found not in best or rank < best[found][0]:
                best[found] = rank, value
        if atom not in best:
            return None
        value = best[atom][1]
        return str(value.data.name) if _is_named(value) else _bracketed(value)

    def _search(self) -> Iterator[tuple[int, Atom, Value]]:
        """The values behind the users that are one atom each, with a rank: variables before expressions."""
        queue, seen = self._users, set(self._users)
        for value in queue:
            op, named = value.op, _is_named(value)
            if (named or (value.origin and op is not Op.CAST)) and (atom := self._evolution.poly(value).atom):
                yield len(value.context.via) * 2 + (not named), atom, value
            if op is Op.CARRIED and named and (start := self._evolution.poly(value.args[0]).atom):
                yield _LAST_RESORT, start, value
            operands = value.args[1:2] if op in (Op.LOAD, Op.STORE) else () if op >= Op.CALL else value.args
            fresh = [each for each in operands if each not in seen and each.index >= 0]
            if len(queue) < _MOST_VALUES:
                seen.update(fresh)
                queue += fresh

    def text(self, poly: Poly) -> str:
        terms = sorted(
            ((factor < 0, -len(each), self._product(each), abs(factor)) for each, factor in poly.terms.items())
        )
        parts = [(negative, name if size == 1 else f"{size} * {name}") for negative, _, name, size in terms]
        if poly.constant or not parts:
            leads = poly.constant > 0 and all(negative for negative, _ in parts)
            parts.insert(0 if leads else len(parts), (poly.constant < 0, str(abs(poly.constant))))
        text = "".join(f" {'-' if negative else '+'} {part}" for negative, part in parts)
        text = text[3:] if text[1] == "+" else "-" + text[3:]
        return text[1:-1] if poly.atom and text[0] == "(" and _is_one_group(text) else text

    def count(self, poly: Poly) -> str:
        """A number that is not negative. C rounds toward zero, so all of it goes above the line of a division."""
        floors = [atom for atom in poly.atoms() if atom.form is Form.FLOOR and not self._name(atom)]
        if len(floors) != 1 or poly.terms.get((floors[0],)) != 1 or floors[0].args[0].bounds()[0] >= 0:
            return self.in_counters(poly)
        (dividend, divisor), whole = floors[0].args, poly - Poly.of(floors[0])
        above = self.in_counters(dividend + whole * divisor)
        return f"{f'({above})' if ' ' in above else above} / {divisor.constant}"

    def _product(self, monomial: Monomial) -> str:
        return " * ".join(sorted(map(self.atom, monomial)))

    def _operand(self, poly: Poly) -> str:
        text = self.text(poly)
        return f"({text})" if " " in text and not (text.endswith(")") and poly.atom and text[0] != "(") else text

    def atom(self, atom: Atom) -> str:
        if atom.form is Form.SYMBOL and isinstance(atom.data, Variable | str):
            return atom.data if isinstance(atom.data, str) else atom.data.name
        if atom.form is Form.QUERY:
            name, dimension = atom.data
            if name == "group_start":
                return f"get_group_id({dimension}) * get_local_size({dimension})"
            return "omp_get_thread_num()" if name == "thread" else f"get_{name}({dimension})"
        if name := self._name(atom):
            return name
        if Form.FLOOR <= atom.form <= Form.REMAINDER:
            sign = "/" if atom.form in (Form.FLOOR, Form.DIVIDE) else "%"
            return f"({self._operand(atom.args[0])} {sign} {self._operand(atom.args[1])})"
        if atom.form is Form.SELECT:
            return f"({self._condition(atom.data)} ? {self.text(atom.args[0])} : {self.text(atom.args[1])})"
        if atom.form is Form.APPLY and atom.data in ("&", "|", "^", "<<", ">>"):
            return f"({self._operand(atom.args[0])} {atom.data} {self._operand(atom.args[1])})"
        if atom.form is Form.AXIS:
            return self._iteration(atom)
        value = atom.value
        if atom.form is Form.RECURRENCE:
            return str(atom.data.data.name)
        return _bracketed(value) if value and value.origin else "?"

    def _iteration(self, axis: Atom) -> str:
        """An axis by way of a counter of its loop."""
        counter = counter_of(self._evolution, axis.data)
        if counter is None:
            return "iteration"
        start, step = self._evolution.poly(counter.args[0]), self._evolution.induction_step(counter)
        assert step
        name = counter.data.name
        if step.number == -1:
            return f"({self.text(start)} - {name})"
        moved = f"({name} - {self._operand(start)})" if start else name
        return moved if step.number == 1 else f"({moved} / {self._operand(step)})"

    def in_counters(self, poly: Poly) -> str:
        """The text of a polynomial, with `i` for what the loops around make of `i`."""
        evolution, done = self._evolution, set[Loop]()
        while loops := {atom.data for atom in poly.atoms() if atom.form is Form.AXIS} - done:
            done.add(loop := max(loops, key=lambda loop: loop.number))
            if found := self._counter(loop, poly):
                held, times = found
                poly += times * (evolution.algebra.make(Form.SYMBOL, held.data.name) - evolution.poly(held))
        return self.text(poly)

    def _counter(self, loop: Loop, poly: Poly) -> tuple[Value, Poly] | None:
        """What a loop's counter holds where the first user stands, and how many times it is in a polynomial."""
        evolution = self._evolution
        counter = counter_of(evolution, loop)
        step = evolution.induction_step(counter) if counter else None
        times = poly.divide(Poly.of(evolution.axis(loop)))[0].exactly(step) if step else None
        if not counter or not step or times is None or times.varies & bit(loop):
            return None
        earlier = evolution.function.values[loop.first : min(loop.end, self._where)]
        held = next((each for each in earlier[::-1] if each.op is Op.ASSIGN and each.data is counter.data), counter)
        rest = evolution.poly(held) - step * Poly.of(evolution.axis(loop))
        return None if rest.varies & bit(loop) else (held, times)

    def _condition(self, test: Formula) -> str:
        if test.shape is Shape.ANY and len(test.parts) == 2 and test.parts[0].poly + test.parts[1].poly == number(-2):
            return self._condition(is_zero(test.parts[0].poly + 1)).replace("==", "!=")
        if test.shape >= Shape.ALL:
            return "(" + (" && " if test.shape is Shape.ALL else " || ").join(map(self._condition, test.parts)) + ")"
        if (flag := (test.poly + 1).atom) and (flag.low, flag.high) == (0, 1):
            return self.atom(flag)
        left = Poly({monomial: each for monomial, each in test.poly.terms.items() if each > 0})
        right = left - test.poly
        if test.shape is Shape.ZERO:
            return f"{self._side(left)} == {self._side(right)}"
        return (
            f"{self._side(left)} >= {self._side(right)}"
            if left
            else f"{self._side(right.shape)} < {1 - right.constant}"
        )

    def _side(self, poly: Poly) -> str:
        return self.atom(poly.atom) if poly.atom else self.text(poly)


def counter_of(evolution: Evolution, loop: Loop) -> Value | None:
    """The induction that a loop's test looks at, or else its first."""
    inductions = [phi for phi in loop.carried if phi.data and evolution.induction_step(phi)]
    tests = [way.test for way in loop.exits[:1] + loop.exits[-1:] if way.test]
    for value in tests:
        if value in inductions:
            return value
        if value.op in (Op.BINARY, Op.CAST, Op.ASSIGN, Op.OFFSET) and len(tests) < _MOST_VALUES:
            tests += value.args
    return next(iter(inductions), None)


def is_tile(evolution: Evolution, loop: Loop) -> bool:
    """Whether a loop starts where an outer loop with long steps has got to."""
    counter = counter_of(evolution, loop)
    start = evolution.poly(counter.args[0]) if counter else None
    if not start or any(atom.pointer for atom in start.atoms()):
        return False
    stepped = (term for term in start.terms.items() if any(atom.form is Form.AXIS for atom in term[0]))
    return any(abs(factor) > 2 or len(monomial) > 1 for monomial, factor in stepped)


def _is_named(value: Value) -> bool:
    return value.op in (Op.ASSIGN, Op.CARRIED) and bool(value.data)


def _bracketed(value: Value) -> str:
    text = str(value.origin.text)
    return f"({text})" if value.op in (Op.BINARY, Op.SELECT) and " " in text and not _is_one_group(text) else text


def _is_one_group(text: str) -> bool:
    depth = 0
    for character in text[:-1]:
        depth += (character == "(") - (character == ")")
        if not depth:
            return False
    return text.endswith(")")
