"""OpenMP's constructs as they stand in the IR. A combined directive makes one for each of its leaves."""

from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from maplint.directives import Directive
from maplint.frontend.syntax import Node
from maplint.ir.instructions import GroupCall
from maplint.ir.nodes import Loop, Region, Value, in_range

_V = TypeVar("_V", bound=Value)

FORKS = ("parallel", "teams")
TASKS = ("task", "taskloop")
LOOPS = ("for", "distribute", "taskloop", "simd")
BY_ONE_THREAD = ("single", "masked", "section")
WORKSHARING = ("for", "distribute", *BY_ONE_THREAD)


class Depend(NamedTuple):
    """One item of a `depend` clause."""

    kind: str
    address: Value | None  # None if it may be any


@dataclass(slots=True, eq=False, repr=False, kw_only=True)
class Construct(Region):
    kind: str  # the leaf's name. `master` is "masked", a `target` task is "task", and `loop` is what it binds as.
    node: Node
    start: Value  # marks its place, outside it
    memory: Value  # on entry
    stop: Value = field(init=False)  # marks its end, outside it
    ids: int = 0  # of a fork: the axis along which its threads or teams differ
    orphaned: bool = False  # it stands for the unseen team that calls the function
    loops: tuple[Loop, ...] = ()  # whose iterations it shares out
    depends: tuple[Depend, ...] = ()
    barriers: list[GroupCall] = field(default_factory=list)  # of a team

    def holds(self, value: Value) -> bool:
        return self.first < value.index < self.stop.index

    def within(self, values: list[_V]) -> list[_V]:
        """The values, of a list in program order, that it holds."""
        return in_range(values, self.first + 1, self.stop.index)

    @property
    def dimension(self) -> int:
        """Each level of nested teams of threads has a dimension of the local id."""
        return (self.ids.bit_length() - 1) % 3


def around(value: Value, *kinds: str) -> list[Construct]:
    """The constructs that a value is in, from the outermost in. If any kinds are given, only those."""
    regions = value.context.regions
    return [each for each in regions if isinstance(each, Construct) and (not kinds or each.kind in kinds)]


def innermost(value: Value, *kinds: str) -> Construct | None:
    return next(reversed(around(value, *kinds)), None)


def binding(value: Value, fork: Construct) -> Construct | None:
    """The construct that decides which of a fork's threads or teams get to a value."""
    for each in around(value):
        if each.first > fork.first and each.kind in WORKSHARING:
            return each if (each.kind == "distribute") == (fork.kind == "teams") else None
        if each.first > fork.first and each.kind in FORKS:
            break
    return None


def leaves_of(directive: Directive, enclosing: str) -> list[str]:
    """The kinds of a directive's constructs. `enclosing` is the kind of the nearest fork or loop construct."""
    kinds: list[str] = []
    for word in () if "data" in directive.words else directive.words[1:]:
        if word == "target" and directive.named("nowait", "depend"):
            kinds.append("task")
        elif word == "taskloop" and not directive.named("nogroup"):
            kinds += "taskgroup", word
        elif word == "loop":
            by_thread = any("thread" in each.items for each in directive.named("bind"))
            bound = {"parallel": "for", "teams": "distribute"}.get(kinds[-1] if kinds else enclosing, "simd")
            kinds.append("simd" if by_thread else bound)
        else:
            kinds.append("masked" if word == "master" else word)
    return kinds
