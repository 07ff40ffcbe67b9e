"""A file with its headers: the functions that can be analysed, and those that were skipped."""

import os
import sys
from bisect import bisect
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING

from maplint.facts import Skipped
from maplint.frontend import coverage, syntax
from maplint.frontend.ast.declarations import Declarations, Function
from maplint.frontend.ast.locations import Places
from maplint.frontend.ast.references import Definition, References
from maplint.frontend.includes.include_graph import IncludeGraph
from maplint.frontend.lex.files import Text, holds_region
from maplint.frontend.lex.macros import Macros, names_in_function
from maplint.frontend.lex.pragmas import Pragmas
from maplint.frontend.libclang import bindings as clang
from maplint.frontend.libclang.diagnostics import MISSING_HEADER
from maplint.frontend.libclang.translation_unit import Position, Span, TranslationUnit
from maplint.frontend.recovery.driver import Parse
from maplint.frontend.recovery.skipped_code import SkipExplainer, SkippedFunction
from maplint.frontend.recovery.taint import Taint
from maplint.frontend.reuse.fingerprints import Fingerprints, Reads
from maplint.frontend.reuse.last_version import BodyRange, LastVersion, body_in
from maplint.frontend.variants.goals import goals
from maplint.frontend.vendors import declarations as vendors
from maplint.project import paths
from maplint.project.discovery import is_header
from maplint.results import Lookups
from maplint.source import Place, Source, encode
from maplint.source.lexer import NAME, TokenStream

if TYPE_CHECKING:
    from maplint.frontend.variants.plan import Plan
    from maplint.frontend.variants.reach import Reach

_ALL_LINES = range(sys.maxsize)


class Unit:
    """A file with its headers. This base class is used for a file that needs no parse.

    functions: those of the file and of the project's headers that hold a loop or a parallel region, or are kernels.
    skipped: those that would be among them but for an error.
    culprits: by the place of a skipped function, the header that is missing or at fault, if one is.
    inputs: every real file that the result depends on, the main one first.
    probes: the names, without folders, of the files that were searched for. `*.cl` stands for any kernel file.
    """

    parsed = False
    degraded = False  # some of its own code was skipped, or names had to be stubbed or sought
    has_errors = False
    lookups = Lookups()

    def __init__(self, graph: IncludeGraph, texts: Sequence[Text], searched: set[str]) -> None:
        self.dialect, self.machine = graph.command.dialect, graph.command.machine
        self.functions: Sequence[syntax.Function] = ()
        self.skipped: Sequence[Skipped] = ()
        self.culprits: Mapping[Place, str] = {}
        self._texts = {text.path: text for text in (graph.main, *texts)}
        self.inputs: Sequence[str] = list(self._texts)
        self.probes: Sequence[str] = sorted({os.path.basename(name) for name in searched})
        self.includes = graph.includes(texts)

    def source(self, path: str) -> Source:
        """A file as it was read. One that is not among the inputs, such as a virtual file, is empty."""
        return self._texts[path].source if path in self._texts else Source(path, b"")

    def take_reads(self) -> Reads:
        """Those since the last call."""
        return Reads()

    def digest(self, function: syntax.Function, reads: Reads) -> bytes:
        """Changes whenever the result of an analysis with these reads could, apart from a shift of lines."""
        raise KeyError(function.name)

    def variant_digest(self, function: syntax.Function) -> bytes:
        """The same in two variants in which the text of a function, with its callees and its macros, is the same."""
        raise KeyError(function.name)

    def plan(self, only: str | None) -> "Plan | None":
        """The further variants that the file needs, if any. `only` is the header to be read through it."""
        return None

    def has_read(self, places: Sequence[Position]) -> bool:
        """Whether some places, which may be another unit's, are live, and the last lies in no skipped function."""
        return False

    def flags_for(self, path: str, line: int, column: int) -> tuple[str, ...] | None:
        """The flags that would compile a place in a file, by its real path. Empty if it is live, None if none would."""
        return ()

    def definition(self, name: str) -> syntax.Function | None:
        """Any function of the project's files, with loops or not."""
        return None

    def lines_elsewhere(self, names: Iterable[str]) -> Sequence[range]:
        """The lines on which other files of the project may hold code of some functions."""
        return [_ALL_LINES]

    def compiles(self, name: str) -> bool:
        """Whether it has a `definition` that no error reaches."""
        return False

    def users(self, name: str) -> syntax.Users:
        return syntax.UNKNOWN_USERS

    def extents(self) -> dict[str, range]:
        """The lines of each function of the main file, with loops or not."""
        return {}

    def inactive_lines(self, path: str) -> tuple[tuple[int, int], ...]:
        return ()

    def sites(self, path: str, analysed: Iterable[tuple[syntax.Function, int]]) -> coverage.Sites:
        """What was read of a file's text, and what was not. Each analysed function comes with its number of loops."""
        text = self._texts[path]
        return (
            coverage.of(text, Macros(list(self._texts.values()), []), coverage.Reading()) if text.macros else ((), ())
        )


class _ParsedSource(Source):
    """A file as one parse read it."""

    def __init__(self, text: Text, translation: TranslationUnit) -> None:
        vars(self).update(vars(text.source))  # with its table of lines
        self._text, self._translation = text, translation

    @cached_property
    def live_tokens(self) -> TokenStream:
        return self.tokens.without(self._translation.skipped_ranges(self._text))


class ParsedUnit(Unit):
    parsed = True

    def __init__(self, graph: IncludeGraph, parse: Parse, only: str | None = None) -> None:
        """With `only`, a real path, it lists the functions of no header but that."""
        texts, command, translation = [parse.main, *parse.included], parse.command, parse.translation
        super().__init__(graph, [*texts, *sorted(parse.consulted, key=lambda text: text.path)], parse.searched)
        self._graph, self._parse, self.lookups = graph, parse, parse.lookups
        self.has_errors = bool(parse.errors)
        self._sources: dict[str, Source] = {}
        self._system = [text for text in texts if command.is_system(text.path)]
        project = [text for text in texts if not command.is_system(text.path)]
        self._macros = Macros([*project, command.definitions()], self._system)
        if command.opencl:
            fpga = vendors.device(project, lambda text: self.source(text.path).live_tokens)
            self.dialect = self.dialect._replace(fpga=fpga)
        places = Places(translation)
        taint = Taint(translation, parse.diagnostics, parse.guesses, self._macros, places)
        self._declarations = Declarations(translation, command, places, taint, Pragmas(translation, self._macros))
        self._definitions = [
            (places.outer_span(cursor), cursor)
            for cursor in clang.function_definitions(translation.handle)
            if not self._declarations.in_system_header(cursor)
        ]
        listed = {span for span, _ in self._definitions}
        self._unlisted = [(span, name) for span, name in translation.unlisted if span not in listed]
        self._declarations.users = self._users
        self._declarations.left_out = {each.function for each in parse.left_out}
        self._idle: list[Function] = []  # those that hold no work, though their text may
        taint.functions = lambda: (each.outline for each in self._candidates())
        self.functions, skipped_functions = self._usable_and_skipped(
            taint, SkipExplainer(parse.diagnostics, parse.guesses, project), only
        )
        self.skipped = [each.skipped for each in skipped_functions]
        self.culprits = {each.skipped.place: each.culprit for each in reversed(skipped_functions)}
        is_guessed = bool(parse.guesses.names or parse.guesses.siblings)
        self.degraded = is_guessed or any(each.place.path == parse.main.path for each in self.skipped)

    def as_last_version(self) -> LastVersion:
        parse, main = self._parse, self._parse.main
        is_usable = {self.digest(each, Reads()): False for each in self._idle}
        is_usable |= {self.digest(each, Reads()): True for each in self.functions}
        # clang warns of an undeclared function only once, and the uses of an unknown type show what it is.
        around = (self._body_around(each.at) for each in parse.diagnostics)
        required = {body.function for body in around if body} | {each.name for each in self.skipped}
        is_partial = self._errors_are_local and not parse.guesses.types
        return LastVersion(main, is_usable, self._bodies if is_partial else (), required)

    @cached_property
    def _bodies(self) -> list[BodyRange]:
        main = self._parse.main
        return sorted(filter(None, (body_in(*span, name) for name, span, _ in self._named if span.text is main)))

    def _body_around(self, place: Position) -> BodyRange | None:
        after = bisect(self._bodies, place.offset, key=lambda each: each.start) if place.text is self._parse.main else 0
        return self._bodies[after - 1] if after and place.offset < self._bodies[after - 1].end else None

    def _errors_may_reach(self, function: Function) -> bool:
        return self.has_errors and (
            not self._errors_are_local or bool(self._declarations.taint.error_in(function.span))
        )

    @cached_property
    def _errors_are_local(self) -> bool:
        """Whether no error can reach a function from outside it."""
        return all(MISSING_HEADER.match(each.message) or self._body_around(each.at) for each in self._parse.errors)

    def take_reads(self) -> Reads:
        return self._declarations.take_reads()

    def digest(self, function: syntax.Function, reads: Reads) -> bytes:
        return self._fingerprints.of(function.name, reads)

    def variant_digest(self, function: syntax.Function) -> bytes:
        return self._fingerprints.as_compiled(encode(function.name))

    def plan(self, only: str | None) -> "Plan | None":
        self.inputs = list(self._texts)  # without those of an earlier plan, for another header
        wanted = [each for each in goals(self._graph, only) if not each.given or any(map(self._is_live, each.given))]
        if not (missed := [goal for goal in wanted if not all(map(self._is_live, goal.places))]):
            return None
        from maplint.frontend.variants.plan import Plan  # most files need none

        self.inputs = list(dict.fromkeys([*self.inputs, *(text.path for text in self._graph.project)]))
        return Plan(self._reach, wanted, missed) or None

    def has_read(self, places: Sequence[Position]) -> bool:
        text, offset = places[-1]
        here, skipped = text.source.place(offset, offset), [each.place for each in self.skipped]
        names = [*skipped, *(each.place for each in self.functions)]
        above = max((each for each in names if each.path == here.path and each <= here), default=None)
        return all(map(self._is_live, places)) and above not in skipped

    def flags_for(self, path: str, line: int, column: int) -> tuple[str, ...] | None:
        text = next((each for each in self._graph.project if paths.real(each.path) == path), None)
        if not text or self._is_live(place := Position(text, text.source.offset(line, column))):
            return ()
        return self._reach.flags_for(place)

    def _is_live(self, place: Position) -> bool:
        text = self._texts.get(place.text.path)
        if text is None:
            return False
        translation, at = self._parse.translation, place.offset
        if (is_live := translation.is_live(text, at)) or translation.skipped_ranges(text):
            return is_live
        # A file that is read twice may have a function in only one of the readings.
        around = (span for span, _ in self._definitions if span.text is text and span.start <= at < span.end)
        return any(translation.is_live_in(span, at) for span in around)

    @cached_property
    def _reach(self) -> "Reach":
        from maplint.frontend.variants.reach import Reach

        return Reach(self._graph, self._parse.translation, bool(self._parse.guesses.defines))

    def extents(self) -> dict[str, range]:
        return {name: span.lines for name, span, _ in self._named if span.text is self._parse.main}

    def inactive_lines(self, path: str) -> tuple[tuple[int, int], ...]:
        if not (text := self._texts.get(path)):
            return ()
        position, skipped = text.source.position, self._parse.translation.skipped_ranges(text)
        return tuple((position(start)[0], position(end)[0]) for start, end in skipped)

    def sites(self, path: str, analysed: Iterable[tuple[syntax.Function, int]]) -> coverage.Sites:
        if not (text := self._texts.get(path)):
            return (), ()
        loops = {id(function): number for function, number in analysed}
        failed = [text.source.span(each.place)[0] for each in self.skipped if each.place.path == path]
        has_skipped, definitions = bool(failed), []
        for each in self.functions:
            if isinstance(each, Function) and each.span.text is text:
                if id(each) in loops:
                    definitions.append(coverage.Definition(*each.span[1:], each.kernel, loops[id(each)]))
                else:
                    failed.append(each.span.start)
        definitions += (
            coverage.Definition(start, end, skipped=any(start <= at < end for at in failed))
            for (home, start, end), _ in (*self._definitions, *self._unlisted)
            if home is text
        )
        inactive = self._parse.translation.skipped_ranges(text)
        return coverage.of(text, self._macros, coverage.Reading(definitions, inactive, has_skipped))

    def source(self, path: str) -> Source:
        if path in self._texts and path not in self._sources:
            self._sources[path] = _ParsedSource(self._texts[path], self._parse.translation)
        return self._sources.get(path) or super().source(path)

    @cached_property
    def _fingerprints(self) -> Fingerprints:
        parse = self._parse
        named = [(encode(name), span) for name, span, _ in self._named]
        named += [(name[0], span) for span, (text, at) in self._unlisted if (name := NAME.search(text.data, at))]
        arguments = [os.fsencode(argument) for argument in parse.command.arguments(parse.guesses.version)]
        setting = [*arguments, *parse.guesses.overlay().values(), *(text.digest for text in self._system)]
        setting += map(
            os.fsencode, (self.dialect.fpga or "", *parse.present, *sorted(self._declarations.taint.integer_stubs))
        )
        return Fingerprints(parse.translation, named, self._macros, setting)

    @cached_property
    def _references(self) -> References:
        def definitions_in(text: Text) -> Iterator[Definition]:
            found = self._cursors(lambda span: span.text is text)
            return ((span, partial(self._declarations.function, cursor)) for span, cursor in found)

        return References(self._parse.translation, self._macros, definitions_in)

    def _cursors(self, is_wanted: Callable[[Span], bool]) -> Iterator[tuple[Span, clang.Cursor]]:
        """Of some definitions. It is costly to find one in a precompiled header."""
        for span, name in self._unlisted:
            if is_wanted(span) and (cursor := self._parse.translation.cursor_at(name)).kind == clang.FUNCTION_DECL:
                yield span, cursor
        yield from (each for each in self._definitions if is_wanted(each[0]))

    @cached_property
    def _named(self) -> list[tuple[str, Span, clang.Cursor]]:
        return [(clang.spelling(cursor), span, cursor) for span, cursor in self._definitions]

    def definition(self, name: str) -> Function | None:
        return next((self._declarations.function(cursor) for each, _, cursor in self._named if each == name), None)

    def lines_elsewhere(self, names: Iterable[str]) -> Sequence[range]:
        spans = [span for name in names for span in self._fingerprints.spans.get(encode(name), ())]
        directives = ((text, line) for text, start, end in spans for line in text.directives_in(start, end))
        if any(b"include" in line.word and self._is_live(Position(text, line.start)) for text, line in directives):
            return [_ALL_LINES]
        return [span.lines for span in spans if span.text is not self._parse.main]

    def compiles(self, name: str) -> bool:
        function = self.definition(name)
        return function is not None and not (self._errors_may_reach(function) and function.fault)

    def users(self, name: str) -> syntax.Users:
        return self._references.users(name)

    def _users(self, used: Function | syntax.Variable) -> syntax.Users:
        in_header = isinstance(used, Function) and used.defined and used.span.text is not self._parse.main
        return syntax.UNKNOWN_USERS if in_header else self.users(used.name)

    def _may_matter(self, span: Span) -> bool:
        return self._may_hold_work(span) or self.dialect.opencl

    def _may_hold_work(self, span: Span) -> bool:
        code = span.text.code[span.start : span.end]
        return self._macros.may_hold_loop(code, names_in_function) or holds_region(code)

    def _candidates(self, only: str | None = None) -> Iterator[Function]:
        is_wanted = cache(lambda text: not only or text is self._parse.main or paths.real(text.path) == only)
        for _, cursor in self._cursors(lambda span: is_wanted(span.text) and self._may_matter(span)):
            yield self._declarations.function(cursor)

    def _is_usable(self, function: Function) -> bool:
        return self._holds_work(function) and not function.fault

    @staticmethod
    def _holds_work(function: Function) -> bool:
        """Whether it holds a loop or a parallel region, or is a kernel."""
        text, start, end = function.span
        return bool(function.kernel or function.outline.loops) or holds_region(text.code[start:end])

    def _usable_and_skipped(
        self, taint: Taint, explainer: SkipExplainer, only: str | None
    ) -> tuple[list[syntax.Function], list[SkippedFunction]]:
        parse = self._parse
        # A source that was put in front is linted by itself; a header is not.
        siblings = {sibling.path for sibling in parse.guesses.siblings if not is_header(sibling.path)}
        functions: list[syntax.Function] = []
        skipped = []
        for function in dict.fromkeys(self._candidates(only)):
            text, start, end = function.span
            if text.path in siblings or not (function.kernel or self._may_hold_work(function.span)):
                continue
            is_as_before = parse.last.is_usable and not self._errors_may_reach(function)
            if is_as_before and (was_usable := parse.last.is_usable.get(self.digest(function, Reads()))) is not None:
                (functions if was_usable else self._idle).append(function)
                continue
            if self._is_usable(function):
                functions.append(function)
                continue
            # An error may have taken the loop out of the tree.
            vanished = self.has_errors and self._macros.holds_loop(text.statements[start:end])
            if (self._holds_work(function) or vanished) and function.fault:
                skipped.append(explainer.function(function, function.fault))
            else:
                self._idle.append(function)
        spans = [span for span, _ in (*self._definitions, *self._unlisted)]
        for lost in explainer.vanished(parse.translation, spans, taint):
            if lost.skipped.place.path not in siblings and not parse.command.is_system(lost.skipped.place.path):
                skipped.append(lost)
        return functions, sorted(skipped, key=lambda item: item.skipped.place)
