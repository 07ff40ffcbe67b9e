"""The scalars of NumPy, and the shapes of its arrays, from which a Python host takes its sizes."""

from math import prod

from maplint.host.launches.objects import Array, count
from maplint.host.values import Call, Items, Member, Unknown, Value

_INTEGERS = {f"{sign}int{8 * size}": size for sign in ("", "u") for size in (1, 2, 4, 8)}
_ITEM_SIZES = _INTEGERS | {"float16": 2, "float32": 4, "float64": 8, "complex64": 8, "complex128": 16}


def attribute(array: Array, name: str) -> Value | None:
    size = prod(array.shape)
    known: dict[str, Value | None] = {"shape": Items(array.shape), "size": size, "itemsize": array.item_size}
    return array.item_size and size * array.item_size if name == "nbytes" else known.get(name)


def result(call: Call) -> Value | None:
    owner = call.callee.owner if isinstance(call.callee, Member) else None
    dtype = call.keywords.get("dtype")
    match call.name, call.arguments:
        case name, (int() as number,) if name in _INTEGERS:
            return number if 0 <= number < 1 << 8 * _INTEGERS[name] - 1 else None
        case "astype", (kind,) if isinstance(owner, Array):
            return Array("array", owner.shape, _item_size(kind))
        case "len", (Array(shape=(length, *_)),):
            return length
        case name, arguments if _is_numpy(owner):
            match name, arguments:
                case "empty" | "zeros" | "ones" | "random", (shape, *rest):
                    return _array(shape, rest[0] if rest else dtype)
                case "rand" | "randn", (_, *_):
                    return _array(Items(arguments), None)
                case "empty_like" | "zeros_like" | "ones_like", (Array() as model,) if not call.keywords:
                    return model
    return None


def _is_numpy(value: Value | None) -> bool:
    """The module, or something that comes from it."""
    while isinstance(value, Member | Call):
        value = value.owner if isinstance(value, Member) else value.callee
    return isinstance(value, Unknown) and value.name == "numpy"


def _array(shape: Value, dtype: Value | None) -> Array | None:
    given = shape.values if isinstance(shape, Items) else (shape,)
    lengths = tuple(filter(None, map(count, given)))
    return Array("array", lengths, 8 if dtype is None else _item_size(dtype)) if len(lengths) == len(given) else None


def _item_size(dtype: Value) -> int | None:
    return _ITEM_SIZES.get(dtype.name) if isinstance(dtype, Unknown) else None
