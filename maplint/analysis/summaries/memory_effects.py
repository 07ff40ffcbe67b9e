"""One access of a summary, in the callee's terms."""

from typing import Any, NamedTuple

from maplint.analysis.summaries.expressions import Expression, Test, expression_from_json, positions_in
from maplint.ir.instructions import Call
from maplint.symbolic.values import is_exact


class Location(NamedTuple):
    """Memory in the callee's terms: behind an argument, in a static variable, or with neither, anywhere."""

    argument: int | None = None
    static: str = ""
    scope: str = ""  # tells apart static variables of one name; empty for one with external linkage
    offset: int | None = None  # in bytes, if it is constant


class Stored(NamedTuple):
    """The value of a store, as far as it decides whether threads that make that store do harm."""

    addend: Expression | None = None  # None unless the value is just this, plus any element that is `copied`
    copied: Expression | None = None  # the offset of an element in the same object
    function: int = 0  # of any other value; two of one callee are the same function if their numbers are
    inputs: tuple[int, ...] = ()  # the arguments of that function

    @staticmethod
    def from_json(row: Any) -> "Stored":
        addend, copied = (None if each is None else expression_from_json(each) for each in row[:2])
        return Stored(addend, copied, row[2], tuple(row[3]))

    @property
    def numbers(self) -> set[int]:
        """The positions of the arguments in its expressions."""
        return positions_in(self.addend or ()) | positions_in(self.copied or ())


class MemoryEffect(NamedTuple):
    location: Location
    writes: bool
    certain: int = 0  # the bytes that every call which passes the `guard` touches with no synchronization, or 0
    shift: Expression = ()  # what the arguments add to the location's offset
    guard: Test = Test()
    stored: Stored | None = None  # None for a value that changes from call to call, as that of an update does
    starts_range: bool = False  # it is the first of the elements that a loop goes through

    @staticmethod
    def from_json(row: Any) -> "MemoryEffect":
        location, writes, certain, shift, guard, stored, starts_range = row
        exact = expression_from_json(shift), Test.from_json(guard), stored and Stored.from_json(stored)
        return MemoryEffect(Location(*location), writes, certain, *exact, starts_range)

    def is_certain_at(self, call: Call) -> bool:
        """A call with no prototype may not pass the numbers that it takes."""
        stored = self.stored or Stored()
        numbers = positions_in(self.shift) | self.guard.positions | stored.numbers
        is_passed = len(call.arguments) > max((*numbers, *stored.inputs), default=-1)
        return bool(self.certain) and is_passed and all(is_exact(call.arguments[at].type) for at in numbers)
