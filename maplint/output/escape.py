"""Escapes source text, so that it cannot control a terminal, a CI runner or a JSON reader."""

import json
import re

# Control characters, bidirectional overrides, and the surrogates for bytes that are not UTF-8.
_UNSAFE = r"[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
_STYLES = {"error": "1;31", "warning": "1;33", "note": "1;36", "bold": "1", "dim": "2", "help": "1;32"}


def visible(text: str) -> str:
    """One line, with one character for each of the text's."""
    if text.isprintable():
        return text
    return re.sub(_UNSAFE, lambda found: " " if found[0] in "\t\f\v" else "\ufffd", text)


def visible_line(line: str) -> str:
    """The same, with its tabs kept."""
    return "\t".join(map(visible, line.split("\t")))


def inert(lines: str) -> str:
    """GitHub's and Azure's runners obey `##[...]` anywhere in a log, and GitHub's `::...` at the start of a line."""
    if "##" in lines:
        lines = re.sub(r"##(?=(vso)?\[)", "#\uff03", lines)
    return re.sub(r"(?m)^([^\S\n]*)::", r"\1./::", lines) if "::" in lines else lines


def paint(text: str, style: str, color: bool) -> str:
    return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if color and text else text


def dump(value: object) -> str:
    """JSON in ASCII. Strict readers refuse a lone surrogate, so a byte that is not UTF-8 becomes U+FFFD."""
    text = json.dumps(value, check_circular=False)
    if "\\udc" in text:
        escapes = r"\\\\|\\ud[89ab]..\\ud[c-f]..|(\\udc..)"
        text = re.sub(escapes, lambda found: "\\ufffd" if found[1] else found[0], text)
    return text.replace("##[", "#\\u0023[").replace("##vso[", "#\\u0023vso[") + "\n"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun.endswith(('x', 's')) else 's'}"
