"""What the analysis knows about files, loops and kernels: all that rules and reports see.

The small records are frozen. `Function`, `Loop`, `Kernel` and the accesses are views that work each fact out when it
is first read, so a run pays only for what it asks. They may be read only while their file is open.
"""

from maplint.facts.accesses import Access, Group, Indirection, Mention, Mode, Pattern, Record, Stride
from maplint.facts.costs import Cost, CostItem
from maplint.facts.dependences import (
    Certainty,
    Declaration,
    Dependence,
    DependenceKind,
    Obstacle,
    ObstacleKind,
    Overlap,
    Reduction,
    Reordering,
    Sharing,
    Verdict,
    Violation,
)
from maplint.facts.files import Failure, File, Function, Skipped
from maplint.facts.kernels import (
    Assignment,
    Banks,
    Branch,
    Guard,
    Kernel,
    KernelAccess,
    Parting,
    Race,
    Row,
    Simd,
    Split,
    Spread,
    Step,
    Transactions,
)
from maplint.facts.loops import Loop, LoopAccess, Misalignment
from maplint.facts.nests import Interchange, Piece, Plan

__all__ = [
    "Access",
    "Assignment",
    "Banks",
    "Branch",
    "Certainty",
    "Cost",
    "CostItem",
    "Declaration",
    "Dependence",
    "DependenceKind",
    "Failure",
    "File",
    "Function",
    "Group",
    "Guard",
    "Indirection",
    "Interchange",
    "Kernel",
    "KernelAccess",
    "Loop",
    "LoopAccess",
    "Mention",
    "Misalignment",
    "Mode",
    "Obstacle",
    "ObstacleKind",
    "Overlap",
    "Parting",
    "Pattern",
    "Piece",
    "Plan",
    "Race",
    "Record",
    "Reduction",
    "Reordering",
    "Row",
    "Sharing",
    "Simd",
    "Skipped",
    "Split",
    "Spread",
    "Step",
    "Stride",
    "Transactions",
    "Verdict",
    "Violation",
]
