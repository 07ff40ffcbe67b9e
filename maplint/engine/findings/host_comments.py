"""The `maplint:` comments of a host that holds kernels: its own, and those in its strings."""

import re
from collections.abc import Callable, Iterator

from maplint.engine.findings import comments
from maplint.engine.findings.comments import Comment
from maplint.host import programs
from maplint.host.source_map import Program
from maplint.source import Source, decode, suffixes

_PYTHON_CODE = re.compile(r"\s*[^\s#]")


def read(host: Source, read_header: Callable[[str], bytes]) -> list[Comment]:
    reading = programs.read(host, read_header)
    own = _in_python(host, reading) if host.path.endswith(suffixes.PYTHON) else comments.read(host)
    statements = [host.place(*span) for span in reading.statements]
    found = []
    for comment in own:
        # One at either end of a statement covers its text, which may have no room for a comment.
        around = [each for each in statements if each.line in comment.lines or each.end_line == comment.place.line]
        first = min([comment.lines.start, *(each.line for each in around)])
        found.append(
            comment._replace(lines=range(first, max([comment.lines.stop, *(each.end_line + 1 for each in around)])))
        )
    found += (each for program in reading.programs for each in _in_program(program))
    return list(dict.fromkeys(found))


def _in_python(host: Source, reading: programs.Reading) -> Iterator[Comment]:
    for start, end in reading.tree.comments:
        place = host.place(start, end)
        rest = range(place.line, host.line_count + 1)
        last = next((line for line in rest if _PYTHON_CODE.match(host.line(line))), place.line)
        text = decode(host.data[start:end]).replace("#", "//")
        yield from comments.parse(text, place, range(place.line, last + 1), host)


def _in_program(program: Program) -> Iterator[Comment]:
    """The lines that count are the host's: the program itself may have only one."""
    host, tokens = program.host, program.tokens.reachable

    def line(offset: int) -> int:
        return host.position(program.start(offset))[0]

    for start, end in tokens.comments:
        if b"maplint" in (text := tokens.data[start:end]):
            place, before = program.place((start, end)), len(tokens.code[:start].rstrip())
            after = len(tokens.data) - len(tokens.statements[end:].lstrip())
            follows_code = before and line(before - 1) == place.line
            last = place.end_line if follows_code else line(after)
            yield from comments.parse(decode(text), place, range(place.line, last + 1), host)
