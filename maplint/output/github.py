"""Workflow commands, which GitHub Actions shows as annotations. It keeps ten of a level, so the worst come first."""

from maplint.output.escape import inert, visible
from maplint.output.lines import summary, where
from maplint.output.run import Run
from maplint.results import Diagnostic

_COMMANDS = {"error": "error", "warning": "warning", "note": "notice"}
_LONGEST = 4096


def render(run: Run) -> str:
    return "\n".join([*(_annotation(each, run) for each in run.diagnostics), summary(run)]) + "\n"


def _annotation(diagnostic: Diagnostic, run: Run) -> str:
    place = diagnostic.place
    properties = {"file": run.name(place.path), "line": place.line, "endLine": place.end_line}
    if place.line == place.end_line:  # the runner takes no columns for a range of lines
        properties |= {"col": place.column, "endColumn": place.end_column}
    properties["title"] = f"maplint ({diagnostic.rule})"
    lines = [f"{where(place, run)}: {diagnostic.message}"]  # the log shows the message alone
    lines += [f"help: {diagnostic.help}"] if diagnostic.help else []
    lines += [f"{where(other, run)}: {message}" for other, message in diagnostic.related]
    listed = ",".join(f"{key}={_property(str(value))}" for key, value in properties.items())
    message = inert("\n".join(map(visible, lines)))[:_LONGEST]
    return f"::{_COMMANDS[diagnostic.severity]} {listed}::{_data(message)}"


def _data(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _property(text: str) -> str:
    return inert(visible(_data(text)).replace(":", "%3A").replace(",", "%2C"))
