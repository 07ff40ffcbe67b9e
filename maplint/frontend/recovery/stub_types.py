"""Fits the stubs of a kernel's unknown types and functions to their uses, by the errors that the stubs cause.

A type starts as `int`, and a function's result as `float`: a scalar converts to any vector, so most uses accept one.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from maplint import library
from maplint.frontend.lex.macros import Macros
from maplint.frontend.libclang import diagnostics
from maplint.frontend.libclang.translation_unit import Diagnostic, Position
from maplint.frontend.recovery import host_macros, undeclared_names
from maplint.frontend.recovery.assumptions import Guesses
from maplint.frontend.recovery.steps import Attempt
from maplint.source import decode
from maplint.source.lexer import NAME, closing, statement_start

_WIDTHS = (2, 4, 8, 16)
_ARITHMETIC = re.compile(r"(u?(?:char|short|int|long)|float|double|half)(\d*)")
_MEMBER = re.compile(rb"([A-Za-z_]\w*)\s*(\[)?")
_TWO_RESULTS = ("sincos", "fract", "modf")  # they take only reals, and store one
_LAST_USUAL_LANE = b"w"  # in place of a member that a macro is given as an argument
_POINTEE = re.compile(rb"\w+(?:\s+const)?\s*\*")


class _Shape(NamedTuple):
    lane: str
    width: int = 1

    def __str__(self) -> str:
        return self.lane + str(self.width) * (self.width > 1)


_Proposal = tuple[str, _Shape]


def _shape(name: str) -> _Shape | None:
    found = _ARITHMETIC.fullmatch(name)
    return _Shape(found[1], int(found[2] or 1)) if found else None


def _lanes_needed(member: str, width: int) -> int | None:
    """None if it is no swizzle."""
    if member in ("lo", "hi", "even", "odd"):
        return max(4, 2 * width)
    if re.fullmatch(r"[sS][0-9a-fA-F]+", member):
        last = max(int(digit, 16) for digit in member[1:])
    elif re.fullmatch(r"[xyzw]+", member):
        last = max(map("xyzw".index, member))
    else:
        return None
    return next(each for each in _WIDTHS if each > last)


def _is_macro_parameter(name: bytes, at: Position) -> bool:
    return any(each.start <= at.offset < each.end and name in each.parameter_names for each in at.text.macros)


class StubTypes:
    """For one parse. `tried` holds what earlier ones proposed, so that no stub goes back and forth."""

    def __init__(self, attempt: Attempt, tried: set[tuple[str, str]]) -> None:
        self._attempt, self._guesses, self._tried = attempt, attempt.guesses, tried
        stubs = {**attempt.guesses.types, **attempt.guesses.functions}
        self._members = {name: dict(members) for name, members in attempt.guesses.members.items()}
        shapes = ((name, _shape(spelled)) for name, spelled in stubs.items() if name not in self._members)
        self._shapes = {name: shape for name, shape in shapes if shape}
        self._arrays: list[str] = []
        self._builtins: list[str] = []
        self._has_vectors = False

    def fitted(self) -> Guesses:
        guesses = self._guesses
        votes: dict[str, Counter[_Shape]] = defaultdict(Counter)
        for error in self._attempt.errors if guesses.names else ():
            for name, shape in self._proposals(error):
                if (name, str(shape)) not in self._tried and shape != self._shapes[name]:
                    votes[name][shape] += 1
        chosen = {name: max(each, key=lambda shape: (shape.width, each[shape])) for name, each in votes.items()}
        if self._has_vectors or any(shape.width > 1 for shape in chosen.values()):
            chosen = self._with_real_data(chosen)
        spelled = {name: str(shape) for name, shape in chosen.items()}
        self._tried.update(spelled.items())
        return guesses._replace(
            types={name: spelled.get(name, old) for name, old in guesses.types.items()},
            functions={name: spelled.get(name, old) for name, old in guesses.functions.items()},
            symbols=tuple(name for name in guesses.symbols if name not in self._arrays),
            members=self._members,
            arrays=tuple(dict.fromkeys((*guesses.arrays, *self._arrays))),
            builtins=tuple(dict.fromkeys((*guesses.builtins, *self._builtins))),
        )

    def _with_real_data(self, chosen: dict[str, _Shape]) -> dict[str, _Shape]:
        """Vectors mix only if their lanes agree, and `vload4` takes those from a pointer. Most hold `float`."""
        stored = (name for name in self._guesses.types if self._is_pointee(name))
        fresh = {name: _Shape("float") for name in stored if not any(name == each for each, _ in self._tried)}
        if not fresh:
            return chosen
        return fresh | {
            name: shape._replace(lane="float") if shape.lane == "int" and shape.width > 1 else shape
            for name, shape in chosen.items()
        }

    def _is_pointee(self, name: str) -> bool:
        return any(_POINTEE.match(text.code, at) for text, at in host_macros.occurrences(name, self._attempt.project))

    def _proposals(self, error: Diagnostic) -> Iterator[_Proposal]:
        message = error.message
        quoted = list(self._quoted(message))
        stubs = [name for name, _ in quoted if name]
        before, after = undeclared_names.around(error)
        member = _MEMBER.search(after)
        if member and _is_macro_parameter(member[1], error.written):
            member = _MEMBER.search(_LAST_USUAL_LANE)
        if member and (record := self._record(message, decode(member[1]))):
            self._members.setdefault(record, {})[decode(member[1])] = bool(member[2])
        elif member and diagnostics.MISSING_LANE.match(message):
            for name in stubs or self._reached(undeclared_names.callee_before(before.rstrip(b". \t\r\n")).encode()):
                if width := _lanes_needed(decode(member[1]), self._shapes[name].width):
                    yield name, self._vector(name, width)
        elif diagnostics.NOT_SUBSCRIPTABLE.match(message):
            base = b"".join(NAME.findall(before)[-1:])
            self._arrays += {decode(base)}.intersection(self._guesses.symbols)
            yield from ((name, self._vector(name, 4)) for name in self._involved(base, error))
        elif diagnostics.WRONG_VECTOR_LITERAL.match(message):
            is_short = diagnostics.SHORT_VECTOR_LITERAL.match(message)
            for name in self._reached(self._statement(error)):
                width = self._shapes[name].width
                if width < _WIDTHS[-1] and (name in self._guesses.functions if is_short else width > 1):
                    yield name, self._vector(name, 2 * width)
        elif call := diagnostics.NO_OVERLOAD.match(message):
            if library.lookup(call[1] or call[2], opencl=True):
                yield from self._overload(call[1] or call[2], error)
        elif quoted and diagnostics.WRONG_REINTERPRETATION.match(message):
            yield from self._overload(f"as_{quoted[0][1]}", error)
        elif len(quoted) == 2 and max(shape.width for _, shape in quoted) > 1:
            yield from self._unified(*((name or self._returning(shape, error), shape) for name, shape in quoted))
        elif diagnostics.NEEDS_INTEGER.match(message):
            operand = after[: closing(after, 0)] if after.startswith(b"[") else self._statement(error)
            for name in stubs or self._involved(operand, error):
                yield name, self._shapes[name]._replace(lane="int")

    def _record(self, message: str, member: str) -> str | None:
        """The stub that lacks a member which no vector has."""
        if diagnostics.LACKS_MEMBER.match(message):
            for name, *_ in diagnostics.quoted_types(message):
                if name in self._members or (name in self._guesses.types and not _lanes_needed(member, 1)):
                    return name
        return None

    def _vector(self, name: str, width: int) -> _Shape:
        shape = self._shapes[name]
        return _Shape(shape.lane if shape.width > 1 else "float", width)

    @staticmethod
    def _unified(*pair: tuple[str, _Shape]) -> Iterator[_Proposal]:
        """A stub takes the type of a vector that it meets. Of two stubs, the narrower does, or else the integer."""
        (name, _), (_, other) = sorted(pair, key=lambda each: (not each[0], each[1].width, each[1].lane == "float"))
        if name and other.width > 1:
            yield name, other

    def _returning(self, shape: _Shape, error: Diagnostic) -> str:
        """The unknown function in a statement that gives a vector. A message shows only the type of its result."""
        called = (name for name in self._reached(self._statement(error)) if name in self._guesses.functions)
        return next((name for name in called if shape.width > 1 and self._shapes[name] == shape), "")

    def _overload(self, name: str, error: Diagnostic) -> Iterator[_Proposal]:
        """A built-in has no overload for a stub, or several. One that touches no memory may take any arguments."""
        statement = self._statement(error)
        symbols = self._macros.reached(statement).intersection(map(str.encode, self._guesses.symbols))
        if not symbols and not any(self._involved(statement, error)):
            return
        known = library.lookup(name, opencl=True)
        if known and known.operation == "vector access":
            self._has_vectors = True
        elif not (known and (known.reads or known.writes)):
            self._builtins.append(name)
        elif name in _TWO_RESULTS:
            stubs = (stub for stub in self._involved(statement, error) if self._shapes[stub] == _Shape("int"))
            yield from ((stub, _Shape("float")) for stub in stubs)

    def _quoted(self, message: str) -> Iterator[tuple[str, _Shape]]:
        """The arithmetic types in a message, each with the name of its stub if it is one."""
        for name, lane, width in diagnostics.quoted_types(message):
            if name in self._guesses.types and name in self._shapes:
                yield name, self._shapes[name]
            elif shape := _shape(lane + width) or _shape(name):
                yield self._aliased(name, shape), shape

    def _aliased(self, name: str, shape: _Shape) -> str:
        """The stub behind a typedef of the source."""
        places = () if _shape(name) else host_macros.occurrences(name, self._attempt.project)
        heads = (text.statements[statement_start(text.statements, at) : at] for text, at in places)
        stubs = (stub for head in heads if head.split()[:1] == [b"typedef"] for stub in self._reached(head))
        return next((stub for stub in stubs if self._shapes[stub] == shape), "")

    @staticmethod
    def _statement(error: Diagnostic) -> bytes:
        text, offset = error.at
        return text.statements[statement_start(text.statements, offset) : text.statements.find(b";", offset)]

    def _reached(self, code: bytes) -> list[str]:
        return sorted(self._shapes.keys() & map(decode, self._macros.reached(code)))

    def _involved(self, code: bytes, error: Diagnostic) -> Iterator[str]:
        """The stubs that some code names, and those that its variables are declared with."""
        yield from self._reached(code)
        text, offset = error.at
        for name in sorted(self._macros.reached(code)):
            if head := host_macros.specifiers(decode(name), text, offset):
                yield from (stub for stub in self._reached(head) if stub in self._guesses.types)

    @cached_property
    def _macros(self) -> Macros:
        return Macros(self._attempt.project, [])
