"""The SIMD intrinsics of x86 and NEON: loads and stores are accesses, and the rest compute."""

import re
from collections.abc import Sequence

from maplint.datatypes import VOID, Sort, Type
from maplint.frontend.syntax import Node
from maplint.ir.nodes import Op, Value
from maplint.lower.lvalues import Lvalues
from maplint.lower.pointees import pointee, through

_X86 = re.compile(r"_mm(?:256|512)?_(maskz?_?)?(stream_load|load|store|stream|lddqu|broadcast)([urlh1]?)_(\w+)")
_NEON = re.compile(r"v(ld|st)([1-4])q?(_lane|_dup)?_[a-z]+\d+(_x\d)?")
_PARTIAL = {"ss": 4, "sd": 8, "ps1": 4, "pd1": 8, "si16": 2, "si32": 4, "si64": 8, "pi": 8}


def lower_call(builder: Lvalues, name: str, arguments: Sequence[Value], node: Node) -> Value | None:
    pointers = [index for index, child in enumerate(node.children) if child.type.sort in (Sort.POINTER, Sort.ARRAY)]
    if not pointers:
        vectors = any(each.type.sort is Sort.VECTOR for each in (node, *node.children))
        computes = node.type.sort is not Sort.VOID and (vectors or name.startswith("_mm"))
        return builder.emit(Op.PURE, tuple(arguments), node.type, "intrinsic", node) if computes else None
    if name == "_mm_prefetch":
        return builder.fixed(Op.UNDEFINED, VOID, None)
    x86, neon = _X86.fullmatch(name), _NEON.fullmatch(name)
    if len(pointers) != 1 or not (x86 or neon):
        return None
    pointer, address = node.children[pointers[0]], arguments[pointers[0]]
    stores = node.type.sort is Sort.VOID
    vector = next((each.type for each in node.children[::-1] if each.type.sort in (Sort.VECTOR, Sort.RECORD)), VOID)
    kind = (node.children[-1].type if vector is VOID else vector) if stores else node.type
    size, aligned = _x86_size(x86, kind, pointee(pointer)) if x86 else (kind.size, False)
    if neon and neon[3]:
        size = int(neon[2]) * (pointee(pointer).size or 1)
    reference = through(pointer, size, kind if size == kind.size else None)
    reference.masked = bool(x86 and x86[1])
    reference.alignment = size if aligned else None
    others = tuple(argument for argument in arguments if argument is not address)
    if stores:
        builder.store(address, builder.constant(size or 1), builder.emit(Op.PURE, others, kind), reference, node)
        return builder.fixed(Op.UNDEFINED, VOID, None)
    loaded = builder.load(address, builder.constant(size or 1), reference, node)
    return builder.emit(Op.PURE, (loaded, *others), node.type, "intrinsic", node)


def _x86_size(match: re.Match[str], vector: Type, target: Type) -> tuple[int | None, bool]:
    """The bytes that an intrinsic touches, and whether it faults unless they are aligned to that size."""
    mask, verb, variant, suffix = match.groups()
    if verb == "broadcast" or variant == "1":
        return (vector.size, True) if verb == "store" else (target.size, False)
    if variant in ("l", "h"):
        return 8, False
    if suffix in _PARTIAL:
        return (vector.size, True) if verb == "store" and suffix.endswith("1") else (_PARTIAL[suffix], False)
    return vector.size, variant != "u" and verb != "lddqu" and mask != "mask"
