"""A kernel reads an element of `__local` memory that no work-item can have written.

Local memory starts with whatever an earlier work-group left in it.

    __kernel void count(__global const int *in, __global int *out) {
        __local int sum[64];
        int me = get_local_id(0);
        sum[me] += in[get_global_id(0)];
        out[get_global_id(0)] = sum[me];
    }

Write the element first:

    __kernel void count(__global const int *in, __global int *out) {
        __local int sum[64];
        int me = get_local_id(0);
        sum[me] = 0;
        sum[me] += in[get_global_id(0)];
        out[get_global_id(0)] = sum[me];
    }

Where stores fill a part of the array, the first and the last element that a read reaches are checked. A store counts if
any arguments and any size of the group that the kernel allows would let it write there. It is a warning if only a
macro's `#ifndef` default gives that size. A read is left alone if its value is unused, or a later choice may drop it.
So is an array that code under an `#if` names.
"""

from collections.abc import Iterator

from maplint.api import Finding, Kernel, Related, Severity, rule


@rule("uninitialized-local-memory", Severity.ERROR)
def check(kernel: Kernel) -> Iterator[Finding]:
    for found in kernel.unwritten_reads:
        condition = f", if {found.condition}" if found.condition else ""
        yield Finding(
            found.access.place,
            f"`{found.access.text}` reads local memory that no work-item has written{condition}: {found.witness}",
            help="write the element first, with a barrier in between if another work-item does",
            related=tuple(Related(each.place, f"`{each.text}` never writes that element") for each in found.stores),
            severity=Severity.WARNING if condition else Severity.ERROR,
        )
