"""Reads callgrind's output, after the Callgrind Format Specification. Of several events, the first counts."""

import re
from collections import defaultdict

from maplint.engine.feedback.profile import Call, Profile
from maplint.project.errors import UsageError

_NAME = re.compile(r"\((\d+)\) ?(.*)")
_FILE_KEYS = ("fl", "fi", "fe", "cfi", "cfl", "jfi")
_FUNCTION_KEYS = ("fn", "cfn", "jfn")


def parse(text: str) -> Profile:
    reader = _Reader()
    for line in text.split("\n"):
        if not line or line[0] == "#":
            continue
        if line[0] in "0123456789+-*":
            reader.costs(line.split())
        elif line.startswith("positions:"):
            reader.positions = line.split()[1:]
        else:
            reader.specification(*line.partition("=")[::2])
    return reader.profile


class _Reader:
    def __init__(self) -> None:
        self.profile, self.positions = Profile("events"), ["line"]
        self._names: dict[tuple[bool, str], str] = {}  # files and functions are numbered apart
        self._current: dict[str, str] = defaultdict(str)  # by the key that sets it
        self._line, self._is_call = 0, False

    def specification(self, key: str, value: str) -> None:
        if key == "calls":
            self._is_call = True
        elif key in _FILE_KEYS or key in _FUNCTION_KEYS:
            if short := _NAME.fullmatch(value):
                number = key in _FILE_KEYS, short[1]
                value = self._names[number] = short[2] or self._names[number]
            self._current[{"fe": "fi", "cfl": "cfi"}.get(key, key)] = value
            if key in ("fl", "fn"):
                self._current["fi"] = self._current["fl"]

    def costs(self, fields: list[str]) -> None:
        if "line" not in self.positions:
            raise UsageError("it names no source line; run callgrind with --dump-line=yes")
        position, current = fields[self.positions.index("line")], self._current
        if position != "*":
            self._line = _number(position) + self._line * (position[0] in "+-")
        cost = _number(fields[len(self.positions)]) if len(fields) > len(self.positions) else 0
        if self._is_call:
            callee = current.pop("cfi", "") or current["fi"], current["cfn"]
            self.profile.calls.append(Call((current["fl"], current["fn"]), callee, current["fi"], self._line, cost))
            self._is_call = False
        else:
            self.profile.add(current["fi"], self._line, cost)


def _number(text: str) -> int:
    return int(text, 16 if "x" in text else 10)
