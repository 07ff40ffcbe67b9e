"""Copies a bound that is behind a pointer to a local, which no store in the loop can change."""

import re

from maplint.analysis import canonical_loop, variable_uses
from maplint.analysis.model import Model
from maplint.facts import Overlap, Rewrite
from maplint.findings import Edit
from maplint.frontend.syntax import Kind, Node
from maplint.source import Source, decode, editing, encode
from maplint.transform.expressions import preheader, text
from maplint.transform.rewrite import scope


def rewrite(model: Model, loop: Node, overlap: Overlap, source: Source) -> Rewrite:
    place, bound, kind = overlap.other.place, overlap.other.text, overlap.bound_type
    header = decode(source.tokens.code[slice(*source.span(loop.head))])
    inside = place.path == source.path and loop.head.start <= place.start and place.end <= loop.head.end
    if not kind or not inside or source.text(place) != bound or re.search(r"&&|\|\||\?", header):
        return Rewrite()  # behind another test, reading the bound may be invalid
    if editing.pragmas_before(source, loop.place) or editing.follows_macro(source, loop.place):
        return Rewrite()
    start, names = loop.children[0], scope.names_used(model, source, source.span(place))
    parts = variable_uses.walk([start])
    sets_memory = any(
        each.kind in (Kind.ASSIGN, Kind.PREFIX, Kind.POSTFIX) and not variable_uses.assigned(each) for each in parts
    )
    if sets_memory or any(each.name in names for each in variable_uses.changed([start])):
        return Rewrite()  # the loop's initializer may set something that the bound depends on
    counter, before = canonical_loop.counter_of(loop), preheader.find(model, source, loop)
    name = text.Names(model, source).fresh("end", f"{counter.name if counter else 'loop'}_end")
    is_bare = not before or before.braces or before.margin is None
    if is_bare and (declares := re.match(rf"for\s*\(\s*{re.escape(kind)}\s+\w+\s*=[^;]*", header)):
        semicolon = source.span(loop.head)[0] + len(encode(declares[0]))
        edits = [Edit(source.place(semicolon, semicolon), f", {name} = {bound}")]
    elif before:
        edits = before.edits([preheader.Local(kind, name, bound)])
    else:
        return Rewrite()
    return Rewrite((*edits, Edit(place, name)), (f"`{overlap.store.text}` never overlaps `{bound}`",))
