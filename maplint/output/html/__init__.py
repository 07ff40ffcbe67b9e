"""The report as one page that works offline. It carries its data, and its scripts draw only what is in view."""

import json
from base64 import b64encode
from collections.abc import Callable
from hashlib import sha256
from importlib.resources import files
from string import Template

from maplint.output.html.data import page_data
from maplint.results import Json
from maplint.source import Source

_SCRIPTS = ("dom.js", "sites.js", "table.js", "source.js", "picture.js", "details.js", "main.js")


def render(report: Json, source: Callable[[str], Source]) -> str:
    """`report` holds the findings too. `source` gives a file by its name in the report."""
    style, script = _asset("report.css"), "\n".join(map(_asset, _SCRIPTS))
    # Only `<` can end the element that holds the data.
    data = json.dumps(page_data(report, source), separators=(",", ":")).replace("<", "\\u003c")
    policy = f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}"
    return Template(_asset("page.html")).substitute(policy=policy, style=style, script=script, data=data)


def _asset(name: str) -> str:
    return files(__name__).joinpath(name).read_text("utf-8")


def _hash(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"
