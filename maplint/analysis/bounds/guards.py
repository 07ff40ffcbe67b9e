"""The size of a buffer as a kernel's own guard shows it: after `if (i < n)`, `v[i]` says that `v` has `n` elements."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from math import ceil
from typing import NamedTuple

from maplint.analysis.bounds import witnesses
from maplint.analysis.bounds.descriptions import describe
from maplint.analysis.bounds.witnesses import Scene
from maplint.analysis.dependence.scalars import tests_on
from maplint.analysis.gpu.launch.arguments import is_argument
from maplint.analysis.gpu.memory.subscripts import is_query, subscripts, term
from maplint.analysis.model import Model, mention
from maplint.analysis.naming import Names
from maplint.datatypes import Sort, Space
from maplint.facts import Evidence, Mention, Overrun
from maplint.ir import paths
from maplint.ir.instructions import Parameter, strip_casts
from maplint.symbolic import preconditions
from maplint.symbolic.access import Access
from maplint.symbolic.algebra import Substitution, leaves
from maplint.symbolic.formula import FALSE, TRUE, Formula, Shape
from maplint.symbolic.polynomial import GROUP_IDS, WORK_ITEMS, ZERO, Atom, Form, Monomial, Poly, number

_REACH = 4  # elements or rows, of a stencil. What lies further off is another part of the buffer.
_INTERIOR = 1000


class _Guard(NamedTuple):
    """It keeps a global id below, or near, a size that is a product of arguments, or a named constant."""

    dimension: int
    id: Poly
    size: Poly
    slack: int  # the largest id that passes is `size - 1 + slack`


class _Anchor(NamedTuple):
    """An access whose subscript is the guarded id itself."""

    access: Access
    guard: _Guard
    scale: Monomial
    element: Poly  # its index, in the first iteration of each loop


def overruns(
    model: Model, accesses: Sequence[Access], asked: Sequence[Access], scene: Callable[[], Scene]
) -> Iterator[Overrun]:
    """Those of the accesses `asked`."""
    search = _Search(model, [each for each in accesses if _is_of_buffer(each)], scene)
    for access in filter(_is_of_buffer, asked) if search.anchors else ():
        if found := next(search.overruns(access), None):
            yield found


def _is_of_buffer(access: Access) -> bool:
    is_global = access.reference.type.space in (Space.GLOBAL, Space.CONSTANT)
    return is_global and isinstance(access.base_value, Parameter) and bool(access.offset.varies & GROUP_IDS)


class _Search:
    def __init__(self, model: Model, accesses: list[Access], scene: Callable[[], Scene]) -> None:
        self._model, self._accesses, self._scene = model, accesses, scene
        self._start = Substitution(model.algebra, lambda atom: ZERO if atom.form is Form.AXIS else None)
        one_on_each_path = {each.value.path: each for each in accesses}  # the guards depend on the path alone
        by_path = {path: list(self._guards_of(each)) for path, each in one_on_each_path.items()}
        self._guards = {each: by_path[each.value.path] for each in accesses}
        self.anchors = defaultdict[Atom | None, dict[tuple[_Guard, Poly], _Anchor]](dict)
        for access in accesses:
            for anchor in self._anchors_of(access):
                self.anchors[access.base].setdefault((anchor.guard, anchor.element), anchor)

    def _tests(self, access: Access) -> Sequence[Formula]:
        return self._model.domains.of(access.value.path, None).rewrite(_for_natural_arguments).conjuncts()

    def _guards_of(self, access: Access) -> Iterator[_Guard]:
        tests = [each for each in map(self._start.formula, self._tests(access)) if each.shape is Shape.AT_LEAST_ZERO]
        starts = {each.poly.part(WORK_ITEMS) for each in tests if any(map(is_argument, each.poly.atoms()))}
        for test in tests:  # `first <= i && i < end` picks a range, and shows no size
            if -test.poly.part(WORK_ITEMS) not in starts and (ids := test.poly.part(WORK_ITEMS)).varies & GROUP_IDS:
                size, dimension = (test.poly - ids).shape, (ids.varies & GROUP_IDS).bit_length() - 4
                is_size = list(size.terms.values()) == [1] and all(map(is_argument, size.atoms()))
                is_named = not size and self._names(access, test.poly.constant + 1)
                if not (is_size or is_named) or -ids != self._model.evolution.query("global_id", dimension):
                    continue
                if is_size:
                    yield _Guard(dimension, -ids, size, test.poly.constant + 1)
                else:
                    yield _Guard(dimension, -ids, number(test.poly.constant + 1), 0)

    def _names(self, access: Access, count: int) -> bool:
        """Whether a test spells a number as one name. `N - 1` and `1023` may already leave room for a neighbour."""
        for test in tests_on(access.value.path, None):
            sides = zip(test.operands, test.origin.children if test.origin else (), strict=False)
            if any(strip_casts(value).constant == count and node.text.isidentifier() for value, node in sides):
                return True
        return False

    def _index(self, access: Access) -> Poly | None:
        record, field = access.reference.record, access.reference.field
        if record and field and record.size:
            return (access.offset - (field.offset or 0)).exactly(number(record.size))
        return access.offset.exactly(access.size)

    def _anchors_of(self, access: Access) -> Iterator[_Anchor]:
        index = self._index(access) if self._guards[access] else None
        if index is None:
            return
        rows = subscripts(index := self._start.poly(index))
        ids = [self._model.evolution.query("global_id", dimension) for dimension in range(3)]
        used = [each for each in rows.values() if each]
        if len(set(used)) < len(used) or not all(each in ids for each in used):  # an offset or a halo shows more room
            return
        for guard in self._guards[access]:
            tightest = min(each.slack for each in self._guards[access] if each[:3] == guard[:3])
            for scale in (scale for scale, each in rows.items() if each == guard.id and guard.slack == tightest):
                longer = [each for each in rows if len(each) > len(scale)]
                if not longer or term(min(longer, key=len), 1) == term(scale, 1) * guard.size:  # or rows are padded
                    yield _Anchor(access, guard, scale, index)

    def overruns(self, access: Access) -> Iterator[Overrun]:
        index = self._index(access)
        for anchor in self._anchors_for(access, index) if index is not None else ():
            assert index is not None
            guard, rows = anchor.guard, subscripts(index)
            if rows.keys() != subscripts(anchor.element).keys() or not self._is_near(own := rows[anchor.scale], guard):
                continue
            if not any(each.varies & guard.id.varies for each in self._tests(access)):
                if index == anchor.element:
                    yield from self._overrun(access, anchor, guard.size - own - 1, Evidence.MISSING_GUARD)
            elif any(each[:3] == guard[:3] for each in self._guards[access]):
                if guard.slack <= 1 and not self._is_fence_post(access, anchor):
                    evidence = Evidence.LOOSE_GUARD if guard.slack == 1 and own == guard.id else Evidence.GUARD
                    yield from self._overrun(access, anchor, guard.size - own - 1, evidence)
                yield from self._overrun(access, anchor, own, Evidence.GUARD, before=True)

    def _anchors_for(self, access: Access, index: Poly) -> Iterator[_Anchor]:
        """Those of its own buffer. An input that is only read at the index of the output has the output's size."""
        own = self.anchors.get(access.base, {}).values()
        for each in own:  # a constant often picks the few work-items that have more to do
            if self._bounds_the_work(each.guard) if each.guard.size.terms else self._bounds_all_stores(each.guard):
                yield each
        if not own and not access.writes and (self._start.poly(index) - index or not self._guards[access]):
            anchors = (each for found in self.anchors.values() for each in found.values())
            yield from (each for each in anchors if each.access.writes and self._bounds_all_stores(each.guard))

    def _bounds_the_work(self, guard: _Guard) -> bool:
        """Whether it is the only size that its id is held to. Of two, either may only divide the data."""
        others = (each for guards in self._guards.values() for each in guards)
        return all(each.size == guard.size for each in others if each.dimension == guard.dimension)

    def _bounds_all_stores(self, guard: _Guard) -> bool:
        stores = (each for each in self._accesses if each.writes)
        return self._bounds_the_work(guard) and all(guard in self._guards[each] for each in stores)

    def _is_near(self, subscript: Poly, guard: _Guard) -> bool:
        """Whether it is the id, a neighbour of it, or the id in a later turn of the whole launch."""
        gap = subscript - guard.id
        atoms = leaves([gap])
        if not all(atom.form <= Form.QUERY or atom in guard.size.atoms() for atom in atoms):
            return False
        if gap and all(any(is_query(atom, "global_size") for atom in each) for each in gap.terms) and gap.terms:
            return any(atom.form is Form.AXIS for atom in atoms) and not gap.constant
        inside = {atom: _INTERIOR * (1 if atom.varies else _INTERIOR) for atom in atoms if atom.form is not Form.AXIS}
        low, high = preconditions.at(self._model.algebra, inside).poly(gap).bounds()
        is_window = any(atom.form is Form.AXIS for atom in atoms) and low >= 0  # over an input that is longer by it
        return -_REACH <= low <= high <= _REACH and not is_window

    def _is_fence_post(self, access: Access, anchor: _Anchor) -> bool:
        """Whether it reads `starts[i + 1]`, in a table of `n + 1` offsets."""
        is_table = (
            access.reference.type.sort is Sort.INTEGER and not access.writes and anchor.element == anchor.guard.id
        )
        return is_table and self._index(access) == anchor.element + 1

    def _overrun(
        self, access: Access, anchor: _Anchor, room: Poly, evidence: Evidence, before: bool = False
    ) -> Iterator[Overrun]:
        """In a launch that is rounded up by one work-item, which is what the guard is there for."""
        if room.bounds()[0] >= 0:
            return
        model, guard, scene = self._model, anchor.guard, self._scene()
        rounded = self._one_short(access, guard, scene) if guard.size.terms else self._covering(guard, scene)
        rows = subscripts(self._index(access) or ZERO)
        found = witnesses.overrun(model, access, room, rounded)
        if found and anchor.scale and not before:  # `(y + 1) * w - 1` is still in row `y`
            lower = sum((row * term(scale, 1) for scale, row in rows.items() if len(scale) < len(anchor.scale)), ZERO)
            found = witnesses.overrun(model, access, (room + 1) * term(anchor.scale, 1) - lower - 1, rounded)
        if found:
            tests = [step.test for step in paths.steps(anchor.access.value.path, None) if step.test]
            size = Names(model.evolution, [anchor.access.value, *tests]).text(guard.size)
            witness, whole = describe(model, access, found, guard.size), access.reference.variable or ""
            neighbour = mention(anchor.access.value) if anchor.access.value.origin != access.value.origin else None
            shown_by = self._test_of(access, guard) if evidence is Evidence.LOOSE_GUARD else neighbour
            overrun = Overrun(mention(access.value), witness, before, whole, size, evidence, shown_by)
            yield overrun._replace(counts_rows=bool(anchor.scale))

    def _test_of(self, access: Access, guard: _Guard) -> Mention | None:
        """The comparison on the way to an access that makes a guard."""
        limit = guard.size - guard.id + (guard.slack - 1)
        for test in tests_on(access.value.path, None):
            literals = self._model.evolution.test(test).literals() if test.origin else ()
            if any(each.poly in (limit, -limit - 1) for each in literals):
                return mention(test)
        return None

    def _one_short(self, access: Access, guard: _Guard, scene: Scene) -> Scene:
        """With a size that is one less than the launch."""
        model, (first, *others) = self._model, guard.size.atoms()
        count = scene.given.poly(model.evolution.query("global_size", guard.dimension)).constant
        width = scene.given.poly(model.evolution.query("global_size", 0)).constant
        widths = dict.fromkeys(filter(is_argument, leaves([access.offset])), width)
        sizes = preconditions.at(model.algebra, widths | dict.fromkeys(others, 1) | {first: count - 1})
        given = Substitution(model.algebra, lambda atom: _changed(atom, sizes.poly(scene.given.poly(Poly.of(atom)))))
        return scene._replace(given=given, details=())

    def _covering(self, guard: _Guard, scene: Scene) -> Scene:
        """With just enough groups for a constant size."""
        query = self._model.evolution.query
        group, local = query("group_id", guard.dimension).atom, scene.given.poly(query("local_size", guard.dimension))
        groups = {group: ceil(guard.size.constant / local.constant)} if group and local.number else {}
        return scene._replace(ids={**scene.ids, **groups}, details=())


def _changed(atom: Atom, image: Poly) -> Poly | None:
    return None if image.atom is atom else image


def _for_natural_arguments(literal: Formula) -> Formula:
    """Settles the sign of a size, which a comparison with an unsigned id asks for."""
    poly = literal.poly
    if literal.shape is not Shape.AT_LEAST_ZERO or poly.varies or len(poly.terms) != 1:
        return literal
    signs = {each >= 0 for each in (*poly.terms.values(), poly.constant)}
    return TRUE if signs == {True} else FALSE if signs == {False} else literal
