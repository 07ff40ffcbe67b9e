"""What a guess of the parser does to a finding that rests on it: it lowers an error, and makes a fix unsafe."""

from dataclasses import replace

from maplint import facts
from maplint.api import Finding, Rule, Severity

_MAX_NAMED = 2


def qualified(
    finding: Finding, rule: Rule, subject: facts.Loop | facts.Kernel | facts.Threads, function: facts.Function
) -> Finding:
    if fix := finding.fix:  # an edit may matter anywhere in its function
        guesses = (f"this guess is right: {guess}" for guess in (*subject.guesses, *finding.guesses))
        finding = replace(finding, fix=replace(fix, assumes=tuple(dict.fromkeys((*fix.assumes, *guesses)))))
    severity = finding.severity or rule.severity
    if Severity.ERROR not in (severity, rule.severity):
        return finding
    places = (finding.place, *finding.covers, *(related.place for related in finding.related))
    # A finding about a whole loop or kernel does not say which part it rests on.
    own = subject.guesses if finding.place == subject.place else function.guesses_at(places)
    found = list(dict.fromkeys((*own, *finding.guesses)))
    if not found:
        return finding
    named = ", and ".join(found[:_MAX_NAMED]) + ", among others" * (len(found) > _MAX_NAMED)
    return replace(
        finding,
        message=f"{finding.message}; this rests on a guess: {named}",
        help="; ".join(filter(None, (finding.help, "the file's real flags (-I, -D) would settle the guess"))),
        severity=Severity.WARNING if severity is Severity.ERROR else severity,
    )
