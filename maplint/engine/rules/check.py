"""Calls the rules on the facts, and converts their findings to plain data."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple, TypeVar

from maplint import facts
from maplint.api import Finding, Fix, Rule, Severity
from maplint.engine import bugs, report_rows
from maplint.engine.cache.store import digest
from maplint.engine.rules import guesses, registry
from maplint.findings import THRESHOLD
from maplint.project import paths
from maplint.results import INCOMPLETE, Diagnostic, HeldBack, Patch, Remark, loop_key
from maplint.source import Place, Source, encode

_Subject = TypeVar("_Subject")
_file_digest = lru_cache(maxsize=1)(digest)


class _RuleFinding(NamedTuple):
    rule: Rule
    finding: Finding
    loop: facts.Loop | None = None
    kernel: facts.Kernel | None = None
    threads: facts.Threads | None = None

    @property
    def is_about_speed(self) -> bool:
        return self.rule.speed and (self.finding.severity or self.rule.severity) is not Severity.ERROR

    @property
    def refuted_by(self) -> Remark | None:
        """The compiler's word that it vectorized the loop, where the finding says that it does not."""
        if_scalar = self.rule.if_scalar or self.finding.if_scalar
        remark = self.loop.remark if self.loop and if_scalar and self.is_about_speed else None
        return remark if remark and remark.vectorized else None

    @property
    def baseline(self) -> float:
        """The cycles that its impact is compared with. Zero for an error, and a finding that is not about speed."""
        if not self.is_about_speed or not self.rule.threshold:
            return 0
        if self.loop:
            is_warning = Severity.WARNING in (self.rule.severity, self.finding.severity)
            return self.loop.own_baseline if is_warning else self.loop.baseline
        return self.kernel.baseline if self.kernel else 0

    @property
    def is_held_back(self) -> bool:
        return bool(self.refuted_by) or self.finding.impact < THRESHOLD * self.baseline


class Checker:
    """Runs the chosen rules over one translation unit."""

    def __init__(self, names: Iterable[str], source: Callable[[str], Source], report: bool = False) -> None:
        self._report = report
        self._rules = [registry.rules()[name] for name in names if name in registry.rules()]
        self._source = source
        self.diagnostics: list[Diagnostic] = []
        self.held_back: list[HeldBack] = []
        self.bugs: list[str] = []

    def check_function(self, function: facts.Function, opencl: bool, where: str) -> None:
        findings: list[_RuleFinding] = []
        if not opencl:
            findings += (_RuleFinding(*each) for each in self._run_rules(facts.Loop, function.loops, where))
        if function.kernel is not None:
            found = self._run_rules(facts.Kernel, [function.kernel], where)
            findings += (_RuleFinding(rule, finding, kernel=kernel) for rule, finding, kernel in found)
        if not opencl and function.threads is not None:
            in_threads = self._run_rules(facts.Threads, [function.threads], where)
            findings += (_RuleFinding(rule, finding, threads=threads) for rule, finding, threads in in_threads)
        shown = _uncovered([each for each in findings if not each.is_held_back])
        self.diagnostics += (self._diagnostic(self._advised(each, where), function) for each in shown)
        for held in (each for each in _uncovered(findings) if each.is_held_back):
            subject, finding = (held.loop or function).place, held.finding
            reason = f"{held.refuted_by.compiler} vectorized the loop" if held.refuted_by else ""
            self.held_back.append(
                HeldBack(held.rule.name, subject, finding.place, finding.message, finding.impact, held.baseline, reason)
            )

    def check_alternative(self, kernel: facts.Function, where: str) -> None:
        """Checks the last kernel again under another launch. Of two findings at one place, the worse is kept."""
        self.check_function(kernel, True, where)
        worst_last = sorted(self.diagnostics, key=lambda each: each.rank)[::-1]
        self.diagnostics = list({(each.rule, each.place): each for each in worst_last}.values())

    def check_file(self, file: facts.File, where: str, culprit: str = "") -> None:
        """`culprit` is the header that caused the first function to be skipped."""
        findings = [_RuleFinding(rule, finding) for rule, finding, _ in self._run_rules(facts.File, [file], where)]
        found = (self._diagnostic(self._advised(each, where), None) for each in _uncovered(findings))
        self.diagnostics += (each._replace(culprit=culprit) if each.rule == INCOMPLETE else each for each in found)

    def _run_rules(
        self, kind: type, subjects: Iterable[_Subject], where: str
    ) -> Iterator[tuple[Rule, Finding, _Subject]]:
        for rule in (each.rule for each in self._rules if kind in each.subjects):
            try:
                for subject in subjects:
                    for finding in rule.check(subject) or ():
                        yield rule, finding, subject
            except Exception as error:
                self._note_bug(error, rule, where)

    def _advised(self, found: _RuleFinding, where: str) -> _RuleFinding:
        try:
            if found.finding.advice:
                text, fix = found.finding.advice()
                return found._replace(finding=replace(found.finding, help=text, fix=fix))
        except Exception as error:
            self._note_bug(error, found.rule, where)
        return found

    def _note_bug(self, error: Exception, rule: Rule, where: str) -> None:
        if isinstance(error, MemoryError):
            raise error
        package = rule.check.__module__.partition(".")[0]
        culprit = "maplint" if package == "maplint_rules" else f"the package {package}, or in maplint"
        self.bugs.append(bugs.describe(error, f"{where}, rule {rule.name}", culprit))

    def _diagnostic(self, found: _RuleFinding, function: facts.Function | None) -> Diagnostic:
        rule, finding, loop, kernel, threads = found
        if function and (subject := loop or kernel or threads):
            finding = guesses.qualified(finding, rule, subject, function)
        place, gain = finding.place, finding.gain and float(f"{finding.gain:.2g}")
        text = self._source(place.path).text(place)
        # A helper's finding must not be named after its caller, since it may have many.
        own = function is not None and function.place.path == place.path and function.place.line <= place.line
        name = re.match(r"\w*", text) if loop and place == loop.place == loop.extent else None
        return Diagnostic(
            rule=rule.name,
            severity=str(finding.severity or rule.severity),
            place=_real(place),
            message=finding.message,
            help="; ".join(filter(None, (finding.help, f"estimated gain: {gain:g}x" if gain else ""))),
            gain=gain,
            whole=repr(_real(finding.part.whole)[:3]) if finding.part else "",
            name=finding.part.name if finding.part else "",
            related=tuple((_real(related.place), related.message) for related in finding.related),
            impact=float(finding.impact),
            fix=self._patch(finding.fix) if finding.fix else None,
            function=function.name if function and (own or rule.name == INCOMPLETE) else "",
            code=digest(encode("".join(text.split())))[:16],
            macro=name[0] if name and name[0] not in ("for", "while", "do") else "",
            speed=found.is_about_speed,
            loops=_loops_of(finding, loop, function) if loop and function and (self._report or loop.measured) else (),
            request=report_rows.request_json(finding.counted) if finding.counted and self._report else "",
        )

    def _patch(self, fix: Fix) -> Patch | None:
        if len({place.path for place, _ in fix.edits}) != 1:
            return None
        source = self._source(fix.edits[0].place.path)
        if any(_in_macro_definition(source, place) for place, _ in fix.edits):
            return None
        edits = tuple(
            (_real(place), re.sub(r"(?<!\r)\n", _line_end(source, place), text))
            for place, text in sorted(fix.edits, key=lambda edit: edit.place)
        )
        return Patch(fix.title, edits, tuple(fix.assumes), _file_digest(source.data), fix.flag)


def _loops_of(finding: Finding, subject: facts.Loop, function: facts.Function) -> tuple[str, ...]:
    """The loop that a rule was called with, and the others that the finding points at."""
    named = {finding.place, *(each.place for each in finding.related)}
    places = (subject.place, *(each.place for each in function.loops if each.place in named))
    return tuple(loop_key(paths.real(each.path), *each.start) for each in dict.fromkeys(places))


def _uncovered(findings: list[_RuleFinding]) -> list[_RuleFinding]:
    """Drops those that a finding of another rule replaces."""
    covered = {
        (other, place)
        for rule, finding, *_ in findings
        for other in rule.stands_in_for
        for place in (finding.place, *finding.covers, *(related.place for related in finding.related))
    }
    return [each for each in findings if (each.rule.name, each.finding.place) not in covered]


def _real(place: Place) -> Place:
    return place._replace(path=paths.real(place.path))


def _line_end(source: Source, place: Place) -> str:
    """The line end of the place's line, or else the file's first."""
    ends = re.compile(rb"\r\n?|\n")
    found = ends.search(source.data, source.offset(place.line, 1)) or ends.search(source.data)
    return found[0].decode() if found else "\n"


def _in_macro_definition(source: Source, place: Place) -> bool:
    start, end = source.span(place)
    lines = source.tokens.directives_in(0, end)[-1:] + source.tokens.directives_in(start, end)
    return any(line.word == b"define" and start <= line.end for line in lines)
