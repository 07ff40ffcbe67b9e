"""The divergent branches that cost something: not guards at an edge, tree reductions, or a few operations."""

from collections.abc import Iterator

from maplint.analysis.chains import chain
from maplint.analysis.inputs import Inputs
from maplint.analysis.model import Model, mention
from maplint.analysis.naming import counter_of
from maplint.analysis.strides import rate
from maplint.analysis.uniformity import Uniformity
from maplint.analysis.vectorize import library_function
from maplint.facts import Split
from maplint.ir.nodes import Branch, Loop, Op, Value
from maplint.symbolic.algebra import inputs, leaves
from maplint.symbolic.poly import Form, Poly

_WORTH_ON_IDS = 12  # operations
_WORTH_ON_DATA = 60  # where the data may well keep neighbours together
_COSTLY = ("sin", "cos", "tan", "asin", "acos", "atan", "exp", "log", "pow", "sqrt", "rsqrt", "cbrt", "hypot", "erf")
_PERIOD = 32
_FIRST_DIMENSION = 1


def splits(model: Model, uniformity: Uniformity) -> Iterator[Split]:
    data = Inputs(model, uniformity)
    for branch in model.function.branches:
        test = branch.test
        if test is None or not uniformity.of(test) & _FIRST_DIMENSION or branch.first >= model.function.reachable:
            continue
        is_loop = branch.keyword not in ("if", "switch")
        work = _at_stake(model, branch, is_loop)
        if work < _WORTH_ON_IDS or not test.origin:
            continue
        on_ids = _lasts_by_id(model, branch.loop) if is_loop and branch.loop else _alternates(model, branch)
        if on_ids or (work >= _WORTH_ON_DATA and data.behind(test)):
            yield Split(branch.origin.head, branch.keyword, mention(test), not on_ids, work, chain(uniformity, test))


def _at_stake(model: Model, branch: Branch, is_loop: bool) -> int:
    values = model.function.values
    arms = [
        sum(_work(each, branch.loop) for each in values[a:b])
        for a, b in ((branch.first, branch.middle), (branch.middle, branch.end))
    ]
    if is_loop:
        return 0 if branch.loop and model.is_short(branch.loop) else arms[0] * 16
    return arms[0] // 2 if branch.keyword == "switch" else min(arms) * 2 or max(arms) // 8


def _work(value: Value, loop: Loop | None) -> int:
    if value.op is Op.PURE:
        name = (library_function(value) or "").removeprefix("native_").removeprefix("half_")
        cost = 8 if name.startswith(_COSTLY) else 1
    elif value.op in (Op.LOAD, Op.STORE):
        cost = 2 * value.data.listed
    else:
        cost = 4 if value.op in (Op.IMAGE, Op.CALL) else value.op is Op.BINARY
    return cost * (4 if value.loop is not loop else 1)


def _alternates(model: Model, branch: Branch) -> bool:
    """Whether a test comes out differently again and again along a row of work-items, as `i % 2` does."""
    assert branch.test
    evolution = model.evolution
    polys = (
        [each.poly for each in evolution.test(branch.test).literals()]
        if branch.keyword == "if"
        else [evolution.poly(branch.test)]
    )
    if any(atom.form in (Form.LOAD, Form.OPAQUE) and atom.varies & _FIRST_DIMENSION for atom in leaves(polys)):
        return False
    return any(map(_is_periodic, polys))


def _is_periodic(poly: Poly) -> bool:
    for atom in (atom for atom in poly.atoms() if atom.varies & _FIRST_DIMENSION):
        if atom.form in (Form.MOD, Form.REMAINDER):
            direct = any(each.form is Form.QUERY and each.varies & _FIRST_DIMENSION for each in atom.args[0].atoms())
            if direct and (atom.args[1].number or 0) < _PERIOD and (atom.args[1].number or atom.args[1].varies):
                return True
        elif atom.form is Form.APPLY and atom.data == "&" and any(0 < (arg.number or 0) < _PERIOD for arg in atom.args):
            return True
        if atom.form >= Form.FLOOR and any(map(_is_periodic, inputs(atom))):
            return True
    return False


def _lasts_by_id(model: Model, loop: Loop) -> bool:
    """Whether the id sets how long a loop runs. One that only starts at the id shares work out, and ends at an edge."""
    evolution, axis = model.evolution, model.evolution.query("local_id", 0).atom
    counter = counter_of(evolution, loop)
    staggered = counter and rate(model.algebra, evolution.poly(counter.args[0]), axis)
    for test in (each for stay in evolution.counting(loop).stays.values() for each in stay.conjuncts()):
        across, along = (rate(model.algebra, test.poly, each) for each in (axis, evolution.axis(loop)))
        if across and along and (not staggered or along.number in (1, -1)):
            return True
    return False
