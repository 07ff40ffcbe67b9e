"""What belongs to one function, or to one inlined call of it, while it is lowered."""

from dataclasses import dataclass, field

from maplint.datatypes import Extent
from maplint.frontend import syntax
from maplint.ir.nodes import Value, Variable
from maplint.lower.builder import Target
from maplint.lower.prepass import Prepass


@dataclass(slots=True, eq=False, repr=False)
class Frame:
    function: syntax.Function
    body: syntax.Body
    prepass: Prepass
    returns: Target | None  # None unless it is inlined
    caller: "Frame | None" = None
    variables: dict[syntax.Variable, Variable] = field(default_factory=dict)  # those held in SSA form
    objects: dict[syntax.Variable, Value] = field(default_factory=dict)  # the addresses of those held in memory
    lengths: dict[Extent, Value] = field(default_factory=dict)
    targets: dict[object, Target] = field(default_factory=dict)  # by a label's name, or a case's node
    breaks: Target | None = None
    continues: Target | None = None
    depth: int = 0  # of loops
