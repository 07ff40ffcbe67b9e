"""The one table of options, which the command line and the settings files both follow."""

import os
import re
from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple

from maplint.project import patterns
from maplint.project.compilation import flags
from maplint.project.errors import UsageError, unknown
from maplint.results import SEVERITIES

FORMATS = {"check": ("full", "concise", "json", "sarif", "github", "gitlab"), "report": ("text", "json", "html")}
COLORS = ("auto", "always", "never")


class Context(NamedTuple):
    folder: str  # paths and patterns start here
    rules: Collection[str]


Reader = Callable[[Any, Context], Any]


class Option(NamedTuple):
    name: str
    metavar: str  # empty for a switch
    read: Reader  # checks a value from either origin, and gives what `Settings` holds
    help: str
    short: str = ""
    repeats: bool = False
    check_only: bool = False
    per_path: bool = False  # an override may set it


def _text(value: Any) -> str:
    if not isinstance(value, str) or "\0" in value:
        raise UsageError(f"expected a string, not {value!r}")
    return value


def texts(value: Any) -> list[str]:
    return [_text(each) for each in (value if isinstance(value, list) else [value])]


def _switch(value: Any, _: Context) -> bool:
    if not isinstance(value, bool):
        raise UsageError(f"expected true or false, not {value!r}")
    return value


def _count(value: Any, _: Context | None = None) -> int:
    if not re.fullmatch(r"[0-9]{1,9}", str(value).strip()) or int(value) < 1:
        raise UsageError(f"expected a positive integer, not `{value}`")
    return int(value)


def _one_of(what: str, value: Any, choices: Collection[str]) -> str:
    if _text(value) not in choices:
        raise unknown(what, value, choices)
    return str(value)


def _choice(what: str, *choices: str) -> Reader:
    return lambda value, _: _one_of(what, value, choices)


def _color(value: Any, _: Context) -> str:
    return ("always" if value else "never") if isinstance(value, bool) else _one_of("value", value, COLORS)


def _cpu(value: Any, _: Context) -> str:
    from maplint.targets import cpu_names

    return _one_of("CPU", value, cpu_names())


def _device(value: Any, _: Context) -> str:
    from maplint.targets import device_names

    return _one_of("device", value, device_names())


def read_sizes(value: object, _: Context | None = None) -> tuple[int, ...]:
    sizes = [_count(each) for each in (value if isinstance(value, list) else str(value).split(","))]
    if not 1 <= len(sizes) <= 3:
        raise UsageError("expected one to three sizes, such as 16,16")
    return (*sizes, 1, 1)[:3]


def _shard(value: Any, _: Context) -> tuple[int, int]:
    found = re.fullmatch(r"([0-9]{1,6})/([0-9]{1,6})", _text(value))
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise UsageError(f"expected K/N with K from 1 to N, not `{value}`")
    return int(found[1]), int(found[2])


def _path(value: Any, context: Context) -> str:
    return os.path.normpath(os.path.join(context.folder, _text(value)))


def _paths(value: Any, context: Context) -> tuple[str, ...]:
    return tuple(_path(text, context) for text in texts(value))


def _prelude(value: object, context: Context) -> tuple[str, ...]:
    files = {text: _path(text, context) for text in texts(value)}
    for text, path in files.items():
        if not os.path.isfile(path):
            raise UsageError(f"there is no file `{text}` in {context.folder}")
    return tuple(flags.PRELUDE_FLAG + path for path in ("", *map(os.path.realpath, files.values())))


def _variants(value: object, _: Context) -> tuple[tuple[str, ...], ...]:
    """The flags of each. The command line gives them as `A=1 B; A=2`."""
    listed = [each.split() for each in value.split(";")] if isinstance(value, str) else value
    if not isinstance(listed, list) or not all(isinstance(each, list) for each in listed):
        raise UsageError('expected a list of lists, such as [["KERNEL=1"], ["KERNEL=2", "WIDTH=4"]]')
    for macro in (macro for each in listed for macro in texts(each)):
        if not re.fullmatch(r"[A-Za-z_]\w*(?:\([\w, .]*\))?(?:=.*)?", macro):
            raise UsageError(f"expected NAME or NAME=VALUE, not `{macro}`")
    return tuple(dict.fromkeys(tuple(f"-D{macro}" for macro in each) for each in listed)) or ((),)


def read_patterns(value: Any, context: Context) -> tuple[patterns.Pattern, ...]:
    def anchored(line: str) -> str:
        """A shell completes a name as `./src` or in full; a .gitignore file would say `/src`."""
        return re.sub(rf"^(\.|{re.escape(context.folder)})/", "/", line)

    return patterns.parse(map(anchored, texts(value)), context.folder)


def _rules(value: Any, context: Context) -> frozenset[str]:
    names = [name.strip() for text in texts(value) for name in text.split(",") if name.strip()]
    chosen = frozenset(_one_of("rule", name, [*context.rules, "all"]) for name in names)
    return frozenset(context.rules) if "all" in chosen else chosen


def _severities(value: Any, context: Context) -> dict[str, str]:
    pairs = value.items() if isinstance(value, Mapping) else [text.partition("=")[::2] for text in texts(value)]
    return {_one_of("rule", rule, context.rules): _one_of("severity", level, SEVERITIES) for rule, level in pairs}


def _flags(prefix: str) -> Reader:
    return lambda value, context: flags.given([prefix + text for text in texts(value)], context.folder)


def _compile(name: str, metavar: str, short: str, help: str) -> Option:
    return Option(name, metavar, _flags(short), help, short, repeats=True, per_path=True)


def _selection(name: str, metavar: str, read: Reader, help: str) -> Option:
    return Option(name, metavar, read, help, repeats=True, check_only=True, per_path=True)


_TABLE = (
    Option("format", "FORMAT", _choice("format", *dict.fromkeys(FORMATS["check"] + FORMATS["report"])), ""),
    Option("output", "FILE", _path, "write to a file, not to standard output"),
    Option("color", "WHEN", _color, "auto (the default), always or never"),
    Option("all-notes", "", _switch, "print every note, and not only those of most impact", check_only=True),
    _selection("select", "RULES", _rules, "run only these rules: names with commas between, or `all`"),
    _selection("extend-select", "RULES", _rules, "run these rules as well"),
    _selection("ignore", "RULES", _rules, "do not run these rules"),
    _selection("severity", "RULE=LEVEL", _severities, "make a rule's findings errors, warnings or notes"),
    Option(
        "fail-on",
        "LEVEL",
        _choice("severity", *SEVERITIES, "never"),
        "the lowest severity that gives status 1: error, warning (the default), note or never",
        check_only=True,
    ),
    Option("baseline", "FILE", _path, "hide the findings that this file lists", check_only=True),
    Option("write-baseline", "FILE", _path, "list the current findings in this file", check_only=True),
    Option(
        "fix",
        "",
        _switch,
        "apply the safe fixes: the same operations, in the same order on each value",
        check_only=True,
    ),
    Option("diff", "", _switch, "print the fixes as a patch, and change no file", check_only=True),
    Option("unsafe-fixes", "", _switch, "also apply fixes that depend on an assumption", check_only=True),
    Option("exclude", "PATTERN", read_patterns, "skip these paths, written as in .gitignore", repeats=True),
    Option("force-exclude", "", _switch, "skip excluded paths even when they are named"),
    _compile("include-dir", "DIR", "-I", "look for headers here"),
    _compile("define", "NAME[=VALUE]", "-D", "define a macro"),
    _compile("extra-arg", "FLAG", "", "another compile flag; write --extra-arg=-FLAG"),
    Option("prelude", "FILE", _prelude, "a file that the host puts in front of kernels", repeats=True, per_path=True),
    Option("variants", "SETS", _variants, "analyse each of these sets of macros: `A=1 B; A=2`", per_path=True),
    Option("build-dir", "DIR", _path, "where compile_commands.json is", "-p", per_path=True),
    Option("cpu", "CPU", _cpu, "x86-64-v2, x86-64-v3, x86-64-v4 or neon (default: by the flags, or v3)", per_path=True),
    Option(
        "device",
        "DEVICE",
        _device,
        "nvidia (the default), amd-gcn, amd-rdna, intel-gpu, intel-fpga, xilinx-fpga",
        per_path=True,
    ),
    Option("local-size", "X[,Y[,Z]]", read_sizes, "the work-group size of kernels that state none", per_path=True),
    Option(
        "profile", "FILE", _paths, "rank and filter by this profile: of gcov, lcov, callgrind or perf", repeats=True
    ),
    Option("remarks", "FILE", _paths, "clang's or gcc's record of the loops that it vectorized", repeats=True),
    Option("jobs", "N", _count, "how many files to read at once (default: one for each core)", "-j"),
    Option("shard", "K/N", _shard, "take the Kth of N equal shares of the files"),
    Option(
        "timeout", "SECONDS", _count, "give up on a file when its parse, or one function, takes longer (default: 30)"
    ),
    Option("no-cache", "", _switch, "neither read nor write the cache"),
)
OPTIONS = {option.name: option for option in _TABLE}
