"""Prints polynomials as C expressions, with the names of the source."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from maplint.analysis import variable_uses
from maplint.analysis.definitions import Definitions, name_of, spelled_operands
from maplint.ir.instructions import Assign, Binary, Cast, HeaderPhi, Load, Parameter, PointerAdd, Select, VariablePhi
from maplint.ir.nodes import Loop, Value, Variable
from maplint.symbolic.algebra import leaves
from maplint.symbolic.formula import Formula, Shape, is_zero
from maplint.symbolic.polynomial import Atom, Form, Monomial, Poly, bit, number, sum_text
from maplint.symbolic.scalar_evolution import ScalarEvolution
from maplint.traversal import reachable

_MAX_VALUES = 200
_MAX_TERMS = 3  # of a stride that is printed in full
_LAST_RESORT = 1000  # the rank of a loop variable as a name for its initial value
_NO_NAME = "?"


class Names:
    """Names atoms after the variables and expressions through which they reach some values.

    Each name has the value that it has at the first of these users, or before the loop for its test or header phi.
    """

    def __init__(self, evolution: ScalarEvolution, users: Iterable[Value]) -> None:
        self._evolution, self._users = evolution, list(users)
        self._candidates = self._search()
        self._best: dict[Atom, tuple[int, Value]] = {}
        self._stale: dict[Atom, bool] = {}
        self._printing: set[Atom] = set()
        self.complete = True  # every atom that was printed so far had a name

    @cached_property
    def _entered(self) -> Loop | None:
        """The loop at whose entry the names are evaluated."""
        if not self._users or not (loop := (first := self._users[0]).loop):
            return None
        return loop if isinstance(first, HeaderPhi) or any(way.test is first for way in loop.exits) else None

    @cached_property
    def _here(self) -> Definitions:
        if self._entered:
            return Definitions(self._evolution, self._entered.first, self._entered.start)
        first = self._users[0] if self._users else self._evolution.function.values[-1]
        return Definitions(self._evolution, first.index, first.path)

    @cached_property
    def _behind(self) -> dict[Value, None]:
        """The users and the values that they are computed from, the nearest first."""
        return reachable(
            self._users, lambda value: (each for each in spelled_operands(value) if each.index >= 0), _MAX_VALUES
        )

    def _name(self, atom: Atom) -> str | None:
        """The nearest of the best-ranked names."""
        best = self._best
        while (atom not in best or best[atom][0]) and (candidate := next(self._candidates, None)):
            rank, found, value = candidate
            if (found not in best or rank < best[found][0]) and (rank == _LAST_RESORT or self._here.holds(value)):
                best[found] = rank, value
        return _text_of(best[atom][1]) if atom in best else None

    def _search(self) -> Iterator[tuple[int, Atom, Value]]:
        """The operands of the users that equal one atom, each with a rank: variables come before expressions."""
        for value in self._behind:
            named = isinstance(value, (Assign, VariablePhi))
            if (named or (value.origin and not isinstance(value, Cast))) and (atom := self._evolution.poly(value).atom):
                yield len(value.context.via) * 2 + (not named), atom, value
            if (
                isinstance(value, VariablePhi)
                and value.loop is self._entered
                and (start := self._evolution.poly(value.initial).atom)
            ):
                yield _LAST_RESORT, start, value

    @cached_property
    def _holders(self) -> dict[Poly, str]:
        """The current values of the variables and memory locations that the users depend on."""
        here, entered = self._here, self._entered.carried if self._entered else ()
        names = dict.fromkeys(name for value in self._behind if (name := name_of(value)))
        reads = (each for each in self._behind if each.origin and (isinstance(each, Load) or name_of(each)))
        held = [
            (each, _text_of(each)) for each in (*filter(None, map(here.current, names)), *filter(here.holds, reads))
        ]
        held += [(phi.initial, _text_of(phi)) for phi in entered if phi in self._behind]
        found: dict[Poly, str] = {}
        for value, text in held:
            poly = self._evolution.poly(value)
            if not (self._entered and poly.varies & bit(self._entered)):
                found.setdefault(self._in_counters(poly), text)
        return found

    def _symbol(self, name: str) -> Poly:
        return self._evolution.algebra.make(Form.SYMBOL, name)

    def _is_stale(self, atom: Atom) -> bool:
        """Whether no expression has its value here, because the variable that held it has changed."""
        if atom not in self._stale:
            self._stale[atom] = self._has_no_name(atom)
        return self._stale[atom]

    def _has_no_name(self, atom: Atom) -> bool:
        if atom.form is Form.SYMBOL and isinstance(atom.data, Variable):
            is_parameter = isinstance(atom.value, Parameter)
            return is_parameter and not self._here.is_unchanged(atom.data.name) and not self._name(atom)
        if atom.form in (Form.AXIS, Form.QUERY) or (atom.form is Form.SYMBOL and isinstance(atom.data, str)):
            return False
        if self._name(atom):
            return False
        return any(map(self._is_stale, atom.inputs)) if _is_operator(atom) else not self._own_text(atom)

    def _own_text(self, atom: Atom) -> str | None:
        if atom.form is Form.RECURRENCE:
            phi = atom.phi
            is_whole = self._evolution.poly(phi).atom is atom  # and not only what the loop has added
            return _text_of(phi) if is_whole and self._here.holds(phi) else None
        value = atom.value
        return _bracketed(value) if value and value.origin and self._here.holds(value) else None

    def _in_holders(self, poly: Poly) -> Poly:
        """Replaces stale atoms with the variables that hold them now: `step`, not `step + 1`, after `step++`."""
        for atom in dict.fromkeys(filter(self._wants_holder, poly.atoms())):
            multiples = ((_multiple(poly, held, atom), held, name) for held, name in self._holders.items())
            ways = [poly + times * (self._symbol(name) - held) for times, held, name in multiples if times]
            ways = [way for way in ways if not _needs_axis(set(way.atoms()) - set(poly.atoms()))]
            poly = min([poly, *ways], key=self._readability_cost)
        return poly

    def _wants_holder(self, atom: Atom) -> bool:
        return self._is_stale(atom) or (atom.form is Form.SELECT and not self._name(atom))

    def _readability_cost(self, poly: Poly) -> tuple[int, ...]:
        """A trip count is hard to read in terms of a counter that the loop's own header sets."""
        origin = self._entered and self._entered.origin
        own = {variable.name for variable in variable_uses.changed(origin.children[:1])} if origin else set()
        counters = sum(atom.form is Form.SYMBOL and atom.data in own for atom in poly.atoms())
        return len(self._stale_atoms(poly)), sum(map(self._wants_holder, poly.atoms())), counters, len(poly.terms)

    def _stale_atoms(self, *polys: Poly) -> set[Atom]:
        return {atom for poly in polys for atom in poly.atoms() if self._is_stale(atom)}

    def _solved(self, atom: Atom) -> str:
        """A stale atom in terms of a variable that holds a multiple of it: `(width / 2)`."""
        for held, name in self._holders.items():
            factor, rest = held.divide(Poly.of(atom))
            if factor and not self._stale_atoms(factor, rest) and not _needs_axis([*factor.atoms(), *rest.atoms()]):
                return f"({self._operand(self._symbol(name) - rest)} / {self._operand(factor)})"
        self.complete = False
        return _NO_NAME

    def shortened(self, poly: Poly, axis: Atom) -> Poly:
        """A long stride in terms of the variables that the address is made of: `area`, not `(x1 - x0) * (y1 - y0)`."""
        poly = self._in_counters(poly) if len(poly.terms) > _MAX_TERMS else poly
        for held in sorted(self._holders, key=lambda each: -len(each.terms)) if len(poly.terms) > _MAX_TERMS else ():
            if held.terms and not held.atom and not held.varies & axis.varies:
                times, rest = poly.divide(held)
                shorter = times * self._symbol(self._holders[held]) + rest
                poly = shorter if len(shorter.terms) < len(poly.terms) else poly
        return poly

    def text(self, poly: Poly) -> str:
        poly = self._in_holders(self._in_counters(poly))
        terms = sorted(
            ((factor < 0, -len(each), self._product(each), abs(factor)) for each, factor in poly.terms.items())
        )
        parts = [(negative, name if size == 1 else f"{size} * {name}") for negative, _, name, size in terms]
        if poly.constant or not parts:
            leads = poly.constant > 0 and all(negative for negative, _ in parts)
            parts.insert(0 if leads else len(parts), (poly.constant < 0, str(abs(poly.constant))))
        text = sum_text(parts)
        return text[1:-1] if poly.atom and text[0] == "(" and _is_one_group(text) else text

    def count(self, poly: Poly) -> str:
        """A trip count. C rounds toward zero, so all the terms go into the dividend of a division."""
        floors = [atom for atom in poly.atoms() if atom.form is Form.FLOOR and not self._name(atom)]
        if len(floors) != 1 or poly.terms.get((floors[0],)) != 1 or floors[0].args[0].bounds()[0] >= 0:
            return self.text(poly)
        (dividend, divisor), whole = floors[0].args, poly - Poly.of(floors[0])
        above = self.text(dividend + whole * divisor)
        return f"{f'({above})' if ' ' in above else above} / {divisor.constant}"

    def _product(self, monomial: Monomial) -> str:
        return " * ".join(sorted(map(self.atom, monomial)))

    def _operand(self, poly: Poly) -> str:
        text = self.text(poly)
        return f"({text})" if " " in text and not (text.endswith(")") and poly.atom and text[0] != "(") else text

    def atom(self, atom: Atom) -> str:
        """A stale value is put in terms of others, which may lead back to it."""
        if atom in self._printing:
            self.complete = False
            return _NO_NAME
        self._printing.add(atom)
        text = self._spelled(atom)
        self._printing.remove(atom)
        return text

    def _spelled(self, atom: Atom) -> str:
        if atom.form is Form.SYMBOL and isinstance(atom.data, str):
            return atom.data
        if self._is_stale(atom) and not _is_operator(atom):
            return self._solved(atom)
        if atom.form is Form.SYMBOL and isinstance(atom.data, Variable) and self._here.is_unchanged(atom.data.name):
            return atom.data.name
        if atom.form is Form.QUERY:
            name, dimension = atom.query
            if name == "group_start":
                return f"get_group_id({dimension}) * get_local_size({dimension})"
            return "omp_get_thread_num()" if name == "thread" else f"get_{name}({dimension})"
        if known := self._name(atom):
            return known
        if Form.FLOOR <= atom.form <= Form.REMAINDER:
            sign = "/" if atom.form in (Form.FLOOR, Form.DIVIDE) else "%"
            return f"({self._operand(atom.args[0])} {sign} {self._operand(atom.args[1])})"
        if atom.form is Form.SELECT:
            return f"({self._condition(atom.test)} ? {self.text(atom.args[0])} : {self.text(atom.args[1])})"
        if _is_operator(atom):
            return f"({self._operand(atom.args[0])} {atom.data} {self._operand(atom.args[1])})"
        if atom.form is Form.AXIS:
            return self._iteration(atom)
        text = self._own_text(atom) or (atom.data.name if isinstance(atom.data, Variable) else None)
        self.complete &= text is not None
        return text or _NO_NAME

    def name(self, atom: Atom) -> str | None:
        """The text of an atom that a witness can give a value to: not a conditional, and with no part unnamed."""
        self.complete, text = True, ""
        if atom.pointer and self._is_stale(atom):  # to solve for it would count bytes, where C counts elements
            return None
        if self._name(atom) or atom.form is not Form.SELECT:
            text = self.atom(atom)
        is_conditional = atom in self._best and isinstance(self._best[atom][1], Select)
        return text if text and self.complete and not is_conditional else None

    def _iteration(self, axis: Atom) -> str:
        """An iteration number in terms of the loop's counter."""
        found = self._counter(axis.loop)
        if not found:
            self.complete = False
            return "iteration"
        name, start, step = found
        moved = self._symbol(name) - start
        return (
            self._operand(moved * step.constant)
            if step.number in (1, -1)
            else f"({self._operand(moved)} / {self._operand(step)})"
        )

    def _in_counters(self, poly: Poly) -> Poly:
        """Replaces iteration numbers with the counters of the enclosing loops."""
        done = set[Loop]()
        while loops := {atom.loop for atom in poly.atoms() if atom.form is Form.AXIS} - done:
            done.add(loop := max(loops, key=lambda loop: loop.number))
            if found := self._counter(loop):
                name, start, step = found
                axis = Poly.of(self._evolution.axis(loop))
                times = poly.divide(axis)[0].exactly(step)
                if times is not None and not times.varies & bit(loop):
                    poly += times * (self._symbol(name) - start - step * axis)
        return poly

    def _counter(self, loop: Loop) -> tuple[str, Poly, Poly] | None:
        """A loop's counter: its name, what it holds here in the first iteration, and its step."""
        evolution = self._evolution
        counter = counter_of(evolution, loop)
        name, step = counter and name_of(counter), counter and evolution.induction_step(counter)
        if not counter or not name or not step:
            return None
        held = counter if counter.loop is self._entered else self._here.current(name)
        if not held:
            return None
        start = evolution.poly(held) - step * Poly.of(evolution.axis(counter.loop))
        return None if start.varies & sum(map(bit, counter.loop.nest())) else (name[0], start, step)

    def _condition(self, test: Formula, equals: str = "==") -> str:
        if test.shape is Shape.ANY and len(test.parts) == 2 and test.parts[0].poly + test.parts[1].poly == number(-2):
            return self._condition(is_zero(test.parts[0].poly + 1), "!=")
        if test.shape >= Shape.ALL:
            return "(" + (" && " if test.shape is Shape.ALL else " || ").join(map(self._condition, test.parts)) + ")"
        if (flag := (test.poly + 1).atom) and (flag.low, flag.high) == (0, 1):
            return self.atom(flag)
        left = Poly({monomial: each for monomial, each in test.poly.terms.items() if each > 0})
        right = left - test.poly
        if test.shape is Shape.ZERO:
            return f"{self._side(left)} {equals} {self._side(right)}"
        return (
            f"{self._side(left)} >= {self._side(right)}"
            if left
            else f"{self._side(right.shape)} < {1 - right.constant}"
        )

    def _side(self, poly: Poly) -> str:
        return self.atom(poly.atom) if poly.atom else self.text(poly)


def counter_of(evolution: ScalarEvolution, loop: Loop) -> VariablePhi | None:
    """The induction variable in a loop's test, or else its first."""
    inductions = [phi for phi in loop.carried if evolution.induction_step(phi)]
    tests = [way.test for way in loop.exits[:1] + loop.exits[-1:] if way.test]
    for value in tests:
        if isinstance(value, VariablePhi) and value in inductions:
            return value
        if isinstance(value, (Binary, Cast, Assign, PointerAdd)) and len(tests) < _MAX_VALUES:
            tests += value.operands
    return next(iter(inductions), None)


def is_tile(evolution: ScalarEvolution, loop: Loop) -> bool:
    """Whether a loop starts at the counter of an outer loop with a large step."""
    counter = counter_of(evolution, loop)
    start = evolution.poly(counter.initial) if counter else None
    if not start or any(atom.pointer for atom in start.atoms()):
        return False
    arms = (arm for atom in start.atoms() if atom.form is Form.SELECT for arm in atom.args)  # as in `max(i, jj)`
    terms = (term for each in (start, *arms) for term in each.terms.items())
    stepped = (term for term in terms if any(atom.form is Form.AXIS for atom in term[0]))
    return any(abs(factor) > 2 or len(monomial) > 1 for monomial, factor in stepped)


def _text_of(value: Value) -> str:
    return value.variable.name if isinstance(value, (Assign, VariablePhi)) else _bracketed(value)


def _is_operator(atom: Atom) -> bool:
    """Whether it can be printed as an operator of C on its arguments."""
    is_bitwise = atom.form is Form.APPLY and atom.data in ("&", "|", "^", "<<", ">>")
    return Form.FLOOR <= atom.form <= Form.SELECT or is_bitwise


def _needs_axis(atoms: Iterable[Atom]) -> bool:
    """An axis is printed through its counter's start, which may be the atom that is being named."""
    return any(each.form is Form.AXIS for each in leaves(map(Poly.of, atoms)))


def _multiple(poly: Poly, held: Poly, atom: Atom) -> Poly | None:
    """The factor that gives `held` the same coefficient of an atom as `poly` has."""
    mine, theirs = (each.divide(Poly.of(atom))[0] for each in (poly, held))
    return mine.exactly(theirs) if theirs else None


def _bracketed(value: Value) -> str:
    text = value.origin.text if value.origin else "?"
    return f"({text})" if isinstance(value, (Binary, Select)) and " " in text and not _is_one_group(text) else text


def _is_one_group(text: str) -> bool:
    depth = 0
    for character in text[:-1]:
        depth += (character == "(") - (character == ")")
        if not depth:
            return False
    return text.endswith(")")
