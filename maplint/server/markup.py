"""A hover's blocks and other texts, as Markdown or as plain text. Source text stays text in both."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from maplint.output.escape import visible

_CODE_OR_MARK = re.compile(r"(`[^`]+`)|([\\`*_\[\]<>&~|$@]|:(?=//)|(?<=www)\.)")


class Block(NamedTuple):
    """Its sentences quote source text in `backticks`."""

    title: str
    points: Sequence[str] = ()
    table: Sequence[str] = ()  # lines whose columns must stay in line
    context: str = ""  # the loop or the kernel for which it holds


def markdown(blocks: Iterable[Block]) -> str:
    def parts(block: Block) -> Iterable[str]:
        yield f"**{_escaped(block.title)}**" + f" ({_escaped(block.context)})" * bool(block.context)
        yield "\n".join(f"- {_escaped(point)}" for point in block.points)
        if block.table:
            yield "\n".join(["```text", *map(label, block.table), "```"])

    return "\n\n".join(part for block in blocks for part in parts(block) if part)


def plain(blocks: Iterable[Block]) -> str:
    def lines(block: Block) -> list[str]:
        return [block.title + f" ({block.context})" * bool(block.context), *block.points, *block.table]

    return "\n\n".join("\n  ".join(map(label, lines(block))) for block in blocks)


def label(sentence: str) -> str:
    """For where the protocol has no Markdown. Source text is quoted as clang does it."""
    return visible(sentence).replace("`", "'")


def _escaped(sentence: str) -> str:
    """A quotation becomes a code span, in which nothing is markup. Outside them, whatever could be is escaped."""
    # A run of backticks would pair up with another run, and leave what stands between the single ones bare.
    single = re.sub(r"`(?=`)|(?<=`)`", "\N{MODIFIER LETTER GRAVE ACCENT}", visible(sentence))
    return _CODE_OR_MARK.sub(lambda found: found[1] or f"\\{found[2]}", single)
