"""The report as one page that works offline. It carries its data, and its scripts draw only what is in view."""

import json
from base64 import b64encode
from collections.abc import Sequence
from hashlib import sha256
from importlib.resources import files
from string import Template

from maplint.output.html.data import page_data
from maplint.output.run import Run
from maplint.results import FileResult, Json

_SCRIPTS = (
    *("dom", "sites", "columns", "filter", "table"),
    *("colour", "pane", "source", "picture", "fix", "facts", "details", "address", "main"),
)


def render(report: Json, run: Run, results: Sequence[FileResult], options: Sequence[str]) -> str:
    """`report` was built from `results`. `options` are those that a command needs to make the same fixes."""
    style, script = _asset("report.css"), "\n".join(_asset(f"{name}.js") for name in _SCRIPTS)
    # Only `<` can end the element that holds the data.
    data = json.dumps(page_data(report, run, results, options), separators=(",", ":")).replace("<", "\\u003c")
    policy = f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}"
    return Template(_asset("page.html")).substitute(policy=policy, style=style, script=script, data=data)


def _asset(name: str) -> str:
    return files(__name__).joinpath(name).read_text("utf-8")


def _hash(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"
