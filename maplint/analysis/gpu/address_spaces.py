"""Gives each access through a generic pointer the space of its object, as LLVM's InferAddressSpaces does."""

from collections.abc import Hashable
from dataclasses import replace

from maplint.datatypes import Space
from maplint.ir.instructions import Load, MemoryAccess, Parameter
from maplint.ir.nodes import Function, Variable
from maplint.symbolic.alias import Aliases


def infer(kernel: Function) -> None:
    """An access stays generic if its pointer may lead to more than one space."""
    aliases = Aliases(kernel)
    for access in kernel.effects:
        if isinstance(access, MemoryAccess) and access.reference.type.space is Space.GENERIC:
            space, *others = set(map(_space_of, aliases.origin(access.address).roots))
            if not others:
                access.reference = replace(access.reference, type=replace(access.reference.type, space=space))
                if isinstance(access, Load):
                    access.type = replace(access.type, space=space)


def _space_of(root: Hashable) -> Space:
    if isinstance(root, Parameter) and root.type.element:
        return root.type.element.space
    return root.type.space if isinstance(root, Variable) else Space.GENERIC
