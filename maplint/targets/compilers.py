"""What gcc and clang do with a loop under some flags, and what the maths functions of glibc cost.

Measured with gcc 12, clang 22 and glibc 2.36 on x86-64. `tests/properties/test_compilers.py` asks the compilers again.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

COMPILERS = ("gcc", "clang")
COMPILER_FLAG = "--compiler="  # maplint's own: the compiler that a build's command names
# These decide only what code is made, so they are kept from the parser. `-O0` and `-Og` say nothing of speed.
CODE_FLAGS = (
    rf"-O[1-3sz]?|-f(no-)?(tree-(loop-)?)?vectorize|-fveclib=\w+|-fvect-cost-model=[\w-]+"
    rf"|{COMPILER_FLAG}({'|'.join(COMPILERS)})"
)

_FAST = ("-Ofast", "-ffast-math", "-ffp-model=fast", "-ffp-model=aggressive", "-cl-fast-relaxed-math")
_UNSAFE = ("-funsafe-math-optimizations", "-cl-unsafe-math-optimizations")


class Optimization(NamedTuple):
    """The flags that decide what code a loop becomes."""

    compilers: tuple[str, ...] = COMPILERS  # those that may build it
    level: str | None = None  # after `-O`. None if the flags are not those of an optimized build, so 3 is assumed.
    fast_math: bool = False  # all of `-ffast-math`
    math_errno: bool = True
    trapping_math: bool = True  # gcc's default. clang assumes no traps.
    finite_math: bool = False
    vectorize: bool | None = None  # a flag asks for the vectorizer, or turns it off
    vector_library: bool = False  # clang's `-fveclib`

    @property
    def assumed(self) -> str | None:
        """What stands in for the flags of an optimized build, where those are not known."""
        return None if self.level else "`-O3`" + " without `-ffast-math`" * (not self.fast_math)


def optimization(flags: Sequence[str]) -> Optimization:
    def last(on: Sequence[str], off: Sequence[str]) -> bool | None:
        return next((flag in on for flag in reversed(flags) if flag in on or flag in off), None)

    def value(name: str) -> str | None:
        return next((flag.removeprefix(name) for flag in reversed(flags) if flag.startswith(name)), None)

    level, compiler, exact = value("-O"), value(COMPILER_FLAG), "-fno-fast-math"
    switches = ("vectorize", "tree-vectorize", "tree-loop-vectorize")
    costed = (f"-fvect-cost-model={each}" for each in ("cheap", "dynamic", "unlimited"))
    flags = [each for each in flags if each != "-Ofast" or level == "fast"]
    return Optimization(
        compilers=(compiler,) if compiler else COMPILERS,
        level=None if level is None else level or "1",
        fast_math=bool(last(_FAST, [exact])),
        math_errno=not last([*_FAST, "-fno-math-errno"], [exact, "-fmath-errno"]),
        trapping_math=not last([*_FAST, *_UNSAFE, "-fno-trapping-math"], [exact, "-ftrapping-math"]),
        finite_math=bool(last([*_FAST, "-ffinite-math-only"], [exact, "-fno-finite-math-only"])),
        vectorize=last([*(f"-f{each}" for each in switches), *costed], [f"-fno-{each}" for each in switches]),
        vector_library=value("-fveclib=") not in (None, "none"),
    )


class MathsFunction(NamedTuple):
    stem: str  # without the suffix for its precision
    cycles: float  # of a call, at full throughput
    vector_cycles: float  # for each element
    vector_forms: tuple[str, ...]  # the compilers that can call a vector form in libmvec
    hoisted_by_gcc: bool  # though it may set `errno`


# The stems, the cycles of a call in `float` and in `double`, and those of the vector form for each element.
_MATHS = (
    ("sqrt", 4.5, 8, 0.5, 1.9),
    ("exp exp2 exp10 log log2 erf", 8, 12, 1.2, 3.2),
    ("sin cos", 9, 32, 1.2, 2.7),
    ("pow", 14, 35, 7.5, 15),
    ("hypot asin acos", 11, 15, 1.3, 3.5),
    ("atan log10 log1p expm1 erfc", 18, 20, 1.5, 4),
    ("tan atan2 sinh cosh tanh asinh acosh atanh cbrt tgamma fmod remainder", 30, 33, 2, 5.5),
    ("round lround llround lrint llrint fmin fmax fdim ldexp scalbn nextafter logb", 6, 6, 0.2, 0.4),
)
_VECTOR_FORMS = {
    "gcc": "exp exp2 exp10 expm1 log log2 log10 log1p pow sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh "
    "atanh erf erfc cbrt hypot",
    "clang": "exp log pow sin cos tan",
}
_HOISTED_BY_GCC = "sin cos tan atan tanh asinh erf cbrt sqrt"


def maths_function(name: str | None) -> MathsFunction | None:
    return _maths().get(name or "")


@cache
def _maths() -> dict[str, MathsFunction]:
    table = {}
    for stems, single, double, vector_single, vector_double in _MATHS:
        for stem in stems.split():
            forms = tuple(each for each in COMPILERS if stem in _VECTOR_FORMS[each].split())
            hoisted = stem in _HOISTED_BY_GCC.split()
            table[f"{stem}f"] = MathsFunction(stem, single, vector_single, forms, hoisted)
            table[stem] = MathsFunction(stem, double, vector_double, forms, hoisted)
            table[f"{stem}l"] = MathsFunction(stem, 3 * double, 3 * double, (), hoisted)
    return table
