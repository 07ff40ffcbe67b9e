"""The variables of a function or a file, and what is left of them where two paths meet."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from maplint.host.values import Items, String, Unknown, Value

Variables = dict[str, Value]


@dataclass
class Scope:
    outer: "Scope | None" = None
    variables: Variables = field(default_factory=dict)
    rebound: set[str] = field(default_factory=set)  # an inner function may see any of their values
    returned: list[Value] = field(default_factory=list)
    unknowns: Variables = field(default_factory=dict)  # the names that were read with no value in view

    def get(self, name: str) -> Value:
        if name in self.variables:
            return self.variables[name]
        owner = self.outer
        while owner and name not in owner.variables:
            owner = owner.outer
        if owner and name not in owner.rebound:
            return owner.variables[name]
        return self.unknowns.get(name) or self.unknowns.setdefault(name, Unknown(name))


def merged(paths: Sequence[Variables], choice: int) -> Variables:
    """A variable that only some paths define has its value from those: on the others, to read it is an error."""
    result: Variables = {}
    for path in paths:
        for name, value in path.items():
            known = result.setdefault(name, value)
            if known is not value:
                result[name] = either(name, known, value, choice)
    return result


def either(name: str, first: Value, second: Value, choice: int) -> Value:
    """Text that the host puts together in two ways is read in one of them. Any other difference gives an unknown."""
    if isinstance(first, int | float) and first == second:
        return first
    if isinstance(first, String) and isinstance(second, String):
        shared = _shared(first.pieces, second.pieces)
        is_extended = shared == min(len(first.pieces), len(second.pieces))
        if shared or is_extended or first.marks or second.marks:
            takes_second = shared == len(first.pieces) or (second.marks and not first.marks)
            return (second if takes_second else first).chosen(choice, shared)
    if isinstance(first, Items) and isinstance(second, Items):
        shared = _shared(first.values, second.values)
        rest = first.values[shared:] or second.values[shared:]
        if all(isinstance(each, String) for each in rest):
            return Items((*first.values[:shared], *(String.of(each).chosen(choice) for each in rest)))
    return Unknown(name)


def _shared(first: Sequence[object], second: Sequence[object]) -> int:
    """The length of their common start."""
    differing = (at for at, (one, other) in enumerate(zip(first, second, strict=False)) if one is not other)
    return next(differing, min(len(first), len(second)))
