"""A loop or a kernel uses a small part of each struct in an array.

Memory moves in whole lines, so the unused members are fetched too.

    struct account { float balance; int branch; char holder[56]; };
    void add_interest(struct account *book, int n, float rate) {
        for (int i = 0; i < n; i++)
            book[i].balance *= rate;
    }

Keep what is used together in an array of its own:

    void add_interest(float *balance, int n, float rate) {
        for (int i = 0; i < n; i++)
            balance[i] *= rate;
    }

A struct of 16 bytes or less gets no finding in a loop, nor one of 8 bytes or less in a kernel.
"""

from collections.abc import Iterator, Sequence

from maplint.api import Finding, Group, Kernel, Loop, Severity, rule
from maplint_rules._words import others, quoted

_ONE_LOAD = 8  # bytes: a work-item reads a struct of no more in one access


@rule("array-of-structs", Severity.NOTE, stands_in_for=("strided-access", "uncoalesced-access"), speed=True)
def check(subject: Loop | Kernel) -> Iterator[Finding]:
    if hasattr(subject, "coalescing"):
        walked = {each.block for each in subject.coalescing if each.run}  # a loop uses more of the struct
        for each in subject.coalescing:
            is_wasteful = _uses_little(each.group) and each.transactions.needed >= 2 * each.transactions.fewest
            if is_wasteful and each.block not in walked:
                yield _finding(subject, [each.group], "the kernel", each.cycles_lost)
    elif subject.worth_checking and subject.countable:
        by_struct: dict[str, list[Group]] = {}
        for group in subject.groups:
            if group.record and group.sparse:
                by_struct.setdefault(group.record.name, []).append(group)
        for groups in by_struct.values():
            yield _finding(subject, groups, "the loop", subject.cache_loss(groups))


def _uses_little(group: Group) -> bool:
    return bool(group.record and group.used and max(group.used * 2, _ONE_LOAD + 1) <= group.record.size)


def _finding(subject: Loop | Kernel, groups: Sequence[Group], who: str, impact: float) -> Finding:
    """One finding for all arrays of the same struct."""
    group = groups[0]
    record, access = group.record, group.accesses[0]
    assert record
    members = quoted(record.members) if record.members else "that part"
    return Finding(
        access.place,
        f"{who} uses {group.used} of the {record.size} bytes of each `{record.name}`",
        help=f"keep {members} in {'arrays of their' if len(record.members) > 1 else 'an array of its'} own",
        related=others([each for alike in groups for each in alike.accesses], "uses the same struct"),
        impact=impact,
        gain=subject.gain(impact),
    )
