"""The processors and devices that costs are computed for. Each is a table in the TOML files beside this one."""

import os
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import tomli

from maplint.kernel_launch import KernelLaunch


class Cpu(NamedTuple):
    name: str
    vector_bytes: int  # the width that a compiler chooses
    register_bytes: int  # the most that a flag or a pragma can ask for
    line_bytes: int
    l1_bytes: int
    l2_bytes: int
    l3_bytes: int  # what one core can count on
    masked_from: int  # the narrowest element, in bytes, that a masked load or store takes; 0 if there are none
    interleaves_to: int  # the widest stride, in elements, that is read as whole vectors and shuffled
    cycles: Mapping[str, float]


class Device(NamedTuple):
    name: str
    lanes: int  # the work-items that run in lockstep; 0 on an FPGA, which has no warps
    transaction_bytes: int
    banks: int
    bank_bytes: int
    bank_lanes: Mapping[str, int]  # the work-items that are served together, by the bytes that each one asks for
    writes_conflict: bool  # writes to one word of local memory are serialized
    constant_broadcast: bool  # `__constant` memory serves one address at a time
    wide_read_phases: Sequence[int] = ()  # each lane's phase in a 16-byte read, where those are not runs of neighbours


@cache
def _tables(stem: str) -> dict[str, Any]:
    with open(os.path.join(os.path.dirname(__file__), f"{stem}.toml"), "rb") as file:
        return tomli.load(file)


def cpu_names() -> list[str]:
    return list(_tables("cpus")["cpu"])


def device_names() -> list[str]:
    return list(_tables("devices"))


@cache
def cpu(name: str, vector_bytes: int | None = None) -> Cpu:
    table = _tables("cpus")["cpu"][name]
    if vector_bytes:
        table = table | {"vector_bytes": min(vector_bytes, table["register_bytes"])}
    return Cpu(name, **table | {"cycles": _tables("cpus")["cycles"] | table.get("cycles", {})})


@cache
def device(name: str) -> Device:
    return Device(name, **_tables("devices")[name])


class Target(NamedTuple):
    """What the user says the code will run on."""

    cpu: str = "x86-64-v3"
    device: str | None = None  # if None: an FPGA for a kernel in its dialect, and nvidia for the rest
    local_size: tuple[int, int, int] | None = None
    vector_bytes: int | None = None  # the width that the compile flags prefer to the CPU's usual one
    launch: KernelLaunch = KernelLaunch("")  # of the kernel that is analysed, with its arguments by name
