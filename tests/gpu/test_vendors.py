"""The vendors' dialects. Each source in `vendors` must give exactly the findings that its comments ask for."""

from pathlib import Path

import pytest

import wants
from maplint import library
from maplint.frontend.vendors import declarations

FOLDER = Path(__file__).parent / "vendors"


@pytest.fixture(scope="module")
def findings():
    return wants.ask_folder("check", FOLDER, "--select", "all")


@pytest.mark.parametrize("name", [path.name for path in wants.sources(FOLDER)])
def test_findings_are_those_asked_for(findings, name):
    found = sorted((each["line"], [each["severity"], each["rule"]]) for each in findings[name])
    assert found == list(wants.wants(FOLDER / name))
    assert not any("guess" in each["message"] for each in findings[name])


def test_the_library_knows_what_each_declared_function_does():
    functions = [name.decode() for name, row in declarations.table().items() if row.result]
    assert [name for name in functions if not library.lookup(name, opencl=True)] == []


def test_all_declarations_compile_together():
    names = " ".join(name.decode() for name in declarations.table() if not name.startswith(b"#"))
    source = f"#define NAMES {names}\nkernel void k(global int *a) {{ a[get_global_id(0)] = 1; }}\n"
    assert not wants.ask("check", {"all.cl": source})
