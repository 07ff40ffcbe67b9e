"""Phrases that several rules use."""

from collections.abc import Iterable, Sequence

from maplint.api import Access, Kernel, Loop, Related, Step

_LONGEST_STRIDE = 60  # characters


def listing(items: Iterable[str]) -> str:
    *first, last = items
    return f"{', '.join(first)} and {last}" if first else last


def quoted(names: Iterable[str]) -> str:
    return listing(f"`{name}`" for name in names)


def legal_if(assumes: Sequence[str]) -> str:
    """The end of a help whose rewrite assumes something."""
    return f"; that is legal if {listing(assumes)}" if assumes else ""


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def the_loop(loop: Loop) -> str:
    return f"the `{loop.counter}` loop" if loop.counter else "the loop"


def distance(access: Access) -> str:
    """A stride, without its sign: "`n` elements", "48 bytes"."""
    stride = access.stride
    amount, unit = stride.magnitude or "", "elements" if stride.elements or stride.usual else "bytes"
    if not 0 < len(amount) <= _LONGEST_STRIDE:
        return f"a fixed number of {unit}"
    return f"{amount} {unit}" if amount.isdigit() else f"`{amount}` {unit}"


def others(accesses: Sequence[Access], message: str) -> tuple[Related, ...]:
    """The places of all but the first, each once."""
    places = {access.place: access for access in accesses[1:] if access.place != accesses[0].place}
    return tuple(Related(place, f"`{access.text}` {message}") for place, access in places.items())


def trail(chain: Sequence[Step]) -> tuple[Related, ...]:
    return tuple(Related(step.place, step.reason) for step in chain)


def launched(kernel: Kernel) -> tuple[Related, ...]:
    """The comment or the host's call that states the launch, if it fixes more than that a dimension is unused."""
    launch, parts = kernel.launch, []
    for name, sizes in (("local size", launch.local_size), ("number of groups", launch.groups)):
        shown = [str(size or "?") for size in sizes]
        while len(shown) > 1 and shown[-1] == "1":
            shown.pop()
        parts += [f"{name} {' by '.join(shown)}"] * (set(shown) != {"?"})
    parts += (f"`{name} = {value}`" for name, value in launch.arguments)
    return (Related(launch.place, f"the launch: {', '.join(parts)}"),) if launch.place and parts else ()
