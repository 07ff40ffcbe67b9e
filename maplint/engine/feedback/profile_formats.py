"""Reads the profiles of gcov, lcov and perf, and tells the formats apart by their content."""

import json
import os
import re
from collections.abc import Iterator
from typing import Any

from maplint.engine.feedback import callgrind
from maplint.engine.feedback.profile import Definition, Profile
from maplint.project.errors import UsageError

_PERF = "perf report --stdio --sort srcline --full-source-path"
_PERF_ROW = re.compile(r"(?m)^ *(\d+[.,]\d+)%(?: +(\d+[.,]\d+)%)?(.*)")
_SOURCE_LINE = re.compile(r"(.+):(\d+)(?: \(discriminator \d+\))?")


def parse(text: str) -> Profile:
    if text.startswith("PERFILE2"):
        raise UsageError(f"this is perf's own data; pass what `{_PERF}` prints")
    if text.lstrip().startswith("{"):
        return _gcov(text)
    if re.search(r"(?m)^SF:", text):
        return _lcov(text)
    if re.search(r"(?m)^events:", text):
        return callgrind.parse(text)
    if re.search(r"(?m)^# +(Overhead|Children|Samples:) ", text) or _PERF_ROW.search(text):
        return _perf(text)
    raise UsageError(f"not a profile; pass gcov's JSON, lcov's .info, callgrind's output, or what `{_PERF}` prints")


def _gcov(text: str) -> Profile:
    profile = Profile("executions")
    for unit in _documents(text):
        if "gcc_version" not in unit and "format_version" not in unit:
            raise UsageError("this JSON is not gcov's; make it with `gcov --json-format`")
        for file in unit["files"]:
            name = os.path.join(unit.get("current_working_directory", ""), file["file"])
            for line in file["lines"]:
                profile.add(name, int(line["line_number"]), float(line["count"]))
            for each in file.get("functions", ()):
                end = int(each.get("end_line", 0)) or None
                profile.files[name].definitions.add(Definition(str(each["name"]), int(each["start_line"]), end))
    return profile


def _documents(text: str) -> Iterator[Any]:
    """`gcov --stdout` prints one for each unit."""
    decoder, end, more = json.JSONDecoder(), 0, re.compile(r"\S")
    while start := more.search(text, end):
        document, end = decoder.raw_decode(text, start.start())
        yield document


def _lcov(text: str) -> Profile:
    profile, name = Profile("executions"), ""
    for key, value in re.findall(r"(?m)^(SF|DA|FN):(.*)", text):
        if key == "SF":
            name = value.strip()
        elif key == "DA":
            line, count, *checksum = value.strip().split(",")
            profile.add(name, int(line), float(count))
            if checksum:
                profile.files[name].checksums[int(line)] = checksum[0]
        elif found := re.fullmatch(r"(\d+),(?:\d+,)?(.+)", value.strip()):
            profile.files[name].definitions.add(Definition(found[2], int(found[1])))
    return profile


def _perf(text: str) -> Profile:
    """Of several events, the first counts. With call graphs, a line's own part is in the second column."""
    table = max(re.split(r"(?m)^# Samples: ", text)[:2], key=lambda part: bool(_PERF_ROW.search(part)))
    profile, has_children = Profile("percent"), re.search(r"(?m)^# +Children +Self", table)
    for first, second, rest in _PERF_ROW.findall(table):
        cells = (_SOURCE_LINE.fullmatch(cell) for cell in reversed(re.split(r" {2,}", rest.strip())))
        if place := next(filter(None, cells), None):
            profile.add(place[1], int(place[2]), float((second if has_children else first).replace(",", ".")))
    if not profile.files:
        raise UsageError(f"it names no source line; compile with -g, and pass what `{_PERF}` prints")
    profile.total = max(100, profile.total)  # the rows without a line count too, and those below --percent-limit
    return profile
