"""Barriers, and other calls that all of a group must reach, that some input sends only part of a group to.

Not being proven uniform is no evidence. Either the solver finds two work-items that the tests part, or a test follows
from input that the two load from different addresses.
"""

from collections.abc import Iterator
from itertools import product

from maplint.analysis import witnesses
from maplint.analysis.chains import chain, follows_from_input
from maplint.analysis.launch import Launch, Launches
from maplint.analysis.model import Model, mention
from maplint.analysis.naming import Names
from maplint.analysis.scalars import tests_on
from maplint.analysis.uniformity import Uniformity
from maplint.analysis.witnesses import polys_of
from maplint.facts import Parting
from maplint.ir import paths
from maplint.ir.nodes import Op, Path, Value
from maplint.symbolic.algebra import leaves
from maplint.symbolic.formula import FALSE, TRUE, Formula, all_of, negate
from maplint.symbolic.meeting import Instances
from maplint.symbolic.poly import LOCAL_IDS, Form


def partings(model: Model, uniformity: Uniformity, launches: Launches) -> Iterator[Parting]:
    known: dict[Path, tuple[Value, str] | None] = {}
    calls = (each for each in model.effects if each.op is Op.COLLECTIVE and each.index < model.function.reachable)
    for call in calls:
        if call.data.whole_group and uniformity.between(call.path, None) & LOCAL_IDS and launches.plausible:
            if call.path not in known:
                known[call.path] = _evidence(model, uniformity, launches, call.path)
            if found := known[call.path]:
                test, witness = found
                yield Parting(mention(call), call.data.name, mention(test), witness, chain(uniformity, test))


def _evidence(model: Model, uniformity: Uniformity, launches: Launches, path: Path) -> tuple[Value, str] | None:
    steps = list(paths.steps(path, None))
    if any(not (each.test or each.alternatives or each.enters or each.leaves) for each in steps):
        return None
    ways = [(path, None), *((way, each.enters.start) for each in steps if each.enters for way in each.enters.exits)]
    tests = [test for way, since in ways for test in tests_on(way, since) if uniformity.of(test) & LOCAL_IDS]
    tests = [_spelt(test) for test in dict.fromkeys(tests)]
    reached = model.domains.of(path, None)
    if not tests or reached is FALSE:
        return None
    if witness := _split(model, launches, reached, tests):
        exact = Instances(model.algebra, LOCAL_IDS).is_exact
        return next((each for each in tests if exact(model.evolution.poly(each))), tests[0]), witness
    for test in tests:
        if model.evolution.test(test).varies & LOCAL_IDS and (load := follows_from_input(model, uniformity, test)):
            return test, f"it depends on `{mention(load).text}`, which each work-item loads from its own address"
    return None


def _spelt(test: Value) -> Value:
    """A test that the source spells: the subject, for the comparisons that a `switch` or `||` makes."""
    return test if test.origin or not test.args else _spelt(test.args[0])


def _split(model: Model, launches: Launches, reached: Formula, tests: list[Value]) -> str | None:
    loops = witnesses.recurring(leaves(polys_of(reached)))[:2]
    for rounds in product((0, 1, 2), repeat=len(loops)):
        formula = reached
        for loop, iteration in sorted(zip(loops, rounds, strict=True), key=lambda each: -each[0].number):
            formula = model.evolution.unrolled(loop, iteration).formula(formula)
        atoms = [atom for poly in polys_of(formula) for atom in poly.atoms()]
        plain = all(
            atom.form < Form.FLOOR and (atom.form is not Form.QUERY or atom.data.name == "local_id") for atom in atoms
        )
        found = [_parted(model, launches, launch, formula, tests) for launch in launches.plausible]
        if all(found) or (plain and any(found)):  # a plain test of the local id parts any group that is large enough
            return next(filter(None, found))
    return None


def _parted(model: Model, launches: Launches, launch: Launch, reached: Formula, tests: list[Value]) -> str | None:
    instances = Instances(model.algebra, LOCAL_IDS)
    reached = launches.sized(launch).formula(reached)
    missed = instances.second.formula(negate(reached))
    problem = instances.must(all_of((reached, missed, witnesses.pair(launches, launch, instances, True))))
    found = witnesses.search(model, launches, launch, instances, problem, TRUE)
    if not found:
        return None
    names, atoms = Names(model.evolution, tests), leaves(each for each in polys_of(reached) if each.varies & LOCAL_IDS)
    given = [
        f"`{names.atom(atom)} = {found.point[atom]}`"
        for atom in atoms
        if atom.form is Form.SYMBOL and atom in found.point
    ]
    rounds = [found.point.get(atom, 0) for atom in atoms if atom.form is Form.AXIS]
    who = [launches.name(launch, values) for values in (found.first, found.second)]
    when = f" in iteration {rounds[-1] + 1}" if any(rounds) else ""
    return (
        f"work-item {who[0]} reaches it{when}, and work-item {who[1]} does not"
        + f" (with {', '.join(given)})" * bool(given)
    )
