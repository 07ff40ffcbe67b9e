"""Integer points in a union of polyhedra, through isl.

Expanding the union takes a piece for each combination of its choices. So a choice is left out until a point of the
rest breaks it, and only then split on: most problems are empty, or solved, long before all the choices are made.
"""

import json
import sys
from functools import cache, lru_cache
from heapq import heappop, heappush
from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from itertools import count
from math import inf
from typing import TYPE_CHECKING

from maplint.symbolic.linear import Point, Row, System

if TYPE_CHECKING:
    from islpy import _isl as isl
else:
    # The package takes three times as long to import as the binding in it, only to look up its own version.
    if "islpy._isl" not in sys.modules:
        _spec = PathFinder.find_spec("islpy._isl", PathFinder.find_spec("islpy").submodule_search_locations)
        sys.modules[_spec.name] = module_from_spec(_spec)
        _spec.loader.exec_module(sys.modules[_spec.name])
    isl = sys.modules["islpy._isl"]

_CONTEXT = isl.Context()
_VARIABLE = isl.dim_type.set
_COLUMNS = _VARIABLE, isl.dim_type.cst, isl.dim_type.div, isl.dim_type.param

_Matrices = tuple["isl.Mat", "isl.Mat"]  # the equations, and the inequalities


@lru_cache(maxsize=4096)
def least_point(system: System, variables: int, goals: int) -> Point | None:
    """A point, if there is one. It is the least in its first variable, then in its second, and so on for `goals`."""
    if goals and system.choices and least_point(system, variables, 0) is None:  # the usual answer, and far cheaper
        return None
    space, no_rows = _blank(variables)
    # No point of an entry comes before its floor. Among equal floors the newest is tried first, to get down to a point.
    newest = count(-1, -1)
    queue: list[tuple[tuple[float, ...], int, _Matrices, System]] = [((-inf,) * goals, 0, (no_rows, no_rows), system)]
    while queue:
        _, _, matrices, rest = heappop(queue)
        matrices = _extended(*matrices, rest.rows, variables)
        region = isl.BasicSet.from_constraint_matrices(space, *matrices, *_COLUMNS)
        if region.is_empty():
            continue
        floor, point = _lowest(region, goals)
        if queue and queue[0][0] < floor:
            heappush(queue, (floor, next(newest), matrices, System((), rest.choices)))
        elif (broken := rest.broken_at(point)) is None:
            return point
        else:
            others = rest.choices[:broken] + rest.choices[broken + 1 :]
            for each in reversed(rest.choices[broken]):
                heappush(queue, (floor, next(newest), matrices, System(each.rows, each.choices + others)))
    return None


def _extended(equations: "isl.Mat", inequalities: "isl.Mat", rows: tuple[Row, ...], variables: int) -> _Matrices:
    """A set would be simplified again after each row, which takes twice as long."""
    for row in rows:
        if row.equation:
            equations = equations.concat(_matrix(row, variables))
        else:
            inequalities = inequalities.concat(_matrix(row, variables))
    return equations, inequalities


@lru_cache(maxsize=4096)
def _matrix(row: Row, variables: int) -> "isl.Mat":
    matrix = _blank(variables)[1].add_zero_rows(1)
    for column, factor in (*row.terms, (variables, row.constant)):
        matrix = matrix.set_element_val(0, column, _value(factor))
    return matrix


def _lowest(region: "isl.BasicSet", goals: int) -> tuple[tuple[float, ...], Point]:
    """The least values of the goals in a region that is not empty, and a point that has them."""
    points, floor = region.to_set(), list[float]()
    for goal in range(goals):
        low = points.dim_min_val(goal)
        floor.append(int(low.to_str()) if low.is_int() else -inf)
        points = points.fix_val(_VARIABLE, goal, low) if low.is_int() else points
    return tuple(floor), tuple(json.loads(points.sample_point().to_str().strip("{ }")))  # it reads `{ [1, -2] }`


@cache
def _blank(variables: int) -> "tuple[isl.Space, isl.Mat]":
    """The matrix has no rows, and a last column for the constants."""
    return isl.Space.set_alloc(_CONTEXT, 0, variables), isl.Mat.alloc(_CONTEXT, 0, variables + 1)


@lru_cache(maxsize=4096)
def _value(number: int) -> "isl.Val":
    return isl.Val.read_from_str(_CONTEXT, str(number))
