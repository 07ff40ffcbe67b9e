"""Connects the launches of one program with its kernels, through its members and globals."""

import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache

from maplint.frontend.lex.files import Text
from maplint.frontend.lex.macro_expansion import TooLong
from maplint.frontend.libclang.limits import RECURSION_LIMIT
from maplint.host import python
from maplint.host.cpp import statements
from maplint.host.evaluation import TooComplex
from maplint.host.launches.api import CREATORS, Enqueue
from maplint.host.launches.flow import ANYTHING
from maplint.host.launches.objects import Buffer, Global, Kernel, OneOf, Program, count, factors, identity, options
from maplint.host.launches.uses import KernelUse
from maplint.host.launches.wrappers import Trace
from maplint.host.syntax import Tree
from maplint.host.values import NULL, Call, Items, Member, String, Unknown, Value
from maplint.kernel_launch import UNKNOWN_SIZES, KernelLaunch, Sizes
from maplint.source import decode, suffixes
from maplint.traversal import reachable

MAX_BYTES = 2 << 20  # of one program
_MAX_TREES = 64
_ANY_LAUNCH = KernelUse(KernelLaunch("*"))
_CREATOR = re.compile(rf"(?:{'|'.join(CREATORS)})\b".encode())
_DEFINE = re.compile(r"(?<!\S)-([DU])\s*(\w+)(\S*)")
_PLAIN_VALUE = re.compile(r"(=[-+*/().\w]*)?")
_UNCERTAIN = "\0"


class Reader:
    """The programs of a project share headers and helpers, which it parses once."""

    def __init__(self, read: Callable[[str], bytes]) -> None:
        sys.setrecursionlimit(max(sys.getrecursionlimit(), RECURSION_LIMIT))
        self._text = cache(lambda path: Text(path, read(path)))
        self._tree = lru_cache(_MAX_TREES)(self._parse)

    def kernel_uses(self, paths: Sequence[str]) -> list[KernelUse]:
        texts, is_python = list(map(self._text, paths)), paths[0].endswith(suffixes.PYTHON)
        if not any(_CREATOR.search(each.data if is_python else each.code) for each in texts):
            return []  # a library that is out of view makes its kernels
        if sum(len(each.data) for each in texts) > MAX_BYTES:
            return [_ANY_LAUNCH]
        try:
            trace = Trace([(each.source, self._tree(each)) for each in texts])
        except (TooComplex, TooLong, RecursionError):
            return [_ANY_LAUNCH]
        return list(dict.fromkeys(_Uses(trace, is_python)))

    def _parse(self, text: Text) -> Tree:
        return python.parse(text.source) if text.path.endswith(suffixes.PYTHON) else statements.parse(text, self._text)


class _Uses:
    def __init__(self, trace: Trace, is_python: bool) -> None:
        self._trace, self._is_python = trace, is_python
        self._attribute, self._of_program = cache(Kernel), cache(self._read_program)
        self._held = cache(lambda name: tuple(reachable(trace.heap.get(name, ()), self._successors)))
        self._given = defaultdict[Kernel, list[Value]](list)  # the unknown values among its arguments, anywhere
        self._flags = defaultdict[Value, list[Value]](list)
        for built, flags in trace.builds:
            for program in self._programs(built):
                self._flags[program].append(flags)

    def __iter__(self) -> Iterator[KernelUse]:
        trace = self._trace
        names = defaultdict[Kernel, set[object]](set)  # arguments that are set under two names are not followed
        for option, value in ((each, value) for handle, value in trace.settings for each in options(handle)):
            for kernel in self._kernels(option):
                names[kernel].add(identity(option))
                self._given[kernel] += options(value) if isinstance(value, Unknown) else ()
        launched: set[Kernel] = set()
        for enqueue in trace.enqueues:
            launched.update(kernels := self._kernels(enqueue.kernel))
            members = tuple(each.name for each in options(enqueue.kernel) if isinstance(each, Member | Global))
            is_exact = len({(each.name, self._use(each).files) for each in kernels}) == 1
            for kernel in kernels:
                launch = self._launch(kernel, enqueue if len(names[kernel]) < 2 else enqueue._replace(arguments={}))
                use = self._use(kernel)
                yield use._replace(launch=launch, is_exact=is_exact, members=members) if kernel.is_named else use
        lost = {identity(option): option for value in trace.lost for option in options(value)}.values()
        yield from (
            self._use(kernel)
            for value in lost
            for kernel in self._kernels(value)
            if kernel.is_named or kernel in trace.kernels
        )
        yield from (self._use(kernel) for kernel in trace.kernels if kernel not in launched)
        for name, call in trace.named:
            yield from [KernelUse(KernelLaunch(name))] * any(map(self._programs, call.arguments))
        for value in lost if self._is_python else ():  # its kernels are its attributes
            yield from (self._use(Kernel("*", each)) for each in self._programs(value))

    def _successors(self, value: Value) -> Iterable[Value]:
        if isinstance(value, Member | Global):
            return self._trace.heap.get(value.name, ())
        return value.values if isinstance(value, OneOf) else ()

    def _possible(self, value: Value) -> list[Value]:
        """All that a value may be."""
        held = (self._held(each.name) for each in options(value) if isinstance(each, Member | Global))
        return [*options(value), *(each for values in held for each in values)]

    def _programs(self, value: Value) -> list[Program]:
        return [each for each in self._possible(value) if isinstance(each, Program)]

    def _kernels(self, value: Value) -> list[Kernel]:
        possible = self._possible(value)
        found = [each for each in possible if isinstance(each, Kernel)]
        for member in (each for each in possible if isinstance(each, Member) and self._is_python):
            found += (self._attribute(member.name, each) for each in self._programs(member.owner))
        return list(dict.fromkeys(found))

    def _use(self, kernel: Kernel) -> KernelUse:
        return KernelUse(KernelLaunch(kernel.name), *self._of_program(kernel.program))

    def _read_program(self, value: Value) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The macros that all its builds define, and the kernel files that it is made from."""
        programs = self._programs(value)
        builds = [_defines(flags) for each in programs for flags in self._flags.get(each, [NULL])]
        defines = tuple(each for first in builds[:1] for each in first if all(each in other for other in builds))
        texts = (each for each in reachable([value], self._origins) if isinstance(each, String))
        names = (re.split("[\0\n]", _marked(each))[-1] for each in texts)
        return defines, tuple(sorted({each for each in names if each.endswith(suffixes.OPENCL)}))

    def _origins(self, value: Value) -> Iterable[Value]:
        match value:
            case Program():
                return value.sources[1:] or value.sources  # not its context
            case Call():
                return (value.callee, *value.arguments)
            case Items():
                return value.values
            case String():
                return (piece.hole for piece in value.pieces if piece.hole)
            case Member(owner=Call() | OneOf() as owner):
                return (owner, *self._successors(value))
        return self._successors(value)

    def _launch(self, kernel: Kernel, enqueue: Enqueue) -> KernelLaunch:
        whole, local = _sizes(enqueue.global_size), _sizes(enqueue.local_size)
        local = tuple(1 if size == 1 else each for size, each in zip(whole, local, strict=True))
        counts = zip(whole, local, _multiples(enqueue.global_size, enqueue.local_size), strict=True)
        groups = tuple(a // b if a and b and not a % b else multiple for a, b, multiple in counts)
        given = sorted(enqueue.arguments.items())
        numbers = tuple((at, n) for at, value in given if (n := count(value)) is not None)
        buffers = tuple((at, size) for at, value in given if (size := self._size(value)))
        whole = UNKNOWN_SIZES if enqueue.has_offset else whole
        return KernelLaunch(
            kernel.name,
            local,
            groups,
            numbers,
            buffers,
            enqueue.place,
            whole,
            _is_fitted(enqueue, self._given[kernel]),
        )

    def _size(self, value: Value) -> int | None:
        """A member may be set in more ways than by assignment, so only a global is looked up."""
        found = self._trace.heap.get(value.name, []) if isinstance(value, Global) else [value]
        buffers = (each for one in found for each in options(one) if each not in (NULL, 0))
        sizes = {each.size if isinstance(each, Buffer) else None for each in buffers}
        return sizes.pop() if len(sizes) == 1 else None


def _is_fitted(enqueue: Enqueue, earlier: Sequence[Value]) -> bool:
    """It only lowers a finding, so a value that may be an argument is enough."""
    sizes = enqueue.global_size.values if isinstance(enqueue.global_size, Items) else ()
    # A constant factor, such as that of `rows * 32`, says nothing of the data's length.
    parts = [each for size in sizes for each in factors(size) if each is size or not isinstance(each, int)]
    parts = [each for each in parts if len({*options(each)} - {ANYTHING}) == 1]  # not one that some paths round
    given, used = (
        {identity(option) for value in values for option in options(value)}
        for values in ((*enqueue.arguments.values(), *earlier), parts)
    )
    return bool(given & used - {ANYTHING, 1})


def _sizes(value: Value) -> Sizes:
    if isinstance(value, Items) and 0 < len(value.values) <= 3:
        return (*(count(each) or None for each in value.values), 1, 1)[:3]
    return UNKNOWN_SIZES


def _multiples(whole: Value, local: Value) -> Sizes:
    """The numbers of groups where their size is not known: the global size is that same value, or a multiple of it."""
    if not (isinstance(whole, Items) and isinstance(local, Items) and len(whole.values) == len(local.values)):
        return UNKNOWN_SIZES
    return (*map(_multiple, whole.values, local.values), *UNKNOWN_SIZES)[:3]


def _multiple(whole: Value, part: Value) -> int | None:
    """Two readings of a member or a global may differ, so they show nothing."""
    if not isinstance(part, Unknown) or isinstance(part, Member | Global) or part in (ANYTHING, NULL):
        return None
    if whole is part:
        return 1
    others = [each for each in factors(whole)[1:] if not any(each is own for own in factors(part))]
    return count(others[0]) or None if len(others) == 1 and len(factors(whole)) == len(factors(part)) + 2 else None


def _marked(text: String) -> str:
    return "".join(_UNCERTAIN if piece.hole else decode(piece.data) for piece in text.pieces)


def _defines(flags: Value) -> list[str]:
    """The `-D` options that are certain, and that no other option may overrule."""
    parts = [String.of(each) for each in (flags.values if isinstance(flags, Items) else [flags])]
    text, doubtful = "", ""
    for piece in (piece for part in parts for piece in (*part.pieces, None)):
        written = " " if piece is None else _UNCERTAIN if piece.hole else decode(piece.data)
        is_chosen = piece is not None and piece.choice
        text += re.sub(r"\S", _UNCERTAIN, written) if is_chosen else written
        doubtful += written
    mentions = [name for _, name, _ in _DEFINE.findall(doubtful)]
    return [
        name + value
        for kind, name, value in _DEFINE.findall(text)
        if kind == "D" and mentions.count(name) == 1 and _PLAIN_VALUE.fullmatch(value)
    ]
