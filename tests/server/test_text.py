"""Positions, and source text in a hover."""

import pytest
from lsprotocol import types

from maplint.server.markup import Block, markdown
from maplint.server.text import Text


@pytest.mark.parametrize(("encoding", "units"), [("utf-8", 8), ("utf-16", 4), ("utf-32", 3)])
def test_positions_there_and_back(encoding, units):
    text = Text("\ufeff😀 x\r\n\f\u2028y\rz".encode(), encoding)
    assert text.position(1, 3) == types.Position(0, units)
    assert text.point(types.Position(0, units)) == (1, 3)
    assert text.line(3) == "z"
    stretch = types.Range(types.Position(0, units), types.Position(1, 99))
    assert text.changed(types.TextDocumentContentChangePartial(stretch, "!")).data == "\ufeff😀 !\rz".encode()


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("`a[i] * <b>` moves", "`a[i] * <b>` moves"),
        ('`f("`![x](a://b)`")`', '`f("`!\\[x\\](a\\://b)`")`'),
        ("`a` ``<img>` *", "`a` \u02cb\u02cb\\<img\\>\\` \\*"),
        ("one\n# two", "one\ufffd# two"),
    ],
)
def test_source_text_stays_text(sentence, expected):
    assert markdown([Block("title", [sentence])]) == f"**title**\n\n- {expected}"
