"""Moves an invariant out of a helper that one loop calls, into a new parameter. A later pass hoists the argument."""

import re
from collections.abc import Sequence

from maplint.analysis import variable_uses
from maplint.analysis.model import Model
from maplint.facts import Rewrite
from maplint.findings import Edit
from maplint.frontend.syntax import Body, Function, Kind, Node, Variable
from maplint.ir.instructions import PureCall
from maplint.source import Source, decode, editing, encode
from maplint.source.lexer import closing
from maplint.transform.expressions import text
from maplint.transform.rewrite.loop_text import no_longer_read

_ASSUMES = "`{}` can be evaluated before each call of `{}`, and has the same value there"


def pass_in(model: Model, source: Source, values: Sequence[PureCall]) -> Rewrite:
    """For the invariants of the first helper among some, if it is `static` and has no other use."""
    call = values[0].context.calls[0]
    helper, body = call.value, call.value.body
    if not body or not _is_private(source, helper) or not text.is_editable(model, source, call):
        return Rewrite()
    arguments = dict(zip(body.parameters, call.children, strict=True))
    own = (each.origin for each in values if each.context.calls == (call,))
    nodes = [each for each in dict.fromkeys(own) if each and _can_move(model, source, each, body, arguments)]
    nodes = [each for each in nodes if not any(each in variable_uses.walk(other.children) for other in nodes)]
    if not nodes:
        return Rewrite()
    fresh, texts = text.Names(model, source).fresh, {each.text: each for each in nodes}
    names = {key: fresh(text.name_for(each)) for key, each in texts.items()}
    declared = "".join(f", {each.type.name} {names[key]}" for key, each in texts.items())
    passed = "".join(f", {_at_call(source, each, arguments)}" for each in texts.values())
    list_end, call_end = closing(source.tokens.code, source.span(helper.place)[1]) - 1, source.span(call.place)[1] - 1
    edits = [Edit(source.place(list_end, list_end), declared), Edit(source.place(call_end, call_end), passed)]
    edits += (Edit(each.place, names[each.text]) for each in nodes)
    moved, top = {source.span(each.place): "" for each in nodes}, source.span(body.block.place)[0] + 1
    span = source.span(helper.place)[0], source.span(body.block.place)[1]
    if unused := no_longer_read(source, span, moved, set(arguments), [body.block]):
        if model.function.c89:
            return Rewrite()
        gap = decode(source.data[top : source.tokens.next_token(top)]).rpartition("\n")
        margin = gap[1] + gap[2] if gap[2].isspace() else " "
        edits.append(Edit(source.place(top, top), "".join(f"{margin}(void){name};" for name in unused)))
    edits.append(editing.claim(source, editing.opening(source, call_end)))
    return Rewrite(tuple(edits), tuple(_ASSUMES.format(key, helper.name) for key in texts))


def _is_private(source: Source, helper: Function) -> bool:
    """Whether its name stands only in its definition and in one call."""
    mentions = re.findall(rb"\b%b\b" % encode(helper.name), source.tokens.code)
    return helper.internal and helper.place.path == source.path and len(mentions) == 2


def _can_move(model: Model, source: Source, node: Node, body: Body, arguments: dict[Variable, Node]) -> bool:
    parts = list(variable_uses.walk([node]))
    is_pure = all(text.is_inert(each) or (_is_library_call(each)) for each in parts)
    used = variable_uses.mentioned([node])
    if not is_pure or not used or not used <= arguments.keys() or used & {*variable_uses.changed([body.block])}:
        return False
    is_written = all(each.text == source.text(each.place) for each in parts if each.kind is Kind.VARIABLE)
    hides_names = any(each.kind is Kind.INTEGER and not each.text[:1].isdigit() for each in parts)
    is_plain = all(text.is_repeatable(arguments[each]) for each in used)
    return is_written and is_plain and not hides_names and text.is_editable(model, source, node)


def _is_library_call(node: Node) -> bool:
    return bool(node.kind is Kind.CALL and node.value and node.value.system)


def _at_call(source: Source, node: Node, arguments: dict[Variable, Node]) -> str:
    """Its text, with the arguments in place of the parameters."""
    parts, (position, end) = list[str](), source.span(node.place)
    uses = (each for each in variable_uses.walk([node]) if each.kind is Kind.VARIABLE)
    for use in sorted(uses, key=lambda each: each.place):
        first, last = source.span(use.place)
        argument = text.converted(arguments[use.value])
        is_cast = argument != text.operand(arguments[use.value])
        parts += decode(source.data[position:first]), f"({argument})" if is_cast else argument
        position = last
    return re.sub(r"\(&(\w+)\)->", r"\1.", "".join([*parts, decode(source.data[position:end])]))
