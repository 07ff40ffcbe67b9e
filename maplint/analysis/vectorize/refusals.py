"""Why gcc or clang leaves a loop scalar under the flags in force, though vectorizing it is legal."""

from collections.abc import Iterable, Iterator, Sequence

from maplint.analysis.dependence.loop_carried import LoopCarried
from maplint.analysis.model import mention
from maplint.analysis.vectorize.legality import is_forcing, library_function
from maplint.datatypes import Sort
from maplint.facts import Refusal
from maplint.frontend.syntax import Kind
from maplint.ir import paths
from maplint.ir.instructions import Binary, Cast, Constant, PureCall, strip_casts
from maplint.ir.nodes import Value
from maplint.symbolic.polynomial import bit
from maplint.targets.compilers import MathsFunction, maths_function

_ARITHMETIC = ("+", "-", "*", "/")
_NO_TRAPS, _NO_ERRNO = "-fno-trapping-math", "-fno-math-errno"


class Refusals:
    def __init__(self, flow: LoopCarried) -> None:
        self._loop, self._cpu, self._flags = flow.loop, flow.model.cpu, flow.model.function.optimization
        self._values, self._evolution = flow.model.values(flow.loop), flow.model.evolution

    def may_be_any(self) -> bool:
        """Whether a flag could lift a refusal about one of the loop's values. This is cheap to know."""
        floating = ((each.path, each.origin) for each in self._values if each.type.sort is Sort.FLOAT)
        return any(node and (path is not self._loop.body or node.kind is Kind.CALL) for path, node in floating)

    def of(self, compiler: str, values: Sequence[Value]) -> Iterator[Refusal]:
        """For a loop that computes these values. A refusal with no flags is one that nothing is known to lift."""
        for value in values:
            if isinstance(value, (PureCall, Binary, Cast)):
                yield from self._of_value(compiler, value)
        yield from self._paired(compiler, values)
        yield from self._of_level(compiler)

    def _of_level(self, compiler: str) -> Iterator[Refusal]:
        level, asked = self._flags.level, self._flags.vectorize
        if any(map(is_forcing, self._loop.directives)):
            return
        if asked is False or level in ("s", "z"):
            yield Refusal(compiler, "the flags ask for small code, or for no vectors", ())
        elif level == "1" and not asked:
            yield Refusal(compiler, "`-O1` does not run the vectorizer", ("-O3",))
        elif level == "2" and compiler == "gcc" and not asked:
            yield Refusal(compiler, "`-O2` vectorizes only loops that need no remainder or run-time test", ("-O3",))

    def _of_value(self, compiler: str, value: Value) -> Iterator[Refusal]:
        if isinstance(value, PureCall):
            yield from self._of_call(compiler, value)
        elif is_integer_division(value):
            yield Refusal(compiler, "no vector instruction divides integers", ())
        elif isinstance(value, Binary) and value.operator in ("min", "max") and value.type.sort is Sort.FLOAT:
            if compiler == "gcc" and not self._flags.finite_math and self._cpu.name != "neon":
                reason = f"`{mention(value).text}` treats a NaN in a way that no vector instruction does"
                edit = f"write it as `a {'<' if value.operator == 'min' else '>'} b ? a : b`"
                yield Refusal(compiler, reason, ("-ffinite-math-only", "-fno-signed-zeros"), edit, mention(value))
        elif compiler == "gcc" and self._flags.trapping_math and self._may_trap_under_test(value):
            reason = f"`{mention(value).text}` might raise a floating-point exception where its test fails"
            yield Refusal(compiler, reason, (_NO_TRAPS,), at=mention(value))

    def _may_trap_under_test(self, value: Value) -> bool:
        """AVX-512 masks the operation itself."""
        computes = isinstance(value, Binary) and value.operator in _ARITHMETIC and value.type.sort is Sort.FLOAT
        converts = isinstance(value, Cast) and value.source.type.sort is Sort.FLOAT and value.type.sort is Sort.INTEGER
        is_negation = isinstance(value, Binary) and value.origin and value.origin.kind is Kind.UNARY
        return (computes or converts) and not is_negation and self._cpu.masked_from != 1 and bool(self.tests([value]))

    def tests(self, values: Iterable[Value]) -> set[Value]:
        """Those that guard some values and change in the loop. A compiler unswitches the others."""
        steps = (step for path in {each.path for each in values} for step in paths.steps(path, self._loop.body))
        return {step.test for step in steps if step.test and self._evolution.poly(step.test).varies & bit(self._loop)}

    def _of_call(self, compiler: str, call: PureCall) -> Iterator[Refusal]:
        flags, known, name = self._flags, maths_function(call.name), call.name
        if call.library.operation == "round" and not call.library.errno:
            if compiler == "gcc" and flags.trapping_math and _base(call) not in ("rint", "nearbyint"):
                reason = f"the vector form of `{name}` might raise a floating-point exception"
                yield Refusal(compiler, reason, (_NO_TRAPS,), at=mention(call))
        elif not library_function(call) or (known and known.stem == "sqrt" and not flags.math_errno):
            return
        elif known and known.stem == "sqrt":
            if compiler == "gcc" or not _is_never_negative(call.arguments[0]):
                yield Refusal(compiler, f"`{name}` may have to set `errno`", (_NO_ERRNO,), at=mention(call))
        elif known and compiler in known.vector_forms and self._cpu.name != "neon":
            yield from self._of_library_call(compiler, call, known)
        else:
            yield Refusal(compiler, f"`{name}` has no vector form", ())

    def _of_library_call(self, compiler: str, call: PureCall, known: MathsFunction) -> Iterator[Refusal]:
        flags, at = self._flags, mention(call)
        if compiler == "gcc" and not flags.fast_math:
            reason = f"glibc offers the vector form of `{call.name}` only under `-ffast-math`"
            yield Refusal(compiler, reason, ("-ffast-math",), at=at, exact=False)
        missing = (_NO_ERRNO,) * flags.math_errno + ("-fveclib=libmvec",) * (not flags.vector_library)
        if compiler == "clang" and missing:
            yield Refusal(compiler, f"`{call.name}` needs a vector maths library", missing, at=at, exact=False)

    @staticmethod
    def _paired(compiler: str, values: Sequence[Value]) -> Iterator[Refusal]:
        calls = [(_base(each), each) for each in values if isinstance(each, PureCall)] if compiler == "gcc" else []
        sines, cosines = ({mention(call).text[4:] for stem, call in calls if stem == each} for each in ("sin", "cos"))
        if sines & cosines:
            yield Refusal(compiler, "it joins `sin` and `cos` in a call that it cannot vectorize", ())


def is_integer_division(value: Value) -> bool:
    """By a number that the compiler does not know."""
    divides = isinstance(value, Binary) and value.operator in ("/", "%") and value.right.constant is None
    return divides and value.type.sort is Sort.INTEGER


def _base(call: PureCall) -> str:
    """The name without the suffix for its precision."""
    name = call.name or ""
    return name if call.type.size == 8 else name[:-1]


def _is_never_negative(value: Value) -> bool:
    """As far as clang sees that: sums of squares and of magnitudes."""
    value = strip_casts(value)
    if isinstance(value, PureCall):
        return value.library.operation == "fabs" or (value.library.operation == "pow" and not library_function(value))
    if isinstance(value, Binary) and value.operator == "*" and _is_same(value.left, value.right):
        return True
    if isinstance(value, Binary) and value.operator in ("+", "*"):
        return all(map(_is_never_negative, value.operands))
    return isinstance(value, Constant) and value.number >= 0


def _is_same(one: Value, other: Value) -> bool:
    one, other = strip_casts(one), strip_casts(other)
    return one is other or bool(one.origin and other.origin and one.origin.text == other.origin.text)
