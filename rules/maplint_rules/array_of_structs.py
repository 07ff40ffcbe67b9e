"""A loop or a kernel uses a small part of each struct in an array.

Memory moves in whole lines, so the members that are not used come along.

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

Small structs, arrays that fit the first-level cache, members that are pointers, loops over the channels of an image or
a sound, and loops with calls or early exits get no finding.
"""

from collections.abc import Iterator, Sequence

from maplint.api import Finding, Group, Kernel, Loop, Severity, rule
from maplint_rules._caches import may_miss
from maplint_rules._pixels import is_pixel
from maplint_rules._words import others, quoted

_SMALL_STRUCT = 16  # bytes


@rule("array-of-structs", Severity.NOTE, stands_in_for=("strided-access", "uncoalesced-access"))
def check(subject: Loop | Kernel) -> Iterator[Finding]:
    if hasattr(subject, "spreads"):
        for spread in subject.spreads:
            cost, group = spread.transactions, spread.group
            if _uses_little(group) and cost.needed >= 2 * cost.fewest and not is_pixel(group):
                yield _finding([group], "the kernel", spread.weight * 10)
    elif subject.hot and subject.counted and subject.straight:
        by_struct: dict[str, list[Group]] = {}
        for group in subject.groups:
            if group.record and _uses_little(group) and may_miss(group, subject) and _wastes_lines(group, subject):
                by_struct.setdefault(group.record.name, []).append(group)
        yield from (_finding(groups, "the loop", subject.weight * 10) for groups in by_struct.values())


def _uses_little(group: Group) -> bool:
    return bool(group.record and group.used and group.used * 2 <= group.record.size)


def _wastes_lines(group: Group, loop: Loop) -> bool:
    assert group.record and group.used
    fetched = min(group.record.size, group.lines * loop.cpu.line_bytes)
    return group.record.size > _SMALL_STRUCT and group.used * 2 < fetched


def _finding(groups: Sequence[Group], who: str, impact: float) -> Finding:
    """One for all the arrays of one struct."""
    group = groups[0]
    record, access = group.record, group.accesses[0]
    assert record
    name = record.name if "(" not in record.name else "struct"
    members = quoted(record.members) if record.members else "that part"
    where = f" in `{access.variable}`" if access.text.startswith(f"{access.variable}[") else ""
    return Finding(
        access.place,
        f"{who} uses {group.used} of the {record.size} bytes of each `{name}`{where}",
        help=f"keep {members} in {'arrays of their' if len(record.members) > 1 else 'an array of its'} own",
        related=others([each for alike in groups for each in alike.accesses], "uses the same struct"),
        impact=impact,
    )
