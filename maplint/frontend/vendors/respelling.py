"""Rewrites a vendor's syntax into what clang accepts. Every offset stays, so places and quotes are the file's own."""

import re
from collections.abc import Iterator, Set

from maplint.source.lexer import DirectiveLine, TokenStream, blanked

# `declarations.toml` gives the words that start with `$` their meaning.
_Edit = tuple[int, bytes]

_CHANNEL_NAMES = {
    *(b"cl_%b_channels" % vendor for vendor in (b"intel", b"altera")),
    *(
        b"%b_channel%b_%b" % (verb, mode, vendor)
        for verb in (b"read", b"write")
        for mode in (b"", b"_nb")
        for vendor in (b"intel", b"altera")
    ),
}
_STATIC_PIPE_NAMES = {b"xcl_reqd_pipe_depth", b"read_pipe_block", b"write_pipe_block"}
_DECLARES = rb"%b(?<![\w.>]%b)(?<!define %b)(?<!struct %b)(?=\s+(?!__attribute__)[A-Za-z_#\\])"
_CHANNEL, _PIPE = (re.compile(_DECLARES % ((word,) * 4)) for word in (b"channel", b"pipe"))
_TEMPLATE = re.compile(rb"\bap_u?int\s*(<)(?:[^<>();]|\([^();]*\))+(>)")
_WIDTH_ATTRIBUTE = re.compile(rb"\bint\b([\w \t]*?)\b__attribute__ *\(\( *__ap_int *(\([^\n;]*\)) *\)\)")
_UPPER_LANE = re.compile(rb"\.([sS]([g-vG-V]))\b")
_LOOP = re.compile(rb"\s*(?:for|while|do)\b")


def respelled(text: TokenStream, names: Set[bytes]) -> bytes:
    """`names` are those of the whole unit: a word such as `channel` is a keyword only where they show its dialect."""
    edits = list(_edits(text, names))
    data = bytearray(text.data if edits else b"")
    for offset, new in edits:
        data[offset : offset + len(new)] = new
    return bytes(data) if edits else text.data


def _edits(text: TokenStream, names: Set[bytes]) -> Iterator[_Edit]:
    if not names.isdisjoint(_CHANNEL_NAMES):
        for found in _CHANNEL.finditer(text.code):
            yield found.start(), blanked(found[0]) if _is_parameter(text, found.start()) else b"$fifo  "
    if not names.isdisjoint(_STATIC_PIPE_NAMES):
        yield from (
            (each.start(), b"$pip") for each in _PIPE.finditer(text.code) if not _is_parameter(text, each.start())
        )
    if not names.isdisjoint((b"ap_int", b"ap_uint")):
        for found in _TEMPLATE.finditer(text.code):
            yield from ((found.start(1), b"("), (found.start(2), b")"))
    if b"__ap_int" in names:
        for found in _WIDTH_ATTRIBUTE.finditer(text.code):
            yield found.start(), (b"_BitInt" + found[2] + found[1]).ljust(len(found[0]))
    if b"cl_qcom_extra_vector_types" in names:
        for found in _UPPER_LANE.finditer(text.code):
            if not re.search(rb"(?<![\w.])%b\b" % found[1], text.code):  # or else a struct may have such a member
                yield found.start(), b" $" + found[2].lower()
    if b"unroll" in names:
        for line in text.directives:
            if _is_misplaced_unroll(text, line):
                yield line.start, blanked(text.data[line.start : line.end])


def _is_parameter(text: TokenStream, offset: int) -> bool:
    return any(text.code.startswith(b"(", opening) for opening in text.open_brackets(offset))


def _is_misplaced_unroll(text: TokenStream, line: DirectiveLine) -> bool:
    """clang wants the loop next, and no label. maplint itself reads pragmas from the text."""
    is_unroll = line.word == b"pragma" and text.code.startswith(b"unroll", text.next_token(line.rest))
    return is_unroll and not _LOOP.match(text.statements, line.end)
