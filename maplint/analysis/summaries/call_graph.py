"""The calls of a function within its own unit."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from maplint.frontend.syntax import Function, Kind, Node, Users
from maplint.lower.prepass import is_loop

_NAMING = (Kind.CALL, Kind.FUNCTION)


class CallSite(NamedTuple):
    caller: Function
    call: Node
    loops: tuple[Node, ...]  # those of the caller that repeat the call, from the outermost in


class Callers(NamedTuple):
    sites: tuple[CallSite, ...]
    direct: bool  # the unit uses the function in no other way: its address is not taken, and every caller was parsed
    complete: bool  # and no other unit can call it


def callers(function: Function) -> Callers:
    sites, direct = call_sites(function.name, function.users)
    return Callers(sites, direct, direct and function.internal and bool(sites))


def call_sites(name: str, users: Users) -> tuple[tuple[CallSite, ...], bool]:
    """The calls of a function among its users, and whether it is used in no other way."""
    references = list(_in_bodies(name, users))
    sites = tuple(each for each in references if each.call.kind is Kind.CALL)
    return sites, len(sites) == len(references) and all(user.body for user in users.functions) and users.are_all()


def some_calls(function: Function) -> list[CallSite]:
    """For whoever does not care whether they are all."""
    return [each for each in _in_bodies(function.name, function.users) if each.call.kind is Kind.CALL]


def _in_bodies(name: str, users: Users) -> Iterator[CallSite]:
    """The calls of a function, and the uses of its address."""
    return (each for user in users.functions for each in user.answer(_references).get(name, ()))


def _references(caller: Function) -> Mapping[str, Sequence[CallSite]]:
    """By the name of each function that it calls, or takes the address of."""
    found = defaultdict[str, list[CallSite]](list)

    def collect(node: Node, loops: tuple[Node, ...]) -> None:
        kind = node.kind
        if kind in _NAMING and node.value:
            found[node.value.name].append(CallSite(caller, node, loops))
        for child in node.children:
            if child.children or child.kind in _NAMING:
                is_repeated = kind is Kind.LOOP and child is not node.children[0] and is_loop(node)
                collect(child, (*loops, node) if is_repeated else loops)

    if caller.body:
        collect(caller.body.block, ())
    return found
