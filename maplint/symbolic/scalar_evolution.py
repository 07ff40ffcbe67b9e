"""How values change from one iteration to the next.

An induction is found in the data flow, not in a loop's header: a variable is one if every iteration adds the
same invariant amount to it. A variable that is only ever added to, but by no fixed amount, is its first value plus an
unknown sum, so a pointer keeps its base and an index its stride across work-items.
"""

from collections.abc import Sequence
from typing import Unpack

from maplint.ir import operators, paths
from maplint.ir.instructions import (
    Binary,
    Cast,
    Copy,
    ExitPhi,
    Load,
    Phi,
    PointerAdd,
    Select,
    VariablePhi,
    strip_copies,
)
from maplint.ir.nodes import Function, Loop, Path, Value
from maplint.ir.operators import is_narrow
from maplint.symbolic.algebra import Substitution, leaves
from maplint.symbolic.alias import Aliases
from maplint.symbolic.formula import Formula, all_of, negate
from maplint.symbolic.memory import Memory
from maplint.symbolic.polynomial import WORK_ITEMS, ZERO, Atom, Form, Poly, Traits, bit
from maplint.symbolic.trip_counts import TripCounts, comparisons, count, highest
from maplint.symbolic.values import Values, as_signed, is_exact


class ScalarEvolution(Values):
    def __init__(self, function: Function, spread: Sequence[int] = (), local_size: Sequence[int] | None = None) -> None:
        super().__init__(function, spread, local_size)
        self.aliases = Aliases(function)
        self.memory = Memory(self, self.aliases, self.axis)
        self._axes: dict[Loop, Atom] = {}
        self._unrolled: dict[tuple[Loop, int], Substitution] = {}
        self._countings: dict[Loop, TripCounts] = {}
        self._unfinished = 0  # how many loops are being counted
        self._conditions: dict[Path, Formula] = {}
        self._adding: dict[tuple[Value, Value], bool] = {}
        self._gains: dict[tuple[Value, Value], Poly] = {}
        self._progress: dict[Value, Poly] = {}
        self._steps: dict[Value, Poly] = {}

    def axis(self, loop: Loop) -> Atom:
        if loop not in self._axes:
            self._axes[loop] = self.algebra.atom(Form.AXIS, loop, (), bit(loop), low=0)
        return self._axes[loop]

    def counting(self, loop: Loop) -> TripCounts:
        if loop not in self._countings:
            self._countings[loop] = TripCounts()
            axis = self.axis(loop)
            self._unfinished += 1
            counting = self._countings[loop] = count(self, loop, axis)
            self._unfinished -= 1
            if counting.limits and not loop.irreducible:
                axis.high = max(0, min(map(highest, counting.limits)))
        return self._countings[loop]

    def continues(self, loop: Loop) -> Formula:
        """That an iteration is followed by another."""
        return all_of(self.counting(loop).stays.values())

    def trip_count(self, loop: Loop) -> Poly | None:
        """How often the body of a counted loop runs, where it runs at all."""
        back_edges = self.counting(loop).back_edges
        if back_edges is None:
            return None
        back_edges = back_edges if back_edges.terms or back_edges.constant > 0 else ZERO
        return back_edges + (loop.keyword == "do" or loop.back is None)

    def most_trips(self, loop: Loop) -> float:
        self.counting(loop)
        return 1 if loop.back is None else self.axis(loop).high + (loop.body is loop.start)

    def step(self, path: Path) -> Formula:
        if (condition := self._conditions.get(path)) is None:
            condition = self._condition(path)
            if not self._unfinished:  # or else a loop's test may yet become an inequality
                self._conditions[path] = condition
        return condition

    def _condition(self, path: Path) -> Formula:
        if path.test and (loop := self._loop_of(path)):
            stays = self.counting(loop).stays
            for member in path.family or ():
                if member in stays:
                    return stays[member] if member is path else negate(stays[member])
        return super().step(path)

    @staticmethod
    def _loop_of(path: Path) -> Loop | None:
        return next((step.enters for step in paths.steps(path, None) if step.enters), None)

    def evolve(self, value: VariablePhi | ExitPhi | Load) -> Poly:
        if isinstance(value, Load):
            return self.memory.content(value)
        if isinstance(value, ExitPhi):
            left = self._leave(self.poly(value.source), value)
            return self._after(value) if left is None else left
        self.counting(value.loop)  # first, so that no value is simplified by a range that is not yet known
        if not self.adds(value):
            if self._restarts(value):
                return self.poly(value.initial)
            return self._recurrence(value, **self.traits(value))
        poly = self.poly(value.initial) + self.progress(value)
        return self.wrap(poly, value.type) if is_narrow(value.type) and not self._fits(value) else poly

    def _restarts(self, phi: VariablePhi) -> bool:
        """Whether each iteration sets a variable back to its first value."""
        return not phi.loop.irreducible and strip_copies(self._next(phi)) is strip_copies(phi.initial)

    def _recurrence(self, phi: VariablePhi, **known: Unpack[Traits]) -> Poly:
        obscure = self.reach(phi) if phi.loop and phi.loop.irreducible else 0
        return self.algebra.make(Form.RECURRENCE, phi, (), self.reach(phi), **known | {"obscure": obscure})

    def _after(self, exit: ExitPhi) -> Poly:
        """A value out of a loop that is not counted: what the loop did not change, and an unknown rest."""
        inside = self.poly(exit.source)
        steady = inside - inside.part(bit(exit.exited))
        if is_narrow(exit.type) or not any(atom.pointer for atom in steady.atoms()):
            return self.opaque(exit)
        return steady + self._unknown_sum(exit)

    def _unknown_sum(self, value: Value, key: Value | None = None) -> Poly:
        return self.algebra.make(Form.OPAQUE, (value, key), (), self.reach(value))

    def _leave(self, poly: Poly, exit: ExitPhi) -> Poly | None:
        """The exit value of a polynomial, if it is known."""
        loop = exit.exited
        if not poly.varies & bit(loop):
            return poly
        back_edges, axis = self.counting(loop).back_edges, self.axis(loop)
        if back_edges is None or any(atom.varies & bit(loop) and atom is not axis for atom in leaves([poly])):
            return None
        if any(atom.form is Form.DIVIDE for atom in back_edges.atoms()):  # by a step of unknown sign
            return None
        last = self.algebra.extreme("max", back_edges, ZERO)
        return Substitution(self.algebra, {axis: last}.get, bit(loop)).poly(poly)

    def induction_step(self, phi: VariablePhi) -> Poly | None:
        """What each iteration adds to a variable, if that is always the same."""
        if self.adds(phi):
            self.poly(phi)
        return self._steps.get(phi)

    def adds(self, phi: VariablePhi) -> bool:
        """Whether a loop does nothing to a variable but add to it."""
        return is_exact(phi.type) and not phi.loop.irreducible and self._adds_to(self._next(phi), phi)

    @staticmethod
    def _next(phi: VariablePhi) -> Value:
        return phi.next if phi.loop.back else phi

    def _adds_to(self, value: Value, phi: VariablePhi) -> bool:
        if value.index <= phi.index:
            return value is phi
        known = self._adding.get((value, phi))
        if known is None:
            known = self._adding[value, phi] = self._trace(value, phi)
        return known

    def _trace(self, value: Value, phi: VariablePhi) -> bool:
        match value:
            case Copy() | ExitPhi():
                return self._adds_to(value.source, phi)
            case PointerAdd():
                return self._adds_to(value.pointer, phi)
            case Cast():
                lossless = not is_narrow(value.type) or (value.type.size, value.type.bits) == (
                    phi.type.size,
                    phi.type.bits,
                )
                return is_exact(value.type) and lossless and self._adds_to(value.source, phi)
            case Binary(operator="+" | "-"):
                left, right = self._adds_to(value.left, phi), self._adds_to(value.right, phi)
                return left != right and (left or value.operator == "+")
            case Select() | Phi():
                return all(self._adds_to(each, phi) for each in value.inputs)
            case VariablePhi():
                return self._adds_to(value.initial, phi) and self.adds(value)
        return False

    def progress(self, phi: VariablePhi) -> Poly:
        """What a loop has added to a variable before the current iteration."""
        if phi not in self._progress:
            unknown = self._progress[phi] = self._recurrence(phi)
            step = self._gain(self._next(phi), phi)
            if not step.varies & bit(phi.loop):
                self._steps[phi] = step
                self._progress[phi] = step * Poly.of(self.axis(phi.loop))
            elif (atom := unknown.atom) and atom.varies & ~step.varies & WORK_ITEMS:
                axes = self.around(phi.loop) | step.varies
                self._progress[phi] = self.algebra.make(Form.RECURRENCE, phi, (), axes)
        return self._progress[phi]

    def _gain(self, value: Value, phi: VariablePhi) -> Poly:
        """`value - phi`, for a value that is the variable plus something."""
        if value is phi:
            return ZERO
        if (value, phi) not in self._gains:
            self._gains[value, phi] = self._add_up(value, phi)
        return self._gains[value, phi]

    def _add_up(self, value: Value, phi: VariablePhi) -> Poly:
        gain = None
        match value:
            case Copy() | Cast():
                return self._gain(value.source, phi)
            case PointerAdd():
                return self._gain(value.pointer, phi) + self.poly(value.count) * self.poly(value.size)
            case Binary():
                mine, other = value.operands if self._adds_to(value.left, phi) else (value.right, value.left)
                amount = as_signed(self.poly(other), value.type)
                return self._gain(mine, phi).plus(amount, 1 if value.operator == "+" else -1)
            case Select():
                then, otherwise = self._gain(value.then, phi), self._gain(value.otherwise, phi)
                return then if then == otherwise else self.algebra.select(self.test(value.test), then, otherwise)
            case VariablePhi():
                self.counting(value.loop)
                return self._gain(value.initial, phi) + self.progress(value)
            case Phi():
                gain = self.choose(value, [self._gain(each, phi) for each in value.incoming])
            case ExitPhi():
                gain = self._leave(self._gain(value.source, phi), value)
        return self._unknown_sum(value, phi) if gain is None else gain

    def _fits(self, phi: VariablePhi) -> bool:
        """Whether the test at the top of its loop stops a narrow counter before it wraps."""
        body, step = phi.loop.body, self._steps.get(phi, ZERO).number
        least, most = operators.limits(phi.type)
        for test, operator in comparisons(body.test, body.holds) if body.test and step else ():
            if isinstance(test, Binary) and operator in ("<", "<=", ">", ">=") and step and _bare(test.left) is phi:
                if phi.loop.holds(_bare(test.right)) and not isinstance(_bare(test.right), Load):
                    continue
                (low, high), strict = self.poly(test.right).bounds(), len(operator) == 1
                if high - strict + step <= most if operator[0] == "<" else low + strict + step >= least:
                    return (step > 0) == (operator[0] == "<")
        return False

    def unrolled(self, loop: Loop, iteration: int) -> Substitution:
        """Substitutes a small number for a loop's axis, and evaluates its recurrences up to that iteration."""
        if (loop, iteration) not in self._unrolled:
            self._unrolled[loop, iteration] = self._unroll(loop, iteration)
        return self._unrolled[loop, iteration]

    def _unroll(self, loop: Loop, iteration: int) -> Substitution:
        axis = self.axis(loop)
        before = self.unrolled(loop, iteration - 1) if iteration else None

        def choose(atom: Atom) -> Poly | None:
            if atom is axis:
                return ZERO + iteration
            if atom.form is not Form.RECURRENCE or atom.phi.loop is not loop or atom.primed:
                return None
            phi = atom.phi
            value = before.poly(self.poly(phi.next)) if before else self.poly(phi.initial)
            return value - self.poly(phi.initial) if self.adds(phi) else value

        return Substitution(self.algebra, choose, bit(loop))


def _bare(value: Value) -> Value:
    value = strip_copies(value)
    return _bare(value.source) if isinstance(value, Cast) and not is_narrow(value.type) else value
