"""Rewrites a vendor's syntax into what clang accepts. Every offset stays, so places and quotes are the file's own."""

import re
from collections.abc import Iterator, Set

from maplint.source.lexer import NAME, TokenStream, blanked, closing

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
_DECLARES = rb"%b(?<![\w.>]%b)(?<!define %b)(?<!struct %b)(?=\s+(?!__attribute__)[A-Za-z_#\\])"
_CHANNEL, _PIPE = (re.compile(_DECLARES % ((word,) * 4)) for word in (b"channel", b"pipe"))
_TEMPLATE = re.compile(rb"\bap_u?int\s*(<)(?:[^<>();]|\([^();]*\))+(>)")
_WIDTH_ATTRIBUTE = re.compile(rb"\bint\b([\w \t]*?)\b__attribute__ *\(\( *__ap_int *(\([^\n;]*\)) *\)\)")
_UPPER_LANE = re.compile(rb"\.([sS]([g-vG-V]))\b")
_RECORD = re.compile(rb"\b(?:struct|union)\b(?:\s*__attribute__\s*\(\([^;{]*\)\))?[\w\s]*\{")
_ASSEMBLY = re.compile(rb"\b(?:asm|__asm|__asm__)\b[\w\s]*\(")
_STRING = re.compile(rb'(" *")(\s*\()?')
_TEMPLATE_HEAD = re.compile(rb"\btemplate\s*<\s*(?:class|typename)\b[\w\s,]*>")
_TYPE_PARAMETER = re.compile(rb"\b(?:class|typename)\s+(\w+)")
_INSTANTIATION = re.compile(rb"\btemplate\s+__attribute__\s*\(\s*\(\s*mangled_name\b[^;{]*;")
_KERNEL_HEAD = re.compile(rb"\b(?:__)?kernel\s+void\b[^;{]*\{")
_BOOL = re.compile(rb"\bbool\b")
_STATIC_CAST = re.compile(rb"\bstatic_cast(\s*<)([\w \t*]+)>\s*\(")
_POSTFIX = re.compile(rb"\s*(?:[\[.(]|->)")
# `T(0)` and `T x(0)`. The edit leaves no room for brackets, so the operand must be one token.
_CONSTRUCTED = re.compile(rb"\b(\w+)((?: \w+)?)\((-?\.?\d[\w.]*(?:(?<=[eE])[-+]\w+)?|(?!void\b)\w+)\)")
_LOOP = re.compile(rb"\s*(?:for|while|do)\b")


def respelled(text: TokenStream, names: Set[bytes]) -> bytes:
    """`names` are those of the whole unit: a word such as `channel` is a keyword only where they show its dialect."""
    edits = [edit for signs, rewrite in _REWRITES if not names.isdisjoint(signs) for edit in rewrite(text)]
    if not edits:
        return text.data
    data = bytearray(text.data)
    for offset, new in edits:
        data[offset : offset + len(new)] = new
    return bytes(data)


def _channels(text: TokenStream) -> Iterator[_Edit]:
    for found in _CHANNEL.finditer(text.code):
        yield found.start(), blanked(found[0]) if _is_parameter(text, found.start()) else b"$fifo  "


def _static_pipes(text: TokenStream) -> Iterator[_Edit]:
    return ((each.start(), b"$pip") for each in _PIPE.finditer(text.code) if not _is_parameter(text, each.start()))


def _is_parameter(text: TokenStream, offset: int) -> bool:
    return any(text.code.startswith(b"(", opening) for opening in text.open_brackets(offset))


def _integer_widths(text: TokenStream) -> Iterator[_Edit]:
    for found in _TEMPLATE.finditer(text.code):
        yield from ((found.start(1), b"("), (found.start(2), b")"))
    for found in _WIDTH_ATTRIBUTE.finditer(text.code):
        yield found.start(), (b"_BitInt" + found[2] + found[1]).ljust(len(found[0]))


def _upper_lanes(text: TokenStream) -> Iterator[_Edit]:
    """`.sg` to `.sv`, unless a struct has such a member."""
    code = text.code
    members = {
        name
        for each in _RECORD.finditer(code)
        for name in NAME.findall(code, each.end(), closing(code, each.end() - 1))
    }
    return ((each.start(), b" $" + each[2].lower()) for each in _UPPER_LANE.finditer(code) if each[1] not in members)


def _assembly_operands(text: TokenStream) -> Iterator[_Edit]:
    """clang checks constraints and clobbers against its own target, and the analysis reads neither."""
    code = text.code
    for statement in _ASSEMBLY.finditer(code):
        end = closing(code, statement.start())
        operands = code.find(b":", statement.end(), end)
        for found in _STRING.finditer(code, operands, end) if operands >= 0 else ():
            start, length = found.start(), len(found[1])
            is_output = text.data.startswith((b'"=', b'"+'), start)
            new = (b'"+r"' if is_output else b'"r"') if found[2] else b'"cc"'
            if len(new) <= length:
                yield start, new.ljust(length)


def type_parameters(text: TokenStream) -> set[bytes]:
    """Those of the templates in a file of AMD's static C++."""
    heads = _TEMPLATE_HEAD.findall(text.code) if b"mangled_name" in text.data else ()
    return {name for head in heads for name in _TYPE_PARAMETER.findall(head)}


def _kernel_templates(text: TokenStream) -> Iterator[_Edit]:
    """A template of AMD's static C++ becomes a function, and error recovery takes its parameters for unknown types."""
    code = text.code
    for found in (*_TEMPLATE_HEAD.finditer(code), *_INSTANTIATION.finditer(code)):
        yield found.start(), blanked(found[0])
    for kernel in _KERNEL_HEAD.finditer(code):  # only this dialect lets a kernel take a `bool`
        yield from ((each.start(), b"char") for each in _BOOL.finditer(code, *kernel.span()))
    for found in _STATIC_CAST.finditer(code):
        if not _POSTFIX.match(code, closing(code, found.end() - 1)):  # that would bind tighter than a cast of C
            yield from ((found.start(), b"(" + blanked(code[found.start() + 1 : found.end(1)])), (found.end(2), b")"))
    types = type_parameters(text)
    for found in _CONSTRUCTED.finditer(code):
        if found[1] in types:
            yield found.start(), (b"%b%b=%b " if found[2] else b"(%b)%b%b") % found.groups()


def _misplaced_unrolls(text: TokenStream) -> Iterator[_Edit]:
    """clang wants the loop next, and no label. maplint itself reads pragmas from the text."""
    for line in text.directives:
        is_unroll = line.word == b"pragma" and text.code.startswith(b"unroll", text.next_token(line.rest))
        if is_unroll and not _LOOP.match(text.statements, line.end):
            yield line.start, blanked(text.data[line.start : line.end])


_REWRITES = (
    (_CHANNEL_NAMES, _channels),
    ({b"xcl_reqd_pipe_depth", b"read_pipe_block", b"write_pipe_block"}, _static_pipes),
    ({b"ap_int", b"ap_uint", b"__ap_int"}, _integer_widths),
    ({b"cl_qcom_extra_vector_types"}, _upper_lanes),
    ({b"asm", b"__asm", b"__asm__"}, _assembly_operands),
    ({b"mangled_name"}, _kernel_templates),
    ({b"unroll"}, _misplaced_unrolls),
)
