"""What every analysis takes for granted of the intermediate form, on all the sources that the tests hold."""

from pathlib import Path

import pytest

import wants
from maplint.frontend.parser import Parser
from maplint.ir import paths
from maplint.ir.instructions import ExitPhi, HeaderPhi
from maplint.lower.function import lower

FACTS = Path(__file__).parent.parent / "facts"


@pytest.fixture(scope="module")
def functions():
    parser, lowered = Parser([str(FACTS)], None), []
    for path in wants.sources(FACTS):
        with parser.open(str(path), []) as unit:
            lowered += [lower(function, unit.dialect) for function in unit.functions]
    assert len(lowered) > 50
    return lowered


def test_a_value_comes_after_its_operands_unless_it_is_a_header_phi(functions):
    for value in (value for function in functions for value in function.values):
        arguments = [value.initial] if isinstance(value, HeaderPhi) else value.operands
        assert all(argument.index < value.index for argument in arguments)


def test_values_leave_a_loop_only_through_an_exit(functions):
    for value in (value for function in functions for value in function.values if not isinstance(value, ExitPhi)):
        assert all(argument.loop is None or argument.loop.holds(value) for argument in value.operands)


def test_loops_nest_and_hold_their_values(functions):
    for function in functions:
        for loop in function.loops:
            assert not loop.parent or loop.parent.first < loop.first < loop.end <= loop.parent.end
            assert all(paths.extends(way, loop.start) for way in (*loop.exits, loop.body, loop.back or loop.start))
        for value in function.values:
            assert not value.loop or (value.loop.holds(value) and paths.extends(value.path, value.loop.start))


def test_a_variable_is_not_joined_once_its_scope_has_ended(tmp_path):
    path = tmp_path / "main.c"
    path.write_text(
        "int f(int *a, int s) { while (s < 9) { int t = a[s++]; if (t) break; if (s) return t; } return s; }"
    )
    with Parser([str(tmp_path)], None).open(str(path), []) as unit:
        exits = [each for each in lower(unit.functions[0], unit.dialect).values if isinstance(each, ExitPhi)]
    # `s` at the test and at the `break`, and `t` only as the result; the rest are states of memory.
    assert [each.source.variable.name for each in exits if hasattr(each.source, "variable")] == ["s", "s", "t"]
