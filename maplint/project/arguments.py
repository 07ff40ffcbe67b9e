"""Parses the command line into a verb, its targets and its options."""

import argparse
import os
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple, NoReturn

from maplint import __version__
from maplint.project.errors import UsageError, unknown
from maplint.project.options import COLORS, FORMATS, OPTIONS, Option, texts

_VERBS = {
    "check": "Says which C loops and OpenCL kernels are slow or wrong, and what to change.",
    "report": "Lists every loop and kernel with its strides, dependences, uniformity and cost.",
    "rules": "Lists the rules.",
    "explain": "Prints the page of one rule.",
    "server": "Runs the language server on standard input and output.",
}
_OF_ONE_RUN = (  # its output, its choice of rules and files, and how the work is done
    *("format", "output", "color", "select", "extend-select", "ignore", "severity"),
    *("exclude", "force-exclude", "jobs", "shard", "timeout", "no-cache"),
)
_STATUS = "exit status: 0 if nothing reaches --fail-on, 1 if a finding does, 2 if maplint could not do its work"


class Arguments(NamedTuple):
    verb: str
    targets: list[str]  # paths, or the rule to explain
    options: dict[str, Any]  # as they were typed, by their long names
    stdin: bool = False  # the one target's text comes on standard input
    lines: tuple[tuple[str, int], ...] = ()  # the targets of a report that were given as FILE:LINE
    functions: tuple[str, ...] = ()  # to which a report is narrowed


class _Parser(argparse.ArgumentParser):
    show: Callable[[str], None]

    def _print_message(self, message: str, file: object = None) -> None:
        self.show(message)  # argparse would hide a failure to write

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}; see `{self.prog} --help`")


def parse(argv: Sequence[str], show: Callable[[str], None]) -> Arguments:
    """`show` prints the help or the version."""
    verb, *words = argv if argv and argv[0] in _VERBS else ["check", *argv]
    # Without a width, argparse imports a great deal to measure the terminal.
    formatter = partial(argparse.RawDescriptionHelpFormatter, max_help_position=32, width=110)
    name = "maplint" if verb == "check" else f"maplint {verb}"
    parser = _Parser(name, description=_VERBS[verb], formatter_class=formatter, allow_abbrev=False)
    parser.show = show
    parser.add_argument("-V", "--version", action="version", version=f"maplint {__version__}")
    if verb in FORMATS:
        return _parse_run(verb, words, parser)
    if verb == "explain":
        parser.add_argument("rule", metavar="RULE")
        return Arguments(verb, [parser.parse_args(words).rule], {})
    if verb == "server":
        parser.add_argument("--stdio", action="store_true", help="changes nothing; some editors pass it")
    parser.parse_args(words)
    return Arguments(verb, [], {})


def _parse_run(verb: str, words: list[str], parser: _Parser) -> Arguments:
    parser.usage = "%(prog)s [OPTIONS] [PATH...] [-- CLANG_FLAGS]"
    if verb == "check":
        others = "".join(f"  {name:<9}{text}\n" for name, text in _VERBS.items() if name != verb)
        parser.epilog = f"other commands:\n{others}\n{_STATUS}"
    parser.add_argument("paths", nargs="*", metavar="PATH", help="files and folders (default: the working directory)")
    offered = [option for option in OPTIONS.values() if verb == "check" or not option.check_only]
    for option in offered:
        _add(option, verb, parser)
    parser.add_argument("--stdin-filename", metavar="PATH", help="read standard input as if it were this file")
    if verb == "report":
        parser.usage = "%(prog)s [OPTIONS] [PATH... | FILE:LINE...] [-- CLANG_FLAGS]"
        parser.epilog = "FILE:LINE shows only the nest or the kernel at that line, with its findings."
        parser.add_argument("--function", action="append", metavar="NAME", help="show only this function or kernel")

    end = words.index("--") if "--" in words else len(words)
    found, strange = parser.parse_known_intermixed_args(_with_color_value(words[:end]))
    if strange:
        raise unknown("option", strange[0].partition("=")[0], [f"--{option.name}" for option in offered])
    options = {option.name: value for option in offered if (value := vars(found)[option.name]) is not None}
    if compile_flags := words[end + 1 :]:
        options["extra-arg"] = options.get("extra-arg", []) + compile_flags
    if options.get("format", FORMATS[verb][0]) not in FORMATS[verb]:
        raise unknown(f"{verb} format", options["format"], FORMATS[verb])
    functions = tuple(vars(found).get("function") or ())
    if found.stdin_filename is None:
        if "-" in found.paths:
            raise UsageError("to read standard input, name it with --stdin-filename PATH")
        places = [_with_line(each) if verb == "report" else (each, None) for each in found.paths or ["."]]
        lines = tuple((path, line) for path, line in places if line is not None)
        if lines and len(lines) < len(places):
            raise UsageError("give each path with a line, or none")
        return Arguments(verb, [path for path, _ in places], options, lines=lines, functions=functions)
    if found.paths not in ([], ["-"]):
        raise UsageError("--stdin-filename takes the place of the paths: give one or the other")
    return Arguments(verb, [found.stdin_filename], options, stdin=True, functions=functions)


def repeated(given: Arguments) -> list[str]:
    """The words with which another run reads and judges a file as this one does."""
    kept = {name: value for name, value in given.options.items() if name not in _OF_ONE_RUN}
    return [f"--{name}={each}" for name, value in kept.items() for each in texts(value)]


def _with_line(target: str) -> tuple[str, int | None]:
    """FILE:LINE, or FILE:LINE:COLUMN as a finding starts. A file that has such a name is meant itself."""
    found = re.fullmatch(r"(.+?):([0-9]{1,9})(?::[0-9]+)?:?", target)
    if not found or os.path.lexists(target):
        return target, None
    if os.path.isdir(found[1]):
        raise UsageError(f"{found[1]} is a folder, so it has no line {found[2]}")
    return found[1], int(found[2])


def _add(option: Option, verb: str, parser: _Parser) -> None:
    names = filter(None, (option.short, f"--{option.name}"))
    default, *others = FORMATS[verb]
    text = option.help or ", ".join([f"{default} (the default)", *others])
    if option.metavar:
        action = "append" if option.repeats else "store"
        parser.add_argument(*names, dest=option.name, action=action, metavar=option.metavar, help=text)
    else:
        parser.add_argument(*names, dest=option.name, action="store_const", const=True, help=text)


def _with_color_value(words: list[str]) -> list[str]:
    """A bare `--color` means always, and must not take the path after it for its value."""
    following = [*words[1:], ""]
    return [
        "--color=always" if word == "--color" and following[n] not in COLORS else word for n, word in enumerate(words)
    ]
