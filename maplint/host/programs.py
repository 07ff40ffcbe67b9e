"""Decides which of a host's strings are OpenCL programs."""

import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple

from maplint.frontend.lex.files import Text
from maplint.frontend.lex.macro_expansion import TooLong
from maplint.frontend.libclang.limits import RECURSION_LIMIT
from maplint.host import holes, python, templates
from maplint.host.cpp import statements
from maplint.host.evaluation import Evaluation, TooComplex
from maplint.host.kernel_heads import Head, heads, is_metal, openings
from maplint.host.source_map import Program
from maplint.host.syntax import Tree
from maplint.host.values import Call, Items, Piece, Span, String, Value
from maplint.source import Place, Source, suffixes
from maplint.source.hosts import possible_heads
from maplint.source.lexer import TokenStream, statement_start, top_level

MAX_BUILDS = 4  # of one kernel, with different values in its holes
_MAX_TRIES = 4  # of the strings that one kernel ends up in
_SOURCE_ARGUMENT = {"clCreateProgramWithSource": 2, "Program": 1}
_FOR_THE_CPU = re.compile(rb"\w::\w|#\s*define\s+(?:__)?kernel\b")  # C++ may run a copy of a kernel
_SPECIFIERS = re.compile(rb"[\w\s()\\]*|\s*template\b.*", re.DOTALL)


class Fragment(NamedTuple):
    """A kernel whose text could not be put together."""

    name: str
    place: Place


class Reading(NamedTuple):
    programs: Sequence[Program] = ()
    fragments: Sequence[Fragment] = ()
    statements: Sequence[Span] = ()  # those that hold the text of a kernel
    tree: Tree = Tree((), lambda node: (0, 0))


def read(host: Source, read_header: Callable[[str], bytes] = lambda path: b"") -> Reading:
    if _is_opencl_itself(host):
        text = String([Piece(host.data, 0, len(host.data), verbatim=True)])
        return Reading([Program(host, text, text)])
    sys.setrecursionlimit(max(sys.getrecursionlimit(), RECURSION_LIMIT))
    try:
        if host.path.endswith(suffixes.PYTHON):
            tree = python.parse(host)
        else:
            tree = statements.parse(Text(host.path, host.data), lambda path: Text(path, read_header(path)))
        evaluation = Evaluation(tree)
    except (TooComplex, TooLong, RecursionError):
        return Reading(fragments=written_kernels(host))
    programs, fragments = _choose(host, evaluation)
    return Reading(programs, fragments, evaluation.statements, tree)


def _is_opencl_itself(host: Source) -> bool:
    """Whether a file is only named like C++: its kernels are plain code, which a host loads when it runs."""
    if not host.path.endswith(suffixes.HOSTS_ONLY) or host.path.endswith(suffixes.PYTHON):
        return False
    tokens = host.tokens
    is_defined = any(head.body and not list(tokens.open_brackets(head.start)) for head in heads(tokens.statements))
    return is_defined and not _FOR_THE_CPU.search(tokens.code)


def written_kernels(host: Source) -> list[Fragment]:
    """What looks like the head of a kernel, outside the comments of C and C++. This is much cheaper than `read`."""
    starts = [] if is_metal(host.data) else list(possible_heads(host.data))
    comments = TokenStream(host.data).comments if starts and not host.path.endswith(suffixes.PYTHON) else ()
    return [Fragment("", host.place(at, at)) for at in starts if not any(start <= at < end for start, end in comments)]


def built_source(call: Call) -> String | None:
    """The text from which a call creates a program."""
    if (at := _SOURCE_ARGUMENT.get(call.name)) is None or not call.arguments:
        return None
    return _joined(call.arguments[min(at, len(call.arguments) - 1)])


def _joined(value: Value) -> String | None:
    if isinstance(value, Items) and any(isinstance(each, String) for each in value.values):
        return String.joined(map(String.of, value.values))
    return value if isinstance(value, String) else None


def _choose(host: Source, evaluation: Evaluation) -> tuple[list[Program], list[Fragment]]:
    """Each kernel is read in the strings that are built in view, or else in the last whole program that holds it."""

    @cache
    def program(string: String) -> Program:
        text = string.cut(0, string.data.index(0)) if 0 in string.data else string
        return Program(host, string, holes.written_out(templates.with_unknowns(text)))

    built, holders = _by_mark(filter(None, map(built_source, evaluation.calls))), _by_mark(evaluation.strings)
    chosen: dict[tuple[bytes, tuple[int, ...]], Program] = {}
    fragments: list[Fragment] = []
    for mark, strings in sorted(holders.items()):
        if is_metal(strings[-1].data):  # a host may have both
            continue
        latest = [*strings[: -_MAX_TRIES - 1 : -1], strings[0]]
        found = [each for each in map(program, built[mark][:MAX_BUILDS]) if _is_whole(each, mark)]
        found = found or list(next(([each] for each in map(program, latest) if _is_program(each, mark)), ()))
        for each in found:
            chosen.setdefault((each.text.data, tuple(sorted(each.string.marks))), each)
        if not found and (built[mark] or not evaluation.stored.isdisjoint(strings)):
            fragments += islice((found for each in map(program, latest) for found in _fragments_at(each, mark)), 1)
    return list(chosen.values()), fragments


def _by_mark(strings: Iterable[String]) -> dict[int, list[String]]:
    index: dict[int, list[String]] = defaultdict(list)
    for string in strings:
        for mark in string.marks:
            index[mark].append(string)
    return index


def _fragment(host: Source, head: Head, offset: int) -> Fragment:
    return Fragment(head.name, host.place(offset, offset))


def _fragments_at(program: Program, mark: int) -> Iterator[Fragment]:
    for head in (*program.heads, *openings(program.tokens.reachable.statements)):
        if program.start(head.start) == mark and _follows_code(program, head):
            yield _fragment(program.host, head, program.start(head.name_start))


def _heads_at(program: Program, mark: int) -> Iterator[Head]:
    return (head for head in program.heads if program.start(head.start) == mark)


def _is_whole(program: Program, mark: int) -> bool:
    return any(head.body for head in _heads_at(program, mark)) and program.is_balanced


def _is_program(program: Program, mark: int) -> bool:
    """Not a message that quotes one, and not a table of several that define the same kernel."""
    names = [head.name for head in program.heads]
    is_table = len(set(names)) < len(names) and not program.tokens.conditionals
    return _is_whole(program, mark) and not is_table and _follows_code(program, program.heads[0])


def _follows_code(program: Program, head: Head) -> bool:
    before = top_level(program.tokens.reachable.statements[: head.start])
    return bool(_SPECIFIERS.fullmatch(before, statement_start(before, len(before))))
