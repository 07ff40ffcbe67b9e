"""Which races concern a loop or a kernel. Its own facts know nothing of threads, and must not contradict these."""

from collections.abc import Iterable, Iterator

from maplint.results import Diagnostic, Json
from maplint.server import rows
from maplint.source import Place

_RULES = frozenset({"unsafe-parallel-loop", "data-race", "work-item-race"})


class Races:
    def __init__(self, findings: Iterable[Diagnostic], path: str) -> None:
        self._races = [each for each in findings if each.rule in _RULES]
        self._path = path

    def touch(self, loop: Json) -> bool:
        """Whether an end of one lies in the loop, or in a function that it calls."""
        accesses = {(each.get("path", self._path), rows.start(each)) for each in loop["accesses"]}
        return any(
            self._governs(race, loop) or self._holds(loop, place) or (place.path, place.start) in accesses
            for race in self._races
            for place in _places(race)
        )

    def of_loop(self, loop: Json, loops: list[Json]) -> list[str]:
        """Each is named at one loop of a function: that under its pragma, or else the innermost around it."""

        def owner(race: Diagnostic) -> Json | None:
            around = [each for each in loops if self._holds(each, race.place)]
            return next(
                (each for each in loops if self._governs(race, each)), max(around, key=rows.start, default=None)
            )

        return _headlines(race for race in self._races if owner(race) is loop)

    def of_kernel(self, function: Json) -> list[str]:
        return _headlines(race for race in self._races if any(self._holds(function, each) for each in _places(race)))

    def _governs(self, race: Diagnostic, loop: Json) -> bool:
        """Whether its pragma stands right above the loop."""
        above = (place.end_line + 1 for place, _ in race.related if place.path == loop.get("path", self._path))
        return race.rule == "unsafe-parallel-loop" and loop["line"] in above

    def _holds(self, row: Json, place: Place) -> bool:
        return place.path == self._path and rows.holds(row["extent"], place.start)


def _places(race: Diagnostic) -> Iterator[Place]:
    yield race.place
    yield from (place for place, _ in race.related)


def _headlines(races: Iterable[Diagnostic]) -> list[str]:
    """A message starts with what is wrong and the name, up to a colon."""
    return list(dict.fromkeys(race.message.partition(": ")[0] for race in races))
