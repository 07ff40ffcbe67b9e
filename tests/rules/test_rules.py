"""Each folder holds sources for one rule: what it must find, beside fixed versions and near misses.

An expectation is `[SEVERITY] RULE ["words of its message or help"...]`. A finding of the folder's rule, or an error of
any rule, that no comment asks for fails the test.
"""

from pathlib import Path

import pytest

import wants

FOLDER = Path(__file__).parent
SEVERITIES = ("error", "warning", "note")


@pytest.fixture(scope="module")
def findings():
    return wants.ask_folder("check", FOLDER, "--select", "all")


def is_stray_error(finding):
    """The sources of other rules leave out the code that fills local memory."""
    return finding["severity"] == "error" and finding["rule"] != "uninitialized-local-memory"


def meets(finding, line, words):
    severity, rule, *phrases = words if words[0] in SEVERITIES else (finding["severity"], *words)
    said = f"{finding['message']} {finding['help']}"
    here = (finding["line"], finding["severity"], finding["rule"]) == (line, severity, rule)
    return here and all(phrase in said for phrase in phrases)


@pytest.mark.parametrize("name", [path.relative_to(FOLDER).as_posix() for path in wants.sources(FOLDER)])
def test_findings_are_those_asked_for(findings, name):
    found, wanted = findings.get(name, []), list(wants.wants(FOLDER / name))
    missing = [want for want in wanted if not any(meets(finding, *want) for finding in found)]
    unasked = [
        f"{finding['line']}: {finding['rule']}: {finding['message']} ({finding['help']})"
        for finding in found
        if finding["rule"] in (Path(name).parent.name, "incomplete-analysis") or is_stray_error(finding)
        if not any(meets(finding, *want) for want in wanted)
    ]
    assert not missing and not unasked, f"missing: {missing}\nunasked: " + "\n".join(unasked)
