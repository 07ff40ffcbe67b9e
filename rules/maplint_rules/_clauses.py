"""Edits the clauses of a pragma."""

import re


def without(pragma: str, clause: str, name: str) -> str | None:
    """The text of a pragma with a name taken out of a clause, or None if a macro puts it there."""
    item, space = re.escape(name), r"(?:\s|\\)*"
    opening = rf"\b{clause}{space}\((?:[^():]*:(?<!{item}:)(?<!{item} :))?"
    for pattern, replacement in (
        (rf"(?:,?[ \t]*){opening}{space}{item}{space}(?::[^()]*)?\)", ""),
        (rf"({opening}[^()]*?)\b{item}{space},[ \t]*", r"\1"),
        (rf"({opening}[^()]*?){space},{space}{item}\b", r"\1"),
    ):
        shorter, count = re.subn(pattern, replacement, pragma, count=1)
        if count:
            return shorter.rstrip(" \t\r\n\\")
    return None
