"""What OpenACC's directives say of a loop: whether its iterations are independent, and who shares them out."""

from maplint.directives import Directive
from maplint.ir.nodes import Context, Region

_COMPUTE = ("parallel", "kernels", "serial")
_SIZES = {"gang": "num_gangs", "worker": "num_workers", "vector": "vector_length"}
# With the older spellings, such as `pcopyin` and `present_or_copyin`.
MODERN_NAMES = {
    old + name: name for name in ("copy", "copyin", "copyout", "create") for old in ("", "p", "present_or_")
}
DATA_CLAUSES = (*MODERN_NAMES, "present", "no_create")


def is_acc(directive: Directive) -> bool:
    return directive.words[0] == "acc"


def is_loop(directive: Directive) -> bool:
    return is_acc(directive) and directive.words[-1] == "loop"


def is_compute(directive: Directive) -> bool:
    return is_acc(directive) and directive.words[1] in _COMPUTE


def compute_construct(context: Context) -> Region | None:
    return next((each for each in reversed(context.regions) if is_compute(each.directive)), None)


def levels(directive: Directive) -> set[str]:
    """Which of `gang`, `worker` and `vector` it names."""
    return {clause.name for clause in directive.named(*_SIZES)}


def is_independent(directive: Directive, context: Context) -> bool:
    """Whether a `loop` directive asserts that iterations may run at once, and lets them."""
    if not is_loop(directive) or directive.named("seq", "auto"):
        return False
    construct, named = compute_construct(context), levels(directive)
    if construct is None:  # in a routine, which may be `seq`
        return bool(named or directive.named("independent"))
    around = construct.directive
    if around.words[1] == "serial" or all(around.number(_SIZES[level]) == 1 for level in named or _SIZES):
        return False
    return around.words[1] == "parallel" or bool(directive.named("independent"))


def fork(loop: Region, context: Context) -> Region | None:
    """The region from which on each of the threads that share a loop's iterations has variables of its own.

    Gangs start with the compute construct. The workers and lanes of a gang start with their loop.
    """
    outer = context.regions[: context.regions.index(loop)]
    is_inner = any(is_loop(each.directive) and not each.directive.named("seq") for each in outer)
    named = levels(loop.directive)
    return compute_construct(context) if named == {"gang"} or not (named or is_inner) else loop
