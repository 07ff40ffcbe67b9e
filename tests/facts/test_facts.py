"""What `maplint report` says of small sources, one for each trap that makes analysers wrong.

An expectation is `[no] KIND [FIELD=VALUE...]`: on its line there is, or is not, a row of that kind with those fields.
The kinds are `loop`, `access`, `dependence` and `reduction`, the last two on their loop's line; and across the
work-items of a kernel, `kernel`, `shared` (an access), `branch` and `value`. A value is JSON, or else plain text.
"""

import json
from pathlib import Path

import pytest

import wants

FOLDER = Path(__file__).parent


@pytest.fixture(scope="module")
def reports():
    return wants.ask_folder("report", FOLDER)


def rows(file):
    """Yields each row with its kind and its line."""
    for function in file["functions"]:
        for loop in function["loops"]:
            yield "loop", loop["line"], loop
            yield from (("access", access["line"], access) for access in loop["accesses"])
            yield from (("dependence", loop["line"], each) for each in loop["dependences"])
            yield from (("reduction", loop["line"], each) for each in loop["reductions"])
        if items := function.get("work_items"):
            yield "kernel", function["line"], items
            for kind, key in (("shared", "accesses"), ("branch", "branches"), ("value", "values")):
                yield from ((kind, row["line"], row) for row in items[key])


def has(row, field):
    path, _, wanted = field.partition("=")
    for key in path.split("."):
        row = row[key] if row is not None else None
    return wanted == (row if isinstance(row, str) else json.dumps(row))


@pytest.mark.parametrize("name", [path.relative_to(FOLDER).as_posix() for path in wants.sources(FOLDER)])
def test_report_holds_what_is_wanted(reports, name):
    assert reports[name]["status"] == "analysed"
    said, wanted, faults = list(rows(reports[name])), list(wants.wants(FOLDER / name)), []
    assert wanted
    for line, words in wanted:
        kind, *fields = words[words[0] == "no" :]
        here = [row for each, at, row in said if (each, at) == (kind, line)]
        if any(all(has(row, field) for field in fields) for row in here) == (words[0] == "no"):
            shown = [
                {key: row.get(key) for key in (field.split("=")[0].split(".")[0] for field in fields)} for row in here
            ]
            faults.append(f"{line}: {' '.join(words)}, but {shown or 'there is none'}")
    assert not faults, "\n".join(faults)
