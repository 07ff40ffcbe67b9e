"""What the calls of OpenCL's C API, its C++ bindings and PyOpenCL mean."""

import ast
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from maplint.host.launches import numpy
from maplint.host.launches.flow import ANYTHING, ARGUMENTS, Flow
from maplint.host.launches.objects import (
    Arguments,
    Array,
    Buffer,
    Kernel,
    Program,
    count,
    identity,
    one_of,
    options,
    spellings,
)
from maplint.host.values import NULL, Call, Items, Member, String, Unknown, Value
from maplint.source import Place, Source, suffixes

_PROGRAMS = ("clCreateProgramWithSource", "clCreateProgramWithBinary", "Program")
_KERNELS = ("clCreateKernel", "Kernel", "make_kernel", "KernelFunctor")
_ALL_KERNELS = ("clCreateKernelsInProgram", "createKernels", "all_kernels")
_LAUNCHES = ("clEnqueueNDRangeKernel", "enqueueNDRangeKernel", "enqueue_nd_range_kernel", "EnqueueArgs")
_TASKS = ("clEnqueueTask", "enqueueTask")
_SETTERS = ("clSetKernelArg", "clSetKernelArgSVMPointer", "setArg", "set_arg", "set_args")
_BUFFERS = ("clCreateBuffer", "Buffer")
# These neither launch a kernel nor pass it on.
QUERIES = frozenset(
    """clReleaseKernel clRetainKernel clGetKernelInfo clGetKernelWorkGroupInfo clGetKernelSubGroupInfo getInfo
    getWorkGroupInfo get_info get_work_group_info get_build_info set_scalar_arg_dtypes
    """.split()
)
CREATORS = (*_PROGRAMS, *_KERNELS, *_ALL_KERNELS)
NAMES = frozenset((*CREATORS, *_LAUNCHES, *_TASKS, *_SETTERS, *_BUFFERS, "clBuildProgram"))
_ONE = Items((1,))


class Enqueue(NamedTuple):
    kernel: Value
    global_size: Value  # `Items` with one number for each dimension, if it is known
    local_size: Value
    has_offset: bool
    arguments: Mapping[int, Value]
    place: Place


class Api(Flow):
    """settings: each argument that was set, with its kernel.
    named: the words that were passed in calls which may create a kernel of that name.
    """

    def __init__(self) -> None:
        self.kernels: list[Kernel] = []
        self.builds: list[tuple[Value, Value]] = []  # a program, and its options
        self.enqueues: list[Enqueue] = []
        self.settings: list[tuple[Value, Value]] = []
        self.named: list[tuple[str, Call]] = []
        self._handles: set[object] = set()  # the identities of what was launched
        self._source = Source("", b"")
        self._site: Place | None = None  # the outermost call of a wrapper that was given numbers
        super().__init__()

    @property
    def _is_python(self) -> bool:
        return self._source.path.endswith(suffixes.PYTHON)

    def _evaluate(self, node: ast.expr) -> Value | None:
        value = super()._evaluate(node)
        if isinstance(node, ast.Attribute) and isinstance(value, Member):
            if isinstance(value.owner, Array):
                return numpy.attribute(value.owner, value.name) or value
            if value.name == "NullRange":
                return NULL
        return value

    def _variable(self, name: str) -> Value:
        return NULL if name == "NullRange" else super()._variable(name)

    def _meaning(self, node: ast.Call, call: Call) -> Value | None:
        """The result of a call that is understood."""
        owner = call.callee.owner if isinstance(call.callee, Member) else ANYTHING
        if self._blind and call.name not in (*_PROGRAMS, *_KERNELS):
            return None
        if call.name in QUERIES:
            return ANYTHING
        if (made := self._creation(call, owner)) is not None:
            return made
        if call.name in _SETTERS:
            return self._setting(node, call, owner)
        if self._is_python:
            return self._python_launch(call) or numpy.result(call)
        return self._launch(call)

    def _creation(self, call: Call, owner: Value) -> Value | None:
        match call.name, call.arguments:
            case name, arguments if name in _PROGRAMS and arguments:
                program = Program(name, arguments)
                # A third argument of the C++ constructor may build it, with no options.
                if name == "Program" and len(arguments) > 2:
                    self._build(program, String())
                return program
            case "clBuildProgram", (program_value, _, _, flags, *_):
                self._build(program_value, flags)
                return ANYTHING
            case "build", arguments:
                given = [each for each in arguments[:2] if self._is_python or isinstance(each, String)]
                self._build(owner, call.keywords.get("options", given[0] if given else String()))
                return owner if self._is_python else ANYTHING
            case name, (program_value, written, *_) if name in _KERNELS:
                return one_of(name, [self._kernel(each, program_value) for each in spellings(written)])
            case name, (kernel,) if name in _KERNELS:
                return kernel
            case name, arguments if name in _ALL_KERNELS:
                return self._kernel("*", arguments[0] if name == "clCreateKernelsInProgram" and arguments else owner)
            case name, (_, _, *rest) if name in _BUFFERS:
                size, data = rest[0] if rest else call.keywords.get("size", 0), call.keywords.get("hostbuf")
                size = numpy.attribute(data, "nbytes") or 0 if size == 0 and isinstance(data, Array) else size
                return Buffer(name, size if isinstance(size, int) and size > 0 else None)
            case "Local" | "LocalMemory", (size,):
                return Buffer(call.name, count(size))
            case "NDRange", arguments:
                return Items(arguments) if arguments else NULL
        return None

    def _kernel(self, name: str, program: Value) -> Kernel:
        kernel = Kernel(name, program)
        self.kernels += [kernel] * (not self._trials)
        return kernel

    def _build(self, program: Value, flags: Value) -> None:
        self.builds += [(program, flags)] * (not self._trials)

    # Arguments

    def _setting(self, node: ast.Call, call: Call, owner: Value) -> Value | None:
        match call.name, call.arguments:
            case "set_args", values:
                self._set(owner, None, ANYTHING)
                for at, each in enumerate(values):
                    self._set(owner, at, each)
                return ANYTHING
            case "clSetKernelArg" | "clSetKernelArgSVMPointer", (kernel, index, *rest):
                written = node.args[1]
            case "setArg" | "set_arg", (index, *rest):
                kernel, written = owner, node.args[0]
            case _:
                return None
        value = rest[-1] if rest and call.name != "clSetKernelArgSVMPointer" else ANYTHING
        if len(rest) == 2 and value is NULL:  # local memory; the size of `cl_mem`, for a null buffer, is never known
            value = Buffer("local", count(rest[0]))
        is_fixed = not self._trials or isinstance(written, ast.Constant)
        self._set(kernel, count(index) if is_fixed else None, value)
        return ANYTHING

    def _set(self, kernel: Value, index: int | None, value: Value) -> None:
        """With no index, any argument may be meant."""
        self.settings += [(kernel, value)] * (not self._trials)
        own = set(map(identity, options(kernel)))
        kept = {
            (key, at): each
            for (key, at), each in self._arguments.items()
            if index not in (None, at) or own.isdisjoint(key)
        }
        if index is not None:
            kept[_key(kernel), index] = value
        self._bind(ARGUMENTS, Arguments(ARGUMENTS, kept))

    @property
    def _arguments(self) -> Mapping[tuple[frozenset[object], int], Value]:
        state = self._scope.variables.get(ARGUMENTS)
        return state.values if isinstance(state, Arguments) else {}

    def _reassigned(self, name: str) -> None:
        if any(isinstance(each, tuple) and each[1] == name for key, _ in self._arguments for each in key):
            self._clear_arguments()

    def _clear_arguments(self) -> None:
        self._bind(ARGUMENTS, Arguments(ARGUMENTS))

    # Launches

    def _launch(self, call: Call) -> Value | None:
        match call.name, call.arguments:
            case "clEnqueueNDRangeKernel", (_, kernel, rank, offset, whole, local, *_):
                self._enqueue(call, kernel, _range(whole, rank), _range(local, rank), offset)
            case "enqueueNDRangeKernel", (kernel, offset, whole, *rest):
                self._enqueue(call, kernel, _range(whole), _range(rest[0] if rest else NULL), offset)
            case ("clEnqueueTask", (_, kernel, *_)) | ("enqueueTask", (kernel, *_)):
                self._enqueue(call, kernel, _ONE, _ONE, NULL)
            case _, (Call("EnqueueArgs", _, given), *values):
                self._enqueue(call, call.callee, *_ranges(given), values)
            case _, () if isinstance(call.callee, Kernel):  # the handle inside a C++ object
                return call.callee
            case _:
                return None
        return ANYTHING

    def _python_launch(self, call: Call) -> Value | None:
        keywords = call.keywords
        match call.name, call.arguments:
            case "enqueue_nd_range_kernel", (_, kernel, whole, local, *rest):
                offset, values = rest[0] if rest else keywords.get("global_work_offset", NULL), None
                whole = ANYTHING if len(rest) > 2 else whole
            case _, (_, whole, local, *values) if isinstance(whole, Items) or isinstance(local, Items) or local is NULL:
                if isinstance(call.callee, Member) and isinstance(call.callee.owner, String | Items):
                    return None
                kernel, offset = call.callee, keywords.get("global_offset", NULL)
            case _:
                return None
        self._enqueue(call, kernel, ANYTHING if keywords.get("g_times_l", 0) != 0 else whole, local, offset, values)
        self._lose(*call.arguments[3:])
        return ANYTHING

    def _enqueue(
        self, call: Call, kernel: Value, whole: Value, local: Value, offset: Value, given: Sequence[Value] | None = None
    ) -> None:
        arguments = {at: each for (key, at), each in self._arguments.items() if key == _key(kernel)}
        if given is not None:
            arguments = dict(enumerate(given))
            self._set(kernel, None, ANYTHING)
        has_offset = any(each not in (0, NULL) for each in (offset.values if isinstance(offset, Items) else [offset]))
        self._handles |= _key(kernel)
        place = self._site or self._source.place(*call.span)
        self.enqueues += [Enqueue(kernel, whole, local, has_offset, arguments, place)] * (not self._trials)


def _ranges(given: Sequence[Value]) -> tuple[Value, Value, Value]:
    """The global size, the local size and the offset in `EnqueueArgs`, which may start with a queue or an event."""
    match given:
        case (Items() as whole,):
            return whole, NULL, NULL
        case (Items() as whole, local):
            return whole, local, NULL
        case (queue, Items() as whole) if any(getattr(each, "name", "") == "CommandQueue" for each in options(queue)):
            return whole, NULL, NULL
        case (*_, before, Items() as whole, local) if isinstance(local, Items) or local is NULL:
            return whole, local, before if isinstance(before, Items) else NULL
    return ANYTHING, ANYTHING, NULL


def _key(kernel: Value) -> frozenset[object]:
    return frozenset(map(identity, options(kernel)))


def _range(sizes: Value, rank: Value | None = None) -> Value:
    """A number stands for a pointer to it, or for a range of one dimension."""
    values = sizes.values if isinstance(sizes, Items) else (sizes,) if isinstance(sizes, int) or rank == 1 else ()
    if isinstance(rank, int) and 0 < rank <= 3:
        return Items((*values, *[Unknown("size")] * rank)[:rank])
    return Items(values) if rank is None and values else ANYTHING
