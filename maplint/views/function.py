"""The entry point of the analysis: computes the facts of a function from its syntax."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING

from maplint import facts, targets
from maplint.analysis.frequency.entry_count import entry_count
from maplint.analysis.model import Model
from maplint.analysis.summaries.program import Imports, Program
from maplint.analysis.vectorize import short_loops
from maplint.frontend.syntax import Dialect, Function, Node
from maplint.ir.nodes import Loop
from maplint.kernel_launch import UNKNOWN_SIZES, KernelLaunch
from maplint.lower.function import lower
from maplint.source import Place, Source

if TYPE_CHECKING:
    from maplint.analysis.gpu.launch.constraints import Constraint
    from maplint.analysis.gpu.uniformity.propagation import Uniformity
    from maplint.views.kernel import KernelView
    from maplint.views.loop import LoopView

_FOR_FPGAS = frozenset(
    "num_simd_work_items num_compute_units max_global_work_dim max_work_group_size autorun uses_global_work_offset "
    "scheduler_target_fmax_mhz".split()
)


def analyse(
    function: Function,
    dialect: Dialect,
    target: targets.Target,
    source: Callable[[str], Source],
    imports: Imports,
    thorough: bool = True,
) -> facts.Function:
    """`source` gives the text of any file of the unit.

    Unless `thorough`, loops with many calls or exits have fewer callees inlined, and are not checked for speed.
    """
    return _FunctionView(function, dialect, target, source, imports, thorough)


class _FunctionView:
    def __init__(
        self,
        function: Function,
        dialect: Dialect,
        target: targets.Target,
        source: Callable[[str], Source],
        imports: Imports,
        thorough: bool,
    ) -> None:
        self._imports, self._thorough = imports, thorough
        self._function, self._dialect, self._target, self._source = function, dialect, target, source
        self.name, self.place = function.name, function.place
        self._attributes = {each.name: each for each in function.attributes} if function.kernel else {}

    @cached_property
    def _launch(self) -> KernelLaunch:
        """One whose size the kernel's attribute forbids cannot run, so it shows nothing."""
        launch, required = self._target.launch, self._attributes.get("reqd_work_group_size")
        sizes = zip(required.numbers, launch.local_size, strict=False) if required else ()
        return KernelLaunch(self.name) if any(a and b and a != b for a, b in sizes) else launch

    @property
    def _dimensions(self) -> int:
        """The most that a launch may have. With none, the kernel is a single work-item."""
        stated = self._attributes.get("max_global_work_dim")
        most = (*stated.numbers, None)[0] if stated else None
        return 3 if most is None else most

    @cached_property
    def _local_size(self) -> tuple[int, int, int] | None:
        if not self._dimensions:
            return 1, 1, 1
        stated = self._attributes.get("reqd_work_group_size")
        launched = self._launch.local_size if any(self._launch.local_size) else self._target.local_size
        x, y, z, *_ = (*stated.numbers, 1, 1) if stated else launched or UNKNOWN_SIZES
        return (x, y, z) if x and y and z and min(x, y, z) > 0 else None

    @property
    def _known_sizes(self) -> tuple[int | None, ...]:
        """A work-group size that is only partly known: `(WIDTH, 1, 1)`, or the maximum in each dimension."""
        stated = self._attributes.get("reqd_work_group_size") or self._attributes.get("max_work_group_size")
        return tuple(stated.numbers) if stated and len(stated.numbers) == 3 else self._launch.local_size

    @cached_property
    def _analysed(self) -> "tuple[Model, Uniformity | None]":
        lowered = lower(self._function, self._dialect, self._thorough)
        cpu = targets.cpu(self._target.cpu, self._target.vector_bytes)
        program = Program(self._imports, self._dialect, cpu)
        merged = partial(lower, self._function, self._dialect, self._thorough, all_builds=True)
        entries = partial(entry_count, self._function)
        if not self._function.kernel:
            return Model(lowered, cpu, lower_all_builds=merged, entry_count=entries, program=program), None
        from maplint.analysis.gpu import address_spaces
        from maplint.analysis.gpu.uniformity.propagation import Uniformity, wide_ids

        address_spaces.infer(lowered)
        uniformity = Uniformity(lowered, wide_ids(self._local_size or self._known_sizes))
        model = Model(lowered, cpu, uniformity.spread, self._local_size, merged, entries, program=program)
        model.evolution.arguments = {str(name): value for name, value in self._launch.arguments}
        return model, uniformity

    @cached_property
    def loops(self) -> "list[LoopView]":
        return self._views(self._analysed[0], {})

    @cached_property
    def _flattened(self) -> "dict[Node, LoopView]":
        """The loops, once the short ones inside them are unrolled."""
        model, _ = self._analysed
        if not (unrolled := short_loops.to_unroll(model)):
            return {}
        lowering = partial(lower, self._function, self._dialect, self._thorough)
        flat = Model(
            lowering(unrolled=unrolled),
            model.cpu,
            lower_all_builds=partial(lowering, all_builds=True),
            entry_count=lambda: model.frequency.entries,
            program=model.program,
        )
        return {view.origin: view for view in self._views(flat, unrolled)}

    def _views(self, model: Model, unrolled: Mapping[Node, int]) -> "list[LoopView]":
        from maplint.analysis.frequency.shares import Shares
        from maplint.views.loop import LoopView  # a run on kernels alone does not need it

        own = [loop for loop in model.function.loops if not loop.is_goto and not loop.context.via]
        if not all(loop.reachable for loop in own):
            own.sort(key=lambda loop: loop.origin.head)
        views: dict[Loop, LoopView] = {}
        shares = Shares(model, lambda loop: views[loop].miss_cycles if loop in views else 0)
        for number, loop in enumerate(own, 1):
            views[loop] = LoopView(model, loop, f"{self.name}.{number}", self._source, shares, self._thorough)
            views[loop].unrolled, views[loop].others = unrolled, views
            if outer := next((views[each] for each in reversed(loop.chain()[:-1]) if each in views), None):
                outer.inner = (*outer.inner, views[loop])
            if not unrolled and not self._function.kernel:
                views[loop].flattened = lambda: self._flattened
        return list(views.values())

    @cached_property
    def kernel(self) -> "KernelView | None":
        if not self._function.kernel:
            return None
        from maplint.views.kernel import KernelView

        model, uniformity = self._analysed
        assert uniformity
        default = "nvidia" if _FOR_FPGAS.isdisjoint(self._attributes) else "intel-fpga"
        device = targets.device(self._target.device or self._dialect.fpga or default)
        stated = self._launch_constraints(model)
        return KernelView(
            self.name, self.place, model, uniformity, device, stated, self._simd(), self._source, self._launch
        )

    @cached_property
    def threads(self) -> facts.Threads | None:
        body = self._function.body
        if not body or not any(each.is_more_than_loop for each in body.directives):
            return None
        from maplint.views.threads import ThreadsView

        cpu = targets.cpu(self._target.cpu, self._target.vector_bytes)
        program = Program(self._imports, self._dialect, cpu)
        return ThreadsView(self._function, cpu, program, self._source(self.place.path))

    def _launch_constraints(self, model: Model) -> "list[Constraint]":
        """Those that are stated outside the kernel's body."""
        from maplint.analysis.gpu.launch.constraints import Source, on_sizes

        found = list(on_sizes(model.algebra, "local_size", "==", self._target.local_size or (), Source.SETTING))
        found += on_sizes(model.algebra, "local_size", "==", self._launch.local_size, Source.LAUNCH)
        found += on_sizes(model.algebra, "num_groups", "==", self._launch.groups, Source.LAUNCH)
        found += on_sizes(model.algebra, "local_size", "<=", self._launch.global_size, Source.LAUNCH)
        for name, operator in (("reqd_work_group_size", "=="), ("max_work_group_size", "<=")):
            if stated := self._attributes.get(name):
                found += on_sizes(model.algebra, "local_size", operator, stated.numbers[:3], Source.ATTRIBUTE)
        flat = [1 if dimension >= self._dimensions else None for dimension in range(3)]
        for name in ("local_size", "num_groups"):
            found += on_sizes(model.algebra, name, "==", flat, Source.ATTRIBUTE)
        return found

    def guesses_at(self, places: Sequence[Place]) -> Sequence[str]:
        return self._function.guesses_at(places)

    def _simd(self) -> facts.Simd | None:
        width, group = (self._attributes.get(name) for name in ("num_simd_work_items", "reqd_work_group_size"))
        if not width or not width.place:
            return None
        return facts.Simd(
            (*width.numbers, None)[0], width.place, bool(group), (*group.numbers, None)[0] if group else None
        )
